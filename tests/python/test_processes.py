"""Signals and forks, each in a process of its own."""

import signal
import subprocess
import sys

import pytest

import sixlane as sl
from support import (
    ENDLESS_TURNS,
    EXAMPLE_RING,
    PATIENCE,
    assert_same_bits,
    output_of,
    run_python,
)

SET_UP = f"""
import multiprocessing, signal, sys
import sixlane as sl

ring = sl.Elements.load({str(EXAMPLE_RING)!r})
beam = sl.Particles(ring.reference, x=[1e-3 * i / 500 for i in range(500)])
"""

INTERRUPTED = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
job = sl.TrackJob(ring, beam, sys.argv[1])
beam.save(sys.argv[2] + "/start.csv")

def announce(*_):
    if not announced:
        announced.append(True)
        print("tracking", flush=True)

for attempt in range(2):
    announced = []
    try:
        job.track({ENDLESS_TURNS}, progress=announce)
    except BaseException as error:
        print(type(error).__name__, flush=True)
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
beam.save(sys.argv[2] + "/end.csv")
"""


@pytest.mark.parametrize(
    ("number", "exception"), [(signal.SIGINT, "KeyboardInterrupt"), (signal.SIGTERM, "SystemExit")]
)
def test_signal_stops_tracking_at_a_turns_end(ring, device, tmp_path, number, exception):
    command = [sys.executable, "-c", SET_UP + INTERRUPTED, device, str(tmp_path)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            for _ in range(2):
                assert process.stdout.readline() == "tracking\n"
                process.send_signal(number)
                assert process.stdout.readline() == f"{exception}\n"
            assert process.communicate(timeout=PATIENCE) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 0

    stopped = sl.Particles.load(tmp_path / "end.csv", ring.reference)
    expected = sl.Particles.load(tmp_path / "start.csv", ring.reference)
    assert stopped.at_turn[0] > 0
    sl.TrackJob(ring, expected).track(stopped.at_turn[0])
    assert_same_bits(stopped, expected)


def test_drivers_leave_the_signal_handlers_as_they_were(opencl):
    script = """
import ctypes

def handlers():
    action = (ctypes.c_void_p * 64)()  # It holds a struct sigaction, whose handler comes first.
    for number in sorted(signal.valid_signals() - {signal.SIGFPE}):
        assert ctypes.CDLL(None).sigaction(number, None, action) == 0
        yield number, action[0]

before = dict(handlers())
sl.TrackJob(ring, beam, sys.argv[1]).track()
print([number for number, handler in handlers() if handler != before[number]])
"""
    assert output_of(run_python(SET_UP + script, opencl)) == "[]\n"


def test_handler_that_raises_nothing_lets_the_run_finish():
    script = """
calls = []
signal.signal(signal.SIGINT, lambda *_: calls.append(True))
sl.TrackJob(ring, beam).track(100, progress=lambda *_: signal.raise_signal(signal.SIGINT))
print(any(calls), beam.at_turn.min())
"""
    assert output_of(run_python(SET_UP + script)) == "True 100\n"


def test_forked_workers_use_the_parents_threaded_job():
    script = """
job = sl.TrackJob(ring, beam, threads=2)
job.track(10)

def work(_):
    job.track_until(30)
    return beam

with multiprocessing.get_context("fork").Pool(2) as pool:
    results = pool.map(work, range(4))
assert beam.at_turn.max() == 10
job.track_until(30)
print([result.x.tobytes() == beam.x.tobytes() for result in results])
"""
    assert output_of(run_python(SET_UP + script)) == "[True, True, True, True]\n"


def test_opencl_in_a_forked_child_advises_spawn(opencl):
    script = """
sl.TrackJob(ring, beam, sys.argv[1]).track()

def work():
    sl.TrackJob(ring, sl.Particles(ring.reference), sys.argv[1]).track()

with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        pool.apply(work)
    except sl.Error as error:
        print(error)
"""
    result = run_python(SET_UP + script, opencl)
    assert result.returncode == 0, result.stderr
    assert "spawn" in result.stdout
