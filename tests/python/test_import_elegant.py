"""Reading elegant's files: their syntax, their faults and their limits."""

import math
import re
import struct
import sys

import numpy as np
import pytest

import sixlane as sl
from elegant_oracle import load, page_of, run_elegant, write_kick_map
from sixlane.importers.elegant._sdds import read_page
from support import ROOT, output_of, run

CLEAN = """\
% 0.25 sto half
D: DRIF,L="half 2 *"
"Q:f": KQUAD,L=0.3,K1=1.2,N_SLICES=2
B: CSBEND,L=1,ANGLE=0.1,E1=0.05
ARC: LINE=(D,"Q:f",B)
RING: LINE=(ARC,2*D,-ARC)
USE,RING
"""


def content_of(line):
    return [(each.name, repr(each)) for each in line]


def names_in(line):
    return " ".join(each.name for each in line)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", ' ! a "remark, 5 \xb5m &\n\n').encode("latin-1"),
        lambda text: text.replace("\n", ";\n").encode(),
        lambda text: text.replace(",", " ,\t").replace("=", " = ").rstrip().encode(),
        lambda text: text.replace(",L", ", & ! more\n! still\n  L").encode(),
        lambda text: text.replace("ARC)", "A&\nRC)").replace("f 2", "f &\n2").encode(),
        lambda text: text.lower().replace('"q:f"', '"Q:f"').encode(),
        lambda text: text.replace("DRIF", "DRIFT").replace("CSBEND", "CSB").encode(),
        lambda text: text.replace("N_SLICES", "NSLICES").replace("ANGLE", "ANG").encode(),
        lambda text: text.replace("B: C", "A: C").replace("ARC:", "B: A,GROUP=x\nARC:").encode(),
        lambda text: f"TITLE\nA ring: of ours\n{text}RETURN\nanything".encode(),
        lambda text: text.replace("USE,RING", "").replace("2*D", "1*(D,,D,)").encode(),
        lambda text: text.replace("2*D", "2 \x1f*D").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_is_typed(rewrite, tmp_path):
    (tmp_path / "typed.lte").write_bytes(rewrite(CLEAN))
    typed = sl.from_elegant(tmp_path / "typed.lte", p0c=1e9)
    assert content_of(typed) == content_of(load(tmp_path, CLEAN))
    assert typed["D"].length == 0.5


def test_reflection_reverses_the_order_and_swaps_the_edges(tmp_path):
    line = load(tmp_path, CLEAN)
    assert names_in(line) == "D Q:f B D D B:2 Q:f D"
    assert (line["B"].edge_entry_angle, line["B"].edge_exit_angle) == (0.05, 0)
    assert (line["B:2"].edge_entry_angle, line["B:2"].edge_exit_angle) == (0, 0.05)
    nested = "A: MARK\nB: MARK\nC: MARK\nX: LINE=(A,-2*(B,C))\nY: LINE=(-X,0*X,X)"
    assert names_in(load(tmp_path, nested)) == "B C B C A A C B C B"


def test_the_line_is_the_one_asked_for_or_in_use(tmp_path):
    assert len(load(tmp_path, CLEAN, sequence="arc")) == 3
    assert len(load(tmp_path, CLEAN.replace("USE,RING", 'USE,"ARC"'))) == 3
    with pytest.raises(sl.NotFoundError, match="ARC, RING"):
        load(tmp_path, CLEAN, sequence="booster")
    with pytest.raises(sl.ArgumentError, match=r"--sequence.*RING, OTHER"):
        load(tmp_path, CLEAN.replace("USE,RING", "OTHER: LINE=(D)"))


def test_the_momentum_is_asked_for(command, tmp_path):
    (tmp_path / "ring.lte").write_text(CLEAN)
    assert not sl.from_elegant("ring.lte").has_reference
    assert "p_central_mev" in command("twiss", "ring.lte", status=1)
    (tmp_path / "ring.lte").write_text("C: RFCA,VOLT=1e6\nL: LINE=(C)")
    with pytest.raises(sl.ArgumentError, match=r"line 1: C needs the reference momentum, .*p0c"):
        sl.from_elegant("ring.lte")


def test_a_momentum_in_mev_is_refused(command, tmp_path):
    (tmp_path / "ring.lte").write_text(CLEAN)
    assert "is eV, so 450 MeV is 450e6" in command("twiss", "ring.lte", "--p0c", 450, status=1)
    for slip in (sl.Reference(45600, sl.ELECTRON_MASS, -1), sl.Reference(7000, sl.PROTON_MASS, 1)):
        with pytest.raises(sl.ArgumentError, match="far below the particle's mass"):
            sl.from_elegant("ring.lte", reference=slip)
    for slow in (sl.Reference(3e5, sl.ELECTRON_MASS, -1), sl.Reference(1e7, sl.PROTON_MASS, 1)):
        assert sl.from_elegant("ring.lte", reference=slow).reference == slow


