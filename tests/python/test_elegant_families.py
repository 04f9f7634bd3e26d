"""Parameters of elegant, as knobs and in --set."""

import json

import numpy as np
import pytest

import sixlane as sl
from elegant_oracle import (
    difference,
    length_of,
    load,
    sample,
    track_here,
    track_there,
    write_tables,
)

FAMILY = """\
QF: {kind},L=0.4,{key}={value}
QF1: QF{more}
QF2: QF1,TILT=0.01
C: QF,{key}=0.3
D: DRIF,L=1
PIPE: MAXAMP,X_MAX=0.1
R: LINE=(QF1,D,C)
L: LINE=(PIPE,R,QF2,-R)
"""


def family(kind, value, more=""):
    key = {"QUAD": "K1", "SEXT": "K2", "OCTU": "K3", "OCT": "K3"}[kind.removeprefix("K")]
    return FAMILY.format(kind=kind, key=key, value=value, more=more), f"QF.{key}"


@pytest.mark.parametrize(
    ("kind", "first", "more"),
    [
        *((kind, 0.5, "") for kind in ("QUAD", "KQUAD", "SEXT", "KSEXT", "OCTU", "KOCT")),
        ("KQUAD", 0, ",FSE=0.1"),
        ("KQUAD", 0.5, ",EDGE1_EFFECTS=2,HKICK=1e-4"),
        ("KQUAD", 0.5, ',SYSTEMATIC_MULTIPOLES="errors.sdds",EDGE_MULTIPOLES="errors.sdds"'),
        ("QUAD", 0.5, ",FFRINGE=0.3"),
        ("KSEXT", 0.5, ",K1=0.1"),
    ],
)
def test_turning_the_knob_gives_the_line_of_a_new_import(kind, first, more, tmp_path):
    write_tables(tmp_path)
    text, knob = family(kind, first, more)
    line = load(tmp_path, text)
    assert line.vars[knob] == first
    before = track_here(line, sample())
    line.vars[knob] = -1.7
    wanted = track_here(load(tmp_path, family(kind, -1.7, more)[0]), sample())
    assert difference(track_here(line, sample()), wanted) < 1e-13
    assert difference(before, wanted) > 1e-7


def test_the_knob_does_what_the_same_edit_does_in_elegant(tmp_path):
    write_tables(tmp_path)
    more = ',FSE=0.02,SYSTEMATIC_MULTIPOLES="errors.sdds"'
    line = load(tmp_path, family("KQUAD", 0.5, more)[0])
    line.vars["QF.K1"] = -0.8
    (theirs,) = track_there(tmp_path, [family("KQUAD", -0.8, more)[0]], sample(), [length_of(line)])
    assert difference(track_here(line, sample()), theirs) < 1e-9


@pytest.mark.filterwarnings("ignore:.*random multipoles")
@pytest.mark.parametrize(
    ("kind", "first", "more"),
    [
        ("KQUAD", 0.5, ",EDGE1_EFFECTS=1,I1P=1e-4"),
        ("KQUAD", 0, ",EDGE1_EFFECTS=1,I1P=1e-4"),
        ("KQUAD", 0.5, ',RANDOM_MULTIPOLES="errors.sdds"'),
        ("KQUAD", 0, ',SYSTEMATIC_MULTIPOLES="missing.sdds"'),
        ("KQUAD", 0, ",RADIAL=1"),
        ("KQUAD", 0, ",BORE=0.02"),
        ("QUAD", 0.5, ",ORDER=1"),
        ("QUAD", 0.5, ",HKICK=1e-3"),
    ],
)
def test_there_is_no_knob_that_would_leave_a_part_behind(kind, first, more, tmp_path):
    write_tables(tmp_path)
    line = load(tmp_path, family(kind, first, more)[0])
    assert list(line.vars) == ["C.K1"]
    for name in ("QF1.K1", "QF.*.K1"):
        with pytest.raises(sl.NotFoundError, match="elegant's K1 is no knob"):
            line.vars[name] = 0.1


def test_a_definition_that_is_in_the_line_is_no_family(tmp_path):
    line = load(tmp_path, "Q: KQUAD,L=1,K1=0.5\nA: Q\nL: LINE=(Q,A)\n")
    line.vars["Q.K1"] = 0.7
    assert (line["Q"].k1, line["A"].k1) == (0.7, 0.5)


