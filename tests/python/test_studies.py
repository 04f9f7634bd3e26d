"""Studies against plain tracking and exact sums, and their commands."""

import csv
import io
import itertools
import math
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from sixlane._tracking import _progress
from sixlane.commands import main
from support import COMMAND, EXAMPLE_RING, PATIENCE, ROOT, output_of, random_beam, read_csv, run

NEMITT = {"nemitt_x": 2e-6, "nemitt_y": 1e-6}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    """Runs a command in this process, and gives its status, its output and its errors."""
    return lambda *words: (main([str(word) for word in words]), *capsys.readouterr())


def test_the_grid_survives_as_in_plain_tracking(ring):
    ring["bf.3"].ksl = [1e-3, 1e-2]  # A vertical orbit, and coupling.
    ring["rf"].lag = 10
    result = sl.Study("da", ring, r_max=20, steps=20, angles=5, turns=50, **NEMITT).run()

    sigmas = np.zeros((6, 100))
    sigmas[0] = np.outer(np.cos(result.angle), result.radius).ravel()
    sigmas[2] = np.outer(np.sin(result.angle), result.radius).ravel()
    beam = sl.Particles(ring.reference, count=100)
    ring.twiss(method="6d").denormalize(beam, sigmas, **NEMITT)
    sl.TrackJob(ring, beam).track(50)
    assert result.survived.ravel().tolist() == beam.at_turn.tolist()
    assert 10 < (beam.state > 0).sum() < 90


def test_two_devices_give_the_study_of_one(ring, opencl):
    narrow = ring.copy()
    narrow["collimator"].max_y = 0.005
    study = sl.Study("da", [ring, narrow], r_max=0.03, steps=30, turns=20)
    assert study.run(f"cpu,{opencl}").survived.tolist() == study.run("cpu").survived.tolist()


def test_losses_are_exact_sums_in_any_order(ring):
    beam = random_beam(ring.reference, 3000, x=0.05, y=0.01, py=4e-3)
    beam.weight = 10 ** np.random.default_rng(1).uniform(-12, 12, len(beam))
    shuffled = {name: values[::-1] for name, values in beam.to_dict().items()}
    study = sl.Study("lossmap", ring, turns=5, memory=200_000)
    study.set_beam(sl.Particles(ring.reference, **shuffled))
    result = study.run()

    sl.TrackJob(ring, beam).track(5)
    lost = beam.state <= 0
    places = np.unique(beam.at_element[lost])
    assert result.at_element.tolist() == places.tolist()
    assert len(places) > 5
    sums = [math.fsum(beam.weight[lost & (beam.at_element == place)]) for place in places]
    assert result.weight.tolist() == sums
    assert result.lost_weight == math.fsum(beam.weight[lost])
    assert result.beam_weight == math.fsum(beam.weight)
    assert result.name.tolist() == ring.describe().name[places].tolist()
    assert result.s.tolist() == ring.describe().s[places].tolist()


def pion_channel():
    """Returns a line whose losses are nearly all muons, and its source."""
    pions = sl.Reference(p0c=1e9, mass0=139.57039e6)
    cell = [sl.Drift(length=2.0), sl.Decay(length=2.0), sl.LimitEllipse(a=0.2, b=0.2)]
    source = sl.Source("gaussian", pions, nemitt_x=1e-5, nemitt_y=1e-5, betx=30, bety=30, weight=3)
    return sl.Elements(cell * 10, pions), source


def test_a_loss_map_follows_secondaries():
    line, source = pion_channel()
    study = sl.Study("lossmap", line, turns=2, seed=4, memory=50_000)
    study.set_beam(source, 500)
    result = study.run()

    job = sl.TrackJob(line, sl.Particles.slots(line.reference, 64))
    job.seed = 4
    job.inject(source, 500)
    job.finish(2)
    tracks = job.finished()
    lost = (tracks.state <= 0) & (tracks.state != sl.State.DECAYED)
    assert (tracks.parent_id[lost] >= 0).sum() > 50
    places, counts = np.unique(tracks.at_element[lost], return_counts=True)
    assert result.at_element.tolist() == places.tolist()
    assert result.weight.tolist() == (3 * counts).tolist()


