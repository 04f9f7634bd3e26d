"""Tangents of tracking: against differences of tracking, Taylor maps and the laws of mechanics."""

import decimal
import math

import numpy as np
import pytest

import sixlane as sl
from electron_ring import make_ring
from every_element import WAKES, attributes_of, every_element
from knob_ring import knob_ring
from random_elements import KINDS, Maker
from support import COORDINATES, ENDLESS_TURNS, assert_same_bits, random_beam
from test_taylor_laws import FORM, PROTONS, line_of

# On the axis, beside it, inside an electron lens's ring, and steeper than the paraxial series.
POINTS = np.array(
    [
        [0, 0, 0, 0, 0.02, 0],
        [3e-6, 0, -2e-6, 1e-7, -0.03, 0],
        [2e-3, -2e-4, -7e-4, 3e-4, 0.02, 1e-3],
        [-9e-3, 0.03, 6e-3, -4e-3, -0.05, -4e-3],
    ]
)
REFUSED = ("UserElement", "Callback", "Foil", "Centring", "SpaceCharge3D", "SpaceChargeDirect")
REFUSED += ("IntrabeamScattering",)
REFUSED += WAKES
# The central difference of the sixth order.
STENCIL = {-3: -1 / 60, -2: 3 / 20, -1: -3 / 4, 1: 3 / 4, 2: -3 / 20, 3: 1 / 60}


def beam_at(line, points, **fields):
    return sl.Particles(line.reference, **dict(zip(COORDINATES, points.T, strict=True)), **fields)


def tracked(line, points, turns, **options):
    beam = beam_at(line, points)
    sl.TrackJob(line, beam, **options).track(turns, progress=False)
    assert (beam.state == 1).all()
    return np.array([beam.read(name) for name in COORDINATES]).T


def tangents(line, points, turns=1, knobs=(), **options):
    job = sl.TrackJob(line, beam_at(line, points), **options)
    return job.track_tangents(turns, knobs, progress=False)


def difference(function, step):
    return sum(weight * function(n * step) for n, weight in STENCIL.items()) / step


def assert_jacobian(line, points, turns=1, step=1e-5, tolerance=1e-9, **options):
    columns = [
        difference(lambda h, unit=unit: tracked(line, points + h * unit, turns, **options), step)
        for unit in np.eye(6)
    ]
    expected = np.stack(columns, axis=-1)
    found = tangents(line, points, turns, **options).jacobian
    np.testing.assert_allclose(found, expected, 0, tolerance * abs(expected).max(), equal_nan=False)


def assert_knob(line, points, knob, step, turns=1, tolerance=1e-8, **options):
    value = line.vars[knob]

    def moved(change):
        line.vars[knob] = value + change
        return tracked(line, points, turns, **options)

    expected = difference(moved, step)
    line.vars[knob] = value
    found = tangents(line, points, turns, [knob], **options).knob_jacobian[:, :, 0]
    limit = tolerance * abs(expected).max() + 5e-15 / step
    np.testing.assert_allclose(found, expected, 0, limit, equal_nan=False, err_msg=knob)
    return found


def whole_line():
    line = every_element(PROTONS)
    for name in (*REFUSED, "Decay"):
        del line[name]
    return line


def alone(name):
    """Return one element of the whole line. The others stay defined, as parents and tables."""
    line = whole_line()
    for place in reversed(range(len(line))):
        if line[place].name not in (name, "LineDensity", "TriCubicInterpolatedFieldMap"):
            del line[place]
    return line


def henon(qx=0.205):
    line = sl.Elements(reference=PROTONS)
    line.append(sl.Multipole(knl=[0, 0, -200]), "sextupole")
    line.append(sl.LineSegmentMap(qx=qx, qy=0.118, longitudinal_mode="frozen"), "arc")
    return line


# ---- By the coordinates ----


@pytest.mark.parametrize("kind", KINDS)
def test_each_model_and_integrator_agrees_with_differences(kind):
    for attributes in Maker(4).variants(kind)[::5]:
        assert_jacobian(line_of([(kind, attributes)]), POINTS, step=2e-6, tolerance=3e-9)


