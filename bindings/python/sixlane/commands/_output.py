"""Formats what the commands print, and checks where they write."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import sixlane as sl
from sixlane._files import replacing, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PICTURE_FORMATS = ("png", "pdf", "svg", "eps", "ps", "jpg", "jpeg", "tif", "tiff", "webp")


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Print rows of text in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def require_writable(*outputs: str | None) -> None:
    """Raise now for outputs that would fail, or spoil each other, after a long run."""
    names = [name for name in outputs if name is not None]
    if len({Path(name).resolve() for name in names}) < len(names):
        raise sl.ArgumentError(f"the outputs need a file each, but are {', '.join(names)}")
    for name in names:
        _try_writing(name)


def _try_writing(name: str) -> None:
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


def is_stream(name: str) -> bool:
    """Return whether an output is written as it comes, and so cannot be replaced in one step."""
    return is_standard_output(name) or (Path(name).exists() and not Path(name).is_file())


@contextlib.contextmanager
def opened_output(name: str) -> Iterator[BinaryIO]:
    """Yield an output to write to. A failure leaves an existing file as it was."""
    path = Path(name)
    if is_standard_output(name):
        # Opening it by its name would empty a file that the shell appends to.
        with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as file:
            yield file
    elif is_stream(name):
        with writing(path), path.open("wb") as file:
            yield file
    else:
        with replacing(path) as part, part.open("wb") as file:
            yield file


def picture_format(name: str) -> str:
    """Return the format that a picture's suffix names."""
    # Left to itself, Matplotlib would add a suffix to a name that has none.
    kind = Path(name).suffix.removeprefix(".").lower() or "png"
    if kind not in _PICTURE_FORMATS:
        raise sl.ArgumentError(f"cannot draw {name}: give it the suffix .png, .pdf or .svg")
    return kind


def save_figure(figure: "Figure", name: str) -> None:
    """Write a picture, in the format that its suffix names."""
    kind = picture_format(name)
    with opened_output(name) as file:
        figure.savefig(file, format=kind, dpi=150)
