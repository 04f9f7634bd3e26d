"""Draws a momentum acceptance."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._base._format import counted
from .._base._optional import require
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

_VARIANT: dict[str, Any] = {"color": "#7d8590", "linewidth": 0.6}
_MOST_MARKERS = 200


def _curve_style(result: Table) -> dict[str, Any]:
    return {"marker": "." if len(result.s) <= _MOST_MARKERS else "", "linewidth": 1.2}


def _draw_limits(panel: "Axes", result: Table) -> None:
    variants = len(result.positive)
    narrowest = 100 * np.array([result.negative.max(axis=0), result.positive.min(axis=0)])
    panel.fill_between(result.s, narrowest[0], narrowest[1], color="#0969da", alpha=0.12)
    if variants > 1:
        each = 100 * np.concatenate([result.negative, result.positive])
        panel.plot(result.s, each.T, **_VARIANT)[0].set_label("Each variant")
    lines = panel.plot(result.s, narrowest.T, color="#0969da", **_curve_style(result))
    lines[0].set_label(f"Narrowest of {variants} variants" if variants > 1 else "Acceptance")
    if np.abs([result.negative, result.positive]).max() == result.delta_max:
        for sign, label in ((1, "End of the search"), (-1, None)):
            panel.axhline(sign * 100 * result.delta_max, color="k", linestyle=":", label=label)
    panel.legend(loc="center right")
    panel.set(
        ylabel=r"$\delta$ [%]", title=f"Momentum acceptance after {counted(result.turns, 'turn')}"
    )


def _draw_rates(panel: "Axes", result: Table, lifetime: str) -> None:
    rates = 3600 * result.loss_rate
    if len(rates) > 1:
        panel.plot(result.s, rates.T, **_VARIANT)
    panel.plot(result.s, rates.max(axis=0), color="#d1242f", **_curve_style(result))
    panel.set_ylim(bottom=0)
    panel.set(ylabel="Local loss rate [1/h]", title=lifetime)


def draw(result: Table, title: str, lifetime: str) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    rows = 2 if result.population else 1
    figure = Figure(figsize=(10, 2 + 2.2 * rows), layout="constrained")
    panels = figure.subplots(rows, sharex=True, squeeze=False)[:, 0]
    _draw_limits(panels[0], result)
    if result.population:
        _draw_rates(panels[1], result, lifetime)
    for panel in panels:
        panel.grid(alpha=0.3)
    panels[-1].set_xlabel("s [m]")
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
