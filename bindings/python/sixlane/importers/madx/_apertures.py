"""MAD-X's apertures, which stand at the entrance of their element and move with it."""

import math
from collections.abc import Callable

from .._document import Description
from ._alignment import Misalignment
from ._node import Node

_UNLIMITED = 1e10  # As in Xsuite.
_OLD_COLLIMATORS = {"rcollimator": "rectangle", "ecollimator": "ellipse"}


def _size(value: float) -> float:
    return value or _UNLIMITED  # A size of zero is one that is not known.


def _ellipse(a: float, b: float, *_: float) -> Description:
    return {"__class__": "LimitEllipse", "a": _size(a), "b": _size(b)}


def _rectangle(width: float, height: float, *_: float) -> Description:
    x, y = _size(width), _size(height)
    return {"__class__": "LimitRect", "min_x": -x, "max_x": x, "min_y": -y, "max_y": y}


def _rect_ellipse(width: float, height: float, a: float, b: float) -> Description:
    sides = {"max_x": _size(width), "max_y": _size(height)}
    return _ellipse(a, b) | sides | {"__class__": "LimitRectEllipse"}


def _rect_circle(width: float, height: float, radius: float, *_: float) -> Description:
    return _rect_ellipse(width, height, radius, radius)


def _racetrack(width: float, height: float, a: float, b: float) -> Description:
    return _rectangle(width, height) | {"__class__": "LimitRacetrack", "a": a, "b": b}


def _polygon(xs: list[float], ys: list[float]) -> Description:
    return {"__class__": "LimitPolygon", "x_vertices": xs, "y_vertices": ys}


def _octagon(width: float, height: float, first: float, second: float) -> Description:
    """The angles are those at which the centre sees the two vertices of the first quadrant."""
    side, top = width * math.tan(first), height * math.tan(math.pi / 2 - second)
    xs, ys = [width, top, -top, -width], [side, height, height, side]
    return _polygon(xs + [-x for x in xs], ys + [-y for y in ys])


_SHAPES: dict[str, Callable[[float, float, float, float], Description]] = {
    "circle": lambda radius, *_: _ellipse(radius, radius),
    "ellipse": _ellipse,
    "rectangle": _rectangle,
    "rectcircle": _rect_circle,
    "lhcscreen": _rect_circle,
    "rectellipse": _rect_ellipse,
    "racetrack": _racetrack,
    "octagon": _octagon,
}


def _shape(node: Node) -> Description | None:
    kind, sizes = node.get("apertype", "circle"), node.get("aperture", [])
    xs, ys = node.get("aper_vx", []), node.get("aper_vy", [])
    old_sizes = [node.get("xsize"), node.get("ysize")]
    if len(xs) > 1 or len(ys) > 1:
        return _polygon(xs, ys)
    if any(old_sizes) and not any(sizes):
        kind, sizes = _OLD_COLLIMATORS[node.type], old_sizes
    if kind not in _SHAPES:
        node.refuse(f"apertype {kind} (aper_vx and aper_vy can give any polygon)")
        return None
    return _SHAPES[kind](*[*sizes, 0.0, 0.0, 0.0][:4]) if any(sizes) else None


def convert_aperture(node: Node, misalignment: Misalignment) -> Description | None:
    """Return a node's aperture, if it has one."""
    x, y = [*node.get("aper_offset", []), 0.0, 0.0][:2]
    roll = node.get("aper_tilt")
    shape = _shape(node)
    if shape is None:
        return None
    if errors := node.raw.align_errors:
        x, y = x + errors.arex, y + errors.arey
    tilt = node.get("tilt")
    return shape | misalignment.moved_by(x, y, tilt).attributes() | {"rot_s_rad": tilt + roll}
