"""An instance of MAD-X of our own, whose output the user sees only if it fails."""

import contextlib
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._errors import ArgumentError, FileError, FormatError
from ..._optional import require
from ..._reference import Reference
from .._source import ReferenceOptions
from ._sequence import EV_PER_GEV, pick_sequence, read_reference

_IDENTIFIER = re.compile(r"[a-z][a-z0-9_.$]{0,40}")
_COMPLAINT = re.compile(r"fatal|error", re.IGNORECASE)
_MISSING_FILE = "cannot open input file"
_MOST_LINES = 12


class Session:
    """MAD-X in a process of its own.

    Attributes:
        madx: The `cpymad.madx.Madx`.
        scratch: A folder that lasts as long as the session.
    """

    def __init__(self) -> None:
        madx_class = require("cpymad.madx", "madx", "reading MAD-X's files").Madx
        self._aliases: dict[str, Path] = {}
        with contextlib.ExitStack() as stack:
            self.scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sixlane-")))
            if not re.fullmatch(r"[\w./+-]+", str(self.scratch)):
                raise FileError(f"MAD-X needs a plainer name than {self.scratch}; change TMPDIR")
            self._log = stack.enter_context((self.scratch / "log").open("a+b", buffering=0))
            self.madx: Any = madx_class(stdout=self._log, stderr=self._log)
            # It may be in the middle of a long command, and has nothing to save.
            stack.callback(self.madx.quit)
            stack.callback(self.madx._process.kill)
            self.run("option, -echo, -info, -twiss_print, missing_file_fatal")
            self._cleanup = stack.pop_all()

    @classmethod
    def reading(cls, files: Sequence[Path]) -> "Session":
        """Start one that has read the files.

        What they call is found from the working directory, as in MAD-X, or else from their own.
        """
        try:
            return cls()._read(files, from_own_folders=False)
        except FormatError as error:
            if _MISSING_FILE not in str(error):
                raise
        return cls()._read(files, from_own_folders=True)

    def close(self) -> None:
        """End MAD-X, and remove the scratch folder."""
        self._cleanup.close()

    def run(self, statement: str, subject: str = "MAD-X") -> None:
        """Run one statement, or raise FormatError with MAD-X's message."""
        start = self._log.seek(0, 2)
        with contextlib.suppress(RuntimeError):  # A fatal error ends the process.
            if self.madx.input(statement):
                return
        raise FormatError(f"{subject} failed:\n{self._complaint(start)}")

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
        if name not in madx.sequence or not madx.sequence[name].is_expanded:
            self.run(f"use, sequence={name}", f"using the sequence {name}, MAD-X")
        name = pick_sequence(madx, name)
        if reference is not None and reference != own:
            mass, pc = reference.mass0 / EV_PER_GEV, reference.p0c / EV_PER_GEV
            # A beam that is new to the sequence would not inherit these.
            beam = madx.sequence[name].beam
            kept = f"bv={beam.bv}, radiate={'true' if beam.radiate else 'false'}"
            particle = f"particle=other, mass={mass!r}, charge={float(reference.q0)!r}"
            self.run(f"beam, sequence={name}, {particle}, pc={pc!r}, {kept}")
        return name, reference

    def change_folder(self, folder: Path) -> None:
        """Make MAD-X read and write in a folder."""
        self.run(f'chdir, dir="{self._alias(folder)}"')

    def _read(self, files: Sequence[Path], *, from_own_folders: bool) -> "Session":
        try:
            for index, file in enumerate(files):
                if index > 0 and self._has_stopped():
                    raise ArgumentError(
                        f"{files[index - 1]} stops MAD-X, which then cannot read {file}"
                    )
                if from_own_folders:
                    self.change_folder(file.parent)
                self.run(f'call, file="{self._alias(file)}"', f"reading {file}, MAD-X")
        except BaseException:
            self.close()
            raise
        return self

    def _has_stopped(self) -> bool:
        """After STOP, EXIT or QUIT, MAD-X runs only the first statement of each input."""
        self.run("sixlane_stopped = 1; sixlane_stopped = 0")
        return bool(self.madx.globals["sixlane_stopped"])

    def _alias(self, path: Path) -> str:
        """Return a plain name for a path, since MAD-X's strings have no escapes."""
        alias = self.scratch / f"{len(self._aliases)}.link"
        alias.symlink_to(path.absolute())
        self._aliases[str(alias)] = path
        return str(alias)

    def _complaint(self, start: int) -> str:
        self._log.seek(start)
        text = self._log.read().decode(errors="replace")
        for alias, path in self._aliases.items():
            text = text.replace(alias, str(path))
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        lines = [line for line in lines if _COMPLAINT.search(line)] or lines
        return "\n".join(f"  {line}" for line in lines[-_MOST_LINES:]) or "  (it gave no reason)"
