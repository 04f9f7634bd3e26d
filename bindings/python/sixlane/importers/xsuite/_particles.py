"""Moves particles between an `xtrack.Particles` and one of our sets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import UnsupportedError
from ..._ffi._table import Table
from ..._particles._particles import Particles, State
from ..._particles._reference import Reference
from .._common._peer import COORDINATES

_TRACKED = (*COORDINATES, "p0c", "state", "at_turn")
_CONSTANT = ("charge_ratio", "weight", "particle_id")
_SPARE_IDS = 2**61  # No monitor records ids from here on.
_DERIVED = ("pzeta", "rpp", "rvv", "beta0", "gamma0")


class LiveParticles:
    """A copy of the live particles of an `xtrack.Particles`, to track from the element `start`.

    Args:
        particles: Xsuite's particles, which must not be reordered meanwhile.
        start: The index of the element that they are about to enter.
        positions: The s of each element's entrance, and of the line's end.

    Attributes:
        beam: Our copy of them.
    """

    def __init__(self, particles: Any, start: int, positions: NDArray[np.float64]) -> None:
        if not isinstance(particles.x, np.ndarray):
            raise UnsupportedError("Xsuite's particles must be in a CPU context; move() them first")
        self._particles, self._positions = particles, positions
        self._indices = np.flatnonzero(np.asarray(particles.state) > 0)
        fields: dict[str, Any] = {field: self._read(field) for field in (*_TRACKED, *_CONSTANT)}
        # Xsuite keeps chi instead, which says nothing of a neutral particle's mass.
        chi = self._read("chi")
        mass_ratio = np.divide(fields["charge_ratio"], chi, out=np.ones_like(chi), where=chi != 0)
        mass0 = float(particles.mass0)
        # Each particle has its own p0c.
        self._species = species = Reference(mass0, mass0, float(particles.q0))
        self.beam = Particles(species, **fields, mass_ratio=mass_ratio, at_element=start)
        self._first_turn = fields["at_turn"]
        self._first_s_offset = self._read("s") - positions[start]

    def _read(self, field: str) -> NDArray[Any]:
        return np.asarray(getattr(self._particles, field))[self._indices]

    def _tracked(self, field: str) -> NDArray[Any]:
        return self.beam.read(field)[: self._indices.size]

    def move_into(self, beam: Particles) -> None:
        """Make the first particles of a set that is large enough our copy. Its others are lost."""
        spare = len(beam) - self._indices.size
        blank = Particles(self._species, spare, state=State.APERTURE)
        blank["particle_id"] = _SPARE_IDS + np.arange(spare)
        for field in (*_TRACKED, *_CONSTANT, "mass_ratio", "at_element"):
            beam[field] = np.concatenate([self._tracked(field), blank.read(field)])
        self.beam = beam

    def _write(self, field: str, values: NDArray[Any]) -> None:
        # The private names reach the arrays without the setters that recompute other fields.
        stored = self._particles._rename.get(field, field)
        np.asarray(getattr(self._particles, stored))[self._indices] = values

    def turns_done(self) -> int:
        """Return the most turns that any particle has finished."""
        return int((self._tracked("at_turn") - self._first_turn).max(initial=0))

    def complete_samples(self, record: Table, place: int) -> dict[str, NDArray[Any]]:
        """Return all that Xsuite stores of a particle, for each sample that a record holds."""
        taken = record.state > 0
        ids = self._read("particle_id")
        order = np.argsort(ids)
        sampled = np.broadcast_to(record.particle_id, taken.shape)[taken]
        origins = order[np.searchsorted(ids, sampled, sorter=order)]
        fields = {name: self._read(name)[origins] for _, name in self._particles.per_particle_vars}
        tracked: dict[str, Any] = {name: record[name][taken] for name in _TRACKED}
        samples = Particles(self._species, **tracked)
        fields |= tracked | {name: samples.read(name) for name in _DERIVED}
        on_first_turn = fields["at_turn"] == self._first_turn[origins]
        fields["s"] = self._positions[place] + on_first_turn * self._first_s_offset[origins]
        fields["at_element"] = np.full(origins.size, place)
        return {self._particles._rename.get(name, name): each for name, each in fields.items()}

    def write_back(self) -> None:
        """Bring Xsuite's particles up to date, each at the index that it came from."""
        for field in (*_TRACKED, *_DERIVED, "at_element"):
            self._write(field, self._tracked(field))
        # The global limit is met at an element's exit, and every other loss at its entrance.
        place = self._tracked("at_element") + (self._tracked("state") == State.GLOBAL_LIMIT)
        on_first_turn = self._tracked("at_turn") == self._first_turn
        self._write("s", self._positions[place] + on_first_turn * self._first_s_offset)


def record(particles: Any, monitor: Any) -> None:
    """Put the live particles into an `xtrack.ParticlesMonitor`, as it takes a sample itself."""
    ids = np.asarray(particles.particle_id) - monitor.part_id_start
    turns = np.asarray(particles.at_turn) - monitor.start_at_turn
    id_count = monitor.part_id_end - monitor.part_id_start
    turn_count = monitor.stop_at_turn - monitor.start_at_turn
    repetitions = np.zeros_like(turns)
    if monitor.n_repetitions > 1:
        repetitions, turns = np.divmod(turns, monitor.repetition_period)
    index, shape = (repetitions, ids, turns), (monitor.n_repetitions, id_count, turn_count)
    wanted = np.asarray(particles.state) > 0
    for values, size in zip(index, shape, strict=True):
        wanted &= (values >= 0) & (values < size)
    cells = ((repetitions * id_count + ids) * turn_count + turns)[wanted]
    for _, name in particles.per_particle_vars:
        field = particles._rename.get(name, name)
        values = np.asarray(getattr(particles, field))[: wanted.size]
        np.asarray(getattr(monitor.data, field))[cells] = values[wanted]
