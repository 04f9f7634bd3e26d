"""Draws the optics of a ring."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._base._optional import require
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

# Each panel has its label, its units per metre, and a column and a legend for each plane.
_PANELS = (
    ("Beta function [m]", 1.0, {"betx": r"$\beta_x$", "bety": r"$\beta_y$"}),
    ("Dispersion [m]", 1.0, {"dx": "$D_x$", "dy": "$D_y$"}),
    ("Closed orbit [mm]", 1e3, {"x": "$x$", "y": "$y$"}),
)

# In each panel's own units, so that rounding is not drawn as an orbit.
_LEAST_RANGE = 1e-3


def _curve(twiss: Table, column: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return s and a column, with its values inside the elements where the table has them."""
    if f"{column}_inside" not in twiss:
        return twiss.s, twiss[column]
    values = np.column_stack([twiss[column], twiss[f"{column}_inside"]])
    parts = np.arange(values.shape[1]) / values.shape[1]
    lengths = np.diff(twiss.s, append=twiss.s[-1])
    drawn = (lengths[:, None] != 0) | (parts == 0)
    return (twiss.s[:, None] + np.outer(lengths, parts))[drawn], values[drawn]


def draw(twiss: Table, title: str) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    panels = figure.subplots(len(_PANELS), sharex=True, height_ratios=(3, 2, 2))
    for panel, (label, scale, curves) in zip(panels, _PANELS, strict=True):
        for column, legend in curves.items():
            s, values = _curve(twiss, column)
            panel.plot(s, scale * values, label=legend, linewidth=1)
        low, high = panel.get_ylim()
        if high - low < 2 * _LEAST_RANGE:
            panel.set_ylim(low - _LEAST_RANGE, high + _LEAST_RANGE)
        panel.set_ylabel(label)
        panel.margins(x=0)
        panel.grid(alpha=0.3)
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    panels[0].set_ylim(bottom=0)
    panels[0].set_title(
        f"$Q_x$ = {twiss.qx:.4f}    $Q_y$ = {twiss.qy:.4f}    "
        f"$Q'_x$ = {twiss.dqx:.2f}    $Q'_y$ = {twiss.dqy:.2f}"
    )
    panels[-1].set_xlabel("s [m]")
    figure.align_ylabels()
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
