"""Imported MAD-X sequences, against MAD-X's own TWISS and TRACK."""

import sys
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from madx_oracle import (
    ALIGN,
    PROTONS,
    START,
    Madx,
    assert_matches_track,
    assert_matches_twiss,
    build,
    follow,
    survivors,
    track_in_madx,
)
from support import ROOT, output_of, run, shared_file

THIN_BEND = "multipole, knl={0.1, 0.02, 3}, ksl={0, 0.01}, lrad=1"


STRAIGHT = [
    "monitor, l=1",
    "quadrupole, l=1, k1=-0.3",
    "quadrupole, l=1, k1=0.3, k1s=0.1, tilt=0.2",
    "quadrupole, l=1, k1=0.3, dx=1e-4, dphi=1e-4, ds=1e-3",
    "sextupole, l=1, k2=2, k2s=1, tilt=0.2",
    "multipole, knl={0, 0.2, 3, 100}, ksl={0, 0.1, 2}, tilt=0.3",
    "hkicker, kick=1e-4, tilt=0.1",
    "vkicker, kick=1e-4",
    "tkicker, hkick=1e-4, vkick=-2e-4",
    "solenoid, l=1, ks=0.4",
    "dipedge, h=0.2, e1=0.1, fint=0.5, hgap=0.03, tilt=0.2",
    "matrix, l=1, rm12=2, rm33=2, rm44=0.5, rm56=0.3, kick2=1e-4",
]


@pytest.mark.parametrize("errors", ["", ALIGN], ids=["aligned", "misaligned"])
@pytest.mark.parametrize("element", STRAIGHT)
def test_straight_element(madx, element, errors):
    assert_matches_twiss(madx, build(madx, element, errors))


@pytest.mark.parametrize(
    "element",
    [
        "sbend, l=1, angle=0.3, e1=0.1, e2=0.2, tilt=0.3",
        "sbend, l=1, angle=0.3, k0=0.3003, e1=0.1",
        "sbend, l=1, angle=0.3, e1=0.1, kill_ent_fringe",
        "sbend, l=1, angle=0.3, e2=0.1, kill_exi_fringe",
        "sbend, l=1, k0=1e-4",
        "rbend, l=1, angle=-0.3, e1=0.05",
        "rfcavity, volt=0.1, lag=0.1, freq=400",
        "rfcavity, volt=0.1, lag=0.1, freq=400, harmon=3",
        "crabcavity, volt=0.1, lag=0.1, freq=400, tilt=0.3",
        "rfmultipole, volt=0.1, lag=0.1, freq=400, knl={1e-4, 0.01}, ksl={2e-4}, pnl={0.1, 0.2}",
        "srotation, angle=0.3",
        "translation, dx=1e-3, dy=2e-3, ds=0.01",
        "quadrupole, k1=0.3",
        "solenoid, ks=0.4",
        "elseparator, l=1",
        "beambeam, charge=0, sigx=1e-3, sigy=1e-3",
    ],
)
def test_other_element(madx, element):
    assert_matches_twiss(madx, build(madx, element))


@pytest.mark.parametrize(
    ("element", "errors"),
    [
        ("quadrupole, l=1, k1=0.3, tilt=0.2", "dkn={0, 0.01}, dks={0, 0.02}"),
        ("quadrupole, l=1, k1=0.3", "order=1, radius=0.02, dknr={0, 0.01}"),
        ("sextupole, l=1, k2=2, tilt=0.2", "dkn={0, 0, 1}, dks={0, 0, -1}"),
        ("octupole, l=1, k3=30, k3s=20", "dkn={0, 0, 0, 100}"),
        ("multipole, knl={0, 0.1}", "dkn={1e-5, 2e-3, 0.3}, dks={-2e-5, 1e-3}"),
        ("kicker, hkick=1e-4", "dkn={1e-4}, dks={2e-4}"),
    ],
)
def test_field_errors(madx, element, errors):
    assert_matches_twiss(madx, build(madx, element, f"efcomp, {errors}"))


