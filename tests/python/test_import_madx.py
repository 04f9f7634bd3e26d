"""Imported MAD-X sequences, against MAD-X's own TWISS and TRACK."""

import numpy as np
import pytest

import sixlane as sl
from madx_oracle import MADX_COORDINATES, PROTONS, Madx, build, follow, survivors, track_in_madx
from support import shared_file

START = np.array([1e-4, 2e-5, -2e-4, 3e-5, 1e-3, 1e-4])
ALIGN = "ealign, dx=1e-4, dy=-2e-4, ds=3e-4, dtheta=2e-4, dphi=-1e-4, dpsi=3e-4"
THIN_BEND = "multipole, knl={0.1, 0.02, 3}, ksl={0, 0.01}, lrad=1"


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


def test_aperture_from_a_file_is_refused(madx, tmp_path):
    (tmp_path / "shape.dat").write_text("0.02 0\n0 0.01\n-0.02 0\n0 -0.01\n")
    with pytest.raises(sl.UnsupportedError, match=r"apertype shape\.dat.*: e"):
        build(madx, 'marker, apertype="shape.dat"')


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


def test_one_error_names_all_that_is_unsupported(madx):
    madx.input(f"""beam, {PROTONS}, bv=-1; s: sequence, l=9;
        zs1: elseparator, at=1, l=1, ex=1; zs2: elseparator, at=2, l=1, ey=1;
        pole: sbend, at=3, l=1, angle=0.1, h1=0.2; lens: solenoid, at=4, ks=0.1, ksi=0.1;
        map: matrix, at=5, tm111=1; fine: quadrupole, at=6, l=1, k1=1, slot_id=3, kmax=2;
        odd: hkicker, at=7, sinkick=1; both: multipole, at=8, knl={{0.1}}, ksl={{0.1}};
        endsequence; use, sequence=s""")
    with pytest.raises(sl.UnsupportedError) as caught:
        sl.from_madx(madx)
    items = str(caught.value).splitlines()[1:]
    names = [item.rpartition(": ")[2] for item in items]
    assert names == ["s", "zs1, zs2", "pole", "lens", "map", "odd", "both"]
    for item, word in zip(items, ["bv", "elsep", "h1", "thin", "tm111"], strict=False):
        assert word in item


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
