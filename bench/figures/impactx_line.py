"""A line in ImpactX. This runs in a process of its own, whose signals and streams AMReX takes."""

import functools
import os
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .timing import stopwatch

Description = Sequence[tuple[str, dict[str, float]]]
"""The class and the arguments of each element."""

# Its coordinates are x, px, y, py, -zeta / beta0 and -ptau.
_COLUMNS = ("position_x", "momentum_x", "position_y", "momentum_y", "position_t", "momentum_t")


@functools.cache
def _simulation() -> Any:
    os.environ["OMP_NUM_THREADS"] = "1"
    import impactx  # noqa: PLC0415 (only this process needs it)

    simulation = impactx.ImpactX()
    simulation.verbose = 0
    simulation.tiny_profiler = False
    simulation.space_charge = False
    simulation.diagnostics = False
    simulation.slice_step_diagnostics = False
    simulation.init_grids()
    return simulation


def prepare(line: Description, mass: float, energy: float, start: NDArray[np.float64]) -> str:
    """Set up a line and a beam of unit charges, and return the release. Energies are in eV."""
    simulation = _simulation()
    from impactx import elements  # noqa: PLC0415

    reference = simulation.beam.ref
    reference.set_charge_qe(1).set_mass_MeV(mass / 1e6).set_kin_energy_MeV((energy - mass) / 1e6)
    x, px, y, py, t, pt = start
    simulation.beam.add_n_particles(x, y, t, px, py, pt, 1 / mass, bunch_charge=0.0)
    simulation.lattice.extend([getattr(elements, kind)(**arguments) for kind, arguments in line])
    return version("impactx-noacc")


def time_passes(passes: int) -> float:
    """Track through the line so many times, and return the seconds."""
    simulation = _simulation()
    simulation.periods = passes
    return stopwatch(simulation.track_particles)


def coordinates() -> NDArray[np.float64]:
    """Return a row for each coordinate, of the particles that are left."""
    return np.array(_simulation().beam.to_df(local=True)[list(_COLUMNS)].T)


def finish() -> None:
    """Shut AMReX down, which must come before the process ends."""
    _simulation().finalize()
