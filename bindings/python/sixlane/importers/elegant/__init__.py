"""elegant: its .lte files, which we read ourselves. Only the comparison needs the program."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..._base._errors import ArgumentError, UnsupportedError
from ..._io._streams import first_bytes
from ..._lattice._elements import Elements
from ..._lattice._model import describe_model
from ..._particles._reference import ELECTRON_MASS, Reference
from .._common._importer import Importer, ReferenceOptions
from .._common._peer import Peer
from ._alterations import alter
from ._beamlines import expand, pick_beamline
from ._definitions import Definitions
from ._lattice import import_lattice
from ._peer import ElegantPeer
from ._settings import EXCITATION, NO_MOMENTUM
from ._source import Source

__all__ = ["ElegantImporter", "from_elegant"]

# Under another suffix, such as the .new of save_lattice, a file is known by what MAD-X lacks.
_OWN_TYPES = rb"CSBEND?|CSRCSBEND?|KQUAD|KSEXT|EDRIFT?|DRIF|SBEN|RFCA|MALIGN|MAXAMP|WATCH"
_OWN_STATEMENT = re.compile(
    rb"^[^!\n]{1,200}:[ \t]*(%b)[ \t]*(,[^;\n]*)?\r?$" % _OWN_TYPES, re.I | re.M
)
_SUFFIXES_OF_OTHERS = (
    ".madx",
    ".mad",
    ".seq",
    ".str",
    ".beam",
    ".json",
    ".gz",
    ".m",
    ".mat",
    ".repr",
)
_SNIFFED_BYTES = 2**16
# The least momentum over the mass. Below it, the kinetic energy is a few keV at most.
_SLOWEST_ELECTRON, _SLOWEST_ION = 0.1, 1e-3


class ElegantImporter(Importer):
    """One .lte file, with those that it includes. Nothing in them is ever run.

    Attributes:
        other_settings: Those of the `settings` that give none of elegant's parameters a number.
    """

    peer_takes_edits = True
    advice_on_reference = NO_MOMENTUM

    def __init__(
        self,
        paths: Sequence[Path],
        sequence: str | None,
        options: ReferenceOptions,
        *,
        trust_source: bool = False,
        settings: Sequence[tuple[str, str]] = (),
    ) -> None:
        if len(paths) != 1:
            names = ", ".join(map(str, paths))
            raise ArgumentError(f"an elegant lattice is one file with its includes, unlike {names}")
        source = Source()
        definitions = Definitions(source.statements(paths[0]))
        occurrences = expand(pick_beamline(paths[0], definitions, sequence, source.used))
        in_line = {definition for definition, _ in occurrences} if settings else set()
        self.other_settings = alter(settings, definitions.named, in_line)
        if options.p0c is None and options != ReferenceOptions():
            raise ArgumentError(f"{paths[0]}: {NO_MOMENTUM}")
        # As in elegant, the particle is an electron. One of another mass is positive by default.
        is_light = options.mass0 is None or options.mass0 < 2 * ELECTRON_MASS
        electron = Reference(1.0, ELECTRON_MASS, -1.0 if is_light else 1.0)
        reference = None if options.p0c is None else options.apply(electron)
        slowest = _SLOWEST_ELECTRON if is_light else _SLOWEST_ION
        if reference is not None and reference.p0c < slowest * reference.mass0:
            raise ArgumentError(
                f"{paths[0]}: a momentum of {reference.p0c:g} eV is far below the particle's mass "
                f"of {reference.mass0:g} eV; the unit of --p0c (p0c=) is eV, so "
                f"{reference.p0c:g} MeV is {reference.p0c:g}e6"
            )
        self._imported = import_lattice(str(paths[0]), occurrences, source, reference)
        self.elements, self.files = self._imported.elements, list(source.files)
        self._rf = self.elements.get_model("rf")

    @staticmethod
    def recognises(path: Path) -> bool:
        """Return whether the file has elegant's suffix, or its types of element."""
        if (suffix := path.suffix.lower()) in (".lte", *_SUFFIXES_OF_OTHERS):
            return suffix == ".lte"
        return _OWN_STATEMENT.search(first_bytes(path, _SNIFFED_BYTES)) is not None

    def peer(self) -> Peer:
        """Track in elegant. Random excitation cannot agree, so it is taken out of the line."""
        line = self.elements
        if self.is_edited and (
            line.radiation or line.speed_of_light or line.get_model("rf") != self._rf
        ):
            raise UnsupportedError(
                f"elegant cannot be given this model ({describe_model(line)}); it takes the "
                "file's, or that with --radiation off"
            )
        for element in line if line.radiation else ():
            if flag := getattr(element, "radiation_flag", 0):
                element.radiation_flag = int(flag != EXCITATION)
            elif getattr(element, "PassMethod", None) == "QuantDiffPass":
                element.PassMethod = "IdentityPass"
        return ElegantPeer(self._imported, radiates=bool(line.radiation))


def from_elegant(
    path: str | os.PathLike[str],
    *,
    sequence: str | None = None,
    p0c: float | None = None,
    reference: Reference | None = None,
) -> Elements:
    """Import a beamline of an .lte file. The file names no momentum, so give one.

    Args:
        path: The file.
        sequence: The line's name. By default, the one after USE, or else the only one that is not
            part of another.
        p0c: The momentum of an electron, in eV.
        reference: Any other reference particle, in place of `p0c`.
    """
    if reference is not None and p0c is not None:
        raise ArgumentError("give p0c or reference, but not both")
    options = ReferenceOptions(p0c) if reference is None else ReferenceOptions(**vars(reference))
    return ElegantImporter([Path(path)], sequence, options).elements
