"""pyAT, the Accelerator Toolbox for Python: its live lattices, its files and its coordinates."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from ..._lattice._model import AS_IN_FILE, Model, apply_model
from ..._particles._reference import Reference
from .._common import _random_kicks
from .._common._importer import Importer, ReferenceOptions
from .._common._peer import Peer
from . import _files, _switches
from ._coordinates import particles_from_pyat, particles_to_pyat
from ._lattice import count_periods, import_lattice
from ._peer import PyatPeer

__all__ = ["PyatImporter", "from_pyat", "particles_from_pyat", "particles_to_pyat"]

_RADIATION = {None: None, True: "on", False: "off"} | {
    name: name for name in ("on", "off", "mean", "quantum")
}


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
        """Track the lattice that pyAT read. Both it and `elements` lose their random kicks."""
        is_random = _random_kicks.remove_from_elements(self._ring, radiates=False)
        peer = PyatPeer(self._ring, self._periods)
        if is_random:
            _random_kicks.remove_from_line(self.elements)
            peer.name += _random_kicks.REMARK
        return peer


def from_pyat(
    ring: Any,
    *,
    sequence: str | None = None,
    reference: Reference | None = None,
    periods: int | None = None,
    rf: bool | None = None,
    radiation: bool | str | None = None,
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
        rf: Whether the cavities accelerate; by default, as in the lattice. `set_model` can switch
            on those that are off, but not after False, which takes their voltage away.
        radiation: "mean", "quantum" or False; or True for the lattice's own, or else the mean
            loss. Radiation brings the RF with it. By default, as in the lattice.
        speed_of_light: Whether particles move at that speed, as in pyAT, or at their true ones.
            By default they do, unless `reference` is given.
        trust_source: Lets a .m or .repr file hold Python code, which pyAT then runs.
    """
    options = ReferenceOptions() if reference is None else ReferenceOptions(**vars(reference))
    if rf not in (None, True, False):
        raise ArgumentError(f"rf is {rf!r}, but must be True or False")
    if radiation not in _RADIATION:
        raise ArgumentError(
            f"radiation is {radiation!r}, but must be 'mean', 'quantum', True or False"
        )
    model = Model(rf, _RADIATION[radiation], speed_of_light=speed_of_light)  # type: ignore[arg-type]
    if isinstance(ring, str | os.PathLike):
        importer = PyatImporter(
            [Path(ring)], sequence, options, periods, model, trust_source=trust_source
        )
        origin, line, model = os.fspath(ring), importer.elements, importer.model
    elif not (isinstance(ring, list) and hasattr(ring, "particle")):
        raise TypeError(f"from_pyat() needs an at.Lattice or a path, not {type(ring).__name__}")
    elif sequence is not None:
        raise ArgumentError("a live lattice has no sequences to pick from")
    else:
        origin = "the pyAT lattice"
        periods = count_periods(ring, origin, periods)
        if not model.keeps_rf_and_radiation:
            model = model.completed(AS_IN_FILE, _switches.state_of_rf(ring))
            ring = copy.deepcopy(ring)
            _switches.switch(ring, model)
        line = import_lattice(ring, origin, options, periods, speed_of_light)
    apply_model(line, model)
    return line
