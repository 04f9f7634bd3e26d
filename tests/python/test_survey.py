"""The survey, against closed forms, against tracking, and against four other codes."""

import json
import pickle

import numpy as np
import pytest

import sixlane as sl
from geometry_lines import START, assert_near, fodo, follow, frames, line_of, random_line
from machines import MADX_MACHINES, at_ring, load_madx, madx_paths, madx_words
from random_elements import Maker
from support import output_of, run_command, shared_file

INITIAL = {"X0": 1.0, "Y0": -2.0, "Z0": 3.0, "theta0": 0.4, "phi0": -0.3, "psi0": 0.2}
SLOW = pytest.mark.slow


def test_a_circle_and_a_helix_have_their_closed_forms():
    survey = line_of(*[sl.Bend(length=5, angle=2.5)] * 5, sl.Bend(length=8, angle=4)).survey()
    turned = survey.s / 2
    assert_near([survey.X, survey.Z], [2 * np.cos(turned) - 2, 2 * np.sin(turned)], 1e-14)
    assert_near(survey.theta, -turned, 1e-14)
    assert_near([survey.gap, survey.gap_angle], [4 * np.sin(8.25), 6 * np.pi - 16.5], 1e-14)
    rising = line_of(sl.Bend(length=1, angle=0.5, rot_s_rad=-np.pi / 2)).survey().at(-1)
    assert_near([rising["Y"], rising["phi"]], [2 - 2 * np.cos(0.5), 0.5], 1e-15)


def test_a_vertical_line_keeps_its_frame():
    up = sl.Bend(length=1, angle=np.pi / 2, rot_s_rad=-np.pi / 2)
    survey = line_of(up, sl.SRotation(angle=30), sl.Drift(length=2)).survey(theta0=0.3)
    assert_near(frames(survey, -1)[3:], [0.3, np.pi / 2, np.pi / 6], 1e-14)


@pytest.mark.parametrize("seed", range(6))
def test_a_particle_in_no_field_flies_straight_through_the_survey(seed):
    maker = Maker(seed)
    kinds = ("Translation", "Rotation", "XYShift", "XRotation", "YRotation", "SRotation")
    elements = [getattr(sl, kind)(**maker.element(kind)) for kind in kinds]
    empty = {"k0": 0, "rot_s_rad": maker.sized(2), "angle": 0.05}
    elements += [sl.Wedge(angle=0.03, rot_s_rad=0.7), sl.DriftExact(length=1)]
    elements += [sl.Bend(length=1, **empty, **maker.near(shift_x=1e-2, rot_x_rad=1e-2))]
    straight = {"rbend_model": "straight-body", "rbend_angle_diff": 0.02, "rbend_shift": 1e-3}
    elements += [sl.RBend(length_straight=1, **straight, **empty)]
    elements += [sl.Misalignment(tilt=0.3), sl.Magnet(length=1, **empty)]
    elements += [sl.Misalignment(tilt=0.3, is_exit=True)]
    line = line_of(*elements)
    line.select(type="RBend").slice(3)
    survey, start = line.survey(**INITIAL), START * np.c_[[1, 1, 1, 1, 0, 0]]

    def in_space(row, coordinates):
        x, px, y, py = coordinates[:4]
        axes, origin = survey.E_matrix[row], np.c_[frames(survey, row)[:3]]
        direction = axes @ [px, py, np.sqrt(1 - px**2 - py**2)]
        return direction, np.cross(origin + axes @ [x, y, 0 * x], direction, axis=0)

    for row in range(len(line), 0, -1):
        assert_near(in_space(row, follow(line, start)), in_space(0, start), 1e-13)
        del line[-1]


def test_the_initial_values_may_hold_at_any_element():
    line = random_line(("Bend", "Rotation", "RBend", "Translation", "Magnet", "Drift"), 0)
    whole = line.survey(**INITIAL)
    for row in (3, len(line)):
        there = dict(zip(INITIAL, frames(whole, row), strict=True))
        assert_near(frames(line.survey(element0=row, **there)), frames(whole), 1e-14)
    assert pickle.loads(pickle.dumps(whole)).at(line[2].name)["Z"] == whole.Z[2]
    with pytest.raises(sl.ArgumentError, match="phi0"):
        line.survey(phi0=np.nan)


