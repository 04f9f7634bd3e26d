"""Reads an expanded sequence from MAD-X, and leaves MAD-X as it was."""

import functools
import math
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from ..._particles._reference import Reference
from .._common._document import Description, Refusals, build_line, describe_reference
from .._common._importer import HOW_TO_PICK, pick
from ._aperture_files import ApertureFiles
from ._direction import is_reversed
from ._expansion import Place, is_in_use, read_places
from ._node import Node
from ._orbit_kicks import LENSES, without_orbit_kicks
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


def _changes_energy(description: Description) -> bool:
    kicks = (description.get(key) for key in ("voltage", "crab_voltage"))
    return any(kicks) or description["__class__"].endswith(("RFMultipole", "TaylorMap"))


def _without_zeros(description: Description) -> Description:
    """Leave out zeros and empty lists, which are the defaults of all attributes but one."""
    return {
        key: value
        for key, value in description.items()
        if value not in (0, []) or key == "other_beam_beta0"
    }


class _Line:
    """The elements found so far, and their places.

    Args:
        has_own_lenses: Whether a wire or a beam-beam lens needs an element for each of its places.
    """

    def __init__(self, *, has_own_lenses: bool) -> None:
        self.elements: dict[str, Description] = {}
        self.names: list[str] = []
        self._own = LENSES if has_own_lenses else ()
        self._occurrences: Counter[str] = (
            Counter()
        )  # MAD-X's count repeats in copies of a sequence.

    def add(self, name: str, parts: dict[str, Description]) -> None:
        """Append the elements that stand for a node."""
        self._occurrences[name] += 1
        keys: dict[str, str] = {}
        for suffix, full in parts.items():
            key, description = name + suffix, _without_zeros(full)
            if description["__class__"] == "Drive":
                key, description["targets"] = keys[""] + suffix, keys[""]
                if key in self.elements:  # A second place would make it act twice.
                    continue
            # One element may have other errors at each of its places.
            elif key in self.elements and (
                self.elements[key] != description or description["__class__"] in self._own
            ):
                key = f"{name}:{self._occurrences[name]}{suffix}"
            keys[suffix], self.elements[key] = key, description
            self.names.append(key)


def _warn_of_untracked_lengths(origin: str, places: list[Place]) -> None:
    types, nodes = _THIN_ONLY.split(), (place.raw for place in places)
    if names := dict.fromkeys(raw.name for raw in nodes if raw.length and raw.base_type in types):
        warnings.warn(
            f"{origin}: MAD-X skips the length of {', '.join(names)}; sixlane drifts along it",
            stacklevel=4,
        )


def import_sequence(
    madx: Any, name: str, reference: Reference | None, files: ApertureFiles | None = None
) -> Imported:
    """Convert a sequence for a reference particle, or raise one error for all that prevents it.

    By default, the files of apertures are found from MAD-X's working directory.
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
    line, spans = _Line(has_own_lenses=keeps_orbit), []
    for place in places:
        node = Node(place, defaults(place.raw.base_type), refusals, is_reversed=reverses)
        parts = convert_node(node, machine, files)
        if keeps_orbit and reference is None and parts[""]["__class__"] == "Wire":
            node.refuse("a wire without a beam (give one, or --p0c)")
        line.add(node.name, parts)
        node.refuse_unread()
        spans.append(
            Span(node.name, node.raw.occ_cnt, node.type, is_beyond_track(node), len(line.names))
        )
    # changerefp0 makes the orbit's momentum the reference, but the importer knows no orbit.
    if machine.radiates or any(map(_changes_energy, line.elements.values())):
        for span in spans:
            if span.type == "changerefp0":
                refusals.add("changerefp0, in a line that changes the energy", span.name)
    refusals.raise_if_any(origin)
    _warn_of_untracked_lengths(origin, places)
    build = functools.partial(build_line, origin, describe_reference(reference))
    if keeps_orbit:
        line.elements |= without_orbit_kicks(line.elements, line.names, build)
    elements = build(line.elements, line.names)
    if machine.radiates:
        elements.configure_radiation("mean")
    return Imported(elements, spans)