@pytest.mark.parametrize(
    ("element", "errors"),
    [
        ("sbend, l=1, angle=0.3, e1=0.1, e2=0.2, fint=0.5, fintx=0.2, hgap=0.03", ""),
        ("sbend, l=1, angle=0.3, e1=0.1, tilt=0.3", ALIGN),
        ("sbend, l=1, angle=0.3, e1=0.1", "efcomp, dkn={1e-4, 0.01, 1}"),
        ("rbend, l=1, angle=0.3, k1=0.2, k2=1", ""),
        (THIN_BEND, ""),
    ],
)
def test_bend_that_twiss_takes_to_first_order(madx, element, errors):
    # Here TWISS lacks some second-order terms too: those of fint, of k1 and of the errors.
    assert_matches_twiss(madx, build(madx, element, errors), orbit_limit=2e-8, matrix_limit=1e-4)


@pytest.mark.parametrize(
    ("element", "errors", "limit"),
    [
        ("multipole, knl={0.1}, lrad=1, tilt=0.3", "", 1e-14),
        ("multipole, knl={0.1}, lrad=1, tilt=0.3", ALIGN, 1e-9),
        (f"{THIN_BEND}, tilt=0.3", "efcomp, dkn={1e-5, 2e-3}, dks={-2e-5}", 1e-9),
        ("multipole, knl={0, 0.1}, tilt=0.1", "efcomp, dkn={1e-5, 2e-3}, dks={-2e-5}", 1e-14),
        ("kicker, l=1, hkick=1e-3, vkick=2e-3, tilt=0.3", "", 1e-14),
        ("rfcavity, l=1, volt=0.1, lag=0.1, harmon=3", "", 1e-14),
        ("nllens, knll=1e-5, cnll=0.01", "", 1e-14),
        ("xrotation, angle=1e-2", "", 1e-14),
        ("yrotation, angle=1e-2", "", 1e-14),
        ("srotation, angle=0.3", "ealign, dx=1e-3, dphi=1e-3", 1e-14),
    ],
)
def test_element_against_track(madx, element, errors, limit):
    assert_matches_track(madx, build(madx, element, errors), limit)


def test_vertical_thin_bend_is_a_tilted_one(madx):
    vertical = build(madx, "multipole, knl={0, 0.03}, ksl={0.1, 0, 2}, lrad=1")
    tilted = build(madx, "multipole, knl={0.1, -0.03, -2}, lrad=1, tilt=-pi/2")
    np.testing.assert_allclose(follow(vertical, START), follow(tilted, START), rtol=0, atol=1e-16)


def test_option_rbarc(madx):
    madx.input("option, -rbarc")
    assert_matches_twiss(madx, build(madx, "rbend, l=1, angle=0.3"))


def test_option_thin_foc(madx):
    madx.input("option, -thin_foc")
    assert_matches_track(madx, build(madx, "multipole, knl={0.1}, lrad=1"))


@pytest.mark.parametrize(
    ("beam", "expected"),
    [
        ("particle=antiproton, pc=1.2", (1.2e9, 938272088.16, -1)),
        ("particle=ion, mass=12, charge=6, energy=13", (5e9, 12e9, 6)),
    ],
)
def test_beam_and_its_voltage(madx, beam, expected):
    line = build(madx, "rfcavity, volt=0.1, lag=0.1, freq=400", beam=beam)
    assert tuple(vars(line.reference).values()) == pytest.approx(expected, rel=1e-14)
    assert_matches_track(madx, line)


def test_each_cavity_runs_at_its_own_harmonic(madx, device):
    madx.input(f"""beam, {PROTONS}; s: sequence, l=40;
        a: rfcavity, at=0, volt=0.001, harmon=4; b: rfcavity, at=0, volt=0.002, harmon=8;
        endsequence; use, sequence=s""")
    line = sl.from_madx(madx)
    zeta = np.linspace(-5, 5, 11)
    beam = sl.Particles(line.reference, zeta=zeta)
    sl.TrackJob(line, beam, device).track()
    phase = -2 * np.pi * zeta / 40
    gain = 1e3 * np.sin(4 * phase) + 2e3 * np.sin(8 * phase)
    np.testing.assert_allclose(beam.energy - line.reference.energy0, gain, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("inside", "after", "shift"),
    [("q, at=2, dx=1e-3;", "", 1e-3), ("q, at=2;", "q, dx=1e-3;", 0)],
    ids=["placed with it", "given it later"],
)
def test_a_permanent_misalignment_is_the_nodes(madx, inside, after, shift):
    madx.input(f"""beam, {PROTONS}; q: quadrupole, l=1, k1=0.3;
        s: sequence, l=4; {inside} endsequence; {after} use, sequence=s""")
    line = sl.from_madx(madx)
    assert line["q"].shift_x == shift
    assert_matches_twiss(madx, line, orbit_limit=1e-9)


