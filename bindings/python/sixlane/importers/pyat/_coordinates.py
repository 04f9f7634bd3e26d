"""Between AT's x, px, y, py, delta and ct, and ours. Its ct is a delay, so zeta = -ct."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._base._errors import ArgumentError
from ..._base._type_checks import expect
from ..._ffi._arrays import as_reals
from ..._particles._particles import Particles, State
from ..._particles._reference import SPEED_OF_LIGHT, Reference
from .._common._peer import COORDINATES, Coordinates

_ELEMENTARY_CHARGE = 1.602176634e-19


def from_at(vectors: NDArray[np.float64]) -> Coordinates:
    """Return our coordinates, given AT's along the last axis but one."""
    x, px, y, py, delta, ct = np.moveaxis(vectors, -2, 0)
    alive = np.isfinite(vectors).all(axis=-2, keepdims=True)
    return np.where(alive, np.stack([x, px, y, py, -ct, delta], axis=-2), np.nan)


def to_at(coordinates: Coordinates) -> NDArray[np.float64]:
    """Return a new array of the shape [6, particles], in the order in memory that pyAT tracks."""
    x, px, y, py, zeta, delta = coordinates
    return np.array([x, px, y, py, delta, -zeta], order="F")


def _weights(ring: Any, count: int, reference: Reference) -> NDArray[np.float64]:
    """Share each bunch's charge among its particles. pyAT deals them out to the bunches in turn."""
    bunches = np.arange(count) % ring.nbunch
    charges = ring.bunch_currents * ring.circumference / (ring.beta * SPEED_OF_LIGHT)
    numbers = np.asarray(charges, dtype=float) / (_ELEMENTARY_CHARGE * abs(reference.q0))
    return np.asarray(numbers[bunches] / np.bincount(bunches)[bunches], dtype=float)


def particles_from_pyat(reference: Reference, r_in: ArrayLike, ring: Any = None) -> Particles:
    """Make a particle set from pyAT's coordinates.

    Args:
        reference: The reference particle, usually that of the imported line.
        r_in: Of the shape [6] or [6, particles]. A particle with a coordinate that is not finite
            is one that pyAT has lost; it becomes one lost on an aperture, at the origin.
        ring: An `at.Lattice`, whose `beam_current` and fill pattern give the particles' weights.
    """
    vectors = as_reals("r_in", r_in)
    if vectors.ndim not in (1, 2) or len(vectors) != len(COORDINATES):
        raise ArgumentError(f"r_in has the shape {vectors.shape}, but must have (6,) or (6, n)")
    coordinates = from_at(vectors.reshape(len(COORDINATES), vectors.size // len(COORDINATES)))
    state = np.where(np.isnan(coordinates[0]), State.APERTURE, State.ALIVE)
    fields = dict(zip(COORDINATES, np.nan_to_num(coordinates), strict=True))
    if ring is not None:
        fields["weight"] = _weights(ring, state.size, reference)
    return Particles(reference, None, state=state, **fields)


def particles_to_pyat(particles: Particles) -> NDArray[np.float64]:
    """Return pyAT's coordinates, of the shape [6, particles]. As there, a lost one has x = NaN."""
    expect(Particles, particles)
    vectors = to_at(np.array([particles.read(name) for name in COORDINATES]))
    lost = particles.read("state") <= 0
    vectors[:, lost] = 0
    vectors[0, lost] = np.nan
    return vectors
