"""The optics' derivatives by knobs and attributes, against closed forms and differences.

The ring has no symmetry left to hide a term.
"""

import numpy as np
import pytest

import sixlane as sl

ORBIT = ["x", "px", "y", "py", "zeta", "delta", "ptau", "pzeta"]
LINEAR = ["betx", "bety", "alfx", "alfy", "gamx", "gamy", "mux", "muy", "muzeta"]
LINEAR += ["betx2", "bety1", "alfx2", "alfy1", "gamx2", "gamy1"]
LINEAR += [f"{name}_edw_teng" for name in ("betx", "bety", "alfx", "alfy")]
LINEAR += [f"d{u}{by}" for u in ("x", "px", "y", "py") for by in ("", "_zeta")]
CHROMATIC = ["dmux", "dmuy", "ddx", "ddpx", "ddy", "ddpy"]
CHROMATIC += [f"{name}{u}_chrom" for name in "abw" for u in "xy"]
OF_LINES = ["qx", "qy", "dqx", "dqy", "ddqx", "ddqy"]
OF_RINGS = [*OF_LINES, "qs", "c_minus", "slip_factor", "momentum_compaction_factor"]

# Each has the step of its differences. Those from skew on are 0 in the ring.
STEPS = {"kf": 1e-4, "sextupoles": 1e-2, "kick": 1e-5, "rf.voltage": 30.0, "rf.lag": 0.1}
STEPS |= {"qd2.rot_s_rad": 1e-4, "sf1.shift_x": 1e-4, "skew": 1e-4, "c3.knl[3]": 0.2}
INITIAL = {"betx": 9.0, "bety": 4.0, "alfx": -1.0, "alfy": 0.6, "dx": 1.5, "dpy": 0.01, "x": 1e-3}
INITIAL |= {"py": 1e-4, "delta": 1e-3, "ax_chrom": 2.0, "by_chrom": -3.0, "ddx": 0.7}


def uneven_ring(reference=None, voltage=4e4, lag=180.0):
    ring = sl.Elements(reference=reference or sl.Reference(p0c=1.2e9, mass0=sl.PROTON_MASS))
    for name, value in {"kf": 0.62, "sextupoles": 0.8, "kick": 2e-4, "skew": 0.0}.items():
        ring.vars[name] = value
    for cell in range(6):
        parts = {
            "qf": sl.Quadrupole(length=0.5),
            "sf": sl.Sextupole(length=0.2),
            "ba": sl.Bend(length=2.0, angle=np.pi / 6, edge_entry_angle=0.1),
            "c": sl.Multipole(knl=[0, 0, 0, 0], ksl=[0, 0]),
            "qd": sl.Quadrupole(length=0.5, k1=-0.71, rot_s_rad=2e-3 * cell),
            "d": sl.Drift(length=1.0 + 0.1 * cell),
            "bb": sl.Bend(length=2.0, angle=np.pi / 6),
        }
        for name, element in parts.items():
            ring.append(element, f"{name}{cell}")
        ring[f"qf{cell}"].k1 = f"kf * (1 + {0.01 * cell} * sin(kf))"
        ring[f"sf{cell}"].k2 = "sextupoles"
    ring["c1"].knl[0], ring["c4"].ksl[0], ring["c2"].ksl[1] = "kick", "-0.7 * kick", "skew"
    ring.append(sl.CrabCavity(crab_voltage=2e4, frequency=4e7, lag=20), "crab")
    ring.append(sl.Cavity(voltage=voltage, harmonic=8, lag=lag), "rf")
    return ring


def values_of(ring, names, keywords):
    twiss = ring.twiss(**keywords)
    rows = twiss.name.tolist()
    parts = [name.partition("@") for name in names]
    return np.array([twiss[name][rows.index(at)] if at else twiss[name] for name, _, at in parts])


def differences(ring, names, parameter, step, keywords):
    slope = 0.0
    for offset, weight in ((1, 45), (2, -9), (3, 1)):
        for sign in (1, -1):
            changed = ring.copy()
            changed.vars[parameter] += sign * offset * step
            slope += sign * weight * values_of(changed, names, keywords) / (60 * step)
    return slope


