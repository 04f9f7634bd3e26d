"""The knobs of live Xsuite lines: in an import, over a refresh, and in XsuiteTracker."""

import numpy as np
import pytest

import sixlane as sl
from support import assert_agree, random_coordinates
from test_import_xsuite import make_environment
from xsuite_oracle import PROTONS, make_beams, track, xt


def test_knobs_and_functions_come_across():
    env = make_environment()
    env.functions["table"] = xt.FunctionPieceWiseLinear(x=[0, 1], y=[1, 3])
    env.functions["own"] = lambda x: 2 * x
    env["gain"] = 1.0
    env.new("spare", xt.Quadrupole, length=1, k1="kq / 2")
    env.ref["ms"].knl[2] = env.functions["table"](env.ref["ks"]) * env.ref["spare"].k1
    env.ref["rf"].phase = env.functions["own"](env.ref["gain"])
    ring = sl.from_xsuite(env, sequence="ring")
    ring.vars.update(kq=0.2, ks=0.5)
    assert (ring["qd"].k1, ring["ms"].knl[2], env["kq"]) == (-0.2, 0.2, 0.3)
    with pytest.raises(sl.UnsupportedError, match="gain"):
        ring.vars["gain"] = 2
    env["gain"] = 2
    assert ring.refresh() == ["rf"]
    assert ring["rf"].phase == 4


def test_a_refresh_takes_up_expressions_and_keeps_what_changed_only_here(tmp_path):
    line = make_environment()["ring"]
    ring = sl.from_xsuite(line)
    ring.vars.update(volt=2e5, kq=0.1, mine=0.5)
    ring["mb"].k2 = "2 * mine"
    line["trim"], line["kq"] = 0.0625, 0.25
    line["qd"].k1 = "trim - kq"
    ring.refresh()
    assert (ring["rf"].voltage, ring["qf"].k1, ring["qd"].k1) == (2e5, 0.25, -0.1875)
    ring.vars.update(trim=0.125, mine=1)
    assert (ring["qd"].k1, ring["mb"].k2) == (-0.125, 2)
    ring.save(tmp_path / "ring.json")
    saved = xt.load(tmp_path / "ring.json")
    saved["kq"] = 0.5
    assert (saved["qd"].k1, saved["volt"]) == (-0.375, 2e5)


def test_the_tracker_follows_the_time_as_xsuite_does():
    lines = [make_environment()["ring"] for _ in range(2)]
    for line in lines:
        line["kq"] = "0.3 + 1e4 * t_turn_s"
        line.enable_time_dependent_vars = True
    ours, theirs = (make_beams(PROTONS, random_coordinates(4))[1] for _ in lines)
    tracker = sl.XsuiteTracker(lines[0])
    for turns in (2, 1):
        tracker.track(ours, num_turns=turns)
        track(lines[1], theirs, turns)
        assert lines[0]["kq"] == pytest.approx(lines[1]["kq"], rel=1e-14)
    assert lines[0]["kq"] > 0.3
    for name in ("x", "py", "zeta"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-9)
    ours.time_s += 1e-6
    with pytest.raises(sl.UnsupportedError, match="time_s"):
        tracker.track(ours)


def test_a_thin_solenoid_that_is_off_goes_to_xsuite_and_back(tmp_path):
    ring = sl.Elements([sl.ThinSolenoid(name="lens", ks=0.5), sl.Drift(length=1)], PROTONS)
    ring.vars["on"] = 0
    ring["lens"].ksi = "0.1 * on"
    ring.save(tmp_path / "ring.json")
    ours, theirs = make_beams(PROTONS, random_coordinates(4))
    sl.TrackJob(ring, ours).track()
    assert_agree(ours, track(xt.load(tmp_path / "ring.json"), theirs), 1e-12)
    loaded = sl.Elements.load(tmp_path / "ring.json")
    loaded.vars["on"] = 1
    assert (type(loaded["lens"]), loaded["lens"].ksi) == (sl.ThinSolenoid, 0.1)
