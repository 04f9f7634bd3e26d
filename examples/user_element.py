"""Replaces the example ring's sextupoles by a few lines of OpenCL C, and compares the results."""

import argparse
from pathlib import Path

import numpy as np

import sixlane as sl

TURNS = 100
TOLERANCE = 1e-11
SEXTUPOLE = """
px -= chi * k2l * (x * x - y * y) / 2;
py += chi * k2l * x * y;
"""


def main() -> None:
    """Run the example."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", nargs="?", default="opencl", help="default: opencl")
    controller = sl.Controller(parser.parse_args().device)

    ring = sl.Elements.load(Path(__file__).with_name("ring.json"))
    restated = sl.Elements(reference=ring.reference)
    for element in ring:
        if str(element.name).startswith(("sf.", "sd.")):
            restated.append(sl.UserElement(source=SEXTUPOLE, parameters={"k2l": element.knl[2]}))
        else:
            restated.append(element)

    def show_centre(particles: sl.Particles, turn: int) -> None:
        print(f"Turn {turn:3}: the centre is at x = {particles.read('x').mean():+.3e} m")

    restated.append(sl.Callback(show_centre, stride=25))

    beam = sl.Particles(ring.reference, x=np.linspace(0, 5e-3, 100), y=1e-3)
    twin = beam.copy()
    sl.TrackJob(ring, beam, controller).track(TURNS)
    sl.TrackJob(restated, twin, controller).track(TURNS)
    error = np.abs(twin.x - beam.x).max() / np.abs(beam.x).max()
    print(f"Relative difference from the built-in sextupoles: {error:.1e}")
    if not error < TOLERANCE:
        raise SystemExit("the results differ")


if __name__ == "__main__":
    main()
