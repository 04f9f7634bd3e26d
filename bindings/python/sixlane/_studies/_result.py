"""What the results of all studies can do."""

import abc
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from .._ffi._library import version
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class StudyResult(Table):
    """What `Study.run` returns: a table, with the columns that docs/reference/studies.md lists."""

    __slots__ = ("_model",)

    def __init__(self, pointer: object, model: str) -> None:
        super().__init__(pointer)
        self._model = model

    def _further_arguments(self) -> tuple[object, ...]:
        return (self._model,)

    @abc.abstractmethod
    def _findings(self) -> str:
        """Return the summary without its line on the model."""

    def summary(self) -> str:
        """Return the answer, and the model that it holds for, in a few lines of text."""
        text, releases = f"{self._findings()}\nModel: {self._model}", str(self.releases[0])
        if releases == version():
            return text
        return f"{text}\nComputed by sixlane {releases.replace(', ', ', then ')}"

    def _caption(self, title: str) -> str:
        return f"{title} ({self._model})" if title else f"Model: {self._model}"

    @abc.abstractmethod
    def flat(self) -> dict[str, NDArray[Any]]:
        """Return the table that the command writes, as columns of one length."""

    def _data_frame_columns(self) -> dict[str, Any]:
        return self.flat()

    @abc.abstractmethod
    def plot(self, *, title: str = "") -> "Figure":
        """Draw the result. It needs Matplotlib, from the extra `plot`."""
