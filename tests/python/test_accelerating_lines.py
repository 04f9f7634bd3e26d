"""The optics of lines whose reference momentum rises."""

import numpy as np
import pytest

import sixlane as sl
from support import COORDINATES

P0C = 2e8
STEP = 1e-7


def linac(kind="increase"):
    """Return a line that doubles the momentum, between two bends."""
    cavity = sl.Cavity(voltage=P0C, frequency=3e9, lag=90)
    middle = {
        "increase": [cavity, sl.ReferenceEnergyIncrease(Delta_p0c=P0C)],
        "change": [cavity, sl.ReferenceEnergyChange(p0c=2 * P0C)],
        "segment": [sl.LineSegmentMap(qx=0.1, qy=0.2, energy_ref_increment=P0C)],
        "fixed": [cavity],
    }[kind]
    first, second = (sl.Bend(length=1, angle=0.1) for _ in range(2))
    elements = [first, *middle, sl.Drift(length=1), second, sl.Drift(length=1)]
    return sl.Elements(elements, sl.Reference(P0C, sl.ELECTRON_MASS))


def tracked(line, start, *, in_4d):
    beam = sl.Particles(line.reference, **dict(zip(COORDINATES, start, strict=True)))
    sl.TrackJob(line, beam, "cpu", freeze_longitudinal=in_4d).track(1)
    return np.array([beam.read(name) for name in COORDINATES])


@pytest.mark.parametrize("kind", ["increase", "change", "segment", "fixed"])
def test_optics_and_maps_in_4d_are_those_of_tracking(kind):
    line, point = linac(kind), {"x": 1e-3, "delta": 1e-3}
    start = np.array([[point.get(name, 0.0)] for name in COORDINATES])
    ends = tracked(line, start + STEP * np.c_[np.zeros(6), np.eye(6), -np.eye(6)], in_4d=True)
    matrix = (ends[:, 1:7] - ends[:, 7:]) / (2 * STEP)

    twiss = line.twiss("4d", betx=10, bety=5, **point)
    assert twiss.delta[-1] == ends[5, 0] == 1e-3
    assert twiss.x[-1] == pytest.approx(ends[0, 0], abs=1e-14)
    np.testing.assert_allclose(twiss.R_matrix[:4, :4], matrix[:4, :4], atol=1e-8)
    assert twiss.dx[-1] == pytest.approx(matrix[0, 5], rel=1e-6)
    area = np.linalg.det(matrix[:2, :2])
    beta = (10 * matrix[0, 0] ** 2 + matrix[0, 1] ** 2 / 10) / area
    assert twiss.betx[-1] == pytest.approx(beta, rel=1e-6)

    beam = sl.Particles(line.reference, x=[1.1e-3], delta=[1.1e-3])
    line.taylor_map(4, method="4d", **point).track(beam)
    end = tracked(line, 1.1 * start, in_4d=True)[:, 0]
    np.testing.assert_allclose([beam.x[0], beam.px[0], beam.delta[0]], end[[0, 1, 5]], atol=1e-13)


def test_the_optics_follow_an_edit_that_makes_the_line_accelerate():
    line = linac()
    line[2].Delta_p0c = 0
    line.twiss("4d", betx=10, bety=5)
    line[2].Delta_p0c = P0C
    assert line.twiss("4d", betx=10, bety=5).delta[-1] == 0


@pytest.mark.parametrize("kind", ["increase", "change"])
def test_the_rf_cannot_be_off_under_a_rising_reference(kind):
    line = linac(kind)
    with pytest.raises(sl.ArgumentError, match="changes the reference momentum"):
        line.set_model("rf", "off")
    assert line[1].voltage == P0C


def test_the_dispersion_in_6d_is_per_local_momentum_offset():
    line = linac()
    ends = tracked(line, STEP * np.outer(np.eye(6)[5], [1, -1]), in_4d=False)
    change = ends[:, 0] - ends[:, 1]
    assert change[5] == pytest.approx(STEP, rel=1e-4)
    assert line.twiss(betx=10, bety=5).dx[-1] == pytest.approx(change[0] / change[5], rel=1e-5)
