"""The study of instabilities, against theory, and where a rate could mislead."""

import json

import numpy as np
import pytest
from scipy import constants, special

import sixlane as sl
import wake_theory as theory
from sixlane.commands import main
from wake_theory import ELECTRONS, kick_per_field

LENGTH, BETA, QS, BETS, REACH = 300.0, 10.0, 0.02, 100.0, 0.1
WAKE = 1e16  # A constant one, in V/C/m.
SLICES = {"zeta_range": (-0.101, 0.101), "num_slices": 100}

# Two particles that trade places become unstable at the strength 2 (Chao, Physics of Collective
# Beam Instabilities, section 4.3).
POPULATION_PER_STRENGTH = 8 * QS / (kick_per_field(ELECTRONS) * WAKE * BETA)
THRESHOLD = 2 * POPULATION_PER_STRENGTH


def one_turn(**attributes):
    optics = {"qx": 5.27, "qy": 4.2, "betx": [BETA], "bety": [BETA], "qs": QS, "bets": BETS}
    return sl.LineSegmentMap(length=LENGTH, **optics | attributes)


def constant_wake(**slices):
    return sl.WakeFromTable(time=[0, 1e-8], dipolar_x=[WAKE, WAKE], units="SI", **SLICES | slices)


def airbag(count, size=1e-6):
    angle = 2 * np.pi * np.arange(count) / count + 0.06
    x, px = size * np.random.default_rng(1).standard_normal((2, count))
    zeta, delta = REACH * np.cos(angle), REACH / BETS * np.sin(angle)
    return sl.Particles(ELECTRONS, zeta=zeta, delta=delta, x=x, px=px / BETA)


def scan(elements, beam=None, run=(), **options):
    study = sl.Study("instability", sl.Elements(elements, reference=ELECTRONS), **options)
    if beam is not None:
        study.set_beam(beam)
    return study.run(**{"progress": False} | dict(run))


def two_particle_rate(population):
    return QS * np.arccosh(0.5 * (population / POPULATION_PER_STRENGTH) ** 2 - 1)


def test_two_particles_have_the_threshold_the_rates_and_the_modes_of_their_model():
    result = scan([one_turn(), constant_wake()], airbag(2))
    assert result.threshold == pytest.approx(THRESHOLD, rel=0.015)
    assert not result.is_gradual
    above = (result.population > 1.1 * THRESHOLD) & (result.population < 2 * THRESHOLD)
    assert above.sum() > 3
    expected = two_particle_rate(result.population[above])
    assert result.growth_rate[above, 0] == pytest.approx(expected, rel=0.05)
    assert (result.growth_rate[result.population < 0.98 * THRESHOLD] == 0).all()

    # Each particle's own wake lowers both tunes. Beyond that, one mode falls towards -1/2.
    point = np.searchsorted(result.population, 0.4 * THRESHOLD)
    strength = result.population[point] / POPULATION_PER_STRENGTH
    mode = -(strength + 2 * np.arcsin(strength / 2)) / (2 * np.pi)
    spectrum = np.where(abs(result.mode - mode) < 0.2, result.spectrum[point, 0], 0)
    assert spectrum.max() > 0.2
    assert result.mode[spectrum.argmax()] == pytest.approx(mode, abs=0.03)
    assert "Threshold at a population of" in result.summary()
    assert len(result.plot().axes) == 3


def airbag_rates(population, chromaticity):
    """Return those of the modes 0 to 4, by eq. 6.188 of Chao's book."""
    shift = chromaticity / (QS * BETS)  # Of the spectrum, in rad/m.
    k = np.linspace(-3000, 3000, 120_000)
    resistance = theory.resonator_impedance(2e6, 1, 3e8, transverse=True)(
        k * constants.c / (2 * np.pi)
    ).real
    overlaps = resistance * special.jv(np.arange(5)[:, None], (k - shift) * REACH) ** 2
    integrals = overlaps.sum(axis=1) * (k[1] - k[0]) * constants.c / (2 * np.pi)
    return -population * kick_per_field(ELECTRONS) * BETA / 2 * integrals


def resonator(**attributes):
    return sl.WakeResonator(kind="dipolar_x", r=2e6, q=1, f_r=3e8, **attributes)


def test_head_tail_modes_grow_at_the_rates_of_an_airbag():
    """The mode 0 grows at a negative chromaticity, none at 0, and the modes 1 and -1 above."""
    population = 6e-4 / airbag_rates(1, 16).max()
    options = {"chromaticity_min": -16, "chromaticity_max": 16, "points": 3, "turns": 12_000}
    ring = [one_turn(dqx=3), resonator(method="integrated", **SLICES)]
    result = scan(ring, airbag(300), population=population, threshold_points=0, **options)
    assert list(result.verdict) == ["unstable", "stable", "unstable"]
    for point, mode in (0, 0), (2, 1):
        rates = airbag_rates(population, result.chromaticity[point, 0])
        assert rates.argmax() == mode
        assert result.growth_rate[point, 0] == pytest.approx(rates.max(), rel=0.05)
        assert abs(result.tune_shift[point, 0] / QS) == pytest.approx(mode, abs=0.1)


