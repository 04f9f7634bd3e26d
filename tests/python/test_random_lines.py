"""Seeded random elements and lines: against Xsuite, and against the laws."""

import json

import numpy as np
import pytest

import sixlane as sl
import xsuite_oracle as oracle
from random_elements import GROUPS, KINDS, MODELS, Maker
from support import COORDINATES, assert_agree, assert_same_bits, random_coordinates
from xsuite_oracle import xt

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

TOLERANCE = 1e-9
# Slow enough that every factor of beta shows.
PROTONS = sl.Reference(p0c=2e9)

# These hold random matrices, rescale the momenta, or have models that are not symplectic in 6-D.
NOT_SYMPLECTIC = {"FirstOrderTaylorMap", "SecondOrderTaylorMap", "ReferenceEnergyIncrease"}
NOT_SYMPLECTIC |= {"LineSegmentMap", "Elens"}
NOT_MAGNETS = NOT_SYMPLECTIC | {"Cavity", "CrabCavity", "RFMultipole"}
NOT_SYMPLECTIC |= {"SplineBoris"}


def our_line(descriptions):
    elements = {f"e{i}": {"__class__": kind} | a for i, (kind, a) in enumerate(descriptions)}
    return sl.Elements.parse(json.dumps({"elements": elements, "element_names": list(elements)}))


def their_line(descriptions, reference=PROTONS):
    return oracle.make_line([getattr(xt, kind)(**a) for kind, a in descriptions], reference)


def tracked(elements, reference, fields, device="cpu"):
    beam = sl.Particles(reference, **fields)
    sl.TrackJob(elements, beam, device).track(1)
    assert (beam.state == 1).all()
    return beam


def assert_range_agrees(elements, line, begin, end):
    ours, theirs = oracle.make_beams(PROTONS, random_coordinates(8, begin))
    line.track(theirs, ele_start=begin, num_elements=end - begin)
    sl.TrackJob(elements, ours).track_range(begin, end)
    assert (ours.state == 1).all()
    for name, expected in oracle.results(theirs).items():
        if name in COORDINATES:
            limit = 1e-11 * np.abs(expected).max()
            where = f"{name} after {elements[end - 1]}"
            np.testing.assert_allclose(ours.read(name), expected, 0, limit, False, where)


def test_every_type_that_moves_a_particle_is_drawn():
    elsewhere = {"Marker", "Replica", "ReferenceEnergyChange"}
    elsewhere |= {"Exciter", "ACDipole"}  # They follow the turn: test_time_dependence.py.
    elsewhere |= {name for name in sl.element_types().name if name.endswith("Monitor")}
    elsewhere |= {"DipoleFringe"}  # Xsuite cannot make one: test_general_magnets.py.
    shared = {name for name in sl.element_types().name if hasattr(xt, name)} - elsewhere
    assert {name for name in shared if "Slice" not in name and not name.startswith("Limit")} == set(
        KINDS
    )


@pytest.mark.parametrize("kind", KINDS)
def test_each_model_and_integrator_agrees_with_xsuite(kind):
    descriptions = [(kind, attributes) for attributes in Maker(1).variants(kind)]
    line = their_line(descriptions)
    # Xsuite leaves the misalignment out when it saves a DipoleEdge.
    elements = our_line(descriptions) if kind == "DipoleEdge" else oracle.to_sixlane(line)
    for index in range(len(descriptions)):
        assert_range_agrees(elements, line, index, index + 1)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("group", GROUPS)
def test_a_random_line_agrees_with_xsuite(group, seed):
    reference = [PROTONS, oracle.SPECIES["electrons"][0], oracle.SPECIES["lead ions"][0]][seed % 3]
    descriptions = Maker(seed).line(GROUPS[group])
    for _, attributes in descriptions:
        # Xsuite's linear RF has no meaning for a negative charge.
        if reference.q0 < 0:
            attributes.pop("longitudinal_mode", None)
    ours, theirs = oracle.make_beams(reference, random_coordinates(16, seed))
    sl.TrackJob(our_line(descriptions), ours).track(1)
    assert (ours.state == 1).sum() > 8
    assert_agree(
        ours.to_dict(), oracle.track(their_line(descriptions, reference), theirs), TOLERANCE
    )


