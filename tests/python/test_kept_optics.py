"""A line keeps what its optics compiled, and a table computes late. Neither may change a bit."""

import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sixlane as sl
from test_open_lines import cells


def assert_same_table(actual, expected):
    assert list(actual) == list(expected)
    for name in expected:
        assert np.asarray(actual[name]).tobytes() == np.asarray(expected[name]).tobytes(), name


def drive(ring):
    ring.append(sl.Drive(targets="qf1", attribute="k1", values=[0, 0.01], turns=[0, 10]), "ramp")


EDITS = [
    lambda ring: setattr(ring["qf1"], "k1", 0.83),
    lambda ring: setattr(ring["sf2"], "k2", 0.0),
    lambda ring: setattr(ring["sf2"], "knl", [1e-4, 0, 0, 3.0]),
    lambda ring: setattr(ring["df3"], "length", 0.61),
    lambda ring: setattr(ring["cavity"], "voltage", 2e5),
    lambda ring: ring.insert(3, sl.LimitRect(max_x=-1.0), "jaw"),
    lambda ring: setattr(ring["jaw"], "max_x", -2.0),
    lambda ring: ring.insert(5, sl.ACDipole(plane="h", freq=0.3), "shaker"),
    lambda ring: setattr(ring["shaker"], "volt", 1.0),
    lambda ring: ring.insert(9, sl.Replica(parent_name="sf2"), "twin"),
    lambda ring: setattr(ring["twin"], "parent_name", "sd4"),
    lambda ring: setattr(ring["sd4"], "k2", 3.0),
    lambda ring: setattr(ring, "reference", sl.Reference(2.5e9)),
    lambda ring: setattr(ring, "exact_drifts", True),
    drive,
    lambda ring: setattr(ring["qf1"], "k1", 0.82),
    lambda ring: setattr(ring["ramp"], "values", [0, 0.02]),
]


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_optics_after_any_edit_are_those_of_a_fresh_line(method):
    ring = cells()
    ring.twiss(method)
    pairs = []
    for turn, edit in enumerate(EDITS):
        edit(ring)
        fresh = pickle.loads(pickle.dumps(ring.copy().twiss(method, turn=turn)))
        pairs.append((ring.twiss(method, turn=turn), fresh))
    # No deferred column has been read while the line was as the table shows it.
    del ring
    gc.collect()
    for kept, fresh in pairs:
        assert_same_table(kept, fresh)


def test_a_failure_leaves_no_trace():
    ring = cells()
    before = ring.twiss()
    ring["qf1"].k1 = 30.0
    with pytest.raises(sl.NoSolutionError):
        ring.twiss()
    ring["qf1"].k1 = 0.82
    ring.twiss(start="qf2", end="bd2", radiation_integrals=True, at_s=[12.0])
    assert_same_table(ring.twiss(), before)


def test_threads_share_a_line_and_a_table():
    ring, strengths = cells(), (0.82, 0.83)
    expected = {}
    for k1 in strengths:
        ring["qf1"].k1 = k1
        twiss = ring.copy().twiss()
        expected[twiss.qx] = twiss.wx_chrom.tobytes()
    shared = ring.twiss()

    def work(round_):
        ring["qf1"].k1 = strengths[round_ % 2]
        return [(twiss.qx, twiss.wx_chrom.tobytes()) for twiss in (ring.twiss(), shared)]

    with ThreadPoolExecutor(4) as pool:
        for results in pool.map(work, range(100)):
            assert all(expected[qx] == column for qx, column in results)
