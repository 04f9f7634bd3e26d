"""Shows that look-ups, queues, records and files cost no more than their size asks for.

Each case runs at one size and at ten times that size. It needs NumPy, h5py and sixlane.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sixlane as sl
from report import print_header, print_row

RING = Path(__file__).resolve().parents[1] / "examples/ring.json"
LOOK_UPS = 10_000

Work = Callable[[], object]


def _beam(ring: sl.Elements, count: int) -> sl.Particles:
    offsets = np.random.default_rng(0).normal(size=(6, count)) * 1e-4
    fields = dict(zip(("x", "px", "y", "py", "zeta", "delta"), offsets, strict=True))
    return sl.Particles(ring.reference, None, **fields)


def look_up(rows: int, _folder: Path) -> Work:
    """Read rows of the optics by name, and names by index."""
    ring = sl.Elements.load(RING)
    ring.extend(sl.Marker() for _ in range(rows - len(ring)))
    twiss = ring.twiss()
    twiss.at(0)
    return lambda: [twiss.at(str(twiss.name[i % rows])) and None for i in range(LOOK_UPS)]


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
    ring = sl.Elements.load(RING)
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
    ring = sl.Elements.load(RING)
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
    beam = _beam(sl.Elements.load(RING), count)
    return lambda: beam.save(folder / "beam.csv")


def load_packed_line(places: int, folder: Path) -> Work:
    """Load our own gzipped file of one element at many places."""
    names = ",".join(['"a_marker"'] * places)
    text = f'{{"elements": {{"a_marker": {{"__class__": "Marker"}}}}, "element_names": [{names}]}}'
    sl.Elements.parse(text).save(folder / "line.json.gz")
    return lambda: sl.Elements.load(folder / "line.json.gz")


def load_packed_grid(count: int, folder: Path) -> Work:
    """Load a grid of particles from savez_compressed."""
    x, y = np.meshgrid(np.linspace(0, 1e-3, 1000), np.linspace(0, 1e-3, count // 1000))
    np.savez_compressed(folder / "grid.npz", x=x, y=y, px=0 * x, py=0 * x)
    return lambda: sl.Particles.load(folder / "grid.npz", sl.Reference(p0c=1e9))


CASES = {
    f"{LOOK_UPS:,} look-ups of a name and its row; rows": (look_up, 20_000),
    "`inject`, then `finish`; calls": (inject, 8_000),
    "`record` after each turn; turns": (read_record, 4_000),
    "500 monitors of 8 particles in memory; turns": (hold, 1_000),
    "The same streamed, 100 samples held; turns": (stream(100), 1_000),
    "The same streamed, 10 samples held; turns": (stream(10), 1_000),
    "Saving as CSV; particles": (save_text, 1_000_000),
    "Loading a `.json.gz`; repeated places": (load_packed_line, 1_000_000),
    "Loading a compressed grid; particles": (load_packed_grid, 1_000_000),
}


def seconds(prepare: Callable[[int, Path], Work], size: int) -> float:
    """Return the time of one run, without its preparation."""
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(size, Path(folder))
        start = time.perf_counter()
        work()
        return time.perf_counter() - start


def main() -> None:
    """Print a table of the best times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="runs of each (default: 3)")
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases that hold this text")
    arguments = parser.parse_args()
    print_header("Growth with size", ("Case", "Size", "Time", "At 10 times the size"))
    cases = {name: case for name, case in CASES.items() if arguments.only in name}

    def best(prepare: Callable[[int, Path], Work], size: int) -> str:
        return f"{min(seconds(prepare, size) for _ in range(arguments.repeats)):.2f} s"

    # The large sizes come last, since the memory that they free slows the runs after them.
    small = {name: best(*case) for name, case in cases.items()}
    for name, (prepare, size) in cases.items():
        print_row(name, f"{size:,}", small[name], best(prepare, 10 * size))


if __name__ == "__main__":
    main()
