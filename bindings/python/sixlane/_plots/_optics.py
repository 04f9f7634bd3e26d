"""Draws the optics of a line, below its magnets."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._base._optional import require
from .._ffi._table import Table
from ._magnets import magnets_of, outline_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
else:
    PolyCollection = require("matplotlib.collections", "plot", "a plot").PolyCollection
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

# Each panel has its label, its units per metre, and a column and a legend for each plane.
_PANELS = (
    ("Beta function [m]", 1.0, {"betx": r"$\beta_x$", "bety": r"$\beta_y$"}),
    ("Dispersion [m]", 1.0, {"dx": "$D_x$", "dy": "$D_y$"}),
    ("Orbit [mm]", 1e3, {"x": "$x$", "y": "$y$"}),
)

# In each panel's own units, so that rounding is not drawn as an orbit.
_LEAST_RANGE = 1e-3

_DENSE = 20000  # A curve of more points is drawn more finely.
_ABOVE_LEGEND = 28  # In points.


def _curve(twiss: Table, column: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return s and a column, with its values inside the elements where the table has them."""
    if f"{column}_inside" not in twiss:
        return twiss.s, twiss[column]
    values = np.column_stack([twiss[column], twiss[f"{column}_inside"]])
    parts = np.arange(values.shape[1]) / values.shape[1]
    lengths = np.diff(twiss.s, append=twiss.s[-1])
    drawn = (lengths[:, None] != 0) | (parts == 0)
    return (twiss.s[:, None] + np.outer(lengths, parts))[drawn], values[drawn]


def _draw_magnets(strip: "Axes", twiss: Table) -> None:
    kinds = magnets_of(twiss)
    outline = outline_width(sum(len(kind.rows) for kind in kinds) + 1)
    strip.axhline(0, color="0.3", linewidth=0.6, zorder=0.9)
    for label, colour, rows, low, high in kinds:
        s = twiss.s[rows[:, None] + [0, 1, 1, 0]]
        shapes = np.stack([s, np.column_stack([low, low, high, high])], axis=-1)
        strip.add_collection(
            PolyCollection(list(shapes), color=colour, linewidth=outline, label=label)
        )
    strip.set_ylim(-1.05, 1.05)
    strip.set_axis_off()
    if kinds:
        strip.legend(
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=len(kinds),
            frameon=False,
            fontsize="small",
            columnspacing=1.2,
            handlelength=1.2,
        )


def _heading(twiss: Table) -> str:
    """Give a ring's tunes and chromaticities, or the phase advances of an open line."""
    is_periodic = "slip_factor" in twiss
    values = {
        "qx": "$Q_x$ = {:.4f}" if is_periodic else r"$\Delta\mu_x/2\pi$ = {:.4f}",
        "qy": "$Q_y$ = {:.4f}" if is_periodic else r"$\Delta\mu_y/2\pi$ = {:.4f}",
        **({"dqx": "$Q'_x$ = {:.2f}", "dqy": "$Q'_y$ = {:.2f}"} if is_periodic else {}),
    }
    return "    ".join(form.format(twiss[name]) for name, form in values.items() if name in twiss)


def draw(twiss: Table, title: str) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    shown = [panel for panel in _PANELS if all(column in twiss for column in panel[2])]
    heights = [3 if "betx" in curves else 2 for _, _, curves in shown]
    figure = Figure(figsize=(10, sum(heights) + 1.5), layout="constrained")
    grid = figure.add_gridspec(len(shown) + 1, height_ratios=(0.6, *heights))
    panels: list[Axes] = []
    for row, (label, scale, curves) in enumerate(shown, 1):
        panel = figure.add_subplot(grid[row], sharex=panels[0] if panels else None)
        panels.append(panel)
        for column, legend in curves.items():
            s, values = _curve(twiss, column)
            panel.plot(s, scale * values, label=legend, linewidth=1 if len(s) < _DENSE else 0.5)
        low, high = panel.get_ylim()
        if high - low < 2 * _LEAST_RANGE:
            panel.set_ylim(low - _LEAST_RANGE, high + _LEAST_RANGE)
        if "betx" in curves:
            panel.set_ylim(bottom=0)
        panel.set_ylabel(label)
        panel.margins(x=0)
        panel.grid(alpha=0.3)
        panel.tick_params(labelbottom=row == len(shown))
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    panels[-1].set_xlabel("s [m]")
    strip = figure.add_subplot(grid[0], sharex=panels[0], xmargin=0)
    _draw_magnets(strip, twiss)
    strip.set_title(_heading(twiss), pad=_ABOVE_LEGEND)
    figure.align_ylabels(panels)
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
