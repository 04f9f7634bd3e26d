"""Lines and comparisons that the tests of surveys, reversal and slices share."""

import numpy as np

import sixlane as sl
from random_elements import Maker
from support import COORDINATES, random_coordinates

REFERENCE = sl.Reference(p0c=2e9)
START = np.array(list(random_coordinates(8, x=2e-3, y=2e-3).values()))
BACKWARDS = np.c_[[1, -1, 1, -1, -1, 1]]


def line_of(*elements):
    return sl.Elements(elements, reference=REFERENCE)


def random_line(kinds, seed, **changes):
    maker = Maker(seed)
    return line_of(*(getattr(sl, kind)(**maker.element(kind) | changes) for kind in kinds))


def fodo():
    """A ring of eight cells that share their elements."""
    drift = sl.Drift(name="d", length=0.5)
    bend = sl.Bend(name="mb", length=2, angle=np.pi / 8, edge_entry_angle=0.1)
    focusing = sl.Quadrupole(name="mq.f", length=0.4, k1=0.9)
    defocusing = sl.Quadrupole(name="mq.d", length=0.4, k1=-0.9)
    sextupole = sl.Sextupole(name="ms", length=0.2, k2=0.5)
    return line_of(*[focusing, sextupole, drift, bend, drift, defocusing, drift, bend, drift] * 8)


def follow(line, start=START, turns=1):
    beam = sl.Particles(line.reference, **dict(zip(COORDINATES, start, strict=True)))
    sl.TrackJob(line, beam, "cpu").track(turns, progress=False)
    assert (beam.state > 0).all()
    return np.array([beam.read(name) for name in COORDINATES])


def assert_near(actual, expected, limit):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=limit, equal_nan=False)


def frames(survey, rows=slice(None)):
    return np.array([survey[name][rows] for name in ("X", "Y", "Z", "theta", "phi", "psi")])
