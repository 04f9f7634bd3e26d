"""Many error seeds of a lattice in one job, against one lattice with as many particles."""

from functools import partial
from statistics import median

import numpy as np

import sixlane as sl
from sixlane._tracking._timing import core_beam

from .cells import common, format_table, ratios
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import interleave, paced_job

METHOD = """Each seed is a copy of the lattice with errors of its own in the nonlinear multipoles,
and all are variants of one job."""

_SEEDS = 60
_CPU_PARTICLES, _GPU_PARTICLES = 32, 2048
_LOWEST_ERROR = 2  # Errors of a lower order would move the orbit and the tunes.


def _error_seeds(ring: sl.Elements) -> list[sl.Elements]:
    """Return copies of a ring, each with its own 1% errors in every nonlinear multipole."""
    strengths = {}
    for element in ring:
        knl = np.array(element.to_dict().get("knl", []))
        if knl[_LOWEST_ERROR:].any():
            strengths[str(element.name)] = knl
    if not strengths:
        raise ValueError("the lattice has no nonlinear multipoles to give errors to")
    lines = [ring.copy() for _ in range(_SEEDS)]
    for seed, line in enumerate(lines):
        random = np.random.default_rng(seed)
        for name, knl in strengths.items():
            errors = random.normal(0, 0.01, len(knl))
            errors[:_LOWEST_ERROR] = 0
            line[name].knl = knl * (1 + errors)
    return lines


def _job(lines: list[sl.Elements], count: int, copies: int, device: str) -> sl.TrackJob:
    """Return a job of several copies of one small beam, which are spread over the lines."""
    reference = lines[0].reference
    beam = core_beam(reference, count)
    whole = sl.Particles(reference, variant=np.repeat(np.arange(copies) % len(lines), count))
    for field in "x", "px", "y", "py", "zeta", "delta":
        whole[field] = np.tile(beam.read(field), copies)
    return sl.TrackJob(lines, whole, device, threads=1)


def _check_results(ensemble: sl.TrackJob, last_alone: sl.TrackJob) -> None:
    """Track one turn, and require distinct results, of which the last is that of its line alone."""
    ensemble.track()
    last_alone.track()
    x = ensemble.particle_sets[0].read("x").reshape(_SEEDS, -1)
    is_right = np.array_equal(x[-1], last_alone.particle_sets[0].read("x"))
    if not is_right or len(np.unique(x, axis=0)) != _SEEDS:
        raise RuntimeError("the variants do not give their own results")


def _measure(plan: Plan, device: str) -> Row:
    lattice = plan.choose("lhc_errors")
    lines = _error_seeds(plan.load(lattice))
    (count,) = plan.counts(_GPU_PARTICLES if device == plan.gpu else _CPU_PARTICLES)
    jobs = {
        "single": _job(lines[:1], count, _SEEDS, device),
        "ensemble": _job(lines, count, _SEEDS, device),
    }
    _check_results(jobs["ensemble"], _job(lines[-1:], count, 1, device))
    runs = {name: paced_job(job, plan.seconds) for name, job in jobs.items()}
    seconds = interleave(runs, plan.repeats)
    return {
        "hardware": plan.describe(device),
        "lattice": lattice,
        "seeds": _SEEDS,
        "particles": count,
        "ratio": median(ratios(seconds["ensemble"], seconds["single"])),
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for one core, and one for the GPU."""
    return ((name, partial(_measure, plan, device)) for name, device in plan.devices().items())


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"The time for {common(rows, 'seeds')} seeds of `{common(rows, 'lattice')}`, over that for "
        "one lattice with as many particles in all:",
        ["Device", "Particles a seed", "Ratio"],
        (
            [row["hardware"], f"{row['particles']:,}", f"{row['ratio']:.4g}"]
            for row in rows.values()
        ),
    )
