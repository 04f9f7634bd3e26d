"""The `sixlane` command.

Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`, whose docstring is
its help. `run` may return an exit status. They reach the package as `sl.NAME`, which loads nothing
until it is used.
"""

import argparse
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence

import sixlane as sl

from . import (
    _lattice,
    _outputs,
    _ranks,
    acceptance,
    bench,
    check,
    compare,
    convert,
    da,
    devices,
    fieldlines,
    fma,
    info,
    instability,
    lossmap,
    match,
    survey,
    taylor_map,
    track,
    twiss,
)
from ._driver import Stopped
from ._ranks import Ending

_COMMANDS = {
    "devices": devices,
    "info": info,
    "check": check,
    "track": track,
    "bench": bench,
    "twiss": twiss,
    "survey": survey,
    "match": match,
    "map": taylor_map,
    "da": da,
    "fma": fma,
    "acceptance": acceptance,
    "lossmap": lossmap,
    "instability": instability,
    "convert": convert,
    "compare": compare,
    "fieldlines": fieldlines,
}

_FOR_ONE_PROCESS = (
    *(devices, info, check, bench, twiss, survey, match, taylor_map),
    *(convert, compare, fieldlines),
)

# Left to itself, argparse takes a number such as -1e-3 for a flag.
_NEGATIVE_NUMBER = re.compile(r"-\.?\d")

_FAILED = 1
_SIGNALLED = 128  # Shells report death by a signal as this plus its number.


def _parser() -> argparse.ArgumentParser:
    # A script that shortened a flag would break when a release adds one that starts alike.
    parser = argparse.ArgumentParser(
        prog="sixlane", description="Track particles through accelerators.", allow_abbrev=False
    )
    parser.add_argument("--version", action="store_true", help="print the release")
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, module in _COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        subparser._negative_number_matcher = _NEGATIVE_NUMBER
        module.add_arguments(subparser)
    return parser


def _run(argv: Sequence[str]) -> int:
    _ranks.begin(argv)
    parser = _parser()
    arguments, others = parser.parse_known_args(_lattice.spell_out(argv))
    if others and not _lattice.add_paths(arguments, others):
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if arguments.version:
        print(f"sixlane {sl.version()}")
        return 0
    if arguments.command is None:
        parser.error(f"choose a command: {', '.join(_COMMANDS)}")
    if _COMMANDS[arguments.command] in _FOR_ONE_PROCESS:
        _ranks.refuse(f"the command {arguments.command}")
    _outputs.check(arguments)
    return _COMMANDS[arguments.command].run(arguments) or 0


def _flush_output() -> None:
    if sys.stdout is None:
        return
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes again at exit, and would complain of its own accord.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _fail(message: object, status: int = _FAILED) -> Ending:
    return Ending(status, str(message))


def _run_to_ending(argv: Sequence[str]) -> Ending:
    try:
        try:
            return Ending(_run(argv))
        finally:
            _flush_output()
    except KeyboardInterrupt as interrupt:
        return _fail(str(interrupt) or "interrupted", _SIGNALLED + signal.SIGINT)
    except Stopped as stopped:
        return _fail(stopped, _SIGNALLED + stopped.number)
    except BrokenPipeError:
        return _fail("the output's reader has gone (broken pipe)", _SIGNALLED + signal.SIGPIPE)
    except sl.CancelledError as error:
        return Ending(_FAILED, str(error), is_indirect=True)
    except (sl.Error, OSError) as error:
        return _fail(error)
    except MemoryError:
        return _fail("out of memory")
    except Exception as error:  # noqa: BLE001 (even a bug of ours is one message)
        return _fail(f"internal error: {error!r}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status. A failure is one message, never a traceback."""
    # Otherwise NumPy starts a thread for each CPU as it loads, and they spin while we set up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.formatwarning = lambda message, *_, **__: f"sixlane: warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may lack a letter of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    ending = _ranks.end(_run_to_ending(sys.argv[1:] if argv is None else argv))
    if ending.message is not None:
        print(f"sixlane: {ending.message}", file=sys.stderr)
    return ending.status
