"""Lattices of elegant track as they do there, and their new maps obey the laws of physics."""

import json
import os

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import elegant_oracle
import sixlane as sl
from elegant_oracle import (
    MOMENTUM,
    REFERENCE,
    compare,
    difference,
    find_elegant,
    jacobian,
    load,
    page_of,
    run_elegant,
    sample,
    track_here,
    track_there,
    write_tables,
)
from support import shared_file

BEND = "CSBEND,L=1,ANGLE=0.2,E1=0.1,E2=0.2,HGAP=0.02"
FRINGES = (
    "I0P=0.01,I1P=2e-4,I2P=3e-5,I3P=2e-6,LAMBDA2P=3e-6,"
    "I0M=-0.01,I1M=3e-4,I2M=-2e-5,I3M=1e-6,LAMBDA2M=2e-6,EDGE1_EFFECTS=1"
)
RING = """
QF: KQUAD,L=0.3,K1=1.0,N_SLICES=3
QD: KQUAD,L=0.3,K1=-0.9,N_SLICES=3
SF: KSEXT,L=0.1,K2=4
B: CSBEND,L=1,ANGLE="pi 8 /",E1=0.2,E2=0.1,HGAP=0.02,N_SLICES=8
D: DRIF,L=0.4
RF: RFCA,VOLT=5e5,PHASE=180,FREQ={frequency!r}
HALF: LINE=(QF,SF,D,B,D,QD)
{more}
RING: LINE=({first}RF,4*(HALF,-HALF),4*(HALF,-HALF){last})
"""
LENGTH = 16 * 2.5


def ring(harmonic=60, more="", first="", last=""):
    frequency = harmonic * REFERENCE.beta0 * 299792458 / LENGTH
    return RING.format(frequency=frequency, more=more, first=first, last=last)


@pytest.fixture
def elegant_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{find_elegant().parent}")


@pytest.mark.parametrize(
    "text",
    [
        f"{BEND},K1=0.5,K2=10,K3=300,DX=1e-3,DY=1e-3,DZ=1e-3",
        f"{BEND},K1=0.5,K2=10,EDGE_ORDER=2,ANGLE=-0.2,TILT=0.3,INTEGRATION_ORDER=6",
        f"{BEND},EDGE1_EFFECTS=3,EDGE2_EFFECTS=0,FSE=1e-3,INTEGRATION_ORDER=2",
        f"{BEND},USE_BN=1,B1=2,B2=30,FSE_DIPOLE=1e-3,FSE_QUADRUPOLE=0.01,XKICK=1e-3",
        f"B: {BEND},FINT1=0.2,EDGE2_EFFECTS=3\nD: EDRIFT,L=1\nH: LINE=(B,D)\nL: LINE=(H,D,-H,D,-B)",
        f"B: {BEND}\nM: MARK\nP: MONI\nL: LINE=(B,B,M,-B,P,B)",
        "KQUAD,L=0.5,B=0.2,BORE=0.03,INTEGRATION_ORDER=6,N_KICKS=7,LEFFECTIVE=0.4,HKICK=1e-4",
        "E: ENERGY,CENTRAL_ENERGY=1955.9\nQ: KQUAD,L=0.1,K1=2\nL: LINE=(E,Q)",
        f"KQUAD,L=0.5,K1=2,{FRINGES},EDGE2_EFFECTS=1,FSE=0.1,TILT=0.2,DX=1e-3,DZ=0.01",
        f"KQUAD,L=0.5,K1=2,{FRINGES},EDGE2_EFFECTS=2,EDGE2_LINEAR=0,LEFFECTIVE=0.4",
        f"Q: KQUAD,L=0.5,K1=2,{FRINGES}\nL: LINE=(Q,-Q)",
        f"KQUAD,L=0.5,K1=2,{FRINGES},EDGE2_EFFECTS=1,MALIGN_METHOD=4,YAW=1e-3,PITCH=1e-3",
        "MALIGN,DP=1e-3,DE=1e-4,DT=1e-12",
        "ROTATE,TILT=0.2,EXCLUDE_FLOOR=1",
        "MULT,L=0.2,BTIPL=0.1,BORE=0.02,ORDER=3",
        "MALIGN,DX=1e-3,DY=2e-3,DZ=0.01,DXP=1e-4,DYP=2e-4,DP=1e-3",
        "D: DRIF,L=3\nC: RFCA,VOLT=1e6,PHASE_REFERENCE=3,T_REFERENCE=1e-9\nL: LINE=(2*(D,C))",
        'D: DRIF,L=300\nC: RFCA,VOLT=1e6,PHASE=150,FIDUCIAL="light"\nL: LINE=(D,C)',
    ],
)
def test_a_map_that_elegant_names_is_the_same_here(text, tmp_path):
    assert compare(tmp_path, text) < 1e-9


