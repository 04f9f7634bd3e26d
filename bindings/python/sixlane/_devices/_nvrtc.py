"""Finds the NVRTC that pip has installed, in folders that the system's loader does not search."""

import contextlib
import ctypes
import functools
import sys
from pathlib import Path

_FILES = ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")


@functools.cache
def load() -> None:
    """Load each release that is there. The C library asks for them by name, and so gets these."""
    for file in _FILES:
        paths = (Path(folder, file) for folder in sys.path if Path(folder).is_absolute())
        # Without NVRTC, the C library lists each CUDA device with that problem.
        with contextlib.suppress(OSError, StopIteration):
            ctypes.CDLL(str(next(filter(Path.is_file, paths))))


def load_for(selection: str) -> None:
    """Call `load` if a device string could select a CUDA device."""
    if any(part.strip().startswith(("cuda", "gpu")) for part in str(selection).split(",")):
        load()
