"""A match of the LHC's tunes and chromaticities, against Xsuite on one core."""

import functools
import multiprocessing
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import sixlane as sl

from .cells import common, format_table, speed_up, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import interleave, on_one_core

METHOD = """Both codes read the LHC at injection from MAD-X's files, which `--lhc FOLDER` names, and
vary its four trim knobs from 0. They match the tunes to 1e-6 and the chromaticities to 1e-3, in
4-D, on the same core. The times are of the CPU, after a first match."""

_FILES = ("lhc.seq", "injection_optics.madx")
_SEQUENCE = "lhcb1"
_P0C = 450e9

# The steps are those of Xsuite's differences.
_STEPS = {"dqx.b1": 1e-5, "dqy.b1": 1e-5, "dqpx.b1": 1e-2, "dqpy.b1": 1e-2}
_TARGETS = {"qx": (62.28, 1e-6), "qy": (60.31, 1e-6), "dqx": (10.0, 1e-3), "dqy": (12.0, 1e-3)}


def _time_match(line: Any, match: Callable[[], object]) -> float:
    for knob in _STEPS:
        line.vars[knob] = 0.0
    start = time.process_time()
    match()
    return time.process_time() - start


@functools.cache
def _xsuite_line(folder: Path, scratch: str) -> Any:
    os.chdir(scratch)  # Xsuite compiles here, and would be misled by a pyproject.toml.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    import xtrack as xt  # noqa: PLC0415 (only the other process needs Xsuite)

    line = xt.load([str(folder / name) for name in _FILES], format="madx")[_SEQUENCE]
    line.particle_ref = xt.Particles(p0c=_P0C)
    return line


def _time_xsuite(folder: Path, scratch: str) -> float:
    line = _xsuite_line(folder, scratch)
    import xtrack as xt  # noqa: PLC0415 (as above)

    vary = [xt.Vary(knob, step=step) for knob, step in _STEPS.items()]
    targets = [xt.Target(name, goal, tol=tol) for name, (goal, tol) in _TARGETS.items()]
    return _time_match(line, lambda: line.match(method="4d", vary=vary, targets=targets))


def _measure(plan: Plan, folder: Path) -> Row:
    with warnings.catch_warnings(action="ignore"):
        files = [folder / name for name in _FILES]
        line = sl.from_madx(*files, sequence=_SEQUENCE, reference=sl.Reference(_P0C))
    targets = [f"{name}={goal},tol={tol}" for name, (goal, tol) in _TARGETS.items()]
    process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as scratch, process:
        runs = {
            "xsuite": lambda: process.submit(_time_xsuite, folder.resolve(), scratch).result(),
            "sixlane": lambda: _time_match(line, lambda: line.match(list(_STEPS), targets)),
        }
        with on_one_core(process.submit(os.getpid).result()):
            interleave(runs, 1)
            seconds = interleave(runs, plan.repeats)
    peer = f"Xtrack {version('xtrack')}"
    return {"hardware": plan.hardware("cpu"), "peer": peer, "seconds": seconds}


def rows(plan: Plan) -> Measurements:
    """Give a row if there are the LHC's files."""
    if plan.lhc:
        yield _SEQUENCE, functools.partial(_measure, plan, plan.lhc)


def table(rows: Rows) -> str:
    """Return the section's table."""
    times = {name: row["seconds"] for name, row in rows.items()}
    return format_table(
        f"Seconds, on one core of {common(rows, 'hardware')}:",
        ["Sequence", common(rows, "peer"), "sixlane", "Times faster"],
        [
            [
                f"`{name}`",
                typical(each["xsuite"], 1),
                typical(each["sixlane"], 1),
                speed_up(each["xsuite"], each["sixlane"]),
            ]
            for name, each in times.items()
        ],
    )
