"""Sharing particles on a CUDA device: with a mock of the driver, and with CuPy and PyTorch."""

import os
import sys

import numpy as np
import pytest

import sixlane as sl
from languages import compile_program, run_julia
from sixlane.commands._placement import pick_gpu
from support import EXAMPLE_RING, ROOT, output_of, run

FIELDS = ("x", "px", "y", "py", "zeta", "delta", "state")
NVRTC = "nvidia/cu13/lib/libnvrtc.so.13"
BUILTINS = "nvidia/cu13/lib/libnvrtc-builtins.so.13.0"
IDLE = """extern "C" __global__ void idle() {
  for (long long start = clock64(); clock64() - start < 50000000;) {}
}"""

# The mock's memory is the host's, so NumPy can stand in for a package that takes DLPack.
WITH_THE_MOCK = """
import ctypes, gc
import numpy as np, pytest, sixlane as sl
from sixlane._devices._dlpack import open_capsule

class OnHost:
    def __init__(self, array):
        self.capsule = array.__dlpack__(stream=1, max_version=(1, 0), dl_device=(2, 1), copy=False)
        head, _ = open_capsule(self.capsule)
        assert (head.data, head.device_type, head.device_id) == (array.address, 2, 1)
        head.device_type, head.device_id = 1, 0
    def __dlpack__(self, **_):
        return self.capsule
    def __dlpack_device__(self):
        return 1, 0

line = sl.Elements([sl.Drift(length=1.0)], reference=sl.Reference(p0c=1e9))
beam = sl.Particles(line.reference, x=[1.0, 2.0, 3.0])
job = sl.TrackJob(line, beam, "cuda:1")
array = job.cuda_array("x")
assert array.__dlpack_device__() == (2, 1)
assert array.__cuda_array_interface__ == dict(
    version=3, data=(array.address, False), shape=(3,), strides=None, typestr="<f8", stream=None
)
for refused in ({"copy": True}, {"dl_device": (1, 0)}):
    with pytest.raises(BufferError):
        array.__dlpack__(**refused)
array.__dlpack__()  # A capsule that nobody takes must let go of the view too.
ctypes.c_double.from_address(array.address).value = 5.0
x = np.from_dlpack(OnHost(array))
del array
gc.collect()
assert x.tolist() == beam.read("x").tolist() == [5.0, 2.0, 3.0]
with pytest.raises(sl.BusyError):
    beam.x = 0.0
del x
beam.x = 0.0
state = np.from_dlpack(OnHost(job.cuda_array("state", writable=False)))
assert state.dtype == np.int64 and state.tolist() == [1, 1, 1]
"""


def build_mock(*libraries):
    folders = [f"-I{ROOT / folder}" for folder in (".", "include", "lib", "tests")]
    for library in libraries:
        flags = ["-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", library]
        output_of(run("cc", *flags, *folders, ROOT / "tests/cuda/mock.c"))


@pytest.fixture
def mock_variables(tmp_path):
    """The variables with which a program in any language finds the mock."""
    build_mock(tmp_path / "libcuda.so.1", tmp_path / "libnvrtc.so.13")
    return {"LD_LIBRARY_PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}


@pytest.fixture
def mock(tmp_path):
    """Runs a program with the mock. Its NVRTC lies where pip puts it, out of the loader's sight."""
    (tmp_path / NVRTC).parent.mkdir(parents=True)
    build_mock(tmp_path / "libcuda.so.1", tmp_path / NVRTC, tmp_path / BUILTINS)
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}

    def loaded_by(program):
        # The first folder's name is too long to be searched.
        folders = ["/" + "x" * 300, str(tmp_path)]
        program = f"import sys, sixlane as sl; sys.path[:0] = {folders}\n{program}\n"
        program += "print(open('/proc/self/maps').read())"
        maps = output_of(run(sys.executable, "-c", program, env=environment))
        return {word for word in maps.split() if word.startswith(str(tmp_path / "nvidia"))}

    return loaded_by


def test_a_view_lasts_as_long_as_the_arrays_over_it(mock, tmp_path):
    assert mock(WITH_THE_MOCK + "job.track(1)") == {str(tmp_path / NVRTC), str(tmp_path / BUILTINS)}


def test_arrays_of_other_packages_become_fields(mock):
    mock((ROOT / "tests/cuda/sharing.py").read_text())


def test_julia_shares_both_ways(mock_variables):
    output_of(run_julia(ROOT / "tests/cuda/sharing.jl", EXAMPLE_RING, variables=mock_variables))


def test_fortran_shares_both_ways(mock_variables, tmp_path):
    driver = tmp_path / "libcuda.so.1"
    program = compile_program(ROOT / "tests/cuda/sharing.f90", tmp_path, driver)
    environment = program.keywords["env"]
    folders = os.pathsep.join([str(tmp_path), environment["LD_LIBRARY_PATH"]])
    output_of(
        program(EXAMPLE_RING, env=environment | mock_variables | {"LD_LIBRARY_PATH": folders})
    )


def test_a_patched_nvrtc_compiles_anew(mock, tmp_path):
    for kernels in (1, 2):
        os.utime(tmp_path / NVRTC, (kernels, kernels))
        for _ in range(2):
            mock(WITH_THE_MOCK + "job.track(1)")
            assert len(list(tmp_path.glob("sixlane/cuda/*"))) == kernels


