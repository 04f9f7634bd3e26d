"""Compute a ring's tunes, chromaticities, closed orbit and optical functions."""

import argparse
import json
import math
from pathlib import Path

import sixlane as sl
from sixlane._lattice._model import describe_model

from . import _lattice, _options, _outputs
from ._printing import print_columns

_TABLE = ("s", "betx", "alfx", "mux", "bety", "alfy", "muy", "dx", "dy", "x", "y")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)
    parser.add_argument(
        "--method",
        choices=("4d", "6d"),
        help="4d for a coasting beam, or 6d with RF (default: 4d, unless the model asks for RF)",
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
    parser.add_argument(
        "-o",
        "--output",
        type=_outputs.output_of(_outputs.OPTICS),
        metavar="OUT.tfs",
        help="write every column as TFS",
    )
    parser.add_argument(
        "--plot",
        type=_outputs.output_of(_outputs.PICTURE),
        metavar="FILE",
        help="draw the optics, as .png, .pdf or .svg",
    )


def _print_json(twiss: "sl.Twiss", method: str, model: str) -> None:
    # JSON has no NaN.
    values = {
        name: value if math.isfinite(value) else None
        for name, value in (twiss.summary() | twiss.at(0)).items()
        if isinstance(value, float)
    }
    matrices = {"R_matrix": twiss.R_matrix.tolist(), "W_matrix": twiss.W_matrix[0].tolist()}
    print(json.dumps({"method": method, "model": model, **values, **matrices}, indent=1))


def _print_summary(twiss: "sl.Twiss", method: str, model: str) -> None:
    def extreme(column: str) -> float:
        return float(max(twiss[column].min(), twiss[column].max(), key=abs))

    planes = {
        "Tune": (twiss.qx, twiss.qy),
        "Chromaticity": (twiss.dqx, twiss.dqy),
        "Beta at the start [m]": (twiss.betx[0], twiss.bety[0]),
        "Alpha at the start": (twiss.alfx[0], twiss.alfy[0]),
        "Dispersion at the start [m]": (twiss.dx[0], twiss.dy[0]),
        "Orbit at the start [m]": (twiss.x[0], twiss.y[0]),
        "Largest beta [m]": (twiss.betx_max, twiss.bety_max),
        "Largest dispersion [m]": (twiss.dx_max, twiss.dy_max),
        "Largest orbit [m]": (extreme("x"), extreme("y")),
    }
    radiation = {}
    if "energy_loss" in twiss:
        labels = {"Damping time [s]": "damping_time", "Partition number": "partition_number"}
        for label, name in (labels | {"Equilibrium emittance [m]": "eq_gemitt"}).items():
            planes[label] = (twiss[f"{name}_x"], twiss[f"{name}_y"])
            radiation[f"Longitudinal {label.lower()}"] = twiss[f"{name}_zeta"]
        radiation["Energy loss per turn [eV]"] = twiss.energy_loss
        radiation["Bunch length [m]"] = twiss.eq_sigma_zeta
        radiation["Energy spread"] = twiss.eq_sigma_delta
    rf = {"Synchrotron tune": "qs", "Bucket height": "bucket_height"} if method == "6d" else {}
    ring = {
        **{label: twiss[name] for label, name in rf.items()},
        "Closest tune approach": twiss.c_minus,
        "Momentum compaction": twiss.momentum_compaction_factor,
        "Slip factor": twiss.slip_factor,
        "Length [m]": twiss.length,
        "Particle's mass [eV]": twiss.mass0,
        **radiation,
    }
    print_columns(
        [
            (f"Optics in {method[0]}-D", " x", " y"),
            *((label, f"{x: .9g}", f"{y: .9g}") for label, (x, y) in planes.items()),
            *((label, f"{value: .9g}", "") for label, value in ring.items()),
        ]
    )
    print(f"Model: {model}")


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
    if (arguments.json or arguments.table) and any(map(_outputs.is_standard_output, outputs)):
        raise sl.ArgumentError("--json and --table print to the standard output, which is taken")
    asked = _lattice.asked_model(arguments)
    method = arguments.method
    if asked.rf or asked.radiates or asked.taper:
        if method == "4d" or arguments.delta is not None:
            raise sl.ArgumentError("RF and radiation do not act in the optics of a coasting beam")
        method = "6d"
    line = _lattice.open_lattice(arguments, default=_lattice.Model(rf=method == "6d" or None))
    twiss = line.twiss(method, delta0=arguments.delta, turn=arguments.turn)
    method = "6d" if "bucket_height" in twiss else "4d"
    model = describe_model(line, in_4d=method == "4d")
    if line.converged_optics:
        model += ", with converged steps in place of those for tracking"
    if arguments.plot is not None:
        title = f"{Path(arguments.lattice).name} ({model})"
        _outputs.save_figure(twiss.plot(title=title), arguments.plot)
    if arguments.output is not None:
        twiss.save_tfs(arguments.output)

    if arguments.json:
        _print_json(twiss, method, model)
    elif arguments.table:
        _print_table(twiss)
        _print_summary(twiss, method, model)
    elif not any(map(_outputs.is_standard_output, outputs)):
        _print_summary(twiss, method, model)
