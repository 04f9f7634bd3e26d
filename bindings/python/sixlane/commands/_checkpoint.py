"""What the commands that can be resumed share: their options, and their handling of signals."""

import argparse
import contextlib
import re
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

import sixlane as sl
from sixlane._io import _streams

from . import _options, _outputs, _ranks

DEFAULT_SECONDS = 300

_HEAD_BYTES = 512  # That section is the third of the file.


class Stopped(BaseException):
    """A signal has ended the command, in good order."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.advice: str | None = None

    def __str__(self) -> str:
        cause = f"stopped by {signal.Signals(self.number).name}"
        return f"{cause}; {self.advice}" if self.advice else cause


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
        help="LATTICE is that of the checkpoint, although an earlier release imported it otherwise",
    )
    return group


def was_begun_by_0_1(checkpoint: str | None) -> bool:
    """Return whether a study's checkpoint names release 0.1 as the first to have worked on it."""
    from sixlane._io._streams import first_bytes  # noqa: PLC0415 (it imports NumPy)

    start = b"" if checkpoint is None else first_bytes(Path(checkpoint), _HEAD_BYTES)
    return re.search(rb"computed_by\0+0\.1\.", start) is not None


def check_options(arguments: argparse.Namespace) -> None:
    """Raise if the options do not go together."""
    if arguments.checkpoint is None and arguments.checkpoint_seconds is not None:
        raise sl.ArgumentError("--checkpoint-seconds goes with --checkpoint")


def _remove_unfinished_saves(checkpoint: Path) -> None:
    """A process that is killed while it saves leaves the part that it had written."""
    pattern = re.compile(rf"{re.escape(checkpoint.name)}(\.\d+[ab]?)?\.\d+-\d+\.part")
    with contextlib.suppress(OSError):
        for path in checkpoint.parent.iterdir():
            if pattern.fullmatch(path.name):
                path.unlink()


@contextlib.contextmanager
def claimed(checkpoint: str | None) -> Iterator[None]:
    """Keep other runs from the checkpoint, and clear away what a killed one has left."""
    with contextlib.ExitStack() as stack:
        if checkpoint is not None:
            if _ranks.rank() == 0:
                stack.enter_context(_streams.claimed(Path(checkpoint)))
                _remove_unfinished_saves(Path(checkpoint).resolve())
            _ranks.exchange(None)  # No rank may save before that.
        yield


@contextlib.contextmanager
def handling_signals(handle: Callable[[int], object]) -> Iterator[None]:
    """Pass the number of a SIGTERM or SIGINT to `handle`, unless that signal is being ignored."""
    with contextlib.ExitStack() as restore:
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                before = signal.signal(number, lambda received, _frame: handle(received))
                restore.callback(signal.signal, number, before)
        yield


@contextlib.contextmanager
def stopping_on_signals(checkpoint: str | None) -> Iterator[None]:
    """Turn SIGTERM and SIGINT into `Stopped`, which the work lets pass once it has saved."""

    def stop(number: int) -> None:
        raise Stopped(number)

    with handling_signals(stop):
        try:
            yield
        except Stopped as stopped:
            if checkpoint is not None and Path(checkpoint).exists():
                stopped.advice = f"the same command resumes from {checkpoint}"
            raise
