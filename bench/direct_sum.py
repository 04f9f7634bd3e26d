"""Times the direct sum and field lines, and prints Markdown tables.

A time is the median of whole calls from Python, with their copies, after one that builds the
kernel. Each form of the kernel is checked against the CPU's double precision at some places.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np

import sixlane as sl
from report import device_name, print_header, print_row

CHECKED_PLACES = 256
EVALUATIONS_PER_STEP = 4


def median_seconds(call: Callable[[], object], repeats: int) -> float:
    """Return the time of a call, which has been made before."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--count", type=int, help="N and M (default: 1e5 on a GPU, or else 2e4)")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    controller = sl.Controller(arguments.device, threads=arguments.threads)
    is_gpu = controller.devices.kind[0] == "gpu"
    count = arguments.count or (100_000 if is_gpu else 20_000)

    random = np.random.default_rng(1)
    positions, places = random.normal(size=(2, count, 3))
    values = random.uniform(0.5, 1.5, count)
    expected = sl.PointCharges(positions, values).field_at(places[-CHECKED_PLACES:]).field
    charges = sl.PointCharges(positions, values, controller)

    forms = [(False, 0, 0), (True, 0, 0)]
    if is_gpu:
        forms += [(False, 64, 1), (False, 256, 1), (False, 128, 2), (True, 128, 2)]
    title = f"Direct sum on {device_name(arguments.device)}, N = M = {count:,}"
    print_header(title, ("Precision", "Block", "Width", "ms", "Pairs a second", "Off the CPU by"))
    for single, block, width in forms:
        charges.single_precision, charges.block_size, charges.vector_width = single, block, width
        error = np.abs(charges.field_at(places).field[-CHECKED_PLACES:] - expected).max()
        if error and not single:
            raise SystemExit("double precision did not give the CPU's bits")
        seconds = median_seconds(partial(charges.field_at, places), arguments.repeats)
        print_row(
            "single" if single else "double",
            str(block or "default"),
            str(width or "default"),
            f"{1e3 * seconds:.1f}",
            f"{count**2 / seconds:.3g}",
            f"{error / np.abs(expected).max():.1g}",
        )

    sources, seeds = positions[: count // 10], places[: count // (3 if is_gpu else 100)]
    charges = sl.PointCharges(sources, values[: len(sources)], controller)
    trace = partial(charges.trace_lines, seeds, -8, 8)
    points = len(trace().points)
    seconds = median_seconds(trace, 1)
    print_header("Field lines", ("Charges", "Lines", "Points", "ms", "Useful pairs a second"))
    rate = EVALUATIONS_PER_STEP * points * len(sources) / seconds
    cells = (f"{number:,}" for number in (len(sources), len(seeds), points))
    print_row(*cells, f"{1e3 * seconds:.0f}", f"{rate:.3g}")


if __name__ == "__main__":
    main()
