"""The resonances that cross a window of the tune plane."""

import math
from collections.abc import Iterator
from typing import NamedTuple

Interval = tuple[float, float]


class Resonance(NamedTuple):
    """The part of the line m qx + n qy = p that lies in the window."""

    m: int
    n: int
    p: int
    start: complex
    end: complex

    @property
    def order(self) -> int:
        """The order of the multipole that drives it most directly."""
        return abs(self.m) + abs(self.n)

    def equation(self) -> str:
        """Return the line's equation, for Matplotlib's mathematical text."""
        terms = (
            f"{'-' if factor < 0 else '+'}{abs(factor) if abs(factor) > 1 else ''}Q_{plane}"
            for factor, plane in ((self.m, "x"), (self.n, "y"))
            if factor
        )
        return f"${''.join(terms).removeprefix('+')}={self.p}$"


def _clip(m: int, n: int, p: int, qx: Interval, qy: Interval) -> Resonance:
    if n == 0:
        return Resonance(m, n, p, complex(p / m, qy[0]), complex(p / m, qy[1]))
    if m != 0:
        low, high = sorted((p - n * edge) / m for edge in qy)
        qx = max(low, qx[0]), min(high, qx[1])
    start, end = (complex(edge, (p - m * edge) / n) for edge in qx)
    return Resonance(m, n, p, start, end)


def resonances(qx: Interval, qy: Interval, order: int) -> Iterator[Resonance]:
    """Yield each line up to an order once, at its lowest."""
    for m in range(order + 1):
        for n in range(m - order if m else 1, order - m + 1):
            corners = [m * x + n * y for x in qx for y in qy]
            for p in range(math.floor(min(corners)) + 1, math.ceil(max(corners))):
                if math.gcd(m, n, p) == 1:
                    yield _clip(m, n, p, qx, qy)
