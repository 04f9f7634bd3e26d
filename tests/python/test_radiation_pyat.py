"""Synchrotron radiation, against pyAT."""

import numpy as np
import pytest

import sixlane as sl
from pyat_oracle import (
    LARGE,
    SMALL,
    assert_tracks_alike,
    at,
    element,
    lattice,
    shipped,
    track,
    track_in_pyat,
    vectors,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*pyAT warns of", "ignore::at.AtWarning")

MAGNET = {
    "PolynomB": np.array([0.01, 0.8, 5]),
    "PolynomA": np.array([0.02, 0.1, 1]),
    "MaxOrder": 2,
    "NumIntSteps": 4,
    "BendingAngle": 0.2,
    "EntranceAngle": 0.1,
    "ExitAngle": 0.05,
    "FieldScaling": 1.02,
    "KickAngle": np.array([1e-3, 2e-3]),
}
STEMS = "StrMPoleSymplectic4 BndMPoleSymplectic4 BndMPoleSymplectic4E2 ExactMultipole"
STEMS += " ExactSectorBend ExactRectBend ExactRectangularBend"


@pytest.mark.parametrize("stem", ["BndMPoleSymplectic4", "ExactSectorBend"])
def test_the_loss_at_the_speed_of_light_is_pyats_at_a_low_energy_too(stem):
    """The true loss is smaller by 1 - beta, which here is 5e-7."""
    ring, start = lattice(element(f"{stem}RadPass", 1.0, **MAGNET), energy=5e8), vectors(LARGE)
    start[2:5] = 0
    losses = track(sl.from_pyat(ring), start).delta
    np.testing.assert_allclose(losses, track_in_pyat(ring, start)[4], rtol=2e-8)


@pytest.mark.parametrize("stem", STEMS.split())
def test_a_magnet_loses_what_it_does_in_pyat(stem):
    ring, start = lattice(element(f"{stem}RadPass", 1.0, **MAGNET), energy=20e9), vectors(LARGE)
    if stem.endswith("E2"):
        # AT radiates in terms of B1 y^2 too, which we leave to the kicks.
        assert_tracks_alike(lattice(*ring, energy=1e8), start, 1e-10)
        start[2:4] = 1e-9
    assert_tracks_alike(ring, start, 1e-8)
    losses = start[4] - track(sl.from_pyat(ring), start).delta
    np.testing.assert_allclose(losses, start[4] - track_in_pyat(ring, start)[4], rtol=1e-8)


STRAIGHT_FIELDS = {
    "upright": ([0, 1.7, 0], [0, 0, 0]),
    "skew": ([0, 0, 0], [0, 1.7, 0]),
    "offset": ([2e-3, -1.7, 0], [0, 0, 0]),
    "sextupole": ([0, 0.2, 20], [1e-3, 0, 1]),
}


def straight_magnet(field, stem="Str", **attributes):
    normal, skew = np.array(STRAIGHT_FIELDS[field], float)
    attributes |= {"PolynomB": normal, "PolynomA": skew, "MaxOrder": 2, "NumIntSteps": 10}
    return lattice(at.Drift("d", 1), element(f"{stem}MPoleSymplectic4RadPass", 0.4, **attributes))


def wide_beam():
    """Amplitudes from those whose loss takes a short series, to far beyond its reach."""
    return np.asfortranarray(vectors((1, 0.4, 1, 0.4, 0, 0), 96) * np.geomspace(1e-4, 0.1, 96))


@pytest.mark.parametrize("field", STRAIGHT_FIELDS)
def test_a_straight_magnet_is_pyats_to_rounding_at_every_amplitude(field):
    ring, start = straight_magnet(field), wide_beam()
    ours, theirs = (
        sl.particles_to_pyat(track(sl.from_pyat(ring), start)),
        track_in_pyat(ring, start),
    )
    # The two codes' constants differ in their last digits, which the least amplitude shows.
    scale = ours[4, 0] / theirs[4, 0]
    assert scale == pytest.approx(1, abs=1e-8)
    assert (np.abs(ours[4] - scale * theirs[4]) < 1e-16 + 1e-11 * np.abs(theirs[4])).all()
    assert (np.abs(ours[:4] - theirs[:4]) < 1e-12 * np.abs(theirs[:4]).max(axis=0)).all()


@pytest.mark.parametrize("field", STRAIGHT_FIELDS)
def test_a_straight_magnet_is_the_limit_of_a_bend_at_the_true_speed(field):
    """A bend takes no series, and below the speed of light each loss also changes zeta."""
    rings = straight_magnet(field), straight_magnet(field, "Bnd", BendingAngle=1e-30)
    start = wide_beam()
    start[4] = np.linspace(-0.03, 0.03, 96)
    straight, bent = (track(sl.from_pyat(ring, speed_of_light=False), start) for ring in rings)
    np.testing.assert_allclose(straight.delta, bent.delta, rtol=0, atol=1e-16)
    np.testing.assert_allclose(straight.zeta, bent.zeta, rtol=1e-13, atol=1e-22)


@pytest.mark.parametrize("field", ["upright", "sextupole"])
def test_a_particle_radiates_the_same_bits_beside_any_others(field, device):
    line, start = sl.from_pyat(straight_magnet(field)), wide_beam()
    order = np.random.default_rng(1).permutation(96)
    mixed = sl.particles_to_pyat(track(line, start[:, order], device=device))
    np.testing.assert_array_equal(mixed, sl.particles_to_pyat(track(line, start))[:, order])


def test_lumped_losses_are_pyats():
    times = {"taux": 30, "tauy": 40, "tauz": 50}
    ring = lattice(
        at.EnergyLoss("lump", 1e7, PassMethod="EnergyLossRadPass"),
        at.SimpleRadiation("damping", **times, U0=1e7, dispx=0.3, dispyp=0.1),
        element("Matrix66RadPass", M66=np.eye(6), M66Rad=np.asfortranarray(np.tri(6))),
    )
    assert_tracks_alike(ring, vectors(SMALL), 1e-13)


@pytest.mark.parametrize(
    "random",
    [
        element("BndMPoleSymplectic4QuantPass", 1.0, **MAGNET),
        element("StrMPoleSymplectic4QuantPass", 1.0, **MAGNET | {"PolynomB": np.full(3, 0.1)}),
        element("QuantDiffPass", Lmatp=np.asfortranarray(1e-5 * (1 + np.arange(36)).reshape(6, 6))),
        at.SimpleQuantDiff("q", 2, 3, 1e-9, 2e-9, 1e-3, taux=30, tauy=40, tauz=50),
    ],
    ids=lambda random: random.PassMethod,
)
def test_random_kicks_have_the_moments_of_pyats(random):
    at.reset_rng(seed=1)
    ring, start = lattice(random), np.zeros((6, 40_000), order="F")
    ours = sl.particles_to_pyat(track(sl.from_pyat(ring), start))
    theirs = track_in_pyat(ring, start)
    sizes = theirs.std(axis=1) + 1e-12
    assert (np.abs(ours.mean(axis=1) - theirs.mean(axis=1)) < 0.03 * sizes).all()
    assert (np.abs(np.cov(ours) - np.cov(theirs)) < 0.06 * np.outer(sizes, sizes)).all()


def test_a_ring_has_pyats_equilibrium():
    ring = shipped("hmba.mat").enable_6d(copy=True)
    assert_tracks_alike(ring, vectors(SMALL), 1e-8, turns=10)
    _, theirs, _ = ring.ohmi_envelope()
    line = sl.from_pyat(ring, periods=1)
    ours = line.twiss("6d")
    rates = [ours.t_rev0 / ours[f"damping_time_{plane}"] for plane in ("x", "y", "zeta")]
    np.testing.assert_allclose(rates, theirs.damping_rates, rtol=1e-4)
    # Ohmi's envelope is 0.4% above the integrals in x, and nears them with more steps.
    integrals = ring.disable_6d(copy=True).radiation_parameters()
    emittances = [ours.eq_gemitt_x, ours.eq_gemitt_zeta]
    np.testing.assert_allclose(emittances, integrals.emittances[::2], rtol=1e-3)
    line.taper()
    assert np.abs(line.twiss("6d").x).max() < 0.1 * np.abs(ours.x).max()


def heavy_bend(stem, energy):
    return lattice(element(f"{stem}Pass", 1.0, **MAGNET), energy=energy, particle="proton")


@pytest.mark.filterwarnings("ignore:.*speed of light")
def test_protons_radiate_as_in_pyat_only_while_its_wrong_radius_does_not_show():
    assert_tracks_alike(heavy_bend("BndMPoleSymplectic4Rad", 3e9), vectors(LARGE), 1e-12)
    for stem, energy in (("BndMPoleSymplectic4Rad", 7e12), ("BndMPoleSymplectic4E2Rad", 3e9)):
        with pytest.raises(sl.UnsupportedError, match=r"electron's classical radius.*: proton"):
            sl.from_pyat(heavy_bend(stem, energy))


def test_protons_at_their_true_speed_radiate_with_their_own_radius():
    ring = lattice(at.Dipole("b", 14.3, 5.1e-3), energy=7e12, particle="proton")
    ring.enable_6d()
    loss = -track(sl.from_pyat(ring, speed_of_light=False), np.zeros(6)).delta[0]
    radius, gamma = 1.534698e-18, 7e12 / sl.PROTON_MASS
    assert loss == pytest.approx(2 / 3 * radius * gamma**3 * 5.1e-3**2 / 14.3, rel=1e-6)
