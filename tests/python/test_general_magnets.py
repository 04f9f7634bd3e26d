"""Xsuite's general magnets and lone edges, against their fields and the elements they make up."""

import json
import math

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from scipy.integrate import solve_ivp

import sixlane as sl
import xsuite_oracle as oracle
from electron_ring import make_ring
from support import COORDINATES, assert_agree, assert_same_bits, random_coordinates, shared_file
from xsuite_oracle import xt

IONS = sl.Reference(p0c=4e9, mass0=3.7e9, q0=2)
RIGIDITY = IONS.p0c / IONS.q0 / 299792458.0
START = random_coordinates(4, x=0.01, y=0.01, px=3e-3, py=3e-3, delta=0.02)


def through(*elements, **start):
    beam = sl.Particles(IONS, **(START | start))
    sl.TrackJob(sl.Elements(elements), beam).track(1)
    assert (beam.state == 1).all()
    return np.array([beam.read(name) for name in COORDINATES])


def parse(**elements):
    return sl.Elements.parse(json.dumps({"elements": elements, "element_names": list(elements)}))


def integrate(field, length, start):
    """Solve Lorentz's equation for kinetic momenta, where `field` gives B over the rigidity."""
    momentum = 1 + start[5]
    mass = IONS.mass0 / IONS.p0c
    slowness = np.hypot(momentum, mass) / (momentum * np.hypot(1, mass))

    def rates(s, state):
        x, px, y, py, _ = state.reshape(5, -1)
        forward = np.sqrt(momentum**2 - px**2 - py**2)
        bx, by, bs = field(x, y, s)
        dx, dy = px / forward, py / forward
        return np.ravel([dx, dy * bs - by, dy, bx - dx * bs, 1 - slowness * momentum / forward])

    solution = solve_ivp(rates, (0, length), start[:5].ravel(), "DOP853", rtol=1e-12, atol=1e-15)
    return np.vstack([solution.y[:, -1].reshape(5, -1), start[5]])


def assert_converges_to(expected, track, steps):
    """The error falls as the square of the step, and what is left after that term is tiny."""
    coarse, fine = track(steps) - expected, track(2 * steps) - expected
    assert np.abs(coarse).max() / np.abs(fine).max() == pytest.approx(4, rel=0.01)
    assert np.abs(4 * fine - coarse).max() / 3 < 1e-10


def test_short_variable_solenoids_follow_a_ramp():
    length, ks = 1.2, Polynomial([0.3, 2, -1.5])

    def field(x, y, s):
        return -0.5 * ks.deriv()(s) * x, -0.5 * ks.deriv()(s) * y, ks(s)

    def add_potential(state, strength):
        return (
            state
            + 0.5 * strength * np.outer([0, -1, 0, 0, 0, 0], state[2])
            + (0.5 * strength * np.outer([0, 0, 0, 1, 0, 0], state[0]))
        )

    def track(steps):
        values = ks(np.linspace(0, length, steps + 1))
        pieces = [{"length": length / steps, "ks_profile": values[i : i + 2]} for i in range(steps)]
        return through(*(sl.VariableSolenoid(**piece) for piece in pieces))

    kinetic = integrate(field, length, add_potential(through(), -ks(0)))
    assert_converges_to(add_potential(kinetic, ks(length)), track, 100)


def quartic_values(polynomial, length):
    slope = polynomial.deriv()
    mean = polynomial.integ()(length) / length
    return [polynomial(0), slope(0), polynomial(length), slope(length), mean]


def test_spline_boris_follows_a_field_that_obeys_maxwell():
    """The potential is Re sum c (a . r)^n with a . a = 0, so each term is harmonic."""
    length = 0.7
    terms = [(1, 0.3, 0.2 + 0.1j), (2, 1.1, 0.4 - 0.3j), (3, 2.5, 0.5j), (4, -0.7, 0.3 + 0.2j)]

    def derivative(x, y, s, axis, order=0):
        total = 0
        for power, angle, factor in terms:
            a = (math.cos(angle), 1j, math.sin(angle))
            base = a[0] * x + a[1] * y + a[2] * s
            weight = factor * math.perm(power, order + 1) * a[axis] * a[0] ** order
            total += (weight * base ** max(power - order - 1, 0)).real
        return total

    def on_axis(axis, order):
        s = np.linspace(0, length, 5)
        fit = Polynomial.fit(s, derivative(0, 0, s, axis, order), 4).convert()
        return quartic_values(fit, length)

    def track(steps):
        bx, by = ([on_axis(axis, order) for order in range(4)] for axis in (0, 1))
        return through(sl.SplineBoris(length=length, bs=on_axis(2, 0), bx=bx, by=by, n_steps=steps))

    def field(x, y, s):
        return [derivative(x, y, s, axis) / RIGIDITY for axis in range(3)]

    assert_converges_to(integrate(field, length, through()), track, 100)