@pytest.mark.parametrize("later", ["e, l=0.5", "e, k1=0.1", "e, tilt=0.2", "e, dy=1e-3"])
def test_an_edit_after_use_acts_as_it_does_in_twiss(madx, later):
    assert_matches_twiss(madx, build(madx, "quadrupole, l=1, k1=0.3", later))


def test_changerefp0_is_a_marker_only_where_the_energy_cannot_change(madx):
    madx.input(f"""beam, {PROTONS}; s: sequence, l=4; c: rfcavity, at=1, volt:=v, lag=0.2, freq=9;
        p: changerefp0, at=2; endsequence; use, sequence=s""")
    assert isinstance(sl.from_madx(madx)["p"], sl.Marker)
    madx.input("v = 10")
    with pytest.raises(sl.UnsupportedError, match=r"changerefp0.*: p"):
        sl.from_madx(madx)


def test_each_place_has_its_own_errors_and_corrections(madx):
    madx.input(f"""beam, {PROTONS}; q: quadrupole, l=0.5, k1=0.6; qd: quadrupole, l=0.5, k1=-0.6;
        c: hkicker; m: monitor; d: drift, l=2; cell: line=(q, c, m, d, qd, d); s: line=(4*cell);
        use, sequence=s; select, flag=error, range=q[2]; ealign, dx=1e-4;
        twiss; correct, flag=ring, mode=svd, plane=x""")
    line = sl.from_madx(madx)
    assert (line["q"].shift_x, line["q:2"].shift_x) == (0, 1e-4)
    assert line["c:2"].knl[0] != 0
    assert_matches_twiss(madx, line, orbit_limit=1e-9, matrix_limit=1e-5)


RECTANGLE = "apertype=rectangle, aperture={0.03, 0.01}"
TRIANGLE = "aper_vx={0.04, -0.03, -0.02}, aper_vy={0, 0.04, -0.04}"


