"""One lattice and beam give the same bits from every language, on every back end.

Each program of tests/languages reads the six coordinates from the file `start`, and writes them and
state, at_turn and at_element to the file `end`. The files hold raw arrays, one after
another, which pass through the language's own arrays.
"""

import functools

import numpy as np
import pytest

import sixlane as sl
from languages import LIBRARY, compile_program, run_julia
from support import COORDINATES, EXAMPLE_RING, ROOT, STATE_FIELDS, output_of, random_coordinates

PROGRAMS = ROOT / "tests/languages"
COUNT = 101
TURNS = 200
START = random_coordinates(COUNT, x=0.03, y=8e-3)


def with_ctypes(device, _folder):
    ring = sl.Elements.load(EXAMPLE_RING)
    beam = sl.Particles(ring.reference, **START)
    sl.TrackJob(ring, beam, device).track(TURNS)
    return b"".join(beam[field].tobytes() for field in COORDINATES + STATE_FIELDS)


def with_cffi(device, _folder):
    pytest.importorskip("cffi")
    from examples.track_cffi import bind  # noqa: PLC0415

    ffi, lib = bind(ROOT / "include/sixlane.h", LIBRARY)

    def result(kind, function, *arguments):
        place = ffi.new(f"{kind} **")
        assert function(*arguments, place) == lib.SXL_OK, ffi.string(lib.sxl_error_message())
        return place[0]

    def make(kind, function, *arguments):
        return ffi.gc(result(kind, function, *arguments), getattr(lib, f"{kind}_release"))

    ring = make("sxl_elements", lib.sxl_elements_load, bytes(EXAMPLE_RING), ffi.NULL)
    reference = ffi.new("double[3]")
    lib.sxl_elements_get_reference(ring, reference, reference + 1, reference + 2)
    beam = make("sxl_particles", lib.sxl_particles_create, COUNT, *reference)
    views = {}
    for field in COORDINATES + STATE_FIELDS:
        kind, view = ("double", "reals") if field in START else ("int64_t", "integers")
        begin = getattr(lib, f"sxl_particles_view_{view}")
        views[field] = result(kind, begin, beam, field.encode(), lib.SXL_WRITE)[0:COUNT]
    for field, values in START.items():
        views[field][0:COUNT] = values.tolist()
    controller = make("sxl_controller", lib.sxl_controller_create, device.encode())
    job = make("sxl_job", lib.sxl_job_create, controller, ring, beam)
    assert lib.sxl_job_track(job, TURNS) == lib.SXL_OK
    end = b"".join(bytes(ffi.buffer(view)) for view in views.values())
    for field in views:
        lib.sxl_particles_end_view(beam, field.encode(), lib.SXL_WRITE)
    return end


def through_files(program, device, folder):
    np.array([START[field] for field in COORDINATES]).tofile(folder / "start")
    output_of(program(EXAMPLE_RING, device, COUNT, TURNS, cwd=folder))
    return (folder / "end").read_bytes()


def with_c(device, folder):
    return through_files(compile_program(PROGRAMS / "track.c", folder), device, folder)


def with_fortran(device, folder):
    return through_files(compile_program(PROGRAMS / "track.f90", folder), device, folder)


def with_julia(device, folder):
    return through_files(functools.partial(run_julia, PROGRAMS / "track.jl"), device, folder)


@pytest.mark.parametrize("track", [with_c, with_ctypes, with_cffi, with_julia, with_fortran])
def test_the_same_bits(track, device, tmp_path):
    def fields(data):
        return np.frombuffer(data, np.int64).reshape(len(COORDINATES + STATE_FIELDS), COUNT)

    expected = fields(with_ctypes("cpu:portable", tmp_path))
    turns = expected[-2]
    assert COUNT / 4 < np.sum(turns == TURNS) < COUNT * 3 / 4
    assert np.any((turns > 0) & (turns < TURNS)), "some are lost on the way"
    np.testing.assert_array_equal(fields(track(device, tmp_path)), expected)
