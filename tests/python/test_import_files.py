"""MAD-X's files as the LATTICE of a command, and `sixlane convert`."""

import gzip
import json
import sys
from pathlib import Path

import pytest

import sixlane as sl
from support import EXAMPLE_RING, assert_same_bits, random_beam, shared_file

SEQUENCE = """
qf: quadrupole, l=0.5, k1:=kq; qd: quadrupole, l=0.5, k1:=-kq;
cell: sequence, l=10; qf, at=1; rf: rfcavity, at=3, volt=0.001, harmon=2; qd, at=6; endsequence;
"""
BEAM = "beam, particle=proton, pc=2;"
STRENGTHS = "kq = 0.4; value, kq;"


@pytest.fixture(autouse=True)
def ring_folder(workspace):
    Path("ring").mkdir()
    for name, text in {"z.seq": SEQUENCE, "m.beam": BEAM, "a.str": STRENGTHS}.items():
        Path("ring", name).write_text(text)


@pytest.fixture
def convert(command):
    pytest.importorskip("cpymad")

    def run(*arguments):
        assert command("convert", *arguments, "-o", "out.json").count("\n") == 2
        return sl.Elements.load("out.json")

    return run


def write(name, text):
    Path(name).write_text(text)
    return name


def tracked(line):
    beam = random_beam(line.reference, 8)
    sl.TrackJob(line, beam).track(3)
    return beam


def assert_is_the_ring(line):
    assert (line["qf"].k1, line["qd"].k1, line.reference.p0c) == (0.4, -0.4, 2e9)


def test_files_in_order(convert):
    stronger = write("more.txt", "kq = 0.5;")
    assert_is_the_ring(convert("ring/z.seq", stronger, "ring/m.beam", "ring/a.str"))
    assert convert("ring", stronger)["qf"].k1 == 0.5


def test_folder(convert, command):
    assert_is_the_ring(convert("ring"))
    write("ring/other.str", "kq = 0.1;")
    message = command("info", "ring", status=1)
    assert "holds more than one .str file;" in message
    assert "z.seq, m.beam, a.str, other.str" in message
    Path("ring/other.str").rename("ring/b.madx")
    message = command("info", "ring", status=1)
    assert "holds a .madx file, which" in message
    assert "z.seq, m.beam, a.str, b.madx" in message


@pytest.mark.parametrize("prefix", ["", "ring/"], ids=["own folder", "working directory"])
def test_file_that_calls_others(convert, prefix):
    calls = "".join(f'call, file="{prefix}{name}";' for name in ("z.seq", "m.beam", "a.str"))
    assert_is_the_ring(convert(write("ring/job", calls)))


@pytest.mark.parametrize("ending", ["stop;", "use, sequence=cell; exit;"])
def test_file_that_stops(convert, command, ending):
    job = write("job.madx", SEQUENCE + BEAM + STRENGTHS + ending)
    assert_is_the_ring(convert(job))
    assert "job.madx stops MAD-X" in command("info", job, "ring/a.str", status=1)


def test_errors_that_a_file_sets_are_kept(convert):
    errors = write("e.madx", "use, sequence=cell; select, flag=error, range=qd; ealign, dy=1e-3;")
    assert convert("ring", errors, "--p0c", "3e9")["qd"].shift_y == 1e-3


def test_picking_a_sequence(convert, command):
    more = write("more.seq", "stub: sequence, l=1; endsequence; pair: line=(qf, qd);")
    assert "(--sequence): cell, stub" in command("info", "ring", more, status=1)
    assert "cell, stub" in command("info", "ring", more, "--sequence", "arc", status=1)
    assert convert("ring", more, "--sequence", "STUB").summarize().length == 1
    assert len(convert("ring", more, "--sequence", "pair")) == 4
    assert_is_the_ring(convert("ring", more, write("use.madx", "use, sequence=cell;")))


def test_sequence_of_sequences_needs_no_picking(convert):
    outer = write("outer.seq", "whole: sequence, l=30; cell, at=15; endsequence;")
    assert convert("ring", outer).summarize().length == 30


def test_reference_options_stand_for_a_beam(convert, command):
    assert not convert("ring/z.seq").has_reference
    assert "--p0c" in command("bench", "ring/z.seq", status=1)
    line = convert("ring/z.seq", "--p0c", "8e9", "--mass0", "4e9", "--q0", "2")
    assert line.reference == sl.Reference(8e9, 4e9, 2)
    assert line["rf"].voltage == 500
    assert "p0c" in command("info", "ring/z.seq", "--p0c", "-1", status=1)


