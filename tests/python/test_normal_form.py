"""Normal forms and driving terms, against closed forms, laws, the optics and tracking."""

import itertools
import json
import pickle
import signal
import threading

import numpy as np
import pytest

import sixlane as sl
from normal_forms import DETUNING, coupled_ring, tracked_detuning
from sixlane._ffi import _abi
from support import EXAMPLE_RING

QX, QY, BETX, BETY = 0.2734, 0.1813, 12.0, 5.0
REFERENCE = sl.Reference(2e9, sl.PROTON_MASS)
TERMS = ("f3000", "f1011", "f2010", "f4000", "f2002", "f1110", "f20001", "f21001", "f3200")

pytestmark = pytest.mark.filterwarnings("ignore:the normal form has small denominators")


def thin_ring(knl, qx=QX, qy=QY, **segment):
    ring = sl.Elements(reference=REFERENCE)
    ring.append(sl.Multipole(knl=knl), "kick")
    ring.append(sl.LineSegmentMap(length=50, qx=qx, qy=qy, betx=BETX, bety=BETY, **segment), "arc")
    return ring


def cot(tune):
    return 1 / np.tan(np.pi * tune)


def check_thin_terms(ring, generator):
    """`generator` has the terms of the kick's Lie generator, by their digits."""
    form = ring.taylor_map(4).normal_form()
    along = ring.driving_terms([family + digits for family in "fh" for digits in generator])
    for digits, h in generator.items():
        j, k, l, m = map(int, digits)  # noqa: E741
        turn = np.exp(2j * np.pi * ((j - k) * QX + (l - m) * QY))
        before, after = h * turn / (1 - turn), h / (1 - turn)
        assert form["f" + digits] == pytest.approx(before, rel=1e-12)
        assert form["h" + digits] == pytest.approx(h, rel=1e-12)
        np.testing.assert_allclose(along["f" + digits], [before, after, before], rtol=1e-12)
        np.testing.assert_allclose(along["h" + digits], [h, h * turn, h], rtol=1e-12)
    return form


def test_thin_sextupole():
    k2l = 1.7
    pure, mixed = -k2l * BETX**1.5 / 48, k2l * BETX**0.5 * BETY / 16
    generator = {"3000": pure, "2100": 3 * pure, "1020": mixed, "1002": mixed, "1011": 2 * mixed}
    form = check_thin_terms(thin_ring([0, 0, k2l]), generator)
    scale, plus, minus = k2l**2 * BETX / (64 * np.pi), cot(QX + 2 * QY), cot(QX - 2 * QY)
    cross = 2 * scale * BETY * (2 * BETX * cot(QX) - BETY * plus + BETY * minus)
    expected = (
        -scale * BETX**2 * (3 * cot(QX) + cot(3 * QX)),
        cross,
        -scale * BETY**2 * (4 * cot(QX) + plus + minus),
    )
    assert [form[name] for name in DETUNING] == pytest.approx(expected, rel=1e-12)
    assert form.det_yx == pytest.approx(cross, rel=1e-12)


def test_thin_octupole():
    k3l = 40.0
    xx, xy, yy = (k3l * each for each in (BETX**2, BETX * BETY, BETY**2))
    generator = {"4000": -xx / 384, "3100": -xx / 96, "2002": xy / 64, "0040": -yy / 384}
    form = check_thin_terms(thin_ring([0, 0, 0, k3l]), generator)
    expected = np.array([xx, -2 * xy, yy]) / (16 * np.pi)
    assert [form[name] for name in DETUNING] == pytest.approx(expected, rel=1e-12)
    assert form.h22000 == pytest.approx(-xx / 64, rel=1e-12)
    assert form.f2200 == 0


