"""Commands under Open MPI on this host, and ranks from Python."""

import importlib.util
import os
import queue
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sixlane as sl
from sixlane.commands._placement import divide_cores, pick_gpu
from support import (
    COMMAND,
    EXAMPLE_RING,
    MPI_ENVIRONMENT,
    PATIENCE,
    output_of,
    random_beam,
    run,
    run_python,
)

needs_mpi = pytest.mark.skipif(
    shutil.which("mpirun") is None or importlib.util.find_spec("mpi4py") is None,
    reason="needs mpirun and mpi4py",
)

BEAM = ["--beam", "gaussian", "--count", 301, "--nemitt", 2e-6, 2e-6, "--sigma-delta", 1e-4]
GRID = ["--nemitt", 2e-6, 2e-6, "--no-plot"]

# Several commands share each launch, since starting MPI is the larger cost.
SCRIPT = """
import shlex, sys
from sixlane.commands import main
sys.exit(max([main(shlex.split(command)) for command in sys.argv[1:]]))
"""


def launcher(size):
    return ["mpirun", "--quiet", "--bind-to", "none", "-n", str(size)]


def run_ranks(size, *commands, prelude="", **options):
    lines = [subprocess.list2cmdline(map(str, command)) for command in commands]
    program = [COMMAND[0], "-c", prelude + SCRIPT, *lines]
    prefix = launcher(size) if size > 1 else []
    return run(*prefix, *program, env=os.environ | MPI_ENVIRONMENT, **options)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A ring with losses and space charge, one that also has a foil, and particles."""
    folder = tmp_path_factory.mktemp("inputs")
    line = sl.Elements.load(EXAMPLE_RING)
    line.append(sl.LimitEllipse(a=4e-3, b=4e-3))
    line.save(folder / "narrow.json")
    line.append(sl.SpaceChargeDirect(length=1e7, softening=1e-4))
    line.save(folder / "charged.json")
    line.append(sl.Foil(areal_density=0.01, incoming_charge=1, charges=[0], fractions=[0.1]))
    line.save(folder / "foil.json")
    beam = random_beam(line.reference, 100, px=1e-5, py=1e-5, delta=1e-4)
    beam.particle_id = beam.particle_id[::-1].copy()
    beam.save(folder / "in.csv")
    return folder


@needs_mpi
def test_one_two_and_three_ranks_give_the_same_output(inputs, tmp_path):
    given = ["--particles", inputs / "in.csv", "--turns", 5]
    commands = {
        "file": ["track", inputs / "charged.json", *given],
        "beam": ["track", inputs / "charged.json", *BEAM, "--turns", 5],
        "few": ["track", inputs / "charged.json", *BEAM, "--count", 2, "--turns", 5],
        "cascade": ["track", inputs / "foil.json", *given, "--capacity", 200],
        "stream": ["track", inputs / "narrow.json", *BEAM, "--turns", 5, "--capacity", 16],
        "da": ["da", EXAMPLE_RING, *GRID, "--variants", inputs / "narrow.json", "--turns", 20],
        "fma": ["fma", EXAMPLE_RING, *GRID, "--steps", 4, 4, "--turns", 64],
        "fli": ["fma", EXAMPLE_RING, *GRID, "--steps", 4, 4, "--turns", 64, "--fli"],
        "acceptance": ["acceptance", EXAMPLE_RING, "--no-plot", "--points", 5, "--turns", 10],
        "lossmap": ["lossmap", inputs / "narrow.json", *given, "--no-plot"],
    }
    outputs = []
    for size in (1, 2, 3):
        folder = tmp_path / str(size)
        folder.mkdir()
        named = [[*command, "-o", f"{name}.csv"] for name, command in commands.items()]
        result = run_ranks(size, *named, cwd=folder)
        assert result.returncode == 0, result.stderr
        files = {path.stem: path.read_bytes() for path in folder.iterdir()}
        assert files.keys() == commands.keys()
        outputs.append((files, result.stdout))
    assert outputs[0] == outputs[1] == outputs[2]


@needs_mpi
def test_a_failure_on_one_rank_or_on_all_is_told_once(inputs, tmp_path):
    beam = sl.Particles(sl.Elements.load(EXAMPLE_RING).reference, at_element=[0, 10**6])
    beam.save(tmp_path / "bad.csv")
    track = ["track", EXAMPLE_RING, "--turns", 1, "-o", "out.csv"]
    result = run_ranks(
        2,
        [*track, "--particles", "bad.csv"],
        ["twiss", EXAMPLE_RING],
        [*track, *BEAM, "--records", "records.h5"],
        cwd=tmp_path,
    )
    assert result.returncode == 1
    first, second, third = result.stderr.splitlines()
    assert first.startswith("sixlane: rank 1: ")
    assert "at_element is 1000000" in first
    assert second.startswith("sixlane: the command twiss cannot span 2 ranks")
    assert third.startswith("sixlane: --records cannot span 2 ranks")


@needs_mpi
def test_a_rank_that_cannot_start_ends_those_that_wait(inputs, tmp_path):
    words = [*COMMAND, "track", EXAMPLE_RING, "--particles", "in.csv", "--turns", 1]
    words += ["-o", tmp_path / "out.csv"]
    second = [":", "-n", 1, "--wdir", inputs, *words]
    result = run(
        *launcher(1), "--wdir", tmp_path, *words, *second, env=os.environ | MPI_ENVIRONMENT
    )
    assert result.returncode == 1
    assert result.stderr.startswith("sixlane: rank 0: ")
    assert "in.csv" in result.stderr


# Rank 1 saves before rank 0, so a kill leaves it one save ahead.
SIGNAL_AT_SECOND_SAVE = """
import os, signal, sixlane
save, saves = sixlane.TrackJob.save, []
def save_and_signal(*arguments):
    save(*arguments)
    saves.append(None)
    if len(saves) == 2 and os.environ["OMPI_COMM_WORLD_RANK"] == "1":
        os.kill(os.getpid(), {})
