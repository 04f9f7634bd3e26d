"""The multipoles of a bend at a turned face, against a soft edge that obeys Maxwell's equations."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import erf, eval_hermite

import sixlane as sl

WIDTH, LENGTH, FACE = 0.01, 0.2, 0.2


def soft_field(order, strength):
    """The midplane has By = strength x^order S(z - x tan(FACE)) / order!, with an erf for S.

    A function of x and z is an array of the coefficients of x^m times the n-th derivative of S.
    """
    powers, derivatives = np.arange(order + 1), np.arange(10)

    def by_z(terms):
        return np.roll(terms, 1, axis=1)

    def by_x(terms):
        return np.roll(powers[:, None] * terms, -1, axis=0) - np.tan(FACE) * by_z(terms)

    # The potential is the sum of (-1)^j y^(2j + 1) Laplacian^j(By) / (2j + 1)!.
    layers = [np.zeros((order + 1, derivatives.size))]
    layers[0][order, 0] = strength / math.factorial(order)
    for _ in range(3):
        layers.append(-by_x(by_x(layers[-1])) - by_z(by_z(layers[-1])))

    def field(x, y, z):
        u, n = (z - x * np.tan(FACE)) / WIDTH, derivatives[:-1]
        slopes = eval_hermite(n, u) * np.exp(-u * u) / (np.sqrt(np.pi) * WIDTH * (-WIDTH) ** n)
        basis = np.outer(x**powers, [(1 + erf(u)) / 2, *slopes])
        total = np.zeros(3)
        for j, terms in enumerate(layers):
            even = y ** (2 * j) / math.factorial(2 * j)
            odd = even * y / (2 * j + 1)
            total += (np.array([odd * by_x(terms), even * terms, odd * by_z(terms)]) * basis).sum(
                (1, 2)
            )
        return total

    return field


@pytest.mark.parametrize(("order", "strength"), [(1, 1e-4), (2, 1e-2), (3, 1)])
def test_a_turned_face_cuts_a_wedge_off_each_multipole(order, strength):
    field, x, y = soft_field(order, strength), 0.004, 0.003

    def motion(z, state):
        velocity = np.array([*state[2:], np.sqrt(1 - state[2:] @ state[2:])])
        return (
            np.array([*velocity[:2], *np.cross(velocity, field(*state[:2], z))[:2]]) / velocity[2]
        )

    soft = solve_ivp(
        motion, (-0.06, LENGTH), [x, y, 0, 0], "DOP853", rtol=1e-10, atol=1e-18, max_step=WIDTH
    )

    def kick(face):
        line = sl.Elements(reference=sl.Reference(1e9, sl.PROTON_MASS))
        edges = {"edge_entry_model": "full", "edge_entry_angle": face, "edge_exit_active": False}
        knl = [0] * order + [strength * LENGTH]
        line.append(sl.Bend(length=LENGTH, knl=knl, discretisation="converged", **edges))
        return line.taylor_map(1, x=x, y=y).image[[1, 3]]

    wedge = np.linalg.norm(kick(FACE) - kick(0))
    assert np.linalg.norm(kick(FACE) - soft.y[2:, -1]) < 1e-3 * wedge


def sextupole_with_faces(k2):
    line = sl.Elements(reference=sl.Reference(1e9, sl.PROTON_MASS))
    edges = {"edge_entry_model": "full", "edge_entry_angle": FACE, "edge_exit_active": False}
    line.append(sl.Bend(length=LENGTH, k2=k2, discretisation="converged", **edges), "b")
    return line


def test_the_wedge_has_a_derivative_at_a_strength_of_0():
    taylor_map = sextupole_with_faces(0).taylor_map(3, "b.k2", x=0)
    assert taylor_map.coefficient("px", {"x": 3, "b.k2": 1}) == pytest.approx(np.tan(FACE) / 2)


def test_a_saved_file_gives_xsuite_the_wedge(tmp_path):
    line = sextupole_with_faces(5)
    line.save(path := tmp_path / "line.json")
    wedge = pytest.importorskip("xtrack").load(str(path))["b:entry_wedge"]
    assert list(wedge.knl) == pytest.approx([0, 0, 0, -15 * np.tan(FACE)])
    images = [each.taylor_map(1, x=0.01).image for each in (line, sl.Elements.load(path))]
    np.testing.assert_array_equal(*images)
