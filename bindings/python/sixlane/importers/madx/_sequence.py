"""Reads an expanded sequence from MAD-X, and leaves MAD-X as it was."""

import functools
import math
import warnings
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from ..._particles._reference import Reference
from .._common._document import Description, Refusals, build_line, describe_reference
from .._common._importer import HOW_TO_PICK, pick
from ._aperture_files import ApertureFiles
from ._deferred import deferred_in
from ._direction import is_reversed
from ._expansion import Place, is_in_use, read_places
from ._geometry import fix_geometry
from ._knobs import Knobs
from ._line import Line
from ._node import Node
from ._orbit_kicks import LENSES, subtract_orbit_kicks
from ._parts import Machine
from ._placement import convert_node
from ._track_limits import is_beyond_track

EV_PER_GEV = 1e9
_LEAST_DRIFT = 1e-6  # MAD-X leaves out any that is shorter.
# MAD-X counts the length of these in s, but neither TWISS nor TRACK drifts along it.
_THIN_ONLY = "beambeam changeref changerefp0 hacdipole vacdipole sixmarker thinwire"


class Span(NamedTuple):
    """One of MAD-X's nodes, and the place in our line that follows its last element."""

    name: str
    occurrence: int
    type: str
    is_beyond_track: bool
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
        raise ArgumentError(
            f"MAD-X has no sequence; a LINE must be picked by its name, {HOW_TO_PICK}"
        )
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


def _machine(madx: Any, name: str, reference: Reference | None, places: list[Place]) -> Machine:
    beam, options = _beam(madx, name), madx.options
    length, whole = math.fsum(place.raw.length for place in places), madx.sequence[name].length
    is_part = whole and abs(length - whole) > _LEAST_DRIFT * len(places)
    return Machine(
        reference=reference,
        thin_focusing=options.thin_foc,
        radiates=beam is not None and bool(beam.radiate),
        length=whole or length,
        share=length / whole if is_part else 1.0,
        particles=1.0 if beam is None else beam.npart,
        ultra_relativistic=options.bb_ultra_relati,
        lenses_follow_beam=options.bb_sxy_update,
    )


def _changes_energy(element: Mapping[str, Any]) -> bool:
    kicks = (element.get(key) for key in ("voltage", "crab_voltage"))
    return any(kicks) or element["__class__"].endswith(("RFMultipole", "TaylorMap"))


def _check_changes_of_reference(
    line: Line, spans: list[Span], machine: Machine, refusals: Refusals
) -> None:
    """changerefp0 makes the orbit's momentum the reference, but the importer knows no orbit."""
    names = [span.name for span in spans if span.type == "changerefp0"]
    elements = (each | line.deferred[name] for name, each in line.elements.items())
    if names and (machine.radiates or any(map(_changes_energy, elements))):
        for name in names:
            refusals.add("changerefp0, in a line that changes the energy", name)


def _add_node(
    line: Line,
    make_node: Callable[[Refusals, Mapping[str, Any]], Node],
    convert: Callable[[Node], dict[str, Description]],
    deferred: Mapping[str, Any],
    refusals: Refusals,
) -> Node:
    """Convert a node for any values of the knobs or, if that is refused, for their present ones."""
    node = make_node(trial := Refusals(), deferred)
    parts = convert(node)
    if trial:
        for _, number in deferred_in(list(deferred.values())):
            float(number)  # It notes that the number must keep its value.
        parts = convert(node := make_node(refusals, {}))
    line.add(node.name, parts)
    node.drop_expressions()
    return node


def _warn_of_untracked_lengths(origin: str, places: list[Place]) -> None:
    types, nodes = _THIN_ONLY.split(), (place.raw for place in places)
    if names := dict.fromkeys(raw.name for raw in nodes if raw.length and raw.base_type in types):
        warnings.warn(
            f"{origin}: MAD-X skips the length of {', '.join(names)}; sixlane drifts along it",
            stacklevel=4,
        )


def import_sequence(
    madx: Any,
    name: str,
    reference: Reference | None,
    files: ApertureFiles | None = None,
    left_out: Collection[str] = (),
) -> Imported:
    """Convert a sequence for a reference particle, or raise one error for all that prevents it.

    By default, the files of apertures are found from MAD-X's working directory. The variables
    of `left_out` do not become knobs.
    """
    origin = f"the MAD-X sequence {name}"
    if not is_in_use(madx, name):
        raise ArgumentError(f"{origin} is not in use; call madx.use(sequence={name!r}) first")
    files = files or ApertureFiles([Path(madx._libmadx.getcwd())])
    refusals = Refusals()

    @functools.cache
    def defaults(base_type: str) -> dict[str, Any]:
        return {key: each.value for key, each in madx.base_types[base_type].cmdpar.items()}

    places = read_places(madx, name)
    machine = _machine(madx, name, reference, places)
    reverses, keeps_orbit = is_reversed(places, _beam(madx, name)), not madx.options.bborbit
    knobs = Knobs(madx, (place.raw for place in places), left_out)
    fix_geometry(madx, name, places, knobs)

    def convert(node: Node) -> dict[str, Description]:
        parts = convert_node(node, machine, files)
        if keeps_orbit and reference is None and parts[""]["__class__"] == "Wire":
            node.refuse("a wire without a beam (give one, or --p0c)")
        node.refuse_unread()
        return parts

    line, spans = Line(LENSES if keeps_orbit else ()), []
    for place in places:
        raw = place.raw
        make_node = functools.partial(Node, place, defaults(raw.base_type), is_reversed=reverses)
        node = _add_node(line, make_node, convert, knobs.of_element(raw.name, raw.data), refusals)
        spans.append(Span(raw.name, raw.occ_cnt, node.type, is_beyond_track(node), len(line.names)))
    _check_changes_of_reference(line, spans, machine, refusals)
    refusals.raise_if_any(origin)
    _warn_of_untracked_lengths(origin, places)
    settings = describe_reference(reference)
    if keeps_orbit:
        subtract_orbit_kicks(line, knobs, functools.partial(build_line, origin, settings))
    settings |= knobs.describe(line.expressions())
    elements = build_line(origin, settings, line.elements, line.names)
    if machine.radiates:
        elements.configure_radiation("mean")
    return Imported(elements, spans)
