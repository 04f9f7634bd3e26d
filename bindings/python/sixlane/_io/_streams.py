"""Recognises paths of streams and devices, and locks a file against other runs."""

import contextlib
import errno
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from .._base._errors import BusyError

_MOST_LINKS = 40


def descriptor_behind(path: Path) -> int | None:
    """Return the open descriptor that a path such as /dev/stdout stands for, if any."""
    with contextlib.suppress(OSError):
        for _ in range(_MOST_LINKS):
            if path.name.isdecimal() and path.parent.samefile("/proc/self/fd"):
                return int(path.name)
            path = path.parent / path.readlink()
    return None


def is_stream(path: Path) -> bool:
    """Return whether an output is written as it comes, and so cannot be replaced in one step."""
    return descriptor_behind(path) is not None or (path.exists() and not path.is_file())


def first_bytes(path: Path, count: int) -> bytes:
    """Return the start of a regular file. Any other gives no bytes, since reading drains a pipe."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(count)
    return b""


def open_stream(path: Path) -> int:
    """Return a new descriptor to write through. Opening by name would overwrite a stream's file."""
    descriptor = descriptor_behind(path)
    return os.open(path, os.O_WRONLY) if descriptor is None else os.dup(descriptor)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold NAME.lock beside a file, as the library does for a study, or raise BusyError."""
    lock = Path(f"{os.path.realpath(path)}.lock")
    while True:
        try:
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        except OSError:
            break  # The folder is not writable, so no run can replace the file either.
        with os.fdopen(descriptor, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:  # A network file system may have no locks, which is no error.
                if error.errno == errno.EWOULDBLOCK:
                    raise BusyError(f"{path}: another run is using it") from None
            if os.fstat(descriptor).st_nlink == 0:
                continue  # The lock's last holder removed the file after we opened it.
            try:
                yield
            finally:
                if os.fstat(descriptor).st_size == 0:  # A file with content belongs to the user.
                    lock.unlink(missing_ok=True)
            return
    yield
