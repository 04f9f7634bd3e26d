"""The rotations of a misaligned element, from elegant's angles to ours."""

import math

import numpy as np
from numpy.typing import NDArray

X, Y, S = range(3)


def turn(first: int, second: int, angle: float) -> NDArray[np.float64]:
    """Return the rotation that turns one of the axes towards another."""
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = math.cos(angle)
    matrix[second, first], matrix[first, second] = math.sin(angle), -math.sin(angle)
    return matrix


def turned_axes(pitch: float, yaw: float, roll: float = 0.0) -> NDArray[np.float64]:
    """Return an element's axes as columns. elegant pitches it first, and we yaw it first."""
    return turn(Y, S, pitch) @ turn(S, X, yaw) @ turn(X, Y, roll)


def angles_of(axes: NDArray[np.float64]) -> dict[str, float]:
    """Return the attributes that give an element these axes."""
    return {
        "rot_x_rad": math.atan2(axes[Y, S], math.hypot(axes[Y, X], axes[Y, Y])),
        "rot_y_rad": math.atan2(axes[X, S], axes[S, S]),
        "rot_s_rad_no_frame": math.atan2(axes[Y, X], axes[Y, Y]),
    }
