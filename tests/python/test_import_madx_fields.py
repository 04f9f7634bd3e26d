"""MAD-X's further strengths, lenses, ramps and second beam, against TWISS, TRACK and PTC."""

import json
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from madx_oracle import (
    ALIGN,
    MADX_COORDINATES,
    PROTONS,
    START,
    assert_matches_track,
    assert_matches_twiss,
    build,
    follow,
    track_in_madx,
    track_in_ptc,
)

FAR = 10 * START
REVERSED = f"{PROTONS}, bv=-1"
IONS = "particle=ion, mass=3, charge=-2, pc=2"
BEND = "sbend, l=1, angle=0.1, e1=0.2, e2=-0.1"
WIRES = """current={100, 0, -40}, xma={0.01, 1, 0}, yma={0.002, 0, 0.02},
    l_phy={1, 1, 2}, l_int={2, 2, 1}"""
LENS = "beambeam, sigx=1e-4, sigy=3e-4, xma=1e-4, yma=2e-4"


def rebuild(madx, element, errors="", beam=PROTONS):
    """As `build`, for a further element in the same MAD-X, which keeps its first definitions."""
    name = f"e{len(madx.sequence)}"
    madx.input(f"beam, {beam}; {name}: {element}; s{name}: line=({name}); use, sequence=s{name}")
    madx.input(f"select, flag=error, clear; select, flag=error, range={name}; {errors}")
    return sl.from_madx(madx)


@pytest.mark.parametrize("beam", [PROTONS, REVERSED], ids=["bv=1", "bv=-1"])
@pytest.mark.parametrize(
    ("element", "errors"),
    [
        (
            "quadrupole, l=1, k1=0.3, k1s=0.1, tilt=0.2, ktap=0.02",
            f"efcomp, dkn={{0, 0.01}}; {ALIGN}",
        ),
        ("sextupole, l=1, k2=2, k2s=1, ktap=0.1", "efcomp, dks={0, 0, 1}"),
        ("octupole, l=0.1, k3=1e4, k3s=2e4, ktap=0.1", ""),
        ("multipole, knl={0, 0.2, 3}, ksl={0, 0.1}, ktap=0.1", "efcomp, dkn={1e-5, 2e-3}"),
        ("kicker, hkick=1e-4, vkick=-2e-4, tilt=0.2", "efcomp, dkn={1e-4}, dks={2e-4}"),
        ("sbend, l=1, angle=0.1, k0=0.1001, e1=0.2, e2=-0.1, h1=2, h2=-3, tilt=0.3", ""),
        ("rbend, l=1, angle=0.1, k0=0.1, e1=0.05, h2=2", ""),
        ("dipedge, h=0.2, e1=0.1, fint=0.5, hgap=0.03", ""),
        ("solenoid, l=1, ks=0.4", ""),
        ("solenoid, l=0.5, ksi=0.2", ""),
        ("rfcavity, volt=0.1, lag=0.1, lagtap=0.02, freq=400", ""),
        ("crabcavity, volt=0.1, lag=0.1, freq=400, rv3=1e9, rv4=1e9", ""),
        (
            "rfmultipole, volt=0.1, lag=0.1, freq=400, knl={0, 0.01}, pnl={0, 0.2}",
            "efcomp, dkn={0, 0.1}",
        ),
        (
            "matrix, l=1, rm16=0.2, kick5=1e-3, tm116=3, tm161=3, tm255=2, tm566=40, tm633=1",
            "",
        ),
        ("elseparator, l=1, ex=0.01, ey=-0.02, tilt=0.3", ALIGN),
    ],
)
def test_against_twiss(madx, element, errors, beam):
    madx.input("option, -sympl")
    assert_matches_twiss(madx, build(madx, element, errors, beam), 3e-10, 2e-6)


