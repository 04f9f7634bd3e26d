"""Find tunes and their diffusion on a grid of amplitudes, and draw the footprint."""

import argparse

from . import _options, _study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    group = parser.add_argument_group("grid")
    for plane, word in (("x", "horizontal"), ("y", "vertical")):
        group.add_argument(
            f"--{plane}-range",
            type=float,
            nargs=2,
            metavar=("FROM", "TO"),
            help=f"the {word} amplitudes (default: from 0 to a little beyond the aperture)",
        )
    group.add_argument(
        "--steps",
        type=_options.count_from(1),
        nargs=2,
        default=(None, None),
        metavar=("NX", "NY"),
        help="points along each side (default: 64 64)",
    )
    _study.add_amplitude_arguments(group)
    group = parser.add_argument_group("analysis")
    group.add_argument(
        "--window-order", type=int, metavar="P", help="the power of the Hann window (default: 2)"
    )
    group.add_argument(
        "--fli",
        action="store_const",
        const=True,
        help="also find the fast Lyapunov indicator, which runs on the CPU and takes longer",
    )
    group.add_argument(
        "--resonances",
        type=_options.count_from(1),
        default=5,
        metavar="ORDER",
        help="draw resonances up to this order (default: %(default)s)",
    )
    _study.add_arguments(parser, "fma")


def run(arguments: argparse.Namespace) -> None:
    """Run the study, and write its table and its plot."""
    x_min, x_max = arguments.x_range or (None, None)
    y_min, y_max = arguments.y_range or (None, None)
    study = _study.make_study(
        arguments,
        _study.open_lines(arguments),
        x_min=x_min,
        x_max=x_max,
        y_min=y_min,
        y_max=y_max,
        x_steps=arguments.steps[0],
        y_steps=arguments.steps[1],
        window_order=arguments.window_order,
        fli=arguments.fli,
        **_study.amplitude_options(arguments),
    )
    _study.run_and_report(arguments, study, order=arguments.resonances)
