"""Seeded random MAD-X programs, against TWISS, TRACK and PTC.

Each has nested and edited sequences, field errors, misalignments and apertures.
"""

import numpy as np
import pytest

import sixlane as sl
from madx_oracle import follow, track_in_madx

CELLS = 8
SEEDS = [seed if seed < 3 else pytest.param(seed, marks=pytest.mark.slow) for seed in range(40)]
APERTURES = (
    "aperture={0.03}",
    "apertype=ellipse, aperture={0.04, 0.02}",
    "apertype=rectangle, aperture={0.03, 0.025}, aper_offset={0.002, -0.001}",
    "apertype=rectellipse, aperture={0.03, 0.02, 0.035, 0.03}",
    "apertype=racetrack, aperture={0.04, 0.03, 0.02, 0.05}",
    "apertype=octagon, aperture={0.04, 0.03, 0.3, 1.1}",
)


def lattice(random, bends, apertures, bv):
    uniform, choice = random.uniform, random.choice
    refer, offset = [("entry", 0), ("centre", 0.5), ("exit", 1)][random.integers(3)]
    parts = (("qf", 0.1, 0.4), ("sx", 0.6, 0.2), ("b", 1, 3), ("qd", 5, 0.4), ("b", 6, 3))
    places = " ".join(f"{name}, at={start + offset * length};" for name, start, length in parts)
    cells = " ".join(f"cell, at={10 * index};" for index in range(CELLS))
    faces = f"e1={uniform(0, 0.1)}, e2={uniform(0, 0.1)}"
    # Without k0, TWISS gives a second beam's edges the first beam's field.
    field = f"k0=pi/{3 * CELLS}, " if bv < 0 else ""
    return f"""
        option, -rbarc, -info, -twiss_print; beam, particle=proton, pc={uniform(1, 10)}, bv={bv};
        qf: quadrupole, l=0.4, k1:=kf, {choice(apertures)};
        qd: quadrupole, l=0.4, k1={-0.48 * bv}, tilt={uniform(-1e-3, 1e-3)}, {choice(apertures)};
        sx: sextupole, l=0.2, k2={uniform(-0.5, 0.5)};
        b: {choice(bends)}, l=3, angle=pi/{CELLS}, {field}k1:=kb, {faces};
        cell: sequence, l=10, refer={refer}; {places} endsequence;
        s: sequence, l={10 * CELLS}, refer=entry; {cells} endsequence;
        kf = {bv * uniform(0.6, 0.64)}; kb = {uniform(-4e-3, 4e-3)};"""


def edits(random):
    uniform, integers = random.uniform, random.integers
    statements = [
        f"install, element=trim, at={uniform(4.2, 4.7) + 10 * integers(CELLS)};",
        f"install, element=steer, at=0.45, from=qd[{integers(1, CELLS)}];",
        f"remove, element=sx[{integers(1, CELLS)}];",
        f"move, element=qd[{CELLS}], by={uniform(-0.05, 0.05)};",
        f"replace, element=qf[{integers(1, CELLS)}], by=spare;",
    ]
    chosen = [each for each in statements if random.random() < 0.7]
    ending = random.choice(
        ["", "reflect;", "install, element=mid, at=39.5; flatten; cycle, start=mid;"]
    )
    return f"""
        trim: multipole, knl={{0, {uniform(-5e-3, 5e-3)}}}; mid: marker;
        steer: kicker, hkick={uniform(-1e-5, 1e-5)}, vkick={uniform(-1e-5, 1e-5)};
        spare: quadrupole, l=0.4, k1:=1.01*kf, dx={uniform(-2e-5, 2e-5)};
        seqedit, sequence=s; flatten; {" ".join(chosen)} flatten; {ending} endedit;
        use, sequence=s;"""


