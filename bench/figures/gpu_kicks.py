"""Space-charge kicks that follow the tracked beam, on the GPU, in Xsuite and here."""

import contextlib
import multiprocessing
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import sixlane as sl

from . import xsuite_kicks
from .cells import common, format_table, speed_up, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import interleave, paced, paced_job

METHOD = """The first line is a `LineSegmentMap` and one adaptive kick. The second is
`sps_spacecharge` with all its 540 kicks adaptive. Each has a matched Gaussian bunch. sixlane runs
on `cuda`, which is faster than OpenCL for few particles."""

_SPS = "sps_spacecharge"
_PROTONS, _SIGMA_Z, _EMITTANCE = 3e10, 0.075, 2.5e-6
_MOST_PAIRS = 3  # One of Xsuite's turns can take seconds.


def map_and_kick() -> sl.Elements:
    """Return the shortest ring that has space charge, with its kick frozen."""
    ring = sl.LineSegmentMap(
        length=6912, qx=20.15, qy=20.25, betx=[54], bety=[54], qs=0.015, bets=100
    )
    kick = sl.SpaceChargeBiGaussian(
        length=100, number_of_particles=_PROTONS, sigma_x=2e-3, sigma_y=2e-3, sigma_z=_SIGMA_Z
    )
    return sl.Elements([ring, kick], reference=sl.Reference(26e9))


def bunch(ring: sl.Elements, count: int) -> sl.Particles:
    """Return the same macroparticles on every call."""
    source = sl.Source(
        "gaussian", ring, sigma_zeta=_SIGMA_Z, seed=1, nemitt_x=_EMITTANCE, nemitt_y=_EMITTANCE
    )
    beam = source.generate(count)
    beam["weight"] = _PROTONS / count
    return beam


def adaptive_job(frozen: sl.Elements, count: int, device: str) -> sl.TrackJob:
    """Return a job in which every kick of a copy of the ring follows the beam."""
    ring = frozen.copy()
    for element in ring:
        if isinstance(element, sl.SpaceChargeBiGaussian):
            element.update_on_track = True
    return sl.TrackJob(ring, bunch(frozen, count), device)


@dataclass(frozen=True)
class _Case:
    ring: sl.Elements
    count: int
    path: Path
    xsuite: ProcessPoolExecutor
    release: Future[str]


@contextlib.contextmanager
def _start(ring: sl.Elements, count: int) -> Iterator[_Case]:
    xsuite = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as scratch, xsuite:
        path = Path(scratch, "ring.json")
        ring.save(path)
        start = xsuite_kicks.describe(bunch(ring, count))
        release = xsuite.submit(xsuite_kicks.load, path, "cupy", True, start)
        yield _Case(ring, count, path, xsuite, release)


def _measure(plan: Plan, case: _Case) -> Row:
    peer = case.release.result()

    def time_xsuite(turns: int) -> float:
        call = (case.path, "cupy", True, case.count, turns)
        return case.xsuite.submit(xsuite_kicks.time_turns, *call).result()

    runs = {
        "xsuite": paced(time_xsuite, case.count, plan.seconds),
        "sixlane": paced_job(adaptive_job(case.ring, case.count, plan.gpu), plan.seconds),
    }
    seconds = interleave(runs, min(plan.repeats, _MOST_PAIRS))
    return {
        "hardware": plan.hardware(plan.gpu),
        "peer": peer,
        "particles": case.count,
        "seconds": seconds,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each line and number of particles, once Xsuite has prepared them all."""
    wanted = [("A map and a kick", map_and_kick(), count) for count in plan.counts(20_000, 10**6)]
    if _SPS in plan.lattices:
        wanted.append((f"`{_SPS}`", plan.load(_SPS), plan.counts(20_000)[0]))
    with contextlib.ExitStack() as cleanup:
        cases = {
            f"{name}, {count:,} particles": cleanup.enter_context(_start(ring, count))
            for name, ring, count in wanted
        }
        wait([case.release for case in cases.values()])
        for name, case in cases.items():
            yield name, partial(_measure, plan, case)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Microseconds per turn on {common(rows, 'hardware')}, against {common(rows, 'peer')} "
        "with CuPy:",
        ["Line", "Xsuite", "sixlane", "Times faster"],
        (
            [
                name,
                *(typical(times, 1e-6 / row["particles"]) for times in row["seconds"].values()),
                speed_up(row["seconds"]["xsuite"], row["seconds"]["sixlane"]),
            ]
            for name, row in rows.items()
        ),
    )
