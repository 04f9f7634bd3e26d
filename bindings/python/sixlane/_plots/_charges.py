"""Draws point charges and their field lines."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._errors import ArgumentError
from .._base._optional import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

Points = NDArray[np.float64]

_VIEWS = {"xy": [0, 1], "xz": [0, 2], "yz": [1, 2], "3d": [0, 1, 2]}
_INK = "#3b4252"
_SIGNS = ((1, "#d1495b", "positive"), (-1, "#1f77b4", "negative"))

# The area of the largest charge's dot, in square points, and the most charges that get it.
_DOT_AREA, _FEW_CHARGES = 160, 20


def _draw_arrows(panel: Any, places: Points, field: Points) -> None:
    """Point along the field, whichever way a line was traced. Both arrays are (count, 2)."""
    size = np.hypot(*field.T)
    shown = size > 0
    if shown.any():
        arrows = (*places[shown].T, *(field[shown].T / size[shown]))
        head = {"headwidth": 5, "headlength": 7, "headaxislength": 6, "minshaft": 1}
        panel.quiver(
            *arrows, color=_INK, pivot="mid", units="inches", scale=10, width=0.014, **head
        )


def draw(
    positions: Points,
    charges: NDArray[np.float64],
    lines: Sequence[Points],
    arrows: tuple[Points, Points] | None,
    view: str,
    title: str,
) -> Figure:
    """Return a figure of the charges and lines. `arrows` holds places, and the field at each."""
    if view not in _VIEWS:
        raise ArgumentError(f"view is {view!r}, but must be one of {', '.join(_VIEWS)}")
    axes = _VIEWS[view]
    figure = Figure(figsize=(8, 7), layout="constrained")
    panel: Any = figure.add_subplot(projection="3d" if view == "3d" else None)
    for path in lines:
        panel.plot(*path[:, axes].T, color=_INK, linewidth=0.7, alpha=0.5 if view == "3d" else 1)
    if arrows is not None:
        _draw_arrows(panel, arrows[0][:, axes], arrows[1][:, axes])
        panel.margins(0 if lines else 0.1)

    sizes = np.abs(charges)
    area = _DOT_AREA * min(1.0, _FEW_CHARGES / max(len(charges), 1))
    for sign, colour, label in _SIGNS:
        if (chosen := sign * charges > 0).any():
            areas = np.maximum(area * np.sqrt(sizes[chosen] / sizes.max()), 1)
            dots = positions[chosen][:, axes].T
            panel.scatter(*dots, s=areas, color=colour, label=label, zorder=3)
    if sizes.any():
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    labels = zip("xyz", axes, strict=False)
    panel.set(aspect="equal", **{f"{name}label": f"{'xyz'[axis]} [m]" for name, axis in labels})
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
