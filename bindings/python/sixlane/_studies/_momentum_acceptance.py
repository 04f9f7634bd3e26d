"""The result of a study of the momentum acceptance."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._format import counted, format_seconds
from .._base._public import public
from ._result import StudyResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HOUR = 3600.0
_LEAST_PERIODS = 1.5  # A particle just outside the bucket takes about so many to leave it.


def _duration(seconds: float) -> str:
    return f"{seconds / _HOUR:.4g} h" if seconds >= _HOUR else format_seconds(seconds)


@public
class MomentumAcceptance(StudyResult):
    """The limits `negative` and `positive` of delta by `[variant, point]`, and the `lifetime`."""

    __slots__ = ()

    def _describe_side(self, side: str) -> str:
        limits = self[side]
        variant, point = np.unravel_index(np.abs(limits).argmin(), limits.shape)
        where = f"{self.name[point]} (s = {self.s[point]:.6g} m)"
        if len(limits) > 1:
            where += f" in variant {variant}"
        return (
            f"  {side}  {limits[variant, point]:+.3%} at least, at {where}; "
            f"mean {limits.mean():+.3%}"
        )

    def _describe_lifetime(self) -> str:
        """Return the Touschek lifetime in words. The study must have had a population."""
        text = _duration(self.lifetime.min())
        if len(self.lifetime) > 1:
            text += f" at least, mean {_duration(self.lifetime.mean())}"
        return f"Touschek lifetime {text}"

    def _findings(self) -> str:
        """Return the narrowest place on each side, and the lifetime."""
        cell = f" in one of {self.periods} equal cells" if self.periods > 1 else ""
        lines = [
            f"Momentum acceptance after {counted(self.turns, 'turn')}, "
            f"at {counted(len(self.s), 'point')}{cell}, "
            f"in {'6-D' if self.synchrotron_motion else '4-D'}, "
            f"in steps of {100 * self.resolution:.2g}%",
            self._describe_side("positive"),
            self._describe_side("negative"),
        ]
        if self.population:
            lines += [
                f"{self._describe_lifetime()}, for a bunch of {self.population:.4g}"
                + (" with intrabeam scattering" if "intrabeam_scattering" in self else ""),
                f"  gemitt_x {self.gemitt_x.mean():.4g} m, gemitt_y {self.gemitt_y.mean():.4g} m, "
                f"sigma_zeta {self.sigma_zeta.mean():.4g} m, "
                f"sigma_delta {self.sigma_delta.mean():.4g}",
            ]
        if 0 < self.synchrotron_periods < _LEAST_PERIODS:
            lines.append(
                f"The run lasted {self.synchrotron_periods:.2g} synchrotron periods: "
                "more turns may lower the limits" + (" and the lifetime" if self.population else "")
            )
        limits = np.abs([self.negative, self.positive])
        if unbounded := int((limits == self.delta_max).sum()):
            lines.append(
                f"In {unbounded:,} of {limits.size:,} searches nothing was lost: "
                f"there the acceptance lies beyond {self.delta_max:.3%}"
                + (", so the lifetime is a lower limit" if self.population else "")
            )
        return "\n".join(lines)

    def flat(self) -> dict[str, NDArray[Any]]:
        """Return a row for each variant and start point."""
        variant, point = np.indices(self.positive.shape).reshape(2, -1)
        columns = {"variant": variant}
        columns |= {name: np.asarray(self[name])[point] for name in ("at_element", "name", "s")}
        columns |= {side: self[side].ravel() for side in ("negative", "positive")}
        if self.population:
            columns |= {"loss_rate": self.loss_rate.ravel(), "lifetime": self.lifetime[variant]}
        return columns

    def plot(self, *, title: str = "") -> "Figure":
        """Draw the acceptance along the ring, and under it the rate of Touschek losses."""
        from .._plots._momentum_acceptance import draw  # noqa: PLC0415 (it loads Matplotlib)

        lifetime = self._describe_lifetime() if self.population else ""
        return draw(self, self._caption(title), lifetime)
