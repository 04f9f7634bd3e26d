"""Taylor maps: closed forms, knobs, their algebra, their files and their refusals."""

import math
import pickle
import signal
import threading

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, output_of, random_beam, run_python

PROTONS = sl.Reference(p0c=2e9)
NAMES = ("x", "px", "y", "py", "zeta", "pzeta")


def line_of(**elements):
    line = sl.Elements(reference=PROTONS)
    for name, element in elements.items():
        line.append(element, name)
    return line


def terms_of(taylor_map, name):
    terms = taylor_map.terms()
    rows = zip(terms.powers.tolist(), terms[name].tolist(), strict=True)
    return {tuple(powers): value for powers, value in rows if value}


def assert_same_map(actual, expected, tolerance):
    """Compare each coefficient with the largest of its degree."""
    for name in NAMES:
        ours, theirs = terms_of(actual, name), terms_of(expected, name)
        for degree in range(expected.order + expected.knob_order + 1):
            keys = [key for key in {*ours, *theirs} if sum(key) == degree]
            size = max((abs(theirs.get(key, 0)) for key in keys), default=0)
            for key in keys:
                error = abs(ours.get(key, 0) - theirs.get(key, 0))
                assert error <= tolerance * max(size, 1), (name, key)


def cell():
    """Two cavities, far enough apart for a stretch in five variables between them."""
    line = sl.Elements(reference=PROTONS)
    for half in range(2):
        for index in range(20):
            line.append(sl.Quadrupole(length=0.2, k1=(-1) ** index, k1s=0.01))
            line.append(sl.Bend(length=0.5, angle=0.02))
            line.append(sl.Multipole(knl=[1e-5, 0, 0.3]), f"s{half}.{index}")
        line.append(sl.Cavity(voltage=2e5, frequency=2e8, phase=0.3), f"rf{half}")
    line.append(sl.Drift(length=1))
    return line


@pytest.mark.parametrize("n", [2, 3])
def test_a_thin_sextupole_and_octupole_kick_by_a_power_of_x_plus_iy(n):
    taylor_map = line_of(m=sl.Multipole(knl=[0] * n + [6.0])).taylor_map(6, x=0)
    px, py = {(0, 1, 0, 0, 0, 0): 1}, {(0, 0, 0, 1, 0, 0): 1}
    for k in range(n + 1):
        term = 6 / math.factorial(n) * math.comb(n, k) * 1j**k
        (py if k % 2 else px)[n - k, 0, k, 0, 0, 0] = term.imag if k % 2 else -term.real
    for name, expected in {"x": {(1, 0, 0, 0, 0, 0): 1}, "px": px, "py": py}.items():
        found = terms_of(taylor_map, name)
        assert found == pytest.approx(dict.fromkeys(found, 0) | expected, rel=0, abs=1e-14)


def test_an_exact_drift_has_the_series_of_its_root_up_to_order_twelve():
    taylor_map = line_of(d=sl.Drift(length=2, model="exact")).taylor_map(12, x=0)
    for n in range(6):
        expected = 2 * math.comb(2 * n, n) / 4**n
        assert taylor_map.coefficient("x", px=2 * n + 1) == pytest.approx(expected, rel=1e-14)
    # 1 / (1 + delta) generates Legendre's polynomials in pzeta.
    beta0 = PROTONS.p0c / math.hypot(PROTONS.p0c, PROTONS.mass0)
    for n in range(12):
        expected = 2 * (-beta0) ** n * np.polynomial.Legendre.basis(n)(1 / beta0)
        assert taylor_map.coefficient("x", px=1, pzeta=n) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_the_linear_part_and_the_orbit_are_those_of_the_optics(ring, method):
    twiss, taylor_map = ring.twiss(method), ring.taylor_map(3, method=method)
    np.testing.assert_allclose(taylor_map.R_matrix, twiss.R_matrix, 0, 1e-10)
    np.testing.assert_allclose(taylor_map.origin, [twiss[name][0] for name in NAMES], 0, 1e-15)
    assert (taylor_map.method, taylor_map.length) == (method, pytest.approx(twiss.length))