@pytest.mark.parametrize("piece", [" ", ",", ":", "1", "a", '\\"', "=1", '"'])
def test_a_long_run_of_one_piece_is_refused(piece, tmp_path):
    """A pattern that backtracks would take hours over these."""
    long = piece * 50_000
    starts = "#", "#include", "USE", "%", "A", "A: DRIF,L=", "A: DRIF,L=1", "A: LINE", "A: LINE=(2"
    for start in starts:
        (tmp_path / "long.lte").write_text(f'{start}{long}"a"b\n')
        with pytest.raises(sl.FormatError):
            sl.from_elegant(tmp_path / "long.lte", p0c=1e9)
    header = "SDDS1\n&column name=x, type=double &end\n&data mode=ascii &end\n1\n"
    for text in (f'{header}"{long}x', f'SDDS1\n&column name="{long[:9000]} &end'):
        with pytest.raises(sl.FormatError):
            read_page(tmp_path, text.encode())


def test_a_saved_lattice_is_known_by_its_content(command, tmp_path):
    (tmp_path / "ring.new").write_text(CLEAN)
    assert "8 elements" in command("convert", "ring.new", "-o", "ring.json")


def test_includes_are_found_beside_the_file_and_are_kept_safe(command, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.lte").write_text("#include: b.lte\nUSE,X\nnot read")
    (tmp_path / "parts/b.lte").write_text("% 3 sto long\nD: DRIF,L=long")
    assert load(tmp_path, '#INCLUDE: "parts/a.lte"\nL: LINE=(D)')["D"].length == 3
    assert "parts/b.lte" in command("convert", "ours.lte", "-o", "parts/b.lte", status=1)
    (tmp_path / "parts/b.lte").write_text("\n#include: ../ours.lte")
    with pytest.raises(sl.FormatError, match=r"b\.lte, line 2: .*includes itself"):
        sl.from_elegant("ours.lte")


EXPRESSIONS = {
    "1 2 - 4 /": -0.25,
    "2 3 pow sqr sqrt": 8,
    "1 2 atan2": math.atan2(2, 1),
    "1 2 swap /": 2,
    "pi 6 / sin = *": 0.25,
    "7.9 int 1 exp ln + 5 pop": 8,
    "3 sto three three *": 9,
}


def test_expressions_have_elegants_values(tmp_path):
    rows = "".join(f'D{i}: DRIF,L="{text}"\n' for i, text in enumerate(EXPRESSIONS))
    members = ",".join(f"D{i}" for i in range(len(EXPRESSIONS)))
    line = load(tmp_path, f"{rows}L: LINE=({members})")
    assert [each.length for each in line] == pytest.approx(list(EXPRESSIONS.values()), rel=1e-15)
    printed = run_elegant(tmp_path, ["run_setup lattice=ours.lte, p_central=1e3"])
    theirs = [float(value) for value in re.findall(r"computed value for .* is (\S+)", printed)]
    assert theirs == pytest.approx(list(EXPRESSIONS.values()), rel=1e-15)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Q: QUADD2X,K9=1", "line 2: 'K9' is no parameter of QUAD"),
        ("Q: QUAD,L=1,&\nD=1", "line 3: 'D' may stand for DX, DY, DZ"),
        ("Q: MAGNET", "line 2: 'MAGNET' is no type of element"),
        ("Q: QUAD,L=1/2", "line 2: L is '1/2', which is no number"),
        ("Q: QUAD,L=1.0D-3", "line 2: L is '1.0D-3', which is no number"),
        ("Q: QUAD,L=0,4", "line 2: '0,4' has a decimal comma"),
        ("Q: QUAD,L=1,&\nK1=-1,5e-2,DX=0", "line 3: '-1,5e-2' has a decimal comma"),
        ('Q: QUAD,L="0,4 2 /"', "line 2: in .* '0,4' has a decimal comma"),
        ("Q: QUAD,L=1,K1", "line 2: expected =, but found the end"),
        ("Q: KQUAD, l=0.05 k1=0.3", "line 2: a comma is missing before 'k1'"),
        ('Q: KQUAD,L="1"K1=0.3', "line 2: a comma is missing before 'K1'"),
        ("Q: KQUAD L=1", "line 2: a comma is missing before 'L'"),
        ("Q: KQUAD,L=1 &\n K1=2", "line 2: a comma is missing in '1K1=2'"),
        ("W: WATCH,MODE=centroid &\n INTERVAL=2", "line 2: a comma is missing in"),
        ("X: LINE=(D D)", "line 2: expected a comma or \\)"),
        ('#include: ""', "line 2: a line that begins with # must be"),
        ("Q: QUAD,L=", "line 2: expected a value"),
        ("Q: QUAD,L=1,\nK1=2", "line 3: expected a colon, but found '=2'; .* only after &"),
        ('Q: QUAD,L="1 + 2"', "line 2: in '1 \\+ 2', '\\+' lacks an operand"),
        ('Q: QUAD,L="1 2"', "line 2: '1 2' leaves 2 numbers"),
        ('Q: QUAD,L="1 0 /"', "line 2: .* gives no finite number"),
        ("Q: QUAD,L=1e999", "line 2: .* gives no finite number"),
        ('Q: QUAD,L="lq"', "line 2: in 'lq', 'lq' is neither a stored variable"),
        ('% "touch ran" @', "line 2: .* is neither a stored variable nor an arithmetic function"),
        ("% 1 sto", "line 2: .* sto lacks a name"),
        ("Q: KQUAD,N_SLICES=2.5", "line 2: N_SLICES is 2.5, but must be a whole number"),
        ('"Q: QUAD', "line 2: a quotation mark has no partner"),
        ("D: DRIF", "line 2: D is defined already, at .*line 1"),
        ("X: LINE=(D,&\nQ)", "line 3: 'Q' is not defined above"),
        ("X: LINE=(X)", "line 2: 'X' is not defined above"),
        ("X: LINE=(D,(D)", "line 2: expected a comma or \\)"),
        ("X: LINE=(D,&", "line 2: it ends in &"),
        ("X: LINE=(D)\nUSE,Y", "line 3: USE names 'Y'"),
        ("X: LINE=(0*D)", "line 2: the line has no elements"),
        ("X: LINE=(9999*(9999*(9999*D)))", "line 2: the line has more than 10,000,000"),
        ("X: LINE=" + "(" * 5000 + "D" + ")" * 5000, "line 2: the lines are nested more than 100"),
        (
            "".join(f"D{'X' * (n + 1)}: LINE=(D{'X' * n})\n" for n in range(200)),
            "line 102: .* nested",
        ),
        ("B: SBEN,ANGLE=1\nX: LINE=(B)", "line 2: B: it has an ANGLE, but no length"),
        ("Q: KQUAD,L=1,N_SLICES=1e9\nX: LINE=(Q)", "line 2: element 'Q' .*num_multipole_kicks"),
        ("Q: QUAD\0", "line 2: it holds binary data"),
        ("", "it defines no LINE"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_reported_with_its_line(text, message, tmp_path):
    (tmp_path / "broken.lte").write_text(f"D: DRIF,L=1\n{text}\n")
    with pytest.raises(sl.FormatError, match=rf"broken\.lte[,:] {message}"):
        sl.from_elegant(tmp_path / "broken.lte", p0c=1e9)


@pytest.mark.parametrize("members", ["A,B", "A,B,N", "2*A"])
def test_lengths_whose_sum_overflows_are_reported(members, tmp_path):
    text = f"A: DRIF,L=1e308\nB: A\nN: DRIF,L=-1e308\nL: LINE=({members})"
    with pytest.raises(sl.FormatError, match=r"ours\.lte, line 1: A: its length is 1e\+308 m"):
        load(tmp_path, text)


def test_all_that_acts_and_is_not_imported_is_named(tmp_path):
    text = (
        "Q: KQUAD,L=1,K1=1,RADIAL=1\nB: NIBEND,L=1,ANGLE=0.1\nM: MALIGN,DZ=1e-3,END_PID=3\n"
        "C: CHARGE,TOTAL=1e-9\nW: WAKE\nR: RECIRC\nL: LINE=(Q,B,M,C,W,R)"
    )
    with pytest.raises(sl.UnsupportedError) as refusal:
        load(tmp_path, text)
    for part in ("KQUAD with RADIAL: Q", "NIBEND: B", "END_PID", "WAKE with a CHARGE", "RECIRC"):
        assert part in str(refusal.value)
    assert "ours.lte, line 2" in str(refusal.value)


def test_what_is_switched_off_is_not_refused(tmp_path):
    text = (
        "Q: KQUAD,L=1,RADIAL=1\nB: BUMPER,L=2,WAVEFORM=none\nM: MALIGN,ON_PASS=0\nR: RECIRC\n"
        "C: CHARGE,TOTAL=1e-9\nW: WAKE,FACTOR=0\nD: CSRDRIFT,L=3,CSR=0\nS: SCRIPT\n"
        "U: UKICKMAP,L=4,FIELD_FACTOR=0,INPUT_FILE=none\nF: RFCA,Q=1e4\nL: LINE=(M,R,Q,B,C,W,D,U,F)"
    )
    assert load(tmp_path, text).describe().s[-1] == 10


@pytest.mark.parametrize(
    "text",
    [
        "TWPL,L=1,STATIC_VOLTAGE=1e3",
        "BGGEXP,L=1,STR=0,BY=0.1",
        "BMXYZ,L=1",
        "CENTER,X=0,XP=0,Y=0,YP=0,T=1",
        "SAMPLE,INT=2",
        "HKPOLY,E200=1",
        "PFILTER,LOWERFRACTION=0.1",
        "MAGNIFY,MS=2",
        "CLEAN,MODE=absvalue,XPLIMIT=1e-3",
        "TAPERAPC,L=1,RSTART=0.1,REND=0.1,STICKY=1",
        "RFCA,L=1,VOLT=1e6,BODY_FOCUS_MODEL=SRS,N_KICKS=10",
    ],
)
def test_what_only_seems_switched_off_or_known_is_refused(text, tmp_path):
    with pytest.raises(sl.UnsupportedError, match=text.split(",")[0]):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("R1: 1 0 0 0 0 0", "line 1: expected C: and 6 numbers, but found no more rows"),
        ("C: 0 0 0 0 0 0\n\nR1: 1 0 0 0 0", "line 3: expected R1: and 6 numbers"),
        ("title\nC: 0 0 0 0 nan 0", "line 2: 'nan' is no finite number"),
    ],
)
def test_a_broken_matrix_is_reported(rows, message, tmp_path):
    (tmp_path / "matrix.txt").write_text(rows)
    with pytest.raises(sl.FormatError, match=rf"matrix\.txt, {message}"):
        load(tmp_path, 'MATR,FILENAME="matrix.txt"')


