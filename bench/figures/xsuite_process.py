"""Runs Xsuite in other processes, so that several lines can be prepared at once."""

import concurrent.futures
import contextlib
import functools
import multiprocessing
import os
import signal
import tempfile
import time
from pathlib import Path
from typing import Any, Self

from .timing import Run, paced


@functools.cache
def _line_of_this_process(lattice: Path, folder: str, context: str) -> object:
    os.environ |= {"XSUITE_ALLOW_KERNEL_COMPILATION": "1", "TQDM_DISABLE": "1"}
    from .xsuite_line import XsuiteLine  # noqa: PLC0415 (only the other process needs Xsuite)
    from .xsuite_maps import XsuiteMaps  # noqa: PLC0415
    from .xsuite_optics import XsuiteOptics  # noqa: PLC0415

    return {"optics": XsuiteOptics, "maps": XsuiteMaps}.get(context, XsuiteLine)(lattice, folder)


def _prepare(lattice: Path, folder: str, context: str) -> None:
    _line_of_this_process(lattice, folder, context)


def _call(lattice: Path, folder: str, context: str, method: str, *arguments: object) -> Any:
    return getattr(_line_of_this_process(lattice, folder, context), method)(*arguments)


class XsuiteProcess:
    """One line in Xsuite. It starts to load at once, and each call waits for those before it.

    Args:
        lattice: The line's file.
        context: "cpu" or "cupy" for tracking, or "optics" or "maps".
        patience: The seconds after which a GPU's set-up is given up.
    """

    def __init__(self, lattice: Path, context: str, patience: float) -> None:
        self._context = context
        self._deadline = time.monotonic() + patience if context == "cupy" else None
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._line = (lattice, self._folder.name, context)
        spawn = multiprocessing.get_context("spawn")
        self._executor = concurrent.futures.ProcessPoolExecutor(1, spawn)
        self._pid = self._executor.submit(os.getpid)
        self._loading = self._executor.submit(_prepare, *self._line)
        self._building: concurrent.futures.Future[str] | None = None
        self._is_late = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._folder.cleanup()

    @property
    def _set_up(self) -> concurrent.futures.Future[Any]:
        return self._building or self._loading

    def _stop(self) -> None:
        if not self._set_up.done():
            os.kill(self.pid, signal.SIGKILL)
        self._executor.shutdown(cancel_futures=True)

    @property
    def pid(self) -> int:
        """The id of the process."""
        return self._pid.result()

    def begin_building(self, *, prebuilt: bool = False) -> None:
        """Let it go on to build its tracker, once it has loaded."""
        call = (*self._line, "build", self._context, prebuilt)
        # If the process has died, the failure of its loading says so.
        with contextlib.suppress(concurrent.futures.BrokenExecutor):
            self._building = self._executor.submit(_call, *call)

    def wait(self) -> None:
        """Return once the process is idle, has failed, or has been stopped for being late."""
        left = None if self._deadline is None else max(self._deadline - time.monotonic(), 0.0)
        if concurrent.futures.wait([self._set_up], left).not_done:
            self._is_late = True
            self._stop()

    def release(self) -> str:
        """Wait until it is ready, and return Xtrack's release; or raise what went wrong."""
        self.wait()
        if self._is_late:
            raise TimeoutError("Xsuite was not ready in time; --patience allows it more")
        self._loading.result()
        if self._building is None:
            raise RuntimeError("Xsuite's tracker was not built")
        return self._building.result()

    def paced(self, count: int, seconds: float, *, turn_by_turn: bool = False) -> Run:
        """Return a run of `count` particles."""

        def time_turns(turns: int) -> float:
            call = self._executor.submit(_call, *self._line, "time", count, turns, turn_by_turn)
            return float(call.result())

        return paced(time_turns, count, seconds)

    def timed(self, method: str, *arguments: object) -> Run:
        """Return a run that calls a method of the line, which gives seconds."""
        return lambda: float(self._executor.submit(_call, *self._line, method, *arguments).result())
