"""pyAT, the Accelerator Toolbox for Python: its live lattices, its files and its coordinates."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from ..._lattice._model import AS_IN_FILE, Model
from ..._particles._reference import Reference
from .._common._importer import Importer, ReferenceOptions
from .._common._peer import Peer
from . import _files, _switches
from ._coordinates import particles_from_pyat, particles_to_pyat
from ._lattice import count_periods, import_lattice
from ._peer import PyatPeer

__all__ = ["PyatImporter", "from_pyat", "particles_from_pyat", "particles_to_pyat"]


class PyatImporter(Importer):
    """One file, read by pyAT. Its model is set there first, since the import keeps only what acts.

    Args:
        paths: The file.
        sequence: The variable to read, of several in a .mat file.
        options: Changes to the reference particle.
        periods: The number of cells, in place of the periodicity.
        model: What the user asks for.
        default: What holds for a lattice whose cavities are off, unless the user asks.
        trust_source: Whether a .m or .repr file may hold code.

    Attributes:
        model: The completed model. What pyAT has no switch for is still to be set.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        sequence: str | None,
        options: ReferenceOptions,
        periods: int | None = None,
        model: Model = AS_IN_FILE,
        default: Model = AS_IN_FILE,
        *,
        trust_source: bool = False,
    ) -> None:
        if len(paths) != 1:
            raise ArgumentError(f"a pyAT lattice is one file, unlike {', '.join(map(str, paths))}")
        self._ring = _files.load(paths[0], sequence, is_trusted=trust_source)
        origin = str(paths[0])
        self._periods = count_periods(self._ring, origin, periods)
        self.model = model.completed(default, _switches.state_of_rf(self._ring))
        _switches.switch(self._ring, self.model)
        self.elements = import_lattice(
            self._ring, origin, options, self._periods, model.speed_of_light
        )

    recognises = staticmethod(_files.recognises)

    def peer(self) -> Peer:
        """Track the lattice that pyAT read."""
        return PyatPeer(self._ring, self._periods)


def from_pyat(
    ring: Any,
    *,
    sequence: str | None = None,
    reference: Reference | None = None,
    periods: int | None = None,
    speed_of_light: bool | None = None,
    trust_source: bool = False,
) -> Elements:
    """Import a pyAT lattice, developed so that a turn is the whole ring.

    Args:
        ring: An `at.Lattice`, which is only read from, or the path of one of pyAT's files.
        sequence: The variable to read, of several in a .mat file.
        reference: Takes the place of the ring's particle and energy.
        periods: The number of cells in a turn; by default the lattice's periodicity. With 1, a
            turn is one pass through the lattice, as in pyAT's tracking.
        speed_of_light: Whether particles move at that speed, as in pyAT, or at their true ones.
            By default they do, unless `reference` is given.
        trust_source: Lets a .m or .repr file hold Python code, which pyAT then runs.
    """
    options = ReferenceOptions() if reference is None else ReferenceOptions(**vars(reference))
    if isinstance(ring, str | os.PathLike):
        model = Model(speed_of_light=speed_of_light)
        return PyatImporter(
            [Path(ring)], sequence, options, periods, model, trust_source=trust_source
        ).elements
    if not (isinstance(ring, list) and hasattr(ring, "particle")):
        raise TypeError(f"from_pyat() needs an at.Lattice or a path, not {type(ring).__name__}")
    if sequence is not None:
        raise ArgumentError("a live lattice has no sequences to pick from")
    origin = "the pyAT lattice"
    periods = count_periods(ring, origin, periods)
    return import_lattice(ring, origin, options, periods, speed_of_light)
