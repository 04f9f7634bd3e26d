"""The linear effect of a KQUAD's soft fringes, from their integrals.

The maps are of the kind of Zhou, Tang, Chen and Wang (IPAC 2010), with the terms that elegant has.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .._common._document import Description
from ._settings import Settings

INTEGRALS = [f"{name}{side}" for side in "MP" for name in ("I0", "I1", "I2", "I3", "LAMBDA2")]


def _half(squeeze: float, drift: float, lens: float) -> NDArray[np.float64]:
    scale = math.exp(squeeze)
    shears = np.array([[1, 0], [lens, 1]]) @ [[1, drift], [0, 1]]
    return np.asarray(shears @ np.diag([scale, 1 / scale]), dtype=np.float64)


def _exit_matrix(settings: Settings, k: float) -> NDArray[np.float64]:
    """Return that of a plane with the focusing k: the half inside the hard edge, then the other."""
    i0, i1, i2, i3, lambda2 = (settings[name] for name in INTEGRALS[:5])
    squeeze = k * i1 - k**2 * (2 * i3 / 3 + i0 * i2 / 2)
    inner = _half(squeeze, k * i2, k**2 * (i2 + lambda2 + i0 * i1))
    i0, i1, i2, _, lambda2 = (settings[name] for name in INTEGRALS[5:])
    return _half(k * i1 + k**2 * i0 * i2 / 2, k * i2, k**2 * (lambda2 - i0 * i1)) @ inner


def soft_fringe(settings: Settings, k1: float, *, is_entrance: bool) -> Description:
    """Describe the map beside one end. That of the entrance is the mirror image of the exit's."""
    matrix = np.eye(6)
    for plane, k in ((slice(0, 2), k1), (slice(2, 4), -k1)):
        block = _exit_matrix(settings, k)
        matrix[plane, plane] = block[::-1, ::-1].T if is_entrance else block
    return {"__class__": "FirstOrderTaylorMap", "m1": matrix.tolist()}
