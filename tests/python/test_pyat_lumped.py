"""pyAT's lumped rings, its kicks that follow the time, and its monitors."""

import functools
import json

import numpy as np
import pytest

import sixlane as sl
from pyat_oracle import (
    SMALL,
    assert_tracks_alike,
    at,
    lattice,
    shipped,
    small_ring,
    track,
    track_in_pyat,
    vectors,
)
from sixlane.importers import _comparison
from support import assert_same_bits

pytestmark = pytest.mark.filterwarnings("ignore:.*pyAT warns of", "ignore::at.AtWarning")


def padded(ring):
    """Append a 0 to each series of a DeltaQ, since pyAT reads one number past its end."""
    ring = ring.deepcopy()
    for each in ring.select(at.DeltaQ):
        for name in {"ChromX", "ChromY", "Alphac"} & vars(each).keys():
            setattr(each, name, np.append(getattr(each, name), 0.0))
    return ring


def without_diffusion(ring):
    return ring.disable_6d(at.QuantumDiffusion, at.SimpleQuantDiff, copy=True)


def simple_ring():
    optics = {"betax": 7, "betay": 3, "alphax": 0.4, "Qpx": [2, 30], "Qpy": 1.5}
    optics |= {"A1": 2e3, "A2": -1e3, "A3": 4e3}
    beam = {"emitx": 1e-9, "emity": 1e-11, "espread": 1e-3, "taux": 60, "tauy": 80, "tauz": 50}
    return at.simple_ring(6e9, 844, 992, 0.21, 0.34, 6e6, 8.5e-5, U0=2.5e6, **optics, **beam)


@functools.cache
def fast_ring():
    ring = shipped("hmba.mat").enable_6d(copy=True)
    return at.fast_ring(ring, alphac=np.array([8.5e-5, 2e-4]), detuning_coeff=[2e3, -1e3, 4e3])


RINGS = pytest.mark.parametrize("make", [simple_ring, fast_ring])


@RINGS
def test_a_lumped_ring_tracks_as_in_pyat_with_damping_and_without(make):
    for ring in (without_diffusion(make()), make().disable_6d(copy=True)):
        line = sl.from_pyat(ring, periods=1)
        assert_tracks_alike(padded(ring), vectors(SMALL), 1e-10, turns=20, line=line)


@RINGS
def test_the_lines_switch_of_radiation_does_what_pyats_does(make, tmp_path):
    sl.from_pyat(make(), periods=1).save(tmp_path / "line.json")
    line = sl.Elements.load(tmp_path / "line.json")
    assert line.get_model("radiation") == "quantum"
    line.set_model("radiation", "mean")
    assert_tracks_alike(padded(without_diffusion(make())), vectors(SMALL), 1e-10, 20, line)
    line.set_model("radiation", "off")
    quiet = make().disable_6d(cavity_pass=None, copy=True)
    assert_tracks_alike(padded(quiet), vectors(SMALL), 1e-10, 20, line)


def test_a_simple_ring_has_the_optics_and_the_beam_that_it_was_given():
    line = sl.from_pyat(simple_ring())
    optics = line.twiss()
    assert (optics.qx % 1, optics.qy % 1) == pytest.approx((0.21, 0.34), abs=1e-8)
    assert (optics.dqx, optics.dqy) == pytest.approx((2, 1.5), abs=1e-4)
    assert line.twiss("6d").eq_gemitt_y == pytest.approx(1e-11, rel=0.05)
    start = np.tile(simple_ring().find_orbit6()[0][:, None], 1000)
    ours = sl.particles_to_pyat(track(line, start, 200)).std(axis=1)
    theirs = track_in_pyat(padded(simple_ring()), start, 200).std(axis=1)
    np.testing.assert_allclose(ours, theirs, rtol=0.15)


def test_a_fast_ring_has_the_equilibrium_of_its_lattice():
    whole = sl.from_pyat(shipped("hmba.mat").enable_6d(copy=True), periods=1).twiss("6d")
    fast = sl.from_pyat(fast_ring(), periods=1).twiss("6d")
    names = ["eq_gemitt_x", "eq_gemitt_zeta", "damping_time_x", "damping_time_zeta"]
    for name in (*names, "energy_loss", "partition_number_x"):
        assert fast[name] == pytest.approx(whole[name], rel=0.02)


