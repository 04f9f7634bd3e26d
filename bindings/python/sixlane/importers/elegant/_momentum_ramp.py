"""The course of the reference under a RAMPP."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._particles._reference import SPEED_OF_LIGHT, Reference

Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Ramp:
    """The reference on some turns of a RAMPP. After the last of them, its momentum is constant.

    Attributes:
        position: The s of the RAMPP.
        turns: Those turns, from 0.
        times: The times at which the reference then passes the RAMPP, since it first did.
        momenta: The p0c that it is given there.
        slowness: The time that it then takes for a metre.
    """

    position: float
    turns: Reals
    times: Reals
    momenta: Reals
    slowness: Reals

    def arrivals(self, position: float, first: Reference) -> Reals:
        """Return the times at which the reference passes a place, since it first did."""
        slowness = self.slowness
        if position < self.position:
            slowness = np.interp(self.turns - 1, self.turns, slowness)
            slowness[0] = 1 / (first.beta0 * SPEED_OF_LIGHT)
        return np.asarray(self.times + (position - self.position) * (slowness - slowness[0]))