@pytest.mark.parametrize("group", GROUPS)
def test_xsuite_reads_back_a_line_made_here(group, tmp_path):
    elements = sl.Elements()
    for kind, attributes in Maker(3).line(GROUPS[group]):
        elements.append(getattr(sl, kind)(**attributes))
    elements.save(tmp_path / "line.json")
    ours, theirs = oracle.make_beams(PROTONS, random_coordinates(16))
    sl.TrackJob(elements, ours).track(1)
    assert_agree(ours.to_dict(), oracle.track(xt.load(tmp_path / "line.json"), theirs), TOLERANCE)
    again = tracked(sl.Elements.load(tmp_path / "line.json"), PROTONS, random_coordinates(16))
    assert_same_bits(again, ours)


@pytest.mark.parametrize("kind", ["Bend", "RBend", "Magnet"])
def test_the_terms_of_a_saved_face_move_with_its_magnet(kind, tmp_path):
    maker = Maker(4)
    faces = {f"edge_{side}_model": "full" for side in ("entry", "exit")}
    for _ in range(6):
        attributes = maker.element(kind) | maker.misalignment() | faces
        elements = sl.Elements([getattr(sl, kind)(**attributes)])
        elements.save(tmp_path / "line.json")
        ours, theirs = oracle.make_beams(PROTONS, random_coordinates(4))
        sl.TrackJob(elements, ours).track(1)
        assert_agree(ours.to_dict(), oracle.track(xt.load(tmp_path / "line.json"), theirs), 1e-10)


def sliced(seed, mode, turned):
    maker = Maker(seed)
    elements = {}
    for kind in [*MODELS, "Drift", "DriftExact", "Device"]:
        attributes = maker.element(kind, misaligned=False)
        if "Drift" not in kind:
            attributes |= maker.misalignment(turned)
        elements[kind] = getattr(xt, kind)(**attributes)
    elements["again"] = xt.Replica("Quadrupole")
    elements["and again"] = xt.Replica("again")
    line = oracle.make_line(elements, PROTONS)
    whole = [xt.Drift, xt.DriftExact, xt.Device, xt.UniformSolenoid]
    line.slice_thick_elements(
        [xt.Strategy(xt.Teapot(3, mode=mode))]
        + [xt.Strategy(xt.Uniform(2, mode="thick"), element_type=kind) for kind in whole]
    )
    return line


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("mode", ["thin", "thick"])
def test_slices_and_replicas_agree_with_xsuite(mode, seed):
    line = sliced(seed, mode, turned=mode == "thick")
    elements = oracle.to_sixlane(line)
    for begin in range(0, len(elements), 4):
        assert_range_agrees(elements, line, begin, min(begin + 4, len(elements)))


def test_the_sliced_lines_hold_every_type_of_slice():
    lines = [oracle.to_sixlane(sliced(0, mode, False)) for mode in ("thin", "thick")]
    held = {type(element).__name__ for line in lines for element in line}
    slices = {name for name in sl.element_types().name if "Slice" in name}
    assert {name for name in slices if "ATElement" not in name} <= held  # Xsuite has no ATElement.


def test_a_job_follows_a_change_to_the_parent_of_slices():
    elements = oracle.to_sixlane(sliced(0, "thin", False))
    beam = sl.Particles(PROTONS, **random_coordinates(16))
    job = sl.TrackJob(elements, beam)
    before = tracked(elements, PROTONS, random_coordinates(16))
    elements["Quadrupole"].k1 *= 1.1
    job.track(1)
    assert_same_bits(beam, tracked(elements.copy(), PROTONS, random_coordinates(16)))
    assert not np.array_equal(beam.px, before.px)


