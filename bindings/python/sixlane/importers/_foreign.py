"""Names the formats that we do not read, and says how to convert them."""

import re
from pathlib import Path
from typing import NamedTuple

from .._base._errors import UnsupportedError
from .._io._streams import first_bytes

_SNIFFED_BYTES = 2**16


class _Format(NamedTuple):
    """A format, which is known by the end of a file's name or else by the start of a line."""

    title: str
    endings: tuple[str, ...]
    signature: bytes
    advice: str


_FORMATS = (
    _Format(
        "a command file of elegant",
        (".ele",),
        rb"&(run_setup|global_settings)\b",
        "give the .lte file that its run_setup names, with --p0c for its momentum in eV and "
        "--sequence for its use_beamline",
    ),
    _Format(
        "an SDDS table",
        (".sdds", ".twi", ".param"),
        rb"\ASDDS\d",
        "give the .lte file, or the one that elegant's save_lattice writes",
    ),
    _Format(
        "a TFS table",
        (".tfs",),
        rb"@ +\w+ +%\d*(le|s)\b",
        "it holds results, so give the MAD-X files that it was computed from",
    ),
    _Format(
        "an input file of SixTrack",
        ("fort.2", "fort.3", "fort.8", "fort.16", "fc.2", "fc.3"),
        rb"SINGLE ELEMENTS-|(GEOME?|FREE)[^\n:=;]*\r?\n(?=[^;]*^ENDE)",
        "MAD-X's SIXTRACK command writes these, so give the MAD-X files of that job",
    ),
    _Format(
        "a lattice of Bmad",
        (".bmad",),
        rb"(parameter|beginning|particle_start) *\[\w+\] *=",
        "load it in Tao, and convert it with `write madx FILE.madx`",
    ),
    _Format(
        "a lattice of SAD",
        (".sad",),
        rb"(?-i:(DRIFT|QUAD|BEND) +[\w.$]+ *= *\()",
        "convert it to an Xsuite line with the package sad2xs, and save that with line.to_json()",
    ),
    _Format(
        "a lattice of OPA",
        (".opa",),
        rb"\{-+ *(global parameters|table of elements)",
        "load it in OPA, and export it for elegant or MAD-X",
    ),
    _Format(
        "a lattice of Tracy",
        (),
        rb"define +lattice *;|\w+ *: *bending *,[^;]*\bt *=|cell *:[^;]*\bsymmetry *= *\d+ *;",
        'convert it with pyAT, as in at.load_tracy(FILE, harmonic_number=H).save("ring.mat")',
    ),
    _Format(
        "a lattice of MAD8",
        (".mad8", ".xsif"),
        rb"(?!)",
        'convert it with pyAT, as in at.load_mad8(FILE, use=LINE, energy=E).save("ring.mat"); '
        "if it is elegant's, name it FILE.lte",
    ),
    _Format(
        "an input file of Zgoubi",
        ("zgoubi.dat",),
        rb"'(MC)?OBJET'",
        "we know no converter, so give the MAD-X, elegant, pyAT or Xsuite lattice of that machine",
    ),
)
_MAD8 = next(each for each in _FORMATS if ".mad8" in each.endings)
_LINE = re.compile(rb"^[^!\n]{1,200}:[ \t]*line[ \t]*=", re.IGNORECASE | re.MULTILINE)
_TERMINATOR = re.compile(rb"^[^!\n;]*;", re.MULTILINE)

# A file with one of these is what it says, whatever its comments hold.
_OUR_SUFFIXES = (".json", ".gz", ".mat", ".m", ".repr", ".lte", ".madx", ".str", ".beam")

_OF_MADX = (".madx", ".mad", ".seq", ".str", ".beam")
_OF_OTHERS = (".lte", ".mat", ".m", ".repr")
_PACKED = tuple(f"{suffix}.gz" for suffix in (*_OF_MADX, *_OF_OTHERS))
_MOST_NAMED = 8


def _lattices_of_others(folder: Path) -> list[str]:
    """Return the names of the lattices in a folder, unless any is MAD-X's."""
    names = sorted(path.name for path in folder.iterdir())
    if any(name.lower().endswith(_OF_MADX) for name in names):
        return []
    return [name for name in names if name.lower().endswith((*_OF_OTHERS, ".json", ".json.gz"))]


def _format_of(path: Path, *, is_elegant: bool) -> _Format | None:
    if path.suffix.lower() in _OUR_SUFFIXES or not (text := first_bytes(path, _SNIFFED_BYTES)):
        return None
    for each in _FORMATS:
        if path.name.lower().endswith(each.endings):
            return each
    for each in _FORMATS:
        if re.search(rb"^[ \t]*(?:%b)" % each.signature, text, re.IGNORECASE | re.MULTILINE):
            return each
    return _MAD8 if not is_elegant and _LINE.search(text) and not _TERMINATOR.search(text) else None


def refuse_foreign(path: Path, *, is_elegant: bool) -> None:
    """Raise UnsupportedError for a file in a known format that we do not read.

    Args:
        path: The file.
        is_elegant: Whether it has elegant's elements, without which its syntax is MAD8's.
    """
    if path.name.lower().endswith(_PACKED):
        raise UnsupportedError(
            f"{path} is compressed, and of such files only Xsuite's JSON is read: unpack it with "
            "gunzip"
        )
    if path.is_dir() and (names := _lattices_of_others(path)):
        raise UnsupportedError(
            f"{path} is a folder, which only MAD-X's files may be given as: name one of "
            f"{', '.join(names[:_MOST_NAMED])}"
        )
    if found := _format_of(path, is_elegant=is_elegant):
        raise UnsupportedError(
            f"{path} is {found.title}, which sixlane does not read: {found.advice}"
        )
