"""The command, as a user runs it."""

import contextlib
import gzip
import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from support import (
    COMMAND,
    ENDLESS_TURNS,
    EXAMPLE_RING,
    PATIENCE,
    assert_same_bits,
    output_of,
    random_beam,
    read_csv,
    run,
    run_command,
)


@pytest.fixture(autouse=True)
def particle_file(workspace):
    Path("in.csv").write_text("x,delta\n0.001,0.001\n0.5,0\n")


def track_arguments(lattice=EXAMPLE_RING, turns=3, output="out.csv"):
    return ["track", str(lattice), "--particles", "in.csv", "--turns", str(turns), "-o", output]


def write_line(path="line.json", **elements):
    Path(path).write_text(json.dumps({"elements": elements, "element_names": list(elements)}))
    return path


def assert_fails(result, *words, status=1):
    assert (result.returncode, result.stdout or "") == (status, "")
    assert result.stderr.startswith("sixlane: ")
    assert "Traceback" not in result.stderr
    assert "internal error" not in result.stderr
    for word in words:
        assert word in result.stderr


def test_installed_command():
    installed = Path(sys.executable).with_name("sixlane")
    assert output_of(run(installed, "--version")) == f"sixlane {sl.version()}\n"


def test_devices():
    lines = output_of(run_command("devices")).splitlines()
    assert [line.split()[0] for line in lines] == ["DEVICE", *sl.devices().id]


def test_devices_without_opencl(tmp_path):
    (tmp_path / "vendors").mkdir()
    environment = os.environ | {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}
    environment.pop("OCL_ICD_FILENAMES", None)
    output = output_of(run_command("devices", env=environment))
    assert "cpu:portable" in output
    assert "opencl:" not in output
    result = run_command(*track_arguments(), "--device", "opencl", env=environment)
    assert_fails(result, "opencl", "cpu:portable")


def test_info(ring):
    output = output_of(run_command("info", EXAMPLE_RING))
    assert f"p0c {ring.reference.p0c:.10g} eV" in output
    assert re.search(r"^Length +120 m$", output, re.MULTILINE)
    assert re.search(r"^  Multipole +72$", output, re.MULTILINE)
    assert re.search(r"^Compiled size +[\d.]+ \w*B$", output, re.MULTILINE)


def test_track(ring, device):
    beam = random_beam(ring.reference, 50, x=0.04)
    beam.save("in.csv")
    result = run_command(*track_arguments(turns="1e1"), "--device", device, "--threads", 2)

    sl.TrackJob(ring, beam).track(10)
    alive = np.sum(beam.state > 0)
    assert 0 < alive < 50
    assert f"{alive} alive, {50 - alive} lost" in output_of(result)
    assert_same_bits(sl.Particles.load("out.csv", ring.reference), beam)
    required = "particle_id,x,px,y,py,zeta,delta,state,at_turn,at_element"
    assert set(required.split(",")) <= set(read_csv("out.csv").dtype.names)


def test_track_in_4d():
    output_of(run_command(*track_arguments(), "--4d"))
    particle = read_csv("out.csv")[0]
    assert (particle["zeta"], particle["delta"], particle["at_turn"]) == (0, 0.001, 3)


def test_track_into_a_pipe():
    output_of(run_command(*track_arguments()))
    piped = output_of(run_command(*track_arguments(output="/dev/stdout")))
    assert piped == Path("out.csv").read_text()


def test_track_through_slots_goes_on_from_the_particles_turn(command):
    Path("in.csv").write_text("x,at_turn\n0.001,7\n")
    command(*track_arguments(), "--capacity", 4)
    assert read_csv("out.csv")["at_turn"].tolist() == [10]


def test_negative_numbers_may_have_an_exponent(command):
    optics = json.loads(command("twiss", EXAMPLE_RING, "--delta", "-1e-3", "--json"))
    assert optics["delta"] == pytest.approx(-1e-3)


BEAM = "track --turns 0 -o out.csv --beam gaussian --count 50 --nemitt 1e-6 1e-6"


