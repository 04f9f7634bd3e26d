"""Matching, on a small ring of our own."""

import json
import os
import signal

import numpy as np
import pytest
import scipy.optimize

import sixlane as sl
from knob_ring import HALF_CELLS, KNOBS, at_exit, knob_ring, use_in_madx
from least_squares_problems import PROBLEMS
from support import output_of, run_command

QUADS = ["kqf", "kqd"]
TUNES = {"qx": 2.28, "qy": 1.83}


@pytest.fixture
def ring():
    return knob_ring()


@pytest.fixture
def madx(tmp_path):
    from madx_oracle import fresh_madx  # noqa: PLC0415 (it skips the test without MAD-X)

    with fresh_madx(tmp_path) as madx:
        yield madx


def state_of(line):
    return [*map(repr, line), line.vars.table().rows(), line.vars.drives("kqf").rows()]


def tunes_of(line, **options):
    twiss = line.twiss(**options)
    return {"qx": twiss.qx, "qy": twiss.qy}


def near(values, tolerance=1e-9):
    return pytest.approx(values, abs=tolerance, rel=0)


def test_tunes_and_chromaticities_are_confirmed_by_madx(ring, madx):
    goals = TUNES | {"dqx": 1, "dqy": 2}
    result = ring.match(vary=list(KNOBS), targets=goals)
    assert result.knobs == {name: ring.vars[name] for name in KNOBS}
    assert result.met.all()
    assert result.jacobians < result.trials < 12
    use_in_madx(madx, ring)
    summary = madx.twiss().summary
    assert [summary.q1, summary.q2] == near(list(TUNES.values()), 1e-7)
    assert [summary.dq1, summary.dq2] == near([1, 2], 1e-4)


def test_thin_cells_get_the_strength_of_the_closed_form():
    cell = sl.Elements(reference=sl.Reference(1e9))
    cell.vars["k"] = 0.1
    for sign in "+-":
        cell.append(sl.Multipole(knl=[0, 0])).knl[1] = f"{sign}k"
        cell.append(sl.Drift(length=4))
    assert cell.match("k", "qx=0.25,tol=1e-13").knobs["k"] == near(2 * np.sin(np.pi / 4) / 4, 1e-12)


def test_a_closed_bump_is_confirmed_by_madx(ring, madx):
    ring.match(
        ["cf1.hkick", "cd1.hkick", "cd2.hkick", "cf3.hkick"],
        {"x@bpmf2": 2e-3, "px@bpmf2": 1e-4, "x@bpmf4": 0, "px@bpmf4": 0},
    )
    assert ring["cf1"].knl[0] < 0
    use_in_madx(madx, ring)
    table = madx.twiss(exact=True)
    assert [at_exit(table, name, "bpmf2") for name in ("x", "px")] == near([2e-3, 1e-4], 2e-8)
    assert abs(table.x[table.s > 35]).max() < 2e-8


def test_an_open_insertion_with_limits_is_confirmed_by_madx(ring, madx):
    start = {"betx": 9.0, "bety": 5.0, "alfx": -1.0, "alfy": 0.5}
    targets = {"betx@bpmf4": 6, "bety@bpmf4": 6, "alfx@bpmf4": 0, "alfy@bpmf4": 0}
    targets |= {"mux@bpmf1/bpmf7": 1.75, "betx@#s/#e": (None, 22), "bety@.*": "<22"}
    result = ring.match({"q.*.k1": (-1.2, 1.2)}, targets, **start)
    assert result.variable.tolist() == [f"q{half}.k1" for half in HALF_CELLS]
    assert abs(result.value).max() <= 1.2
    use_in_madx(madx, ring)
    table = madx.twiss(**start)
    assert [at_exit(table, name, "bpmf4") for name in start] == near([6, 6, 0, 0], 1e-5)
    assert at_exit(table, "mux", "bpmf7") - at_exit(table, "mux", "bpmf1") == near(1.75, 1e-6)
    assert max(table.betx.max(), table.bety.max()) == near(22, 1e-4)


