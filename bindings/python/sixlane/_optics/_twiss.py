"""The table of a line's optics."""

import difflib
import itertools
import os
import re
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError, NotFoundError
from .._base._public import public
from .._base._type_checks import expect
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._function import checked_real
from .._ffi._table import Table
from .._particles._particles import Particles
from ._initial_values import COORDINATES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Method = Literal["4d", "6d"]


class Row(dict[str, Any]):
    """A row that knows its table, so that optics can start from it with their coupling."""

    __slots__ = ("index", "table")

    def __init__(self, values: dict[str, Any], table: "Twiss", index: int) -> None:
        super().__init__(values)
        self.table, self.index = table, index

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


@public
class Twiss(Table):
    """What `Elements.twiss` returns: a table with Xsuite's names, such as `qx` and `betx`.

    There is a row for the entrance of each element, and a last one for the end of the line.
    """

    __slots__ = ("_places", "_rows")

    def __init__(self, pointer: object) -> None:
        super().__init__(pointer)
        self._places: dict[str, int] = {}
        self._rows: list[tuple[str, NDArray[Any]]] = []

    def at(self, place: int | str) -> dict[str, Any]:
        """Return one row, by its index or by the first place of an element's name."""
        index = self._index_of(place) if isinstance(place, str) else place
        if not self._rows:
            self._rows = [(name, self[name]) for name in self._row_names()]
        values = {
            name: column.item(index) if column.ndim == 1 else column[index]
            for name, column in self._rows
        }
        return Row(values, self, index % len(self.s))

    def _index_of(self, name: str) -> int:
        if not self._places:
            self._places = dict(reversed(list(zip(self.name.tolist(), itertools.count()))))
        if name not in self._places:
            where = "table" if "place" in self else "line"
            raise NotFoundError(f"the {where} has no element {name!r}{self._hint_for(name)}")
        return self._places[name]

    def _hint_for(self, name: str) -> str:
        known = {each.lower(): each for each in self.name.tolist()}
        member = re.compile(rf"{re.escape(name.lower())}(:\d+)+")
        if first := next(filter(member.fullmatch, known), None):
            return f"; the first of that family is {known[first]!r}"
        near = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.75)
        return "".join(f"; did you mean {known[each]!r}?" for each in near)

    def _row_names(self) -> list[str]:
        # The one-turn matrix is the only array that has no rows.
        return [name for name in self if self._columns[name].shape and name != "R_matrix"]

    def _data_frame_columns(self) -> dict[str, Any]:
        return {name: self[name] for name in self._row_names()}

    def summary(self) -> dict[str, float]:
        """Return the values that belong to the whole ring, or range."""
        return {name: self[name] for name in self if not self._columns[name].shape}

    def _emittances(self, x: float, y: float, zeta: float | None) -> object:
        given = {"x": x, "y": y, "zeta": self.beta0 * self.gamma0 if zeta is None else zeta}
        emittances = [checked_real(f"nemitt_{plane}", value) for plane, value in given.items()]
        return real_pointer(np.array(emittances))

    def normalize(
        self,
        particles: Particles,
        *,
        nemitt_x: float,
        nemitt_y: float,
        nemitt_zeta: float | None = None,
    ) -> NDArray[np.float64]:
        """Return the particles' coordinates in sigmas of the three modes, of shape (6, count).

        Each is taken at its own `at_element`, and a lost one gives NaN. The emittances are
        normalised ones, in metres. The third defaults to a geometric emittance of 1 m, so that in
        4-D the last two rows are plain offsets of zeta and pzeta.
        """
        values = np.empty((len(COORDINATES), len(expect(Particles, particles))))
        emittances = self._emittances(nemitt_x, nemitt_y, nemitt_zeta)
        _abi.sxl_particles_normalize(
            particles._handle, self._handle, emittances, len(particles), real_pointer(values)
        )
        return values

    def denormalize(
        self,
        particles: Particles,
        normalized: ArrayLike,
        *,
        nemitt_x: float,
        nemitt_y: float,
        nemitt_zeta: float | None = None,
    ) -> None:
        """Set the live particles' coordinates, as the reverse of `normalize`."""
        values = np.ascontiguousarray(as_reals("normalized", normalized))
        if values.shape != (len(COORDINATES), len(expect(Particles, particles))):
            raise ArgumentError(
                f"normalized has the shape {values.shape}, "
                f"but must be ({len(COORDINATES)}, {len(particles)})"
            )
        emittances = self._emittances(nemitt_x, nemitt_y, nemitt_zeta)
        _abi.sxl_particles_denormalize(
            particles._handle, self._handle, emittances, len(particles), real_pointer(values)
        )

    def save_tfs(self, path: str | os.PathLike[str]) -> None:
        """Write all but the matrices in MAD-X's TFS format, gzipped if `path` ends in ".gz"."""
        _abi.sxl_table_save_tfs(self._handle, os.fsencode(path), "TWISS")

    def plot(self, *, title: str = "") -> "Figure":
        """Draw beta, dispersion and the orbit. It needs Matplotlib, from the extra `plot`."""
        from .._plots._optics import draw  # noqa: PLC0415 (it loads Matplotlib)

        return draw(self, title)

    def __repr__(self) -> str:
        tunes = f", qx={self.qx:.6f}, qy={self.qy:.6f}" if "qx" in self else ""
        return f"<sixlane.Twiss: {len(self.s)} rows{tunes}>"
