"""Kick maps and their files, against pyAT and the wiggler that they stand for."""

import gzip
import re

import numpy as np
import pytest

import sixlane as sl
from support import COORDINATES

ENERGY = 3e9
REFERENCE = sl.Reference(np.sqrt(ENERGY**2 - sl.ELECTRON_MASS**2), sl.ELECTRON_MASS, -1)
RIGIDITY = REFERENCE.p0c / 299792458
X = np.array([-0.02, -0.004, -0.001, 0, 0.002, 0.003, 0.015])
Y = np.linspace(0.005, -0.005, 5)
KICKS = np.random.default_rng(1).normal(0, 1e-3, (4, len(Y), len(X)))
SIZES = np.array([[0.02, 1e-3, 0.0055, 1e-3, 1e-3, 3e-2]]).T
START = SIZES * np.random.default_rng(2).uniform(-1, 1, (6, 100))


def text_of(blocks=2, x=X, y=Y, kicks=KICKS):
    lines = ["# A device", "# Length [m]", "1.5", "# Points", str(len(x)), str(len(y))]
    for block in kicks[:blocks]:
        lines += ["# Kicks", "START", " ".join(map(str, x))]
        lines += [" ".join(map(str, [at, *row])) for at, row in zip(y, block, strict=True)]
    return "\n".join(lines) + "\n"


def line_from(path, text, **attributes):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    line = sl.Elements(reference=REFERENCE)
    line.speed_of_light = True
    table = line.load_kick_map(path, "t")
    line.append(sl.KickMap(table="t", length=table.length, rigidity=RIGIDITY, **attributes), "id")
    return line


def track(line, start=START):
    """Return the coordinates, with NaN for the particles that left the table."""
    beam = sl.Particles(REFERENCE, **dict(zip(COORDINATES, start, strict=True)))
    sl.TrackJob(line, beam).track(progress=False)
    assert set(beam.state) <= {sl.State.ALIVE, sl.State.OUTSIDE_MAP}
    return np.where(beam.state > 0, [beam.read(name) for name in COORDINATES], np.nan)


@pytest.mark.parametrize(("blocks", "slices"), [(2, 1), (2, 10), (4, 7)])
def test_a_file_tracks_and_loses_as_in_pyat(blocks, slices, tmp_path):
    at = pytest.importorskip("at")
    found = track(line_from(tmp_path / "id.txt", text_of(blocks), num_slices=slices))
    theirs = at.InsertionDeviceKickMap("id", slices, str(tmp_path / "id.txt"), ENERGY / 1e9)
    swap, signs = [0, 1, 2, 3, 5, 4], np.array([[1, 1, 1, 1, -1, 1]]).T
    expected = np.asfortranarray((signs * START)[swap])
    at.Lattice([theirs], energy=ENERGY, periodicity=1).track(expected, in_place=True)
    expected = np.where(np.isfinite(expected).all(axis=0), signs * expected[swap], np.nan)
    assert 10 < np.isnan(expected[0]).sum() < 50
    np.testing.assert_allclose(found / SIZES, expected / SIZES, rtol=0, atol=1e-12)


def test_the_map_of_a_sinusoid_tracks_as_the_wiggler_does(tmp_path):
    k, x, y = 2 * np.pi / 0.05, np.array([-0.1, 0.1]), np.linspace(-0.008, 0.008, 1601)
    ykick = np.outer(-1.5 * 1.8**2 / (4 * k) * np.sinh(2 * k * y), [1, 1])
    text = text_of(2, x, y, [0 * ykick, ykick / 4])
    # A kick map is for particles that have no slope in the plane of the wiggles.
    start = 0.5 * START * np.array([[1, 0, 1, 1, 1, 1]]).T
    found = track(line_from(tmp_path / "id.txt", text, field_factor=2), start)
    wiggler = sl.Wiggler(length=1.5, period=0.05, peak_field=1.8, rigidity=RIGIDITY)
    expected = track(sl.Elements([wiggler], REFERENCE), start)
    assert abs(expected[3] - start[3]).max() > 5e-5
    # It has no term either for the small shift in x that a vertical slope gives.
    np.testing.assert_allclose(found[1:4], expected[1:4], rtol=0, atol=5e-9)


