"""Xsuite's particles as files: their JSON, and the table of their to_pandas()."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from support import COORDINATES, EXAMPLE_RING, random_coordinates, read_csv, shared_file
from xsuite_oracle import LEAD_MASS, xo, xt

pytestmark = pytest.mark.usefixtures("workspace")

IONS = sl.Reference(p0c=54e9, mass0=LEAD_MASS, q0=54)
SAME_NAMES = (*COORDINATES, "p0c", "weight", "charge_ratio", "particle_id", "state", "at_turn")


@pytest.fixture
def theirs():
    """Ions of several species, of which two are lost, with room for more."""
    particles = xt.Particles(
        **vars(IONS),
        **random_coordinates(5),
        mass_ratio=[1, 0.5, 207 / 208, 1, 1],
        charge_ratio=[1, 0.51, 1, 53 / 54, 1],
        weight=[1, 2, 3, 4, 5.5],
        particle_id=[7, 3, 2**60 + 1, 5, 6],
        parent_particle_id=[7, 7, 2**60 + 1, 5, 6],
        state=[1, 1, 1, 0, -1],
        at_turn=[4, 4, 4, 1, 2],
        _capacity=8,
    )
    particles.x[4] = np.nan
    return particles


def assert_same(ours, theirs):
    for name in SAME_NAMES:
        np.testing.assert_array_equal(ours[name], getattr(theirs, name)[:5], name)
    np.testing.assert_allclose(ours.mass_ratio, theirs.mass_ratio[:5], rtol=1e-15)
    assert ours.parent_id.tolist() == [-1, 7, -1, -1, -1]


def load(content, reference=IONS):
    Path("beam.json").write_text(json.dumps(content, cls=xo.JEncoder))
    return sl.Particles.load("beam.json", reference)


@pytest.mark.parametrize("options", [{}, {"compact": True}, {"remove_underscored": False}], ids=str)
def test_json(theirs, options):
    theirs.to_json("beam.json", **options)
    assert_same(sl.Particles.load("beam.json", IONS), theirs)
    marked = b"\xef\xbb\xbf// Ions\r\n/* at injection */ " + Path("beam.json").read_bytes()
    Path("beam.gz").write_bytes(gzip.compress(marked))
    assert_same(sl.Particles.load("beam.gz", IONS), theirs)


@pytest.mark.parametrize("key", ["particle", "particles"])
def test_particles_beside_a_line(theirs, key):
    line = xt.Line(elements=[xt.Drift(length=1)]).to_dict()
    for document in ({"line": line}, line):
        assert_same(load(document | {key: theirs.to_dict()}), theirs)


@pytest.mark.parametrize(
    "options",
    [{}, {"index": False}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"na_rep": "nan"}],
    ids=str,
)
@pytest.mark.parametrize("last", ["reference_turns", "x", "chi"])
def test_table(theirs, options, last):
    table = theirs.to_pandas()
    table[[*table.columns.drop(last), last]].to_csv("beam.csv", **options)
    assert_same(sl.Particles.load("beam.csv", IONS), theirs)


@pytest.mark.parametrize("energy", ["pzeta", "ptau"])
@pytest.mark.parametrize("reference", ["p0c", "energy0", "gamma0", "beta0"])
def test_other_measures_of_energy(energy, reference):
    theirs = xt.Particles(**vars(IONS) | {"p0c": 70e9}, delta=[-0.1, 1e-3])
    ours = load({name: getattr(theirs, name) for name in (energy, reference)})
    np.testing.assert_allclose(ours.delta, theirs.delta, rtol=1e-11)
    np.testing.assert_allclose(ours.p0c, 70e9, rtol=1e-13)


def test_a_start_inside_the_line_is_kept():
    assert load({"x": [0, 0], "start_tracking_at_element": 3}).at_element.tolist() == [3, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"x": [0, 1], "y": [0, 1, 2]}, "y has 3 values, but x has 2"),
        ({"x": [0, "a"]}, "particle 1: x is"),
        ({"x": [0, float("nan")]}, "particle 1: x is not finite"),
        ({"sigma": 0}, "'sigma' is no quantity"),
        ({"state": 0.5}, "not a 64-bit integer"),
        ({"mass0": 938e6}, "its mass0 is 938000000, but"),
        ({"q0": -54}, "its q0 is -54, but"),
        ({"chi": 0.5}, "chi is 0.5, but"),
        ({"delta": 1e-3, "pzeta": 0}, "delta is 0.001, but pzeta gives 0"),
        ({"element_names": [], "particle_ref": {"p0c": 1e9}}, "a lattice, but no particles"),
        ({}, "no quantity"),
    ],
)
def test_faults_of_json_are_named(content, message):
    with pytest.raises(sl.FormatError, match=f"beam.json: .*{message}"):
        load(content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",particle_id,chi,x\n0,0,1,0\n1,1,1,\n", "line 3: x is not finite"),
        (",particle_id,chi,x\n0,0,1\n", "line 2: its cells do not line up"),
        (",particle_id,chi,colour\n0,0,1,2\n", "line 1: 'colour' is neither"),
        (" particle_id chi x\n0 0 1 0\n", "line 1 .* commas, semicolons or tabs"),
        ("x,s\n0,1\n", "line 1: 's' is not a stored field"),
    ],
)
def test_faults_of_a_table_are_named(text, message):
    Path("beam.csv").write_text(text)
    with pytest.raises(sl.FormatError, match=f"beam.csv: {message}"):
        sl.Particles.load("beam.csv", IONS)


def test_the_command_takes_both(command, ring):
    start = random_coordinates(4, y=2e-3, py=3e-4)
    theirs = xt.Particles(**vars(ring.reference), **start)
    theirs.to_json("beam.json")
    theirs.to_pandas().to_csv("beam.csv")
    expected = sl.Particles(ring.reference, **start)
    sl.TrackJob(ring, expected).track(2)
    for name in ("beam.json", "beam.csv"):
        command("track", EXAMPLE_RING, "--particles", name, "--turns", 2, "-o", "out.csv")
        np.testing.assert_array_equal(read_csv("out.csv")["x"], expected.x)


def test_the_particle_of_a_real_file():
    path = shared_file("lattices/sps_spacecharge.json.gz")
    saved = json.loads(gzip.decompress(path.read_bytes()))["particle"]
    ours = sl.Particles.load(path, sl.Reference(26e9))
    assert [ours[name].tolist() for name in COORDINATES] == [saved[name] for name in COORDINATES]
