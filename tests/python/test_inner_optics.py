"""The optics inside elements, at fixed points of several turns, and the beam's sizes."""

import json
import math

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, output_of, run_command
from test_open_lines import PROTONS, assert_same_rows, cells

START = {"betx": 3.0, "bety": 5.0, "alfx": 0.4, "dx": 0.3, "x": 1e-3, "py": 2e-4}
AT_BEND = {"PassMethod": "BndMPoleSymplectic4Pass", "NumIntSteps": 200, "MaxOrder": 1}


def displaced(element):
    element.shift_x, element.rot_s_rad, element.rot_y_rad = 1e-3, 0.3, 2e-3
    return element


# Each gives the first fraction f of an element, with no exit unless f is 1.
PARTS = {
    "drift": lambda f: sl.Drift(length=2 * f),
    "quadrupole": lambda f: sl.Quadrupole(
        length=2 * f, k1=9.0, shift_x=1e-3, rot_s_rad=0.01, model="mat-kick-mat"
    ),
    "exact quadrupole": lambda f: sl.Quadrupole(length=2 * f, k1=0.9, shift_x=1e-3, rot_s_rad=0.01),
    "bend": lambda f: sl.Bend(
        length=2 * f, angle=0.3 * f, k1=-0.2, edge_entry_angle=0.1, edge_exit_active=f == 1
    ),
    "magnet": lambda f: sl.Magnet(
        length=2 * f, angle=0.3 * f, k1s=0.1, knl=[1e-3 * f], edge_exit_active=f == 1
    ),
    "solenoid": lambda f: sl.UniformSolenoid(length=2 * f, ks=0.8),
    "separator": lambda f: sl.ElectrostaticSeparator(length=2 * f, ex_l=1e5 * f),
    "pyAT": lambda f: sl.ATElement(
        length=2 * f,
        BendingAngle=0.3 * f,
        PolynomB=[0, 0.3],
        EntranceAngle=0.1,
        ExitAngle=0.2 * (f == 1),
        **AT_BEND,
    ),
    "pyAT, displaced": lambda f: displaced(PARTS["pyAT"](f)),
    "pyAT, with no slices": lambda f: sl.ATElement(
        length=2 * f, BendingAngle=0.3 * f, **AT_BEND | {"PassMethod": "BndMPoleSymplectic4E2Pass"}
    ),
}


@pytest.mark.parametrize("kind", PARTS)
def test_the_inside_is_the_end_of_a_shorter_element(kind):
    def line(fraction):
        return sl.Elements([sl.Drift(length=1), PARTS[kind](fraction)], PROTONS)

    inside = line(1).twiss(**START, at_s=[2.5, 1.4])
    for row, fraction in enumerate((0.75, 0.2)):
        end = line(fraction).twiss(**START).at(-1)
        for name in ("s", "x", "px", "y", "zeta", "betx", "alfx", "bety1", "mux", "muy", "dx"):
            assert inside[name][row] == pytest.approx(end[name], rel=1e-7, abs=1e-12), name


def test_a_quadrupole_has_its_closed_form():
    line = sl.Elements([sl.Quadrupole(length=3, k1=9.0)], PROTONS)
    s = np.linspace(0, 3, 13)
    twiss = line.twiss(betx=1 / 3, bety=1 / 3, at_s=s)
    np.testing.assert_allclose(twiss.mux, 3 * s / (2 * math.pi), rtol=1e-9, atol=1e-15)
    np.testing.assert_allclose(twiss.bety, np.cosh(6 * s) / 3, rtol=1e-7)


@pytest.mark.parametrize(
    "options", [{"method": "6d"}, {"reverse": True}, {"start": "bd5"}], ids=str
)
def test_positions_between_elements_give_the_rows(options):
    ring = cells()
    whole = ring.twiss(**options)
    rows = np.flatnonzero(np.char.startswith(whole.name, "d"))[::-1]
    sampled = ring.twiss(**options, at_s=whole.s[rows])
    assert_same_rows(sampled, whole, rows, tolerance=1e-12)
    assert (sampled.qx, sampled.ddqy) == (whole.qx, whole.ddqy)
    middle = ring.twiss(**options, at_s=whole.s[rows] + 0.3)
    assert middle.name.tolist() == whole.name[rows].tolist()
    np.testing.assert_allclose(middle.betx, whole.betx_inside[rows, 3], rtol=1e-3)


