"""Turns the text of a lattice, and of the files that it includes, into statements."""

import bisect
import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..._base._errors import FileError, FormatError

_MOST_BYTES = 2**26  # Of all files together, each as often as it is included.
_MOST_INCLUDES = 1000
_MOST_NESTING = 10  # As in elegant.

_CODE = re.compile(r'(?:[^"!]+|"[^"]*"?)*')
_INCLUDE = re.compile(r'#\s*include\b[\s:]*(?:"([^"]+)"|([^"\s:][^"\s]*))', re.IGNORECASE)
_COMMAND = re.compile(
    r'(USE|RETU(?:RN?)?|TITLE?)\b[\s,]*("[^"]*"|[^\s:,]*|(?<=,).*)', re.IGNORECASE
)


class Place(NamedTuple):
    """A line of a file."""

    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"

    def error(self, cause: str) -> FormatError:
        """Return the error to raise for a fault here."""
        return FormatError(f"{self}: {cause}")


@dataclass
class Statement:
    """A line with its continuations, and without comments.

    Attributes:
        path: Its file.
        text: Its pieces, joined.
        offsets: Where each piece begins in `text`.
        lines: The line of each piece.
    """

    path: Path
    text: str = ""
    offsets: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def place(self, offset: int = 0) -> Place:
        """Return the line that holds a character of the text."""
        return Place(self.path, self.lines[bisect.bisect_right(self.offsets, offset) - 1])


def shortened(text: str) -> str:
    """Quote a piece of a file for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _statements_in(path: Path, text: str) -> Iterator[Statement]:
    statement, length, is_quoted = Statement(path), 0, False
    pieces: list[str] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        # A quotation may go on over lines, and keeps its blanks.
        code = _CODE.match('"' + line if is_quoted else line.lstrip())
        piece = code[0][is_quoted:].rstrip() if code else ""
        if not piece:
            continue
        continues = piece.endswith("&")
        is_quoted ^= piece.count('"') % 2 == 1
        piece = piece.removesuffix("&")
        keeps_blanks = is_quoted or (pieces or [piece])[0].startswith("%")
        pieces.append(piece if keeps_blanks else piece.rstrip())
        statement.offsets.append(length)
        statement.lines.append(number)
        length += len(pieces[-1])
        if not continues:
            if is_quoted:
                raise Place(path, number).error("a quotation mark has no partner")
            statement.text = "".join(pieces).rstrip("; \t")
            yield statement
            statement, pieces, length = Statement(path), [], 0
    if pieces:
        raise statement.place(length).error("it ends in &, but the file does not go on")


class Source:
    """Reads a lattice's files.

    Attributes:
        files: All that have been read.
        used: The name after the USE that ends the first file, and its place.
    """

    def __init__(self) -> None:
        self.files: dict[Path, None] = {}
        self.used: tuple[str, Place] | None = None
        self._bytes_left, self._includes_left = _MOST_BYTES, _MOST_INCLUDES

    def read(self, path: Path) -> bytes:
        """Return the content of a file, and count it against the limit."""
        try:
            with path.open("rb") as file:
                content = file.read(self._bytes_left + 1)
        except OSError as error:
            raise FileError(f"cannot open {path}: {error.strerror}") from None
        self._bytes_left -= len(content)
        if self._bytes_left < 0:
            raise FormatError(
                f"{path}: with it, the lattice's files exceed {_MOST_BYTES >> 20} MiB"
            )
        self.files[path] = None
        return content

    def find(self, name: str, place: Place) -> Path:
        """Find a file that a lattice names: beside it, beside the first file, or where we run."""
        for folder in (place.path.parent, next(iter(self.files)).parent, Path()):
            if os.path.isfile(folder / name):  # noqa: PTH113 (it accepts any name)
                return folder / name
        raise FileError(f"{place}: there is no file {name!r}, beside it or in the working folder")

    def _text(self, path: Path) -> str:
        content = self.read(path)
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
        if "\0" in text:
            line = 1 + text.count("\n", 0, text.index("\0"))
            raise Place(path, line).error("it holds binary data, but must be text")
        return text.rstrip("\x1a")

    def _included(self, statement: Statement, outer: tuple[Path, ...]) -> Path:
        place, match = statement.place(), _INCLUDE.fullmatch(statement.text)
        if match is None:
            raise place.error('a line that begins with # must be #include: "FILE"')
        path = self.find(match[1] or match[2], place)
        self._includes_left -= 1
        if path.resolve() in outer:
            raise place.error(f"{path} includes itself")
        if len(outer) >= _MOST_NESTING:
            raise place.error(f"the files are nested more than {_MOST_NESTING} deep")
        if self._includes_left < 0:
            raise place.error(f"more than {_MOST_INCLUDES:,} files are included")
        return path

    def statements(self, path: Path, outer: tuple[Path, ...] = ()) -> Iterator[Statement]:
        """Yield the definitions and calculations. As in elegant, USE and RETURN end a file."""
        statements = _statements_in(path, self._text(path))
        nest = (*outer, path.resolve())
        for statement in statements:
            command = _COMMAND.fullmatch(statement.text)
            if statement.text.startswith("#"):
                yield from self.statements(self._included(statement, nest), nest)
            elif command is None:
                if statement.text:
                    yield statement
            elif command[1].upper().startswith("TITL"):
                if not command[2]:
                    next(statements, None)
            else:
                if command[1].upper() == "USE" and not outer:
                    self.used = command[2].strip(), statement.place()
                return
