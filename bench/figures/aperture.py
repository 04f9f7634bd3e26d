"""The command `sixlane da`, against the same study in Xsuite."""

import math
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .cells import format_table
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import stopwatch

METHOD = """Each code finds its own closed orbit and optics, and tracks the same polar grid on all
cores, in one run. sixlane's time is that of the whole command `sixlane da`, with its table and
plot. Xsuite's is that of tracking alone, after `optimize_for_tracking()`."""

_PARTICLES = 2500
_TURNS = 1000


@dataclass(frozen=True)
class Grid:
    """The study. Its amplitudes are in sigmas of the same emittance in both planes."""

    angles: int
    steps: int
    turns: int
    r_max: float = 30.0
    nemitt: float = 2.5e-6


def _run_sixlane(lattice: Path, grid: Grid, cores: int, folder: str) -> tuple[float, list[int]]:
    """Return the command's time, and its aperture along each ray, in steps."""
    output = f"{folder}/da.csv"
    command = [sys.executable, "-m", "sixlane", "da", str(lattice), "-o", output, "--device=cpu"]
    command += [f"--angles={grid.angles}", f"--steps={grid.steps}", f"--turns={grid.turns}"]
    command += [f"--r-max={grid.r_max}", f"--threads={cores}", "--nemitt", *[str(grid.nemitt)] * 2]
    seconds = stopwatch(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
    table = np.atleast_1d(np.genfromtxt(output, delimiter=",", names=True))
    apertures = table["minimum"][table["turns"] == grid.turns]
    return seconds, [round(aperture * grid.steps / grid.r_max) for aperture in apertures]


def _run_xsuite(lattice: Path, grid: Grid, cores: int, folder: str) -> tuple[float, list[int]]:
    """Return the same for Xsuite. This changes the process, which must be a new one."""
    os.environ["TQDM_DISABLE"] = "1"
    from .xsuite_aperture import find_apertures  # noqa: PLC0415 (only this process needs Xsuite)

    angles = np.pi / 2 * (np.arange(grid.angles) + 0.5) / grid.angles
    radii = grid.r_max * np.arange(1, grid.steps + 1) / grid.steps
    x, y = np.outer(np.cos(angles), radii), np.outer(np.sin(angles), radii)
    return find_apertures(lattice, folder, x, y, grid.nemitt, grid.turns, cores)


def _measure(plan: Plan) -> Row:
    lattice = plan.choose("lhc_errors")
    side = math.isqrt(*plan.counts(_PARTICLES))
    grid = Grid(side, side, min(_TURNS, plan.most_turns))
    cores = len(os.sched_getaffinity(0))
    process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as folder, process:
        study = (plan.lattices[lattice], grid, cores, folder)
        our_seconds, ours = _run_sixlane(*study)
        their_seconds, theirs = process.submit(_run_xsuite, *study).result()
    differences = np.abs(np.subtract(ours, theirs))
    return {
        "hardware": f"{plan.hardware('cpu')}, {cores} cores",
        "lattice": lattice,
        "angles": grid.angles,
        "steps": grid.steps,
        "turns": grid.turns,
        "seconds": our_seconds,
        "speed_up": their_seconds / our_seconds,
        "equal": np.mean(differences == 0),
        "within_a_step": np.mean(differences <= 1),
        "apertures": {"sixlane": ours, "xsuite": theirs},
    }


def rows(plan: Plan) -> Measurements:
    """Give the CPU's row."""
    yield "cpu", partial(_measure, plan)


def table(rows: Rows) -> str:
    """Return the section's table."""
    row = rows["cpu"]
    return format_table(
        f"{row['turns']:,} turns of `{row['lattice']}`, at {row['angles']} angles and "
        f"{row['steps']} amplitudes:",
        ["Device", "sixlane", "Times faster", "Angles with equal apertures", "Within one step"],
        [
            [
                row["hardware"],
                f"{row['seconds']:.1f} s",
                f"{row['speed_up']:.0f}",
                f"{row['equal']:.0%}",
                f"{row['within_a_step']:.0%}",
            ]
        ],
    )
