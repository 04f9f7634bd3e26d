"""Rings that come with pyAT, against pyAT on one core."""

import warnings
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import numpy as np

import sixlane as sl

from .cells import common, format_table, set_name, speed_up, typical
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import (
    LostParticlesError,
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
_PARTICLES = 192


def _measure(plan: Plan, file: str, *, radiates: bool) -> Row:
    import at  # noqa: PLC0415 (the other sections run without it)

    with warnings.catch_warnings(action="ignore"):
        ring = at.load_lattice(str(files("machine_data") / file))
        if radiates:
            ring.enable_6d()
            ring.set_rf_frequency()
            ring.set_cavity_phase()
        else:
            ring.disable_6d()
    return time_both(plan, ring)


def time_both(plan: Plan, ring: Any) -> Row:
    """Time one pass through an `at.Lattice`, in pyAT and with each of our instruction sets."""
    with warnings.catch_warnings(action="ignore"):
        line = sl.from_pyat(ring, periods=1)
    (count,) = plan.counts(_PARTICLES)
    jobs = {device: core_job(line, count, device, 1) for device in instruction_sets()}
    vectors = np.asfortranarray(sl.particles_to_pyat(next(iter(jobs.values())).particle_sets[0]))
    # pyAT is quickest if it keeps its own copy of the lattice, and records nothing.
    track = partial(ring.track, vectors, refpts=None, in_place=True, omp_num_threads=1)
    track()

    def time_pyat(turns: int) -> float:
        elapsed = stopwatch(lambda: track(nturns=turns, keep_lattice=True, keep_counter=True))
        if not np.isfinite(vectors).all():
            raise LostParticlesError("pyAT")
        return elapsed

    with on_one_core():
        runs = {device: paced_job(job, plan.seconds / 2) for device, job in jobs.items()}
        runs["pyat"] = paced(time_pyat, count, plan.seconds / 2)
        seconds = interleave(runs, plan.repeats)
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
