"""Time and memory at ten times the elements, and at ten times the particles."""

import json
import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import sixlane as sl

from .cells import common, digits, format_table
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import core_job, stopwatch

METHOD = """The longer line is ten copies of the lattice, each with elements of its own, and both
are read from plain JSON. Each run has a new process. The particles' memory does not grow with the
turns."""

_PARTICLES = 30_000
_FACTOR = 10
_MOST_RUNS = 3

# What is measured, and its unit.
_QUANTITIES = {
    "load": ("Loading the file, ms", 1e-3),
    "prepare": ("Preparing the line for tracking, ms", 1e-3),
    "turn": ("One turn on one core, ms", 1e-3),
    "line_bytes": ("Peak memory of loading and preparing, MB", 1e6),
    "job_bytes": ("Memory of the particles and their job, MB", 1e6),
}


def _write_copies(lattice: Path, copies: int, path: Path) -> None:
    """Write the line so many times over, each copy with elements of its own."""
    sl.Elements.load(lattice).save(path)
    document = json.loads(path.read_bytes())
    line = document.get("line", document)
    line["elements"] = {
        f"{name}{'+' * copy}": element
        for copy in range(copies)
        for name, element in line["elements"].items()
    }
    line["element_names"] = [
        f"{name}{'+' * copy}" for copy in range(copies) for name in line["element_names"]
    ]
    path.write_text(json.dumps(document))


def _memory(key: str) -> int:
    """Return a count of this process's bytes: VmRSS is that of now, and VmHWM its peak."""
    status = Path("/proc/self/status").read_text()
    (kibibytes,) = re.findall(rf"^{key}:\s*(\d+) kB", status, re.MULTILINE)
    return 1024 * int(kibibytes)


def _costs_of_line(path: Path, count: int) -> dict[str, float]:
    before = _memory("VmRSS")
    start = time.perf_counter()
    line = sl.Elements.load(path)
    costs = {"load": time.perf_counter() - start, "prepare": stopwatch(line.summarize)}
    costs["line_bytes"] = _memory("VmHWM") - before
    job = core_job(line, count, "cpu", 1)
    return costs | {"turn": stopwatch(job.track)}


def _bytes_of_job(count: int, turns: int) -> int:
    """Its line is tiny, so that the particles cannot hide in memory that loading has freed."""
    line = sl.Elements([sl.Drift(length=1.0)], sl.Reference(1e9))
    sl.TrackJob(line, sl.Particles(line.reference, 1)).track()
    before = _memory("VmRSS")
    beam = sl.Particles(line.reference, count)
    # Pages that were never written would not count as resident.
    for field in sl.particle_fields().rows():
        if field["kind"] != "derived":
            beam[field["name"]] += 0
    job = sl.TrackJob(line, beam)
    job.track(turns)
    return _memory("VmRSS") - before


def _measure(plan: Plan, copies: int, beams: int) -> Row:
    count = beams * max(plan.counts(_FACTOR * _PARTICLES)[0] // _FACTOR, 1)
    # Each figure has a new process, whose memory owes nothing to the others.
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        _write_copies(plan.lattices[plan.first_lattice], copies, path := Path(folder) / "line.json")
        repeats = min(plan.repeats, _MOST_RUNS)
        runs = [fresh.submit(_costs_of_line, path, count).result() for _ in range(repeats)]
        job_bytes = fresh.submit(_bytes_of_job, count, 100).result()
    return {
        "hardware": plan.hardware("cpu"),
        "lattice": plan.first_lattice,
        "elements": copies * len(plan.load(plan.first_lattice)),
        "particles": count,
        "costs": {key: [run[key] for run in runs] for key in runs[0]} | {"job_bytes": [job_bytes]},
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for the plain job, and one for each larger one."""
    yield "As it is", partial(_measure, plan, 1, 1)
    yield "Ten times the elements", partial(_measure, plan, _FACTOR, 1)
    yield "Ten times the particles", partial(_measure, plan, 1, _FACTOR)


def table(rows: Rows) -> str:
    """Return the section's table, which has a column for each row."""
    cells = [
        [key.capitalize(), *(f"{row[key]:,}" for row in rows.values())]
        for key in ("elements", "particles")
    ]
    for key, (label, unit) in _QUANTITIES.items():
        # Memory comes in pages, so a tiny job may seem to take none.
        first, *others = (max(median(row["costs"][key]) / unit, 1e-3) for row in rows.values())
        cells.append([label, digits(first), *(f"{digits(v)} ({v / first:.1f})" for v in others)])
    return format_table(
        f"`{common(rows, 'lattice')}` on {common(rows, 'hardware')}, with the growth in brackets:",
        ["", *rows],
        cells,
    )
