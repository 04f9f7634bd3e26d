"""Stops each writer of files at several lengths: `main()`, in an empty folder.

A limit on the size of files stands for a full disk. Where its signal is not ignored, it kills the
writer at that very byte. Each attempt is a forked child, so that the packages load only once.
"""

import contextlib
import gc
import io
import os
import resource
import signal
import sys
from pathlib import Path

from matplotlib.figure import Figure

import sixlane as sl
from sixlane import commands
from sixlane.commands._outputs import save_figure
from support import EXAMPLE_RING

REFUSED, WRONG_ERROR = 10, 11

BEAM = "--beam gaussian --count 20 --nemitt 1e-6 1e-6 --turns 2"


def _line():
    return sl.Elements.load("ring.json")


def _beam():
    return sl.Particles(_line().reference, x=[1e-5 * i for i in range(200)])


def _stream(path):
    with sl.RecordStream(sl.TrackJob(_line(), _beam()), path, 40) as stream:
        stream.track(progress=False)


def _command(words):
    def write(path):
        errors = io.StringIO()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(errors):
            status = commands.main([*words.split(), path])
        if status != 0:
            raise sl.FileError(errors.getvalue())

    return write


WRITERS = {
    "line.json": lambda path: _line().save(path),
    "line.json.gz": lambda path: _line().save(path),
    **dict.fromkeys(
        (f"beam.{suffix}" for suffix in ("csv", "csv.gz", "npy", "npz", "h5")),
        lambda path: _beam().save(path),
    ),
    "optics.tfs": lambda path: _line().twiss().save_tfs(path),
    "job.checkpoint": lambda path: sl.TrackJob(_line(), _beam()).save(path),
    "records.h5": _stream,
    "convert.json": _command("convert ring.json -o"),
    "track.csv": _command(f"track ring.json {BEAM} -o"),
    "track.h5": _command(f"track ring.json {BEAM} -o /dev/null --records"),
    "twiss.tfs": _command("twiss ring.json -o"),
    "lossmap.csv": _command(f"lossmap ring.json {BEAM} --no-plot -o"),
    "picture.svg": lambda path: save_figure(Figure(), path),
}


def _write_within(name, limit, is_killed):
    """Return the exit status of a child that writes a file."""
    if (child := os.fork()) > 0:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = WRONG_ERROR
    try:
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        WRITERS[name](name)
        status = 0
    except Exception as error:  # noqa: BLE001
        if isinstance(error, sl.FileError) and f"{name}: cannot write it: File too" in str(error):
            status = REFUSED
        else:
            print(repr(error), file=sys.stderr)
    finally:
        gc.collect()  # HDF5 writes again as its objects go.
        os._exit(status)


def _cut(name, limit, is_killed):
    path = Path(name)
    path.write_text("old")
    status = _write_within(name, limit, is_killed)
    parts = list(Path().glob("*.part"))
    found = {"status": status, "content": path.read_bytes()[:20], "parts": len(parts)}
    wanted = {"status": -signal.SIGXFSZ if is_killed else REFUSED, "content": b"old"}
    if found != wanted | {"parts": int(is_killed)}:
        print(f"{name}, with a limit of {limit} bytes: {found}", file=sys.stderr)
    for part in parts:
        part.unlink()


def main():
    sys.dont_write_bytecode = True
    ring = sl.Elements.load(EXAMPLE_RING)
    ring.append(sl.Monitor(name="bpm", samples=10, id_count=20, rolling=True))
    ring.save("ring.json")
    for name, write in WRITERS.items():
        write(name)
        size = Path(name).stat().st_size
        gc.freeze()
        for limit in (0, size // 2, size - 9):
            for is_killed in (False, True):
                _cut(name, limit, is_killed)
                print(name)
