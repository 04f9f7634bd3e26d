"""The interface through which `sixlane compare` tracks in another code."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._lattice._element import Element

COORDINATES = ("x", "px", "y", "py", "zeta", "delta")

Coordinates = NDArray[np.float64]
"""An array whose last two axes are COORDINATES and particles. A lost particle's are NaN."""


class Tracked(NamedTuple):
    """Particles after whole turns, and the time of the tracking alone."""

    coordinates: Coordinates
    seconds: float


class Trace(NamedTuple):
    """Particles at some places of our line, on entering each. Its length stands for its end."""

    places: NDArray[np.int64]
    coordinates: Coordinates


class Peer(ABC):
    """The code that a lattice came from, ready to track on one core, in our coordinates.

    Attributes:
        name: The code, its release, and how it tracks.
        tolerance: The relative difference that its rounding and its models account for.
        most_particles: The number of particles that it tracks in a reasonable time.
        scale: The factor on the amplitudes of sample particles, for a code of a low order.
    """

    name: str
    tolerance: float
    most_particles: int
    scale: float = 1.0

    @abstractmethod
    def track(self, start: Coordinates, turns: int) -> Tracked:
        """Track particles of the reference species for whole turns."""

    @abstractmethod
    def trace(self, start: Coordinates) -> Trace:
        """Track them for one turn, and sample them after each of the code's own elements."""

    def trace_between(self, start: Coordinates, begin: int, end: int) -> Trace | None:
        """Sample more closely after the place `begin`, up to `end`, or return None if it cannot.

        Only a code whose `trace` leaves out elements, because samples are slow, needs this.
        """
        return None

    def known_difference(self, element: Element) -> str | None:
        """Return what the code is known to leave out of one of our elements, if anything."""
        return None

    def optimize(self) -> None:  # noqa: B027 (most codes have nothing to do)
        """Apply the code's own optimisations, before it is timed. Traces may then be wrong."""
