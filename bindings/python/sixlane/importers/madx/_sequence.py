"""Reads an expanded sequence from MAD-X, and leaves MAD-X as it was."""

import functools
import math
from collections import Counter
from typing import Any, NamedTuple

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from ..._particles._reference import Reference
from .._common._document import Description, Refusals, build_line, describe_reference
from .._common._importer import pick
from ._apertures import convert_aperture
from ._elements import Machine, convert_element
from ._expansion import is_in_use, read_places
from ._node import Node

EV_PER_GEV = 1e9
_LEAST_DRIFT = 1e-6  # MAD-X leaves out any that is shorter.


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
    misalignment = node.misalignment
    aperture = convert_aperture(node)
    parts = {} if aperture is None else {":aperture": aperture}
    body = convert_element(node, machine)
    if body["__class__"] in ("Drift", "Marker"):
        node.ignore("tilt")
        return parts | {"": body}
    if body["__class__"] in ("Rotation", "Translation"):
        if any(misalignment):
            node.refuse(f"misalignment of {node.type}")
        return parts | {"": body}

    body["rot_s_rad"] = body.get("rot_s_rad", 0.0) + node.get("tilt")
    if not (any(misalignment) and body.get("hxl")):
        return parts | {"": body | misalignment.attributes()}
    # A Multipole's own attributes would turn the design orbit along with its field.
    back = misalignment.undone_after_thin_bend(body["hxl"], body["rot_s_rad"])
    suffixes = (":shift", ":turn", "", ":shift_back", ":turn_back")
    return parts | dict(zip(suffixes, (*misalignment.frames(), body, *back.frames()), strict=True))


def _changes_energy(description: Description) -> bool:
    kicks = (description.get(key) for key in ("voltage", "crab_voltage"))
    return any(kicks) or description["__class__"] in ("RFMultipole", "FirstOrderTaylorMap")


def _without_zeros(description: Description) -> Description:
    """Leave out zeros and empty lists, which are the defaults of the attributes concerned."""
    return {key: value for key, value in description.items() if value not in (0, [])}


def import_sequence(madx: Any, name: str, reference: Reference | None) -> Imported:
    """Convert a sequence for a reference particle, or raise one error for all that prevents it."""
    origin, sequence = f"the MAD-X sequence {name}", madx.sequence[name]
    if not is_in_use(madx, name):
        raise ArgumentError(f"{origin} is not in use; call madx.use(sequence={name!r}) first")
    refusals = Refusals()
    _refuse_settings(madx, name, refusals)

    @functools.cache
    def defaults(base_type: str) -> dict[str, Any]:
        return {key: each.value for key, each in madx.base_types[base_type].cmdpar.items()}

    beam = _beam(madx, name)
    radiates = beam is not None and bool(beam.radiate)
    places = read_places(madx, name)
    length, whole = math.fsum(place.raw.length for place in places), sequence.length
    share = length / whole if whole and abs(length - whole) > _LEAST_DRIFT * len(places) else 1.0
    machine = Machine(reference.q0 if reference else 1.0, madx.options.thin_foc, radiates, share)
    elements: dict[str, Description] = {}
    names: list[str] = []
    spans = []
    occurrences: Counter[str] = Counter()  # MAD-X's own count repeats in copies of a sequence.
    for place in places:
        raw = place.raw
        node = Node(place, defaults(raw.base_type), refusals)
        occurrences[node.name] += 1
        for suffix, full in _convert(node, machine).items():
            key, description = node.name + suffix, _without_zeros(full)
            # One element may have other errors at each of its places.
            if elements.get(key, description) != description:
                key = f"{node.name}:{occurrences[node.name]}{suffix}"
            elements[key] = description
            names.append(key)
        node.refuse_unread()
        spans.append(Span(node.name, raw.occ_cnt, node.type, raw.length, len(names)))
    # changerefp0 makes the orbit's momentum the reference, but the importer knows no orbit.
    if radiates or any(map(_changes_energy, elements.values())):
        for span in spans:
            if span.type == "changerefp0":
                refusals.add("changerefp0, in a line that changes the energy", span.name)
    refusals.raise_if_any(origin)
    line = build_line(origin, describe_reference(reference), elements, names)
    if radiates:
        line.configure_radiation("mean")
    return Imported(line, spans)
