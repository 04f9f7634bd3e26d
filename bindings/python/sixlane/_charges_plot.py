"""Draws point charges and their field lines."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError
from ._optional import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ._charges import PointCharges
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

_VIEWS = {"xy": [0, 1], "xz": [0, 2], "yz": [1, 2], "3d": [0, 1, 2]}
_INK = "#3b4252"
_SIGNS = ((1, "#d1495b", "positive"), (-1, "#1f77b4", "negative"))

# The area of the largest charge's dot, in square points, and the most charges that get it.
_DOT_AREA, _FEW_CHARGES = 160, 20


def _middle(path: NDArray[np.float64]) -> int:
    """Return the point that is half-way along a line."""
    lengths = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
    return int(np.abs(lengths - lengths[-1] / 2).argmin())


def _draw_arrows(
    panel: Any, charges: "PointCharges", paths: Sequence[NDArray[np.float64]], axes: list[int]
) -> None:
    """Point along the field, whichever way a line was traced."""
    middles = np.array([path[_middle(path)] for path in paths if len(path) > 1]).reshape(-1, 3)
    field = charges.field_at(middles).field[:, axes]
    size = np.hypot(*field.T)
    shown = size > 0
    if shown.any():
        arrows = (*middles[shown][:, axes].T, *(field[shown].T / size[shown]))
        head = {"headwidth": 5, "headlength": 7, "headaxislength": 6, "minshaft": 1}
        panel.quiver(
            *arrows, color=_INK, pivot="mid", units="inches", scale=10, width=0.014, **head
        )


def draw(
    charges: "PointCharges", lines: Sequence[NDArray[np.float64]], view: str, title: str
) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    if view not in _VIEWS:
        raise ArgumentError(f"view is {view!r}, but must be one of {', '.join(_VIEWS)}")
    axes = _VIEWS[view]
    figure = Figure(figsize=(8, 7), layout="constrained")
    panel: Any = figure.add_subplot(projection="3d" if view == "3d" else None)
    for path in lines:
        panel.plot(*path[:, axes].T, color=_INK, linewidth=0.7, alpha=0.5 if view == "3d" else 1)
    if view != "3d":
        _draw_arrows(panel, charges, lines, axes)
        panel.margins(0 if lines else 0.1)

    sizes = np.abs(charges.charges)
    area = _DOT_AREA * min(1.0, _FEW_CHARGES / max(len(charges), 1))
    for sign, colour, label in _SIGNS:
        if (chosen := sign * charges.charges > 0).any():
            areas = np.maximum(area * np.sqrt(sizes[chosen] / sizes.max()), 1)
            dots = charges.positions[chosen][:, axes].T
            panel.scatter(*dots, s=areas, color=colour, label=label, zorder=3)
    if sizes.any():
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    labels = zip("xyz", axes, strict=False)
    panel.set(aspect="equal", **{f"{name}label": f"{'xyz'[axis]} [m]" for name, axis in labels})
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