@pytest.mark.parametrize(
    ("text", "tolerance"),
    [
        (f"{BEND},EDGE_ORDER=2,H1=1,H2=2", 1e-5),
        (f"{BEND},REFERENCE_CORRECTION=1,K1=1,TILT=0.2", 1e-4),
        (f"{BEND},MALIGN_METHOD=4,EYAW=1e-3,EPITCH=1e-3,ETILT=1e-3,DX=1e-4", 2e-3),
        ("KQUAD,L=0.5,K1=2,PITCH=1e-3,YAW=2e-3,MALIGN_METHOD=4,TILT=0.5,DX=1e-3", 1e-9),
        ("KQUAD,L=0.5,K1=2,EDGE1_EFFECTS=2,EDGE2_EFFECTS=3", 1e-9),
        ('KSEXT,L=0.5,K2=2,HKICK=1e-4,VKICK=2e-4,STEERING_MULTIPOLES="even.sdds"', 1e-9),
        ('EVKICK,KICK=2e-4,STEERING_MULTIPOLES="even.sdds"', 1e-6),
        ("SEXT,L=0.2,K2=20,K1=0.5,J1=0.3,FSE=0.1", 2e-5),
        ("KSEXT,L=0.2,K2=20,K1=0.5,J1=0.3,FSE=0.1", 1e-9),
        ('CWIGGLER,L=0.4,B_MAX=1,PERIODS=4,BY_FILE="by.sdds",STEPS_PER_PERIOD=24', 1e-6),
        ('CWIGGLER,L=0.4,BX_MAX=1,PERIODS=4,BX_FILE="bx.sdds",TILT=0.3', 1e-6),
    ],
)
def test_other_maps_agree_to_elegants_order(text, tolerance, tmp_path):
    write_tables(tmp_path)
    assert compare(tmp_path, text) < tolerance


@pytest.mark.parametrize(
    "settings",
    [
        "END1_FOCUS=1,END2_FOCUS=1,N_KICKS=1,DX=1e-4,STANDING_WAVE=1",
        "END2_FOCUS=1,N_KICKS=5",
        "END1_FOCUS=1,END2_FOCUS=1,BODY_FOCUS_MODEL=SRS",
        "BODY_FOCUS_MODEL=SRS,N_KICKS=1,PHASE=180",
    ],
)
def test_a_cavity_focuses_as_in_elegant(settings, tmp_path):
    text = f"C: RFCA,L=1,VOLT=5e7,PHASE=70,FREQ=2856e6,{settings}\nL: LINE=(2*C)"
    start = sample(zeta=1e-3, delta=1e-3) / 10
    with pytest.warns(UserWarning, match="focusing is linear in zeta"):
        ours = track_here(load(tmp_path, text), start)
    (theirs,) = track_there(tmp_path, [text], start, [2])
    assert difference(ours[:4], theirs[:4]) < 5e-6


@pytest.mark.parametrize(
    ("settings", "tolerance"),
    [
        (f"{FRINGES},FRINGE_TYPE=integrals,FSE=0.1,LEFFECTIVE=0.4", 1e-8),
        (f"{FRINGES},FRINGE_TYPE=integrals,EDGE1_EFFECTS=0", 1e-8),
        (FRINGES, 1e-8),
        ("FFRINGE=0.3,TILT=0.2", 1e-6),
        ("FFRINGE=0.3,FRINGE_TYPE=inset", 1e-6),
    ],
)
def test_a_quad_has_elegants_soft_fringes(settings, tolerance, tmp_path):
    text = f"Q: QUAD,L=0.5,K1=2,{settings}\nL: LINE=(Q,-Q)"
    assert compare(tmp_path, text, sample() / 100) < tolerance


@pytest.mark.filterwarnings("ignore:.*only near the reference")
@pytest.mark.parametrize(
    "settings",
    [
        "N_KICKS=0",
        "N_KICKS=1",
        "N_KICKS=10,END1_FOCUS=1,END2_FOCUS=1,BODY_FOCUS_MODEL=TW1",
        "BODY_FOCUS_MODEL=SRS,END1_FOCUS=1,END2_FOCUS=1",
        "N_KICKS=10,STANDING_WAVE=1,L=0.05,VOLT=1e6,PHASE=0,END2_FOCUS=1",
        "N_KICKS=10,CHANGE_P0=0",
    ],
)
def test_a_slow_beam_keeps_its_phase_along_a_linac(settings, tmp_path, monkeypatch):
    slow = sl.Reference(2e7, REFERENCE.mass0, -1)
    monkeypatch.setattr(elegant_oracle, "REFERENCE", slow)
    monkeypatch.setattr(elegant_oracle, "MOMENTUM", slow.p0c / slow.mass0)
    text = f"C: RFCA,L=3,VOLT=3e7,PHASE=60,FREQ=2856e6,CHANGE_P0=1,{settings}\nD: EDRIFT,L=1\n"
    text += "E: ENERGY,MATCH_BEAMLINE=1\nL: LINE=(C,D,C,D,E)"
    line, start = load(tmp_path, text), sample(zeta=1e-3, delta=1e-3) / 100
    (theirs,) = track_there(tmp_path, [text], start, [0])
    momentum = page_of(tmp_path / "0.out").parameters["pCentral"] * slow.mass0
    assert line[-1].p0c == pytest.approx(momentum, rel=2e-7)
    ours = track_here(line, start)
    assert difference(ours[:4], theirs[:4]) < 3e-6
    assert np.abs(ours[5] - theirs[5]).max() < 1e-6
    assert np.abs(track_here(line, np.zeros((6, 1)))).max() < 1e-12


@pytest.mark.parametrize(
    "text",
    [
        "CLEAN,XLIMIT=1,YPLIMIT=1.2,DELTALIMIT=1.5,TLIMIT=1.5",
        "CLEAN,MODE=absdev,TLIMIT=2e-11,YLIMIT=1e-3,XPLIMIT=2e-4",
        "PFILTER,DELTALIMIT=1e-3,BEAMCENTERED=1",
        "CENTER,DELTA=1,Y=0",
        "ENERGY,MATCH_PARTICLES=1",
    ],
)
def test_an_element_follows_the_beam_as_in_elegant(text, tmp_path):
    start = sample(200) + 2e-4
    assert compare(tmp_path, text, start) < 1e-9
    assert not np.allclose(track_here(load(tmp_path, text), start), start)


