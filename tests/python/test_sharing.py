"""Particle memory that is shared with NumPy and pyopencl."""

import ctypes
import gc
import re
import sys
import weakref

import numpy as np
import pytest

import sixlane as sl
from support import ROOT, assert_same_bits, output_of, random_beam, run

# NVIDIA's compiler remarks on any kernel that it has not cached, and pyopencl then warns.
PYTHON = (sys.executable, "-Wignore:Non-empty compiler output")


@pytest.fixture(params=["cpu", "opencl", "separate"])
def controller(request):
    """Each back end, and OpenCL with its own copy of all data."""
    if request.param == "cpu":
        return sl.Controller("cpu")
    return sl.Controller(request.getfixturevalue("opencl"), emulate_gpu=request.param == "separate")


@pytest.fixture
def cl():
    return pytest.importorskip("pyopencl")


@pytest.fixture
def separate(opencl):
    return sl.Controller(opencl, emulate_gpu=True)


@pytest.fixture(params=[False, True], ids=["default", "separate"])
def job(request, cl, opencl, ring, beam):
    return sl.TrackJob(ring, beam, sl.Controller(opencl, emulate_gpu=request.param))


def kicked_on_cpu(ring, beam):
    """Return a copy after a turn, a kick of 1e-4 and another turn."""
    copy = beam.copy()
    job = sl.TrackJob(ring, copy)
    job.track()
    copy.px += 1e-4
    job.track()
    return copy


def run_example(name, *arguments):
    """Return the particle bytes moved, by an example that checks its own result."""
    script = ROOT / "examples" / name
    output = output_of(run(*PYTHON, script, *arguments, "--count=200", "--turns=5"))
    assert float(re.search(r"no wake: (.*)", output)[1]) > 1e-3
    assert float(re.search(r"NumPy on the CPU: (.*)", output)[1]) < 1e-12
    return int(re.search(r"Particle bytes moved: (\d+)", output)[1])


@pytest.mark.parametrize("options", [[], ["--emulate-gpu"]])
def test_pyopencl_wake_moves_no_particles(cl, opencl, options):
    assert run_example("wake_pyopencl.py", opencl, *options) == 0


def test_numpy_wake_copies_nothing_where_memory_is_shared(device):
    if sl.Controller(device).devices.kind[0] != "cpu":
        pytest.skip("the device has memory of its own")
    assert run_example("wake_numpy.py", device) == 0


def test_numpy_wake_with_separate_copies(opencl):
    assert run_example("wake_numpy.py", opencl, "--emulate-gpu") > 0


def test_writes_to_a_mapping_are_tracked(controller, ring, beam):
    expected = kicked_on_cpu(ring, beam)
    job = sl.TrackJob(ring, beam, controller)
    addresses = job.addresses()
    job.track()
    with beam.mapped() as fields:
        assert {name: array.ctypes.data for name, array in fields.items()} == addresses
        fields["px"] += 1e-4
        assert ctypes.c_double.from_address(addresses["px"] + 8).value == fields["px"][1]
    job.track()
    assert_same_bits(beam, expected)
    assert all(address % 4096 == 0 for address in addresses.values())


def test_a_mapping_is_of_no_use_once_it_has_ended(beam):
    with beam.mapped() as fields:
        x, part, copy = fields["x"], fields["x"][2:], fields["x"].copy()
    uses = [lambda: fields["x"], lambda: x[0], x.sum, x.copy, lambda: part + 1]
    for use in [*uses, lambda: np.sort(x), lambda: part.__setitem__(0, 1.0)]:
        with pytest.raises(sl.ArgumentError, match="unmapped"):
            use()
    np.testing.assert_array_equal(copy, beam.x)


