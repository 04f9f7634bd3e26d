"""No command loses an input, mixes two runs, or writes one format under the name of another."""

import argparse
import gzip
import itertools
import os
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from sixlane._io import _streams
from sixlane.commands import _parser
from support import COMMAND, ENDLESS_TURNS, EXAMPLE_RING, PATIENCE, read_csv, run_command

pytestmark = pytest.mark.usefixtures("workspace")

LATTICE = "LATTICE"
STUDY = {"-o": "out.csv", "--plot": "out.png", "--checkpoint": "run"}
MATCH = ["--vary", "qf.1.knl[1]", "--target", "qx=3.281"]
# For each command: its inputs, its outputs, and what else it needs. "" stands for no flag.
FILES = {
    "info": ({"": "ring.json"}, {}, []),
    "check": ({"": "ring.json"}, {}, []),
    "bench": ({"": "ring.json"}, {}, []),
    "compare": ({"": "ring.json", "--particles": "in.csv"}, {}, []),
    "convert": ({"": "ring.json"}, {"-o": "out.json"}, []),
    "twiss": ({"": "ring.json"}, {"-o": "out.tfs", "--plot": "out.png"}, []),
    "survey": ({"": "ring.json"}, {"-o": "out.tfs", "--plot": "out.png"}, []),
    "match": ({"": "ring.json"}, {"-o": "out.json"}, MATCH),
    "map": ({"": "ring.json"}, {"--plot": "out.png"}, []),
    "track": (
        {"": "ring.json", "--particles": "in.csv"},
        {"-o": "out.csv", "--records": "out.h5", "--checkpoint": "run"},
        ["--turns", 1],
    ),
    "da": ({"": "ring.json", "--variants": "seed.json"}, STUDY, []),
    "fma": ({"": "ring.json", "--variants": "seed.json"}, STUDY, []),
    "acceptance": ({"": "ring.json", "--variants": "seed.json"}, STUDY, []),
    "lossmap": ({"": "ring.json", "--particles": "in.csv"}, STUDY, []),
    "instability": ({"": "ring.json", "--particles": "in.csv", "--wake": "seeds.csv"}, STUDY, []),
    "fieldlines": ({"": "charges.csv", "--seeds": "seeds.csv"}, {"-o": "out.png"}, []),
    "devices": ({}, {}, []),
}
WHOLE_UPDATES = {("convert", "", "-o"), ("match", "", "-o"), ("track", "--particles", "-o")}
PAIRS = [
    (name, first, second)
    for name, (inputs, outputs, _) in FILES.items()
    for first, second in (*itertools.product(inputs, outputs), *itertools.combinations(outputs, 2))
]


def test_the_table_has_every_file_of_every_command():
    (commands,) = (a for a in _parser()._actions if isinstance(a, argparse._SubParsersAction))
    assert set(commands.choices) == set(FILES)
    for name, parser in commands.choices.items():
        named = (a for a in parser._actions if isinstance(a.metavar, str))
        flags = {
            (a.option_strings or [""])[0]
            for a in named
            if "." in a.metavar or a.metavar in ("FILE", LATTICE)
        }
        assert flags == {*FILES[name][0], *FILES[name][1]}, name


@pytest.fixture
def inputs(workspace):
    ring = sl.Elements.load(EXAMPLE_RING)
    ring.append(sl.Monitor(name="bpm", samples=5, rolling=True))
    for name in ("ring.json", "seed.json"):
        ring.save(name)
    sl.Particles(ring.reference, x=np.linspace(0, 0.05, 300)).save("in.csv")
    Path("charges.csv").write_text("x,y,charge\n0,0,1\n")
    Path("seeds.csv").write_text("x,y,z\n1,1,0\n")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("way", ["name", "path", "symlink", "hardlink"])
@pytest.mark.parametrize(("name", "first", "second"), PAIRS)
def test_every_pair_of_files(command, name, first, second, way):
    given, outputs, others = FILES[name]
    files = given | outputs
    if way in ("name", "path"):
        files[second] = files[first] if way == "name" else f"../{Path.cwd().name}/./{files[first]}"
    elif way == "symlink":
        Path(files[second]).symlink_to(files[first])
    else:
        Path(files[first]).touch()
        Path(files[second]).hardlink_to(files[first])
    words, before = [word for pair in files.items() for word in pair if word], contents()
    if (name, first, second) in WHOLE_UPDATES:
        command(name, *words, *others)
        ring = sl.Elements.load(files[""])
        assert len(sl.Particles.load("in.csv", ring.reference)) == 300
    else:
        message = command(name, *words, *others, status=1)
        assert ("would be lost" if first in given else "a file each") in message
        assert contents() == before


