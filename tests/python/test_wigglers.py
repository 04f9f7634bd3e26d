"""Wigglers, against pyAT, closed forms and a direct integration of their field."""

import numpy as np
import pytest

import sixlane as sl
from electron_ring import COMPTON_LENGTH, ELECTRON_RADIUS, make_ring
from support import COORDINATES

ENERGY = 3e9
REFERENCE = sl.Reference(np.sqrt(ENERGY**2 - sl.ELECTRON_MASS**2), sl.ELECTRON_MASS, -1)
RIGIDITY = REFERENCE.p0c / 299792458
SIZES = np.array([[5e-3, 3e-4, 3e-3, 3e-4, 1e-3, 2e-2]]).T
START = SIZES * np.random.default_rng(1).uniform(-1, 1, (6, 7))

# The rows that deflect in x, and those that deflect in y.
FIELDS = {
    "planar": ([[1, 0, 1, 1, 0]], []),
    "third harmonic": ([[1, 0, 1, 1, 0.3], [0.2, 0, 3, 3, 1]], []),
    "narrow poles": ([[1, 0.75, 1.25, 1, 0]], []),
    "vertical": ([], [[1, 1.25, 0.75, 1, 0]]),
    "elliptical": ([[1, 0.75, 1.25, 1, 0]], [[0.6, 2.6, 2.4, 1, np.pi / 2], [0.1, 2, 0, 2, 0]]),
    "not periodic": ([[1, 0, 1, 1, 0], [0.1, 0, 0.7, 0.7, 0]], []),
}


def wiggler(field="planar", **attributes):
    usual = {"length": 1.2, "period": 0.1, "peak_field": 1.8, "rigidity": RIGIDITY}
    rows = dict(zip(("by_harmonics", "bx_harmonics"), FIELDS[field], strict=True))
    return sl.Wiggler(**usual | rows | attributes)


def line_of(*elements, radiation=None):
    line = sl.Elements(elements, REFERENCE)
    line.speed_of_light = True
    line.configure_radiation(radiation)
    return line


def track(line, start=START, device="cpu"):
    beam = sl.Particles(REFERENCE, **dict(zip(COORDINATES, start, strict=True)))
    sl.TrackJob(line, beam, device).track(progress=False)
    assert (beam.state == sl.State.ALIVE).all()
    return np.array([beam.read(name) for name in COORDINATES])


def error_of(found, expected):
    return (abs(found - expected).max(axis=1) / abs(expected).max(axis=1)).max()


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize(
    ("order", "radiates", "steps", "period"),
    [(2, 0, 7, 0.1), (4, 0, 5, 0.01), (4, 0, 90, 0.125), (2, 1, 5, 0.125), (4, 1, 6, 0.048)],
)
def test_it_tracks_as_in_pyat(field, order, radiates, steps, period):
    at = pytest.importorskip("at")
    by, bx = (np.array([[1, *row] for row in rows]).reshape(-1, 6).T for rows in FIELDS[field])
    theirs = at.Wiggler("w", 8 * period, period, 1.8, Nstep=steps, Nmeth=order, By=by, Bx=bx)
    theirs.PassMethod = "GWigSymplecticRadPass" if radiates else "GWigSymplecticPass"
    swap, signs = [0, 1, 2, 3, 5, 4], np.array([[1, 1, 1, 1, -1, 1]]).T
    expected = np.asfortranarray((signs * START)[swap])
    at.Lattice([theirs], energy=ENERGY, periodicity=1).track(expected, in_place=True)
    steps = {"steps_per_period": steps, "integrator_order": order, "pyat_radiation": True}
    ours = wiggler(field, length=8 * period, period=period, **steps)
    found = track(line_of(ours, radiation="mean" if radiates else None))
    assert error_of(found, signs * expected[swap]) < 1e-9


