"""Synchrotron radiation, against the radiation integrals."""

import json

import numpy as np
import pytest

import sixlane as sl
from electron_ring import make_ring, radiation_integrals, track_damping, track_equilibrium
from sixlane.commands import main

# No such ring could be built: its fields are 100 T, so that it damps in a hundred turns.
STRONG = (2.5e9, 0.075)
REAL = (3e9, 8.0)
PLANES = ("x", "y", "zeta")


def test_the_optics_give_the_radiation_integrals():
    twiss, theory = make_ring(*REAL, "quantum", 16).twiss("6d"), radiation_integrals(*REAL)
    assert twiss.energy_loss == pytest.approx(theory["energy_loss"], rel=1e-6)
    times = [twiss[f"damping_time_{plane}"] / twiss.t_rev0 for plane in PLANES]
    np.testing.assert_allclose(times, theory["damping_turns"], rtol=1e-3)
    partitions = [twiss[f"partition_number_{plane}"] for plane in PLANES]
    np.testing.assert_allclose(partitions, theory["partition_numbers"], rtol=1e-3)
    assert twiss.eq_gemitt_x == pytest.approx(theory["eq_gemitt_x"], rel=2e-3)
    assert twiss.eq_nemitt_x == pytest.approx(twiss.eq_gemitt_x * twiss.gamma0, rel=1e-7)
    assert twiss.eq_gemitt_y == 0
    spread = np.sqrt(twiss.eq_gemitt_zeta * (twiss.W_matrix[0, 5, 4:] ** 2).sum())
    assert spread == pytest.approx(theory["energy_spread"], rel=1e-3)


def test_tracked_damping_times_are_those_of_the_integrals():
    times = track_damping(make_ring(*STRONG, "mean"), 200)
    np.testing.assert_allclose(times, radiation_integrals(*STRONG)["damping_turns"], rtol=0.03)


def test_a_tracked_beam_settles_where_the_integrals_say():
    emittance, spread = track_equilibrium(make_ring(*STRONG, "quantum"), 256, 50, 30)
    theory = radiation_integrals(*STRONG)
    assert emittance == pytest.approx(theory["eq_gemitt_x"], rel=0.03)
    assert spread == pytest.approx(theory["energy_spread"], rel=0.03)


@pytest.mark.parametrize("kind", ["correlated", "uncorrelated"])
def test_a_map_with_damping_and_noise_settles_at_their_balance(kind):
    kept, noise = 0.9, np.diag([1e-5, 1e-5, 0, 2e-5, 3e-5, 0])
    noise[0, 3] = 1e-5
    optics = {"length": 100, "qx": 0.31, "qy": 0.22, "qs": 0.13, "bets": 1}
    damping = {"damping_factors": kept * np.eye(6), "uncorrelated_rad_damping": True}
    element = sl.LineSegmentMap(**optics, **damping, gauss_noise_matrix=noise)
    setattr(element, f"{kind}_gauss_noise", True)
    ring = sl.Elements([element], sl.Reference(p0c=1e9))
    gains = np.array([3 if kind == "correlated" else 2, 4, 9]) * 1e-10 / 2

    beam = sl.Particles(ring.reference, 20_000)
    sl.TrackJob(ring, beam).track(40)
    squares = np.array([beam.x, beam.px, beam.y, beam.py, beam.zeta, beam.pzeta]) ** 2
    expected = gains / (1 - kept**2)
    np.testing.assert_allclose(squares.reshape(3, -1).mean(axis=1), expected, rtol=0.03)
    twiss = ring.twiss("6d")
    np.testing.assert_allclose([twiss[f"eq_gemitt_{p}"] for p in PLANES], expected, rtol=1e-6)


@pytest.mark.parametrize("kind", ["correlated", "uncorrelated"])
@pytest.mark.parametrize("between", ["mean", "off"])
def test_a_map_gets_its_damping_and_noise_back(kind, between):
    matrix = np.eye(6) + np.eye(6, k=1) / 50
    flags = {f"{kind}_rad_damping": True, f"{kind}_gauss_noise": True}
    matrices = {"damping_factors": 0.9 * matrix, "gauss_noise_matrix": 1e-5 * matrix}
    ring = sl.Elements([sl.LineSegmentMap(qx=0.31, **flags, **matrices)], sl.Reference(p0c=1e9))

    def tracked():
        beam = sl.Particles(ring.reference, x=[1e-3], px=2e-3)
        sl.TrackJob(ring, beam, seed=1).track(3)
        return beam.x[0]

    before = tracked()
    ring.set_model("radiation", between)
    assert (ring.get_model("radiation"), tracked() != before) == (between, True)
    ring.set_model("radiation", "quantum")
    assert tracked() == before


def test_the_command_prints_the_equilibrium(tmp_path, capsys):
    ring, path = make_ring(*REAL, "mean"), tmp_path / "ring.json"
    ring.save(path)
    assert main(["twiss", str(path), "--method", "6d"]) == 0
    assert f"{ring.twiss('6d').eq_gemitt_x:.9g}" in capsys.readouterr().out
    assert main(["twiss", str(path), "--json"]) == 0
    assert "energy_loss" not in json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("model", ["mean", "quantum"])
def test_a_driven_magnet_radiates_in_the_field_of_the_turn(model):
    electrons, strengths = sl.Reference(10e9, sl.ELECTRON_MASS, -1), [0.5, 0, -1]
    drive = sl.Drive(targets="q", attribute="k1", mode="set", values=strengths)
    magnets = [sl.Quadrupole(name="q", length=1, num_multipole_kicks=2) for _ in range(2)]
    lines = [sl.Elements([magnet], electrons) for magnet in magnets]
    lines[0].append(drive)
    beams = [sl.Particles(electrons, x=np.linspace(0.01, 0.02, 8)) for _ in lines]
    for line in lines:
        line.configure_radiation(model)
    sl.TrackJob(lines[0], beams[0]).track(len(strengths))
    for strength in strengths:
        lines[1]["q"].k1 = strength
        sl.TrackJob(lines[1], beams[1]).track()
    assert beams[1].delta.mean() < -1e-7
    np.testing.assert_allclose(beams[0].delta, beams[1].delta, rtol=1e-12)
