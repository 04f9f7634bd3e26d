"""The particle of a pyAT lattice, and the speed that its cavities are tuned for.

pyAT tracks every particle at the speed of light, but sets a cavity's frequency by the true speed.
"""

import math
import warnings
from typing import Any

from ..._base._errors import ArgumentError
from ..._particles._reference import ELECTRON_MASS, PROTON_MASS, SPEED_OF_LIGHT, Reference
from .._common._importer import ReferenceOptions

# Below this Lorentz factor, the speed adds more than 1e-6 to the slip factor.
_LEAST_QUIET_GAMMA = 1e3

# In cycles a turn. A bucket holds a slip of twice the synchrotron tune, which is about this.
_LARGEST_HELD_SLIP = 0.01

TRUE_SPEED = "speed_of_light=False (--speed true)"


def mass_of(particle: Any) -> float:
    """Return the true mass. pyAT's "relativistic" particle has none, and is an electron."""
    if particle.name == "antiproton":  # pyAT gives it the mass of a muon.
        return PROTON_MASS
    return float(particle.rest_energy) or ELECTRON_MASS


def rigidity_of(ring: Any) -> float:
    """Return the magnitude of the particle's rigidity in T m, or 0 if it has none."""
    square = float(ring.energy) ** 2 - mass_of(ring.particle) ** 2
    charge = abs(float(ring.particle.charge))
    return math.sqrt(square) / (charge * SPEED_OF_LIGHT) if square > 0 and charge else 0.0


def reference_of(ring: Any, origin: str, options: ReferenceOptions) -> Reference | None:
    """Return the ring's particle, changed by the options. A new mass keeps the energy."""
    energy, charge = float(ring.energy), float(ring.particle.charge)
    own = options.apply(Reference(1.0, mass_of(ring.particle), charge))
    if own is None or options.p0c is not None:
        return own
    if energy == 0:
        return options.apply(None)
    if not own.mass0 < energy < math.inf:
        raise ArgumentError(
            f"{origin}: its energy is {energy:g} eV, but must be above the rest energy, "
            f"{own.mass0:g} eV"
        )
    return Reference.from_energy(energy, own.mass0, own.q0)


def _slip(cycles: float) -> float:
    """Return how far so many cycles a turn are from a harmonic."""
    return abs(cycles - max(round(cycles), 1))


def _cycles(ring: Any) -> float:
    """Return the cycles of the lowest RF in a turn at the speed of light, or 0 if none is on."""
    on = (each for each in ring if each.PassMethod in ("RFCavityPass", "CavityPass"))
    frequencies = (abs(each.Frequency) for each in on if getattr(each, "Voltage", 0))
    cycles = min(filter(None, frequencies), default=0) * ring.circumference / SPEED_OF_LIGHT
    return float(cycles) if math.isfinite(cycles) else 0.0


def _is_tuned_for(cycles: float, beta: float, other_beta: float) -> bool:
    """Return whether the RF is on a harmonic at one speed, and by comparison not at the other."""
    return _slip(cycles / beta) < 0.01 * min(_slip(cycles / other_beta), 0.1)


def retuning(ring: Any, reference: Reference) -> float:
    """Return the factor on frequencies that keeps the RF's harmonic at the reference's speed."""
    cycles, beta = _cycles(ring), float(ring.beta) if ring.energy else 1.0
    for other in (reference.beta0, 1.0):
        if _is_tuned_for(cycles, other, beta):
            return reference.beta0 / other
    return reference.beta0 / beta


def check_speed_of_light(ring: Any, origin: str, reference: Reference) -> None:
    """Warn or raise if a far slower particle is tracked at the speed of light by default."""
    if not ring.particle.rest_energy or reference.gamma0 >= _LEAST_QUIET_GAMMA:
        return
    cycles = _cycles(ring)
    if _slip(cycles) > _LARGEST_HELD_SLIP and _is_tuned_for(cycles, ring.beta, 1.0):
        raise ArgumentError(
            f"{origin}: its RF is tuned for the particle's true speed, beta = {ring.beta:.6g}, but "
            f"pyAT tracks at the speed of light, where it slips by {_slip(cycles):.2g} cycles a "
            f"turn and holds no bunch. Choose {TRUE_SPEED} for the true motion, or "
            "speed_of_light=True (--speed light) for pyAT's"
        )
    warnings.warn(
        f"{origin}: its particle has gamma = {reference.gamma0:.4g}, but is tracked at the speed "
        f"of light, as in pyAT; {TRUE_SPEED} gives it its true speed",
        stacklevel=4,
    )