def test_a_cavity_keeps_its_phase_inside():
    cavity = sl.Cavity(length=1, voltage=1e6, harmonic=3, lag=30, num_kicks=100)
    line = sl.Elements([sl.Drift(length=2), cavity, sl.Drift(length=7)], PROTONS)
    gain = line.twiss(betx=1, bety=1, zeta=0.2, at_s=[2.5, 3]).ptau
    assert gain[0] == pytest.approx(gain[1] / 2, rel=1e-4)


def test_a_map_has_no_inside():
    ring = sl.Elements([sl.LineSegmentMap(length=2, qx=0.3, qy=0.2)], PROTONS)
    assert np.isnan(ring.twiss(at_s=[0, 1, 2]).betx).tolist() == [False, True, False]


@pytest.mark.parametrize("at_s", [[-1], [1e3], [math.nan], [], [[1, 2]]], ids=str)
def test_bad_positions_are_refused(at_s):
    with pytest.raises(sl.ArgumentError, match="position"):
        cells().twiss(at_s=at_s)


# ---- Fixed points


def henon_ring(tune):
    elements = [sl.Multipole(knl=[0, 0, 2.0]), sl.LineSegmentMap(length=1, qx=tune, qy=0.18)]
    return sl.Elements(elements, PROTONS)


def test_the_unstable_fixed_points_of_a_third_order_resonance_are_found():
    ring = henon_ring(1 / 3 + 1e-3)
    # To the lowest order, they lie at this amplitude.
    amplitude = 16 * math.pi * 1e-3 / 2.0
    guess = {"x": amplitude}
    twiss = ring.twiss(num_turns=3, co_guess=guess, only_orbit=True)
    points = (twiss.x + 1j * twiss.px)[::2]
    np.testing.assert_allclose(np.abs(points), amplitude, rtol=0.05)
    assert abs(points[3] - points[0]) < 1e-15 < amplitude < abs(points[1] - points[0])
    assert np.trace(twiss.R_matrix[:2, :2]) > 2
    beam = sl.Particles(ring.reference, x=twiss.x[0], px=twiss.px[0])
    sl.TrackJob(ring, beam).track(3)
    assert beam.x[0] == pytest.approx(twiss.x[0], rel=1e-13)
    with pytest.raises(sl.NoSolutionError, match="only_orbit"):
        ring.twiss(num_turns=3, co_guess=guess)


def test_the_stable_fixed_points_have_optics():
    ring = henon_ring(1 / 3 + 0.01)
    ring[0].knl = [0, 0, 2.0, -600.0]
    twiss = ring.twiss(num_turns=3, co_guess={"x": 0.04})
    assert abs(twiss.x[0]) > 0.02
    assert twiss.x[-1] == pytest.approx(twiss.x[0], rel=1e-13)
    assert np.trace(twiss.R_matrix[:2, :2]) == pytest.approx(2 * math.cos(2 * math.pi * twiss.qx))


# ---- Sizes


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_sizes_follow_from_the_emittances(method):
    twiss = cells().twiss(method, nemitt_x=2e-6, gemitt_y=3e-7, sigma_delta=1e-3)
    emittance = 2e-6 / (twiss.beta0 * twiss.gamma0)
    square = emittance * twiss.betx + 3e-7 * twiss.betx2 + (1e-3 * twiss.dx) ** 2
    np.testing.assert_allclose(
        twiss.sigma_x, np.sqrt(square), rtol=1e-13 if method == "4d" else 1e-3
    )
    assert twiss.sigma_pzeta[0] == pytest.approx(1e-3, rel=1e-3)
    assert ("sigma_zeta" in twiss) == (method == "6d")
    assert "sigma_x" not in cells().twiss(method, radiation_integrals=True)


def test_an_emittance_is_given_once():
    with pytest.raises(sl.ArgumentError, match="both gemitt_x and nemitt_x"):
        cells().twiss(nemitt_x=1e-6, gemitt_x=1e-9)


def test_the_command_gives_rows_at_positions(ring):
    words = ("twiss", EXAMPLE_RING, "--at-s", "1.25", "7", "--nemitt-x", "1e-6", "--json")
    printed = json.loads(output_of(run_command(*words)))
    twiss = ring.twiss(at_s=[1.25, 7], nemitt_x=1e-6)
    assert [row["sigma_x"] for row in printed["at_s"]] == twiss.sigma_x.tolist()
