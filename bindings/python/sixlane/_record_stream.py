"""Monitors' records, written to HDF5 as a run goes on.

Every dataset gets its whole room on the disk when the file is made. Tracking then changes values
only, never the file's structure, so a process that is killed leaves a file that can be read and
resumed.
"""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _files
from ._constants import SXL_STATE_ABSENT
from ._elements import Elements
from ._errors import ArgumentError, UnsupportedError
from ._job import TrackJob
from ._kinds import expect
from ._particles import Particles
from ._progress import ProgressCallback, shown

_ABSENT = {"at_turn": -1, "state": SXL_STATE_ABSENT, "count": 0}


class _Monitor(NamedTuple):
    group: str
    place: int
    start: int = 0  # These three are those of a rolling monitor; any other has no stride.
    stride: int = 0
    samples: int = 0

    def turns(self, begin: int, end: int) -> range:
        """Return the turns from `begin` to before `end` that it samples."""
        first = max(self.start, begin + (self.start - begin) % self.stride)
        return range(first, end, self.stride)


def _find_monitors(line: Elements) -> Iterator[_Monitor]:
    places = line.describe()
    names = places.name.tolist()
    uses = Counter(names)
    for place in np.flatnonzero(np.isin(places.type, ["Monitor", "ParticlesMonitor", "Replica"])):
        name = names[place]
        element: Any = line[int(place)]
        while type(element).__name__ == "Replica":
            element = line[element.parent_name]
        group = name.replace("%", "%25").replace("/", "%2F").replace("@", "%40")
        if uses[name] > 1 or name in ("", "."):
            group += f"@{place}"
        if type(element).__name__ == "Monitor" and element.rolling and element.samples > 0:
            yield _Monitor(group, int(place), element.start, element.stride, element.samples)
        elif type(element).__name__ in ("Monitor", "ParticlesMonitor"):
            yield _Monitor(group, int(place))


def _add_dataset(group: Any, name: str, shape: tuple[int, ...], dtype: object) -> Any:
    h5py = _files.h5py()
    settings = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    settings.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    return group.create_dataset(name, shape, dtype, dcpl=settings, fill_time="never")