@pytest.mark.usefixtures("inputs")
def test_default_outputs_are_checked_too(command):
    shutil.copy("in.csv", "lossmap.csv")
    assert "would be lost" in command(
        "lossmap", "ring.json", "--particles", "lossmap.csv", status=1
    )
    Path("da.png").symlink_to("ring.json")
    assert "would be lost" in command("da", "ring.json", status=1)


def test_what_an_import_reads_is_an_input(command):
    pytest.importorskip("cpymad")
    Path("ring").mkdir()
    Path("k.txt").write_text("k = 0.3;")
    Path("ring/job.madx").write_text("""call, file="k.txt"; beam; f: multipole, knl={0, k};
        d: multipole, knl={0, -k}; s: sequence, l=8; f, at=0; d, at=4; endsequence;""")
    Path("link.json").symlink_to("ring/job.madx")
    for trust in ([], ["--trust-source"]):
        assert "would be lost" in command("twiss", "ring", "-o", "k.txt", *trust, status=1)
    assert "would be lost" in command("convert", "ring", "-o", "link.json", status=1)
    command("convert", "ring/job.madx", "-o", "ring/job.madx", status=1)
    assert Path("ring/job.madx").read_text().startswith("call")


def test_the_json_of_pyat_is_not_ours_to_update(command):
    pytest.importorskip("pyat_oracle").small_ring().save("at.json")
    assert "would be lost" in command("convert", "at.json", "-o", "at.json", status=1)


TRACK = ["track", "ring.json", "--particles", "in.csv", "--turns", 1]
WRITERS = {
    "out.csv": [*TRACK, "-o"],
    "out.npz": [*TRACK, "-o"],
    "out.json": ["convert", "ring.json", "-o"],
    "out.tfs": ["twiss", "ring.json", "-o"],
    "out.png": ["twiss", "ring.json", "--plot"],
    "out.dat": ["da", "ring.json", "--r-max", 0.01, "--turns", 2, "--no-plot", "-o"],
}


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("name", WRITERS)
def test_a_stream_is_appended_to(command, name):
    assert run_command(*WRITERS[name], name).returncode == 0
    whole = Path(name).read_bytes()
    Path(name).unlink()
    Path("log").write_text("before\n")
    with Path("log").open("ab") as log:
        for target, options in (("/dev/stdout", {"stdout": log}), (f"/dev/fd/{log.fileno()}", {})):
            Path(name).symlink_to(target)
            result = run_command(*WRITERS[name], name, pass_fds=[log.fileno()], **options)
            assert result.returncode == 0, result.stderr
            Path(name).unlink()
    assert Path("log").read_bytes() == b"before\n" + 2 * whole
    os.mkfifo(name)
    received = []
    reader = threading.Thread(target=lambda: received.append(Path(name).read_bytes()))
    reader.start()
    assert run_command(*WRITERS[name], name).returncode == 0
    reader.join()
    assert received == [whole]


@pytest.mark.usefixtures("inputs")
def test_a_stream_into_an_input_is_refused():
    before = contents()
    with Path("in.csv").open("ab") as file:
        assert "would be lost" in run_command(*TRACK, "-o", "/dev/stdout", stdout=file).stderr
    assert contents() == before


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("wrong", ["out.xlsx", "OUT.XLSX", "out.tsv", "out.csv.zip", "out.npy.gz"])
def test_the_name_of_another_format_is_refused(command, wrong):
    for words in (*WRITERS.values(), [*TRACK, "-o", "out.csv", "--records"]):
        assert "give it the suffix" in command(*words, wrong, status=1)
    assert "give it the suffix" in command(*TRACK, "-o", "out.json", status=1)
    assert not list(Path().glob("[oO]*"))


def test_the_library_refuses_such_names_too(ring, beam):
    for save, wrong in (
        (ring.save, "a.madx"),
        (beam.save, "a.JSON.gz"),
        (ring.twiss().save_tfs, "a.csv"),
    ):
        with pytest.raises(sl.ArgumentError, match="its name asks for the format"):
            save(wrong)
        save("a.seed3.gz")
        assert gzip.decompress(Path("a.seed3.gz").read_bytes())


