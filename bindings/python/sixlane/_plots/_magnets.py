"""The magnets of a table that has their strengths, and how every plot shows each kind."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._ffi._table import Table

# The orders of a field are compared at this distance from the axis, in metres.
_RADIUS = 0.01


class Magnets(NamedTuple):
    """The magnets of one kind. Each reaches from `low` to `high`, between -1 and 1."""

    label: str
    colour: str
    rows: NDArray[np.intp]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def magnets_of(table: Table) -> list[Magnets]:
    """Return the kinds that a table has, in the order in which they are drawn.

    A multipole counts as its strongest order. It stands above the axis if that strength is
    positive, and below if it is negative.
    """
    if "k1l" not in table:
        return []
    fields = np.abs([table.k1l, table.k1sl, table.k2l * _RADIUS / 2, table.k3l * _RADIUS**2 / 6])
    bends = table.angle != 0
    strongest = np.where(fields.any(axis=0) & ~bends, fields.argmax(axis=0), -1)
    kinds = (
        ("Bend", "#56b4e9", bends, 0.45, None),
        ("Solenoid", "#999999", table.ksi != 0, 0.6, None),
        ("Quadrupole", "#d55e00", strongest == 0, 1.0, table.k1l),
        ("Skew quadrupole", "#cc79a7", strongest == 1, 0.85, table.k1sl),
        ("Sextupole", "#009e73", strongest == 2, 0.7, table.k2l),
        ("Octupole", "#5d3a9b", strongest == 3, 0.55, table.k3l),
        ("Cavity", "#e6b800", table.voltage != 0, 0.8, None),
    )
    found = []
    for label, colour, chosen, height, strengths in kinds:
        if (rows := np.flatnonzero(chosen[:-1])).size:
            high = height * (np.ones(rows.size) if strengths is None else np.sign(strengths[rows]))
            low = -high if strengths is None else np.zeros(rows.size)
            found.append(Magnets(label, colour, rows, low, high))
    return found


def outline_width(count: int) -> float:
    """Return the width, in points, of an outline that shows thin magnets and hides no others."""
    return float(np.clip(25 / np.sqrt(count), 0.25, 1.5))
