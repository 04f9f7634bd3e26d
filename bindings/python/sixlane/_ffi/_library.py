"""Finds and loads the C library."""

import ctypes
import functools
import os
import sys
from pathlib import Path

from .._base._errors import LibraryError

# This package needs this major version of the ABI, and at least this minor one.
ABI_MAJOR = 0
ABI_MINOR = 1

_FILE_NAME = "libsixlane.0.dylib" if sys.platform == "darwin" else "libsixlane.so.0"


def _locate() -> str:
    if chosen := os.environ.get("SIXLANE_LIBRARY"):
        return chosen
    package = Path(__file__).resolve().parents[1]
    checkout = package.parent.parent.parent
    folders = [package]
    if package == checkout / "bindings/python/sixlane":
        folders.append(checkout / "build/prefix/lib")
    for folder in folders:
        if (folder / _FILE_NAME).exists():
            return str(folder / _FILE_NAME)
    return _FILE_NAME  # The system's loader searches for a bare name.


@functools.cache
def load() -> ctypes.CDLL:
    """Return the C library, loading it and checking its ABI on the first call."""
    path = _locate()
    try:
        library = ctypes.CDLL(path)
        major, minor = library.sxl_abi_major(), library.sxl_abi_minor()
    except (OSError, AttributeError) as error:
        raise LibraryError(
            f"cannot load the C library ({error}); build it with `./dev build`, "
            "or set SIXLANE_LIBRARY to its path"
        ) from None
    if major != ABI_MAJOR or minor < ABI_MINOR:
        raise LibraryError(
            f"{path} has ABI {major}.{minor}, but this package needs "
            f"{ABI_MAJOR}.{ABI_MINOR} or a later {ABI_MAJOR}.x"
        )
    library.sxl_version.restype = ctypes.c_char_p
    library.sxl_error_message.restype = ctypes.c_char_p
    return library


def version() -> str:
    """Return the release of the C library, as "major.minor.patch"."""
    release: bytes = load().sxl_version()
    return release.decode()


def error_message() -> str:
    """Return why this thread's last failing call failed."""
    message: bytes = load().sxl_error_message()
    return message.decode(errors="replace")