def test_a_beam_option_acts_as_its_flag_does(command):
    outputs = []
    for length in ("--sigma-zeta 0.1", "--beam-option sigma_zeta=0.1"):
        command(*BEAM.split(), EXAMPLE_RING, *length.split())
        outputs.append(Path("out.csv").read_text())
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        *(
            (f"{BEAM} --beam-option at_element={place}", f"at_element is {place}, but must be")
            for place in ("-1", "1.5", "244", "nan")
        ),
        ("da --nemitt 0 0 --no-plot", "--nemitt must be positive"),
        (
            "da --r-max 1e-3 --turns 1 --no-plot -o /dev/full",
            "/dev/full: cannot write it: No space",
        ),
        ("twiss -o a.png --plot a.png", "the outputs need a file each"),
    ],
)
def test_a_mistake_is_named(command, words, message):
    assert message in command(*words.split(), EXAMPLE_RING, status=1)


def test_a_table_of_a_study_may_be_gzipped(command):
    for name in ("da.csv", "da.csv.gz"):
        command("da", EXAMPLE_RING, "--r-max", 1e-3, "--turns", 1, "--no-plot", "-o", name)
    assert gzip.decompress(Path("da.csv.gz").read_bytes()) == Path("da.csv").read_bytes()


def test_reference_from_the_options():
    lattice = write_line(d={"__class__": "Drift", "length": 1})
    assert re.search("Reference +none", output_of(run_command("info", lattice)))
    assert_fails(run_command(*track_arguments(lattice)), "line.json", "--p0c")
    assert_fails(run_command("info", lattice, "--q0", 2), "--p0c")

    output_of(run_command(*track_arguments(lattice), "--p0c", "2e9"))
    assert read_csv("out.csv")["p0c"].tolist() == [2e9, 2e9]
    output = output_of(run_command("info", EXAMPLE_RING, "--mass0", "5e5", "--q0", "-1"))
    assert "mass0 500000 eV, q0 -1" in output


def test_sequence_picks_a_line():
    environment = {
        "__class__": "Environment",
        "elements": {"d": {"__class__": "Drift", "length": 2}},
        "lines": {"short": {"element_names": ["d"]}, "long": {"element_names": ["d"] * 3}},
    }
    Path("env.json").write_text(json.dumps(environment))
    assert " 6 m" in output_of(run_command("info", "env.json", "--sequence", "long"))
    assert_fails(run_command("info", "env.json"), "short", "long", "--sequence")
    assert_fails(run_command("info", "env.json", "--sequence", "third"), "third", "short")


def test_bench(device):
    arguments = ["bench", EXAMPLE_RING, "--count", 100, "--turns", 7, "--device", device]
    result = json.loads(output_of(run_command(*arguments, "--threads", 1, "--json")))
    (row,) = sl.Controller(device).devices.rows()
    assert (result["device"], result["device_name"]) == (row["id"], row["name"])
    assert result["threads"] == (1 if device == "cpu" else None)
    assert (result["count"], result["survivors"], result["turns"]) == (100, 100, 7)
    assert result["seconds_per_particle_turn"] == result["seconds"] / 700 > 0

    text = output_of(run_command(*arguments))
    assert "100 survived" in text
    assert "per particle per turn" in text


def test_bench_on_several_devices(command):
    devices = f"cpu:portable,{sl.Controller().devices.id[0]}"
    if devices == "cpu:portable,cpu:portable":
        pytest.skip("the CPU has one instruction set")
    bench = ["bench", EXAMPLE_RING, "--count", 8, "--turns", 2, "--device", devices]
    assert command(*bench).count("Device ") == 2
    assert json.loads(command(*bench, "--json"))["device"] == devices


def test_bench_counts_only_the_turns_that_were_tracked():
    lattice = write_line(half={"__class__": "LimitRect", "min_x": 0})
    arguments = ["bench", lattice, "--p0c", "1e9", "--count", 100, "--turns", 5, "--json"]
    result = json.loads(output_of(run_command(*arguments)))
    assert 30 < result["survivors"] < 70
    assert result["seconds_per_particle_turn"] == result["seconds"] / (5 * result["survivors"])

    write_line(closed={"__class__": "LimitRect", "min_x": 0.1})
    assert_fails(run_command(*arguments), "lost")


