"""Parses the statements of a lattice into its elements and beamlines."""

import functools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._base._errors import FormatError
from ._dictionary import TYPES, Parameter, parameters_of
from ._rpn import DECIMAL_COMMA, NUMBER, Calculator
from ._source import Place, Statement, shortened

_MOST_DEPTH = 100
_MOST_NAME = 1000

_GRAMMAR = r"""
?start: label ":" _LINE group -> line
      | label ":" label (setting | ",")* -> element
?label: NAME | QUOTED
setting: NAME "=" (VALUE | QUOTED)
group: "(" member ("," member?)* ")"
member: (MINUS | COUNT)* (MEMBER | QUOTED | group)

_LINE.2: /line\s*=/i
COUNT.2: /[0-9]{1,20}\s*\*/
MINUS: "-"
NAME: /[^\s:,=()"]+/
MEMBER: /[^\s,=()*"-][^\s,=()*"]*/
VALUE: /[^\s,"]+/
QUOTED: /"[^"]*"/
%ignore /\s+/
"""
_SPLIT_NUMBER = re.compile(rf'"[^"]*"|=\s*({DECIMAL_COMMA.pattern})(?![\w=])')
_EXPECTED = {
    "COLON": "a colon",
    "EQUAL": "=",
    "VALUE": "a value",
    "MEMBER": "a name",
    "RPAR": "a comma or )",
    "LPAR": "(",
    "_LINE": "a type",
    "NAME": "a name",
}


@dataclass(frozen=True, eq=False)
class Definition:
    """An element as the file has it. Its `values` are those that are given, in their order."""

    name: str
    kind: str
    values: dict[str, float | str]
    place: Place
    origins: dict[str, str]
    """For each value that is copied, the name of the element that states it."""
    original: str | None = None
    """The name of the element that this one is a copy of."""


class Member(NamedTuple):
    """An entry of a beamline."""

    item: "Definition | Beamline"
    repeats: int
    is_reflected: bool


@dataclass(frozen=True, eq=False)
class Beamline:
    """A LINE, or a list in parentheses, which has `size` elements in `depth` levels."""

    members: list[Member]
    size: int
    depth: int
    place: Place


@functools.cache
def _parser() -> Any:
    import lark  # noqa: PLC0415 (other formats need not wait for it)

    return lark.Lark(_GRAMMAR, parser="lalr")


def _parse(statement: Statement) -> Any:
    import lark  # noqa: PLC0415 (as above)

    try:
        return _parser().parse(statement.text)
    except lark.UnexpectedInput as error:
        has_ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        offset = len(statement.text) if has_ended else error.pos_in_stream or 0
        expected = getattr(error, "expected", None) or getattr(error, "allowed", ())
        wanted = next((text for name, text in _EXPECTED.items() if name in expected), "the end")
        numbers = (match for match in _SPLIT_NUMBER.finditer(statement.text) if match[1])
        if wanted == "=" and (number := next(numbers, None)):
            cause = f"{shortened(number[1])} has a decimal comma; write a point"
            raise statement.place(number.start(1)).error(cause) from None
        found = shortened(statement.text[offset:]) if not has_ended else "the end of the line"
        advice = "; a statement goes on only after &" if has_ended or wanted == "a colon" else ""
        raise statement.place(offset).error(
            f"expected {wanted}, but found {found}{advice}"
        ) from None


def _check_commas(word: Any, value: Any, at: Statement) -> None:
    """Refuse a setting that is joined to its neighbour, since elegant would drop one in silence."""
    before = word.start_pos - 1
    while at.text[before].isspace():
        before -= 1
    if at.text[before] != ",":
        raise at.place(word.start_pos).error(f"a comma is missing before {shortened(str(word))}")
    if "=" in value and not value.startswith('"'):  # The blanks around an & do not count.
        raise at.place(value.start_pos).error(f"a comma is missing in {shortened(str(value))}")


def name_in(word: str) -> str:
    """Return a name as elegant has it, which is in capitals unless it is quoted."""
    return word[1:-1] if word.startswith('"') else word.upper()


def _completed(word: str, names: Collection[str], noun: str, place: Place) -> str:
    """Return the one name that begins with the word, leaving underscores aside."""
    if word in names:
        return word
    plain = {name.replace("_", ""): name for name in names}
    start = word.replace("_", "")
    found = [plain[start]] if start in plain else [plain[n] for n in plain if n.startswith(start)]
    if len(found) == 1:
        return found[0]
    cause = f"may stand for {', '.join(found[:8])}" if found and start else f"is no {noun}"
    raise place.error(f"{shortened(word)} {cause}")