@pytest.mark.parametrize("beam", [PROTONS, REVERSED, IONS], ids=["bv=1", "bv=-1", "ions"])
@pytest.mark.parametrize(
    ("element", "errors", "limit"),
    [
        ("solenoid, ks=0.7, ksi=0.3", "", 1e-14),
        ("solenoid, ks=0.1, ksi=-3, lrad=2", "ealign, dx=1e-3", 1e-14),
        ("multipole, knl={0.1}, ksl={-0.05, 0.1}", "efcomp, dks={1e-4}", 1e-14),
        ("multipole, knl={-0.1}, ksl={0.05}, tilt=0.2", "", 1e-14),
        ("yrotation, angle=0.01", "", 1e-14),
        ("srotation, angle=0.3", "", 1e-14),
        (f"wire, {WIRES}", "", 2e-11),  # The two codes' constants differ by 1e-8.
        (f"{LENS}, charge=-2, npart=1e10", "", 1e-11),
        (f"{LENS}, npart=1e10, bbdir=1", "", 1e-11),
        ("beambeam, sigx=2e-4, sigy=2e-4, npart=1e10, bbdir=0", "ealign, dx=1e-4", 1e-11),
    ],
)
def test_against_track(madx, element, errors, limit, beam):
    madx.input("option, bborbit")
    line = build(madx, element, errors, beam)
    # MAD-X's lenses kick every particle as they do one of the reference's speed.
    start = START * [1, 1, 1, 1, 1, "beambeam" not in element]
    np.testing.assert_allclose(
        follow(line, start), track_in_madx(madx, [start])[1], rtol=0, atol=limit
    )


@pytest.mark.parametrize("beam", [PROTONS, REVERSED], ids=["bv=1", "bv=-1"])
@pytest.mark.parametrize(
    ("base", "strength"),
    [
        ("sbend, l=1, angle=0.01", "k0s=1e-3"),
        ("sbend, l=1, angle=0.01", "k1s=0.01"),
        ("sbend, l=1, angle=0.01", "k2s=1"),
        ("rbend, l=1, angle=0.01", "k3=100, k3s=-200"),
        ("sbend, l=1, angle=0.01", "knl={0, 0.01}, ksl={0, 0, 5}"),
        ("quadrupole, l=1, k1=0.1, k1s=0.2", "knl={0, 0.01}, ksl={0, 0.02}"),
        ("quadrupole, l=1, k1=0.001", "k0=1e-5, knl={1e-5, 0, 2}, ksl={3e-5}"),
        ("sextupole, l=0.5, k2=1", "knl={0, 0.01}, ksl={1e-5}"),
        ("octupole, l=0.5, k3=10", "knl={0, 0, 3}"),
        ("solenoid, l=1, ks=0.1", "knl={0, 0.01}"),
    ],
)
def test_strengths_that_only_ptc_tracks(madx, base, strength, beam):
    ends = []
    for element in (base, f"{base}, {strength}"):
        line = rebuild(madx, element, beam=beam)
        for bend in (each for each in line if isinstance(each, sl.Bend)):
            # PTC's edges lack the fringes and the wedges of multipoles.
            bend.edge_entry_model = bend.edge_exit_model = "dipole-only"
        ends.append([follow(line, FAR)[:, 0], track_in_ptc(madx, FAR)])
    ours, theirs = np.subtract(ends[1], ends[0])
    # PTC adds the curvature's share of each order, which is of the size h x.
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4 * np.abs(theirs).max())


@pytest.mark.parametrize(
    "element", ["sbend, l=1, angle=0.1, k1=0.2, k2=1", "rbend, l=1, angle=0.1"]
)
def test_second_beam_in_a_bend_without_k0(madx, element):
    """TWISS gives the edges of such a bend the first beam's field, so PTC is the witness."""
    line = rebuild(madx, element, "efcomp, dkn={0, 0.01}", REVERSED)
    np.testing.assert_allclose(
        follow(line, START)[:, 0], track_in_ptc(madx, START), rtol=0, atol=1e-10
    )


def test_second_beam_keeps_the_focusing_of_faces_as_in_twiss(madx):
    assert_matches_twiss(madx, build(madx, BEND, ALIGN, REVERSED), 5e-8, 1e-4)


def test_second_beam_has_the_apertures_of_track(madx):
    shape = "apertype=rectangle, aperture={0.03, 0.01}, aper_offset={0.01, 0.005}, tilt=0.4"
    line = build(madx, f"multipole, {shape}", "ealign, dx=0.01, dpsi=0.2, arex=0.005", REVERSED)
    starts = np.random.default_rng(0).uniform(-0.05, 0.05, (6, 200)) * np.c_[[1, 0, 1, 0, 0, 0]]
    alive, _ = track_in_madx(madx, starts.T)
    assert 10 < alive.size < 190
    assert np.flatnonzero(np.isfinite(follow(line, starts)[0])).tolist() == sorted(alive)