def test_names_stay_text(convert, command):
    odd = """Ünï "x"; print, text='y'; ! ring.seq"""
    assert_is_the_ring(convert(write(odd, SEQUENCE + BEAM + STRENGTHS)))
    name = 'cell; assign, echo="made.txt"'
    assert repr(name) in command("info", "ring", "--sequence", name, status=1)
    assert not Path("made.txt").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("q: quadrupol, l=1;", "quadrupol"),
        ('call, file="absent.seq";', "absent.seq"),
        ("s: sequence, l=2; q: quadrupole, l=3, at=1; endsequence;", "negative drift"),
        ("x = 1;", "no sequence"),
    ],
)
def test_error_of_madx_reaches_the_user(command, text, words):
    pytest.importorskip("cpymad")
    message = command("info", write("bad.madx", text), status=1)
    assert words in message
    assert "MAD-X" in message
    assert len(message.splitlines()) <= 3


@pytest.mark.parametrize("quiet", ["", "option, -echo, -warn;", "OPTION, WARN = FALSE;"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("m: marker; seqedit, sequence=cell; install, element=m, at=1, from=qq; endedit;", "qq"),
        ("kq = 0.5\nkd = 0.3;", "illegal expression"),
        ("qq, k1=0.1;", "element unknown: qq"),
    ],
)
def test_a_dropped_statement_is_an_error(command, quiet, text, words):
    pytest.importorskip("cpymad")
    write("edits.madx", quiet + text)
    message = command("info", "ring", write("job.madx", "call, file=edits.madx;"), status=1)
    assert "MAD-X drops statements" in message
    assert words in message


@pytest.mark.parametrize("called", [False, True], ids=["named", "called"])
@pytest.mark.parametrize(
    "text", ["\ufeffkq = 0.5;", "kq = 0.5", "kq = 0.5 ! The last line;\r\n! ends here."], ids=repr
)
def test_strengths_as_editors_save_them(convert, text, called):
    Path("new.str").write_bytes(text.encode())
    path = (
        write("job.madx", '! call, file="no.str";\ncall, file="new.str";') if called else "new.str"
    )
    assert convert("ring", path)["qf"].k1 == 0.5


@pytest.mark.parametrize("called", [False, True], ids=["named", "called"])
@pytest.mark.parametrize(
    ("content", "words"),
    [("kq = 0.5;".encode("utf-16"), "UTF-16"), (gzip.compress(b"kq = 0.5;", mtime=0), "gzipped")],
    ids=["UTF-16", "gzip"],
)
def test_strengths_that_madx_would_ignore_are_refused(command, content, words, called):
    pytest.importorskip("cpymad")
    Path("new.str").write_bytes(content)
    path = write("job.madx", 'call, file="new.str";') if called else "new.str"
    assert f"new.str is {words}" in command("info", "ring", path, status=1)


def test_paths_that_hold_no_lattice(command):
    assert "absent.seq" in command("info", "absent.seq", status=1)
    assert "no MAD-X files" in command("info", ".", status=1)
    assert "several files" in command("info", EXAMPLE_RING, EXAMPLE_RING, status=1)


def test_missing_package_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "cpymad.madx", None)
    assert "pip install 'sixlane[madx]'" in command("info", "ring", status=1)


def test_converted_file_gives_the_same_bits_without_xsuite(convert, monkeypatch):
    monkeypatch.setitem(sys.modules, "xtrack", None)
    assert_same_bits(tracked(convert("ring")), tracked(sl.from_madx("ring")))


def test_convert_json(command, ring):
    command("convert", EXAMPLE_RING, "-o", "out.json.gz")
    assert json.loads(gzip.decompress(Path("out.json.gz").read_bytes()))["element_names"]
    assert_same_bits(tracked(sl.Elements.load("out.json.gz")), tracked(ring))
    assert "cannot write" in command("convert", EXAMPLE_RING, "-o", "no/out.json", status=1)


def test_commands_take_a_real_machine(command, convert):
    elena = shared_file("madx/elena")
    assert convert(elena).reference.q0 == -1
    optics = [json.loads(command("twiss", each, "--json")) for each in (elena, "out.json")]
    assert optics[0] == optics[1]
    write("in.csv", "x\n0.001\n")
    assert "1 alive" in command(
        "track", elena, "--particles", "in.csv", "--turns", 9, "-o", "o.csv"
    )
