"""Times many error seeds of a lattice in one job, against one lattice with as many particles.

It needs only NumPy and sixlane, and runs on any device.
"""

import argparse
import resource
import time
from pathlib import Path
from statistics import median

import numpy as np

import sixlane as sl
from report import device_name, lattice_name, print_header, print_row
from sixlane._tracking._timing import core_beam, time_job

LOWEST_ERROR = 2  # Lower orders would move the orbit and the tunes.


def error_seeds(ring: sl.Elements, count: int) -> list[sl.Elements]:
    """Return copies of a ring, each with its own 1% errors in every nonlinear multipole."""
    strengths = {}
    for element in ring:
        knl = np.array(element.to_dict().get("knl", []))
        if knl[LOWEST_ERROR:].any():
            strengths[str(element.name)] = knl
    if not strengths:
        raise SystemExit("the lattice has no nonlinear multipoles to give errors to")
    lines = [ring.copy() for _ in range(count)]
    for seed, line in enumerate(lines):
        random = np.random.default_rng(seed)
        for name, knl in strengths.items():
            errors = random.normal(0, 0.01, len(knl))
            errors[:LOWEST_ERROR] = 0
            line[name].knl = knl * (1 + errors)
    return lines


def peak_megabytes() -> float:
    """Return the most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def repeated(ring: sl.Elements, count: int, copies: int, variants: int) -> sl.Particles:
    """Return a small beam several times over, with the copies dealt out to the variants."""
    beam = core_beam(ring.reference, count)
    whole = sl.Particles(ring.reference, variant=np.repeat(np.arange(copies) % variants, count))
    for field in "x", "px", "y", "py", "zeta", "delta":
        whole[field] = np.tile(beam.read(field), copies)
    return whole


def check_bits(job: sl.TrackJob, count: int) -> None:
    """Track one turn, and require distinct results, of which the last is that of its line alone."""
    alone = repeated(job.elements, count, 1, 1)
    sl.TrackJob(job.variants[-1], alone, job.controller).track()
    job.track()
    x = job.particle_sets[0].read("x").reshape(len(job.variants), -1)
    if not np.array_equal(x[-1], alone.read("x")) or len(np.unique(x, axis=0)) != len(x):
        raise SystemExit("the variants do not give their own results")


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattice", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seeds", type=int, default=60)
    parser.add_argument("--counts", nargs="+", type=int, default=[2048], help="particles a seed")
    parser.add_argument("--seconds", type=float, default=0.5, help="length of one run")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    controller = sl.Controller(arguments.device)
    clock = time.process_time if controller.devices.kind[0] == "cpu" else time.perf_counter
    ring, seeds = sl.Elements.load(arguments.lattice), arguments.seeds
    lines = error_seeds(ring, seeds)
    with_lines = peak_megabytes()
    start = time.process_time()
    sl.TrackJob(lines, device=controller)
    print(
        f"Lowering {seeds} seeds of `{lattice_name(arguments.lattice)}` takes "
        f"{time.process_time() - start:.2f} s, and raises the peak memory from {with_lines:.0f} to "
        f"{peak_megabytes():.0f} MiB.\n"
    )

    print_header(
        f"On {device_name(arguments.device)}, milliseconds a turn; "
        f"medians of {arguments.repeats} pairs:",
        ["Seeds", "Particles each", "One lattice", "Ensemble", "Ratio", "Seed by seed"],
    )
    for count in arguments.counts:
        job = sl.TrackJob(lines, repeated(ring, count, seeds, seeds), controller)
        check_bits(job, count)
        jobs = [sl.TrackJob(lines[0], repeated(ring, count, seeds, 1), controller), job]
        jobs.append(sl.TrackJob(lines[0], repeated(ring, count, 1, 1), controller))
        turns = min(time_job(one, seconds=arguments.seconds).turns for one in jobs)
        times = np.empty((arguments.repeats, len(jobs)))
        for repeat, column in np.ndindex(times.shape):
            start = clock()
            jobs[column].track(turns)
            times[repeat, column] = (clock() - start) * 1e3 / turns
        if any((one.particle_sets[0].read("state") <= 0).any() for one in jobs):
            raise SystemExit("particles were lost, so the time does not count")
        single, ensemble, one_seed = np.median(times, axis=0)
        print_row(
            f"{seeds}",
            f"{count:,}",
            f"{single:.2f}",
            f"{ensemble:.2f}",
            f"{median(times[:, 1] / times[:, 0]):.3f}",
            f"{seeds * one_seed:.1f}",
        )


if __name__ == "__main__":
    main()
