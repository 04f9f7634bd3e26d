"""A quadrupole's matrix holds its whole gradient, in whichever attributes that is given."""

import json

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyval
from scipy.integrate import solve_ivp
from scipy.special import factorial

import sixlane as sl

REFERENCE = sl.Reference(1e9)
LENGTH = 0.8
START = {"x": 1e-3, "px": -2e-4, "y": -2e-3, "py": 3e-4}
FIELDS = [
    {"k1": 1.5, "knl": [0, 0.02]},
    {"k1": -1.5, "knl": [0, 0.02], "ksl": [0, 0.03]},
    {"k1s": -1.2},
    {"k1": 0.3, "k1s": 1.2, "knl": [1e-4, -0.5, 0.2], "ksl": [-2e-4, 0.1, 0.3, 5]},
    {"k1": 0.5, "knl": [0, -0.4]},
]


def job_of(**attributes):
    line = sl.Elements([sl.Quadrupole(length=LENGTH, **attributes)], REFERENCE)
    return sl.TrackJob(line, sl.Particles(REFERENCE, **START))


@pytest.mark.parametrize("fields", FIELDS)
def test_it_follows_its_equations_of_motion(fields):
    strengths = np.zeros(4, complex)
    strengths[1] = fields.get("k1", 0) + 1j * fields.get("k1s", 0)
    for name, unit in ("knl", 1), ("ksl", 1j):
        strengths[: len(fields.get(name, []))] += unit * np.array(fields.get(name, [])) / LENGTH

    def motion(_, state):
        x, px, y, py = state
        field = polyval(x + 1j * y, strengths / factorial(range(4)))
        return [px, -field.real, py, field.imag]

    solved = solve_ivp(motion, (0, LENGTH), list(START.values()), "DOP853", rtol=1e-13, atol=1e-17)
    job = job_of(model="mat-kick-mat", **fields)
    job.track(1)
    ours = [job.particle_sets[0][name][0] for name in START]
    assert ours == pytest.approx(solved.y[:, -1], abs=4e-12, rel=0)


@pytest.mark.parametrize("model", ["adaptive", "mat-kick-mat"])
def test_errors_add_no_kicks(model):
    def instructions(**attributes):
        line = sl.Elements([sl.Quadrupole(length=LENGTH, model=model, **attributes)], REFERENCE)
        return line.summarize().instructions

    assert instructions(k1=1.5, knl=[0, 0.02]) == instructions(k1=1.525)
    assert instructions(k1=1.5, ksl=[0, 0.02]) == instructions(k1=1.5, rot_s_rad=0.01)


def test_xsuite_gets_enough_kicks_for_the_errors(command):
    xt = pytest.importorskip("xtrack")
    ring = sl.Elements(reference=REFERENCE)
    for sign in (1, -1) * 8:
        errors = {"knl": [0, 0.01], "ksl": [0, 1e-3]}
        ring.extend([sl.Quadrupole(length=LENGTH, k1=1.5 * sign, **errors), sl.Drift(length=0.5)])
    ring.save("ring.json")
    ours, theirs = ring.twiss(), xt.load("ring.json").twiss4d()
    assert (ours.qx, ours.qy) == pytest.approx((theirs.qx, theirs.qy), abs=1e-8)
    result = json.loads(command("compare", "ring.json", "--json", "--turns", 20))
    assert max(result["differences"].values()) < 1e-11