@pytest.mark.parametrize("qx", [QX, 1 / 3 + 1e-7])
def test_chromaticity_of_a_sextupole_to_the_eighth_order(qx):
    k2l, dx = 0.9, 1.5
    form = thin_ring([0, 0, k2l], qx=qx, dx=dx).taylor_map(9).normal_form()
    # The orbit x solves x = dx delta - beta cot(pi Q) k2l x^2 / 4, and feeds down a gradient.
    delta = 0.02 * np.exp(2j * np.pi * np.arange(64) / 64)
    curve = BETX * cot(qx) * k2l / 4
    x = (np.sqrt(1 + 4 * curve * dx * delta) - 1) / (2 * curve)
    mu = 2 * np.pi * qx
    tune = np.arccos(np.cos(mu) - BETX * k2l * x * np.sin(mu) / 2) / (2 * np.pi)
    expected = (np.fft.fft([tune, x]).real / 64 / 0.02 ** np.arange(64))[:, 1:9]
    found = [form.coefficient("qx", delta=power) for power in range(1, 9)]
    np.testing.assert_allclose(found, expected[0], rtol=1e-8)
    np.testing.assert_allclose(form.orbit_series[1:9, 0, 0], expected[1], rtol=1e-8)
    assert form.dddqx == pytest.approx(6 * expected[0, 2], rel=1e-9)


def test_chromatic_terms_are_those_that_light_sources_quote():
    """They are sums over the magnets, for a map of x and its slope."""
    ring = sl.Elements(reference=REFERENCE)
    strengths = (0.31, -0.33, 0.35, -0.29)
    for i, k1l in enumerate(strengths):
        ring.append(sl.Multipole(knl=[0, k1l]), f"q{i}")
        ring.append(sl.Drift(length=3), f"d{i}")
    twiss, form = ring.twiss(), ring.taylor_map(2).normal_form()
    weights, phases = np.array(strengths) * twiss.betx[:-1:2], 2 * np.pi * twiss.mux[:-1:2]
    assert form.h11001 == pytest.approx(weights.sum() / 4, rel=1e-12)
    assert form.h20001 == pytest.approx((weights * np.exp(2j * phases)).sum() / 8, rel=1e-12)


@pytest.mark.parametrize("delta0", [0, 2e-3])
def test_agrees_with_the_optics(delta0):
    ring = coupled_ring()
    twiss, form = ring.twiss(delta0=delta0), ring.taylor_map(3, delta0=delta0).normal_form()
    assert (form.qx, form.qy) == pytest.approx((twiss.qx % 1, twiss.qy % 1), abs=1e-12)
    for name in ("dqx", "dqy", "ddqx", "ddqy"):
        assert form[name] == pytest.approx(twiss[name], rel=1e-8), name
    orbit = [
        [twiss[prefix + name][0] for name in ("x", "px", "y", "py")] for prefix in ("", "d", "dd")
    ]
    # The optics' first dispersion is by pzeta, which grows with delta at the particle's speed.
    speed = (1 + delta0) / (1 + ring.reference.beta0 * twiss.ptau[0])
    scaled = form.orbit_series[:3, :, 0].T * [1, 1 / speed, 2]
    np.testing.assert_allclose(scaled, np.transpose(orbit), rtol=1e-8)


def test_momentum_compaction_is_that_of_tracked_orbits():
    ring = coupled_ring()
    form, deltas = ring.taylor_map(4).normal_form(), 4e-3 * np.cos(np.linspace(0, np.pi, 9))
    orbits = [ring.twiss(delta0=delta) for delta in deltas]
    period = 1 - np.array([each.zeta[-1] - each.zeta[0] for each in orbits]) / orbits[0].length
    energy = np.hypot(ring.reference.p0c * (1 + deltas), ring.reference.mass0)
    speed = ring.reference.p0c * (1 + deltas) / energy / ring.reference.beta0
    for name, values in (("slip_factor", period), ("momentum_compaction", period * speed)):
        fitted = np.polynomial.polynomial.polyfit(deltas, values - 1, 8)[1:4]
        np.testing.assert_allclose([form[f"{name}_{n}"] for n in (1, 2, 3)], fitted, rtol=1e-6)


