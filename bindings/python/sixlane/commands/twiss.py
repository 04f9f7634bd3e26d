"""Compute a ring's tunes, chromaticities, closed orbit and optical functions."""

import argparse
import json
import math
from pathlib import Path

import sixlane as sl

from . import _lattice, _options
from ._output import is_standard_output, print_columns, require_writable, save_figure

_TABLE = ("s", "betx", "alfx", "mux", "bety", "alfy", "muy", "dx", "dy", "x", "y")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)
    parser.add_argument(
        "--method",
        choices=("4d", "6d"),
        default="4d",
        help="4d (the default) for a coasting beam, or 6d with RF",
    )
    parser.add_argument("--delta", type=float, help="the momentum offset, for 4d (default: 0)")
    parser.add_argument(
        "--turn",
        type=_options.count_from(0),
        metavar="N",
        default=0,
        help="the turn whose driven values hold (default: 0)",
    )
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument(
        "--json", action="store_true", help="print the ring's values, and those at its start"
    )
    printed.add_argument("--table", action="store_true", help="also print a row for each element")
    parser.add_argument("-o", "--output", metavar="OUT.tfs", help="write every column as TFS")
    parser.add_argument("--plot", metavar="FILE", help="draw the optics, as .png, .pdf or .svg")


def _print_json(twiss: "sl.Twiss", method: str) -> None:
    # JSON has no NaN.
    values = {
        name: value if math.isfinite(value) else None
        for name, value in (twiss.summary() | twiss.at(0)).items()
        if isinstance(value, float)
    }
    matrices = {"R_matrix": twiss.R_matrix.tolist(), "W_matrix": twiss.W_matrix[0].tolist()}
    print(json.dumps({"method": method, **values, **matrices}, indent=1))


def _print_summary(twiss: "sl.Twiss", method: str) -> None:
    def extreme(column: str) -> float:
        return float(max(twiss[column].min(), twiss[column].max(), key=abs))

    planes = {
        "Tune": (twiss.qx, twiss.qy),
        "Chromaticity": (twiss.dqx, twiss.dqy),
        "Beta at the start [m]": (twiss.betx[0], twiss.bety[0]),
        "Alpha at the start": (twiss.alfx[0], twiss.alfy[0]),
        "Dispersion at the start [m]": (twiss.dx[0], twiss.dy[0]),
        "Orbit at the start [m]": (twiss.x[0], twiss.y[0]),
        "Largest beta [m]": (extreme("betx"), extreme("bety")),
        "Largest dispersion [m]": (extreme("dx"), extreme("dy")),
        "Largest orbit [m]": (extreme("x"), extreme("y")),
    }
    radiation = {}
    if "energy_loss" in twiss:
        labels = {"Damping time [s]": "damping_time", "Partition number": "partition_number"}
        for label, name in (labels | {"Equilibrium emittance [m]": "eq_gemitt"}).items():
            planes[label] = (twiss[f"{name}_x"], twiss[f"{name}_y"])
            radiation[f"Longitudinal {label.lower()}"] = twiss[f"{name}_zeta"]
        radiation["Energy loss per turn [eV]"] = twiss.energy_loss
    ring = {
        **({"Synchrotron tune": twiss.qs} if method == "6d" else {}),
        "Closest tune approach": twiss.c_minus,
        "Momentum compaction": twiss.momentum_compaction_factor,
        "Slip factor": twiss.slip_factor,
        "Length [m]": twiss.length,
        **radiation,
    }
    print_columns(
        [
            (f"Optics in {method[0]}-D", " x", " y"),
            *((label, f"{x: .9g}", f"{y: .9g}") for label, (x, y) in planes.items()),
            *((label, f"{value: .9g}", "") for label, value in ring.items()),
        ]
    )


def _print_table(twiss: "sl.Twiss") -> None:
    columns = ([f"{value: .7g}" for value in twiss[name].tolist()] for name in _TABLE)
    heading = ("name", *(f" {name}" for name in _TABLE))
    print_columns([heading, *zip(twiss.name.tolist(), *columns, strict=True)])
    print()


def run(arguments: argparse.Namespace) -> None:
    """Compute the optics, write the files asked for, and print the rest."""
    if arguments.method == "6d" and arguments.delta is not None:
        raise sl.ArgumentError("--delta is for --method 4d; in 6d the RF decides it")
    outputs = [name for name in (arguments.output, arguments.plot) if name is not None]
    require_writable(*outputs)
    line = _lattice.open_lattice(arguments)
    twiss = line.twiss(arguments.method, delta0=arguments.delta, turn=arguments.turn)
    if arguments.plot is not None:
        save_figure(twiss.plot(title=Path(arguments.lattice).name), arguments.plot)
    if arguments.output is not None:
        twiss.save_tfs(arguments.output)

    if arguments.json:
        _print_json(twiss, arguments.method)
    elif arguments.table:
        _print_table(twiss)
        _print_summary(twiss, arguments.method)
    elif not any(map(is_standard_output, outputs)):
        _print_summary(twiss, arguments.method)
