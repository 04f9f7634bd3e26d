"""Knobs against Xsuite: its files, its evaluation, and its knobs that follow the time."""

import json
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from machines import load_madx
from support import assert_agree, random_coordinates, shared_file
from xsuite_oracle import make_beams, make_line, to_sixlane, track, xt

SLOW = sl.Reference(p0c=1e9)


def in_xsuite(line, folder):
    line.save(folder / "line.json")
    return xt.load(str(folder / "line.json"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lattices/lep.json.gz", "xsuite/lep_spin.json.gz"])
def test_lep_follows_random_changes_as_in_xsuite(name):
    ours, theirs = sl.Elements.load(shared_file(name)), xt.load(str(shared_file(name)))
    table, random = ours.vars.table(), np.random.default_rng(0)
    for knob in random.choice(table.name[table.readers > 0], 400).tolist():
        value = ours.vars[knob] * random.uniform(0.5, 1.5) + random.uniform(-1e-3, 1e-3)
        ours.vars[knob] = theirs[knob] = value
    expected, actual = [theirs[knob] for knob in ours.vars], list(ours.vars.values())
    for target in map(str, theirs.ref_manager.tasks):
        element, _, member = target.removeprefix("element_refs['").partition("'].")
        if member and element in theirs.element_dict and f"{element}.{member}" in ours.vars:
            expected.append(eval(target, {"element_refs": theirs.element_dict}))
            actual.append(ours.vars[f"{element}.{member}"])
    assert len(actual) > 4000
    np.testing.assert_allclose(actual, expected, rtol=1e-14, atol=0)


def test_xsuite_follows_knobs_that_were_defined_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    odd = "q'] or open('ran', 'w') or ['\\\n\"é"
    elements = [sl.Quadrupole(name=odd, length=1), sl.Multipole(name="m"), sl.Marker(name="end")]
    line = sl.Elements(elements, SLOW)
    line.append(sl.Monitor(name="monitor"))
    line.vars.define_function("ramp", [0, 1, 2], [0, 3, 1])
    line.vars.update({"dqx.b1": 0.5, "k": "(-2) ^ 2 * ramp(dqx.b1) - (1 - sinc(dqx.b1) * pi)"})
    line[odd].k1 = "-k ^ 2 / (k + (dqx.b1 > 1))"
    line["m"].knl[3] = f"element_refs[{odd!r}].k1 % 0.7"
    line.vars["monitor.id_count"] = "2 + (dqx.b1 > 1)"
    theirs = in_xsuite(line, tmp_path)
    line.vars["dqx.b1"] = theirs["dqx.b1"] = 1.3
    assert theirs[odd].k1 == pytest.approx(line[odd].k1, rel=1e-15)
    assert theirs["m"].knl[3] == pytest.approx(line["m"].knl[3], rel=1e-13)
    assert sl.Elements.load("line.json").vars.expression("monitor.id_count") == "2 + (dqx.b1 > 1)"
    assert not Path("ran").exists()


def test_the_other_lines_of_an_environment_follow_a_shared_knob(tmp_path):
    env = xt.Environment()
    env["k"] = 0.1
    env.new("q1", xt.Quadrupole, length=1, k1="k")
    env.new("q2", xt.Multipole, knl=[0, "-2 * k"])
    env["echo"] = env.ref["q2"].knl[1] + 1
    env.new_line(name="one", components=["q1"])
    env.new_line(name="two", components=["q2"])
    env.to_json(str(tmp_path / "env.json"))
    sl.Elements.load(tmp_path / "env.json", line="one").save(tmp_path / "env.sxl")
    line = sl.Elements.load(tmp_path / "env.sxl")
    line.vars["k"] = 0.25
    theirs = in_xsuite(line, tmp_path)
    assert (theirs["q1"].k1, theirs["q2"].knl[1], theirs["echo"]) == (0.25, -0.5, 0.5)
    theirs["k"] = 1
    assert theirs["q2"].knl[1] == -2


def rippling_line():
    magnets = {"qf": xt.Multipole(knl=[0, 0.05]), "qd": xt.Multipole(knl=[0, -0.05])}
    elements = {"qf": magnets["qf"], "d1": xt.Drift(length=10), "qd": magnets["qd"]}
    elements |= {"d2": xt.Drift(length=10), "rf": xt.Cavity(harmonic=2, phase=0.3)}
    line = make_line(elements, SLOW)
    time = line.vars["t_turn_s"]
    line.element_refs["qf"].knl[1] = 0.05 * (1 + 0.1 * line.functions.sin(5e6 * time))
    line.element_refs["rf"].voltage = 3e9 * time
    return line


@pytest.mark.parametrize("state", ["off", "on", "ramped"])
def test_knobs_follow_the_time_as_in_xsuite(state, device):
    line = rippling_line()
    if state == "ramped":
        line.energy_program = xt.EnergyProgram(
            t_s=np.array([0, 2.05e-6, 1e-5]), p0c=1e9 + np.array([0, 1e6, 3e6])
        )
    line.enable_time_dependent_vars = state != "off"
    ring = to_sixlane(line)
    assert ring.freeze_time == (state == "off")
    ours, theirs = make_beams(SLOW, random_coordinates(5))
    sl.TrackJob(ring, ours, device).track(50)
    assert_agree(ours, track(line, theirs, 50), 1e-10)
    still = ring.copy()
    still.freeze_time = True
    still.vars["t_turn_s"] = line["t_turn_s"]
    assert still["qf"].knl[1] == pytest.approx(line["qf"].knl[1], rel=1e-15)
    if state == "on":
        assert ring.twiss(turn=49).qx == pytest.approx(still.twiss().qx, abs=1e-12)
        assert abs(ring.twiss().qx - still.twiss().qx) > 1e-4
        with pytest.raises(sl.ArgumentError, match="follows the turn"):
            ring.vars["t_turn_s"] = 1e-3


def test_a_saved_magnet_has_the_kicks_that_its_ramp_needs(tmp_path):
    line = sl.Elements([sl.Sextupole(name="s", length=1), sl.Drift(length=9)], SLOW)
    line.vars.define_function("ramp", [0, 1e-7], [0, 50])
    line["s"].k2 = "ramp(t_turn_s)"
    ours, theirs = make_beams(SLOW, random_coordinates(5, px=1e-5, py=1e-5))
    sl.TrackJob(line, ours).track(4)
    assert_agree(ours, track(in_xsuite(line, tmp_path), theirs, 4), 1e-12)


def test_particles_of_another_speed_are_refused():
    ring = to_sixlane(rippling_line())
    ring.freeze_time = False
    with pytest.raises(sl.ArgumentError, match="t_turn_s"):
        sl.TrackJob(ring, sl.Particles(sl.Reference(p0c=2e9), x=[0])).track(2)
    mixed = sl.Particles(ring.reference, x=[0, 0])
    mixed.p0c[1] = 2e9
    with pytest.raises(sl.ArgumentError, match="t_turn_s"):
        sl.TrackJob(ring, mixed).track(2)


@pytest.mark.slow
def test_the_chicane_of_the_psb_collapses_as_in_xsuite(tmp_path):
    ring = load_madx("psb")
    table = np.loadtxt(shared_file("madx/psb/chicane_collapse.csv"), delimiter=",", skiprows=1)
    for column, name in enumerate(("bsw_k0l", "bsw_k2l"), 1):
        ring.vars.define_function(f"{name}_table", table[:, 0], table[:, column])
        ring.vars[name] = f"{name}_table(t_turn_s)"
    for number, sign in enumerate("+--+", 1):
        name = f"bi1.bsw1l1.{number}"
        ring[name].k0 = f"{sign}bsw_k0l / {name}.length"
        ring[name].knl[2] = f"{sign}bsw_k2l"
    line = in_xsuite(ring, tmp_path)
    assert json.loads((tmp_path / "line.json").read_text())["_extra_config"][
        "enable_time_dependent_vars"
    ]
    ours, theirs = make_beams(ring.reference, random_coordinates(3, px=2e-4, py=2e-4))
    sl.TrackJob(ring, ours).track(5500)
    assert (ours.state > 0).all()
    assert_agree(ours, track(line, theirs, 5500), 1e-9)
    assert line["bsw_k0l"] == table[-1, 1]
    assert abs(ring.twiss().x).max() > 0.04 > 1e-6 > abs(ring.twiss(turn=5500).x).max()
