"""Timed runs, and how they take turns."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping

import sixlane as sl
from sixlane._tracking._timing import core_beam

Run = Callable[[], float]
"""Tracks for a while, and returns the seconds per particle per turn."""


class LostParticlesError(Exception):
    """A lost particle costs no more time, so the run would flatter its code."""


def stopwatch(action: Callable[[], object]) -> float:
    """Return the seconds that an action takes."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def time_calls(track: Callable[[int], object], turns: int, *, turn_by_turn: bool) -> float:
    """Return the seconds for some turns, in one call or in a call each."""
    calls = [1] * turns if turn_by_turn else [turns]
    return stopwatch(lambda: list(map(track, calls)))


def paced(time_turns: Callable[[int], float], count: int, seconds: float) -> Run:
    """Warm up, and return a run of the whole turns that take about `seconds`, or else of one."""
    turns = 1
    time_turns(turns)
    while (elapsed := time_turns(turns)) < seconds / 8:
        turns = math.ceil(turns * min(seconds / 4 / elapsed, 100))
    turns = max(round(turns * seconds / elapsed), 1)
    return lambda: time_turns(turns) / (turns * count)


def core_job(line: sl.Elements, count: int, device: str, threads: int = 0) -> sl.TrackJob:
    """Return a job of particles that are close enough to the axis to survive."""
    return sl.TrackJob(line, core_beam(line.reference, count), device, threads=threads)


def paced_job(job: sl.TrackJob, seconds: float, *, turn_by_turn: bool = False) -> Run:
    """Return a run of a job that has one set."""
    (beam,) = job.particle_sets

    def time_turns(turns: int) -> float:
        elapsed = time_calls(job.track, turns, turn_by_turn=turn_by_turn)
        if (beam.read("state") <= 0).any():
            raise LostParticlesError("sixlane")
        return elapsed

    return paced(time_turns, len(beam), seconds)


def interleave(runs: Mapping[str, Run], repeats: int) -> dict[str, list[float]]:
    """Let the runs take turns, so that each round meets one load from the rest of the machine."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    return {name: [times[name] for times in rounds] for name in runs}


@contextlib.contextmanager
def on_one_core(*others: int) -> Iterator[None]:
    """Keep this thread, and the processes with those ids, on the same core."""
    allowed = os.sched_getaffinity(0)
    try:
        for process in (0, *others):
            os.sched_setaffinity(process, {max(allowed)})
        yield
    finally:
        os.sched_setaffinity(0, allowed)