def test_growth_in_proportion_to_the_population_is_not_called_a_threshold():
    population = 5e-3 / airbag_rates(1, -16)[0]
    result = scan(
        [one_turn(), resonator()],
        airbag(100),
        population=population,
        dqx=-16,
        points=6,
        threshold_points=0,
        turns=2000,
    )
    assert result.is_gradual
    assert "Threshold" not in result.summary()


BUNCH = {"sigma_zeta": 0.03, "gemitt_x": 1e-9, "gemitt_y": 1e-9, "particles": 200}


@pytest.mark.parametrize("seed", range(3))
def test_neither_noise_nor_diffusion_is_growth(seed):
    """The noise triples the beam's size."""
    noise = np.diag([2e-5, 0, 0, 0, 0, 0])
    ring = one_turn(det_xx=1e5, uncorrelated_gauss_noise=True, gauss_noise_matrix=noise)
    result = scan([ring, resonator()], population=1e6, points=2, turns=600, seed=seed, **BUNCH)
    assert result.action_ratio[:, 0].min() > 9
    assert set(result.verdict) == {"stable"}
    assert np.isnan(result.threshold)
    assert "No threshold: nothing grew" in result.summary()
    assert "an emittance has more than doubled" in result.summary()


def test_growth_that_saturates_keeps_its_first_rate():
    population = 4e-3 / airbag_rates(1, -16)[0]
    options = {"population": population, "dqx": -16, "points": 2, "threshold_points": 0}
    free, limited = (
        scan([one_turn(det_xx=detuning), resonator()], airbag(300), turns=turns, **options)
        for detuning, turns in ((0, 2500), (1e5, 8000))
    )
    amplitude = limited.amplitude[1, 0]
    assert amplitude[-25:].max() < 3 * amplitude[:50].max()
    assert limited.growth_rate[1, 0] == pytest.approx(free.growth_rate[1, 0], rel=0.05)


def test_a_beam_that_leaves_its_slices_ends_only_its_own_point(tmp_path):
    """The run is also stopped and resumed at every chance."""
    wake = sl.WakeResonator(
        name="w", kind="longitudinal", r=1e4, q=1, f_r=1e9, zeta_range=(-0.2, 0.2), num_slices=20
    )
    ring = [one_turn(), constant_wake(zeta_range=(-9, 9)), wake]
    ring[1].dipolar_x = [1e6, 1e6]
    options = {"population": 4e12, "points": 5, "turns": 200, "threshold_points": 2}
    result = scan(ring, airbag(20), **options)
    assert (result.verdict[0], result.verdict[-1]) == ("stable", "lost")
    assert np.isnan(result.growth_rate[-1]).all()
    assert np.isnan(result.threshold)
    assert result.fault[0].startswith("element 'w'")

    class StopError(Exception):
        pass

    def stop(*_):
        raise StopError

    stops = 0
    while True:
        try:
            run = {"checkpoint": tmp_path / "run", "progress": stop if stops < 12 else False}
            resumed = scan(ring, airbag(20), run, **options)
            break
        except StopError:
            stops += 1
    assert stops > 2
    for name in result:
        np.testing.assert_array_equal(resumed[name], result[name])

    wake.zeta_range = (0, 0.2)
    with pytest.raises(sl.ArgumentError, match=r"^element 'w'.* has left zeta_range"):
        scan(ring, airbag(20), **options)


def test_each_bunch_starts_in_the_equilibrium_with_its_longitudinal_wake():
    """An inductance lengthens it, and after 2.25 periods a mismatch would show most."""
    ring = [one_turn(), constant_wake(zeta_range=(-1, 1))]
    ring[1].dipolar_x = [1e6, 1e6]
    ring.append(sl.WakeResonator(kind="longitudinal", r=3e4, q=1, f_r=1e10))
    bunch = {"sigma_delta": 3e-4, "gemitt_x": 1e-9, "gemitt_y": 1e-9, "particles": 4000}
    result = scan(ring, population=5e10, points=2, turns=113, **bunch)
    assert result.is_matched_to_wakes.all()
    assert result.sigma_zeta[1] > 1.15 * result.sigma_zeta[0]
    assert result.sigma_delta == pytest.approx(3e-4, rel=0.05)
    line = sl.Elements(ring, reference=ELECTRONS)
    settled = sl.Source("gaussian", line, sigma_delta=3e-4, bunch_intensity=5e10).generate(4000)
    assert result.sigma_zeta[1] == pytest.approx(settled.zeta.std(), rel=0.03)


