"""The LATTICE argument: every command opens it here."""

import argparse
import dataclasses

import sixlane as sl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add LATTICE, and the options that say how to read it."""
    parser.add_argument("lattice", metavar="LATTICE", help="Xsuite's JSON, plain or gzipped")
    group = parser.add_argument_group("lattice")
    group.add_argument("--sequence", metavar="NAME", help="the line to use, of several in the file")
    group.add_argument(
        "--p0c", type=float, metavar="EV", help="reference momentum (default: the file's)"
    )
    group.add_argument(
        "--mass0",
        type=float,
        metavar="EV",
        help="reference mass (default: the file's, or a proton's)",
    )
    group.add_argument(
        "--q0", type=float, metavar="CHARGE", help="reference charge (default: the file's, or 1)"
    )


def open_lattice(arguments: argparse.Namespace, *, need_reference: bool = True) -> "sl.Elements":
    """Return the line that the arguments name, with the reference particle that they give."""
    line = sl.Elements.load(arguments.lattice, arguments.sequence)
    options = {name: getattr(arguments, name) for name in ("p0c", "mass0", "q0")}
    given = {name: value for name, value in options.items() if value is not None}
    if line.has_reference:
        if given:
            line.reference = dataclasses.replace(line.reference, **given)
    elif "p0c" in given:
        line.reference = sl.Reference(**given)
    elif need_reference or given:
        raise sl.ArgumentError(
            f"{arguments.lattice} has no reference particle: give --p0c, "
            "with --mass0 and --q0 unless it is a proton"
        )
    return line
