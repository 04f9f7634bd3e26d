"""Knobs: their expressions, their files, and the command's --set."""

import json
import math
import pickle
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, ROOT, assert_same_bits, random_beam

PROTONS = sl.Reference(p0c=1e9)


@pytest.fixture
def cell():
    line = sl.Elements(
        [
            sl.Quadrupole(name="qf", length=0.5),
            sl.Bend(name="b", length=2, angle=0.01),
            sl.Multipole(name="m"),
            sl.Cavity(name="rf", harmonic=1),
        ],
        PROTONS,
    )
    line.vars.update({"kqf0": 0.25, "trim": 0, "kqf": "kqf0 + trim"})
    line["qf"].k1 = "kqf"
    line["m"].knl[1] = "-qf.k1 * qf.length"
    return line


def file_with(pairs, **further):
    elements = {
        "q": {"__class__": "Quadrupole", "length": 1, "k1": 7.0},
        "b": {"__class__": "Bend", "length": 1, "angle": 0.5},
    }
    values = {"var_values": {"a": 1, "c": 2.0}}
    document = {"elements": elements, "element_names": list(elements), "_var_manager": pairs}
    return sl.Elements.parse(json.dumps(document | {"_var_management_data": values} | further))


def saved(line, folder):
    line.save(folder / "saved.json")
    return json.loads((folder / "saved.json").read_text())


def test_knobs_are_a_mapping(cell):
    cell.vars["trim"] += 0.25
    assert dict(cell.vars) == {"kqf0": 0.25, "trim": 0.25, "kqf": 0.5}
    assert (cell["qf"].k1, cell["m"].knl[1], cell.vars["m.knl[1]"]) == (0.5, -0.25, -0.25)
    assert (cell.vars.expression("kqf"), cell.vars.expression("trim")) == ("kqf0 + trim", None)
    reached = cell.vars.drives("trim")
    assert reached.name.tolist() == ["kqf", "qf.k1", "m.knl[1]"]
    assert reached.derivative.tolist() == [1, 1, -0.5]
    cell.vars["kqf"] = 1
    del cell.vars["trim"]
    assert "trim" not in cell.vars
    with pytest.raises(KeyError, match="did you mean 'kqf'"):
        cell.vars["KQF"]
    with pytest.raises(sl.NotFoundError, match="did you mean the element 'qf'"):
        cell.vars.set("qff.k1", 1)


def test_a_misspelt_assignment_is_noticed_when_the_line_is_used(cell):
    cell.vars.update({"kqff": 0.3, "unrelated": 1, "kqf1": 0, "trim": "kqf1"})
    with pytest.warns(UserWarning, match="'kqff' drives nothing; did you mean 'kqf'") as caught:
        sl.TrackJob(cell, random_beam(PROTONS, 1)).track()
    assert len(caught) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        sl.TrackJob(cell, random_beam(PROTONS, 1)).track()


def test_a_misspelt_attribute_is_noticed_when_the_line_is_used(cell):
    cell.vars["rf.volt"] = 1e6
    with pytest.warns(UserWarning, match="'rf.volt' drives nothing; 'rf' has no attribute 'volt'"):
        sl.TrackJob(cell, random_beam(PROTONS, 1)).track()


def test_a_number_ends_only_its_own_expression(cell):
    cell["m"].knl[2] = "kqf"
    cell["m"].knl[0] = 1e-3
    cell["m"].knl[2] = cell["m"].knl[2]
    cell.vars["trim"] = 0.25
    assert cell["m"].knl.tolist() == [1e-3, -0.25, 0.25]
    cell["m"].knl = [0, -0.25]
    assert cell.vars.expression("m.knl[1]") is None


def test_a_copy_of_an_element_follows_and_a_replacement_does_not(cell):
    twin = cell.append(cell["qf"], name="qf2")
    cell.remove("m")
    cell.append(sl.Multipole(name="m"))
    cell.vars["trim"] = 0.25
    assert (twin.k1, cell["m"].knl.size) == (0.5, 0)
    cell.vars["strength"] = "qf2.k1"
    cell.remove("qf2")
    with pytest.raises(sl.ArgumentError, match="knob 'strength': it reads the element 'qf2'"):
        cell.append(sl.Drift(name="qf2"))


def test_a_copy_keeps_expressions_that_could_not_be_typed(cell, tmp_path):
    cell.save(tmp_path / "cell.json")
    saved = json.loads((tmp_path / "cell.json").read_text())
    saved["_var_manager"].append(["element_refs['qf'].k1s", "element_refs['b'].h * 0"])
    line = sl.Elements.parse(json.dumps(saved))
    line.append(line["qf"], name="twin")
    assert line.vars.expression("twin.k1s") == "element_refs['b'].h * 0"


