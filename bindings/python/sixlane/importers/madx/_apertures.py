"""MAD-X's apertures with the shapes that TRACK tests, and moving with their element."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._common._document import Description
from . import _outlines
from ._alignment import Misalignment
from ._aperture_files import ApertureFiles
from ._node import Node
from ._outlines import Outline

# For a size that is not positive TRACK takes its own global limit, and we take ours.
_UNKNOWN_SIZE = 1.0
_OLD_COLLIMATORS = {"rcollimator": "rectangle", "ecollimator": "ellipse"}
_RIGHT_ANGLE = 1.571  # As it may be typed.


class _Shape(NamedTuple):
    """An aperture, and a way to get its outline, which is seldom needed."""

    description: Description
    outline: Callable[[], Outline]


def _size(value: float) -> float:
    return value if value > 0 else _UNKNOWN_SIZE


def _polygon(outline: Outline) -> _Shape:
    vertices = {"x_vertices": outline.real.tolist(), "y_vertices": outline.imag.tolist()}
    return _Shape({"__class__": "LimitPolygon", **vertices}, lambda: outline)


def _ellipse(a: float, b: float, *_: float) -> _Shape:
    a, b = _size(a), _size(b)
    description = {"__class__": "LimitEllipse", "a": a, "b": b}
    return _Shape(description, lambda: _outlines.mirrored(_outlines.arc(a, b)))


def _rectangle(width: float, height: float, *_: float) -> _Shape:
    x, y = _size(width), _size(height)
    description = {"__class__": "LimitRect", "min_x": -x, "max_x": x, "min_y": -y, "max_y": y}
    return _Shape(description, lambda: _outlines.mirrored(np.array([complex(x, y)])))


def _rect_ellipse(width: float, height: float, a: float, b: float) -> _Shape:
    x, y, ellipse = _size(width), _size(height), _ellipse(a, b)

    def outline() -> Outline:
        vertices = ellipse.outline()
        for normal, offset in ((1, x), (-1, x), (1j, y), (-1j, y)):
            vertices = _outlines.clipped(vertices, normal, offset)
        return vertices

    sides = {"__class__": "LimitRectEllipse", "max_x": x, "max_y": y}
    return _Shape(ellipse.description | sides, outline)


def _rect_circle(width: float, height: float, radius: float, *_: float) -> _Shape:
    return _rect_ellipse(width, height, radius, radius)


def _racetrack(width: float, height: float, a: float, b: float) -> _Shape:
    x, y = _size(width), _size(height)
    a, b = a if 0 <= a <= x else x, b if 0 <= b <= y else y
    if a == 0 or b == 0:
        return _rectangle(x, y)
    description = _rectangle(x, y).description | {"__class__": "LimitRacetrack", "a": a, "b": b}
    centre = complex(x - a, y - b)
    return _Shape(description, lambda: _outlines.mirrored(centre + _outlines.arc(a, b)))


def _octagon(width: float, height: float, first: float, second: float) -> _Shape | None:
    """The angles are those at which the centre sees the two vertices of the first quadrant."""
    x, y = _size(width), _size(height)
    first = first if 0 <= first <= math.pi / 2 else 0.0
    if first > second:  # TRACK then tests nothing.
        return None
    side, top = complex(x, x * math.tan(first)), complex(y * math.tan(math.pi / 2 - second), y)
    normal = -1j * (top - side)
    whole = np.array([x, complex(x, y), 1j * y, 0])
    quadrant = _outlines.clipped(whole, normal, (side * normal.conjugate()).real)
    if second == 0 or np.array_equal(quadrant, whole):
        return _rectangle(x, y)
    quadrant = quadrant[quadrant != 0]
    return _polygon(_outlines.mirrored(quadrant[np.argsort(np.angle(quadrant))]))


_SHAPES: dict[str, Callable[[float, float, float, float], _Shape | None]] = {
    "circle": lambda radius, *_: _ellipse(radius, radius),
    "ellipse": _ellipse,
    "rectangle": _rectangle,
    "rectcircle": _rect_circle,
    "lhcscreen": _rect_circle,
    "rectellipse": _rect_ellipse,
    "racetrack": _racetrack,
    "octagon": _octagon,
}


def _either(node: Node, shape: _Shape, vertices: Outline) -> _Shape:
    """TRACK loses a particle only if it is outside both the shape and the polygon."""
    outline = shape.outline()
    if not _outlines.is_star(vertices):
        if not _outlines.contains(vertices, outline):
            node.refuse(
                "an aperture that reaches out of a polygon which folds back on itself, or is not "
                "around the axis"
            )
        return _polygon(vertices)
    if _outlines.contains(outline, vertices):
        return shape
    both = _outlines.union(outline, vertices)
    return _polygon(vertices if _outlines.contains(vertices * (1 + 1e-12), both) else both)


def _from_file(node: Node, vertices: Outline, width: float, height: float) -> _Shape:
    """With a file, TRACK takes the two sizes for a rectangle in which a particle is safe too."""
    polygon = _polygon(vertices)
    return _either(node, _rectangle(width, height), vertices) if min(width, height) > 0 else polygon


def _shape(node: Node, files: ApertureFiles) -> _Shape | None:
    kind, sizes = node.get("apertype", "circle"), node.get("aperture", [])
    xs, ys = node.get("aper_vx", []), node.get("aper_vy", [])
    old_sizes = [node.get("xsize"), node.get("ysize")]
    if any(old_sizes) and not any(sizes):
        kind, sizes = _OLD_COLLIMATORS[node.type], old_sizes
    sizes = [*sizes, 0.0, 0.0, 0.0, 0.0][:4]
    has_polygon = len(xs) > 1 or len(ys) > 1
    if kind not in _SHAPES:
        if (outline := files.outline(kind)) is not None:
            return _from_file(node, outline, *sizes[:2])
        problem = f"apertype {kind}, which is neither a shape nor a file that can be read"
    elif kind == "octagon" and sizes[3] > _RIGHT_ANGLE:
        problem = "an octagon with an angle beyond pi/2 (its angles are in radians)"
    elif has_polygon and len(xs) != len(ys):
        problem = "aper_vx and aper_vy of different lengths"
    else:
        shape = _SHAPES[kind](*sizes) if any(sizes) else None
        if not has_polygon:
            return shape
        vertices = np.array(xs) + 1j * np.array(ys)
        return _polygon(vertices) if shape is None else _either(node, shape, vertices)
    node.refuse(problem)
    return None


class Aperture(NamedTuple):
    """A shape, with its centre and roll in the tilted frame of its element."""

    shape: Description
    x: float
    y: float
    tilt: float
    roll: float

    def placed(self, misalignment: Misalignment) -> Description:
        """Return it at a place along the element that is so misaligned."""
        place = misalignment.moved_by(self.x, self.y, self.tilt).attributes()
        return self.shape | place | {"rot_s_rad": self.tilt + self.roll}


def convert_aperture(node: Node, files: ApertureFiles) -> Aperture | None:
    """Return a node's aperture, if it has one."""
    x, y = [*node.get("aper_offset", []), 0.0, 0.0][:2]
    roll = node.get("aper_tilt")
    shape = _shape(node, files)
    if shape is None:
        return None
    if errors := node.raw.align_errors:
        x, y = x + errors.arex, y + errors.arey
    return Aperture(shape.description, x, y, node.get("tilt"), roll)
