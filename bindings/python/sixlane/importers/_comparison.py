"""Tracks the same particles here and in a peer, and finds where they differ."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base._errors import ArgumentError, NoSolutionError
from .._beams._source import Source
from .._devices._controller import Controller
from .._lattice._elements import Elements
from .._particles._particles import Particles
from .._tracking._job import TrackJob
from .._tracking._timing import time_job
from ._common._peer import COORDINATES, Coordinates, Peer, Trace

# Large enough to feel non-linear fields, and small enough to survive in most rings.
_SIZES = (2e-4, 2e-6, 2e-4, 2e-6, 1e-2, 1e-4)
_COUNT = 256
# If a smaller share survives a turn, they start about the closed orbit, scaled by _NEARER.
_LEAST_SURVIVING, _NEARER = 0.1, 0.01
_TRACED_COUNT = 16  # A trace keeps every particle at every element.
_TIMING_SECONDS = 0.5


@dataclass(frozen=True)
class Difference:
    """Where two codes first differ.

    Attributes:
        index: The element's place in our line.
        name: Its name.
        type: Its type.
        s: The position of its entrance.
        coordinate: The one that differs most at its exit, or "state" if only one code has lost a
            particle.
        size: That difference, over the coordinate's largest magnitude there. None for "state".
    """

    index: int
    name: str
    type: str
    s: float
    coordinate: str
    size: float | None


@dataclass(frozen=True)
class Comparison:
    """The results of `compare`.

    Attributes:
        count: The number of particles.
        survivors: Those that survive in both codes.
        lost_in_one: Those that survive in only one.
        differences: For each coordinate, the survivors' largest difference over its largest
            magnitude. Empty if there are none.
        first_difference: The first element beyond the tolerance on the first turn, if any.
    """

    count: int
    survivors: int
    lost_in_one: int
    differences: dict[str, float]
    first_difference: Difference | None


def sample_particles(line: Elements, scale: float = 1.0) -> Coordinates:
    """Return particles near the axis, or nearer to the closed orbit if the line loses most."""
    random = np.random.default_rng(0)
    start = scale * np.array([random.uniform(-size, size, _COUNT) for size in _SIZES])
    job = _job(line, start, Controller("cpu"))
    job.track(1, progress=False)
    if (job.particle_sets[0].state > 0).mean() < _LEAST_SURVIVING:
        with contextlib.suppress(NoSolutionError):
            orbit = coordinates_of(Source("gaussian", line).generate(1).to_dict())
            return orbit + _NEARER * start
    return start


def coordinates_of(columns: Mapping[str, NDArray[Any]]) -> Coordinates:
    """Return the coordinates in the fields of a set, or in the columns of a record."""
    values = np.stack([columns[name] for name in COORDINATES], axis=-2)
    return np.where(np.expand_dims(columns["state"], -2) > 0, values, np.nan)


def _job(line: Elements, start: Coordinates, controller: Controller) -> TrackJob:
    fields: dict[str, Any] = dict(zip(COORDINATES, start, strict=True))
    return TrackJob(line, Particles(line.reference, **fields), controller)


def _is_alive(coordinates: Coordinates) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(coordinates).all(axis=-2))


def _relative_differences(ours: Coordinates, theirs: Coordinates) -> NDArray[np.float64]:
    """Reduce over the particles that are alive in both."""
    both = np.expand_dims(_is_alive(ours) & _is_alive(theirs), -2)
    difference = np.abs(ours - theirs).max(axis=-1, where=both, initial=0)
    scale = np.maximum(np.abs(ours), np.abs(theirs)).max(axis=-1, where=both, initial=0)
    if scale.ndim > 1:  # At a waist, an earlier difference must not be divided by a small size.
        scale = np.maximum.accumulate(scale)
    return np.asarray(difference / np.where(scale > 0, scale, 1))


def _difference_at(line: Elements, end: int, sizes: NDArray[np.float64] | None) -> Difference:
    """Describe the element before the place `end`. `sizes` is None if only the losses differ."""
    index = max(end - 1, 0)
    element = line[index]
    place = index, str(element.name), type(element).__name__, float(line.describe().s[index])
    if sizes is None:
        return Difference(*place, "state", None)
    return Difference(*place, COORDINATES[sizes.argmax()], float(sizes.max()))


def _first_difference(
    job: TrackJob, peer: Peer, start: Coordinates, tolerance: float
) -> Difference | None:
    ours = coordinates_of(job.trace(0))
    trace: Trace | None = peer.trace(start)
    found, begin = None, 0
    while trace is not None:
        places, theirs = trace
        sizes = _relative_differences(ours[places], theirs)
        losses_differ = (_is_alive(ours[places]) != _is_alive(theirs)).any(axis=-1)
        beyond = losses_differ | (sizes > tolerance).any(axis=-1)
        if not beyond.any():
            break
        sample = int(beyond.argmax())
        begin, end = int(places[sample - 1]) if sample else begin, int(places[sample])
        found = _difference_at(job.elements, end, None if losses_differ[sample] else sizes[sample])
        trace = peer.trace_between(start, begin, end)
    return found


def compare(
    line: Elements,
    peer: Peer,
    start: Coordinates,
    turns: int,
    tolerance: float,
    controller: Controller,
) -> Comparison:
    """Compare as many of the particles as the peer takes: after `turns`, and element by element."""
    start = start[:, : peer.most_particles]
    job = _job(line, start, controller)
    job.track(turns)
    ours = coordinates_of(job.particle_sets[0].to_dict())
    theirs = peer.track(start, turns).coordinates
    survives = _is_alive(ours) & _is_alive(theirs)
    lost_in_one = _is_alive(ours) != _is_alive(theirs)
    sizes = _relative_differences(ours, theirs).tolist()

    # The particles that disagree most are the ones to follow.
    scale = np.abs(start).max(axis=-1, keepdims=True)
    misses = np.nan_to_num(np.abs(ours - theirs) / np.where(scale > 0, scale, 1)).max(axis=0)
    traced = start[:, np.lexsort((-misses, ~lost_in_one))[:_TRACED_COUNT]]
    return Comparison(
        count=start.shape[1],
        survivors=int(survives.sum()),
        lost_in_one=int(lost_in_one.sum()),
        differences=dict(zip(COORDINATES, sizes, strict=True)) if survives.any() else {},
        first_difference=_first_difference(_job(line, traced, controller), peer, traced, tolerance),
    )


def time_both(
    line: Elements, peer: Peer, start: Coordinates, controller: Controller
) -> tuple[float, float] | None:
    """Return our seconds per particle per turn and the peer's, or None if losses prevent it.

    This leaves the peer optimised, so it comes after any comparison.
    """
    peer.optimize()
    job = _job(line, start, controller)
    try:
        ours = time_job(job, seconds=_TIMING_SECONDS)
    except ArgumentError:
        return None
    # Xsuite and MAD-X spend no time on a lost particle, which would shorten their times.
    start = start[:, job.particle_sets[0].read("state") > 0][:, : peer.most_particles]
    turns = 1
    while start.size:
        end, seconds = peer.track(start, turns)
        if not _is_alive(end).all():
            start = start[:, _is_alive(end)]
        elif seconds < _TIMING_SECONDS / 2:
            turns *= 4
        else:
            return ours.seconds_per_particle_turn, seconds / (turns * start.shape[1])
    return None
