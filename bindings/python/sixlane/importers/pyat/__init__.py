"""pyAT, the Accelerator Toolbox for Python: its live lattices, its files and its coordinates."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._elements import Elements
from ..._errors import ArgumentError
from ..._reference import Reference
from .._source import Peer, ReferenceOptions, Source
from . import _files
from ._coordinates import particles_from_pyat, particles_to_pyat
from ._lattice import import_lattice
from ._peer import PyatPeer

__all__ = ["PyatSource", "from_pyat", "particles_from_pyat", "particles_to_pyat"]


class PyatSource(Source):
    """One file, read by pyAT."""

    def __init__(
        self, paths: Sequence[Path], sequence: str | None, options: ReferenceOptions
    ) -> None:
        if len(paths) != 1:
            raise ArgumentError(f"a pyAT lattice is one file, unlike {', '.join(map(str, paths))}")
        self._ring = _files.load(paths[0], sequence)
        self.elements = import_lattice(self._ring, str(paths[0]), options)

    recognises = staticmethod(_files.recognises)

    def peer(self) -> Peer:
        """Track the lattice that pyAT read."""
        return PyatPeer(self._ring)


def from_pyat(
    ring: Any, *, sequence: str | None = None, reference: Reference | None = None
) -> Elements:
    """Import a pyAT lattice, place for place. One turn is one pass through it, as in pyAT.

    Args:
        ring: An `at.Lattice`, which is only read from, or the path of one of pyAT's files.
        sequence: The variable to read, of several in a .mat file.
        reference: By default it has the ring's energy and charge and next to no mass, since pyAT
            tracks at the speed of light. One with a mass moves at its true speed.
    """
    options = ReferenceOptions() if reference is None else ReferenceOptions(**vars(reference))
    if isinstance(ring, str | os.PathLike):
        return PyatSource([Path(ring)], sequence, options).elements
    if not (isinstance(ring, list) and hasattr(ring, "particle")):
        raise TypeError(f"from_pyat() needs an at.Lattice or a path, not {type(ring).__name__}")
    if sequence is not None:
        raise ArgumentError("a live lattice has no sequences to pick from")
    return import_lattice(ring, "the pyAT lattice", options)
