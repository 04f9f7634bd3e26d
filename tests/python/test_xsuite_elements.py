"""Each element, and each way of tracking, against Xsuite."""

import numpy as np
import pytest

import sixlane as sl
import xsuite_oracle as oracle
from support import COORDINATES, assert_agree, random_coordinates
from xsuite_oracle import xt

# Xsuite finds delta from the energy, which costs slow particles about three digits.
TOLERANCE = 1e-10

RF = {"voltage": 5e4, "frequency": 400e6}
ELEMENTS = {
    "marker": ("Marker", {}),
    "drift": ("Drift", {"length": 3.5}),
    "backward drift": ("Drift", {"length": -1.5}),
    "exact drift": ("Drift", {"length": 3.5, "model": "exact"}),
    "corrector": ("Multipole", {"knl": [1e-3], "ksl": [-2e-3]}),
    "quadrupole": ("Multipole", {"knl": [0, 0.3]}),
    "skew quadrupole": ("Multipole", {"ksl": [0, 0.2]}),
    "sextupole": ("Multipole", {"knl": [0, 0, 40], "length": 0.5}),
    "order 7": (
        "Multipole",
        {"knl": [1e-4, 0.1, -9, 2e3, 0, 3e8, 0, 5e14], "ksl": [0, 0, 7, 0, 1e6]},
    ),
    "bend": ("Multipole", {"knl": [0.05], "hxl": 0.05, "length": 2.0}),
    "bend of no length": ("Multipole", {"knl": [0.05], "hxl": 0.05}),
    "mismatched bend": ("Multipole", {"knl": [0.048], "hxl": 0.05, "length": 2.0}),
    "combined bend": (
        "Multipole",
        {"knl": [0.05, 0.2, 30], "ksl": [1e-3, 0.1], "hxl": 0.05, "length": 2.0},
    ),
    "cavity": ("Cavity", RF | {"phase": 0.4}),
    "cavity with a lag": ("Cavity", RF | {"lag": 150}),
    "cavity with both": ("Cavity", RF | {"lag": 30, "phase": -2.0}),
    "cavity by harmonic": ("Cavity", {"voltage": 5e4, "harmonic": 4, "phase": 0.4}),
    "crab cavity": ("RFMultipole", {"frequency": 400e6, "knl": [1e-4], "phase_n": [1.5]}),
    "RF multipole": (
        "RFMultipole",
        RF
        | {"phase": 0.3, "knl": [1e-4, 0.02, 3], "ksl": [2e-4, -0.01, 2]}
        | {"phase_n": [0.1, 0.2, 0.3], "phase_s": [-1, 2, 3]},
    ),
    "RF multipole in degrees": (
        "RFMultipole",
        RF | {"lag": 20, "knl": [1e-4, 0.02], "ksl": [2e-4, -0.01], "pn": [10, 80], "ps": [-45, 5]},
    ),
    "edge": ("DipoleEdge", {"k": 0.1, "e1": 0.2}),
    "edge with a fringe": (
        "DipoleEdge",
        {"k": 0.1, "e1": 0.2, "e1_fd": 0.03, "hgap": 0.04, "fint": 0.6, "side": "exit"},
    ),
    "shift": ("XYShift", {"dx": 1e-3, "dy": -2e-3}),
    "roll": ("SRotation", {"angle": 25}),
}


def make_element(module, name):
    type_name, attributes = ELEMENTS[name]
    return getattr(module, type_name)(**attributes)


def line_of_everything(reference=oracle.PROTONS):
    elements = {}
    for number, name in enumerate(ELEMENTS):
        elements[name.replace(" ", "_")] = make_element(xt, name)
        elements[f"gap{number}"] = xt.Drift(length=0.1)
    return oracle.make_line(elements, reference)


@pytest.mark.parametrize("name", ELEMENTS)
def test_element_agrees_for_every_species(name):
    line = oracle.make_line([xt.Drift(length=1), make_element(xt, name), xt.Drift(length=2)])
    for species in oracle.SPECIES | oracle.STRAYS:
        reference, fields = oracle.species_fields(species, 12)
        line.particle_ref = oracle.make_line([], reference).particle_ref
        ours, theirs = oracle.track_both(line, reference, fields)
        assert (theirs["state"] == 1).all()
        assert_agree(ours, theirs, TOLERANCE)


