"""Decays and foils, against theory."""

import numpy as np
import pytest

import sixlane as sl

PION, MUON = 139.57039e6, 105.6583755e6
COUNT = 100_000


def tracks_through(elements, reference, count=COUNT, **options):
    job = sl.TrackJob(sl.Elements(elements), sl.Particles.slots(reference, 30_000))
    job.inject(sl.Source("gaussian", reference, **options), count)
    job.finish(1)
    tracks = job.finished().to_dict()
    primary = tracks["parent_id"] < 0
    return [{name: values[rows] for name, values in tracks.items()} for rows in (primary, ~primary)]


def assert_fraction(hits, expected):
    assert hits.mean() == pytest.approx(
        expected, abs=4.5 * np.sqrt(expected * (1 - expected) / hits.size)
    )


def four_momenta(tracks):
    unit = tracks["p0c"] * np.where(tracks["mass_ratio"] > 0, tracks["mass_ratio"], 1)
    px, py, p = unit * tracks["px"], unit * tracks["py"], unit * (1 + tracks["delta"])
    pz = np.sqrt(p**2 - px**2 - py**2) * np.where(tracks["state"] == sl.State.BACKWARD, -1, 1)
    return np.array([np.hypot(p, PION * tracks["mass_ratio"]), px, py, pz])


def test_decay_length():
    cell = [sl.Drift(length=5), sl.Decay(length=5)]
    pions, _ = tracks_through(cell * 20, sl.Reference(p0c=1e9, mass0=PION), delta=-0.2)
    decay_length = 0.8e9 / PION * 7.8045
    flown = np.where(pions["state"] > 0, np.inf, 2.5 * (pions["at_element"] + 1))
    for distance in 5, 25, 50, 100:
        assert_fraction(flown > distance, np.exp(-distance / decay_length))


@pytest.mark.parametrize("p0c", [2e7, 1e9])
def test_decay_conserves_momentum_and_gives_a_flat_spectrum(p0c):
    reference = sl.Reference(p0c=p0c, mass0=PION, q0=-1)
    spread = {"nemitt_x": 1e-4, "nemitt_y": 1e-4, "sigma_zeta": 1}
    pions, products = tracks_through([sl.Decay(length=1e9)], reference, **spread)
    order = np.lexsort((products["parent_id"], products["mass_ratio"]))
    neutrinos, muons = (
        {name: values[rows] for name, values in products.items()} for rows in np.split(order, 2)
    )
    assert set(pions["state"]) == {sl.State.DECAYED}
    assert set(neutrinos["state"]) == {sl.State.MASSLESS, sl.State.BACKWARD}
    assert set(muons["state"]) == ({1} if p0c > 4e7 else {1, sl.State.BACKWARD})
    assert (set(muons["charge_ratio"]), set(neutrinos["charge_ratio"])) == ({1}, {0})
    np.testing.assert_allclose(muons["mass_ratio"], MUON / PION)
    for name in "x", "y", "zeta":
        np.testing.assert_array_equal(muons[name], pions[name])
    total = four_momenta(muons) + four_momenta(neutrinos)
    np.testing.assert_allclose(total[:3], four_momenta(pions)[:3], rtol=0, atol=1e-5)
    # A product that flies almost sideways has few digits of pz left in its total momentum.
    np.testing.assert_allclose(total[3], four_momenta(pions)[3], rtol=0, atol=1)

    rest_momentum = (PION**2 - MUON**2) / (2 * PION)
    middle = reference.gamma0 * np.hypot(rest_momentum, MUON)
    cosine = (four_momenta(muons)[0] - middle) / (p0c / PION * rest_momentum)
    assert np.abs(cosine).max() <= 1 + 1e-9
    for edge in -0.9, -0.5, 0, 0.5, 0.9:
        assert_fraction(cosine < edge, (1 + edge) / 2)
    assert_fraction((muons["px"] > 0) & (muons["py"] > 0), 0.25)