def test_parts_of_a_ring_lie_on_its_closed_orbit_and_compose_to_a_turn(ring):
    ring.append(sl.Multipole(knl=[1e-4, 0, 0.1], ksl=[1e-4]))
    first = ring.taylor_map(4, method="6d", start=5, end=7)
    rest = ring.taylor_map(4, method="6d", start=8, end=4)
    assert first.origin[0] == pytest.approx(ring.twiss("6d").x[5], rel=1e-8)
    assert_same_map(rest @ first, ring.taylor_map(4, method="6d", start=5), 1e-8)
    assert (rest @ first).length == pytest.approx(ring.twiss().length)


def test_stretches_give_the_map_of_six_variables():
    line = cell()
    line.vars["idle"] = 0.0
    whole = line.taylor_map(4, "idle", x=1e-3, delta=1e-3)  # A knob rules composing out.
    stretches = line.taylor_map(4, x=1e-3, delta=1e-3)
    np.testing.assert_array_equal(stretches.terms().powers, whole.terms().powers[:, :6])
    for name in NAMES:
        expected = whole.terms()[name]
        assert 0 < abs(stretches.terms()[name] - expected).max() < 1e-12 * abs(expected).max()


EXPRESSIONS = {
    "a * b / (1 + a) - b": lambda a, b: a * b / (1 + a) - b,
    "sqrt(a) + exp(b) + log(a) + log10(b)": lambda a, b: (
        a**0.5 + np.exp(b) + np.log(a) + np.log10(b)
    ),
    "sin(a) * cos(b) + tan(a * b)": lambda a, b: np.sin(a) * np.cos(b) + np.tan(a * b),
    "asin(a) + acos(b) * atan(a)": lambda a, b: np.arcsin(a) + np.arccos(b) * np.arctan(a),
    "atan2(a, b) + sinc(a + b)": lambda a, b: np.arctan(a / b) + np.sin(a + b) / (a + b),
    "sinh(a) * cosh(b) + tanh(a)": lambda a, b: np.sinh(a) * np.cosh(b) + np.tanh(a),
    "a ** b + (a - 0.5) ** 2 + b ** -1.5": lambda a, b: a**b + (a - 0.5) ** 2 + b**-1.5,
    "abs(-a * b) + frac(a) * floor(b + 2) + c": lambda a, b: a * b + 2 * a + a**3,
    "erf(a) + 3 * erfc(b)": lambda a, b: erf(a) + 3 - 3 * erf(b),
}


def erf(z):
    terms = ((-1) ** n * z ** (2 * n + 1) / math.factorial(n) / (2 * n + 1) for n in range(25))
    return 2 / math.sqrt(math.pi) * sum(terms)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions_have_the_coefficients_of_cauchys_integral(expression):
    line = line_of(m=sl.Multipole(knl=[0, 0, 0]))
    line.vars["a"], line.vars["b"] = 0.5, 0.4
    line.vars["c"] = "a ** 3"
    line["m"].knl[2] = expression
    taylor_map = line.taylor_map(2, ["a", "b"], knob_order=4, x=0)
    circle = 0.1 * np.exp(2j * np.pi * np.arange(32) / 32)
    spectrum = np.fft.fft2(EXPRESSIONS[expression](0.5 + circle[:, None], 0.4 + circle)).real
    for a in range(5):
        for b in range(5 - a):
            expected = -0.5 * spectrum[a, b] / 32**2 / 0.1 ** (a + b)
            found = taylor_map.coefficient("px", x=2, a=a, b=b)
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-10), (a, b)


