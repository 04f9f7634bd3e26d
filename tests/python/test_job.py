"""Tracking, records, progress and cancellation."""

import gc
import threading

import numpy as np
import pytest

import sixlane as sl
from support import (
    COORDINATES,
    ENDLESS_TURNS,
    PATIENCE,
    assert_agree,
    assert_same_bits,
    random_beam,
)


def tracked(ring, beam, turns):
    """Return a copy of the particles after an unbroken run on the CPU."""
    twin = beam.copy()
    sl.TrackJob(ring, twin).track(turns)
    return twin


def assert_stopped_at_a_turns_end(ring, beam, start):
    turns = int(beam.at_turn[0])
    assert turns < ENDLESS_TURNS
    assert_same_bits(beam, tracked(ring, start, turns))


def test_pieces_give_the_bits_of_one_run(ring, device):
    beam = random_beam(ring.reference, 101, x=0.04)
    expected = tracked(ring, beam, 20)
    assert 0 < np.sum(expected.state > 0) < len(beam)
    job = sl.TrackJob(ring, beam, device=device, threads=2)
    job.track()
    job.track(turns=6)
    job.track_until(20)
    job.track_until(10)
    assert_same_bits(beam, expected)


@pytest.mark.parametrize("emulate_gpu", [False, True])
def test_a_view_stays_current_and_its_writes_are_tracked(ring, beam, device, emulate_gpu):
    expected = tracked(ring, beam, 2)
    expected.x += 1e-3
    expected.y += 1e-3
    expected = tracked(ring, expected, 3)

    job = sl.TrackJob(ring, beam, sl.Controller(device, emulate_gpu=emulate_gpu))
    lasting = beam.x
    job.track(2)
    lasting += 1e-3
    beam.y += 1e-3
    job.track(3)

    np.testing.assert_array_equal(lasting, expected.x)
    assert_same_bits(beam, expected)


def test_changes_to_the_line_are_taken_up(ring, beam, device):
    job = sl.TrackJob(ring, beam, device)
    job.track(2)
    unchanged = tracked(ring, beam, 2)
    ring["qf.1"].knl[1] *= 1.01
    ring.insert("rf", sl.Drift(length=0.1))
    expected = tracked(ring.copy(), beam, 2)
    job.track(2)
    assert_same_bits(beam, expected)
    assert (beam.x != unchanged.x).all()


def test_several_sets(ring, beam, device):
    other = random_beam(sl.Reference(2e9, q0=-1), 5, seed=1)
    expected = [tracked(ring, each, 4) for each in (beam, other)]
    sl.TrackJob(ring, [beam, other], device).track(4)
    assert_same_bits(beam, expected[0])
    assert_same_bits(other, expected[1])


def test_job_keeps_what_it_uses_alive(ring, beam):
    expected = tracked(ring, beam, 3)
    job = sl.TrackJob(ring.copy(), beam.copy(), sl.Controller())
    gc.collect()
    job.track(3)
    assert_same_bits(job.particle_sets[0], expected)


def test_coasting_beam_slips_without_rf(ring, beam):
    silent = ring.copy()
    silent["rf"].voltage = 0
    expected = tracked(silent, beam, 3)
    job = sl.TrackJob(ring, beam)
    job.coasting = True
    job.track(3)
    assert_agree(beam, expected, 1e-12)


def test_a_turn_in_ranges(ring, beam):
    expected = tracked(ring, beam, 1)
    job = sl.TrackJob(ring, beam)
    job.track_range(end=5)
    job.track_range(5, "collimator")
    assert set(beam.at_element) == {ring.find("collimator")}
    job.track_range(end=-1)
    job.track_range(-1, finish_turn=True)
    assert_agree(beam, expected, 1e-11)


def test_the_end_of_a_range_is_sought_from_its_beginning():
    marker = sl.Marker(name="m")
    line = sl.Elements(
        [marker, sl.Drift(length=1, model="expanded"), marker, sl.Drift(length=2, model="expanded")]
    )
    beam = sl.Particles(sl.Reference(1e9), px=0.125)
    sl.TrackJob(line, beam).track_range(1, "m")
    assert (beam.x[0], beam.at_element[0]) == (0.125, 2)


def test_bad_ranges(ring, beam):
    job = sl.TrackJob(ring, beam)
    with pytest.raises(sl.NotFoundError, match="nowhere"):
        job.track_range("nowhere")
    with pytest.raises(IndexError):
        job.track_range(0, len(ring) + 1)
    with pytest.raises(sl.ArgumentError):
        job.track_range(5, 3)


