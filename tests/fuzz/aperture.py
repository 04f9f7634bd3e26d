"""Fuzzes the reader of MAD-X's aperture files by mutating seeds. `./dev fuzz` calls it.

    aperture.py [SECONDS]    600 s by default

The loop, the mutations and the rules are those of elegant.py. MAD-X is not started, so the polygon
goes straight to the code that joins it to its element's rectangle.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import elegant

import sixlane as sl
from sixlane.importers.madx._aperture_files import ApertureFiles
from sixlane.importers.madx._apertures import _from_file

NAME = "shape.dat"
SEEDS = [
    b"0.04 0\n0 0.02\n-0.03 0\n0 -0.03\n",
    b"\xef\xbb\xbf# x y\r\n\r\n+4E-2,\t0 ! right\r\n0 .02 // top\r\n-0.03 , 0.\r\n0 -0.03",
    b"0.03 0.03\n0.03 -0.03\n-0.03 -0.03\n-0.01 0\n-0.03 0.03\n0.03 0.03\n",
    b"0.05 -0.05\n0.05 0.05\n0.03 0.05\n0.04 0.03\n-0.05 0.03\n-0.05 -0.05\n",
]
RECTANGLES = [(0.0, 0.0), (0.03, 0.015)]


def refuse(what: str) -> None:
    raise sl.UnsupportedError(what)


def use(folder: Path) -> bool:
    """Read and track. Return whether there was a polygon, and raise whatever is a finding."""
    try:
        outline = ApertureFiles([folder]).outline(NAME)
    except sl.FormatError as error:
        if str(folder / NAME) not in str(error):
            raise
        return False
    assert outline is not None, "the file is not found"
    for sizes in RECTANGLES:
        try:
            shape = _from_file(SimpleNamespace(refuse=refuse), outline, *sizes)
        except sl.UnsupportedError:
            continue
        document = {"elements": {"limit": shape.description}, "element_names": ["limit"]}
        line = sl.Elements.parse(json.dumps(document))
        line.reference = sl.Reference(1e9)
        sl.TrackJob(line, sl.Particles(line.reference, x=1e-4), "cpu").track(1, progress=False)
    return True


if __name__ == "__main__":
    with mock.patch.multiple(elegant, READERS={"aperture": (NAME, SEEDS)}, use=use):
        elegant.main(*sys.argv[1:])
