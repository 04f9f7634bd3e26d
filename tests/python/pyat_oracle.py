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
    actual = sl.particles_to_pyat(track(line or sl.from_pyat(ring), start, turns))
    errors = np.abs(actual - expected).max(axis=1) / np.abs(expected).max(axis=1)
    assert (errors < tolerance).all(), errors


@functools.cache
def shipped(name):
    with warnings.catch_warnings(record=True):
        return at.load_lattice(str(MACHINES / name))
