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
    facts = os.fstat(descriptor)
    try:
        os.posix_fallocate(descriptor, 0, facts.st_size)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.EOPNOTSUPP):
            raise


@contextlib.contextmanager
def new_file(path: Path, **options: object) -> Iterator[Any]:
    """Yield a new HDF5 file. Datasets that are left unwritten get their room on the disk too."""
    with _PatientFile(path, "w+") as raw:
        try:
            with h5py().File(raw, "w", **options) as file:
                yield file
        finally:
            if raw.failure is not None:
                raise raw.failure
        _claim_room(raw.fileno())
