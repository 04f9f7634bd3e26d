"""Flattens the orbit of the example ring with SciPy, despite a monitor that reads wrong."""

from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

import sixlane as sl

MONITORS = [f"q{family}.{cell}" for cell in range(1, 13) for family in "fd"]
NOISE = 1e-5
MAX_KICK = 1e-3


def main() -> None:
    """Disturb the orbit, and correct it by plain least squares and by a robust loss."""
    ring = sl.Elements.load(Path(__file__).with_name("ring.json"))
    kicks = np.random.default_rng(1).normal(scale=1e-4, size=12)
    for cell, kick in enumerate(kicks, 1):
        ring[f"qf.{cell}"].knl[0] = kick
    print(f"Before: {1e6 * ring.twiss().x.std():.1f} um rms")

    # The goal is the orbit at which a monitor reads 0. Residuals are in units of the tolerance.
    offsets = dict.fromkeys(MONITORS, 0.0) | {"qf.5": 2e-3}
    targets = [f"x@{name}={offset},tol={NOISE}" for name, offset in offsets.items()]
    match = sl.Match(ring, {"sf.*.hkick": (-MAX_KICK, MAX_KICK)}, targets)
    now = match.evaluate()
    bounds = (now.minimum, now.maximum)
    for loss in ("linear", "cauchy"):
        found = least_squares(match.residuals, now.start, match.jacobian, bounds, loss=loss)
        match.apply(found.x)
        print(f"With the {loss} loss: {1e6 * ring.twiss().x.std():.1f} um rms")


if __name__ == "__main__":
    main()
