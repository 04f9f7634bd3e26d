"""Reads an expanded sequence from MAD-X, and sends it no command."""

import functools
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..._elements import Elements
from ..._errors import ArgumentError
from ..._reference import Reference
from .._document import Description, Refusals, build_line, describe_reference
from .._source import pick
from ._alignment import Misalignment
from ._apertures import convert_aperture
from ._elements import Machine, convert_element
from ._node import Node

EV_PER_GEV = 1e9


class Span(NamedTuple):
    """One of MAD-X's nodes, and the place in our line that follows its last element."""

    name: str
    occurrence: int
    type: str
    length: float
    end: int


class Imported(NamedTuple):
    """A sequence in our elements."""

    elements: Elements
    spans: list[Span]


def pick_sequence(madx: Any, name: str | None) -> str:
    """Return MAD-X's own name for a sequence: by default the one in use, or the outermost."""
    names = list(madx.sequence)
    if name is not None:
        return pick(name.lower(), names, "sequence")
    if not names:
        raise ArgumentError("MAD-X has no sequence; a LINE must be picked by its name")
    # Defining a sequence also makes it the current one, but does not expand it.
    if (active := madx.sequence()) is not None and active.is_expanded:
        return str(active.name)
    parts = {part for each in names for part in madx.sequence[each].element_names()}
    return pick(None, [each for each in names if each not in parts], "sequence")


def _beam(madx: Any, name: str) -> Any:
    """Return the beam that MAD-X would use, or None if no BEAM command has given one."""
    beam = madx.beams[name if name in madx.beams else "default_beam"]
    return beam if beam.sequence else None


def read_reference(madx: Any, name: str) -> Reference | None:
    """Return the particle of a sequence's beam."""
    beam = _beam(madx, name)
    return beam and Reference(beam.pc * EV_PER_GEV, beam.mass * EV_PER_GEV, beam.charge)


def _refuse_settings(madx: Any, name: str, refusals: Refusals) -> None:
    beam = _beam(madx, name)
    if beam is not None and beam.bv != 1:
        refusals.add("a beam with bv = -1 (import the reflected sequence, with bv = 1)", name)
    if madx.options.thin_cf:
        refusals.add("the option thin_cf", name)


def _convert(node: Node, machine: Machine) -> dict[str, Description]:
    """Return the elements that stand for a node, in order, by what their names add to its own."""
    misalignment = Misalignment.of(node)
    aperture = convert_aperture(node, misalignment)
    parts = {} if aperture is None else {":aperture": aperture}
    body = convert_element(node, machine)
    if body["__class__"] in ("Drift", "Marker"):
        node.ignore("tilt")
        return parts | {"": body}
    if body["__class__"] in ("Rotation", "Translation"):
        if misalignment:
            node.refuse(f"misalignment of {node.type}")
        return parts | {"": body}

    body["rot_s_rad"] = body.get("rot_s_rad", 0.0) + node.get("tilt")
    if not (misalignment and body.get("hxl")):
        return parts | {"": body | misalignment.attributes()}
    # A Multipole's own attributes would turn the design orbit along with its field.
    back = misalignment.undone_after_thin_bend(body["hxl"], body["rot_s_rad"])
    suffixes = (":shift", ":turn", "", ":shift_back", ":turn_back")
    return parts | dict(zip(suffixes, (*misalignment.frames(), body, *back.frames()), strict=True))


def _without_zeros(description: Description) -> Description:
    """Leave out the numbers and lists that say nothing. No default that matters is otherwise."""
    return {key: value for key, value in description.items() if value not in (0, [])}


def import_sequence(madx: Any, name: str, reference: Reference | None) -> Imported:
    """Convert a sequence for a reference particle, or raise one error for all that prevents it."""
    origin, sequence = f"the MAD-X sequence {name}", madx.sequence[name]
    if not sequence.is_expanded:
        raise ArgumentError(f"{origin} is not in use; call madx.use(sequence={name!r}) first")
    refusals = Refusals()
    _refuse_settings(madx, name, refusals)

    @functools.cache
    def defaults(base_type: str) -> dict[str, Any]:
        return {key: each.value for key, each in madx.base_types[base_type].cmdpar.items()}

    beam = _beam(madx, name)
    radiates = beam is not None and bool(beam.radiate)
    machine = Machine(reference.q0 if reference else 1.0, madx.options.thin_foc, radiates)
    elements: dict[str, Description] = {}
    names: list[str] = []
    spans = []
    # Each request to MAD-X's process is slow, and iterating over the list would make two a node.
    for index in range(len(sequence.expanded_elements)):
        raw = SimpleNamespace(**madx._libmadx.get_expanded_element(name, index))
        node = Node(raw, defaults(raw.base_name), refusals)
        for suffix, full in _convert(node, machine).items():
            key, description = node.name + suffix, _without_zeros(full)
            # One element may have other errors at each of its places.
            if elements.get(key, description) != description:
                key = f"{node.name}:{raw.occ_cnt}{suffix}"
            elements[key] = description
            names.append(key)
        node.refuse_unread()
        spans.append(Span(node.name, raw.occ_cnt, node.type, raw.length, len(names)))
    refusals.raise_if_any(origin)
    line = build_line(origin, describe_reference(reference), elements, names)
    if radiates:
        line.configure_radiation("mean")
    return Imported(line, spans)
