"""The Taylor maps of real machines, against Xsuite's."""

import json

import numpy as np
import pytest

import sixlane as sl
from machines import load_madx
from support import COORDINATES, shared_file
from xsuite_oracle import xt

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::FutureWarning")]

ORDER = 4
POINT = {"x": 1e-5, "px": 1e-7, "y": -2e-5, "py": 2e-7, "zeta": 1e-3, "delta": 1e-5}
AMPLITUDES = np.array([1e-4, 1e-5, 1e-4, 1e-5, 1e-2, 1e-4])


def machine(name):
    if name == "sls":
        pytest.importorskip("cpymad")
        line = load_madx(name)
    else:
        line = sl.Elements.load(shared_file(f"lattices/{name}.json.gz"))
    # Xsuite's maps take no aperture, and leave out the kicks of RF multipoles.
    left_out = ("Limit", "RFMultipole")
    for each in {element.name for element in line if type(element).__name__.startswith(left_out)}:
        del line[each]
    return line


@pytest.mark.parametrize("name", ["lep", "hllhc14", "sls"])
def test_the_coefficients_are_xsuites(name, tmp_path):
    """Xsuite's are in delta, which differs from pzeta by a part in gamma^2."""
    line = machine(name)
    line.save(tmp_path / "line.json")
    saved = json.loads((tmp_path / "line.json").read_bytes())
    species = {key: getattr(line.reference, key) for key in ("p0c", "mass0", "q0")}
    theirs = xt.tpsa.ParticlesTpsa(order=ORDER, **species, **POINT)
    xt.Line.from_dict(saved.get("line", saved), verbose=False).track(theirs)

    terms = line.taylor_map(ORDER, **POINT).terms()
    weights = (AMPLITUDES**terms.powers).prod(axis=1)
    for coordinate in COORDINATES:
        worst = 0
        listed = theirs.monomial_coeffs(coordinate, tol=0)
        expected = np.array([listed.pop(tuple(row), 0.0) for row in terms.powers.tolist()])
        assert max(map(abs, listed.values()), default=0) < 1e-12
        found = terms[coordinate.replace("delta", "pzeta")]
        for degree in range(1, ORDER + 1):
            rows = terms.powers.sum(axis=1) == degree
            largest = abs(expected * weights)[rows].max()
            error = abs((found - expected) * weights)[rows].max()
            rounding = 1e-14 * AMPLITUDES[5] ** degree  # Without RF, delta has no other terms.
            assert error <= 1e-6 * largest + rounding, (coordinate, degree)
            worst = max(worst, error / largest if error > rounding else 0)
        print(f"{name}: {coordinate} differs by {worst:.1e}")
