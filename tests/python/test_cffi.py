"""cffi reads the header's declarations as they are, and tracks."""

import sys

import numpy as np

import sixlane as sl
from bindings.generate.header import parse
from examples.track_cffi import bind
from sixlane._ffi import _library
from support import EXAMPLE_RING, ROOT, output_of, run

HEADER = ROOT / "include/sixlane.h"


def run_example(lattice, device):
    script = ROOT / "examples/track_cffi.py"
    return run(sys.executable, script, HEADER, _library.load()._name, lattice, device)


def test_it_sees_every_function_and_constant():
    ffi, lib = bind(HEADER, _library.load()._name)
    header = parse(HEADER.read_text())
    assert set(dir(lib)) == {*header.functions, *header.constants}
    assert {name: getattr(lib, name) for name in header.constants} == header.constants
    for name, function in header.functions.items():
        assert len(ffi.typeof(getattr(lib, name)).args) == len(function.parameters)


def test_its_example_gives_the_bits_of_the_package(ring, device):
    beam = sl.Particles(ring.reference, x=1e-3 * np.arange(5))
    sl.TrackJob(ring, beam, "cpu").track(1000)
    printed = output_of(run_example(EXAMPLE_RING, device))
    assert [float(x) for x in printed.split()] == beam.x.tolist()


def test_its_example_reports_a_failure():
    result = run_example("absent.json", "cpu")
    assert result.returncode == 1
    assert "absent.json" in result.stderr
    assert "Traceback" not in result.stderr
