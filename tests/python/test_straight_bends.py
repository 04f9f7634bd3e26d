"""CartesianBend obeys the laws of physics, and tracks as elegant's CCBEND and LGBEND do."""

import json
import os

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import sixlane as sl
from elegant_oracle import (
    INTEGRALS,
    MOMENTUM,
    REFERENCE,
    difference,
    find_elegant,
    jacobian,
    length_of,
    load,
    page_of,
    run_elegant,
    sample,
    track_here,
    track_there,
    write_configuration,
    write_tables,
)
from sixlane.importers.elegant._sdds import Page, write_page

PLAIN = "CCBEND,L=1,ANGLE=0.1,K1=0.5,K2=5,N_SLICES=6"
SOFT = f"{PLAIN},FRINGEMODEL=1," + ",".join(
    f"FRINGE{side}{name}={factor * value}"
    for side, factor in ((1, 1), (2, -0.7))
    for name, value in INTEGRALS.items()
)
SEGMENTED = 'LGBEND,CONFIGURATION="segments.sdds"'
MOVED = "DX=1e-3,DY=-1e-3,DZ=2e-3,EYAW=1e-3,EPITCH=2e-3,ETILT=1e-3,TILT=0.3"
ORIGIN = np.zeros((6, 1))


def reflected(text):
    return f"E: {text}\nL: LINE=(-E)"


def alone(**attributes):
    return sl.Elements([sl.CartesianBend(**attributes)], reference=REFERENCE)


def test_the_transverse_map_is_elegants(tmp_path):
    write_tables(tmp_path)
    texts = [
        f"{PLAIN},HGAP=0.02,FINT1=0.5,FINT2=0.3,YAW=0.01,COMPENSATE_KN=1,K4=1e4",
        f"{PLAIN},ANGLE=-0.1,YAW=0.01,TILT=0.3,XKICK=1e-4,FSE=1e-3,FSE_QUADRUPOLE=0.01",
        f"{PLAIN},FRINGEMODEL=-1,INTEGRATION_ORDER=6",
        f"{PLAIN},REFERENCE_CORRECTION=3,FSE=1e-4",
        f"{PLAIN},{MOVED},MALIGN_METHOD=3",
        f"{PLAIN},{MOVED},MALIGN_METHOD=4,ANGLE=-0.1",
        reflected(f"{PLAIN},HGAP=0.02,FINT1=0.5,YAW=0.01,DZ=1e-3"),
        SOFT,
        f"{SOFT},ANGLE=-0.1,YAW=0.01",
        f"{SOFT},EDGE_ORDER=1",
        reflected(f"{SOFT},YAW=0.01"),
        f"{SEGMENTED},FSE=1e-3,{MOVED}",
        reflected(f"{SEGMENTED},{MOVED}"),
    ]
    lines = [load(tmp_path, text) for text in texts]
    ends = track_there(tmp_path, texts, sample(), map(length_of, lines))
    for text, line, theirs in zip(texts, lines, ends, strict=True):
        assert difference(track_here(line, sample())[:4], theirs[:4]) < 1e-10, text


@pytest.mark.parametrize(
    ("text", "face", "behind"), [(PLAIN, 0.05, 0), (SOFT, 0.05, 0), (SEGMENTED, 0.024, 0.02)]
)
def test_the_path_is_elegants_but_for_its_last_step(text, face, behind, tmp_path):
    write_tables(tmp_path)
    line = load(tmp_path, text)
    ours = track_here(line, sample())
    (theirs,) = track_there(tmp_path, [text], sample(), [length_of(line)])
    assert difference(ours[4:5], theirs[4:5]) > 5e-7
    # From the face to the reference's plane, elegant counts only the advance along the poles.
    x, px, _, py, _, delta = theirs
    forward = np.sqrt((1 + delta) ** 2 - px**2 - py**2)
    along_poles = (forward * np.cos(face) + px * np.sin(face)) / (1 + delta)
    theirs[4] -= (x - behind * px / forward) * np.sin(face) * (1 / along_poles - 1)
    assert difference(ours[4:5], theirs[4:5]) < 2e-9


def test_a_multipole_file_acts_as_in_elegant(tmp_path):
    write_tables(tmp_path)
    stem = f"{PLAIN},K1=0.01,K2=0,SYSTEMATIC_MULTIPOLE_FACTOR=1e-3"
    texts = [
        stem,
        f'{stem},SYSTEMATIC_MULTIPOLES="errors.sdds"',
        reflected(f'{stem},EDGE1_MULTIPOLES="errors.sdds"'),
    ]
    plain, *ends = track_there(tmp_path, texts, sample(), [1] * 3)
    for text, theirs in zip(texts[1:], ends, strict=True):
        error = difference(track_here(load(tmp_path, text), sample())[:4], theirs[:4])
        assert error < 0.01 * difference(plain[:4], theirs[:4])


