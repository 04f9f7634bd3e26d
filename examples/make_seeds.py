"""Saves error seeds of the example ring in a folder: copies with random multipoles in the bends."""

import sys
from pathlib import Path

import numpy as np

import sixlane as sl

SEEDS = 5
# The rms integrated errors of a bend, normal and skew, from the sextupole up to the decapole.
ERRORS = np.array([0, 0, 0.01, 0.3, 20.0])


def with_errors(ring: sl.Elements, seed: int) -> sl.Elements:
    """Return a copy of the ring with one seed's errors."""
    random = np.random.default_rng(seed)
    variant = ring.copy()
    for element in variant:
        if isinstance(element, sl.Multipole) and element.hxl:
            element.knl = [element.hxl, *random.normal(0, ERRORS[1:])]
            element.ksl = random.normal(0, ERRORS)
    return variant


def main() -> None:
    """Save them in the folder that the argument names, or in this one."""
    folder = Path(*sys.argv[1:2])
    folder.mkdir(parents=True, exist_ok=True)
    ring = sl.Elements.load(Path(__file__).with_name("ring.json"))
    for seed in range(1, SEEDS + 1):
        with_errors(ring, seed).save(folder / f"seed{seed}.json")


if __name__ == "__main__":
    main()
