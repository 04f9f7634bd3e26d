"""Find the momentum acceptance along the ring, and the Touschek lifetime."""

import argparse

from . import _options, _study

_SAME_NAMES = (
    *("points", "delta_max", "steps", "rounds", "offset", "ignore_apertures"),
    *("population", "gemitt_x", "gemitt_y", "sigma_zeta", "sigma_delta"),
)


def _add_search_arguments(group: "argparse._ArgumentGroup") -> None:
    count = _options.count_from(1)
    group.add_argument(
        "--points",
        type=count,
        metavar="N",
        help="start points (default: every element that has a length)",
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
        "--delta-max", type=float, metavar="D", help="the end of the search (default: 0.1)"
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
        "lifetime", "A size that is left out is the equilibrium of a radiating ring."
    )
    for name, symbol, meaning in (
        ("population", "N", "particles in a bunch; without it there is no lifetime"),
        ("gemitt-x", "EX", "geometric horizontal emittance in m"),
        ("gemitt-y", "EY", "geometric vertical emittance in m"),
        ("sigma-zeta", "SZ", "rms bunch length in m"),
        ("sigma-delta", "SD", "rms relative momentum spread"),
    ):
        group.add_argument(f"--{name}", type=float, metavar=symbol, help=meaning)
    _study.add_arguments(parser, "acceptance")


def run(arguments: argparse.Namespace) -> None:
    """Run the study, and write its table and its plot."""
    study = _study.make_study(
        arguments,
        _study.open_lines(arguments),
        s_min=arguments.s_range[0],
        s_max=arguments.s_range[1],
        **{name: getattr(arguments, name) for name in _SAME_NAMES},
    )
    _study.run_and_report(arguments, study)
