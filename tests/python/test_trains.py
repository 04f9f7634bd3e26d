"""Trains of bunches, and grids of space charge that are placed around a ring."""

import numpy as np
import pytest

import sixlane as sl
from scattering_rings import FAST_PROTONS, SLOW_PROTONS, fodo_ring

BUCKET = 128 / 20
BUNCH = {"nemitt_x": 1e-6, "nemitt_y": 1e-6, "sigma_zeta": 0.3}


def test_a_train_stays_in_its_buckets_and_a_monitor_sees_each_bunch():
    ring = fodo_ring(FAST_PROTONS, voltage=5e7).one_turn_map()
    filling = {"bunches": 6, "bunches_per_train": 2, "train_gap": 1, "bunch_spacing_zeta": 12.7}
    beam = sl.Source("gaussian", ring, **BUNCH, **filling).generate(12_000)
    slots = [0, 1, 3, 4, 6, 7]
    bins = {"filled_slots": slots, "bunch_spacing_zeta": 2 * BUCKET, "zeta_range": [-3, 3]}
    stats = "num_particles,mean_zeta,sigma_zeta"
    ring.append(sl.BeamStatsMonitor(stop_at_turn=40, stats=stats, num_slices=5, **bins), "m")
    job = sl.TrackJob(ring, beam)
    job.track(40)
    record = job.record("m")
    assert record.mean_zeta.shape == (40, 6, 5)
    assert (record.bunch_num_particles == 2000).all()
    assert np.abs(record.bunch_mean_zeta + 2 * BUCKET * np.array(slots)).max() < 0.03
    np.testing.assert_allclose(record.bunch_sigma_zeta, 0.3, rtol=0.06)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bunches": 21}, "21 slots of 6.4 m, but the ring is 128 m long"),
        ({"bunches": 2, "bunch_spacing_zeta": 10}, "the nearest multiple is 12.8"),
        ({"bunches": 4, "train_gap": 1}, "must be given together"),
        ({"bunches": 2, "method": "4d", "sigma_delta": 1e-4}, "need a bunch_spacing_zeta"),
    ],
)
def test_a_filling_that_does_not_fit_is_refused(options, message):
    with pytest.raises(sl.ArgumentError, match=message):
        sl.Source("gaussian", fodo_ring(FAST_PROTONS, voltage=1e6), **BUNCH, **options).generate(1)


def test_placed_grids_kick_as_placed_frozen_space_charge():
    sizes = {"nemitt_x": 2e-6, "nemitt_y": 1e-6, "sigma_delta": 1e-4}
    models = {
        "none": sl.SpaceChargeBiGaussian(number_of_particles=0, sigma_z=2),
        "frozen": sl.SpaceChargeBiGaussian(number_of_particles=2e9, sigma_z=2),
        "grid": sl.SpaceCharge3D(solver="FFTSolver2p5DAveraged", nx=64, ny=64, nz=32),
    }
    ends = {}
    for name, model in models.items():
        ring = fodo_ring(SLOW_PROTONS)
        beam = sl.Source("gaussian", ring, sigma_zeta=2, weight=1e5, **sizes).generate(20_000)
        ring.define(model, "sc")
        kicks = ring.place_space_charge("sc", 21, **sizes)
        sl.TrackJob(ring, beam).track()
        ends[name] = beam.py.copy()
        if name == "frozen":
            widths = [kick.sigma_y for kick in kicks]
    np.testing.assert_allclose([kick.y_range[1] for kick in kicks], 6 * np.array(widths))
    frozen, grid = (ends[name] - ends["none"] for name in ("frozen", "grid"))
    assert grid @ frozen / (frozen @ frozen) == pytest.approx(1, abs=0.03)
