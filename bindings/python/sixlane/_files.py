"""What the package's own readers and writers share: errors, and replacing a file in one step."""

import contextlib
import errno
import io
import os
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._errors import Error, FileError, FormatError, UnsupportedError
from ._optional import require


def check_expansion(path: Path, size: int) -> None:
    """Refuse a small file that stands for many bytes, by the library's rule for gzip."""
    if size > 2**24 + 200 * path.stat().st_size:
        raise UnsupportedError(
            f"it unpacks to {size} bytes, which is more than 16 MiB plus 200 times its size; "
            "if that is meant, save it without compression"
        )


def h5py() -> Any:
    """Return that module."""
    return require("h5py", "hdf5", "an HDF5 file")


class _PatientFile(io.FileIO):
    """Keeps its first failure for later, since HDF5 cannot close a file after one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        with self._keeping_failure():
            while rest and self.failure is None:
                rest = rest[super().write(rest) :]
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        with self._keeping_failure():
            return super().truncate(size)
        return 0

    @contextlib.contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error


def _claim_room(descriptor: int) -> None:
    """Take from the disk all that a file with holes will need."""
    facts, disk = os.fstat(descriptor), os.fstatvfs(descriptor)
    # Asking for too much would fill the disk for a moment, for other programs too.
    if disk.f_blocks > 0 and facts.st_size - 512 * facts.st_blocks > disk.f_bfree * disk.f_frsize:
        raise OSError(f"it needs {facts.st_size} bytes, which is more than its disk has free")
    try:
        os.posix_fallocate(descriptor, 0, facts.st_size)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.EOPNOTSUPP):
            raise


@contextlib.contextmanager
def new_hdf5(path: Path) -> Iterator[Any]:
    """Yield a new HDF5 file. Datasets that are left unwritten get their room on the disk too."""
    with _PatientFile(path, "w+") as raw:
        try:
            with h5py().File(raw, "w") as file:
                yield file
        finally:
            if raw.failure is not None:
                raise raw.failure
        _claim_room(raw.fileno())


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
    except Error:
        raise
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise FileError(f"{path}: cannot write it: {reason}") from None


def sync(path: Path) -> None:
    """Wait until a file is on its disk."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path beside the file to write to. A failure leaves the file as it was."""
    target = path.resolve()
    part = target.with_name(f"{target.name}.{os.getpid()}-{threading.get_native_id()}.part")
    with writing(path):
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise FileError(f"{path}: cannot write it: it is read-only, or not a regular file")
        try:
            yield part
            sync(part)
            if target.exists():
                shutil.copymode(target, part)
            part.replace(target)
        finally:
            part.unlink(missing_ok=True)
