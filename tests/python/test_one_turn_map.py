"""A LineSegmentMap that is made from a ring's optics."""

from importlib.resources import files

import numpy as np
import pytest

import sixlane as sl
from scattering_rings import ELECTRONS, FAST_PROTONS, SLOW_PROTONS, fodo_ring

LINEAR = ("qx", "qy", "dqx", "dqy", "slip_factor", "length", "betx", "alfx", "bety", "alfy", "dx")


def assert_same_optics(ours, theirs, names, tolerance):
    for name in names:
        actual, expected = (np.ravel(table[name])[0] for table in (ours, theirs))
        assert actual == pytest.approx(expected, tolerance), name


@pytest.mark.parametrize("start", [None, 7])
def test_the_map_has_the_linear_optics(start):
    ring = fodo_ring(SLOW_PROTONS, bump=0.1)
    ring.append(sl.Multipole(knl=[1e-6]))
    twiss = ring.one_turn_map(start=start).twiss()
    assert_same_optics(twiss, ring.twiss(start=start), (*LINEAR, "dy", "x", "px"), 1e-5)


def test_the_map_follows_a_particle_through_a_double_rf_system():
    ring = fodo_ring(FAST_PROTONS, voltage=4e5)
    ring.insert(40, sl.Cavity(voltage=2e5, harmonic=20, lag=160))
    ring.insert(80, sl.Cavity(voltage=1e5, harmonic=60, lag=30))
    beams = [sl.Particles(ring.reference, zeta=[-1.0, 0.2, 1.0]) for _ in range(2)]
    for line, beam in zip((ring, ring.one_turn_map()), beams, strict=True):
        sl.TrackJob(line, beam).track(300)
    np.testing.assert_allclose(beams[1].zeta, beams[0].zeta, atol=0.02)
    assert np.abs(beams[0].zeta - [-1.0, 0.2, 1.0]).min() > 0.1
    assert ring.one_turn_map("4d")["one_turn"].frequency_rf.size == 0


def test_the_map_has_the_radiation():
    ring = fodo_ring(ELECTRONS, voltage=1e4, bump=0.05)
    ring.configure_radiation("mean")
    names = ("qs", "zeta", "bucket_height", "eq_gemitt_x", "eq_gemitt_y", "eq_sigma_delta")
    names += ("eq_sigma_zeta", "damping_time_x", "damping_time_y", "damping_time_zeta")
    assert_same_optics(ring.one_turn_map().twiss("6d"), ring.twiss("6d"), names, 5e-3)


def test_the_map_of_a_pyat_ring():
    at = pytest.importorskip("at")
    lattice = at.load_lattice(str(files("machine_data") / "hmba.mat")).enable_6d(copy=True)
    ring = sl.from_pyat(lattice)
    names = ("qx", "qs", "zeta", "bucket_height", "eq_gemitt_x", "eq_sigma_zeta")
    assert_same_optics(ring.one_turn_map().twiss("6d"), ring.twiss("6d"), names, 5e-3)


def test_a_map_of_a_map_keeps_its_synchrotron_tune():
    optics = {"length": 100, "qx": 0.31, "qy": 0.22, "qs": 0.01, "bets": 300}
    ring = sl.Elements([sl.LineSegmentMap(**optics)], FAST_PROTONS)
    assert_same_optics(
        ring.one_turn_map().twiss("6d"), ring.twiss("6d"), ("qs", "slip_factor"), 1e-9
    )


def test_a_failure_changes_nothing():
    ring = fodo_ring(SLOW_PROTONS)
    line = sl.Elements([], SLOW_PROTONS)
    line.append(sl.LineSegmentMap(qx=0.1), "map")
    line.append(sl.Drift(), "drift")
    with pytest.raises(sl.NoSolutionError):
        line.take_optics("map", ring, method="6d")
    with pytest.raises(sl.ArgumentError, match="'drift' is a Drift, but only"):
        line.take_optics("drift", ring)
    with pytest.raises(sl.ArgumentError, match="but the ring has 30000000000"):
        line.take_optics("map", fodo_ring(FAST_PROTONS))
    assert line["map"].to_dict() == sl.LineSegmentMap(qx=0.1).to_dict()