def expect_differences(ring, names, steps, tolerance=1e-8, **keywords):
    response = ring.response(names, list(steps), **keywords)
    values = values_of(ring, names, keywords)
    for (parameter, step), ours in zip(steps.items(), response.matrix.T, strict=True):
        theirs = differences(ring, names, parameter, step, keywords)
        # The second term is the rounding of the differences.
        allowed = tolerance * abs(theirs) + 2e-12 * (abs(values) + 1e-2) / step
        wrong = ~(abs(ours - theirs) <= allowed)
        assert not wrong.any(), (parameter, np.array(names)[wrong], ours[wrong], theirs[wrong])


def at(columns, *places):
    return [f"{column}@{place}" for place in places for column in columns]


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"delta0": 3e-3, "zeta0": 0.2},
        {"method": "6d"},
        {"reverse": True},
        {"start": "qd3"},
        {"start": "qd3", "method": "6d", "reverse": True},
    ],
    ids=str,
)
def test_every_value_of_a_ring(keywords):
    names = OF_RINGS + at(ORBIT + LINEAR + CHROMATIC, "qf0", "bb4")
    expect_differences(uneven_ring(), names, STEPS, **keywords)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"method": "4d"},
        {"init_at": "d2"},
        {"start": "qf4", "end": "bb3", "init_at": "d1"},
        {"reverse": True},
    ],
    ids=str,
)
def test_every_value_of_an_open_line(keywords):
    names = OF_LINES + at(ORBIT + LINEAR + CHROMATIC, "sf0", "bb4")
    expect_differences(uneven_ring(lag=30), names, STEPS, **INITIAL, **keywords)


@pytest.mark.parametrize("name", ["x@qd2", "betx@qd2", "dx@qd2", "ddx@qd2", "dqy", "slip_factor"])
def test_a_value_alone_needs_no_other(name):
    expect_differences(uneven_ring(), [name], STEPS)


def test_a_ring_that_radiates():
    ring = uneven_ring(sl.Reference(p0c=1e9, mass0=sl.ELECTRON_MASS, q0=-1), voltage=2e5)
    ring.configure_radiation("mean")
    names = OF_RINGS + at(ORBIT + LINEAR, "bb4")
    expect_differences(ring, names, STEPS, method="6d")


def test_the_tune_shift_of_a_thin_lens_is_exact():
    ring = uneven_ring()
    ring.vars["kick"] = ring["crab"].crab_voltage = 0
    for cell in range(6):
        ring[f"qd{cell}"].rot_s_rad = 0
    twiss, row = ring.twiss(), ring.find("c3")
    beta, dispersion = twiss.betx[row], twiss.dx[row]
    response = ring.response(["qx", "qy", "dqx"], ["c3.knl[1]", "c3.knl[2]"]).matrix * 4 * np.pi
    assert response[:2, 0] == pytest.approx([beta, -twiss.bety[row]], rel=1e-13)
    assert response[:, 1] == pytest.approx([0, 0, beta * dispersion], rel=1e-13)


def test_what_has_no_exact_derivative_gets_differences():
    ring = uneven_ring()
    steps = {"d2.length": 1e-3, "kf": 1e-4, "ba1.length": 1e-3}
    expect_differences(ring, ["qx", "betx_max", "t_rev0", "s@qd4", "dx@qd4"], steps, 1e-6)
    assert ring.vars.expression("qf1.k1") is not None


def test_a_parameter_at_the_end_of_its_range_is_moved_to_one_side():
    ring = uneven_ring()
    ring.append(sl.Quadrupole(length=0.0, k1=0.3), "short")
    expected = ring.twiss().length
    ring["short"].length = 0.0
    assert ring.response(["length"], ["short.length"]).matrix[0, 0] == pytest.approx(1, rel=1e-6)
    assert ring.twiss().length == expected


def test_knobs_that_follow_the_time_are_differentiated_on_the_turn():
    ring = uneven_ring()
    ring.vars["t_turn_s"] = ring.vars["rate"] = 0.0
    ring["c5"].knl[1] = "rate * t_turn_s"
    expect_differences(ring, ["qx", "betx@qd4"], {"rate": 0.1, "kf": 1e-4}, turn=1000)


