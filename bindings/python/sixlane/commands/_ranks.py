"""The ranks of a command that an MPI launcher has started. Without one, it is rank 0 of 1."""

import dataclasses
import os
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

import sixlane as sl

_Value = TypeVar("_Value")

# The number of ranks and our own, as Open MPI, launchers that speak PMI, and srun give them.
_LAUNCHERS = (
    ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    ("PMI_SIZE", "PMI_RANK"),
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)
_OPT_OUT = "set SIXLANE_MPI=0 if each process is to run by itself"

# How long a rank that has failed waits for the rest, so that a common failure is printed once.
_GRACE_SECONDS = 3.0
_POLL_SECONDS = 0.01


class Ending(NamedTuple):
    """How the command has ended on one rank."""

    status: int
    message: str | None = None
    is_indirect: bool = False  # The cause lies on another rank, whose message is better.


@dataclasses.dataclass
class _World:
    rank: int = 0
    size: int = 1
    work: Any = None  # Two communicators, since one rank may end while the others work.
    endings: Any = None


_world = _World()


def rank() -> int:
    """Return this process's number."""
    return _world.rank


def size() -> int:
    """Return the number of processes."""
    return _world.size


def communicator() -> Any:
    """Return the mpi4py communicator of several ranks."""
    return _world.work


def _find_launcher() -> _World:
    for names in _LAUNCHERS if os.environ.get("SIXLANE_MPI") != "0" else ():
        count, own = (os.environ.get(name, "") for name in names)
        if count.isdecimal() and own.isdecimal():
            return _World(int(own), int(count)) if int(count) > 1 else _World()
    return _World()


def _open_mpi() -> Any:
    from sixlane._base._optional import require  # noqa: PLC0415 (only a launcher needs it)

    purpose = f"running as {size()} ranks"
    try:
        world = require("mpi4py.MPI", "mpi", purpose).COMM_WORLD
    except RuntimeError as error:
        reason = str(error).partition("\n")[0]
        raise sl.MissingPackageError(f"{purpose} needs MPI, but mpi4py says: {reason}") from None
    if world.size != size():
        raise sl.UnsupportedError(
            f"the launcher started {size()} processes, but MPI sees {world.size}; use the launcher "
            f"of the MPI that mpi4py loads, or srun --mpi=pmix, or {_OPT_OUT}"
        )
    return world


def begin(argv: Sequence[str]) -> None:
    """Join the other ranks, if a launcher has started several, and silence all but the first."""
    global _world  # noqa: PLW0603 (a process is one rank)
    _world = _find_launcher()
    if size() == 1:
        return
    world = _open_mpi()
    _world = _World(world.rank, world.size, world, world.Dup())
    if rank() > 0:
        sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115 (until the exit)
    if any(theirs != list(argv) for theirs in exchange(list(argv))):
        raise sl.ArgumentError(f"the ranks were given different arguments; {_OPT_OUT}")


def refuse(what: str) -> None:
    """Raise an error that names `what`, if there are several ranks."""
    if size() > 1:
        raise sl.UnsupportedError(f"{what} cannot span {size()} ranks; run it as one process")


def exchange(value: _Value) -> list[_Value]:
    """Return each rank's value, on all of them."""
    return [value] if size() == 1 else list(_world.work.allgather(value))


def share(count: int) -> range:
    """Return this rank's part of `range(count)`."""
    return range(count * rank() // size(), count * (rank() + 1) // size())


def _abort(ending: Ending) -> NoReturn:
    print(f"sixlane: rank {rank()}: {ending.message}", file=sys.__stderr__, flush=True)
    _world.endings.Abort(ending.status)
    raise SystemExit(ending.status)


def end(own: Ending) -> Ending:
    """Return the whole run's status, and the message that this rank is to print, if any.

    If this rank has failed and the others go on, or wait for it, it ends them all.
    """
    if size() == 1:
        return own
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A launcher ends the others once a rank has failed, so rank 0 times out first, and prints.
    grace = _GRACE_SECONDS * (1 if rank() == 0 else 2)
    if _world.endings is None:
        time.sleep(grace if rank() > 0 else 0)
        return own
    deadline = time.monotonic() + grace
    everyone = _world.endings.Ibarrier()
    while not everyone.Test():
        if own.message is not None and time.monotonic() > deadline:
            _abort(own)
        time.sleep(_POLL_SECONDS)
    endings: list[Ending] = _world.endings.allgather(own)
    chosen = min(endings, key=lambda ending: (ending.status == 0, ending.is_indirect))
    if rank() > 0:
        return Ending(chosen.status)
    origin = endings.index(chosen)
    return Ending(chosen.status, f"rank {origin}: {chosen.message}") if origin else chosen
