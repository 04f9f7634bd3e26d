"""Importing the package, finding the library, errors, devices and tables."""

import dataclasses
import doctest
import gc
import importlib.metadata
import operator
import os
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from sixlane._devices import _pyopencl
from sixlane._ffi import _constants, _library
from sixlane._ffi._function import ERROR_OF_STATUS
from support import output_of, run_command, run_python


def test_import_loads_neither_numpy_nor_the_library():
    script = "import sys, sixlane.commands; print({'numpy', 'ctypes'} & set(sys.modules))"
    assert output_of(run_python(script)) == "set()\n"


def test_public_names():
    assert all(hasattr(sl, name) for name in sl.__all__)
    assert set(sl._LAZY) <= set(sl.__all__)
    assert {"Drift", "TrackJob"} <= set(dir(sl))
    with pytest.raises(AttributeError, match="Undulator"):
        sl.Undulator()


def test_example_in_the_docstring():
    failed, attempted = doctest.testmod(sl)
    assert failed == 0 < attempted


def test_package_and_library_are_the_same_release():
    assert importlib.metadata.version("sixlane") == sl.version()


def test_library_named_by_the_environment_has_no_fallback(tmp_path):
    result = run_command("devices", env=os.environ | {"SIXLANE_LIBRARY": str(tmp_path / "no.so")})
    assert result.returncode == 1
    assert "no.so" in result.stderr
    assert "SIXLANE_LIBRARY" in result.stderr


def test_library_inside_the_package_is_found(tmp_path):
    package = shutil.copytree(Path(sl.__file__).parent, tmp_path / "sixlane")
    bundled = shutil.copy(_library.load()._name, package / _library._FILE_NAME)
    environment = os.environ | {"SIXLANE_LIBRARY": ""}
    script = "from sixlane._ffi import _library; print(_library.load()._name)"
    assert output_of(run_python(script, cwd=tmp_path, env=environment)) == f"{bundled}\n"


@pytest.mark.parametrize("part", ["ABI_MAJOR", "ABI_MINOR"])
def test_library_of_another_abi_is_refused(part, monkeypatch):
    monkeypatch.setattr(_library, part, 999)
    with pytest.raises(sl.LibraryError, match=r"has ABI \d+\.\d+, but this package needs .*999"):
        _library.load.__wrapped__()


def test_each_status_has_its_own_exception():
    statuses = {value for name, value in vars(_constants).items() if name.startswith("SXL_ERROR_")}
    assert set(ERROR_OF_STATUS) == statuses | {_constants.SXL_CANCELLED}
    assert len(set(ERROR_OF_STATUS.values())) == len(ERROR_OF_STATUS)


@pytest.mark.parametrize(
    ("call", "error", "built_in"),
    [
        (lambda: sl.Particles(sl.Reference(-1.0)), sl.ArgumentError, ValueError),
        (lambda: sl.Elements().find("q"), sl.NotFoundError, KeyError),
        (lambda: sl.Elements.load(""), sl.FileError, OSError),
        (lambda: sl.Elements.parse("{"), sl.FormatError, ValueError),
    ],
)
def test_failures_are_also_built_in_exceptions(call, error, built_in):
    with pytest.raises(error) as caught:
        call()
    assert isinstance(caught.value, sl.Error)
    assert isinstance(caught.value, built_in)
    assert str(caught.value) == caught.value.args[0] != ""


