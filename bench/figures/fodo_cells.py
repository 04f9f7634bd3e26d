"""Two FODO cells, against ImpactX on one core."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import sixlane as sl

from . import impactx_line
from .cells import common, format_table, set_name, speed_up, typical
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import LostParticlesError, interleave, on_one_core, paced, paced_job

_PARTICLES, _CHECKED_CELLS, _TOLERANCE = 20_000, 100, 1e-9
_P0C = 2e9
_SIZES = {"x": 1e-3, "px": 2e-4, "y": 1e-3, "py": 2e-4, "zeta": 1e-2, "delta": 1e-3}
_DRIFT, _QUADRUPOLE, _K1, _K2L = 2.0, 0.5, 1.0, 0.5

METHOD = f"""Each cell has two quadrupoles and two drifts. In the thin cell, a sextupole follows
each quadrupole, and the drifts are expanded (ImpactX's `Multipole` and `ChrDrift`). The thick cell
has chromatic quadrupoles and exact drifts (`ChrQuad` and `ExactDrift`). Both codes run on the same
core, and record nothing. ImpactX is the build on PyPI, whose vectors hold four particles, as AVX2's
do. First both track the same protons through {_CHECKED_CELLS} cells; the last column is the
greatest difference in any of the six coordinates, over that coordinate's greatest size. A turn
of one cell shows what sixlane spends on each turn, whatever its length."""

_Pair = tuple[sl.Element, tuple[str, dict[str, float]]]
"""An element as each code has it."""


def _thin_half(sign: int) -> list[_Pair]:
    k1l, k2l = sign * _K1 * _QUADRUPOLE, sign * _K2L
    return [
        (sl.Multipole(knl=[0, k1l]), ("Multipole", {"multipole": 2, "K_normal": k1l, "K_skew": 0})),
        (
            sl.Multipole(knl=[0, 0, k2l]),
            ("Multipole", {"multipole": 3, "K_normal": k2l, "K_skew": 0}),
        ),
        (sl.Drift(length=_DRIFT, model="expanded"), ("ChrDrift", {"ds": _DRIFT})),
    ]


def _thick_half(sign: int) -> list[_Pair]:
    quadrupole = sl.Quadrupole(length=_QUADRUPOLE, k1=sign * _K1, model="mat-kick-mat")
    return [
        (quadrupole, ("ChrQuad", {"ds": _QUADRUPOLE, "k": sign * _K1})),
        (sl.DriftExact(length=_DRIFT), ("ExactDrift", {"ds": _DRIFT})),
    ]


def _in_impactx_coordinates(beam: sl.Particles) -> NDArray[np.float64]:
    x, px, y, py, zeta, delta = (beam.read(field) for field in _SIZES)
    beta0 = _P0C / np.hypot(_P0C, sl.PROTON_MASS)
    excess = delta * (2 + delta)
    ptau = beta0 * excess / (1 + np.sqrt(1 + beta0**2 * excess))
    return np.array([x, px, y, py, -zeta / beta0, -ptau])


def _difference(job: sl.TrackJob, passes: int, expected: NDArray[np.float64]) -> float:
    job.track(passes)
    actual = _in_impactx_coordinates(job.particle_sets[0])
    difference = float((np.abs(actual - expected).T / np.abs(expected).max(axis=1)).max())
    if not difference < _TOLERANCE:
        raise RuntimeError(f"the two codes' particles differ by {difference:.1e}")
    return difference


def _measure(plan: Plan, half: Callable[[int], list[_Pair]], cells: int) -> Row:
    ours, theirs = zip(*(pair for sign in (1, -1) * cells for pair in half(sign)), strict=True)
    line = sl.Elements(ours, reference=sl.Reference(p0c=_P0C, mass0=sl.PROTON_MASS))
    (count,) = plan.counts(_PARTICLES)
    random = np.random.default_rng(1)
    start: dict[str, Any] = {field: random.normal(0, size, count) for field, size in _SIZES.items()}
    jobs = {
        device: sl.TrackJob(line, sl.Particles(line.reference, **start), device, threads=1)
        for device in instruction_sets()
    }
    vectors = _in_impactx_coordinates(sl.Particles(line.reference, **start))
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, os.chdir, (folder,)) as process,
    ):

        def call(function: Callable[..., Any], *arguments: object) -> Any:
            return process.submit(function, *arguments).result()

        energy = np.hypot(_P0C, sl.PROTON_MASS)
        release = call(impactx_line.prepare, theirs, sl.PROTON_MASS, energy, vectors)
        passes = _CHECKED_CELLS // cells
        call(impactx_line.time_passes, passes)
        expected = call(impactx_line.coordinates)
        difference = max(_difference(job, passes, expected) for job in jobs.values())
        with on_one_core(call(os.getpid)):
            runs = {device: paced_job(job, plan.seconds) for device, job in jobs.items()}
            runs["impactx"] = paced(partial(call, impactx_line.time_passes), count, plan.seconds)
            seconds = interleave(runs, plan.repeats)
        if np.isfinite(call(impactx_line.coordinates)).sum() != vectors.size:
            raise LostParticlesError("ImpactX")
        call(impactx_line.finish)
    return {
        "hardware": plan.hardware("cpu"),
        "peer": f"ImpactX {release}",
        "particles": count,
        "difference": difference,
        "seconds": {code: [each / cells for each in times] for code, times in seconds.items()},
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each cell, in a ring and alone."""
    for name, half in ("thin", _thin_half), ("thick", _thick_half):
        yield f"{_CHECKED_CELLS} {name} cells", partial(_measure, plan, half, _CHECKED_CELLS)
        yield f"One {name} cell", partial(_measure, plan, half, 1)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Nanoseconds per particle per cell, for {common(rows, 'particles')} particles on one "
        f"core of {common(rows, 'hardware')}, against {common(rows, 'peer')}:",
        ["A turn", "Vectors", "ImpactX", "sixlane", "Times faster", "Difference"],
        (
            [
                turn,
                set_name(device),
                typical(row["seconds"]["impactx"], 1e-9),
                typical(seconds, 1e-9),
                speed_up(row["seconds"]["impactx"], seconds),
                f"{row['difference']:.0e}",
            ]
            for turn, row in rows.items()
            for device, seconds in row["seconds"].items()
            if device != "impactx"
        ),
    )
