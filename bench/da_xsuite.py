"""Compares `sixlane da` with the same study in Xsuite, by the apertures and by the time taken.

Each code is a process of its own, which loads the lattice, finds its own closed orbit and optics,
lays out the grid and tracks it. sixlane also writes its table and draws its plot. Xsuite's line
goes through optimize_for_tracking(), and its particles are dealt out in shares to one process for
each core, so that no core idles when its particles are lost.
"""

import argparse
import functools
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import sixlane as sl
from report import device_name, lattice_name, print_header, print_row

SHARES_PER_CORE = 8


def parse_arguments() -> argparse.Namespace:
    """Return the grid, and where to track it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattice", type=Path)
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--angles", type=int, default=50)
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--r-max", type=float, default=30.0, help="in sigmas")
    parser.add_argument("--nemitt", type=float, default=2.5e-6, help="in both planes")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--device", default="cpu", help="sixlane's")
    parser.add_argument("--as-xsuite", type=Path, help=argparse.SUPPRESS)
    return parser.parse_args()


@functools.cache
def xsuite_study(path: Path) -> tuple[Any, Any]:
    """Return Xsuite's line and grid. Forked workers find them in the cache."""
    import xtrack as xt  # noqa: PLC0415 (its import belongs to Xsuite's time)

    grid = parse_arguments()
    saved = json.loads(path.read_bytes())
    line = xt.Line.from_dict(saved.get("line", saved), verbose=False)
    line.build_tracker()
    angles = np.pi / 2 * (np.arange(grid.angles) + 0.5) / grid.angles
    radii = grid.r_max * np.arange(1, grid.steps + 1) / grid.steps
    beam = line.build_particles(
        x_norm=np.outer(np.cos(angles), radii).ravel(),
        y_norm=np.outer(np.sin(angles), radii).ravel(),
        nemitt_x=grid.nemitt,
        nemitt_y=grid.nemitt,
    )
    line.optimize_for_tracking(verbose=False)
    return line, beam


def track_share(path: Path, turns: int, owners: NDArray[np.int64], share: int) -> Any:
    """Return the ids of one share of the particles, and the turns that they survive in Xsuite."""
    line, beam = xsuite_study(path)
    part = beam.filter(owners == share)
    line.track(part, num_turns=turns)
    return part.particle_id, part.at_turn


def run_as_xsuite(grid: argparse.Namespace) -> None:
    """Be Xsuite's process: track the saved line, and leave the result beside it."""
    os.chdir(grid.as_xsuite.parent)  # Xsuite compiles here, and would read our pyproject.toml.
    xsuite_study(grid.as_xsuite)
    count = grid.angles * grid.steps
    shares = min(SHARES_PER_CORE * grid.cores, count)
    owners = np.random.default_rng(0).permutation(count) % shares
    track = functools.partial(track_share, grid.as_xsuite, grid.turns, owners)
    survived = np.empty(count, np.int64)
    start = time.perf_counter()
    with multiprocessing.get_context("fork").Pool(grid.cores) as pool:
        for ids, turns in pool.imap_unordered(track, range(shares)):
            survived[ids] = turns
    seconds = time.perf_counter() - start
    np.savez(grid.as_xsuite.with_suffix(".npz"), survived=survived, seconds=seconds)


def time_command(*command: object) -> float:
    """Return the wall-clock seconds of a Python command."""
    start = time.perf_counter()
    quietly = os.environ | {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore::FutureWarning"}
    subprocess.run([sys.executable, *map(str, command)], check=True, stdout=sys.stderr, env=quietly)
    return time.perf_counter() - start


def run_sixlane(grid: argparse.Namespace, folder: Path) -> tuple[float, NDArray[np.int64]]:
    """Return the command's time, and its aperture along each ray, in steps."""
    passed = ("turns", "angles", "steps", "r_max", "device")
    options = [f"--{name.replace('_', '-')}={getattr(grid, name)}" for name in passed]
    options += [f"--threads={grid.cores}", "--nemitt", str(grid.nemitt), str(grid.nemitt)]
    seconds = time_command("-m", "sixlane", "da", grid.lattice, *options, "-o", folder / "da.csv")
    table = np.genfromtxt(folder / "da.csv", delimiter=",", names=True)
    apertures = table["minimum"][table["turns"] == grid.turns]
    return seconds, np.rint(apertures * grid.steps / grid.r_max).astype(np.int64)


def run_xsuite(grid: argparse.Namespace, folder: Path) -> tuple[float, float, NDArray[np.int64]]:
    """Return the whole time, that of tracking alone, and the apertures in steps."""
    # Xsuite reads the file as sixlane saves it, since it takes an omitted shift for NaN.
    sl.Elements.load(grid.lattice).save(folder / "line.json")
    seconds = time_command(*sys.argv, "--as-xsuite", folder / "line.json")
    result = np.load(folder / "line.npz")
    stable = result["survived"].reshape(grid.angles, grid.steps) >= grid.turns
    return seconds, float(result["seconds"]), stable.cumprod(axis=1).sum(axis=1)


def main() -> None:
    """Run both, and print a Markdown table."""
    grid = parse_arguments()
    if grid.as_xsuite:
        run_as_xsuite(grid)
        return
    with tempfile.TemporaryDirectory() as folder:
        our_seconds, ours = run_sixlane(grid, Path(folder))
        their_seconds, their_tracking, theirs = run_xsuite(grid, Path(folder))

    step = grid.r_max / grid.steps
    print_header(
        f"`{lattice_name(grid.lattice)}`: {grid.turns:,} turns, {grid.angles} angles, {grid.steps} "
        f"steps of {step:g} sigma, on {grid.cores} cores; sixlane on {device_name(grid.device)}",
        ["", "sixlane", "Xsuite"],
    )
    print_row("Least aperture [sigma]", *(f"{step * each.min():.4g}" for each in (ours, theirs)))
    print_row("Mean aperture [sigma]", *(f"{step * each.mean():.4g}" for each in (ours, theirs)))
    print_row("Rays with no loss", *(str((each == grid.steps).sum()) for each in (ours, theirs)))
    print_row("Whole command [s]", f"{our_seconds:.2f}", f"{their_seconds:.2f}")
    print(
        f"\nEqual at {(ours == theirs).mean():.0%} of the angles, "
        f"and within one step at {(abs(ours - theirs) <= 1).mean():.0%}.\n"
        f"The whole command is {their_seconds / our_seconds:.1f} times faster than Xsuite's, "
        f"and {their_tracking / our_seconds:.1f} times faster than its tracking alone."
    )


if __name__ == "__main__":
    main()
