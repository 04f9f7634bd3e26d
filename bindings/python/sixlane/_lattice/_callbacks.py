"""Calls a Callback element's function with the Python objects of the track call under way."""

import contextlib
import ctypes
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._ffi._deferred_errors import DeferredErrors
from .._particles._particles import Particles

HostCallback = Callable[[Particles, int], object]
"""Receives a particle set, and the turn."""


class _TrackCalls(threading.local):
    """This thread's track calls, innermost last: a callback may track another job."""

    def __init__(self) -> None:
        self.stack: list[tuple[Sequence[Particles], DeferredErrors]] = []


_track_calls = _TrackCalls()


@contextlib.contextmanager
def track_call(sets: Sequence[Particles], errors: DeferredErrors) -> Iterator[None]:
    """Make `sets` available to the callbacks on this thread, and defer what they raise."""
    _track_calls.stack.append((sets, errors))
    try:
        yield
    finally:
        _track_calls.stack.pop()


def run_callback(function: HostCallback, pointer: Any, turn: int) -> bool:
    """Call `function` with the set at `pointer`, and return whether tracking must stop at once."""
    if not _track_calls.stack:  # Another thread gave the line its first callback as we began.
        return True
    sets, errors = _track_calls.stack[-1]
    address = _address(pointer)
    particles = next(each for each in sets if _address(each._handle._as_parameter_) == address)
    return not errors.call(function, particles, turn)


def _address(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value