def test_a_train_grows_at_the_rate_of_its_fastest_coupled_bunch_mode():
    """That mode moves no centroid of the whole train."""
    bunches, population, spacing = 6, 1.2e11, LENGTH / 6
    revolution = ELECTRONS.beta0 * constants.c / LENGTH
    mode = {"r": 1e8, "q": 200, "f_r": (34 - 5.27) * revolution}
    wake = sl.WakeResonator(kind="dipolar_x", bunch_spacing_zeta=spacing, num_slices=4, **mode)
    ring = [one_turn(bucket_length=1 / (bunches * revolution)), wake]
    beam = airbag(10 * bunches)
    beam["zeta"] = beam.zeta - spacing * (np.arange(len(beam)) % bunches)
    options = {"population": population, "points": 2, "threshold_points": 0}
    short, long = (scan(ring, beam, turns=turns, **options) for turns in (1400, 4000))
    lines = (np.arange(-20_000, 20_000) * bunches - 34 + 5.27) * revolution
    resistance = theory.resonator_impedance(**mode, transverse=True)(lines).real.sum()
    expected = -population * kick_per_field(ELECTRONS) * BETA / 2 * revolution * resistance
    assert long.growth_rate[1, 0] == pytest.approx(expected, rel=0.02)
    assert long.growth_rate_error[1, 0] < 0.02 * expected

    # Early on, the mode still interferes with the others at its tune, and the error says so.
    assert 0.05 * expected < abs(short.growth_rate[1, 0] - expected) < short.growth_rate_error[1, 0]


def test_a_scan_has_the_same_bits_on_a_device(opencl):
    options = {"population": 3 * THRESHOLD, "points": 3, "threshold_points": 1, "turns": 150}
    ring = [one_turn(), constant_wake()]
    here, there = (scan(ring, airbag(2), {"device": each}, **options) for each in ("cpu", opencl))
    assert here.verdict[-1] == "unstable"
    for name in here:
        np.testing.assert_array_equal(there[name], here[name])


def whole_ring():
    """Return 12 cells with octupoles, whose slip and RF are those of a thin map."""
    cell = [
        lambda: sl.Multipole(knl=[0, 0.2, 0, 40]),
        lambda: sl.Drift(length=5),
        lambda: sl.Multipole(knl=[0, -0.19]),
        lambda: sl.Drift(length=5),
    ]
    rf = sl.LineSegmentMap(qs=QS, bets=BETS)
    return sl.Elements([rf, *(make() for make in cell * 12)], reference=ELECTRONS)


def test_a_reduced_ring_keeps_its_detuning_and_the_optics_at_its_wakes():
    ring = whole_ring()
    beta = ring.twiss().betx[4]
    assert beta < 0.5 * ring.twiss().betx[0]
    ring.insert(4, resonator())
    results = []
    for options in {}, {"one_turn_map": 0}:
        population = 5e-3 / airbag_rates(1, -16)[0] * BETA / beta
        study = sl.Study("instability", ring, population=population, dqx=-16, points=2, **options)
        study["threshold_points"], study["turns"] = 0, 1500
        study.set_beam(airbag(100, size=1e-8))
        results.append(study.run(progress=False))
    reduced, whole = results
    assert "reduced to its one-turn map" in reduced.summary()
    assert "tracked as it is" in whole.summary()
    assert reduced.growth_rate[1, 0] == pytest.approx(whole.growth_rate[1, 0], rel=0.01)
    assert reduced.growth_rate[1, 0] == pytest.approx(5e-3, rel=0.1)
    octupoles = 12 * 40 * ring.twiss().betx[0] ** 2 / (16 * np.pi)
    assert reduced.det_xx == pytest.approx(octupoles, rel=0.01)


@pytest.mark.parametrize(
    ("elements", "options", "message"),
    [
        (lambda: [one_turn()], BUNCH, "no dipolar wake"),
        (lambda: [one_turn(qs=0), resonator()], BUNCH, "needs RF"),
        (lambda: [one_turn(), resonator()], {"sigma_zeta": 0.1}, "give nemitt_x"),
        (lambda: [one_turn(), resonator()], BUNCH | {"chromaticity_max": 5}, "needs the bunch's"),
        (lambda: [one_turn(), resonator()], BUNCH | {"population_min": 5}, "greater population"),
        (lambda: [one_turn(), resonator()], {"beam": airbag(4, size=0)}, "neither a size nor"),
        (lambda: [one_turn(), resonator()], BUNCH | {"beam": airbag(4)}, "given its beam"),
    ],
)
def test_what_cannot_be_scanned_is_refused(elements, options, message):
    with pytest.raises(sl.ArgumentError, match=message):
        scan(elements(), **options)


def test_the_command_adds_a_table_at_the_beta_function_that_it_is_given(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    sl.Elements([one_turn()], reference=ELECTRONS).save("ring.sxl")
    airbag(2).save("beam.csv")
    np.savetxt("wake.dat", [[0, WAKE / 1e15], [10, WAKE / 1e15]])
    words = (
        "instability ring.sxl --wake wake.dat --wake-columns time,dipolar_x --wake-units headtail"
    )
    words += (
        f" --wake-beta 20 1 --particles beam.csv --population {0.9 * THRESHOLD} --points 7 --json"
    )
    assert main(words.split()) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["threshold"] == pytest.approx(THRESHOLD / 2, rel=0.03)
    assert (tmp_path / "instability.png").exists()
    assert (tmp_path / "instability.csv").read_text().count("\n") == 1 + 7 + 7
