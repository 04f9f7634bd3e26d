"""Builds lattices in pyAT, and tracks them there and here. Without pyAT, it skips its users."""

import functools
import warnings
from importlib import resources

import numpy as np
import pytest

import sixlane as sl

at = pytest.importorskip("at")

MACHINES = resources.files("machine_data")

SMALL = (5e-4, 2e-5, 2e-4, 2e-5, 3e-3, 1e-2)
LARGE = (1e-2, 5e-3, 1e-2, 5e-3, 3e-2, 5e-2)


def vectors(sizes, count=24, seed=0):
    return np.asfortranarray(
        np.random.default_rng(seed).uniform(-1, 1, (count, 6)).T * np.c_[list(sizes)]
    )


def lattice(*elements, **properties):
    return at.Lattice(list(elements), **{"energy": 3e9, "periodicity": 1} | properties)


def element(method, length=0.0, name="e", **attributes):
    """A bare element, to which no class adds defaults."""
    return at.Element(name, Length=length, PassMethod=method, **attributes)


def track(line, start, turns=1, device="cpu"):
    beam = sl.particles_from_pyat(line.reference, start)
    sl.TrackJob(line, beam, device).track(turns, progress=False)
    return beam


def track_in_pyat(ring, start, turns=1):
    end = start.copy(order="F")
    ring.track(end, turns, refpts=None, in_place=True)
    return end


def assert_tracks_alike(ring, start, tolerance, turns=1, line=None):
    expected = track_in_pyat(ring, start, turns)
    assert np.isfinite(expected).all()
    actual = sl.particles_to_pyat(track(line or sl.from_pyat(ring, periods=1), start, turns))
    errors = np.abs(actual - expected).max(axis=1) / np.abs(expected).max(axis=1)
    assert (errors < tolerance).all(), errors


@functools.cache
def shipped(name):
    with warnings.catch_warnings(record=True):
        return at.load_lattice(str(MACHINES / name))


def small_ring(**properties):
    """One of the eight cells of a 1 GeV ring, saved in 4-D, with the RF on its 64th harmonic."""
    drift = at.Drift("D", 0.4)
    bend = at.Dipole("B", 1.2, np.pi / 8, EntranceAngle=np.pi / 16, ExitAngle=np.pi / 16)
    quadrupoles = at.Quadrupole("QF", 0.3, 2.3), at.Quadrupole("QD", 0.3, -1.7)
    cavity = at.RFCavity("RF", 0, 5e4, 1.0, 8, 1e9, PassMethod="IdentityPass")
    cell = [cavity, quadrupoles[0], at.Sextupole("SF", 0.1, 3.0), drift, bend, drift]
    cell += [quadrupoles[1], drift, bend, drift]
    ring = lattice(*cell, **{"energy": 1e9, "periodicity": 8} | properties)
    cavity.Frequency = 8 * at.clight / ring.cell_length
    return ring
