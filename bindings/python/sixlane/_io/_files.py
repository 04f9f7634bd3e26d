"""What the package's own readers and writers share: errors, and replacing a file in one step."""

import contextlib
import errno
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from .._base._errors import Error, FileError, FormatError, OutOfMemoryError, UnsupportedError
from . import _streams

_Loaded = TypeVar("_Loaded")

_MOST_EXPANSION = 1100  # Deflate packs at most 1,032 bytes into one.


def check_expansion(path: Path, size: int) -> None:
    """Refuse a file whose unpacked `size` is beyond any compression ratio, or beyond memory."""
    if size > 2**24 + _MOST_EXPANSION * path.stat().st_size:
        raise UnsupportedError(
            f"it unpacks to {size} bytes, which is more than 16 MiB plus {_MOST_EXPANSION} times "
            "its size; if that is meant, save every value"
        )
    if size > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2:
        raise OutOfMemoryError(f"it unpacks to {size} bytes, which is over half of the memory")


def bytes_of(save: Callable[[Path], None], suffix: str = "") -> bytes:
    """Return what a function writes to a file."""
    with tempfile.TemporaryDirectory(prefix="sixlane-") as folder:
        save(Path(folder, f"saved{suffix}"))
        return Path(folder, f"saved{suffix}").read_bytes()


def from_bytes(load: Callable[[Path], _Loaded], content: bytes, suffix: str = "") -> _Loaded:
    """Return what a function reads from a file with this content."""
    with tempfile.TemporaryDirectory(prefix="sixlane-") as folder:
        Path(folder, f"saved{suffix}").write_bytes(content)
        return load(Path(folder, f"saved{suffix}"))


@contextlib.contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file into our own error, which names it."""
    try:
        yield
    except Error as error:
        raise type(error)(f"{path}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001 (a damaged file makes its reader raise anything)
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise FileError(f"{path}: cannot read it: {os.strerror(error.errno or 0)}") from None
        raise FormatError(f"{path}: it is damaged, or is not {kind} ({error})") from None


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure of the system into a FileError that names the file."""
    try:
        yield
    except (Error, BrokenPipeError):
        raise
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise FileError(f"{path}: cannot write it: {reason}") from None


def check_free_space(folder: Path, size: int) -> None:
    """Raise OSError if a folder's disk has fewer than `size` bytes free."""
    disk = os.statvfs(folder)
    if disk.f_blocks > 0 and size > disk.f_bfree * disk.f_frsize:
        raise OSError(f"it needs {size} bytes, which is more than its disk has free")


def sync(path: Path) -> None:
    """Wait until a file is on its disk."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextlib.contextmanager
def _copying_to_stream(path: Path) -> Iterator[Path]:
    """Yield a temporary file, and then copy it to a stream, since some writers need to seek."""
    with writing(path), tempfile.TemporaryDirectory(prefix="sixlane-") as folder:
        yield Path(folder, "part")
        with (
            Path(folder, "part").open("rb") as part,
            os.fdopen(_streams.open_stream(path), "wb") as stream,
        ):
            shutil.copyfileobj(part, stream)


def replacing(path: Path) -> contextlib.AbstractContextManager[Path]:
    """Give a path to write to in place of this one. A failure leaves a file as it was."""
    return _copying_to_stream(path) if _streams.is_stream(path) else _renaming(path)


@contextlib.contextmanager
def _renaming(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    part = target.with_name(f"{target.name}.{os.getpid()}-{threading.get_native_id()}.part")
    with writing(path):
        if target.is_symlink() or (target.exists() and not os.access(target, os.W_OK)):
            raise FileError(f"{path}: cannot write it: it is read-only, or a circle of links")
        try:
            yield part
            sync(part)
            if target.exists():
                shutil.copymode(target, part)
            part.replace(target)
        finally:
            part.unlink(missing_ok=True)
