"""Draws a bunch's modes and their growth rates."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._optional import require
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

_WEAKEST_DECIBELS = -30
_UNSTABLE, _STABLE, _LOST = "#d1242f", "#0969da", "#57606a"


def _edges(values: NDArray[Any]) -> NDArray[Any]:
    """Return the edges of the cells about values whose steps may differ."""
    middles = 0.5 * (values[1:] + values[:-1])
    return np.concatenate([[2 * values[0] - middles[0]], middles, [2 * values[-1] - middles[-1]]])


def _draw_modes(panel: "Axes", result: Table, values: NDArray[Any], plane: int) -> Any:
    decibels = 20 * np.log10(np.maximum(result.spectrum[:, plane], 1e-9))
    mesh = panel.pcolormesh(
        _edges(values),
        _edges(result.mode),
        decibels.T,
        cmap="Blues",
        vmin=_WEAKEST_DECIBELS,
        vmax=0,
        rasterized=True,
    )
    modes = result.tune_shift[:, plane] / result.qs
    if np.isfinite(modes).any():
        panel.plot(values, modes, ".", color=_UNSTABLE, label="Growing mode")
        panel.legend(loc="upper right")
    name = "xy"[plane]
    panel.set(ylabel=f"Mode $(Q - Q_{name}) / Q_s$", title=f"Modes in {name}")
    return mesh


def _draw_rates(panel: "Axes", result: Table, values: NDArray[Any], plane: int) -> None:
    rates, errors = result.growth_rate[:, plane], result.growth_rate_error[:, plane]
    grows = rates > 0
    panel.axhspan(0, result.least_rate, color=_LOST, alpha=0.2, lw=0, label="Too slow to show")
    if grows.any():
        panel.errorbar(
            values[grows],
            rates[grows],
            errors[grows],
            fmt="o",
            ms=4,
            color=_UNSTABLE,
            label="Unstable",
        )
    for chosen, marker, color, label in (
        (rates == 0, "o", _STABLE, "Stable"),
        (np.isnan(rates), "x", _LOST, "Lost, with no rate"),
    ):
        if chosen.any():
            zeros = np.zeros(chosen.sum())
            panel.plot(values[chosen], zeros, marker, ms=4, color=color, label=label, clip_on=False)
    if not math.isnan(result.threshold):
        word = "Shows from" if result.is_gradual else "Threshold"
        panel.axvline(
            result.threshold, color="k", ls="--", lw=1, label=f"{word} {result.threshold:.3g}"
        )
    panel.set_ylim(0, max(panel.get_ylim()[1], 5 * result.least_rate))
    panel.grid(alpha=0.3)
    panel.legend(loc="best")
    scanned = "Chromaticity $Q'$" if result.scan_chromaticity else "Bunch population"
    panel.set(xlabel=scanned, ylabel="Growth rate [1/turn]")


def draw(result: Table, values: NDArray[Any], title: str) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    planes = np.flatnonzero(result.is_driven[:2] | (result.growth_rate > 0).any(axis=0))
    figure = Figure(figsize=(3 + 5 * len(planes), 7.5), layout="constrained")
    panels = figure.subplots(2, len(planes), sharex=True, squeeze=False, height_ratios=(3, 2))
    for column, plane in enumerate(map(int, planes)):
        mesh = _draw_modes(panels[0, column], result, values, plane)
        _draw_rates(panels[1, column], result, values, plane)
    figure.colorbar(mesh, ax=panels[0], label="Amplitude [dB below each point's peak]")
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