def test_a_line_of_every_type_agrees_with_differences_over_turns():
    line = whole_line()
    for name in ("Elens", "HaloCut"):  # The differences would straddle an edge.
        del line[name]
    assert_jacobian(line, POINTS[:3], turns=2, step=1e-6, tolerance=1e-8)


@pytest.mark.parametrize("sigma_y", [3e-3, 3.000001e-3, 1e-4])
@pytest.mark.parametrize("kind", ["space charge", "4-D", "6-D"])
def test_strong_fields_of_beams_in_the_core_and_far_away(kind, sigma_y):
    line = sl.Elements(reference=PROTONS)
    if kind == "space charge":
        sizes = {"sigma_x": 3e-3, "sigma_y": sigma_y, "sigma_z": 0.1}
        line.append(sl.SpaceChargeBiGaussian(length=5, number_of_particles=1e11, **sizes))
    elif kind == "4-D":
        sizes = {"other_beam_Sigma_11": 9e-6, "other_beam_Sigma_33": sigma_y**2}
        line.append(
            sl.BeamBeamBiGaussian2D(other_beam_q0=1, other_beam_num_particles=1e12, **sizes)
        )
    else:
        slices = {"num_particles": [1e12], "zeta_center": [0.01], "Sigma_11": [9e-6]}
        slices |= {"Sigma_33": [sigma_y**2], "Sigma_22": [1e-7], "Sigma_44": [1e-7]}
        slices = {f"slices_other_beam_{name}": value for name, value in slices.items()}
        line.append(sl.BeamBeamBiGaussian3D(other_beam_q0=1, phi=1e-3, **slices))
    points = np.vstack([POINTS, [0.2, 0, 0.1, 0, 0, 0]])
    assert abs(tangents(line, points).jacobian[0, 1, 0]) > 1e-2
    assert_jacobian(line, points, step=sigma_y / 30, tolerance=1e-8)


@pytest.mark.parametrize("flatness", [1, 1 + 1e-9, 1 + 1e-5, 1.01, 2, 300, 0.1])
def test_the_gradient_of_a_beams_field_is_that_of_the_taylor_maps_integral(flatness):
    line = sl.Elements(reference=PROTONS)
    sizes = {"other_beam_Sigma_11": 1e-6, "other_beam_Sigma_33": (1e-3 / flatness) ** 2}
    lens = sl.BeamBeamBiGaussian2D(other_beam_q0=1, other_beam_num_particles=1e12, **sizes)
    line.append(lens).other_beam_Sigma_13 = 3e-7 * (flatness == 2)
    points = np.zeros((3, 16, 6))
    radii = 1e-3 * np.array([0, 1e-3, 4.4e-3, 4.5e-3, *np.geomspace(0.01, 100, 12)])
    for each, (cos, sin) in zip(points, [(1, 0), (0, -1), (-0.6, 0.8)], strict=True):
        each[:, 0], each[:, 2] = cos * radii, sin * radii / flatness
    points = points.reshape(-1, 6)
    found = tangents(line, points).jacobian[:, 1:4:2, 0:4:2]
    expected = np.array([line.taylor_map(1, x=x, y=y).R_matrix for x, y in points[:, 0:4:2]])
    expected = expected[:, 1:4:2, 0:4:2]
    np.testing.assert_allclose(found, expected, 0, 1e-10 * abs(expected).max())


def test_mean_radiation_damps_the_tangents():
    ring = make_ring(3e9, 5.0, "mean")
    assert_jacobian(ring, POINTS[:3], turns=3, step=1e-6, tolerance=1e-8)
    assert (np.linalg.det(tangents(ring, POINTS[:3], 3).jacobian) < 1 - 3e-4).all()


