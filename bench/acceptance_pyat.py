"""Compares the momentum acceptance and the Touschek lifetime with pyAT's, on one of its rings."""

import argparse
import time
from importlib.resources import files
from typing import Any

import at
import numpy as np

import sixlane as sl
from report import device_name, print_header, print_row

CURRENT = 2e-3  # Of one bunch, in amperes.
GEMITT_Y = 1e-11
OFFSET = 1e-9
TOLERANCE = 0.02
ELEMENTARY_CHARGE = 1.602176634e-19


def load_ring(name: str) -> Any:
    """Return a ring of pyAT's, with RF and radiation."""
    ring = at.load_lattice(str(files("machine_data") / name))
    ring.enable_6d()
    ring.set_rf_frequency()
    ring.set_cavity_phase()
    return ring


def scan_with_pyat(ring: Any, place: int, deltas: Any, turns: int) -> float:
    """Return the last of the deltas before the first that pyAT's tracking loses."""
    _, orbit = ring.find_orbit(refpts=place)
    particles = np.asfortranarray(np.repeat(orbit.T, len(deltas), axis=1))
    particles[[0, 2]] += OFFSET
    particles[4] += deltas
    ring.track(particles, refpts=None, start_elem=place, in_place=True)
    ring.track(particles, refpts=None, nturns=turns, in_place=True)
    stable = np.isfinite(particles).all(axis=0).cumprod().sum()
    return float(deltas[stable - 1]) if stable else 0.0


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ring", default="hmba.mat", help="a file of pyAT's machine_data")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--turns", type=int, default=60, help="passes through the lattice")
    parser.add_argument("--points", type=int, default=0, help="start points; 0 is all")
    parser.add_argument("--steps", type=int, default=50, help="pyAT searches to the same step")
    arguments = parser.parse_args()

    ring = load_ring(arguments.ring)
    study = sl.Study("acceptance", sl.from_pyat(ring), turns=arguments.turns, offset=OFFSET)
    study["points"], study["steps"], study["rounds"] = arguments.points, arguments.steps, 1
    study["population"] = CURRENT / ring.revolution_frequency / ELEMENTARY_CHARGE
    study["gemitt_y"] = GEMITT_Y
    controller = sl.Controller(arguments.device, threads=1)
    clock = time.process_time if controller.devices.kind[0] == "cpu" else time.perf_counter
    start = clock()
    ours = study.run(controller, progress=False)
    our_seconds = clock() - start

    start = time.process_time()
    lifetime, limits, places = ring.get_lifetime(
        GEMITT_Y,
        CURRENT,
        refpts=ours.at_element.astype(np.uint32),
        nturns=arguments.turns,
        resolution=ours.resolution,
        amplitude=ours.delta_max,
    )
    their_seconds = time.process_time() - start
    theirs = limits[np.searchsorted(places, ours.at_element)]
    differences = np.abs(np.stack([ours.negative[0], ours.positive[0]], axis=1) / theirs - 1)

    print_header(
        f"`{arguments.ring}`, {len(ours.s)} points, {arguments.turns} turns, "
        f"on {device_name(arguments.device)}:",
        ["", "sixlane", "pyAT"],
    )
    for column, side in enumerate(("negative", "positive")):
        print_row(
            f"Mean {side} limit", f"{ours[side].mean():.4%}", f"{theirs[:, column].mean():.4%}"
        )
    print_row("Lifetime in hours", f"{ours.lifetime[0] / 3600:.3f}", f"{lifetime / 3600:.3f}")
    print_row("Seconds", f"{our_seconds:.2f}", f"{their_seconds:.2f}")
    agreeing = (differences < TOLERANCE).sum()
    print(f"\n{agreeing} of {differences.size} limits agree within {TOLERANCE:.0%}.")
    print(f"The largest difference is {differences.max():.2%}.")

    grid = ours.resolution * np.arange(1, arguments.steps + 1)
    equal = sum(
        abs(scan_with_pyat(ring, int(place), sign * grid, arguments.turns) - limit) < 1e-12
        for sign, side in ((-1, ours.negative[0]), (1, ours.positive[0]))
        for place, limit in zip(ours.at_element, side, strict=True)
    )
    print(f"Where pyAT tracks our own grid, and does not search, {equal} limits are equal.")


if __name__ == "__main__":
    main()
