"""Generated beams, against the moments and shapes that were asked for."""

from typing import get_args

import numpy as np
import pytest

import sixlane as sl
from sixlane._beams._shapes import Shape
from support import EXAMPLE_RING, output_of, read_csv, run_command

COUNT = 200_000
PROTONS = sl.Reference(p0c=2e9)
BETA_GAMMA = PROTONS.beta0 * PROTONS.gamma0
UNIT = {"nemitt_x": BETA_GAMMA, "nemitt_y": BETA_GAMMA}
COORDINATES = ("x", "px", "y", "py", "zeta", "pzeta")


def coordinates(beam):
    return np.array([beam.read(name) for name in COORDINATES])


def sigmas(shape, count=COUNT, **options):
    return coordinates(sl.Source(shape, PROTONS, **UNIT, **options).generate(count))[:4]


def assert_moments(points, mean, covariance):
    """To 4.5 standard errors of a Gaussian, whose tails are the heaviest of the shapes."""
    sizes = np.sqrt(np.diag(covariance))
    error = 4.5 / np.sqrt(points.shape[1])
    assert np.all(np.abs(points.mean(axis=1) - mean) < error * sizes)
    assert np.all(np.abs(np.cov(points) - covariance) < np.sqrt(2) * error * np.outer(sizes, sizes))


def assert_uniform(values):
    """Kolmogorov's test, at the level 1e-5."""
    distance = np.abs(np.sort(values) - (np.arange(values.size) + 0.5) / values.size).max()
    assert distance < 2.5 / np.sqrt(values.size)


def test_stated_optics():
    options = {"betx": 12, "alfx": -1.5, "dx": 2, "dpx": 0.1, "bety": 3, "alfy": 0.5}
    sizes = {"nemitt_x": 3e-6, "nemitt_y": 1e-6, "sigma_zeta": 0.2, "sigma_delta": 1e-3}
    beam = sl.Source("gaussian", PROTONS, **options, **sizes, y=0.01, length=1.2).generate(COUNT)
    expected = np.zeros((6, 6))
    expected[:2, :2] = 3e-6 / BETA_GAMMA * np.array([[12, 1.5], [1.5, 3.25 / 12]])
    expected[2:4, 2:4] = 1e-6 / BETA_GAMMA * np.array([[3, -0.5], [-0.5, 1.25 / 3]])
    expected[4, 4] = 0.2**2 + 1.2**2 / 12
    dispersion = 1e-3 * np.array([2, 0.1, 0, 0, 0, 1])
    expected += np.outer(dispersion, dispersion)
    assert_moments(coordinates(beam), [0, 0, 0.01, 0, 0, 0], expected)


@pytest.mark.parametrize("shape", ["gaussian", "waterbag", "kv"])
def test_shapes_of_unit_size(shape):
    points = sigmas(shape)
    assert_moments(points, 0, np.eye(4))
    square = (points**2).sum(axis=0)
    if shape == "kv":
        np.testing.assert_allclose(square, 4, rtol=1e-14)
        assert_uniform((points[0] ** 2 + points[2] ** 2) / 4)
    else:
        below = (square / 6) ** 2 if shape == "waterbag" else (1 + square / 2) / np.exp(square / 2)
        assert_uniform(below)


def test_halo():
    x, px, *vertical = sigmas("halo", x_min=5, x_max=6)
    assert_uniform((x**2 + px**2 - 25) / 11)
    assert_uniform(np.arctan2(px, x) / (2 * np.pi) + 0.5)
    assert_moments(np.array(vertical), 0, np.eye(2))


def test_pencil():
    _, _, y, py = sigmas("pencil", y_min=-6, y_max=-5)

    def area_beyond(position):
        return 36 * np.arccos(position / 6) - position * np.sqrt(36 - position**2)

    assert_uniform(area_beyond(-y) / area_beyond(5))
    assert_uniform(py / np.sqrt(36 - y**2) / 2 + 0.5)


def test_grids():
    x, px, y, _ = sigmas("cartesian", 7, x_min=-1, x_max=1, x_count=3, y_min=2, y_max=4, y_count=2)
    np.testing.assert_allclose([x, y], [[-1, 0, 1] * 2 + [-1], [2, 2, 2, 4, 4, 4, 2]], rtol=1e-15)
    assert not px.any()
    x, _, y, _ = sigmas("polar", 6, r_min=1, r_max=3, r_count=2, angle_max=1, angle_count=3)
    np.testing.assert_allclose(x + 1j * y, np.outer(np.exp([0, 0.5j, 1j]), [1, 3]).ravel())


