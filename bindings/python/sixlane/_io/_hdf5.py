"""Creates HDF5 files, so that a full disk is an ordinary error."""

import contextlib
import errno
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._base._optional import require


def h5py() -> Any:
    """Return the module h5py, or raise MissingPackageError."""
    return require("h5py", "hdf5", "an HDF5 file")


class _DeferringFile(io.FileIO):
    """Stores its first failure and goes on, since HDF5 cannot close a file after a failure."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        with self._deferring_failure():
            while rest and self.failure is None:
                rest = rest[super().write(rest) :]
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        with self._deferring_failure():
            return super().truncate(size)
        return 0

    @contextlib.contextmanager
    def _deferring_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error


def _allocate_blocks(descriptor: int) -> None:
    """Allocate the disk blocks of a sparse file, so that later writes cannot fill the disk."""
    facts = os.fstat(descriptor)
    try:
        os.posix_fallocate(descriptor, 0, facts.st_size)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.EOPNOTSUPP):
            raise


@contextlib.contextmanager
def new_file(path: Path, **options: object) -> Iterator[Any]:
    """Yield a new HDF5 file. Disk space is allocated even for datasets that are left unwritten."""
    with _DeferringFile(path, "w+") as raw:
        try:
            with h5py().File(raw, "w", **options) as file:
                yield file
        finally:
            if raw.failure is not None:
                raise raw.failure
        _allocate_blocks(raw.fileno())
