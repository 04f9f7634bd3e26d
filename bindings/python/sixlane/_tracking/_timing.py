"""Times a job, for `sixlane bench` and the scripts in bench/."""

import contextlib
import math
import time
from dataclasses import dataclass

import numpy as np

from .._base._errors import ArgumentError, Error
from .._beams._source import Source
from .._lattice._elements import Elements
from .._particles._particles import Particles
from .._particles._reference import Reference
from ._job import TrackJob

_TRIAL_COUNT, _TRIAL_TURNS = 16, 8
_SMALL_EMITTANCE = 1e-14

# Small enough to survive in most stable rings.
_CORE_SIZES = {"x": 1e-5, "px": 1e-7, "y": 1e-5, "py": 1e-7, "zeta": 1e-3, "delta": 1e-5}


@dataclass(frozen=True)
class Timing:
    """One timed track call. `particle_turns` counts only turns that particles completed."""

    turns: int
    seconds: float
    particle_turns: int
    survivors: int

    @property
    def seconds_per_particle_turn(self) -> float:
        """The time to track one particle for one turn."""
        return self.seconds / self.particle_turns


def core_beam(reference: Reference, count: int) -> Particles:
    """Return particles close to the axis, the same ones on every call."""
    random = np.random.default_rng(0)
    beam = Particles(reference, count)
    for field, size in _CORE_SIZES.items():
        beam[field] = random.uniform(-size, size, count)
    return beam


def surviving_beam(line: Elements, count: int) -> Particles:
    """Return the core beam, or a smaller one about the closed orbit if the ring loses that."""
    trial = core_beam(line.reference, _TRIAL_COUNT)
    with contextlib.suppress(Error):  # The timed job will say what is wrong with such a line.
        TrackJob(line, trial, device="cpu").track(_TRIAL_TURNS, progress=False)
        if (trial.state <= 0).any():
            nemitt = _SMALL_EMITTANCE * line.reference.p0c / line.reference.mass0
            return Source("gaussian", line, nemitt_x=nemitt, nemitt_y=nemitt).generate(count)
    return core_beam(line.reference, count)


def time_turns(job: TrackJob, turns: int) -> Timing:
    """Time one track call of a job that has one set."""
    (beam,) = job.particle_sets
    turns_before = int(beam.read("at_turn").sum())
    start = time.perf_counter()
    job.track(turns)
    seconds = time.perf_counter() - start
    particle_turns = int(beam.read("at_turn").sum()) - turns_before
    if particle_turns == 0:
        raise ArgumentError(
            "every particle is lost within a few turns, so there is nothing to time"
        )
    return Timing(turns, seconds, particle_turns, int((beam.read("state") > 0).sum()))


def time_job(job: TrackJob, turns: int | None = None, seconds: float = 1.0) -> Timing:
    """Time a job that has one set, for `turns` or else about `seconds`, with set-up excluded."""
    job.track(1)  # Compiles the line, builds the kernel and copies the particles to the device.
    timing = time_turns(job, turns or 1)
    while turns is None and timing.seconds < seconds / 2 and timing.survivors > 0:
        timing = time_turns(job, math.ceil(timing.turns * min(seconds / timing.seconds, 100)))
    return timing