@pytest.mark.parametrize("knob_order", [1, 2, 3])
def test_the_error_in_the_knobs_falls_at_their_order(knob_order):
    line = cell()
    line.vars["k"] = 0.0
    line["s0.3"].knl[0] = "1e-2 * sin(k)"
    line.append(sl.Quadrupole(length=0.5, k1=0.3), "q")
    taylor_map = line.taylor_map(2, "k, q.k1", knob_order=knob_order, x=1e-3)
    assert taylor_map.knobs == {"k": 0.0, "q.k1": 0.3}
    point = taylor_map.origin + 1e-7
    errors = []
    for step in (0.04, 0.02):
        line.vars["k"], line["q"].k1 = step, 0.3 + step
        expected = line.taylor_map(2, x=1e-3)(point)
        errors.append(abs(taylor_map(point, {"k": step, "q.k1": 0.3 + step}) - expected).max())
    assert math.log2(errors[0] / errors[1]) == pytest.approx(knob_order + 1, abs=0.2)


def test_a_hundred_knobs_each_have_their_own_terms():
    line = line_of(**{f"s{index}": sl.Multipole(knl=[0, 0, 0]) for index in range(101)})
    line.append(sl.Drift(length=3))
    knobs = [f"s{index}.knl[2]" for index in range(101)]
    taylor_map = line.taylor_map(3, knobs[:100], x=0)
    assert {taylor_map.coefficient("x", {"x": 2, knob: 1}) for knob in knobs[:100]} == {-1.5}
    with pytest.raises(sl.ArgumentError, match="at most 100 knobs"):
        line.taylor_map(3, knobs, x=0)


def test_a_map_and_its_inverse_compose_to_the_identity():
    taylor_map = cell().taylor_map(4, "s0.0.knl[2]", knob_order=2, x=0, end=30, start=2)
    inverse = taylor_map.inverse()
    np.testing.assert_array_equal(inverse.origin, taylor_map.image)
    for identity in (inverse @ taylor_map, taylor_map @ inverse):
        terms = identity.terms()
        np.testing.assert_allclose(identity.R_matrix, np.eye(6), 0, 1e-13)
        np.testing.assert_allclose(identity.image, identity.origin, 0, 1e-15)
        for name in NAMES:
            rest = terms[name][terms.powers.sum(axis=1) > 1]
            assert abs(rest).max() < 1e-11 * abs(inverse.terms()[name]).max()


def test_maps_of_different_orders_compose_to_the_lower():
    line = cell()
    first = line.taylor_map(5, x=0, end=1)
    both = line.taylor_map(3, x=0, start=2, end=9) @ first
    assert_same_map(both, line.taylor_map(3, x=0, end=9), 1e-13)


def test_maps_compose_only_where_the_first_ends_on_the_origin_of_the_second(ring):
    line = line_of(m=sl.Multipole(knl=[1e-3, 0, 1]))
    first = line.taylor_map(2, x=0)
    with pytest.raises(sl.ArgumentError, match=r"ends -0\.001 in px from the origin of the second"):
        first @ first
    assert (line.taylor_map(2, px=-1e-3) @ first).image[1] == pytest.approx(-2e-3)
    with pytest.raises(sl.ArgumentError, match="first map is in 4-D and the second in 6-D"):
        ring.taylor_map(2, method="6d") @ ring.taylor_map(2, method="4d")
    slipping = ring.taylor_map(2, delta0=1e-3)
    assert (slipping @ slipping).image[4] == pytest.approx(2 * slipping.image[4])
    assert abs(slipping.image[4]) > 1e-6


def test_knobs_may_be_patterns_and_families():
    at = pytest.importorskip("at")
    sextupoles = [at.Sextupole("s", 0.5, 0.5), at.Drift("d", 1), at.Sextupole("s", 0.5, 0.5)]
    line = sl.from_pyat(at.Lattice(sextupoles, energy=3e9, periodicity=1))
    each, family = (line.taylor_map(2, [name], x=0) for name in ("s.*.k2", "s.k2"))
    assert ([*each.knobs.values()], family.knobs) == ([1, 1], {"s.k2": 1})
    slopes = [each.coefficient("px", {"x": 2, name: 1}) for name in each.knobs]
    assert slopes == pytest.approx([-0.25, -0.25])
    assert family.coefficient("px", {"x": 2, "s.k2": 1}) == pytest.approx(-0.5)
    with pytest.raises(sl.NotFoundError, match=r"the pattern '\[xy\].k2' matches no knob"):
        line.taylor_map(2, "[xy].k2", x=0)


