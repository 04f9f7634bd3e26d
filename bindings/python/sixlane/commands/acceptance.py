"""Find the momentum acceptance along the ring, and the Touschek lifetime."""

import argparse

import sixlane as sl
from sixlane._lattice._model import Model

from . import _lattice, _options, _scattering, _study
from ._checkpoint import was_begun_by_0_1

_SAME_NAMES = (
    *("points", "delta_max", "steps", "rounds", "offset", "ignore_apertures"),
    *("population", "gemitt_x", "gemitt_y", "nemitt_x", "nemitt_y", "sigma_zeta", "sigma_delta"),
    *("intrabeam_scattering", "coulomb_log", "coupled_share"),
)


def _add_search_arguments(group: "argparse._ArgumentGroup") -> None:
    count = _options.count_from(1)
    group.add_argument(
        "--points",
        type=count,
        metavar="N",
        help="start points (default: every element of one period that has a length, or 64 of many)",
    )
    group.add_argument(
        "--s-range",
        type=float,
        nargs=2,
        default=(None, None),
        metavar=("FROM", "TO"),
        help="start only in this stretch, such as one period, in m",
    )
    group.add_argument(
        "--delta-max",
        type=float,
        metavar="D",
        help="the end of the search (default: beyond the RF bucket, or 0.1)",
    )
    group.add_argument(
        "--steps", type=count, metavar="N", help="into which a round divides (default: 32)"
    )
    group.add_argument("--rounds", type=count, metavar="N", help="of the search (default: 2)")
    group.add_argument(
        "--offset", type=float, metavar="M", help="from the orbit in x and y (default: 1e-6)"
    )
    _study.add_aperture_argument(group)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _add_search_arguments(parser.add_argument_group("search"))
    group = parser.add_argument_group(
        "lifetime", "A size that is left out is the equilibrium of an electron ring."
    )
    for name, symbol, meaning in (
        ("population", "N", "particles in a bunch; without it there is no lifetime"),
        ("gemitt-x", "EX", "geometric horizontal emittance in m"),
        ("gemitt-y", "EY", "geometric vertical emittance in m"),
        ("nemitt-x", "EX", "normalised horizontal emittance in m, in place of the geometric"),
        ("nemitt-y", "EY", "normalised vertical emittance in m, likewise"),
        ("sigma-zeta", "SZ", "rms bunch length in m"),
        ("sigma-delta", "SD", "rms relative momentum spread"),
    ):
        group.add_argument(f"--{name}", type=float, metavar=symbol, help=meaning)
    for name in ("gemitt", "nemitt"):
        group.add_argument(
            f"--{name}", type=float, nargs=2, metavar=("EX", "EY"), help="both of those at once"
        )
    group.add_argument(
        "--intrabeam-scattering",
        action="store_const",
        const=1,
        help="take the sizes for those at no current, and use the steady state with scattering",
    )
    _scattering.add_refinements(group)
    _study.add_arguments(parser, "acceptance")


def run(arguments: argparse.Namespace) -> None:
    """Run the study, and write its table and its plot."""
    options = {name: getattr(arguments, name) for name in _SAME_NAMES}
    for name in ("gemitt", "nemitt"):
        if (pair := getattr(arguments, name)) is not None:
            if (options[f"{name}_x"], options[f"{name}_y"]) != (None, None):
                raise sl.ArgumentError(f"--{name} takes the place of --{name}-x and --{name}-y")
            options[f"{name}_x"], options[f"{name}_y"] = pair
    lines = _study.open_lines(arguments, Model(rf=True, radiation="on"))
    asked = _lattice.asked_model(arguments)
    # A run keeps the model that it began with, and release 0.1 added no radiation.
    keeps_model = arguments.freeze_longitudinal or was_begun_by_0_1(arguments.checkpoint)
    if asked.keeps_rf_and_radiation and not keeps_model:
        for line in lines:
            line.set_model("radiation", "natural")
    study = _study.make_study(
        arguments,
        lines,
        s_min=arguments.s_range[0],
        s_max=arguments.s_range[1],
        **options,
    )
    _study.run_and_report(arguments, study)
