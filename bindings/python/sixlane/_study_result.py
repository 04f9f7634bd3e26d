"""What the results of all studies can do."""

import abc
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ._table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class StudyResult(Table):
    """What `Study.run` returns: a table, with the columns that docs/studies.md lists."""

    __slots__ = ()

    @abc.abstractmethod
    def summary(self) -> str:
        """Return the answer, in a few lines of text."""

    @abc.abstractmethod
    def flat(self) -> dict[str, NDArray[Any]]:
        """Return the table that the command writes, as columns of one length."""

    def _frame_columns(self) -> dict[str, Any]:
        return self.flat()

    @abc.abstractmethod
    def plot(self, *, title: str = "") -> "Figure":
        """Draw the result. It needs Matplotlib, from the extra `plot`."""