def errors(seed, magnets):
    return f"""
        eoption, seed={seed + 1}, add=true; select, flag=error, clear;
        select, flag=error, {magnets};
        ealign, dx:=1e-5*gauss(), dy:=1e-5*gauss(), ds:=1e-4*gauss(), dpsi:=1e-4*gauss(),
            dtheta:=1e-5*gauss(), dphi:=1e-5*gauss();
        efcomp, dkn:={{0, 2e-4*gauss()}};"""


def start(madx, seed, bends=("sbend", "rbend"), apertures=APERTURES, bv=1):
    random = np.random.default_rng(seed)
    assert madx.input(lattice(random, bends, apertures, bv) + edits(random))
    return random


def tunes_at(madx, pt):
    summary = madx.twiss(pt=pt).summary
    return np.array([summary.q1, summary.q2])


@pytest.mark.parametrize("bv", [1, -1])
@pytest.mark.parametrize("seed", SEEDS)
def test_optics_are_those_of_twiss(madx, seed, bv):
    start(madx, seed, bv=bv)
    madx.input(errors(seed, "class=quadrupole"))
    if np.abs(madx.twiss().y).max() > 1e-3:
        # TWISS expands to second order, so its error grows as the square of the orbit.
        madx.use(sequence="s")
        madx.input(errors(seed, "class=quadrupole").replace("gauss()", "gauss()/2"))
    ours, theirs = sl.from_madx(madx).twiss(), madx.twiss()
    assert (ours.qx, ours.qy) == pytest.approx((theirs.summary.q1, theirs.summary.q2), abs=1e-6)
    for name in ("x", "y"):
        size = np.abs(theirs[name]).max()
        assert size > 1e-6
        assert ours[name][0] == pytest.approx(theirs[name][0], abs=1e-4 * size)
    assert ours.betx_edw_teng[0] == pytest.approx(theirs.betx[0], rel=1e-5)
    beta0 = madx.sequence.s.beam.beta
    # The summary's DQ1 and DQ2 leave out the coupling, which counts near its resonance.
    above, below = (tunes_at(madx, pt) for pt in (1e-5, -1e-5))
    assert (ours.dqx, ours.dqy) == pytest.approx((above - below) / 2e-5 * beta0, abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_tunes_and_chromaticities_are_those_of_ptc(madx, seed):
    # PTC lacks the octagon, and takes a face's angle for its tangent where it cuts a gradient.
    start(madx, seed, ["sbend"], APERTURES[:3])
    ours = sl.from_madx(madx).twiss()
    madx.input("""ptc_create_universe; ptc_create_layout, model=2, method=6, nst=10, exact,
        time=false; ptc_align; ptc_twiss, icase=5, no=2, closed_orbit; ptc_end""")
    theirs = madx.table.ptc_twiss_summary
    assert (ours.qx % 1, ours.qy % 1) == pytest.approx((theirs.q1[0], theirs.q2[0]), abs=1e-6)
    assert (ours.dqx, ours.dqy) == pytest.approx((theirs.dq1[0], theirs.dq2[0]), abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_thin_lattice_tracks_and_loses_as_in_track(madx, seed):
    random = start(madx, seed)
    # TRACK leaves out the curvature's share in a thin bend's gradient.
    madx.input("kb = 0")
    madx.input("select, flag=makethin, slice=3; makethin, sequence=s; use, sequence=s;")
    madx.input(errors(seed, 'pattern="^q[fd].*"'))
    line = sl.from_madx(madx)
    starts = random.uniform(-1, 1, (6, 100)) * np.array([[0.03, 2e-3, 0.015, 2e-3, 0.1, 1e-3]]).T
    alive, expected = track_in_madx(madx, starts.T)
    assert 5 < alive.size < 95
    ours = follow(line, starts)
    assert np.flatnonzero(np.isfinite(ours[0])).tolist() == sorted(alive)
    # TRACK moves into a misaligned element's frame to first order in the angles.
    np.testing.assert_allclose(ours[:, alive], expected, rtol=0, atol=2e-6)
