"""Starts the process of MAD-X, confined unless its files are trusted."""

import contextlib
import os
import socket
from pathlib import Path
from typing import IO, Any

from ..._base._errors import UnsupportedError
from ..._base._optional import require
from ..._sandbox import _seccomp
from ..._sandbox._overlay import Listener, Overlay

ADVICE = "if you trust it, give --trust-source (trust_source=True)"


def start(stack: contextlib.ExitStack, scratch: Path, log: IO[bytes], **options: Any) -> Any:
    """Return a `cpymad.madx.Madx` in our working directory, which the stack ends."""
    madx_class = require("cpymad.madx", "madx", "reading MAD-X's files").Madx
    # Python would import modules from the folder that it starts in, where the lattice may be.
    madx = madx_class(stdout=log, stderr=log, cwd=scratch, env=_environment(), **options)
    # It may be in the middle of a long command, and has nothing to save.
    stack.callback(madx.quit)
    stack.callback(madx._process.kill)
    with contextlib.suppress(FileNotFoundError):  # Ours may have been removed.
        madx._service.get_module("os").chdir(str(Path.cwd()))
    return madx


def _environment() -> dict[str, str]:
    folders = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return dict(os.environ) | {
        "PYTHONPATH": os.pathsep.join(str(Path(folder).absolute()) for folder in folders),
        "PYTHONDONTWRITEBYTECODE": "1",
        "OPENBLAS_NUM_THREADS": "1",  # Threads that start before the confinement would escape it.
    }


def start_confined(
    stack: contextlib.ExitStack, scratch: Path, log: IO[bytes], overlay: Overlay | None
) -> tuple[Any, bool]:
    """Return a MAD-X that starts no program, and whether it can write, to the overlay."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        madx = start(stack, scratch, log, stdin=theirs)
        madx._service.get_module("site").addsitedir(str(Path(_seccomp.__file__).parents[2]))
        try:
            can_write = madx._service.get_module(_seccomp.__name__).confine(overlay is not None)
        except (OSError, RuntimeError) as error:
            reason = str(error).strip().rpartition("\n")[2]
            raise UnsupportedError(
                f"a MAD-X file is a program, and cannot be confined here ({reason}); {ADVICE}"
            ) from None
        if overlay is not None and can_write:
            stack.enter_context(Listener(overlay, *socket.recv_fds(ours, 1, 2)[1]))
    return madx, can_write
