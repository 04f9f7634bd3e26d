"""Parses sixlane.h into declarations that belong to no language.

Only the C that the ABI allows is understood. Anything else is an error, so that no declaration can
go missing from a binding unnoticed.
"""

import re
from dataclasses import dataclass, field

NOTICE = "Generated from include/sixlane.h by `python3 -m bindings.generate`; do not edit."
SCALARS = frozenset({"void", "char", "int32_t", "int64_t", "double"})

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_CPLUSPLUS = re.compile(r"^#ifdef __cplusplus$.*?^#endif$", re.DOTALL | re.MULTILINE)
_DIRECTIVE = re.compile(r"^#.*$", re.MULTILINE)
_HANDLE = re.compile(r"typedef struct (\w+) \1")
_ENUM = re.compile(r"enum \{(.*)\}")
_CONSTANT = re.compile(r"(\w+) = (-?(?:0x[0-9a-fA-F]+|[1-9]\d*|0))")
_CALLBACK = re.compile(r"typedef ([\w *]+)\(\*(\w+)\)\((.*)\)")
_FUNCTION = re.compile(r"([\w *]+[ *])(\w+)\((.*)\)")
_PARAMETER = re.compile(r"([\w *]+[ *])(\w+)")


class HeaderError(ValueError):
    """The header holds something that the ABI does not allow."""


@dataclass(frozen=True)
class Type:
    """A scalar, handle or callback, behind some number of pointers."""

    base: str
    pointers: int = 0
    const: bool = False


@dataclass(frozen=True)
class Parameter:
    """A named argument of a function."""

    name: str
    type: Type


@dataclass(frozen=True)
class Function:
    """An exported function, or the signature of a callback."""

    name: str
    result: Type
    parameters: tuple[Parameter, ...]

    @property
    def returns_status(self) -> bool:
        """Whether the result is a status. Only the version numbers take no argument."""
        return self.result == Type("int32_t") and bool(self.parameters)


@dataclass
class Header:
    """All that the header declares, in its order."""

    handles: list[str] = field(default_factory=list)
    constants: dict[str, int] = field(default_factory=dict)
    callbacks: dict[str, Function] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)


def parse(text: str) -> Header:
    """Parse the text of the header."""
    code = _DIRECTIVE.sub("", _CPLUSPLUS.sub("", _COMMENT.sub(" ", text)))
    header = Header()
    for statement in _split(code, ";"):
        if match := _HANDLE.fullmatch(statement):
            header.handles.append(match[1])
        elif match := _ENUM.fullmatch(statement):
            for entry in _split(match[1], ","):
                name, value = _groups(_CONSTANT, entry, "a constant with a literal value")
                header.constants[name] = int(value, 0)
        elif match := _CALLBACK.fullmatch(statement):
            header.callbacks[match[2]] = _function(header, *match.groups())
        else:
            function = _function(header, *_groups(_FUNCTION, statement, "a declaration"))
            header.functions[function.name] = function
    return header


def _split(text: str, separator: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(separator) if part.strip()]


def _groups(pattern: re.Pattern[str], text: str, expected: str) -> tuple[str, ...]:
    match = pattern.fullmatch(text)
    if match is None:
        raise HeaderError(f"expected {expected}, found '{text}'")
    return match.groups()


def _function(header: Header, result: str, name: str, parameters: str) -> Function:
    parsed = []
    for text in [] if parameters == "void" else _split(parameters, ","):
        spelling, parameter = _groups(_PARAMETER, text, f"a named parameter of {name}")
        parsed.append(Parameter(parameter, _type(header, spelling)))
    return Function(name, _type(header, result), tuple(parsed))


def _type(header: Header, spelling: str) -> Type:
    words = spelling.replace("*", " ").split()
    base = " ".join(word for word in words if word != "const")
    pointers = spelling.count("*")
    if base not in SCALARS and base not in header.callbacks and base not in header.handles:
        raise HeaderError(f"the type '{base}' may not cross the ABI")
    if pointers == 0 and (base == "char" or base in header.handles):
        raise HeaderError(f"the type '{base}' may cross the ABI only by pointer")
    return Type(base, pointers, const=words[0] == "const")
