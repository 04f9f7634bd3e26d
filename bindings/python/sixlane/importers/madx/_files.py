"""Tells MAD-X's files from others, and finds those of a folder."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..._base._errors import ArgumentError, FileError
from ..._io._streams import first_bytes

# A folder's files are read in this order: strengths may change elements, and may use the beam.
_PARTS = (".seq", ".beam", ".str")
_SUFFIXES = (*_PARTS, ".madx", ".mad")
_STATEMENT = re.compile(rb":\s*(sequence\s*[,;]|line\s*=)|\bcall\s*,?\s*file\s*=", re.IGNORECASE)
_SNIFFED_BYTES = 2**20


def recognises(path: Path) -> bool:
    """Return whether this is a folder, or a file with the suffix or the statements of MAD-X."""
    if path.is_dir() or path.suffix.lower() in _SUFFIXES:
        return True
    text = first_bytes(path, _SNIFFED_BYTES)
    return not text.lstrip().startswith(b"{") and _STATEMENT.search(text) is not None


def _files_in(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES)
    suffixes = [path.suffix.lower() for path in files]
    if not files:
        raise FileError(f"{folder} is a directory with no MAD-X files ({', '.join(_SUFFIXES)})")
    if len(files) == 1:
        return files
    # Two files of one kind are usually alternatives, and a job file calls those that it wants.
    doubts = [f"more than one {part} file" for part in _PARTS if suffixes.count(part) > 1]
    if jobs := [suffix for suffix in suffixes if suffix not in _PARTS]:
        doubts.append(f"a {jobs[0]} file, which may call the others or follow them")
    files.sort(key=lambda path: _SUFFIXES.index(path.suffix.lower()))
    if doubts:
        raise ArgumentError(
            f"{folder} holds {' and '.join(doubts)}; "
            f"name those to read, in order, from: {', '.join(path.name for path in files)}"
        )
    return files


def expand(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by its files."""
    try:
        return [file for path in paths for file in (_files_in(path) if path.is_dir() else [path])]
    except FileError:
        raise
    except OSError as error:
        raise FileError(f"cannot read {error.filename}: {error.strerror}") from None