def test_a_phase_advance_may_cross_the_end_of_a_ring_but_not_of_a_line(ring):
    ring.match("qf[07].k1", {"mux@bpmf6/bpmf1": 0.89})
    twiss = ring.twiss()
    assert twiss.at("bpmf1")["mux"] - twiss.at("bpmf6")["mux"] + twiss.qx == near(0.89)
    with pytest.raises(sl.ArgumentError, match="bpmf6 comes after bpmf1, and the line is open"):
        ring.match("kqf", {"mux@bpmf6/bpmf1": 0.8}, betx=1, bety=1)


def test_a_lens_images_a_point_by_the_lens_equation():
    parts = [sl.Drift(length=2), sl.Multipole(name="lens"), sl.Drift(length=3)]
    line = sl.Elements(parts, sl.Reference(1e9))
    result = line.match("lens.knl[1]", {"R_matrix[0, 1]": 0}, betx=1, bety=1)
    assert (result.target[0], result.value[0]) == ("R_matrix[0,1]", near(1 / 2 + 1 / 3))


@pytest.mark.parametrize("pattern", ["k.*1", r"k[ab]\.l1", r"k(a|b)\.[lr]1", "k(a.l1|b.l1)"])
def test_a_pattern_may_name_knobs_that_have_dots(ring, pattern):
    ring.vars["ka.l1"] = ring.vars["kb.l1"] = 0
    assert ring.response("qx", pattern).parameter.tolist() == ["ka.l1", "kb.l1"]


def test_a_length_can_be_varied():
    line = sl.Elements([sl.Drift(name="d", length=1)], sl.Reference(1e9))
    assert line.match("d.length", {"betx@#e": 10}, betx=2, bety=2).knobs["d.length"] == near(
        4, 1e-6
    )


def test_a_limit_acts_only_where_it_is_exceeded(ring):
    result = ring.match(QUADS, {"qx": (1.0, 3.0), "betx@q.*": "<100"})
    assert (result.trials, result.jacobians, result.knobs["kqf"]) == (0, 0, KNOBS["kqf"])
    ring.match(QUADS, {"qx": (2.3, 2.4)})
    assert 2.39 < ring.twiss().qx <= 2.4 + 1e-9


def test_a_goal_may_count_from_the_present(ring):
    before = tunes_of(ring)
    ring.match(QUADS, ["qx += 0.01", " qy-=0.02 , tol = 1e-10 "])
    assert tunes_of(ring) == near({"qx": before["qx"] + 0.01, "qy": before["qy"] - 0.02})


@pytest.mark.parametrize("start", [2.02, 2.3, 2.47])
@pytest.mark.parametrize("goal", [1.96, 2.04, 2.46, 2.54, 2.7])
def test_stop_bands_are_approached_and_crossed(ring, start, goal):
    ring.match(QUADS, {"qx": start, "qy": 1.8})
    ring["cf0"].knl = [0, 0.01]
    ring.match(QUADS, {"qx": goal, "qy": 1.8})
    assert tunes_of(ring) == near({"qx": goal, "qy": 1.8})


def test_coupled_tunes_cross_the_diagonal_but_cannot_enter_its_gap(ring):
    ring.match(QUADS, {"qx": 2.28, "qy": 2.31})
    ring["cf0"].ksl = [0, 0.01]
    assert 0.005 < ring.twiss().c_minus < 0.02
    ring.match(QUADS, {"qx": 2.31, "qy": 2.28})
    assert tunes_of(ring) == near({"qx": 2.31, "qy": 2.28})
    with pytest.raises(sl.NoSolutionError, match="Missed: qx reached"):
        ring.match(QUADS, {"qx": 2.3, "qy": 2.299})
    ring.match(["cf3.ksl[1]", "cd5.ksl[1]"], {"c_minus": "<2e-3"})
    assert ring.twiss().c_minus < 2.001e-3


def test_spare_knobs_change_least_by_their_scales(ring):
    knobs = ["qf0.k1", "qd0.k1", "qf3.k1"]
    slopes = ring.response("qx", knobs).matrix[0]
    for scales in ([1, 1, 1], [1, 10, 0.5]):
        vary = {knob: f"scale={scale}" for knob, scale in zip(knobs, scales, strict=True)}
        result = ring.copy().match(vary, "qx+=1e-5,tol=1e-12")
        direction = slopes * np.square(scales)
        least = 1e-5 * direction / (direction @ slopes)
        assert result.value - result.start == pytest.approx(least, rel=1e-3)


