"""The RF potential, and all that follows from it: orbits, sources and bunch lengths."""

import numpy as np
import pytest

import sixlane as sl
from machines import at_ring, load_madx
from support import EXAMPLE_RING

LIGHT = 299792458.0


def test_rf_off_its_harmonic_moves_the_orbit_off_momentum():
    ring = at_ring("err.mat", in_6d=True)
    line = sl.from_pyat(ring)
    twiss = line.twiss("6d")
    assert twiss.delta[0] == pytest.approx(-1.486e-3, abs=5e-7)
    assert twiss.delta[0] == pytest.approx(ring.find_orbit6()[0][4], rel=1e-6)
    beam = sl.Source("gaussian", line).generate(1)
    sl.TrackJob(line, beam).track(70, progress=False)
    assert beam.delta[0] == pytest.approx(twiss.delta[0], rel=1e-6)


def test_waves_that_slip_against_each_other_have_no_orbit(ring):
    ring["rf"].absolute_time = True
    ring.append(
        sl.Cavity(voltage=1e4, frequency=2.001 * ring["rf"].frequency, absolute_time=True), "second"
    )
    with pytest.raises(sl.NoSolutionError, match="'second' slips against that of 'rf'"):
        ring.twiss("6d")


def test_a_radiating_ring_without_a_cavity_says_so():
    line = sl.from_pyat(at_ring("hmba.mat", in_6d=True), periods=1)
    line["RFC"].Voltage = 0
    with pytest.raises(sl.NoSolutionError, match=r"^No RF"):
        line.twiss("6d")


def with_fourth_harmonic(share):
    """Return a cell of hmba, and the energy that a whole turn gives at each zeta."""
    ring = at_ring("hmba.mat", in_6d=True)
    line = sl.from_pyat(ring, periods=1)
    main, loss = 32 * line["RFC"].Voltage, ring.energy_loss
    k = 2 * np.pi * line["RFC"].Frequency / LIGHT
    # The first two derivatives of the sum vanish where it gives back the loss.
    phase = np.arcsin(16 / 15 * loss / main)
    sine, cosine = -main * np.sin(phase) / 16, -main * np.cos(phase) / 4
    voltage, lag = share * np.hypot(sine, cosine), np.arctan2(sine, cosine) - 4 * phase
    frequency = 4 * line["RFC"].Frequency
    line.insert(1, sl.ATCavity(Voltage=voltage / 32, Frequency=frequency, TimeLag=lag / (4 * k)))
    return line, lambda zeta: main * np.sin(k * zeta) + voltage * np.sin(4 * k * zeta + lag) - loss


@pytest.mark.parametrize("share", [0, 0.99, 1, 1.02, 1.2])
def test_a_harmonic_cavity_gives_the_bunch_its_length(share):
    line, gain = with_fourth_harmonic(share)
    twiss = line.twiss("6d")
    assert twiss.eq_sigma_delta == pytest.approx(9.345e-4, rel=0.01)
    assert twiss.eq_gemitt_x == pytest.approx(1.315e-10, rel=0.01)
    zeta = np.linspace(-0.05, 0.18, 20001)
    potential = (
        np.cumsum(gain(zeta)) * np.ptp(zeta) / 20000 / 6e9 / (32 * twiss.slip_factor * twiss.length)
    )
    density = np.exp((potential.min() - potential) / twiss.eq_sigma_delta**2)
    centre = np.average(zeta, weights=density)
    length = np.sqrt(np.average((zeta - centre) ** 2, weights=density))
    assert twiss.eq_sigma_zeta == pytest.approx(length, rel=2e-3)
    if share == 0.99:
        assert length == pytest.approx(12.6e-3, rel=0.02)  # From pyAT's tracking.
    beam = sl.Source("gaussian", line, sigma_delta=twiss.eq_sigma_delta).generate(400_000)
    assert (beam.zeta.mean(), beam.zeta.std()) == pytest.approx((centre, length), rel=0.015)
    study = sl.Study("acceptance", line, turns=4, points=1, population=1e9, gemitt_y=1e-11)
    assert study.run(progress=False).sigma_zeta[0] == pytest.approx(length, rel=2e-3)