def test_a_driven_strength_is_differentiated_through_its_drive():
    ring = uneven_ring()
    ring.append(sl.Drive(targets="c5", attribute="knl[1]", mode="relative", values=[0.5]), "drive")
    expect_differences(ring, ["qx", "betx@qd4"], {"c5.knl[1]": 1e-4, "kf": 1e-4}, 1e-6)


def test_a_column_does_not_depend_on_the_other_parameters():
    ring = uneven_ring()
    # The bound below is the rounding of these models, which have the fewest operations.
    for cell in range(6):
        ring[f"qf{cell}"].model = ring[f"qd{cell}"].model = "mat-kick-mat"
        ring[f"sf{cell}"].model = "drift-kick-drift-expanded"
    names = ["ddqx", "x@qd4", "dy@qf2"]
    parameters = [f"c{cell}.k{u}l[{n}]" for cell in range(6) for u in "ns" for n in range(4)]
    together = ring.response(names, parameters).matrix
    assert (ring.response(names, parameters[::-1]).matrix[:, ::-1] == together).all()
    # A strength of 0 that varies keeps its op, which rounds, so a column alone has other bits.
    for column, parameter in enumerate(parameters):
        alone = ring.response(names, parameter).matrix[:, 0]
        np.testing.assert_allclose(alone, together[:, column], rtol=5e-14)


def test_a_millionth_of_an_rf_frequency_is_too_large_a_step():
    """Near transition it moves the momentum by per cents."""
    ring = uneven_ring(lag=0)
    compaction = ring.twiss().momentum_compaction_factor
    gamma = (compaction - 1e-4) ** -0.5
    ring.reference = sl.Reference(sl.PROTON_MASS * np.sqrt(gamma**2 - 1), sl.PROTON_MASS)
    ring["crab"].crab_voltage = 0
    twiss = ring.twiss()
    rf = ring["rf"]
    rf.harmonic, rf.frequency, rf.absolute_time = 0, 8 / twiss.t_rev0, True
    rf.lag = 180 if twiss.slip_factor > 0 else 0
    names = ["delta@qd4", "x@qd4", "qx"]
    expect_differences(ring, names, {"rf.frequency": 1e-2}, 1e-5, method="6d")


def test_a_small_effect_is_not_sought_with_too_large_a_step():
    """A thin bend focuses by hxl^2 / length, which is far from linear over a whole length."""
    ring = uneven_ring()
    ring.insert(10, sl.Multipole(length=0.2, knl=[1e-4], hxl=1e-4), "thin")
    beta = ring.twiss().betx[10]
    slope = ring.response(["qx"], ["thin.length"]).matrix[0, 0]
    assert slope == pytest.approx(-((1e-4 / 0.2) ** 2) * beta / (4 * np.pi), rel=1e-2)


def test_what_the_optics_switch_off_has_no_effect():
    ring = uneven_ring()
    ring.insert(3, sl.ACDipole(volt=1e-3, lag=0.2, plane="h", ramp=[0, 0, 9, 9]), "shaker")
    crab = {"Voltages": [1e3, 0], "Frequency": 4e7, "SigPhi": 0.1, "SigVV": 0.1}
    ring.insert(5, sl.ATElement(PassMethod="CrabCavityPass", **crab), "noisy")
    ring.insert(7, sl.ATElement(PassMethod="IdentityPass", RApertures=[-1, 1, -1, 1]), "pipe")
    parameters = ["shaker.volt", "noisy.SigPhi", "noisy.SigVV", "pipe.RApertures[0]"]
    assert not ring.response(["qx", "x@qd4"], parameters).matrix.any()


@pytest.mark.parametrize(
    "parameters", [["ba1.k0", "ba1.angle"], ["at.k1", "at.PolynomB[1]"], ["at.shift_x", "at.T1[0]"]]
)
def test_attributes_that_set_each_other_are_each_varied_alone(parameters):
    ring = uneven_ring()
    magnet = sl.ATElement(PassMethod="StrMPoleSymplectic4Pass", length=0.1, PolynomB=[0, 0.1])
    ring.insert(3, magnet, "at").shift_x = 1e-4
    expect_differences(ring, ["qx", "x@qd4"], dict.fromkeys(parameters, 1e-5), 1e-6)


