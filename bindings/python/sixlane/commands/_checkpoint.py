"""The options of the commands that can be resumed."""

import argparse
import re
from pathlib import Path

import sixlane as sl
from sixlane._io import _streams

from . import _options, _outputs

DEFAULT_SECONDS = 300

_HEAD_BYTES = 512  # The section `computed_by` is the third of the file, so it lies within these.


def add_arguments(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Add the options, and return their group."""
    group = parser.add_argument_group("long runs")
    group.add_argument(
        "--checkpoint",
        type=_outputs.output_of(_outputs.CHECKPOINT),
        metavar="FILE",
        help="resume from this file; save to it at intervals, and on SIGTERM and SIGINT",
    )
    group.add_argument(
        "--checkpoint-seconds",
        type=_options.non_negative,
        metavar="S",
        help=f"that interval (default: {DEFAULT_SECONDS})",
    )
    group.add_argument(
        "--same-lattice",
        action="store_true",
        help="the inputs are those of the checkpoint, although an earlier release read them "
        "otherwise",
    )
    return group


def was_begun_by_0_1(checkpoint: str | None) -> bool:
    """Return whether a study's checkpoint names release 0.1 as the first to have worked on it."""
    start = b"" if checkpoint is None else _streams.first_bytes(Path(checkpoint), _HEAD_BYTES)
    return re.search(rb"computed_by\0+0\.1\.", start) is not None


def check_options(arguments: argparse.Namespace) -> None:
    """Raise if the options do not go together."""
    if arguments.checkpoint is None and arguments.checkpoint_seconds is not None:
        raise sl.ArgumentError("--checkpoint-seconds goes with --checkpoint")