def test_a_source_is_centred_at_the_synchronous_point():
    line = sl.from_pyat(at_ring("hmba.mat", in_6d=True))
    for sizes in ({}, {"sigma_zeta": 5e-3, "sigma_delta": 1e-3}):
        beam = sl.Source("gaussian", line, **sizes).generate(40_000)
        assert beam.zeta.mean() == pytest.approx(58.85e-3, abs=1e-4)
        assert beam.zeta.std() == pytest.approx(sizes.get("sigma_zeta", 0), rel=0.015)
        assert beam.delta.std() == pytest.approx(sizes.get("sigma_delta", 0), rel=0.015)


def assert_stands_still(line, beam, turns):
    before = beam.zeta.mean(), beam.zeta.std()
    job = sl.TrackJob(line, beam)
    for _ in range(4):
        job.track(turns // 4, progress=False)
        assert (beam.zeta.mean(), beam.zeta.std()) == pytest.approx(before, abs=0.05 * before[1])


@pytest.mark.parametrize(("share", "length"), [(0.5, 0.2), (0.5, 2), (0.6, 2), (1, 0.2), (1, 2.7)])
def test_a_second_harmonic_flattens_or_divides_the_bucket(ring, share, length):
    main = ring["rf"]
    ring.append(sl.Cavity(voltage=-share * main.voltage, frequency=2 * main.frequency))
    twiss = ring.twiss("6d")
    phase = 2 * np.pi * main.frequency * twiss.zeta[0] / (twiss.beta0 * LIGHT)
    assert np.cos(phase) == pytest.approx(1 / (2 * share), abs=1e-6)
    beam = sl.Source("gaussian", ring, sigma_zeta=length).generate(5000)
    assert beam.zeta.std() == pytest.approx(length, rel=0.03)
    assert_stands_still(ring, beam, 600)
    assert sl.Study("da", ring, turns=5, steps=3, angles=1).run(progress=False).synchrotron_motion


def test_a_length_that_no_bunch_can_have_is_explained(ring):
    ring.append(sl.Cavity(voltage=-ring["rf"].voltage, frequency=2 * ring["rf"].frequency))
    with pytest.raises(sl.ArgumentError, match="a hump divides the RF bucket"):
        sl.Source("gaussian", ring, sigma_zeta=1.5).generate(1)


ARC = {"length": 157.08, "qx": 0.4, "qy": 0.45, "momentum_compaction_factor": 0.06}


def booster():
    """The PSB at 160 MeV as one map, with h = 1 and 8 kV."""
    arc = sl.LineSegmentMap(**ARC, longitudinal_mode="nonlinear")
    reference = sl.Reference.from_kinetic_energy(160e6)
    return sl.Elements([arc, sl.Cavity(voltage=8e3, harmonic=1)], reference=reference)


def ramp_by_drive(line, step):
    line.insert(0, sl.ReferenceEnergyChange(), "ramp")
    ends = line.reference.p0c + np.array([0, 1e4 * step])
    line.append(sl.Drive(targets="ramp", attribute="p0c", mode="set", values=ends, turns=[0, 1e4]))
    return line


def ramp_by_increase(line, step):
    line.append(sl.ReferenceEnergyIncrease(Delta_p0c=step))
    return line


def ramp_by_program(line, step):
    from xsuite_oracle import make_line, xt  # noqa: PLC0415 (it skips the test without Xsuite)

    arc = xt.LineSegmentMap(**ARC, voltage_rf=0, frequency_rf=1, phase_rf=0)
    theirs = make_line([arc, xt.Cavity(voltage=8e3, harmonic=1)], line.reference)
    period = 157.08 / (line.reference.beta0 * LIGHT)
    ends = line.reference.p0c + np.array([0, 1e4 * step])
    theirs.energy_program = xt.EnergyProgram(t_s=np.array([0, 1e4 * period]), p0c=ends)
    theirs.enable_time_dependent_vars = True
    return sl.from_xsuite(theirs)


@pytest.mark.parametrize("ramp", [ramp_by_drive, ramp_by_increase, ramp_by_program])
def test_a_bunch_on_a_ramp_stays_in_its_bucket(ramp):
    line = booster()
    line = ramp(line, 4e3 / line.reference.beta0)
    assert line.twiss("6d").zeta[0] == pytest.approx(-157.08 / 12, abs=0.01)  # sin(30°) is 4 / 8.
    beam = sl.Source("gaussian", line, sigma_zeta=10).generate(4000)
    assert beam.zeta.std() == pytest.approx(10, rel=0.03)
    sl.TrackJob(line, beam).track(2000, progress=False)
    assert np.abs(beam.zeta).max() < 157.08 / 2


def test_the_psb_on_its_ramp():
    line = load_madx("psb")
    line.append(sl.Cavity(voltage=8e3, harmonic=1))
    line = ramp_by_drive(line, 4e3 / line.reference.beta0)
    assert line.twiss("6d").zeta[0] == pytest.approx(-13.2, abs=0.15)
    beam = sl.Source("gaussian", line, sigma_zeta=10).generate(300)
    sl.TrackJob(line, beam).track(1500, progress=False)
    assert np.abs(beam.zeta).max() < 157.08 / 2


def test_the_height_of_a_bucket(ring):
    twiss, cavity = ring.twiss("6d"), ring["rf"]
    harmonic = cavity.frequency * twiss.t_rev0
    energy = twiss.gamma0 * twiss.mass0
    expected = np.sqrt(2 * cavity.voltage / (np.pi * harmonic * abs(twiss.slip_factor) * energy))
    assert twiss.bucket_height == pytest.approx(expected / twiss.beta0, rel=1e-3)


@pytest.mark.parametrize("mass", [sl.ELECTRON_MASS, 20 * sl.ELECTRON_MASS])
def test_weak_damping_has_its_partition_numbers(mass):
    """ThomX loses 3e-8 of its energy in a turn, and a heavier particle next to nothing."""
    ring = at_ring("thomx.m", in_6d=True)
    expected = ring.radiation_parameters()
    line = sl.from_pyat(ring)
    line.reference = sl.Reference(line.reference.p0c, mass, -1)
    twiss = line.twiss("6d")
    numbers = [twiss[f"partition_number_{plane}"] for plane in ("x", "y", "zeta")]
    assert numbers == pytest.approx(expected.J, abs=2e-3)
    if mass == sl.ELECTRON_MASS:
        assert twiss.eq_gemitt_x == pytest.approx(expected.emittances[0], rel=3e-3)


@pytest.mark.parametrize("mass", np.linspace(0.93e9, 0.94e9, 6))
def test_weak_damping_is_not_lost_in_the_rounding_behind_a_cavity(mass):
    """The ring's cavity is at its end, so only a second turn has bends behind one."""
    ring = sl.Elements.load(EXAMPLE_RING)
    ring.reference = sl.Reference(1e12, mass, 1)
    ring.configure_radiation("mean")
    (cavity,) = (element for element in ring if isinstance(element, sl.Cavity))
    cavity.lag += 180  # At this momentum the ring is above transition.
    one = ring.twiss("6d")
    for turns in (2, 3):
        more = ring.twiss("6d", num_turns=turns)
        numbers = [more[f"partition_number_{plane}"] for plane in ("x", "y", "zeta")]
        assert sum(numbers) == pytest.approx(4, abs=1e-3)
        assert more.eq_gemitt_x == pytest.approx(one.eq_gemitt_x, rel=1e-3)
