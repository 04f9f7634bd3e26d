"""Times a particle-in-cell kick against Xfields', and prints a Markdown table.

Both codes kick the same Gaussian bunch on the same grid, set-up excluded, and take turns. Our time
is that of whole turns of a line that holds only the kick; theirs is of the element's own track().
The last column is the largest difference between their first kicks, over the largest kick.
"""

import argparse
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
import xfields as xf
import xobjects as xo
import xtrack as xt

import sixlane as sl
from report import device_name, print_header, print_row

SOLVERS = ("FFTSolver3D", "FFTSolver2p5D")
REFERENCE = sl.Reference(p0c=26e9)
SIGMAS = {"x": 3e-3, "y": 2e-3, "zeta": 0.3}
MOMENTA = ("px", "py", "delta")
REACH = 6.0
INTENSITY = 1e11
# Xfields has no field at the outermost nodes, so the bunch keeps clear of them.
CUT = 5.0


def gaussian_bunch(count: int) -> dict[str, Any]:
    """Return the fields of a bunch that has no momenta."""
    random = np.random.default_rng(1)
    bunch = {
        name: sigma * random.standard_normal(count).clip(-CUT, CUT)
        for name, sigma in SIGMAS.items()
    }
    return bunch | {"weight": np.full(count, INTENSITY / count)}


def seconds_each(kick: Callable[[int], None], kicks: int) -> float:
    """Return the time of one of several kicks in a row."""
    start = time.perf_counter()
    kick(kicks)
    return (time.perf_counter() - start) / kicks


def compare(arguments: argparse.Namespace, context: Any, solver: str) -> None:
    """Print one row."""
    bunch = gaussian_bunch(arguments.count)
    settings: dict[str, Any] = {"length": 1.0, "solver": solver}
    for axis, nodes, sigma in zip("xyz", arguments.nodes, SIGMAS.values(), strict=True):
        settings |= {f"n{axis}": nodes, f"{axis}_range": (-REACH * sigma, REACH * sigma)}

    ours = sl.Particles(REFERENCE, **bunch)
    line = sl.Elements([sl.SpaceCharge3D(**settings)], reference=REFERENCE)
    job = sl.TrackJob(line, ours, arguments.device, threads=arguments.threads)
    species = {"p0c": REFERENCE.p0c, "mass0": REFERENCE.mass0, "q0": REFERENCE.q0}
    theirs = xt.Particles(_context=context, **species, **bunch)
    gamma0 = np.hypot(REFERENCE.p0c, REFERENCE.mass0) / REFERENCE.mass0
    frame = {"gamma0": gamma0} if solver == "FFTSolver3D" else {}
    element = xf.SpaceCharge3D(_context=context, **settings, **frame)

    def our_kicks(kicks: int) -> None:
        job.track(turns=kicks, progress=False)

    def their_kicks(kicks: int) -> None:
        for _ in range(kicks):
            element.track(theirs)
        context.synchronize()

    our_kicks(1)
    their_kicks(1)
    expected = (context.nparray_from_context_array(getattr(theirs, name)) for name in MOMENTA)
    difference = max(
        np.abs(ours.read(name) - kick).max() / np.abs(kick).max()
        for name, kick in zip(MOMENTA, expected, strict=True)
    )
    kicks = max(1, round(arguments.seconds / seconds_each(their_kicks, 1)))
    pairs = [
        (seconds_each(their_kicks, kicks), seconds_each(our_kicks, kicks))
        for _ in range(arguments.pairs)
    ]
    ratios = [slow / fast for slow, fast in pairs]
    print_row(
        f"`{solver}`",
        *(f"{median(times) * 1e3:.4g}" for times in zip(*pairs, strict=True)),
        f"{median(ratios):.1f}",
        f"{min(ratios):.1f} to {max(ratios):.1f}",
        f"{difference:.0e}",
    )


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--device", default="cpu", help="sixlane's; on a GPU, Xfields uses CuPy (default: cpu)")
    add("--threads", type=int, default=1, help="of both codes, on the CPU (default: 1)")
    add("--solvers", nargs="+", choices=SOLVERS, default=SOLVERS)
    add("--nodes", nargs=3, type=int, default=[128, 128, 64], help="(default: 128 128 64)")
    add("--count", type=int, default=1_000_000, help="particles (default: 1000000)")
    add("--pairs", type=int, default=5, help="pairs of runs (default: 5)")
    add("--seconds", type=float, default=0.3, help="length of Xfields' runs (default: 0.3)")
    return parser.parse_args()


def main() -> None:
    """Print the table."""
    arguments = parse_arguments()
    if sl.Controller(arguments.device).devices.kind[0] == "gpu":
        context, place = xo.ContextCupy(), "CuPy"
    else:
        context = xo.ContextCpu(omp_num_threads=arguments.threads if arguments.threads > 1 else 0)
        place = f"the CPU, with --threads {arguments.threads}"
    print_header(
        f"sixlane {sl.version()} on {device_name(arguments.device)}; Xfields {xf.__version__} on "
        f"{place}; {arguments.count:,} particles on {' x '.join(map(str, arguments.nodes))} nodes; "
        f"medians of {arguments.pairs} interleaved pairs, in milliseconds per kick.",
        ["Solver", "Xfields", "sixlane", "Speed-up", "Range of speed-ups", "Difference"],
    )
    for solver in arguments.solvers:
        compare(arguments, context, solver)


if __name__ == "__main__":
    try:
        main()
    except sl.Error as error:
        raise SystemExit(str(error)) from None