def field_at(field, x, y, s):
    """Return B over the rigidity, as the gradient of a scalar potential, and ax and ay."""
    b, a = np.zeros((3, len(x))), np.zeros((2, len(x)))
    for plane, rows in enumerate(FIELDS[field]):
        for weight, *numbers, phase in rows:
            k = 2 * np.pi / 0.1 * np.array(numbers)
            (kt, t), (kg, g) = [(k[0], x), (k[1], y)][:: 1 - 2 * plane]
            size = (1 - 2 * plane) * weight * 1.8 / RIGIDITY / kg
            cos, sin = np.cos(k[2] * s + phase), np.sin(k[2] * s + phase)
            across = size * kg * np.cos(kt * t) * np.cosh(kg * g)
            along = -size * kt * np.sin(kt * t) * np.sinh(kg * g)
            bx, by = (along, across) if plane == 0 else (across, along)
            b += bx * cos, by * cos, -size * k[2] * np.cos(kt * t) * np.sinh(kg * g) * sin
            a += by * sin / k[2], -bx * sin / k[2]
    return b, a


def integrate(field, length, radiates):
    """Integrate the paraxial Lorentz force, and the classical loss, by Runge and Kutta."""
    power = radiates * 2 / 3 * ELECTRON_RADIUS * (ENERGY / sl.ELECTRON_MASS) ** 3

    def rates(s, state):
        x, u, y, v, _, delta = state
        b = field_at(field, x, y, s)[0]
        force = np.cross([u, v, np.ones_like(u)], b, axis=0)
        speed = np.sqrt(1 + u * u + v * v)
        loss = power * (1 + delta) ** 2 * (force**2).sum(axis=0) / speed
        bend = force / (1 + delta)
        return np.array([u, bend[0], v, bend[1], -(u * u + v * v) / 2, -loss])

    state = START.copy()
    state[[1, 3]] = (state[[1, 3]] - field_at(field, *state[[0, 2]], 0)[1]) / (1 + state[5])
    points, h = np.linspace(0, length, 400, endpoint=False, retstep=True)
    for s in points:
        a = rates(s, state)
        b = rates(s + h / 2, state + h / 2 * a)
        c = rates(s + h / 2, state + h / 2 * b)
        state += h / 6 * (a + 2 * b + 2 * c + rates(s + h, state + h * c))
    state[[1, 3]] = state[[1, 3]] * (1 + state[5]) + field_at(field, *state[[0, 2]], length)[1]
    return state


@pytest.mark.parametrize("field", ["planar", "third harmonic", "vertical", "elliptical"])
@pytest.mark.parametrize("radiation", [None, "mean"])
def test_the_chosen_steps_follow_the_lorentz_force(field, radiation):
    expected = integrate(field, 0.4, radiation is not None)
    for order in (2, 4):
        line = line_of(wiggler(field, length=0.4, integrator_order=order), radiation=radiation)
        found = track(line)
        assert error_of(found, expected) < 2e-6
        np.testing.assert_allclose(found[5] - START[5], expected[5] - START[5], rtol=1e-5)


def jacobian(line, point):
    offsets = 1e-7 * np.hstack([np.eye(6), -np.eye(6)])
    ends = track(line, point[:, None] + offsets)
    return (ends[:, :6] - ends[:, 6:]) / 2e-7


@pytest.mark.parametrize("field", FIELDS)
def test_it_is_symplectic(field):
    matrix = jacobian(line_of(wiggler(field, steps_per_period=3)), START[:, 0])
    form = np.kron(np.eye(3), [[0, 1], [-1, 0]])
    np.testing.assert_allclose(matrix.T @ form @ matrix, form, atol=1e-9)


def test_a_sinusoid_focuses_vertically_by_half_its_squared_curvature():
    k = 1.8 / RIGIDITY / np.sqrt(2)
    cos, sin = np.cos(1.2 * k), np.sin(1.2 * k)
    matrix = jacobian(line_of(wiggler()), np.zeros(6))
    np.testing.assert_allclose(matrix[:2, :2], [[1, 1.2], [0, 1]], atol=1e-9)
    np.testing.assert_allclose(matrix[2:4, 2:4], [[cos, sin / k], [-k * sin, cos]], rtol=2e-5)


