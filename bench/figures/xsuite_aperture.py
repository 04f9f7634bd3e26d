"""Xsuite's side of the dynamic aperture. It runs in a process of its own."""

import multiprocessing
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .xsuite_line import load_in_folder

# With several shares for each core, no core idles when its particles are lost.
_SHARES_PER_CORE = 8

# The forked workers inherit the line and the beam from here, since a compiled line has no pickle.
_inherited: dict[str, Any] = {}


def _track_share(turns: int, shares: NDArray[np.int64], share: int) -> tuple[Any, Any]:
    """Return the ids of one share of the particles, and the turns that they survive."""
    part = _inherited["beam"].filter(shares == share)
    _inherited["line"].track(part, num_turns=turns)
    return part.particle_id, part.at_turn


def find_apertures(
    lattice: Path,
    folder: str,
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    nemitt: float,
    turns: int,
    cores: int,
) -> tuple[float, list[int]]:
    """Return the seconds of tracking, and for each row of the grid the steps before its first loss.

    `x` and `y` are the amplitudes in sigmas, with a row for each angle.
    """
    line, _ = load_in_folder(lattice, folder)
    line.build_tracker()
    beam = line.build_particles(
        x_norm=x.ravel(), y_norm=y.ravel(), nemitt_x=nemitt, nemitt_y=nemitt
    )
    line.optimize_for_tracking(verbose=False)
    _inherited.update(line=line, beam=beam)

    share_count = min(_SHARES_PER_CORE * cores, x.size)
    shares = np.random.default_rng(0).permutation(x.size) % share_count
    track = partial(_track_share, turns, shares)
    survived = np.empty(x.size, np.int64)
    start = time.perf_counter()
    with multiprocessing.get_context("fork").Pool(cores) as pool:
        for ids, turns_survived in pool.imap_unordered(track, range(share_count)):
            survived[ids] = turns_survived
    seconds = time.perf_counter() - start
    is_stable = survived.reshape(x.shape) >= turns
    return seconds, is_stable.cumprod(axis=1).sum(axis=1).tolist()
