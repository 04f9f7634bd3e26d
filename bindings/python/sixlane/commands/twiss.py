"""Compute the tunes, orbit and optical functions of a ring or an open line."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import sixlane as sl
from sixlane._lattice._model import describe_model

from . import _lattice, _optics, _outputs
from ._printing import print_columns

_TABLE = ("s", "betx", "alfx", "mux", "bety", "alfy", "muy", "dx", "dy", "x", "y")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)
    _optics.add_arguments(parser)
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument(
        "--json",
        action="store_true",
        help="print the single values and the first row; and an open line's last row",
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


def _numbers(values: dict[str, Any]) -> dict[str, float | None]:
    # JSON has no NaN.
    return {
        name: value if math.isfinite(value) else None
        for name, value in values.items()
        if isinstance(value, float)
    }


def _print_json(twiss: "sl.Twiss", method: str, model: str) -> None:
    values: dict[str, Any] = _numbers(twiss.summary() | twiss.at(0))
    values |= {"R_matrix": twiss.R_matrix.tolist(), "W_matrix": twiss.W_matrix[0].tolist()}
    if "qs" not in twiss:
        values["end"] = _numbers(twiss.at(-1)) | {"W_matrix": twiss.W_matrix[-1].tolist()}
    print(json.dumps({"method": method, "model": model, **values}, indent=1))


def _planes(twiss: "sl.Twiss") -> dict[str, tuple[float, float]]:
    def extreme(column: str) -> float:
        return float(max(twiss[column].min(), twiss[column].max(), key=abs))

    is_open = "qs" not in twiss
    row, where = (-1, "end") if is_open else (0, "start")
    return {
        "Phase advance [turns]" if is_open else "Tune": (twiss.qx, twiss.qy),
        "Chromaticity": (twiss.dqx, twiss.dqy),
        f"Beta at the {where} [m]": (twiss.betx[row], twiss.bety[row]),
        f"Alpha at the {where}": (twiss.alfx[row], twiss.alfy[row]),
        f"Dispersion at the {where} [m]": (twiss.dx[row], twiss.dy[row]),
        f"Orbit at the {where} [m]": (twiss.x[row], twiss.y[row]),
        "Largest beta [m]": (twiss.betx_max, twiss.bety_max),
        "Largest dispersion [m]": (twiss.dx_max, twiss.dy_max),
        "Largest orbit [m]": (extreme("x"), extreme("y")),
    }


def _print_summary(twiss: "sl.Twiss", method: str, model: str) -> None:
    planes = _planes(twiss)
    radiation = {}
    if "energy_loss" in twiss:
        labels = {"Damping time [s]": "damping_time", "Partition number": "partition_number"}
        for label, name in (labels | {"Equilibrium emittance [m]": "eq_gemitt"}).items():
            planes[label] = (twiss[f"{name}_x"], twiss[f"{name}_y"])
            radiation[f"Longitudinal {label.lower()}"] = twiss[f"{name}_zeta"]
        radiation["Energy loss per turn [eV]"] = twiss.energy_loss
        radiation["Bunch length [m]"] = twiss.eq_sigma_zeta
        radiation["Energy spread"] = twiss.eq_sigma_delta
    names = {"Synchrotron tune": "qs", "Bucket height": "bucket_height"} if method == "6d" else {}
    names |= {
        "Closest tune approach": "c_minus",
        "Momentum compaction": "momentum_compaction_factor",
        "Slip factor": "slip_factor",
        "Length [m]": "length",
        "Particle's mass [eV]": "mass0",
    }
    ring = {label: twiss[name] for label, name in names.items() if name in twiss} | radiation
    if "qs" not in twiss:
        ring["Momentum at the end [eV]"] = twiss.local_p0c[-1] * (1 + twiss.delta[-1])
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
    outputs = [name for name in (arguments.output, arguments.plot) if name is not None]
    if (arguments.json or arguments.table) and any(map(_outputs.is_standard_output, outputs)):
        raise sl.ArgumentError("--json and --table print to the standard output, which is taken")
    line, keywords = _optics.open_line(arguments)
    with _optics.pointing_to_init():
        twiss = line.twiss(**keywords)
    method = "6d" if "bucket_height" in twiss or twiss.get("synchrotron_motion") else "4d"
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
