"""MAD-X's misalignments: a displacement, and then a rotation about the element's entrance."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._common._document import Description

_X, _Y, _S = range(3)


def _turn(angle: float, start: int, target: int) -> NDArray[np.float64]:
    """Return the rotation that moves one axis towards another."""
    matrix = np.eye(3)
    matrix[start, start] = matrix[target, target] = math.cos(angle)
    matrix[target, start], matrix[start, target] = math.sin(angle), -math.sin(angle)
    return matrix


def _bend(angle: float, tilt: float) -> NDArray[np.float64]:
    """Return the axes of the reference frame behind a bend."""
    return _turn(tilt, _X, _Y) @ _turn(angle, _X, _S) @ _turn(-tilt, _X, _Y)


def rotation(theta: float, phi: float, psi: float) -> NDArray[np.float64]:
    """Return the axes of a frame that is yawed, pitched and rolled by MAD-X's angles."""
    return _turn(theta, _S, _X) @ _turn(phi, _S, _Y) @ _turn(psi, _X, _Y)


class Misalignment(NamedTuple):
    """Where an element's frame is, in the frame that it should have."""

    dx: float = 0.0
    dy: float = 0.0
    ds: float = 0.0
    dtheta: float = 0.0
    dphi: float = 0.0
    dpsi: float = 0.0

    @classmethod
    def of_frame(cls, origin: NDArray[np.float64], axes: NDArray[np.float64]) -> "Misalignment":
        """Return that of the frame with this origin, whose axes are the columns of a matrix."""
        dx, dy, ds = origin.tolist()
        theta, phi = math.atan2(axes[_X, _S], axes[_S, _S]), math.asin(axes[_Y, _S])
        return cls(dx, dy, ds, theta, phi, math.atan2(axes[_Y, _X], axes[_Y, _Y]))

    def with_errors(self, errors: Any) -> "Misalignment":
        """Return its sum with a node's errors of alignment, which may be None."""
        added = (getattr(errors, key, 0.0) for key in self._fields)
        return Misalignment(*map(operator.add, self, added))

    def _rotation(self) -> NDArray[np.float64]:
        return rotation(self.dtheta, self.dphi, self.dpsi)

    def attributes(self) -> Description:
        """Return it as the attributes of an element."""
        return {
            "shift_x": self.dx,
            "shift_y": self.dy,
            "shift_s": self.ds,
            "rot_y_rad": self.dtheta,
            "rot_x_rad": self.dphi,
            "rot_s_rad_no_frame": self.dpsi,
        }

    def frames(self) -> tuple[Description, Description]:
        """Return it as the two elements that take a particle into the frame."""
        shift = {"shift_x": self.dx, "shift_y": self.dy, "shift_s": self.ds}
        turn = {"rot_y_rad": self.dtheta, "rot_x_rad": -self.dphi, "rot_s_rad": self.dpsi}
        return {"__class__": "Translation", **shift}, {"__class__": "Rotation", **turn}

    def moved_by(self, x: float, y: float, tilt: float) -> "Misalignment":
        """Return that of a point of the element, given in its frame once that is tilted."""
        if not (x or y):
            return self
        offset = self._rotation() @ _turn(tilt, _X, _Y) @ (x, y, 0.0)
        dx, dy, ds = (offset + np.array([self.dx, self.dy, self.ds])).tolist()
        return Misalignment(dx, dy, ds, self.dtheta, self.dphi, self.dpsi)

    def further_along(self, length: float, angle: float, tilt: float) -> "Misalignment":
        """Return that of the frame which lies an arc of this length and angle down the element."""
        if not (length and any(self)):
            return self
        axes = _bend(angle, tilt)
        chord = length * np.sinc(angle / math.tau) * _bend(angle / 2, tilt)[:, _S]
        # With the rotation less the identity, a pure shift stays one exactly.
        excess = self._rotation() - np.eye(3)
        origin = axes.T @ (excess @ chord + (self.dx, self.dy, self.ds))
        return Misalignment.of_frame(origin, np.eye(3) + axes.T @ excess @ axes)

    def undone_after_thin_bend(self, angle: float, tilt: float) -> "Misalignment":
        """Return where the design's exit frame is, in that of the misaligned bend."""
        bend = _bend(angle, tilt)
        to_exit = (self._rotation() @ bend).T
        return Misalignment.of_frame(to_exit @ (-self.dx, -self.dy, -self.ds), to_exit @ bend)
