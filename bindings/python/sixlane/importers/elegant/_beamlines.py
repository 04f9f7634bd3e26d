"""Picks a beamline, and writes out its repetitions and reflections."""

from pathlib import Path
from typing import NamedTuple

from ..._base._errors import ArgumentError, FormatError, NotFoundError
from ._definitions import Beamline, Definition, Definitions, name_in
from ._source import Place, shortened

MOST_PLACES = 10**7  # The C library's limit.
_MOST_LISTED = 20


class Occurrence(NamedTuple):
    """An element, as it stands in a line."""

    definition: Definition
    is_reflected: bool


def _listed(names: list[str]) -> str:
    return ("..., " if len(names) > _MOST_LISTED else "") + ", ".join(names[-_MOST_LISTED:])


def pick_beamline(
    path: Path, definitions: Definitions, sequence: str | None, used: tuple[str, Place] | None
) -> Beamline:
    """Return the line that is asked for, or else the one in use, or else the only outermost one."""
    lines = {name: item for name, item in definitions.named.items() if isinstance(item, Beamline)}
    if not lines:
        raise FormatError(f"{path}: it defines no LINE")
    if sequence is not None:
        if line := lines.get(sequence) or lines.get(sequence.upper()):
            return line
        raise NotFoundError(f"{path} has no line {sequence!r}; its lines are: {_listed([*lines])}")
    if used is not None:
        if line := lines.get(name_in(used[0])):
            return line
        raise used[1].error(f"USE names {shortened(used[0])}, which is no line defined above")
    outermost = [name for name, line in lines.items() if line not in definitions.nested]
    if len(outermost) > 1:
        raise ArgumentError(
            f"{path} has no USE, so a line must be picked, with sequence= (--sequence): "
            + _listed(outermost)
        )
    return lines[outermost[0]]


def expand(line: Beamline) -> list[Occurrence]:
    """Return the elements of a line in their order."""
    if not 0 < line.size <= MOST_PLACES:
        count = "no" if line.size == 0 else f"more than {MOST_PLACES:,}"
        raise line.place.error(f"the line has {count} elements")
    occurrences: list[Occurrence] = []
    spans: dict[tuple[Beamline, bool], slice] = {}

    def append(item: Definition | Beamline, is_reflected: bool) -> None:
        start = len(occurrences)
        if isinstance(item, Definition):
            occurrences.append(Occurrence(item, is_reflected))
        elif (item, is_reflected) in spans:
            occurrences.extend(occurrences[spans[item, is_reflected]])
        else:
            for member in reversed(item.members) if is_reflected else item.members:
                begin = len(occurrences)
                if member.repeats > 0:
                    append(member.item, is_reflected != member.is_reflected)
                if member.repeats > 1 and len(occurrences) > begin:
                    occurrences.extend(occurrences[begin:] * (member.repeats - 1))
            spans[item, is_reflected] = slice(start, len(occurrences))

    append(line, is_reflected=False)
    return occurrences