def test_trace(device):
    line = sl.Elements([sl.Drift(length=length, model="expanded") for length in (1, 2, 4)])
    beams = [sl.Particles(sl.Reference(1e9), px=px) for px in ([0.125, 0], -0.0625)]
    job = sl.TrackJob(line, beams, device)
    trace = job.trace(1)
    assert trace.at_element.tolist() == [1, 2, 3]
    assert trace.x.tolist() == [[0, 0], [0.25, 0], [0.75, 0]]
    assert job.last_trace(beams[1]).x.tolist() == [[0], [-0.125], [-0.375]]
    with pytest.raises(sl.NotFoundError, match="not one of this job's sets"):
        job.last_trace(beams[1].copy())


def test_monitor_of_particles(ring, beam, device):
    expected = [tracked(ring, beam, turns) for turns in (1, 3)]
    ring.insert(0, sl.Monitor(start=1, stride=2, samples=3), "monitor")
    job = sl.TrackJob(ring, beam, device)
    job.track(5)

    record = job.record("monitor")
    assert record.at_turn[:, 0].tolist() == [1, 3, -1]
    assert record.state[:, 0].tolist() == [sl.State.ALIVE, sl.State.ALIVE, sl.State.ABSENT]
    for name in COORDINATES:
        np.testing.assert_array_equal(record[name][:2], [each[name] for each in expected])
    assert np.isnan(record.x[2]).all()

    job.clear_records()
    assert np.isnan(job.record(0, beam).x).all()
    assert record.x[0, 0] == expected[0].x[0]


def test_monitor_of_moments(ring, beam, device):
    beam.weight = np.linspace(1, 2, len(beam))
    after = tracked(ring, beam, 2)
    coordinates = np.array([after[name] for name in COORDINATES])
    ring.insert(0, sl.Monitor(samples=3, moments=True), "monitor")
    job = sl.TrackJob(ring, beam, device)
    job.track(3)

    record = job.record("monitor")
    assert record.count.tolist() == [len(beam)] * 3
    np.testing.assert_allclose(record.mean[2], np.average(coordinates, 1, beam.weight), rtol=1e-10)
    covariance = np.cov(coordinates, aweights=beam.weight, ddof=0)
    np.testing.assert_allclose(record.covariance[2], covariance, rtol=1e-10)


def test_progress_reports_end_with_the_whole_run(ring, device):
    beam = random_beam(ring.reference, 101, x=0.04)
    reports = []
    job = sl.TrackJob(ring, beam, sl.Controller(device, launch_seconds=1e-3))
    job.track(5000, progress=lambda *report: reports.append(report))
    done = [turns_done for turns_done, _, _ in reports]
    assert len(reports) > 1
    assert done == sorted(done)
    assert reports[-1] == (5000, 5000, np.sum(beam.state > 0))


def test_exception_in_a_callback_stops_the_run_and_is_raised(ring, beam, device):
    start = beam.copy()
    job = sl.TrackJob(ring, beam, device)
    with pytest.raises(ZeroDivisionError):
        job.track(ENDLESS_TURNS, progress=lambda *_: 1 / 0)
    job.track(2)
    assert_stopped_at_a_turns_end(ring, beam, start)


def test_exception_in_the_last_report_is_raised(ring, beam):
    with pytest.raises(ZeroDivisionError):
        sl.TrackJob(ring, beam).track(1, progress=lambda *_: 1 / 0)


def test_another_thread_finds_the_job_busy_and_can_cancel_it(ring, beam, device):
    start = beam.copy()
    job = sl.TrackJob(ring, beam, device)
    running, errors = threading.Event(), []

    def track():
        try:
            job.track(ENDLESS_TURNS, progress=lambda *_: running.set())
        except sl.Error as error:
            errors.append(type(error))

    thread = threading.Thread(target=track, daemon=True)
    thread.start()
    try:
        assert running.wait(PATIENCE)
        with pytest.raises(sl.BusyError):
            job.track()
        with pytest.raises(sl.BusyError):
            beam.read("x")
    finally:
        job.cancel()
        thread.join(PATIENCE)
    assert errors == [sl.CancelledError]
    assert_stopped_at_a_turns_end(ring, beam, start)


def test_cancelling_an_idle_job_does_nothing(ring, beam):
    job = sl.TrackJob(ring, beam)
    job.cancel()
    job.track(3)
    assert set(beam.at_turn) == {3}