def test_a_cut_in_sigmas_keeps_a_lone_particle(tmp_path):
    start = sample()[:, :1]
    assert difference(track_here(load(tmp_path, "CLEAN,XLIMIT=3,TLIMIT=3"), start), start) < 1e-12


@pytest.mark.parametrize("turn", [0, 2])
def test_an_offset_acts_on_its_pass_alone(turn, tmp_path):
    more = f"M: MALIGN,DX=1e-4,DYP=1e-5,DZ=1e-3,DT=1e-12,DE=1e-4,ON_PASS={turn}\n"
    more += "T: ROTATE,TILT=0.1,ON_PASS=1"
    assert compare(tmp_path, ring(more=more, last=",M,T,D,M"), turns=4) < 1e-8


def test_an_offset_before_recirc_is_tracked_and_left_out_of_the_optics(tmp_path):
    text = ring(more="M: MALIGN,DX=1e-4,ON_PASS=0\nR: RECIRC", first="M,R,")
    load(tmp_path, text).save(tmp_path / "saved.json")
    line = sl.Elements.load(tmp_path / "saved.json")
    assert np.abs(line.twiss().x).max() < 1e-7
    (theirs,) = track_there(tmp_path, [text], sample(), [LENGTH], turns=3)
    assert difference(track_here(line, sample(), 3), theirs) < 1e-8


@pytest.mark.parametrize(
    "settings",
    [
        "ALPHAX=1,ALPHAY=-0.5,ALPHAC=1e-3,ALPHAC2=100,ETAX=0.5,ETAPX=0.1,ETAY=0.2,TILT=0.3",
        "NUX1M=200,NUY2M=1e6,NUX3M=1e11,NUX1AX=1e4,NUY1AX=2e4,NUX1AY=-1e4,NUY1AY=3e3",
    ],
)
def test_an_ilmatrix_turns_the_slopes(settings, tmp_path):
    text = f"ILMATRIX,L=100,NUX=3.21,NUY=2.37,BETAX=10,BETAY=4,CROSS_RESONANCE=1,{settings}"
    assert compare(tmp_path, text, sample(delta=1e-4, zeta=1e-3)) < 1e-8


def test_a_ring_of_an_ilmatrix_has_its_optics(tmp_path):
    with pytest.warns(UserWarning, match="CROSS_RESONANCE"):
        line = load(tmp_path, "ILMATRIX,L=99,NUX=0.21,NUY=0.37,BETAX=10,BETAY=4,NUX1M=2,ETAX=0.1")
    optics = line.twiss()
    found = optics.qx, optics.qy, optics.dqx, optics.betx[0], optics.dx[0]
    assert found == pytest.approx((0.21, 0.37, 2, 10, 0.1), rel=1e-6)


def test_a_reflected_taper_has_its_ends_swapped(tmp_path):
    text = "T: TAPERAPR,L=3,XSTART=2e-3,XEND=1e-3,YSTART=1e-3\nL: LINE=(-T)"
    assert compare(tmp_path, text, sample(200)) < 1e-9


def test_an_elliptical_taper_is_an_ellipse_at_both_ends(tmp_path):
    with pytest.warns(UserWarning, match="TAPERAPE"):
        line = load(tmp_path, "TAPERAPE,L=2,ASTART=2e-3,AEND=1.5e-3,BSTART=1e-3,BEND=2e-3")
    start = sample(200)
    end = track_here(load(tmp_path, "EDRIFT,L=2"), start)
    hits = np.hypot(start[0] / 2e-3, start[2] / 1e-3) > 1
    hits |= np.hypot(end[0] / 1.5e-3, end[2] / 2e-3) > 1
    np.testing.assert_array_equal(np.isnan(track_here(line, start)[0]), hits)


@pytest.mark.parametrize("strength", ["B=1,POLES=20", "K=9.3,POLES=21", "RADIUS=5,POLES=8"])
def test_a_wiggler_has_elegants_path_on_the_axis(strength, tmp_path):
    line = load(tmp_path, f"WIGGLER,L=1,{strength}")
    assert np.abs(track_here(line, np.zeros((6, 1)))).max() < 1e-14


