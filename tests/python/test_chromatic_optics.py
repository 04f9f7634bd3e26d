"""How the optics change with momentum: against differences, closed forms and peers."""

import math

import numpy as np
import pytest

import sixlane as sl
from machines import load_madx, madx_paths
from test_open_lines import INITIAL, cells

STEP = 2e-4


def differences(tables, name):
    """Return the first and the second derivative by delta, from five tables."""
    values = np.array([table[name] for table in tables])
    first = np.tensordot([1, -8, 0, 8, -1], values, 1) / (12 * STEP)
    return first, np.tensordot([-1, 16, -30, 16, -1], values, 1) / (12 * STEP**2)


def assert_follows(twiss, tables, tolerance):
    expected = {f"dd{name}": differences(tables, name)[1] for name in ("x", "px", "y", "py")}
    for plane in "xy":
        b = differences(tables, f"bet{plane}")[0] / twiss[f"bet{plane}"]
        a = differences(tables, f"alf{plane}")[0] - b * twiss[f"alf{plane}"]
        expected |= {f"b{plane}_chrom": b, f"a{plane}_chrom": a, f"w{plane}_chrom": np.hypot(a, b)}
        expected[f"dmu{plane}"] = differences(tables, f"mu{plane}")[0]
        expected[f"dmu{plane}"] -= expected[f"dmu{plane}"][0]
        expected[f"dq{plane}"], expected[f"ddq{plane}"] = differences(tables, f"q{plane}")
    for name, values in expected.items():
        limit = tolerance * np.abs(values).max()
        np.testing.assert_allclose(twiss[name], values, rtol=0, atol=limit, err_msg=name)


@pytest.mark.parametrize("delta", [0, 3e-3])
def test_a_coupled_ring_follows_its_optics_off_momentum(delta):
    ring = cells()
    ring["qf3"].k1, ring["qd5"].shift_y = 0.85, 1e-3
    tables = [ring.twiss(delta0=delta + step * STEP) for step in range(-2, 3)]
    assert_follows(tables[2], tables, 2e-6)


@pytest.mark.parametrize("init_at", [None, "_end_point"])
def test_an_open_line_follows_its_optics_off_momentum(init_at):
    line = cells()
    line.insert("qd1", sl.RFMultipole(frequency=3e8, knl=[1e-4], phase_n=[math.pi / 2]))

    def off_momentum(delta):
        given = INITIAL | {"delta": delta}
        given["x"] += given["dx"] * delta + given["ddx"] * delta**2 / 2
        given |= {"px": given["dpx"] * delta, "y": given["dy"] * delta}
        given["alfx"] += given["ax_chrom"] * delta
        given["bety"] *= 1 + given["by_chrom"] * delta
        given["alfy"] *= 1 + given["by_chrom"] * delta
        return line.twiss("4d", end="bd2", init_at=init_at, **given)

    tables = [off_momentum(step * STEP) for step in range(-2, 3)]
    assert_follows(tables[2], tables, 2e-6)


def test_thin_lenses_have_their_closed_form():
    lenses = [sl.Multipole(knl=[0, sign * 0.5]) for sign in (1, -1)]
    ring = sl.Elements([lenses[0], sl.Drift(length=2), lenses[1], sl.Drift(length=2)])
    ring.reference = sl.Reference(1e9)
    twiss = ring.twiss()
    # sin(pi q) = 0.5 / (1 + delta).
    tangent = math.tan(math.pi / 6)
    assert twiss.dqx == pytest.approx(-tangent / math.pi, rel=1e-14)
    assert twiss.ddqy == pytest.approx((2 * tangent + tangent**3) / math.pi, rel=1e-13)


def test_a_map_gives_back_its_chromaticities():
    given = {"qx": 0.31, "qy": 0.32, "dqx": 2.0, "dqy": -3.0, "ddqx": 150.0, "ddqy": -70.0}
    twiss = sl.Elements([sl.LineSegmentMap(length=1, **given)], sl.Reference(1e9)).twiss()
    assert {name: twiss[name] for name in given} == pytest.approx(given, rel=1e-12)


@pytest.mark.slow
def test_the_sps_agrees_with_madx(tmp_path):
    oracle = pytest.importorskip("madx_oracle")
    with oracle.fresh_madx(tmp_path) as madx:
        for path in sorted(madx_paths("sps")[0].iterdir(), key=lambda file: file.suffix != ".seq"):
            madx.call(str(path))
        madx.input("beam, particle=proton, pc=26; use, sequence=sps;")
        theirs = madx.twiss(chrom=True)
        expected = {name: np.array(theirs[name]) for name in ("wx", "wy", "ddx")}
    twiss = load_madx("sps").twiss()
    # MAD-X's are per unit of ptau, and its second dispersion is the Taylor coefficient.
    assert twiss.wx_chrom[0] == pytest.approx(expected["wx"][0] * twiss.beta0, rel=5e-3)
    assert twiss.wy_chrom[0] == pytest.approx(expected["wy"][0] * twiss.beta0, rel=5e-3)
    assert twiss.ddx[0] == pytest.approx(2 * expected["ddx"][0], rel=1e-2)
