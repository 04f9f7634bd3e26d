"""An instance of MAD-X of our own, of whose output the user sees the warnings and the failures."""

import contextlib
import math
import os
import re
import signal
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._base._errors import ArgumentError, FileError, FormatError, UnsupportedError
from ..._particles._reference import Reference
from ..._sandbox._overlay import Overlay
from .._common._importer import ReferenceOptions
from . import _process, _warnings
from ._copies import Copies
from ._expansion import is_in_use
from ._sequence import EV_PER_GEV, pick_sequence, read_reference
from ._variables import circular, has_stopped

_IDENTIFIER = re.compile(r"[a-z][a-z0-9_.$]{0,40}")
_ERROR = re.compile(r"fatal|error", re.IGNORECASE)
# MAD-X's warnings that it has dropped a statement which defines elements, values or errors.
_DROPPED = re.compile(
    r"warning: (statement not recognised|statement illegal|skipped, command or element|"
    r"illegal (expression|if construct|expand range)|ignored, unknown|ignored because of unknown|"
    r"ignoring ('from' reference|unknown 'by')|no ('at'|element specified|position given)|"
    r"cycle: unknown|unknown sequence( skipped| ignored)?:|seqedit command outside|"
    r"ERROR, but no active sequence|emass given to unknown particle|table not found)"
)
_WARNING = re.compile(r"\++ *warning: *(.*)", re.IGNORECASE)
_MISSING_FILE = re.compile("cannot open input file|Aperture File is not existing")
_DEFINITION = re.compile(r"([\w.$]+) *:=([^;]*);")
_MOST_LINES = 12
_SHOWN_AT_ONCE = 200


