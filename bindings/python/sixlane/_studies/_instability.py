"""The result of a study of instabilities."""

import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._format import counted
from .._base._public import public
from ._result import StudyResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEAST_PERIODS = 8  # In fewer, a stable bunch's first response may pass for growth.
_LARGER = 2
_WIDER = 1.1  # An energy spread that has grown by this factor is worth a word.


@public
class Instability(StudyResult):
    """The `growth_rate[point, plane]` for each turn, the `threshold` and the modes' `spectrum`."""

    __slots__ = ()

    def _values(self) -> NDArray[Any]:
        values: NDArray[Any] = (
            self.chromaticity[:, 0] if self.scan_chromaticity else self.population
        )
        return values

    def _ranges(self, verdict: str) -> str:
        """Return the runs of points that have a verdict, in words."""
        points = zip(self.verdict, self._values(), strict=True)
        runs = [
            [value for _, value in run]
            for own, run in itertools.groupby(points, key=lambda point: point[0])
            if own == verdict
        ]
        return ", ".join(
            f"{run[0]:.4g}" + (f" to {run[-1]:.4g}" if len(run) > 1 else "") for run in runs
        )

    def _describe_threshold(self) -> str:
        if math.isnan(self.threshold):
            if "unstable" not in self.verdict:
                return "No threshold: nothing grew"
            if "stable" not in self.verdict:
                return "No threshold: no point is stable"
            return "No threshold: the bunch is unstable from the lowest population on"
        bracket = (
            f"stable at {self.threshold_stable:.4g}, unstable at {self.threshold_unstable:.4g}"
        )
        if self.is_gradual:
            return (
                f"Growth shows from a population of {self.threshold:.3g} ({bracket})\n"
                "  Its rate is in proportion to the population, so more turns would show it lower"
            )
        noun = "chromaticity" if self.scan_chromaticity else "population"
        return f"Threshold at a {noun} of {self.threshold:.4g} ({bracket})"

    def _describe_points(self) -> list[str]:
        heading = "chromaticity" if self.scan_chromaticity else "population"
        lines = [f"  {heading:>12}  plane  growth rate [1/turn]  growth time [s]   mode"]
        for point, value in enumerate(self._values()):
            if self.verdict[point] == "lost":
                lines.append(f"  {value:12.4g}  lost on turn {self.survived[point]:.0f}")
            elif self.verdict[point] == "stable":
                lines.append(f"  {value:12.4g}  stable")
            for plane in np.flatnonzero(self.growth_rate[point] > 0):
                rate, error = self.growth_rate[point, plane], self.growth_rate_error[point, plane]
                lines.append(
                    f"  {value:12.4g}  {'xy'[plane]:5}  {f'{rate:.3e} +- {error:.0e}':20}  "
                    f"{self.t_rev0 / rate:15.3g}  {self.tune_shift[point, plane] / self.qs:+5.2f}"
                )
        return lines

    def _describe_ring(self) -> str:
        if not self.one_turn_map:
            return "The lattice was tracked as it is"
        text = "The ring was reduced to its one-turn map, with no apertures"
        if math.isnan(self.det_xx):
            return f"{text} and no amplitude detuning, which could not be found"
        return f"{text}, and with its amplitude detuning to first order"

    def _remarks(self) -> list[str]:
        lines = [f"Growth of under about {self.least_rate:.2g} a turn does not show in this run"]
        if (periods := self.turns * self.qs) < _LEAST_PERIODS:
            lines.append(f"It lasted only {periods:.2g} synchrotron periods: give more turns")
        if "lost" in self.verdict:
            lines.append(f"The bunch was lost with no measurable growth at {self._ranges('lost')}")
        grown = (self.action_ratio > _LARGER).any(axis=1) & (np.asarray(self.verdict) == "stable")
        if grown.any():
            lines.append(
                f"At {counted(int(grown.sum()), 'stable point')} an emittance has more than "
                "doubled, though not exponentially"
            )
        if self.fault[0]:
            lines.append(f"Some points ended early, the first at {self.fault[0]}")
        if self.is_driven[2] and (unmatched := int((self.is_matched_to_wakes == 0).sum())):
            lines.append(
                f"At {counted(unmatched, 'point')} the bunch was not matched to its longitudinal "
                "wakes, which needs sigma_delta alone, and an equilibrium"
            )
        spreads = self.sigma_delta
        if not self.scan_chromaticity and (spreads > _WIDER * spreads[0]).any():
            lines.append(
                f"The energy spread rose by up to {np.nanmax(spreads) / spreads[0] - 1:.0%}: the "
                "bunch is mismatched, or unstable along the beam"
            )
        return [*lines, self._describe_ring()]

    def _findings(self) -> str:
        """Return each point's growth, the threshold, and what limits them."""
        if self.scan_chromaticity:
            fixed = f"for a population of {self.population[0]:.4g}"
        else:
            dqx, dqy = np.round(self.chromaticity[0], 4) + 0.0
            fixed = f"at the chromaticities {dqx:.3g} and {dqy:.3g}"
        lines = [
            f"Transverse instabilities {fixed}, in {counted(self.turns, 'turn')} of "
            f"{counted(self.particles, 'particle')}, with qs {self.qs:.4g}",
            *self._describe_points(),
            self._describe_threshold(),
        ]
        if self.scan_chromaticity and "stable" in self.verdict:
            lines.append(f"Stable at {self._ranges('stable')}")
        return "\n".join(lines + self._remarks())

    def flat(self) -> dict[str, NDArray[Any]]:
        """Return a row for each point."""
        columns = {"population": self.population}
        columns |= {f"dq{plane}": self.chromaticity[:, i] for i, plane in enumerate("xy")}
        columns["verdict"] = np.asarray(self.verdict)
        for name in ("growth_rate", "growth_rate_error", "tune_shift", "action_ratio"):
            columns |= {f"{name}_{plane}": self[name][:, i] for i, plane in enumerate("xy")}
        return columns | {name: self[name] for name in ("survived", "sigma_zeta", "sigma_delta")}

    def plot(self, *, title: str = "") -> "Figure":
        """Draw the spectrum of the modes against the scanned value, and under it the growth."""
        from .._plots._instability import draw  # noqa: PLC0415 (it loads Matplotlib)

        caption = self._caption(title) + (", as a one-turn map" if self.one_turn_map else "")
        return draw(self, self._values(), caption)
