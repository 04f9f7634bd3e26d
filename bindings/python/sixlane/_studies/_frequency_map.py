"""The result of a frequency map analysis."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._format import counted
from .._base._public import public
from ._result import StudyResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DRIFTING = -5  # The diffusion above which the summary counts an orbit.


@public
class FrequencyMap(StudyResult):
    """The tunes `qx` and `qy`, and their `diffusion`, each indexed by `[variant, y, x]`.

    The option `fli` adds the fast Lyapunov indicator, under that name.
    """

    __slots__ = ()

    def _findings(self) -> str:
        """Return the extent of the footprint, and how much of it drifts."""
        found = np.isfinite(self.diffusion)
        lost = int((self.survived < self.turns).sum())
        over = f" in {len(found)} variants" if len(found) > 1 else ""
        lines = [
            f"Frequency map of {counted(found.size, 'particle')}{over}, "
            f"over twice {self.turns // 2:,} turns, "
            f"in {'6-D' if self.synchrotron_motion else '4-D'}",
            f"  lost       {lost:,}",
        ]
        if found.any():
            for name in ("qx", "qy"):
                tunes, linear = self[name][found], self[f"linear_{name}"].mean()
                lines.append(
                    f"  {name}         {tunes.min():.6f} to {tunes.max():.6f}; "
                    f"{linear:.6f} on the closed orbit"
                )
            diffusion = self.diffusion[found]
            lines.append(
                f"  diffusion  median {np.median(diffusion):.1f}; "
                f"{(diffusion > _DRIFTING).mean():.1%} move by more than 1e{_DRIFTING} in tune"
            )
        if "fli" in self and (indicators := self.fli[np.isfinite(self.fli)]).size:
            lines.append(
                f"  FLI        median {np.median(indicators):.1f}, "
                f"greatest {indicators.max():.1f}; ln(turns) is {np.log(self.turns):.1f}"
            )
        if self.nemitt_x > 0:
            lines.append(
                f"  sigmas of  gemitt_x {self.gemitt_x:.4g} m, gemitt_y {self.gemitt_y:.4g} m"
            )
        if still := found.size - int(found.sum()) - lost:
            lines.append(f"No tune for {counted(still, 'particle')} that stood still in one plane")
        return "\n".join(lines)

    def flat(self) -> dict[str, NDArray[Any]]:
        """Return a row for each particle."""
        variant, row, column = np.indices(self.survived.shape).reshape(3, -1)
        results = ("survived", "qx", "qy", "qx_late", "qy_late", "diffusion", "fli")
        grid = {"variant": variant, "x": self.x[column], "y": self.y[row]}
        return grid | {name: self[name].ravel() for name in results if name in self}

    def plot(self, *, title: str = "", order: int = 5) -> "Figure":
        """Draw the diffusion by amplitude, and the footprint with resonances up to `order`.

        A third panel has the fast Lyapunov indicator, if the study found it.
        """
        from .._plots._frequency_map import draw  # noqa: PLC0415 (it loads Matplotlib)

        return draw(self, self._caption(title), order)