def test_nvrtc_is_not_loaded_without_a_driver(mock, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("This hides any driver that the host has.")
    assert mock("assert 'cuda:0' not in list(sl.devices().id)") == set()


def test_another_device_has_no_cuda_array(ring, beam):
    with pytest.raises(sl.UnsupportedError, match=r"one CUDA device, not on cpu.*device='cuda'"):
        sl.TrackJob(ring, beam).cuda_array("x")


def test_ranks_count_each_gpu_once():
    gpus = {"opencl:0.0": "H100", "opencl:0.1": "H100", "cuda:0": "H100", "cuda:1": "H100"}
    assert [pick_gpu("gpu", gpus, rank) for rank in (1, 2)] == ["opencl:0.1", "opencl:0.0"]
    assert [pick_gpu("cuda", gpus, rank) for rank in (1, 2)] == ["cuda:1", "cuda:0"]
    assert pick_gpu("cuda:0", gpus, 1) == "cuda:0"
    assert pick_gpu("gpu", {"cuda:0": "H100", "cuda:1": "H100"}, 1) == "cuda:1"
    assert pick_gpu("opencl", {"cuda:0": "H100"}, 0) == "opencl"


def kicked_on_the_cpu(ring, beam, turns):
    expected = beam.copy()
    job = sl.TrackJob(ring, expected)
    for _ in range(turns):
        expected.px -= 2**-10 * expected.x
        job.track(1)
    return expected


def assert_same(beam, expected):
    for field in FIELDS:
        np.testing.assert_array_equal(beam.read(field), expected.read(field))


@pytest.mark.parametrize("take", ["from_dlpack", "asarray"])
def test_cupy_kicks_on_a_stream_that_lags(cuda, ring, beam, take):
    cupy = pytest.importorskip("cupy")
    idle = cupy.RawKernel(IDLE, "idle")
    expected = kicked_on_the_cpu(ring, beam, 5)
    job = sl.TrackJob(ring, beam, cuda)
    with cupy.cuda.Stream(non_blocking=True):
        x, px = (getattr(cupy, take)(job.cuda_array(field)) for field in ("x", "px"))
        assert x.data.ptr == job.cuda_array("x").address
        for turn in range(5):
            idle((1,), (1,), ())
            px -= 2**-10 * x
            if turn == 4:
                del x, px
            job.track(1)
    assert_same(beam, expected)
    beam.x = 0.0


@pytest.mark.parametrize("take", ["from_dlpack", "as_tensor"])
def test_pytorch_kicks_in_a_callback_on_a_stream_that_lags(cuda, ring, beam, take):
    torch = pytest.importorskip("torch")
    expected = kicked_on_the_cpu(ring, beam, 5)
    tensors = {}

    def kick(_particles, _turn):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(50_000_000)
            tensors["px"] -= 2**-10 * tensors["x"]

    ring.insert(0, sl.Callback(kick))
    job = sl.TrackJob(ring, beam, cuda)
    tensors.update({field: getattr(torch, take)(job.cuda_array(field)) for field in ("x", "px")})
    assert tensors["x"].data_ptr() == job.cuda_array("x").address
    job.track(5)
    assert_same(beam, expected)
    tensors.clear()
    beam.x = 0.0


def test_cupy_arrays_are_tracked_in_place_behind_a_stream_that_lags(cuda, ring, beam):
    cupy = pytest.importorskip("cupy")
    expected = kicked_on_the_cpu(ring, beam, 5)
    with cupy.cuda.Stream(non_blocking=True):
        both = cupy.asarray(np.stack([beam.read("x"), beam.read("px")]))
        assert_same(sl.Particles(ring.reference, **beam.to_dict() | {"x": both[0]}), beam)
        wrapped = sl.Particles.wrap(
            ring.reference, **beam.to_dict() | {"x": both[0], "px": both[1]}
        )
        job = sl.TrackJob(ring, wrapped, cuda)
        for _ in range(5):
            cupy.RawKernel(IDLE, "idle")((1,), (1,), ())
            both[1] -= 2**-10 * both[0]
            job.track(1)
        np.testing.assert_array_equal(both.get(), [expected.x, expected.px])
    assert_same(wrapped, expected)


def test_pytorch_tensors_are_tracked_in_place_and_kept_alive(cuda, ring, beam):
    torch = pytest.importorskip("torch")
    expected = kicked_on_the_cpu(ring, beam, 5)
    tensors = {name: torch.tensor(beam.read(name), device="cuda") for name in FIELDS[:6]}
    assert_same(sl.Particles(ring.reference, **tensors), beam)
    wrapped = sl.Particles.wrap(ring.reference, **tensors)
    job = sl.TrackJob(ring, wrapped, cuda)
    for turn in range(5):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(50_000_000)
            tensors["px"] -= 2**-10 * tensors["x"]
        job.track(1)
        if turn == 0:
            job.clear_profile()
    assert job.profile().particle_bytes_to_device == job.profile().particle_bytes_to_host == 0
    tensors.clear()
    torch.cuda.empty_cache()
    assert_same(wrapped, expected)
    with pytest.raises(sl.ArgumentError, match=r"x cannot be shared.*detach"):
        sl.Particles.wrap(ring.reference, x=torch.zeros(3, device="cuda", requires_grad=True))


def test_the_example_moves_no_particle_bytes(cuda):
    pytest.importorskip("torch")
    output = output_of(run(sys.executable, ROOT / "examples/wake_pytorch.py", cuda))
    assert "Particle bytes moved: 0\n" in output