def test_knobs_of_very_different_scale_are_matched_alike(ring):
    plain = ring.copy().match(QUADS, TUNES)
    ring.vars["tiny"], ring.vars["huge"] = 0.52e-9, -0.54e9
    ring.vars["kqf"], ring.vars["kqd"] = "1e9 * tiny", "1e-9 * huge"
    result = ring.match(["tiny", "huge"], TUNES)
    assert result.value * [1e9, 1e-9] == pytest.approx(plain.value, rel=1e-8)
    assert result.trials <= plain.trials + 1


def test_too_few_knobs_fail_unless_the_best_fit_is_accepted(ring):
    targets = ["qx=2.28", "qy=1.83,weight=3"]
    with pytest.raises(sl.NoSolutionError, match="best_fit"):
        ring.match("kqf", targets)
    other = ring.copy()

    def cost(kqf):
        other.vars["kqf"] = kqf
        return np.hypot(other.twiss().qx - 2.28, 3 * (other.twiss().qy - 1.83))

    best = scipy.optimize.minimize_scalar(cost, bounds=(0.45, 0.53), options={"xatol": 1e-9})
    result = ring.match("kqf", targets, best_fit=True)
    assert ring.vars["kqf"] == near(best.x, 1e-6)
    assert not result.met.any()
    assert str(result).startswith("Found the best fit")
    assert str(result).count("missed") == 2


def test_a_knob_that_reaches_nothing_is_left_and_named(ring):
    ring.vars["spare"] = 7
    result = ring.match([*QUADS, "spare", "ksf"], TUNES)
    assert (ring.vars["spare"], ring.vars["ksf"]) == (7, KNOBS["ksf"])
    assert str(result).count("has no effect") == 2
    with pytest.raises(sl.NoSolutionError, match="Without effect on any target: spare; ksf"):
        ring.match(["spare", "ksf"], {"qx": 2.3}, best_fit=True)


def test_a_failure_changes_nothing_and_names_targets_and_bounds(ring):
    ring.vars["kqd"] = "-kqf + 0.04"
    before = state_of(ring)
    with pytest.raises(sl.NoSolutionError) as caught:
        ring.match({"kqf": (0.51, None), "kqd": None, "cf1.vkick": None}, TUNES | {"y@cf3": 1e-3})
    assert state_of(ring) == before
    assert "Missed: qx reached 2." in str(caught.value)
    assert "At bounds: kqf is at its min, 0.51" in str(caught.value)
    with pytest.raises(sl.NoSolutionError, match="max_trials"):
        ring.match(QUADS, TUNES, max_trials=1)
    assert state_of(ring) == before


def test_the_edge_of_stability_is_no_best_fit(ring):
    with pytest.raises(sl.NoSolutionError, match="leaves no stable optics"):
        ring.match("kqd", {"qx": 3.9}, best_fit=True)
    assert ring.vars["kqd"] == KNOBS["kqd"]


def test_a_start_outside_the_bounds_is_moved_inside(ring):
    assert ring.match({"kqf": (0.53, 0.7), "kqd": None}, {"qy": "+=0"}).knobs["kqf"] >= 0.53


def test_ctrl_c_leaves_the_line_as_it_was(ring):
    before = state_of(ring)
    handler = signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
    endless = sl.Match(ring, "q.*.k1", {"betx@.*": 1, "bety@.*": 1})
    try:
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012 (the timer must start inside)
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            while True:
                try:
                    endless.solve()
                except sl.NoSolutionError:
                    continue
    finally:
        signal.signal(signal.SIGALRM, handler)
    assert state_of(ring) == before


def test_a_varied_knob_keeps_its_expression(ring):
    ring.vars["kqd"] = "-0.9 * kqf"
    for shift in (0.0, 0.01, 0.02):
        result = ring.match(QUADS, {"qx": 2.28 + shift, "qy": 1.83})
    assert tunes_of(ring) == near({"qx": 2.3, "qy": 1.83})
    assert "keeps its expression" in str(result)
    assert len(ring.vars.expression("kqd")) < len("((-0.9 * kqf) + 0.) ") + 22
    ring.vars["kqf"] += 0.1
    assert ring.vars["kqd"] == near(result.knobs["kqd"] - 0.09, 1e-15)