def test_a_straight_magnet_made_here_follows_its_field():
    normal, skew = [0.02, 0.4, 8, 300], [-0.01, 0.2, -5, 200]
    strengths = {f"k{n}": k for n, k in enumerate(normal)}
    strengths |= {f"k{n}s": k for n, k in enumerate(skew)}

    def field(x, y, _):
        pairs = enumerate(zip(normal, skew, strict=True))
        total = sum((k + 1j * j) * (x + 1j * y) ** n / math.factorial(n) for n, (k, j) in pairs)
        return total.imag, total.real, 0

    magnet = sl.Magnet(length=0.8, edge_entry_active=False, edge_exit_active=False, **strengths)
    np.testing.assert_allclose(through(magnet), integrate(field, 0.8, through()), 0, 1e-9)


@pytest.mark.parametrize("model", ["linear", "full", "dipole-only"])
def test_lone_edges_and_a_body_make_a_magnet(model):
    body = {
        "length": 0.8,
        "angle": 0.08,
        "k1": 0.3,
        "knl": [1e-3, 0, 2],
        "discretisation": "xsuite",
    }
    edge = {"kn": [0.1, 0.3], "knl": body["knl"], "length": 0.8, "model": model}
    edge |= {"face_angle": 0.2, "half_gap": 0.03, "fringe_integral": 0.5}
    face = {"model": model, "angle": 0.2, "hgap": 0.03, "fint": 0.5}
    faces = {f"edge_{end}_{key}": value for key, value in face.items() for end in ("entry", "exit")}
    parts = (
        sl.MagnetEdge(**edge),
        sl.Magnet(edge_entry_active=False, edge_exit_active=False, **body),
        sl.MagnetEdge(is_exit=True, **edge),
    )
    np.testing.assert_allclose(through(*parts), through(sl.Bend(**body, **faces)), 0, 1e-15)
    assert sl.Elements(parts).describe().length.tolist() == [0, 0.8, 0]


def test_a_turn_a_fringe_and_a_wedge_make_a_full_edge():
    gap = {"k": 0.1, "fint": 0.5, "hgap": 0.03}
    parts = (sl.Rotation(rot_y_rad=-0.2), sl.DipoleFringe(**gap), sl.Wedge(angle=-0.2, k=0.1))
    whole = sl.DipoleEdge(model="full", e1=0.2, **gap)
    np.testing.assert_allclose(through(*parts), through(whole), 0, 1e-15)


def test_a_pair_of_misalignments_moves_what_lies_between():
    moves = {"dx": 1e-3, "dy": -2e-3, "ds": 0.01, "theta": 3e-3, "phi": -2e-3, "psi": 0.02}
    moves |= {"tilt": 0.4, "anchor": 0.3}
    own = ("shift_x", "shift_y", "shift_s", "rot_y_rad", "rot_x_rad", "rot_s_rad_no_frame")
    moved = dict(zip((*own, "rot_s_rad", "rot_shift_anchor"), moves.values(), strict=True))
    arc = {"length": 0.8, "angle": 0.1}
    ends = [sl.Misalignment(is_exit=is_exit, **moves, **arc) for is_exit in (False, True)]
    whole = sl.Bend(**arc, **moved)
    np.testing.assert_allclose(through(ends[0], sl.Bend(**arc), ends[1]), through(whole), 0, 1e-15)
    # Empty space is the same wherever it is moved to.
    ends = [sl.Misalignment(is_exit=is_exit, length=0.8, **moves) for is_exit in (False, True)]
    empty = sl.DriftExact(length=0.8)
    np.testing.assert_allclose(through(ends[0], empty, ends[1]), through(empty), 0, 1e-15)