@pytest.mark.parametrize("text", [SOFT, f"{SOFT},ANGLE=-0.6,FRINGE1I1=0.01,{MOVED}", SEGMENTED])
def test_the_map_is_symplectic(text, tmp_path):
    write_tables(tmp_path)
    line = load(tmp_path, text)
    line.speed_of_light = True
    matrix = jacobian(line, np.array([0.01, 0.004, 0.02, -0.003, 0, 0.01]))
    form = np.kron(np.eye(3), [[0, 1], [-1, 0]])
    np.testing.assert_allclose(matrix.T @ form @ matrix, form, atol=2e-9)


def integrate(field, start, half_angle, length, reach):
    """Return the end of a path through a field that may reach beyond the body's faces."""

    def turned(state, sign):
        x, px, y, py, path = state
        cos, sin = np.cos(half_angle), np.sin(half_angle)
        forward = np.sqrt(momentum**2 - px**2 - py**2)
        px, forward = cos * px + sin * forward, cos * forward - sin * px
        step = x * sin / forward
        return flown([x * cos + step * px, px, y + step * py, py, path + step * momentum], sign)

    def flown(state, sign):
        x, px, y, py, path = state
        step = -sign * reach / np.sqrt(momentum**2 - px**2 - py**2)
        return [x + step * px, px, y + step * py, py, path + step * momentum]

    def motion(s, state):
        x, px, y, py, _ = state
        forward, (bx, by, bs) = np.sqrt(momentum**2 - px**2 - py**2), field(x, y, s)
        slope_x, slope_y = px / forward, py / forward
        return slope_x, slope_y * bs - by, slope_y, bx - slope_x * bs, momentum / forward

    momentum, span = 1 + start[5], (-reach, length + reach)
    solution = solve_ivp(motion, span, turned([*start[:4], 0], 1), "DOP853", rtol=1e-12, atol=1e-15)
    return np.array(turned(flown(solution.y[:, -1], 1), 0))


def test_the_body_is_that_of_its_field():
    h, k1, k2, start = 0.2, 0.8, 20, np.array([0.01, 0.004, 0.008, -0.003, 0, 0.02])
    line = alone(length=1, angle=h, k1=k1, k2=k2, fit_strength=False, fit_offset="none")
    line[0].num_slices = 48
    line[0].edge_entry_active = line[0].edge_exit_active = False
    line.speed_of_light = True

    def field(x, y, _s):
        value = h + k1 * complex(x, y) + k2 * complex(x, y) ** 2 / 2
        return value.imag, value.real, 0

    expected = integrate(field, start, h / 2, 2 * np.sin(h / 2) / h, 0)
    ours = track_here(line, start[:, None])[:, 0]
    np.testing.assert_allclose([*ours[:4], 1 - ours[4]], expected, rtol=0, atol=1e-11)


def test_the_integrals_give_the_effect_of_a_soft_fringe():
    h, k1, width, start = 0.1, 0.5, 0.01, np.array([1e-3, 3e-4, 1e-3, -2e-4, 0, 0.02])
    chord = 2 * np.sin(h / 2) / h

    def field(x, y, s):
        """The strengths rise and fall as a logistic function, in a field without a curl."""
        a, b = 1 / (1 + np.exp(-s / width)), 1 / (1 + np.exp((chord - s) / width))
        slope = (a * (1 - a) - b * (1 - b)) / width
        bend = (a * (1 - a) * (1 - 2 * a) - b * (1 - b) * (1 - 2 * b)) / width**2
        by = (a - b) * (h + k1 * x) - bend * (h * y**2 / 2 + k1 * (3 * x * y**2 + x**3) / 12)
        bx = (a - b) * k1 * y - bend * k1 * (3 * x**2 * y + y**3) / 12
        return bx, by, slope * y * (h + k1 * x)

    expected = integrate(field, start, h / 2, chord, 0.3)[:4]
    line = alone(length=1, angle=h, k1=k1, fit_strength=False, fit_offset="none")
    hard = track_here(line, start[:, None])[:4, 0]
    moment = np.pi**2 * width**2 / 6
    integrals = [h * moment, 0, h**2 * width, -k1 * moment, 0, 0, 0, 0]
    line[0].edge_entry_integrals = integrals
    line[0].edge_exit_integrals = np.multiply(integrals, [-1, 1, 1, -1, 1, -1, 1, 1])
    soft = track_here(line, start[:, None])[:4, 0]
    np.testing.assert_array_less(np.abs(soft - expected), 0.05 * np.abs(hard - expected))