def test_rules_of_a_mapping(ring, beam):
    job = sl.TrackJob(ring, beam)
    with beam.mapped(writable=False) as fields:
        with pytest.raises(sl.BusyError, match="mapped"):
            job.track()
        with pytest.raises(sl.BusyError, match="already mapped"), beam.mapped():
            pass
        with pytest.raises(sl.ArgumentError, match="only for reading"):
            fields["x"] = 0
        with pytest.raises(sl.NotFoundError, match="chi"):
            fields["chi"]
    with pytest.raises(ZeroDivisionError), beam.mapped():
        _ = 1 / 0
    job.track()
    assert (beam.at_turn == 1).all()


def test_no_view_begins_during_tracking(ring, beam):
    def look(*_):
        with pytest.raises(sl.BusyError, match="being tracked"):
            _ = beam.x
        with beam.mapped():
            pass

    with pytest.raises(sl.BusyError, match="being tracked"):
        sl.TrackJob(ring, beam).track(progress=look)


@pytest.mark.parametrize("allocate", [sl.aligned_array, lambda count: np.zeros(count + 1)[1:]])
def test_wrapped_arrays_are_the_fields(controller, ring, allocate):
    px = allocate(20)
    px[:] = np.linspace(0, 1e-4, 20)
    expected = kicked_on_cpu(ring, sl.Particles(ring.reference, px=px))
    job = sl.TrackJob(ring, sl.Particles.wrap(ring.reference, px=px), controller)
    job.track()
    px += 1e-4
    job.track()
    np.testing.assert_array_equal(px, expected.px)
    assert job.addresses()["px"] == px.ctypes.data


def test_wrapped_arrays_live_as_long_as_they_are_used(ring, opencl):
    x = np.arange(4.0)
    watch = weakref.ref(x)
    beam = sl.Particles.wrap(ring.reference, x=x)
    view = beam.x
    program = sl.Program(sl.Controller(opencl), "kernel void k(global double *x) { x[0] = 7; }")
    kernel = sl.Kernel(program, "k")
    kernel.set(beam)
    del x, beam
    assert view[3] == 3
    del view
    kernel(1)
    assert watch()[0] == 7
    del kernel
    gc.collect()
    assert watch() is None


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({}, TypeError, "at least one"),
        ({"x": [0.0]}, TypeError, "NumPy array"),
        ({"x": np.zeros(2, np.float32)}, sl.ArgumentError, "float64"),
        ({"state": np.ones(2)}, sl.ArgumentError, "int64"),
        ({"x": np.zeros((2, 2))}, sl.ArgumentError, "one dimension"),
        ({"x": np.zeros(4)[::2]}, sl.ArgumentError, "contiguous"),
        ({"x": np.frombuffer(bytes(16))}, sl.ArgumentError, "read-only"),
        ({"x": np.zeros(2), "y": np.zeros(3)}, sl.ArgumentError, "x 2, y 3"),
        (dict.fromkeys("xy", np.zeros(2)), sl.ArgumentError, "overlaps"),
        ({"chi": np.ones(2)}, sl.ArgumentError, "derived"),
    ],
)
def test_unfit_arrays_are_not_wrapped(ring, fields, error, message):
    with pytest.raises(error, match=message):
        sl.Particles.wrap(ring.reference, **fields)


def test_aligned_arrays():
    array = sl.aligned_array(3, np.int64)
    assert (array.tolist(), array.dtype, array.ctypes.data % 4096) == ([0, 0, 0], np.int64, 0)
    assert sl.aligned_array(0).size == 0
    with pytest.raises(sl.ArgumentError, match="negative"):
        sl.aligned_array(-1)
    with pytest.raises(sl.ArgumentError, match="numbers"):
        sl.aligned_array(1, object)


def test_explicit_copies(separate, ring, beam):
    expected = kicked_on_cpu(ring, beam)
    beam.explicit_copies = True
    px, before = beam.px, beam.read("px")
    job = sl.TrackJob(ring, beam, separate)
    job.track()
    np.testing.assert_array_equal(px, before)
    beam.collect("px")
    px += 1e-4
    beam.push()
    job.track()
    beam.collect()
    np.testing.assert_array_equal(px, expected.px)

    beam.x = 1e-3  # An assignment needs no push.
    job.track_range(0, 1)
    assert (beam.read("x") == 1e-3).all()


