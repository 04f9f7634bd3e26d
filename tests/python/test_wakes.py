"""Wakes with no options, against theory; and what they refuse."""

import copy

import numpy as np
import pytest
from scipy import constants, special

import sixlane as sl
import wake_theory as theory
from support import assert_same_bits
from wake_theory import ELECTRONS, PROTONS, kick_per_field, quiet_bunch, tracked

SLOW_IONS = sl.Reference(p0c=82 * 1e9, mass0=193.687e9, q0=82)
SIGMA, INTENSITY, OFFSET = 0.05, 1e11, 1e-3
WALL = {"radius": 0.02, "resistivity": 1.7e-8, "length": 100}
BROAD = {"r": 1e4, "q": 1, "f_r": 1e9}


def factors(element, reference=PROTONS, **fields):
    """Return the loss factor and the kick factor that the element gives a Gaussian bunch."""
    beam = quiet_bunch(reference, SIGMA, INTENSITY, x=OFFSET, **fields)
    tracked([element], beam)
    unit = INTENSITY * kick_per_field(reference)
    return -beam.delta.mean() / unit, beam.px.mean() / (unit * OFFSET)


def expected_factors(impedance, reference=PROTONS, **parameters):
    duration = SIGMA / (reference.beta0 * constants.c)
    along, across = (impedance(**parameters, transverse=each) for each in (False, True))
    return (
        theory.gaussian_factor(lambda f: along(f).real, duration),
        theory.gaussian_factor(lambda f: across(f).imag, duration),
    )


# ---- One bunch ----------------------------------------------------------------------------------


@pytest.mark.parametrize("reference", [PROTONS, ELECTRONS, SLOW_IONS])
@pytest.mark.parametrize(
    ("q", "f_r"), [(1, 1e9), (0.5, 1e9), (0.02, 1e9), (30, 5e8), (1, 3e10), (1, 1e12), (3, 1e7)]
)
def test_a_resonator_has_its_loss_and_kick_factors(reference, q, f_r):
    wake = sl.WakeResonator(kind=["longitudinal", "dipolar_x"], r=1e4, q=q, f_r=f_r)
    expected = expected_factors(theory.resonator_impedance, reference, r=1e4, q=q, f_r=f_r)
    found = factors(wake, reference, zeta=0.3)
    assert found[1] == pytest.approx(expected[1], rel=5e-3)
    # Far below its resonance the impedance is an inductance, and takes next to no energy.
    inductive = 1e4 / (q * f_r) * (constants.c / SIGMA) ** 2 / 100
    assert found[0] == pytest.approx(expected[0], rel=5e-3, abs=1e-3 * inductive * (f_r > 1e11))


@pytest.mark.parametrize("slices", [{}, {"zeta_range": (-0.3, 0.3), "num_slices": 200}])
def test_a_wall_has_its_loss_and_kick_factors(slices):
    wake = sl.WakeThickResistiveWall(kind="longitudinal,circular", **WALL, **slices)
    assert factors(wake) == pytest.approx(expected_factors(theory.wall_impedance, **WALL), rel=3e-3)


def test_an_inductance_gives_the_slope_of_the_current():
    beam = quiet_bunch(ELECTRONS, SIGMA, INTENSITY, count=200_000)
    tracked([sl.WakeResonator(kind="longitudinal", r=1e6, q=1, f_r=1e13)], beam)
    inductance, u = 1e6 / (2 * np.pi * 1e13), beam.zeta / SIGMA
    slope = u * np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi) * (constants.c / SIGMA) ** 2
    expected = -INTENSITY * kick_per_field(ELECTRONS) * inductance * slope
    np.testing.assert_allclose(beam.delta, expected, rtol=0, atol=0.01 * expected.max())


@pytest.mark.parametrize("num_slices", [0, 1500])
def test_tables_of_a_wake_and_of_an_impedance_give_the_resonators_factors(num_slices):
    expected = expected_factors(theory.resonator_impedance, **BROAD)
    time = np.append(0, np.geomspace(1e-15, 1e-8, 2000))
    columns = {"longitudinal": False, "dipolar_x": True}
    table = {
        key: theory.resonator_wake(**BROAD, t=time, transverse=on) for key, on in columns.items()
    }
    wake = sl.WakeFromTable({"time": time, **table}, num_slices=num_slices)
    assert factors(wake) == pytest.approx(expected, rel=3e-3)
    frequency = np.geomspace(1e5, 1e11, 700)
    for entry, (kind, transverse) in enumerate(columns.items()):
        values = theory.resonator_impedance(**BROAD, transverse=transverse)(frequency)
        parts = {"frequency": frequency, "real": values.real, "imag": values.imag}
        wake = sl.WakeFromImpedance(kind=kind, num_slices=num_slices, **parts)
        assert factors(wake)[entry] == pytest.approx(expected[entry], rel=3e-3)