@pytest.mark.parametrize(
    ("aperture", "errors"),
    [
        ("aperture={0.03}", ""),
        ("apertype=ellipse, aperture={0.04, 0.02}", ""),
        ("apertype=rectangle, aperture={0.03, 0}", ""),
        ("apertype=rectcircle, aperture={0.03, 0.02, 0.032}", ""),
        ("apertype=lhcscreen, aperture={0.03, 0.02, 0.032}", ""),
        ("apertype=rectellipse, aperture={0.03, 0.02, 0.035, 0.03}", ""),
        ("apertype=racetrack, aperture={0.04, 0.03, 0.02, 0.015}", ""),
        ("apertype=octagon, aperture={0.04, 0.03, 0.3, 1.1}", ""),
        ("apertype=ellipse, aperture={0.04}", ""),
        ("apertype=ellipse, aperture={-0.04, 0.02}", ""),
        ("apertype=rectangle, aperture={-0.03, 0.02}", ""),
        ("apertype=rectcircle, aperture={0.03, 0.02}", ""),
        ("apertype=rectellipse, aperture={0, -1, 0.035, 0.03}", ""),
        ("apertype=rectellipse, aperture={0.03, 0.02, 0.025}", ""),
        ("apertype=racetrack, aperture={0.04, 0.03, 0.05, 0.06}", ""),
        ("apertype=racetrack, aperture={0.04, 0.03, -0.01, 0.01}", ""),
        ("apertype=racetrack, aperture={0.04, 0.03, 0.02}", ""),
        ("apertype=racetrack, aperture={0, 0.03, 0.99, 0.02}", ""),
        ("apertype=octagon, aperture={0.04, 0.03}", ""),
        ("apertype=octagon, aperture={0.04, 0.03, -1, 1.1}", ""),
        ("apertype=octagon, aperture={0.04, 0.03, 0.1, 0.3}", ""),
        ("apertype=octagon, aperture={0.04, 0.03, 0.8, 1.2}", ""),
        ("apertype=octagon, aperture={0.04, 0, 0.3, 1.5707963}", ""),
        (TRIANGLE, ""),
        (f"aperture={{0.025}}, {TRIANGLE}", ""),
        (f"aperture={{0.0501}}, {TRIANGLE}", ""),
        (f"{RECTANGLE}, {TRIANGLE}, aper_offset={{0.005}}", ""),
        (f"apertype=rectellipse, aperture={{0.03, 0.02, 0.035, 0.03}}, {TRIANGLE}", ""),
        (f"apertype=racetrack, aperture={{0.04, 0.03, 0.02, 0.015}}, {TRIANGLE}", ""),
        ("aperture={0.001}, aper_vx={0.04, -0.03, -0.02}, aper_vy={0, 0.04, -0.04}", ""),
        (f"{RECTANGLE}, aper_offset={{0.01, 0.005}}, tilt=0.4", ""),
        (f"{RECTANGLE}, aper_offset={{0.01}}", "ealign, dx=0.01, dy=0.005, dpsi=0.4, arey=0.01"),
    ],
)
def test_aperture_against_track(madx, aperture, errors):
    line = build(madx, f"multipole, {aperture}", errors)
    x, y = np.random.default_rng(0).uniform(-0.05, 0.05, (2, 500))
    expected, _ = track_in_madx(madx, zip(x, 0 * x, y, strict=True))
    assert 20 < len(expected) < 480
    assert np.flatnonzero(survivors(line, x, y)).tolist() == sorted(expected)


def test_an_octagon_whose_angles_are_out_of_order_stops_nothing_as_in_track(madx):
    line = build(madx, "multipole, apertype=octagon, aperture={0.04, 0.03, 1.1, 0.3}")
    assert track_in_madx(madx, [(0.05, 0, 0.05)])[0].tolist() == [0]
    assert survivors(line, [0.05], [0.05]).all()


def test_aperture_rolls_about_its_shifted_centre(madx, device):
    line = build(madx, f"marker, {RECTANGLE}, aper_offset={{0.01, -0.02}}, aper_tilt=0.4")
    x, y = np.random.default_rng(0).uniform(-0.05, 0.05, (2, 2000))
    inner = (x - 0.01 + 1j * (y + 0.02)) * np.exp(-0.4j)
    inside = (abs(inner.real) < 0.03) & (abs(inner.imag) < 0.01)
    np.testing.assert_array_equal(survivors(line, x, y, device), inside)


def test_racetrack_corners(madx, device):
    line = build(madx, "marker, apertype=racetrack, aperture={0.03, 0.03, 0.01, 0.01}")
    alive = survivors(line, [0.025, 0.029, 0.031], [0.025, 0.029, 0], device)
    assert alive.tolist() == [True, False, False]


DIAMOND = "0.04 0\n0 0.02\n-0.03 0\n0 -0.03\n"


@pytest.mark.parametrize("rest", ["", ", aperture={0.03, 0.015}", ", aper_offset={0.01}, tilt=0.3"])
def test_aperture_from_a_file_against_track(madx, tmp_path, rest):
    (tmp_path / "Shape.dat").write_text(DIAMOND)
    line = build(madx, f'multipole, apertype="Shape.dat"{rest}')
    x, y = np.random.default_rng(0).uniform(-0.05, 0.05, (2, 300))
    expected, _ = track_in_madx(madx, zip(x, 0 * x, y, strict=True))
    assert 20 < len(expected) < 280
    assert np.flatnonzero(survivors(line, x, y)).tolist() == sorted(expected)


SHAPED = 'beam; s: sequence, l=1; m: marker, at=0, apertype="shape.dat"; endsequence;'


