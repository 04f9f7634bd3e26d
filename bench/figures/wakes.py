"""A resonator against Xwakes, and how the cost of wakes grows with the bunches."""

import contextlib
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import sixlane as sl

from . import xsuite_kicks, xsuite_wakes
from .adaptive_kicks import time_job
from .cells import common, format_table, speed_up, typical
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import Run, interleave, on_one_core, paced, paced_job

METHOD = """The line is a `LineSegmentMap` and a resonator that acts in three planes, on 200 fixed
slices. Both codes track the same Gaussian bunch. On a core, the times are of the CPU."""

TRAIN_METHOD = """Each bunch has 1,000 particles in 32 slices that follow it, and the line is only a
dipolar wake. The resonator never forgets, and the wall remembers 32 turns."""

_REFERENCE = sl.Reference(26e9)
_OPTICS: dict[str, Any] = {"length": 6912, "qx": 20.13, "qy": 20.18, "qs": 0.017, "bets": 115}
_OPTICS |= {"betx": [54, 54], "bety": [54, 54]}
_RESONATOR: dict[str, Any] = {"kind": ["longitudinal", "dipolar_x", "dipolar_y"], "r": 1e4}
_RESONATOR |= {"q": 1, "f_r": 1e9, "zeta_range": (-1, 1), "num_slices": 200}
_PROTONS, _SIGMA_Z, _EMITTANCE = 1e11, 0.15, 2.5e-6
_MOST_PAIRS = 3

_BUNCHES, _EACH, _SPACING = (36, 356, 3564), 1000, 7.48
_TRAIN_WAKES: dict[str, tuple[str, dict[str, Any]]] = {
    "Resonator": ("WakeResonator", {"r": 1e4, "q": 1e5, "f_r": 1e9}),
    "Wall": ("WakeThickResistiveWall", {"radius": 0.02, "resistivity": 1e-9}),
}


def ring_and_bunch(count: int) -> tuple[sl.Elements, sl.Particles]:
    """Return the line, and the same macroparticles on every call."""
    ring = sl.Elements([sl.LineSegmentMap(**_OPTICS), sl.WakeResonator(**_RESONATOR)], _REFERENCE)
    source = sl.Source(
        "gaussian", ring, sigma_zeta=_SIGMA_Z, seed=1, nemitt_x=_EMITTANCE, nemitt_y=_EMITTANCE
    )
    beam = source.generate(count)
    beam["weight"] = _PROTONS / count
    return ring, beam


def _on_a_core(job: sl.TrackJob, plan: Plan) -> Run:
    return paced(partial(time_job, job), len(job.particle_sets[0]), plan.seconds)


def _measure(plan: Plan, device: str, count: int) -> Row:
    is_gpu = device == plan.gpu
    context = "cupy" if is_gpu else "cpu"
    ring, beam = ring_and_bunch(count)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as xsuite:
        start = xsuite_kicks.describe(beam)
        peer = xsuite.submit(xsuite_wakes.load, context, _OPTICS, _RESONATOR, start).result()

        def time_xsuite(turns: int) -> float:
            return xsuite.submit(xsuite_wakes.time_turns, context, turns).result()

        job = sl.TrackJob(ring, beam, device, threads=0 if is_gpu else 1)
        process = xsuite.submit(os.getpid).result()
        with contextlib.nullcontext() if is_gpu else on_one_core(process):
            runs = {
                "xsuite": paced(time_xsuite, count, plan.seconds),
                "sixlane": paced_job(job, plan.seconds) if is_gpu else _on_a_core(job, plan),
            }
            seconds = interleave(runs, min(plan.repeats, _MOST_PAIRS) if is_gpu else plan.repeats)
    return {"hardware": plan.describe(device), "peer": peer, "particles": count, "seconds": seconds}


def cpu_rows(plan: Plan) -> Measurements:
    """Give a row for each instruction set."""
    for device in instruction_sets():
        yield device, partial(_measure, plan, device, *plan.counts(100_000))


def gpu_rows(plan: Plan) -> Measurements:
    """Give a row for each number of particles."""
    for count in plan.counts(20_000, 10**6):
        yield f"{count:,}", partial(_measure, plan, plan.gpu, count)


def table(rows: Rows) -> str:
    """Return either section's table."""
    return format_table(
        f"Microseconds per turn, against {common(rows, 'peer')}:",
        ["Device", "Particles", "Xwakes", "sixlane", "Times faster"],
        (
            [
                row["hardware"],
                f"{row['particles']:,}",
                *(typical(times, 1e-6 / row["particles"]) for times in row["seconds"].values()),
                speed_up(row["seconds"]["xsuite"], row["seconds"]["sixlane"]),
            ]
            for row in rows.values()
        ),
    )


def train_job(wake: str, bunches: int, each: int, device: str) -> sl.TrackJob:
    """Return a job for a full ring, whose memory has filled."""
    name, attributes = _TRAIN_WAKES[wake]
    train = {"bunch_spacing_zeta": _SPACING, "circumference": bunches * _SPACING, "num_slices": 32}
    line = sl.Elements([getattr(sl, name)(kind="dipolar_x", **attributes, **train)])
    x, offsets = np.random.default_rng(1).normal(0, [[1e-3], [0.08]], (2, bunches * each))
    zeta = offsets - _SPACING * np.repeat(np.arange(bunches), each)
    beam = sl.Particles(_REFERENCE, x=x, zeta=zeta, weight=_PROTONS / each)
    job = sl.TrackJob(line, beam, device, threads=int(device.startswith("cpu")))
    job.track(33, progress=False)
    return job


def _measure_train(plan: Plan, bunches: int) -> Row:
    each = max(plan.counts(_EACH * bunches)[0] // bunches, 1)
    device = instruction_sets()[-1]
    runs = {wake: _on_a_core(train_job(wake, bunches, each, device), plan) for wake in _TRAIN_WAKES}
    return {"hardware": plan.describe(device), "seconds": interleave(runs, plan.repeats)}


def train_rows(plan: Plan) -> Measurements:
    """Give a row for each number of bunches."""
    for bunches in plan.counts(*_BUNCHES):
        yield f"{bunches:,}", partial(_measure_train, plan, bunches)


def train_table(rows: Rows) -> str:
    """Return the table of trains."""
    return format_table(
        f"Nanoseconds per particle per turn on {common(rows, 'hardware')}:",
        ["Bunches", *_TRAIN_WAKES],
        (
            [name, *(typical(times, 1e-9) for times in row["seconds"].values())]
            for name, row in rows.items()
        ),
    )
