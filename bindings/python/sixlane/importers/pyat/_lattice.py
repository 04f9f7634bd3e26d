"""Turns an `at.Lattice` into a line, with one place for each of its own."""

import math
import warnings
from collections import Counter
from typing import Any

from ..._elements import Elements
from ..._reference import ELECTRON_MASS, Reference
from .._document import Description, Refusals, build_line, describe_reference
from .._source import ReferenceOptions
from ._elements import describe, emits_light, radiates

# In eV. pyAT tracks at the speed of light. Above 1 eV, so does this mass, to the last bit.
_MASSLESS = 1e-9

# Below this Lorentz factor, the speed adds more than 1e-6 to the slip factor.
_LEAST_QUIET_GAMMA = 1e3


def _reference(ring: Any, origin: str, options: ReferenceOptions) -> Reference | None:
    energy, charge = float(ring.energy), float(ring.particle.charge)
    if not energy > 0:
        return options.apply(None if options.p0c is None else Reference(0, _MASSLESS, charge))
    if options.mass0 is not None and options.p0c is None:
        return options.apply(Reference.from_energy(energy, options.mass0, charge))
    mass = float(ring.particle.rest_energy)
    if options.mass0 is None and energy < _LEAST_QUIET_GAMMA * mass:
        warnings.warn(
            f"{origin}: its particle has gamma = {energy / mass:.4g}, but is tracked at the speed "
            f"of light, as in pyAT; for its true speed, give the reference mass0 = {mass!r}",
            stacklevel=4,
        )
    return options.apply(Reference(energy, _MASSLESS, charge))


def _is_electron(particle: Any) -> bool:
    """Return whether it radiates as a reference of next to no mass does."""
    mass = float(particle.rest_energy) or ELECTRON_MASS
    return abs(float(particle.charge)) == 1 and math.isclose(mass, ELECTRON_MASS, rel_tol=1e-6)


def _names(ring: Any) -> list[str]:
    """Give each object its FamName, with a number if other objects have the same."""
    families = {id(element): str(element.FamName) or "unnamed" for element in ring}
    sizes = Counter(families.values())
    numbers: Counter[str] = Counter()
    names = {}
    for key, family in families.items():
        name = family
        while name in sizes and (name != family or sizes[family] > 1):
            numbers[family] += 1
            name = f"{family}:{numbers[family]}"
        names[key] = name
    return [names[id(element)] for element in ring]


def import_lattice(ring: Any, origin: str, options: ReferenceOptions) -> Elements:
    """Return the line. Errors name the `origin`."""
    names = _names(ring)
    refusals = Refusals()
    charge = abs(float(ring.particle.charge))
    elements: dict[str, Description] = {
        name: describe(element, charge, refusals)
        for name, element in dict(zip(names, ring, strict=True)).items()
    }
    if options.mass0 is None and any(map(emits_light, ring)) and not _is_electron(ring.particle):
        refusals.add("radiation, unless the reference is given its mass0", str(ring.particle.name))
    refusals.raise_if_any(origin)
    reference = _reference(ring, origin, options)
    line = build_line(origin, describe_reference(reference), elements, names)
    line.radiation = any(map(radiates, ring))
    return line
