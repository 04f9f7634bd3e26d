"""What it costs when space-charge kicks follow the tracked beam, in Xsuite and here."""

import multiprocessing
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import sixlane as sl

from . import xsuite_kicks
from .cells import common, format_table, slow_downs
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import LostParticlesError, interleave, on_one_core, paced

METHOD = """The ring is the PS Booster at 160 MeV, from MAD-X's files, which `--psb FOLDER` names.
It has 60 Gaussian space-charge kicks, and a matched bunch of 4e11 protons in a bucket of 8 kV.
Adaptive kicks have `update_on_track`, so each measures the beam's intensity, centre and transverse
sizes. Both codes track the same particles on the same core, and the times are of the CPU."""

_FILES = ("psb.seq", "psb_fb_lhc.str")
_P0C, _VOLTAGE = 0.5708e9, 8e3
_KICKS, _PROTONS, _SIGMA_Z = 60, 4e11, 10.0
_EMITTANCE = 2e-6
_PARTICLES = (1_000, 100_000)
_MODES = {"frozen": False, "adaptive": True}


def booster(folder: Path, *, adaptive: bool) -> tuple[sl.Elements, sl.Source]:
    """Return the ring with its kicks, and the source of its bunch."""
    with warnings.catch_warnings(action="ignore"):
        files = [folder / name for name in _FILES]
        ring = sl.from_madx(*files, sequence="psb1", reference=sl.Reference(_P0C))
    cavity = next(element for element in ring if isinstance(element, sl.Cavity))
    cavity.voltage, cavity.harmonic = _VOLTAGE, 1
    source = sl.Source(
        "gaussian", ring, sigma_zeta=_SIGMA_Z, seed=1, nemitt_x=_EMITTANCE, nemitt_y=_EMITTANCE
    )
    ring.define(sl.SpaceChargeBiGaussian(number_of_particles=_PROTONS, sigma_z=_SIGMA_Z), "sc")
    spread = float(source.generate(10_000).read("delta").std())
    for kick in ring.place_space_charge(
        "sc", _KICKS, sigma_delta=spread, nemitt_x=_EMITTANCE, nemitt_y=_EMITTANCE
    ):
        kick.update_on_track = adaptive
    return ring, source


def bunch(source: sl.Source, count: int) -> sl.Particles:
    """Return the same macroparticles on every call."""
    beam = source.generate(count)
    beam["weight"] = _PROTONS / count
    return beam


def time_job(job: sl.TrackJob, turns: int) -> float:
    """Return the CPU's seconds for some turns."""
    start = time.process_time()
    job.track(turns)
    seconds = time.process_time() - start
    if (job.particle_sets[0].read("state") <= 0).any():
        raise LostParticlesError("sixlane")
    return seconds


def _measure(plan: Plan, folder: Path, count: int, xsuite: ProcessPoolExecutor, path: Path) -> Row:
    timers: dict[tuple[str, str], Callable[[int], float]] = {}

    def time_xsuite(*arguments: Any) -> float:
        return xsuite.submit(xsuite_kicks.time_turns, path, "cpu", *arguments).result()

    for mode, adaptive in _MODES.items():
        ring, source = booster(folder, adaptive=adaptive)
        if not adaptive:
            ring.save(path)
        start = xsuite_kicks.describe(bunch(source, count))
        peer = xsuite.submit(xsuite_kicks.load, path, "cpu", adaptive, start).result()
        timers["xsuite", mode] = partial(time_xsuite, adaptive, count)
        for device in instruction_sets():
            job = sl.TrackJob(ring, bunch(source, count), device, threads=1)
            timers[device, mode] = partial(time_job, job)
    seconds = {}
    with on_one_core(xsuite.submit(os.getpid).result()):
        for code in "xsuite", *instruction_sets():
            runs = {mode: paced(timers[code, mode], count, plan.seconds) for mode in _MODES}
            seconds[code] = interleave(runs, plan.repeats)
    return {"hardware": plan.hardware("cpu"), "peer": peer, "seconds": seconds}


def rows(plan: Plan) -> Measurements:
    """Give a row for each number of particles, if there are the ring's files."""
    if not plan.psb:
        return
    xsuite = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as scratch, xsuite:
        path = Path(scratch, "psb.json")
        for count in plan.counts(*_PARTICLES):
            yield f"{count:,}", partial(_measure, plan, plan.psb, count, xsuite, path)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Microseconds per particle per turn, on one core of {common(rows, 'hardware')}:",
        ["Particles", "Code", "Frozen", "Adaptive", "Times slower"],
        slow_downs(rows, "xsuite", "frozen", "adaptive"),
    )
