"""A progress bar for terminals."""

import contextlib
import os
import time
from collections.abc import Callable
from typing import TextIO

ProgressCallback = Callable[[int, int, int], object]
"""Receives the turns done, the turns asked for, and the number of particles alive."""

_QUIET_SECONDS = 0.5  # A shorter run shows no bar.
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 20
_ERASE_TO_END = "\x1b[K"


def _clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


class ProgressBar:
    """Redraws one line of a terminal with the turns done, the survivors and the time remaining."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal
        self._next_draw = time.monotonic() + _QUIET_SECONDS
        self._first_report: tuple[float, int] | None = None
        self._visible = False

    def __call__(self, turns_done: int, turns: int, alive: int) -> None:
        now = time.monotonic()
        # The rate counts from the first report, since the time before it includes building kernels.
        first_time, first_turns = self._first_report = self._first_report or (now, turns_done)
        if now < self._next_draw or turns <= 0:
            return
        self._next_draw = now + _REDRAW_SECONDS

        text = f"turn {turns_done:,} of {turns:,}, {alive:,} alive"
        if turns_done > first_turns:
            seconds_per_turn = (now - first_time) / (turns_done - first_turns)
            text += f", {_clock((turns - turns_done) * seconds_per_turn)} left"
        # A terminal that has gone away is no reason to end a long run.
        with contextlib.suppress(OSError):
            # A line that wraps cannot be drawn over, so the bar gives way to the text.
            room = (os.get_terminal_size(self._terminal.fileno()).columns or 80) - 1
            width = min(_BAR_WIDTH, room - len(f"[] {text}"))
            bar = ("#" * (width * turns_done // turns)).ljust(width, "-")
            self._draw(f"[{bar}] {text}" if width > 0 else text[:room])

    def erase(self) -> None:
        """Leave the terminal as it was."""
        if self._visible:
            with contextlib.suppress(OSError):
                self._draw("")

    def _draw(self, line: str) -> None:
        self._terminal.write(f"\r{line}{_ERASE_TO_END}")
        self._terminal.flush()
        self._visible = bool(line)