@pytest.mark.parametrize("seed", range(3))
def test_random_lines_agree_with_xsuite(seed):
    from xsuite_oracle import make_line, to_sixlane, xt  # noqa: PLC0415

    kinds = ["Bend", "RBend", "Quadrupole", "Drift", "Translation", "Rotation", "Cavity"] * 3
    elements = [getattr(xt, kind)(**values) for kind, values in Maker(seed).line(kinds)]
    theirs = make_line([*elements, xt.Multipole(hxl=0.1, length=1, rot_s_rad=0.3)])
    assert_near(
        frames(to_sixlane(theirs).survey(**INITIAL)), frames(theirs.survey(**INITIAL)), 1e-13
    )


@pytest.mark.parametrize("seed", range(2))
def test_random_lines_agree_with_madx(seed, tmp_path):
    from madx_oracle import ALIGN, fresh_madx  # noqa: PLC0415

    random = np.random.default_rng(seed)
    forms = (
        *(f"{bend}, l=1, angle={{}}, tilt={{}}" for bend in ("sbend", "rbend")),
        *(f"{axis}rotation, angle={{}}" for axis in "xys"),
        "multipole, knl={{{}}}, tilt={}",
        "quadrupole, l=1, k1={}, tilt={}",
        "translation, dx={}, dy={}",
    )
    parts = [form.format(*random.uniform(-0.4, 0.4, 2)) for form in random.permutation(forms * 2)]
    with fresh_madx(tmp_path) as madx:
        madx.input("".join(f"e{i}: {part};" for i, part in enumerate(parts)))
        places = "".join(f"e{i}, at={2 * i + 1};" for i in range(len(parts)))
        madx.input(f"beam; s: sequence, l={2 * len(parts)}; {places} endsequence; use, sequence=s;")
        madx.input(f"select, flag=error, full; {ALIGN};")
        survey = sl.from_madx(madx).survey(**INITIAL)
        table = madx.survey(**{name.lower(): value for name, value in INITIAL.items()})
        expected = [table[name][-1] for name in ("x", "y", "z", "theta", "phi", "psi")]
    assert_near(frames(survey, -1), expected, 1e-12)


@SLOW
@pytest.mark.parametrize("name", MADX_MACHINES)
def test_real_machines_agree_with_madx(name, tmp_path):
    from madx_oracle import fresh_madx  # noqa: PLC0415

    survey, machine = load_madx(name).survey(), MADX_MACHINES[name]
    files = [each for path in madx_paths(name) for each in (sorted(path.glob("*")) or [path])]
    with fresh_madx(tmp_path) as madx:
        madx.input("option, -echo, -warn, -info; beam;")
        for file in sorted(files, key=lambda file: file.suffix != ".seq"):
            if file.suffix in (".seq", ".madx", ".str"):
                madx.call(str(file))
        madx.input(f"beam, sequence={machine.sequence}, bv={-1 if name == 'lhcb2' else 1};")
        madx.use(machine.sequence)
        table = madx.survey()
        theirs = np.array([table[column] for column in ("s", "x", "y", "z")])
    rows = np.searchsorted(survey.s, theirs[0] - 1e-7)
    common = np.abs(survey.s[rows] - theirs[0]) < 1e-7
    assert common.mean() > 0.9
    assert_near(frames(survey, rows[common])[:3], theirs[1:, common], 1e-7)


@SLOW
@pytest.mark.parametrize("name", ["lep", "hllhc14"])
def test_real_machines_agree_with_xsuite(name):
    from xsuite_oracle import xt  # noqa: PLC0415

    (path,) = shared_file("lattices").glob(f"{name}.json*")
    assert_near(frames(sl.Elements.load(path).survey()), frames(xt.load(path).survey()), 1e-9)


def test_rings_and_tilted_bends_agree_with_pyat():
    from pyat_oracle import at, lattice  # noqa: PLC0415

    ring = at_ring("hmba.mat")
    theirs, _ = ring.get_geometry()
    survey = sl.from_pyat(ring, periods=1).survey()
    assert_near([survey.Z, survey.X, survey.theta], [theirs.x, theirs.y, theirs.angle], 1e-12)
    assert sl.from_pyat(ring).survey().gap_angle < 1e-4

    tilted = at.Dipole("B", 1.0, 0.3)
    at.transform_elem(tilted, tilt_frame=0.4, dx=1e-3)
    roll = at.Marker("R", R1=np.kron([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]], np.eye(2)))
    bend = sl.Bend(length=1, angle=0.3, rot_s_rad=0.4)
    native = line_of(sl.Rotation(rot_s_rad=np.arctan(0.75)), bend)
    imported = sl.from_pyat(lattice(roll, tilted), periods=1)
    imported.slice(2)
    assert_near(frames(imported.survey(), -1), frames(native.survey(), -1), 1e-14)


