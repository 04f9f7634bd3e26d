"""A pyAT lattice as a whole ring: its cells, its particle, and its model."""

import json
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from pyat_oracle import MACHINES, at, shipped, small_ring
from support import assert_agree

STORED = Path(__file__).parent / "data/pyat-0.1"


def test_a_turn_is_the_whole_ring():
    ring = shipped("hmba.mat")
    whole, cell = sl.from_pyat(ring), sl.from_pyat(ring, periods=1)
    assert (len(whole), len(cell)) == (32 * len(ring), len(ring))
    assert whole.twiss().qx == pytest.approx(76.21, abs=2e-3)
    assert whole.twiss().qx == pytest.approx(32 * cell.twiss().qx, abs=1e-7)
    assert whole.twiss().length == pytest.approx(ring.circumference)


def test_the_reference_has_its_true_mass_and_moves_as_in_pyat():
    line = sl.from_pyat(small_ring(energy=2e7))
    assert line.reference.mass0 == pytest.approx(sl.ELECTRON_MASS)
    assert line.speed_of_light
    twiss = line.twiss()
    assert twiss.slip_factor == twiss.momentum_compaction_factor
    line.speed_of_light = False
    slower = line.twiss()
    assert twiss.slip_factor - slower.slip_factor == pytest.approx(slower.gamma0**-2)


def test_the_speed_is_saved(tmp_path):
    sl.from_pyat(small_ring()).save(tmp_path / "ring.json")
    assert sl.Elements.load(tmp_path / "ring.json").speed_of_light


def test_what_was_saved_with_the_tiny_mass_gives_its_results():
    line = sl.Elements.load(STORED / "cell.json")
    twiss = line.twiss("6d")
    stored = json.loads((STORED / "optics.json").read_text())
    # The differences of 0.1 left 5e-4 in this weak damping. The sum rule fixes it instead.
    excitation = stored.pop("eq_gemitt_x") / stored.pop("damping_time_x")
    assert twiss.eq_gemitt_x / twiss.damping_time_x == pytest.approx(excitation, rel=1e-5)
    partitions = [twiss[f"partition_number_{mode}"] for mode in ("x", "y", "zeta")]
    assert sum(partitions) == pytest.approx(4, abs=1e-5)
    for name, value in stored.items():
        assert twiss[name] == pytest.approx(value, rel=1e-4), name
    job = sl.TrackJob.load(STORED / "turn20.checkpoint", device="cpu")
    job.track_until(40, progress=False)
    assert_agree(
        job.particle_sets[0], sl.Particles.load(STORED / "turn40.csv", line.reference), 1e-6
    )


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ([], "no RF, no radiation"),
        (["--rf"], "RF on, no radiation"),
        (["--radiation"], "RF on, mean radiation, not tapered"),
        (["--radiation", "quantum"], "RF on, quantum radiation, not tapered"),
        (["--taper"], "RF on, mean radiation, tapered"),
    ],
)
def test_flags_set_the_model_that_each_summary_names(command, flags, model):
    at.save_lattice(small_ring(), "ring.mat")
    short = ["--turns", 40, "--no-plot"]
    assert f"{model}," in command("info", "ring.mat", *flags)
    assert f"{model}," in command("twiss", "ring.mat", *flags)
    assert f"Model: {model}," in command("da", "ring.mat", *flags, *short, "--steps", 4)
    beam = ["--beam", "gaussian", "--count", 4, "--nemitt", 1e-6, 1e-6]
    assert f"Model: {model}," in command("lossmap", "ring.mat", *flags, *short, *beam)


def test_the_radiation_of_the_flag_is_pyats(command):
    ring = shipped("hmba.mat").enable_6d(copy=True)
    ours = json.loads(command("twiss", MACHINES / "hmba.mat", "--radiation", "--json"))
    assert ours["energy_loss"] == pytest.approx(ring.energy_loss, rel=1e-3)
    assert ours["zeta"] == pytest.approx(-ring.find_orbit6()[0][5], rel=1e-4)
    assert np.isclose(
        ours["eq_gemitt_x"], ring.envelope_parameters().emittances[0], rtol=0.01, atol=0
    )