@pytest.mark.parametrize("turn", [10**6, 10**7])
def test_a_magnet_has_the_kicks_that_a_long_ramp_needs(turn):
    line = sl.Elements([sl.Bend(name="b", length=2, angle=0.01), sl.Drift(length=8)], PROTONS)
    time = turn * 10 / (PROTONS.beta0 * 299792458)
    ends = []
    for k1 in (0.05, f"0.05 * t_turn_s / {time}"):
        line["b"].k1 = k1
        beam = sl.Particles(PROTONS, x=[1e-3], at_turn=turn)
        sl.TrackJob(line, beam).track()
        ends.append(beam.x[0])
    assert ends[1] == pytest.approx(ends[0], rel=1e-8)


def test_computed_attributes_are_followed(cell):
    cell.vars.update({"bend": 0.01, "field": "b.k0"})
    cell["b"].angle = "bend"
    cell.vars["bend"] = 0.5
    assert cell.vars["field"] == 0.25
    cell["b"].length = 4
    assert cell.vars["field"] == 0.125
    magnet = cell.append(sl.ATElement(name="s", PassMethod="StrMPoleSymplectic4Pass", length=1))
    magnet.k2 = "kqf"
    cell.vars.update({"stored": "s.PolynomB[2]", "trim": 0.25})
    assert cell.vars["stored"] == 0.25
    magnet.PolynomB[2] = 0.25
    assert cell.vars.expression("s.k2") is None


def test_a_cavity_that_is_switched_off_stays_off(cell):
    cell["rf"].voltage = "1e9 * t_turn_s"
    assert cell.get_model("rf") == "on"
    cell.set_model("rf", "off")
    assert (cell.get_model("rf"), cell.vars.expression("rf.voltage")) == ("no_voltage", None)


