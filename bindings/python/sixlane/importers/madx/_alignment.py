"""MAD-X's misalignments: a displacement, and then a rotation about the element's entrance."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._document import Description
from ._node import Node

_X, _Y, _S = range(3)
_COMPONENTS = ("dx", "dy", "ds", "dtheta", "dphi", "dpsi")


def _turn(angle: float, source: int, target: int) -> NDArray[np.float64]:
    """Return the rotation that moves one axis towards another."""
    matrix = np.eye(3)
    matrix[source, source] = matrix[target, target] = math.cos(angle)
    matrix[target, source], matrix[source, target] = math.sin(angle), -math.sin(angle)
    return matrix


@dataclass(frozen=True)
class Misalignment:
    """Where an element's frame is, in the frame that it should have."""

    dx: float
    dy: float
    ds: float
    dtheta: float
    dphi: float
    dpsi: float

    @classmethod
    def of(cls, node: Node) -> "Misalignment":
        """Return the sum of a node's error and of its element's permanent misalignment."""
        errors = node.raw.align_errors
        # A translation's attributes of these names are its map.
        permanent = [0.0 if node.type == "translation" else node.get(key) for key in _COMPONENTS]
        added = [getattr(errors, key, 0.0) for key in _COMPONENTS]
        return cls(*np.add(permanent, added).tolist())

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def _rotation(self) -> NDArray[np.float64]:
        return _turn(self.dtheta, _S, _X) @ _turn(self.dphi, _S, _Y) @ _turn(self.dpsi, _X, _Y)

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
        offset = self._rotation() @ _turn(tilt, _X, _Y) @ (x, y, 0.0)
        dx, dy, ds = (offset + np.array([self.dx, self.dy, self.ds])).tolist()
        return Misalignment(dx, dy, ds, self.dtheta, self.dphi, self.dpsi)

    def undone_after_thin_bend(self, angle: float, tilt: float) -> "Misalignment":
        """Return where the design's exit frame is, in that of the misaligned bend."""
        bend = _turn(tilt, _X, _Y) @ _turn(angle, _X, _S) @ _turn(-tilt, _X, _Y)
        to_exit = (self._rotation() @ bend).T
        dx, dy, ds = (to_exit @ (-self.dx, -self.dy, -self.ds)).tolist()
        back = to_exit @ bend
        theta, phi = math.atan2(back[_X, _S], back[_S, _S]), math.asin(back[_Y, _S])
        return Misalignment(dx, dy, ds, theta, phi, math.atan2(back[_Y, _X], back[_Y, _Y]))