@pytest.mark.filterwarnings("ignore:MAD-X warns")
def test_aperture_file_beside_its_lattice_as_people_save_it(tmp_path):
    (tmp_path / "ring.madx").write_text(SHAPED)
    text = "\ufeff# x y\n\n+4E-2,\t0 ! right\n0 .02\n-0.03 , 0.\n0 -0.03".replace("\n", "\r\n")
    (tmp_path / "shape.dat").write_text(text)
    polygon = sl.from_madx(tmp_path / "ring.madx")["m:aperture"]
    assert polygon.x_vertices.tolist() == [0.04, 0, -0.03, 0]
    assert polygon.y_vertices.tolist() == [0, 0.02, 0, -0.03]


def test_aperture_file_that_the_job_writes_stays_in_its_scratch_folder(workspace):
    rows = "".join(f'print, text="{row}";' for row in DIAMOND.splitlines())
    Path("job.madx").write_text(f'assign, echo="shape.dat"; {rows} assign, echo=terminal; {SHAPED}')
    assert sl.from_madx("job.madx")["m:aperture"].x_vertices.tolist() == [0.04, 0, -0.03, 0]
    assert not Path("shape.dat").exists()


def test_the_aperture_fuzzers_seeds_and_first_mutations_pass(tmp_path):
    output = output_of(run(sys.executable, ROOT / "tests/fuzz/aperture.py", "0", cwd=tmp_path))
    assert "aperture: 150 runs, 0 findings" in output


def test_aperture_file_is_an_input_that_no_command_replaces(command):
    Path("ring.madx").write_text(SHAPED.replace("shape.dat", "shape.json"))
    Path("shape.json").write_text(DIAMOND)
    assert "shape.json" in command("convert", "ring.madx", "-o", "shape.json", status=1)
    assert Path("shape.json").read_text() == DIAMOND


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 1\n1 0\n0,5 0,5\n", r"shape\.dat, line 3: .* two numbers"),
        ("0 1\n1e999 0\n", r"shape\.dat, line 2"),
        ("0 1\n1e308 0\n", r"shape\.dat, line 2: a vertex is beyond"),
        ("0 1\n1 0\n0 1\n", "fewer than 3 vertices"),
        ("\n" * (2**20 + 1), "larger than"),
    ],
    ids=["decimal commas", "overflow", "far", "two vertices", "large"],
)
def test_broken_aperture_file(madx, tmp_path, text, words):
    (tmp_path / "shape.dat").write_text(text)
    with pytest.raises(sl.FormatError, match=words):
        build(madx, 'marker, apertype="shape.dat"')


def test_aperture_with_a_side_through_the_axis_and_a_rectangle(madx, tmp_path):
    (tmp_path / "shape.dat").write_text("0.04 0\n-0.03 0\n0 -0.03\n")
    with pytest.raises(sl.UnsupportedError, match="not around the axis"):
        build(madx, 'marker, apertype="shape.dat", aperture={0.03, 0.015}')


def test_aperture_file_of_too_many_vertices(madx, tmp_path):
    (tmp_path / "shape.dat").write_text(DIAMOND)
    build(madx, 'marker, apertype="shape.dat"')
    (tmp_path / "shape.dat").write_text(DIAMOND * 501)
    with pytest.raises(sl.FormatError, match="more than 2,000 vertices"):
        sl.from_madx(madx)


def test_missing_aperture_file(madx, tmp_path):
    (tmp_path / "ring.madx").write_text(SHAPED)
    with pytest.raises(sl.FormatError, match=r"not existing +shape\.dat"):
        sl.from_madx(tmp_path / "ring.madx")
    (tmp_path / "shape.dat").write_text(DIAMOND)
    build(madx, 'marker, apertype="shape.dat"')
    (tmp_path / "shape.dat").unlink()
    with pytest.raises(sl.UnsupportedError, match=r"apertype shape\.dat, which is neither .*: e"):
        sl.from_madx(madx)


