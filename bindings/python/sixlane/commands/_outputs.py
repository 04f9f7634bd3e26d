"""The one place that decides what a command may write, and how it opens that.

Each argument that names a file has the type `input_of(KIND)` or `output_of(KIND)`. Before a command
runs, `check` compares them all with each other.
"""

import argparse
import contextlib
import errno
import fcntl
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import sixlane as sl
from sixlane._io import _streams

from . import _ranks

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Kind(NamedTuple):
    """A kind of data, and the suffixes of the formats in which it can be written."""

    noun: str
    text: tuple[str, ...] = ()  # These may be gzipped.
    binary: tuple[str, ...] = ()
    needs_file: bool = False  # It is read back, or written in place, which a stream cannot be.


_CSV = (".csv", ".txt", ".dat")
_HDF5 = (".h5", ".hdf5")
_PICTURES = (".png", ".pdf", ".svg", ".eps", ".ps", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")

LATTICE = Kind("a lattice", (".json",), (".sxl",))
STRENGTHS = Kind("MAD-X's strengths", binary=(".str",))
PARTICLES = Kind("particles", _CSV, (".npy", ".npz", *_HDF5))
TABLE = Kind("a table", _CSV)
OPTICS = Kind("optics", (".tfs", ".twiss", ".txt", ".dat", ".out"))
SURVEY = Kind("a survey", (".tfs", ".survey", ".txt", ".dat", ".out"))
PICTURE = Kind("a picture", binary=_PICTURES)
RECORDS = Kind("records", binary=_HDF5, needs_file=True)
CHECKPOINT = Kind("a checkpoint", needs_file=True)
OTHER = Kind("what no command writes")


class File(str):
    """A path as the user gave it, with what the command does with it."""

    kind: Kind
    is_output: bool


def _typed(kind: Kind, *, is_output: bool) -> Callable[[object], File]:
    def make(name: object) -> File:
        file = File("/dev/stdout" if is_output and name == "-" else name)
        file.kind, file.is_output = kind, is_output
        return file

    return make


def input_of(kind: Kind) -> Callable[[object], File]:
    """Return the type of an argument that names a file to read."""
    return _typed(kind, is_output=False)


def output_of(kind: Kind) -> Callable[[object], File]:
    """Return the type of an argument that names a file to write."""
    return _typed(kind, is_output=True)


def _suffixes(name: str) -> tuple[str, bool]:
    """Return the suffix of the format, and whether .gz follows. A number, as in run.2, is none."""
    suffix = Path(name.removesuffix(".gz")).suffix.lower()
    return suffix if re.search("[a-z]", suffix) else "", name.endswith(".gz")


def _check_format(output: File) -> None:
    kind, (suffix, is_gzipped) = output.kind, _suffixes(output)
    allowed = kind.text if is_gzipped else (*kind.text, *kind.binary)
    if kind is not CHECKPOINT and (suffix not in allowed if suffix else not allowed):
        usual = ", ".join((*kind.text[:1], *kind.binary[:3]))
        packed = f"; {kind.text[0]}.gz is gzipped" if kind.text else ""
        raise sl.ArgumentError(
            f"cannot write {kind.noun} to {output}: give it the suffix {usual}{packed}"
        )


def _check_access(output: File) -> None:
    import tempfile  # noqa: PLC0415 (slow to import, and most commands write no file)

    path = Path(output)
    try:
        if path.is_dir() or output.endswith(os.sep):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if _streams.descriptor_behind(path) is not None:
            path.stat()
        elif path.exists() and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if not _streams.is_stream(path):
            # A regular file is replaced by one written beside it, so its folder must be writable.
            tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
        elif output.kind.needs_file:
            raise OSError(0, f"only a regular file can hold {output.kind.noun}")
    except OSError as error:
        raise sl.FileError(f"cannot write {output}: {error.strerror}") from None


def _is_same(first: str, second: str) -> bool:
    with contextlib.suppress(OSError):
        return Path(first).samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


def _updates_whole(output: File, input_file: File) -> bool:
    """Return whether an output holds all that an input did, in the same format."""
    if output.kind is not input_file.kind or _suffixes(output) != _suffixes(input_file):
        return False
    if _suffixes(input_file)[0] in _HDF5:
        from sixlane._particles._openpmd import is_ours  # noqa: PLC0415 (it imports NumPy)

        if not is_ours(Path(input_file)):  # Another code's file has records that we do not keep.
            return False
    return not _streams.is_stream(Path(output))


def _is_appended_to(output: File) -> bool:
    if _streams.is_stream(Path(output)) or not is_standard_output(output):
        return False
    return bool(fcntl.fcntl(sys.stdout.fileno(), fcntl.F_GETFL) & os.O_APPEND)


def _files_in(arguments: argparse.Namespace) -> Iterator[File]:
    for value in vars(arguments).values():
        members = value if isinstance(value, list) else [value]
        yield from (each for each in members if isinstance(each, File))


def protect(arguments: argparse.Namespace, inputs: Iterable[File]) -> None:
    """Raise if any of the command's outputs would destroy one of these inputs."""
    outputs = [each for each in _files_in(arguments) if each.is_output]
    for input_file, output in itertools.product(inputs, outputs):
        is_lost = _is_same(input_file, output) and not _updates_whole(output, input_file)
        if is_lost and Path(input_file).is_file():
            through = "" if input_file == output else f" {input_file}"
            raise sl.ArgumentError(
                f"cannot write {output.kind.noun} to {output}: it is the input{through}, which "
                "would be lost"
            )


def check(arguments: argparse.Namespace) -> None:
    """Raise now for outputs that would fail after a long run, or spoil an input or each other."""
    files = list(_files_in(arguments))
    outputs = [each for each in files if each.is_output]
    protect(arguments, (each for each in files if not each.is_output))
    for first, second in itertools.combinations(outputs, 2):
        if _is_same(first, second) and not _is_same(first, os.devnull):
            raise sl.ArgumentError(f"the outputs need a file each, but are {first}, {second}")
    for output in outputs:
        if _is_appended_to(output):
            raise sl.ArgumentError(f"{output} would replace the file that the shell appends to")
        if _ranks.rank() == 0:  # The others write nothing there, and may not see its folder.
            _check_access(output)
        _check_format(output)


def is_standard_output(name: str) -> bool:
    """Return whether a path, such as /dev/stdout, leads to where `print` writes."""
    try:
        return os.path.samestat(Path(name).stat(), os.fstat(sys.stdout.fileno()))
    except (OSError, AttributeError):
        return False


@contextlib.contextmanager
def opened(name: str) -> Iterator[BinaryIO]:
    """Yield an output to write to. A failure leaves an existing file as it was."""
    from sixlane._io._files import replacing  # noqa: PLC0415 (it is slow to import)

    with replacing(Path(name)) as part, part.open("wb") as file:
        yield file


def save_figure(figure: "Figure", name: str) -> None:
    """Write a picture, in the format that its suffix names."""
    with opened(name) as file:
        # Left to itself, Matplotlib would add a suffix to a name that has none.
        figure.savefig(file, format=_suffixes(name)[0].removeprefix(".") or "png", dpi=150)
