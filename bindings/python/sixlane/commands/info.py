"""Show a lattice's reference particle, model, length, knobs, elements and compiled size."""

import argparse
from collections import Counter
from pathlib import Path

import sixlane as sl
from sixlane._base._format import format_bytes

from . import _lattice
from ._printing import print_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)


def _describe_reference(line: "sl.Elements") -> list[tuple[str, str]]:
    if not line.has_reference:
        return [("Reference", "none (give --p0c to track)")]
    particle = line.reference
    return [
        (
            "Reference",
            f"p0c {particle.p0c:.10g} eV, mass0 {particle.mass0:.10g} eV, q0 {particle.q0:g}",
        ),
        ("", f"beta0 {particle.beta0:.10g}, gamma0 {particle.gamma0:.10g}"),
    ]


def _describe_spin(paths: list[Path]) -> list[tuple[str, str]]:
    from sixlane.importers.xsuite._spin import is_set_up_for_spin  # noqa: PLC0415 (it imports NumPy)

    if not any(is_set_up_for_spin(path) for path in paths if ".json" in path.suffixes):
        return []
    return [("Left out", "spin, which the file is set up for; it does not act on the orbit")]


def run(arguments: argparse.Namespace) -> None:
    """Print the description."""
    line = _lattice.open_lattice(arguments, need_reference=False)
    summary = line.summarize()
    total = f"{len(line):,}"
    types = Counter(line.describe().kind.tolist()).most_common()
    print_columns(
        [
            *_describe_reference(line),
            ("Model", _lattice.describe(arguments, line)),
            *_describe_spin(arguments.lattice_paths),
            ("Length", f"{summary.length:.10g} m"),
            ("Compiled size", format_bytes(summary.bytes)),
            ("Knobs", f"{len(line.vars):,}"),
            ("Elements", total),
            *((f"  {name}", f"{count:{len(total)},}") for name, count in types),
        ]
    )
