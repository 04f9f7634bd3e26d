"""The polygon of an apertype that names a file: a line with x and y for each vertex."""

import codecs
import math
import os
import re
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ..._base._errors import FormatError
from ._outlines import Outline

_MOST_BYTES = 2**20
_LEAST_VERTICES, _MOST_VERTICES = 3, 2000
_FARTHEST = 1e6  # In metres. Products of far larger coordinates would overflow.
_REMARK = re.compile(rb"[!#].*|//.*")
_NUMBER = rb"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)"
_VERTEX = re.compile(_NUMBER + rb"(?:\s*,\s*|\s+)" + _NUMBER, re.IGNORECASE)


def _parse(path: Path, text: bytes) -> Outline:
    if len(text) > _MOST_BYTES:
        raise FormatError(f"the aperture {path} is larger than {_MOST_BYTES:,} bytes")
    vertices: list[complex] = []
    for number, line in enumerate(text.removeprefix(codecs.BOM_UTF8).splitlines(), start=1):
        if content := _REMARK.sub(b"", line).strip():
            found = _VERTEX.fullmatch(content)
            x, y = map(float, found.groups()) if found else (math.nan, math.nan)
            if not (math.isfinite(x) and math.isfinite(y)):
                raise FormatError(
                    f"{path}, line {number}: a vertex of an aperture is two numbers, x and y"
                )
            if max(abs(x), abs(y)) > _FARTHEST:
                raise FormatError(f"{path}, line {number}: a vertex is beyond {_FARTHEST:,.0f} m")
            if len(vertices) == _MOST_VERTICES:
                raise FormatError(f"the aperture {path} has more than {_MOST_VERTICES:,} vertices")
            vertices.append(complex(x, y))
    if len(set(vertices)) < _LEAST_VERTICES:
        raise FormatError(f"the aperture {path} has fewer than {_LEAST_VERTICES} vertices")
    return np.array(vertices)


class ApertureFiles:
    """Reads each file once.

    Args:
        folders: Where to look, in order.
        opener: Opens a path with some flags, as `os.open` does.
    """

    def __init__(
        self, folders: Sequence[Path], opener: Callable[[Path, int], int] = os.open
    ) -> None:
        self._folders, self._opener = folders, opener
        self._outlines: dict[str, Outline | None] = {}

    def outline(self, name: str) -> Outline | None:
        """Return the polygon in a file, or None if no such file can be read."""
        if name not in self._outlines:
            found = (self._read(folder / name) for folder in self._folders)
            self._outlines[name] = next((each for each in found if each is not None), None)
        return self._outlines[name]

    def _read(self, path: Path) -> Outline | None:
        try:
            # Opening a pipe would otherwise wait for its writer.
            descriptor = self._opener(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                if not stat.S_ISREG(os.fstat(descriptor).st_mode):
                    return None
                text = os.read(descriptor, _MOST_BYTES + 1)
            finally:
                os.close(descriptor)
        except OSError:
            return None
        return _parse(path, text)
