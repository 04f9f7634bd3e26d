"""A format that we do not read is named, with a way to convert it."""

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
