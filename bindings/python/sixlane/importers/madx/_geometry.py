"""Finds the expressions that place the nodes. USE has read them, and no knob can move a node."""

from collections.abc import Iterator, Sequence
from typing import Any

from ._alignment import Misalignment
from ._expansion import Place
from ._knobs import Knobs

_START = "$start"


def _placed_sequences(madx: Any, name: str, places: Sequence[Place]) -> Iterator[dict[str, Any]]:
    """Yield the nodes that put one sequence in another, which are not among the expanded ones."""
    markers = (place.raw.name for place in places if place.raw.name.endswith(_START))
    parts = {marker.removesuffix(_START) for marker in markers}.intersection(madx.sequence) - {name}
    for sequence in sorted({name, *parts}) if parts else ():
        for index, element in enumerate(madx._libmadx.get_element_names(sequence)):
            if element.partition("[")[0] in parts:
                yield madx._libmadx.get_element(sequence, index)


def fix_geometry(madx: Any, name: str, places: Sequence[Place], knobs: Knobs) -> None:
    """Note that positions, lengths and permanent misalignments stay as they are."""
    subjects = {"at": "position", "l": "length"}
    subjects |= dict.fromkeys(("chkick", "cvkick"), "initial correction")
    moved = subjects | dict.fromkeys(Misalignment._fields, "permanent misalignment")
    arcs = moved | {"angle": "length"} if madx.options.rbarc else moved
    for raw in (place.raw for place in places):
        # A translation's dx, dy and ds are its map.
        for key, subject in {"translation": subjects, "rbend": arcs}.get(
            raw.base_type, moved
        ).items():
            if key in raw.data and raw.data[key].expr:
                knobs.fix(raw.data[key], f"the {subject} of {raw.name}")
    for node in _placed_sequences(madx, name, places):
        knobs.fix(node["data"]["at"], f"the position of {node['name']}")
