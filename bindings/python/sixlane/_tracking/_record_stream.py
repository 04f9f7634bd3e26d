"""Tracks a job, and takes its monitors' records to a file as the run goes on."""

import contextlib
import hashlib
import math
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base._errors import ArgumentError, FileError, UnsupportedError
from .._base._public import public
from .._base._type_checks import expect
from .._ffi._handle import Uncopyable, when_collected
from .._ffi._table import Table
from .._io import _files, _streams
from .._lattice._elements import Elements
from .._particles._particles import Particles
from ._job import TrackJob
from ._progress import ProgressCallback, shown
from ._record_file import Group, RecordFile, Run

# Samples wait in memory up to these bounds, since each dataset takes a system call to write.
_MOST_BYTES_HELD = 2**26
_MOST_SECONDS_HELD = 0.5

_OTHER_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".npy", ".npz", ".xlsx", ".parquet", ".gz")

_BYTES_FETCHED = 2**20  # A table of this size stays in the cache, and takes no new pages.


class _Rolling(NamedTuple):
    """What rolling monitors must share for their samples to be fetched together."""

    start: int
    stride: int
    moments: bool
    first_id: int
    id_count: int

    def rows(self, begin: int, end: int) -> int:
        """Return the number of samples on the turns from `begin` to before `end`."""
        first = max(self.start, begin + (self.start - begin) % self.stride)
        return len(range(first, end, self.stride))


class _Monitor(NamedTuple):
    group: str
    place: int
    rolling: _Rolling | None = None
    span: int = 0  # The turns that a rolling one holds.