def test_a_link_to_a_new_file_is_followed(beam):
    for name in ("beam.csv", "beam.npz"):
        Path(name).symlink_to(f"new-{name}")
        beam.save(name)
        assert Path(name).is_symlink()
        assert Path(f"new-{name}").is_file()


def interrupted(*words, when):
    """Run a command, and press Ctrl-C as soon as the library reports on its tracking."""
    script = f"""if True:
        import os, signal, sys
        from sixlane import TrackJob, commands
        track = TrackJob.{when}
        def progress(*_): os.kill(os.getpid(), signal.SIGINT)
        TrackJob.{when} = lambda job, turns: track(job, turns, progress=progress)
        sys.exit(commands.main(sys.argv[1:]))"""
    command = [COMMAND[0], "-c", script, *map(str, words)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert result.returncode == 128 + signal.SIGINT, result.stderr
    return result.stderr


@pytest.mark.usefixtures("inputs")
def test_ctrl_c_loses_no_particle():
    words = ["track", "ring.json", "--turns", ENDLESS_TURNS, "-o", "in.csv"]
    sl.Elements.load(EXAMPLE_RING).save("ring.json")
    interrupted(*words, "--particles", "in.csv", "--capacity", 400, when="finish")
    particles = read_csv("in.csv")
    assert particles["particle_id"].tolist() == list(range(300))
    assert 0 < (particles["state"] > 0).sum() < 300
    before = contents()
    beam = ["--beam", "kv", "--count", 50, "--nemitt", 1e-8, 1e-8, "--capacity", 10]
    assert "40 tracks had no slot" in interrupted(*words, *beam, when="finish")
    assert contents() == before


@pytest.mark.usefixtures("inputs")
def test_two_runs_never_share_records(command):
    h5py = pytest.importorskip("h5py")

    def run(name, seed, status=0):
        beam = ["--beam", "kv", "--count", 4, "--nemitt", 1e-6, 1e-6, "--seed", seed]
        files = ["-o", f"{name}.csv", "--checkpoint", name, "--records", "shared.h5"]
        return command("track", "ring.json", *beam, "--turns", 12, *files, status=status)

    run("a", 1)
    run("a", 1)
    run("b", 2)
    before = contents()
    assert "the records of another run" in run("a", 1, status=1)
    assert contents() == before
    with h5py.File("shared.h5") as file:
        assert file["monitors/bpm/x"][-1].tolist() == read_csv("b.csv")["x"].tolist()


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("first", [[*TRACK[:-2], "-o", "a.csv"], ["da", "ring.json", "--no-plot"]])
def test_a_second_run_on_one_checkpoint_is_refused(command, first):
    words = [*first, "--turns", ENDLESS_TURNS, "--checkpoint", "run", "--checkpoint-seconds", 0]
    with subprocess.Popen([*COMMAND, *map(str, words)], stderr=subprocess.DEVNULL) as process:
        try:
            while not Path("run").exists() and process.poll() is None:
                time.sleep(0.01)
            for second in (words, [*TRACK, "-o", "b.csv", "--checkpoint", "./run"]):
                assert "another run is using it" in command(*second, status=1)
            assert process.poll() is None
        finally:
            process.kill()
    with _streams.locked(Path("run")):
        pass
    assert not Path("run.lock").exists()


@pytest.mark.usefixtures("inputs")
def test_records_that_are_in_use_or_too_large_are_refused(command):
    pytest.importorskip("h5py")
    words = [*TRACK[:-2], "-o", "out.csv", "--records", "r.h5", "--turns"]
    with _streams.locked(Path("r.h5")):
        assert "another run is using it" in command(*words, 1, status=1)
    for turns in ("3e10", "1e15"):
        assert "more than its disk has free" in command(*words, turns, status=1)
    assert not list(Path().glob("r.h5*"))


@pytest.mark.usefixtures("inputs")
def test_the_standard_output_takes_one_thing(command):
    assert command(*TRACK, "-o", "-").startswith("particle_id,")
    assert "is taken" in command("twiss", "ring.json", "--json", "-o", "/dev/stdout", status=1)
    Path("log.csv").write_text("before")
    with Path("log.csv").open("ab") as log:
        assert "appends to" in run_command(*TRACK, "-o", "log.csv", stdout=log).stderr
    assert Path("log.csv").read_text() == "before"