def test_an_impedance_gives_the_resonators_kicks_along_the_bunch():
    frequency = np.linspace(1e6, 3e10, 3000)
    for kind, field in ("longitudinal", "delta"), ("dipolar_x", "px"):
        values = theory.resonator_impedance(**BROAD, transverse=field == "px")(frequency)
        parts = {"frequency": frequency, "real": values.real, "imag": values.imag}
        beams = [quiet_bunch(PROTONS, SIGMA, x=OFFSET) for _ in range(2)]
        tracked([sl.WakeFromImpedance(kind=kind, **parts)], beams[0])
        tracked([sl.WakeResonator(kind=kind, **BROAD)], beams[1])
        limit = 3e-3 * np.abs(beams[1][field]).max()
        np.testing.assert_allclose(beams[0][field], beams[1][field], rtol=0, atol=limit)


def test_test_particles_feel_the_wake_of_one_source():
    zeta = np.linspace(0, -0.5, 4000)
    beam = sl.Particles(PROTONS, zeta=zeta, weight=np.append(1e10, np.zeros(3999)), y=OFFSET)
    beam.charge_ratio[1::2] = 0.5
    tracked([sl.WakeResonator(kind="dipolar_y", **BROAD)], beam)
    wake = theory.resonator_wake(**BROAD, t=-zeta / (PROTONS.beta0 * constants.c), transverse=True)
    expected = 1e10 * kick_per_field(PROTONS) * OFFSET * wake * beam.charge_ratio
    np.testing.assert_allclose(beam.py[60:], expected[60:], rtol=0, atol=3e-3 * expected.max())


def test_a_point_charge_feels_half_of_its_wake():
    beam = sl.Particles(PROTONS, zeta=[0.2, 0.2], weight=1e10)
    tracked([sl.WakeResonator(kind="longitudinal", **BROAD)], beam)
    expected = -2e10 * kick_per_field(PROTONS) * np.pi * 1e9 * 1e4
    np.testing.assert_allclose(beam.delta, expected, rtol=1e-8)


@pytest.mark.parametrize("distance", [0, 1e-7])
def test_a_wall_gives_point_charges_the_wake_that_any_round_pipe_starts_with(distance):
    """Bane and Sands, SLAC-PUB-95-7074. The formulas for long bunches diverge here."""
    beam = sl.Particles(ELECTRONS, zeta=[0, -distance], x=OFFSET, weight=[1e9, 0])
    tracked([sl.WakeThickResistiveWall(kind="longitudinal,circular", **WALL)], beam)
    start = theory.VACUUM_IMPEDANCE * constants.c * WALL["length"] / (np.pi * WALL["radius"] ** 2)
    kick = 1e9 * kick_per_field(ELECTRONS) * start
    assert beam.delta[0] == pytest.approx(-kick / 2, rel=1e-3)
    slope = 2 * kick * OFFSET / WALL["radius"] ** 2
    np.testing.assert_allclose(beam.px, [0, slope * distance], rtol=0, atol=slope * 1e-9)


def test_slices_that_are_too_long_for_samples_average_the_wake():
    parameters = {"r": 1e4, "q": 1, "f_r": 1e11}
    wake = sl.WakeResonator(kind="dipolar_x", zeta_range=(-0.3, 0.3), num_slices=150, **parameters)
    expected = expected_factors(theory.resonator_impedance, **parameters)
    assert factors(wake)[1] == pytest.approx(expected[1], rel=5e-3)


def test_particles_that_have_left_the_bucket_do_not_coarsen_the_slices():
    beam = quiet_bunch(PROTONS, SIGMA, INTENSITY)
    beam.zeta[::1000] = np.linspace(-20, -2, 20)
    job = tracked([sl.WakeResonator(kind="longitudinal", **BROAD)], beam)
    loss = -beam.delta.mean() / (INTENSITY * kick_per_field(PROTONS))
    assert loss == pytest.approx(expected_factors(theory.resonator_impedance, **BROAD)[0], rel=6e-3)
    report = job.record(0)
    assert (report.outside, report.zeta_max - report.zeta_min < 16 * SIGMA) == (20, True)
    assert report.number_of_particles == pytest.approx(0.999 * INTENSITY)


def test_a_wake_follows_its_knobs_and_the_beams_speed():
    line = sl.Elements([sl.WakeThickResistiveWall(name="w", kind="dipolar_x", **WALL)])
    line.vars["metres"] = 1
    line["w"].length = "metres"
    beam = quiet_bunch(PROTONS, SIGMA, x=OFFSET)
    job = sl.TrackJob(line, beam)
    job.track(1)
    line.vars["metres"] = 7
    for p0c in 26e9, 1e9:
        fresh = quiet_bunch(sl.Reference(p0c), SIGMA, x=OFFSET)
        beam["px"], beam["p0c"] = 0, p0c
        job.track(1)
        tracked([sl.WakeThickResistiveWall(kind="dipolar_x", **WALL | {"length": 7})], fresh)
        np.testing.assert_array_equal(beam.px, fresh.px)


