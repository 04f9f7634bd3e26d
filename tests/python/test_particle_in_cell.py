"""The Poisson solver and SpaceCharge3D. The C suite holds their physics."""

import numpy as np
import pytest

import sixlane as sl

SHAPE = (9, 14, 5)
SPACING = (1e-3, 2e-3, 5e-3)
ELEMENTARY_CHARGE = 1.602176634e-19


@pytest.mark.parametrize(("dimensions", "name"), [(3, "FFTSolver3D"), (2, "FFTSolver2p5D")])
def test_potential_is_that_of_xfields(dimensions, name):
    solvers = pytest.importorskip("xfields.solvers.fftsolvers")
    charges = np.random.default_rng(0).normal(size=SHAPE)
    density = charges * ELEMENTARY_CHARGE / np.prod(SPACING)
    expected = getattr(solvers, name)(*SPACING, *SHAPE).solve(density)
    with sl.PoissonSolver(SHAPE, dimensions=dimensions) as solver:
        field = solver.solve(charges, SPACING)
    # The two codes take epsilon_0 from different years.
    np.testing.assert_allclose(field.potential, expected, atol=2e-9 * np.abs(expected).max())
    slopes = np.gradient(-field.potential, *SPACING, edge_order=2)
    np.testing.assert_allclose(field[1:], slopes, atol=1e-13 * np.abs(slopes).max(), rtol=0)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(
    "shape", [(2, 3, 5), (8, 16, 32), (49, 7, 11), (97, 2, 30), (3, 1024, 2), (5, 4, 721)]
)
def test_potential_is_numpys_convolution_with_that_of_one_charge(shape, dimensions):
    charges, corner = np.random.default_rng(0).normal(size=shape), np.zeros(shape)
    corner[0, 0, 0] = 1
    with sl.PoissonSolver(shape, dimensions=dimensions) as solver:
        green, potential = (solver.solve(each, SPACING).potential for each in (corner, charges))
    green = np.pad(green, [(size - 1, 0) for size in shape], mode="reflect")
    modes = np.fft.fftn(green) * np.fft.fftn(charges, green.shape, axes=(0, 1, 2))
    expected = np.fft.ifftn(modes).real[tuple(slice(size - 1, None) for size in shape)]
    np.testing.assert_allclose(potential, expected, rtol=0, atol=1e-13 * np.abs(expected).max())


def test_shapes_are_checked():
    with pytest.raises(sl.ArgumentError, match="nx, ny, nz"):
        sl.PoissonSolver((4, 4))
    solver = sl.PoissonSolver(SHAPE)
    with pytest.raises(sl.ArgumentError, match="charges has the shape"):
        solver.solve(np.zeros(SHAPE).T, SPACING)
    with pytest.raises(sl.ArgumentError, match="dx, dy, dz"):
        solver.solve(np.zeros(SHAPE), 1e-3)


def test_a_saved_element_kicks_alike(tmp_path):
    ranges = {f"{axis}_range": (-0.01, 0.02) for axis in "xyz"}
    kick = sl.SpaceCharge3D(length=2, solver="FFTSolver3D", nx=9, ny=8, nz=7, **ranges)
    line = sl.Elements([kick], reference=sl.Reference(p0c=1e9))
    line.save(tmp_path / "line.json")
    kicks = []
    for each in (line, sl.Elements.load(tmp_path / "line.json")):
        beam = sl.Particles(line.reference, x=[-5e-3, 5e-3, 0.5], weight=[1e8, 1e8, 1e6])
        job = sl.TrackJob(each, beam, device="cpu")
        job.track(turns=1, progress=False)
        assert job.record(0).outside == 1
        kicks.append(beam.px.tolist())
    assert kicks[0] == kicks[1]
    assert kicks[0][0] < kicks[0][2] == 0 < kicks[0][1]


@pytest.mark.parametrize("solver", ["FFTSolver3D", "FFTSolver2p5D"])
def test_a_fitted_grid_follows_a_coasting_beam(solver):
    """Inside a round Gaussian rod, the field is 2 lambda (1 - exp(-r^2 / 2 sigma^2)) / r."""
    count, sigma, length = 400_000, 2e-3, 100.0
    kick = sl.SpaceCharge3D(length=1, solver=solver, nx=96, ny=96, nz=8)
    ring = sl.LineSegmentMap(length=length, qx=0, qy=0, betx=1, bety=1)
    line = sl.Elements([kick, ring], reference=sl.Reference(p0c=1e9))
    random = np.random.default_rng(0)
    x, y = random.normal(0, sigma, (2, count))
    zeta = random.uniform(-3 * length, 2 * length, count)
    beam = sl.Particles(line.reference, x=x, y=y, zeta=zeta, weight=1e6)
    sl.TrackJob(line, beam, device="cpu").track(turns=1, progress=False)
    gamma = np.hypot(1e9, line.reference.mass0) / line.reference.mass0
    strength = 1.43996e-9 * 2 * count * 1e6 / length / (np.sqrt(gamma**2 - 1) * gamma * 1e9)
    square = x**2 + y**2
    expected = strength * x * -np.expm1(-square / (2 * sigma**2)) / square
    assert np.std(beam.px - expected) < 0.02 * np.std(expected)


def kicked(kick, drift, **fields):
    line = sl.Elements([kick, sl.Drift(length=drift)], reference=sl.Reference(p0c=1e9))
    beam = sl.Particles(line.reference, **fields)
    sl.TrackJob(line, beam, device="cpu").track(turns=1, progress=False)
    return beam


def test_a_bunch_as_long_as_a_straight_line_does_not_wrap():
    x, y, zeta = np.random.default_rng(0).uniform(-0.48, 0.48, (3, 5000))
    kick = sl.SpaceCharge3D(length=1, solver="FFTSolver3D", nx=8, ny=8, nz=16, z_range=(-0.5, 0.5))
    short, long = (kicked(kick, drift, x=x, y=y, zeta=zeta, weight=1e8) for drift in (1, 2))
    assert short.delta.tolist() == long.delta.tolist()


def test_a_fitted_grid_holds_test_particles():
    x, y, zeta = np.random.default_rng(0).normal(0, 1e-3, (3, 20_000))
    x[:500] = np.linspace(1e-3, 12e-3, 500)
    weight = np.where(np.arange(20_000) < 500, 0, 1e6)
    beam = kicked(sl.SpaceCharge3D(length=1), 1, x=x, y=y, zeta=zeta, weight=weight)
    assert (beam.px[:500] != 0).all()
