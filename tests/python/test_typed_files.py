"""Files under other locales, names that look like code, and small files that stand for much."""

import csv
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from sixlane.commands import main
from sixlane.commands._point_charges import read_points
from support import EXAMPLE_RING, output_of, run_command, run_python

NAMES = [
    "=1+1",
    "-x",
    "@a",
    "'b",
    " =c",
    'q"1,2',
    "two\nlines",
    "cr\rlf",
    "1e5",
    "*/ $\\x{$",
    "é/.",
]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


READ_AND_WRITE = """
import locale, sys
import sixlane as sl

locale.setlocale(locale.LC_ALL, sys.argv[1])
ring = sl.Elements.load("ring.json")
ring.append(sl.LimitRect(max_x=float("inf"), min_x=-0.125), "IP")
beam = sl.Particles.load("beam.csv", ring.reference)
sl.TrackJob(ring, beam, device="cpu").track(3)
for save in (ring.save, beam.save, ring.twiss().save_tfs):
    save("out")
    print(open("out", encoding="utf-8").read())
print(locale.localeconv()["decimal_point"])
"""


def test_the_locale_changes_nothing(tmp_path):
    # Turkish has a decimal comma, and its capital I is not that of i.
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/tr_TR").exists()):
        pytest.skip("there is no definition of a Turkish locale")
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr"], check=True)
    extra = '{"extra": [Infinity, -Infinity, NaN, 1.5E-3],'
    Path("ring.json").write_text(EXAMPLE_RING.read_text().replace("{", extra, 1))
    Path("beam.csv").write_text("X;PARTICLE_ID;WEIGHT;STATE\n1,5D-3;7;0,5;1\nINF;8;1;0\n")
    environment = os.environ | {"LOCPATH": str(tmp_path)}
    plain, turkish = (
        output_of(run_python(READ_AND_WRITE, name, env=environment)) for name in ("C", "tr")
    )
    assert (plain[-2], turkish[-2]) == (".", ",")
    assert turkish[:-2] == plain[:-2]
    assert "\n8,inf," in plain


def test_a_name_that_the_locale_cannot_print_is_escaped(ring):
    ring.append(sl.Marker(), "\N{GREEK SMALL LETTER BETA}*")
    ring.save("ring.json")
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert "\\u03b2*" in output_of(run_command("twiss", "ring.json", "--table", env=environment))


def test_names_stay_text_in_lattices_tables_and_plots():
    # Each limit is narrower than the last, and so takes one particle.
    line = sl.Elements(reference=sl.Reference(p0c=1e9))
    for number, name in enumerate(NAMES):
        line.append(sl.Drift(length=1))
        line.append(sl.LimitRect(max_x=0.1 - 0.005 * number), name)
    line.save("line.json")
    assert sl.Elements.load("line.json").describe().name.tolist()[1::2] == NAMES
    sl.Particles(line.reference, x=0.101 - 0.005 * np.arange(len(NAMES))).save("in.csv")
    assert main(["lossmap", "line.json", "--particles", "in.csv", "--turns", "1"]) == 0
    with Path("lossmap.csv").open(newline="", encoding="utf-8") as file:
        column = file.readline().split(",").index("name")
        written = [row[column] for row in csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)]
    assert written == [f"'{name}" for name in NAMES[:5]] + NAMES[5:]


def test_names_stay_text_in_records():
    h5py = pytest.importorskip("h5py")
    line = sl.Elements(reference=sl.Reference(p0c=1e9))
    for name in NAMES:
        line.append(sl.Monitor(), name)
    job = sl.TrackJob(line, sl.Particles(line.reference, 1), device="cpu")
    with sl.RecordStream(job, "records.h5", until=1) as stream:
        stream.track()
    with h5py.File("records.h5") as file:
        places = {name: group.attrs["place"] for name, group in file["monitors"].items()}
    escaped = [name.replace("/", "%2F").replace("@", "%40") for name in NAMES]
    assert places == {name: place for place, name in enumerate(escaped)}


def test_a_name_stays_text_in_a_kernel(opencl):
    line = sl.Elements(reference=sl.Reference(p0c=1e9))
    line.append(sl.UserElement(source="px += 0.25;"), '="\n px = 1; */ //\\')
    beam = sl.Particles(line.reference, 1)
    sl.TrackJob(line, beam, device=opencl).track(1)
    assert beam.px[0] == 0.25


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffCharge,Y,X\r\n-2,0.5,0.001\r\n",
        "Two charges, 2026\n\nx;y;charge;\n;;\n0,001;0,5;-2;\n",
        "# x\ty\tz\tcharge\n# A comment\n1.0D-3\t5d-1\t0\t-2 # another\n",
        "Charge\nx,y,charge\n1.0-003,0.5,-2\n",
        "x y charge\n1e\N{MINUS SIGN}3 0.5 \N{MINUS SIGN}2\n",
        '"x","y","charge"\n"0,001","0,5",-2\n',
    ],
)
def test_charges_may_be_typed_as_particles_are(table):
    Path("charges.csv").write_text(table, encoding="utf-8")
    assert read_points("charges.csv", "charge").tolist() == [[1e-3, 0.5, 0, -2]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Title\nx,y,q\n1,2,3\n", "line 2 is 'x,y,q'"),
        ("x,y,note\n1,2,checked\n", "line 1 is 'x,y,note'"),
        ("x,y\n#N/A,2\n", "line 2: x is '#N/A', which is not a number"),
        ("x,y\n0,1,0,2\n", "line 2: it has more values"),
        ("x;y\n0;1,234\n", "line 2: '1,234' is ambiguous"),
        ("x;y\n1.5;0\n0;0,5\n", "line 3: '0,5' has a comma, but '1.5' on line 2"),
    ],
)
def test_a_bad_table_of_points_names_its_line(table, message):
    Path("seeds.csv").write_text(table)
    with pytest.raises(sl.FormatError, match=f"seeds.csv: {message}"):
        read_points("seeds.csv")


def test_small_binary_files_cannot_stand_for_many_particles(ring):
    h5py = pytest.importorskip("h5py")
    sl.Particles(ring.reference, 1).save("constant.h5")
    shutil.copy("constant.h5", "unwritten.h5")
    with h5py.File("constant.h5", "r+") as file:
        next(iter(file["particles"].values())).attrs["numParticles"] = 10**9
    with h5py.File("unwritten.h5", "r+") as file:
        del file["sixlane/x"]
        file.create_dataset("sixlane/x", (10**9,), float)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    for name in ("constant.h5", "unwritten.h5"):
        result = run_command(
            *("track", EXAMPLE_RING, "--particles", name, "--turns", 1, "-o", "out.csv"),
            preexec_fn=cap,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        assert result.returncode == 1
        assert f"{name}: it unpacks to" in result.stderr
