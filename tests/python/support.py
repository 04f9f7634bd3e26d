"""Paths, beams and comparisons that the tests share."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE_RING = ROOT / "examples/ring.json"
COMMAND = [sys.executable, "-m", "sixlane"]

COORDINATES = ("x", "px", "y", "py", "zeta", "delta")
STATE_FIELDS = ("state", "at_turn", "at_element")

# A limit for what would otherwise hang; it measures nothing.
PATIENCE = 120
ENDLESS_TURNS = 10**12

# Open MPI on this host alone, as any user, with more ranks than cores, which yield as they wait.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
}


def shared_file(name):
    """Return the path of a file in the folder `shared` beside the checkout, or skip the test."""
    if not (ROOT.parent / "shared").is_dir():
        pytest.skip("the real lattices are not in ../shared")
    return ROOT.parent / "shared" / name


def run(*command, **options):
    """Run a program to its end, and capture its output as text."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": PATIENCE} | options
    return subprocess.run([str(word) for word in command], text=True, check=False, **options)


def run_command(*arguments, **options):
    return run(*COMMAND, *arguments, **options)


def run_python(script, *arguments, **options):
    return run(sys.executable, "-c", script, *arguments, **options)


def run_main(module, *arguments, **options):
    """Run the function `main` of a module of the tests, in a process of its own."""
    script = (
        f"import sys; sys.path[:] = {sys.path!r}; import {module}; {module}.main(*sys.argv[1:])"
    )
    return run_python(script, *arguments, **options)


def output_of(result):
    """Return the output of a program that must have succeeded without complaint."""
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


def read_csv(path):
    return np.genfromtxt(path, delimiter=",", names=True, ndmin=1)


def random_coordinates(count, seed=0, **sizes):
    """Return the six coordinates, each uniform within its size."""
    sizes = {"x": 5e-3, "px": 1e-3, "y": 5e-3, "py": 1e-3, "zeta": 0.1, "delta": 2e-3} | sizes
    random = np.random.default_rng(seed)
    return {name: random.uniform(-size, size, count) for name, size in sizes.items()}


def random_beam(reference, count, seed=0, **sizes):
    return sl.Particles(reference, **random_coordinates(count, seed, **sizes))


def assert_same_bits(actual, expected):
    """Assert that two particle sets are equal in every bit of every stored field."""
    for field, values in expected.to_dict().items():
        np.testing.assert_array_equal(
            actual.read(field).view(np.int64), values.view(np.int64), err_msg=field
        )


def assert_agree(actual, expected, tolerance):
    """Assert equal STATE_FIELDS, and coordinates within `tolerance` of their column's largest."""
    for field in STATE_FIELDS:
        np.testing.assert_array_equal(actual[field], expected[field], err_msg=field)
    for field in COORDINATES:
        limit = tolerance * np.abs(expected[field]).max()
        np.testing.assert_allclose(
            actual[field], expected[field], rtol=0, atol=limit, equal_nan=False, err_msg=field
        )
