"""Taylor maps of every element: against tracking, and against the symplectic condition."""

import json

import numpy as np
import pytest

import sixlane as sl
from electron_ring import make_ring
from every_element import WAKES, every_element
from random_elements import GROUPS, KINDS, Maker

PROTONS = sl.Reference(p0c=2e9)
POINT = {"x": 1e-3, "px": -2e-4, "y": -7e-4, "py": 3e-4, "zeta": 0.02, "delta": 1e-3}
AXIS = dict.fromkeys(POINT, 0.0) | {"zeta": 0.02}  # A tabulated profile has a kink at 0.
SIZES = np.array([4e-3, 4e-3, 4e-3, 4e-3, 0.02, 4e-3])
FORM = np.kron(np.eye(3), [[0, 1], [-1, 0]])
# These hold random matrices, rescale the momenta, or have models that are not symplectic in 6-D.
NOT_SYMPLECTIC = {"FirstOrderTaylorMap", "SecondOrderTaylorMap", "ReferenceEnergyIncrease"}
NOT_SYMPLECTIC |= {"LineSegmentMap", "Elens", "SplineBoris"}
REFUSED = {"UserElement", "Callback", "Foil", "Centring", "SpaceCharge3D", "SpaceChargeDirect"}
REFUSED.add("IntrabeamScattering")
REFUSED |= set(WAKES)


def line_of(descriptions):
    elements = {f"e{i}": {"__class__": kind} | a for i, (kind, a) in enumerate(descriptions)}
    line = sl.Elements.parse(json.dumps({"elements": elements, "element_names": list(elements)}))
    line.reference = PROTONS
    return line


def error_against_tracking(line, taylor_map, point, scale, place):
    offsets = np.random.default_rng(1).uniform(-1, 1, (6, 8)) * SIZES[:, None] * scale
    fields = {name: point[name] + row for name, row in zip(point, offsets, strict=True)}
    mapped, tracked = (sl.Particles(line.reference, **fields) for _ in range(2))
    taylor_map.track(mapped)
    sl.TrackJob(line, tracked, "cpu").track_range(*place)
    assert (tracked.state == 1).all()
    return max(abs(mapped.read(name) - tracked.read(name)).max() for name in point)


def assert_error_falls(line, point, order, scale, place=None):
    """Halving the amplitude must gain order + 1 bits, less a margin, unless rounding rules."""
    begin, end = place = place or (0, len(line))
    taylor_map = line.taylor_map(order, start=begin, end=end - 1, **point)
    wide, narrow = (
        error_against_tracking(line, taylor_map, point, each, place) for each in (scale, scale / 2)
    )
    assert narrow < max(wide / 2 ** (order + 0.6), 2e-15 * (1 + taylor_map.length)), line[begin]
    return narrow


def assert_symplectic(taylor_map):
    """Along a ray, the Jacobian is a polynomial whose terms must cancel degree by degree."""
    terms = taylor_map.terms()
    ray = np.random.default_rng(2).uniform(0.5, 1, 6) * SIZES
    values = np.array([terms[name] for name in ("x", "px", "y", "py", "zeta", "pzeta")])
    slopes = (ray**terms.powers).prod(axis=1)[:, None] * terms.powers / ray
    degrees = terms.powers.sum(axis=1)
    parts = [
        values[:, degrees == n + 1] @ slopes[degrees == n + 1] for n in range(taylor_map.order)
    ]
    rounding = 0
    for n in range(taylor_map.order):
        total = sum(parts[k].T @ FORM @ parts[n - k] for k in range(n + 1))
        size = max(abs(parts[k]).max() * abs(parts[n - k]).max() for k in range(n + 1))
        tolerance = 1e-10 * size + 1e-13 * 4e-3**n + rounding
        np.testing.assert_allclose(total, FORM * (n == 0), 0, tolerance)
        # A degree that a symmetry empties holds the rounding of the one below, times pzeta.
        rounding = 1e-15 * size * SIZES[5]


@pytest.mark.parametrize("point", [AXIS, POINT], ids=["on_axis", "off_axis"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_model_and_integrator_has_its_order_and_is_symplectic(kind, point):
    for attributes in Maker(4).variants(kind)[::5]:
        line = line_of([(kind, attributes)])
        assert_error_falls(line, point, 3, 0.02)
        if kind not in NOT_SYMPLECTIC:
            assert_symplectic(line.taylor_map(4, **point))


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("group", GROUPS)
def test_a_random_line_has_its_order_and_is_symplectic(group, order):
    # The orbit may pass right beside the edge of an Elens, where the series ends.
    kinds = [kind for kind in GROUPS[group] if kind != "Elens"]
    scale = order**3 * (1e-3 if group == "classic" else 4e-3)
    error = assert_error_falls(line_of(Maker(order).line(kinds)), POINT, order, scale)
    assert error > 1e-14
    symplectic = [kind for kind in kinds if kind not in NOT_SYMPLECTIC]
    assert_symplectic(line_of(Maker(order).line(symplectic)).taylor_map(order, **POINT))


@pytest.mark.parametrize("point", [AXIS, POINT], ids=["on_axis", "off_axis"])
def test_every_type_with_a_map_has_its_order(point):
    # The map is that of a static line, for particles that pass untouched.
    left_out = {"Exciter", "ACDipole", "Drive", "HaloCut", "Decay", "LongitudinalLimitRect"}
    # These change p0c.
    left_out |= {"ReferenceEnergyChange", "ReferenceEnergyIncrease", "LineSegmentMap"}
    line = every_element(PROTONS)
    for name in REFUSED | left_out:
        del line[name]
    for place in range(len(line)):
        assert_error_falls(line, point, 3, 0.005, (place, place + 1))


@pytest.mark.parametrize("point", [AXIS, POINT], ids=["on_axis", "off_axis"])
@pytest.mark.parametrize(
    "kind", ["BeamBeamBiGaussian2D", "BeamBeamBiGaussian3D", "SpaceChargeBiGaussian"]
)
def test_the_fields_of_beams_hold_to_high_order(kind, point):
    line = every_element(PROTONS)
    for name in REFUSED | {"Decay"}:
        del line[name]
    line["SpaceChargeBiGaussian"].profile = "coasting"  # A bunch's kick has no reaction in pzeta.
    line["SpaceChargeBiGaussian"].number_of_particles = 1e12
    line["BeamBeamBiGaussian2D"].other_beam_num_particles = 1e12
    line["BeamBeamBiGaussian3D"].slices_other_beam_num_particles = [1e12, 2e12]
    place = line.describe().name.tolist().index(kind)
    assert assert_error_falls(line, point, 6, 0.2, (place, place + 1)) > 1e-14
    assert_symplectic(line.taylor_map(6, start=place, end=place, **point))


def test_mean_radiation_is_in_the_map():
    ring = make_ring(3e9, 5.0, "mean")
    assert assert_error_falls(ring, POINT, 4, 0.3) > 1e-14
    assert np.linalg.det(ring.taylor_map(1, **POINT).R_matrix) < 1 - 1e-4
