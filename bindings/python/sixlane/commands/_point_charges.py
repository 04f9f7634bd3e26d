"""Reads the charges, and makes up the box and the seeds for `fieldlines`."""

import numpy as np
from numpy.typing import NDArray

import sixlane as sl

Points = NDArray[np.float64]

_GOLDEN_TURN = (3 - 5**0.5) / 2


def read_points(path: str, *further: str) -> Points:
    """Return a row of x, y, z and any further columns for each point of a table."""
    table = sl.Table.load_csv(path, ["x", "y", "z", *further], optional=["z"])
    return np.column_stack(list(table.values()))


def box_around(points: Points) -> tuple[Points, Points]:
    """Return corners that leave a margin as wide as the points' spread, or 1 m around one point."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = (high - low).max() or 1.0
    return low - margin, high + margin


def seeds_around(charges: sl.PointCharges, count: int, radius: float, view: str) -> list[Points]:
    """Share out seeds by size of charge, and return those of the positive and the negative ones.

    They lie on circles if all the charges are in one plane of the view, and otherwise on spheres.
    """
    sizes = np.abs(charges.charges)
    ends = np.rint(count * sizes.cumsum() / sizes.sum()).astype(int)
    shares = np.diff(ends, prepend=0)
    owners = np.repeat(np.arange(len(shares)), shares)
    fractions = (ends[owners] - np.arange(len(owners)) - 0.5) / shares[owners]
    axes = sorted(range(3), key=lambda axis: "xyz"[axis] not in view)
    if view != "3d" and not np.ptp(charges.positions[:, axes[2]]):
        angles, heights = 2 * np.pi * fractions, np.zeros(len(owners))
    else:
        angles, heights = 2 * np.pi * _GOLDEN_TURN * np.arange(len(owners)), 2 * fractions - 1
    widths = np.sqrt(1 - heights**2)
    seeds = charges.positions[owners]
    seeds[:, axes] += radius * np.transpose(
        [widths * np.cos(angles), widths * np.sin(angles), heights]
    )
    return [seeds[sign * charges.charges[owners] > 0] for sign in (1, -1)]
