"""MAD-X's variables and deferred expressions become knobs, with MAD-X's own meanings."""

import json

import numpy as np
import pytest

import sixlane as sl
from machines import MADX_MACHINES, load_madx, madx_paths
from madx_oracle import (
    PROTONS,
    assert_matches_track,
    assert_matches_twiss,
    assert_same_attributes,
    build,
)

pytestmark = pytest.mark.filterwarnings("ignore:MAD-X warns", "ignore:.*taken with bv=-1")

FUNCTIONS = "sqrt log log10 exp sin cos tan asin acos atan sinh cosh tanh sinc erf erfc"
FORMULAS = [
    *(f"{name}(abs(a) / 4)" for name in FUNCTIONS.split()),
    *(f"{name}(a)" for name in ("floor", "ceil", "round", "frac")),
    *("-a^2", "b^a^2", "(-a)^2", "a - (b - a)", "a / (b / a)", "a * (-b)", "1D-3 * A + .5"),
    *("a / zero + b", "undefined + a", "twopi * a / clight", "a * exist(b)", "whole * b"),
    *("a * mq->l", "mq->k1 * 2", "a / beam->pc", "a * beam%s->brho", "a + nothing->l", "nested"),
]
RING = """beam, particle=proton, pc=2; kq = 0.3; trim := 0;
qf: quadrupole, l=0.5, k1 := kq + trim; qd: quadrupole, l=0.5, k1 := -kq;
c: hkicker, kick := bump; sf: sextupole, l=0.2, k2 := ksf;
s: sequence, l=8; qf, at=1; c, at=2; sf, at=3; qd, at=5; endsequence;"""


def use(madx, text):
    madx.input(f"beam, {PROTONS}; {text}; use, sequence=s")
    return sl.from_madx(madx)


def turn(madx, ring, **values):
    for name, value in values.items():
        ring.vars[name] = madx.globals[name] = value


def test_expressions_mean_what_they_do_in_madx(madx):
    text = "a = 1.3; b = 0.7; zero = 0; int whole := 3 * a; nested := v0 + v1; len = 2;"
    text += "mq: quadrupole, l := len, k1 := a * b; s: sequence, l=1; endsequence;"
    text += "".join(f"v{index} := {formula};" for index, formula in enumerate(FORMULAS))
    ring = use(madx, text)
    for values in ({"a": -1.7}, {"a": 2.5, "b": 1.1, "len": 3}, {"zero": 4, "undefined": 2}):
        turn(madx, ring, **values)
        for index, formula in enumerate(FORMULAS):
            expected = pytest.approx(madx.globals[f"v{index}"], rel=1e-14, abs=0)
            assert ring.vars[f"v{index}"] == expected, formula
    assert set(madx.globals) <= set(ring.vars)


def test_names_have_no_case(madx):
    ring = use(madx, RING.upper())
    ring.vars["TRIM"] = 0.01
    ring.vars["Bump"] = "1e-3 * KQ"
    assert (ring["qf"].k1, ring["c"].knl[0], ring.vars["KQ"]) == (0.31, -3e-4, 0.3)


def test_an_element_follows_the_attribute_of_another(madx):
    ring = use(
        madx,
        """qf: quadrupole, l=1, k1=0.3; qd: quadrupole, l=1, k1 := -qf->k1;
        a: rfcavity, volt := v, freq=1; b: rfcavity, volt := 2 * a->volt, freq=1;
        s: line=(qf, qd, a, b)""",
    )
    ring["qf"].k1 = 0.2
    ring.vars["v"] = 3
    assert (ring["qd"].k1, ring["a"].voltage, ring["b"].voltage) == (-0.2, 3e6, 6e6)


@pytest.mark.parametrize("bv", [1, -1])
def test_errors_stay_as_a_knob_turns(madx, bv):
    errors = "efcomp, dkn={1e-5, 1e-3, 0.1}, dks={0, 2e-3}; ealign, dx=1e-4, dpsi=1e-3"
    ring = build(madx, "multipole, knl := {0, k, 3 * k}", errors, f"{PROTONS}, bv={bv}")
    turn(madx, ring, k=0.05)
    assert_matches_twiss(madx, ring)
    assert_same_attributes(ring, sl.from_madx(madx))