@pytest.mark.filterwarnings("ignore:.*only near the reference")
@pytest.mark.parametrize(
    "text",
    [
        "WIGGLER,L=1,B=1,POLES=20",
        'MATR,L=0.5,FILENAME="matrix.txt",ORDER=2',
        "CLEAN,MODE=absvalue,XLIMIT=1e-4",
        "CLEAN,XPLIMIT=1.5",
        "CENTER",
        "ENERGY,MATCH_PARTICLES=1",
        "QUAD,L=0.5,K1=1,I1P=1e-3,FRINGE_TYPE=integrals",
        "RFCA,L=1,VOLT=2e7,PHASE=60,CHANGE_P0=1,N_KICKS=10,BODY_FOCUS_MODEL=TW1",
        "RFCA,L=3,VOLT=3e8,PHASE=85,FREQ=2856e6,CHANGE_P0=1",
        "RFCA,L=3,VOLT=6e7,PHASE=60,FREQ=2856e6,CHANGE_P0=1",
        "KICKER,L=0.2,HKICK=5e-4,VKICK=1e-3,EDGE_EFFECTS=1,TILT=0.3",
        "MALIGN,DX=1e-5,ON_PASS=1",
        "ILMATRIX,L=9,NUX=0.21,NUY=0.37,BETAX=9,BETAY=4",
        "RFCA,L=1,VOLT=2e7,PHASE=80,CHANGE_P0=1,END1_FOCUS=1,END2_FOCUS=1,BODY_FOCUS_MODEL=SRS",
    ],
)
def test_compare_raises_no_alarm(text, command, tmp_path, elegant_on_path):
    write_tables(tmp_path)
    (tmp_path / "line.lte").write_text(f"E: {text}\nD: EDRIFT,L=1\nL: LINE=(D,E,D,E)")
    result = json.loads(command("compare", "line.lte", "--p0c", 1e9, "--turns", 1, "--json"))
    assert max(result["differences"].values()) < (2e-4 if text[:3] == "WIG" else 1e-5)


@pytest.mark.parametrize("harmonic", [60, 60.0005])
def test_a_cavitys_phase_runs_on_from_turn_to_turn(harmonic, tmp_path):
    assert compare(tmp_path, ring(harmonic), turns=20) < 1e-8


@pytest.mark.parametrize(
    "shape", ["", ",ELLIPTICAL=1", ',ELLIPTICAL=1,OPEN_SIDE="+x"', ",ELLIPTICAL=1,EXPONENT=4"]
)
def test_maxamp_holds_from_its_place_on(shape, tmp_path):
    text = f"A: MAXAMP,X_MAX=2e-3,Y_MAX=1.5e-3{shape}\nZ: MAXAMP\nD: DRIF,L=3\nL: LINE=(D,A,D,Z,D)"
    assert 20 < np.isnan(track_here(load(tmp_path, text), sample(200))[0]).sum() < 150
    assert compare(tmp_path, text, sample(200)) < 1e-9


@pytest.mark.parametrize(
    "magnet", ["KQUAD,K1=0.5", "KSEXT,K2=40", "DQCOR,K1=0.5", "CSBEND,ANGLE=0.2,K1=0.4"]
)
@pytest.mark.parametrize(
    "pipe",
    [
        "MAXAMP,X_MAX=0.02,Y_MAX=0.01,ELLIPTICAL=1",
        'APCONTOUR,FILENAME="contour.sdds",XCOLUMN="u",YCOLUMN="v",XFACTOR=12,YFACTOR=8,STICKY=1',
    ],
    ids=["MAXAMP", "APCONTOUR"],
)
def test_the_pipe_holds_inside_canonical_magnets(pipe, magnet, tmp_path):
    """Only a particle that grazes the wall, between two of elegant's tests or ours, may differ."""
    write_tables(tmp_path)
    text = f"A: {pipe}\nE: {magnet},L=2,N_SLICES=100\nL: LINE=(A,E)"
    start, line = sample(3000, x=0.02, px=0.01, y=0.01, py=0.005), load(tmp_path, text)
    theirs = np.isnan(track_there(tmp_path, [text], start, [2])[0, 0])
    assert (np.isnan(track_here(line, start)[0]) != theirs).sum() <= 2
    line["E"].aperture_along = False
    assert (np.isnan(track_here(line, start)[0]) != theirs).sum() >= 10


def test_two_collimators_make_no_pipe(tmp_path):
    text = "C: RCOL,X_MAX=0.02\nA: MAXAMP,X_MAX=0.1\nE: KQUAD,L=2,K1=0.5\nL: LINE=(C,E,C,A,E)"
    assert not load(tmp_path, text)["E"].aperture_along


def test_a_rings_last_maxamp_holds_at_its_start(tmp_path):
    line = load(tmp_path, ring(more="A: MAXAMP,X_MAX=0.01", last=",A"))
    assert [type(each).__name__ for each in line[:3]] == ["Cavity", "Quadrupole", "LimitRect"]


@pytest.mark.parametrize("offsets", [0, 1])
def test_sreffects_damps_as_in_elegant(offsets, tmp_path):
    lump = f"S: SREFFECTS,JX=1.2,JDELTA=1.8,DDELTAREF=-2e-4,PREF=1800,INCLUDE_OFFSETS={offsets}"
    text = ring(more=f"{lump},QEXCITATION=0", last=",S")
    assert compare(tmp_path, text, turns=10, first=["twiss_output"]) < 1e-4
    line = load(tmp_path, text)
    damped = track_here(line, sample(), 10)
    line.radiation = False
    assert np.abs(damped - track_here(line, sample(), 10))[3].max() > 2e-7


def test_sreffects_gives_the_equilibrium_of_the_magnets(tmp_path):
    line = load(tmp_path, ring(1, more="S: SREFFECTS,COUPLING=0.1", last=",S"))
    twiss = "twiss_output filename=optics, radiation_integrals=1"
    run_elegant(tmp_path, [f"run_setup lattice=ours.lte, p_central={MOMENTUM!r}", twiss])
    ours, theirs = line.twiss("6d"), page_of(tmp_path / "optics").parameters
    emittance = theirs["ex0"] / (1 + 0.1 / theirs["Jx"])
    assert ours.energy_loss == pytest.approx(1e6 * theirs["U0"], rel=1e-3)
    assert ours.damping_time_x == pytest.approx(theirs["taux"], rel=1e-2)
    assert ours.eq_gemitt_x == pytest.approx(emittance, rel=1e-2)
    assert ours.eq_gemitt_y == pytest.approx(0.1 * emittance, rel=1e-2)
    assert ours.eq_sigma_delta == pytest.approx(theirs["Sdelta0"], rel=1e-2)


