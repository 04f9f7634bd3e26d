"""What USE made of a sequence: the nodes of its range, and the misalignments that they carry.

cpymad shows neither the range nor a node's permanent misalignment, and SURVEY shows both. The
commands here undo one another, so they bypass the instance's log and history.
"""

import contextlib
import math
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import ArgumentError
from ._alignment import Misalignment, rotation

_TABLE = "sixlane_table"
_FRAME = ("x", "y", "z", "theta", "phi", "psi")
# SURVEY's angles are singular along the vertical, so it starts askew of any likely line.
_START = (0.0, 0.0, 0.0, 0.0, 0.3, 0.7)
_ANGLE_DECIMALS = 13
_POSITION_DIGITS = 14


class Place(NamedTuple):
    """A node within the range.

    Attributes:
        raw: What cpymad knows of it.
        misalignment: The permanent one, which it took when it was placed.
        angle: That by which it turns the reference, with the beam's direction as USE found it.
    """

    raw: Any
    misalignment: Misalignment
    angle: float


@contextlib.contextmanager
def _made_current(madx: Any, name: str) -> Iterator[None]:
    previous = madx.sequence()
    if previous is None or previous.name != name:
        madx._libmadx.input(f"set, sequence={name}")
    try:
        yield
    finally:
        if madx and previous is not None and previous.name != name and previous.is_expanded:
            madx._libmadx.input(f"set, sequence={previous.name}")


def is_in_use(madx: Any, name: str) -> bool:
    """Return whether a sequence has nodes. After SEQEDIT, cpymad still shows the freed ones."""
    if name not in madx.sequence or not madx.sequence[name].is_expanded:
        return False
    with _made_current(madx, name):
        if madx.sequence().name != name:
            return False
        madx._libmadx.input(f"etable, table={_TABLE}")
        if in_use := _TABLE in madx.table:
            madx._libmadx.input(f"delete, table={_TABLE}")
    return in_use


def _survey(madx: Any, *, misaligned: bool) -> tuple[list[str], NDArray[np.float64]]:
    """Return the names of SURVEY's rows, and for each its frame and then its angle."""
    library = madx._libmadx
    # Given another table's name, SURVEY appends its rows to the existing one.
    kept = library.get_table_row_count("survey") if "survey" in madx.table else 0
    table = _TABLE if kept else "survey"
    start = ", ".join(f"{key}0={value}" for key, value in zip(_FRAME, _START, strict=True))
    library.input(f"survey, table={table}, {start}{', perm_align_survey' if misaligned else ''}")
    names, *columns = (
        library.get_table_column("survey", key, slice(kept, None))
        for key in ("name", *_FRAME, "angle")
    )
    if kept:
        library.input(f"shrink, table=survey, row={kept}")
    library.input(f"delete, table={table}")
    return names.tolist(), np.transpose(columns)


def _range(nodes: list[Any], surveyed: list[str]) -> list[Any]:
    """Return the nodes that SURVEY passed first. A range may wrap round the sequence's end."""
    from cpymad.util import name_to_internal  # noqa: PLC0415 (it is optional)

    names = [name_to_internal(node.node_name) for node in nodes]
    if surveyed[: len(names)] == names:  # Further passes may follow.
        return nodes
    count, twice = len(surveyed), names * 2
    starts = [
        index
        for index, name in enumerate(names)
        if name == surveyed[0] and twice[index : index + count] == surveyed
    ]
    if len(starts) != 1:
        raise ArgumentError("the range that USE took is ambiguous; flatten the sequence first")
    return (nodes * 2)[starts[0] : starts[0] + count]


def _misalignment(design: NDArray[np.float64], actual: NDArray[np.float64]) -> Misalignment:
    """Return one frame as seen from another, rounded to the digits that SURVEY keeps."""
    if np.array_equal(design, actual):
        return Misalignment()
    inverse = rotation(*design[3:]).T
    # SURVEY shifts along the element's axes, but turns about the global ones.
    found = Misalignment.of_frame(
        inverse @ (actual[:3] - design[:3]), rotation(*actual[3:]) @ inverse
    )
    decimals = _POSITION_DIGITS - math.ceil(math.log10(max(1.0, *np.abs(design[:3]))))
    return Misalignment(*map(round, found, [decimals] * 3 + [_ANGLE_DECIMALS] * 3))


def read_places(madx: Any, name: str) -> list[Place]:
    """Return the places of a sequence that is in use."""
    # Each request to MAD-X's process is slow, and iterating over the list would make two a node.
    nodes = [
        SimpleNamespace(**madx._libmadx.get_expanded_element(name, index))
        for index in range(len(madx.sequence[name].expanded_elements))
    ]
    with _made_current(madx, name):
        _, misaligned = _survey(madx, misaligned=True)
        surveyed, exits = _survey(madx, misaligned=False)
    # The first survey has a row for each end of each element but a drift.
    entrances, design = iter(misaligned[::2, :6]), np.array(_START)
    places = []
    for node, row in zip(_range(nodes, surveyed), exits, strict=False):
        actual = design if node.base_type == "drift" else next(entrances)
        # A translation's dx, dy and ds are its map.
        moved = Misalignment() if node.base_type == "translation" else _misalignment(design, actual)
        places.append(Place(node, moved, row[6]))
        design = row[:6]
    return places
