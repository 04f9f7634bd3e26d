"""The gain from more threads, on one job."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import sixlane as sl

from .adaptive_kicks import booster, bunch
from .cells import common, format_table, ratios, set_name
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import core_job, interleave, paced_job

KICKS_METHOD = """The ring and the bunch are those of [adaptive space
charge](#adaptive-space-charge). All threads must meet several times at each of the 60 kicks."""

_PARTICLES_PER_CORE = 2048
_KICKED_PARTICLES = (1_000, 10_000, 100_000)


def _cores(device: str) -> int:
    return int(sl.Controller(device).devices.compute_units[0])


def _time_threads(plan: Plan, device: str, job_for: Callable[[int], sl.TrackJob]) -> Row:
    cores = _cores(device)
    runs = {
        str(threads): paced_job(job_for(threads), 1.5 * plan.seconds)
        for threads in sorted({2**power for power in range(cores.bit_length())} | {cores})
    }
    return {"hardware": plan.hardware(device), "seconds": interleave(runs, plan.repeats)}


def _measure(plan: Plan, device: str) -> Row:
    line = plan.load(plan.first_lattice)
    (count,) = plan.counts(_PARTICLES_PER_CORE * _cores(device))
    row = _time_threads(plan, device, partial(core_job, line, count, device))
    return {"lattice": plan.first_lattice, "particles": f"{count:,}", **row}


def _measure_kicks(plan: Plan, folder: Path, count: int) -> Row:
    ring, source = booster(folder, adaptive=True)
    device = instruction_sets()[-1]
    row = _time_threads(
        plan,
        device,
        lambda threads: sl.TrackJob(ring, bunch(source, count), device, threads=threads),
    )
    return {"vectors": set_name(device), **row}


def rows(plan: Plan) -> Measurements:
    """Give a row for each instruction set."""
    return ((device, partial(_measure, plan, device)) for device in instruction_sets())


def kick_rows(plan: Plan) -> Measurements:
    """Give a row for each number of particles, if there are the ring's files."""
    if plan.psb:
        for count in plan.counts(*_KICKED_PARTICLES):
            yield f"{count:,}", partial(_measure_kicks, plan, plan.psb, count)


def _thread_counts(rows: Rows) -> list[str]:
    return sorted({each for row in rows.values() for each in row["seconds"]} - {"1"}, key=int)


def _cell(row: Row, threads: str) -> str:
    if threads not in row["seconds"]:
        return ""
    gain = median(ratios(row["seconds"]["1"], row["seconds"][threads]))
    return f"{gain:.2f} ({gain / int(threads):.0%})"


def table(rows: Rows) -> str:
    """Return the section's table."""
    counts = _thread_counts(rows)
    return format_table(
        f"Times faster than one thread, and the efficiency, for {common(rows, 'particles')} "
        f"particles in `{common(rows, 'lattice')}` on {common(rows, 'hardware')}:",
        ["Vectors", *(f"{each} threads" for each in counts)],
        (
            [set_name(device), *(_cell(row, threads) for threads in counts)]
            for device, row in rows.items()
        ),
    )


def kicks_table(rows: Rows) -> str:
    """Return the table for the ring with collective kicks."""
    counts = _thread_counts(rows)
    return format_table(
        f"Times faster than one thread, and the efficiency, with {common(rows, 'vectors')} on "
        f"{common(rows, 'hardware')}:",
        ["Particles", *(f"{each} threads" for each in counts)],
        ([count, *(_cell(row, threads) for threads in counts)] for count, row in rows.items()),
    )
