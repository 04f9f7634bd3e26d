"""MAD-X's TWISS, TRACK and PTC, and our own tracking in their coordinates."""

import contextlib
import importlib
import multiprocessing.managers
import os

import numpy as np
import pytest

import sixlane as sl

Madx = pytest.importorskip("cpymad.madx").Madx

MADX_COORDINATES = ("x", "px", "y", "py", "t", "pt")
PROTONS = "particle=proton, pc=1.2"
START = np.array([1e-4, 2e-5, -2e-4, 3e-5, 1e-3, 1e-4])
ALIGN = "ealign, dx=1e-4, dy=-2e-4, ds=3e-4, dtheta=2e-4, dphi=-1e-4, dpsi=3e-4"


class Modules(multiprocessing.managers.BaseManager):
    """Serves modules from a process of its own."""


Modules.register("load", importlib.import_module)


@contextlib.contextmanager
def fresh_madx(folder):
    """A fresh MAD-X. Loading it takes longer than most tests, so each gets a fork of one load."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["numpy", "cpymad.libmadx"])
    server = Modules(ctx=context)
    server.start(os.chdir, [folder])
    with server:
        yield Madx(libmadx=server.load("cpymad.libmadx"))


def build(madx, element, errors="", beam=PROTONS):
    """Import a sequence that holds the one element `e`."""
    madx.input(f"beam, {beam}; e: {element}; s: sequence, l=4; e, at=2; endsequence;")
    madx.input(f'use, sequence=s; select, flag=error, pattern="^e$"; {errors}')
    return sl.from_madx(madx)


def follow(line, start):
    """Track columns of MAD-X's coordinates through a line. Those of a lost particle end as NaN."""
    x, px, y, py, t, pt = np.reshape(start, (6, -1))
    beta0 = line.reference.beta0
    delta = np.sqrt(1 + 2 * pt / beta0 + pt**2) - 1
    beam = sl.Particles(line.reference, x=x, px=px, y=y, py=py, zeta=t * beta0, delta=delta)
    sl.TrackJob(line, beam).track()
    end = [beam.x, beam.px, beam.y, beam.py, beam.zeta / beta0, beam.ptau]
    return np.where(beam.state > 0, end, np.nan)


def track_in_madx(madx, starts):
    """Return the numbers, from 0, and the coordinates of the particles that survive TRACK."""
    with madx.batch():
        madx.input("track, onepass, onetable, aperture")
        for start in starts:
            madx.start(**dict(zip(MADX_COORDINATES, start, strict=False)))
        madx.input("run, turns=1, maxaper={1, 1, 1, 1, 1, 1}; endtrack")
    table = madx.table.trackone
    last = table.turn == 1
    return table.number[last].astype(int) - 1, np.array([table[c][last] for c in MADX_COORDINATES])


def track_in_ptc(madx, start):
    """Return a particle after one turn of PTC, with its exact model."""
    madx.input("""ptc_create_universe;
        ptc_create_layout, model=2, method=6, nst=10, exact, time=true; ptc_align""")
    madx.ptc_start(**dict(zip(MADX_COORDINATES, start, strict=True)))
    madx.input("ptc_track, icase=6, turns=1, onetable; ptc_track_end; ptc_end")
    return np.array([madx.table.trackone[name][-1] for name in MADX_COORDINATES])


def assert_matches_twiss(madx, line, orbit_limit=1e-10, matrix_limit=1e-6):
    """The limits are the size of the third-order terms, which TWISS leaves out."""
    start = dict(zip(MADX_COORDINATES, START, strict=True))
    table = madx.twiss(betx=1, bety=1, rmatrix=True, **start)
    orbit = [table[name][-1] for name in MADX_COORDINATES]
    np.testing.assert_allclose(follow(line, START)[:, 0], orbit, rtol=0, atol=orbit_limit)
    steps = 1e-6 * np.eye(6)
    matrix = (follow(line, START[:, None] + steps) - follow(line, START[:, None] - steps)) / 2e-6
    np.testing.assert_allclose(matrix, table.getmat("re", -1, 6, 6), rtol=0, atol=matrix_limit)


def assert_matches_track(madx, line, limit=1e-14):
    _, expected = track_in_madx(madx, [START])
    np.testing.assert_allclose(follow(line, START), expected, rtol=0, atol=limit)


def survivors(line, x, y, device="cpu"):
    beam = sl.Particles(line.reference, x=x, y=y)
    sl.TrackJob(line, beam, device).track()
    return beam.state > 0


def assert_same_attributes(line, expected):
    """Compare each number to 1e-14, of itself or, where it is a sum that cancels, of 1e-3."""
    assert line.describe().name.tolist() == expected.describe().name.tolist()
    for ours, theirs in zip(line, expected, strict=True):
        ours, theirs = ours.to_dict(), theirs.to_dict()  # noqa: PLW2901
        assert ours.keys() == theirs.keys()
        for key in (key for key in ours if not np.array_equal(ours[key], theirs[key])):
            message = f"{key} of {ours}"
            np.testing.assert_allclose(ours[key], theirs[key], 1e-14, 1e-17, err_msg=message)