@pytest.mark.parametrize("name", ["cut.json", "cut.json.gz"])
def test_truncated_file(name):
    content = EXAMPLE_RING.read_bytes()
    content = gzip.compress(content) if name.endswith(".gz") else content
    Path(name).write_bytes(content[: len(content) // 2])
    assert_fails(run_command("info", name), name)


def test_unknown_elements_are_all_named():
    write_line(
        w1={"__class__": "Undulator"}, d={"__class__": "Drift"}, t7={"__class__": "Teleporter"}
    )
    assert_fails(
        run_command("info", "line.json"), "line.json", "w1", "Undulator", "t7", "Teleporter"
    )
    with pytest.raises(sl.UnsupportedError):
        sl.Elements.load("line.json")


def test_nan_strength():
    write_line(mq7={"__class__": "Multipole", "knl": [0, float("nan")]})
    assert_fails(run_command("info", "line.json"), "line.json", "mq7", "knl")


@pytest.mark.parametrize(
    ("content", "word"), [("x,xp\n1,2\n", "xp"), ("x,y\n1,two\n", "two"), ("x,y\n1\n", "2")]
)
def test_bad_particle_file(content, word):
    Path("in.csv").write_text(content)
    assert_fails(run_command(*track_arguments()), "in.csv", word)
    assert not Path("out.csv").exists()


def test_missing_file():
    assert_fails(run_command("info", "absent.json"), "absent.json")


@pytest.mark.parametrize("output", ["absent/out.csv", ".", "in.csv/out.csv", "folder/", ""])
def test_unwritable_output_is_reported_before_the_run(output):
    result = run_command(*track_arguments(turns=ENDLESS_TURNS, output=output))
    assert_fails(result, f"cannot write {output}")


@pytest.mark.parametrize("turns", ["-1", "1.5", "many", "nan", "inf"])
def test_bad_number_of_turns(turns):
    result = run_command(*track_arguments(turns=turns))
    assert result.returncode == 2
    assert f"--turns: '{turns}' is not a whole number" in result.stderr


def test_too_many_turns():
    assert_fails(run_command(*track_arguments(turns=2**64 + 1)), str(2**64 + 1))


def test_no_command():
    result = run_command()
    assert result.returncode == 2
    assert "choose a command" in result.stderr


def test_broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        result = run_command("info", EXAMPLE_RING, stdout=pipe)
    assert_fails(result, "broken pipe", status=128 + signal.SIGPIPE)
    assert len(result.stderr.splitlines()) == 1


def read_terminal(terminal, until=None):
    """Return what a terminal shows, up to a pattern or until it closes."""
    shown, deadline = b"", time.monotonic() + PATIENCE
    with contextlib.suppress(OSError):  # Linux reports a closed terminal as an error.
        while until is None or not re.search(until, shown):
            assert time.monotonic() < deadline, shown[-200:]
            assert select.select([terminal], [], [], PATIENCE)[0]
            if not (more := os.read(terminal, 4096)):
                break
            shown += more
    return shown.decode()


def test_ctrl_c_at_the_progress_bar_writes_the_particles(ring, device):
    terminal, stderr = pty.openpty()
    command = [*COMMAND, *track_arguments(turns=ENDLESS_TURNS), "--device", device]
    # A test run that was started in the background passes on an ignored SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stderr=stderr) as process:
        try:
            os.close(stderr)
            bar = read_terminal(terminal, until=rb"left")
            process.send_signal(signal.SIGINT)
            message = read_terminal(terminal).rpartition("\x1b[K")[2]
            assert process.wait(PATIENCE) == 128 + signal.SIGINT
        finally:
            process.kill()
            os.close(terminal)
            signal.signal(signal.SIGINT, previous)

    assert re.search(r"turn [\d,]+ of 1,000,000,000,000, 1 alive, [\d:]+ left", bar)
    stopped = sl.Particles.load("out.csv", ring.reference)
    turn = stopped.at_turn[0]
    assert message.splitlines() == [
        f"sixlane: interrupted at turn {turn}; wrote the particles as they stand to out.csv"
    ]
    expected = sl.Particles.load("in.csv", ring.reference)
    sl.TrackJob(ring, expected).track(turn)
    assert_same_bits(stopped, expected)