@pytest.mark.parametrize(("first", "later"), [(1, -1), (-1, 1)])
@pytest.mark.parametrize("bend", ["multipole, knl={-0.1}", "sbend, l=1, angle=-0.1, k0=-0.1"])
def test_direction_is_the_one_that_use_found(madx, bend, first, later):
    line = build(madx, bend, f"beam, bv={later}", f"{PROTONS}, bv={first}")
    assert_matches_twiss(madx, line, 1e-8, 1e-4)


def test_tunes_of_a_second_beam_and_of_a_sliced_solenoid(tmp_path):
    path = tmp_path / "ring.madx"
    path.write_text("""beam, particle=proton, pc=3, bv=-1; b: sbend, l=2, angle=pi/8;
        f: quadrupole, l=0.4, k1=0.9; g: quadrupole, l=0.4, k1=-0.85; d: drift, l=0.6;
        c: line=(f, d, b, d, g, d, b, d); s: line=(8*c); use, sequence=s;""")
    twiss = sl.from_madx(path).twiss()
    assert (twiss.qx, twiss.qy) == pytest.approx((2.128601094, 1.750372349), abs=1e-8)
    path.write_text("""beam, particle=proton, pc=3; so: solenoid, l=1, ks=0.2;
        f: quadrupole, l=0.5, k1=0.5; g: quadrupole, l=0.5, k1=-0.45;
        s: sequence, l=8; f, at=0.25; so, at=2; g, at=4.25; endsequence; use, sequence=s;
        select, flag=makethin, slice=4; makethin, sequence=s; use, sequence=s;""")
    twiss = sl.from_madx(path).twiss()
    assert (twiss.qx, twiss.qy) == pytest.approx((0.186595727, 0.124385553), abs=1e-8)


@pytest.mark.slow
def test_second_beam_has_the_tunes_of_xsuites_reflected_line(madx):
    """Xsuite gives an error of the normal gradient the opposite sign to TWISS, so there is none."""
    xt = pytest.importorskip("xtrack")
    madx.input(f"""beam, {REVERSED}; b: sbend, l=2, angle=-pi/8, e1=-0.05, e2=-0.1; d: drift, l=0.6;
        f: quadrupole, l=0.4, k1=0.9; g: quadrupole, l=0.4, k1=-0.85; m: multipole, knl={{0, 0, 1}};
        c: line=(f, m, d, b, d, g, d, b, d); s: line=(8*c); use, sequence=s;
        select, flag=error, range=m[3]; efcomp, dks={{0, 0.01}}""")
    ours = sl.from_madx(madx).twiss()
    line = xt.Line.from_madx_sequence(madx.sequence.s, enable_field_errors=True)
    line.configure_bend_model(core="bend-kick-bend", edge="full")
    line.particle_ref = xt.Particles(p0c=1.2e9)
    theirs = line.twiss(method="4d")
    assert (ours.qx, ours.qy) == pytest.approx((theirs.qx, theirs.qy), abs=1e-7)
    assert (ours.dqx, ours.dqy) == pytest.approx((theirs.dqx, theirs.dqy), abs=0.01)


def test_second_ring_of_a_collider_needs_no_beam_of_its_own(tmp_path):
    path, reference = tmp_path / "rings.seq", sl.Reference(3e9)
    path.write_text(
        "ip: marker;"
        + "".join(
            f"""b{n}: sbend, l=2, angle={sign}pi/4; f{n}: quadrupole, l=0.4, k1={sign}0.5;
            g{n}: quadrupole, l=0.4, k1={sign}(-0.45);
            r{n}: sequence, l=32, refer=entry; ip, at=0;"""
            + "".join(
                f"f{n}, at={at}; b{n}, at={at + 1}; g{n}, at={at + 4}; b{n}, at={at + 5};"
                for at in range(0, 32, 8)
            )
            + "endsequence;"
            for n, sign in ((1, ""), (2, "-"))
        )
    )
    first = sl.from_madx(path, sequence="r1", reference=reference).twiss()
    with pytest.warns(UserWarning, match="r2 meets r1 .* bv=-1"):
        second = sl.from_madx(path, sequence="r2", reference=reference).twiss()
    assert (second.qx, second.qy) == pytest.approx((first.qx, first.qy), abs=1e-12)
    path.write_text(path.read_text() + "beam, particle=proton, pc=3;")
    assert sl.from_madx(path, sequence="r2")["b2"].angle < 0


