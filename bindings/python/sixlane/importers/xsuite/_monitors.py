"""Fills Xsuite's monitors with what a job has recorded, as Xsuite's own tracking would."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import NotFoundError
from ..._ffi._table import Table
from ..._tracking._job import TrackJob
from .._common._peer import COORDINATES
from ._particles import LiveParticles

_LOCATED = (*COORDINATES, "s")  # The third axis of a MultiElementMonitor's data.


class _Passage(NamedTuple):
    """The record of a monitor at one of its places."""

    place: int
    record: Table


def _view(monitor: Any, name: str) -> NDArray[Any]:
    array = getattr(monitor.data, name)
    return np.asarray(array.to_nplike() if hasattr(array, "to_nplike") else array)


def _add(sums: NDArray[np.float64], more: NDArray[np.float64]) -> None:
    # Xsuite keeps the length of a record when the monitor's turns are changed.
    count = min(sums.size, more.size)
    sums[:count] += more.ravel()[:count]


def _fill_timed(monitor: Any, passages: list[_Passage], _live: LiveParticles) -> None:
    ours = {"counts_x": "x_intensity", "counts_y": "y_intensity"}
    for _, record in passages:
        for name in monitor.properties:
            _add(_view(monitor, name), record[ours.get(name, name)])


def _fill_statistics(monitor: Any, passages: list[_Passage], _live: LiveParticles) -> None:
    for _, record in passages:
        for name in set(monitor._RAW_FIELDS) & set(record):
            _add(_view(monitor, name), record[name])
        profiles = monitor._profile_data
        ends = [*profiles.offsets, len(profiles.counts)]
        for number, name in enumerate(monitor.profile_coordinates):
            _add(profiles.counts[ends[number] : ends[number + 1]], record[f"profile_{name}"])
        weights = record.num_particles
        reached = weights.any(axis=tuple(range(1, weights.ndim)))
        touched = monitor.touched_records.value
        touched[np.flatnonzero(reached[: len(touched)])] = 1


def _fill_last_turns(monitor: Any, passages: list[_Passage], _live: LiveParticles) -> None:
    def joined(name: str) -> NDArray[Any]:
        parts = (np.broadcast_to(each[name], each.x.shape)[each.state > 0] for _, each in passages)
        return np.concatenate(list(parts))

    # Where an index repeats, NumPy keeps the last value, which is then the latest sample.
    order = np.argsort(joined("at_turn"), kind="stable")
    particles = joined("particle_id")[order] - monitor.particle_id_start
    offsets = joined("at_turn")[order] // monitor.every_n_turns % monitor.n_last_turns
    _view(monitor, "lost_at_offset")[particles] = offsets
    for name in monitor.properties:
        _view(monitor, name)[particles * monitor.n_last_turns + offsets] = joined(name)[order]


def _fill_locations(monitor: Any, passages: list[_Passage], _live: LiveParticles) -> None:
    record = passages[0].record  # It holds all places.
    turns, particles, locations = np.nonzero(~np.isnan(record.x))
    for number, name in enumerate(_LOCATED):
        monitor.data[turns, particles, number, locations] = record[name][~np.isnan(record.x)]


def _fill_particles(monitor: Any, passages: list[_Passage], live: LiveParticles) -> None:
    window = monitor.stop_at_turn - monitor.start_at_turn
    for place, record in passages:
        rows, columns = np.nonzero(record.state > 0)
        if rows.size > 0:
            cells = (rows // window * record.particle_id.size + columns) * window + rows % window
            for name, values in live.complete_samples(record, place).items():
                _view(monitor, name)[cells] = values


_FILLERS: dict[str, Callable[[Any, list[_Passage], LiveParticles], None]] = {
    "BeamPositionMonitor": _fill_timed,
    "BeamSizeMonitor": _fill_timed,
    "BeamProfileMonitor": _fill_timed,
    "BeamStatsMonitor": _fill_statistics,
    "LastTurnsMonitor": _fill_last_turns,
    "MultiElementMonitor": _fill_locations,
    "ParticlesMonitor": _fill_particles,
}


def find_monitors(line: Any, places: Table) -> list[tuple[Any, list[int]]]:
    """Return each monitor of an Xsuite line with its places. `places` describes our copy."""
    found: dict[str, list[int]] = defaultdict(list)
    for place in np.flatnonzero(np.isin(places.type, [*_FILLERS, "Replica"])).tolist():
        name = line.element_names[place]
        while type(line._element_dict[name]).__name__ == "Replica":
            name = line._element_dict[name].parent_name
        if type(line._element_dict[name]).__name__ in _FILLERS:
            found[name].append(place)
    return [(line._element_dict[name], own) for name, own in found.items()]


def fill_monitor(monitor: Any, places: list[int], job: TrackJob, live: LiveParticles) -> None:
    """Add what a job has recorded at a monitor's places to what the monitor holds."""
    passages = [_Passage(place, job.record(place)) for place in places]
    _FILLERS[type(monitor).__name__](monitor, passages, live)


class Observer:
    """Samples particles at the entrances of some elements, for `multi_element_monitor_at`.

    Attributes:
        places: Those of the elements, in the line's order.
        monitor: The `xtrack.MultiElementMonitor` that gets the samples.
    """

    def __init__(
        self, monitor_class: Any, line: Any, names: Sequence[str] | str, particles: Any, turns: int
    ) -> None:
        known = {name: place for place, name in enumerate(line.get_table().name[:-1])}
        if isinstance(names, str):
            names = list(known) if names == "_all_" else [names]
        if missing := [name for name in names if name not in known]:
            raise NotFoundError(f"the line has no element {', '.join(missing)}")
        mapping = np.full(len(known) + 1, -1)
        mapping[[known[name] for name in names]] = np.arange(len(names))
        first, end = particles.get_active_particle_id_range()
        shape = (turns, end - first, len(_LOCATED), len(names))
        self.places: list[int] = np.flatnonzero(mapping >= 0).tolist()
        self.monitor = monitor_class(0, turns, first, end, mapping, np.zeros(shape), list(names))

    def sample(self, particles: Any, place: int) -> None:
        """Record the live ones of Xsuite's particles, which stand at a place."""
        monitor = self.monitor
        turns = np.asarray(particles.at_turn)
        wanted = (np.asarray(particles.state) > 0) & (turns < monitor.stop_at_turn)
        ids = np.asarray(particles.particle_id)[wanted] - monitor.part_id_start
        location = monitor.at_element_mapping[place]
        for number, name in enumerate(_LOCATED):
            values = np.asarray(getattr(particles, name))[wanted]
            monitor.data[turns[wanted], ids, number, location] = values
