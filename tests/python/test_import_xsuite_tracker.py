"""The stand-in for an Xsuite line's track(), against that very call."""

import numpy as np
import pytest

import sixlane as sl
from support import random_coordinates
from xsuite_oracle import PROTONS, make_line, track_4d, xt

COUNT = 24
FIELDS = [name for _, name in xt.Particles.per_particle_vars if not name.startswith("_")]


@pytest.fixture
def line():
    return make_line(
        {
            "qf": xt.Multipole(knl=[0, 0.3, 2]),
            "d1": xt.Drift(length=2),
            "rf": xt.Cavity(voltage=1e6, frequency=2e8, phase=0.4),
            "qd": xt.Multipole(knl=[0, -0.3]),
            "d2": xt.Drift(length=3),
            "pipe": xt.LimitRect(min_x=-9e-3, max_x=9e-3),
            "d3": xt.Drift(length=1),
        }
    )


def make_particles(**fields):
    """Ions of several kinds and momenta, out of order, some lost, and with spare capacity."""
    random = np.random.default_rng(1)
    state = np.ones(COUNT, dtype=int)
    state[[2, 9]] = 0, -5
    ratios = {
        "mass_ratio": random.uniform(0.9, 1.1, COUNT),
        "charge_ratio": np.resize([1, 0.9], COUNT),
    }
    defaults = {
        "p0c": random.uniform(2e9, 3e9, COUNT),
        "particle_id": random.permutation(COUNT),
        "state": state,
        "weight": random.uniform(1, 2, COUNT),
        "s": 0.25,
        **ratios,
        **random_coordinates(COUNT),
    }
    return xt.Particles(_capacity=COUNT + 3, mass0=3.7e9, q0=2, **(defaults | fields))


def assert_close(actual, expected, name):
    limit = 1e-11 * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=limit, err_msg=name)


def assert_same_particles(ours, theirs):
    assert ours._num_active_particles == theirs._num_active_particles
    assert (ours.state[: ours._num_active_particles] > 0).all()
    assert (ours.state[COUNT:] == theirs.state[COUNT:]).all()
    for field in {*FIELDS, "ptau", "energy", "mass_ratio"}:
        actual, expected = (
            np.asarray(getattr(each, field))[np.argsort(each.particle_id[:COUNT])]
            for each in (ours, theirs)
        )
        assert_close(actual, expected, field)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num_turns": 5},
        {"ele_stop": "qd"},
        {"ele_stop": 3, "num_turns": 3},
        {"num_elements": 4},
        {"num_elements": 17},
    ],
    ids=str,
)
def test_every_field_is_as_xsuite_leaves_it(line, options, device):
    ours, theirs = make_particles(), make_particles()
    sl.XsuiteTracker(line, device).track(ours, **options)
    line.track(theirs, **options)
    assert_same_particles(ours, theirs)


@pytest.mark.parametrize(
    "options",
    [{"num_turns": 3}, {"ele_stop": 6}, {"ele_stop": 2}, {"ele_stop": 1}, {"num_elements": 9}],
    ids=str,
)
def test_start_inside_the_line(line, options):
    # Xsuite counts at_element on from its present value.
    ours, theirs = make_particles(), make_particles(at_element=2)
    theirs.at_element[theirs.state <= 0] = ours.at_element[ours.state <= 0]
    sl.XsuiteTracker(line).track(ours, ele_start="rf", **options)
    line.track(theirs, ele_start="rf", **options)
    assert_same_particles(ours, theirs)


def test_losses_of_both_kinds(line):
    px = np.resize([0, 0.6, 0.004], COUNT)
    ours, theirs = make_particles(px=px), make_particles(px=px)
    sl.XsuiteTracker(line).track(ours, num_turns=4)
    line.track(theirs, num_turns=4)
    assert {1, 0, -1} <= set(ours.state)
    assert_same_particles(ours, theirs)


def test_codes_can_take_turns(line):
    ours, theirs = make_particles(p0c=2e9), make_particles(p0c=2e9)
    ours.hide_lost_particles()
    tracker = sl.XsuiteTracker(line)
    for each in (tracker, line, tracker):
        each.track(ours, num_turns=2)
    ours.unhide_lost_particles()
    line.track(theirs, num_turns=6)
    assert_same_particles(ours, theirs)
    assert (ours.time_s, ours.reference_turns) == pytest.approx((theirs.time_s, 6), rel=1e-14)


def test_start_that_the_particles_carry(line):
    ours, theirs = make_particles(at_element=3), make_particles(at_element=3)
    ours.start_tracking_at_element = theirs.start_tracking_at_element = 3
    sl.XsuiteTracker(line).track(ours)
    line.track(theirs)
    assert_same_particles(ours, theirs)
    assert ours.start_tracking_at_element == -1


def test_changes_to_the_line_are_taken_up(line):
    tracker = sl.XsuiteTracker(line)
    for change in (
        lambda: setattr(line.get("rf"), "voltage", 3e6),
        lambda: line.append("boost", xt.ReferenceEnergyIncrease(Delta_p0c=1e6)),
    ):
        line.discard_tracker()
        change()
        ours, theirs = make_particles(), make_particles()
        tracker.track(ours, num_turns=2)
        line.track(theirs, num_turns=2)
        assert_same_particles(ours, theirs)


def test_freeze_longitudinal(line):
    start = random_coordinates(8, x=1e-3, px=1e-4)
    ours, theirs = (xt.Particles(**vars(PROTONS), **start) for _ in range(2))
    sl.XsuiteTracker(line).track(ours, num_turns=2, freeze_longitudinal=True)
    np.testing.assert_array_equal([ours.zeta, ours.delta], [start["zeta"], start["delta"]])
    assert_close(ours.x, track_4d(line, theirs, 2)["x"], "x")


@pytest.mark.parametrize("repeats", [False, True])
def test_turn_by_turn_monitor(line, repeats):
    def monitor():
        windows = {"n_repetitions": 2, "repetition_period": 3, "particle_id_range": (3, 20)}
        return not repeats or xt.ParticlesMonitor(start_at_turn=1, stop_at_turn=3, **windows)

    ours, theirs = make_particles(), make_particles()
    tracker = sl.XsuiteTracker(line)
    tracker.track(ours, num_turns=7, ele_stop=2, turn_by_turn_monitor=monitor())
    line.track(theirs, num_turns=7, ele_stop=2, turn_by_turn_monitor=monitor())
    assert_same_particles(ours, theirs)
    for field in FIELDS:
        records = (getattr(each.record_last_track, field) for each in (tracker, line))
        assert_close(*records, field)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"num_turns": 0}, sl.ArgumentError, "num_turns is 0"),
        ({"num_elements": 2, "num_turns": 2}, sl.ArgumentError, "num_elements"),
        ({"ele_start": "nowhere"}, sl.NotFoundError, "nowhere"),
        ({"turn_by_turn_monitor": "ONE_TURN_EBE"}, sl.UnsupportedError, "trace"),
    ],
)
def test_bad_options_leave_the_particles(line, options, error, words):
    particles = make_particles()
    with pytest.raises(error, match=words):
        sl.XsuiteTracker(line).track(particles, **options)
    np.testing.assert_array_equal(particles.x, make_particles().x)