def test_path_grows_with_amplitude_by_the_chromaticity():
    form = coupled_ring().taylor_map(2).normal_form()
    length = coupled_ring().twiss().length
    for action, chromaticity in (("jx", form.dqx), ("jy", form.dqy)):
        slope = form.coefficient("period", {action: 1})
        assert slope == pytest.approx(-2 * np.pi * chromaticity / length, rel=1e-10)


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_detuning_is_that_of_tracking(method):
    ring = coupled_ring(rf=method == "6d")
    form = ring.taylor_map(3, method=method).normal_form()
    tracked = tracked_detuning(ring, 2e-9, method)
    np.testing.assert_allclose([form[name] for name in DETUNING], tracked, rtol=2e-3)


def test_tunes_in_6d_derive_from_one_hamiltonian():
    ring = coupled_ring(rf=True)
    form, twiss = ring.taylor_map(5, method="6d").normal_form(), ring.twiss("6d")
    assert form.qs == pytest.approx(twiss.qs, rel=1e-10)
    # Above transition the third mode turns backwards, but qs is positive.
    assert twiss.slip_factor > 0
    assert form.det_xz == pytest.approx(-form.det_zx, rel=1e-8)
    assert form.det_xyz == pytest.approx(form.det_yxz, rel=1e-8)
    assert form.det_xxy == pytest.approx(form.det_yxx, rel=1e-8)
    with pytest.raises(sl.NotFoundError, match="need the method '4d'"):
        form["dqx"]


def test_synchrotron_tune_falls_as_a_pendulum_s():
    ring = sl.Elements(reference=REFERENCE)
    ring.append(
        sl.LineSegmentMap(
            length=50,
            qx=QX,
            qy=QY,
            momentum_compaction_factor=0.5,
            longitudinal_mode="nonlinear",
            voltage_rf=[200],
            frequency_rf=[4e8],
            lag_rf=[180],
        )
    )
    form, bets = (
        ring.taylor_map(3, method="6d").normal_form(),
        ring.twiss("6d").W_matrix[0, 4, 4] ** 2,
    )
    wavenumber = 2 * np.pi * 4e8 / (REFERENCE.beta0 * 299792458)
    assert form.det_zz == pytest.approx(-form.qs * wavenumber**2 * bets / 8, rel=1e-4)


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_terms_along_the_ring_are_those_of_the_map_from_there(method):
    ring = coupled_ring(rf=method == "6d")
    digits = [name[1:] for name in TERMS if method == "4d" or len(name) == 5]
    digits += ["101010", "110020"] if method == "6d" else []
    names = [family + each for family in "fh" for each in digits]
    along = ring.driving_terms(names, method=method)
    for row in (0, 7, 22, len(ring)):
        form = ring.taylor_map(4, start=row % len(ring), method=method).normal_form()
        for name in names:
            assert along[name][row] == pytest.approx(form[name], rel=1e-8), (name, row)
    assert along.name.tolist() == ring.twiss(method).name.tolist()


@pytest.mark.parametrize("method", ["4d", "6d"])
@pytest.mark.parametrize("knob", ["kq", "kskew", "ks", "ko", "kick"])
def test_series_in_a_knob_is_that_of_the_changed_ring(knob, method):
    ring = coupled_ring(rf=method == "6d")
    form = ring.taylor_map(5, [knob], knob_order=2, method=method).normal_form()
    names = ("qx", "qy", "det_xx", "det_xy", "f3000", "f2002", "h10110", "h31000")
    names += ("ddqx", "momentum_compaction_2", "h20001") if method == "4d" else ("qs", "det_xz")
    step, value = (
        {"kq": 1e-4, "kskew": 1e-4, "ks": 1e-2, "ko": 1, "kick": 1e-5}[knob],
        ring.vars[knob],
    )
    changed = []
    for offset in range(-2, 3):
        ring.vars[knob] = value + offset * step
        each = ring.taylor_map(3, method=method).normal_form()
        changed.append([each[name] for name in names])
    fitted = np.polynomial.polynomial.polyfit(range(-2, 3), np.array(changed), 4)
    for power, (column, name) in itertools.product(range(3), enumerate(names)):
        found = form.coefficient(name, {knob: power}) * step**power
        noise = 1e-10 * abs(fitted[0, column])
        assert found == pytest.approx(fitted[power, column], rel=1e-5, abs=noise), (name, power)


