"""The result of a study of the dynamic aperture."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._format import counted
from .._base._public import public
from ._result import StudyResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAUSES = {
    0: "an aperture",
    -1: "the global limit",
    -2: "a longitudinal limit",
    -3: "a map with no finite result",
    -11: "the edge of a field map",
    -99: "a cause that was not recorded",
}


@public
class DynamicAperture(StudyResult):
    """`aperture[variant, turn, angle]`, its `minimum` and `mean`, and the turns `survived`."""

    __slots__ = ()

    @property
    def _in_sigmas(self) -> bool:
        """Whether the amplitudes are in sigmas, rather than in metres."""
        return bool(self.nemitt_x > 0)

    def _amplitude(self, value: float) -> str:
        return f"{value:.4g} sigma" if self._in_sigmas else f"{1e3 * value:.4g} mm"

    def _causes(self) -> str:
        """Return what stopped the first particle that was lost on each ray."""
        rays = self.state.reshape(-1, len(self.radius))
        firsts = rays[np.arange(len(rays)), (rays <= 0).argmax(axis=1)]
        return ", ".join(
            f"{_CAUSES.get(state, f'the state {state}')} on {counted(count, 'ray')}"
            for state, count in Counter(firsts[firsts <= 0].tolist()).most_common()
        )

    def _findings(self) -> str:
        """Return the least and the mean aperture, and say where the grid was too small."""
        final = self.aperture[:, -1]
        variant, ray = np.unravel_index(final.argmin(), final.shape)
        where = f"at {np.degrees(self.angle[ray]):.1f} degrees"
        over = counted(len(self.angle), "angle")
        if len(final) > 1:
            where += f" in variant {variant}"
            over += f" and {len(final)} variants"
        step, largest = self.radius[[0, -1]]
        orbit = f"the {'6-D' if self.synchrotron_motion else '4-D'} closed orbit"
        lines = [
            f"Dynamic aperture after {counted(self.turns, 'turn')}, about {orbit}, "
            f"in steps of {self._amplitude(step)}",
            f"  minimum  {self._amplitude(final.min())}, {where}",
            f"  mean     {self._amplitude(final.mean())}, over {over}",
        ]
        if causes := self._causes():
            lines.append(f"  set by   {causes}")
        if self._in_sigmas:
            lines.append(
                f"  sigmas of gemitt_x {self.gemitt_x:.4g} m, gemitt_y {self.gemitt_y:.4g} m"
            )
        if unbounded := int((final == largest).sum()):
            lines.append(
                f"On {unbounded:,} of {counted(final.size, 'ray')} nothing was lost: "
                f"there the aperture lies beyond the grid's {self._amplitude(largest)}"
            )
        return "\n".join(lines)

    def flat(self) -> dict[str, NDArray[Any]]:
        """Return a row for each number of turns and angle, with a column for each variant."""
        turns, angles = np.meshgrid(self.turn, self.angle, indexing="ij")
        columns = {"turns": turns, "angle": angles, "minimum": self.minimum, "mean": self.mean}
        columns |= {f"variant_{number}": each for number, each in enumerate(self.aperture)}
        return {name: values.ravel() for name, values in columns.items()}

    def plot(self, *, title: str = "") -> "Figure":
        """Draw the survival of the grid with its border, and the aperture against turns."""
        from .._plots._dynamic_aperture import draw  # noqa: PLC0415 (it loads Matplotlib)

        return draw(self, self._caption(title), in_sigmas=self._in_sigmas)
