"""Elements whose ORDER cuts their matrix off at the linear terms."""

import itertools

import numpy as np

from .._common._document import Description
from ._probe import slopes_behind
from ._settings import Parts, Settings, drift, without_zeros

_STEP = 1e-4
_VARIED = (0, 1, 2, 3, 5)  # No map depends on the path.
_NEGLIGIBLE = 1e-10
_MOVES = ("shift_x", "shift_y", "rot_s_rad")


def linear_drift(length: float) -> Description:
    """Return a drift in which the path does not depend on the slopes."""
    matrix = np.eye(6)
    matrix[0, 1] = matrix[2, 3] = length
    described = {"__class__": "SlopeTaylorMap", "length": length, "R": matrix.tolist()}
    return described if length else drift(0)


def cut_to_first_order(settings: Settings, parts: Parts) -> Parts:
    """Add the map that takes a magnet's terms of the second order off again.

    The magnet itself stays, so that it keeps its strength, its angle and its radiation integrals.
    """
    centred = {
        suffix: {name: value for name, value in part.items() if name not in _MOVES}
        for suffix, part in parts.items()
    }
    axes, pairs = _STEP * np.eye(6), list(itertools.product(_VARIED, repeat=2))
    corners = [a * axes[j] + b * axes[k] for j, k in pairs for a in (1, -1) for b in (1, -1)]
    starts = np.array([np.zeros(6), *axes, *-axes, *corners]).T
    ends = slopes_behind(settings, centred, starts)
    orbit, linear = ends[:, 0], (ends[:, 1:7] - ends[:, 7:13]) / (2 * _STEP)
    tensor = np.zeros((6, 6, 6))
    for (j, k), four in zip(pairs, ends[:, 13:].T.reshape(-1, 4, 6), strict=True):
        tensor[:, j, k] = (four[0] - four[1] - four[2] + four[3]) / (8 * _STEP**2)
    inverse = np.linalg.inv(linear)
    tensor = -np.einsum("ijk,jl,km->ilm", tensor, inverse, inverse)
    tensor[np.abs(tensor) < _NEGLIGIBLE] = tensor[:, 4] = tensor[:, :, 4] = 0
    # The terms are those of the distance from the orbit, which a kick may have moved.
    described = {"__class__": "SlopeTaylorMap", "C": (tensor @ orbit @ orbit).tolist()}
    described |= {"R": (np.eye(6) - 2 * tensor @ orbit).tolist(), "T": tensor.tolist()}
    moves = without_zeros(**{name: parts[""].get(name, 0.0) for name in _MOVES})
    return parts | {":first_order": described | moves}
