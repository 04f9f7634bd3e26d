"""Exciters, AC dipoles and energy programs against Xsuite, and Drives from Python."""

import json

import numpy as np
import pytest

import sixlane as sl
from sixlane.commands import main
from support import COORDINATES
from xsuite_oracle import make_beams, make_line, species_fields, to_sixlane, track, track_both, xt

SLOW = sl.Reference(p0c=1e9)


def assert_agree(ours, theirs, tolerance):
    assert (theirs["state"] > 0).all()
    for name in COORDINATES:
        scale = np.abs(theirs[name]).max()
        np.testing.assert_allclose(ours.read(name), theirs[name], rtol=0, atol=tolerance * scale)


def fodo(**more):
    cell = {
        "qf": xt.Multipole(knl=[0, 0.05]),
        "d1": xt.Drift(length=20),
        "qd": xt.Multipole(knl=[0, -0.05]),
        "d2": xt.Drift(length=20),
    }
    return cell | more


def exciter(**settings):
    samples = np.sin(np.arange(37))
    return xt.Exciter(
        samples=samples, sampling_frequency=3.1e9, knl=[1e-5, 0, 0.01], ksl=[0, 1e-3], **settings
    )


@pytest.mark.parametrize("species", ["protons", "electrons", "mixed ions"])
@pytest.mark.parametrize("absolute_time", [False, True])
def test_exciter_matches_xsuite(species, absolute_time):
    reference, fields = species_fields(species, 20)
    kicker = exciter(frev=7e6, start_turn=2, duration=1e-6, absolute_time=absolute_time)
    ours, theirs = track_both(make_line(fodo(kicker=kicker), reference), reference, fields, 12)
    assert_agree(ours, theirs, 1e-11)


@pytest.mark.parametrize("species", ["protons", "electrons", "lead ions"])
def test_ac_dipole_matches_xsuite(species):
    reference, fields = species_fields(species, 5)
    line = make_line(
        fodo(
            h=xt.ACDipole(volt=1e-3, freq=0.27, lag=0.1, ramp=[1, 4, 7, 10], plane="h"),
            v=xt.ACDipole(volt=2e-3, freq=0.31, ramp=[0, 0, 5, 5], plane="v"),
            off=xt.ACDipole(volt=1, freq=0.31, ramp=[0, 0, 5, 5]),
            lens=xt.ACDipole(
                freq=0.3, plane="v", twiss_mode=True, natural_q=0.31, beta_at_acdipole=10
            ),
        ),
        reference,
    )
    assert_agree(*track_both(line, reference, fields, 12), 1e-11)


def test_xsuite_reads_our_exciter_and_ac_dipole(tmp_path):
    ring = sl.Elements(
        [
            sl.Exciter(knl=[1e-4], samples=[1, 0.5, 2], sampling_frequency=1e6, frev=1.1e6),
            sl.ACDipole(volt=1e-3, freq=0.27, ramp=[0, 2, 4, 6], plane="v"),
            sl.ACDipole(plane="none"),
            sl.Drift(length=1),
        ],
        SLOW,
    )
    ring.save(tmp_path / "ring.json")
    ours, theirs = make_beams(*species_fields("protons", 5))
    sl.TrackJob(ring, ours).track(5)
    assert_agree(ours, track(xt.load(str(tmp_path / "ring.json")), theirs, 5), 1e-12)


def ramped_line():
    line = make_line(fodo(rf=xt.Cavity(voltage=3e4, harmonic=2, phase=0.3)), SLOW)
    line.energy_program = xt.EnergyProgram(
        t_s=np.array([0, 2.05e-6, 4e-6, 7e-6, 1e-5]), p0c=1e9 + np.array([0, 1e5, 3e5, 3e5, 2e5])
    )
    line.enable_time_dependent_vars = True
    return line


def test_energy_program_matches_xsuite_and_survives_saving(tmp_path):
    line = ramped_line()
    to_sixlane(line).save(tmp_path / "ramp.json")
    loaded, live = sl.Elements.load(tmp_path / "ramp.json").copy(), sl.from_xsuite(line)
    ours, theirs = make_beams(SLOW, species_fields("protons", 5)[1])
    twin = ours.copy()
    sl.TrackJob(loaded, ours).track(50)
    sl.TrackJob(live, twin).track(50)
    assert_agree(ours, track(line, theirs, 50), 1e-10)
    np.testing.assert_array_equal(twin.zeta, ours.zeta)
    np.testing.assert_allclose(ours.p0c, theirs.p0c, rtol=1e-14)
    assert loaded.twiss(turn=49).p0c == ours.p0c[0]
    with pytest.raises(sl.ArgumentError, match="lasts for 54 whole turns"):
        sl.TrackJob(loaded, ours).track(5)
    assert (ours.at_turn == 50).all()


def test_secondaries_follow_an_energy_program():
    def stripped(place):
        line = to_sixlane(ramped_line())
        line.insert(place, sl.Foil(incoming_charge=1, charges=[2], fractions=[1]))
        ions = sl.Particles.slots(sl.Particles(line.reference, at_turn=[5]), 1)
        sl.TrackJob(line, ions).track_until(6)
        return ions.charge_ratio[0], ions.p0c[0]

    assert stripped(0) == stripped(1)
    with pytest.raises(sl.UnsupportedError, match="cannot be the last"):
        stripped(len(to_sixlane(ramped_line())))


def test_what_an_energy_program_cannot_honour_is_refused():
    line = ramped_line()
    live = sl.from_xsuite(line)
    with pytest.raises(sl.UnsupportedError, match="energy program"):
        sl.XsuiteTracker(line)
    line["rf"].absolute_time = True
    with pytest.raises(sl.UnsupportedError, match=r"'rf'.*absolute_time"):
        to_sixlane(line)
    line.enable_time_dependent_vars = False
    with pytest.raises(sl.StructureError, match="energy program"):
        live.refresh()


def test_a_drive_matches_a_time_dependent_knob():
    line = make_line(fodo(), SLOW)
    ring = to_sixlane(line)
    period = ring.twiss().t_rev0
    ring.append(
        sl.Drive(
            targets="qf, qd", attribute="knl[1]", mode="relative", amplitudes=[0.1], tunes=[0.07]
        )
    )
    ripple = 1 + 0.1 * line.functions.sin(2 * np.pi * 0.07 / period * line.vars["t_turn_s"])
    line.element_refs["qf"].knl[1] = 0.05 * ripple
    line.element_refs["qd"].knl[1] = -0.05 * ripple
    line.enable_time_dependent_vars = True
    ours, theirs = make_beams(SLOW, species_fields("protons", 5)[1])
    sl.TrackJob(ring, ours).track(30)
    assert_agree(ours, track(line, theirs, 30), 1e-11)


def test_the_command_gives_the_optics_of_a_turn(tmp_path, capsys):
    drive = sl.Drive(targets="arc", attribute="qx", values=[0, 0.1], turns=[0, 10])
    ring = sl.Elements([sl.LineSegmentMap(name="arc", length=1, qx=0.2, qy=0.1), drive], SLOW)
    ring.save(tmp_path / "ring.json")
    assert main(["twiss", str(tmp_path / "ring.json"), "--turn", "4", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["turn"], printed["qx"]) == (4, pytest.approx(0.24, abs=1e-10))