def test_each_cell_of_a_fast_ring_adds_its_own_path():
    ring, start = fast_ring().disable_6d(copy=True), vectors(SMALL)
    np.testing.assert_allclose(
        sl.particles_to_pyat(track(sl.from_pyat(ring), start)),
        track_in_pyat(padded(ring), start, ring.periodicity),
        atol=1e-14,
    )


@RINGS
def test_the_commands_take_a_lumped_ring(make, command, monkeypatch):
    monkeypatch.setattr(_comparison, "_TIMING_SECONDS", 1e-3)
    make().save("ring.mat")
    assert "Detuning" in command("info", "ring.mat")
    assert "stable" in command("check", "ring.mat")
    result = json.loads(command("compare", "ring.mat", "--radiation", "mean", "--json"))
    assert result["first_difference"] is None
    assert "random" not in result["peer"]
    assert "both without random kicks" in command("compare", "ring.mat", "--turns", 3)


# ---- Kicks that follow the time ------------------------------------------------------------------

AMPLITUDES = {"AmplitudeB": [1e-5, 1e-2], "AmplitudeA": [2e-5, 0, 0.5]}
CURVE = np.array([[-2e-8, 1e-8, 3e-8, 4.5e-8], [0.3, -1, 0.5, 0.3]])
SINE = {"FrequencyB": 3e8, "FrequencyA": 2e7, "PhaseA": 0.7}
TABLES = {"FuncB": [1, -2, 0.5], "FuncA": [0.2, 0.4, -1, 3, 1]}
CURVES = {"FuncB": CURVE, "FuncA": CURVE[:, 1:]}


def variable(mode, **attributes):
    return at.VariableThinMultipole("kicker", at.ACMode[mode], **AMPLITUDES | attributes)


KICKERS = {
    "sine": variable("SINE", **SINE),
    "clipped": variable("SINE", **SINE, Sinmin=-0.2, Sinmax=0.7, Ramps=[1, 4, 7, 11]),
    "stepped": variable("SINE", **SINE, Ramps=[2, 2, 6, 6]),
    "by turn": variable("ARBITRARY", **TABLES),
    "by turn, once": variable("ARBITRARY", **TABLES, Periodic=False),
    "by time": variable("INTERPOLATION_TABLE", **CURVES),
    "by time, once": variable("INTERPOLATION_TABLE", **CURVES, Periodic=False),
    "crab": at.CrabCavity("crab", 0.2, [1e5, -2e5], 4.1e8, 7, TimeLag=0.1, PhaseLag=0.4),
}


def ring_with(*elements):
    return lattice(*small_ring(), *elements, energy=1e9)


@pytest.mark.parametrize("name", KICKERS)
def test_a_kicker_follows_the_time_as_in_pyat(name, tmp_path):
    ring, start = ring_with(KICKERS[name]), vectors(SMALL)
    line = sl.from_pyat(ring)
    assert_tracks_alike(ring, start, 1e-11, turns=14, line=line)
    line.save(tmp_path / "line.json")
    saved = sl.Elements.load(tmp_path / "line.json")
    assert_same_bits(track(saved, start, 14), track(line, start, 14))


def test_a_job_takes_up_a_new_table():
    line = sl.from_pyat(lattice(variable("ARBITRARY", **TABLES)))
    beam = sl.Particles(line.reference, x=[0.0])
    job = sl.TrackJob(line, beam, "cpu")
    job.track(1, progress=False)
    line["kicker"].FuncB = [0, 10, 0]
    job.track(1, progress=False)
    assert beam.px[0] == pytest.approx(-11e-5)


def test_the_optics_leave_a_variable_multipole_out():
    kicked = sl.from_pyat(ring_with(KICKERS["by turn"])).twiss()
    assert kicked.qx == sl.from_pyat(ring_with()).twiss().qx


