"""Fixtures that the tests share."""

import os

import pytest

pytest.register_assert_rewrite("support", "madx_oracle", "pyat_oracle", "xsuite_oracle")

import sixlane as sl  # noqa: E402
from sixlane.commands import main  # noqa: E402
from support import EXAMPLE_RING, random_beam  # noqa: E402


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and "SIXLANE_TEST_SLOW" not in os.environ:
        pytest.skip("it is slow; `./dev slow` runs it")


@pytest.fixture(scope="session")
def opencl():
    """The string that selects an OpenCL device: $SIXLANE_TEST_DEVICE, or else the default one."""
    if chosen := os.environ.get("SIXLANE_TEST_DEVICE"):
        return chosen
    if not any(
        row["id"].startswith("opencl") and not row["problem"] for row in sl.devices().rows()
    ):
        pytest.skip("there is no usable OpenCL device")
    return "opencl"


@pytest.fixture
def cuda(monkeypatch, tmp_path):
    """The string that selects a CUDA device, whose kernels are cached in the test's folder."""
    if not any(row["id"].startswith("cuda") and not row["problem"] for row in sl.devices().rows()):
        pytest.skip("there is no usable CUDA device")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return "cuda"


@pytest.fixture(params=["cpu", "opencl"])
def device(request):
    """Each back end in turn."""
    return request.getfixturevalue("opencl") if request.param == "opencl" else request.param


@pytest.fixture
def ring():
    """The example ring."""
    return sl.Elements.load(EXAMPLE_RING)


@pytest.fixture
def beam(ring):
    """Particles that all survive in the example ring."""
    return random_beam(ring.reference, 37, y=2e-3, py=3e-4)


@pytest.fixture
def madx(tmp_path):
    """A MAD-X of the test's own."""
    from madx_oracle import fresh_madx  # noqa: PLC0415 (it skips the test without cpymad)

    with fresh_madx(tmp_path) as instance:
        yield instance


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """Makes an empty folder the working directory."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(workspace, capfd):
    """Runs a command in this process, and gives its output, or its message if it is to fail.

    The capture includes all that a peer, such as MAD-X, might print.
    """

    def run(*arguments, status=0):
        capfd.readouterr()
        assert main([str(word) for word in arguments]) == status
        output, errors = capfd.readouterr()
        assert (output if status == 1 else errors) == ""
        assert "internal error" not in errors
        return errors if status == 1 else output

    return run