def test_a_matched_beam_has_its_moments_and_keeps_them(ring):
    ring.insert(5, sl.Multipole(ksl=[1e-5, 0.01]))
    twiss = ring.twiss("6d")
    assert twiss.c_minus > 5e-3
    sizes = {"nemitt_x": 2e-7, "nemitt_y": 5e-8, "sigma_zeta": 0.01}
    beam = sl.Source("gaussian", ring, at=7, **sizes).generate(4000)
    assert set(beam.at_element) == {7}
    matrix = twiss.W_matrix[7]
    transverse = np.array([2e-7, 5e-8]) / (twiss.beta0 * twiss.gamma0)
    emittances = np.repeat([*transverse, (0.01 / matrix[4, 4]) ** 2], 2)
    orbit = [twiss[name][7] for name in COORDINATES]
    assert_moments(coordinates(beam), orbit, matrix * emittances @ matrix.T)
    job = sl.TrackJob(ring, beam)
    job.track(1000)
    job.track_range(end=7)
    assert_moments(coordinates(beam), orbit, matrix * emittances @ matrix.T)


def rf_ring(*cavities):
    arc = sl.LineSegmentMap(
        length=100, qx=0.31, qy=0.22, momentum_compaction_factor=0.01,
        longitudinal_mode="nonlinear", voltage_rf=[0], frequency_rf=[0],
    )  # fmt: skip
    return sl.Elements([arc, *cavities], reference=PROTONS)


@pytest.mark.parametrize(
    ("cavities", "size"),
    [
        ([sl.Cavity(voltage=2e4, frequency=2e7)], {"sigma_zeta": 2.0}),
        ([sl.Cavity(voltage=2e4, frequency=2e7)], {"sigma_delta": 8e-4}),
        (
            [sl.Cavity(voltage=2e4, frequency=2e7), sl.Cavity(voltage=-6e3, frequency=4e7)],
            {"sigma_zeta": 2.0},
        ),
        (
            [
                sl.Cavity(voltage=2e4, frequency=2e7, lag=20),
                sl.LineSegmentMap(energy_increment=-6840),
            ],
            {"sigma_zeta": 1.2},
        ),
    ],
    ids=["by length", "by spread", "two harmonics", "against a loss"],
)
def test_a_long_bunch_stands_still_in_its_bucket(cavities, size):
    count = 20_000
    ring = rf_ring(*cavities)
    beam = sl.Source("gaussian", ring, method="6d", **size).generate(count)
    ((name, wanted),) = size.items()
    assert beam[name.removeprefix("sigma_")].std() == pytest.approx(wanted, rel=0.02)
    start = beam.zeta.std(), beam.delta.std()
    job = sl.TrackJob(ring, beam)
    for _ in range(20):
        job.track(50)
        assert (beam.zeta.std(), beam.delta.std()) == pytest.approx(start, rel=0.02)
    assert np.abs(beam.zeta).max() < 13.6 / 2 + 1


def test_source_errors(ring):
    with pytest.raises(sl.ArgumentError, match="matched to a ring"):
        sl.Source("kv", PROTONS, at=3)
    with pytest.raises(sl.ArgumentError, match="consecutive"):
        sl.Source("kv", ring).generate(range(0, 9, 2))


def test_the_command_takes_a_beam(ring, tmp_path):
    arguments = ["track", EXAMPLE_RING, "--turns", "2", "-o", tmp_path / "out.csv"]
    beam = ["--beam", "gaussian", "--count", "50", "--seed", "3", "--nemitt", "2e-6", "1e-6"]
    expected = sl.Source("gaussian", ring, nemitt_x=2e-6, nemitt_y=1e-6, seed=3).generate(50)
    assert not expected.delta.any()
    sl.TrackJob(ring, expected).track(2)
    for slots in [], ["--capacity", "7"]:
        assert "50 particles" in output_of(run_command(*arguments, *beam, *slots))
        np.testing.assert_array_equal(read_csv(tmp_path / "out.csv")["x"], expected.x)
    for given, missing in (beam[:4], "--nemitt"), (beam[:2], "--count and --nemitt"):
        assert run_command(*arguments, *given).stderr.endswith(f"--beam needs {missing}\n")


def test_the_package_knows_the_librarys_shapes():
    with pytest.raises(sl.NotFoundError) as refusal:
        sl.Source("flat", sl.Reference(p0c=1e9))
    listed = str(refusal.value).partition("the beams are ")[2].split(", ")
    assert sorted(listed) == sorted(get_args(Shape))
