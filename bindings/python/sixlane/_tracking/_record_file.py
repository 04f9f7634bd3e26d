"""The HDF5 file of a job's records.

Every dataset gets all its disk space when the file is made. After that only values change,
never the file's structure, so they are written straight to their places, and a process that is
killed leaves a file that can be read and resumed.
"""

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base._errors import ArgumentError
from .._io import _files, _hdf5

# Pages gather the descriptions of the datasets, which would otherwise take a write each.
_IN_PAGES = {"fs_strategy": "page", "fs_page_size": 2**12, "page_buf_size": 2**24}


class Group(NamedTuple):
    """What one monitor needs in the file."""

    place: int
    rows: int | None  # None if each column has the shape of the sample's.
    sample: Mapping[str, NDArray[Any]]  # Its columns, with any number of rows.

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Return the shape of each column that has rows."""
        columns = {name: values for name, values in self.sample.items() if name != "particle_id"}
        if self.rows is None:
            return {name: values.shape for name, values in columns.items()}
        return {name: (self.rows, *values.shape[1:]) for name, values in columns.items()}


class Run(NamedTuple):
    """What identifies a run. The files of release 0.1 have no identity, which is read as 0."""

    identity: int
    until: int


class _Layout(NamedTuple):
    """The offsets in the file of `turns_written`, and of each column of each group."""

    turn: int
    columns: dict[str, dict[str, int]]


def _add_datasets(file: Any, groups: Mapping[str, Group]) -> dict[str, dict[str, int]]:
    """Create the datasets, and return their offsets. h5py's high-level calls are 4 times slower."""
    h5py = _hdf5.h5py()
    settings = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    settings.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    settings.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    settings.set_obj_track_times(False)
    types = {"f": h5py.h5t.NATIVE_DOUBLE, "i": h5py.h5t.NATIVE_INT64}
    spaces: dict[tuple[int, ...], Any] = {}

    def add(parent: Any, name: str, shape: tuple[int, ...], values: NDArray[Any]) -> Any:
        if shape not in spaces:
            spaces[shape] = h5py.h5s.create_simple(shape)
        kind = types[values.dtype.kind]
        return h5py.h5d.create(parent, name.encode(), kind, spaces[shape], settings)

    offsets = {}
    holders: dict[int, Any] = {}
    monitors, scalar = file.create_group("monitors").id, h5py.h5s.create(h5py.h5s.SCALAR)
    unicode_name = h5py.h5p.create(h5py.h5p.LINK_CREATE)
    unicode_name.set_char_encoding(h5py.h5t.CSET_UTF8)
    for name, group in groups.items():
        made = h5py.h5g.create(monitors, name.encode(), unicode_name)
        h5py.h5a.create(made, b"place", types["i"], scalar).write(np.array(group.place, np.int64))
        ids = group.sample.get("particle_id")
        if id(ids) in holders:  # Equal monitors share one array of ids, and so one dataset.
            made.links.create_hard(b"particle_id", holders[id(ids)], b"particle_id")
        elif ids is not None:
            add(made, "particle_id", ids.shape, ids).write(h5py.h5s.ALL, h5py.h5s.ALL, ids)
            holders[id(ids)] = made
        offsets[name] = {
            column: add(made, column, shape, group.sample[column]).get_offset() or 0
            for column, shape in group.shapes().items()
        }
    return offsets


def _offset_of(dataset: Any, shape: tuple[int, ...], dtype: object) -> int:
    offset = dataset.id.get_offset()
    if (dataset.shape, dataset.dtype) != (shape, dtype) or (offset is None and dataset.size):
        raise ArgumentError(f"its dataset {dataset.name} is not as this run would have made it")
    return int(offset or 0)


class RecordFile:
    """A file of records, open for its values.

    Attributes:
        first: The turn that its first rows are of.
        written: The turn before which its rows are valid.
    """

    def __init__(self, path: Path, layout: _Layout, first: int, written: int) -> None:
        self._layout, self.first, self.written = layout, first, written
        with _files.writing(path):
            self._file = path.open("r+b", buffering=0)

    @classmethod
    def create(cls, path: Path, run: Run, groups: Mapping[str, Group], first: int) -> "RecordFile":
        """Make a new file, in place of any that is there."""
        sizes = (math.prod(shape) for group in groups.values() for shape in group.shapes().values())
        with _files.replacing(path) as part:
            _files.check_free_space(part.parent, np.dtype(float).itemsize * sum(sizes))
            with _hdf5.new_file(part, **_IN_PAGES) as file:
                file.attrs.update(first_turn=first, until=run.until, run=run.identity)
                file["turns_written"] = np.int64(first)
                layout = _Layout(file["turns_written"].id.get_offset(), _add_datasets(file, groups))
        return cls(path, layout, first, first)

    @classmethod
    def open(
        cls, path: Path, run: Run, groups_from: Callable[[int], Mapping[str, Group]]
    ) -> "RecordFile":
        """Open the file of the same run. `groups_from` gives its groups, for a first turn."""
        with _files.reading(path, "a file of records"), _hdf5.h5py().File(path, "r") as file:
            first, written = int(file.attrs["first_turn"]), int(file["turns_written"][()])
            groups, stored = groups_from(first), file["monitors"]
            places = {name: group.attrs["place"] for name, group in stored.items()}
            ours = {name: group.place for name, group in groups.items()}
            if file.attrs["until"] != run.until or places != ours:
                raise ArgumentError("it is the record of a run with other monitors, or another end")
            if file.attrs.get("run", 0) != run.identity:
                raise ArgumentError(
                    "it holds the records of another run; restore this run's file, or remove the "
                    "checkpoint to start again"
                )
            columns = {
                name: {
                    column: _offset_of(stored[name][column], shape, group.sample[column].dtype)
                    for column, shape in group.shapes().items()
                }
                for name, group in groups.items()
            }
            layout = _Layout(_offset_of(file["turns_written"], (), np.int64), columns)
        return cls(path, layout, first, written)

    def write(self, group: str, column: str, start: int, values: Any) -> None:
        """Write contiguous values to a dataset, from the byte `start` on."""
        self._put(self._layout.columns[group][column] + start, values)

    def _put(self, offset: int, values: Any) -> None:
        done = os.pwrite(self._file.fileno(), values, offset)
        while done < values.nbytes:
            done += os.pwrite(
                self._file.fileno(), memoryview(values).cast("B")[done:], offset + done
            )

    def mark_written(self, turn: int) -> None:
        """Say that the rows before a turn are valid."""
        self._put(self._layout.turn, np.array([turn], np.int64))
        self.written = turn

    def sync(self) -> None:
        """Wait until all is on the disk."""
        os.fsync(self._file.fileno())

    def close(self) -> None:
        """Close the file."""
        self._file.close()
