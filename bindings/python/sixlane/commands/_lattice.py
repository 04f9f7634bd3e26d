"""The LATTICE argument: every command opens it here."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sixlane as sl

if TYPE_CHECKING:
    from sixlane.importers import Source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add LATTICE, and the options that say how to read it."""
    parser.add_argument(
        "lattice",
        nargs="+",
        action=_Lattice,
        metavar="LATTICE",
        help="Xsuite's JSON, plain or gzipped; MAD-X files in order, or a folder of them; "
        "or a pyAT file",
    )
    group = parser.add_argument_group("lattice")
    group.add_argument("--sequence", metavar="NAME", help="the line to use, of several in the file")
    group.add_argument(
        "--trust-source", action="store_true", help="let OpenCL source in the file be built and run"
    )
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


class _Lattice(argparse.Action):
    """Sets `lattice_paths`, and `lattice` to the words as one name for reports."""

    def __call__(
        self,
        _parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        _option: str | None = None,
    ) -> None:
        namespace.lattice = " ".join(values)
        namespace.lattice_paths = [Path(value) for value in values]


def open_source(arguments: argparse.Namespace, *, need_reference: bool = True) -> "Source":
    """Return the lattice that the arguments name, together with the code that it came from."""
    from sixlane import importers  # noqa: PLC0415 (it imports NumPy)

    options = importers.ReferenceOptions(arguments.p0c, arguments.mass0, arguments.q0)
    source = importers.open_source(arguments.lattice_paths, arguments.sequence, options)
    source.elements.trust_source = arguments.trust_source
    if need_reference and not source.elements.has_reference:
        with source:
            raise sl.ArgumentError(
                f"{arguments.lattice} has no reference particle: give --p0c, "
                "with --mass0 and --q0 unless it is a proton"
            )
    return source


def open_lattice(arguments: argparse.Namespace, *, need_reference: bool = True) -> "sl.Elements":
    """Return the line that the arguments name, with the reference particle that they give."""
    with open_source(arguments, need_reference=need_reference) as source:
        return source.elements