def test_a_higher_order_changes_nothing_that_a_lower_one_gives():
    ring = coupled_ring()
    low, high = (ring.taylor_map(n, "kq,kick", knob_order=2).normal_form() for n in (3, 6))
    for name in (
        "qx_series",
        "path_series",
        "value_series",
        "f_series",
        "h_series",
        "orbit_series",
    ):
        if name == "value_series":
            more = high[name][[high.value_name.tolist().index(each) for each in low.value_name]]
        else:
            more = high[name][: len(low[name])]
        given = ~np.isnan(low[name])
        assert (given == given[..., :1]).all()
        assert given.any()
        np.testing.assert_allclose(
            low[name][given], more[given], 1e-8, 1e-12 * abs(more[given]).max()
        )


def test_incomplete_results_are_left_out():
    ring = thin_ring([0, 0, 1.0, 0])
    second = ring.taylor_map(2).normal_form()
    assert "dqx" in second
    for name in ("det_xx", "ddqx", "f4000", "h40000"):
        with pytest.raises(sl.NotFoundError, match="its map has the order 2"):
            second[name]
    form = ring.taylor_map(3, ["kick.knl[0]", "kick.knl[3]"]).normal_form()
    assert form.coefficient("det_xx", {"kick.knl[3]": 1}) == pytest.approx(BETX**2 / (16 * np.pi))
    for name, order in (("f5000", 4), ("det_xxx", 5), ("dddqy", 4), ("slip_factor_4", 4)):
        with pytest.raises(sl.NotFoundError, match=f"it needs the order {order}, but"):
            form[name]
    for ask in (lambda: form["f1001"], lambda: ring.response(["f1001@arc"], ["kick.knl[2]"])):
        with pytest.raises(sl.NotFoundError, match="of the third order and above"):
            ask()
    with pytest.raises(sl.NotFoundError, match="is no series in 'ko'"):
        form.coefficient("qx", ko=1)


def test_tunes_are_evaluated_from_their_series():
    ring = thin_ring([0, 0, 0, 0], dqx=2, det_xy=300)
    form = pickle.loads(pickle.dumps(ring.taylor_map(3, "kick.knl[3]").normal_form()))
    jx = np.array([0, 1e-6])
    qx, qy = form.tunes(jx=jx, jy=2e-6, delta=1e-3, knobs={"kick.knl[3]": 5})
    shift = 5 * BETX * (BETX * jx - 2 * BETY * 2e-6) / (16 * np.pi)
    np.testing.assert_allclose(qx, QX + 2e-3 + 6e-4 + shift, rtol=1e-13)
    assert qy.shape == (2,)


@pytest.mark.parametrize(("order", "method"), [(1, "4d"), (3, "4d"), (3, "6d")])
def test_knobs_that_move_the_orbit_cost_no_order(order, method):
    ring = coupled_ring(rf=method == "6d")
    maps = [
        ring.taylor_map(n, "ko,ks,kick", knob_order=2, method=method) for n in (order, order + 2)
    ]
    ring.vars["ks"] = 0  # The first map is of the line as it was.
    low, high = maps[0].normal_form(), pickle.loads(pickle.dumps(maps[1])).normal_form()
    for name, series in zip(low.value_name, low.value_series, strict=True):
        (expected,) = high.value_series[high.value_name == name]
        np.testing.assert_allclose(
            series, expected, 1e-7, 1e-11 * abs(expected).max(), err_msg=name
        )
    np.testing.assert_allclose(low.orbit_series[0], high.orbit_series[0], 1e-7, 1e-12)


