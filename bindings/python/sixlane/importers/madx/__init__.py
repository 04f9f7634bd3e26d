"""MAD-X: its files and its live instances, through cpymad."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._base._errors import ArgumentError
from ..._lattice._elements import Elements
from ..._particles._reference import Reference
from .._common._importer import Importer, ReferenceOptions
from .._common._peer import Peer
from . import _files
from ._aperture_files import ApertureFiles
from ._peer import make_peer, set_knobs
from ._sequence import import_sequence, pick_sequence, read_reference
from ._session import Session

__all__ = ["MadxImporter", "from_madx"]


class MadxImporter(Importer):
    """MAD-X files, or folders of them, read by an instance of our own."""

    peer_takes_settings = True

    def __init__(
        self,
        paths: Sequence[Path],
        sequence: str | None,
        options: ReferenceOptions,
        *,
        trust_source: bool = False,
    ) -> None:
        files = _files.expand(paths)
        self._session = Session.reading(files, is_trusted=trust_source)
        try:
            self._name, reference = self._session.prepare(sequence, options)
            self._session.pass_on_warnings()
            madx = self._session.madx
            folders = [Path(madx._libmadx.getcwd()), *(file.absolute().parent for file in files)]
            apertures = ApertureFiles(folders, self._session.open_input)
            circular = self._session.circular_variables()
            self._import = functools.partial(
                import_sequence, madx, self._name, reference, apertures, circular
            )
            self._imported = self._import()
            self.files = [*files, *self._session.files_read()]
        except BaseException:
            self._session.close()
            raise
        self.elements = self._imported.elements

    recognises = staticmethod(_files.recognises)

    def peer(self) -> Peer:
        """Track in the instance that read the files. `elements` loses what that cannot follow."""
        imported = self._imported
        if self.knob_settings:
            set_knobs(self._session, self.elements, [name for name, _ in self.knob_settings])
            # Which way of tracking suits the line depends on its values.
            imported = imported._replace(spans=self._import().spans)
        return make_peer(self._session, self._name, imported)

    def __exit__(self, *_exception: object) -> None:
        self._session.close()


def from_madx(
    *inputs: Any,
    sequence: str | None = None,
    reference: Reference | None = None,
    trust_source: bool = False,
) -> Elements:
    """Import a MAD-X sequence, with its beam, apertures, field errors and misalignments.

    Args:
        *inputs: Files or folders, in the order in which to read them. Or one live
            `cpymad.madx.Madx`, which is only read from, and so must have used the sequence.
        sequence: The sequence's name. By default, the one in use, or else the only one that is
            not part of another.
        reference: Takes the place of MAD-X's beam.
        trust_source: Lets the files start programs, and write outside a scratch folder.
    """
    options = ReferenceOptions() if reference is None else ReferenceOptions(**vars(reference))
    if len(inputs) == 1 and hasattr(inputs[0], "_libmadx"):
        madx = inputs[0]
        if not madx:
            raise ArgumentError("this instance of MAD-X is no longer running")
        name = pick_sequence(madx, sequence)
        return import_sequence(madx, name, options.apply(read_reference(madx, name))).elements
    if not inputs:
        raise TypeError("from_madx() needs files, or a cpymad.madx.Madx")
    paths = [Path(each) for each in inputs]
    with MadxImporter(paths, sequence, options, trust_source=trust_source) as importer:
        return importer.elements