def test_it_follows_shifts_and_changes_to_its_table(tmp_path):
    line = line_from(tmp_path / "id.txt", text_of(4))
    shift = np.array([[1e-3, 0, 0, 0, 0, 0]]).T
    expected = track(line, START - shift) + shift
    line["id"].shift_x = 1e-3
    np.testing.assert_allclose(track(line), expected, rtol=0, atol=1e-16)

    beam = sl.Particles(REFERENCE, x=[1e-3])
    job = sl.TrackJob(line, beam)
    job.track(progress=False)
    kicked = beam.read("px")[0]
    line["t"].xkick = line["t"].xkick1 = np.zeros(X.size * Y.size)
    job.track(progress=False)
    assert beam.read("px")[0] == kicked != 0


def test_a_saved_line_gives_the_same_bits(tmp_path):
    line = line_from(tmp_path / "id.txt", text_of(4), rot_s_rad=0.01)
    line.save(tmp_path / "line.json")
    again = sl.Elements.load(tmp_path / "line.json")
    np.testing.assert_array_equal(track(again), track(line))


@pytest.mark.parametrize("suffix", ["json", "sxl"])
@pytest.mark.parametrize(("given", "length"), [({}, 1.5), ({"length": 0}, 0), ({"length": 2}, 2)])
def test_its_length_is_the_tables_unless_given(given, length, suffix, tmp_path):
    expected = line_from(tmp_path / "id.txt", text_of())
    expected["id"].length = length
    line = sl.Elements(reference=REFERENCE)
    line.speed_of_light = True
    line.load_kick_map(tmp_path / "id.txt", "t")
    line.append(sl.KickMap(table="t", rigidity=RIGIDITY, **given), "id")
    line.save(tmp_path / f"line.{suffix}")
    for each in (line, sl.Elements.load(tmp_path / f"line.{suffix}")):
        assert each["id"].length == each.summarize().length == length
        np.testing.assert_array_equal(track(each), track(expected))


def test_an_sdds_file_is_named_as_such(tmp_path):
    with pytest.raises(sl.FormatError, match=r"SDDS file.*UKICKMAP"):
        line_from(tmp_path / "id.sdds", "SDDS1\n&column name=x, type=double &end\n")


def test_one_that_is_off_is_a_drift():
    found = track(sl.Elements([sl.KickMap(length=2, field_factor=0)], REFERENCE))
    np.testing.assert_array_equal(
        found, track(sl.Elements([sl.Drift(length=2, model="expanded")], REFERENCE))
    )


@pytest.mark.parametrize(
    ("name", "attribute", "value", "message"),
    [
        ("id", "rigidity", 0, "rigidity is not set"),
        ("id", "table", "id", "does not name a KickMapTable"),
        ("t", "x", X[::-1], "x must increase"),
        ("t", "y", [0], "y needs at least 2"),
        ("t", "ykick1", [1, 2], "ykick1 has 2 entries, but x and y give 35"),
    ],
)
def test_a_wrong_kick_map_is_refused(name, attribute, value, message, tmp_path):
    line = line_from(tmp_path / "id.txt", text_of())
    setattr(line[name], attribute, value)
    with pytest.raises(sl.Error, match=message):
        track(line)


CLEAN = text_of()


def from_spreadsheet(separator, mark="."):
    rows = [[line] if "#" in line else line.split() for line in CLEAN.splitlines()]
    rows[0] = ['"# A device, or two; ""new"""']
    rows = [["", *row] if len(row) == len(X) else row for row in rows]
    quote = '"' if mark == separator else ""
    rows = [[quote + c.replace(".", mark) + quote if "." in c else c for c in row] for row in rows]
    return "".join(separator.join([*row, *[""] * 9][:9]) + "\r\n" for row in rows)


