"""Finds the NVRTC that pip has installed, in folders that the system's loader does not search."""

import contextlib
import ctypes
import functools
import os
import sys
from pathlib import Path

_FILES = ("nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")


@functools.cache
def load() -> None:
    """Load each release that is there. The C library asks for them by name, and so gets these."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return  # NVRTC is large, and of no use without a driver.
    for file in _FILES:
        paths = (Path(folder, file) for folder in sys.path if Path(folder).is_absolute())
        # Without NVRTC, the C library lists each CUDA device with that problem.
        with contextlib.suppress(OSError, StopIteration):
            # Unlike Path.is_file, this passes over a folder that cannot be searched.
            path = next(filter(os.path.isfile, paths))
            # Some releases do not look beside themselves for this part.
            for builtins in path.parent.glob("libnvrtc-builtins.so.*"):
                ctypes.CDLL(str(builtins))
            ctypes.CDLL(str(path))


def load_for(selection: str) -> None:
    """Call `load` if a device string could select a CUDA device."""
    if any(part.strip().startswith(("cuda", "gpu")) for part in str(selection).split(",")):
        load()
