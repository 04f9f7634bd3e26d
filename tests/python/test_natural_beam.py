"""What is found at a trial momentum, or from a lump, against the optics of the radiating ring."""

import math

import numpy as np
import pytest

import sixlane as sl

LIGHT = 299792458


def ring(extra=(), p0c=3e9, voltage=4e6, mass0=sl.ELECTRON_MASS):
    cells = [
        each
        for k1 in (1.1, -1.15) * 16
        for each in (
            sl.Multipole(knl=[0, 0.3 * k1]),
            sl.Drift(length=0.65),
            sl.Bend(length=2, angle=math.pi / 16),
            sl.Drift(length=0.65),
        )
    ]
    cavity = sl.Cavity(voltage=voltage, harmonic=176, lag=180)
    return sl.Elements([*extra, *cells, cavity], sl.Reference(p0c, mass0, -1))


def natural_emittances(line):
    """Return the geometric emittances that a dynamic aperture takes for its sigmas."""
    result = sl.Study("da", [line], turns=1, angles=2, steps=2).run()
    return np.array([result.nemitt_x, result.nemitt_y]) * line.reference.mass0 / line.reference.p0c


def finding(line, topic):
    table = line.check()
    return dict(zip(table["topic"], table["finding"], strict=True))[topic]


FAR = {"other_beam_q0": 1, "other_beam_shift_y": 0.5}
KICKERS = {
    "separator": lambda s: sl.ElectrostaticSeparator(ex_l=-0.2 * s, ey_l=s),
    "wire": lambda s: sl.Wire(current=s, xma=0.2, yma=0.5, L_phy=1, L_int=1),
    "electron lens": lambda s: sl.Elens(
        current=s, voltage=1e4, elens_length=1, inner_radius=1e-3, outer_radius=2e-3, shift_y=0.5
    ),
    "beam-beam": lambda s: sl.BeamBeamBiGaussian2D(
        other_beam_num_particles=s,
        other_beam_beta0=0.5,
        other_beam_Sigma_11=4e-6,
        other_beam_Sigma_33=1e-6,
        **FAR,
    ),
    "collision": lambda s: sl.BeamBeamBiGaussian3D(
        slices_other_beam_num_particles=[s],
        slices_other_beam_Sigma_11=[4e-6],
        slices_other_beam_Sigma_33=[1e-6],
        **FAR,
    ),
    "space charge": lambda s: sl.SpaceChargeBiGaussian(
        length=1, number_of_particles=s, sigma_x=2e-3, sigma_y=1e-3, sigma_z=1e3, mean_y=0.5
    ),
    "crab cavity": lambda s: sl.CrabCavity(crab_voltage=s, lag=90, rot_s_rad=1),
    "crab cavity of AT": lambda s: sl.ATElement(
        PassMethod="CrabCavityPass", Voltages=[0, s], Frequency=0, PhaseLag=1
    ),
}


def ring_with_kick(name, p0c):
    """Return a ring without RF, in which that element gives the reference a py of 0.01."""
    strength = 1e3
    for _ in range(3):
        line = sl.Elements([KICKERS[name](strength)], sl.Reference(p0c, sl.ELECTRON_MASS, -1))
        beam = sl.Particles(line.reference, y=[0.0])
        sl.TrackJob(line, beam).track(progress=False)
        strength *= 0.01 / beam.read("py")[0]
    return ring([KICKERS[name](strength)], p0c, 0)


@pytest.mark.parametrize("name", KICKERS)
def test_a_trial_momentum_keeps_the_orbit_and_the_tunes(name):
    # Rings with the same orbit and tunes are the same ring at their common trial momentum.
    slow, fast = ring_with_kick(name, 5e6), ring_with_kick(name, 5e9)
    optics = slow.twiss("4d"), fast.twiss("4d")
    for value in ("y", "qx", "qy"):
        np.testing.assert_allclose(optics[0][value], optics[1][value], rtol=0, atol=1e-6)
    expected = natural_emittances(fast)
    assert 0.01 < expected[1] / expected[0] < 0.9
    np.testing.assert_allclose(1e6 * natural_emittances(slow), expected, rtol=1e-4)


def test_a_separator_gives_the_natural_beam_of_a_magnet_with_its_kick():
    found = natural_emittances(ring([sl.ElectrostaticSeparator(ey_l=-5e-3 * 3e9)]))
    np.testing.assert_allclose(
        found, natural_emittances(ring([sl.Multipole(ksl=[5e-3])])), rtol=1e-3
    )