def test_the_optics_are_converged_and_the_tracking_is_not(tmp_path):
    line = load(tmp_path, ring())
    run_elegant(
        tmp_path, ["run_setup lattice=ours.lte, p_central=1e3", "twiss_output filename=optics"]
    )
    theirs = page_of(tmp_path / "optics").parameters
    line.save(tmp_path / "saved.json")
    for optics in (line.twiss(), sl.Elements.load(tmp_path / "saved.json").twiss()):
        assert (optics.qx, optics.qy) == pytest.approx((theirs["nux"], theirs["nuy"]), abs=1e-6)
        assert (optics.dqx, optics.dqy) == pytest.approx(
            (theirs["dnux/dp"], theirs["dnuy/dp"]), abs=1e-3
        )
    line.converged_optics = False
    assert abs(line.twiss().qx - theirs["nux"]) > 1e-5


def test_compare_takes_the_lattice_to_elegant_without_its_text(command, tmp_path, elegant_on_path):
    more = (
        f'X: SCRIPT,COMMAND="touch {tmp_path}/ran"\nP: MONI,XREADOUT="\\ touch {tmp_path}/ran @"\n'
        f'W: WATCH,FILENAME="{tmp_path}/ran"\nR: RCOL,L=0,X_MAX=1.5e-4'
    )
    (tmp_path / "ring.lte").write_text(ring(more=more, first="P,W,R,"))
    result = json.loads(command("compare", "ring.lte", "--p0c", 1e9, "--turns", 3, "--json"))
    assert result["peer"].startswith("elegant 20")
    assert max(result["differences"].values()) < 1e-8
    assert 100 < result["survivors"] < result["count"]
    assert [path.name for path in tmp_path.iterdir()] == ["ring.lte"]


def test_the_reference_follows_a_linac(command, tmp_path, elegant_on_path):
    text = "C: RFCA,L=0.5,VOLT=2e7,PHASE=70,CHANGE_P0=1\n"
    text += "Q: KQUAD,L=0.2,B=0.1,BORE=0.1\nL: LINE=(3*(C,Q))"
    (tmp_path / "linac.lte").write_text(text)
    command("compare", "linac.lte", "--p0c", 1e9)
    line = sl.from_elegant("linac.lte", p0c=1e9)
    assert line[-3].p0c == pytest.approx(1e9 + 6e7 * np.sin(np.radians(70)), rel=1e-7)
    assert line[-1].k1 == pytest.approx(299792458 / line[-3].p0c)


def test_compare_finds_the_element_that_differs(command, tmp_path, elegant_on_path):
    text = "Q: QUAD,L=1,K1=1\nD: EDRIFT,L=0.1\nL: LINE=(150*D,Q,50*D)"
    (tmp_path / "line.lte").write_text(text)
    words = "compare", "line.lte", "--p0c", 1e9, "--tolerance", 1e-10, "--json"
    assert json.loads(command(*words, status=3))["first_difference"]["index"] == 150


def test_compare_says_if_elegant_is_missing(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "ring.lte").write_text(ring())
    assert "elegant on PATH" in command("compare", "ring.lte", "--p0c", 1e9, status=1)


def test_the_commands_take_a_ring(command, tmp_path):
    (tmp_path / "ring.lte").write_text(ring())
    lattice = "ring.lte", "--p0c", 1e9
    command("convert", *lattice, "-o", "ring.json")
    saved, own = sl.Elements.load("ring.json"), sl.from_elegant("ring.lte", p0c=1e9)
    assert saved.reference == own.reference == sl.Reference(1e9, sl.ELECTRON_MASS, -1)
    np.testing.assert_array_equal(track_here(saved, sample()), track_here(own, sample()))
    assert "converged steps" in command("twiss", *lattice, "--taper")
    assert "Bend" in command("info", *lattice)
    assert "aperture" in command("da", *lattice, "--turns", 2)


# ---- Without elegant ---------------------------------------------------------------------------


@pytest.mark.parametrize(
    "text",
    [
        "SBEN,L=1,ANGLE=0.7,K1=0.4,E1=0.4,E2=0.2,HGAP=0.05",
        "CSBEND,L=1,ANGLE=0.7,K1=0.4,K2=9,K4=1e4,YKICK=0.01,XREFERENCE=0.1,G1=0.1,G2=0.1",
    ],
)
def test_a_bend_is_symplectic(text, tmp_path):
    line = load(tmp_path, text)
    line.speed_of_light = True
    matrix = jacobian(line, np.array([0.01, 0.004, 0.02, -0.003, 0, 0.01]))
    form = np.kron(np.eye(3), [[0, 1], [-1, 0]])
    np.testing.assert_allclose(matrix.T @ form @ matrix, form, atol=2e-9)