def test_a_foil_strips_what_hits_it():
    protons = sl.Reference(p0c=1e9)
    foil = sl.Foil(charges=[-1, 0, 1], fractions=[0.05, 0.15, 0.7], min_x=0)
    electron = sl.ELECTRON_MASS / sl.PROTON_MASS
    hydride = {"charge_ratio": -1, "mass_ratio": 1 + 2 * electron, "nemitt_x": 1e-6}
    ions, stripped = tracks_through([foil], protons, **hydride)
    assert set(ions["state"][ions["x"] < 0]) == {1}
    assert_fraction(ions["state"][ions["x"] > 0] == sl.State.STRIPPED, 0.85)
    assert_fraction(stripped["charge_ratio"] == 1, 0.7 / 0.85)
    assert set(stripped["charge_ratio"]) == {0, 1}
    expected = 1 + electron * (1 - stripped["charge_ratio"])
    np.testing.assert_allclose(stripped["mass_ratio"], expected, rtol=1e-15)
    np.testing.assert_array_equal(stripped["px"], ions["px"][stripped["parent_id"]])


def test_a_foil_scatters_and_slows():
    protons = sl.Reference(p0c=np.sqrt(100e6 * (100e6 + 2 * sl.PROTON_MASS)))
    beam = sl.Particles(protons, COUNT + 1)
    beam.charge_ratio[-1] = 0
    sl.TrackJob(sl.Elements([sl.Foil(areal_density=1.0)]), beam).track()
    assert (beam.px[-1], beam.delta[-1]) == (0, 0)
    # NIST's PSTAR gives 6.52 MeV cm^2/g for amorphous carbon, whose excitation energy is 81 eV.
    assert protons.energy0 - beam.energy[0] == pytest.approx(0.652e6, rel=0.01)
    thickness = 0.1 / 42.70 / protons.beta0**2
    angle = 13.6e6 / protons.p0c * np.sqrt(thickness) * (1 + 0.038 * np.log(thickness))
    slopes = np.array([beam.px, beam.py])[:, :-1] * beam.rpp[:-1]
    np.testing.assert_allclose(np.cov(slopes) / angle**2, np.eye(2), atol=0.02)


def test_a_job_takes_its_seed_as_a_keyword():
    def scattered(**options):
        beam = sl.Particles(sl.Reference(p0c=1e9), 1)
        sl.TrackJob(sl.Elements([sl.Foil(areal_density=1.0)]), beam, **options).track()
        return beam.px[0]

    assert scattered() == scattered(seed=0) != scattered(seed=1)


def test_a_foil_slows_no_ion_in_four_dimensions():
    ions = sl.Particles.slots(sl.Particles(sl.Reference(p0c=1e9), charge_ratio=[-1, 1]), 2)
    foil = sl.Foil(areal_density=1.0, charges=[1], fractions=[1])
    sl.TrackJob(sl.Elements([foil]), ions, freeze_longitudinal=True).track()
    assert (list(ions.charge_ratio), list(ions.delta)) == ([1, 1], [0, 0])


def test_a_neutral_reference_is_refused():
    slots = sl.Particles.slots(sl.Reference(p0c=1e9, mass0=PION, q0=0), 1)
    with pytest.raises(sl.ArgumentError, match="q0 is 0"):
        sl.TrackJob(sl.Elements([sl.Decay(length=1)]), slots).track()


def test_a_new_job_counts_turns_from_where_the_slots_stand():
    slots = sl.Particles.slots(sl.Particles(sl.Reference(p0c=1e9), 1), 1)
    for turns in 10, 5:
        sl.TrackJob(sl.Elements([sl.Drift(length=1)]), slots).track(turns)
    assert slots.at_turn[0] == 15


def test_tracks_that_wait_to_decay_go_on_if_the_decay_is_removed():
    pions = sl.Particles.slots(sl.Particles(sl.Reference(p0c=1e9, mass0=PION), px=[1e-3]), 1)
    job = sl.TrackJob(sl.Elements([sl.Decay(length=1e9), sl.Drift(length=1)]), pions)
    job.host_limit = 0
    with pytest.raises(sl.Error, match="host_limit"):
        job.track()
    del job.elements[0]
    job.host_limit = 1000
    job.track()
    assert (pions.state[0], pions.at_turn[0], pions.x[0]) == (1, 1, pytest.approx(1e-3))