class RecordStream:
    """Tracks a job, and writes what its monitors record to an HDF5 file on the way.

    A rolling `Monitor` acts as a buffer: the file gets each of its samples, however few it holds,
    so memory does not grow with the turns. Any other monitor's record is written as it is. Each
    monitor has a group of its name, with the columns of `TrackJob.record`. Leave the monitors and
    the particles alone while the stream is open.

    Args:
        job: The job.
        path: The file.
        until: The turn to track to, as for `TrackJob.track_until`.
        particles: The set whose records are written, or its number.
        resume: Whether to go on in the file. The job must stand where it stood at some `flush`, as
            one does that was saved just after it, and loaded again.
    """

    def __init__(
        self,
        job: TrackJob,
        path: str | os.PathLike[str],
        until: int,
        particles: Particles | int = 0,
        *,
        resume: bool = False,
    ) -> None:
        self._job, self._path, self._until = expect(TrackJob, job), Path(path), until
        self._beam = job._set(particles)
        self._monitors = list(_find_monitors(job.elements))
        if not self._monitors:
            raise ArgumentError("the line has no monitor, so there is nothing to record")
        if self._beam._has_slots:
            raise UnsupportedError("tracks pass through slots in no order, and cannot be streamed")
        spans = [each.samples * each.stride for each in self._monitors if each.stride]
        self._span = min(spans, default=until)
        rear = self._rear()
        if not resume:
            self._create(min(until, rear or 0))
        with _files.reading(self._path, "a file of records"), contextlib.ExitStack() as on_failure:
            self._file = on_failure.enter_context(_files.h5py().File(self._path, "r+"))
            self._first = int(self._file.attrs["first_turn"])
            self._written = self._goal = self._check_file(rear)
            on_failure.pop_all()

    def _rear(self) -> int | None:
        """Return the earliest turn that a live particle is on."""
        turns = self._beam.read("at_turn")[self._beam.read("state") > 0]
        return int(turns.min()) if turns.size else None

    def _create(self, first: int) -> None:
        with _files.replacing(self._path) as part, _files.new_hdf5(part) as file:
            file.attrs.update(first_turn=first, until=self._until)
            file["turns_written"] = first
            for monitor in self._monitors:
                group = file.create_group(f"monitors/{monitor.group}")
                group.attrs["place"] = monitor.place
                for name, values in self._job.record(monitor.place, self._beam).items():
                    if name == "particle_id":
                        group[name] = values
                        continue
                    rows = monitor.turns(first, self._until) if monitor.stride else values
                    _add_dataset(group, name, (len(rows), *values.shape[1:]), values.dtype)

    def _check_file(self, rear: int | None) -> int:
        """Return the turn to go on from."""
        places = {name: group.attrs["place"] for name, group in self._file["monitors"].items()}
        ours = {monitor.group: monitor.place for monitor in self._monitors}
        if self._file.attrs["until"] != self._until or places != ours:
            raise ArgumentError("it is the record of a run with other monitors, or another end")
        written = int(self._file["turns_written"][()])
        turn = written if rear is None else min(rear, self._until)
        if not self._first <= turn <= written:
            raise ArgumentError(
                f"it covers turns {self._first} to {written}, but the job is on turn {turn}"
            )
        return turn

    def track(self, *, progress: bool | ProgressCallback = True) -> None:
        """Track the rest of the way. After an interruption, it may be called again."""
        turns = self._until - self._first
        with shown(progress) as report:

            def report_whole(done: int, asked: int, alive: int) -> None:
                if report is not None:
                    report(self._goal - self._first - (asked - done), turns, alive)

            while self._written < self._until:
                self._goal = min(self._written + self._span, self._until)
                self._job.track_until(self._goal, progress=report_whole)
                self._drain()

    def flush(self) -> None:
        """Write all that has been recorded, and wait until it is on the disk."""
        self._drain()
        with _files.writing(self._path):
            for monitor in self._monitors:
                if not monitor.stride:
                    for name, values in self._job.record(monitor.place, self._beam).items():
                        self._file["monitors"][monitor.group][name][...] = values
            self._file.flush()
            _files.sync(self._path)

    def close(self) -> None:
        """Flush and close the file."""
        if self._file:
            with self._file:
                self.flush()

    def __enter__(self) -> "RecordStream":
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def _drain(self) -> None:
        """Write the turns that all particles have left behind. Doing so twice does no harm."""
        rear = self._rear()
        end = self._goal if rear is None else min(rear, self._goal)
        if end <= self._written:
            return
        with _files.writing(self._path):
            for monitor in self._monitors:
                if monitor.stride and (turns := monitor.turns(self._written, end)):
                    row = len(monitor.turns(self._first, self._written))
                    group = self._file["monitors"][monitor.group]
                    for name, block in self._arrange(monitor, turns):
                        group[name][row : row + len(turns)] = block
            self._file.flush()
            self._file["turns_written"][()] = end
            self._file.flush()
        self._written = end

    def _arrange(self, monitor: _Monitor, turns: range) -> Iterator[tuple[str, NDArray[Any]]]:
        """Yield each column with a row for each turn, which a rolling record lacks."""
        record = self._job.record(monitor.place, self._beam)
        taken = np.nonzero((record.at_turn >= turns.start) & (record.at_turn < turns.stop))
        target = ((record.at_turn[taken] - turns.start) // turns.step, *taken[1:])
        for name, values in record.items():
            if name != "particle_id":
                shape = (len(turns), *values.shape[1:])
                block = np.full(shape, _ABSENT.get(name, np.nan), values.dtype)
                if name == "state":
                    self._mark_losses(block, record.particle_id, turns)
                block[target] = values[taken]
                yield name, block

    def _mark_losses(self, states: NDArray[Any], ids: NDArray[Any], turns: range) -> None:
        own_ids, state = self._beam.read("particle_id"), self._beam.read("state")
        lost = columns = np.flatnonzero((state <= 0) & np.isin(own_ids, ids))
        if not np.array_equal(ids, own_ids):  # The monitor takes a range of ids.
            columns = own_ids[lost] - ids[:1]
        after = np.array(turns)[:, None] >= self._beam.read("at_turn")[lost]
        states[:, columns] = np.where(after, state[lost], SXL_STATE_ABSENT)