def test_the_optics_leave_wakes_out(ring):
    tune = ring.twiss().qx
    ring.append(sl.WakeResonator(kind="flat_vertical", **BROAD), "w")
    ring.append(sl.TransverseDamper(gain_x=0.1), "d")
    assert ring.twiss().qx == pytest.approx(tune, abs=1e-12)


# ---- Instabilities and equilibria ---------------------------------------------------------------

CIRCUMFERENCE, BETA, TUNE = 300.0, 10.0, 5.29


def one_turn(**attributes):
    optics = {"qx": TUNE, "qy": 4.2, "betx": [BETA], "bety": [BETA]}
    return sl.LineSegmentMap(length=CIRCUMFERENCE, **optics | attributes)


def follow(elements, beam, turns, observe):
    values = []
    tracked([*elements, sl.Callback(function=lambda *_: values.append(observe()))], beam, turns)
    return np.array(values)


def test_a_head_tail_mode_grows_at_the_rate_of_an_airbag():
    """Chao, Physics of Collective Beam Instabilities, eq. 6.188, for the modes 0 and 1."""
    reach, qs, bets, chromaticity, count = 0.1, 0.0125, 100.0, -12.0, 2000
    slip = 2 * np.pi * qs * bets / CIRCUMFERENCE
    shift = 2 * np.pi * chromaticity / (slip * CIRCUMFERENCE)  # Of the spectrum, in rad/m.
    impedance = theory.resonator_impedance(2e6, 1, 3e8, transverse=True)
    k = np.linspace(-3000, 3000, 600_000)
    angle = 2 * np.pi * np.arange(count) / count
    for mode in 0, 1:
        zeta, delta = reach * np.cos(angle), reach / bets * np.sin(angle)
        start = 1e-4 * np.exp(1j * (mode * angle - shift * zeta))
        beam = sl.Particles(ELECTRONS, zeta=zeta, delta=delta, x=start.real, px=-start.imag / BETA)
        beam["weight"] = 5e9 / count

        def amplitude(beam=beam, mode=mode):
            phase = mode * np.arctan2(bets * beam.delta, beam.zeta) - shift * beam.zeta
            return np.mean((beam.x - 1j * BETA * beam.px) * np.exp(-1j * phase))

        ring = [one_turn(qs=qs, bets=bets, dqx=chromaticity)]
        ring.append(sl.WakeResonator(kind="dipolar_x", r=2e6, q=1, f_r=3e8))
        overlap = (
            impedance(k * constants.c / (2 * np.pi)).real
            * special.jv(mode, (k - shift) * reach) ** 2
        )
        integral = overlap.sum() * (k[1] - k[0]) * constants.c / (2 * np.pi)
        expected = -5e9 * kick_per_field(ELECTRONS) * BETA / 2 * integral
        assert (expected > 0) == (mode == 0)
        assert theory.growth_rate(follow(ring, beam, 400, amplitude)) == pytest.approx(
            expected, 0.02
        )


def coupled_bunch_rate(wake, bunches, mode, intensity, turns, skipped):
    spacing = CIRCUMFERENCE / bunches
    slot = np.repeat(np.arange(bunches), 5)
    phase = np.exp(2j * np.pi * (mode + TUNE) * slot / bunches)
    zeta = np.tile(np.linspace(-1e-3, 1e-3, 5), bunches) - spacing * slot
    beam = sl.Particles(ELECTRONS, zeta=zeta, x=1e-4 * phase.real, px=-1e-4 * phase.imag / BETA)
    beam["weight"] = intensity / 5
    wake.bunch_spacing_zeta = spacing
    ring = [one_turn(longitudinal_mode="frozen"), wake]
    amplitudes = follow(ring, beam, turns, lambda: np.mean((beam.x - 1j * BETA * beam.px) / phase))
    return theory.growth_rate(amplitudes[skipped:])


def expected_coupled_bunch_rate(impedance, bunches, mode, intensity):
    revolution = ELECTRONS.beta0 * constants.c / CIRCUMFERENCE
    lines = (np.arange(-20_000, 20_000) * bunches + mode + TUNE) * revolution
    resistance = impedance(lines).real.sum()
    return -bunches * intensity * kick_per_field(ELECTRONS) * BETA / 2 * revolution * resistance


