"""A format that we do not read is named, with a way to convert it."""

import json
import re

import pytest

import sixlane as sl

MAD8 = "QF: QUADRUPOLE, L=0.5, &\n  K1=0.3\nD: DRIFT, L=2\nRING: LINE=(QF,D)\n"
TRACY = (
    "define lattice;\nenergy = 3;\nD: drift, l=2;\n"
    "B: bending, l=1, t=5, t1=0, t2=0, k=0, n=4, method=4;\ncell: D, B;\nend;\n"
)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("ring.bmad", "q: quadrupole, l = 1", "Bmad.*write madx"),
        ("ring.lat", "parameter[p0c] = 1e9\nq: quadrupole, l = 1\nr: line = (q)", "Bmad"),
        ("fort.2", "SINGLE ELEMENTS-----\n", "SixTrack.*MAD-X"),
        ("geometry", "SINGLE ELEMENTS-----\ndrift_0 0 0.0\n", "SixTrack"),
        ("ring.sad", "MOMENTUM = 7 GEV;", "SAD.*sad2xs"),
        ("ring.txt", " DRIFT  L1 =(L=1.5)\n;\n", "SAD"),
        ("ring.opa", "energy = 2.4;", "OPA.*export"),
        ("ring.lat", TRACY, "Tracy.*load_tracy"),
        ("ring.lat", "d: Drift, L=1;\nc: d;\nCELL: c, symmetry=1;\nend;\n", "Tracy"),
        ("ring.lte.gz", "", "compressed.*gunzip"),
        ("ring.mad", MAD8, "MAD8.*load_mad8"),
        ("run.ele", "&run_setup lattice=a.lte &end", r"command file of elegant.*\.lte.*--p0c"),
        ("run", "&run_setup\n lattice=a.lte\n&end", "command file of elegant"),
        ("twiss.out", '@ NAME             %05s "TWISS"\n', "TFS table.*MAD-X files"),
        ("ring.twi", "SDDS1\n", "SDDS table"),
    ],
)
def test_the_format_is_named(name, text, words, command, tmp_path):
    (tmp_path / name).write_text(text)
    message = command("info", name, status=1)
    assert name in message
    assert re.search(words, message)


def test_the_advice_for_mad8_and_tracy_works(workspace, tmp_path):
    at = pytest.importorskip("at")
    (tmp_path / "ring.mad8").write_text(MAD8)
    at.load_mad8("ring.mad8", use="RING", energy=3e9).save("mad8.mat")
    assert sl.from_pyat("mad8.mat", periods=1)["QF"].length == 0.5
    (tmp_path / "ring.lat").write_text(TRACY)
    at.load_tracy("ring.lat", harmonic_number=100).save("tracy.mat")
    assert [each.length for each in sl.from_pyat("tracy.mat", periods=1)] == [2, 1]


def test_a_folder_of_other_lattices_lists_them(command, tmp_path):
    (tmp_path / "a.lte").write_text("D: DRIF,L=1\nL: LINE=(D)\n")
    assert "name one of a.lte" in command("info", ".", status=1)


@pytest.mark.parametrize(
    ("element", "words"),
    [('KQUAD,K1="2*0.5"', "is in RPN"), ("KSBEND,L=1,ANGLE=0.1", r"not supported:\s+KSBEND")],
)
def test_what_elegant_has_and_we_lack_is_named(element, words, command, tmp_path):
    (tmp_path / "a.lte").write_text(f"E: {element}\nL: LINE=(E)\n")
    assert re.search(words, command("info", "a.lte", status=1))


@pytest.mark.parametrize("anomaly", [0.0, 0.00115965])
def test_info_says_that_spin_is_left_out(anomaly, command, tmp_path):
    particle = {"p0c": [1e9], "mass0": 511e3, "q0": 1, "anomalous_magnetic_moment": [anomaly]}
    line = {"elements": {}, "element_names": [], "particle_ref": particle}
    (tmp_path / "a.json").write_text(json.dumps(line))
    assert ("spin" in command("info", "a.json")) == bool(anomaly)