@pytest.mark.parametrize(("start", "end"), [(0, 1), (2.5, -4)])
def test_match_knob_makes_a_linear_knob(ring, start, end):
    ring.vars["kqd"] = "-0.9 * kqf"
    before = tunes_of(ring)
    result = ring.match_knob("point", QUADS, TUNES, knob_value_start=start, knob_value_end=end)
    assert (ring.vars["point"], tunes_of(ring)) == (start, before)
    ring.vars["point"] = end
    assert tunes_of(ring) == near(TUNES)
    ring.vars["point"] = (start + end) / 2
    assert [ring.vars[name] for name in QUADS] == near((result.start + result.value) / 2, 1e-15)


@pytest.mark.parametrize("name", ["ksf", "qf0.k1", "two words", "1 + kqf", ""])
def test_a_new_knob_needs_a_name_of_its_own(ring, name):
    before = state_of(ring)
    with pytest.raises(sl.ArgumentError):
        ring.match_knob(name, QUADS, TUNES)
    assert state_of(ring) == before


def test_lines_share_their_knobs(ring):
    other = ring.copy()
    other.vars["own"] = 0
    other["cd3"].knl = [0, 0]
    other["cd3"].knl[1] = "own"
    other["cf5"].knl = [0, 0.01]
    lines = {"b1": ring, "b2": other}
    result = sl.Match(lines, [*QUADS, "own"], {"qx": 2.28, "b1:qy": 1.83}).solve()
    assert result.target.tolist() == ["b1:qx", "b2:qx", "b1:qy"]
    assert ring.vars["kqf"] == other.vars["kqf"]
    assert "own" not in ring.vars
    assert (tunes_of(ring), other.twiss().qx) == (near(TUNES), near(2.28))

    other.vars["kqf"] += 1e-3
    with pytest.raises(sl.ArgumentError, match=r"kqf is 0\.\d+ in one line and 0\.\d+ in another"):
        sl.Match(lines, "kqf", {"qx": 2.3}).solve()
    sl.Match(lines, ["b1:kqf", "b2:kqf"], {"b1:qx": 2.3, "b2:qx": 2.2}).solve()
    assert [line.twiss().qx for line in lines.values()] == near([2.3, 2.2])


def test_one_line_may_stand_with_several_options(ring):
    lines = {"on": ring, "off": (ring, {"delta0": 0.01})}
    sl.Match(lines, ["kqf", "ksf"], {"qx": 2.28}).solve()
    assert [ring.twiss(delta0=delta).qx for delta in (0, 0.01)] == near([2.28, 2.28])


def test_scipy_can_drive_the_residuals_and_their_jacobian(ring):
    before = state_of(ring)
    match = sl.Match(ring, QUADS, ["qx+=0.1,weight=2", "qy=1.83", "betx@bpmf0<99", "bety@bpmf0>5"])
    start = match.evaluate().start
    steps = 1e-6 * np.eye(2)
    differences = [(match.residuals(start + h) - match.residuals(start - h)) / 2e-6 for h in steps]
    assert match.jacobian(start) == pytest.approx(np.transpose(differences), rel=1e-6)
    assert match.residuals()[[0, 2]] == pytest.approx([-0.1 * 2 / 1e-9, 0])
    assert match.residuals()[3] > 0

    match = sl.Match(ring, QUADS, TUNES)
    found = scipy.optimize.least_squares(match.residuals, start, match.jacobian, xtol=1e-14)
    assert state_of(ring) == before
    match.apply(found.x)
    assert tunes_of(ring) == near(TUNES)


