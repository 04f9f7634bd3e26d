"""The optics from initial values, and over ranges."""

import json
import math

import numpy as np
import pytest

import sixlane as sl
from machines import load_madx
from support import EXAMPLE_RING, output_of, run_command
from test_optics import assert_columns_agree, rough_ring, their_twiss

PROTONS = sl.Reference(2e9)
INITIAL = {"betx": 3.0, "bety": 5.0, "alfx": 0.4, "alfy": -0.7, "dx": 0.3, "dpx": 0.02, "dy": -0.1}
INITIAL |= {"x": 1e-4, "py": -2e-5, "mux": 0.25, "ax_chrom": 1.5, "by_chrom": -2.0, "ddx": 0.8}
OF_ELEMENTS = ("name", "type", "angle", "k1l", "k2l", "k3l", "k1sl", "ksi", "voltage")
COUNTED_FROM_START = ("s", "mux", "muy", "muzeta", "dmux", "dmuy", "zeta")


def cells(count=8):
    """Return a ring with an orbit, coupling, sextupoles and RF, whose names end in their cell."""
    ring = sl.Elements(reference=PROTONS)
    for cell in range(count):
        for side, k1 in (("f", 0.82), ("d", -0.77)):
            ring.append(sl.Quadrupole(length=0.5, k1=k1, k1s=0.01, shift_x=1e-4), f"q{side}{cell}")
            ring.append(sl.Sextupole(length=0.2, k2=k1, shift_y=1e-3), f"s{side}{cell}")
            ring.append(sl.Drift(length=0.6), f"d{side}{cell}")
            ring.append(sl.Bend(length=1.5, angle=math.pi / count), f"b{side}{cell}")
    ring.append(sl.Cavity(voltage=1e5, harmonic=4, lag=180), "cavity")
    return ring


def row_columns(table):
    return [name for name in table if np.shape(table[name]) == table.s.shape and name != "place"]


def assert_same_rows(part, whole, rows, *, skip=(), tolerance=1e-8):
    for name in set(row_columns(part)) - {*OF_ELEMENTS, *skip}:
        ours, expected = part[name], whole[name][rows]
        if name in ("dmux", "dmuy"):
            expected = expected - expected[0]
        # Under coupling, a row does not hold all of the modes' change with momentum.
        loose = 0.05 if "chrom" in name or name in ("dmux", "dmuy") else tolerance
        limit = loose * np.abs(whole[name]).max() + 1e-13
        np.testing.assert_allclose(ours, expected, rtol=0, atol=limit, err_msg=name)


def test_a_drift_has_its_closed_form():
    line = sl.Elements([sl.Drift(length=3.0)], PROTONS)
    twiss = line.twiss(betx=2.0, bety=4.0, alfy=1.0, dx=0.5, dpx=0.1)
    assert twiss.betx[-1] == pytest.approx(2 + 9 / 2, rel=1e-12)
    assert twiss.bety[-1] == pytest.approx(4 - 6 + 9 / 2, rel=1e-12)
    assert twiss.dx[-1] == pytest.approx(0.8, rel=1e-10)
    assert twiss.qx == pytest.approx(math.atan(1.5) / (2 * math.pi), rel=1e-12)
    assert twiss.dqx == pytest.approx(-1.5 / (1 + 1.5**2) / (2 * math.pi), rel=1e-6)
    assert "qs" not in twiss


@pytest.mark.filterwarnings("ignore:MAD-X warns")
def test_ti2_has_its_known_values():
    twiss = load_madx("ti2").twiss(betx=27.779, bety=120.399, alfx=0.636, alfy=-2.706)
    # The line is rolled, and MAD-X's betas are those of Edwards and Teng.
    found = (twiss.betx_edw_teng[-1], twiss.bety_edw_teng[-1])
    assert found == pytest.approx((55.118197, 71.805598), abs=1e-6)


