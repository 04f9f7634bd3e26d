"""The less common elements, in variants of a line and in reversed optics."""

import numpy as np
import pytest

import sixlane as sl
from every_element import ATTRIBUTES
from support import COORDINATES, random_coordinates

REFERENCE = sl.Reference(2e9, sl.ELECTRON_MASS)
AT = {
    "QuadLinearF": {"length": 0.2, "PolynomB": [0, 0.1], "I1a": 1e-4, "I1b": 1e-4},
    "DeltaQ": {"Beta": [9, 8], "ChromX": [0.01, 2], "ChromY": [0.01, 1], "Detuning": [9, 3, 5]},
    "CrabCavity": {"length": 0.2, "Voltages": [1e3, 2e3], "Frequency": 4e7},
    "VariableThinMPole": {"AmplitudeB": [1e-5], "FrequencyB": 1e6, "PhaseB": 0.4},
}
# The attribute that differs between variants.
VARIED = {
    "Magnet": "k1",
    "MagnetEdge": "face_angle",
    "DipoleFringe": "k",
    "Wedge": "k1",
    "Misalignment": "dx",
    "VariableSolenoid": "ks_profile",
    "SplineBoris": "bs",
    "ThinSolenoid": "ksi",
    "ElectrostaticSeparator": "ex_l",
    "SlopeTaylorMap": "C",
    "Wiggler": "peak_field",
    "KickMap": "rigidity",
    "KickMapTable": "xkick",
    "AT QuadLinearF": "PolynomB",
    "AT DeltaQ": "Detuning",
    "AT CrabCavity": "Voltages",
    "AT VariableThinMPole": "AmplitudeB",
}
MONITORS = ["BeamPositionMonitor", "BeamSizeMonitor", "BeamProfileMonitor", "BeamStatsMonitor"]
MONITORS += ["LastTurnsMonitor", "MultiElementMonitor"]


def ring_with(kind, factor=1.0):
    """Return a ring whose element `e` is of this kind, with one attribute scaled."""
    arc = sl.LineSegmentMap(name="arc", length=50, qx=0.31, qy=0.22, betx=[9], bety=[8])
    ring = sl.Elements([sl.Marker(name="start"), arc], REFERENCE)
    if kind.startswith("AT "):
        element = sl.ATElement(PassMethod=f"{kind[3:]}Pass", **AT[kind[3:]])
    elif kind.startswith("KickMap"):
        ring.append(sl.KickMapTable(**ATTRIBUTES["KickMapTable"]), "KickMapTable")
        element = sl.KickMap(**ATTRIBUTES["KickMap"])
    else:
        element = getattr(sl, kind)(**ATTRIBUTES[kind])
    ring.insert(1, element, "e")
    if kind == "SlopeTaylorMap":
        ring["e"].R = np.eye(6) + 0.1 * np.eye(6, k=1) * [0, 1, 0, 1, 0, 0]
        ring["e"].C = [1e-5, 1e-5, 0, 0, 0, 0]
    elif kind == "SplineBoris":
        ring["e"].bs, ring["e"].n_steps = [0, 1, 0, -1, 0.07], 20
    if factor != 1:
        varied = ring[kind if kind == "KickMapTable" else "e"]
        setattr(varied, VARIED[kind], factor * np.array(getattr(varied, VARIED[kind])))
    return ring


def beam_of(**fields):
    sizes = {"x": 1e-3, "px": 1e-4, "y": 1e-3, "py": 1e-4, "zeta": 0.1, "delta": 1e-3}
    return sl.Particles(REFERENCE, **random_coordinates(30, **sizes), **fields)


def coordinates_after(lines, beam):
    sl.TrackJob(lines, beam).track(3)
    assert (beam.state > 0).all()
    return np.array([beam[name] for name in COORDINATES])