def test_a_weak_loss_has_the_partition_of_the_orbit_through_a_separator():
    numbers = []
    for kicker in (sl.ElectrostaticSeparator(ex_l=-4e6), sl.Multipole(knl=[-0.02])):
        line = ring([kicker], 2e8, 1e5)
        line.configure_radiation("mean")
        numbers.append(line.twiss("6d").partition_number_x)
    assert numbers[0] == pytest.approx(numbers[1], abs=1e-3)


def test_a_plain_lump_of_loss_adds_to_the_magnets():
    line = ring([sl.ATElement(PassMethod="EnergyLossPass", EnergyLoss=7e5)], voltage=2e6)
    found = natural_emittances(line)[0]
    line.configure_radiation("mean")
    assert found == pytest.approx(line.twiss("6d").eq_gemitt_x, rel=0.01)


def elegant_ring(folder):
    frequency = 176 * LIGHT * 3e9 / math.hypot(3e9, sl.ELECTRON_MASS) / 105.6
    (folder / "ring.lte").write_text(f"""
        QF: KQUAD,L=.3,K1=1.1,N_SLICES=4
        QD: KQUAD,L=.3,K1=-1,N_SLICES=4
        B: CSBEND,L=2,ANGLE={math.pi / 16},N_SLICES=4
        D: DRIF,L=.5
        RF: RFCA,VOLT=4e6,PHASE=170,FREQ={frequency}
        SR: SREFFECTS
        C: LINE=(QF,D,B,D,QD,D,B,D)
        R: LINE=(16*C,SR,RF)
    """)
    return sl.from_elegant(folder / "ring.lte", p0c=3e9)


def pyat_ring(name):
    pytest.importorskip("at")
    import test_pyat_lumped  # noqa: PLC0415 (it needs pyAT)

    return sl.from_pyat(getattr(test_pyat_lumped, name)(), periods=1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["SREFFECTS", "simple_ring", "fast_ring"])
def test_lumped_radiation_counts_once_however_it_is_switched(name, tmp_path):
    line = elegant_ring(tmp_path) if name == "SREFFECTS" else pyat_ring(name)
    fresh = line.twiss("6d")

    def assert_as_fresh(model):
        optics = line.twiss("6d")
        assert line.get_model("radiation") == model
        for value in ("energy_loss", "eq_gemitt_x", "eq_sigma_delta"):
            assert optics[value] == pytest.approx(fresh[value], rel=1e-9, abs=0)

    line.configure_radiation("mean")
    assert_as_fresh("quantum")
    for value, model in (("mean", "mean"), ("natural", "mean"), ("quantum", "quantum")):
        line.set_model("radiation", "off")
        line.save(tmp_path / "off.json")
        line = sl.Elements.load(tmp_path / "off.json")
        line.set_model("radiation", value)
        assert_as_fresh(model)
    line.set_model("radiation", "off")
    loss = float(finding(line, "rf_voltage").split("loss of ")[1].split()[0])
    assert loss == pytest.approx(fresh.energy_loss, rel=0.01)
    line.set_model("rf", "off")
    assert natural_emittances(line)[0] == pytest.approx(fresh.eq_gemitt_x, rel=0.02, abs=0)


WIGGLES = {
    "spline": lambda b: sl.SplineBoris(length=0.01, by=[0, 0, 0, 0, b], n_steps=20),
    "straight dipole": lambda b: sl.Magnet(length=0.01, k0=b / 10),
    "thin kicker": lambda b: sl.Multipole(length=0.01, ksl=[b / 1000]),
}


@pytest.mark.parametrize("name", WIGGLES)
def test_the_check_counts_the_loss_in_straight_magnets(name):
    poles = [WIGGLES[name](field) for field in (20, -20, -20, 20) * 2]
    line = ring(poles, voltage=6e6)
    loss = float(finding(line, "rf_voltage").split("loss of ")[1].split()[0])
    line.configure_radiation("mean")
    assert loss > 9e5
    assert loss == pytest.approx(line.twiss("6d").energy_loss, rel=0.01)


def test_the_switch_alone_is_no_radiation():
    line = ring(voltage=0)
    line.radiation = True
    assert finding(line, "rf_voltage") == "no RF"
    line.configure_radiation("mean")
    assert finding(line, "rf_voltage") == "no RF, but the ring radiates"


@pytest.mark.parametrize("option", ["freeze_zeta", "freeze_energy"])
def test_a_frozen_ring_has_its_sigmas_and_an_acceptance(option, command):
    line = ring()
    expected = natural_emittances(line)
    setattr(line, option, True)
    np.testing.assert_allclose(natural_emittances(line), expected, rtol=1e-9)
    line.save("ring.json")
    summary = command("acceptance", "ring.json", "--turns", 2, "--points", 1, "--no-plot")
    assert "no radiation" in summary
