"""Times sixlane against Xsuite on one core, and prints a Markdown table.

The two codes take turns, so that each pair of runs meets the same load from the rest of the
machine. The speed-up is the median of the pairs' ratios. Xsuite's line has been through
optimize_for_tracking(), set-up is excluded for both, and a lost particle ends the benchmark.
"""

import argparse
import json
import math
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import xtrack as xt

import sixlane as sl
from report import lattice_name, print_header, print_row, processor_name
from sixlane._timing import core_beam, time_job, time_turns

COORDINATES = ("x", "px", "y", "py", "zeta", "delta")


class XsuiteRun:
    """Xsuite's side of the comparison, set up and ready to time."""

    def __init__(self, line: sl.Elements, count: int, seconds: float) -> None:
        # Xsuite reads the file as sixlane saves it, since it takes an omitted shift for NaN.
        with tempfile.TemporaryDirectory() as folder:
            line.save(path := Path(folder) / "line.json")
            saved = json.loads(path.read_bytes())
        reference = line.reference
        species = {"p0c": reference.p0c, "mass0": reference.mass0, "q0": reference.q0}
        self._line = xt.Line.from_dict(saved.get("line", saved), verbose=False)
        self._line.particle_ref = xt.Particles(**species)
        self._line.build_tracker(compile=False)
        self._line.optimize_for_tracking(verbose=False)

        beam = core_beam(reference, count)
        self._beam = xt.Particles(**species, **{name: beam.read(name) for name in COORDINATES})
        self._count = count
        self._turns = 1
        self.time()  # Loads the kernel.
        self._turns = math.ceil(seconds / (self.time() * count))

    def time(self) -> float:
        """Return the seconds per particle per turn of one run."""
        start = time.perf_counter()
        self._line.track(self._beam, num_turns=self._turns)
        seconds = time.perf_counter() - start
        if (self._beam.state <= 0).any():
            raise SystemExit("Xsuite lost particles, so its time does not count")
        return seconds / (self._turns * self._count)


def time_pairs(
    xsuite: XsuiteRun, job: sl.TrackJob, seconds: float, pairs: int
) -> Iterator[tuple[float, float]]:
    """Yield Xsuite's and sixlane's seconds per particle per turn, for each pair of runs."""
    turns = time_job(job, seconds=seconds).turns
    for _ in range(pairs):
        theirs = xsuite.time()
        ours = time_turns(job, turns)
        if ours.survivors < len(job.particle_sets[0]):
            raise SystemExit("sixlane lost particles, so its time does not count")
        yield theirs, ours.seconds_per_particle_turn


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattices", nargs="+", type=Path, metavar="LATTICE")
    parser.add_argument("--devices", nargs="+", default=["cpu"], help="sixlane's (default: cpu)")
    parser.add_argument("--count", type=int, default=1024, help="particles (default: 1024)")
    parser.add_argument("--pairs", type=int, default=9, help="pairs of runs (default: 9)")
    parser.add_argument("--seconds", type=float, default=1.0, help="length of a run (default: 1)")
    return parser.parse_args()


def main() -> None:
    """Print the table."""
    arguments = parse_arguments()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print_header(
        f"One core of {processor_name()}; sixlane {sl.version()}, Xtrack {xt.__version__}; "
        f"{arguments.count:,} particles; medians of {arguments.pairs} interleaved pairs, "
        "in microseconds per particle per turn.",
        ["Lattice", "Device", "Xsuite", "sixlane", "Speed-up", "Range of speed-ups"],
    )
    for path in arguments.lattices:
        line = sl.Elements.load(path)
        xsuite = XsuiteRun(line, arguments.count, arguments.seconds)
        for device in arguments.devices:
            job = sl.TrackJob(line, core_beam(line.reference, arguments.count), device, threads=1)
            pairs = list(time_pairs(xsuite, job, arguments.seconds, arguments.pairs))
            ratios = [theirs / ours for theirs, ours in pairs]
            print_row(
                f"`{lattice_name(path)}`",
                f"`{job.controller.devices.id[0]}`",
                *(f"{median(times) * 1e6:.4g}" for times in zip(*pairs, strict=True)),
                f"{median(ratios):.1f}",
                f"{min(ratios):.1f} to {max(ratios):.1f}",
            )


if __name__ == "__main__":
    try:
        main()
    except sl.Error as error:
        raise SystemExit(str(error)) from None
