"""Element classes and lines."""

import copy
import inspect
import pickle

import numpy as np
import pytest

import sixlane as sl


@pytest.fixture
def line():
    gap = sl.Drift(name="gap", length=1)
    return sl.Elements([sl.Multipole(name="q", knl=[0, 0.5]), gap, sl.Marker(name="m"), gap])


def names(line):
    return [element.name for element in line]


@pytest.mark.parametrize("row", sl.element_types().rows(), ids=lambda row: row["name"])
def test_every_type_has_a_documented_class(row):
    cls = getattr(sl, row["name"])
    assert row["summary"] in cls.__doc__
    element = cls()
    assert element.to_dict() == {}
    for name, parameter in inspect.signature(cls).parameters.items():
        assert f"    {name}: " in cls.__doc__
        np.testing.assert_array_equal(getattr(element, name), parameter.default)


def test_attributes_have_python_types():
    monitor = sl.Monitor(samples=3, rolling=True)
    assert (type(monitor.samples), type(monitor.rolling)) == (int, bool)
    drift = sl.Drift(length=np.float32(2), model="exact")
    assert repr(drift) == "Drift(length=2.0, model='exact')"


@pytest.mark.parametrize(
    ("type_name", "attributes", "error", "message"),
    [
        ("Drift", {"lenght": 1}, TypeError, "no attribute 'lenght'; it has length"),
        ("Drift", {"length": "1"}, TypeError, "length must be a real number"),
        ("Drift", {"length": np.nan}, sl.ArgumentError, "length"),
        ("Drift", {"model": "sloppy"}, sl.ArgumentError, "sloppy"),
        ("Drift", {"model": None}, TypeError, "model must be a string"),
        ("Multipole", {"knl": [0, np.inf]}, sl.ArgumentError, "knl"),
        ("Multipole", {"knl": [0, 1j]}, sl.ArgumentError, "knl"),
        ("Monitor", {"samples": 1.5}, sl.ArgumentError, "samples"),
        ("Monitor", {"samples": 2**64 + 1}, sl.ArgumentError, "samples"),
    ],
)
def test_bad_attributes_are_refused(type_name, attributes, error, message):
    with pytest.raises(error, match=message):
        getattr(sl, type_name)(**attributes)


def test_misspelt_attribute_cannot_be_set(line):
    with pytest.raises(AttributeError, match="lenght"):
        line["gap"].lenght = 2
    with pytest.raises(AttributeError, match="global_limt"):
        line.global_limt = 2


def test_indexing(line):
    assert len(line) == 4
    assert names(line) == ["q", "gap", "m", "gap"]
    assert isinstance(line[0], sl.Multipole)
    assert line[-1] == line[np.int64(1)] == line["gap"] != line["q"]
    assert names(line[::-2]) == ["gap", "gap"]
    assert (line.find("gap"), line.find("gap", 2)) == (1, 3)
    assert "m" in line
    assert line["m"] in line
    assert "absent" not in line
    assert sl.Marker(name="m") not in line
    for index in (4, -5, 2**64):
        with pytest.raises(IndexError, match=str(index)):
            line[index]
    with pytest.raises(KeyError, match="absent"):
        line["absent"]


def test_a_change_shows_at_every_place(line):
    line[3].length = 2
    assert line.describe().length.tolist() == [0, 2, 0, 2]


def test_editing(line):
    marker = line["m"]
    line.insert("m", sl.Cavity(voltage=1e3), "rf")
    line.insert(-1, sl.Marker(), "n")
    line.remove("q")
    assert names(line) == ["gap", "rf", "m", "n", "gap"]
    assert line[2] == marker
    del line[::4]
    del line[2:1]
    assert names(line) == ["rf", "m", "n"]
    line.extend(line)
    del line[1:3]
    assert names(line) == ["rf", "rf", "m", "n"]


def test_a_name_in_use_is_refused(line):
    with pytest.raises(sl.ArgumentError, match="gap"):
        line.append(sl.Marker(), "gap")
    assert len(line) == 4


def test_a_free_element_joins_its_line(line):
    drift = sl.Drift(length=1)
    assert drift.name is None
    line.append(drift)
    drift.length = 7
    assert (line[-1].length, line[-1].name) == (7, drift.name)