def test_ktap_of_a_bend_scales_its_dipole_field_alone(madx):
    tapered = rebuild(madx, f"{BEND}, k1=0.1, ktap=0.01")
    stronger = rebuild(madx, f"{BEND}, k1=0.1, k0=0.101")
    np.testing.assert_allclose(follow(tapered, START), follow(stronger, START), rtol=0, atol=1e-16)
    assert_matches_twiss(
        madx, rebuild(madx, "multipole, knl={0.1}, angle=0.1, ktap=1e-4"), 1e-8, 1e-4
    )


@pytest.mark.parametrize(
    "element", ["quadrupole, l=1, k1=0.2", "sbend, l=1, angle=0.01", "multipole, knl={0, 0.2}"]
)
def test_ktap_of_a_beam_that_radiates_is_the_elements_taper(madx, element):
    line = build(madx, f"{element}, ktap=0.02", beam="particle=electron, pc=0.1, radiate")
    assert line["e"].delta_taper == 0.02
    assert_matches_twiss(madx, line, 1e-9, 1e-5)


def test_curved_faces_of_a_sliced_bend_are_those_of_the_whole(madx):
    def effect(sliced):
        ends = []
        for faces in ("", ", h1=2, h2=-3"):
            name = f"b{len(madx.sequence)}"
            madx.input(f"""beam, {PROTONS}; {name}: {BEND}{faces}; s{name}: sequence, l=1;
                {name}, at=0.5; endsequence; use, sequence=s{name}""")
            if sliced:
                madx.input(f"select, flag=makethin, slice=20; makethin, sequence=s{name}")
                madx.use(f"s{name}")
            ends.append(follow(sl.from_madx(madx), FAR))
        return ends[1] - ends[0]

    whole = effect(sliced=False)
    assert np.abs(whole).max() > 1e-7
    np.testing.assert_allclose(effect(sliced=True), whole, rtol=0, atol=0.01 * np.abs(whole).max())


def test_thin_dipole_in_two_planes_is_a_tilted_one(madx):
    both = rebuild(madx, "multipole, knl={0.1*cos(0.4)}, ksl={-0.1*sin(0.4)}, lrad=1", ALIGN)
    tilted = rebuild(madx, "multipole, knl={0.1}, tilt=0.4, lrad=1", ALIGN)
    np.testing.assert_allclose(follow(both, FAR), follow(tilted, FAR), rtol=0, atol=1e-15)


def test_option_thin_cf(madx):
    madx.input("option, thin_cf")
    assert_matches_track(madx, build(madx, "multipole, knl={0.1, 0.1, 1}, lrad=1"), 2e-10)


def test_errors_of_a_kicker_beyond_the_dipole(madx):
    errors = "efcomp, dkn={0, 0.01, 2}, dks={0, 0, 3}"
    kicker, multipole = (rebuild(madx, kind, errors) for kind in ("hkicker", "multipole"))
    np.testing.assert_array_equal(follow(kicker, FAR), follow(multipole, FAR))
    assert follow(kicker, FAR)[1] != FAR[1]


@pytest.mark.parametrize("kind", ["crabcavity", "rfmultipole"])
def test_harmon_gives_a_frequency(madx, kind):
    line = build(madx, f"{kind}, volt=1, harmon=3")
    assert line["e"].frequency == pytest.approx(3 * line.reference.beta0 * 299792458 / 4, rel=1e-14)


CRAB = "crabcavity, volt=0.1, freq=400, tilt=0.3"


@pytest.mark.parametrize(
    "element",
    [
        f"{CRAB}, rv1=2, rv2=4, rv3=2, rv4=3",
        f"{CRAB}, rv1=3, rv3=4, lagf=0.1",
        f"{CRAB}, rv3=1e9, lag=0.05, lagf=0.2, rph1=3, rph2=5",
        "hacdipole, volt=1e-3, freq=0.27, lag=0.1, ramp1=2, ramp2=5, ramp3=7, ramp4=11",
        "vacdipole, volt=-1e-3, freq=0.31, ramp3=5, ramp4=5",
        "hkicker, kick=1e-4, sinkick=1, sinpeak=1e-4, sintune=0.1, sinphase=0.2",
        "kicker, sinkick=1, sinpeak=1e-4, sintune=0.3, tilt=0.2",
    ],
)
def test_what_follows_the_turn_against_track(madx, tmp_path, element):
    madx.input(
        f"beam, {PROTONS}; e: {element}; d: drift, l=0.1; s: line=(e, d, e); use, sequence=s"
    )
    sl.from_madx(madx).save(tmp_path / "saved.json")
    line = sl.Elements.load(tmp_path / "saved.json")
    madx.input("track, onepass, onetable")
    madx.start(**dict(zip(MADX_COORDINATES, START * [1, 1, 1, 1, 30, 0], strict=True)))
    madx.input("run, turns=13; endtrack")
    table = madx.table.trackone
    beam = sl.Particles(line.reference, **{name: table[name][0] for name in ("x", "px", "y", "py")})
    beam.zeta[:] = table.t[0] * line.reference.beta0
    job = sl.TrackJob(line, beam)
    assert np.ptp(table.px) + np.ptp(table.py) > 1e-5
    for turn in range(1, 14):
        job.track()
        ours = [beam.px[0], beam.py[0], beam.ptau[0]]
        assert ours == pytest.approx([table[name][turn] for name in ("px", "py", "pt")], abs=1e-13)


