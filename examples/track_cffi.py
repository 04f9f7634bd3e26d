"""Tracks a few particles through cffi, which reads the C header, and not through the package.

Usage: track_cffi.py HEADER LIBRARY LATTICE DEVICE
"""

import re
import sys
from pathlib import Path
from typing import Any

import cffi

COUNT = 5
TURNS = 1000


def bind(header: str, library: str) -> tuple[Any, Any]:
    """Return cffi's `ffi` and `lib`. It has no preprocessor, so those lines alone are dropped."""
    text = Path(header).read_text(encoding="utf-8")
    ffi = cffi.FFI()
    ffi.cdef(re.sub(r"(?ms)^#ifdef __cplusplus$.*?^#endif$|^#.*?$", "", text))
    return ffi, ffi.dlopen(library)


def track(ffi: Any, lib: Any, lattice: str, device: str) -> list[float]:
    """Return the x of each particle after the last turn."""

    def check(status: int) -> None:
        if status != lib.SXL_OK:
            sys.exit(ffi.string(lib.sxl_error_message()).decode())

    def make(kind: str, function: Any, *arguments: Any) -> Any:
        result = ffi.new(f"sxl_{kind} **")
        check(function(*arguments, result))
        return ffi.gc(result[0], getattr(lib, f"sxl_{kind}_release"))

    ring = make("elements", lib.sxl_elements_load, lattice.encode(), ffi.NULL)
    reference = ffi.new("double[3]")
    check(lib.sxl_elements_get_reference(ring, reference, reference + 1, reference + 2))
    beam = make("particles", lib.sxl_particles_create, COUNT, *reference)
    controller = make("controller", lib.sxl_controller_create, device.encode())
    job = make("job", lib.sxl_job_create, controller, ring, beam)

    # A writable view stays current across track calls.
    view = ffi.new("double **")
    check(lib.sxl_particles_view_reals(beam, b"x", lib.SXL_WRITE, view))
    x = view[0][0:COUNT]
    x[0:COUNT] = [1e-3 * i for i in range(COUNT)]
    check(lib.sxl_job_track(job, TURNS))
    result = list(x)
    check(lib.sxl_particles_end_view(beam, b"x", lib.SXL_WRITE))
    return result


def main() -> None:
    """Print the results in digits that read back exactly."""
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    header, library, lattice, device = sys.argv[1:]
    for x in track(*bind(header, library), lattice, device):
        print(f"{x:.17g}")


if __name__ == "__main__":
    main()