@pytest.mark.parametrize("kind", VARIED)
def test_each_variant_has_the_bits_of_its_own_line(kind):
    lines = [ring_with(kind, factor) for factor in (1, 1.5, 0.5)]
    variant = np.arange(30) % 3
    together = coordinates_after(lines, beam_of(variant=variant))
    alone = [coordinates_after(line, beam_of()) for line in lines]
    assert (alone[0] != alone[1]).any()
    for number, expected in enumerate(alone):
        np.testing.assert_array_equal(
            together[:, variant == number], expected[:, variant == number]
        )


@pytest.mark.parametrize("kind", MONITORS)
def test_a_monitor_records_all_variants(kind):
    """Each variant shifts its particles as a plain line's could have been shifted at the start."""
    shifts, variant = np.array([0, 2.0**-11, -(2.0**-10)]), np.arange(30) % 3
    attributes = ATTRIBUTES[kind] | ({"obs_names": "m"} if "Multi" in kind else {})

    def record(offsets, beam):
        monitors = [getattr(sl, kind)(name="m", **attributes) for _ in offsets]
        lines = [
            sl.Elements([sl.XYShift(dx=-dx), monitor, sl.Drift(length=300)], REFERENCE)
            for dx, monitor in zip(offsets, monitors, strict=True)
        ]
        job = sl.TrackJob(lines, beam)
        job.track()
        return job.record("m")

    shifted = beam_of()
    shifted.x[:] += shifts[variant]
    together, expected = record(shifts, beam_of(variant=variant)), record([0], shifted)
    assert list(together) == list(expected)
    for name in set(expected) - {"variant"}:
        np.testing.assert_array_equal(together[name], expected[name], err_msg=name)


def matrix_through(ring, orbit):
    """Return the transverse matrix of the element `e`, by tracking."""
    steps = 1e-7 * np.hstack([np.eye(4), -np.eye(4)])
    start = dict(zip(COORDINATES[:4], orbit[:, None] + steps, strict=True))
    line = ring.copy()
    line.remove(line.find("arc"))
    beam = sl.Particles(REFERENCE, **start)
    sl.TrackJob(line, beam, freeze_longitudinal=True).track()
    end = np.array([beam[name] for name in COORDINATES[:4]])
    return (end[:, :4] - end[:, 4:]) / 2e-7


@pytest.mark.parametrize("kind", [kind for kind in VARIED if kind != "KickMapTable"])
def test_reversed_optics_follow_the_inverse_map(kind):
    """Against the beam, x and s change their signs, and each element undoes its map."""
    ring, signs = ring_with(kind), np.array([-1, 1, 1, -1])
    forward, back = ring.twiss("4d"), ring.twiss("4d", reverse=True)
    row = back.name.tolist().index("e")
    assert back.s[row + 1] - back.s[row] == pytest.approx(forward.s[2] - forward.s[1], abs=1e-12)
    orbit = signs * [back[name][row + 1] for name in COORDINATES[:4]]
    np.testing.assert_allclose(orbit, [forward[name][1] for name in COORDINATES[:4]], atol=1e-15)
    inverse = np.outer(signs, signs) * np.linalg.inv(matrix_through(ring, orbit))
    modes = inverse @ back.W_matrix[row, :4, :4]
    for plane, name in enumerate("xy"):
        own = slice(2 * plane, 2 * plane + 2)
        position, slope = modes[own, own]
        assert back[f"bet{name}"][row + 1] == pytest.approx(position @ position, rel=1e-5)
        assert back[f"alf{name}"][row + 1] == pytest.approx(-position @ slope, abs=1e-5)
        advance = back[f"mu{name}"][row + 1] - back[f"mu{name}"][row]
        turn = complex(*back.W_matrix[row, 2 * plane, own]) / complex(*position)
        assert advance == pytest.approx(np.angle(turn) / 2 / np.pi, abs=1e-6)
        ends = back[f"bet{name}"][row : row + 2]
        inside = back[f"bet{name}_inside"][row]
        assert inside.tolist() == forward[f"bet{name}_inside"][1, ::-1].tolist()
        # These elements focus by k L^2 < 0.01, and beta leaves its chord by a quarter of that.
        np.testing.assert_allclose(inside, np.linspace(*ends, 9)[1:-1], rtol=2.5e-3)