def test_a_radiating_magnet_keeps_its_taper(madx):
    beam = "particle=electron, pc=2, radiate"
    ring = build(madx, "quadrupole, l=1, k1 := k, ktap := t", beam=beam)
    turn(madx, ring, k=0.2, t=1e-3)
    assert (ring["e"].k1, ring["e"].delta_taper) == (0.2, 1e-3)


def test_a_collimator_follows_its_gap(madx):
    madx.globals.gap = 0.01
    ring = build(madx, "collimator, l=1, apertype=rectangle, aperture := {gap, 0.02}")
    turn(madx, ring, gap=0.005)
    assert (ring["e:aperture"].min_x, ring["e:exit_aperture"].max_x) == (-0.005, 0.005)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("s: sequence, l=9; q, at := 2 + x; endsequence", "position of q"),
        ("y := 2 * x; s: sequence, l=9; q, at=1; q, at := 3 + y; endsequence", "position of q"),
        ("s: sequence, l := 9 + x; q, at=1; endsequence", r"position of s\$end"),
        (
            "t: sequence, l=2; q, at=1; endsequence; s: sequence, l=9; t, at := 3 + x; endsequence",
            "position of t",
        ),
        ("d: drift, l := 1 + x; s: line=(d, q)", "length of d"),
        ("r: rbend, l=1, angle := 0.1 + x; s: line=(r)", "length of r"),
        ("p: q, dx := x; s: line=(p)", "misalignment of p"),
        ("p: q, k1 := (1 + x) * ranf(); s: line=(p)", "k1 of p := .*ranf"),
        ("y := x + table(summ, q1); s: line=(q)", "y := .*table"),
        ("w: twcavity, l=1, volt := x; s: line=(w)", "volt of w"),
        ("p: q, e1 := x; s: line=(p)", "e1 of p"),
        ("const x = 3; s: line=(q)", "constant x"),
    ],
)
def test_what_cannot_follow_refuses_the_change(madx, text, cause):
    ring = use(madx, f"q: quadrupole, l=1, k1 := 0.1 + x / 9; {text}")
    before = ring.vars["x"], [each.to_dict() for each in ring]
    for line in (ring, ring.copy()):
        with pytest.raises(sl.UnsupportedError, match=cause):
            line.vars["x"] = 0.1
    np.testing.assert_equal((ring.vars["x"], [each.to_dict() for each in ring]), before)


def test_a_lens_that_is_switched_on_leaves_the_orbit_alone(madx):
    lens = "b: beambeam, charge := on, npart=1e11, sigx=1e-3, sigy=2e-3, xma=3e-3;"
    ring = use(madx, lens + RING.replace("qd, at=5;", "b, at=4; qd, at=5;"))
    turn(madx, ring, on=1, kq=0.31)
    assert_same_attributes(ring, sl.from_madx(madx))
    assert np.abs(ring.twiss("4d").x).max() < 1e-15
    with pytest.raises(sl.UnsupportedError, match=r"orbit, through knl\[0\] of c.*bborbit"):
        ring.vars["bump"] = 1e-4
    turn(madx, ring, on=0, bump=1e-4)
    with pytest.raises(sl.UnsupportedError, match="bborbit"):
        ring.vars["on"] = 1


def test_importing_draws_none_of_the_jobs_random_numbers(madx):
    madx.input(f"{RING} noise := gauss(); use, sequence=s; eoption, seed=3; first = ranf();")
    madx.input("eoption, seed=3")
    sl.from_madx(madx)
    madx.input("second = ranf();")
    assert madx.globals.second == madx.globals.first


def test_an_instance_whose_job_has_stopped_is_read_and_left_whole(madx, tmp_path):
    (tmp_path / "job.madx").write_text(f"{RING} use, sequence=s; stop;")
    madx.call(str(tmp_path / "job.madx"))
    assert sl.from_madx(madx).vars["kq"] == madx.globals.kq
    assert not [name for name in (*madx.globals, *madx.table) if "sixlane" in name]
    assert madx.options.rand == "default"


def test_files_with_a_circular_variable_and_another_beam(tmp_path):
    (tmp_path / "ring.madx").write_text(
        f"{RING} loop := loop + 1; after := 2 * loop; qd, k1 := -kq * 2 / beam->pc;"
    )
    ring = sl.from_madx(tmp_path / "ring.madx", reference=sl.Reference(4e9))
    assert not {"loop", "after"} & set(ring.vars)
    ring.vars["kq"] = 0.4
    assert ring["qd"].k1 == pytest.approx(-0.2, rel=1e-14)