def test_aperture_holds_at_both_ends(madx):
    line = build(madx, "collimator, l=4, aperture={0.01}")
    beam = sl.Particles(line.reference, x=[0.011, 0.005, 0.005], px=[-1e-3, 1.3e-3, 1.2e-3])
    sl.TrackJob(line, beam).track()
    assert (beam.state > 0).tolist() == [False, False, True]
    assert [line[int(at)].name for at in beam.at_element[:2]] == ["e:aperture", "e:exit_aperture"]


@pytest.mark.parametrize("element", ["quadrupole, l=2, k1=0.1", "sbend, l=2, angle=0.6, k1=0.1"])
def test_exit_aperture_moves_with_its_element(madx, element):
    """Its losses are those of an aperture inside the magnet's own change of frame."""
    errors = "ealign, dx=2e-3, dy=-3e-3, ds=0.02, dtheta=4e-3, dphi=-2e-3, dpsi=0.2"
    line = build(madx, f"{element}, tilt=0.3, {RECTANGLE}, aper_offset={{0.004}}", errors)
    moved = {"shift_x": 2e-3, "shift_y": -3e-3, "shift_s": 0.02}
    turned = {"rot_y_rad": 4e-3, "rot_x_rad": 2e-3, "rot_s_rad": 0.2 + 0.3}
    limit = {"min_x": -0.026, "max_x": 0.034, "min_y": -0.01, "max_y": 0.01}
    magnet = (
        sl.Bend(length=2, angle=0.6, k1=0.1)
        if "bend" in element
        else sl.Quadrupole(length=2, k1=0.1)
    )
    magnet.aperture_along = True
    parts = [sl.DriftExact(length=1), sl.Translation(**moved), sl.Rotation(**turned)]
    parts += [sl.LimitRect(**limit), magnet, sl.LimitRect(**limit)]
    x, y = np.random.default_rng(0).uniform(-0.04, 0.04, (2, 4000))
    expected = survivors(sl.Elements(parts, reference=line.reference), x, y)
    assert (
        100
        < expected.sum()
        < survivors(sl.Elements(parts[:-1], reference=line.reference), x, y).sum() - 100
    )
    np.testing.assert_array_equal(survivors(line, x, y), expected)


def test_sizes_of_old_collimators(madx):
    line = build(madx, "ecollimator, l=1, xsize=0.02, ysize=0.03")
    assert survivors(line, [0.019, 0, 0.019], [0, 0.029, 0.029]).tolist() == [True, True, False]


@pytest.mark.parametrize(
    "element",
    [
        "sbend, l=2, angle=0.02",
        "multipole, knl={0.02}, lrad=2",
        "hkicker, kick=0.002, lrad=0.02",
        "quadrupole, l=0.1, k1=0.5",
    ],
)
def test_a_beam_that_radiates_loses_what_it_does_in_twiss(madx, element):
    line = build(madx, element, beam="particle=electron, pc=10, radiate")
    table = madx.twiss(betx=1, bety=1, x=1e-4)
    assert follow(line, [1e-4, 0, 0, 0, 0, 0])[5, 0] == pytest.approx(table.pt[-1], rel=1e-3)


def test_another_reference_leaves_a_beam_radiating(tmp_path):
    path = tmp_path / "ring.madx"
    path.write_text("s: sequence, l=2; endsequence; beam, particle=electron, energy=3, radiate;")
    assert sl.from_madx(path, reference=sl.Reference(4e9, sl.ELECTRON_MASS, -1)).radiation


@pytest.mark.parametrize("start", [0, -0.5, 0.7])
def test_a_solenoid_is_turned_by_xtilt(madx, start):
    line = build(madx, f"solenoid, l=1, ks=0.4, xtilt=1e-4, rot_start={start}")
    # TWISS leaves out the products of the angle and the coordinates. The angle gives 1e-5.
    assert_matches_twiss(madx, line, orbit_limit=2e-8, matrix_limit=2e-4)