@pytest.mark.parametrize("centring", ["sagitta", "exit", "none"])
def test_the_fit_closes_the_orbit_and_follows_a_change(centring):
    line = alone(length=2, angle=-0.1, k1=0.3, k2=4, kn=[0, 0, 0, 100], fit_offset=centring)
    for k1 in (0.3, -0.5):
        line[0].k1 = k1
        assert np.abs(track_here(line, ORIGIN)).max() < 1e-14
    line[0].dipole_error = 1e-3
    assert track_here(line, ORIGIN)[1, 0] > 1e-4


def test_without_a_gradient_it_is_a_bend_with_parallel_faces():
    faces = {"edge_entry_angle": 0.05, "edge_exit_angle": 0.05}
    sector = sl.Elements([sl.Bend(length=1, angle=0.1, **faces)], reference=REFERENCE)
    start = sample() / 100
    assert (
        difference(track_here(alone(length=1, angle=0.1), start), track_here(sector, start)) < 1e-8
    )


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"length": 0}, "no length"),
        ({"integrator_order": 3}, "2, 4 or 6"),
        ({"angle": 3.1}, "less than 1.5 rad"),
        ({"k1": -1e4}, "no strength and offset"),
        ({"edge_exit_integrals": [0, 0, 0, 0.5]}, "I1 in edge_exit_integrals is 0.5"),
    ],
)
def test_a_bend_that_cannot_be_tracked_is_named(attributes, message):
    with pytest.raises(sl.ArgumentError, match=f"CartesianBend.*{message}"):
        track_here(alone(**{"length": 1, "angle": 0.1} | attributes), ORIGIN)


def ring(folder, radiates):
    write_configuration(folder / "segments.sdds", np.pi / 48 * np.array([0.5, 0.3, 0.2]))
    steps = f"N_SLICES=20,SYNCH_RAD={radiates}"
    (folder / "ring.lte").write_text(
        f'B: CCBEND,L=1,ANGLE="pi 48 /",K1=-0.05,K2=-0.1,{steps}\n'
        f'G: LGBEND,CONFIGURATION="segments.sdds",{steps}\nQ: KQUAD,L=0.3,K1=0.6,N_SLICES=20\n'
        "D: EDRIFT,L=0.3\nRF: RFCA,VOLT=1e6,PHASE=180,FREQ={frequency}\n"
        "QD: KQUAD,L=0.3,K1=-0.5,N_SLICES=20\n"
        "HALF: LINE=(Q,D,G,D,B,QD)\nRING: LINE=(RF,24*(HALF,-HALF))\n"
    )
    text = (folder / "ring.lte").read_text()
    frequency = (
        100 * REFERENCE.beta0 * 299792458 / length_of(load(folder, text.format(frequency=1)))
    )
    return load(folder, text.format(frequency=frequency))


def test_a_ring_radiates_as_one_of_sector_bends_with_the_same_faces():
    def equilibrium(bend):
        line = lattice_of(bend)
        line.configure_radiation("mean")
        optics = line.twiss("6d")
        return optics.energy_loss, optics.partition_number_x, optics.eq_gemitt_x

    shape = {"length": 2, "angle": np.pi / 24, "k1": -0.02}
    faces = {"edge_entry_angle": np.pi / 48, "edge_exit_angle": np.pi / 48}
    expected = equilibrium(sl.Bend(**shape, **faces))
    assert expected[1] > 1.3
    assert equilibrium(sl.CartesianBend(**shape)) == pytest.approx(expected, rel=2e-3)


def test_a_ring_has_elegants_optics_and_loss(tmp_path):
    line = ring(tmp_path, radiates=1)
    twiss = "twiss_output filename=optics, radiation_integrals=1"
    run_elegant(tmp_path, [f"run_setup lattice=ours.lte, p_central={MOMENTUM!r}", twiss])
    theirs = page_of(tmp_path / "optics").parameters
    assert line.twiss("6d").energy_loss == pytest.approx(1e6 * theirs["U0"], rel=1e-3)
    line.radiation = False
    ours = line.twiss("4d")
    assert abs(ours.x[0]) < 1e-12
    assert (ours.qx, ours.qy) == pytest.approx((theirs["nux"], theirs["nuy"]), abs=1e-7)
    assert (ours.dqx, ours.dqy) == pytest.approx((theirs["dnux/dp"], theirs["dnuy/dp"]), abs=1e-3)