def test_thick_wire_and_collimator_kick_in_their_middle(madx):
    madx.input("option, bborbit, -sympl")
    for kind in ("wire", "collimator"):
        assert_matches_twiss(madx, rebuild(madx, f"{kind}, l=1, {WIRES}"), 1e-9, 1e-4)


def test_option_bb_ultra_relati_and_the_particles_of_the_beam(madx):
    madx.input("option, bborbit, bb_ultra_relati")
    line, start = build(madx, LENS, beam=f"{PROTONS}, npart=1e10"), START * [1, 1, 1, 1, 1, 0]
    np.testing.assert_allclose(
        follow(line, start), track_in_madx(madx, [start])[1], rtol=0, atol=1e-11
    )


RING = f"""beam, {PROTONS}, npart=1e7; f: multipole, knl={{0, 0.2}}; g: multipole, knl={{0, -0.21}};
    d: drift, l=4; k: kicker, hkick=2e-5, vkick=1e-5; bb: {LENS};
    w: wire, current={{5}}, xma={{0.01}}, yma={{0.002}}, l_phy={{1}}, l_int={{2}};
    c: line=(f, bb, d, g, d); s: line=(k, 2*c, w, 3*c); use, sequence=s;"""


@pytest.mark.parametrize("option", ["-bborbit", "bborbit"])
def test_lenses_move_the_orbit_only_with_bborbit(madx, option):
    madx.input(f"option, {option}; {RING}")
    ours, theirs = sl.from_madx(madx).twiss(), madx.twiss(tolerance=1e-12)
    assert (ours.qx, ours.qy) == pytest.approx((theirs.summary.q1, theirs.summary.q2), abs=1e-6)
    assert (ours.x[0], ours.y[0]) == pytest.approx((theirs.x[0], theirs.y[0]), abs=1e-10)


def test_lens_leaves_the_axis_of_an_open_line_alone(madx):
    line = build(madx, f"wire, {WIRES}", "ealign, dx=1e-3, dpsi=0.3")
    assert np.abs(follow(line, np.zeros(6))).max() < 1e-16
    assert abs(follow(line, FAR)[1, 0] - FAR[1]) > 1e-6


@pytest.mark.parametrize(
    ("extra", "method"),
    [
        ("k, sinkick=1, sinpeak=1e-6, sintune=0.1;", "(TRACK; both with bborbit)"),
        ("k, sinkick=1, sinpeak=1e-6, sintune=0.1; f, ktap=0.01;", "without what follows the turn"),
    ],
)
def test_compare_takes_lenses_and_drives(command, extra, method):
    Path("ring.madx").write_text(f"{RING} {extra}")
    result = json.loads(command("compare", "ring.madx", "--json", "--turns", 2))
    assert method in result["peer"]
    assert result["first_difference"] is None


@pytest.mark.parametrize("beam", [PROTONS, REVERSED], ids=["bv=1", "bv=-1"])
@pytest.mark.parametrize("plane", "hv")
@pytest.mark.parametrize("kick", [0, 2e-4])
def test_a_kicker_of_one_plane_has_two_names_for_its_kick(madx, plane, kick, beam):
    madx.input(f"first = {kick}; second = 1e-4")
    line = build(madx, f"{plane}kicker, kick:=first, {plane}kick:=second", beam=beam)
    assert_matches_twiss(madx, line, 1e-9)
    line.vars["second"] = madx.globals["second"] = -3e-4
    assert_matches_twiss(madx, line, 1e-9)


def test_a_marker_for_sixtrack_is_a_marker(madx):
    assert_matches_twiss(madx, build(madx, "sixmarker, eltype=22, attr={1, 2}"))