@pytest.mark.parametrize("mode", [-6, -5])
def test_a_wall_drives_coupled_bunch_modes_at_their_rates(mode):
    impedance = theory.wall_impedance(**WALL, transverse=True)
    expected = expected_coupled_bunch_rate(impedance, 12, mode, 1e8)
    wake = sl.WakeThickResistiveWall(kind="dipolar_x", num_slices=8, **WALL)
    assert (expected > 0) == (mode == -6)
    assert coupled_bunch_rate(wake, 12, mode, 1e8, 140, 40) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("form", ["resonator", "table", "impedance"])
def test_a_narrow_resonance_drives_a_coupled_bunch_mode_at_its_rate(form):
    mode = {"r": 1e6, "q": 200, "f_r": (34 - TUNE + 0.02) * constants.c / CIRCUMFERENCE}
    impedance = theory.resonator_impedance(**mode, transverse=True)
    if form == "resonator":
        wake = sl.WakeResonator(kind="dipolar_x", **mode)
    elif form == "table":
        time = np.arange(0, 2e-5, 5e-10)
        values = theory.resonator_wake(**mode, t=time, transverse=True)
        wake = sl.WakeFromTable(time=time, dipolar_x=values)
    else:
        detuning = np.sinh(np.linspace(-5.2, 6, 400)) / 200
        frequency = mode["f_r"] * (1 + detuning)
        values = impedance(frequency)
        parts = {"frequency": frequency, "real": values.real, "imag": values.imag}
        wake = sl.WakeFromImpedance(kind="dipolar_x", **parts)
    wake.num_slices = 4
    expected = expected_coupled_bunch_rate(impedance, 6, -34, 1e8)
    assert expected > 0
    assert coupled_bunch_rate(wake, 6, -34, 1e8, 140, 40) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("mode", [34, -34])
def test_a_resonator_drives_a_longitudinal_coupled_bunch_mode_at_its_rate(mode):
    bunches, qs, bets, intensity = 6, 0.03, 50.0, 1e9
    spacing, speed = CIRCUMFERENCE / bunches, ELECTRONS.beta0 * constants.c
    revolution = speed / CIRCUMFERENCE
    resonance = {"r": 1e6, "q": 300, "f_r": (34 + qs) * revolution}
    slot = np.arange(bunches)
    phase = np.exp(2j * np.pi * (mode + qs) * slot / bunches)
    zeta, delta = 1e-3 * phase.real - spacing * slot, 1e-3 * phase.imag / bets
    beam = sl.Particles(ELECTRONS, zeta=zeta, delta=delta, weight=intensity)
    ring = [one_turn(qs=qs, bets=bets, bucket_length=spacing / speed)]
    ring.append(sl.WakeResonator(kind="longitudinal", bunch_spacing_zeta=spacing, **resonance))

    def amplitude():
        return np.mean((beam.zeta + spacing * slot + 1j * bets * beam.delta) / phase)

    lines = (np.arange(-2000, 2000) * bunches + mode + qs) * revolution
    resistance = theory.resonator_impedance(**resonance)(lines).real
    strength = bunches * intensity * kick_per_field(ELECTRONS) * bets / 2 * revolution
    expected = strength * (2 * np.pi * lines / speed * resistance).sum()
    assert (expected > 0) == (mode > 0)
    rate = theory.growth_rate(follow(ring, beam, 500, amplitude)[60:])
    assert rate == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_rounded_spacing_means_whole_buckets_as_it_does_for_a_source(is_edited):
    """The last of these bunches is 80 sigma away from where a spacing of 0.6 m would put it."""
    bunches, sigma, frequency, mode = 600, 3e-3, 5e8, {"r": 1e3, "q": 1, "f_r": 2e10}
    slots = np.arange(bunches)
    wake = sl.WakeResonator(kind="longitudinal", bunch_spacing_zeta=0.6, filled_slots=slots, **mode)
    cavity = sl.Cavity(voltage=1e-9, frequency=frequency / 1.3 if is_edited else frequency)
    line = sl.Elements([wake, cavity], ELECTRONS)
    centres = -slots * ELECTRONS.beta0 * constants.c / frequency
    zeta = np.tile(centres, 200) + sigma * theory.quiet_gaussian(200 * bunches)
    beam = sl.Particles(ELECTRONS, zeta=zeta, weight=1e7)
    job = sl.TrackJob(line, beam)
    job.track(int(is_edited))
    line[1].frequency, beam["delta"] = frequency, 0
    job.track(1)
    impedance = theory.resonator_impedance(**mode)
    loss = theory.gaussian_factor(lambda f: impedance(f).real, sigma / constants.c)
    assert -beam.delta.mean() == pytest.approx(2e9 * kick_per_field(ELECTRONS) * loss, rel=0.01)