@pytest.mark.parametrize("name", ["random", "par", pytest.param("aps", marks=SLOW)])
def test_lines_agree_with_elegant(name, tmp_path):
    from elegant_oracle import MOMENTUM, load, page_of, run_elegant  # noqa: PLC0415

    text = """A: CSBEND, L=1, ANGLE=0.3, TILT=0.4, DX=1e-3, ETILT=1e-3
        B: RBEN, L=2, ANGLE=-0.2, TILT=-1
        C: ROTATE, TILT=0.7
        D: DRIF, L=1.5
        M: MALIGN, DX=1e-3, DY=2e-3, DZ=1e-2
        Q: KQUAD, L=1, K1=0.1, TILT=0.3, DY=1e-3
        L: LINE=(A, D, C, M, B, Q, A, C, D, B)\n"""
    used = {"random": "L", "par": "PAR", "aps": "RING"}[name]
    text = text if name == "random" else shared_file(f"elegant/{name}.lte").read_text()
    survey = load(tmp_path, text, sequence=used).survey()
    setup = f"run_setup lattice=ours.lte, use_beamline={used}, p_central={MOMENTUM}"
    run_elegant(tmp_path, [setup, "floor_coordinates filename=floor"])
    page = page_of(tmp_path / "floor")
    expected = [page.column(column)[-1] for column in ("X", "Y", "Z", "theta", "phi", "psi")]
    errors = frames(survey, -1) - expected
    assert_near([errors[:3], np.sin(errors[3:] / 2)], 0, 1e-10)  # elegant drops whole turns.


def test_the_command_gives_the_end_of_ti2():
    end = json.loads(run_command("survey", *madx_words("ti2"), "--json").stdout)
    assert_near([end["X"], end["Y"], end["Z"]], [-1317.652117, -0.217077, 2658.777135], 5e-7)
    assert not end["is_ring"]


def test_the_command_writes_a_table_and_a_plan(tmp_path):
    ring = fodo()
    ring.append(sl.Drift(length=0.25))
    ring.save(tmp_path / "ring.json")
    words = ("survey", "ring.json", "-o", "ring.tfs", "--plot", "ring.svg", "--Y0", "-1e-1")
    printed = output_of(run_command(*words, "--table", cwd=tmp_path))
    assert "misses the start by 0.25 m" in printed
    assert "_end_point" in printed
    assert " -0.1 " in (tmp_path / "ring.tfs").read_text()
    assert "Quadrupole" in (tmp_path / "ring.svg").read_text()


@pytest.mark.parametrize("method", ["survey", "twiss"])
def test_plots_show_each_magnet_and_no_legend_covers_data(method):
    figure = getattr(fodo(), method)().plot()
    figure.draw_without_rendering()
    drawn = {
        shapes.get_label(): len(shapes.get_paths())
        for axes in figure.axes
        for shapes in axes.collections
    }
    assert drawn == {"Bend": 16, "Quadrupole": 16, "Sextupole": 8}
    for legend in filter(None, (axes.get_legend() for axes in figure.axes)):
        assert not any(legend.get_window_extent().overlaps(axes.bbox) for axes in figure.axes)


def test_the_optics_have_the_strengths_of_their_rows():
    ring = fodo()
    part = ring.twiss(start=len(ring) - 4, end=1, betx=3, bety=3)
    assert_near(part.k1l, [-0.36, 0, 0, 0, 0.36, 0, 0], 1e-15)
    backwards = ring.twiss(reverse=True)
    assert backwards.at("mq.f")["k1l"] == ring.survey().at("mq.f")["k1l"]
    assert backwards.at("mb")["angle"] == -np.pi / 8


def test_the_command_needs_no_reference_particle(tmp_path):
    sl.Elements([sl.Bend(length=np.pi, angle=np.pi / 2)]).save(tmp_path / "line.json")
    end = json.loads(run_command("survey", tmp_path / "line.json", "--json").stdout)
    assert (end["X"], end["Z"]) == pytest.approx((-2, 2), abs=1e-15)
