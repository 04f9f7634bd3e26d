"""Users' programs, kernels and buffers."""

import gc
import threading

import numpy as np
import pytest

import sixlane as sl
from support import PATIENCE, assert_same_bits

INTEGERS = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2"}
INTEGERS |= {"int": "i4", "uint": "u4", "long": "i8", "ulong": "u8"}
TYPES = INTEGERS | {"float": "f4", "double": "f8"}

SOURCE = """
#pragma OPENCL FP_CONTRACT OFF
typedef double real;
typedef struct { double a; long b; } pair;

kernel void scale(global double *values, double factor) { values[get_global_id(0)] *= factor; }

kernel void kick(global const double *x, global double *px, double k) {
  const size_t i = get_global_id(0);
  px[i] -= k * x[i];
}

kernel void others(global real *out, real r, pair p, float3 v) {
  out[0] = r, out[1] = p.a, out[2] = p.b, out[3] = v.x, out[4] = v.z;
}

kernel void reverse(global int *values, local int *held) {
  held[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = held[get_local_size(0) - 1 - get_local_id(0)];
}
""" + "".join(f"kernel void put_{t}(global {t} *out, {t} value) {{ *out = value; }}" for t in TYPES)

ANSWER = "kernel void answer(global double *out) { *out = ANSWER; }"


@pytest.fixture(scope="module")
def controller(opencl):
    return sl.Controller(opencl, emulate_gpu=True)


@pytest.fixture(scope="module")
def program(controller):
    return sl.Program(controller, SOURCE)


def answer_of(program):
    out = sl.Buffer.zeros(program.controller, 1)
    program.kernel("answer")(1, out)
    return out.read()[0]


def test_arguments_by_position_and_name(controller, program):
    values = sl.Buffer(controller, [[1.0, 2.0], [3.0, 4.0]])
    scale = program.kernel("scale")
    scale(4, values, 2.0)
    scale(4, factor=5)
    scale(2)
    assert values.read().tolist() == [[50, 100], [30, 40]]
    assert scale.profile().launches == 3
    assert repr(scale) == "<sixlane.Kernel: scale(double* values, double factor)>"
    assert {"scale", "kick", "put_ulong"} < set(program.kernel_names)


@pytest.mark.parametrize("name", TYPES)
def test_each_type_keeps_its_whole_range(controller, program, name):
    out = sl.Buffer.zeros(controller, 1, TYPES[name])
    put = program.kernel(f"put_{name}")
    if name in INTEGERS:
        info = np.iinfo(out.dtype)
        fitting, unfitting = [info.min, info.max], [info.min - 1, info.max + 1, 1.0]
    else:
        info = np.finfo(out.dtype)
        fitting = [info.min, info.max, info.smallest_subnormal, -0.0, 0.1, np.inf, np.nan, 3]
        unfitting = [2**53 + 1] + [1e39] * (name == "float")
    for value in fitting:
        put(1, out, value)
        assert out.read().tobytes() == out.dtype.type(value).tobytes()
    for value in unfitting:
        with pytest.raises(sl.ArgumentError, match="value"):
            put.set(value=value)


def test_vectors_structs_and_typedefs(controller, program):
    out = sl.Buffer.zeros(controller, 5)
    others = program.kernel("others")
    pair = np.array((2.5, 3), dtype="f8,i8")[()]
    others(1, out, np.float64(1.5), pair, (4, 5, 6))
    assert out.read().tolist() == [1.5, 2.5, 3, 4, 6]
    with pytest.raises(sl.ArgumentError, match=r"'r' of 'others' is real: .* by its bytes"):
        others.set(r=1.5)
    with pytest.raises(sl.ArgumentError, match="float3"):
        others.set(v=(1, 2))


def test_wrong_arguments(controller, program, beam):
    scale = program.kernel("scale")
    with pytest.raises(sl.ArgumentError, match="no argument for values, factor"):
        scale(1)
    with pytest.raises(sl.ArgumentError, match=r"'values' .* double\*: the buffer holds float"):
        scale.set(sl.Buffer.zeros(controller, 1, np.float32))
    with pytest.raises(sl.ArgumentError, match=r"'state' needs long\*"):
        scale.set((beam, "state"))
    with pytest.raises(TypeError, match="cannot take ndarray; pass a sixlane"):
        scale.set(beam.x)
    with pytest.raises(TypeError, match="takes 2 arguments, not 3"):
        scale.set(1, 2, 3)
    with pytest.raises(TypeError, match="two values for values"):
        scale.set(beam, values=beam)
    with pytest.raises(sl.NotFoundError, match="no parameter 'gain'"):
        scale.set(gain=2.0)


def test_work_groups_and_local_memory(controller, program):
    values = sl.Buffer(controller, range(8), np.int32)
    reverse = program.kernel("reverse")
    assert reverse.work_group is None
    reverse.work_group = 4
    reverse(8, values, sl.LocalMemory(16))
    assert values.read().tolist() == [3, 2, 1, 0, 7, 6, 5, 4]
    limit = reverse.largest_work_group
    with pytest.raises(sl.ArgumentError, match=f"too large: 'reverse' allows at most {limit} "):
        reverse.work_group = limit + 1
    assert reverse.work_group == (4, 1, 1)
    assert 1 <= reverse.work_group_multiple <= limit
    reverse.work_group = None
    assert reverse.work_group is None


