"""Particles in the formats that the C library leaves to Python, chosen by a file's suffix."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base._errors import ArgumentError, FormatError
from .._ffi._arrays import as_reals
from .._io import _files, _hdf5
from . import _openpmd
from ._reference import Reference

Fields = dict[str, NDArray[Any]]


class Format(NamedTuple):
    """How one kind of file is read and written. A writer uses only the reference's species."""

    name: str
    read: Callable[[Path, Reference, bool], Fields]  # The flag is `any_beam`.
    write: Callable[[Path, Fields, Reference], None]


def check_columns(fields: Fields) -> None:
    """Refuse fields that would broadcast into more particles than any of them describes."""
    if not fields:
        raise FormatError("it holds no field")
    shapes = {name: np.shape(values) for name, values in fields.items() if np.size(values) != 1}
    if len(set(shapes.values())) > 1:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise FormatError(f"its fields must have one shape, or one value each, but have {listed}")


def _read_npy(path: Path, _reference: Reference, _any_beam: bool) -> Fields:
    # Mapped, so that a damaged header cannot ask for more memory than the file holds.
    table = np.load(path, mmap_mode="r", allow_pickle=False)
    if table.dtype.names is None:
        raise FormatError("its array has no named fields; save a structured array, or an .npz file")
    return {name: np.array(table[name]) for name in table.dtype.names}


def _write_npy(path: Path, fields: Fields, _reference: Reference) -> None:
    table = np.empty(len(fields["x"]), [(name, values.dtype) for name, values in fields.items()])
    for name, values in fields.items():
        table[name] = values
    with path.open("wb") as file:
        # np.save() overlooks a failure to write the last block of a real file.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(table))
        file.write(table.view(np.uint8).data)


def _read_npz(path: Path, reference: Reference, _any_beam: bool) -> Fields:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        _files.check_expansion(path, sum(member.file_size for member in archive.zip.infolist()))
        if len(set(archive.files)) < len(archive.files):
            raise FormatError(f"it holds a field twice: {', '.join(archive.files)}")
        fields = dict(archive)
    for name in ("mass0", "q0"):
        ours = getattr(reference, name)
        theirs = as_reals(name, fields.pop(name, ours)).item()
        if not np.isclose(theirs, ours, rtol=_openpmd.SAME_MASS, atol=0):
            raise ArgumentError(f"its {name} is {theirs}, but that of the reference is {ours}")
    return fields


def _write_npz(path: Path, fields: Fields, reference: Reference) -> None:
    arrays: dict[str, Any] = {"mass0": reference.mass0, "q0": reference.q0, **fields}
    with path.open("wb") as file:
        np.savez(file, **arrays)


_OPENPMD = Format("openPMD in HDF5", _openpmd.read, _openpmd.write)
_FORMATS = {
    ".npy": Format("a NumPy array", _read_npy, _write_npy),
    ".npz": Format("a NumPy archive", _read_npz, _write_npz),
    ".h5": _OPENPMD,
    ".hdf5": _OPENPMD,
}


def format_of(path: str | os.PathLike[str]) -> Format | None:
    """Return a file's format, or None for comma-separated values. Raise if it cannot be used."""
    name = Path(os.fsdecode(path).lower())
    if name.suffix == ".gz" and Path(name.stem).suffix in _FORMATS:
        raise ArgumentError(f"{os.fsdecode(path)}: only comma-separated values may be gzipped")
    found = _FORMATS.get(name.suffix)
    if found is _OPENPMD:
        _hdf5.h5py()
    return found