class Session:
    """MAD-X in a process of its own.

    Args:
        is_trusted: Whether it may start programs and change the user's files.

    Attributes:
        madx: The `cpymad.madx.Madx`.
        scratch: A folder that lasts as long as the session.
    """

    def __init__(self, *, is_trusted: bool) -> None:
        self._aliases: dict[str, Path] = {}
        self._can_write = True
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="sixlane-"))
            self.scratch = Path(folder).resolve()
            if not re.fullmatch(r"[\w./+-]+", str(self.scratch)):
                raise FileError(f"MAD-X needs a plainer name than {self.scratch}; change TMPDIR")
            self._log = stack.enter_context((self.scratch / "log").open("a+b", buffering=0))
            (self.scratch / "written").mkdir()
            self._overlay = Overlay(self.scratch / "written", self._aliases)
            self._copies = Copies(self._new_name)
            self.madx: Any
            if is_trusted:
                self.madx = _process.start(stack, self.scratch, self._log)
            else:
                self.madx, self._can_write = _process.start_confined(
                    stack, self.scratch, self._log, self._overlay
                )
            self.run("option, -echo, -info, -twiss_print, missing_file_fatal")
            self._cleanup = stack.pop_all()

    @classmethod
    def reading(cls, files: Sequence[Path], *, is_trusted: bool) -> "Session":
        """Start one that has read the files.

        What they call is found from the working directory, as in MAD-X, or else from their own.
        """
        try:
            return cls(is_trusted=is_trusted)._read(files, from_own_folders=False)
        except FormatError as error:
            if not _MISSING_FILE.search(str(error)):
                raise
        return cls(is_trusted=is_trusted)._read(files, from_own_folders=True)

    def files_read(self) -> list[Path]:
        """Return the user's files that it has read. Of a trusted job, we know only the calls."""
        return sorted(self._overlay.read | self._copies.seen)

    def open_input(self, path: Path, flags: int) -> int:
        """Open a file for reading as MAD-X sees it, with what the job itself has written there."""
        descriptor = self._overlay.open(Path(os.path.realpath(path)), flags)
        return os.open(path, flags) if descriptor is None else descriptor

    def pass_on_warnings(self) -> None:
        """Warn, once, of all that MAD-X has warned of so far."""
        matches = filter(None, map(_WARNING.match, self._lines_from(0)))
        if lines := _warnings.summarise(match[1] for match in matches):
            warnings.warn("\n  ".join(["MAD-X warns:", *lines]), stacklevel=4)

    def close(self) -> None:
        """End MAD-X, and remove the scratch folder."""
        self._cleanup.close()

    def run(self, statement: str, subject: str = "MAD-X") -> None:
        """Run one statement, or raise FormatError with MAD-X's message."""
        start = self._log.seek(0, 2)
        with contextlib.suppress(RuntimeError):  # A fatal error ends the process.
            if self.madx.input(statement):
                return
        if self._was_stopped_by_kernel():
            action = "start a program, as `system` and a `plot` of tracks do"
            action += "" if self._can_write else ", or to write a file"
            raise UnsupportedError(
                f"{subject} was stopped as it tried to {action}; {_process.ADVICE}"
            )
        raise FormatError(f"{subject} failed:\n{self._error_lines(start)}")

    def prepare(
        self, sequence: str | None, options: ReferenceOptions
    ) -> tuple[str, Reference | None]:
        """Expand a sequence for the chosen reference particle. Return its name and that."""
        madx = self.madx
        # A LINE becomes a sequence only when it is used.
        name = sequence.lower() if sequence is not None else None
        if name is None or not _IDENTIFIER.fullmatch(name):
            name = pick_sequence(madx, sequence)
        own = read_reference(madx, name)
        reference = options.apply(own)
        if own is None:
            self.run("beam")
        # Using it again would wipe out its errors.
        if not is_in_use(madx, name):
            self._use(name)
            if own is None and (first := self._opposite_ring(name)):
                warnings.warn(
                    f"the files give no beam, and {name} meets {first} but bends the other way, "
                    "so it is taken with bv=-1",
                    stacklevel=4,
                )
                self.run("beam, bv=-1")
                self._use(name)
        name = pick_sequence(madx, name)
        if reference is not None and reference != own:
            mass, pc = reference.mass0 / EV_PER_GEV, reference.p0c / EV_PER_GEV
            # A beam that is new to the sequence would not inherit these.
            beam = madx.sequence[name].beam
            kept = f"bv={beam.bv}, radiate={'true' if beam.radiate else 'false'}"
            particle = f"particle=other, mass={mass!r}, charge={float(reference.q0)!r}"
            if name not in madx.beams:  # `beam->pc` reads the default beam, which it had so far.
                self.run(f"beam, {particle}, pc={pc!r}")
            self.run(f"beam, sequence={name}, {particle}, pc={pc!r}, {kept}")
        return name, reference

    def circular_variables(self) -> set[str]:
        """Return those that MAD-X cannot evaluate, from the definitions that SHOW prints."""
        names = self.madx._libmadx.get_globals()
        self.run("assign, echo=terminal")
        start = self._log.seek(0, 2)
        for first in range(0, len(names), _SHOWN_AT_ONCE):
            self.run(f"show, {', '.join(names[first : first + _SHOWN_AT_ONCE])}")
        return circular(dict(_DEFINITION.findall("".join(self._lines_from(start)))))

    def change_folder(self, folder: Path) -> None:
        """Make MAD-X read and write in a folder."""
        alias = self._new_name(folder)
        alias.symlink_to(folder.absolute())
        self.run(f'chdir, dir="{alias}"')

    def _use(self, name: str) -> None:
        self.run(f"use, sequence={name}", f"using the sequence {name}, MAD-X")

    def _turns_of_survey(self) -> int:
        """Return the whole turns of the sequence in use: 1 if positive angles close it."""
        self.run("survey")
        return round(-float(self.madx.table.survey.theta[-1]) / math.tau)

    def _opposite_ring(self, name: str) -> str | None:
        """Return a ring that shares elements with the one in use, and does so only if bv = -1."""
        sequences = self.madx.sequence
        length = sequences[name].length
        others = [
            other
            for other in sequences
            if other != name and math.isclose(sequences[other].length, length, rel_tol=1e-3)
        ]
        if not others or self._turns_of_survey() != -1:
            return None
        elements, found = set(sequences[name].element_names()), None
        for other in others:
            if not found and elements.intersection(sequences[other].element_names()):
                self._use(other)
                found = other if self._turns_of_survey() == 1 else None
        self._use(name)
        return found

    def _was_stopped_by_kernel(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return not self.madx and self.madx._process.wait(timeout=10) == -signal.SIGSYS
        return False

    def _call(self, file: Path, copy: Path) -> None:
        start = self._log.seek(0, 2)
        self.run(f'call, file="{copy}"', f"reading {file}, MAD-X")
        if dropped := [line for line in self._lines_from(start) if _DROPPED.search(line)]:
            words = "".join(f"\n  {line}" for line in dropped[:_MOST_LINES])
            raise FormatError(f"reading {file}, MAD-X drops statements:{words}")

    def _read(self, files: Sequence[Path], *, from_own_folders: bool) -> "Session":
        try:
            for index, file in enumerate(files):
                if index > 0 and has_stopped(self.madx):
                    raise ArgumentError(
                        f"{files[index - 1]} stops MAD-X, which then cannot read {file}"
                    )
                if from_own_folders:
                    self.change_folder(file.parent)
                folder = file.parent if from_own_folders else Path()
                self._call(file, self._copies.of(file, folder, is_last=index == len(files) - 1))
        except BaseException:
            self.close()
            raise
        return self

    def _new_name(self, path: Path) -> Path:
        """Return a plain name to stand for a path, since MAD-X's strings have no escapes."""
        alias = self.scratch / f"{len(self._aliases)}.input"
        self._aliases[str(alias)] = path
        return alias

    def _lines_from(self, start: int) -> list[str]:
        self._log.seek(start)
        text = self._log.read().decode(errors="replace")
        for alias, path in self._aliases.items():
            text = text.replace(alias, str(path))
        return [line.strip() for line in text.splitlines() if line.strip()]

    def _error_lines(self, start: int) -> str:
        lines = self._lines_from(start)
        lines = [line for line in lines if _ERROR.search(line)] or lines
        return "\n".join(f"  {line}" for line in lines[-_MOST_LINES:]) or "  (it gave no reason)"
