"""Results of the C library: named arrays that never change."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base._data_frames import columns_of, data_frame
from .._base._errors import NotFoundError
from .._base._public import public
from .._io import _files
from . import _abi
from ._constants import SXL_INTEGER, SXL_REAL
from ._handle import Handle, borrow_array

_NUMERIC = {
    SXL_REAL: (_abi.sxl_table_get_reals, np.float64),
    SXL_INTEGER: (_abi.sxl_table_get_integers, np.int64),
}


class _Column(NamedTuple):
    type: int
    shape: tuple[int, ...]


@public
class Table(Mapping[str, Any]):
    """A read-only mapping from names to columns, which are also attributes.

    A column is a read-only NumPy array that may outlive the table, or a single Python value.
    """

    __slots__ = ("_arrays", "_columns", "_handle")

    # Mapping's comparison cannot cope with arrays.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, pointer: object) -> None:
        """Take over a reference to a C table. Tables come from the library, not from users."""
        self._handle = Handle(pointer, _abi.sxl_table_release)
        count = _abi.sxl_table_count(self._handle)
        self._columns = dict(self._describe(column) for column in range(count))
        self._arrays: dict[str, NDArray[Any]] = {}

    @staticmethod
    def load_csv(
        path: str | os.PathLike[str], columns: Sequence[str], *, optional: Sequence[str] = ()
    ) -> "Table":
        """Read finite reals from a table in text, in the forms that `Particles.load` takes.

        Args:
            path: The file, plain or gzipped.
            columns: The names that its header must have, in lower case. It may have no other.
            optional: Those of `columns` that it may lack, which then hold zeros.
        """
        lists = (each if isinstance(each, str) else ",".join(each) for each in (columns, optional))
        return Table(_abi.sxl_table_load_csv(os.fsencode(path), *lists))

    def __reduce__(self) -> tuple[object, ...]:
        saved = _files.bytes_of(lambda path: _abi.sxl_table_save(self._handle, bytes(path)))
        return type(self)._restore, (saved, *self._further_arguments())

    @classmethod
    def _restore(cls, saved: bytes, *arguments: object) -> "Table":
        pointer = _files.from_bytes(lambda path: _abi.sxl_table_load(bytes(path)), saved)
        return cls(pointer, *arguments)

    def _further_arguments(self) -> tuple[object, ...]:
        """Return the arguments that a subclass's constructor takes after the pointer."""
        return ()

    def _describe(self, column: int) -> tuple[str, _Column]:
        name, type_, rank, shape = _abi.sxl_table_identify(self._handle, column)
        return name, _Column(type_, tuple(shape[:rank]))

    def _array(self, name: str, column: _Column) -> NDArray[Any]:
        if column.type in _NUMERIC:
            get, dtype = _NUMERIC[column.type]
            pointer, _ = get(self._handle, name)
            return borrow_array(self._handle, pointer, column.shape, dtype, writable=False)
        indices = range(math.prod(column.shape))
        texts = [_abi.sxl_table_get_text(self._handle, name, index) for index in indices]
        array = np.array(texts, dtype=str)
        array.flags.writeable = False
        return array.reshape(column.shape)

    def __getitem__(self, name: str) -> Any:
        if name not in self._columns:
            if isinstance(name, str) and name.isprintable():
                _abi.sxl_table_get_reals(self._handle, name)  # The library explains its absence.
            raise NotFoundError(f"there is no column {name!r}")
        if name not in self._arrays:
            self._arrays[name] = self._array(name, self._columns[name])
        array = self._arrays[name]
        return array.view() if array.ndim else array.item()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._columns]

    def __repr__(self) -> str:
        entries = (
            f"{name}{list(column.shape)}" if column.shape else f"{name}={self[name]!r}"
            for name, column in self._columns.items()
        )
        return f"<sixlane.Table: {', '.join(entries)}>"

    def to_pandas(self) -> Any:
        """Return a `pandas.DataFrame` of the rows, with the values that have none in its `attrs`.

        A record of particles has a row for each sample of each particle, and a table of single
        values has one row. An array such as `mean[samples, 6]` gives `mean_0` to `mean_5`.
        """
        return data_frame(self._data_frame_columns(), self)

    def _data_frame_columns(self) -> dict[str, Any]:
        return columns_of(self)

    def rows(self) -> list[dict[str, Any]]:
        """Return a dictionary of Python values for each row. All columns must be of one length."""
        lengths = {column.shape[:1] for column in self._columns.values()}
        if len(lengths) > 1 or () in lengths:
            raise TypeError(f"{self!r} has no rows, as its columns are not all of one length")
        columns = [column.tolist() for column in self.values()]
        return [dict(zip(self, row, strict=True)) for row in zip(*columns, strict=True)]