def test_writes_on_the_device_are_tracked(job, ring, beam):
    other = random_beam(ring.reference, 5)
    expected = kicked_on_cpu(ring, other)
    job.add_particles(other)
    px = job.pyopencl_array("px", other)
    job.track()
    px += 1e-4
    job.track()
    np.testing.assert_array_equal(px.get(), expected.px)
    assert_same_bits(other, expected)
    assert px.queue == job.controller.pyopencl_queue()


def test_views_keep_input_order_through_losses(job, ring):
    wide = random_beam(ring.reference, 3000, x=0.06, y=0.01)
    expected = wide.copy()
    job.add_particles(wide)
    x, state, y = job.pyopencl_array("x", 1), job.pyopencl_array("state", 1, writable=False), wide.y
    for _ in range(3):
        job.track(3)
        sl.TrackJob(ring, expected).track(3)
        np.testing.assert_array_equal(x.get(), expected.x)
        np.testing.assert_array_equal(state.get(), expected.state)
        np.testing.assert_array_equal(y, expected.y)
    assert 0 < (expected.state > 0).sum() < len(wide) / 2


def test_a_device_view_lasts_as_long_as_any_array_over_it(job, beam):
    part = job.pyopencl_array("x")[:2].reshape(1, 2)
    part.fill(0.5)
    x = beam.x
    assert x[:2].tolist() == [0.5, 0.5]
    for write in (
        lambda: x.__setitem__(0, 1),
        lambda: x.__iadd__(1),
        lambda: beam.__setitem__("x", 0),
    ):
        with pytest.raises(sl.BusyError, match="writable view on the device"):
            write()
    with pytest.raises(sl.BusyError, match="writable view on the device"), beam.mapped():
        pass
    result = part + 1
    del part
    beam.x[1] = 0.25
    assert beam.x[:2].tolist() == [0.5, 0.25]
    assert result.get().tolist() == [[1.5, 1.5]]


def test_a_device_view_keeps_its_owners_alive(cl, opencl, ring):
    x = sl.TrackJob(ring, sl.Particles(ring.reference, x=[1, 2]), opencl).pyopencl_array("x")
    gc.collect()
    x += 1
    assert x.get().tolist() == [2, 3]


def test_rules_of_device_views(job, ring, beam):
    host = beam.x
    with pytest.raises(sl.BusyError, match="writable view on the host"):
        job.pyopencl_array("x")
    x = job.pyopencl_array("x", writable=False)
    np.testing.assert_array_equal(x.get(), host)
    with pytest.raises(sl.BusyError, match="another controller"):
        sl.TrackJob(ring, beam).track()
    with pytest.raises(sl.ArgumentError, match="derived"):
        job.pyopencl_array("chi")
    with pytest.raises(sl.NotFoundError, match="no set 1"):
        job.pyopencl_array("x", 1)
    with pytest.raises(sl.UnsupportedError, match="OpenCL"):
        sl.TrackJob(ring, beam).pyopencl_array("y")


def test_adopting_a_queue(cl, opencl, ring, beam):
    expected = kicked_on_cpu(ring, beam)
    context = cl.Context([sl.Controller(opencl).pyopencl_queue().device])
    queue = cl.CommandQueue(context)
    job = sl.TrackJob(ring, beam, sl.Controller.from_pyopencl(queue))
    px = job.pyopencl_array("px")
    assert (px.queue, px.context) == (queue, context)
    job.track()
    px += 1e-4
    job.track()
    assert_same_bits(beam, expected)

    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    with pytest.raises(sl.Error, match="order"):
        sl.Controller.from_pyopencl(cl.CommandQueue(context, properties=unordered))
    with pytest.raises(TypeError, match="CommandQueue"):
        sl.Controller.from_pyopencl(context)