def test_secondaries_survive_a_stop_at_every_report():
    line, source = pion_channel()
    study = sl.Study("lossmap", line, turns=3, memory=50_000)
    study.set_beam(source, 300)
    expected = study.run()

    def interrupt(*_):
        raise KeyboardInterrupt

    for stops in itertools.count():
        try:
            result = study.run(checkpoint="saved", progress=interrupt)
            break
        except KeyboardInterrupt:
            assert stops < 1000
    assert stops > 3
    assert result.at_element.tolist() == expected.at_element.tolist()
    assert result.weight.tolist() == expected.weight.tolist()


def test_wrong_arguments_are_named(ring):
    with pytest.raises(sl.ArgumentError, match="at least one line"):
        sl.Study("da", [])
    with pytest.raises(TypeError, match="Elements"):
        sl.Study("da", [ring, "seed.json"])
    with pytest.raises(TypeError, match="and ids"):
        sl.Study("lossmap", ring).set_beam(sl.Source("kv", ring))


def test_a_log_gets_a_line_a_minute_with_the_time_left(monkeypatch):
    clock = iter([0, 10, 50, 70, 100, 130])
    monkeypatch.setattr(_progress.time, "monotonic", lambda: next(clock))
    log = io.StringIO()
    report = _progress.StudyLog(log)
    for done in (0, 40, 60, 90, 120):
        report(done, 600, 7)
    monkeypatch.undo()
    assert log.getvalue() == "10%, 7 alive, 9:00 left\n20%, 7 alive, 8:00 left\n"


def test_da_command_over_seeds(ring, command):
    ring["collimator"].max_y = 0.005
    ring.save("narrow.json")
    grid = ["--r-max", 0.03, "--steps", 30, "--angles", 3, "--turns", 20]
    status, output, errors = command("da", EXAMPLE_RING, "--variants", "narrow.json", *grid)
    assert (status, errors) == (0, "")

    lines = [sl.Elements.load(EXAMPLE_RING), ring]
    expected = sl.Study("da", lines, r_max=0.03, steps=30, angles=3, turns=20).run()
    table = read_csv("da.csv")
    assert table["turns"].tolist() == np.repeat([1, 2, 5, 10, 20], 3).tolist()
    assert table["mean"].tolist() == expected.mean.ravel().tolist()
    assert table["variant_1"].tolist() == table["minimum"].tolist() != table["variant_0"].tolist()
    assert f"minimum  {1e3 * expected.minimum.min():.4g} mm, at 75.0 degrees in variant 1" in output
    assert "beyond the grid" not in output
    assert Path("da.png").read_bytes().startswith(b"\x89PNG")

    plane, history, _ = expected.plot().axes
    assert (plane.get_xlabel(), history.get_xlabel()) == ("Horizontal amplitude [mm]", "Turns")
    x, y = plane.lines[0].get_data()
    np.testing.assert_allclose(np.hypot(x, y), 1e3 * expected.minimum[-1])


def test_da_says_where_the_grid_is_too_small_and_keeps_a_piped_table_clean(capfd):
    grid = ["--nemitt", "1e-6", "1e-6", "--r-max", "1", "--steps", "2", "--turns", "1"]
    assert main(["da", str(EXAMPLE_RING), *grid, "--no-plot", "-o", "/dev/stdout"]) == 0
    table, summary = capfd.readouterr()
    assert len(table.splitlines()) == 22
    assert "On 21 of 21 rays nothing was lost" in summary
    assert not list(Path().iterdir())


def test_lossmap_command_keeps_names_as_text(ring, command):
    name = 'jaw, "$\\left$"'
    ring.insert("collimator", sl.LimitRect(max_y=0.004), name)
    ring.save("ring.json")
    beam = ["--beam", "gaussian", "--count", 500, "--nemitt", 2e-5, 2e-5, "--seed", 2]
    status, output, _ = command("lossmap", "ring.json", *beam, "--plot", "map.svg")
    assert status == 0
    assert output.splitlines()[1].startswith(f"  {name} ")
    assert "jaw, " in Path("map.svg").read_text()
    with Path("lossmap.csv").open() as file:
        assert max(csv.DictReader(file), key=lambda row: int(row["count"]))["name"] == name

    sl.Source("gaussian", ring, nemitt_x=2e-5, nemitt_y=2e-5, seed=2).generate(500).save("in.csv")
    command(
        "lossmap", "ring.json", "--particles", "in.csv", "--seed", 2, "--no-plot", "-o", "b.csv"
    )
    assert Path("b.csv").read_text() == Path("lossmap.csv").read_text()