def test_drives_and_noise_follow_the_turn():
    ring = knob_ring()
    ring["qf0"].k1 = "kqf * (1 + 0.05 * sin(2e6 * t_turn_s))"
    ring.append(sl.Drive(targets="qd1", attribute="k1", amplitudes=[0.02], tunes=[0.3], noise=1e-3))
    ring.append(sl.LineSegmentMap(gauss_noise_matrix=1e-4 * np.eye(6), correlated_gauss_noise=True))
    assert_jacobian(ring, POINTS[:3], turns=7, step=1e-6, seed=5)
    assert_knob(ring, POINTS[:3], "ksf", 1e-2, turns=7, seed=5)


def test_an_energy_program_damps_the_tangents():
    pytest.importorskip("xtrack")
    from test_time_dependence import ramped_line  # noqa: PLC0415 (it needs Xsuite)

    ring = sl.from_xsuite(ramped_line())
    points = POINTS[:3] / 10
    assert_jacobian(ring, points, turns=12, step=1e-6, tolerance=1e-8)
    assert (np.linalg.det(tangents(ring, points, 12).jacobian) < 1 - 1e-4).all()
    ring.insert(3, sl.Multipole(), "inner")
    assert_knob(ring, points, "inner.knl[1]", 1e-4, turns=12)
    ring.append(sl.Multipole(), "last")
    with pytest.raises(sl.UnsupportedError, match=r"'last'.* an end of the line"):
        tangents(ring, points, 1, "last.knl[1]")


def test_frozen_coordinates_still_act(ring):
    assert_jacobian(ring, POINTS[:3], turns=3, step=1e-6, freeze_longitudinal=True)
    jacobian = tangents(ring, POINTS[:3], 3, freeze_longitudinal=True).jacobian
    assert (jacobian[:, 4:] == np.eye(6)[4:]).all()
    assert abs(jacobian[:, 0, 5]).min() > 0.01


def test_a_wall_changes_no_derivative_of_a_survivor():
    line = sl.Elements(reference=PROTONS)
    line.append(sl.LimitEllipse(a=0.01, b=0.01))
    line.append(sl.Bend(length=3, angle=0.3, k1=0.1, k2=3), "bend").aperture_along = True
    line.append(sl.LimitEllipse(a=0.01, b=0.01))
    points = np.vstack([POINTS[:3], [9e-3, -1e-4, 0, 0, 0, 0]])
    assert_jacobian(line, points, step=1e-6, tolerance=1e-8)
    assert_knob(line, points, "bend.k1", 1e-4)


def test_another_species_has_its_own_tangents():
    line = line_of([("Multipole", {"knl": [0, 0.3]})])
    beam = sl.Particles(PROTONS, x=[1e-3, 1e-3], mass_ratio=[1, 4], charge_ratio=[1, 2])
    result = sl.TrackJob(line, beam).track_tangents(knobs="e0.knl[1]")
    np.testing.assert_allclose(result.jacobian[:, 1, 0], [-0.3, -0.15], 1e-15)
    np.testing.assert_allclose(result.knob_jacobian[:, 1, 0], [-1e-3, -5e-4], 1e-15)


def test_one_turn_is_the_linear_part_of_the_taylor_map():
    ring = knob_ring()  # At this energy, pzeta is delta to 5e-6.
    knobs = ["kqf", "ksd", "cf3.knl[0]", "bd2.k2"]
    point = POINTS[2] * [1, 1, 1, 1, 1, 0]
    taylor_map = ring.taylor_map(1, knobs=knobs, **dict(zip(COORDINATES, point, strict=True)))
    result = tangents(ring, point[None], knobs=knobs)
    np.testing.assert_allclose(result.jacobian[0], taylor_map.R_matrix, 0, 1e-12)
    for k, powers in enumerate(np.eye(len(knobs), dtype=int).tolist()):
        expected = [taylor_map.coefficient(name, [0] * 6 + powers) for name in COORDINATES[:5]]
        limit = 1e-10 * np.abs(expected).max()
        np.testing.assert_allclose(result.knob_jacobian[0, :5, k], expected, 0, limit)


