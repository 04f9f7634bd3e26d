"""Each of Xsuite's types, attributes and settings acts here as it does there, or is refused."""

import inspect
import json
import warnings

import numpy as np
import pytest

import sixlane as sl
import xsuite_oracle as oracle
from every_element import ATTRIBUTES
from support import COORDINATES, EXAMPLE_RING, assert_agree, random_coordinates
from xsuite_oracle import xt

REFERENCE = sl.Reference(p0c=2e9)
TYPES = {
    name: kind
    for name, kind in vars(xt).items()
    if inspect.isclass(kind) and issubclass(kind, xt.BeamElement) and kind is not xt.BeamElement
}
# Slices have their parents' attributes, and monitors change no particle.
SWEPT = sorted(name for name in set(TYPES) & set(ATTRIBUTES) if "Monitor" not in name)
SWEPT.remove("DipoleFringe")  # Xsuite cannot make one.
STARTS = ATTRIBUTES | {
    "Exciter": {"knl": [1e-6], "samples": [1, -0.5], "sampling_frequency": 1e5, "frev": 1e6},
    "LineSegmentMap": {"length": 1, "qx": 0.01, "qy": 0.02, "betx": 10, "bety": 8},
    "SecondOrderTaylorMap": {"k": np.zeros(6), "R": np.eye(6), "T": np.full((6, 6, 6), 1e-3)},
    "Solenoid": {"length": 0.2, "ks": -0.1, "knl": [1e-4, 0.2, 9], "num_multipole_kicks": 2},
}
# Random kicks have no single result to compare.
RANDOM = ("uncorrelated_gauss_noise", "correlated_gauss_noise")
# Xsuite derives these from other attributes, or from the lengths of its arrays.
DERIVED = ("inv_factorial_order", "order", "cos_z", "sin_z", "cos_angle", "sin_angle", "tan_angle")
DERIVED += ("k_order", "kl_order", "multipole_order")
# What Xsuite raises for a value that it cannot take.
REFUSALS = (AttributeError, ValueError, AssertionError, RuntimeError, TypeError)


def changed(value):
    """Return another value of the same kind, or None if there is none to try."""
    if isinstance(value, bool | np.bool_):
        return not value
    if isinstance(value, int | np.integer):
        return value + 1
    if isinstance(value, float | np.ndarray):
        return value * 1.25 + 2e-3 if np.asarray(value).dtype.kind == "f" else None
    return None


def variations(name):
    """Yield each attribute that Xsuite lets a user change, and an element with it changed."""
    kind = TYPES[name]
    for attribute in sorted({field.lstrip("_") for field in kind._xofields} - {*RANDOM, *DERIVED}):
        element = kind(**STARTS[name])
        value = changed(getattr(element, attribute, None))
        try:
            if isinstance(value, np.ndarray):
                getattr(element, attribute)[...] = value
            elif value is not None:
                setattr(element, attribute, value)
        except REFUSALS:
            continue
        if value is not None:
            yield attribute, element


def fault_of(line, load, attribute):
    """Return what is wrong with our import of the line, or None."""
    fields = random_coordinates(16)
    ours, theirs = oracle.make_beams(REFERENCE, fields)
    try:
        sl.TrackJob(load(line), ours, "cpu").track(1, progress=False)
    except sl.Error as error:
        return None if "'e'" in str(error) or attribute in str(error) else str(error)
    expected = oracle.track(line, theirs)
    alive = expected["state"] > 0
    if ((ours.state > 0) != alive).any():
        return "other particles are lost"
    for field in COORDINATES:
        if not np.allclose(ours[field][alive], expected[field][alive], rtol=1e-8, atol=1e-12):
            return f"{field} is off by {np.abs(ours[field] - expected[field])[alive].max():.3g}"
    return None


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SWEPT)
def test_each_attribute_acts_or_is_refused(name):
    faults = {}
    for attribute, element in variations(name):
        line = oracle.make_line({"e": element, "d": xt.Drift(length=1)}, REFERENCE)
        faults[attribute, "live"] = fault_of(line, sl.from_xsuite, attribute)
        try:
            reread = xt.Line.from_dict(line.to_dict(), verbose=False)
        except REFUSALS:
            continue  # Xsuite cannot open its own file.
        faults[attribute, "file"] = fault_of(reread, oracle.to_sixlane, attribute)
    assert {key: fault for key, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("name", sorted(set(TYPES) - set(sl.element_types().name.tolist())))
def test_each_other_type_is_refused_by_name(name):
    powered = {"__class__": name, "current": 1, "k1": 1}
    text = json.dumps({"elements": {"e": powered}, "element_names": ["e"]})
    with pytest.raises(sl.UnsupportedError, match=name):
        sl.Elements.parse(text)


@pytest.fixture
def line():
    line = xt.load(EXAMPLE_RING)
    line.twiss_default["method"] = "4d"
    return line


LOADERS = pytest.mark.parametrize("load", [sl.from_xsuite, oracle.to_sixlane])


def assert_same_optics(ours, theirs):
    for name in ("qx", "qy", "dqx"):
        assert ours[name] == pytest.approx(theirs[name], abs=1e-4 if name == "dqx" else 1e-7)
    for name in ("x", "px", "delta", "zeta", "betx", "alfx", "dx", "mux", "s"):
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-5, atol=1e-6, err_msg=name)
    assert ours.name.tolist() == theirs.name.tolist()


