"""Between AT's x, px, y, py, delta and ct, and ours. Its ct is a delay, so zeta = -ct."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._base._errors import ArgumentError
from ..._base._type_checks import expect
from ..._ffi._arrays import as_reals
from ..._particles._particles import Particles, State
from ..._particles._reference import Reference
from .._common._peer import COORDINATES, Coordinates


def from_at(vectors: NDArray[np.float64]) -> Coordinates:
    """Return our coordinates, given AT's along the last axis but one."""
    x, px, y, py, delta, ct = np.moveaxis(vectors, -2, 0)
    alive = np.isfinite(vectors).all(axis=-2, keepdims=True)
    return np.where(alive, np.stack([x, px, y, py, -ct, delta], axis=-2), np.nan)


def to_at(coordinates: Coordinates) -> NDArray[np.float64]:
    """Return a new array of the shape [6, particles], in the order in memory that pyAT tracks."""
    x, px, y, py, zeta, delta = coordinates
    return np.array([x, px, y, py, delta, -zeta], order="F")


def particles_from_pyat(reference: Reference, r_in: ArrayLike) -> Particles:
    """Make a particle set from pyAT's coordinates.

    Args:
        reference: The reference particle, usually that of the imported line.
        r_in: Of the shape [6] or [6, particles]. A particle with a coordinate that is not finite
            is one that pyAT has lost; it becomes one lost on an aperture, at the origin.
    """
    vectors = as_reals("r_in", r_in)
    if vectors.ndim not in (1, 2) or len(vectors) != len(COORDINATES):
        raise ArgumentError(f"r_in has the shape {vectors.shape}, but must have (6,) or (6, n)")
    coordinates = from_at(vectors.reshape(len(COORDINATES), vectors.size // len(COORDINATES)))
    state = np.where(np.isnan(coordinates[0]), State.APERTURE, State.ALIVE)
    fields = dict(zip(COORDINATES, np.nan_to_num(coordinates), strict=True))
    return Particles(reference, None, state=state, **fields)


def particles_to_pyat(particles: Particles) -> NDArray[np.float64]:
    """Return pyAT's coordinates, of the shape [6, particles]. As there, a lost one has x = NaN."""
    expect(Particles, particles)
    vectors = to_at(np.array([particles.read(name) for name in COORDINATES]))
    lost = particles.read("state") <= 0
    vectors[:, lost] = 0
    vectors[0, lost] = np.nan
    return vectors