def test_a_magnet_of_pyat_steers_before_it_has_a_kick():
    ring = uneven_ring()
    ring.insert(3, sl.ATElement(PassMethod="StrMPoleSymplectic4Pass", length=0.1), "at")
    response = ring.orbit_response("qd4", "at", "at").matrix
    ring.match("at.hkick", {"x@qd4": 1e-3})
    assert len(ring["at"].KickAngle) == 2
    ring["at"].KickAngle = [0, 0]
    theirs = differences(ring, ["x@qd4", "y@qd4"], "at.KickAngle[0]", 1e-6, {})
    assert response[:, 0] == pytest.approx(theirs, rel=1e-6)


def test_a_parameter_that_follows_the_time_has_its_value_on_the_turn():
    ring, held = uneven_ring(), uneven_ring()
    ring.vars["t_turn_s"] = ring.vars["trim"] = 0.0
    ring.vars["kf"] = "0.62 + 100 * t_turn_s + trim"
    held.vars["kf"] = 0.62 + 100 * 1000 * held.twiss().t_rev0
    names = ["qx", "betx_max"]
    expected = held.response(names, "kf").matrix
    assert ring.response(names, "kf", turn=1000).matrix == pytest.approx(expected, rel=1e-6)
    with pytest.raises(sl.ArgumentError, match="kf follows the time"):
        ring.match("kf", {"qx": 1.6}, turn=1000)
    ring.match("trim", {"qx": 1.6}, turn=1000)
    assert ring.twiss(turn=1000).qx == pytest.approx(1.6, abs=1e-9)


def test_a_turn_in_4d_that_changes_the_momentum():
    ring, matrix = uneven_ring(), np.eye(6)
    matrix[5, 5] = 1.01
    ring.insert(10, sl.FirstOrderTaylorMap(m0=np.zeros(6), m1=matrix), "map")
    names = OF_RINGS + at(ORBIT + LINEAR + CHROMATIC, "bb4")
    expect_differences(ring, names, {"kf": 1e-4, "sextupoles": 1e-2, "kick": 1e-5}, method="4d")


@pytest.mark.parametrize("fields", [{}, {"k1": 1e-8}, {"k2": 1e-4}], ids=str)
@pytest.mark.parametrize("angle", [0.03, np.pi / 3])
def test_the_tunes_follow_a_weak_gradient_of_a_bend_by_its_mean_beta(angle, fields):
    """Small differences do not, since they change the few kicks that such a bend needs."""
    bend = sl.Bend(length=1.0, angle=angle, **fields)
    lenses = [sl.Multipole(knl=[0, k1l]) for k1l in (0.9, -0.8)]
    ring = sl.Elements([lenses[0], sl.Drift(length=1.0), lenses[1]], sl.Reference(1e9))
    ring.append(bend, "b")
    twiss, row = ring.twiss(), ring.find("b")
    nodes, weights = np.polynomial.legendre.leggauss(12)
    s = (nodes + 1) / 2
    expected = []
    for u, sign, cos, sin in (
        ("x", 1, np.cos(angle * s), np.sin(angle * s) / angle),
        ("y", -1, 1, s),
    ):
        beta, alpha, gamma = (twiss[f"{name}{u}"][row] for name in ("bet", "alf", "gam"))
        inside = beta * cos**2 - 2 * alpha * cos * sin + gamma * sin**2
        expected.append(sign * weights @ inside / (8 * np.pi))
    assert ring.response(["qx", "qy"], "b.k1").matrix[:, 0] == pytest.approx(expected, rel=1e-6)
    # A knob that changes a length too has no exact derivative.
    ring.append(sl.Drift(length=0.0), "gap")
    ring.vars["knob"] = 0.0
    ring["b"].k1, ring["gap"].length = f"{ring['b'].k1} + knob", "knob * knob"
    assert ring.response(["qx", "qy"], "knob").matrix[:, 0] == pytest.approx(expected, rel=3e-6)
