"""Vary knobs or attributes until the optics meet targets."""

import argparse
import json
from typing import Any

import sixlane as sl

from . import _lattice, _madx_strengths, _optics, _outputs
from ._options import count_from


def _output(name: str) -> _outputs.File:
    is_strengths = name.lower().removesuffix(".gz").endswith(".str")
    return _outputs.output_of(_outputs.STRENGTHS if is_strengths else _outputs.LATTICE)(name)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)
    group = parser.add_argument_group("matching")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "required": True}
    group.add_argument(
        "--vary",
        metavar="KNOB",
        help="knobs or attributes, such as kqf, qf.k1 or kqf,min=0,max=1",
        **several,
    )
    group.add_argument(
        "--target",
        metavar="NAME=VALUE",
        help="such as qx=62.28, betx@ip1=0.55,tol=1e-6, mux@a/b=0.25 or 'betx@a/b<200'",
        **several,
    )
    group.add_argument(
        "--best-fit", action="store_true", help="accept the least squares, if targets stay missed"
    )
    group.add_argument("--max-trials", type=count_from(0), metavar="N", help="(default: 500)")
    group.add_argument(
        "--knob", metavar="NAME", help="put the change into a new knob, which is matched at 1"
    )
    _optics.add_arguments(parser)
    _optics.add_emittances(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=_output,
        metavar="OUT.json",
        help="write the matched lattice; or to OUT.str, what changed, as statements of MAD-X",
    )
    parser.add_argument("--json", action="store_true", help="print the knobs and the targets")


def _print_json(result: "sl.MatchResult", line: "sl.Elements") -> None:
    columns = {name: result[name].tolist() for name in ("target", "reached", "goal", "tolerance")}
    columns["met"] = result.met.astype(bool).tolist()
    targets = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    values = {"knobs": result.knobs, "targets": targets, "trials": result.trials}
    print(json.dumps(values | {"converged_optics": line.converged_optics}, indent=1))


def _as_in_file(arguments: argparse.Namespace, line: "sl.Elements") -> "sl.Elements":
    """Return a copy of the line without what --set changed, which MAD-X needs too."""
    if not arguments.settings:
        return line.copy()
    return _optics.open_line(argparse.Namespace(**vars(arguments) | {"settings": []}))[0]


def run(arguments: argparse.Namespace) -> None:
    """Match, write the lattice if that is asked for, and print the result."""
    is_taken = arguments.output is not None and _outputs.is_standard_output(arguments.output)
    if is_taken and arguments.json:
        raise sl.ArgumentError("--json prints to the standard output, which is taken")
    line, optics = _optics.open_line(arguments)
    optics |= _optics.emittances(arguments)
    if any("rad_int_" in target or "sigma_" in target for target in arguments.target):
        optics["radiation_integrals"] = True
    match = sl.Match(
        line,
        arguments.vary,
        arguments.target,
        best_fit=arguments.best_fit,
        max_trials=arguments.max_trials,
        **optics,
    )
    writes_strengths = arguments.output is not None and arguments.output.kind is _outputs.STRENGTHS
    before = _as_in_file(arguments, line) if writes_strengths else None
    result = match.solve() if arguments.knob is None else match.make_knob(arguments.knob)
    if before is not None:
        names = [*(name for name, _ in arguments.settings), *result.knobs]
        text = _madx_strengths.statements(before, line, names, arguments.knob)
        with _outputs.opened(arguments.output) as file:
            file.write(text.encode())
    elif arguments.output is not None:
        line.save(arguments.output)
    if arguments.json:
        _print_json(result, line)
    elif not is_taken:
        print(result)