def test_compare_takes_a_ring_of_them(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{find_elegant().parent}")
    line = ring(tmp_path, radiates=0)
    result = json.loads(command("compare", "ours.lte", "--p0c", 1e9, "--turns", 2, "--json"))
    assert max(result["differences"].values()) < 1e-6
    line.save(tmp_path / "saved.json")
    saved = sl.Elements.load(tmp_path / "saved.json")
    np.testing.assert_array_equal(track_here(saved, sample()), track_here(line, sample()))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EXIT_X", "EXIT_Y", "page 1: 'EXIT_Y' is no parameter"),
        ("LONGIT_L", "K1", "page 1: LONGIT_L is missing"),
        ("FRINGE2K0", "FRINGE1K0", "page 2: 'FRINGE1K0' is no parameter"),
        ("name=ParameterName", "name=Name", "no column of strings named ParameterName"),
    ],
)
def test_a_broken_configuration_is_reported(old, new, message, tmp_path):
    write_configuration(path := tmp_path / "segments.sdds")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(sl.FormatError, match=rf"segments\.sdds.*{message}"):
        load(tmp_path, SEGMENTED)


def test_a_fringe_without_i1_keeps_its_focusing(tmp_path):
    with pytest.warns(UserWarning, match="I1 is 0"):
        line = load(tmp_path, "CCBEND,L=1,ANGLE=0.1,FRINGEMODEL=1")
    assert jacobian(line, np.zeros(6))[3, 2] == pytest.approx(-0.2 * np.tan(0.05), rel=0.01)


@pytest.mark.parametrize("members", ["E", "-E"])
def test_a_chamber_stops_the_particles_that_it_does_in_elegant(members, tmp_path):
    write_tables(tmp_path)
    chamber = {"z": [0, 1.4], "xHalfAperture": [9e-3, 8e-3], "yHalfAperture": [3e-3, 1e-3]}
    chamber |= {"xCenter": [3e-3, 5e-3], "yCenter": [0, 2e-4]}
    write_page(Page(tmp_path / "chamber.sdds", {}, chamber, dict.fromkeys(chamber, "m")))
    bend = f'{SEGMENTED},APERTURE_DATA="chamber.sdds",N_SLICES=100,OPTIMIZE_FSE=0'
    text = f"E: {bend}\nL: LINE=({members})"
    line, start = load(tmp_path, text), sample(400, x=6e-3)
    (theirs,) = track_there(tmp_path, [text], start, [length_of(line)])
    ours, theirs = np.isnan(track_here(line, start)[0]), np.isnan(theirs[0])
    assert 100 < theirs.sum() < 350
    # elegant also tests between the faces.
    assert (ours != theirs).sum() <= 4


def lattice_of(bend):
    cell = [sl.Quadrupole(length=0.3, k1=1.2), sl.Drift(length=1), bend]
    cell += [sl.Quadrupole(length=0.3, k1=-1), sl.Drift(length=1)]
    cavity = sl.Cavity(voltage=1e6, harmonic=100, lag=180)
    return sl.Elements([*cell * 48, cavity], reference=REFERENCE)


@pytest.mark.parametrize(
    "more", [{}, {"k2": 0.5}, {"entry_incidence": 0.02, "exit_incidence": -0.02}]
)
def test_the_radiation_integrals_give_the_equilibrium_of_tracking(more):
    line = lattice_of(sl.CartesianBend(length=2, angle=np.pi / 24, k1=-0.02, **more))
    integrals = line.twiss("4d", radiation_integrals=True)
    line.configure_radiation("mean")
    tracked = line.twiss("6d")
    for name in ("energy_loss", "partition_number_x", "eq_gemitt_x"):
        expected = getattr(tracked, name)
        assert getattr(integrals, f"rad_int_{name}") == pytest.approx(expected, rel=1e-3), name


def test_the_optics_inside_are_those_of_a_bend_with_the_same_faces():
    shape = {"length": 2, "angle": np.pi / 24}
    faces = {"edge_entry_angle": np.pi / 48, "edge_exit_angle": np.pi / 48}
    ours, expected = (
        lattice_of(bend).twiss("4d", at_s=[1.5, 2.3, 3.1])
        for bend in (sl.CartesianBend(**shape), sl.Bend(**shape, **faces))
    )
    for name in ("betx", "alfx", "bety", "dx", "dpx", "x", "px"):
        assert getattr(ours, name) == pytest.approx(getattr(expected, name), rel=2e-4, abs=1e-9)


def test_the_optics_inside_run_on_to_those_at_the_exit():
    bend = sl.CartesianBend(length=2, angle=np.pi / 24, k1=-0.02, k2=1, field_error=1e-4)
    optics = lattice_of(bend).twiss("4d", at_s=[3.3 - 1e-7, 3.3])
    for name in ("betx", "bety", "dx", "x"):
        assert getattr(optics, name)[0] == pytest.approx(getattr(optics, name)[1], rel=1e-6)