def test_missing_packages_are_named(ring, monkeypatch):
    monkeypatch.delitem(sys.modules, "sixlane._plots._optics", raising=False)
    for module in ("matplotlib.figure", "pyopencl"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(sl.MissingPackageError, match=r"matplotlib.*sixlane\[plot\]"):
        ring.twiss().plot()
    with pytest.raises(sl.MissingPackageError, match=r"sixlane\[pyopencl\]"):
        _pyopencl.adopt_queue(None)


def test_running_out_of_memory_is_an_exception():
    script = """
import resource, sixlane as sl
sl.Particles(sl.Reference(1e9))
resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
try:
    sl.Particles(sl.Reference(1e9), count=2_000_000_000)
except MemoryError as error:
    print(type(error).__name__)
"""
    assert output_of(run_python(script)) == "OutOfMemoryError\n"


@pytest.mark.parametrize("turns", [2**64 + 1, 2**63, -(2**64) + 1])
def test_integers_do_not_wrap(ring, beam, turns):
    with pytest.raises(sl.ArgumentError, match=f"turns is {turns}"):
        sl.TrackJob(ring, beam).track(turns)
    assert not beam.at_turn.any()


def test_values_of_the_wrong_kind_are_named(ring, beam):
    with pytest.raises(TypeError, match=r"turns must be an integer, not 1\.5"):
        sl.TrackJob(ring, beam).track(1.5)
    with pytest.raises(TypeError, match="p0c must be a real number, not '7e12'"):
        sl.Particles(sl.Reference("7e12"))
    with pytest.raises(TypeError, match="Reference"):
        sl.Particles(7e12)
    with pytest.raises(TypeError, match="Elements"):
        sl.TrackJob(beam, ring)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda ring, beam: sl.TrackJob(ring, "gpu"), "sixlane.Particles, not 'gpu'"),
        (lambda ring, beam: sl.TrackJob(ring, beam, None), "sixlane.Controller, not None"),
        (lambda ring, beam: sl.TrackJob(ring, beam, 0), "a string such as 'cpu', 'cuda:0'"),
        (lambda ring, beam: sl.Study("da", "ring.json"), "sixlane.Elements, not 'ring.json'"),
        (lambda ring, beam: sl.particles_to_pyat(beam.x), "sixlane.Particles, not array"),
        (
            lambda ring, beam: sl.Source("kv", ring.reference).generate(1e3),
            "ids must be an integer",
        ),
        (lambda ring, beam: beam[beam.state > 0], "index the field"),
        (lambda ring, beam: operator.setitem(ring, 0, sl.Marker()), r"insert\(\) another"),
    ],
)
def test_a_newcomers_mistake_is_named(ring, beam, mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake(ring, beam)


def test_pickles_name_no_private_module(ring, beam):
    values = [ring[1], ring.reference, beam, sl.Particles.slots(beam, 50), sl.Callback()]
    values += [ring, ring.twiss(), ring.describe(), sl.State.ALIVE, sl.FileError("gone")]
    values.append(sl.Study("da", ring, turns=1, steps=1, angles=1, r_max=1e-3).run())
    assert b"sixlane._" not in pickle.dumps(values)


def test_public_classes_are_of_the_package_itself():
    values = [getattr(sl, name) for name in sl.__all__ if name != "ElementFunction"]
    assert {each.__module__ for each in values if isinstance(each, type)} == {"sixlane"}


def test_strings_are_not_cut_at_a_nul(ring, tmp_path):
    with pytest.raises(sl.ArgumentError, match="NUL"):
        ring.find("rf\0 and more")
    with pytest.raises(sl.ArgumentError, match="NUL"):
        ring.save(f"{tmp_path}/ring.json\0.gz")
    assert not list(tmp_path.iterdir())


def test_reference_from_other_quantities():
    expected = pytest.approx((3e9, 4e9, -2), rel=1e-15)
    assert dataclasses.astuple(sl.Reference.from_energy(5e9, 4e9, -2)) == expected
    assert dataclasses.astuple(sl.Reference.from_kinetic_energy(1e9, 4e9, -2)) == expected
    assert dataclasses.astuple(sl.Reference.from_gamma(1.25, 4e9, -2)) == expected
    reference = sl.Reference(3e9, 4e9)
    assert (reference.energy0, reference.gamma0, reference.beta0) == (5e9, 1.25, 0.6)


@pytest.mark.parametrize(
    ("quantity", "value"), [("energy", 1e6), ("kinetic_energy", 0), ("gamma", 1), ("gamma", np.nan)]
)
def test_reference_must_move(quantity, value):
    with pytest.raises(sl.ArgumentError, match=f"^{quantity} is"):
        getattr(sl.Reference, f"from_{quantity}")(value)


def test_every_usable_device_can_be_selected():
    usable = [row for row in sl.devices().rows() if not row["problem"]]
    assert "cpu:portable" in [row["id"] for row in usable]
    for row in usable:
        assert sl.Controller(row["id"], on_error=print).devices.rows() == [row]


def test_absent_device_lists_those_present():
    with pytest.raises(sl.NotFoundError, match=r"(?s)abacus.*cpu:portable"):
        sl.Controller("opencl:abacus")


def test_controller_options():
    controller = sl.Controller(threads=2)
    controller.launch_seconds = 0.05
    assert (controller.threads, controller.launch_seconds) == (2, 0.05)
    with pytest.raises(sl.ArgumentError, match="threads"):
        controller.threads = -1
    with pytest.raises(sl.NotFoundError, match="thread_count"):
        sl.Controller(thread_count=2)
    with pytest.raises(AttributeError):
        controller.thread_count = 2


def test_table_is_a_read_only_mapping():
    line = sl.Elements([sl.Drift(name="é", length=2), sl.Marker(name="end")])
    table = line.describe()
    assert set(table) == {"name", "type", "kind", "family", "s", "length"}
    assert table.name.tolist() == ["é", "end"]
    assert table.rows()[1] == {
        "name": "end",
        "type": "Marker",
        "kind": "Marker",
        "family": "end",
        "s": 2.0,
        "length": 0.0,
    }
    assert table.get("beta") is None
    with pytest.raises(ValueError, match="read-only"):
        table.s[0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        table.s.flags.writeable = True
    with pytest.raises(AttributeError):
        table.s = 1
    with pytest.raises(AttributeError, match=r"beta.*length"):
        _ = table.beta


def test_single_values_and_empty_columns():
    summary = sl.Elements([sl.Drift(length=2)]).summarize()
    assert (summary.length, type(summary.length), type(summary.ops)) == (2.0, float, int)
    with pytest.raises(TypeError, match="no rows"):
        summary.rows()
    assert sl.Elements().describe().s.shape == (0,)


def test_column_outlives_its_table(ring):
    expected = ring.describe().s.copy()
    column = ring.describe().s
    gc.collect()
    ring.insert(0, sl.Drift(length=5))
    others = [ring.describe() for _ in range(10)]  # These would reuse freed memory.
    assert others[0].s[-1] != expected[-1]
    np.testing.assert_array_equal(column, expected)