def test_tunes_follow_an_octupole_off_the_axis_or_are_refused():
    ring = thin_ring([1e-7, 0, 0, 0])
    taylor_map, arguments = (
        ring.taylor_map(3, "kick.knl[3]"),
        {"jx": 1e-6, "knobs": {"kick.knl[3]": 5}},
    )
    shift = taylor_map.normal_form().tunes(**arguments)[0] - QX
    assert shift == pytest.approx(5e-6 * BETX**2 / (16 * np.pi), rel=1e-5)
    loaded = pickle.loads(pickle.dumps(taylor_map)).normal_form()
    with pytest.raises(sl.NotFoundError, match="a knob that moves the orbit needs one more order"):
        loaded.tunes(**arguments)
    assert loaded.tunes(knobs=arguments["knobs"])[0] == pytest.approx(QX)


def test_tunes_take_delta_itself(ring):
    form = ring.taylor_map(5, delta0=1e-3).normal_form()
    assert form.tunes() == (form.qx, form.qy)
    for delta in (0, 1e-3, 2e-3):
        assert form.tunes(delta=delta)[0] == pytest.approx(
            ring.twiss(delta0=delta).qx % 1, abs=1e-10
        )


def test_ctrl_c_ends_the_wait_for_a_normal_form(ring, monkeypatch):
    taylor_map, released, was_released = ring.taylor_map(2), threading.Event(), []
    compute = _abi.sxl_taylor_map_compute_normal_form

    def interrupted(handle):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        was_released.append(released.wait(20))
        return compute(handle)

    monkeypatch.setattr(_abi, "sxl_taylor_map_compute_normal_form", interrupted)
    with pytest.raises(KeyboardInterrupt):
        taylor_map.normal_form()
    assert not was_released
    released.set()


def test_tunes_are_refused_where_their_slope_is_unknown():
    second = thin_ring([0, 0, 1], dqx=2).taylor_map(2).normal_form()
    assert second.tunes(jx=0, delta=1e-3)[0] == pytest.approx(QX + 2e-3, rel=1e-13)
    with pytest.raises(sl.NotFoundError, match="its map has the order 2"):
        second.tunes(jx=[0, 1e-6])
    with pytest.raises(sl.NotFoundError, match="the tunes lie on 3 Qx = 1"):
        thin_ring([0, 0, 1], qx=1 / 3).taylor_map(3).normal_form().tunes(jx=1e-6)


@pytest.mark.filterwarnings("error")
def test_small_denominator_is_reported_with_its_resonance():
    with pytest.warns(RuntimeWarning, match=r"miss Qx - 2 Qy = -1 \(by 0.0004\)"):
        form = thin_ring([0, 0, 1], qx=0.2004, qy=0.6).taylor_map(2).normal_form()
    assert form.resonance_factors.tolist() == [[1, -2, 0]]
    # An octupole does not drive it.
    assert (
        thin_ring([0, 0, 0, 1], qx=0.2004, qy=0.6).taylor_map(3).normal_form().resonance.size == 0
    )


def test_on_a_resonance_only_what_is_finite_is_given():
    ring = thin_ring([0, 0, 1], qx=1 / 3, dx=1)
    form, beside = (
        each.taylor_map(4).normal_form()
        for each in (ring, thin_ring([0, 0, 1], qx=1 / 3 + 1e-8, dx=1))
    )
    for name in ("f3000", "f4000", "det_xx"):
        with pytest.raises(sl.NotFoundError, match="the tunes lie on 3 Qx = 1"):
            form[name]
        with pytest.raises(sl.NoSolutionError, match=f"{name} has no finite .* 3 Qx = 1"):
            ring.driving_terms([name])
    for name in ("f2100", "h30000", "dddqx", "h30001", "f20002"):
        assert form[name] == pytest.approx(beside[name], rel=1e-5)
    assert abs(ring.driving_terms("h30000").h30000) == pytest.approx(BETX**1.5 / 48)


