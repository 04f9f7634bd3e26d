"""Matches of the LHC, each confirmed by MAD-X with the knobs that we have found."""

import pytest

import sixlane as sl
from machines import load_madx, madx_paths
from madx_oracle import fresh_madx

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:MAD-X warns", "ignore:.*taken with bv=-1"),
]

TRIMS = ("dqx", "dqy", "dqpx", "dqpy")
AT_POINT = ("betx", "bety", "alfx", "alfy", "dx", "dpx")


@pytest.fixture
def madx_twiss(tmp_path):
    """Give a function that sets knobs in MAD-X, and returns a sequence's optics."""
    with fresh_madx(tmp_path) as madx:
        for path in madx_paths("lhc"):
            madx.call(str(path))
        for sequence, direction in (("lhcb1", 1), ("lhcb2", -1)):
            madx.beam(sequence=sequence, particle="proton", pc=450, bv=direction)

        def twiss(sequence, knobs):
            madx.globals.update(knobs)
            madx.use(sequence)
            return madx.twiss(exact=True)

        yield twiss


def row_of(table, name, columns):
    row = list(table.name).index(f"{name}:1")
    return {column: table[column][row] for column in columns}


def test_tunes_and_chromaticities_of_both_beams(madx_twiss):
    beams = {"b1": load_madx("lhc"), "b2": load_madx("lhcb2")}
    vary = [f"{trim}.{beam}" for beam in beams for trim in TRIMS]
    result = sl.Match(beams, vary, {"qx": 62.28, "qy": 60.31, "dqx": 10, "dqy": 12}).solve()
    assert result.jacobians == 1
    for beam in beams:
        summary = madx_twiss(f"lhc{beam}", result.knobs).summary
        assert (summary.q1, summary.q2) == pytest.approx((62.28, 60.31), abs=1e-6)
        assert (summary.dq1, summary.dq2) == pytest.approx((10, 12), abs=0.01)


def test_a_closed_bump_on_the_crossing_orbit(madx_twiss):
    lhc = load_madx("lhc")
    vary = [f"acbv{cell}.l8b1" for cell in (30, 28, 26, 24)]
    targets = {"y@mb.b28l8.b1": 3e-3, "py@mb.b28l8.b1": 0, "y@ip8": "+=0", "py@ip8": "+=0"}
    result = lhc.match(vary, targets)
    before = {name: row_of(madx_twiss("lhcb1", {}), name, ["y", "py"]) for name in ("ip1", "ip5")}
    after = madx_twiss("lhcb1", result.knobs)
    for name, orbit in before.items():
        assert row_of(after, name, orbit) == pytest.approx(orbit, abs=1e-8)
    entrance = list(after.name).index("mb.b28l8.b1:1") - 1
    assert (after.y[entrance], after.py[entrance]) == pytest.approx((3e-3, 0), abs=1e-8)


def flatten(line):
    """Switch the bumps off, which new quadrupole strengths would open, and return those knobs."""
    switches = {name: 0.0 for name in line.vars if name.startswith("on_")}
    line.vars.update(switches)
    return switches


def insertion_targets(line, beam, beta):
    """Squeeze IP8, and keep the optics and the phases at the insertion's end."""
    twiss = line.twiss()
    ends = [f"{end}.ds.{side}8.{beam}" for end, side in (("s", "l"), ("e", "r"))]
    start, end = sorted(ends, key=line.find)
    targets = {f"{beam}:{column}@ip8": "+=0" for column in AT_POINT}
    targets |= {f"{beam}:{column}@ip8": beta for column in ("betx", "bety")}
    targets |= {f"{beam}:{column}@{end}": "+=0" for column in (*AT_POINT, "mux", "muy")}
    return (line, {"start": start, "end": end, "init": twiss}), targets


def quadrupoles(beam):
    return rf"kq(t|tl)?([4-9]|1[0-3])\.[lr]8{beam}"


def expect_squeeze(before, after, beta):
    assert row_of(after, "ip8", ["betx", "bety"]) == pytest.approx(
        {"betx": beta, "bety": beta}, rel=1e-4
    )
    assert (after.summary.q1, after.summary.q2) == pytest.approx((62.31, 60.32), abs=1e-5)
    assert row_of(after, "ip5", ["betx", "bety"]) == pytest.approx(before, rel=1e-4)


def test_an_insertion_with_twenty_knobs(madx_twiss):
    flat = flatten(lhc := load_madx("lhc"))
    line, targets = insertion_targets(lhc, "b1", 9.0)
    targets |= {"betx@.*": "<365", "bety@.*": "<365"}
    result = sl.Match({"b1": line}, {quadrupoles("b1"): (-8.5e-3, 8.5e-3)}, targets).solve()
    assert len(result.knobs) == 20
    before = row_of(madx_twiss("lhcb1", flat), "ip5", ["betx", "bety"])
    expect_squeeze(before, madx_twiss("lhcb1", result.knobs), 9.0)


def test_both_beams_share_the_triplet(madx_twiss):
    lines, targets, flat = {}, {}, {}
    for beam, name in (("b1", "lhc"), ("b2", "lhcb2")):
        flat |= flatten(line := load_madx(name))
        lines[beam], own = insertion_targets(line, beam, 9.0)
        targets |= own
    result = sl.Match(lines, ["kqx.l8", quadrupoles("b[12]")], targets).solve()
    assert len(result.knobs) == 41
    assert result.value[0] != result.start[0]
    before = {
        beam: row_of(madx_twiss(f"lhc{beam}", flat), "ip5", ["betx", "bety"]) for beam in lines
    }
    for beam in lines:
        expect_squeeze(before[beam], madx_twiss(f"lhc{beam}", result.knobs), 9.0)
