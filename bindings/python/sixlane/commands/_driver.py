"""Runs `track` or a study so that it can be stopped and resumed, on any number of ranks.

The driver locks the checkpoint, handles SIGTERM and SIGINT, shows the progress, and makes all ranks
stop together. A command supplies the calls that advance its work and that save it.
"""

import argparse
import contextlib
import math
import re
import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import sixlane as sl
from sixlane._io import _streams

from . import _ranks
from ._checkpoint import DEFAULT_SECONDS

if TYPE_CHECKING:
    from sixlane._tracking._progress import ProgressCallback

_Result = TypeVar("_Result")


class Stopped(BaseException):
    """A signal has ended the command, which has saved its checkpoint if it has one."""

    def __init__(self, number: int, checkpoint: str | None) -> None:
        self.number = number
        self._message = f"stopped by {signal.Signals(number).name}"
        if checkpoint is not None and Path(checkpoint).exists():
            self._message += f"; the same command resumes from {checkpoint}"

    def __str__(self) -> str:
        return self._message


class _PauseError(Exception):
    """Ends a track call, since only an idle job can be saved."""


def _remove_unfinished_saves(checkpoint: Path) -> None:
    """A process that is killed while it saves leaves the part that it had written."""
    pattern = re.compile(rf"{re.escape(checkpoint.name)}(\.\d+[ab]?)?\.\d+-\d+\.part")
    with contextlib.suppress(OSError):
        for path in checkpoint.parent.iterdir():
            if pattern.fullmatch(path.name):
                path.unlink()


class Driver:
    """The control of one run. It comes from `driving`."""

    def __init__(
        self, arguments: argparse.Namespace, lock: contextlib.ExitStack, signals: list[int]
    ) -> None:
        self._checkpoint: str | None = arguments.checkpoint
        seconds = arguments.checkpoint_seconds
        self._interval = DEFAULT_SECONDS if seconds is None else seconds
        self._lock, self._signals = lock, signals

    def run(
        self,
        advance: Callable[..., _Result],
        report: "ProgressCallback | None",
        save: Callable[[], None] | None = None,
    ) -> _Result:
        """Return what `advance` gives once it has finished on every rank, or raise `Stopped`.

        Args:
            advance: It is called with the keyword `progress`, and again after each interruption.
            report: Receives the progress between launches.
            save: It is called at intervals, on a signal, and at the end. A study has none, since
                the library locks and saves a study's checkpoint itself.
        """
        if save is None:
            self._lock.close()
        interval = math.inf if save is None else self._interval
        last_save = time.monotonic()

        def between_launches(done: int, turns: int, alive: int) -> None:
            if report is not None:
                report(done, turns, alive)
            if self._signals or (done < turns and time.monotonic() - last_save >= interval):
                raise _PauseError

        while True:
            results = []
            # A pause on one rank cancels the call on the others.
            with contextlib.suppress(_PauseError, sl.CancelledError):
                results.append(advance(progress=between_launches))
            if save is not None:
                save()
            last_save = time.monotonic()
            finished = all(_ranks.exchange(bool(results)))
            if number := max(_ranks.exchange(max(self._signals, default=0))):
                raise Stopped(number, self._checkpoint)
            if finished:
                return results[0]


@contextlib.contextmanager
def driving(arguments: argparse.Namespace) -> Iterator[Driver]:
    """Lock the checkpoint, if there is one, and defer signals until all ranks can stop."""
    checkpoint = arguments.checkpoint
    signals: list[int] = []
    with contextlib.ExitStack() as lock, contextlib.ExitStack() as handlers:
        if checkpoint is not None:
            if _ranks.rank() == 0:
                lock.enter_context(_streams.locked(Path(checkpoint)))
                _remove_unfinished_saves(Path(checkpoint).resolve())
            _ranks.exchange(None)  # No rank may save until rank 0 has done that.
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                before = signal.signal(number, lambda received, _: signals.append(received))
                handlers.callback(signal.signal, number, before)
        yield Driver(arguments, lock, signals)
    if signals:  # It arrived after the ranks last compared their signals.
        raise Stopped(signals[0], checkpoint)
