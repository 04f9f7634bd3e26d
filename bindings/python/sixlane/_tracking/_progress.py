"""Reports of progress, for terminals and for logs."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import TextIO

from .._ffi import _abi
from .._ffi._deferred_errors import DeferredErrors

ProgressCallback = Callable[[int, int, int], object]
"""Receives the turns done, the turns asked for, and the number of particles alive."""

_QUIET_SECONDS = 0.5  # A shorter run shows no bar.
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 60.0
_BAR_WIDTH = 20
_ERASE_TO_END = "\x1b[K"


def _clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


class _Timer:
    """Says when the next report is due, and how long the rest of the run will take."""

    def __init__(self, quiet_seconds: float, interval: float) -> None:
        self._next_due = time.monotonic() + quiet_seconds
        self._interval = interval
        self._first_report: tuple[float, int] | None = None

    def time_left(self, turns_done: int, turns: int) -> str | None:
        """Return the end of a report, such as ", 1:05 left" or "", or None if no report is due."""
        now = time.monotonic()
        # The rate counts from the first report, since the time before it includes building kernels.
        first_time, first_turns = self._first_report = self._first_report or (now, turns_done)
        if now < self._next_due or turns <= 0:
            return None
        self._next_due = now + self._interval
        if turns_done <= first_turns:
            return ""
        seconds_per_turn = (now - first_time) / (turns_done - first_turns)
        return f", {_clock((turns - turns_done) * seconds_per_turn)} left"


class ProgressBar:
    """Redraws one line of a terminal with the turns done, the survivors and the time remaining."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal
        self._timer = _Timer(_QUIET_SECONDS, _REDRAW_SECONDS)
        self._visible = False

    @staticmethod
    def describe(turns_done: int, turns: int, alive: int) -> str:
        """Return how far the run has come."""
        return f"turn {turns_done:,} of {turns:,}, {alive:,} alive"

    def __call__(self, turns_done: int, turns: int, alive: int) -> None:
        if (time_left := self._timer.time_left(turns_done, turns)) is None:
            return
        text = self.describe(turns_done, turns, alive) + time_left
        # A terminal that has gone away is no reason to end a long run.
        with contextlib.suppress(OSError):
            # A line that wraps cannot be drawn over, so the bar shrinks to fit the text.
            columns = (os.get_terminal_size(self._terminal.fileno()).columns or 80) - 1
            width = min(_BAR_WIDTH, columns - len(f"[] {text}"))
            bar = ("#" * (width * turns_done // turns)).ljust(width, "-")
            self._draw(f"[{bar}] {text}" if width > 0 else text[:columns])

    def erase(self) -> None:
        """Leave the terminal as it was."""
        if self._visible:
            with contextlib.suppress(OSError):
                self._draw("")

    def _draw(self, line: str) -> None:
        self._terminal.write(f"\r{line}{_ERASE_TO_END}")
        self._terminal.flush()
        self._visible = bool(line)


class StudyBar(ProgressBar):
    """The bar of a study, whose turns are those of all its particles together."""

    @staticmethod
    def describe(turns_done: int, turns: int, alive: int) -> str:
        """Return how far the study has come."""
        return f"{100 * turns_done // turns}%, {alive:,} alive"


class MapBar(ProgressBar):
    """The bar of a map, which counts elements."""

    @staticmethod
    def describe(turns_done: int, turns: int, _alive: int) -> str:
        """Return how far the map has come."""
        return f"element {turns_done:,} of {turns:,}" if turns_done < turns else "normal form"


class StudyLog:
    """Reports on a study in a file, such as a batch job's log, with a line now and then."""

    def __init__(self, log: TextIO) -> None:
        self._log = log
        self._timer = _Timer(_LOG_SECONDS, _LOG_SECONDS)

    def __call__(self, turns_done: int, turns: int, alive: int) -> None:
        if (time_left := self._timer.time_left(turns_done, turns)) is not None:
            text = StudyBar.describe(turns_done, turns, alive) + time_left
            with contextlib.suppress(OSError):
                print(text, file=self._log, flush=True)


@contextlib.contextmanager
def shown(
    progress: bool | ProgressCallback, bar: type[ProgressBar] = ProgressBar
) -> Iterator[ProgressCallback | None]:
    """Yield the function that the keyword `progress` stands for, if any."""
    with contextlib.ExitStack() as cleanup:
        if progress is True and sys.stderr is not None and sys.stderr.isatty():
            progress = bar(sys.stderr)
            cleanup.callback(progress.erase)
        yield progress if callable(progress) else None


@contextlib.contextmanager
def reporting(
    progress: bool | ProgressCallback,
    errors: DeferredErrors,
    bar: type[ProgressBar] = ProgressBar,
) -> Iterator[object]:
    """Yield the C callback that the keyword `progress` stands for."""
    with shown(progress, bar) as report:
        # Python's signal handlers run only in this callback, so it is set even with no report.
        def between_launches(_user: object, turns_done: int, turns: int, alive: int) -> bool:
            if report is not None and not errors.failed:
                errors.call(report, turns_done, turns, alive)
            return errors.failed

        yield _abi.sxl_progress_callback(between_launches)