@pytest.mark.parametrize("is_saved", [False, True])
def test_capitals_mean_elegants_parameter(is_saved, tmp_path):
    text = "Q: KQUAD,L=1,K1=0.5,FSE=0.01\nB: CSBEND,L=1,ANGLE=0.1,K1=1,FSE=0.01\nL: LINE=(Q,B)\n"
    line = load(tmp_path, text)
    if is_saved:
        line.save(tmp_path / "line.sxl")
        line = sl.Elements.load(tmp_path / "line.sxl")
    line.vars["Q.K1"] = 2
    assert line["Q"].k1 == pytest.approx(2.02, rel=1e-15)
    line.vars["Q.k1"] = 2
    assert line["Q"].k1 == 2
    for name in ("B.K1", "B.ANGLE", "Q.DX"):
        with pytest.raises(sl.NotFoundError, match="is no knob here"):
            line.vars[name] = 0.1


ALTERED = """\
F: KQUAD,L=0.3,K1={f},FSE=0.01,DX={dx}
F1: F
F2: F1,DX=3e-4
G: KQUAD,L=0.3,K1={g},FSE=0.02,EDGE1_EFFECTS=1,I1P=1e-4
G1: G,K1=-1
C: EHKICK,L=0.1,KICK={kick},CALIBRATION=2
D: DRIF,L=2
L: LINE=(F1,D,G,C,D,F2,D,G1,D)
"""


@pytest.mark.parametrize(
    ("setting", "edit"),
    [
        ("F.K1=1.1", {"f": 1.1}),
        ("f.DX=1e-4", {"dx": 1e-4}),
        ("G.K1=*=1.25", {"g": -1.25}),
        ("C.KICK=1e-4", {"kick": 1e-4}),
    ],
)
def test_set_gives_what_the_same_edit_of_the_file_does(setting, edit, command, tmp_path):
    values = {"f": 1, "dx": 0, "g": -1, "kick": 0}
    (tmp_path / "old.lte").write_text(ALTERED.format(**values))
    (tmp_path / "new.lte").write_text(ALTERED.format(**values | edit))
    old, altered, new = (
        command("twiss", *words, "--p0c", "1e9", "--init", "betx=3", "bety=4", "--json")
        for words in (["old.lte"], ["old.lte", "--set", setting], ["new.lte"])
    )
    assert json.loads(altered)["end"] == json.loads(new)["end"] != json.loads(old)["end"]


@pytest.mark.parametrize(
    ("setting", "words"),
    [("F.N_SLICES=1.5", "whole number"), ("F.K1=/=0", "finite"), ("U.L=1", "no element")],
)
def test_set_refuses_what_a_file_could_not_hold(setting, words, command, tmp_path):
    (tmp_path / "a.lte").write_text("F: KQUAD,L=1,K1=1\nU: DRIF,L=2\nL: LINE=(F)\n")
    assert words in command("info", "a.lte", "--set", setting, status=1)


def test_the_commands_match_and_save_a_family(command, tmp_path):
    (tmp_path / "ring.lte").write_text(
        "F: QUAD,L=0.3,K1=1\nF1: F\nF2: F\nG: QUAD,L=0.3,K1=-1\nG1: G\nG2: G\n"
        "D: DRIF,L=2\nL: LINE=(F1,D,G1,D,F2,D,G2,D)\n"
    )
    words = ["ring.lte", "--p0c", "1e9"]
    targets = ["--target", "qx=0.3", "--target", "qy=0.2"]
    output = command(
        "match", *words, "--vary", "F.K1", "--vary", "G.K1", *targets, "-o", "new.json", "--json"
    )
    knobs = json.loads(output)["knobs"]
    settings = [f"--set={name}={value!r}" for name, value in knobs.items()]
    twiss = json.loads(command("twiss", *words, *settings, "--json"))
    np.testing.assert_allclose([twiss["qx"], twiss["qy"]], [0.3, 0.2], atol=1e-6)
    saved = sl.Elements.load("new.json")
    assert saved["F1"].k1 == saved["F2"].k1 == knobs["F.K1"]
    saved.vars["G.K1"] = -0.9
    assert saved["G1"].k1 == saved["G2"].k1 == -0.9
