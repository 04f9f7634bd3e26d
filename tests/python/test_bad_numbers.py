"""No reader or constructor gives other numbers than it was given, or more particles."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl

PROTONS = sl.Reference(1e9)
ELECTRONS = sl.Reference(1e9, sl.ELECTRON_MASS, -1)
CHARGE = 1.602176634e-19
LIGHT = 299792458.0

pytestmark = pytest.mark.usefixtures("workspace")


def parse_element(members, metadata="{}"):
    element = f'{{"__class__": "Quadrupole", {members}}}'
    return sl.Elements.parse(
        f'{{"elements": {{"q": {element}}},\n"element_names": ["q"], "metadata": {metadata}}}'
    )


# ---- JSON ----


@pytest.mark.parametrize("numeral", ["1.5e-", "1.5e+", "1.5e", "-2E", "1e/**/", "1.e-"])
def test_an_exponent_needs_digits(numeral):
    with pytest.raises(sl.FormatError, match=r"exponent of .* no digits at line 1.* q > k1"):
        parse_element(f'"k1": {numeral}')
    with pytest.raises(sl.FormatError, match=r"no digits at line 2.* metadata"):
        parse_element('"k1": 1', f"[{numeral}]")


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ('"knl": [0, 0,05]', "05 has a leading zero, and a comma marks neither"),
        ('"knl": [1,000.5]', "000.5 has a leading zero, and a comma marks neither"),
        ('"knl": [0,025e-3]', "025e-3 has a leading zero"),
        ('"num_multipole_kicks": 010', "010 has a leading zero"),
        ('"k1": 1e999', "k1 is inf"),
        ('"knl": [0, -1e999]', "-inf"),
        ('"knl": [0, null]', "must be a number"),
        ('"k1": NaN', "k1 is NaN"),
        ('"k1": -99999999999999999999', "more than 63 bits"),
        ('"num_multipole_kicks": 2.5', "num_multipole_kicks is 2.5"),
    ],
)
def test_other_bad_numerals(members, words):
    with pytest.raises(sl.FormatError, match=re.escape(words)):
        parse_element(members)


@pytest.mark.parametrize("numeral", ["1.", "-.05", "01.5", "1.e5", "0", "-0.0", "0e0", "1E+02"])
def test_a_numeral_with_one_meaning_is_read(numeral):
    line = parse_element(f'"k1": {numeral} /* 1e- */, "prototype": "q.1e-,05" // 007\n')
    assert line["q"].k1 == float(numeral)


def test_long_integers_are_saved_as_they_were():
    metadata = {"a": [1.5, 7, 2**127 + 1, "3", -(2**70), np.nan], "b": 2**64 - 1, "c": -(2**63)}
    parse_element('"k1": 2', json.dumps(metadata)).save("saved.json")
    assert repr(json.loads(Path("saved.json").read_text())["metadata"]) == repr(metadata)


# ---- NumPy's files ----


@pytest.mark.parametrize(
    ("fields", "error", "words"),
    [
        ({"x": np.zeros((100, 1)), "y": np.zeros(100)}, sl.FormatError, "x (100, 1), y (100,)"),
        ({"x": np.zeros((2, 3)), "y": np.zeros(3)}, sl.FormatError, "x (2, 3), y (3,)"),
        ({"x": np.zeros((0, 1)), "y": np.zeros(3)}, sl.FormatError, "one shape"),
        ({"x": [1j, 2]}, sl.ArgumentError, "x must hold real numbers"),
        ({"x": ["1", "2"]}, sl.ArgumentError, "x must hold real numbers"),
        ({"zeta": np.array([1], "m8[ns]")}, sl.ArgumentError, "zeta must hold real numbers"),
        ({"x": [True, False]}, sl.ArgumentError, "x must hold numbers, not True"),
        ({"particle_id": [True, False]}, sl.ArgumentError, "particle_id must hold numbers"),
        ({"particle_id": [0, 1.5]}, sl.ArgumentError, "not 1.5"),
        ({"particle_id": [0, np.nan]}, sl.ArgumentError, "not nan"),
        ({"particle_id": np.uint64([2**63])}, sl.ArgumentError, "fit in 64 bits"),
        ({"particle_id": np.float32([2**24 + 1])}, sl.ArgumentError, "float32 may have rounded"),
        ({"lineage": [float(2**53 + 1)]}, sl.ArgumentError, "float64 may have rounded"),
        ({"x": [0.0], "q0": True + 0j}, sl.ArgumentError, "q0 must hold real numbers"),
    ],
)
def test_bad_archives(fields, error, words):
    np.savez("in.npz", **fields)
    with pytest.raises(error, match=f"in.npz: .*{re.escape(words)}"):
        sl.Particles.load("in.npz", PROTONS)


def test_a_structured_array_whose_fields_would_broadcast():
    np.save("in.npy", np.zeros(5, [("x", "f8", (1,)), ("y", "f8")]))
    with pytest.raises(sl.FormatError, match=r"x \(5, 1\), y \(5,\)"):
        sl.Particles.load("in.npy", PROTONS)


def test_an_archive_that_holds_a_field_twice():
    np.savez("in.npz", x=[1.0])
    with zipfile.ZipFile("in.npz", "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("x.npy", archive.read("x.npy"))
    with pytest.raises(sl.FormatError, match="a field twice"):
        sl.Particles.load("in.npz", PROTONS)


def test_an_archive_of_one_shape_and_single_values():
    x, y = np.mgrid[0:2, 0:3].astype(np.float32)
    np.savez("in.npz", x=x, y=y, delta=[0.5], at_turn=3.0, state=x > 0)
    beam = sl.Particles.load("in.npz", PROTONS)
    assert beam.y.tolist() == [0, 1, 2] * 2
    assert (set(beam.delta), set(beam.at_turn)) == ({0.5}, {3})
    assert beam.state.tolist() == [0, 0, 0, 1, 1, 1]


# ---- Arrays and numbers in memory ----


def set_entries(values):
    sl.Multipole(knl=[0, 0, 0]).knl[:] = values


def scale_entries(values):
    strengths = sl.Multipole(knl=[1, 1, 1]).knl
    strengths *= values


def denormalize(values):
    ring = sl.Elements([sl.LineSegmentMap(qx=0.3, qy=0.2, length=1)], PROTONS)
    ring.twiss().denormalize(sl.Particles(PROTONS, 3), [values] * 6, nemitt_x=1, nemitt_y=1)


ARRAY_TAKERS = {
    "constructor": lambda values: sl.Particles(PROTONS, x=values),
    "integer field": lambda values: sl.Particles(PROTONS, particle_id=values),
    "list of entries": lambda values: sl.Particles(PROTONS, x=list(values)),
    "assignment": lambda values: setattr(sl.Particles(PROTONS, 3), "x", values),
    "wrap": lambda values: sl.Particles.wrap(PROTONS, x=values),
    "pyAT": lambda values: sl.particles_from_pyat(PROTONS, [values] * 6),
    "attribute": lambda values: sl.Multipole(knl=values),
    "entries": set_entries,
    "operand": scale_entries,
    "normalised": denormalize,
    "charges": lambda values: sl.PointCharges(values, 1),
}


@pytest.mark.parametrize("taker", ARRAY_TAKERS)
def test_a_mask_is_never_dropped(taker):
    ARRAY_TAKERS[taker](np.ma.array([0.0, 1, 2], mask=False))
    with pytest.raises(sl.ArgumentError, match="masked"):
        ARRAY_TAKERS[taker](np.ma.masked_equal([0.0, 1, 2], 1))


def test_a_mask_is_not_dropped_on_the_way_to_a_device(opencl):
    with pytest.raises(sl.ArgumentError, match="masked"):
        sl.Buffer(sl.Controller(opencl), np.ma.masked_equal([0.0, 1], 1))


def test_a_unit_is_never_dropped():
    class Quantity(np.ndarray):
        unit = "mm"

    with pytest.raises(sl.ArgumentError, match="x has the unit mm"):
        sl.Particles(PROTONS, x=np.ones(3).view(Quantity))


def test_a_real_is_not_rounded_to_infinity():
    if np.finfo(np.longdouble).max == np.finfo(float).max:
        pytest.skip("a long double is a double here")
    with pytest.raises(sl.ArgumentError, match="does not fit in float64"):
        sl.Particles(PROTONS, x=np.longdouble(1e300) ** 2)


@pytest.mark.parametrize(
    "value", [np.complex64(1 + 1j), np.array(1j), np.timedelta64(1, "ns"), np.str_("1")], ids=repr
)
def test_a_single_number_must_be_real(value):
    with pytest.raises(TypeError, match="k1 must be a real number"):
        sl.Quadrupole(k1=value)
    with pytest.raises(sl.ArgumentError, match="must hold real numbers"):
        set_entries(value)


def test_a_single_number_must_not_be_masked():
    with pytest.raises(sl.ArgumentError, match="k1 is masked"):
        sl.Quadrupole(k1=np.ma.masked)
    with pytest.raises(sl.ArgumentError, match="count is masked"):
        sl.Particles(PROTONS, np.ma.array(3, mask=True))
    assert len(sl.Particles(PROTONS, np.ma.array(3))) == 3


# ---- openPMD ----

EV_PER_C = CHARGE / LIGHT


def write_openpmd(species="proton", momentum=1e9, **changes):
    """Write three particles by the standard alone. A record is its values and its attributes."""
    h5py = pytest.importorskip("h5py")
    records = {
        **{f"position/{axis}": ([1.0, 2, 3], {"unitSI": 1e-3}) for axis in "xy"},
        "position/z": ([0.0] * 3, {}),
        **{f"momentum/{axis}": ([0.0] * 3, {"unitSI": EV_PER_C}) for axis in "xy"},
        "momentum/z": (momentum * np.array([1, 1.001, 0.999]), {"unitSI": EV_PER_C}),
        "time": ([0.0, 1, 2], {"unitSI": 1e-12}),
    } | {name.replace("_", "/"): record for name, record in changes.items()}
    with h5py.File("in.h5", "w") as file:
        file.attrs.update(basePath="/", particlesPath="particles")
        group = file.create_group("particles/beam")
        group.attrs.update(speciesType=species, numParticles=3)
        for name, (values, attributes) in records.items():
            group.create_dataset(name, data=values).attrs.update(attributes)
    return "in.h5"


@pytest.mark.parametrize(
    ("species", "momentum", "reference", "words"),
    [
        ("electron", 1e9, PROTONS, "species is electron, but the reference's is proton"),
        ("positron", 1e9, PROTONS, "species is positron, but the reference's is proton"),
        ("positron", 1e9, ELECTRONS, "species is positron, but the reference's is electron"),
        ("anti-proton", 1e9, PROTONS, "species is anti-proton"),
        ("proton", 1e9, sl.Reference(1e9, 3.7e9, 2), "is of the mass 3.7e+09 eV and the charge 2"),
        ("proton", 2e9, PROTONS, "momentum is 2e+09 eV/c, but the reference's p0c is 1e+09"),
        ("proton", 0.85e9, PROTONS, "momentum is 8.5e+08 eV/c"),
    ],
)
def test_openpmd_for_another_ring(species, momentum, reference, words):
    name = write_openpmd(species, momentum)
    with pytest.raises(sl.ArgumentError, match=re.escape(words)):
        sl.Particles.load(name, reference)
    beam = sl.Particles.load(name, reference, any_beam=True)
    assert (1 + beam.delta[0]) * beam.mass_ratio[0] * beam.p0c[0] == pytest.approx(momentum)


def test_our_own_openpmd_for_another_ring():
    pytest.importorskip("h5py")
    sl.Particles(ELECTRONS, 2).save("ours.h5")
    with pytest.raises(sl.ArgumentError, match="species is electron"):
        sl.Particles.load("ours.h5", PROTONS)


def test_openpmd_a_little_off_in_momentum_and_mass():
    beam = sl.Particles.load(write_openpmd("electron", 1.05e9), sl.Reference(1e9, 0.511e6, -1))
    assert beam.delta[0] == pytest.approx(0.05, abs=1e-5)


def test_openpmd_with_some_other_particles():
    mass = ([sl.ELECTRON_MASS] * 2 + [sl.PROTON_MASS], {"unitSI": CHARGE / LIGHT**2})
    name = write_openpmd("other", mass=mass, charge=([-1, -1, 1], {"unitSI": CHARGE}))
    np.testing.assert_allclose(sl.Particles.load(name, PROTONS).charge_ratio, [-1, -1, 1])


@pytest.mark.parametrize(
    "record",
    [
        (np.float32([26, 26.25, 25.75]), {"unitSI": 1e9 * EV_PER_C}),
        (np.int64([26e9, 26.25e9, 25.75e9]), {"unitSI": EV_PER_C}),
        (np.array([26e9, 26.25e9, 25.75e9]) * EV_PER_C, {"unitDimension": [1, 1, -1, 0, 0, 0, 0]}),
    ],
    ids=["single GeV", "whole eV", "SI"],
)
def test_openpmd_in_any_unit_and_type(record):
    zeros = (np.zeros(3, record[0].dtype), {"unitSI": EV_PER_C})
    name = write_openpmd(momentum_x=zeros, momentum_y=zeros, momentum_z=record)
    reference = sl.Reference(26e9)
    beam = sl.Particles.load(name, reference)
    np.testing.assert_allclose(beam.delta, [0, 0.25 / 26, -0.25 / 26], rtol=0, atol=1e-15)
    np.testing.assert_allclose(beam.x, [1e-3, 2e-3, 3e-3], rtol=1e-15)
    np.testing.assert_allclose(beam.zeta, -reference.beta0 * LIGHT * 1e-12 * np.arange(3), 1e-15)
    assert beam.weight.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"momentum_z": ([1e9] * 3, {})}, "median momentum"),
        ({"momentum_x": ([0.0] * 3, {"unitDimension": [0] * 7})}, "momentum/x has the unitDim"),
        ({"weight": ([1e9] * 3, {"unitDimension": [0] * 7})}, "not that of C"),
        ({"time": ([0.0] * 3, {"unitDimension": [1, 0, 0, 0, 0, 0, 0]})}, "not that of s"),
        ({"time": ([0.0] * 3, {"unitSI": 0.0})}, "unitSI of time is 0"),
        ({"weighting": ([1e9] * 3, {})}, "weighting"),
        ({"position_x": ([1.0], {})}, "position/x has the shape (1,), but numParticles is 3"),
        ({"position_x": ([1j] * 3, {})}, "position/x must hold real numbers"),
        ({"position_x": ([True] * 3, {})}, "position/x must hold numbers"),
        ({"id": ([1, 2, 2.5], {})}, "id must hold integers"),
        ({"particleStatus": ([1, 1, 0.5], {})}, "particleStatus must hold integers"),
    ],
)
def test_bad_openpmd_records(changes, words):
    with pytest.raises(sl.Error, match=re.escape(words)):
        sl.Particles.load(write_openpmd(**changes), PROTONS)


def test_a_lost_particle_does_not_set_the_time_of_the_reference():
    name = write_openpmd(timeOffset=([1e-7, 5e-6, 5e-6], {}), particleStatus=([2, 1, 1], {}))
    zeta = sl.Particles.load(name, PROTONS).zeta
    np.testing.assert_allclose(zeta[1:], -PROTONS.beta0 * LIGHT * np.array([1e-12, 2e-12]), 1e-14)
