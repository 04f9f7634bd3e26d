"""Stands in for the track() of an Xsuite line."""

import math
from typing import Any

import numpy as np

from ..._base._errors import ArgumentError, StructureError, UnsupportedError
from ..._base._optional import require
from ..._base._public import public
from ..._devices._controller import Controller, as_controller
from ..._lattice._elements import Place
from ..._particles._reference import SPEED_OF_LIGHT
from ..._tracking._job import TrackJob
from ._live import XsuiteElements, from_xsuite
from ._particles import LiveParticles, record


@public
class XsuiteTracker:
    """Tracks an `xtrack.Particles` in place, through an Xsuite line as it is at each call.

    Args:
        line: An `xtrack.Line`.
        device: A Controller, or a string that selects a device, such as "cpu" or "gpu".

    Attributes:
        record_last_track: The monitor of the last call, or None.
    """

    def __init__(self, line: Any, device: str | Controller = "cpu") -> None:
        self._xtrack = require("xtrack", "xsuite", "tracking Xsuite's particles")
        self._controller = as_controller(device)
        self._adopt(from_xsuite(line))
        self.record_last_track: Any = None

    def _adopt(self, elements: XsuiteElements) -> None:
        if elements._line.enable_time_dependent_vars:
            raise UnsupportedError(
                "Xsuite's particles follow an energy program by a clock of their own; "
                "track with from_xsuite() and a TrackJob, which follows it by at_turn"
            )
        places = elements.describe()
        if monitors := places.name[places.type == "ParticlesMonitor"].tolist():
            raise UnsupportedError(
                f"the monitors in the line would stay empty: {', '.join(monitors)}; "
                "track with from_xsuite() and a TrackJob, and read its record()"
            )
        self._elements = elements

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
    ) -> None:
        """Track as `xtrack.Line.track` does. On Ctrl-C, the particles stop at the end of a turn."""
        if not isinstance(particles, self._xtrack.Particles):
            raise TypeError(f"expected an xtrack.Particles, not {particles!r:.60}")
        try:
            self._elements.refresh()
        except StructureError:
            self._adopt(from_xsuite(self._elements._line))
        line = self._elements
        start = self._start(particles, ele_start)
        turns, last_stop = self._extent(start, ele_stop, num_elements, num_turns)
        monitor = self._monitor(particles, turn_by_turn_monitor, turns + (last_stop > 0))
        places = line.describe()
        positions = np.append(places.s, places.s[-1] + places.length[-1])
        live = LiveParticles(particles, start, positions)
        # Xsuite turns spins whenever its kernel is built for radiation, as it is for spin alone.
        if line.radiation and any(live._read(f"spin_{axis}").any() for axis in "xyz"):
            raise UnsupportedError(
                "the particles have spins, which would stay as they are; set them to 0 to track "
                "the orbits alone"
            )
        job = TrackJob(line, live.beam, self._controller, freeze_longitudinal=freeze_longitudinal)

        def sample() -> None:
            if monitor is not None:
                live.write_back()
                record(particles, monitor)

        self.record_last_track = monitor
        particles.start_tracking_at_element = -1
        try:
            for step in [turns] if monitor is None else [1] * turns:
                sample()
                job.track(step, progress=bool(with_progress))
            if last_stop > 0:
                sample()
                job.track_range(end=last_stop)
        finally:
            live.write_back()
            particles.reorganize()
            _advance_clock(particles, live.turns_done(), positions[-1])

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