def test_a_map_is_not_taken_for_a_lattice(ring, tmp_path):
    ring.save(path := tmp_path / "ring.json")
    with pytest.raises(sl.ArgumentError, match="suffix names another format"):
        ring.taylor_map(1).save(path)
    with pytest.raises(sl.FormatError, match="is not a Taylor map"):
        sl.TaylorMap.load(path)
    with pytest.raises(sl.OutOfMemoryError, match=r"\d GB against"):
        ring.taylor_map(60)


def test_maps_that_do_not_join_are_refused():
    line = line_of(d=sl.Drift(length=1), up=sl.ReferenceEnergyIncrease(Delta_p0c=1e6))
    with pytest.raises(sl.ArgumentError, match="ends at p0c"):
        line.taylor_map(1, x=0) @ line.taylor_map(1, x=0)
    line = line_of(q=sl.Quadrupole(length=1, k1=0.1))
    before = line.taylor_map(1, "q.k1", x=0)
    line["q"].k1 = 0.2
    for other in (line.taylor_map(1, x=0), line.taylor_map(1, "q.k1", x=0)):
        with pytest.raises(sl.ArgumentError, match="same knobs"):
            before @ other
    flat = line_of(m=sl.FirstOrderTaylorMap(m1=np.diag([0.0, 1, 1, 1, 1, 1])))
    with pytest.raises(sl.NoSolutionError, match="singular"):
        flat.taylor_map(1, x=0).inverse()


def test_particles_go_where_tracking_takes_them():
    line = cell()
    line.append(sl.ReferenceEnergyIncrease(Delta_p0c=1e6))
    sizes = {"x": 1e-4, "px": 1e-5, "y": 1e-4, "py": 1e-5, "zeta": 1e-3, "delta": 1e-4}
    mapped, tracked = (random_beam(PROTONS, 5, **sizes) for _ in range(2))
    mapped.state[4] = 0
    lost = mapped.x[4]
    taylor_map = line.taylor_map(5, x=0)
    taylor_map.track(mapped)
    sl.TrackJob(line, tracked, "cpu").track(1)
    for name in (*sizes, "p0c"):
        np.testing.assert_allclose(mapped.read(name)[:4], tracked.read(name)[:4], 1e-15, 1e-13)
    assert mapped.x[4] == lost
    with pytest.raises(sl.ArgumentError, match="particle 0 has p0c"):
        taylor_map.track(mapped)
    with pytest.raises(sl.ArgumentError, match="species"):
        taylor_map.track(sl.Particles(PROTONS, x=[0.0], charge_ratio=2))
    far = sl.Particles(PROTONS, x=[1e100])
    taylor_map.track(far)
    assert (far.state[0], far.x[0]) == (sl.State.UNPHYSICAL, 1e100)


def test_a_map_comes_back_from_a_file_and_a_pickle(tmp_path):
    taylor_map = cell().taylor_map(3, ["s0.0.knl[2]", "rf0.voltage"], knob_order=2, x=1e-3)
    taylor_map.save(tmp_path / "map")
    for again in (sl.TaylorMap.load(tmp_path / "map"), pickle.loads(pickle.dumps(taylor_map))):
        assert_same_map(again, taylor_map, 0)
        assert (again.knobs, again.length) == (taylor_map.knobs, taylor_map.length)
        np.testing.assert_array_equal(again.origin, taylor_map.origin)
    (tmp_path / "cut").write_bytes((tmp_path / "map").read_bytes()[:-9])
    for path in (tmp_path / "cut", EXAMPLE_RING):
        with pytest.raises(sl.FormatError, match=path.name):
            sl.TaylorMap.load(path)


