"""Particle sets and their views."""

import copy
import gc
import pickle

import numpy as np
import pytest

import sixlane as sl
from sixlane._ffi import _abi
from sixlane._ffi._constants import SXL_WRITE
from support import assert_same_bits

REFERENCE = sl.Reference(3e9, 4e9, 2)


def test_fields_broadcast_and_the_rest_take_defaults():
    beam = sl.Particles(REFERENCE, x=[[1], [2]], y=[3, 4, 5], delta=1e-3)
    assert beam.x.tolist() == [1, 1, 1, 2, 2, 2]
    assert beam.y.tolist() == [3, 4, 5, 3, 4, 5]
    assert beam.delta.tolist() == [1e-3] * 6
    assert beam.particle_id.tolist() == list(range(6))
    assert (set(beam.px), set(beam.state), set(beam.p0c)) == ({0}, {sl.State.ALIVE}, {3e9})
    assert (beam.mass0, beam.q0) == (4e9, 2)


def test_count():
    assert len(sl.Particles(REFERENCE)) == 1
    assert sl.Particles(REFERENCE, count=3, x=1).x.tolist() == [1, 1, 1]
    assert sl.Particles(REFERENCE, x=[]).x.shape == (0,)


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"x": [1, 2], "y": [1, 2, 3]}, sl.ArgumentError, r"x \(2,\), y \(3,\)"),
        ({"count": 3, "x": [1, 2]}, sl.ArgumentError, "x has the shape"),
        ({"count": -1}, sl.ArgumentError, "-1"),
        ({"xp": 1}, sl.NotFoundError, "'xp'.*px"),
        ({"chi": 1}, sl.ArgumentError, "chi is derived"),
        ({"x": "1"}, sl.ArgumentError, "x must hold real numbers"),
        ({"x": [1j]}, sl.ArgumentError, "x must hold real numbers"),
        ({"x": [[1], [2, 3]]}, sl.ArgumentError, "x has rows of different lengths"),
        ({"at_turn": 1.5}, sl.ArgumentError, "at_turn must hold integers"),
        ({"at_turn": np.nan}, sl.ArgumentError, "at_turn must hold integers"),
        ({"particle_id": 2**63}, sl.ArgumentError, "64 bits"),
        ({"particle_id": [1, 2**70]}, sl.ArgumentError, "64 bits"),
    ],
)
def test_bad_fields_are_refused(fields, error, message):
    with pytest.raises(error, match=message):
        sl.Particles(REFERENCE, **fields)


def test_ways_to_write_a_field():
    beam = sl.Particles(REFERENCE, x=[1, 2])
    beam.x += 1
    beam.x[0] *= 10
    beam.y = 5
    beam["px"] = beam.x[::-1]
    assert (beam.x.tolist(), beam.y.tolist(), beam.px.tolist()) == ([20, 3], [5, 5], [3, 20])
    assert np.shares_memory(beam.x, beam["x"])
    assert not np.shares_memory(beam.x, beam.read("x"))
    for name in ("xp", "mass0"):
        with pytest.raises(AttributeError, match=name):
            setattr(beam, name, 1)


def test_derived_fields_follow_writes_and_are_read_only():
    beam = sl.Particles(REFERENCE, mass_ratio=[1, 2])
    beam.charge_ratio[1] = 0.5
    assert beam.chi.tolist() == [1, 0.25]
    with pytest.raises(ValueError, match="read-only"):
        beam.chi[0] = 2
    with pytest.raises(sl.ArgumentError, match="derived"):
        beam.chi = 2


def test_view_keeps_the_set_alive():
    tail = sl.Particles(REFERENCE, x=np.arange(1000)).x[500:]
    gc.collect()
    others = [sl.Particles(REFERENCE, 1000, x=-1) for _ in range(10)]  # To reuse freed memory.
    assert not any(np.shares_memory(tail, other.x) for other in others)
    assert tail.tolist() == list(range(500, 1000))


def test_view_ends_with_its_last_array():
    beam = sl.Particles(REFERENCE, x=[1, 2])
    tail = beam.x[1:]
    # Ending a view through the C library fails unless one is open.
    _abi.sxl_particles_end_view(beam._handle, "x", SXL_WRITE)
    _abi.sxl_particles_view_reals(beam._handle, "x", SXL_WRITE)
    del tail
    with pytest.raises(sl.ArgumentError, match="view"):
        _abi.sxl_particles_end_view(beam._handle, "x", SXL_WRITE)


@pytest.mark.parametrize(
    "duplicate",
    [sl.Particles.copy, copy.copy, copy.deepcopy, lambda beam: pickle.loads(pickle.dumps(beam))],
)
def test_copies_are_equal_and_independent(beam, duplicate):
    twin = duplicate(beam)
    assert_same_bits(twin, beam)
    assert (twin.mass0, twin.q0) == (beam.mass0, beam.q0)
    assert not np.shares_memory(twin.x, beam.x)


@pytest.mark.parametrize("name", ["beam.csv", "beam.csv.gz"])
def test_files_read_back_exactly(ring, beam, tmp_path, name):
    beam.x[:3] = [5e-324, -0.0, 1.7976931348623157e308]
    beam.particle_id[0] = 2**63 - 1
    beam.save(tmp_path / name)
    assert_same_bits(sl.Particles.load(tmp_path / name, ring.reference), beam)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda slots: pickle.loads(pickle.dumps(slots.copy()))]
)
def test_a_copy_of_slots_is_a_set_of_slots(ring, beam, duplicate, tmp_path):
    slots = sl.Particles.slots(beam, 50)
    sl.TrackJob(ring, slots).save(tmp_path / "job")
    for original in (slots, *sl.TrackJob.load(tmp_path / "job").particle_sets):
        twin = duplicate(original)
        assert_same_bits(twin, slots)
        assert sl.TrackJob(ring, twin).census().alive == len(beam)
