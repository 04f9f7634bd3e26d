"""Stands in for the track() of an Xsuite line."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._base._errors import ArgumentError, StructureError, UnsupportedError
from ..._base._optional import require
from ..._base._public import public
from ..._devices._controller import Controller, as_controller
from ..._lattice._elements import Place
from ..._lattice._wakes import BASES
from ..._particles._particles import Particles
from ..._particles._reference import SPEED_OF_LIGHT, Reference
from ..._tracking._job import TrackJob
from ._live import TrackedElements, line_of
from ._monitors import Observer, fill_monitor, find_monitors
from ._particles import LiveParticles, record


@public
class XsuiteTracker:
    """Tracks an `xtrack.Particles` in place, through an Xsuite line as it is at each call.

    Args:
        line: An `xtrack.Line`.
        device: A Controller, or a string that selects a device, such as "cpu" or "gpu".

    Attributes:
        record_last_track: The monitor of the last call, or None.
        record_multi_element_last_track: Likewise, the one of `multi_element_monitor_at`.
    """

    def __init__(self, line: Any, device: str | Controller = "cpu") -> None:
        self._xtrack = require("xtrack", "xsuite", "tracking Xsuite's particles")
        self._xobjects = require("xobjects", "xsuite", "tracking Xsuite's particles")
        self._controller = as_controller(device)
        self._import(line_of(line))
        self.record_last_track: Any = None
        self.record_multi_element_last_track: Any = None

    def _import(self, line: Any) -> None:
        if line.enable_time_dependent_vars and line.energy_program is not None:
            raise UnsupportedError(
                "Xsuite's particles follow an energy program by a clock of their own; "
                "track with from_xsuite() and a TrackJob, which follows it by at_turn"
            )
        self._elements = TrackedElements(line)
        self._kept: tuple[tuple[object, ...], TrackJob] | None = None

    def _job(self, particles: Any, live: LiveParticles, types: Any, *, frozen: bool) -> TrackJob:
        """Return a new job, or the last one if it holds the memory of wakes."""
        line, beam = self._elements, live.beam
        if not np.isin(types, list(BASES)).any():
            return TrackJob(line, beam, self._controller, freeze_longitudinal=frozen)
        key = (len(particles.state), beam.mass0, beam.q0, frozen)
        if self._kept is None or self._kept[0] != key:
            room = Particles(Reference(beam.mass0, beam.mass0, beam.q0), len(particles.state))
            self._kept = key, TrackJob(line, room, self._controller, freeze_longitudinal=frozen)
        job = self._kept[1]
        job.clear_records()
        live.move_into(job.particle_sets[0])
        return job

    def track(
        self,
        particles: Any,
        ele_start: Place = 0,
        ele_stop: Place | None = None,
        num_elements: int | None = None,
        num_turns: int | None = None,
        turn_by_turn_monitor: Any = None,
        *,
        freeze_longitudinal: bool = False,
        with_progress: bool = False,
        multi_element_monitor_at: Sequence[str] | str | None = None,
    ) -> None:
        """Track as `xtrack.Line.track` does. On Ctrl-C, the particles stop at the end of a turn."""
        if not isinstance(particles, self._xtrack.Particles):
            raise TypeError(f"expected an xtrack.Particles, not {particles!r:.60}")
        try:
            self._elements.refresh()
        except StructureError:
            self._import(self._elements._line)
        line = self._elements
        start = self._start(particles, ele_start)
        turns, last_stop = self._extent(start, ele_stop, num_elements, num_turns)
        monitor = self._monitor(particles, turn_by_turn_monitor, turns + (last_stop > 0))
        places = line.describe()
        positions = np.append(places.s, places.s[-1] + places.length[-1])
        observer = self._observer(particles, multi_element_monitor_at, turns + (last_stop > 0))
        monitors = find_monitors(line._line, places)
        if any(not isinstance(each._context, self._xobjects.ContextCpu) for each, _ in monitors):
            raise UnsupportedError("the line's monitors must be in a CPU context, to be filled")
        if follows_time := line._line.enable_time_dependent_vars:
            period = _check_clock(particles, line.reference.beta0, positions[-1])
        live = LiveParticles(particles, start, positions)
        # Xsuite turns spins whenever its kernel is built for radiation, as it is for spin alone.
        if line.radiation and any(live._read(f"spin_{axis}").any() for axis in "xyz"):
            raise UnsupportedError(
                "the particles have spins, which would stay as they are; set them to 0 to track "
                "the orbits alone"
            )
        job = self._job(particles, live, places.type, frozen=freeze_longitudinal)

        def sample(begin: int, end: int) -> None:
            if monitor is not None:
                live.write_back()
                record(particles, monitor)
            if observer is not None:
                for place in (each for each in observer.places if begin <= each < end):
                    job.track_range(end=place)
                    live.write_back()
                    observer.sample(particles, place)

        self.record_last_track = monitor
        self.record_multi_element_last_track = None if observer is None else observer.monitor
        particles.start_tracking_at_element = -1
        try:
            for step in [turns] if monitor is None and observer is None else [1] * turns:
                sample(start, len(line))
                job.track(step, progress=bool(with_progress))
                start = 0
            if last_stop > 0:
                sample(start, last_stop)
                job.track_range(end=last_stop)
        finally:
            live.write_back()
            for each, own_places in monitors:
                fill_monitor(each, own_places, job, live)
            particles.reorganize()
            _advance_clock(particles, live.turns_done(), positions[-1])
            # Xsuite leaves its line as it was on the last turn that began.
            if follows_time and (last_stop > 0 or live.turns_done()):
                line._line.vars["t_turn_s"] = particles.time_s - (last_stop == 0) * period

    def _start(self, particles: Any, ele_start: Place | None) -> int:
        start = self._elements._resolve(ele_start or 0, allow_end=True)
        if particles.start_tracking_at_element < 0:
            return start
        if start != 0:
            raise ArgumentError("both ele_start and particles.start_tracking_at_element are set")
        return int(particles.start_tracking_at_element)

    def _extent(
        self, start: int, ele_stop: Place | None, num_elements: int | None, num_turns: int | None
    ) -> tuple[int, int]:
        """Return how many times particles reach the line's end, and where they then stop."""
        count = len(self._elements)
        if count == 0:
            raise ArgumentError("the line has no elements")
        if num_elements is not None:
            if ele_stop is not None or num_turns is not None:
                raise ArgumentError("num_elements cannot be given with ele_stop or num_turns")
            if num_elements < 0:
                raise ArgumentError(f"num_elements is {num_elements}, but must not be negative")
            return divmod(start + num_elements, count)
        turns = 1 if num_turns is None else num_turns
        if turns < 1:
            raise ArgumentError(f"num_turns is {turns}, but must be at least 1")
        if ele_stop is None:
            return turns, 0
        stop = self._elements._resolve(ele_stop, allow_end=True)
        # A stop that is not ahead lies in the next turn.
        return divmod((turns - (stop > start)) * count + stop, count)

    def _observer(
        self, particles: Any, names: Sequence[str] | str | None, turns: int
    ) -> Observer | None:
        if names is None or len(names) == 0:
            return None
        kind = self._xtrack.MultiElementMonitor
        return Observer(kind, self._elements._line, names, particles, turns)

    def _monitor(self, particles: Any, wanted: Any, turns: int) -> Any:
        if wanted is None or wanted is False:
            return None
        monitor_class = self._xtrack.ParticlesMonitor
        if wanted is True:
            ids = particles.get_active_particle_id_range()
            return monitor_class(start_at_turn=0, stop_at_turn=turns, particle_id_range=ids)
        if isinstance(wanted, monitor_class) and not wanted.ebe_mode:
            return wanted
        raise UnsupportedError(
            "turn_by_turn_monitor must be True or a turn-by-turn ParticlesMonitor; "
            "TrackJob.trace() records element by element"
        )


def _check_clock(particles: Any, beta0: float, length: float) -> float:
    """Return the time of a turn. Our knobs take the time from at_turn, and Xsuite's from time_s."""
    period = float(length / (beta0 * SPEED_OF_LIGHT))
    alive = np.asarray(particles.state) > 0
    turns = np.asarray(particles.at_turn)[alive]
    if not (
        np.allclose(turns * period, particles.time_s, rtol=1e-9, atol=0)
        and np.allclose(np.asarray(particles.beta0)[alive], beta0, rtol=1e-12, atol=0)
    ):
        raise UnsupportedError(
            f"the line's knobs follow the time, which is at_turn times {period:.9g} s here, but "
            f"the particles have time_s = {particles.time_s:.9g} s, or another p0c than the line"
        )
    return period


def _advance_clock(particles: Any, turns: int, length: float) -> None:
    """Move the clock that Xsuite keeps for all particles, so that it can track on from here."""
    if turns > 0 and length > 0:
        period = length / (particles._xobject.beta0[0] * SPEED_OF_LIGHT)
        before = particles.reference_turns
        if math.isnan(before):
            before = particles.time_s / period
        particles.t_sim = period
        particles.time_s += turns * period
        particles.reference_turns = before + turns
