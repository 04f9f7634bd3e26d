"""Xsuite: its JSON, which the C library reads by itself, and its live lines."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..._base._errors import ArgumentError, UnsupportedError
from ..._lattice._elements import Elements
from ..._lattice._unreadable import unreadable_in
from .._common import _random_kicks
from .._common._importer import Importer, ReferenceOptions
from .._common._peer import Peer
from ._live import XsuiteElements, from_xsuite
from ._peer import XsuitePeer
from ._tracker import XsuiteTracker

__all__ = ["XsuiteElements", "XsuiteImporter", "XsuiteTracker", "from_xsuite"]


class XsuiteImporter(Importer):
    """A file of Xsuite's JSON. Only its peer needs Xsuite."""

    peer_takes_settings = True

    def __init__(
        self,
        paths: Sequence[Path],
        sequence: str | None,
        options: ReferenceOptions,
        *,
        trust_source: bool = False,
    ) -> None:
        if len(paths) != 1:
            names = ", ".join(map(str, paths))
            raise ArgumentError(f"only MAD-X's lattices may be in several files, unlike {names}")
        self._path, self._sequence = paths[0], sequence
        try:
            self.elements = line = Elements.load(self._path, line=sequence)
        except ArgumentError as error:  # The C library knows nothing of the command's flags.
            advice = str(error).replace("must be picked:", "must be picked, with --sequence:")
            raise ArgumentError(advice) from None
        line.trust_source = trust_source
        if reference := options.apply(line.reference if line.has_reference else None):
            line.reference = reference

    @staticmethod
    def recognises(path: Path) -> bool:
        """Return whether the name is that of JSON, plain or gzipped."""
        return path.name.lower().endswith((".json", ".json.gz"))

    def peer(self) -> Peer:
        """Load the same file in Xsuite. Both its line and `elements` lose their random kicks."""
        is_binary = self._path.suffix.lower() == ".sxl"
        unreadable = ["binary format"] if is_binary else unreadable_in(self.elements._handle)
        if unreadable:
            raise UnsupportedError(
                f"Xsuite cannot open {self._path}, since it does not read its "
                f"{', '.join(unreadable)}; if the file was converted, compare the original"
            )
        with tempfile.TemporaryDirectory() as folder:
            # Xsuite runs no expression of the file, so it gets the values that we have computed.
            path = Path(folder, self._path.name) if self.knob_settings else self._path
            if self.knob_settings:
                self.elements.save(path)
            is_random = _random_kicks.remove_from_line(self.elements)
            return XsuitePeer(path, self._sequence, self.elements, is_random=is_random)
