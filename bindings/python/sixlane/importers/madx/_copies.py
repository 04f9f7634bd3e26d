"""Corrected copies of MAD-X's files, from which MAD-X drops nothing without a warning.

MAD-X takes a byte-order mark for part of the first name, forgets a last statement that has no
semicolon, and reports the statements that it drops only while its option `warn` is on.
"""

import codecs
import os
import re
from collections.abc import Callable
from pathlib import Path

from ..._base._errors import FileError, FormatError

_MOST_BYTES = 2**30
_SNIFFED_BYTES = 4096
_GZIP_MAGIC = b"\x1f\x8b"
_TOKENS = re.compile(
    rb"""(?P<remark> (?: ! | // ) [^\n]*  |  /\* .*? (?: \*/ | \Z) )  |  "[^"\n]*"  |  '[^'\n]*'
    | \b call [\s,]+ file \s* = \s* (?: "(?P<a>[^"\n]*)" | '(?P<b>[^'\n]*)' | (?P<c>[^\s;,]+) )
    | (?P<quiet> -\s*warn \b (?= \s* [,;]) | \b warn \s* = \s* false \b )
    | (?P<chdir> \b chdir \b )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LAST_STOP = re.compile(rb";\s*(?:stop|exit|quit)\s*;\s*\Z", re.IGNORECASE)


def _without_remarks(text: bytes) -> bytes:
    return _TOKENS.sub(lambda token: b"" if token["remark"] else token[0], text)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            text = file.read(_SNIFFED_BYTES)
            if text.startswith(_GZIP_MAGIC):
                raise FormatError(f"{path} is gzipped, which MAD-X cannot read; unpack it")
            if b"\0" in text:
                raise FormatError(f"{path} is UTF-16 or not text at all; save it as UTF-8")
            text += file.read(_MOST_BYTES)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > _MOST_BYTES:
        raise FormatError(f"{path} is larger than {_MOST_BYTES:,} bytes")
    return text


class Copies:
    """Prepares files, and the files that they call.

    Args:
        new_name: Gives a plain name, not yet in use, to stand for a path.

    Attributes:
        seen: The files that have been read.
    """

    def __init__(self, new_name: Callable[[Path], Path]) -> None:
        self._new_name = new_name
        self._called: dict[Path, Path | None] = {}
        self._folder: Path | None = None
        self.seen: set[Path] = set()

    def of(self, path: Path, folder: Path, *, is_last: bool) -> Path:
        """Return the copy of a file, whose calls start from a folder."""
        self._folder, self._called = folder, {}
        text = self._mended(_read(path))
        # A STOP at the very end is removed, since MAD-X could not track after it.
        if is_last and (stop := _LAST_STOP.search(statements := _without_remarks(text))):
            text = statements[: stop.start() + 1]
        return self._write(path, text)

    def _write(self, path: Path, text: bytes) -> Path:
        copy = self._new_name(path)
        copy.write_bytes(text)
        return copy

    def _mended(self, text: bytes) -> bytes:
        # Joining files leaves their byte-order marks at the start of a line.
        text = _TOKENS.sub(self._replace, text.replace(codecs.BOM_UTF8, b""))
        return text if _without_remarks(text).rstrip().endswith(b";") else text + b"\n;\n"

    def _replace(self, token: re.Match[bytes]) -> bytes:
        if token["chdir"]:
            self._folder = None  # Only MAD-X knows where later calls start from.
        name = token["a"] or token["b"] or (token["c"] or b"").lower()
        if name and self._folder and (copy := self._of_called(self._folder / os.fsdecode(name))):
            return b'call, file="%s"' % bytes(copy)
        return b"warn" if token["quiet"] else token[0]

    def _of_called(self, path: Path) -> Path | None:
        """Copy only what needs mending, since a job may write a file and then call it."""
        if path not in self._called and os.path.isfile(path):  # noqa: PTH113 (it never raises)
            self._called[path] = None  # A file may call itself.
            text = _read(path)
            self.seen.add(path)
            if (mended := self._mended(text)) != text:
                self._called[path] = self._write(path, mended)
        return self._called.get(path)