def test_our_constructors_take_the_same_attributes(tmp_path):
    line = sl.Elements(reference=oracle.PROTONS)
    for name in ELEMENTS:
        element = make_element(sl, name)
        if isinstance(element, sl.Drift):
            element.model = ELEMENTS[name][1].get("model", "expanded")
        line.extend([element, sl.Drift(length=0.1, model="expanded")])
    line.save(tmp_path / "line.json")
    fields = random_coordinates(12)
    ours, theirs = oracle.make_beams(oracle.PROTONS, fields)

    sl.TrackJob(line, ours).track()

    assert_agree(ours, oracle.track(line_of_everything(), theirs.copy()), TOLERANCE)
    assert_agree(ours, oracle.track(xt.load(tmp_path / "line.json"), theirs), TOLERANCE)


@pytest.mark.parametrize("species", oracle.SPECIES)
def test_all_elements_in_one_line(species, device):
    reference, fields = oracle.species_fields(species, 12, x=1e-3, y=1e-3, px=1e-4, py=1e-4)
    ours, theirs = oracle.track_both(line_of_everything(reference), reference, fields, 1, device)
    assert (theirs["state"] == 1).all()
    assert_agree(ours, theirs, TOLERANCE)


def test_exact_drift_at_large_angles():
    line = oracle.make_line([xt.Drift(length=0.5, model="exact")])
    fields = random_coordinates(12, px=0.5, py=0.5, delta=0.2)
    assert_agree(*oracle.track_both(line, oracle.PROTONS, fields), TOLERANCE)


def test_line_can_make_every_drift_exact():
    ours, theirs = oracle.make_beams(oracle.PROTONS, random_coordinates(12, px=0.1))
    line = sl.Elements([sl.Drift(length=2)])
    line.exact_drifts = True
    sl.TrackJob(line, ours).track()
    exact = oracle.make_line([xt.Drift(length=2, model="exact")])
    assert_agree(ours, oracle.track(exact, theirs), TOLERANCE)


@pytest.mark.parametrize("species", ["slow protons", "mixed ions"])
def test_4d(species):
    reference, fields = oracle.species_fields(species, 12, x=1e-3, y=1e-3)
    line = line_of_everything(reference)
    ours, theirs = oracle.make_beams(reference, fields)

    sl.TrackJob(oracle.to_sixlane(line), ours, freeze_longitudinal=True).track()

    assert_agree(ours, oracle.track_4d(line, theirs), TOLERANCE)
    np.testing.assert_array_equal(ours.zeta, fields["zeta"])
    np.testing.assert_array_equal(ours.delta, fields["delta"])


@pytest.mark.parametrize(("begin", "end"), [(0, 9), (7, 30), ("bend", "roll")])
def test_range(begin, end):
    line = line_of_everything()
    ours, theirs = oracle.make_beams(oracle.PROTONS, random_coordinates(12))
    theirs.at_element = line.element_names.index(begin) if isinstance(begin, str) else begin

    sl.TrackJob(oracle.to_sixlane(line), ours).track_range(begin, end)

    line.track(theirs, ele_start=begin, ele_stop=end)
    assert_agree(ours, oracle.results(theirs), TOLERANCE)


def test_range_that_finishes_the_turn():
    line = line_of_everything()
    ours, theirs = oracle.make_beams(oracle.PROTONS, random_coordinates(12))
    sl.TrackJob(oracle.to_sixlane(line), ours).track_range(11, finish_turn=True)
    line.track(theirs, ele_start=11)
    assert_agree(ours, oracle.results(theirs), TOLERANCE)


def test_trace():
    line = line_of_everything()
    ours, theirs = oracle.make_beams(oracle.PROTONS, random_coordinates(12))

    trace = sl.TrackJob(oracle.to_sixlane(line), ours).trace()

    line.track(theirs, turn_by_turn_monitor="ONE_TURN_EBE")
    for name in COORDINATES:
        expected = getattr(line.record_last_track, name).T
        limit = TOLERANCE * np.abs(expected).max()
        np.testing.assert_allclose(trace[name], expected, rtol=0, atol=limit, err_msg=name)


@pytest.mark.parametrize("species", oracle.SPECIES)
def test_derived_fields(species):
    ours, theirs = oracle.make_beams(*oracle.species_fields(species, 12))
    rows = sl.particle_fields().rows()
    common = [
        row["name"] for row in rows if row["kind"] == "derived" and hasattr(theirs, row["name"])
    ]
    assert {"chi", "ptau", "rvv"} <= set(common)
    for name in common:
        expected = getattr(theirs, name)
        limit = TOLERANCE * np.abs(expected).max()
        np.testing.assert_allclose(ours[name], expected, rtol=0, atol=limit, err_msg=name)
