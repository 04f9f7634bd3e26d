"""Tracks in pyAT, for comparison."""

import time
import warnings
from typing import Any

import numpy as np

from .._common._peer import Coordinates, Peer, Trace, Tracked
from ._coordinates import from_at, to_at
from ._files import import_pyat


def _mended_detuning(element: Any, periods: int) -> Any:
    """Return a DeltaQ whose series pyAT does not read past, and that adds the path of one cell."""
    mended = element.copy()
    for name in ("ChromX", "ChromY"):
        setattr(mended, name, np.append(getattr(element, name), 0.0))
    if hasattr(element, "Alphac"):
        mended.Alphac = np.append(element.Alphac, 0.0) / periods
    return mended


class PyatPeer(Peer):
    """An `at.Lattice`, repeated so many times."""

    tolerance = 1e-8
    most_particles = 256

    def __init__(self, ring: Any, periods: int = 1) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It objects to a part of a ring.
            self._ring = ring.repeat(periods, copy_elements=False)
        for index, element in enumerate(self._ring):
            if element.PassMethod in ("DeltaQPass", "DeltaQRadPass"):
                self._ring[index] = _mended_detuning(element, periods)
        self.name = f"pyAT {import_pyat().__version__}"
        self.track(np.zeros((6, 1)), 1)  # Loads the integrators.

    def track(self, start: Coordinates, turns: int) -> Tracked:
        """Track for whole turns."""
        vectors = to_at(start)
        began = time.perf_counter()
        self._ring.track(vectors, turns, refpts=None, in_place=True, omp_num_threads=1)
        seconds = time.perf_counter() - began
        return Tracked(from_at(vectors), seconds)

    def trace(self, start: Coordinates) -> Trace:
        """Sample at every element."""
        places = np.arange(len(self._ring) + 1)
        samples, *_ = self._ring.track(to_at(start), refpts=places)
        return Trace(places, from_at(samples[..., 0].transpose(2, 0, 1)))
