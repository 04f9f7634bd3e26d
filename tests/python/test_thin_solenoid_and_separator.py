"""The thin solenoid and the electrostatic separator, against their fields and symplecticity."""

import numpy as np
import pytest

import sixlane as sl

REFERENCE = sl.Reference(0.6e9, q0=-2)
START = np.array([3e-3, 2e-3, -2e-3, 1e-3, 0.05, 0.02])
FORM = np.kron(np.eye(3), [[0, 1], [-1, 0]])


def follow(elements, start, device="cpu", **species):
    """Track columns of x, px, y, py, zeta and pzeta."""
    x, px, y, py, zeta, pzeta = np.reshape(start, (6, -1))
    delta = np.sqrt(1 + 2 * pzeta + (REFERENCE.beta0 * pzeta) ** 2) - 1
    beam = sl.Particles(REFERENCE, x=x, px=px, y=y, py=py, zeta=zeta, delta=delta, **species)
    sl.TrackJob(sl.Elements(elements, reference=REFERENCE), beam, device).track()
    return np.array([beam.x, beam.px, beam.y, beam.py, beam.zeta, beam.pzeta])


@pytest.mark.parametrize(
    "element",
    [
        lambda: sl.ThinSolenoid(ksi=2.5, ks=0.8),
        lambda: sl.ElectrostaticSeparator(length=1.5, ex_l=3e7, ey_l=-2e7),
        lambda: sl.ElectrostaticSeparator(ex_l=3e7, ey_l=-2e7),
    ],
    ids=["solenoid", "separator", "thin separator"],
)
def test_map_is_symplectic(element):
    steps = 1e-5 * np.eye(6)
    ahead, behind = (follow([element()], START[:, None] + sign * steps) for sign in (1, -1))
    matrix = (ahead - behind) / 2e-5
    np.testing.assert_allclose(matrix.T @ FORM @ matrix, FORM, rtol=0, atol=1e-9)


def test_thin_solenoids_converge_to_the_thick_one(device):
    start, count = START * [0.1, 0.1, 0.1, 0.1, 1, 1], 200
    parts = []
    for _ in range(count):
        half = {"length": 1 / count}
        parts += [sl.Drift(**half), sl.ThinSolenoid(ksi=1.4 / count, ks=0.7), sl.Drift(**half)]
    thick = follow([sl.UniformSolenoid(length=2, ks=0.7)], start, charge_ratio=0.8)
    np.testing.assert_allclose(
        follow(parts, start, device, charge_ratio=0.8), thick, rtol=0, atol=1e-9
    )


def test_separator_against_the_lorentz_force(device):
    length, volts, chi = 1.5, np.array([3e7, -2e7]), 0.8
    beta0 = REFERENCE.beta0
    force = chi * REFERENCE.q0 * volts / (REFERENCE.p0c * length)

    def rates(state):
        position, momentum = state[[0, 2]], state[[1, 3]]
        energy = 1 / beta0 + beta0 * state[5] + force @ position
        forward = np.sqrt(energy**2 - (1 / beta0**2 - 1) - momentum @ momentum)
        (dx, dy), (dpx, dpy) = momentum / forward, force * energy / forward
        return np.array([dx, dpx, dy, dpy, 1 - beta0 * energy / forward, 0])

    state, step = START.copy(), length / 300
    for _ in range(300):
        a = rates(state)
        b = rates(state + step / 2 * a)
        c = rates(state + step / 2 * b)
        state += step / 6 * (a + 2 * b + 2 * c + rates(state + step * c))
    separator = sl.ElectrostaticSeparator(length=length, ex_l=volts[0], ey_l=volts[1])
    ours = follow([separator], START, device, charge_ratio=chi)[:, 0]
    np.testing.assert_allclose(ours, state, rtol=0, atol=1e-13)


def test_thin_separator_is_the_thick_one_to_first_order():
    field, start = {"ex_l": 300.0, "ey_l": -200.0}, START * [1, 0, 1, 0, 1, 1]
    thin = [
        sl.DriftExact(length=0.5),
        sl.ElectrostaticSeparator(**field),
        sl.DriftExact(length=0.5),
    ]
    thick = follow([sl.ElectrostaticSeparator(length=1, **field)], start)
    assert np.abs(thick - follow([sl.ElectrostaticSeparator(length=1)], start)).max() > 1e-6
    np.testing.assert_allclose(follow(thin, start), thick, rtol=0, atol=1e-11)
