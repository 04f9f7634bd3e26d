"""Draws a frequency map."""

import cmath
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._optional import require
from .._ffi._table import Table
from ._resonances import Interval, resonances

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import QuadMesh
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

_COLOURS: dict[str, Any] = {"cmap": "turbo", "vmin": -12, "vmax": -2, "rasterized": True}
_LINE_COLOUR = "#57606a"
_OUTLIERS = 0.01  # A few chaotic orbits at each side must not shrink the footprint to a dot.
_MARGIN = 0.12
_LEAST_MARGIN = 1e-6
_MOST_LABELS = 10
_SHORTEST_LABELLED = 0.3  # This and the next are fractions of the panel's size.
_LABEL_INSET = 0.07


def _draw_amplitudes(
    panel: "Axes", result: Table, column: str, title: str, colours: dict[str, Any]
) -> "QuadMesh":
    unit, scale = (r"$\sigma$", 1.0) if result.nemitt_x > 0 else ("mm", 1e3)
    worst = ", in the worst variant" if len(result.diffusion) > 1 else ""
    panel.set(
        xlabel=f"Horizontal amplitude [{unit}]",
        ylabel=f"Vertical amplitude [{unit}]",
        title=f"{title}{worst} (grey: lost)",
        facecolor="#d8dee4",
    )
    edges = [_cell_edges(scale * centres) for centres in (result.x, result.y)]
    return panel.pcolormesh(*edges, result[column].max(axis=0), **colours)


def _draw_indicator(figure: Figure, panel: "Axes", result: Table) -> None:
    # Regular orbits stay below about ln(turns), and chaotic ones go far beyond any scale.
    colours = _COLOURS | {"vmin": 0, "vmax": 3 * math.log(result.turns)}
    mesh = _draw_amplitudes(panel, result, "fli", "FLI", colours)
    label = f"Fast Lyapunov indicator after {result.turns:,} turns"
    figure.colorbar(mesh, ax=panel, label=label, extend="max")


def _cell_edges(centres: NDArray[np.float64]) -> NDArray[np.float64]:
    width = centres[1] - centres[0] if len(centres) > 1 else abs(centres[0]) or 1.0
    return np.linspace(centres[0] - width / 2, centres[-1] + width / 2, len(centres) + 1)


def _window(tunes: NDArray[np.float64], linear: NDArray[np.float64]) -> Interval:
    shown = np.append(linear, np.quantile(tunes, [_OUTLIERS, 1 - _OUTLIERS]) if tunes.size else [])
    margin = max(_MARGIN * float(np.ptp(shown)), _LEAST_MARGIN)
    return float(shown.min()) - margin, float(shown.max()) + margin


def _draw_resonances(panel: "Axes", qx: Interval, qy: Interval, order: int) -> None:
    labels = 0
    for line in sorted(resonances(qx, qy, order), key=lambda line: line.order):
        ends = np.array([line.start, line.end])
        width = min(2.4 / line.order, 1.5)
        panel.plot(ends.real, ends.imag, color=_LINE_COLOUR, linewidth=width, zorder=0.5)
        run = line.end - line.start
        length = math.hypot(run.real / (qx[1] - qx[0]), run.imag / (qy[1] - qy[0]))
        if labels < _MOST_LABELS and length > _SHORTEST_LABELLED:
            labels += 1
            at = line.start + run * _LABEL_INSET / length
            panel.text(
                at.real,
                at.imag,
                line.equation(),
                rotation=math.degrees(cmath.phase(run)),
                rotation_mode="anchor",
                transform_rotates_text=True,
                verticalalignment="bottom" if run.imag > 0 else "top",
                fontsize=7,
                clip_on=True,
            ).set_in_layout(False)


def _draw_footprint(panel: "Axes", result: Table, order: int) -> None:
    found = np.isfinite(result.diffusion)
    qx, qy, diffusion = result.qx[found], result.qy[found], result.diffusion[found]
    across, up = _window(qx, result.linear_qx), _window(qy, result.linear_qy)
    _draw_resonances(panel, across, up, order)
    size = np.clip(2e4 / max(len(qx), 1), 0.5, 16)
    panel.scatter(qx, qy, s=size, c=diffusion, linewidths=0, **_COLOURS)
    panel.plot(result.linear_qx, result.linear_qy, "k+", markersize=10, label="Closed orbit")
    outside = int(((qx != qx.clip(*across)) | (qy != qy.clip(*up))).sum())
    panel.legend(
        title=f"{outside:,} of {len(qx):,} lie outside" if outside else None,
        fontsize="small",
        title_fontsize="small",
        loc="upper right",
    )
    panel.ticklabel_format(useOffset=False)
    panel.locator_params(axis="x", nbins=5)
    panel.set(
        xlim=across,
        ylim=up,
        xlabel="$Q_x$",
        ylabel="$Q_y$",
        title=f"Footprint, with resonances to order {order}",
    )


def draw(result: Table, title: str, order: int) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    panels = 3 if "fli" in result else 2
    figure = Figure(figsize=(5.5 * panels, 4.8), layout="constrained")
    amplitudes, footprint, *further = figure.subplots(1, panels)
    mesh = _draw_amplitudes(amplitudes, result, "diffusion", "Diffusion", _COLOURS)
    _draw_footprint(footprint, result, order)
    change = r"$\log_{10} \sqrt{\Delta Q_x^2 + \Delta Q_y^2}$"
    label = f"{change} over twice {result.turns // 2:,} turns"
    figure.colorbar(mesh, ax=footprint, label=label, extend="both")
    if further:
        _draw_indicator(figure, further[0], result)
    if result.delta:
        title += f"{', at' if title else 'At'} delta = {result.delta:g}"
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