@LOADERS
@pytest.mark.parametrize(
    "defaults",
    [{"delta0": 1e-3}, {"zeta0": 0.1}, {"method": "6d"}, {"reverse": True, "delta0": 1e-3}],
    ids=str,
)
def test_defaults_of_the_optics_are_honoured(line, load, defaults):
    line.twiss_default.update(defaults)
    ours = load(line).twiss()
    assert_same_optics(ours, line.twiss())
    assert (ours.qs > 0) == (defaults.get("method") == "6d")


SETTINGS = [name for name in inspect.signature(xt.Line.twiss).parameters if name[0] != "_"][1:]
TRIED = {"co_guess": {"x": 1e-4}, "method": "6d", "zero_at": "collimator", "num_turns": 2}
# With these Xsuite gives no tune, so ours is held against the one that it gives without them.
NO_TUNE_IN_XSUITE = {
    *("freeze_longitudinal", "freeze_energy", "eneloss_and_damping", "steps_r_matrix"),
    *("steps_R_matrix", "co_search_settings", "radiation_method", "radiation_analysis"),
    *("skip_global_quantities", "search_for_t_rev", "only_markers", "only_orbit"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_each_default_of_the_optics_acts_or_is_refused(line, name):
    is_size = name.startswith(("delta", "zeta", "nemitt", "gemitt", "matrix", "step_W", "r_sigma"))
    line.twiss_default[name] = TRIED.get(name, 1e-4 if is_size else True)
    try:
        ours = sl.from_xsuite(line).twiss()
    except sl.UnsupportedError as error:
        assert name in str(error)  # noqa: PT017 (either outcome passes)
        return
    if name in NO_TUNE_IN_XSUITE:
        del line.twiss_default[name]
    with warnings.catch_warnings(action="ignore"):
        theirs = line.twiss()
    assert (ours.qx, ours.x[0]) == pytest.approx((theirs.qx, theirs.x[0]), abs=1e-6)


@LOADERS
@pytest.mark.parametrize("name", ["mass_ratio", "charge_ratio"])
def test_a_reference_of_another_species_is_refused(line, load, name):
    line.particle_ref = xt.Particles(
        p0c=line.particle_ref.p0c[0], **{"mass_ratio": 1, "charge_ratio": 1, "delta": 0, name: 1.02}
    )
    ours = load(line)
    with pytest.raises(sl.UnsupportedError, match=name):
        ours.twiss()
    with pytest.raises(sl.UnsupportedError, match=name):
        sl.TrackJob(ours)
    ours.ignore_unsupported = True
    assert ours.twiss().qx == sl.Elements.load(EXAMPLE_RING).twiss().qx


@LOADERS
def test_a_line_that_tracks_spin_has_the_same_orbits(line, load):
    plain = load(line)
    line.configure_spin("auto")
    ours = load(line)
    assert ours.twiss().qx == plain.twiss().qx
    beam, theirs = oracle.make_beams(ours.reference, random_coordinates(4, x=1e-4, y=1e-4))
    theirs.spin_x = 1
    sl.TrackJob(ours, beam).track(1)
    assert_agree(beam, oracle.track(line, theirs), 1e-9)


def test_spins_that_xsuite_would_turn_are_refused(line):
    line.configure_spin("auto")
    tracker = sl.XsuiteTracker(line)
    tracker.track(line.build_particles(x=1e-4))
    particles = line.build_particles(x=1e-4)
    particles.spin_y = 1
    with pytest.raises(sl.UnsupportedError, match="spin"):
        tracker.track(particles)
    assert particles.at_turn[0] == 0


def test_a_refresh_notices_new_defaults(line):
    ours = sl.from_xsuite(line)
    line.twiss_default["delta0"] = 1e-3
    with pytest.raises(sl.StructureError, match="twiss_default"):
        ours.refresh()


def test_a_beam_keeps_its_own_frame_in_reversed_optics(line):
    proper = sl.from_xsuite(line).twiss()
    line.twiss_default["reverse"] = True
    beam = sl.Particles(sl.from_xsuite(line).reference, x=[1e-3], at_element=[7])
    sizes = {"nemitt_x": 1e-6, "nemitt_y": 1e-6}
    reversed_ = sl.from_xsuite(line).twiss()
    assert (reversed_.normalize(beam, **sizes) == proper.normalize(beam, **sizes)).all()
    assert (reversed_.betx_inside[:-1] == proper.betx_inside[-2::-1, ::-1]).all()