class _Batch:
    """Equal monitors, and their buffered samples: [monitor, row, ...] by column."""

    def __init__(self, rolling: _Rolling, monitors: list[_Monitor], sample: Table) -> None:
        self.rolling, self.monitors, self.sample = rolling, monitors, dict(sample)
        self._empty = {name: values for name, values in sample.items() if name != "particle_id"}
        shapes = (values.itemsize * math.prod(values.shape[1:]) for values in self._empty.values())
        self.row_bytes = max(sum(shapes), 1)
        self._held: dict[str, NDArray[Any]] = {}

    def allocate(self, turns: int) -> None:
        """Allocate arrays for the samples of `turns` turns."""
        rows = (len(self.monitors), -(-turns // self.rolling.stride))
        for name, values in self._empty.items():
            self._held[name] = np.empty((*rows, *values.shape[1:]), values.dtype)

    def fetch(self, samples: Callable[[list[int], range], Table], since: int, turns: range) -> None:
        """Add the samples of `turns` to the buffer, which begins at the turn `since`."""
        begin, end = (self.rolling.rows(since, turn) for turn in (turns.start, turns.stop))
        if begin == end:
            return
        step = max(_BYTES_FETCHED // (self.row_bytes * (end - begin)), 1)
        for first in range(0, len(self.monitors), step):
            table = samples([each.place for each in self.monitors[first : first + step]], turns)
            for name, held in self._held.items():
                block = held[first : first + step, begin:end]
                block[...] = table[name].reshape(block.shape)

    def write(self, file: RecordFile, turns: range) -> None:
        """Write the buffered samples, which are those of `turns`."""
        row, count = (
            self.rolling.rows(file.first, turns.start),
            self.rolling.rows(turns.start, turns.stop),
        )
        for name, held in self._held.items() if count else ():
            start = row * held[0, 0].nbytes
            for monitor, block in zip(self.monitors, held[:, :count], strict=True):
                file.write(monitor.group, name, start, block)


def _find_monitors(line: Elements) -> Iterator[_Monitor]:
    places = line.describe()
    names = places.name.tolist()
    uses = Counter(names)
    may_record = np.char.endswith(places.type, "Monitor") | (places.type == "Replica")
    for place in np.flatnonzero(may_record):
        name = names[place]
        element: Any = line[int(place)]
        while type(element).__name__ == "Replica":
            element = line[element.parent_name]
        group = name.replace("%", "%25").replace("/", "%2F").replace("@", "%40")
        if uses[name] > 1 or name in ("", "."):
            group += f"@{place}"
        is_rolling = type(element).__name__ == "Monitor" and element.rolling
        if is_rolling and element.by_variant:
            raise UnsupportedError(f"the rolling monitor {name!r} cannot be streamed by variant")
        if is_rolling and element.samples > 0:
            rolling = _Rolling(*(getattr(element, field) for field in _Rolling._fields))
            yield _Monitor(group, int(place), rolling, element.samples * rolling.stride)
        elif type(element).__name__.endswith("Monitor"):
            yield _Monitor(group, int(place))


def _bytes_of(line: Elements, records: Path) -> bytes:
    """Return the saved line. It is written beside the records, since that folder is writable."""
    saved = Path(f"{os.path.realpath(records)}.{os.getpid()}.sxl")
    try:
        line.save(saved)
        return saved.read_bytes()
    except FileError as error:
        raise FileError(str(error).replace(str(saved), str(records), 1)) from None
    finally:
        saved.unlink(missing_ok=True)


def _identity_of(job: TrackJob, beam: Particles, records: Path) -> int:
    """Return a number that follows from all that the records will depend on, and is not 0."""
    digest = hashlib.sha256(repr((job.seed, job.freeze_longitudinal, job.coasting)).encode())
    digest.update(repr((job._set_number(beam), beam.mass0, beam.q0)).encode())
    for line in job.variants:
        digest.update(_bytes_of(line, records))
    for values in beam.to_dict().values():
        digest.update(values.tobytes())
    return 1 + int.from_bytes(digest.digest()[:6], "little")


@public
class RecordStream(Uncopyable):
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
            one does that was saved just after it, and loaded again. Any other file is refused.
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
        monitors = list(_find_monitors(job.elements))
        if not monitors:
            raise ArgumentError(
                "the line has no monitor, so there is nothing to record; add one in Python, as "
                "with line.append(sl.Monitor(samples=TURNS)), and for a command save the line"
            )
        if self._beam._has_slots:
            raise UnsupportedError("tracks pass through slots in no order, and cannot be streamed")
        if self._path.suffix.lower() in _OTHER_SUFFIXES and not resume:
            raise ArgumentError(f"{path}: its name asks for another format, but records are .h5")
        if _streams.is_stream(self._path):
            raise FileError(f"{path}: records need a regular file, since they are written in place")
        self._span = min((each.span for each in monitors if each.rolling), default=until)
        self._whole = [each for each in monitors if not each.rolling]
        self._batches = self._form_batches(monitors)
        each_turn = sum(
            each.row_bytes * len(each.monitors) / each.rolling.stride for each in self._batches
        )
        self._turns_held = min(
            max(self._span, int(_MOST_BYTES_HELD / max(each_turn, 1))), max(until, 1)
        )
        self._written_at = time.monotonic()
        with contextlib.ExitStack() as stack:
            stack.enter_context(_streams.locked(self._path))
            self._open(stack, resume=resume)
            for batch in self._batches:
                batch.allocate(self._turns_held)
            self._cleanup: contextlib.ExitStack | None = stack.pop_all()
        when_collected(self, self._cleanup.close)

    def _samples(self, places: list[int], turns: range) -> Table:
        return self._job.samples(places, turns, self._beam)

    def _form_batches(self, monitors: list[_Monitor]) -> list[_Batch]:
        alike = defaultdict(list)
        for each in monitors:
            if each.rolling:
                alike[each.rolling].append(each)
        return [
            _Batch(rolling, members, self._samples([members[0].place], range(0)))
            for rolling, members in alike.items()
        ]

    def _open(self, stack: contextlib.ExitStack, *, resume: bool) -> None:
        earliest = self._earliest_turn()
        identity = self._job.run if resume else _identity_of(self._job, self._beam, self._path)
        run = Run(identity, self._until)
        if resume:
            self._file = RecordFile.open(self._path, run, self._groups_from)
        else:
            first = min(self._until, earliest or 0)
            self._file = RecordFile.create(self._path, run, self._groups_from(first), first)
            self._job.run = run.identity
        stack.callback(self._file.close)
        first, written = self._file.first, self._file.written
        turn = written if earliest is None else min(earliest, self._until)
        if not first <= turn <= written:
            raise ArgumentError(
                f"{self._path}: it covers turns {first} to {written}, but the job is on turn {turn}"
            )
        self._written = self._fetched = self._goal = turn

    def _groups_from(self, first: int) -> dict[str, Group]:
        groups = {}
        for each in self._whole:
            record = self._job.record(each.place, self._beam)
            # These have the columns' shapes and types, and take no memory.
            blanks = {
                name: np.broadcast_to(np.zeros((), values.dtype), values.shape)
                for name, values in record.items()
            }
            ids = {name: record[name].copy() for name in record if name == "particle_id"}
            groups[each.group] = Group(each.place, None, blanks | ids)
        for batch in self._batches:
            rows = batch.rolling.rows(first, self._until)
            groups |= {each.group: Group(each.place, rows, batch.sample) for each in batch.monitors}
        return groups

    def _earliest_turn(self) -> int | None:
        """Return the earliest turn that a live particle is on."""
        turns = self._beam.read("at_turn")[self._beam.read("state") > 0]
        return int(turns.min()) if turns.size else None

    def track(self, *, progress: bool | ProgressCallback = True) -> None:
        """Track the rest of the way. After an interruption, it may be called again."""
        first = self._file.first
        with shown(progress) as report:

            def report_whole(done: int, asked: int, alive: int) -> None:
                if report is not None:
                    report(self._goal - first - (asked - done), self._until - first, alive)

            while self._fetched < self._until:
                goal = min(self._fetched + self._span, self._until)
                is_due = time.monotonic() - self._written_at > _MOST_SECONDS_HELD
                if is_due or goal - self._written > self._turns_held:
                    self._write_held()
                self._goal = goal
                self._job.track_until(goal, progress=report_whole)
                self._fetch()
        self._write_held()

    def flush(self) -> None:
        """Write all that has been recorded, and wait until it is on the disk."""
        self._write_all()
        with _files.writing(self._path):
            self._file.sync()

    def close(self) -> None:
        """Write all that has been recorded, and close the file."""
        if self._cleanup is not None:
            with self._cleanup:
                self._cleanup = None
                self._write_all()

    def __enter__(self) -> "RecordStream":
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def _fetch(self) -> None:
        """Buffer the samples of the turns that all live particles have finished."""
        earliest = self._earliest_turn()
        turns = range(self._fetched, self._goal if earliest is None else min(earliest, self._goal))
        if turns:
            for batch in self._batches:
                batch.fetch(self._samples, self._written, turns)
            self._fetched = turns.stop

    def _write_held(self) -> None:
        """Write the buffered samples. After an interruption, this may safely be repeated."""
        with _files.writing(self._path):
            for batch in self._batches:
                batch.write(self._file, range(self._written, self._fetched))
            self._file.mark_written(self._fetched)
        self._written, self._written_at = self._fetched, time.monotonic()

    def _write_all(self) -> None:
        self._fetch()
        with _files.writing(self._path):
            for monitor in self._whole:
                for name, values in self._job.record(monitor.place, self._beam).items():
                    if name != "particle_id":
                        self._file.write(monitor.group, name, 0, values)
        self._write_held()
