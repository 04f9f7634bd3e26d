"""The cost of each particle's Jacobian, against tracking alone."""

from functools import partial
from statistics import median

import numpy as np

import sixlane as sl

from .cells import common, format_table, ratios, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import LostParticlesError, core_job, interleave, paced, paced_job, stopwatch

METHOD = """A run gives the 6 by 6 Jacobian of each particle, on one core. Central differences would
track 13 particles for each."""

_PARTICLES = 96


def _time_tangents(job: sl.TrackJob, turns: int) -> float:
    results = []
    elapsed = stopwatch(lambda: results.append(job.track_tangents(turns, progress=False)))
    if not np.isfinite(results[0].jacobian).all():
        raise LostParticlesError("sixlane")
    return elapsed


def _measure(plan: Plan, lattice: str) -> Row:
    line = plan.load(lattice)
    plain, carrying = (core_job(line, _PARTICLES, "cpu", 1) for _ in range(2))
    runs = {
        "tracking": paced_job(plain, plan.seconds),
        "tangents": paced(partial(_time_tangents, carrying), _PARTICLES, plan.seconds),
    }
    return {"hardware": plan.describe("cpu"), "seconds": interleave(runs, plan.repeats)}


def rows(plan: Plan) -> Measurements:
    """Give a row for each lattice."""
    return ((lattice, partial(_measure, plan, lattice)) for lattice in plan.lattices)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Microseconds for a particle and a turn, on {common(rows, 'hardware')}:",
        ["Lattice", "Tracking", "With the Jacobian", "Ratio"],
        (
            [
                f"`{lattice}`",
                *(typical(row["seconds"][name], 1e-6) for name in ("tracking", "tangents")),
                f"{median(ratios(row['seconds']['tangents'], row['seconds']['tracking'])):.1f}",
            ]
            for lattice, row in rows.items()
        ),
    )
