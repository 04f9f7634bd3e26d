"""The reference particle."""

import math
from dataclasses import dataclass
from typing import Final

from .._base._errors import ArgumentError
from .._base._public import public
from .._base._type_checks import expect

# CODATA 2022, in eV.
PROTON_MASS: Final = 938_272_089.43
ELECTRON_MASS: Final = 510_998.950_69

SPEED_OF_LIGHT: Final = 299_792_458.0


@public
@dataclass(frozen=True)
class Reference:
    """The particle that coordinates are measured against.

    Attributes:
        p0c: Its momentum, in eV.
        mass0: Its mass, in eV.
        q0: Its charge, in elementary charges.
    """

    p0c: float
    mass0: float = PROTON_MASS
    q0: float = 1.0

    @classmethod
    def from_kinetic_energy(
        cls, kinetic_energy: float, mass0: float = PROTON_MASS, q0: float = 1.0
    ) -> "Reference":
        """Make one from its kinetic energy, in eV."""
        _require_above("kinetic_energy", kinetic_energy, 0.0)
        _require_above("mass0", mass0, 0.0)
        return cls(math.sqrt(kinetic_energy * (kinetic_energy + 2 * mass0)), mass0, q0)

    @classmethod
    def from_energy(cls, energy: float, mass0: float = PROTON_MASS, q0: float = 1.0) -> "Reference":
        """Make one from its total energy, in eV."""
        _require_above("energy", energy, mass0)
        return cls.from_kinetic_energy(energy - mass0, mass0, q0)

    @classmethod
    def from_gamma(cls, gamma: float, mass0: float = PROTON_MASS, q0: float = 1.0) -> "Reference":
        """Make one from its Lorentz factor."""
        _require_above("gamma", gamma, 1.0)
        _require_above("mass0", mass0, 0.0)
        return cls.from_kinetic_energy((gamma - 1) * mass0, mass0, q0)

    @property
    def energy0(self) -> float:
        """Its total energy, in eV."""
        return math.hypot(self.p0c, self.mass0)

    @property
    def gamma0(self) -> float:
        """Its Lorentz factor."""
        return self.energy0 / self.mass0

    @property
    def beta0(self) -> float:
        """Its speed over that of light."""
        return self.p0c / self.energy0


def _require_above(name: str, value: float, bound: float) -> None:
    if not bound < value < math.inf:
        raise ArgumentError(f"{name} is {value}, but must be finite and above {bound}")


def unpack(reference: Reference) -> tuple[float, float, float]:
    """Return the three numbers by which the C library takes a reference."""
    expect(Reference, reference)
    return reference.p0c, reference.mass0, reference.q0