def test_a_misalignment_needs_the_curvature_of_its_angle():
    with pytest.raises(sl.Error, match="neither length nor h"):
        through(sl.Misalignment(dx=1e-3, angle=0.1))
    assert (through(sl.Misalignment(angle=0.1)) == through()).all()


def test_xsuite_reads_a_saved_fringe_as_an_edge(tmp_path):
    path = tmp_path / "line.json"
    line = parse(e={"__class__": "DipoleFringe", "k": 0.1, "fint": 0.5, "hgap": 0.03})
    line.save(path)
    again = sl.Elements.load(path)
    assert again["e"].to_dict() == line["e"].to_dict()
    again.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == path.read_text()

    edited = xt.load(path)
    for face in (0, 0.1):
        edited["e"].e1 = face
        ours, theirs = oracle.make_beams(IONS, START)
        sl.TrackJob(oracle.to_sixlane(edited) if face else again, ours).track(1)
        assert_agree(ours, oracle.track(edited, theirs), 1e-10)


def test_xsuite_reads_arrays_that_leave_out_their_last_zeros(tmp_path):
    line = sl.Elements(
        [sl.VariableSolenoid(length=1, ks_profile=[2]), sl.SplineBoris(bs=[1], by=[0] * 5 + [3])]
    )
    line.save(tmp_path / "line.json")
    ours, theirs = oracle.make_beams(IONS, START)
    again = ours.copy()
    sl.TrackJob(line, ours).track(1)
    sl.TrackJob(sl.Elements.load(tmp_path / "line.json"), again).track(1)
    assert_agree(ours, oracle.track(xt.load(tmp_path / "line.json"), theirs), 1e-10)
    assert_same_bits(again, ours)


@pytest.mark.parametrize("attribute", ["scale_b", "by[4]"])
def test_a_drive_ramps_a_spline_from_zero(attribute):
    def magnet(value):
        fields = {"scale_b": value, "by": [0, 0, 0, 0, 0.01]}
        fields = fields if attribute == "scale_b" else {"by": [0, 0, 0, 0, value]}
        return sl.SplineBoris(name="e", n_steps=3, **fields)

    values = [0, 0.01, 0.02]
    drive = sl.Drive(targets="e", attribute=attribute, mode="set", values=values)
    beam = sl.Particles(IONS, **START)
    sl.TrackJob(sl.Elements([magnet(1), drive]), beam).track(len(values))
    expected = sl.Particles(IONS, **START)
    for value in values:
        sl.TrackJob(sl.Elements([magnet(value)]), expected).track(1)
    assert_agree(beam, expected.to_dict(), 1e-13)


QUARTIC = {"val_start": 1, "der_start": 2, "val_end": 3, "der_end": 4, "mean": 5}


def test_quartics_are_read_in_each_of_their_forms():
    fields = {"bs": QUARTIC, "bx": QUARTIC, "by": [None, QUARTIC, [6, 7, 8, 9, 10], None]}
    element = parse(e={"__class__": "SplineBoris", **fields})["e"]
    assert list(element.bs) == list(element.bx) == [1, 2, 3, 4, 5]
    assert list(element.by) == [0] * 5 + list(range(1, 11))
    assert (element.length, element.n_steps) == (1, 1)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"bs": [1, 2]}, "each quartic of bs"),
        ({"by": [1, 2, 3, 4, 5]}, "each quartic of by"),
        ({"bx": [{"mean": 1}]}, "bx lacks val_start"),
        ({"by": [QUARTIC] * 8}, "at most 7"),
        ({"n_steps": 0}, "n_steps"),
        ({"length": 0}, "length"),
    ],
)
def test_a_broken_spline_is_refused(fields, message):
    with pytest.raises(sl.FormatError, match=f"'e'.*{message}"):
        parse(e={"__class__": "SplineBoris", **fields})


def test_the_old_name_of_a_bend_with_a_gradient_is_read():
    old = {"__class__": "CombinedFunctionMagnet", "length": 2, "h": 0.1, "k0": 0.1, "k1": 0.2}
    bend = parse(e=old)["e"]
    assert (type(bend), bend.angle, bend.k1) == (sl.Bend, 0.2, 0.2)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("ks", [0, 0.7])
