"""Draws a dynamic aperture."""

import math
from typing import TYPE_CHECKING, Any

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

_MINIMUM: dict[str, Any] = {"color": "#d1242f", "marker": "o", "markersize": 3}
_MEAN: dict[str, Any] = {"color": "black", "linestyle": "--"}
_VARIANT: dict[str, Any] = {"color": "#7d8590", "linewidth": 0.6}

# In radians.
_LONE_RAY_WIDTH = 0.05
_CHORD = 0.04  # The widest arc that is drawn straight.


def _draw_survival(panel: "Axes", result: Table, scale: float) -> None:
    angles, radii = result.angle, result.radius
    width = (angles[-1] - angles[0]) / max(len(angles) - 1, 1) or _LONE_RAY_WIDTH / len(angles)
    chords = math.ceil(abs(width) / _CHORD)
    rim = angles[0] + width * (np.arange(len(angles) * chords + 1) / chords - 0.5)
    # A cell reaches out to its particle, so that the border runs along the stable cells' edge.
    reach = scale * np.append(0.0, radii)
    turns = result.survived.min(axis=0).clip(min=1).repeat(chords, axis=0)
    mesh = panel.pcolormesh(
        np.outer(np.cos(rim), reach),
        np.outer(np.sin(rim), reach),
        turns,
        norm="log",
        vmin=1,
        vmax=max(result.turns, 2),
        cmap="YlGnBu_r",
        rasterized=True,
    )
    worst = ", in the worst variant" if len(result.survived) > 1 else ""
    panel.figure.colorbar(mesh, label=f"Turns survived{worst}")


def _draw_borders(panel: "Axes", result: Table, scale: float) -> None:
    def border(radii: NDArray[np.float64], **style: Any) -> None:
        points = scale * radii * np.exp(1j * result.angle)
        panel.plot(points.real, points.imag, **style)

    variants = len(result.aperture)
    if variants == 1:
        border(result.minimum[-1], label="Aperture", **_MINIMUM)
    else:
        border(result.minimum[-1], label=f"Minimum of {variants} variants", **_MINIMUM)
        border(result.mean[-1], label="Mean", **_MEAN)
    panel.legend(loc="upper right")


def _draw_history(panel: "Axes", result: Table, scale: float) -> None:
    apertures = scale * result.aperture
    over = "angles"
    if len(apertures) > 1:
        over = "angles and variants"
        lines = panel.plot(result.turn, apertures.min(axis=2).T, **_VARIANT)
        lines[0].set_label("Minimum of each variant")
    panel.plot(result.turn, apertures.mean(axis=(0, 2)), label=f"Mean over {over}", **_MEAN)
    panel.plot(result.turn, apertures.min(axis=(0, 2)), label=f"Minimum over {over}", **_MINIMUM)
    panel.set_xscale("log")
    panel.set_ylim(0, 1.03 * scale * result.radius[-1])
    panel.grid(alpha=0.3)
    panel.legend(loc="lower left")


def draw(result: Table, title: str, *, in_sigmas: bool) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    unit, scale = (r"$\sigma$", 1.0) if in_sigmas else ("mm", 1e3)
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    plane, history = figure.subplots(1, 2, width_ratios=(8, 7))
    _draw_survival(plane, result, scale)
    _draw_borders(plane, result, scale)
    off_momentum = rf", at $\delta$ = {result.delta:g}" if result.delta else ""
    plane.set(
        aspect="equal",
        xlabel=f"Horizontal amplitude [{unit}]",
        ylabel=f"Vertical amplitude [{unit}]",
        title=f"After {counted(result.turns, 'turn')}{off_momentum}",
    )
    _draw_history(history, result, scale)
    history.set(xlabel="Turns", ylabel=f"Dynamic aperture [{unit}]", title="By number of turns")
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
