"""The options that add a ring's lumped impedance to a lattice."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

import sixlane as sl

from . import _outputs

if TYPE_CHECKING:
    from sixlane._optics._twiss import Twiss

_USUAL_KIND = "dipolar_x,dipolar_y"

# The attributes of a LineSegmentMap that the optics have under the same name, or another.
_OFFSETS = {"dx": "dx", "dpx": "dpx", "dy": "dy", "dpy": "dpy"} | {
    f"{name}_ref": name for name in ("x", "px", "y", "py")
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    group = parser.add_argument_group("wakes", "These add to those of the lattice.")
    group.add_argument(
        "--resonator",
        type=float,
        nargs=3,
        action="append",
        default=[],
        metavar=("R", "Q", "F"),
        help="a resonator's impedance in Ohm/m, quality and frequency in Hz; it may be repeated",
    )
    group.add_argument(
        "--resonator-kind", metavar="KIND", help=f"the terms of each (default: {_USUAL_KIND})"
    )
    group.add_argument(
        "--wake", type=_outputs.input_of(_outputs.OTHER), metavar="FILE", help="a table of wakes"
    )
    group.add_argument(
        "--wake-columns",
        metavar="NAMES",
        help="of a table with no header, such as time,dipolar_x,dipolar_y",
    )
    group.add_argument("--wake-units", choices=("SI", "headtail"), help="of the table")
    group.add_argument(
        "--wake-beta",
        type=float,
        nargs=2,
        metavar=("BX", "BY"),
        help="the beta functions that they act at, in m (default: the ring's means)",
    )


def _make_wakes(arguments: argparse.Namespace) -> list["sl.Element"]:
    for flag, needed in (
        ("resonator_kind", "resonator"),
        ("wake_columns", "wake"),
        ("wake_units", "wake"),
    ):
        if getattr(arguments, flag) is not None and not getattr(arguments, needed):
            raise sl.ArgumentError(f"--{flag.replace('_', '-')} goes with --{needed}")
    kind = arguments.resonator_kind or _USUAL_KIND
    wakes: list[sl.Element] = [
        sl.WakeResonator(name=f"--resonator {number}", kind=kind, r=r, q=q, f_r=f_r)
        for number, (r, q, f_r) in enumerate(arguments.resonator, 1)
    ]
    if arguments.wake is not None:
        columns = arguments.wake_columns and arguments.wake_columns.replace(",", " ").split()
        units = {"units": arguments.wake_units} if arguments.wake_units else {}
        from_table: Callable[..., sl.Element] = sl.WakeFromTable
        wakes.append(from_table(arguments.wake, columns, name="--wake", **units))
    if arguments.wake_beta is not None and not wakes:
        raise sl.ArgumentError("--wake-beta goes with --resonator or --wake")
    return wakes


def _mean_beta(twiss: "Twiss", plane: str) -> float:
    """Integrate by Hermite's rule, which is exact in a drift."""
    beta, alpha = twiss[f"bet{plane}_edw_teng"], twiss[f"alf{plane}_edw_teng"]
    lengths = twiss.s[1:] - twiss.s[:-1]
    if not lengths.sum() > 0:
        return float(beta[0])
    means = (beta[1:] + beta[:-1]) / 2 + lengths * (alpha[1:] - alpha[:-1]) / 6
    return float((lengths * means).sum() / lengths.sum())


def add_wakes(arguments: argparse.Namespace, line: "sl.Elements") -> list[float] | None:
    """Append the wakes that the options describe, and return the beta functions that they act at.

    They stand for the whole ring, so a map takes the beam from the optics at the end of the line to
    theirs, with no dispersion and no orbit, and another takes it back.
    """
    if not (wakes := _make_wakes(arguments)):
        return None
    twiss = line.twiss()
    betas = arguments.wake_beta or [_mean_beta(twiss, plane) for plane in "xy"]
    ends = {name: [twiss[column][0], 0.0] for name, column in _OFFSETS.items()}
    for plane, beta in zip("xy", betas, strict=True):
        if not beta > 0:
            raise sl.ArgumentError(f"--wake-beta has {beta:g}, but must be positive")
        ends[f"bet{plane}"] = [twiss[f"bet{plane}_edw_teng"][0], beta]
        ends[f"alf{plane}"] = [twiss[f"alf{plane}_edw_teng"][0], 0.0]
    back = {name: values[::-1] for name, values in ends.items()}
    line.extend([sl.LineSegmentMap(**ends), *wakes, sl.LineSegmentMap(**back)])  # type: ignore[arg-type]
    return betas