def test_damping_is_given_and_hardly_changes_the_rest():
    plain = thin_ring([0, 0, 1, 30]).taylor_map(3).normal_form()
    rates = {
        "damping_factors": np.diag([1 - 1e-5, 1 - 1e-5, 1, 1, 1, 1]).ravel(),
        "uncorrelated_rad_damping": True,
    }
    damped = thin_ring([0, 0, 1, 30], **rates).taylor_map(3).normal_form()
    np.testing.assert_allclose(damped.damping, [1e-5, 0], rtol=1e-4, atol=1e-15)
    for name in (*DETUNING, "f3000", "f1020", "h21000"):
        assert damped[name] == pytest.approx(plain[name], rel=2e-4)


def test_refusals():
    ring = thin_ring([0, 0, 1])
    with pytest.raises(sl.ArgumentError, match=r"about a closed orbit, .* in x"):
        ring.taylor_map(2, x=1e-3).normal_form()
    with pytest.raises(sl.NoSolutionError, match="unstable in the horizontal plane"):
        thin_ring([0, 0.4]).taylor_map(2, x=0, method="4d").normal_form()
    with pytest.raises(sl.NoSolutionError, match="a knob couples the horizontal and vertical"):
        thin_ring([0], qy=QX).taylor_map(2, "kick.ksl[1]").normal_form()
    for name in ("f300", "f1001", "g3000", "h00003", "f3000_phase"):
        with pytest.raises(sl.NotFoundError, match=f"has no '{name}'"):
            ring.driving_terms([name])
    with pytest.raises(sl.ArgumentError, match="h20001 needs optics in 4-D"):
        coupled_ring(rf=True).driving_terms("h20001", method="6d")
    with pytest.raises(sl.ArgumentError, match="no driving term is named"):
        ring.driving_terms([])


def test_command(command, ring):
    form = ring.taylor_map(3).normal_form()
    values = json.loads(command("map", EXAMPLE_RING, "--json"))
    assert [values["detuning"][name] for name in DETUNING] == [form[name] for name in DETUNING]
    assert values["qx"] == pytest.approx(ring.twiss().qx, abs=1e-12)
    assert complex(*values["driving_terms"]["h30000"]) == form.h30000
    printed = command("map", EXAMPLE_RING, "--order", 5, "--plot", "terms.svg")
    assert f"{form.det_xy: .9g}" in printed
    assert "d^2Q/dJx dJy [1/m^2]" in printed
    assert f"{abs(form.f3000):.6g}" in printed
    low = json.loads(command("map", EXAMPLE_RING, "--order", 2, "--terms", "h20001", "--json"))
    assert low["detuning"] == dict.fromkeys(DETUNING)
    assert list(low["driving_terms"]) == ["f20001", "h20001"]
    assert "its map has the order 3" in command("map", EXAMPLE_RING, "--terms", "f5000", status=1)


def test_all_results_take_the_steps_of_tracking_where_the_optics_take_finer_ones(command):
    ring = thin_ring([0, 0, 1])
    model = {"model": "drift-kick-drift-exact", "integrator": "uniform", "num_multipole_kicks": 1}
    ring.append(sl.Quadrupole(length=1, k1=0.05, **model), "q")
    ring.converged_optics = True
    form = ring.taylor_map(3).normal_form()
    assert abs(ring.twiss().qx - form.qx) > 1e-5
    assert ring.driving_terms("f3000").f3000[0] == pytest.approx(form.f3000, rel=1e-12)
    assert ring.response(["det_xx"], ["q.k1"]).value == pytest.approx([form.det_xx], rel=1e-12)
    ring.save("ring.json")
    assert json.loads(command("map", "ring.json", "--json"))["qx"] == form.qx
    assert f"takes converged steps, and gives the tunes {ring.twiss().qx:.9g}" in command(
        "map", "ring.json"
    )
    assert "optics take converged steps" in command(
        "match", "ring.json", "--vary", "q.k1", "--target", "qx=0.31"
    )
    assert "takes the steps of tracking" in str(ring.match(["kick.knl[2]"], {"det_xx": "+=1"}))


