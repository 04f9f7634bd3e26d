"""The fast Lyapunov indicator of frequency maps."""

import math
import sys

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, read_csv

TUNES = (0.211, 0.118)
GRID = {"x_max": 0.02, "y_max": 0.01, "x_steps": 5, "y_steps": 3, "turns": 64}


def henon(strength=-200, beta=1.0):
    line = sl.Elements(reference=sl.Reference(p0c=2e9))
    line.append(sl.Multipole(knl=[0, 0, strength]))
    optics = {"qx": TUNES[0], "qy": TUNES[1], "betx": [beta], "bety": [beta]}
    line.append(sl.LineSegmentMap(length=1, longitudinal_mode="frozen", **optics))
    return line


def along_x(line, turns, low, high, steps):
    grid = {"x_min": low, "x_max": high, "x_steps": steps, "y_max": 1e-4, "y_steps": 1}
    return sl.Study("fma", line, turns=turns, fli=True, **grid).run(progress=False)


def test_the_indicator_is_that_of_the_henon_maps_own_tangent_map():
    result = along_x(henon(), 300, 0, 3.2e-3, 16)
    point = np.array([result.x, np.full(16, result.y[0])], dtype=complex)  # Each is x - i px.
    vector = np.full((2, 16), 0.5 - 0.5j)
    rotation = np.exp(2j * np.pi * np.array(TUNES))[:, None]
    peak = np.ones(16)
    for _ in range(300):
        (x, y), (dx, dy) = point.real, vector.real
        point = rotation * (point - 100j * np.array([x * x - y * y, -2 * x * y]))
        vector = rotation * (vector - 200j * np.array([x * dx - y * dy, -x * dy - y * dx]))
        peak = np.maximum(peak, np.linalg.norm(vector, axis=0))
    np.testing.assert_allclose(result.fli.ravel(), np.log(peak), 1e-8)


def test_regular_orbits_grow_as_the_logarithm_of_the_turns():
    early, late = (along_x(henon(), turns, 6e-4, 1.2e-3, 8).fli for turns in (4000, 40_000))
    np.testing.assert_allclose(late - early, math.log(10), 0, 0.1)


def test_chaotic_orbits_grow_in_proportion_and_beyond_the_range_of_a_double():
    early, late = (along_x(henon(), turns, 2.5e-3, 3.1e-3, 16).fli for turns in (10_000, 80_000))
    is_chaotic = (early > 40) & np.isfinite(late)
    assert is_chaotic.sum() >= 8
    assert 6 < np.median(late[is_chaotic] / early[is_chaotic]) < 11
    assert late[is_chaotic].max() > math.log(sys.float_info.max)


def test_the_indicator_does_not_depend_on_beta():
    # Amplitudes are in metres, so the same map has them twice as large.
    expected = along_x(henon(), 200, 0, 1.5e-3, 5).fli
    grid = {"x_max": 3e-3, "x_steps": 5, "y_max": 2e-4, "y_steps": 1}
    found = sl.Study("fma", henon(-25, 4.0), turns=200, fli=True, **grid).run().fli
    np.testing.assert_allclose(found, expected, 1e-10)


@pytest.mark.parametrize("in_4d", [False, True])
def test_no_vector_grows_near_a_coupled_closed_orbit(ring, in_4d):
    ring["bf.3"].ksl = [1e-4, 1e-2]
    grid = GRID | {"x_max": 1e-9, "y_max": 1e-9}
    result = sl.Study("fma", ring, fli=True, freeze_longitudinal=in_4d, **grid).run()
    assert ((result.fli >= 0) & (result.fli < 1e-6)).all()


def test_no_other_column_changes_and_no_piece_variant_or_device_matters(ring, device):
    other = ring.copy()
    other["bf.3"].ksl = [0, 1e-2]
    plain = sl.Study("fma", [ring, other], **GRID).run().flat()
    result = sl.Study("fma", [ring, other], fli=True, memory=9e4, **GRID).run(device)
    assert list(result.flat()) == [*plain, "fli"]
    for name, values in plain.items():
        np.testing.assert_array_equal(result.flat()[name], values)
    assert 0 < np.isnan(result.fli).sum() < 25
    np.testing.assert_array_equal(np.isnan(result.fli), result.survived < 64)
    for variant, line in enumerate([ring, other]):
        alone = sl.Study("fma", line, fli=True, **GRID).run("cpu:portable")
        assert alone.fli[0].tobytes() == result.fli[variant].tobytes()


@pytest.mark.parametrize("first", [False, True])
def test_a_checkpoint_is_of_one_choice(ring, tmp_path, first):
    sl.Study("fma", ring, fli=first, **GRID).run(checkpoint=tmp_path / "saved")
    with pytest.raises(sl.UnsupportedError, match="differs in fli"):
        sl.Study("fma", ring, fli=not first, **GRID).run(checkpoint=tmp_path / "saved")


def test_the_command_writes_and_draws_it(ring, command):
    grid = ("--x-range", 0, 0.02, "--y-range", 0, 0.01, "--steps", 5, 3, "--turns", 64)
    summary = command("fma", EXAMPLE_RING, *grid, "--fli", "-o", "map.csv")
    result = sl.Study("fma", ring, fli=True, **GRID).run()
    assert f"FLI        median {np.nanmedian(result.fli):.1f}" in summary
    np.testing.assert_array_equal(read_csv("map.csv")["fli"], result.fli.ravel())
    drawn = result.plot().axes[2].collections[0].get_array()
    np.testing.assert_array_equal(drawn.filled(np.nan).ravel(), result.fli.ravel())
