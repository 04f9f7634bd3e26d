"""Saves the job of `sixlane track` as it runs, and takes it up again."""

import argparse
import hashlib
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import sixlane as sl

from ._checkpoint import DEFAULT_SECONDS, Stopped

# Those that can change the output. The device and the threads cannot.
_OPTIONS = {
    "turns": "--turns",
    "seed": "--seed",
    "freeze_longitudinal": "--4d",
    "capacity": "--capacity",
    "beam": "--beam",
    "count": "--count",
    "nemitt": "--nemitt",
    "sigma_zeta": "--sigma-zeta",
    "sigma_delta": "--sigma-delta",
    "beam_option": "--beam-option",
}


def describe_inputs(arguments: argparse.Namespace, beam: "sl.Particles") -> str:
    """Return the note that tells this run from others, but for its lattice."""
    digest = hashlib.sha256()
    # Leaving out zeros keeps the digest when a release adds a field.
    for field, values in beam.to_dict().items() if arguments.beam is None else ():
        if values.any():
            digest.update(field.encode() + values.tobytes())
    inputs = {option: getattr(arguments, name) for name, option in _OPTIONS.items()}
    inputs |= {"--particles": digest.hexdigest(), "--records": arguments.records is not None}
    return json.dumps(inputs)


def _as_json(line: "sl.Elements") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "line.json")
        line.save(path)
        return path.read_bytes()


def _differences(saved: "sl.TrackJob", fresh: "sl.TrackJob", note: str) -> list[str]:
    try:
        theirs = dict(json.loads(saved.note))
    except (ValueError, TypeError):
        return ["the program that wrote it"]
    found = [option for option, value in json.loads(note).items() if theirs.get(option) != value]
    return found if _as_json(saved.elements) == _as_json(fresh.elements) else ["LATTICE", *found]


def load(path: str, fresh: "sl.TrackJob", note: str) -> "sl.TrackJob":
    """Return the saved job, which must have begun as `fresh` would."""
    saved = sl.TrackJob.load(path, fresh.controller)
    if differences := _differences(saved, fresh, note):
        raise sl.ArgumentError(
            f"{path} is the checkpoint of other inputs: it differs in {', '.join(differences)}; "
            "remove it, or name another file"
        )
    saved.elements.trust_source = fresh.elements.trust_source
    return saved


class _DueError(Exception):
    """Ends a track call, since only an idle job can be saved."""


def track_and_save(
    arguments: argparse.Namespace, advance: Callable[..., None], save: Callable[[], None]
) -> None:
    """Call `advance(progress=...)` until done. Save at intervals, on a signal, and at the end."""
    from sixlane._progress import shown  # noqa: PLC0415 (it loads the library)

    seconds = arguments.checkpoint_seconds
    interval = DEFAULT_SECONDS if seconds is None else seconds
    last_save = time.monotonic()
    with shown(progress=True) as report:

        def between_launches(done: int, turns: int, alive: int) -> None:
            if report is not None:
                report(arguments.turns - (turns - done), arguments.turns, alive)
            if done < turns and time.monotonic() - last_save >= interval:
                raise _DueError

        try:
            while True:
                try:
                    advance(progress=between_launches)
                    break
                except _DueError:
                    save()
                    last_save = time.monotonic()
        except Stopped:
            save()
            raise
        save()