def test_the_older_solenoid_has_displaced_multipoles(ks):
    solenoid = {"length": 1.1, "ks": ks, "knl": [1e-3, 0.2, 9], "ksl": [0, 0.1]}
    solenoid |= {"mult_shift_x": 2e-3, "mult_shift_y": -1e-3, "mult_shift_s": 0.1}
    solenoid |= {"mult_rot_x_rad": 0.02, "mult_rot_y_rad": -0.03}
    line = oracle.make_line([xt.Solenoid(num_multipole_kicks=3, **solenoid)], IONS)
    assert_agree(*oracle.track_both(line, IONS, START), 1e-11)
    line.configure_radiation("mean")
    with pytest.raises(sl.Error, match="cannot radiate"):
        oracle.to_sixlane(line)
    with pytest.raises(sl.FormatError, match="num_multipole_kicks is 0"):
        parse(e={"__class__": "Solenoid", **solenoid})


def test_an_electron_cooler_is_refused_only_with_a_current(tmp_path):
    cooler = {"length": 1.5, "radius_e_beam": 0.03, "magnetic_field": 0.06, "temp_perp": 0.1}
    line = oracle.make_line({"e": xt.ElectronCooler(**cooler), "d": xt.Drift(length=1)}, IONS)
    assert_agree(*oracle.track_both(line, IONS, START), 1e-11)
    live = sl.from_xsuite(line)
    live.save(tmp_path / "line.json")
    assert xt.load(tmp_path / "line.json")["e"].radius_e_beam == 0.03
    line["e"].current = 0.5
    with pytest.raises(sl.UnsupportedError, match="ElectronCooler"):
        live.refresh()


def test_a_wiggler_in_tesla_radiates_as_in_xsuite(tmp_path):
    ring = make_ring(3e9, 8.0, "mean", discretisation="xsuite")
    # This quartic is Legendre's polynomial, so the orbit leaves as it entered.
    ring.append(sl.SplineBoris(length=0.2, by=[2, -200, 2, 200, 0], n_steps=20))
    ring.configure_radiation("mean")
    ring.save(tmp_path / "ring.json")
    ours = ring.twiss("6d")
    theirs = xt.load(tmp_path / "ring.json").twiss(radiation_analysis=True, radiation_method="full")
    assert (ours.qx, ours.qy) == pytest.approx((theirs.qx, theirs.qy), abs=1e-6)
    assert ours.energy_loss == pytest.approx(theirs.energy_loss, rel=1e-7)
    partitions = [ours[f"partition_number_{plane}"] for plane in ("x", "y", "zeta")]
    np.testing.assert_allclose(partitions, theirs.partition_numbers, rtol=2e-3)


@pytest.mark.parametrize(
    "magnet",
    [
        sl.SplineBoris(by=[0, 9, 1, -3, 2], bs=[0, 3, 2, 0, 1], n_steps=5),
        sl.VariableSolenoid(length=0.2, ks_profile=[-1, 1], x0=0.02),
    ],
    ids=["splines", "ramp"],
)
def test_photons_take_the_mean_loss(magnet):
    electrons = sl.Reference(p0c=10e9, mass0=sl.ELECTRON_MASS, q0=-1)
    line, losses = sl.Elements([magnet], electrons), {}
    for model in ("mean", "quantum"):
        line.configure_radiation(model)
        beam = sl.Particles(electrons, 2000)
        sl.TrackJob(line, beam).track(1)
        losses[model] = -beam.delta
    error = losses["quantum"].std() / math.sqrt(2000)
    assert 0 < error < 0.05 * losses["mean"][0]
    assert abs(losses["quantum"].mean() - losses["mean"][0]) < 4 * error


@pytest.mark.slow
def test_lep_with_its_correctors_agrees_with_xsuite():
    path = shared_file("xsuite/lep_spin.json.gz")
    ring, line = sl.Elements.load(path), xt.load(path)
    fields = random_coordinates(8, x=1e-4, y=1e-5, px=1e-5, py=1e-6, zeta=1e-3, delta=1e-4)
    ours, theirs = oracle.make_beams(ring.reference, fields)
    sl.TrackJob(ring, ours).track(1)
    assert_agree(ours, oracle.track(line, theirs), 1e-8)
    optics, expected = ring.twiss("4d"), line.twiss4d()
    assert (optics.qx, optics.qy) == pytest.approx((expected.qx, expected.qy), abs=1e-7)
    assert (optics.dqx, optics.dqy) == pytest.approx((expected.dqx, expected.dqy), abs=0.01)
