"""`sixlane match -o NAME.str`, read back by MAD-X."""

from pathlib import Path

import pytest

import sixlane as sl

RING = """
    beam, particle=proton, pc=3, bv={bv}; kf0 = 0.7; kf := kf0 + 0.03;
    qf: quadrupole, l=0.5, k1:=kf; qd: quadrupole, l=0.5, k1=-0.67, ktap=0.01;
    qd1: qd; qd2: qd; b: sbend, l=2, angle=pi/6; d: drift, l=0.4;
    cells: line=(qf, d, b, qd1, d, b, qf, d, b, qd2, d, b); ring: line=(3*cells);
    use, sequence=ring;
"""


@pytest.mark.parametrize(("bv", "knob"), [(1, []), (-1, []), (1, ["--knob", "trim"])])
def test_madx_confirms_the_tunes(command, madx, bv, knob):
    madx.input(RING.format(bv=bv))
    line = sl.from_madx(madx)
    line.save("ring.json")
    twiss = line.twiss()
    qx, qy = twiss.qx + 0.02, twiss.qy - 0.01
    targets = ["--target", f"qx={qx}", f"qy={qy}"]
    settings = [] if knob else ["--set", "b.k1=0.001"]
    command(
        "match",
        "ring.json",
        *settings,
        "--vary",
        "kf",
        "qd[12].k1",
        *targets,
        *knob,
        "-o",
        "tunes.str",
    )
    madx.input(Path("tunes.str").read_text())
    if knob:
        assert madx.twiss().summary.q1 == pytest.approx(twiss.qx, abs=1e-7)
        madx.globals["trim"] = 1
    summary = madx.twiss().summary
    assert (summary.q1, summary.q2) == pytest.approx((qx, qy), abs=1e-7)


@pytest.mark.parametrize(
    ("name", "variable", "reason"),
    [("q;stop", ".*stop.k1", "allows no such name"), ("q", "q.knl[1]", "only knobs, and k1")],
)
def test_what_madx_cannot_hold_is_refused(command, ring, name, variable, reason):
    ring.append(sl.Quadrupole(length=0.1, knl=[0, 0]), name)
    ring.save("ring.json")
    words = ["--vary", variable, "--target", f"qx={ring.twiss().qx + 0.01}", "-o", "tunes.str"]
    assert reason in command("match", "ring.json", *words, status=1)
    assert not Path("tunes.str").exists()


ERRORS = """
    beam, particle=proton, pc=3, bv={bv}; kf = 0.73; km = 0.01;
    qf: quadrupole, l=0.5, k1:=kf; qd: quadrupole, l=0.5, k1=-0.67, ktap=0.01;
    qs: quadrupole, l=0.2, k1=0.01, k1s=-2e-3;
    qt: quadrupole, l=0.2, k1:=0.01*qs->k1, k1s=1e-3, tilt=0.01;
    m: multipole, knl:={{0, km}};
    b: sbend, l=2, angle=pi/6; s: sextupole, l=0.2, k2=0.1; d: drift, l=0.4;
    cell: line=(qf, s, d, b, qd, d, b); ring: line=(qt, qs, m, 6*cell); use, sequence=ring;
    eoption, seed=3; select, flag=error, pattern="^[qmb]"; efcomp, dkn:={{0, 2e-3*(1+gauss())}};
    select, flag=error, clear; select, flag=error, pattern="^s"; efcomp, dkn:={{0, 0, 0.01*ranf()}};
"""


def save_with_errors(madx, bv=1):
    madx.input(ERRORS.format(bv=bv))
    line = sl.from_madx(madx)
    line.save("ring.json")
    twiss = line.twiss()
    return {"qx": twiss.qx + 0.02, "qy": twiss.qy - 0.01, "dqx": twiss.dqx + 0.3}


@pytest.mark.parametrize(
    ("bv", "words"),
    [
        (1, "--vary qf.k1 qd.k1 s.k2"),
        (-1, "--set qs->k1=0.02 --vary qf.k1 qd.k1 s.k2"),
        (1, "--vary kf qd.k1 s.k2 --knob trim"),
        (1, "--set b.k1=1e-3 qs.k1=0.02 qs.k1s=1e-3 qt.k1s=0 km=0.02 --vary kf qd.k1 s.k2"),
    ],
)
def test_madx_counts_field_errors_once(command, madx, bv, words):
    goals = save_with_errors(madx, bv)
    targets = [f"{name}={goal}" for name, goal in goals.items()]
    command("match", "ring.json", *words.split(), "--target", *targets, "-o", "matched.str")
    madx.input(Path("matched.str").read_text())
    madx.globals["trim"] = 1
    summary = madx.twiss().summary
    assert (summary.q1, summary.q2) == pytest.approx((goals["qx"], goals["qy"]), abs=1e-7)
    assert sl.from_madx(madx).twiss().dqx == pytest.approx(goals["dqx"], abs=1e-5)


@pytest.mark.parametrize(
    ("variable", "reason"),
    [("qf->k1", "all places of qf have one k1"), ("qs.k1", "as they do qs->k1 here")],
)
def test_a_change_that_would_reach_further_in_madx_is_refused(command, madx, variable, reason):
    target = f"qx={save_with_errors(madx, bv=-1)['qx'] - 0.0199}"
    words = ["--vary", variable, "--target", target, "-o", "matched.str"]
    assert reason in command("match", "ring.json", *words, status=1)


def test_setting_a_gradient_keeps_its_errors(madx):
    madx.input(ERRORS.format(bv=1))
    line = sl.from_madx(madx)
    assert (line["qf"].k1, line["qs"].k1, line["qs"].k1s) == (0.73, 0.01, -2e-3)
    line.vars["qf.k1"] = 0.72
    summary = madx.input("qf, k1=0.72;") and madx.twiss().summary
    twiss = line.twiss()
    assert (twiss.qx, twiss.qy) == pytest.approx((summary.q1, summary.q2), abs=1e-7)
