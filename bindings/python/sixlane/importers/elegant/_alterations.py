"""Changes parameters of the definitions before the import, as elegant's alter_elements would."""

import math
import operator
import re
from collections.abc import Collection, Iterable, Mapping

from ..._base._errors import ArgumentError
from ._definitions import Beamline, Definition
from ._dictionary import parameters_of
from ._rpn import NUMBER

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_VALUE = re.compile(r"\s*(?:([-+*/])=)?\s*(\S+)\s*")

Named = Mapping[str, Definition | Beamline]


def _heirs(template: Definition, key: str, named: Named) -> list[Definition]:
    """Return a definition, and those that take the parameter from it."""
    heirs = {template.name: template}
    for each in named.values():  # A copy comes after its original.
        if not isinstance(each, Definition) or each.original not in heirs:
            continue
        if key in each.origins or key not in each.values:
            heirs[each.name] = each
    return list(heirs.values())


def _new_value(name: str, definition: Definition, key: str, sign: str | None, text: str) -> float:
    parameter = parameters_of(definition.kind)[key]
    if isinstance(parameter.default, str):
        raise ArgumentError(f"{name} is a text, so it can be changed only in the file")
    old, value = float(definition.values.get(key, parameter.default)), float(text)
    if sign:
        value = math.nan if sign == "/" and not value else _OPERATIONS[sign](old, value)
    if not math.isfinite(value) or (parameter.is_integer and not value.is_integer()):
        wanted = "a whole number" if parameter.is_integer else "finite"
        raise ArgumentError(f"{name} would be {value:g}, but must be {wanted}")
    return value


def _alter(name: str, text: str, named: Named, in_line: Collection[Definition]) -> bool:
    element, _, key = name.rpartition(".")
    definition, match = named.get(element) or named.get(element.upper()), _VALUE.fullmatch(text)
    if not (isinstance(definition, Definition) and match and NUMBER.fullmatch(match[2])):
        return False
    if key not in parameters_of(definition.kind):
        return False
    changed = [definition] if definition in in_line else _heirs(definition, key, named)
    if not any(each in in_line for each in changed):
        raise ArgumentError(f"{name} would change no element of this line")
    value = _new_value(name, definition, key, match[1], match[2])
    for each in changed:
        each.values[key] = value
        each.origins[key] = definition.name
    del definition.origins[key]
    if definition in in_line:  # Its copies keep their value, which is now their own.
        for each in _heirs(definition, key, named)[1:]:
            each.origins.pop(key, None)
    return True


def alter(
    settings: Iterable[tuple[str, str]], named: Named, in_line: Collection[Definition]
) -> list[tuple[str, str]]:
    """Carry out the settings that give one of elegant's parameters a number. Return the others."""
    return [(name, text) for name, text in settings if not _alter(name, text, named, in_line)]