@pytest.mark.parametrize("method", ["4d", "6d"])
@pytest.mark.parametrize("init_at", ["start", "end"])
def test_an_open_range_agrees_with_xsuite(method, init_at):
    oracle = pytest.importorskip("xsuite_oracle")
    line = rough_ring(oracle, oracle.SPECIES["slow protons"][0])
    # Xsuite holds values at `end` at its exit, so that is a marker here.
    line.remove(line.element_names[-1])
    line.append("last", oracle.xt.Marker())
    span = {"start": line.element_names[60], "end": "last"}
    options = {"method": method, "init_at": span[init_at], **span, **INITIAL}
    ours = oracle.to_sixlane(line).twiss(**options)
    steps = {"gemitt_x": 1e-10, "gemitt_y": 1e-10, "delta_disp": 1e-7, "delta_chrom": 1e-4}
    theirs = line.twiss(**options, **steps, chrom=True)
    assert ours.name.tolist() == list(theirs.name)
    names = {"s", "x", "py", "delta", "betx", "alfy", "bety1", "mux", "muy", "dx", "dpy"}
    assert_columns_agree(ours, theirs, names, 1e-6)
    chromatic = {"ax_chrom", "bx_chrom", "wy_chrom", "ddx", "ddpy"} & set(ours)
    assert_columns_agree(ours, theirs, chromatic, 1e-3)


def test_one_cell_agrees_with_xsuite():
    oracle = pytest.importorskip("xsuite_oracle")
    line = rough_ring(oracle, oracle.SPECIES["protons"][0])
    # Xsuite's period stops at the entrance of `end`, so that is a marker here.
    line.insert("cell_end", oracle.xt.Marker(), at=14.0)
    span = {"start": line.element_names[10], "end": "cell_end", "init": "periodic"}
    ours, theirs = oracle.to_sixlane(line).twiss(**span), their_twiss(line, method="4d", **span)
    assert_columns_agree(ours, theirs, {"x", "betx", "bety", "betx2", "dx", "mux", "qy"}, 1e-6)


@pytest.mark.parametrize("method", ["4d", "6d"])
@pytest.mark.parametrize("init_at", [None, "qf1", "bd2", "_end_point"])
def test_a_range_across_the_end_repeats_the_ring(method, init_at):
    ring = cells()
    whole = ring.twiss(method)
    init = whole.at(ring.find("bd2") + 1) if init_at == "_end_point" else whole
    part = ring.twiss(start="sd6", end="bd2", init=init, init_at=init_at)
    assert part.name[[0, -2, -1]].tolist() == ["sd6", "bd2", "_end_point"]
    assert part.synchrotron_motion == (method == "6d")
    # A row does not say where along the RF wave a particle off momentum lies.
    skip = ("ddx", "ddpx", "ddy", "ddpy") if method == "6d" else ()
    assert_same_rows(part, whole, part.place, skip=(*COUNTED_FROM_START, *skip))
    wrapped = part.place < part.place[0]
    np.testing.assert_allclose(part.s, whole.s[part.place] + whole.length * wrapped, rtol=1e-14)
    phases = whole.mux[part.place] + whole.qx * (wrapped * 1.0 - (init_at is not None))
    np.testing.assert_allclose(part.mux, phases, rtol=0, atol=1e-8)


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_a_turn_may_start_anywhere(method):
    ring = cells()
    whole, moved = ring.twiss(method), ring.twiss(method, start="bd3")
    assert len(moved.s) == len(whole.s)
    for name in ("qx", "qy", "qs", "dqx", "length", *["bucket_height"] * (method == "6d")):
        assert moved[name] == pytest.approx(whole[name], rel=2e-3 if "bucket" in name else 1e-5)
    np.testing.assert_allclose(moved.betx, whole.betx[moved.place], rtol=1e-8)


def test_one_cell_is_an_eighth_of_the_ring():
    ring = cells()
    whole, cell = ring.twiss(), ring.twiss(start="qf2", end="bd2")
    assert (8 * cell.qx, 8 * cell.dqy) == pytest.approx((whole.qx, whole.dqy), rel=1e-6)
    assert cell.momentum_compaction_factor == pytest.approx(whole.momentum_compaction_factor)
    assert_same_rows(cell, whole, cell.place, skip=COUNTED_FROM_START[1:])


@pytest.mark.parametrize("from_table", [True, False])
def test_a_reversed_range_runs_against_the_beam(from_table):
    ring = cells()
    for element in ring:
        if isinstance(element, sl.Quadrupole | sl.Sextupole):
            setattr(element, "k1s" if isinstance(element, sl.Quadrupole) else "shift_y", 0)
    whole = ring.twiss(reverse=True)
    init = whole if from_table else dict(whole.at("bd5"))
    part = ring.twiss("4d", reverse=True, start="bd5", end="sf2", init=init)
    first = whole.name.tolist().index("bd5")
    assert part.name[:-1].tolist() == whole.name[first : first + len(part.s) - 1].tolist()
    assert_same_rows(part, whole, slice(first, first + len(part.s)))


