"""Builds the example ring, a small proton synchrotron of FODO cells, and saves it as ring.json."""

import math
import sys
from pathlib import Path

import sixlane as sl

SPEED_OF_LIGHT = 299_792_458.0

CELLS = 12
HALF_CELL_LENGTH = 5.0
BEND_LENGTH = 2.0
BEND_ANGLE = math.pi / CELLS
HARMONIC = 8

# Integrated strengths, for tunes of 3.28 and 3.19 and chromaticities of -1.
QUADRUPOLES = {"f": 0.2989, "d": -0.2663}
SEXTUPOLES = {"f": 0.0743, "d": -0.1521}


def drift(length: float) -> sl.Element:
    """Return Xsuite's paraxial drift, which is of the same order as the thin bends."""
    return sl.Drift(length=length, model="adaptive")


def half_cell(cell: int, family: str) -> list[sl.Element]:
    """Return a quadrupole, its sextupole and aperture, and the bend that follows them."""
    suffix = f"{family}.{cell}"
    gap = (HALF_CELL_LENGTH - BEND_LENGTH) / 2
    edge = {"k": BEND_ANGLE / BEND_LENGTH, "e1": BEND_ANGLE / 2, "hgap": 0.03, "fint": 0.5}
    return [
        sl.LimitEllipse(name=f"pipe{suffix}", a=0.06, b=0.04),
        sl.Multipole(name=f"q{suffix}", knl=[0, QUADRUPOLES[family]]),
        sl.Multipole(name=f"s{suffix}", knl=[0, 0, SEXTUPOLES[family]]),
        drift(gap),
        sl.DipoleEdge(name=f"b{suffix}.entry", side="entry", **edge),
        drift(BEND_LENGTH / 2),
        sl.Multipole(name=f"b{suffix}", knl=[BEND_ANGLE], hxl=BEND_ANGLE, length=BEND_LENGTH),
        drift(BEND_LENGTH / 2),
        sl.DipoleEdge(name=f"b{suffix}.exit", side="exit", **edge),
        drift(gap),
    ]


def make_ring() -> sl.Elements:
    """Return the ring, for protons of 1 GeV."""
    reference = sl.Reference.from_kinetic_energy(1e9)
    ring = sl.Elements([sl.Marker(name="start")], reference)
    for cell in range(1, CELLS + 1):
        ring.extend(half_cell(cell, "f") + half_cell(cell, "d"))

    collimator = sl.LimitRect(min_x=-0.04, max_x=0.04, min_y=-0.015, max_y=0.015)
    ring.insert(f"pipef.{CELLS // 2 + 1}", collimator, "collimator")

    # The ring runs below transition, where the stable phase is zero.
    revolution_frequency = reference.beta0 * SPEED_OF_LIGHT / (2 * CELLS * HALF_CELL_LENGTH)
    ring.append(sl.Cavity(voltage=200e3, frequency=HARMONIC * revolution_frequency), "rf")
    return ring


if __name__ == "__main__":
    make_ring().save(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("ring.json"))
