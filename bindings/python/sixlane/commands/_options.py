"""Options and kinds of value that several commands take."""

import argparse
import contextlib
import math
from collections.abc import Callable

import sixlane as sl

from ._placement import open_controller


def count_from(minimum: int) -> Callable[[str], int]:
    """Return a parser of whole numbers, such as 1000 or 1e6, that are at least `minimum`."""

    def whole_number(text: str) -> int:
        with contextlib.suppress(ValueError, OverflowError):
            number = int(text) if text.isdecimal() else float(text)
            if number == int(number) >= minimum:
                return int(number)
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {minimum}")

    return whole_number


def non_negative(text: str) -> float:
    """Parse a finite number of at least 0."""
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of at least 0")


def add_device_arguments(group: "argparse._ArgumentGroup") -> None:
    """Add the options that say where to work."""
    group.add_argument(
        "--device",
        default="cpu",
        metavar="D",
        help="cpu (the default), gpu, opencl, cuda, or any that `sixlane devices` lists",
    )
    group.add_argument(
        "--threads",
        type=count_from(0),
        default=0,
        metavar="T",
        help="CPU threads (default: one for each CPU)",
    )


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that say where and how to track."""
    group = parser.add_argument_group("tracking")
    add_device_arguments(group)
    group.add_argument(
        "--seed",
        type=count_from(0),
        default=0,
        metavar="S",
        help="of all random numbers (default: 0)",
    )
    group.add_argument(
        "--4d", dest="freeze_longitudinal", action="store_true", help="hold zeta and delta fixed"
    )


def make_job(arguments: argparse.Namespace, line: "sl.Elements") -> "sl.TrackJob":
    """Return the job that `add_job_arguments` describes, as yet without particles."""
    return sl.TrackJob(
        line,
        device=open_controller(arguments),
        freeze_longitudinal=arguments.freeze_longitudinal,
        seed=arguments.seed,
    )
