"""Which particles are lost, where, when and with what coordinates, against Xsuite."""

import numpy as np
import pytest

import sixlane as sl
import xsuite_oracle as oracle
from support import EXAMPLE_RING, assert_agree, random_coordinates
from xsuite_oracle import xt

TOLERANCE = 1e-9

APERTURES = {
    "LimitRect": {"min_x": -0.020, "max_x": 0.024, "min_y": -0.021, "max_y": 0.018},
    "LimitEllipse": {"a": 0.027, "b": 0.023},
    "LimitRectEllipse": {"max_x": 0.022, "max_y": 0.019, "a": 0.028, "b": 0.026},
    "LimitRacetrack": {
        **{"min_x": -0.023, "max_x": 0.021, "min_y": -0.020, "max_y": 0.022},
        **{"a": 0.012, "b": 0.009},
    },
    "LimitPolygon": {  # Not convex.
        "x_vertices": [0.026, 0.018, 0.001, -0.020, -0.025, 0.0],
        "y_vertices": [-0.010, 0.024, 0.016, 0.023, -0.014, -0.026],
    },
}
PLACEMENTS = {
    "centred": {},
    "shifted": {"shift_x": 3e-3, "shift_y": -2e-3},
    "rolled": {"rot_s_rad": 0.5},
    "shifted and rolled": {"shift_x": 3e-3, "shift_y": -2e-3, "rot_s_rad": 0.5},
}


def fodo_cell(aperture):
    return [
        xt.Multipole(knl=[0, 0.41, 1.5]),
        xt.Drift(length=1.0),
        aperture,
        xt.Drift(length=1.5),
        xt.Multipole(knl=[0, -0.39]),
        xt.Drift(length=2.5),
    ]


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("kind", APERTURES)
def test_shape_of_each_aperture(kind, placement):
    line = oracle.make_line([getattr(xt, kind)(**APERTURES[kind], **PLACEMENTS[placement])])
    fields = random_coordinates(3000, x=0.03, y=0.03)
    ours, theirs = oracle.track_both(line, oracle.PROTONS, fields)
    assert 0.2 < np.mean(theirs["state"] == 0) < 0.8
    assert_agree(ours, theirs, TOLERANCE)


@pytest.mark.parametrize("placement", ["centred", "shifted and rolled"])
def test_beam_scraped_by_every_aperture(placement, device):
    elements = []
    for kind, shape in APERTURES.items():
        elements += fodo_cell(getattr(xt, kind)(**shape, **PLACEMENTS[placement]))
    elements.append(xt.Cavity(voltage=1e6, frequency=200e6))
    fields = random_coordinates(2000, x=0.025, px=2e-3, y=0.012, py=2e-3)

    ours, theirs = oracle.track_both(oracle.make_line(elements), oracle.PROTONS, fields, 30, device)

    lost = theirs["state"] == 0
    assert 0.1 < lost.mean() < 0.9
    assert len(set(theirs["at_element"][lost])) == len(APERTURES)
    assert len(set(theirs["at_turn"][lost])) > 5
    assert_agree(ours, theirs, TOLERANCE)


def test_global_limit(device):
    # The vertical plane is unstable, so each particle grows until it passes the limit.
    cell = [xt.Drift(length=1.0), xt.Marker(), xt.Drift(length=0.5), xt.Multipole(knl=[0, 0.01])]
    line = oracle.make_line([element.copy() for _ in range(3) for element in cell])
    fields = random_coordinates(500, y=0.02)

    ours, theirs = oracle.track_both(line, oracle.PROTONS, fields, 14, device)

    lost = theirs["state"] == sl.State.GLOBAL_LIMIT
    assert 0.1 < lost.mean() < 0.9
    assert len(set(theirs["at_element"][lost])) == 6
    assert_agree(ours, theirs, TOLERANCE)


def test_example_ring(ring, device):
    fields = random_coordinates(500, x=0.04, y=0.008, py=2e-3, zeta=0.5)
    ours, theirs = oracle.make_beams(ring.reference, fields)
    sl.TrackJob(ring, ours, device).track(50)
    expected = oracle.track(xt.load(EXAMPLE_RING), theirs, 50)
    assert 0.1 < np.mean(expected["state"] == 0) < 0.9
    assert_agree(ours, expected, TOLERANCE)