def _type_named(word: str, place: Place) -> str:
    """Types may also be spelt out, as QUADRUPOLE is for QUAD."""
    stems = [kind for kind in TYPES if word.startswith(kind)]
    if stems and not any(kind.startswith(word) for kind in TYPES):
        return max(stems, key=len)
    return _completed(word, TYPES, "type of element, nor an element defined above", place)


class Definitions:
    """The elements and beamlines of a lattice, by name.

    Attributes:
        named: All of them.
        nested: The beamlines that are part of another.
    """

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.named: dict[str, Definition | Beamline] = {}
        self.nested: set[Beamline] = set()
        self._calculator = Calculator()
        for statement in statements:
            if statement.text.startswith("%"):
                self._calculator.run(statement.text[1:].strip(), statement.place())
            else:
                self._define(statement)

    def _define(self, statement: Statement) -> None:
        tree, place = _parse(statement), statement.place()
        label, *rest = tree.children
        name = name_in(label)
        if not (0 < len(name) <= _MOST_NAME and name.isprintable()):
            raise place.error(f"a name must have from 1 to {_MOST_NAME:,} printable characters")
        if name in self.named:
            raise place.error(f"{name} is defined already, at {self.named[name].place}")
        if tree.data == "line":
            self.named[name] = self._beamline(rest[0], statement, 1)
        else:
            self.named[name] = self._element(name, name_in(rest[0]), rest[1:], statement)

    def _element(self, name: str, base: str, settings: list[Any], at: Statement) -> Definition:
        parent = None if base in TYPES else self.named.get(base)
        if isinstance(parent, Definition):
            kind, values = parent.kind, dict(parent.values)
            origins = {key: parent.origins.get(key, parent.name) for key in values}
        else:
            kind, values, origins = _type_named(base, at.place()), {}, {}
        known = parameters_of(kind)
        for word, text in (setting.children for setting in settings):
            _check_commas(word, text, at)
            place, key = at.place(word.start_pos), word.upper()
            if key == "GROUP":
                continue
            if known:
                key = _completed(key, known, f"parameter of {kind}", place)
            values.pop(key, None)
            origins.pop(key, None)
            values[key] = self._value(key, str(text), known.get(key), place)
        original = parent.name if isinstance(parent, Definition) else None
        return Definition(name, kind, values, at.place(), origins, original)

    def _value(self, key: str, text: str, parameter: Parameter | None, place: Place) -> float | str:
        bare = text.strip('"')
        if parameter is not None and isinstance(parameter.default, str):
            return bare
        try:
            # elegant would read the start of 1/2 or 1D-3 as the number, and drop the rest.
            if text[0] in "+-.0123456789" and not NUMBER.fullmatch(text):
                raise place.error(
                    f"{key} is {shortened(text)}, which is no number; an expression is in RPN "
                    'and in quotes, as in "1 2 /"'
                )
            value = self._calculator.value(bare, place)
        except FormatError:
            if parameter is None and key != "L":
                return bare
            raise
        if parameter is not None and parameter.is_integer and not value.is_integer():
            raise place.error(f"{key} is {value:g}, but must be a whole number")
        return value

    def _beamline(self, group: Any, at: Statement, level: int) -> Beamline:
        members, size, depth = [], 0, level
        for *prefixes, last in (member.children for member in group.children):
            if level > _MOST_DEPTH:
                break
            is_list = not isinstance(last, str)
            if is_list:
                item: Definition | Beamline = self._beamline(last, at, level + 1)
            elif (found := self.named.get(name_in(last))) is not None:
                item = found
            else:
                raise at.place(last.start_pos).error(f"{shortened(str(last))} is not defined above")
            counts = [
                int(prefix.removesuffix("*").rstrip()) for prefix in prefixes if prefix != "-"
            ]
            if len(counts) > 1 or len(prefixes) > len(counts) + 1:
                raise at.place(prefixes[0].start_pos).error("a member has two signs or two counts")
            member = Member(item, counts[0] if counts else 1, "-" in prefixes)
            members.append(member)
            size += member.repeats * (item.size if isinstance(item, Beamline) else 1)
            if isinstance(item, Beamline):
                self.nested.add(item)
                depth = max(depth, item.depth + (0 if is_list else level))
        if depth > _MOST_DEPTH:
            raise at.place().error(f"the lines are nested more than {_MOST_DEPTH} deep")
        return Beamline(members, size, depth, at.place())
