"""Save a lattice in the JSON format of Xsuite, which the C library loads."""

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sixlane._base._format import counted

from . import _lattice, _outputs

if TYPE_CHECKING:
    from sixlane.importers import Importer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=_outputs.output_of(_outputs.LATTICE),
        metavar="OUT.json",
        help="where to write the lattice; gzipped if the name ends in .gz",
    )
    _lattice.add_arguments(parser)


def _remarks(importer: "Importer", output: str) -> Iterator[str]:
    """Yield what the user may miss in the file."""
    from sixlane.importers.xsuite import unreadable_in  # noqa: PLC0415 (it imports NumPy)

    if not output.lower().endswith(".sxl") and (types := unreadable_in(importer.elements)):
        yield f"Xsuite cannot open this file, since it does not read its {', '.join(types)}"


def run(arguments: argparse.Namespace) -> None:
    """Import the lattice, and write it."""
    with _lattice.open_to_save(arguments) as importer:
        line = importer.elements
    line.save(arguments.output)
    output_is_taken = _outputs.is_standard_output(arguments.output)
    if not output_is_taken:
        remark = "" if line.has_reference else ", with no reference particle (--p0c gives one)"
        print(f"Wrote {counted(len(line), 'element')} to {arguments.output}{remark}")
        print(f"Model: {_lattice.describe(arguments, line)}")
    for remark in _remarks(importer, str(arguments.output)):
        print(remark, file=sys.stderr if output_is_taken else sys.stdout)