def test_a_full_ring_of_3564_slots_feels_the_sum_over_its_bunches():
    slots = np.flatnonzero(np.arange(3564) % 80 < 72)
    x = OFFSET * np.random.default_rng(0).standard_normal(slots.size)
    mode = {"r": 1e8, "q": 3e4, "f_r": 1e8}
    wake = sl.Wake(
        **{"resonator_kind": "dipolar_yx", "wall_kind": "dipolar_x"},
        **{f"resonator_{name}": [value] for name, value in mode.items()},
        **{f"wall_{name}": [value] for name, value in WALL.items()},
        **{"zeta_range": (-0.5, 0.5), "num_slices": 15, "method": "sampled", "num_turns": 2},
        **{"bunch_spacing_zeta": 7.48, "filled_slots": slots, "circumference": 3564 * 7.48},
    )
    line, beams = sl.Elements([wake]), []
    for threads in 1, 3:
        beams.append(sl.Particles(PROTONS, zeta=-7.48 * slots, x=x, weight=INTENSITY))
        job = sl.TrackJob(line, beams[-1], threads=threads)
        job.track(1)
        beams[-1]["px"], beams[-1]["py"], beams[-1]["x"] = 0, 0, 0
        job.track(1)
    assert_same_bits(*beams)
    t = (3564 + slots[::50, None] - slots) * 7.48 / (PROTONS.beta0 * constants.c)
    wall = 100 * np.sqrt(constants.c * theory.VACUUM_IMPEDANCE * 1.7e-8 / (np.pi * t))
    wakes = {"px": wall / (np.pi * 0.02**3), "py": theory.resonator_wake(**mode, t=t, transverse=1)}
    for name, values in wakes.items():
        expected = INTENSITY * kick_per_field(PROTONS) * values @ x
        np.testing.assert_allclose(beams[0][name][::50], expected, 0, 1e-9 * np.abs(expected).max())


def test_a_damped_bunch_settles_in_haissinskis_profile():
    sigma, spread, qs, damping, count, intensity = 0.01, 1e-3, 0.005, 0.02, 20_000, 5e10
    mode = {"r": 2e3, "q": 1, "f_r": 1e10}
    noise = np.diag([0, 0, 0, 0, 0, spread * np.sqrt(1 - (1 - damping) ** 2)])
    ring = one_turn(
        **{"qs": qs, "bets": sigma / spread, "gauss_noise_matrix": noise},
        **{"damping_factors": np.diag([1, 1, 1, 1, 1, 1 - damping])},
        **{"uncorrelated_rad_damping": True, "uncorrelated_gauss_noise": True},
    )
    beam = quiet_bunch(ELECTRONS, sigma, intensity, count)
    job = tracked([ring, sl.WakeResonator(kind="longitudinal", **mode)], beam, 500)
    edges = np.linspace(-6, 6, 25) * sigma
    counts = np.zeros(24)
    for _ in range(40):
        job.track(20)
        counts += np.histogram(beam.zeta, edges)[0] / (40 * count)

    zeta = (np.arange(960) + 0.5) / 80 * sigma - 6 * sigma
    strength = intensity * kick_per_field(ELECTRONS) / (2 * np.pi * qs * sigma * spread)
    density = theory.haissinski_profile(
        zeta,
        sigma,
        strength,
        lambda s: theory.resonator_wake(**mode, t=np.asarray(s) / constants.c),
    )
    expected = density.reshape(24, 40).sum(axis=1) / density.sum()
    assert np.abs(expected - np.diff(special.ndtr(edges / sigma))).max() > 0.2 * expected.max()
    np.testing.assert_allclose(counts, expected, rtol=0, atol=0.02 * expected.max())


def test_the_memory_of_a_wall_follows_slices_that_change():
    """Between turns the bunch moves and grows, so that it is sliced anew each time."""
    kicks = []
    for slices in {}, {"zeta_range": (-2, 2), "num_slices": 4000}:
        wall = sl.WakeThickResistiveWall(kind="dipolar_x", circumference=30, **WALL, **slices)
        beam = quiet_bunch(PROTONS, 0.02, x=OFFSET)
        job = tracked([wall], beam)
        for growth in 3, 0.2, 4:
            beam["zeta"] = growth * beam.zeta + 0.05
            job.track(1)
        beam["x"], beam["px"] = 0, 0
        job.track(1)
        kicks.append(beam.read("px"))
    assert kicks[1].min() > 0
    np.testing.assert_allclose(*kicks, rtol=3e-3)


# ---- Beam loading -------------------------------------------------------------------------------

HARMONIC = 50
RF = HARMONIC * ELECTRONS.beta0 * constants.c / CIRCUMFERENCE
CAVITY = {"r": 1e6, "q": 1e3, "f_r": RF * (1 + 1e-3), "circumference": CIRCUMFERENCE}