def test_saved_knobs_work_here_and_in_xsuite(madx, tmp_path):
    xt = pytest.importorskip("xtrack")
    more = "b: sbend, l=1, angle=0.1, k0 := kb; r: rfcavity, volt := frac(v), harmon := h;"
    use(madx, more + RING.replace("qd, at=5;", "qd, at := 5 + x; b, at=6; r, at=7;")).save(
        tmp_path / "ring.json"
    )
    ours, theirs = sl.Elements.load(tmp_path / "ring.json"), xt.load(tmp_path / "ring.json")
    for values in ({"kb": 0.11, "v": -1.25, "h": 2, "bump": 1e-4, "ksf": 0.5}, {"kb": 0}):
        turn(madx, ours, **values)
        theirs.vars.update(values)
        assert_same_attributes(ours, sl.from_madx(madx))
        for name, key in (("b", "k0"), ("r", "voltage"), ("r", "harmonic"), ("sf", "k2")):
            assert getattr(theirs[name], key) == getattr(ours[name], key)
        assert theirs["c"].knl[0] == -1e-4
    with pytest.raises(sl.UnsupportedError, match="position of qd"):
        ours.vars["X"] = 1


def test_a_kicker_that_was_off_tracks_as_in_madx(madx):
    ring = build(madx, "kicker, hkick := h, vkick := -2 * h")
    turn(madx, ring, h=1e-4)
    assert_matches_track(madx, ring)


def test_compare_turns_the_knobs_of_madx(command, tmp_path):
    (tmp_path / "ring.madx").write_text(RING.replace("l=0.2, ", ""))
    words = ("compare", "ring.madx", "--json", "--set", "BUMP=1e-4", "--set", "trim=kq/10")
    assert max(json.loads(command(*words))["differences"].values()) < 1e-5
    assert "qf.k1" in command("compare", "ring.madx", "--set", "qf.k1=0.1", status=1)


@pytest.mark.slow
def test_known_values_of_the_lhc():
    ring = load_madx("lhc")
    ring.vars["dqx.b1"] = -0.02
    # The integration steps hold the tunes to 1e-6.
    assert ring.twiss("4d").qx == pytest.approx(62.2900016, abs=1e-6)
    ring.vars["on_x1"] = 150
    twiss = ring.twiss("4d")
    assert twiss.py[list(twiss.name).index("ip1")] == pytest.approx(1.5e-4, rel=1e-4)


STRENGTHS = {"Quadrupole": "k1 k1s", "Sextupole": "k2 k2s", "Octupole": "k3 k3s", "Bend": "k1 k2"}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name != "elena")) for name in MADX_MACHINES],
)
def test_random_changes_give_a_new_import(madx, name):
    machine, bv = MADX_MACHINES[name], -1 if name == "lhcb2" else 1
    for path in madx_paths(name):
        files = [*path.glob("*.seq"), *path.glob("*.beam"), *path.glob("*.str")]
        for file in [*files, *path.glob("*.madx")] if path.is_dir() else [path]:
            madx.call(str(file))
    if machine.p0c:
        madx.input(f"beam, pc={machine.p0c / 1e9}, particle=proton, bv={bv}")
    madx.use(machine.sequence)
    ring = sl.from_madx(madx)
    before = [each.to_dict() for each in ring]
    random, turned = np.random.default_rng(1), 0
    names = list(madx.globals)
    for knob in map(str, random.permutation(names)[: max(40, len(names) // 3)]):
        value = ring.vars[knob] * random.uniform(0.99, 1.01) or random.normal(0, 1e-4)
        try:
            ring.vars[knob] = value
        except sl.UnsupportedError:
            continue
        madx.input(f"{knob} = {value!r}")
        turned += 1
    assert turned > 3
    assert any(str(each.to_dict()) != str(old) for each, old in zip(ring, before, strict=True))
    madx.use(machine.sequence)
    assert_same_attributes(ring, sl.from_madx(madx))
    for element in ring:
        for key in STRENGTHS.get(type(element).__name__, "").split():
            expected = bv * madx.eval(f"{element.name}->{key}")
            assert getattr(element, key) == pytest.approx(expected, rel=1e-14, abs=1e-17)
