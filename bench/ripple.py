"""Measures what time dependence costs: ripple on every quadrupole of a lattice.

It needs only NumPy and sixlane, and runs on any device.
"""

import argparse
import time
from pathlib import Path
from statistics import median

import sixlane as sl
from report import device_name, lattice_name, print_header, print_row
from sixlane._tracking._timing import core_beam, time_job

CPU_COUNTS = [1024, 32]
GPU_COUNTS = [1_000_000, 20_480]


def add_ripple(line: sl.Elements) -> int:
    """Drive each quadrupole with three mains harmonics and noise; return how many there are."""
    targets: dict[str, dict[str, None]] = {"knl[1]": {}, "k1": {}}
    for element in line:
        values = element.to_dict()
        if values.get("k1"):
            targets["k1"][str(element.name)] = None
        elif any(values.get("knl", [])[1:2]):
            targets["knl[1]"][str(element.name)] = None
    for attribute, names in targets.items():
        if names:
            drive = sl.Drive(targets=",".join(names), attribute=attribute, mode="relative")
            drive.amplitudes, drive.tunes = [1e-6, 5e-7, 2e-7], [0.00445, 0.0267, 0.0534]
            drive.noise = 1e-8
            line.append(drive)
    return sum(map(len, targets.values()))


def seconds_per_turn(job: sl.TrackJob, turns: int, *, on_host: bool) -> float:
    """Time whole track calls, so that the host's share counts. On the host, take processor time."""
    clock = time.process_time if on_host else time.perf_counter
    start = clock()
    job.track(turns)
    elapsed = clock() - start
    if (job.particle_sets[0].read("state") <= 0).any():
        raise SystemExit("particles were lost, so the time does not count")
    return elapsed / turns


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattices", nargs="+", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--counts", nargs="+", type=int, help="numbers of particles")
    parser.add_argument("--seconds", type=float, default=0.5, help="length of one run")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    controller = sl.Controller(arguments.device, threads=1)
    on_host = controller.devices.kind[0] == "cpu"
    print_header(
        f"On {device_name(arguments.device)}, nanoseconds per particle per turn; "
        f"medians of {arguments.repeats} pairs:",
        ["Lattice", "Driven elements", "Particles", "Steady", "With ripple", "Cost"],
    )
    for path in arguments.lattices:
        steady = sl.Elements.load(path)
        rippling = steady.copy()
        driven = add_ripple(rippling)
        for count in arguments.counts or (CPU_COUNTS if on_host else GPU_COUNTS):
            jobs = [
                sl.TrackJob(line, core_beam(line.reference, count), controller)
                for line in (steady, rippling)
            ]
            turns = max(time_job(job, seconds=arguments.seconds).turns for job in jobs)
            pairs = [
                [seconds_per_turn(job, turns, on_host=on_host) * 1e9 / count for job in jobs]
                for _ in range(arguments.repeats)
            ]
            print_row(
                f"`{lattice_name(path)}`",
                f"{driven:,}",
                f"{count:,}",
                *(f"{median(times):,.2f}" for times in zip(*pairs, strict=True)),
                f"{median(after / before - 1 for before, after in pairs):.1%}",
            )


if __name__ == "__main__":
    main()