def test_source_that_does_not_compile(controller):
    with pytest.raises(sl.ArgumentError, match=r"(?s)does not compile.*ANSWER"):
        sl.Program(controller, ANSWER)


def test_cpu_back_end_is_refused():
    with pytest.raises(sl.UnsupportedError, match="OpenCL device"):
        sl.Program("cpu", ANSWER)


def test_saved_binary_is_used_until_stale(controller, tmp_path):
    path = tmp_path / "answer.bin.gz"
    first = sl.Program.load(controller, path, ANSWER, defines={"ANSWER": 0.1})
    assert first.from_source
    first.save(path)
    again = sl.Program.load(controller, path, ANSWER, defines={"ANSWER": 0.1})
    assert (again.from_source, answer_of(again)) == (False, 0.1)
    other = sl.Program.load(controller, path, ANSWER, defines={"ANSWER": "6 * 7"})
    assert (other.from_source, answer_of(other)) == (True, 42)
    assert "stale" in other.log


def test_buffers_in_and_out(controller):
    buffer = sl.Buffer(controller, np.arange(6, dtype=">i2").reshape(3, 2).T)
    buffer.write([8.0, 9.0], 1)
    buffer.fill(-1, 5)
    buffer.copy_to(buffer, 1, 2, at=3)
    assert np.asarray(buffer).tolist() == [[0, 8, 9], [8, 3, -1]]
    assert buffer.read(2, 4).tolist() == [9, 8]
    assert (buffer.profile().to_device_bytes, buffer.profile().to_host_bytes) == (16, 16)
    assert sl.Buffer(controller, []).read().shape == (0,)
    assert sl.Buffer(controller, [1, 2**63 + 1], np.uint64).read().tolist() == [1, 2**63 + 1]
    for value in (0.5, 40_000, np.nan):
        with pytest.raises(sl.ArgumentError, match="does not fit in int16"):
            buffer.fill(value)
    with pytest.raises(sl.ArgumentError, match="within the buffer's 6"):
        buffer.read(0, 10**15)
    with pytest.raises(sl.ArgumentError, match="not complex128"):
        sl.Buffer(controller, [1j])


def test_pyopencl_reads_a_buffer(controller):
    pyopencl = pytest.importorskip("pyopencl")
    buffer = sl.Buffer(controller, [1.0, 2.0])
    memory = pyopencl.Buffer.from_int_ptr(buffer.int_ptr)
    seen = np.empty(2)
    pyopencl.enqueue_copy(pyopencl.CommandQueue(memory.context), seen, memory)
    assert seen.tolist() == [1, 2]


def test_use_after_release(controller):
    with (
        sl.Program(controller, ANSWER, defines={"ANSWER": 0.1}) as program,
        sl.Buffer.zeros(controller, 1) as out,
    ):
        kernel = program.kernel("answer")
        kernel.set(out)
    gc.collect()
    kernel(1)
    assert kernel.profile().launches == 1
    with pytest.raises(sl.ArgumentError, match="this Buffer has been released"):
        kernel.set(out)
    kernel.release()
    kernel.release()
    for use in (out.read, lambda: program.log, lambda: program.kernel("answer"), lambda: kernel(1)):
        with pytest.raises(sl.ArgumentError, match="has been released"):
            use()
    assert repr(kernel) == "<sixlane.Kernel: released>"


def test_second_thread_is_told_that_the_kernel_is_busy(program):
    others = program.kernel("others")
    entered, refused = threading.Event(), threading.Event()

    class Slow:
        def __array__(self, *_, **__):
            entered.set()
            refused.wait(PATIENCE)
            return np.zeros(3)

    thread = threading.Thread(target=others.set, kwargs={"v": Slow()})
    thread.start()
    entered.wait(PATIENCE)
    try:
        with pytest.raises(sl.BusyError):
            others(1)
    finally:
        refused.set()
        thread.join()


def test_kicks_between_turns_match_numpy_and_stay_on_the_device(controller, program, ring, beam):
    expected = beam.copy()
    job, reference = sl.TrackJob(ring, beam, controller), sl.TrackJob(ring, expected)
    kick = program.kernel("kick")
    for _ in range(3):
        job.track(progress=False)
        kick(len(beam), beam, beam, k=0.01)
        reference.track(progress=False)
        expected.px -= 0.01 * expected.x
    assert (kick.profile().to_device_bytes, kick.profile().to_host_bytes) == (0, 0)
    assert_same_bits(beam, expected)


def test_names_that_built_in_functions_have_too(opencl, tmp_path):
    source = "kernel void step(global double *length) { length[0] = 2; }"
    sl.Program(opencl, source).save(tmp_path / "step.bin")
    program = sl.Program.load(opencl, tmp_path / "step.bin")
    assert program.kernel_names == ["step"]
    buffer = sl.Buffer.zeros(program.controller, 1)
    program.kernel("step")(1, length=buffer)
    assert buffer.read().tolist() == [2]
