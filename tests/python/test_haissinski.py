"""Sources whose bunches are stationary in a ring's RF and wakes."""

import numpy as np
import pytest
from scipy import constants

import sixlane as sl
import wake_theory as theory
from wake_theory import ELECTRONS, PROTONS

LENGTH, HARMONIC, SPREAD, COUNT = 60.0, 100, 1e-3, 40_000
RF = HARMONIC * ELECTRONS.beta0 * constants.c / LENGTH
OPTICS = {"length": LENGTH, "qx": 0.2, "qy": 0.3}


def ring_with(*wakes, reference=ELECTRONS, voltage=2e6, compaction=2e-3):
    frequency = HARMONIC * reference.beta0 * constants.c / LENGTH
    rf = {"voltage_rf": [voltage], "frequency_rf": [frequency]}
    rf["lag_rf"] = [180 * (compaction * reference.gamma0**2 > 1)]
    optics = sl.LineSegmentMap(momentum_compaction_factor=compaction, **OPTICS, **rf)
    return sl.Elements([optics, *wakes], reference=reference)


def bunches_of(ring, intensity, spread=SPREAD, **options):
    weight = intensity * options.get("bunches", 1) / COUNT
    options = {"bunch_intensity": intensity, "weight": weight} | options
    return sl.Source("gaussian", ring, sigma_delta=spread, **options).generate(COUNT)


@pytest.mark.parametrize("above_transition", [1, -1])
@pytest.mark.parametrize("form", ["resonator", "table"])
def test_the_profile_solves_haissinskis_equation(form, above_transition):
    sigma, qs, intensity, count = 0.01, 0.005, 5e10, 10**6
    mode = {"r": 2e3, "q": 1, "f_r": 1e10}
    time = np.linspace(0, 1e-9, 5000)
    wake = sl.WakeResonator(kind="longitudinal,dipolar_x", **mode)
    if form == "table":
        wake = sl.WakeFromTable(time=time, longitudinal=theory.resonator_wake(**mode, t=time))
    optics = sl.LineSegmentMap(qs=qs, bets=above_transition * sigma / SPREAD, **OPTICS)
    ring = sl.Elements([optics, wake], reference=ELECTRONS)
    beam = sl.Source("gaussian", ring, sigma_delta=SPREAD, bunch_intensity=intensity).generate(
        count
    )

    zeta = ((np.arange(960) + 0.5) / 80 - 6) * sigma
    strength = intensity * theory.kick_per_field(ELECTRONS) / (2 * np.pi * qs * sigma * SPREAD)
    density = theory.haissinski_profile(
        zeta,
        sigma,
        above_transition * strength,
        lambda s: theory.resonator_wake(**mode, t=np.asarray(s) / constants.c),
    )
    expected = density.reshape(24, 40).sum(axis=1) / density.sum()
    counts = np.histogram(beam.zeta, np.linspace(-6, 6, 25) * sigma)[0] / count
    np.testing.assert_allclose(counts, expected, rtol=0, atol=0.01 * expected.max())
    assert beam.delta.std() == pytest.approx(SPREAD, rel=3e-3)


def wobble(ring, beam, turns):
    """Return the ranges of the bunches' mean, length and energy spread, each over its size."""
    job, spacing, shapes = sl.TrackJob(ring, beam), LENGTH / HARMONIC, []
    for _ in range(20):
        zeta = beam.zeta - spacing * np.round(beam.zeta / spacing)
        shapes.append([zeta.mean(), zeta.std(), beam.delta.std()])
        job.track(turns // 20)
    return np.ptp(shapes, axis=0) / np.array(shapes[0])[[1, 1, 2]]


def loaded_ring():
    train = {"bunch_spacing_zeta": 6}
    main = sl.BeamLoading(r=2e6, q=1e4, f_r=RF - 1.5e4, frequency=RF, **train)
    return ring_with(main, sl.BeamLoading(r=5e6, q=1e4, f_r=3 * RF + 4e5, active=False, **train))


def wall_ring():
    wall = sl.WakeThickResistiveWall(kind="longitudinal", radius=0.003, resistivity=1e-6, length=60)
    return ring_with(wall)


def proton_ring():
    wake = sl.WakeResonator(kind="longitudinal", r=3e4, q=1, f_r=3e9)
    return ring_with(wake, reference=PROTONS, voltage=2e5, compaction=0.05)


@pytest.mark.parametrize(
    ("make", "intensity", "turns", "options"),
    [
        (wall_ring, 3e10, 200, {}),
        (loaded_ring, 3.7e10, 400, {"bunches": 10, "bunch_spacing_zeta": 6}),
        (proton_ring, 1.2e11, 400, {"spread": 3e-4}),
    ],
)
def test_the_bunch_is_stationary_where_a_plain_one_is_not(make, intensity, turns, options):
    matched = wobble(make(), bunches_of(make(), intensity, **options), turns)
    plain = wobble(make(), bunches_of(make(), intensity, bunch_intensity=0, **options), turns)
    assert matched.max() < 0.03
    assert plain.max() > 0.2


def test_what_has_no_such_equilibrium_is_refused():
    with pytest.raises(sl.UnsupportedError, match=r"BeamLoading.*evenly spaced"):
        bunches_of(loaded_ring(), 3.7e10, bunches=7, bunch_spacing_zeta=6)
    with pytest.raises(sl.NoSolutionError, match="bunch_intensity"):
        bunches_of(wall_ring(), 1e14)
    with pytest.raises(sl.ArgumentError, match="without sigma_zeta"):
        bunches_of(wall_ring(), 1e10, sigma_zeta=0.01)
    source = sl.Source("gaussian", wall_ring(), sigma_delta=SPREAD, bunch_intensity=1e10)
    source["seed"] = 3
    source.generate(1)
    source["bunch_intensity"] = 2e10
    with pytest.raises(sl.ArgumentError, match="matched to its ring after"):
        source.generate(1)
