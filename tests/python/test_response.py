"""Response matrices, against closed forms, MAD-X and pyAT."""

import numpy as np
import pytest

import sixlane as sl
from knob_ring import HALF_CELLS, at_exit, knob_ring, use_in_madx


def test_the_orbit_response_is_that_of_the_closed_form():
    ring = knob_ring()
    response = ring.orbit_response("bpm.*", horizontal="cf.*", vertical=["cd0", "cd[1-7]"])
    assert response.name.tolist() == [f"{u}@bpm{half}" for u in "xy" for half in HALF_CELLS]
    assert response.parameter[[0, -1]].tolist() == ["cf0.hkick", "cd7.vkick"]
    twiss = ring.twiss()
    monitors = [ring.find(f"bpm{half}") for half in HALF_CELLS]
    expected = np.zeros((2, 16, 2, 8))
    for plane, (u, family) in enumerate(("xf", "yd")):
        correctors = [ring.find(f"c{family}{cell}") for cell in range(8)]
        beta, phase, tune = twiss[f"bet{u}"], 2 * np.pi * twiss[f"mu{u}"], np.pi * twiss[f"q{u}"]
        advance = abs(np.subtract.outer(phase[monitors], phase[correctors]))
        size = np.sqrt(np.outer(beta[monitors], beta[correctors]))
        expected[plane, :, plane] = size * np.cos(advance - tune) / (2 * np.sin(tune))
    assert response.matrix == pytest.approx(expected.reshape(32, 16), abs=1e-11)


def test_a_response_to_knobs_is_that_of_madx(tmp_path):
    from madx_oracle import fresh_madx  # noqa: PLC0415 (it skips the test without MAD-X)

    ring = knob_ring()
    # About a vertical orbit, some of these would need the third-order terms that TWISS lacks.
    # Its bends also lack the kinematic term, which is 6e-5 of the response about this orbit.
    ring["cf2"].knl, ring["cd4"].ksl = [1e-4], [0.0]
    columns = ["x", "y", "betx_edw_teng", "alfy_edw_teng", "dx", "muy"]
    in_madx = [column.removesuffix("_edw_teng") for column in columns]
    parameters = ["kqf", "qf3.k1", "ksd", "cf2.knl[0]", "cd4.ksl[0]"]
    response = ring.response(["qx", *(f"{column}@bpmd5" for column in columns)], parameters)

    def values_in_madx(madx, parameter, change):
        changed = ring.copy()
        changed.vars[parameter] += change
        use_in_madx(madx, changed)
        table = madx.twiss(exact=True, tolerance=1e-14)
        return np.array([table.mux[-1], *(at_exit(table, u, "bpmd5") for u in in_madx)])

    with fresh_madx(tmp_path) as madx:
        for parameter, ours in zip(parameters, response.matrix.T, strict=True):
            above, below = (values_in_madx(madx, parameter, h) for h in (1e-5, -1e-5))
            theirs = (above - below) / 2e-5
            assert ours == pytest.approx(theirs, abs=1e-4 * abs(theirs).max()), parameter


def test_the_orbit_response_is_that_of_pyat():
    at = pytest.importorskip("at")
    cell = []
    for family, k in (("F", 1.2), ("D", -1.1)):
        cell += [at.Monitor("BPM"), at.Quadrupole(f"Q{family}", 0.4, k), at.Drift("D", 0.5)]
        cell += [at.Corrector("COR", 0.2, [1e-4, -5e-5]), at.Sextupole(f"S{family}", 0.1, 2 * k)]
        cell += [at.Dipole("B", 2.0, np.pi / 8)]
    ring = at.Lattice([each.deepcopy() for each in cell * 8], energy=3e9, periodicity=1)
    response = sl.from_pyat(ring).orbit_response("BPM", "COR", "COR")

    def orbit(corrector, plane, change):
        corrector.KickAngle[plane] += change
        at_monitors = ring.find_orbit4(0.0, at.Monitor)[1][:, [0, 2]].T.ravel()
        corrector.KickAngle[plane] -= change
        return at_monitors

    theirs = [
        (orbit(corrector, plane, 1e-6) - orbit(corrector, plane, -1e-6)) / 2e-6
        for plane in (0, 1)
        for corrector in ring[at.Corrector]
    ]
    assert abs(response.matrix[:16, 16:]).max() > 1e-3
    assert response.matrix == pytest.approx(np.transpose(theirs), abs=1e-6)


def test_a_response_needs_values_and_parameters():
    ring = knob_ring()
    with pytest.raises(sl.ArgumentError, match="horizontal or vertical correctors"):
        ring.orbit_response("bpm.*")
    with pytest.raises(sl.ArgumentError, match="empty name"):
        ring.response("qx", [])
    with pytest.raises(sl.ArgumentError, match="names no value"):
        ring.response([], "kqf")