def test_a_map_prints_its_terms():
    text = str(line_of(m=sl.Multipole(knl=[0, 0, 1])).taylor_map(2, "m.knl[2]", x=0))
    assert text.splitlines()[0] == "<sixlane.TaylorMap: 6d, order 2, order 1 in m.knl[2]>"
    assert " ".join(text.splitlines()[-1].split()) == "0 5.000000e-01 0 0 0 0 y^2 m.knl[2]"


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"order": 0}, sl.ArgumentError, "order"),
        ({"order": 60}, sl.OutOfMemoryError, r"order 60 is too large: it needs \d{15} bytes"),
        ({"knobs": "a,b,m.knl[1]", "knob_order": 63, "order": 20}, sl.OutOfMemoryError, "3 knobs"),
        ({"knobs": "a", "knob_order": 0}, sl.ArgumentError, "knob_order"),
        ({"knobs": ["a", "a"]}, sl.ArgumentError, "twice"),
        ({"knobs": "a,,b"}, sl.ArgumentError, "empty name"),
        ({"knobs": "nothing"}, sl.NotFoundError, "nothing"),
        ({"knobs": "d.length"}, sl.UnsupportedError, "length"),
        ({"knobs": "a"}, sl.NoSolutionError, "no finite derivative"),
        ({"at_s": [0]}, TypeError, "at_s"),
    ],
)
def test_bad_requests_are_refused(arguments, error, message):
    line = line_of(d=sl.Drift(length=1), m=sl.Multipole(knl=[0, 0]))
    line.vars["a"] = line.vars["b"] = 0.0
    line["m"].knl[1] = "sqrt(a)"
    with pytest.raises(error, match=message):
        line.taylor_map(**{"order": 2, "x": 0} | arguments)


def test_a_coefficient_beyond_the_orders_is_refused():
    taylor_map = line_of(m=sl.Multipole(knl=[0, 1])).taylor_map(2, "m.knl[1]", x=0)
    assert taylor_map.coefficient("px", [1, 0, 0, 0, 0, 0]) == -1
    for powers in ([2, 1, 0, 0, 0, 0], [0] * 6 + [2], [-1] + [0] * 5, [1], [2**40] * 6):
        with pytest.raises(sl.ArgumentError, match="power"):
            taylor_map.coefficient("px", powers)
    with pytest.raises(sl.NotFoundError, match="pzeta"):
        taylor_map.coefficient("delta", x=1)


@pytest.mark.parametrize(
    "kind", ["UserElement", "Callback", "Foil", "Centring", "SpaceCharge3D", "SpaceChargeDirect"]
)
def test_an_element_without_a_map_is_refused_by_name_where_the_range_has_it(kind):
    line = line_of(d=sl.Drift(length=1), odd=getattr(sl, kind)())
    with pytest.raises(sl.UnsupportedError, match=f"{kind} 'odd' has no Taylor map"):
        line.taylor_map(2, x=0)
    if kind != "UserElement":  # Without its function, no part of the line can be tracked.
        assert line.taylor_map(2, x=0, end="d").coefficient("x", px=1) == 1


def test_ctrl_c_stops_a_long_computation():
    line = sl.Elements([sl.Bend(length=1, angle=1e-3, k2=1e-3)] * 2000, reference=PROTONS)
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        line.taylor_map(12, x=1e-4, y=1e-4)  # It would take many minutes.
    timer.join()


def test_memory_does_not_grow_with_the_length_of_the_line():
    script = """
import resource, sixlane as sl
cell = [sl.Drift(length=1), sl.Multipole(knl=[0, 1e-2, 1e-3])]
line = sl.Elements(cell * 1000, reference=sl.Reference(p0c=1e9))
for end in (99, 1999):
    line.taylor_map(7, x=0, end=end)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    short, long = map(int, output_of(run_python(script)).split())
    assert long - short < 2000  # In kB. One series for each place would take 27,000.
