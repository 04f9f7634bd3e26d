"""Draws a loss map."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._base._format import counted
from .._base._optional import require
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

_MOST_NAMES = 12
_NAME_WIDTH = 0.018  # The width of an upright name, as a fraction of the ring's length.
_LETTER_HEIGHT = 0.021  # The height of each of its letters, as a fraction of the panel's.
_MOST_LETTERS = 28


def _name_worst(
    panel: "Axes", result: Table, fractions: NDArray[np.float64], ranking: NDArray[np.intp]
) -> None:
    names, s = result.name, result.s
    taken: list[float] = []
    for row in ranking[: np.count_nonzero(fractions)]:
        if all(abs(s[row] - other) > _NAME_WIDTH * result.length for other in taken):
            taken.append(s[row])
            panel.annotate(
                names[row],
                (s[row], fractions[row]),
                xytext=(0, 5),
                textcoords="offset points",
                rotation=90,
                ha="center",
                va="bottom",
                fontsize="small",
                parse_math=False,
            )
        if len(taken) == _MOST_NAMES:
            return


def _draw_losses(
    panel: "Axes", result: Table, fractions: NDArray[np.float64], ranking: NDArray[np.intp]
) -> None:
    shown = result.weight > 0
    kinds = result["kind" if "kind" in result else "type"]  # Release 0.1 saved no kinds.
    s, heights, types = result.s[shown], fractions[shown], kinds[shown]
    floor = heights.min() / 3
    for number, type_ in enumerate(np.unique(types)):
        rows, colour = types == type_, f"C{number}"
        panel.vlines(s[rows], floor, heights[rows], color=colour)
        panel.plot(s[rows], heights[rows], "o", markersize=3, color=colour, label=type_)
    panel.set_yscale("log")
    letters = min(max(map(len, result.name[ranking[:_MOST_NAMES]])) + 2, _MOST_LETTERS)
    panel.set_ylim(floor, floor * (heights.max() / floor) ** (1 / (1 - letters * _LETTER_HEIGHT)))
    panel.legend(title="Lost at", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    _name_worst(panel, result, fractions, ranking)


def draw(
    result: Table, fractions: NDArray[np.float64], ranking: NDArray[np.intp], title: str
) -> Figure:
    """Return a figure of the fraction lost in each row. `ranking` lists the rows, worst first."""
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    panel = figure.subplots()
    if result.lost_weight > 0:
        _draw_losses(panel, result, fractions, ranking)
    else:
        panel.text(0.5, 0.5, "No weight was lost", ha="center", transform=panel.transAxes)
    margin = _NAME_WIDTH * result.length or 1.0
    panel.set(
        xlim=(-margin, result.length + margin),
        xlabel="s [m]",
        ylabel="Part of the beam's weight",
        title=f"{100 * fractions.sum():.4g}% lost in {counted(result.turns, 'turn')}, "
        f"from {counted(result.beam_count, 'particle')}",
    )
    panel.grid(alpha=0.3)
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
