"""Formats what the commands print, and checks where they write."""

import errno
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import sixlane as sl
from sixlane._format import counted as counted  # noqa: PLC0414 (the commands take it from here)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PICTURE_FORMATS = ("png", "pdf", "svg", "eps", "ps", "jpg", "jpeg", "tif", "tiff", "webp")


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Print rows of text in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def require_writable(name: str) -> None:
    """Raise FileError now for an output that would fail after a long run. Nothing is changed."""
    import tempfile  # noqa: PLC0415 (slow to import, and most commands write no file)

    path = Path(name)
    try:
        if path.is_dir() or name.endswith(os.sep):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if path.exists() and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        # A regular file is replaced by one written beside it, so its folder must take new files.
        if path.is_file() or not path.exists():
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise sl.FileError(f"cannot write {name}: {error.strerror}") from None


def is_standard_output(name: str) -> bool:
    """Return whether a path, such as /dev/stdout, leads to where `print` writes."""
    try:
        return os.path.samestat(Path(name).stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, AttributeError):
        return False


def picture_format(name: str) -> str:
    """Return the format that a picture's suffix names."""
    # Left to itself, Matplotlib would add a suffix to a name that has none.
    kind = Path(name).suffix.removeprefix(".").lower() or "png"
    if kind not in _PICTURE_FORMATS:
        raise sl.ArgumentError(f"cannot draw {name}: give it the suffix .png, .pdf or .svg")
    return kind


def save_figure(figure: "Figure", name: str) -> None:
    """Write a picture, in the format that its suffix names."""
    figure.savefig(name, format=picture_format(name), dpi=150)