FUNCTIONS = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "sqrt")},
    **{name: getattr(math, name) for name in ("sinh", "cosh", "tanh", "exp", "log", "log10")},
    **{name: getattr(math, name) for name in ("erf", "erfc", "floor", "ceil")},
    "abs": abs,
    "round": round,
    "frac": lambda x: x % 1,
    "sinc": lambda x: math.sin(x) / x,
}
FORMULAS = [f"{name}(x)" for name in FUNCTIONS] + [
    *("-x ** 2", "2 ** (-x ** 2)", "x ** 7.3", "x ** (-3)", "(-x) ** 41", "x ** x", "1 - x - 2"),
    *("1 / x / 3", "1 / (x / 3)", "x % 0.37", "x // -0.37", "5 % x", "2 * (x < 1) + (x >= 3)"),
    *("atan2(x, -2)", "atan2(1, x)", "2 - (x - 1)", "(x ** 2) ** 3"),
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_values_are_pythons_and_derivatives_are_those_of_differences(formula):
    def exact(x):
        return eval(formula, FUNCTIONS | {"atan2": math.atan2, "x": x})

    knobs = sl.Elements().vars
    knobs.update({"x": 0.3, "y": formula})
    assert knobs.expression("y") == formula
    for x in (-7.7, -1.3, -0.6, 1.1e-2, 0.3, 0.93, 1.01, 2.2, 4.7, 19.3):
        try:
            expected = float(exact(x))
        except (ValueError, TypeError):
            with pytest.raises(sl.ArgumentError, match=r"knob 'y'.*no finite value"):
                knobs["x"] = x
            continue
        knobs["x"] = x
        assert knobs["y"] == pytest.approx(expected, rel=2e-15, abs=0)
        if formula != "x ** x" or x > 0:
            h = 1e-6 * abs(x)
            slope = pytest.approx((exact(x + h) - exact(x - h)) / (2 * h), rel=1e-5, abs=1e-7)
            assert knobs.drives("x").derivative[0] == slope


def test_loading_evaluates_nothing_and_saving_keeps_the_text(tmp_path):
    pairs = [["element_refs['q'].k1", "((vars['a'] << 2) ^ 1)"], ["vars['c']", "abs(-vars['a'])"]]
    line = file_with(pairs)
    assert (line["q"].k1, line.vars["c"]) == (7, 2)
    line.vars["a"] = 3
    assert (line["q"].k1, line.vars["c"]) == (13, 3)
    assert saved(line, tmp_path)["_var_manager"] == pairs


@pytest.mark.parametrize(
    "pair",
    [
        ["element_refs['q'].k1", "f.unknown(vars['a'])"],
        ["element_refs['q'].k1", "(vars['a'] * particles['p'].p0c[0])"],
        ["element_refs['q'].k1", "(vars['a'] * element_refs['b'].h)"],
        ["element_refs['b'].h", "vars['a']"],
        ["particles['p'].p0c", "vars['a']"],
    ],
)
def test_an_expression_that_is_not_followed_is_kept_and_stops_only_its_own_knobs(pair, tmp_path):
    line = pickle.loads(pickle.dumps(file_with([pair])))
    line.vars["c"] = 5
    with pytest.raises(sl.UnsupportedError, match=r"knob 'a'.*its file's expression"):
        line.vars["a"] = 2
    assert line.vars["a"] == 1
    assert saved(line, tmp_path)["_var_manager"] == [pair]
    line.ignore_unsupported = True
    line.vars["a"] = 2


def test_a_circle_in_a_file_is_found_when_a_change_reaches_it():
    line = file_with([["vars['c']", "vars['a'] + vars['d']"], ["vars['d']", "vars['c']"]])
    with pytest.raises(sl.ArgumentError, match="circular"):
        line.vars["a"] = 2


def test_what_an_importer_has_fixed_cannot_change():
    line = file_with([], _var_fixed=[["vars['a'] > 0", "the type of q"]], _var_ignore_case=True)
    line = pickle.loads(pickle.dumps(line))
    line.vars["A"] = 2
    with pytest.raises(sl.UnsupportedError, match=r"knob 'a'.*the type of q.*fixed"):
        line.vars["A"] = -1
    assert dict(line.vars) == {"a": 2, "c": 2}


@pytest.mark.parametrize("name", ["ring.json", "ring.sxl", "job"])
def test_files_keep_knobs(name, cell, tmp_path):
    cell.append(sl.Drive(name="d", targets="qf", attribute="k1", amplitudes=[0], tunes=[0.1]))
    cell["d"].amplitudes[0] = "trim / 10"
    cell.vars.define_function("ramp", *np.array([[0, 0], [1e-7, 1e-3]]).T)
    cell.vars["half"] = "ramp(5e-8)"
    assert cell.vars["half"] == pytest.approx(5e-4)
    cell["m"].ksl[0] = "ramp(t_turn_s)"
    if name == "job":
        sl.TrackJob(cell, random_beam(PROTONS, 1)).save(tmp_path / name)
        loaded = sl.TrackJob.load(tmp_path / name).elements
    else:
        cell.save(tmp_path / name)
        loaded = sl.Elements.load(tmp_path / name)
    beams = [random_beam(PROTONS, 3), random_beam(PROTONS, 3)]
    for line, beam in zip((cell, loaded), beams, strict=True):
        line.vars["trim"] = 0.125
        sl.TrackJob(line, beam).track(5)
    assert loaded["d"].amplitudes[0] == 0.0125
    assert_same_bits(*beams)


def test_an_older_stored_line_has_the_knobs_of_its_json_but_for_overruled_ones():
    # As in the checkpoints of release 0.1, it has no section for knobs. The angle was set later.
    line = sl.Elements.load(ROOT / "tests/python/data/knobs-only-in-json.sxl")
    line.vars["a"] = 3
    assert (line["q"].k1, line["b"].angle) == (6, 0.25)


def test_set_reaches_the_commands_and_their_checkpoints(ring, command):
    quadrupole = next(each for each in ring if getattr(each, "knl", np.zeros(1))[1:2].any())
    entry, strength = f"{quadrupole.name}.knl[1]", float(quadrupole.knl[1])
    ring.vars["scale"] = 1
    ring.vars[entry] = f"{strength} * scale"
    ring.save("ring.json")
    assert "Knobs 1 " in " ".join(command("info", "ring.json").split())
    ring.vars["scale"] = 1.01
    for setting in ("scale=1.01", f"{entry} := {strength} * 1.01 * scale"):
        printed = json.loads(command("twiss", "ring.json", "--set", setting, "--json"))
        assert printed["qx"] == ring.twiss().qx != sl.Elements.load(EXAMPLE_RING).twiss().qx
    assert "did you mean 'scale'" in command("twiss", "ring.json", "--set", "scal=1", status=1)
    shutil.copy(ROOT / "tests/releases/0.1/particles.csv", ".")
    track = ("track", "ring.json", "--particles", "particles.csv", "--checkpoint", "saved")
    for _ in range(2):
        command(*track, "--turns", 1, "-o", "out.csv", "--set", "scale=1.01")
        assert Path("saved").exists()
    other = command(*track, "--turns", 1, "-o", "out.csv", "--set", "scale=1.02", status=1)
    assert "--set" in other