def test_command_names_a_resonance(command):
    thin_ring([0, 0, 1], qx=1 / 3).save("ring.json")
    printed = command("map", "ring.json", "--plot", "terms.png")
    assert "3 Qx = 1" in printed
    assert "resonant" in printed
    assert "is left out, since the tunes lie on 3 Qx = 1" in printed
    assert "f3010" not in printed  # The midplane's symmetry makes it 0.
    chosen = command("map", "ring.json", "--terms", "f3000", "h30000", "f1020")
    assert chosen.count("resonant") == 1


def test_command_says_why_a_line_or_a_range_has_no_normal_form(command):
    line = sl.Elements(reference=REFERENCE)
    line.append(sl.Quadrupole(length=1, k1=0.1))
    line.save("line.json")
    assert "an open line, it has no normal form" in command("map", "line.json", status=1)
    refusal = command("map", EXAMPLE_RING, "--start", 0, "--end", 1, status=1)
    assert "the range is taken as a ring of its own" in refusal


def test_plot_draws_the_moduli_by_unit(ring):
    terms = ring.driving_terms("f3000, f1020 f4000,h20001,f3000")
    panels = terms.plot().axes
    assert [len(panel.lines) for panel in panels] == [2, 1, 1]
    np.testing.assert_array_equal(panels[1].lines[0].get_ydata(), abs(terms.f4000))
    assert list(terms.to_pandas()) == ["name", "s", "f3000", "f1020", "f4000", "h20001"]


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_response_is_that_of_the_changed_ring(method):
    ring = coupled_ring(rf=method == "6d")
    names = ["det_xx", "det_xy", "h21000", "f4000_im", "f3000_re@qd3", "h20110_abs@qf5", "f2002@#e"]
    names += ["dddqy", "momentum_compaction_2", "f21001_re@bd4"] if method == "4d" else ["det_zx"]
    steps = {"kq": 1e-7, "kskew": 1e-7, "ks": 1e-4, "ko": 1e-3, "kick": 1e-7}
    response = ring.response(names, list(steps), method=method)
    assert response.value[2] == pytest.approx(
        abs(ring.taylor_map(2, method=method).normal_form().h21000)
    )
    for column, (knob, step) in enumerate(steps.items()):
        value, sides = ring.vars[knob], []
        for offset in (step, -step):
            ring.vars[knob] = value + offset
            sides.append(ring.response(names, ["ko"], method=method).value)
        ring.vars[knob] = value
        miss = response.matrix[:, column] * 2 * step - (sides[0] - sides[1])
        assert (abs(miss) <= 1e-6 * abs(sides[0] - sides[1]) + 1e-11 * abs(response.value)).all(), (
            knob
        )


def test_response_to_more_knobs_than_one_pass_takes():
    ring = coupled_ring()
    response = ring.response(
        ["h21000_re", "f3000_im@qd2/qf1"], ["q.*.knl[1]", "q.*.knl[2]", "q.*.ksl[2]"]
    )
    assert response.matrix.shape[1] == 36
    for column in (0, 35):
        alone = ring.response(response.name.tolist()[:1], [response.parameter[column]])
        assert response.matrix[0, column] == pytest.approx(alone.matrix[0, 0], rel=1e-12)


def test_match_cancels_a_term_and_sets_the_detuning():
    ring = coupled_ring()
    vary = [*(f"q{half}{cell}.knl[2]" for half in "fd" for cell in (0, 1, 2)), "ko"]
    result = ring.match(vary, {"dqx": 1, "dqy": 1, "h30000_re": 0, "h30000_im": 0, "det_yy": 25})
    form = ring.taylor_map(3).normal_form()
    assert (form.dqx, form.dqy, form.h30000) == pytest.approx((1, 1, 0), abs=2e-6)
    assert form.det_yy == pytest.approx(25, abs=1e-3)
    assert result.trials < 10
    with pytest.raises(sl.ArgumentError, match="det_xx belongs to the whole line"):
        ring.match(["ko"], {"det_xx@qf1": 0})
