"""Compute the tunes, orbit and optical functions of a ring or an open line."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import sixlane as sl
from sixlane._lattice._model import describe_model

from . import _lattice, _optics, _outputs, _scattering
from ._printing import print_columns

_TABLE = ("s", "betx", "alfx", "mux", "bety", "alfy", "muy", "dx", "dy", "x", "y")
_SIZES = ("sigma_x", "sigma_y")
_INTEGRALS = {
    "I1 [m]": "i1x",
    "I2 [1/m]": "i2",
    "I3 [1/m^2]": "i3",
    "I4 [1/m]": "i4x",
    "I5 [1/m]": "i5x",
}
_HEAVIEST_ELECTRON = 1e6
_SAME_BETA = 1e-7


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)
    _optics.add_arguments(parser)
    parser.add_argument(
        "--at-s",
        type=float,
        nargs="+",
        metavar="S",
        help="print rows at these positions, inside thick elements too; -o then writes those",
    )
    _optics.add_emittances(parser)
    _scattering.add_arguments(parser)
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


def _print_json(twiss: "sl.Twiss", rows: "sl.Twiss", method: str, model: str) -> None:
    values: dict[str, Any] = _numbers(twiss.summary() | twiss.at(0))
    values |= {"R_matrix": twiss.R_matrix.tolist(), "W_matrix": twiss.W_matrix[0].tolist()}
    if "qs" not in twiss:
        values["end"] = _numbers(twiss.at(-1)) | {"W_matrix": twiss.W_matrix[-1].tolist()}
    if rows is not twiss:
        values["at_s"] = [_numbers(rows.at(row)) for row in range(len(rows.s))]
    print(json.dumps({"method": method, "model": model, **values}, indent=1))


def _is_coupled(twiss: "sl.Twiss", rows: int | slice) -> bool:
    """Return whether the betas in these rows are not those of Edwards and Teng."""
    ratios = (twiss[f"{name}_edw_teng"][rows] / twiss[name][rows] for name in ("betx", "bety"))
    return any((abs(ratio - 1) > _SAME_BETA).any() for ratio in ratios)


def _shown(value: float | None) -> str:
    return " not given" if value is None else f"{value: .9g}"


def _planes(twiss: "sl.Twiss") -> dict[str, tuple[Any, ...]]:
    def extreme(column: str) -> float:
        return float(max(twiss[column].min(), twiss[column].max(), key=abs))

    is_open = "qs" not in twiss
    row, where = (-1, "end") if is_open else (0, "start")
    planes = {
        "Phase advance [turns]" if is_open else "Tune": (twiss.qx, twiss.qy),
        "Chromaticity": (twiss.dqx, twiss.dqy),
        "Second-order chromaticity": (twiss.ddqx, twiss.ddqy),
        f"Beta at the {where} [m]": (twiss.betx[row], twiss.bety[row]),
        f"Alpha at the {where}": (twiss.alfx[row], twiss.alfy[row]),
        f"Dispersion at the {where} [m]": (twiss.dx[row], twiss.dy[row]),
        f"Orbit at the {where} [m]": (twiss.x[row], twiss.y[row]),
    }
    if _is_coupled(twiss, row):
        for label, name in (
            ("beta there [m] (MAD-X's BETX)", "bet"),
            ("alpha there (ALFX)", "alf"),
        ):
            planes[f"Edwards-Teng {label}"] = tuple(twiss[f"{name}{u}_edw_teng"][row] for u in "xy")
    if "sigma_x" in twiss or "sigma_y" in twiss:
        x, y = (twiss[name][row] if name in twiss else None for name in _SIZES)
        planes[f"Beam size at the {where} [m]"] = (x, y)
    return planes | {
        "Largest beta [m]": (twiss.betx_max, twiss.bety_max),
        "Largest dispersion [m]": (twiss.dx_max, twiss.dy_max),
        "Largest orbit [m]": (extreme("x"), extreme("y")),
    }


def _radiation(twiss: "sl.Twiss") -> tuple[dict[str, tuple[float, ...]], dict[str, float]]:
    """Return values by mode, and single ones: the model's, or else the radiation integrals'."""

    def by_mode(name: str, modes: tuple[str, ...] = ("x", "y", "zeta")) -> tuple[float, ...]:
        return tuple(twiss[name.format(mode)] for mode in modes)

    if "energy_loss" in twiss:
        times, prefix = by_mode("damping_time_{}"), ""
        beam = {"Bunch length [m]": "eq_sigma_zeta", "Energy spread": "eq_sigma_delta"}
    elif twiss.mass0 < _HEAVIEST_ELECTRON and twiss.get("rad_int_energy_loss", 0) > 0:
        rates, prefix = by_mode("rad_int_damping_constant_{}_s"), "rad_int_"
        times = tuple(1 / rate if rate else math.inf for rate in rates)
        beam = {"Bunch length [m]": "rad_int_sigma_zeta", "Energy spread": "rad_int_sigma_delta"}
    else:
        return {}, {}
    modes = {
        "Damping time [s]": times,
        "Partition number": by_mode(prefix + "partition_number_{}"),
        "Equilibrium emittance [m]": by_mode(
            prefix + "eq_gemitt_{}", ("x", "y", "zeta")[: 2 if prefix else 3]
        ),
    }
    single = {f"Longitudinal {label.lower()}": each[2] for label, each in modes.items() if each[2:]}
    names = {"Energy loss per turn [eV]": prefix + "energy_loss", **beam}
    return modes, single | {label: twiss[name] for label, name in names.items() if name in twiss}


def _print_summary(twiss: "sl.Twiss", method: str, model: str) -> None:
    modes, radiation = _radiation(twiss)
    planes = _planes(twiss) | {label: each[:2] for label, each in modes.items()}
    prefix = "rad_int_" if method == "4d" else ""
    names = {
        "Synchrotron tune": prefix + "qs",
        "Bucket height": prefix + "bucket_height",
        "Closest tune approach": "c_minus",
        "Momentum compaction": "momentum_compaction_factor",
        "Slip factor": "slip_factor",
        "Length [m]": "length",
        "Particle's mass [eV]": "mass0",
    }
    ring = {label: twiss[name] for label, name in names.items() if name in twiss} | radiation
    if twiss.mass0 < _HEAVIEST_ELECTRON and twiss.rad_int_i2 > 0:
        for label, name in _INTEGRALS.items():
            ring[f"Radiation integral {label}"] = twiss[f"rad_int_{name}"]
    if "qs" not in twiss:
        ring["Momentum at the end [eV]"] = twiss.local_p0c[-1] * (1 + twiss.delta[-1])
    print_columns(
        [
            (f"Optics in {method[0]}-D", " x", " y"),
            *((label, *map(_shown, pair)) for label, pair in planes.items()),
            *((label, f"{value: .9g}", "") for label, value in ring.items()),
        ]
    )
    print(f"Model: {model}")


def _print_table(twiss: "sl.Twiss") -> None:
    uncoupled = ("betx_edw_teng", "bety_edw_teng") if _is_coupled(twiss, slice(None)) else ()
    names = (*_TABLE, *uncoupled, *(name for name in _SIZES if name in twiss))
    columns = ([f"{value: .7g}" for value in twiss[name].tolist()] for name in names)
    heading = ("name", *(f" {name}" for name in names))
    print_columns([heading, *zip(twiss.name.tolist(), *columns, strict=True)])
    print()


def run(arguments: argparse.Namespace) -> None:
    """Compute the optics, write the files asked for, and print the rest."""
    outputs = [name for name in (arguments.output, arguments.plot) if name is not None]
    if (arguments.json or arguments.table) and any(map(_outputs.is_standard_output, outputs)):
        raise sl.ArgumentError("--json and --table print to the standard output, which is taken")
    line, keywords = _optics.open_line(arguments)
    keywords |= _optics.emittances(arguments) | _scattering.keywords(arguments)
    with _optics.pointing_to_init():
        twiss = line.twiss(**keywords, radiation_integrals=True)
    rows = twiss
    if arguments.at_s:
        rows = line.twiss(**keywords, radiation_integrals=True, at_s=arguments.at_s)
    method = "6d" if "bucket_height" in twiss or twiss.get("synchrotron_motion") else "4d"
    model = describe_model(line, in_4d=method == "4d")
    if line.converged_optics:
        model += ", with converged steps in place of those for tracking"
    if arguments.plot is not None:
        title = f"{Path(arguments.lattice).name} ({model})"
        _outputs.save_figure(twiss.plot(title=title), arguments.plot)
    if arguments.output is not None:
        rows.save_tfs(arguments.output)

    if arguments.json:
        _print_json(twiss, rows, method, model)
    elif not any(map(_outputs.is_standard_output, outputs)):
        if arguments.table or arguments.at_s:
            _print_table(rows)
        _print_summary(twiss, method, model)
        if arguments.population:
            _scattering.print_summary(twiss, arguments)
