"""Where sixlane chooses the steps, the optics are those of the fields themselves."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm

import sixlane as sl
from machines import load_madx
from support import shared_file

pytest.importorskip("cpymad")


def case(name):
    return sl.from_madx(shared_file(f"cases/{name}.madx"))


# By MAD-X's TWISS and PTC, which agree on them.
@pytest.mark.parametrize(
    ("name", "tunes", "chromaticities"),
    [
        ("sls", (39.3699982, 15.2199999), (1.0003, 1.0002)),
        ("ps", (6.2552724, 6.2982543), (1.0068, 3.4604)),
    ],
)
def test_real_machine(name, tunes, chromaticities):
    optics = load_madx(name).twiss()
    assert (optics.qx, optics.qy) == pytest.approx(tunes, abs=2e-7)
    assert (optics.dqx, optics.dqy) == pytest.approx(chromaticities, abs=1e-4)


def test_bends_with_a_gradient():
    optics = case("gradient_bends").twiss()
    assert (optics.qx, optics.qy) == pytest.approx((1.658430654, 1.657066334), abs=1e-8)


def test_turned_faces_cut_a_gradient():
    optics = case("turned_faces").twiss()
    assert (optics.dqx, optics.dqy) == pytest.approx((-10.739, -9.535), abs=1e-3)


def test_repeated_cells_have_their_own_errors():
    optics = case("repeated_cells").twiss()
    assert (optics.qx, optics.qy) == pytest.approx((2.035714, 1.204057), abs=2e-6)


def test_short_bends_have_the_emittance_of_the_radiation_integrals():
    assert case("short_bends").twiss("6d").eq_gemitt_x == pytest.approx(10.07e-12, rel=0.005)


def test_parallel_faces_change_the_path_in_the_field():
    ring = case("parallel_faces")
    angle = next(each.angle for each in ring if isinstance(each, sl.Bend))
    optics = ring.twiss("6d")
    assert optics.partition_number_x == pytest.approx(2 * np.tan(angle / 2) / angle, abs=1e-3)
    assert optics.eq_gemitt_x == pytest.approx(570e-9, rel=0.005)


def smooth_bend(bend, x, slope, delta):
    """Integrate the vertical matrix through a dipole whose field falls off as a logistic curve."""
    angle, face = bend.angle, bend.edge_entry_angle
    radius, margin = bend.length / angle, 0.5
    width = 2 * bend.edge_entry_hgap * bend.edge_entry_fint  # The curve then has this fint.
    # A point of the plane is z + ix. The reference enters along z, and turns towards -x.
    heading = np.exp(-1j * angle)
    end = 1j * radius * (heading - 1)
    normals = np.exp(-1j * face), -heading * np.exp(1j * bend.edge_exit_angle)

    def field(point):
        depths = [
            (point * normals[0].conjugate()).real,
            ((point - end) * normals[1].conjugate()).real,
        ]
        inside = 1 / (1 + np.exp(-np.array(depths) / width))
        value = inside.prod() / radius / (1 + delta)
        return value, value * ((1 - inside) * normals).sum() / width

    def motion(_, state):
        point, direction = complex(*state[:2]), np.exp(1j * state[2])
        value, gradient = field(point)
        focusing = (gradient * direction.conjugate()).imag
        return [direction.real, direction.imag, -value, *state[5:], *(focusing * state[3:5])]

    def leaves(_, state):
        return ((complex(*state[:2]) - end) * heading.conjugate()).real - margin

    leaves.terminal = True
    before = margin / np.cos(slope)
    start = [-margin, x - margin * np.tan(slope), slope, 1, -before, 0, 1]
    state = solve_ivp(motion, (0, 9), start, "DOP853", events=leaves, rtol=1e-11, atol=1e-13).y[
        :, -1
    ]
    after = margin / np.cos(state[2] + angle)
    return np.array([[1, -after], [0, 1]]) @ state[3:].reshape(2, 2)


def test_elena_has_the_chromaticity_of_a_field_that_falls_off_smoothly():
    """TWISS gives -1.580 and PTC -1.731."""
    ring = load_madx("elena")
    optics, lengths = ring.twiss(), ring.describe().length

    def tune(delta):
        turn = np.eye(2)
        for element, length, dx, dpx in zip(ring, lengths, optics.dx, optics.dpx, strict=False):
            if isinstance(element, sl.Bend):
                turn = smooth_bend(element, dx * delta, dpx * delta, delta) @ turn
            else:
                gradient = getattr(element, "k1", 0) + getattr(element, "k2", 0) * dx * delta
                turn = expm(length * np.array([[0, 1], [gradient / (1 + delta), 0]])) @ turn
        return np.arccos(np.trace(turn) / 2) / (2 * np.pi)

    assert tune(0) == pytest.approx(optics.qy % 1, abs=0.01)
    assert (tune(1e-4) - tune(-1e-4)) / 2e-4 == pytest.approx(optics.dqy, abs=0.02)
