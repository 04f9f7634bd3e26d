"""Tracks in MAD-X, for comparison: with TRACK, or where that cannot, with the orbit of TWISS."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import UnsupportedError
from ..._lattice._element import Element
from ..._lattice._elements import Elements
from .._common._peer import Coordinates, Peer, Trace, Tracked
from ._orbit_kicks import LENSES
from ._sequence import Imported, Span
from ._session import Session
from ._variables import has_stopped

_COLUMNS = ("x", "px", "y", "py", "t", "pt")
_MOST_OBSERVED = 32  # Observing every node of a large ring would take MAD-X many minutes.


class _MadxPeer(Peer):
    def __init__(self, session: Session, name: str, imported: Imported) -> None:
        self._session, self._sequence, self._spans = session, name, imported.spans
        self._beta0 = imported.elements.reference.beta0
        self._damping = ", damp" if imported.elements.radiation else ""
        if has_stopped(session.madx):
            raise UnsupportedError(
                "the job stops MAD-X, which then cannot track; take out its STOP"
            )
        session.change_folder(session.scratch)  # Its commands write files unasked.
        session.run(f"set, sequence={name}")

    def _initial(self, particle: NDArray[np.float64]) -> str:
        """Return our coordinates as the attributes of a command."""
        *transverse, zeta, delta = particle.tolist()
        # This form of sqrt((1 + delta)^2 + 1/beta0^2 - 1) - 1/beta0 does not cancel.
        rise, inverse = delta * (2 + delta), 1 / self._beta0
        values = (*transverse, zeta * inverse, rise / ((rise + inverse**2) ** 0.5 + inverse))
        return ", ".join(f"{key}={value!r}" for key, value in zip(_COLUMNS, values, strict=True))

    def _coordinates(self, table: Mapping[str, Any]) -> Coordinates:
        """Return the rows of a table in our coordinates."""
        *transverse, t, pt = (table[column] for column in _COLUMNS)
        rise = pt * (pt + 2 / self._beta0)
        return np.array([*transverse, t * self._beta0, rise / (np.sqrt(1 + rise) + 1)])


class _TrackPeer(_MadxPeer):
    tolerance = 1e-5
    most_particles = 256

    def _run(
        self, start: Coordinates, turns: int, observed: Sequence[Span] = ()
    ) -> tuple[Any, float]:
        run = self._session.run
        run(f"track, onepass, onetable, aperture{self._damping}")
        for particle in start.T:
            run(f"start, {self._initial(particle)}")
        for span in observed:
            if span is not self._spans[-1]:  # The end has a row anyway.
                run(f"observe, place={span.name}[{span.occurrence}]")
        began = time.perf_counter()
        run(f"run, turns={turns}, ffile={turns}, maxaper={{1, 1e10, 1, 1e10, 1e10, 1e10}}")
        seconds = time.perf_counter() - began
        run("endtrack")
        return self._session.madx.table.trackone, seconds

    def track(self, start: Coordinates, turns: int) -> Tracked:
        table, seconds = self._run(start, turns)
        end, last = np.full_like(start, np.nan), table["turn"] == turns
        end[:, table["number"][last].astype(int) - 1] = self._coordinates(table)[:, last]
        return Tracked(end, seconds)

    def trace(self, start: Coordinates) -> Trace:
        return self._sample(start, self._spans[1:])

    def trace_between(self, start: Coordinates, begin: int, end: int) -> Trace | None:
        spans = [span for span in self._spans[1:] if begin < span.end <= end]
        return self._sample(start, spans) if len(spans) > 1 else None

    def _sample(self, start: Coordinates, spans: Sequence[Span]) -> Trace:
        """Sample after some of these nodes, evenly spread, and after the last."""
        observed = spans[:: -math.ceil(len(spans) / _MOST_OBSERVED)][::-1]
        table, _ = self._run(start, 1, observed)
        coordinates = self._coordinates(table)
        samples = np.full((len(observed), *start.shape), np.nan)
        for index in range(start.shape[1]):
            # A particle has a row at the start, and one at each point that it reaches.
            rows = coordinates[:, table["number"] == index + 1].T[1 : len(observed) + 1]
            samples[: len(rows), :, index] = rows
        return Trace(np.array([span.end for span in observed]), samples)


class _TwissPeer(_MadxPeer):
    tolerance = 1e-4
    most_particles = 8
    scale = 0.03

    def known_difference(self, element: Element) -> str | None:
        """Name the errors that TWISS leaves out."""
        if type(element).__name__ in ("Bend", "RBend") and np.any(element.ksl):
            return "TWISS leaves out a thick bend's skew field errors (dks, dksr), and we keep them"
        return None

    def _follow(self, particle: NDArray[np.float64]) -> tuple[Coordinates, float]:
        """Return a particle after each node, and the time that it took."""
        began = time.perf_counter()
        self._session.run(
            f"twiss, sequence={self._sequence}, betx=1, bety=1, {self._initial(particle)}"
        )
        seconds = time.perf_counter() - began
        return self._coordinates(self._session.madx.table.twiss), seconds

    def track(self, start: Coordinates, turns: int) -> Tracked:
        end, total = start.copy(), 0.0
        for particle in end.T:
            for _ in range(turns):
                orbit, seconds = self._follow(particle)
                particle[:] = orbit[:, -1]
                total += seconds
        return Tracked(end, total)

    def trace(self, start: Coordinates) -> Trace:
        orbits = np.array([self._follow(particle)[0] for particle in start.T])
        return Trace(np.array([span.end for span in self._spans]), orbits.transpose(2, 1, 0))


def _restore_orbit_kicks(session: Session, line: Elements) -> bool:
    """Without bborbit, TWISS would kick no particle and TRACK would subtract a stale kick."""
    lenses = [each for each in line if type(each).__name__ in LENSES]
    if not lenses or session.madx.options.bborbit:
        return False
    session.run("option, bborbit")
    for lens in lenses:
        lens.post_subtract_px = lens.post_subtract_py = 0.0
    return True


def _make_paraxial(line: Elements) -> bool:
    """Give the thick quadrupoles the map of TRACK. Return whether there were any."""
    quadrupoles = [each for each in line if type(each).__name__ == "Quadrupole"]
    for quadrupole in quadrupoles:
        quadrupole.model = "mat-kick-mat"
    return bool(quadrupoles)


def _freeze(line: Elements) -> bool:
    """Switch off what follows the turn, which TWISS lacks. Return whether there was any."""
    found = False
    for element in line:
        if type(element).__name__ == "ACDipole":
            element.volt, found = 0.0, True
        elif type(element).__name__ == "Drive":
            element.weights, found = [0.0], True
    return found


def set_knobs(session: Session, line: Elements, names: Sequence[str]) -> None:
    """Give MAD-X's variables the values that these knobs have in our line."""
    variables = set(session.madx.globals)
    for name in names:
        if name.lower() not in variables:
            raise UnsupportedError(
                f"{name} is not one of MAD-X's variables, so MAD-X cannot be given its value; "
                "set it in the file"
            )
        session.run(f"{name.lower()} = {line.vars[name]!r}")


def make_peer(session: Session, name: str, imported: Imported) -> Peer:
    """Return the better of the two ways to track a sequence, and fit our line to it."""
    obstacle = next((span for span in imported.spans if span.is_beyond_track), None)
    peer = (_TrackPeer if obstacle is None else _TwissPeer)(session, name, imported)
    method = "TRACK" if obstacle is None else f"TWISS, as TRACK cannot take {obstacle.name}"
    if _restore_orbit_kicks(session, imported.elements):
        method += "; both with bborbit"
    if obstacle is None and _make_paraxial(imported.elements):
        method += "; both with paraxial quadrupoles"
    if obstacle is not None and _freeze(imported.elements):
        method += "; both without what follows the turn"
    peer.name = f"MAD-X {session.madx.version.release} ({method})"
    return peer