def kicks_of(line, turns=2000):
    """Return the kicks of px and py, by turn and particle."""
    line.append(sl.Monitor(samples=turns), "monitor")
    job = sl.TrackJob(line, sl.Particles(line.reference, x=[0.0, 0.0]), "cpu")
    job.track(turns, progress=False)
    record = job.record("monitor")
    return np.diff(np.reshape([record.px, record.py], (2, turns, 2)), axis=1)


def test_white_noise_is_common_to_the_particles_and_to_nothing_else():
    kicker = variable("WHITENOISE")
    kicks = kicks_of(sl.from_pyat(lattice(kicker, kicker)))
    np.testing.assert_array_equal(kicks[..., 0], kicks[..., 1])
    px, py = kicks[..., 0]
    np.testing.assert_allclose([px.std(), py.std()], np.sqrt(2) * np.array([1e-5, 2e-5]), rtol=0.06)
    assert np.abs(np.corrcoef([px[1:], py[1:], px[:-1]]) - np.eye(3)).max() < 0.08
    line = sl.from_pyat(lattice(kicker, kicker))
    line["kicker"].seed = 1
    assert abs(np.corrcoef(px, kicks_of(line)[0, :, 0])[0, 1]) < 0.08


@pytest.mark.parametrize("noise", [{"SigPhi": 0.01}, {"SigVV": 0.01, "PhaseLag": np.pi / 2}])
def test_a_crab_cavity_has_the_noise_that_it_is_given(noise):
    kicks = kicks_of(sl.from_pyat(lattice(at.CrabCavity("crab", 0, [3e4, 6e4], 4e8, 1, **noise))))
    px, py = kicks[..., 0]
    np.testing.assert_allclose([px.std(), py.std()], [1e-7, 2e-7], rtol=0.06)
    assert np.corrcoef(px, py)[0, 1] == pytest.approx(float("SigPhi" in noise), abs=0.08)


def test_a_crab_cavity_is_no_part_of_the_rf(command):
    ring_with(KICKERS["crab"]).save("ring.mat")
    command("convert", "ring.mat", "--rf", "off", "--radiation", "off", "-o", "line.json")
    assert sl.Elements.load("line.json")["crab"].PassMethod == "CrabCavityPass"


def test_a_kicker_that_is_displaced_in_time_is_refused_unless_it_is_off():
    moved = {"T1": [0, 0, 0, 0, 0, 1e-3]}
    with pytest.raises(sl.UnsupportedError, match=r"changes ct.*: kicker"):
        sl.from_pyat(lattice(variable("SINE", **SINE, **moved)))
    assert_tracks_alike(lattice(at.VariableThinMultipole("off", **moved)), vectors(SMALL), 1e-14)


# ---- Monitors ------------------------------------------------------------------------------------


def moments_of(ring, name, start, turns):
    """Return the means and standard deviations, by AT's coordinate and by turn."""
    line = sl.from_pyat(ring)
    job = sl.TrackJob(line, sl.particles_from_pyat(line.reference, start), "cpu")
    job.track(turns, progress=False)
    record, order = job.record(name), [0, 1, 2, 3, 5, 4]
    means = record.mean[:, order] * [1, 1, 1, 1, 1, -1]
    return means.T, np.sqrt(np.diagonal(record.covariance, axis1=1, axis2=2))[:, order].T


def test_monitors_record_pyats_moments():
    ring = ring_with(at.BeamMoments("whole"), at.SliceMoments("slice", 1, startturn=2, endturn=5))
    start = vectors(SMALL, 50)
    track_in_pyat(ring, start, 6)
    theirs = ring[-2].means[:, 0], ring[-2].stds[:, 0]
    np.testing.assert_allclose(
        np.array(moments_of(ring, "whole", start, 6))[..., :6], theirs, rtol=1e-9
    )
    theirs = ring[-1].means[:, 0, 0], ring[-1].stds[:, 0, 0]
    ours = np.array(moments_of(ring, "slice", start, 6))[:, ::2]
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_a_monitor_of_slices_warns_that_it_pools_them():
    with pytest.warns(UserWarning, match="whole beam, and not of each bunch or slice: slices"):
        sl.from_pyat(ring_with(at.SliceMoments("slices", 5)))