def test_a_roll_and_a_shift_move_the_field():
    # A quarter of a turn takes x to y, and the same rows then describe the other plane.
    rolled = track(line_of(wiggler("narrow poles", rot_s_rad=np.pi / 2)))
    assert error_of(rolled, track(line_of(wiggler("vertical")))) < 1e-6
    shift = np.array([[0, 0, 1e-3, 0, 0, 0]]).T
    shifted = track(line_of(wiggler(shift_y=1e-3)))
    assert error_of(shifted, track(line_of(wiggler()), START - shift) + shift) < 1e-12


@pytest.mark.parametrize("field", ["planar", "not periodic"])
def test_photons_have_the_mean_and_the_variance_of_the_radiation_integrals(field):
    count, gamma = 20000, ENERGY / sl.ELECTRON_MASS
    s = np.linspace(0, 0.4, 4000, endpoint=False) + 5e-5
    curvature = abs(field_at(field, 0 * s, 0 * s, s)[0][1])
    mean = 2 / 3 * ELECTRON_RADIUS * gamma**3 * 0.4 * np.mean(curvature**2)
    variance = 55 / (24 * np.sqrt(3)) * ELECTRON_RADIUS * COMPTON_LENGTH * gamma**5
    variance *= 0.4 * np.mean(curvature**3)
    line = line_of(wiggler(field, length=0.4), radiation="quantum")
    delta = track(line, np.zeros((6, count)))[5]
    assert abs(delta.mean() + mean) < 4 * np.sqrt(variance / count)
    assert abs(delta.var() - variance) < 4 * np.std((delta + mean) ** 2) / np.sqrt(count)


def partitions_of(twiss):
    return np.array([twiss[f"partition_number_{plane}"] for plane in ("x", "y", "zeta")])


def test_a_ring_loses_and_is_excited_as_the_radiation_integrals_say():
    radius, length, peak = 12.0, 0.6, 0.4
    ring = make_ring(ENERGY, radius, "mean")
    bare = ring.twiss("6d")
    ring[2].length -= length
    ring.insert(2, wiggler(length=length, peak_field=peak, rigidity=1), "w")
    ring.set_model("radiation", "off")
    ideal = ring.twiss("4d")
    ring.set_model("radiation", "mean")
    ring.taper()
    assert ring["w"].radiation_flag == 1
    assert ring["w"].delta_taper > 0
    found = ring.twiss("6d")

    # The wiggler's own dispersion is added to that of the ring, which drifts through it.
    s, k = (np.arange(6000) + 0.5) * length / 6000, 2 * np.pi / 0.1
    beta, alpha, d, slope = (ideal[name][2] for name in ("betx", "alfx", "dx", "dpx"))
    curvature = peak * np.cos(k * s)
    slopes = slope + peak / k * np.sin(k * s)
    at_start = d + slope * s + peak / k**2 * (1 - np.cos(k * s)) - s * slopes
    invariant = (at_start**2 + (alpha * at_start + beta * slopes) ** 2) / beta
    i2, i3 = peak**2 * length / 2, 4 / (3 * np.pi) * peak**3 * length
    i5 = length * np.mean(abs(curvature) ** 3 * invariant)

    i2_ring = 2 * np.pi / radius
    # Behind the cavity both the energy and the tapered field are above their means.
    share = i2 / i2_ring * (1 + ring["w"].delta_taper) ** 4
    assert found.energy_loss / bare.energy_loss == pytest.approx(1 + share, rel=1e-5)
    damping = partitions_of(bare) * i2_ring + np.array([1, 1, 2]) * i2
    np.testing.assert_allclose(partitions_of(found), damping / (i2_ring + i2), rtol=3e-4)
    excitation = 55 / (32 * np.sqrt(3)) * COMPTON_LENGTH * (ENERGY / sl.ELECTRON_MASS) ** 2
    gain = bare.eq_gemitt_x * bare.partition_number_x * i2_ring + excitation * i5
    assert found.eq_gemitt_x == pytest.approx(gain / damping[0], rel=1e-3)
    spread = np.sqrt(excitation * (i2_ring / radius + i3) / damping[2])
    assert found.eq_sigma_delta == pytest.approx(spread, rel=1e-3)