def test_a_linac_damps_as_the_root_of_the_momentum():
    line = sl.Elements(reference=sl.Reference(1e8, sl.ELECTRON_MASS))
    for _ in range(4):
        line.extend([sl.Cavity(voltage=1e8, frequency=1e9, lag=90), sl.Marker()])
        line.extend([sl.ReferenceEnergyIncrease(Delta_p0c=1e8), sl.Drift(length=2.0)])
    twiss = line.twiss(betx=10.0, bety=10.0, gemitt_x=1e-9)
    assert twiss.local_p0c[-1] == 5e8
    assert abs(twiss.delta[-1]) < 1e-5
    # In momenta over the first one, each drift is shorter by the gain so far.
    reach = sum(2.0 / gain for gain in (2, 3, 4, 5))
    assert twiss.betx[-1] == pytest.approx(5 * (10 + reach**2 / 10), rel=1e-5)
    assert twiss.qx == pytest.approx(math.atan(reach / 10) / (2 * math.pi), rel=1e-4)
    tail = line.twiss(start=8, init=twiss)
    assert_same_rows(tail, twiss, tail.place, skip=("dmux", "dmuy"))
    back = line.twiss(init=twiss, init_at="_end_point")
    assert_same_rows(back, twiss, slice(None))


def test_a_changed_row_counts():
    ring = cells()
    row = ring.twiss().at("qf1")
    row["x"] = 1e-3
    part = ring.twiss(start="qf1", end="qf2", init=row)
    assert (part.x[0], part.bety1[0]) == (1e-3, pytest.approx(row["bety1"]))


def test_particles_are_normalized_at_their_own_place_in_a_range():
    ring = cells()
    whole, part = ring.twiss(), ring.twiss(start="qf7", end="qf1", init=ring.twiss())
    beam = sl.Particles(ring.reference, 2, x=1e-3, at_element=[3, ring.find("bd7")])
    sizes = {"nemitt_x": 1e-6, "nemitt_y": 1e-6}
    np.testing.assert_allclose(
        part.normalize(beam, **sizes)[:4], whole.normalize(beam, **sizes)[:4], atol=1e-7
    )
    with pytest.raises(sl.ArgumentError, match="none of them"):
        part.normalize(sl.Particles(ring.reference, 1, at_element=20), **sizes)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"betx": 1}, sl.ArgumentError, "bety is not given"),
        ({"betx": 1, "bety": 0}, sl.ArgumentError, "bety is 0"),
        ({"betx": -1, "bety": 1}, sl.ArgumentError, "betx"),
        ({"alfx": 1}, sl.ArgumentError, "betx is not given"),
        ({"x": 1e-3}, sl.ArgumentError, "co_guess"),
        ({"beta_x": 1}, TypeError, "beta_x"),
        ({"init": {"betx": 1, "bety": 1, "alphax": 0}}, sl.ArgumentError, "alphax"),
        ({"init": "ring"}, sl.ArgumentError, "periodic"),
        ({"start": "nothing"}, sl.NotFoundError, "nothing"),
        ({"end": 1000}, IndexError, "outside"),
        ({"end": 7, "num_turns": 2}, sl.ArgumentError, "whole turn"),
        ({"betx": 1, "bety": 1, "end": 3, "init_at": 9}, sl.ArgumentError, "outside the range"),
    ],
    ids=str,
)
def test_bad_requests_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        cells().twiss(**options)


def test_the_command_takes_initial_values(ring):
    words = ("--init", "betx=3", "bety=5,alfx=0.4", "--start", "3", "--end", "collimator")
    printed = json.loads(output_of(run_command("twiss", EXAMPLE_RING, *words, "--json")))
    twiss = ring.twiss(betx=3, bety=5, alfx=0.4, start=3, end="collimator")
    assert (printed["betx"], printed["end"]["bety"]) == (twiss.betx[0], twiss.bety[-1])
    assert "Beta at the end" in output_of(run_command("twiss", EXAMPLE_RING, *words))


def test_the_command_points_to_initial_values(tmp_path):
    path = tmp_path / "line.json"
    sl.Elements([sl.Drift(length=1), sl.Quadrupole(length=1, k1=0.1)], PROTONS).save(path)
    result = run_command("twiss", path)
    assert result.returncode == 1
    assert "--init betx=" in result.stderr