def test_many_turns_are_symplectic(ring, beam):
    def pzeta_by_delta():
        scale = np.ones((len(beam), 6))
        scale[:, 5] = beam.read("rvv")
        return scale

    before = pzeta_by_delta()
    result = sl.TrackJob(ring, beam).track_tangents(300, progress=False)
    matrices = pzeta_by_delta()[:, :, None] * result.jacobian / before[:, None, :]
    error = matrices.transpose(0, 2, 1) @ FORM @ matrices - FORM
    assert (abs(error).max(axis=(1, 2)) < 1e-12 * abs(matrices).max(axis=(1, 2)) ** 2).all()


def test_the_henon_map_agrees_with_differences_in_sixty_digits():
    turns, angle = 200, 2 * math.pi * 0.205
    cos, sin = decimal.Decimal(math.cos(angle)), decimal.Decimal(math.sin(angle))

    def end(x, px, k2l):
        for _ in range(turns):
            px -= k2l / 2 * x * x
            x, px = cos * x + sin * px, cos * px - sin * x
        return np.array([x, px])

    result = tangents(henon(), np.array([[3e-3, 0, 0, 0, 0, 0]]), turns, ["sextupole.knl[2]"])
    found = np.column_stack([result.jacobian[0, :2, :2], result.knob_jacobian[0, :2]])
    with decimal.localcontext(prec=60):
        start = np.array([decimal.Decimal(each) for each in (3e-3, 0, -200)])
        step = decimal.Decimal("1e-30")
        for column, unit in enumerate(np.eye(3, dtype=object)):
            expected = (end(*(start + step * unit)) - end(*start)) / step
            np.testing.assert_allclose(found[:, column], expected.astype(float), 1e-10)


def test_a_jacobian_that_overflows_is_not_finite_and_spoils_no_other():
    points = np.array([[x, 0, 5e-5, 0, 0, 0] for x in (5e-4, *np.linspace(2.5e-3, 3.1e-3, 15))])
    result = tangents(henon(0.211), points, 150_000)
    assert not np.isfinite(result.jacobian[result.state > 0]).all()
    assert (result.jacobian[0] == tangents(henon(0.211), points[:1], 150_000).jacobian[0]).all()


# ---- By knobs ----


@pytest.mark.parametrize(
    ("knob", "step"),
    [
        ("kqf", 1e-4),
        ("ksd", 1e-2),
        ("cd2.ksl[0]", 1e-6),
        ("cf1.knl[3]", 10),
        ("bf3.k2", 1e-2),
        ("qd4.shift_x", 1e-5),
        ("qd4.rot_s_rad", 1e-4),
        ("qd4.rot_y_rad", 1e-4),
    ],
)
def test_knobs_over_turns_also_at_a_strength_of_0(knob, step):
    # A magnet with no strength chooses another integrator than with some.
    ring = knob_ring()
    ring["bf3"].integrator, ring["bf3"].num_multipole_kicks = "yoshida-4", 7
    assert abs(assert_knob(ring, POINTS[:3], knob, step, turns=5)).max() > 0


@pytest.mark.parametrize("radiation", [None, "mean"])
@pytest.mark.parametrize(
    ("kind", "attributes", "strength"),
    [
        ("Sextupole", {}, "k2"),
        ("Quadrupole", {}, "k1s"),
        ("Quadrupole", {"k1": 1.0}, "knl[2]"),
        ("Bend", {"angle": 0.02}, "k1"),
        ("Bend", {"angle": 0.1}, "k2"),
    ],
)
def test_a_strength_of_0_acts_all_along_its_magnet(kind, attributes, strength, radiation):
    def by_strength(**steps):
        line = sl.Elements(reference=sl.Reference(p0c=3e9, mass0=511e3))
        line.append(getattr(sl, kind)(length=1.0, knl=[0, 0, 0], **attributes, **steps), "magnet")
        line.configure_radiation(radiation)
        return tangents(line, POINTS[2:3], 1, f"magnet.{strength}").knob_jacobian[0, :4]

    expected = by_strength(integrator="yoshida-6", num_multipole_kicks=700)
    np.testing.assert_allclose(by_strength(), expected, 0, 3e-4 * abs(expected).max())