def test_an_element_is_copied_to_another_line_or_name(line):
    other = sl.Elements([line["q"]])
    twin = line.append(line["q"], "q2")
    line["q"].knl = [1]
    assert other["q"].knl.tolist() == twin.knl.tolist() == [0, 0.5]


def test_a_line_made_of_anothers_elements_repeats_them_as_that_does():
    gap = sl.Drift(name="gap", length=2)
    original = sl.Elements([gap, sl.Marker(name="m"), gap])
    part = sl.Elements(original)
    part[0].length = 3
    assert (part.describe().name.tolist(), part[2].length, gap.length) == (
        ["gap", "m", "gap"],
        3,
        2,
    )


def test_a_copied_element_brings_those_that_it_names():
    original = sl.Elements([sl.Quadrupole(name="q", length=2, k1=0.1)])
    original.insert(0, sl.ThickSliceQuadrupole(parent_name="q", weight=0.25), "slice")
    assert sl.Elements(original[:1]).describe().length.tolist() == [0.5]
    assert sl.Elements(original).describe().length.tolist() == [0.5, 2]
    other = sl.Elements([sl.Quadrupole(name="q", length=4)])
    other.append(original["slice"])
    assert other.describe().length.tolist() == [4, 1]


def test_an_element_keeps_its_line_alive():
    element = sl.Elements([sl.Drift(length=3)])[0]
    assert element.length == 3


def test_writes_to_an_array_reach_the_element(line):
    line["q"].knl[1] = 0.25
    line["q"].knl[0] += 1
    line["q"].knl *= 2
    assert line["q"].knl.tolist() == [2, 0.5]

    first, second = line["q"].knl, line["q"].knl
    first[0] = 3
    second[1] = 4
    assert line["q"].knl.tolist() == second.tolist() == [3, 4]
    second -= 1
    assert line["q"].knl.tolist() == [2, 3]


@pytest.mark.parametrize(
    "write",
    [
        lambda knl: knl.fill(1),
        lambda knl: knl.sort(),
        lambda knl: knl[:1].__setitem__(0, 1),
        lambda knl: knl[:1].__iadd__(1),
        lambda knl: np.copyto(knl, 1),
        lambda knl: np.asarray(knl).__setitem__(0, 1),
        lambda knl: knl.__setitem__(0, np.nan),
    ],
)
def test_other_writes_to_an_array_raise(line, write):
    knl = line["q"].knl
    with pytest.raises(ValueError, match=r"read-only|knl"):
        write(knl)
    assert knl.tolist() == line["q"].knl.tolist() == [0, 0.5]


def test_arrays_made_from_an_attribute_are_the_users_own(line):
    for array in (line["q"].knl.copy(), line["q"].knl * 1):
        array[0] = 1
        np.add(array, 1, out=array)
        assert array.tolist() == [2, 1.5]
    assert line["q"].knl.tolist() == [0, 0.5]


@pytest.mark.parametrize("duplicate", [sl.Elements.copy, copy.copy, copy.deepcopy])
def test_copies_are_independent(line, duplicate):
    twin = duplicate(line)
    twin["gap"].length = 5
    twin.remove(0)
    assert (names(twin), twin["gap"].length) == (["gap", "m", "gap"], 5)
    assert (len(line), line["gap"].length) == (4, 1)


def test_elements_pickle(line):
    assert repr(pickle.loads(pickle.dumps(line["q"]))) == "Multipole(name='q', knl=[0.0, 0.5])"


def test_reference(line):
    assert not line.has_reference
    with pytest.raises(sl.NotFoundError, match="reference"):
        _ = line.reference
    line.reference = sl.Reference(1e9, 2e9, -3)
    assert line.has_reference
    assert line.reference == sl.Reference(1e9, 2e9, -3)


@pytest.mark.parametrize("name", ["line.json", "lïne.json.gz"])
def test_save_and_load(line, tmp_path, name):
    line.append(sl.Monitor(start=2, stride=3, samples=4), 'a "monitor"\\\n')
    line["gap"].length = 0.1 + 0.2
    line.reference = sl.Reference(1e9 / 3, 2e9, -3)
    line.global_limit = 0.25
    line.save(tmp_path / name)

    loaded = sl.Elements.load(tmp_path / name)

    assert list(map(repr, loaded)) == list(map(repr, line))
    assert (loaded.reference, loaded.global_limit) == (line.reference, 0.25)