def test_a_map_without_losses_can_be_drawn(ring, beam):
    study = sl.Study("lossmap", ring, turns=1)
    study.set_beam(beam)
    result = study.run()
    assert "0 lost at 0 places" in result.summary()
    assert result.plot().axes[0].texts[0].get_text() == "No weight was lost"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--gemitt", 1e-6, 0], "--gemitt must be positive"),
        (["--r-max", -1], "r_max is -1"),
        (["--r-max", 1, "--memory", "nan"], "memory is NaN"),
        (["--r-max", 1, "--plot", "da.txt"], "suffix"),
        (["--r-max", 1, "--checkpoint", "da.png"], "a file each"),
        (["--r-max", 1, "--checkpoint", "no/such/folder"], "cannot write"),
        (["--r-max", 1, "--variants", "missing.json"], "missing.json"),
    ],
)
def test_a_study_that_would_fail_does_so_before_it_tracks(command, options, message):
    status, output, errors = command("da", EXAMPLE_RING, "--turns", 10**12, *options)
    assert (status, output) == (1, "")
    assert message in errors
    assert not list(Path().iterdir())


def wait_for_saves(process, count):
    """Return once the checkpoint has been replaced so many times, or the process has ended."""
    deadline = time.monotonic() + PATIENCE

    def stamp():
        return Path("saved").stat().st_mtime_ns if Path("saved").exists() else None

    for _ in range(count):
        before = stamp()
        while stamp() == before and process.poll() is None:
            assert time.monotonic() < deadline
            time.sleep(0.002)


def signal_command(words, number, saves, delay=0.0):
    """Return the status and the errors of a command that is sent a signal as it runs."""
    # A test run that was started in the background passes on an ignored SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*COMMAND, *map(str, words)], stderr=subprocess.PIPE, text=True) as child:
        try:
            wait_for_saves(child, saves)
            time.sleep(delay)
            child.send_signal(number)
            errors = child.communicate(timeout=PATIENCE)[1]
            return child.returncode, errors
        finally:
            child.kill()
            signal.signal(signal.SIGINT, previous)


def test_a_run_killed_at_random_moments_resumes_to_the_same_output(ring, command):
    ring["sf.1"].knl = [0, 0, 2, 30]
    ring.save("ring.json")
    grid = ["--nemitt", 1e-5, 1e-5, "--r-max", 30, "--steps", 50, "--ignore-apertures"]
    study = ["da", "ring.json", *grid, "--turns", 15_000, "--memory", 0.1, "--threads", 1]
    assert command(*study, "--no-plot", "-o", "unbroken.csv")[0] == 0
    assert len(set(read_csv("unbroken.csv")["minimum"])) > 10

    resumable = [*study, "--no-plot", "--checkpoint", "saved", "--checkpoint-seconds", 0]
    delays = [random.uniform(0, 0.02) for _ in range(2)]
    statuses = [signal_command(resumable, signal.SIGKILL, 2, delay)[0] for delay in delays]
    assert statuses[0] == -signal.SIGKILL
    assert command(*resumable)[0] == 0
    assert Path("da.csv").read_bytes() == Path("unbroken.csv").read_bytes(), delays


def test_a_signal_saves_the_run(ring, command, device):
    number = signal.SIGTERM if device == "cpu" else signal.SIGINT
    grid = ["--r-max", 1e-3, "--steps", 2, "--angles", 1, "--turns", 10**12, "--no-plot"]
    words = ["da", EXAMPLE_RING, *grid, "--checkpoint", "saved"]
    status, errors = signal_command([*words, "--device", device], number, 1)
    assert status == 128 + number
    assert errors == f"sixlane: stopped by {number.name}; the same command resumes from saved\n"

    def first_report(turns_done, *_):
        raise LookupError(turns_done)

    # A fresh run would report one turn of each particle.
    study = sl.Study("da", ring, r_max=1e-3, steps=2, angles=1, turns=10**12)
    with pytest.raises(LookupError) as report:
        study.run(checkpoint="saved", progress=first_report)
    assert report.value.args[0] > 2

    status, _, errors = command(*words, "--4d")
    assert status == 1
    assert "saved: it is the checkpoint of other inputs" in errors


def test_the_demo_gives_what_the_readme_says():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    output = output_of(run(ROOT / "examples/demo.sh", "demo", env=os.environ | {"PATH": path}))
    least = re.search(r"minimum  (\S+) sigma", output)[1]
    assert f"{least} sigma" in (ROOT / "README.md").read_text()
    assert Path("demo/da.png").exists()
