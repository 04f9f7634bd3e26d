"""Measures sixlane's speed, thread scaling, start-up time and memory, as Markdown tables.

It needs only NumPy and sixlane, and runs on any device.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import sixlane as sl
from report import device_name, lattice_name, print_header, print_row, processor_name
from sixlane._timing import core_beam, time_job, time_turns

CPU_COUNTS = [8192]
GPU_COUNTS = [1_100_000, 20_480]
MEMORY_COUNTS = (500_000, 1_500_000)


def time_per_particle_turn(job: sl.TrackJob, turns: int) -> float:
    """Return the seconds per particle per turn of a run, which every particle must survive."""
    timing = time_turns(job, turns)
    if timing.survivors < len(job.particle_sets[0]):
        raise SystemExit("particles were lost, so the time does not count")
    return timing.seconds_per_particle_turn


def measure_speed(arguments: argparse.Namespace) -> None:
    """Print the time per particle per turn, on one thread if the device is the host's CPU."""
    controller = sl.Controller(arguments.device, threads=1)
    controller.particles_per_thread = arguments.ways
    counts = arguments.counts or (CPU_COUNTS if controller.devices.kind[0] == "cpu" else GPU_COUNTS)
    threads = ", on one thread" if controller.devices.id[0].startswith("cpu") else ""
    print_header(
        f"Nanoseconds per particle per turn{threads}, over {arguments.repeats} runs:",
        ["Lattice", "Particles", "Median", "Best"],
    )
    for path in arguments.lattices:
        line = sl.Elements.load(path)
        for count in counts:
            job = sl.TrackJob(line, core_beam(line.reference, count), controller)
            turns = time_job(job, seconds=arguments.seconds).turns
            times = [time_per_particle_turn(job, turns) * 1e9 for _ in range(arguments.repeats)]
            print_row(
                f"`{lattice_name(path)}`",
                f"{count:,}",
                f"{median(times):,.2f}",
                f"{min(times):,.2f}",
            )


def measure_threads(arguments: argparse.Namespace) -> None:
    """Print the CPU's speed-up over one thread. Each run is paired with one on one thread."""
    controller = sl.Controller("cpu")
    cpus = int(controller.devices.compute_units[0])
    thread_counts = sorted({2**power for power in range(1, cpus.bit_length())} | {cpus})
    print_header(
        f"Threads on `{controller.devices.id[0]}`, of {cpus} logical CPUs; "
        f"medians of {arguments.repeats} pairs:",
        ["Lattice", "Threads", "Speed-up", "Efficiency"],
    )
    for path in arguments.lattices:
        line = sl.Elements.load(path)
        job = sl.TrackJob(line, core_beam(line.reference, 4096 * cpus), controller, threads=1)
        turns = time_job(job, seconds=arguments.seconds).turns
        for threads in thread_counts:
            ratios = []
            for _ in range(arguments.repeats):
                controller.threads = 1
                alone = time_per_particle_turn(job, turns)
                controller.threads = threads
                ratios.append(alone / time_per_particle_turn(job, turns * threads))
            gain = median(ratios)
            print_row(
                f"`{lattice_name(path)}`", str(threads), f"{gain:.2f}", f"{gain / threads:.0%}"
            )


def time_first_turn(lattice: Path, device: str, folder: Path) -> float:
    """Return the seconds that the command takes for one turn, with kernels cached in `folder`."""
    particles = folder / "in.csv"
    particles.write_text("x\n" + "1e-5\n" * 32)
    command = [sys.executable, "-m", "sixlane", "track", str(lattice.resolve()), "--turns", "1"]
    command += ["--particles", str(particles), "--device", device, "-o", str(folder / "out.csv")]
    caches = dict.fromkeys(["CUDA_CACHE_PATH", "POCL_CACHE_DIR", "XDG_CACHE_HOME"], str(folder))
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | caches, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure_start_up(arguments: argparse.Namespace) -> None:
    """Print the time of the whole command for one turn, with an empty and a filled kernel cache."""
    print_header(
        f"Seconds for `sixlane track`, of 32 particles for 1 turn; median of {arguments.repeats}:",
        ["Lattice", "Cold kernel cache", "Warm kernel cache"],
    )
    for path in arguments.lattices:
        cold, warm = [], []
        for _ in range(arguments.repeats):
            with tempfile.TemporaryDirectory() as folder:
                cold.append(time_first_turn(path, arguments.device, Path(folder)))
                warm.append(time_first_turn(path, arguments.device, Path(folder)))
        print_row(f"`{lattice_name(path)}`", f"{median(cold):.2f}", f"{median(warm):.2f}")


def resident_bytes() -> int:
    """Return the memory that this process holds now."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def memory_of_job(device: str, count: int) -> list[int]:
    """Return the memory that a job adds to this process, after 1 turn and after 1,000 more."""
    line = sl.Elements([sl.Drift(length=1.0), sl.Multipole(knl=[0, 0.1])], sl.Reference(1e9))
    controller = sl.Controller(device)
    sl.TrackJob(line, sl.Particles(line.reference, count=1), controller).track(1)
    before = resident_bytes()
    beam = sl.Particles(line.reference, count)
    # Pages that were never written would not count as resident.
    for field in sl.particle_fields().rows():
        if field["kind"] != "derived":
            beam[field["name"]] += 0
    job = sl.TrackJob(line, beam, controller)
    added = []
    for turns in (1, 1000):
        job.track(turns)
        added.append(resident_bytes() - before)
    return added


def measure_memory(arguments: argparse.Namespace) -> None:
    """Print the host memory per particle: the slope between two sizes, each in a new process."""
    sizes = []
    for count in MEMORY_COUNTS:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            sizes.append(process.submit(memory_of_job, arguments.device, count).result())
    extra_particles = MEMORY_COUNTS[1] - MEMORY_COUNTS[0]
    print_header("Bytes of host memory per particle:", ["After 1 turn", "After 1,001 turns"])
    print_row(*(f"{(many - few) / extra_particles:.0f}" for few, many in zip(*sizes, strict=True)))


MEASUREMENTS = {
    "speed": measure_speed,
    "threads": measure_threads,
    "start-up": measure_start_up,
    "memory": measure_memory,
}


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattices", nargs="+", type=Path, metavar="LATTICE")
    parser.add_argument("--device", default="cpu", help="the device (default: cpu)")
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=list(MEASUREMENTS))
    parser.add_argument(
        "--counts",
        nargs="+",
        type=int,
        help=f"particles for the speed (default: {CPU_COUNTS} on a CPU, {GPU_COUNTS} on a GPU)",
    )
    parser.add_argument("--ways", type=int, default=0, help="particles_per_thread (default: 0)")
    parser.add_argument("--repeats", type=int, default=5, help="runs for each figure (default: 5)")
    parser.add_argument("--seconds", type=float, default=1.0, help="length of a run (default: 1)")
    arguments = parser.parse_args()

    print(f"sixlane {sl.version()} on {device_name(arguments.device)}; host {processor_name()}.")
    for name in arguments.only:
        MEASUREMENTS[name](arguments)


if __name__ == "__main__":
    try:
        main()
    except sl.Error as error:
        raise SystemExit(str(error)) from None