def test_one_error_names_all_that_is_unsupported(madx):
    madx.input(f"""beam, {PROTONS}; s: sequence, l=9;
        tw1: twcavity, at=1, l=1, volt=1; tw2: twcavity, at=2, l=1, volt=2;
        lens: solenoid, at=4, l=1, ks=0.1, xtilt=0.1, dx=1e-3;
        flat: beambeam, at=5, sigx=1, sigy=1, bbshape=2;
        fine: quadrupole, at=6, l=1, k1=1, slot_id=3, kmax=2;
        odd: multipole, at=7, knl={{0, 1}}, noise=1; endsequence; use, sequence=s""")
    with pytest.raises(sl.UnsupportedError) as caught:
        sl.from_madx(madx)
    items = str(caught.value).splitlines()[1:]
    assert [item.rpartition(": ")[2] for item in items] == ["tw1, tw2", "lens", "flat", "odd"]
    for item, word in zip(items, ["twcavity", "xtilt", "bbshape", "noise"], strict=True):
        assert word in item


@pytest.mark.parametrize(
    "element",
    [
        "twcavity, l=1, freq=200",
        "solenoid, l=1, xtilt=0.1",
        "rfcavity, l=1, fringe=1, modulationq=0.1",
        "multipole, noise=1, npeak={0.1}",
        "quadrupole, l=1, e1=0.1",
        "crabcavity, harmon=3, rv1=5, rv3=9, volterr=0.1",
        "beambeam, bbshape=2, angle=0.1",
        "thinwire, xma={0.01}",
        "wire, l=1, xma={0.01}",
        "hacdipole, freq=0.3, ramp4=9",
    ],
)
def test_element_that_is_off_is_never_refused(madx, element):
    line = build(madx, element)
    drift = sl.Elements([sl.DriftExact(length=4)], reference=line.reference)
    # A quadrupole's drift is the expanded one.
    np.testing.assert_allclose(follow(line, START), follow(drift, START), rtol=0, atol=1e-13)


def test_length_that_madx_skips_is_a_drift_with_a_warning(madx):
    with pytest.warns(UserWarning, match="MAD-X skips the length of e"):
        line = build(madx, "vacdipole, l=1")
    assert line["e"].length == 1


def test_live_instance_is_sent_no_command(tmp_path):
    with Madx(stdout=False, history=[], cwd=tmp_path) as madx:
        madx.input("a: sequence, l=1; endsequence; b: sequence, l=2; endsequence")
        madx.input(f"beam, {PROTONS}; beam, sequence=b, particle=electron, pc=5; use, sequence=b")
        history = list(madx.history)
        assert sl.from_madx(madx).reference.p0c == 5e9
        with pytest.raises(sl.ArgumentError, match=r"madx\.use\(sequence='a'\)"):
            sl.from_madx(madx, sequence="A")
        assert madx.history == history
    with pytest.raises(sl.ArgumentError, match="no longer running"):
        sl.from_madx(madx)


MACHINES = {
    "elena": (["elena.seq", "highenergy.beam", "highenergy.str"], ""),
    "sps": (["sps.seq", "lhc_q20.str"], "beam, particle=proton, pc=26"),
}


@pytest.mark.parametrize("thin", [False, True], ids=["thick", "thin"])
@pytest.mark.parametrize("machine", MACHINES)
def test_real_machine_has_the_optics_of_madx(madx, machine, thin):
    files, beam = MACHINES[machine]
    for name in files:
        madx.call(str(shared_file(f"madx/{machine}/{name}")))
    madx.input(f"{beam}; use, sequence={machine}")
    if thin:
        # MAKETHIN leaves nested sequences as they are.
        madx.input(f"seqedit, sequence={machine}; flatten; endedit; use, sequence={machine}")
        madx.input(f"select, flag=makethin, slice=4; makethin, sequence={machine}")
        madx.use(machine)
    ring = sl.from_madx(madx)
    assert ("Quadrupole" in ring.describe().type) != thin
    ours, theirs = ring.twiss(), madx.twiss()
    assert (ours.qx, ours.qy) == pytest.approx((theirs.summary.q1, theirs.summary.q2), abs=1e-5)
    np.testing.assert_allclose(ours.betx[1:], theirs.betx, rtol=1e-5)
    np.testing.assert_allclose(ours.bety[1:], theirs.bety, rtol=1e-5)
    np.testing.assert_allclose(ours.dx[1:], theirs.dx * ring.reference.beta0, rtol=0, atol=1e-5)
