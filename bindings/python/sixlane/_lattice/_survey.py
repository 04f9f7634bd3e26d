"""The geometry of a line."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base._errors import NotFoundError
from .._base._public import public
from .._ffi import _abi
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@public
class Survey(Table):
    """What `Elements.survey` returns: a table with Xsuite's names, such as `X` and `theta`.

    There is a row for the entrance of each element, and a last one for the end of the line.
    """

    __slots__ = ()

    def at(self, place: int | str) -> dict[str, Any]:
        """Return one row, by its index or by the first place of an element's name."""
        if isinstance(place, str):
            rows = np.flatnonzero(self.name == place)
            if not rows.size:
                raise NotFoundError(f"the line has no element {place!r}")
            place = int(rows[0])
        return {
            name: values.item(place) if values.ndim == 1 else values[place]
            for name, values in self._data_frame_columns().items()
        }

    def _data_frame_columns(self) -> dict[str, Any]:
        return {name: self[name] for name, column in self._columns.items() if column.shape}

    def save_tfs(self, path: str | os.PathLike[str]) -> None:
        """Write all but the matrices in MAD-X's TFS format, gzipped if `path` ends in ".gz"."""
        _abi.sxl_table_save_tfs(self._handle, os.fsencode(path), "SURVEY")

    def plot(self, *, title: str = "") -> "Figure":
        """Draw the floor plan, with the magnets. It needs Matplotlib, from the extra `plot`."""
        from .._plots._floor_plan import draw  # noqa: PLC0415 (it loads Matplotlib)

        return draw(self, title)

    def __repr__(self) -> str:
        end = ", ".join(f"{axis}={self[axis][-1]:.6f}" for axis in "XYZ")
        return f"<sixlane.Survey: {len(self.s)} rows, ending at {end}>"