def test_an_expression_and_a_slice_follow_their_knob():
    ring = knob_ring()
    ring.slice(2)
    ring.vars["trim"] = 0.3
    ring.vars["kqf"], ring.vars["ksd"] = "0.5 + 0.1 * trim**2", "sin(trim)"
    assert abs(assert_knob(ring, POINTS[:3], "trim", 1e-3, turns=3)).max() > 1e-3


def test_every_attribute_is_right_or_is_refused_by_name():
    steps = {"voltage": 10, "Voltage": 10, "crab_voltage": 10, "ex_l": 10, "ey_l": 10}
    right = 0
    for name in {element.name for element in whole_line()} - {"HaloCut", "Drive"}:
        numbers = [key for key, value in attributes_of(name).items() if type(value) is float]
        numbers += [key for key in attributes_of(name) if key in steps]
        line = alone(name) if numbers else None
        for attribute in numbers:
            knob = f"{name}.{attribute}"
            step = steps.get(attribute, 1e-3 * abs(line.vars[knob]))
            try:
                tangents(line, POINTS[:1], knobs=[knob])
            except sl.UnsupportedError as error:
                assert f"'{name}'" in str(error)  # noqa: PT017
            else:
                assert_knob(line, POINTS, knob, step)
                right += 1
    assert right > 90


# ---- The call ----


@pytest.fixture
def lossy(ring):
    """A beam of which the ring loses a part, and of which one is lost already."""
    beam = random_beam(ring.reference, 53, x=0.03, y=0.01)
    beam.state[7] = 0
    return beam


def test_particles_and_records_are_those_of_tracking(ring, lossy, device):
    ring.append(sl.Monitor(samples=20, moments=True), "moments")
    ring.insert(5, sl.Monitor(samples=20), "monitor")
    lossy.at_element[::3], lossy.at_turn[::4] = 11, 2
    expected = lossy.copy()
    plain, job = sl.TrackJob(ring, expected), sl.TrackJob(ring, lossy, device)
    plain.track(20, progress=False)
    result = job.track_tangents(20, "bf.3.knl[1]", progress=False)
    assert_same_bits(lossy, expected)
    np.testing.assert_array_equal(job.record("monitor").x, plain.record("monitor").x)
    for name in (*COORDINATES, "state", "at_turn"):
        np.testing.assert_array_equal(result[name], expected.read(name))
    alive = result.state > 0
    assert 10 < alive.sum() < 45
    for column in (result.jacobian, result.knob_jacobian):
        assert np.isfinite(column[alive]).all()
        assert np.isnan(column[~alive]).all()


def test_a_particle_that_starts_in_mid_turn():
    ring = knob_ring()
    beam = beam_at(ring, POINTS[2:3], at_element=40)
    found = sl.TrackJob(ring, beam).track_tangents(1, "kqd")
    for _ in range(40):
        del ring[0]
    expected = tangents(ring, POINTS[2:3], 1, "kqd")
    np.testing.assert_allclose(found.jacobian, expected.jacobian, 0, 1e-12)
    np.testing.assert_allclose(found.knob_jacobian, expected.knob_jacobian, 0, 1e-14)


def test_bits_depend_on_no_instruction_set_thread_order_or_round():
    line = whole_line()
    del line["HaloCut"]
    points = np.vstack([POINTS * scale for scale in (1, -0.3, 0.01, 2, 40)])
    knobs = ["Quadrupole.k1", "Bend.angle", "BeamBeamBiGaussian2D.other_beam_Sigma_11"]
    expected = tangents(line, points, 3, knobs, device="cpu:portable", threads=1)
    assert 8 < (expected.state > 0).sum() < len(points)
    order = np.random.default_rng(0).permutation(len(points))
    for row in sl.devices().rows():
        if row["id"].startswith("cpu") and not row["problem"]:
            controller = sl.Controller(row["id"], threads=3, launch_seconds=1e-3)
            found = tangents(line, points[order], 3, knobs, device=controller)
            for name in ("jacobian", "knob_jacobian"):
                assert found[name].tobytes() == expected[name][order].tobytes(), row["id"]


