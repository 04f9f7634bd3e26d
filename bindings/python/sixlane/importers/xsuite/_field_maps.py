"""Reads Xfields' electron clouds, which cannot describe themselves.

A cloud's map becomes an element of its own, named after the first cloud that has it. Its potential
may fill gigabytes, so that goes from memory to memory, and not through a description.
"""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from .._common._document import Description

_SUFFIX = "::fieldmap"


def is_cloud(element: Any) -> bool:
    """Return whether an element has a field map."""
    return type(element).__name__ == "ElectronCloud"


def is_map(line: Any, name: str) -> bool:
    """Return whether a name is one that `MapNames` made up."""
    return name.endswith(_SUFFIX) and name not in line._element_dict


def _data(line: Any, name: str) -> Any:
    return line._element_dict[name.removesuffix(_SUFFIX)]._xobject.fieldmap


def _potential(data: Any) -> NDArray[np.float64]:
    return np.asarray(data._buffer.context.nparray_from_context_array(data.phi_taylor.to_nplike()))


def _describe(data: Any, kind: str, left_out: str) -> Description:
    names = (field.name for field in data._fields if field.name != left_out)
    return {"__class__": kind, **{name: np.asarray(getattr(data, name)).item() for name in names}}


def describe_cloud(element: Any, map_name: str | None) -> Description:
    """Describe a cloud, whose map has the given name."""
    return _describe(element._xobject, "ElectronCloud", "fieldmap") | {"fieldmap": map_name}


def describe_map(line: Any, name: str) -> Description:
    """Describe the grid of a map."""
    return _describe(_data(line, name), "TriCubicInterpolatedFieldMap", "phi_taylor")


def copy_potentials(line: Any, target: Elements, names: Iterable[str]) -> None:
    """Fill those of the named elements that are maps."""
    for name in names:
        if is_map(line, name):
            target[name].phi_taylor = _potential(_data(line, name))


class MapNames:
    """Gives equal maps one name, since Xsuite copies a map that it moves to another buffer."""

    def __init__(self, line: Any) -> None:
        self._line = line
        self._digests: dict[tuple[int, int], bytes] = {}
        self._names: dict[bytes, str] = {}

    def identify(self, cloud: str) -> tuple[str, bytes]:
        """Return the name of a cloud's map, and a digest of all its values."""
        data = _data(self._line, cloud + _SUFFIX)
        address = id(data._buffer), data._offset
        if address not in self._digests:
            potential = _potential(data)
            if not np.isfinite(potential).all():
                raise ArgumentError(f"the field map of {cloud!r} is not finite")
            digest = hashlib.sha256(repr(describe_map(self._line, cloud + _SUFFIX)).encode())
            digest.update(potential.data)
            self._digests[address] = digest.digest()
        known = self._digests[address]
        return self._names.setdefault(known, cloud + _SUFFIX), known
