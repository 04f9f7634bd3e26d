"""A record belongs to its monitor's place, and is the same however often or whenever it is read."""

import numpy as np
import pytest

import sixlane as sl

PROTONS = sl.Reference(p0c=1e9)


def three_places():
    monitor, drift = sl.Monitor(name="m", samples=1), sl.Drift(name="d", length=1, model="expanded")
    line = sl.Elements([monitor, drift, monitor, drift, monitor], PROTONS)
    job = sl.TrackJob(line, sl.Particles(PROTONS, px=[1e-3]))
    job.track(1)
    return line, job


def seen(job):
    places = np.flatnonzero(job.elements.describe().type == "Monitor")
    return [1e3 * job.record(int(place)).x.item() for place in places]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda line: line.remove(0), [1, 2]),
        (lambda line: line.remove(2), [0, 2]),
        (lambda line: line.insert(0, line["m"]), [np.nan, 0, 1, 2]),
        (lambda line: (line.remove(2), line.insert(2, line["m"])), [0, np.nan, 2]),
        (lambda line: (line.remove(slice(0, 2)), line.append(line["m"])), [1, 2, np.nan]),
    ],
)
def test_each_place_keeps_its_record(edit, expected, tmp_path):
    line, job = three_places()
    edit(line)
    job.save(tmp_path / "job")
    for each in (job, sl.TrackJob.load(tmp_path / "job")):
        np.testing.assert_allclose(seen(each), expected)


def test_placing_space_charge_keeps_the_records(ring, beam):
    monitor = ring.insert(3, sl.Monitor(samples=1))
    ring.append(monitor)
    job = sl.TrackJob(ring, beam)
    job.track(1)
    last = job.record(-1).x
    ring.remove(3)
    ring.define(sl.SpaceChargeBiGaussian(number_of_particles=1e9, sigma_z=1), "model")
    ring.place_space_charge("model", 7, nemitt_x=1e-6, nemitt_y=1e-6)
    assert job.record(ring.find(monitor.name)).x.tolist() == last.tolist()


MONITORS = {
    "all": lambda: sl.Monitor(samples=40, start=3, stride=2),
    "ids": lambda: sl.Monitor(samples=80, first_id=2, id_count=9),
    "moments": lambda: sl.Monitor(samples=60, moments=True),
    "repetitions": lambda: sl.ParticlesMonitor(
        start_at_turn=2, stop_at_turn=9, n_repetitions=5, repetition_period=11, part_id_end=6
    ),
}


def leaking_job(monitor, device="cpu"):
    """Its particles reach the aperture one after another."""
    line = sl.Elements([sl.Drift(length=1), sl.LimitRect(max_x=0.05), monitor], PROTONS)
    return sl.TrackJob(line, sl.Particles(PROTONS, px=np.linspace(0, 4e-3, 8)), device)


def assert_same(actual, expected):
    for name, values in expected.items():
        np.testing.assert_array_equal(actual[name], values, err_msg=name)


ROLLING = {
    "rolling": lambda: sl.Monitor(samples=30, rolling=True),
    "rolling later": lambda: sl.Monitor(samples=20, rolling=True, start=4, stride=3),
    "rolling moments": lambda: sl.Monitor(samples=50, rolling=True, moments=True),
}


@pytest.mark.parametrize("kind", MONITORS | ROLLING)
def test_a_record_that_is_read_after_each_turn(kind, device, tmp_path):
    job, held = leaking_job((MONITORS | ROLLING)[kind](), device), []
    for step in range(90):
        job.track(1 + step % 3 // 2, progress=False)
        if step == 30:
            job.particle_sets[0].at_turn[:] = 5
        if step == 60:
            job.particle_sets[0].state[:] = 1
            job.particle_sets[0].x[:] = 0
        if step == 75:
            job.clear_records()
            job.particle_sets[0].at_turn[:] = 0
        record = job.record(2)
        job.save(tmp_path / "job")
        assert_same(record, sl.TrackJob.load(tmp_path / "job").record(2))
        if step % 7 == 0:
            held.append((record, {name: values.copy() for name, values in record.items()}))
    for record, as_it_was in held:
        assert_same(record, as_it_was)


def test_a_released_table_is_used_again():
    job, addresses = leaking_job(MONITORS["all"]()), set()
    for _ in range(30):
        job.track(1)
        record = job.record(2)
        addresses.add(record.x.ctypes.data)
        _others = [np.empty_like(record.x) for _ in range(len(addresses))]
    assert len(addresses) <= 3


@pytest.mark.parametrize("kind", MONITORS)
def test_samples_are_the_rows_of_their_turns(kind):
    job = leaking_job(MONITORS[kind]())
    job.track(70, progress=False)
    record, samples = job.record(2), job.samples([2, -1], range(14, 31))
    turns = record.at_turn.reshape(len(record.at_turn), -1).max(axis=1)
    rows = np.flatnonzero((turns >= 14) & (turns < 31))
    assert len(rows) > 5
    for name in record.keys() - {"particle_id"}:
        np.testing.assert_array_equal(samples[name], record[name][np.r_[rows, rows]], err_msg=name)


def test_samples_of_unlike_monitors_are_refused():
    job = leaking_job(MONITORS["all"]())
    job.elements.append(MONITORS["ids"](), "other")
    with pytest.raises(sl.ArgumentError, match="'other'"):
        job.samples([2, 3], range(5))


def test_injections_may_come_in_any_order():
    def finished(order):
        job = sl.TrackJob(sl.Elements([sl.Drift(length=1)]), sl.Particles.slots(PROTONS, 7))
        source = sl.Source("gaussian", PROTONS, nemitt_x=1e-6)
        for number in order:
            job.inject(source, range(3 * number, 3 * number + 3), turn=number % 11)
        job.track_until(4, progress=False)
        for ids in (range(1), range(299, 305), range(100, 101)):
            with pytest.raises(sl.ArgumentError, match="already injected"):
                job.inject(source, ids)
        assert job.census().queued == 300 - 7
        job.finish(12, progress=False)
        return job.finished()

    shuffled = finished(np.random.default_rng(0).permutation(100).tolist())
    assert shuffled.particle_id.tolist() == list(range(300))
    assert shuffled.x.tolist() == finished(range(100)).x.tolist()