def test_each_variant_and_set_has_its_own_tangents():
    lines = [knob_ring(), knob_ring()]
    lines[1].vars["kqf"] = 0.5
    beams = [beam_at(lines[0], POINTS[:1]), beam_at(lines[0], POINTS[:3], variant=[1, 0, 1])]
    found = sl.TrackJob(lines, beams).track_tangents(4, "kqf", beams[1], progress=False)
    assert beams[0].at_turn[0] == 4
    for index, variant in enumerate([1, 0, 1]):
        expected = tangents(lines[variant], POINTS[:3], 4, "kqf")
        assert (found.jacobian[index] == expected.jacobian[index]).all()
        assert (found.knob_jacobian[index] == expected.knob_jacobian[index]).all()


def test_no_turns_and_no_particles(ring):
    result = tangents(ring, POINTS, 0, " bf.3.knl[1] ,bf.3.ksl[1]")
    assert (result.jacobian == np.eye(6)).all()
    assert (result.knob_jacobian == np.zeros((4, 6, 2))).all()
    assert result.knobs.tolist() == ["bf.3.knl[1]", "bf.3.ksl[1]"]
    assert tangents(ring, POINTS[:0], 2).jacobian.shape == (0, 6, 6)


def test_a_cancelled_job_tracks_on(ring, beam):
    job = sl.TrackJob(ring, beam)
    expected = beam.copy()
    with pytest.raises(sl.CancelledError):
        job.track_tangents(ENDLESS_TURNS, progress=lambda *_: job.cancel())
    job.track_until(500, progress=False)
    sl.TrackJob(ring, expected).track(500, progress=False)
    assert_same_bits(beam, expected)


@pytest.mark.parametrize("name", REFUSED)
def test_an_element_with_no_tangent_map_is_refused_by_name(name):
    line = every_element(PROTONS)
    for other in {*REFUSED, "Decay"} - {name}:
        del line[other]
    with pytest.raises(sl.UnsupportedError, match=f"the {name} '{name}' has no tangent map"):
        tangents(line, POINTS)


def test_photons_are_refused():
    with pytest.raises(sl.UnsupportedError, match="photons at random; choose mean"):
        tangents(make_ring(3e9, 5.0, "quantum"), POINTS)
    line = sl.Elements(reference=sl.Reference(p0c=3e9, mass0=511e3))
    line.append(sl.Wiggler(**attributes_of("Wiggler")), "w")
    line.configure_radiation("quantum")
    with pytest.raises(sl.UnsupportedError, match=r"the Wiggler 'w' .* photons"):
        tangents(line, POINTS)


@pytest.mark.parametrize(
    ("knobs", "error", "message"),
    [
        ("kqf,,kqd", sl.ArgumentError, "an empty name"),
        (["kqf"] * 101, sl.ArgumentError, "at most 100 knobs"),
        ("kfq", sl.NotFoundError, "kfq"),
        ("gapf0.length", sl.UnsupportedError, "'gapf0'.* is a length"),
        ("ripple", sl.UnsupportedError, "'cf0'.* changes with the turn"),
    ],
)
def test_bad_knobs_move_no_particle(knobs, error, message):
    ring = knob_ring()
    ring.vars["ripple"] = 1e-6
    ring["cf0"].knl[0] = "ripple * sin(1e6 * t_turn_s)"
    beam = beam_at(ring, POINTS)
    with pytest.raises(error, match=message):
        sl.TrackJob(ring, beam).track_tangents(2, knobs)
    assert_same_bits(beam, beam_at(ring, POINTS))


def test_a_family_is_not_taken_for_its_first_member():
    ring = knob_ring()
    for name in ("trim", "trim:2"):
        ring.append(sl.Quadrupole(length=0.1, k1=0.01), name)
    job = sl.TrackJob(ring, beam_at(ring, POINTS))
    with pytest.raises(sl.UnsupportedError, match="family"):
        job.track_tangents(1, ["trim.k1"])
    assert abs(job.track_tangents(1, ["trim->k1"]).knob_jacobian).max() > 0
