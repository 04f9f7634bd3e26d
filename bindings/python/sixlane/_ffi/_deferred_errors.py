"""Defers exceptions in callbacks from C, which ctypes would otherwise print and drop."""

import contextlib
import functools
import signal
import threading
from collections.abc import Callable
from types import TracebackType

from .._base._errors import CancelledError

# The signals by which people, timers and batch systems stop a run.
_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGALRM", "SIGUSR1", "SIGUSR2", "SIGXCPU")
    if hasattr(signal, name)
]


class DeferredErrors:
    """Stores the first exception during a C call, and raises it once the call has returned.

    Python runs a signal's handler wherever it next gets control, which may be as a callback is
    entered and so before any `try`. So the context also defers what the handlers raise.
    """

    def __init__(self) -> None:
        self._failure: BaseException | None = None
        self._restore = contextlib.ExitStack()

    @property
    def failed(self) -> bool:
        """Whether an exception is waiting, so that the C call should stop."""
        return self._failure is not None

    def call(self, function: Callable[..., object], *arguments: object) -> bool:
        """Call `function`, deferring what it raises, and return whether it succeeded."""
        try:
            function(*arguments)
        except BaseException as failure:  # noqa: BLE001 (raised again on exit)
            if self._failure is None:
                self._failure = failure
            return False
        return True

    def __enter__(self) -> "DeferredErrors":
        if threading.current_thread() is threading.main_thread():
            with contextlib.ExitStack() as restore:
                for number in _SIGNALS:
                    if callable(handler := signal.getsignal(number)):
                        restore.callback(signal.signal, number, handler)
                        signal.signal(number, functools.partial(self.call, handler))
                self._restore = restore.pop_all()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._restore.close()
        failure, self._failure = self._failure, None
        # An error of the C call comes first, since it tells the particles' state. A cancellation
        # is only the effect of the stored exception.
        if failure is not None and (error is None or isinstance(error, CancelledError)):
            raise failure from failure.__cause__