def test_the_curved_field_is_that_of_a_magnet_with_rotational_symmetry():
    # With r = 1 + h x, B_y = a + b (r^2 - 2 h^2 y^2) and B_x = 2 b h r y obey Maxwell's laws.
    h, a, b = 0.5, 0.1, 0.4
    bend = sl.Bend(length=1, angle=h, k1=2 * b * h, k2=2 * b * h * h, integrator="yoshida-6")
    bend.model, bend.num_multipole_kicks = "rot-kick-rot-curved-field", 280
    bend.edge_entry_active = bend.edge_exit_active = False

    def motion(_s, state):
        x, px, y, py = state
        r, forward = 1 + h * x, np.sqrt(1 - px**2 - py**2)
        by, bx = a + b * (r**2 - 2 * (h * y) ** 2), 2 * b * h * r * y
        return r * px / forward, h * forward - r * by, r * py / forward, r * bx

    start = np.array([0.03, 0.01, 0.04, -0.02, 0, 0])
    expected = solve_ivp(motion, (0, 1), start[:4], "DOP853", rtol=1e-13, atol=1e-15).y[:, -1]
    ours = track_here(sl.Elements([bend], reference=REFERENCE), start[:, None])
    np.testing.assert_allclose(ours[:4, 0], expected, atol=1e-11)


@pytest.mark.parametrize(
    ("name", "p0c", "tunes", "chromaticities", "emittance"),
    [
        ("par", 450e6, (2.177000, 1.211450), (-0.061, 0.015), 336.2e-9),
        ("aps", 7e9, (36.203944, 19.271796), (4.003, 6.684), 2.514e-9),
    ],
)
def test_a_real_ring_has_its_known_optics(name, p0c, tunes, chromaticities, emittance):
    line = sl.from_elegant(shared_file(f"elegant/{name}.lte"), p0c=p0c)
    optics = line.twiss()
    assert (optics.qx, optics.qy) == pytest.approx(tunes, abs=1e-6)
    assert (optics.dqx, optics.dqy) == pytest.approx(chromaticities, abs=2e-3)
    if name == "par":  # Its file has no cavity.
        line.append(sl.Cavity(voltage=3e4, harmonic=1, lag=180))
        line.configure_radiation("mean")
    assert line.twiss("6d").eq_gemitt_x == pytest.approx(emittance, rel=2e-3)


@pytest.mark.parametrize(
    "element",
    [
        "DRIF,L=3",
        "QUAD,L=0.5,K1=1.5,DX=1e-3,TILT=0.3",
        "SEXT,L=0.5,K2=100",
        "SBEN,L=1,ANGLE=0.2,K1=0.3,K2=2,E1=0.1,HGAP=0.02,TILT=0.2",
        "SOLE,L=1,KS=0.5",
    ],
)
def test_a_matrix_of_the_first_order_has_no_other_terms(element, tmp_path):
    start = 0.1 * sample()
    line, text = load(tmp_path, element), f"{element},ORDER=1"
    (theirs,) = track_there(tmp_path, [text], start, [elegant_oracle.length_of(line)])
    whole = difference(track_here(line, start), theirs)
    assert difference(track_here(load(tmp_path, text), start), theirs) < whole / 200


CONTOUR = 'APCONTOUR,FILENAME="contour.sdds",XCOLUMN="u",YCOLUMN="v",RESOLUTION=1e-6'


@pytest.mark.parametrize(
    ("more", "members"),
    [
        ("L=1,TILT=0.3,DX=2e-4", "A"),
        ("INVERT=1,XFACTOR=-1", "A"),
        ('FILENAME="contours.sdds"', "A"),
        ("STICKY=1", "A,D,D,C,D"),
        ("STICKY=1,HOLD_OFF=1", "A,D,C,D"),
    ],
)
def test_a_contour_stops_the_same_particles(more, members, tmp_path):
    write_tables(tmp_path)
    text = f"A: {CONTOUR},{more}\nC: APCONTOUR,CANCEL=1\nD: EDRIFT,L=2\nL: LINE=({members})"
    start = sample(200)
    assert 20 < np.isnan(track_here(load(tmp_path, text), start)[0]).sum() < 190
    assert compare(tmp_path, text, start) < 1e-9


def test_random_multipoles_have_elegants_spread(tmp_path):
    write_tables(tmp_path)
    magnet = 'KQUAD,L=1e-3,K1=20,RANDOM_MULTIPOLES="errors.sdds",RANDOM_MULTIPOLE_FACTOR=0.5'
    start, count = np.array([[8e-3, 0, 0, 0, 0, 0]]).T, 150
    with pytest.warns(UserWarning, match="drawn once"):
        line, again = (load(tmp_path, f"E: {magnet}\nL: LINE=({count}*E)") for _ in range(2))
    assert [list(each.knl) for each in line] == [list(each.knl) for each in again]
    copies = (sl.Multipole(knl=each.knl, ksl=each.ksl) for each in line)
    alone = (sl.Elements([each], reference=REFERENCE) for each in copies)
    ours = np.array([track_here(each, start) for each in alone])
    # elegant's generator starts afresh for each lattice, so faint magnets use up some of it.
    faint = magnet.replace("L=1e-3,K1=20", "L=1e-12,K1=1e-9")
    texts = [f"E: {magnet}\nF: {faint}\nL: LINE=({1 + i}*F,E)" for i in range(count)]
    theirs = track_there(tmp_path, texts, start, [1e-3] * count)
    assert ours.std(axis=0)[[1, 3]] == pytest.approx(theirs.std(axis=0)[[1, 3]], rel=0.2)
    # A Gaussian that is cut at two sigmas has the spread 0.88.
    errors = np.array([each.knl[3] for each in line]) / (0.5 * 2e-2 * 20e-3 * 6 / 0.01**2)
    assert (abs(errors).max() < 2, errors.std()) == (True, pytest.approx(0.88, rel=0.15))


