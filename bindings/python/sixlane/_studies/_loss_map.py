"""The result of a study of losses."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base._format import counted
from .._base._public import public
from ._result import StudyResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTED = 5


@public
class LossMap(StudyResult):
    """A row for each place with losses: its `name` and `s`, and the `count` and `weight` lost."""

    __slots__ = ()

    @property
    def fraction(self) -> NDArray[np.float64]:
        """The part of the beam's weight that is lost at each place."""
        weight: NDArray[np.float64] = self.weight
        return weight / (self.beam_weight or 1.0)

    def worst(self, count: int) -> NDArray[np.intp]:
        """Return the rows of the largest losses, the largest first."""
        return np.argsort(-self.weight, kind="stable")[:count]

    def _findings(self) -> str:
        """Return the total loss, and the places that take most of it."""
        names, fractions = self.name, self.fraction
        rows = self.worst(_LISTED)
        width = max((len(names[row]) for row in rows), default=0)
        total = (
            f"Tracked {counted(self.beam_count, 'particle')} for {counted(self.turns, 'turn')}: "
            f"{self.lost_count:,} lost at {counted(len(names), 'place')}, "
            f"with {100 * fractions.sum():.4g}% of the beam's weight"
        )
        places = (
            f"  {names[row]:{width}}  {100 * fractions[row]:9.4g}%  at s = {self.s[row]:.6g} m"
            for row in rows
        )
        return "\n".join([total, *places])

    def flat(self) -> dict[str, NDArray[Any]]:
        """Return a row for each place with losses."""
        names = ("at_element", "name", "type", "s", "count", "weight")
        return {name: self[name] for name in names} | {"fraction": self.fraction}

    def plot(self, *, title: str = "") -> "Figure":
        """Draw the losses along the ring, with the names of the worst places."""
        from .._plots._loss_map import draw  # noqa: PLC0415 (it loads Matplotlib)

        return draw(self, self.fraction, self.worst(len(self.s)), self._caption(title))
