"""Rings that come with pyAT, against pyAT on one core."""

import warnings
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

import sixlane as sl

from .cells import common, format_table, set_name, speed_up, typical
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import (
    LostParticlesError,
    Run,
    core_job,
    interleave,
    on_one_core,
    paced,
    paced_job,
    stopwatch,
)

METHOD = """Both codes run on the same core, with rings that come with pyAT; `hmba.mat` is one cell
of its ring. Radiation is the mean loss."""

_RINGS = ("hmba.mat", "esrf.m")
PARTICLES = 192


def let_radiate(ring: Any) -> None:
    """Switch on the mean loss in an `at.Lattice`, and cavities that make up for it."""
    ring.enable_6d()
    ring.set_rf_frequency()
    ring.set_cavity_phase()


def without_wigglers(path: Path) -> Any:
    """Return the whole ring of a file in 4-D, with drifts in place of its wigglers."""
    import at  # noqa: PLC0415 (the other sections run without it)

    ring = at.load_lattice(path).develop().disable_6d(copy=True)
    for index, element in enumerate(ring):
        if isinstance(element, at.Wiggler):
            ring[index] = at.Drift(element.FamName, element.Length)
    return ring


def _measure(plan: Plan, file: str, *, radiates: bool) -> Row:
    import at  # noqa: PLC0415 (the other sections run without it)

    with warnings.catch_warnings(action="ignore"):
        ring = at.load_lattice(str(files("machine_data") / file))
        if radiates:
            let_radiate(ring)
        else:
            ring.disable_6d()
    return time_both(plan, ring)


def runs_of(plan: Plan, ring: Any, count: int) -> dict[str, Run]:
    """Return runs through an `at.Lattice`, with each of our instruction sets and in pyAT."""
    with warnings.catch_warnings(action="ignore"):
        line = sl.from_pyat(ring, periods=1)
    jobs = {device: core_job(line, count, device, 1) for device in instruction_sets()}
    vectors = np.asfortranarray(sl.particles_to_pyat(next(iter(jobs.values())).particle_sets[0]))
    # pyAT is quickest if it keeps its own copy of the lattice, and records nothing.
    track = partial(ring.track, vectors, refpts=None, in_place=True, omp_num_threads=1)

    def time_pyat(turns: int) -> float:
        # pyAT keeps only the last lattice that it was given, which may be another run's.
        ring.track(np.zeros(6), refpts=None)
        elapsed = stopwatch(lambda: track(nturns=turns, keep_lattice=True, keep_counter=True))
        if not np.isfinite(vectors).all():
            raise LostParticlesError("pyAT")
        return elapsed

    runs = {device: paced_job(job, plan.seconds / 2) for device, job in jobs.items()}
    return runs | {"pyat": paced(time_pyat, count, plan.seconds / 2)}


def time_both(plan: Plan, ring: Any) -> Row:
    """Time one pass through an `at.Lattice` in both codes."""
    (count,) = plan.counts(PARTICLES)
    with on_one_core():
        seconds = interleave(runs_of(plan, ring, count), plan.repeats)
    return {
        "hardware": plan.hardware("cpu"),
        "peer": f"pyAT {version('accelerator-toolbox')}",
        "particles": count,
        "elements": len(ring),
        "seconds": seconds,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each ring, without radiation and with it."""
    for file in _RINGS:
        yield f"`{file}`", partial(_measure, plan, file, radiates=False)
        yield f"`{file}`, with RF and radiation", partial(_measure, plan, file, radiates=True)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Microseconds per particle per pass, for {common(rows, 'particles')} particles on one "
        f"core of {common(rows, 'hardware')}, against {common(rows, 'peer')}:",
        ["Lattice", "Elements", "Vectors", "pyAT", "sixlane", "Times faster"],
        (
            [
                ring,
                f"{row['elements']:,}",
                set_name(device),
                typical(row["seconds"]["pyat"], 1e-6),
                typical(seconds, 1e-6),
                speed_up(row["seconds"]["pyat"], seconds),
            ]
            for ring, row in rows.items()
            for device, seconds in row["seconds"].items()
            if device != "pyat"
        ),
    )
