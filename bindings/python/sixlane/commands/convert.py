"""Save a lattice in the JSON format of Xsuite, which the C library loads."""

import argparse

from sixlane._base._format import counted

from . import _lattice, _outputs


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


def run(arguments: argparse.Namespace) -> None:
    """Import the lattice, and write it."""
    with _lattice.open_to_save(arguments) as importer:
        line = importer.elements
    line.save(arguments.output)
    if not _outputs.is_standard_output(arguments.output):
        remark = "" if line.has_reference else ", with no reference particle (--p0c gives one)"
        print(f"Wrote {counted(len(line), 'element')} to {arguments.output}{remark}")
        print(f"Model: {_lattice.describe(arguments, line)}")
