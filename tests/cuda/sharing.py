"""Wraps arrays in the memory of the mock of CUDA's driver. test_cuda.py runs this."""

import ctypes
import gc
import weakref

import numpy as np
import pytest

import sixlane as sl
from sixlane._devices._dlpack import open_capsule

driver = ctypes.CDLL("libcuda.so.1")
driver.cuda_mock_allocate.argtypes = (ctypes.c_int, ctypes.c_size_t)
driver.cuda_mock_allocate.restype = driver.cuda_mock_first_argument.restype = ctypes.c_void_p
line = sl.Elements([sl.Drift(length=1.0)], reference=sl.Reference(p0c=1e9))


def on_device(*values, dtype=float, device=1):
    """The mock's memory is the host's, so NumPy can lay the array out."""
    size = np.array(values, dtype).nbytes
    memory = (ctypes.c_char * size).from_address(driver.cuda_mock_allocate(device, size))
    array = np.frombuffer(memory, dtype)
    array[:] = values
    return array


class ByInterface:
    """An array of a package that has only the CUDA Array Interface."""

    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__array_interface__


class ByDlpack:
    """An array of a package that has only DLPack, and gives an offset."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 2, 1

    def __dlpack__(self, *, stream, **options):
        assert stream == 1
        capsule = self.array.__dlpack__(**options)
        tensor, _ = open_capsule(capsule)
        tensor.data, tensor.byte_offset = tensor.data - 16, 16
        return capsule


class ByOldDlpack(ByDlpack):
    """Its package is older than DLPack 1."""

    def __dlpack__(self, stream):
        return super().__dlpack__(stream=stream)


def wrap(**fields):
    return sl.Particles.wrap(line.reference, **fields)


for kind in (ByInterface, ByDlpack, ByOldDlpack):
    x = on_device(1, 2, 3)
    is_alive = weakref.ref(x)
    beam = wrap(x=kind(x), y=np.ones(3), state=kind(on_device(1, 0, 1, dtype=np.int64)))
    copy = sl.Particles(line.reference, x=kind(x), y=2.0)
    job = sl.TrackJob(line, beam, "cuda:1")
    job.track(1)
    assert driver.cuda_mock_first_argument() == x.ctypes.data == job.cuda_array("x").address
    x[0] = 5
    del x
    gc.collect()
    assert is_alive() is not None
    assert (beam.x.tolist(), beam.state.tolist()) == ([5, 2, 3], [1, 0, 1])
    assert copy.x.tolist() == [1, 2, 3]
    copy.px = job.cuda_array("x")
    assert copy.px.tolist() == [5, 2, 3]
    with pytest.raises(sl.BusyError, match="wrapped array on cuda:1"):
        sl.TrackJob(line, beam).track(1)
    sl.TrackJob(line, beam.copy()).track(1)
    del beam, job
    gc.collect()
    assert is_alive() is None

    four = on_device(1, 2, 3, 4)
    assert len(wrap(x=kind(four[:0]))) == 0
    read_only = four[:]
    read_only.flags.writeable = False
    for words, arrays in {
        "hold float64 to be wrapped, not float32": [on_device(1, dtype=np.float32)],
        "hold float64 to be wrapped, not int64": [on_device(1, dtype=np.int64)],
        "one dimension": [four.reshape(2, 2)],
        "stride 16": [four[::2]],
        "stride -8": [four[::-1]],
        "read-?only": [read_only],
        "differ in length: x 1, px 3": [four[:1], four[1:]],
        "overlaps": [four[:2], four[1:3]],
        "not aligned": [four.view(np.uint8)[4:20].view(float)],
        "on cuda:0, but that for 'x' is on cuda:1": [four[:1], on_device(1, device=0)],
        "not in the memory of a CUDA device": [np.zeros(2)],
    }.items():
        with pytest.raises(sl.ArgumentError, match=words):
            wrap(**dict(zip(("x", "px"), map(kind, arrays), strict=False)))


class WithOwnCopy(ByInterface):
    """It can copy itself to the host, as CuPy's arrays can."""

    def get(self):
        return self.array.copy()


strided = WithOwnCopy(on_device(1, 2, 3, 4, dtype=np.float32)[::2])
assert sl.Particles(line.reference, x=strided).x.tolist() == [1, 3]
