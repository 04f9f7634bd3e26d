"""Find the dynamic aperture about the closed orbit, by angle and by number of turns."""

import argparse
import math

from . import _options, _study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    group = parser.add_argument_group("grid")
    group.add_argument(
        "--r-max",
        type=float,
        metavar="R",
        help="the largest amplitude (default: a little beyond the aperture)",
    )
    group.add_argument(
        "--steps",
        type=_options.count_from(1),
        metavar="N",
        help="points on a ray (default: 100 or more)",
    )
    group.add_argument(
        "--angles", type=_options.count_from(1), metavar="N", help="rays (default: 21)"
    )
    group.add_argument(
        "--sector",
        type=float,
        nargs=2,
        default=(0.0, 90.0),
        metavar=("FROM", "TO"),
        help="what the rays divide, in degrees from the horizontal (default: 0 90)",
    )
    _study.add_amplitude_arguments(group)
    _study.add_arguments(parser, "da")


def run(arguments: argparse.Namespace) -> None:
    """Run the study, and write its table and its plot."""
    study = _study.make_study(
        arguments,
        _study.open_lines(arguments),
        r_max=arguments.r_max,
        steps=arguments.steps,
        angles=arguments.angles,
        angle_min=math.radians(arguments.sector[0]),
        angle_max=math.radians(arguments.sector[1]),
        **_study.amplitude_options(arguments),
    )
    _study.run_and_report(arguments, study)