def test_the_acceptance_of_an_electron_ring_has_its_loss(command):
    ring = small_ring()
    ring[0].PassMethod = "RFCavityPass"
    at.save_lattice(ring, "ring.mat")
    words = ["acceptance", "ring.mat", "--points", 1, "--turns", 5, "--no-plot"]
    assert "RF on, mean radiation" in command(*words)
    assert "more turns may lower the limits" in command(*words)
    assert "RF on, no radiation" in command(*words, "--radiation", "off")


@pytest.mark.parametrize("is_live", [True, False])
def test_the_import_switches_rf_and_radiation(is_live, workspace):
    ring = small_ring()
    ring.save("ring.mat")
    source = ring if is_live else "ring.mat"
    plain = sl.from_pyat(source)
    assert plain.get_model("rf") == "off"
    assert sl.from_pyat(source, rf=False).get_model("rf") == "no_voltage"
    line, radiating = sl.from_pyat(source, rf=True), sl.from_pyat(source, radiation="mean")
    assert (line.get_model("rf"), line.get_model("radiation")) == ("on", "off")
    assert not ring.is_6d
    line.set_model("radiation", "mean")
    assert radiating.describe().name.tolist() == plain.describe().name.tolist()
    expected = sl.from_pyat(ring.enable_6d(copy=True)).twiss("6d").eq_gemitt_x
    assert radiating.twiss("6d").eq_gemitt_x == expected
    # Unlike enable_6d, set_model lets the sextupoles radiate too.
    assert line.twiss("6d").eq_gemitt_x == pytest.approx(expected, rel=1e-4)
    assert sl.from_pyat(source, radiation="quantum").get_model("radiation") == "quantum"
    for name in "rf", "radiation":
        with pytest.raises(sl.ArgumentError, match=f"{name} is 'yes'"):
            sl.from_pyat(source, **{name: "yes"})


@pytest.mark.parametrize(
    ("part", "value"),
    [("rf", "on"), ("radiation", "mean"), ("radiation", "natural"), ("taper", "on")],
)
def test_a_cavity_that_is_off_can_be_switched_on_later(part, value, workspace):
    sl.from_pyat(small_ring()).save("ring.json")
    later, at_once = sl.Elements.load("ring.json"), sl.from_pyat(small_ring(), rf=True)
    assert later.twiss("6d").qs == at_once.twiss("6d").qs > 0
    assert later.get_model("rf") == "off"
    for line in later, at_once:
        line.set_model(part, value)
    assert later.get_model("rf") == "on"
    assert later.twiss("6d").zeta.tolist() == at_once.twiss("6d").zeta.tolist()


def test_what_is_tracked_leaves_a_cavity_off_until_asked():
    line = sl.from_pyat(small_ring())
    assert not sl.Study("da", line, turns=1, r_max=1e-3).run(progress=False).synchrotron_motion
    with pytest.raises(sl.ArgumentError, match="cavities are off"):
        sl.Source("gaussian", line, method="6d", nemitt_x=1e-6, nemitt_y=1e-6, sigma_delta=1e-3)
    before = line.twiss("6d").qs
    line[0].Voltage *= 4
    assert line.twiss("6d").qs == pytest.approx(2 * before, rel=0.01)


def test_a_cavity_is_a_drift_with_apertures_only_while_it_is_off():
    cavity = at.RFCavity("RF", 0.5, 1e6, 5e8, 1, 3e9, PassMethod="DriftPass", EApertures=[0.01] * 2)
    line = sl.from_pyat(at.Lattice([cavity], energy=3e9, periodicity=1))
    job = sl.TrackJob(line, beam := sl.Particles(line.reference, px=[0.01, 0.03], zeta=0.1))
    job.track()
    assert (beam.x[0], beam.delta[0], beam.state.tolist()) == (0.005, 0, [1, 0])
    line.set_model("rf", "on")
    job.track()
    assert beam.delta[0] == pytest.approx(1e6 / 3e9 * np.sin(2e8 * np.pi / 299792458 / 2), rel=0.01)
    assert beam.state[0] == 1


def test_convert_keeps_a_cavity_that_is_off(command):
    small_ring().save("ring.mat")
    assert "no RF" in command("convert", "ring.mat", "-o", "ring.json")
    assert "RF on, no radiation" in command("twiss", "ring.json", "--method", "6d")
    assert "RF on, mean radiation" in command("twiss", "ring.json", "--radiation")
    assert "no RF, mean radiation" in command("info", "ring.json", "--radiation", "--rf", "off")
