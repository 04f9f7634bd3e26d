"""Turns an `at.Lattice` into a line, with one place for each of its own in each period.

Only a cavity with beam loading takes two.
"""

import math
import numbers
import warnings
from collections import Counter
from typing import Any

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from .._common._document import Description, Refusals, build_line, describe_reference
from .._common._importer import ReferenceOptions
from . import _speeds
from ._elements import (
    Surroundings,
    describe,
    radiates,
    radiates_wrongly,
    skips_its_length,
    wiggles_wrongly,
)
from ._insertion_devices import name_tables
from ._wakes import acts_collectively, describe_collective

_MOST_PLACES = 10**7  # The C library's limit.


def count_periods(ring: Any, origin: str, periods: int | None) -> int:
    """Return the number of cells in a turn: the lattice's periodicity, unless it is given."""
    count, name = (ring.periodicity, "its periodicity") if periods is None else (periods, "periods")
    most = _MOST_PLACES // max(len(ring), 1)
    if not (isinstance(count, numbers.Real) and 1 <= float(count) <= most and count % 1 == 0):
        raise ArgumentError(
            f"{origin}: {name} is {count!r}, but must be a whole number from 1 to {most:,}"
        )
    turns = abs(sum(float(getattr(each, "BendingAngle", 0)) for each in ring)) / math.tau
    if periods is None and count != 1 and math.isclose(turns, 1, rel_tol=1e-3):
        raise ArgumentError(
            f"{origin}: its periodicity is {count}, but one period bends by a whole turn; "
            "give periods=1 (--periods 1) if that is the ring"
        )
    return round(float(count))


def _names(ring: Any) -> list[str]:
    """Give each object its FamName, with a number if other objects have the same."""
    families = {id(element): str(element.FamName) or "unnamed" for element in ring}
    sizes = Counter(families.values())
    counts: Counter[str] = Counter()
    names = {}
    for key, family in families.items():
        name = family
        while name in sizes and (name != family or sizes[family] > 1):
            counts[family] += 1
            name = f"{family}:{counts[family]}"
        names[key] = name
    return [names[id(element)] for element in ring]


def _warn_of_skipped_lengths(ring: Any, origin: str) -> None:
    if names := {str(each.FamName): None for each in ring if skips_its_length(each)}:
        warnings.warn(
            f"{origin}: these cavities have a Length and IdentityPass; while they are off, they "
            f"are drifts that their R2 undoes to the first order: {', '.join(names)}",
            stacklevel=4,
        )


def _warn_of_pooled_moments(ring: Any, origin: str) -> None:
    has_bunches = getattr(ring, "nbunch", 1) > 1
    pooled = {
        str(each.FamName): None
        for each in ring
        if each.PassMethod in ("BeamMomentsPass", "SliceMomentsPass")
        and (has_bunches or getattr(each, "nslice", 1) > 1 or hasattr(each, "ZCuts"))
    }
    if pooled:
        warnings.warn(
            f"{origin}: these record the moments of the whole beam, and not of each bunch or "
            f"slice: {', '.join(pooled)}",
            stacklevel=4,
        )


def import_lattice(
    ring: Any, origin: str, options: ReferenceOptions, periods: int, speed_of_light: bool | None
) -> Elements:
    """Return the line. Errors name the `origin`."""
    reference = _speeds.reference_of(ring, origin, options)
    at_light = options.mass0 is None if speed_of_light is None else speed_of_light
    surroundings = Surroundings(
        charge=abs(float(ring.particle.charge)),
        energy=float(ring.energy),
        rigidity=_speeds.rigidity_of(ring),
        retuning=1.0 if at_light or reference is None else _speeds.retuning(ring, reference),
        loss_factor=1.0,
        periods=periods,
        has_current=bool(ring.beam_current),
    )
    if at_light and reference is not None and not ring.particle.rest_energy:
        # pyAT divides a lumped loss by beta^2, as we do, but takes this particle's beta for 1.
        surroundings = surroundings._replace(loss_factor=reference.beta0**2)
    names = _names(ring)
    refusals = Refusals()
    elements: dict[str, Description] = {}
    places: dict[str, list[str]] = {}
    for name, element in dict(zip(names, ring, strict=True)).items():
        if acts_collectively(element, ring):
            parts = describe_collective(name, element, ring, surroundings, refusals)
            elements |= parts
            places[name] = list(parts)
        else:
            elements[name] = describe(element, surroundings, refusals)
        if at_light and reference is not None and radiates_wrongly(element, reference):
            refusals.add(
                "radiation, for which pyAT takes the electron's classical radius "
                f"({_speeds.TRUE_SPEED} takes the particle's own)",
                str(ring.particle.name),
            )
        if at_light and reference is not None and wiggles_wrongly(element, reference):
            refusals.add(
                "a wiggler, in which pyAT takes the electron's charge and mass "
                f"({_speeds.TRUE_SPEED} takes the particle's own)",
                str(element.FamName),
            )
    refusals.raise_if_any(origin)
    name_tables(elements)
    names = [place for name in names for place in places.get(name, [name])]
    line = build_line(origin, describe_reference(reference), elements, names * periods)
    _warn_of_pooled_moments(ring, origin)
    _warn_of_skipped_lengths(ring, origin)
    line.radiation = any(map(radiates, ring))
    line.speed_of_light = at_light
    if at_light and speed_of_light is None and reference is not None:
        _speeds.check_speed_of_light(ring, origin, reference)
    return line