def loaded_voltage(element, turns):
    """Return the energy that ten equal bunches gain on their last turn, and its steady value."""
    offset = np.tile(0.1 * theory.quiet_gaussian(1000) + 0.4, 10)
    beam = sl.Particles(ELECTRONS, zeta=offset - 30 * np.repeat(np.arange(10), 1000), weight=1e7)
    element.bunch_spacing_zeta = 30
    job = tracked([element], beam, turns - 1)
    beam["delta"] = 0
    job.track(1)
    harmonics = np.arange(10, 5000, 10)
    waves = np.exp(-2j * np.pi * np.outer(offset[:1000], harmonics) / CIRCUMFERENCE)
    impedance = theory.resonator_impedance(CAVITY["r"], CAVITY["q"], CAVITY["f_r"])
    current = 1e11 * constants.e * RF / HARMONIC
    lines = -2 * current * impedance(harmonics * RF / HARMONIC) * waves.mean(axis=0).conj()
    return beam.delta.reshape(10, -1) * ELECTRONS.p0c, (waves * lines).real, job.record(0)


@pytest.mark.parametrize("turns", [1, 30])
def test_a_passive_cavity_starts_and_stays_in_its_steady_state(turns):
    gains, lines, report = loaded_voltage(sl.BeamLoading(active=False, **CAVITY), turns)
    steady = lines.sum(axis=1)
    np.testing.assert_allclose(gains - steady, 0, atol=1e-3 * np.abs(steady).max())
    current = 1e11 * constants.e * RF / HARMONIC * np.exp(-0.5 * (0.1 * 2 * np.pi / 6) ** 2)
    assert report.beam_voltage == pytest.approx(2 * current * 1e6 / np.sqrt(5), rel=5e-3)


def test_a_resonator_fills_to_the_same_state():
    gains, lines, _ = loaded_voltage(sl.WakeResonator(kind="longitudinal", **CAVITY), 80)
    steady = lines.sum(axis=1)
    np.testing.assert_allclose(gains - steady, 0, atol=1e-3 * np.abs(steady).max())


def test_a_generator_makes_up_for_the_beams_voltage():
    gains, lines, _ = loaded_voltage(sl.BeamLoading(frequency=RF, **CAVITY), 3)
    at_rf = lines[:, HARMONIC // 10 - 1]
    others = lines.sum(axis=1) - at_rf
    np.testing.assert_allclose(gains - others, 0, atol=5e-3 * np.abs(at_rf).max())


def test_a_generator_has_the_rings_frequency_however_far_its_cavity_is_detuned():
    detuned = CAVITY | {"f_r": RF * (1 - 2.2 / HARMONIC)}
    cavities = [sl.Cavity(voltage=1, frequency=each) for each in (3 * RF, RF)]
    beams = [quiet_bunch(ELECTRONS, 0.01, count=100) for _ in range(2)]
    for beam, frequency in zip(beams, (0, RF), strict=True):
        line = sl.Elements([sl.BeamLoading(frequency=frequency, **detuned), *cavities], ELECTRONS)
        sl.TrackJob(line, beam).track(2)
    assert_same_bits(*beams)


def test_a_generator_follows_a_change_of_the_current_at_its_gain():
    beam = quiet_bunch(ELECTRONS, 0.01, 1e11, 100)
    job = tracked([sl.BeamLoading(frequency=RF, gain=0.02, **CAVITY | {"f_r": RF})], beam)
    beam["weight"] = 2 * beam.weight
    gains = []
    for _ in range(200):
        beam["delta"] = 0
        job.track(1)
        gains.append(beam.delta.mean())
    assert theory.growth_rate(np.diff(gains)[100:]) == pytest.approx(np.log(0.98), rel=1e-3)


# ---- The damper ---------------------------------------------------------------------------------


@pytest.mark.parametrize(("delay", "alpha"), [(0, 0), (0, 1.5), (1, 0), (4, -0.7)])
def test_a_damper_damps_each_bunch_at_half_its_gain(delay, alpha):
    gain, slots, orbit = 0.004, np.array([0, 1, 5]), 2e-4
    starts = np.array([1e-3, -2e-3, 5e-4])
    beam = sl.Particles(PROTONS, zeta=-7.5 * slots, x=starts, px=orbit, y=1e-3)
    damper = sl.TransverseDamper(gain_x=gain, delay=delay, qx=TUNE, bunch_spacing_zeta=7.5)
    damper.px_ref = 0 if delay else orbit  # The filter of a delay needs no such help.
    ring = [one_turn(longitudinal_mode="frozen", alfx=[alpha], px_ref=[orbit]), damper]
    amplitudes = follow(
        ring, beam, 1000, lambda: np.hypot(beam.x, alpha * beam.x + BETA * (beam.px - orbit))
    )
    np.testing.assert_allclose(theory.growth_rate(amplitudes), -gain / 2, rtol=0.015)
    np.testing.assert_allclose(np.hypot(beam.y, BETA * beam.py), 1e-3, rtol=1e-9)


def test_a_dampers_noise_and_gain_balance():
    bunches, gain, noise = 4000, 0.1, 1e-6
    beam = sl.Particles(PROTONS, zeta=np.repeat(-0.05 * np.arange(bunches), 2))
    damper = sl.TransverseDamper(gain_y=gain, noise_y=noise, bunch_spacing_zeta=0.05)
    tracked([one_turn(longitudinal_mode="frozen"), damper], beam, 100)
    assert beam.py.std() == pytest.approx(noise / np.sqrt(1 - (1 - gain) ** 2), rel=0.04)
    np.testing.assert_array_equal(beam.py[::2], beam.py[1::2])
    assert not beam.px.any()


# ---- Attributes and files -----------------------------------------------------------------------

HEADTAIL = "0 2 0\n0.1 1.5 30\n\n1.0E+00 -1 2\n"
SI_TABLE = {"time": [0, 1e-10, 1e-9], "longitudinal": [2e12, 1.5e12, -1e12]}
SI_TABLE |= {"dipolar_x": [0, 3e16, 2e15]}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (HEADTAIL, {"columns": ["time", "longitudinal", "dipole_x"], "units": "headtail"}),
        (
            "\ufeffTime;Dipolar_X;Longitudinal\r\n0;0;2\r\n0,1;30;1,5\r\n1;2;-1\r\n",
            {"units": "headtail"},
        ),
        ("time,longitudinal,dipolar_x\n0,2e12,0\n1e-10,1.5e12,3e16\n1e-9,-1e12,2e15\n", {}),
        (
            "# time dipolar_y longitudinal dipolar_x\n0 1 2 0\n0.1 1 1.5 30\n1 1 -1 2\n",
            {"columns": ["longitudinal", "dipolar_x"], "units": "headtail"},
        ),
    ],
)
def test_a_table_is_read_as_people_save_it(tmp_path, text, options):
    (tmp_path / "wake").write_bytes(text.encode())
    wake = sl.WakeFromTable(tmp_path / "wake", **options)
    assert factors(wake) == pytest.approx(factors(sl.WakeFromTable(SI_TABLE)), rel=1e-12)
    assert not wake.dipolar_y.size