@pytest.mark.parametrize("name", PROBLEMS)
def test_standard_problems_reach_the_minimum_of_scipy(name):
    """Each residual is the kick of a thin magnet, which the next takes away again."""
    problem = PROBLEMS[name]
    line = sl.Elements(reference=sl.Reference(1e9))
    for knob, value in zip(problem.names, problem.start, strict=True):
        line.vars[knob] = value
    for index, residual in enumerate(problem.residuals):
        line.append(sl.Multipole(knl=[0])).knl[0] = f"-({residual}) / 2**40"
        line.append(sl.Multipole(knl=[0]), f"r{index}").knl[0] = f"({residual}) / 2**40"
    vary = dict(zip(problem.names, np.transpose(problem.bounds), strict=True))
    ours = line.match(vary, f"px@r.*=0,tol={1e-9 / 2**40}", best_fit=True, betx=1, bety=1).value
    assert (np.clip(ours, *problem.bounds) == ours).all()
    # From its start, Wood's function leads SciPy to another of its minima in the box.
    for start in [ours] if name == "wood_in_box" else [ours, problem.start]:
        theirs = scipy.optimize.least_squares(problem, start, "cs", problem.bounds, gtol=1e-15)
        assert problem(ours) @ problem(ours) <= 2 * theirs.cost * (1 + 1e-9) + 1e-17


@pytest.mark.parametrize(
    ("vary", "target", "message"),
    [
        ("kqf", "qx", "lacks a goal"),
        ("kqf", "qx=2,28", "but '28' follows it"),
        ("kqf", "qx=2.28x", "'2.28x' is not a number"),
        ("kqf", "qx=nan", "NaN"),
        ("kqf", "qx=2.28,tol=0", "tol is 0"),
        ("kqf", "qx=2.28,tol=1,tol=2", "tol is given twice"),
        ("kqf", "qx=2.28,tolerance=1", "the options are tol, weight"),
        ("kqf", "qx=0.28", "tunes have integer parts"),
        ("kqf", "q1=2.28", "no column 'q1'"),
        ("kqf", "=2", "names no value"),
        ("kqf", "betx=2", "betx needs a place"),
        ("kqf", "qx@qf0=2", "takes no @"),
        ("kqf", "R_matrix=2", "needs two indices"),
        ("kqf", "R_matrix[1,6]=2", "from 0 to 5"),
        ("kqf", "qx[0,0]=2", "takes no indices"),
        ("kqf", "W_matrix@qf0=2", "several numbers"),
        ("kqf", "betx@qf9=2", "no element 'qf9'"),
        ("kqf", "betx@bpm*=2", r"\.\* stands for any text"),
        ("kqf", "betx@#113=2", "up to #112"),
        ("kqf", "betx@qf.*/#e=2", "has 8 places"),
        ("kqf", "b1:qx=2.28", "no line 'b1'"),
        ("kqf", "slip_factor=0", "needs a tol"),
        ("kqf", [], "no target"),
        ([], "qx=2.28", "nothing to vary"),
        ("kqg", "qx=2.28", "kqg"),
        ("qf0.k7", "qx=2.28", "k7"),
        ("bpmf0.hkick", "qx=2.28", "hkick"),
        (["kq.*", "kqf"], "qx=2.28", "kqf is listed twice"),
        (["cf0.hkick", "cf0.knl[0]"], "qx=2.28", "first as cf0.hkick"),
        ("kqf,min=1,max=0", "qx=2.28", "min is above max"),
        ({"kqf": 1.0}, "qx=2.28", "limits are a pair"),
        ("kqf", {"qx": (None, None)}, "no limit"),
    ],
)
def test_a_slip_is_named(ring, vary, target, message):
    with pytest.raises((sl.ArgumentError, sl.NotFoundError, sl.UnsupportedError), match=message):
        ring.match(vary, target)
    assert ring.vars["kqf"] == KNOBS["kqf"]


def test_the_command_writes_the_matched_lattice(ring, tmp_path):
    source, matched = tmp_path / "ring.json", tmp_path / "matched.json"
    ring.save(source)
    words = ["match", source, "--vary", *QUADS, "--target", "qx=2.28", "--target", "qy=1.83"]
    printed = json.loads(output_of(run_command(*words, "--json", "-o", matched)))
    result = ring.match(QUADS, TUNES)
    assert printed["knobs"] == result.knobs
    assert [each["met"] for each in printed["targets"]] == [True, True]
    assert tunes_of(sl.Elements.load(matched)) == tunes_of(ring)
    assert str(result) in output_of(run_command(*words))

    matched.unlink()
    failed = run_command(*words, "dqx=5", "-o", matched)
    assert (failed.returncode, matched.exists()) == (1, False)
    assert "Missed: " in failed.stderr