@pytest.mark.parametrize("step", ["MALIGN,DP=0.01", "MALIGN,DE=0.01,DT=1e-10,ON_PASS=0"])
@pytest.mark.parametrize(
    "follower",
    [
        "ENERGY,MATCH_BEAMLINE=1",
        "RFCA,VOLT=1e7,PHASE=60,CHANGE_P0=1",
        "RFCA,VOLT=1e6,PHASE=180,CHANGE_P0=1",
    ],
)
def test_the_reference_follows_a_step_of_the_momentum(step, follower, tmp_path):
    text = f"M: {step}\nF: {follower}\nQ: KQUAD,L=1,K1=1\nL: LINE=(M,F,Q)"
    line, start = load(tmp_path, text), np.array([[1e-3, 0, 1e-3, 0, 0, 0]]).T
    (theirs,) = track_there(tmp_path, [text], start, [1])
    ours = track_here(line, start)
    np.testing.assert_allclose(ours[[0, 1, 2, 3, 5]], theirs[[0, 1, 2, 3, 5]], rtol=0, atol=1e-9)


def test_a_ring_refuses_to_follow_a_step_of_the_momentum(tmp_path):
    text = ring(more="M: MALIGN,DP=0.01,ON_PASS=0", first="M,").replace("VOLT", "CHANGE_P0=1,VOLT")
    with pytest.raises(sl.UnsupportedError, match="CHANGE_P0, in a ring"):
        load(tmp_path, text)


UNDULATOR = 'UKICKMAP,L=1,INPUT_FILE="undulator.sdds",PERIODS=20,N_KICKS=20'


def test_a_kick_map_radiates_by_its_k(tmp_path):
    write_tables(tmp_path)
    text = f"{UNDULATOR},KREF=20,FIELD_FACTOR=0.5,SYNCH_RAD=1"
    start = sample(4000, x=1e-9, px=1e-12, y=1e-9, py=1e-12, zeta=1e-9, delta=1e-12)
    theirs = track_there(tmp_path, [text, f"{text},ISR=1"], start, [1, 1])[:, 5]
    ours = [track_here(load(tmp_path, text + more), start)[5] for more in ("", ",ISR=1")]
    assert ours[0].mean() == pytest.approx(theirs[0].mean(), rel=1e-4)
    assert ours[1].std() == pytest.approx(theirs[1].std(), rel=0.06)


def test_isr_alone_spreads_the_energy_and_takes_none(tmp_path):
    write_tables(tmp_path)
    magnets = ["CSBEND,ANGLE=0.2", "CCBEND,ANGLE=0.2", "KQUAD,K1=0.5,DX=0.2", "KSEXT,K2=5,DX=0.2"]
    texts = [f"{magnet},L=1,N_SLICES=20,ISR=1" for magnet in magnets]
    texts += [f"{UNDULATOR},KREF=10,ISR=1", "EHKICK,L=1,KICK=0.01,ISR=1"]
    start = sample(20000, x=1e-15, px=1e-15, y=1e-15, py=1e-15, zeta=1e-15, delta=1e-12)
    lines = [load(tmp_path, text) for text in texts]
    lengths = [line.summarize().length for line in lines]
    for line, theirs in zip(lines, track_there(tmp_path, texts, start, lengths), strict=True):
        ours = track_here(line, start)
        assert ours[5].std() == pytest.approx(theirs[5].std(), rel=0.06)
        for delta in ours[5], theirs[5]:  # The mean loss would be about one standard deviation.
            assert abs(delta.mean()) < 0.03 * delta.std()
        if isinstance(line[0], sl.Bend | sl.CartesianBend):
            assert ours[:2].std(axis=1) == pytest.approx(theirs[:2].std(axis=1), rel=0.1)
            line.radiation = False
            shift = (ours - track_here(line, start))[:2]
            assert (abs(shift.mean(axis=1)) < 0.03 * shift.std(axis=1)).all()


def test_a_ring_with_isr_alone_has_the_optics_of_one_without(tmp_path):
    without = load(tmp_path, ring())
    line = load(tmp_path, ring().replace("CSBEND,", "CSBEND,ISR=1,"))
    line.converged_optics = without.converged_optics = False
    plain = without.twiss("6d")
    assert line.get_model("radiation") == "quantum"
    twiss = line.twiss("6d")
    assert (twiss.qx, twiss.qs) == pytest.approx((plain.qx, plain.qs), abs=1e-12)
    with pytest.warns(UserWarning, match="radiation_flag 4"):
        line.save(tmp_path / "ring.json")


def test_lumped_radiation_counts_the_kick_maps(tmp_path):
    write_tables(tmp_path)
    more = f"U: {UNDULATOR},KACTUAL=20,FIELD_FACTOR=0.01\nS: SREFFECTS"
    line = load(tmp_path, ring(more=more, last=",U,S"))
    setup = f"run_setup lattice=ours.lte, p_central={MOMENTUM!r}"
    run_elegant(tmp_path, [setup, "twiss_output filename=optics, radiation_integrals=1"])
    theirs = page_of(tmp_path / "optics").parameters
    bare = load(tmp_path, ring(more=more.replace("KACTUAL=20", "KACTUAL=0"), last=",U,S"))
    assert bare["S"].EnergyLoss < 0.8 * line["S"].EnergyLoss
    assert line["S"].EnergyLoss == pytest.approx(1e6 * theirs["U0"], rel=2e-3)
    noise = np.reshape(line["S:excitation"].Lmatp, (6, 6))[4, 4]
    rate = 1e6 * theirs["U0"] / REFERENCE.p0c * theirs["Jdelta"]
    assert noise == pytest.approx(theirs["Sdelta0"] * np.sqrt(2 * rate), rel=5e-3)