@pytest.mark.filterwarnings("ignore:Xsuite cannot open")
@pytest.mark.parametrize("suffix", ["json", "sxl"])
def test_wakes_survive_files_and_copies(tmp_path, suffix):
    wake = sl.Wake(SI_TABLE, filling_pattern=[1, 0, 1], bunch_spacing_zeta=5, circumference=50)
    wake.configure_for_tracking(resonator_kind=["dipolar_y"], resonator_r=[1e6])
    wake.configure_for_tracking(resonator_q=[9], resonator_f_r=[1e9])
    other = sl.WakeResonator(kind={"dipolar_x": 0.1, "longitudinal": 2}, **BROAD)
    assert (wake.filled_slots.tolist(), other.kind) == ([0, 2], "dipolar_x=0.1,longitudinal=2.0")
    sl.Elements([copy.copy(wake), copy.copy(other)]).save(tmp_path / f"line.{suffix}")
    beams = [quiet_bunch(PROTONS, SIGMA, count=99, x=OFFSET, y=OFFSET) for _ in range(2)]
    tracked([wake, other], beams[0], 2)
    sl.TrackJob(sl.Elements.load(tmp_path / f"line.{suffix}"), beams[1]).track(2)
    assert_same_bits(*beams)


def resonator(**attributes):
    return sl.WakeResonator(**{"kind": "longitudinal", **BROAD} | attributes)