sixlane.TrackJob.save = save_and_signal
class OneTurnAtATime(sixlane.Controller):
    def __init__(self, device, **options):
        super().__init__(device, launch_seconds=0, **options)
sixlane.Controller = OneTurnAtATime
"""


@needs_mpi
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_resumes_after_a_signal_to_one_rank(inputs, tmp_path, number):
    track = ["track", inputs / "charged.json", *BEAM, "--turns", 10]
    saved = [*track, "-o", "out.csv", "--checkpoint", "saved"]
    prelude = SIGNAL_AT_SECOND_SAVE.format(int(number))
    stopped = run_ranks(2, [*saved, "--checkpoint-seconds", 0], prelude=prelude, cwd=tmp_path)
    assert stopped.returncode == 128 + number
    assert not (tmp_path / "out.csv").exists()
    if number == signal.SIGTERM:
        assert "stopped by SIGTERM; the same command resumes" in stopped.stderr
    output_of(run_ranks(2, saved, cwd=tmp_path))
    alone = run_ranks(1, [*track, "-o", "whole.csv"], saved, cwd=tmp_path)
    assert "the number of ranks" in alone.stderr
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_mpi4py_is_needed_under_a_launcher_and_only_there():
    script = "import sys; sys.modules['mpi4py'] = None\n" + SCRIPT
    launched = os.environ | {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    result = run_python(script, "--version", env=launched)
    assert (result.returncode, result.stdout) == (1, "")
    assert "running as 4 ranks needs the package mpi4py" in result.stderr
    assert output_of(run_python(script, "--version", env=launched | {"SIXLANE_MPI": "0"}))


def test_ranks_divide_the_cores_and_the_gpus_of_a_host():
    assert divide_cores([set(range(8))] * 3) == [3, 3, 2]
    assert divide_cores([{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 2, 3}]) == [2, 4, 2]
    assert divide_cores([{0}] * 2) == [1, 1]
    gpus = {"opencl:0.0": "Iris\nIntel", "opencl:1.0": "H100\nNVIDIA", "opencl:1.1": "H100\nNVIDIA"}
    assert [pick_gpu("gpu", gpus, local_rank) for local_rank in range(4)] == [*gpus, "opencl:0.0"]
    assert pick_gpu("opencl:nvidia", gpus, 1) == "opencl:1.1"
    for other in ("cpu", "opencl:1.0", "opencl:pocl"):
        assert pick_gpu(other, gpus, 2) == other


def test_threads_as_ranks_give_the_moments_of_the_whole_beam():
    line = sl.Elements.load(EXAMPLE_RING)
    line.append(sl.Monitor(moments=True, samples=3))
    x = [1e-4, 2e-4, 7e-4]
    mail = [queue.SimpleQueue(), queue.SimpleQueue()]

    def moments(share, controller):
        job = sl.TrackJob(line, sl.Particles(line.reference, x=share), controller)
        job.track(3)
        return job.record(len(line) - 1).covariance

    def as_rank(rank):
        def add(values):
            mail[1 - rank].put(values.copy())
            values += mail[rank].get(timeout=PATIENCE)

        controller = sl.Controller()
        controller.set_ranks(rank, 2, add)
        return moments(x[rank::2], controller)

    with ThreadPoolExecutor(2) as pool:
        for covariance in pool.map(as_rank, (0, 1)):
            np.testing.assert_array_equal(covariance, moments(x, "cpu"))
    broken = sl.Controller()
    broken.set_ranks(0, 2, lambda values: 1 / 0)
    with pytest.raises(sl.DeviceError, match="ZeroDivisionError"):
        moments(x, broken)