def test_a_wiggler_alone_gives_a_ring_the_emittance_of_its_own_dispersion():
    peak, length, beta, k = 0.5, 1.0, 10.0, 2 * np.pi / 0.1
    arc = sl.LineSegmentMap(qx=0.21, qy=0.32, betx=[beta], bety=[beta])
    back = sl.Drift(length=-length / 2)
    device = wiggler(length=length, peak_field=peak, rigidity=1)
    cavity = sl.Cavity(voltage=1e6, frequency=5e8, lag=180)
    slip = np.eye(6)
    slip[4, 5] = -0.05
    elements = [back, device, back, arc, sl.FirstOrderTaylorMap(m1=slip, length=60), cavity]
    ring = sl.Elements(elements, REFERENCE)
    ring.configure_radiation("mean")
    twiss = ring.twiss("6d")
    gamma = ENERGY / sl.ELECTRON_MASS
    i2 = peak**2 * length / 2
    i5 = 4 / (15 * np.pi) * peak**5 * length * (beta + length**2 / (12 * beta)) / k**2
    loss = 2 / 3 * ELECTRON_RADIUS * gamma**3 * i2 * ENERGY
    assert twiss.energy_loss == pytest.approx(loss, rel=1e-3)
    emittance = 55 / (32 * np.sqrt(3)) * COMPTON_LENGTH * gamma**2 * i5 / i2
    assert twiss.eq_gemitt_x == pytest.approx(emittance, rel=3e-3)


@pytest.mark.parametrize("radiation", ["mean", "quantum"])
def test_devices_and_saved_lines_give_the_same_bits(radiation, device, tmp_path):
    short = wiggler(length=0.03, period=0.01, shift_x=1e-4)
    line = line_of(short, wiggler("elliptical", length=0.3), radiation=radiation)
    line.save(tmp_path / "line.json")
    again = sl.Elements.load(tmp_path / "line.json")
    np.testing.assert_array_equal(track(again, device=device), track(line))


def test_the_field_can_follow_the_turn():
    line = line_of(wiggler(name="w", peak_field=0))
    line.append(sl.Drive(targets="w", attribute="peak_field", values=[1.8]))
    assert error_of(track(line), track(line_of(wiggler()))) < 1e-13


def test_one_that_is_off_is_a_drift():
    found = track(line_of(sl.Wiggler(length=1.23), radiation="mean"))
    np.testing.assert_array_equal(found, track(line_of(sl.Drift(length=1.23, model="expanded"))))


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"rigidity": 0}, "rigidity is not set; .* 10.0069"),
        ({"period": 0}, "period is not set"),
        ({"length": 1.25}, "12.5 periods"),
        ({"integrator_order": 3}, "2 or 4"),
        ({"by_harmonics": [1, 1, 0, 1, 1, 0]}, "each harmonic has 5"),
        ({"bx_harmonics": [1, 0, 1, 1, 0]}, "row 0 of bx_harmonics is no field in vacuum"),
        ({"by_harmonics": [1, 1, 1, 0, 0]}, "kz = 0"),
        ({"steps_per_period": 10**5}, "steps"),
    ],
)
def test_a_wrong_wiggler_is_refused(attributes, message):
    with pytest.raises(sl.Error, match=message):
        track(line_of(wiggler(**attributes)))
