"""The checkpoint files of `sixlane track`, and the check that they belong to this run."""

import argparse
import functools
import hashlib
import json
from pathlib import Path

import sixlane as sl
from sixlane._io._files import bytes_of

from . import _ranks

# The options that can change the output. The device and the threads cannot.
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
_SAVES = "the number of saves so far"
_RELEASE = "the release that began it"


def describe_inputs(arguments: argparse.Namespace, beam: "sl.Particles") -> str:
    """Return the checkpoint's note, which identifies all inputs of the run except its lattice."""
    digest = hashlib.sha256()
    # Leaving out zeros keeps the digest when a release adds a field.
    for field, values in beam.to_dict().items() if arguments.beam is None else ():
        if values.any():
            digest.update(field.encode() + values.tobytes())
    inputs = {option: getattr(arguments, name) for name, option in _OPTIONS.items()}
    inputs |= {"--particles": digest.hexdigest(), "--records": arguments.records is not None}
    inputs["--set"] = [list(setting) for setting in arguments.settings] or None
    return json.dumps(inputs | {"the number of ranks": _ranks.size()})


def _differences(saved: "sl.TrackJob", fresh: "sl.TrackJob", note: str) -> list[str]:
    try:
        theirs = dict(json.loads(saved.note))
    except (ValueError, TypeError):
        return ["the program that wrote it"]
    found = [option for option, value in json.loads(note).items() if theirs.get(option) != value]
    is_same_line = bytes_of(saved.elements._write) == bytes_of(fresh.elements._write)
    return found if is_same_line else ["LATTICE", *found]


def _first_release(saved: "sl.TrackJob") -> str:
    return str(json.loads(saved.note).get(_RELEASE, saved._release))


def _load(path: str, fresh: "sl.TrackJob", note: str, *, same_lattice: bool) -> "sl.TrackJob":
    """Return the saved job, which must have begun as `fresh` would."""
    saved = sl.TrackJob.load(path, fresh.controller)
    differences = _differences(saved, fresh, note)
    if differences == ["LATTICE"] and (release := _first_release(saved)) != sl.version():
        if not same_lattice:
            raise sl.ArgumentError(
                f"{path} differs in LATTICE, but sixlane {release} began it, which may have "
                "imported the same files otherwise; if they are the same, --same-lattice goes on "
                "with the line that it holds"
            )
    elif differences:
        raise sl.ArgumentError(
            f"{path} is the checkpoint of other inputs: it differs in {', '.join(differences)}; "
            "remove it, or name another file"
        )
    saved.elements.trust_source = fresh.elements.trust_source
    return saved


class JobFiles:
    """The checkpoint of a job, which has a file for each rank.

    Rank 0 writes last, and its file says which save is whole. The other ranks write to two files in
    turn, so that after a kill between the writes they still have the save that rank 0 names.
    """

    def __init__(self, path: str, note: str, *, same_lattice: bool) -> None:
        self._path, self._note = path, note
        self._load = functools.partial(_load, same_lattice=same_lattice)
        self._saves, self._release = 0, sl.version()

    def _own_path(self) -> str:
        rank = _ranks.rank()
        return f"{self._path}.{rank}{'ab'[self._saves % 2]}" if rank > 0 else self._path

    def _own_note(self, **further: str) -> str:
        return json.dumps(json.loads(self._note) | {_SAVES: self._saves} | further)

    def load(self, fresh: "sl.TrackJob") -> "sl.TrackJob | None":
        """Return the saved job, if there is one. It must have begun as `fresh` would."""
        saved, saves = None, None
        if _ranks.rank() == 0 and Path(self._path).exists():
            saved = self._load(self._path, fresh, self._note)
            saves = json.loads(saved.note).get(_SAVES, 0)
        saves = _ranks.exchange(saves)[0]
        if saves is None:
            return None
        self._saves = saves
        saved = self._load(self._own_path(), fresh, self._own_note()) if saved is None else saved
        self._release = _first_release(saved)
        return saved

    def save(self, job: "sl.TrackJob") -> None:
        """Save each rank's job."""
        self._saves += 1
        note = self._own_note(**{_RELEASE: self._release})
        if _ranks.rank() > 0:
            job.save(self._own_path(), note)
        _ranks.exchange(None)
        if _ranks.rank() == 0:
            job.save(self._own_path(), note)
