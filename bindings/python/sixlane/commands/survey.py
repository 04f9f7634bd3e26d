"""Compute where each element stands in space, and how well a ring closes."""

import argparse
import json
from pathlib import Path

import sixlane as sl

from . import _lattice, _outputs
from ._printing import print_columns

_UNITS = {"X": "m", "Y": "m", "Z": "m", "theta": "rad", "phi": "rad", "psi": "rad"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)
    for name, unit in _UNITS.items():
        parser.add_argument(
            f"--{name}0",
            type=float,
            default=0.0,
            metavar=unit.upper(),
            help=f"{name} at the start (default: 0)",
        )
    parser.add_argument(
        "--element0", metavar="NAME", help="the element at whose entrance those hold instead"
    )
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print the values at the end")
    printed.add_argument("--table", action="store_true", help="also print a row for each element")
    parser.add_argument(
        "-o",
        "--output",
        type=_outputs.output_of(_outputs.SURVEY),
        metavar="OUT.tfs",
        help="write every column as TFS",
    )
    parser.add_argument(
        "--plot",
        type=_outputs.output_of(_outputs.PICTURE),
        metavar="FILE",
        help="draw the floor plan, as .png, .pdf or .svg",
    )


def _print_summary(survey: "sl.Survey") -> None:
    ends = (
        (f"{name} [{unit}]", *(f"{survey[name][row]: .12g}" for row in (0, -1)))
        for name, unit in {"s": "m", **_UNITS}.items()
    )
    print_columns([("Survey", " start", " end"), *ends])
    if survey.is_ring:
        print(f"The end misses the start by {survey.gap:.3g} m and {survey.gap_angle:.3g} rad.")
    else:
        print(f"The line is open: its ends are {survey.gap:.9g} m apart.")


def _print_table(survey: "sl.Survey") -> None:
    names = ("s", *_UNITS)
    columns = ([f"{value: .10g}" for value in survey[name].tolist()] for name in names)
    heading = ("name", *(f" {name}" for name in names))
    print_columns([heading, *zip(survey.name.tolist(), *columns, strict=True)])
    print()


def run(arguments: argparse.Namespace) -> None:
    """Compute the survey, write the files asked for, and print the rest."""
    outputs = [name for name in (arguments.output, arguments.plot) if name is not None]
    is_taken = any(map(_outputs.is_standard_output, outputs))
    if is_taken and (arguments.json or arguments.table):
        raise sl.ArgumentError("--json and --table print to the standard output, which is taken")
    initial = {f"{name}0": getattr(arguments, f"{name}0") for name in _UNITS}
    line = _lattice.open_lattice(arguments, need_reference=False)
    survey = line.survey(element0=arguments.element0 or 0, **initial)
    if arguments.plot is not None:
        _outputs.save_figure(survey.plot(title=Path(arguments.lattice).name), arguments.plot)
    if arguments.output is not None:
        survey.save_tfs(arguments.output)

    if arguments.json:
        end = {name: float(survey[name][-1]) for name in ("s", *_UNITS)}
        closure = {
            "is_ring": bool(survey.is_ring),
            "gap": survey.gap,
            "gap_angle": survey.gap_angle,
        }
        print(json.dumps(end | closure, indent=1))
    elif not is_taken:
        if arguments.table:
            _print_table(survey)
        _print_summary(survey)
