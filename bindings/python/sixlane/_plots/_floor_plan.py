"""Draws a survey from above."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._base._optional import require
from .._ffi._table import Table
from ._magnets import magnets_of, outline_width

if TYPE_CHECKING:
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure
    PolyCollection = require("matplotlib.collections", "plot", "a plot").PolyCollection

_ARC_STEP = 0.05  # In radians.
_MOST_POINTS = 65
_HALF_WIDTH = 0.025  # Of the widest magnet, over the size of the plan.
_LEAST_HEIGHT = 1e-6  # In metres. A line that rises by less is level.


def _arcs(survey: Table) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return points along each element, and its direction at each, as [row, point, XYZ]."""
    count = min(2 + int(np.abs(survey.angle).max() / _ARC_STEP), _MOST_POINTS)
    parts = np.linspace(0, 1, count)[:, None]
    turned = survey.angle[:, None, None] * parts
    tilt, (x, y, s) = survey.rot_s_rad[:, None], np.moveaxis(survey.E_matrix, 2, 0)
    outwards, forwards = (x * np.cos(tilt) + y * np.sin(tilt))[:, None], s[:, None]
    chords = survey.length[:, None, None] * parts * np.sinc(turned / (2 * np.pi))
    steps = chords * (forwards * np.cos(turned / 2) - outwards * np.sin(turned / 2))
    points = np.column_stack([survey.X, survey.Y, survey.Z])[:, None] + steps
    return points, forwards * np.cos(turned) - outwards * np.sin(turned)


def draw(survey: Table, title: str) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    points, directions = _arcs(survey)
    plan = points[..., [2, 0]]
    width, depth = np.ptp(plan, axis=(0, 1))
    size = max(width, depth) or 1.0
    rises = np.ptp(points[..., 1]) > _LEAST_HEIGHT
    heights = [float(np.clip(8 * depth / (width or size), 2.5, 8)), *[1.5] * int(rises)]
    figure = Figure(figsize=(10, sum(heights) + 1), layout="constrained")
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]

    above = panels[0]
    above.plot(*plan.reshape(-1, 2).T, color="0.3", linewidth=0.6, zorder=0.9)
    sideways = _HALF_WIDTH * size * np.stack([-directions[..., 0], directions[..., 2]], axis=-1)
    kinds = magnets_of(survey)
    outline = outline_width(sum(len(kind.rows) for kind in kinds) // 3 + 1)
    for label, colour, rows, low, high in kinds:
        inner, outer = (plan[rows] + side[:, None, None] * sideways[rows] for side in (low, high))
        shapes = np.concatenate([inner, outer[:, ::-1]], axis=1)
        above.add_collection(
            PolyCollection(list(shapes), color=colour, linewidth=outline, label=label)
        )
    above.plot(*plan[0, 0], "o", color="black", fillstyle="none", label="Start")
    above.set(xlabel="Z [m]", ylabel="X [m]")
    above.set_aspect("equal", adjustable="datalim")
    above.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    if rises:
        s = survey.s[:, None] + np.outer(survey.length, np.linspace(0, 1, points.shape[1]))
        panels[1].plot(s.ravel(), points[..., 1].ravel(), color="0.3", linewidth=1)
        panels[1].set(xlabel="s [m]", ylabel="Y [m]")
        panels[1].margins(x=0)
    for panel in panels:
        panel.grid(alpha=0.3)
        panel.set_axisbelow(True)
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
