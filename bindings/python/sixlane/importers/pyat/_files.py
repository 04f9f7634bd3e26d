"""Has pyAT read its own files."""

import contextlib
import io
import warnings
from pathlib import Path
from typing import Any

from ..._base._errors import ArgumentError, Error, FileError, FormatError
from ..._base._optional import require
from ..._io._streams import first_bytes
from .._common._importer import pick
from . import _syntax

_SUFFIXES = (".mat", ".m", ".repr")
_JSON_SIGNATURE = b'"atjson"'
_SIGNATURE_BYTES = 256  # AT writes it first.


def recognises(path: Path) -> bool:
    """Return whether the file has one of AT's suffixes, or is JSON that AT wrote."""
    suffix = path.suffix.lower()
    return suffix in _SUFFIXES or (
        suffix == ".json" and _JSON_SIGNATURE in first_bytes(path, _SIGNATURE_BYTES)
    )


def import_pyat() -> Any:
    """Return the package, which may print as it loads."""
    with contextlib.redirect_stdout(io.StringIO()):
        return require("at", "pyat", "a pyAT lattice")


def _variable(path: Path, name: str) -> str:
    matlab = require("scipy.io", "pyat", "a pyAT lattice")
    try:
        variables = [variable for variable, *_ in matlab.whosmat(path)]
    except NotImplementedError:
        return name  # The file is HDF5, which only pyAT looks into.
    return pick(name, variables, "variable")


def load(path: Path, sequence: str | None, *, is_trusted: bool) -> Any:
    """Return the `at.Lattice` in a file. pyAT's warnings, often thousands, become one."""
    at = import_pyat()
    if sequence is not None and path.suffix.lower() != ".mat":
        raise ArgumentError(f"{path} holds one lattice; only a .mat file has several to pick from")
    try:
        path.open("rb").close()
    except OSError as error:
        raise FileError(f"cannot open {path}: {error.strerror}") from None
    with warnings.catch_warnings(record=True) as caught, contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("always", at.AtWarning)
        try:
            if not is_trusted and path.suffix.lower() in (".m", ".repr"):
                _syntax.check(path, [kind.__name__ for kind in at.Element.subclasses()])
            choice = {} if sequence is None else {"use": _variable(path, sequence)}
            ring = at.load_lattice(path, **choice)
        except (Error, MemoryError):
            raise
        except Exception as error:  # noqa: BLE001 (pyAT evaluates the file, so any may come)
            cause = str(error) or type(error).__name__
            raise FormatError(f"pyAT cannot load {path}: {cause}") from None
    if len(ring) == 0:
        raise FormatError(f"pyAT finds no elements in {path}")
    if remarks := [each.message for each in caught if each.category is at.AtWarning]:
        first = " ".join(str(remarks[0]).split())
        warnings.warn(f"{path}: pyAT warns of {len(remarks)} things, first: {first}", stacklevel=2)
    return ring
