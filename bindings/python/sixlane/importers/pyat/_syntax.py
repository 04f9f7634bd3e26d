"""Checks that a text file of pyAT holds only data, since pyAT evaluates its parts as Python."""

import ast
import importlib
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ..._base._errors import UnsupportedError

_NUMBER_TYPES = {"bool_", "float32", "float64", "int8", "int16", "int32", "int64", "str_"}
_NUMBER_TYPES |= {"uint8", "uint16", "uint32", "uint64", "bool", "float", "int", "object"}
_CONSTANTS = {"NaN", "nan", "inf", "Inf", "pi", "true", "false"}
_MATRIX = re.compile(r"\[(?:[\s\d.+\-;,\[\]eE]|NaN|nan|Inf|inf)*")
_MOST_SHOWN = 60


def _name_of(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute) and _name_of(node.value) == "np":
        return node.attr
    return node.id if isinstance(node, ast.Name) else None


def _is_number(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        is_plain = isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div)
        return is_plain and _is_number(node.left) and _is_number(node.right)
    if isinstance(node, ast.UnaryOp):
        return _is_number(node.operand)
    if isinstance(node, ast.Constant):
        return isinstance(node.value, int | float | complex)
    return _name_of(node) in _CONSTANTS


def _is_data(node: ast.AST | None, classes: Collection[str]) -> bool:
    parts: list[ast.expr | None]
    if isinstance(node, ast.Call) and _name_of(node.func) in classes:
        parts = [*node.args, *(keyword.value for keyword in node.keywords)]
    elif isinstance(node, ast.List | ast.Tuple):
        parts = [*node.elts]
    elif isinstance(node, ast.Dict):
        parts = [*node.keys, *node.values]
    else:
        return node is not None and (
            isinstance(node, ast.Constant) or _is_number(node) or _name_of(node) in _NUMBER_TYPES
        )
    return all(_is_data(part, classes) for part in parts)


def _is_code(text: str, classes: Collection[str]) -> bool:
    try:
        return not _is_data(ast.parse(text.lstrip(" \t"), mode="eval").body, classes)
    except (SyntaxError, ValueError):
        return False  # pyAT cannot run it either, and says what is wrong.
    except (RecursionError, MemoryError):
        return True


def _arguments(text: str) -> Iterator[str]:
    """Yield what pyAT may evaluate of a list of arguments, which its own function cuts up."""
    split = importlib.import_module("at.load.utils").split_ignoring_parentheses
    for part in map(str.strip, split(text)):
        if part.startswith("struct"):
            yield from _arguments(part[len("struct(") : -1])
        if not _MATRIX.fullmatch(part):
            yield part


def _parts(path: Path) -> Iterator[tuple[int, str]]:
    with path.open() as file:
        for number, line in enumerate(file, 1):
            if path.suffix.lower() == ".repr":
                yield number, line if number == 1 else line.strip()
            elif number > 2 and line.startswith("};"):
                return
            elif number > 2 and "(" in line and ")" in line:
                arguments = line[line.index("(") + 1 : line.rindex(")")]
                yield from ((number, part) for part in _arguments(arguments))


def check(path: Path, element_classes: Collection[str]) -> None:
    """Raise unless a .m or .repr file has only numbers, texts, arrays and elements."""
    classes = {*element_classes, *_NUMBER_TYPES, "array", "Particle", "struct"}
    for number, part in _parts(path):
        if _is_code(part, classes):
            raise UnsupportedError(
                f"{path}, line {number}: pyAT would run {part.strip()[:_MOST_SHOWN]!r} as Python "
                "code; if you trust it, give --trust-source (trust_source=True)"
            )
