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
