"""Each attribute of pyAT's pass methods acts here as it does there, or is refused."""

import numpy as np
import pytest

import sixlane as sl
from pyat_oracle import SMALL, at, element, lattice, small_ring, track, track_in_pyat, vectors
from test_import_pyat import METHODS, draw_element

START = vectors(SMALL)


def changed(value):
    if isinstance(value, int | np.integer):
        return (value + 1) % 3
    return np.asarray(value, order="F") * 1.25 + 1e-4


def ours_through(line):
    return sl.particles_to_pyat(track(line, START))


def full_element(method):
    """An element with every attribute that the draws know, whether its method reads it or not."""
    attributes = {}
    for seed in range(12):
        attributes = dict(draw_element(np.random.default_rng(seed), method).items()) | attributes
    return attributes


@pytest.mark.parametrize("method", METHODS)
def test_each_attribute_acts_as_in_pyat_or_is_refused(method):
    base, tried = full_element(method), 0
    for name in sorted(key for key, value in base.items() if not isinstance(value, str)):
        attributes = base | {name: changed(base[name])}
        if attributes.get("Mode") == 1:
            continue  # White noise has a test of its own.
        ring = lattice(at.Element(attributes.pop("FamName"), **attributes))
        try:
            line = sl.from_pyat(ring)
        except sl.Error as error:
            assert name.lower() in str(error).lower()  # noqa: PT017 (either outcome passes)
            continue
        expected = track_in_pyat(ring, START)
        np.testing.assert_allclose(ours_through(line), expected, atol=1e-11, err_msg=name)
        tried += 1
    assert tried > 10


@pytest.mark.parametrize("method", METHODS)
def test_no_attribute_can_be_set_to_no_effect(method):
    ring = lattice(draw_element(np.random.default_rng(0), method))
    if not isinstance(sl.from_pyat(ring)[0], sl.ATElement):
        with pytest.raises(AttributeError):
            sl.from_pyat(ring)[0].K = 0.3
        return
    values = {"K": 0.3, "InvRho": 0.1, "ByError": 0.01, "H1": 0.5, "X0ref": 1e-3, "RefDZ": 1e-3}
    values |= {"PolynomB": [0, 0, 0, 0, 0, 1e9], "PolynomA": [1e-3], "KickAngle": [1e-3, 0]}
    values |= {"EnergyLoss": 1e6, "M66": 1.1 * np.eye(6), "EntranceAngle": 0.3, "FieldScaling": 1.2}
    values |= {"k0": 0.01, "k1": 0.3, "k2s": 5.0, "k3": 1e4, "ks": 0.2, "knl": [1e-3], "I1a": 0.1}
    values |= {"Voltages": [1e5, 0], "Detuning": [1e3, 0, 0], "M66Rad": 0.9 * np.eye(6)}
    if method == "Matrix66RadPass":
        del values["M66"]  # It acts while the line does not radiate.
    for name, value in values.items():
        line = sl.from_pyat(ring)
        before = ours_through(line)
        try:
            setattr(line[0], name, value)
        except sl.ArgumentError as error:
            assert "no effect" in str(error)  # noqa: PT017 (either outcome passes)
        else:
            assert not np.array_equal(ours_through(line), before), name


def test_k_is_the_gradient_as_in_pyat():
    ring = small_ring()
    line = sl.from_pyat(ring)
    line["QF"].K *= 1.01
    line["B"].K = 0.01
    for each in ring:
        each.K = (
            {"QF": 1.01 * 2.3, "B": 0.01}[each.FamName]
            if each.FamName in ("QF", "B")
            else getattr(each, "K", 0)
        )
        if each.FamName == "B":
            each.MaxOrder = 1
    expected = ring.get_optics(refpts=[len(ring)])[2].mu[0] * 8 / (2 * np.pi)
    assert (line.twiss().qx, line.twiss().qy) == pytest.approx(expected, abs=1e-7)


def test_a_drive_of_k_changes_the_gradient():
    driven, fixed = sl.from_pyat(small_ring()), sl.from_pyat(small_ring())
    driven.append(sl.Drive(targets="QF", attribute="K", values=[0.01]))
    before = fixed.twiss().qx
    fixed["QF"].K += 0.01
    assert driven.twiss().qx == pytest.approx(fixed.twiss().qx, abs=1e-12)
    assert abs(fixed.twiss().qx - before) > 1e-3


def test_a_drive_cannot_act_to_no_effect():
    line = sl.from_pyat(small_ring())
    line.append(sl.Drive(targets="QF", attribute="BendingAngle", values=[0.1]))
    with pytest.raises(sl.ArgumentError, match="no effect"):
        line.twiss()


def test_a_damped_matrix_has_offsets_of_its_own():
    matrix = np.eye(6, order="F") * 0.99
    offsets = {"T1": np.full(6, 1e-3), "T1Rad": np.full(6, 2e-4), "T2Rad": np.full(6, -1e-4)}
    offsets |= {"T2": np.zeros(6), "R1": np.eye(6, order="F"), "R2": np.eye(6, order="F")}
    ring = lattice(element("Matrix66RadPass", M66=np.eye(6), M66Rad=matrix, **offsets))
    np.testing.assert_allclose(
        ours_through(sl.from_pyat(ring)), track_in_pyat(ring, START), atol=1e-15
    )


def test_slow_protons_lose_pyats_energy():
    loss = at.EnergyLoss("loss", 1e5, PassMethod="EnergyLossRadPass")
    ring = lattice(loss, particle=at.Particle("proton"))
    expected = track_in_pyat(ring, START)
    assert (START[4] - expected[4]).mean() == pytest.approx(1e5 / 3e9 / ring.beta**2, rel=0.01)
    np.testing.assert_allclose(ours_through(sl.from_pyat(ring)), expected, rtol=0, atol=1e-9)