def test_a_kickers_edge_is_elegants_lens(tmp_path):
    text = "KICKER,L=0.2,HKICK=2e-3,VKICK=-4e-3,TILT=0.3,EDGE_EFFECTS="
    start = sample() / 10
    theirs = track_there(tmp_path, [text + "0", text + "1"], start, [0.2, 0.2])
    ours = [track_here(load(tmp_path, text + flag), start) for flag in "01"]
    effects = [(end[1] - end[0])[[1, 3]] for end in (ours, theirs)]
    assert difference(*(each - each.mean(axis=1, keepdims=True) for each in effects)) < 1e-2


@pytest.mark.parametrize("more", ["", ",SYNCH_RAD=1,FIELD_FACTOR=0.8"])
@pytest.mark.parametrize("bend", ["", "B,"])
def test_a_kick_map_counts_in_the_radiation_integrals(bend, more, tmp_path):
    write_tables(tmp_path)
    text = f'U: UKICKMAP,L=1,INPUT_FILE="undulator.sdds",N_KICKS=10,PERIODS=10,KREF=9{more}\n'
    line = load(tmp_path, f"{text}B: CSBEND,L=1,ANGLE=0.02\nD: DRIF,L=1\nL: LINE=({bend}D,U)")
    ours = line.twiss("4d", betx=10, bety=10, radiation_integrals=True)
    setup = f"run_setup lattice=ours.lte, p_central={elegant_oracle.MOMENTUM!r}"
    twiss = "twiss_output filename=twi, matched=0, beta_x=10, beta_y=10, radiation_integrals=1"
    elegant_oracle.run_elegant(tmp_path, [setup, twiss])
    theirs = page_of(tmp_path / "twi").parameters
    assert ours.rad_int_i2 == pytest.approx(theirs["I2"], rel=1e-4)
    assert ours.rad_int_i3 == pytest.approx(theirs["I3"], rel=1e-3)
    assert ours.rad_int_i5x == pytest.approx(theirs["I5"], rel=1e-2)


@pytest.mark.filterwarnings("ignore:.*only near the reference")
@pytest.mark.parametrize("more", ["", ",N_KICKS=7", ",END1_FOCUS=1,END2_FOCUS=1"])
def test_a_linac_has_elegants_optics_in_4d_and_6d(more, tmp_path):
    text = f"C: RFCA,L=3,VOLT=1e9,PHASE=90,FREQ=2856e6,CHANGE_P0=1{more}\n"
    line = load(tmp_path, f"{text}B: CSBEND,L=1,ANGLE=0.1\nD: DRIF,L=1\nL: LINE=(B,D,C,D)")
    setup = f"run_setup lattice=ours.lte, p_central={elegant_oracle.MOMENTUM!r}"
    twiss = "twiss_output filename=twi, matched=0, beta_x=1, beta_y=5, alpha_x=1"
    elegant_oracle.run_elegant(tmp_path, [setup, twiss])
    theirs = page_of(tmp_path / "twi")
    for method, scale in (("4d", 1), ("6d", 2)):
        ours = line.twiss(method, betx=1, bety=5, alfx=1)
        found = ours.betx[-1], ours.bety[-1], 2 * np.pi * ours.mux[-1], ours.dx[-1] / scale
        wanted = [theirs.column(name)[-1] for name in ("betax", "betay", "psix", "etax")]
        np.testing.assert_allclose(found, wanted, rtol=2e-3 if "KICKS" in more else 1e-5)


def test_compare_names_the_limit_of_a_cavitys_matrix(command, tmp_path, elegant_on_path):
    cavity = "C: RFCA,L=3,VOLT=2e8,PHASE=90,FREQ=2856e6,CHANGE_P0=1"
    (tmp_path / "a.lte").write_text(f"{cavity}\nL: LINE=(C)\n")
    output = command("compare", "a.lte", "--p0c", 2e8, "--tolerance", 1e-7, status=3)
    assert "without N_KICKS" in output


def test_a_ring_with_straight_poles_has_the_emittance_of_its_tracking(tmp_path):
    text = (
        "F: KQUAD,L=0.3,K1=2.6\nG: KQUAD,L=0.3,K1=-2.2\nD: DRIF,L=0.45\n"
        f"B: CCBEND,L=1,ANGLE={np.pi / 12!r},K1=-0.1,N_SLICES=20\n"
        "C: RFCA,VOLT=5e4,PHASE=180,FREQ=499654096.6666667\nL: LINE=(12*(F,D,B,D,G,D,B,D),C)\n"
    )
    with pytest.warns(UserWarning, match="twiss_output leaves out"):
        ring = load(tmp_path, text)
    integrals = ring.twiss("4d", radiation_integrals=True)
    ring.configure_radiation("mean")
    tracked = ring.twiss("6d")
    assert integrals.rad_int_eq_gemitt_x == pytest.approx(tracked.eq_gemitt_x, rel=5e-3)