def test_an_optimised_line_agrees_with_xsuite():
    bend = xt.Multipole(knl=[0.05], hxl=0.05, length=2)
    line = oracle.make_line([bend, xt.Drift(2), xt.Multipole(knl=[0, 0.2]), xt.Drift(1)], PROTONS)
    line.use_simple_bends()
    line.use_simple_quadrupoles()
    assert {"SimpleThinBend", "SimpleThinQuadrupole"} < set(line.get_table().element_type)
    ours, theirs = oracle.track_both(line, PROTONS, random_coordinates(16), turns=3)
    assert_agree(ours.to_dict(), theirs, TOLERANCE)


def test_a_change_of_the_reference_agrees_with_xsuite():
    cavity = xt.Cavity(voltage=1e7, frequency=4e8, phase=1.5, length=1)
    line = oracle.make_line([cavity, xt.ReferenceEnergyChange(p0c=2.011e9), xt.Drift(3)], PROTONS)
    ours, theirs = oracle.track_both(line, PROTONS, random_coordinates(16), turns=2)
    assert_agree(ours.to_dict(), theirs, TOLERANCE)
    assert (ours.p0c == 2.011e9).all()


def test_a_longitudinal_cut_loses_what_xsuite_loses():
    cut = xt.LongitudinalLimitRect(min_zeta=-0.08, max_zeta=0.09, min_pzeta=-1e-3, max_pzeta=1.5e-3)
    line = oracle.make_line([xt.Drift(20), cut, xt.Drift(1)], PROTONS)
    ours, theirs = oracle.track_both(line, PROTONS, random_coordinates(200), turns=4)
    assert set(ours.state) == {1, -2}
    assert len(set(ours.at_turn)) == 5
    assert_agree(ours.to_dict(), theirs, TOLERANCE)


def jacobian(elements):
    """Return the derivatives of a line's map in canonical variables, by differences of order 4."""
    step = 2e-5
    weights = {-2: 1 / 12, -1: -2 / 3, 1: 2 / 3, 2: -1 / 12}
    centre = np.array([2e-3, -4e-4, -3e-3, 6e-4, 0.03, 1e-3])
    points = np.array([centre + k * step * axis for axis in np.eye(6) for k in weights]).T
    beta0 = sl.Particles(PROTONS, x=[0]).beta0[0]
    points[5] = np.sqrt(1 + 2 * points[5] + (beta0 * points[5]) ** 2) - 1
    beam = tracked(elements, PROTONS, dict(zip(COORDINATES, points, strict=True)))
    images = np.array([beam.read(name) for name in COORDINATES[:5]] + [beam.pzeta])
    return images.reshape(6, 6, 4) @ np.array(list(weights.values())) / step


@pytest.mark.parametrize("kind", sorted(set(KINDS) - NOT_SYMPLECTIC))
def test_each_model_and_integrator_is_symplectic(kind):
    form = np.kron(np.eye(3), [[0, 1], [-1, 0]])
    for attributes in Maker(2).variants(kind):
        matrix = jacobian(our_line([(kind, attributes)]))
        np.testing.assert_allclose(matrix.T @ form @ matrix, form, 0, 1e-9, False, str(attributes))


@pytest.mark.parametrize("kind", sorted(set(KINDS) - NOT_MAGNETS))
def test_a_magnet_tells_species_apart_by_rigidity_alone(kind):
    start = {"x": [3e-3, -1e-3], "y": [-2e-3, 4e-3]}
    for attributes in Maker(3).variants(kind):
        elements = our_line([(kind, attributes), ("Drift", {"length": 1})])
        other = tracked(elements, PROTONS, start | {"charge_ratio": 0.999})
        faster = tracked(elements, PROTONS, start | {"delta": 1 / 0.999 - 1})
        np.testing.assert_allclose([other.x, other.y], [faster.x, faster.y], rtol=0, atol=1e-14)


def test_a_copied_bend_still_takes_k0_from_its_curvature():
    line = sl.Elements([sl.Bend(length=2, angle=0.1), sl.Bend(length=2, angle=0.1, k0=0.05)])
    line[0].angle = line[1].angle = 0.2
    assert (line[0].k0, line[1].k0) == (0.1, 0.05)
