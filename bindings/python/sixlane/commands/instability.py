"""Scan a bunch's intensity or chromaticity for growth rates, the threshold and the modes."""

import argparse
import json
import math
from typing import Any

import sixlane as sl
from sixlane._lattice._model import Model

from . import _lattice, _options, _outputs, _study, _wakes

_SAME_NAMES = (
    *("points", "threshold_points", "sigma_zeta", "sigma_delta", "dqx", "dqy"),
    "ignore_apertures",
)
_TOO_LONG_FOR_JSON = ("spectrum", "mode", "amplitude", "turn")


def _add_scan_arguments(group: "argparse._ArgumentGroup") -> None:
    group.add_argument(
        "--population",
        type=_options.non_negative,
        nargs="+",
        metavar="N",
        help="particles in the bunch: the scan's end, or both its ends (default: searched for)",
    )
    group.add_argument(
        "--chromaticity",
        type=float,
        nargs=2,
        metavar=("FROM", "TO"),
        help="scan Q' in both planes instead, for one population",
    )
    for plane in "xy":
        group.add_argument(
            f"--dq{plane}", type=float, metavar="Q", help=f"Q' in {plane} (default: the ring's)"
        )
    group.add_argument(
        "--points", type=_options.count_from(2), metavar="N", help="of the scan (default: 21)"
    )
    group.add_argument(
        "--threshold-points",
        type=_options.count_from(0),
        metavar="N",
        help="further ones in the step of the threshold (default: 7)",
    )
    group.add_argument(
        "--one-turn-map",
        action=argparse.BooleanOptionalAction,
        help="track that in place of the magnets (default: for a whole ring)",
    )
    _study.add_aperture_argument(group)
    group.add_argument("--json", action="store_true", help="print the result as JSON")


def _add_bunch_arguments(group: "argparse._ArgumentGroup") -> None:
    group.add_argument(
        "--sigma-zeta", type=float, metavar="M", help="rms length; alone, it fits the RF bucket"
    )
    group.add_argument(
        "--sigma-delta", type=float, metavar="D", help="rms momentum spread; likewise"
    )
    emittances = group.add_mutually_exclusive_group()
    for flag, kind in (("--nemitt", "normalised"), ("--gemitt", "geometric")):
        emittances.add_argument(
            flag, type=float, nargs=2, metavar=("EX", "EY"), help=f"{kind} emittances in m"
        )
    group.add_argument(
        "--count",
        type=_options.count_from(1),
        metavar="N",
        help="macroparticles at each point (default: 20000)",
    )
    group.add_argument(
        "--particles",
        type=_outputs.input_of(_outputs.PARTICLES),
        metavar="IN.csv",
        help="a beam of your own in place of all these",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _add_scan_arguments(parser.add_argument_group("scan"))
    _wakes.add_arguments(parser)
    _add_bunch_arguments(
        parser.add_argument_group(
            "bunch", "A size that is left out is the equilibrium of an electron ring."
        )
    )
    _study.add_arguments(parser, "instability", variants=False)


def _study_options(arguments: argparse.Namespace) -> dict[str, float | None]:
    options = {name: getattr(arguments, name) for name in _SAME_NAMES}
    *least, greatest = arguments.population or [None]
    if len(least) > (0 if arguments.chromaticity else 1):
        raise sl.ArgumentError("--population takes one or two numbers, and one with --chromaticity")
    if greatest == 0:  # The study would search for a range.
        raise sl.ArgumentError("--population must end above 0")
    options |= {"population": greatest, "population_min": least[0] if least else None}
    for flag, names in (
        ("chromaticity", ("chromaticity_min", "chromaticity_max")),
        ("nemitt", ("nemitt_x", "nemitt_y")),
        ("gemitt", ("gemitt_x", "gemitt_y")),
    ):
        options |= dict(zip(names, getattr(arguments, flag) or (), strict=False))
    return options | {"particles": arguments.count, "one_turn_map": arguments.one_turn_map}


def _plain(value: Any) -> Any:
    """Return a column in JSON's own types, which have no NaN."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def run(arguments: argparse.Namespace) -> None:
    """Run the study, and write its table and its plot."""
    if arguments.json and _outputs.is_standard_output(arguments.output):
        raise sl.ArgumentError("--json prints to the standard output, which is taken")
    options = _study_options(arguments)
    (line,) = _study.open_lines(arguments, Model(rf=True, radiation="on"))
    if _lattice.asked_model(arguments).keeps_rf_and_radiation:
        line.set_model("radiation", "natural")
    betas = _wakes.add_wakes(arguments, line)
    study = _study.make_study(arguments, [line], **options)
    if arguments.particles is not None:
        study.set_beam(sl.Particles.load(arguments.particles, line.reference))

    def describe(result: "sl.Instability") -> str:
        if arguments.json:
            columns = {key: _plain(result[key]) for key in result if key not in _TOO_LONG_FOR_JSON}
            return json.dumps({"model": result._model, "wake_beta": betas, **columns}, indent=1)
        if betas is None:
            return result.summary()
        place = f"betx {betas[0]:.4g} m and bety {betas[1]:.4g} m"
        return f"{result.summary()}\nThe added wakes act at {place}"

    _study.run_and_report(arguments, study, describe)
