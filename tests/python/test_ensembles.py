"""Variants of a line, as Python offers them."""

import gc

import numpy as np
import pytest

import sixlane as sl

REFERENCE = sl.Reference(1e9)


def kicker(kick):
    return sl.Elements([sl.Multipole(ksl=[kick])])


def test_each_particle_follows_its_variant():
    lines = [kicker(0.125), kicker(0.25)]
    beam = sl.Particles(REFERENCE, variant=[2, 0, 1])
    job = sl.TrackJob(lines, beam)
    assert job.add_variant(kicker(0.5)) == 2
    gc.collect()
    job.track()
    job.variants[1][0].ksl = [0.0625]
    job.track()
    np.testing.assert_array_equal(beam.py, [1.0, 0.25, 0.3125])
    assert job.elements is lines[0]


def test_what_is_no_variant_is_refused():
    with pytest.raises(TypeError, match="Elements"):
        sl.TrackJob([kicker(0.1), "ring.json"])
    with pytest.raises(sl.ArgumentError, match="at least one line"):
        sl.TrackJob([])
    job = sl.TrackJob(kicker(0.1))
    with pytest.raises(sl.ArgumentError, match="variant 1: its line has 2 places"):
        job.add_variant(sl.Elements([sl.Marker(), sl.Marker()]))
    assert len(job.variants) == 1