def impedance(**attributes):
    return sl.WakeFromImpedance(kind="longitudinal", **{"real": [1, 1]} | attributes)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: resonator(kind=""), "no kind"),
        (lambda: resonator(kind="dipolar"), "has 'dipolar', but takes .*dipolar_x"),
        (lambda: resonator(kind="dipolar_x=big"), "a finite factor"),
        (lambda: resonator(f_r=0), "f_r is 0"),
        (lambda: resonator(zeta_range=(1, -1)), "a lower end"),
        (lambda: resonator(zeta_range=(-1, 1), bunch_spacing_zeta=1), "more than bunch_spacing"),
        (lambda: resonator(filled_slots=[0, 1]), "needs bunch_spacing_zeta"),
        (lambda: resonator(filled_slots=[1, 1, 0], bunch_spacing_zeta=1), "rising order"),
        (lambda: resonator(filled_slots=[0.5], bunch_spacing_zeta=1), "a filled slot is 0.5"),
        (lambda: resonator(bunch_spacing_zeta=1), "a circumference of 0 m"),
        (lambda: resonator(num_turns=2), "remembers earlier turns"),
        (lambda: resonator(filled_slots=[0, 9], bunch_spacing_zeta=1, circumference=5), "span 9 m"),
        (lambda: resonator(filling_pattern=[0, 2]), "a 0 or a 1"),
        (lambda: resonator(zeta_range=(0, 1), num_slices=9), r"50% .* left zeta_range \[0, 1\]"),
        (lambda: resonator(filled_slots=[1], bunch_spacing_zeta=9), "100% .* no filled slot"),
        (lambda: resonator(q=1e5, circumference=0.2), "more than a turn"),
        (lambda: resonator(num_slices=1e7, bunch_spacing_zeta=1, circumference=9), "in all"),
        (lambda: sl.WakeFromTable(time=[0, 2e-9, 1e-9], dipolar_x=[1e9] * 3), r"sorted: time\[2\]"),
        (
            lambda: sl.WakeFromTable(time=[0, 1e-9], dipolar_x=[1e9] * 3),
            "3 entries, but time has 2",
        ),
        (lambda: sl.WakeFromTable(time=[0, 1], dipolar_x=[1e15, 0]), "units are ambiguous"),
        (lambda: sl.WakeFromTable(time=[0, 1e-9], dipolar_x=[30, 0]), "units are ambiguous"),
        (lambda: sl.WakeFromTable(time=[-1e-9, 0], dipolar_x=[1e9, 0]), "at positive times"),
        (lambda: sl.WakeFromTable(SI_TABLE, num_turns=3, circumference=9), "too short for num_t"),
        (lambda: sl.WakeFromTable(SI_TABLE, ["dipolar_y"]), "no column 'dipolar_y'"),
        (lambda: sl.Wake(resonator_kind="dipolar_x", resonator_r=[1]), "resonator_q has fewer"),
        (lambda: impedance(frequency=[0, 5]), "give it in Hz"),
        (lambda: impedance(frequency=[-1e9, 1e9]), "leave out the negative"),
        (lambda: impedance(frequency=[0, 1e8]), "extend the table"),
        (
            lambda: impedance(frequency=[0, 1e12], num_slices=1e7, num_turns=9, circumference=9),
            "limit",
        ),
        (lambda: sl.TransverseDamper(gain_y=0.1, delay=1), "tune as qy"),
    ],
)
def test_what_would_be_wrong_is_refused(make, message):
    with pytest.raises(sl.Error, match=message):
        tracked([make()], quiet_bunch(PROTONS, SIGMA, count=1000), 2)


def test_a_full_ring_of_bunches_is_not_taken_for_one_long_bunch():
    beam = quiet_bunch(ELECTRONS, 3e-3)
    beam["zeta"] = beam.zeta - 0.6 * (np.arange(len(beam)) % 900)
    line = sl.Elements([resonator(), sl.Cavity(voltage=1, frequency=constants.c / 0.6)], ELECTRONS)
    with pytest.raises(sl.ArgumentError, match="give bunch_spacing_zeta"):
        sl.TrackJob(line, beam).track(1)


def test_bunches_that_lie_between_two_slots_are_told_what_they_need():
    beam = quiet_bunch(ELECTRONS, 3e-3)
    beam["zeta"] = beam.zeta + 0.3 - 0.6 * (np.arange(len(beam)) % 4)
    train = {"bunch_spacing_zeta": 0.6, "filled_slots": range(4)}
    with pytest.raises(sl.ArgumentError, match="give a zeta_range about the bunch of slot 0"):
        tracked([resonator(**train)], beam)
    assert tracked([resonator(zeta_range=(0, 0.6), **train)], beam).record(0).outside == 0


def test_a_coasting_beam_is_refused_before_it_thins_out():
    """The wake is too short to need a memory."""
    zeta = np.linspace(-0.5, 0.5, 4000) * CIRCUMFERENCE
    beam = sl.Particles(PROTONS, zeta=zeta, delta=np.tile([-1e-3, 1e-3], 2000))
    coasting = one_turn(longitudinal_mode="nonlinear", momentum_compaction_factor=1)
    job = tracked([coasting, resonator()], beam, 10)
    with pytest.raises(sl.ArgumentError, match="more than a turn"):
        job.track(100)
    tracked([sl.Drift(length=20), resonator()], quiet_bunch(PROTONS, 10), 2)  # This is no ring.


def test_a_train_needs_its_spacing_and_a_memory_needs_room():
    beam = quiet_bunch(PROTONS, SIGMA)
    beam["zeta"] = beam.zeta - 7.5 * (np.arange(len(beam)) % 72)
    with pytest.raises(sl.ArgumentError, match="give bunch_spacing_zeta"):
        tracked([resonator()], beam)
    assert not beam.delta.any()
    large = {"num_slices": 1e7, "num_turns": 1e5, "circumference": 1e3}
    with pytest.raises(sl.OutOfMemoryError, match="num_turns=100000"):
        tracked([sl.WakeThickResistiveWall(kind="circular", **WALL, **large)], beam)