def test_a_fringe_that_we_replace_is_named(tmp_path):
    with pytest.warns(UserWarning, match="EDGE1_EFFECTS .*Hwang.*: E"):
        load(tmp_path, "CSBEND,L=1,ANGLE=0.1,HGAP=0.01,EDGE1_EFFECTS=4")


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("by_column", [False, True])
def test_a_binary_table_is_read(order, by_column, tmp_path):
    header = (
        f"SDDS3\n!# {'big' if order == '>' else 'little'}-endian\n"
        "&parameter name=who, type=string &end\n&parameter name=r,\n type=float &end\n"
        "&column name=n, type=short &end\n&column name=x, type=double &end\n"
        f"&data mode=binary, column_major_order={int(by_column)} &end\n"
    )
    rows = ("hhdd", 1, 2, 0.5, 1.5) if by_column else ("hdhd", 1, 0.5, 2, 1.5)
    content = header.encode() + struct.pack(f"{order}ii2sf{rows[0]}", 2, 2, b"me", 0.25, *rows[1:])
    page = read_page(tmp_path, content)
    assert page.parameters["r"] == 0.25
    np.testing.assert_array_equal([page.column("n"), page.column("x")], [[1, 2], [0.5, 1.5]])
    with pytest.raises(sl.FormatError, match="cut short"):
        read_page(tmp_path, content[:-1])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: rows[:-3], "line 67: the file ends before row 61 of 63"),
        (lambda rows: [*rows[:9], "0 0 nan 0", *rows[10:]], "line 10: 'nan' is no finite number"),
        (lambda rows: [*rows[:9], "0 0 0", *rows[10:]], "line 10: the row has 3 values"),
        (lambda rows: [*rows[:19], "0 0 0 0", *rows[20:]], "row 13 is off the grid"),
        (lambda rows: [row.replace("ypF", "zF") for row in rows], "it has no column .* ypFactor"),
        (lambda rows: [row.replace('"m"', "mm") for row in rows], "x has the unit 'mm'"),
        (lambda rows: rows[1:], "line 1: an SDDS file must begin with SDDS1"),
    ],
)
def test_a_broken_kick_map_is_reported(damage, message, tmp_path):
    write_kick_map(path := tmp_path / "map.sdds")
    assert len(page_of(path).column("x")) == 63
    path.write_text("\n".join(damage(path.read_text().splitlines())))
    with pytest.raises(sl.FormatError, match=rf"map\.sdds[,:] {message}"):
        load(tmp_path, 'UKICKMAP,L=1,INPUT_FILE="map.sdds"')


def test_the_fuzzers_seeds_and_first_mutations_pass(tmp_path):
    output = output_of(run(sys.executable, ROOT / "tests/fuzz/elegant.py", "0", cwd=tmp_path))
    assert output.count(" 0 findings") == 4
