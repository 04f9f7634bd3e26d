"""Look-ups, injection, records and files, each at one size and at ten times that size."""

import contextlib
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import sixlane as sl

from .cells import common, format_table
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import stopwatch

METHOD = "Each case runs on one core, and its time is the best of a few runs."

_RING = Path(__file__).parents[2] / "examples/ring.json"
_LOOK_UPS = 10_000
_MOST_RUNS = 3

Work = Callable[[], object]


def _beam(ring: sl.Elements, count: int) -> sl.Particles:
    offsets = np.random.default_rng(0).normal(size=(6, count)) * 1e-4
    fields = dict(zip(("x", "px", "y", "py", "zeta", "delta"), offsets, strict=True))
    return sl.Particles(ring.reference, None, **fields)


def look_up(rows: int, _folder: Path) -> Work:
    """Read rows of the optics by name, and names by index."""
    ring = sl.Elements.load(_RING)
    ring.extend(sl.Marker() for _ in range(rows - len(ring)))
    twiss = ring.twiss()
    twiss.at(0)
    return lambda: [twiss.at(str(twiss.name[i % rows])) and None for i in range(_LOOK_UPS)]


def inject(calls: int, _folder: Path) -> Work:
    """Queue one primary in each call, the latest first, and finish them."""
    ring = sl.Elements([sl.Drift(length=1)], sl.Reference(p0c=1e9))
    job = sl.TrackJob(ring, sl.Particles.slots(ring.reference, 64), threads=1)
    source = sl.Source("gaussian", ring.reference)

    def work() -> None:
        for call in range(calls):
            job.inject(source, range(call, call + 1), turn=7 - 8 * call // calls)
        job.finish(10, progress=False)

    return work


def read_record(turns: int, _folder: Path) -> Work:
    """Read a monitor's record after each turn."""
    ring = sl.Elements.load(_RING)
    ring.append(sl.Monitor(name="bpm", samples=turns))
    job = sl.TrackJob(ring, _beam(ring, 8), threads=1)

    def work() -> float:
        total = 0.0
        for turn in range(turns):
            job.track(1)
            record = job.record("bpm")
            total += record.x[turn].sum()
        return total

    return work


def _monitored_job(samples: int) -> sl.TrackJob:
    ring = sl.Elements.load(_RING)
    ring.extend(sl.Monitor(samples=samples, rolling=True) for _ in range(500))
    return sl.TrackJob(ring, _beam(ring, 8), threads=1)


def hold(turns: int, _folder: Path) -> Work:
    """Track with 500 monitors that hold every turn."""
    job = _monitored_job(turns)
    return lambda: job.track(turns, progress=False)


def stream(samples: int) -> Callable[[int, Path], Work]:
    """Stream 500 rolling monitors of so many samples."""

    def prepare(turns: int, folder: Path) -> Work:
        job = _monitored_job(samples)

        def work() -> None:
            with sl.RecordStream(job, folder / "records.h5", turns) as records:
                records.track(progress=False)

        return work

    return prepare


def save_text(count: int, folder: Path) -> Work:
    """Save particles as comma-separated values."""
    beam = _beam(sl.Elements.load(_RING), count)
    return lambda: beam.save(folder / "beam.csv")


def load_packed_line(places: int, folder: Path) -> Work:
    """Load our own gzipped file of one element at many places."""
    names = ",".join(['"a_marker"'] * places)
    text = f'{{"elements": {{"a_marker": {{"__class__": "Marker"}}}}, "element_names": [{names}]}}'
    sl.Elements.parse(text).save(folder / "line.json.gz")
    return lambda: sl.Elements.load(folder / "line.json.gz")


def load_packed_grid(count: int, folder: Path) -> Work:
    """Load a grid of particles from savez_compressed."""
    x, y = np.meshgrid(np.linspace(0, 1e-3, 1000), np.linspace(0, 1e-3, max(count // 1000, 1)))
    np.savez_compressed(folder / "grid.npz", x=x, y=y, px=0 * x, py=0 * x)
    return lambda: sl.Particles.load(folder / "grid.npz", sl.Reference(p0c=1e9))


_CASES = {
    f"{_LOOK_UPS:,} look-ups by name in the optics": (look_up, 20_000, "rows"),
    "`inject`, then `finish`": (inject, 8_000, "calls"),
    "`record` after each turn": (read_record, 4_000, "turns"),
    "500 monitors of 8 particles, in memory": (hold, 1_000, "turns"),
    "The same streamed to a file, 100 samples held": (stream(100), 1_000, "turns"),
    "The same, 10 samples held": (stream(10), 1_000, "turns"),
    "Saving as CSV": (save_text, 1_000_000, "particles"),
    "Loading a `.json.gz` of one repeated element": (load_packed_line, 1_000_000, "places"),
    "Loading a grid from a compressed `.npz`": (load_packed_grid, 1_000_000, "particles"),
}


def _time_once(case: str, size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return stopwatch(_CASES[case][0](size, Path(folder)))


def _best_time(plan: Plan, case: str, size: int) -> float:
    return min(_time_once(case, size) for _ in range(min(plan.repeats, _MOST_RUNS)))


def _size(plan: Plan, case: str) -> int:
    _, size, unit = _CASES[case]
    return min(size, plan.most_turns if unit == "turns" else plan.most_particles)


def rows(plan: Plan) -> Measurements:
    """Give a row for each case."""
    small: dict[str, float] = {}

    def measure(case: str) -> Row:
        size = _size(plan, case)
        large = _best_time(plan, case, 10 * size)
        return {
            "hardware": plan.hardware("cpu"),
            "size": f"{size:,} {_CASES[case][2]}",
            "seconds": [small[case], large],
        }

    # All the small sizes come first, since the memory that a large one frees slows later runs.
    for case in _CASES:
        with contextlib.suppress(sl.Error):  # The case's own row will fail, and be reported.
            small[case] = _best_time(plan, case, _size(plan, case))
    return ((case, partial(measure, case)) for case in _CASES)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Seconds on {common(rows, 'hardware')}:",
        ["Case", "Size", "Time", "At ten times the size"],
        (
            [case, row["size"], *(f"{seconds:.2f}" for seconds in row["seconds"])]
            for case, row in rows.items()
        ),
    )