VARIANTS = {
    "commas": from_spreadsheet(","),
    "commas and quoted decimal commas": from_spreadsheet(",", ","),
    "semicolons": from_spreadsheet(";"),
    "semicolons and decimal commas": from_spreadsheet(";", ","),
    "quoted comment": from_spreadsheet("\t"),
    **{
        unit: CLEAN.replace("# Kicks", f"# Kicks at 1.8 T, gap 5 mm {unit}")
        for unit in ("[T2m2]", "(T^2 m^2)", "in T\xb2\xb7m\xb2", "[(T m)^2]", "[Tesla**2*meter**2]")
    },
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Macintosh": CLEAN.replace("\n", "\r"),
    "tabs and empty lines": CLEAN.replace(" ", "\t").replace("\n", "\t\n\n"),
    "no last line break": CLEAN.strip(),
    "typed": CLEAN.replace("START", " Start #kicks").replace("# ", "#"),
    "decimal commas": CLEAN.replace(".", ","),
    "Fortran": CLEAN.replace("\n1.5\n", "\n0.15D+01\n"),
    "reversed axes": text_of(2, X[::-1], Y[::-1], KICKS[:, ::-1, ::-1]),
    "squared field": "# Integrated Squared Field [T2m]".join(text_of(3).rsplit("# Kicks", 1)),
    "gzipped": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_table(variant, tmp_path):
    table = line_from(tmp_path / "id.txt", VARIANTS[variant])["t"]
    kicks = {"xkick": KICKS[0, ::-1].ravel().tolist(), "ykick": KICKS[1, ::-1].ravel().tolist()}
    assert table.to_dict() == {"x": X.tolist(), "y": Y[::-1].tolist(), "length": 1.5, **kicks}


def test_a_complete_last_number_needs_no_line_break(tmp_path):
    assert line_from(tmp_path / "id.txt", ROUNDED)["t"].ykick[-1] == 4e-3


def with_line(number, text):
    lines = CLEAN.splitlines()
    lines[number - 1] = text
    return "\n".join(lines)


ROUNDED = CLEAN.rsplit("START", 1)[0] + "START\n" + " ".join(map(str, X))
ROUNDED += "".join(f"\n{y}" + " 4.00000e-03" * len(X) for y in Y)
UNITS = ("T2mm2", "T^2 mm^2", "kG2 m2", "G2cm2", "mT2 m2", "T m", "1e-6 T2m2", "T2m2/GeV2")
FAULTS = [
    *((with_line(7, f"# Kick [{u}]"), 8, f"in '{re.escape(u)}', but") for u in UNITS),
    (with_line(7, "# Kick in T2mm2\n# ----"), 9, "said to be in 'T2mm2'"),
    (text_of(4).replace("# Kicks", "# [T2m2]"), 24, "block 3 .* must be in T m"),
    *((ROUNDED[:-cut], 22, f"cut short.*'{ROUNDED[-11:-cut]}'") for cut in (1, 4, 7, 10)),
    (from_spreadsheet(",").replace(f",{KICKS[0, 0, 2]}", ","), 10, "the row has 7 entries"),
    (with_line(2, "# Length (cm)"), 3, "said to be in cm"),
    ("", 1, "ends before the length"),
    (with_line(3, "long"), 3, "the length is 'long'"),
    (with_line(2, "# Length [mm]"), 3, "must be in m"),
    (with_line(5, "7 5"), 5, "must stand alone"),
    (with_line(5, "7.5"), 5, "whole number"),
    (with_line(5, "8"), 9, "has 7 entries, but there are 8 horizontal points"),
    (with_line(6, "6"), 16, "block 1 ends after 5 rows"),
    (with_line(6, "4"), 14, "START must follow the last of the vertical points"),
    (with_line(7, "# Horizontal Kick [micro-rad]"), 7, "in T.2 m.2"),
    (with_line(7, "# Vertical Kick [T2m2]"), 7, "must hold the horizontal kicks"),
    (with_line(9, "1 2 3 3 4 5 6"), 9, "x must rise or fall"),
    (with_line(11, "0.0025 1 2"), 11, "has 3 entries, but must have y and 7 values"),
    (with_line(11, "0.0025 1 2 3 nan 5 6 7"), 11, "'nan', which is not a finite number"),
    (with_line(17, "1 2 3 4 5 6 7"), 16, "block 2 has other values of x"),
    (text_of(1), 14, "ends after 1 of its blocks"),
    (text_of(3), 30, "ends after 3 of its blocks"),
    (text_of(4) + "START", 39, "block after the four"),
]


@pytest.mark.parametrize(("text", "number", "cause"), FAULTS, ids=[each[2] for each in FAULTS])
def test_a_broken_file_is_refused_with_its_line_and_cause(text, number, cause, tmp_path):
    with pytest.raises(sl.FormatError, match=rf"id\.txt: line {number}\b.*{cause}"):
        line_from(tmp_path / "id.txt", text)
