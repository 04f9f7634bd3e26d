"""Reads the pages of an SDDS file, in text or binary, and writes them in text."""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import FormatError
from ._rpn import NUMBER
from ._source import Place, shortened

_NUMBERS = {"double": "f8", "float": "f4", "long": "i4", "ulong": "u4", "short": "i2"}
_NUMBERS |= {"ushort": "u2", "long64": "i8", "ulong64": "u8"}
_TEXTS = ("string", "character")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"?|!.*|[^\s"!]+')
_FIELD = re.compile(r'\b(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,&]*))')
_DATA = re.compile(rb"^[ \t]*[^\s!]", re.MULTILINE)
_MOST_HEADER_LINE = 10_000


class Page(NamedTuple):
    """The numbers of a page, by name. `units` and `texts` are of its columns."""

    path: Path
    parameters: dict[str, float]
    columns: dict[str, NDArray[np.float64]]
    units: dict[str, str]
    texts: Mapping[str, list[str]] = MappingProxyType({})

    def column(self, *names: str) -> NDArray[np.float64]:
        """Return a column, which may have any of these names."""
        for name in names:
            if name in self.columns:
                return self.columns[name]
        raise FormatError(f"{self.path}: it has no column of numbers named {' or '.join(names)}")


class _Reader:
    """A position in a file, and the header up to it."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.path, self.content, self.offset, self.line = path, content, 0, 0
        self.entries: dict[str, list[dict[str, str]]] = {"parameter": [], "column": []}
        self.order = "<"
        self.texts: dict[str, list[str]] = {}

    def error(self, cause: str) -> FormatError:
        return Place(self.path, self.line).error(cause)

    def lines(self) -> Iterator[str]:
        while self.offset < len(self.content):
            end = self.content.find(b"\n", self.offset) + 1 or len(self.content)
            text = self.content[self.offset : end].decode("latin-1").strip()
            self.offset, self.line = end, self.line + 1
            yield text

    def header(self) -> dict[str, str]:
        """Read the definitions, and return the fields of &data."""
        if not re.match(r"(\xef\xbb\xbf)?SDDS\d", next(self.lines(), "")):
            raise Place(self.path, 1).error("an SDDS file must begin with SDDS1 or the like")
        command = ""
        for line in self.lines():
            if line.startswith("!"):
                self.order = ">" if line.startswith("!# big-endian") else self.order
                continue
            command = f"{command} {line}".strip()
            if len(command) > _MOST_HEADER_LINE or not command.startswith("&"[: len(command)]):
                raise self.error("expected a definition from & to &end")
            if not command.endswith("&end"):
                continue
            kind = command[1:].replace(",", " ").split()[0]
            fields = {name: quoted or bare for name, quoted, bare in _FIELD.findall(command)}
            command = ""
            if kind == "data":
                self.order = {"big": ">", "little": "<"}.get(fields.get("endian", ""), self.order)
                return fields
            if kind in self.entries:
                if "name" not in fields or fields.get("type") not in (*_NUMBERS, *_TEXTS):
                    raise self.error(f"a {kind} needs a name, and a type such as double")
                self.entries[kind].append(fields)
            elif kind not in ("description", "associate"):
                raise self.error(f"{shortened('&' + kind)} is not supported")
        raise self.error("the file ends before &data")

    def number(self, word: str) -> float:
        if not (NUMBER.fullmatch(word := word.strip('"')) and math.isfinite(float(word))):
            raise self.error(f"{shortened(word)} is no finite number")
        return float(word)

    def words(self, what: str, *, may_be_blank: bool = False) -> list[str]:
        """Return those of the next line that has any."""
        for line in self.lines():
            words = [word for word in _WORD.findall(line) if not word.startswith("!")]
            if words or (may_be_blank and not line):
                return words
        if not what:
            return []
        raise self.error(f"the file ends before {what}")

    def text_rows(self, data: dict[str, str]) -> list[list[float]]:
        columns = self.entries["column"]
        rows: list[list[float]] = []
        is_counted = data.get("no_row_counts", "0") == "0"
        count = self.number(self.words("the number of rows")[0]) if is_counted else math.inf
        while len(rows) < count:
            what = f"row {len(rows) + 1} of {count:g}"
            words = self.words(what) if is_counted else self.words("", may_be_blank=bool(rows))
            if not words:
                break
            while len(words) < len(columns) and data.get("lines_per_row", "1") != "1":
                words += self.words(f"the end of row {len(rows) + 1}")
            if len(words) != len(columns):
                raise self.error(f"the row has {len(words)} values, but {len(columns)} columns")
            pairs = list(zip(words, columns, strict=True))
            for word, each in pairs:
                if each["type"] in _TEXTS:
                    self.texts[each["name"]].append(word.strip('"'))
            rows.append([self.number(word) for word, each in pairs if each["type"] in _NUMBERS])
        return rows

    def _expect(self, size: int) -> None:
        if not 0 <= size <= len(self.content) - self.offset:
            raise FormatError(f"{self.path}: its binary data is cut short, after line {self.line}")

    def take(self, dtype: np.dtype[np.generic], count: int) -> NDArray[np.generic]:
        self._expect(count * dtype.itemsize)
        values = np.frombuffer(self.content, dtype, count, self.offset)
        self.offset += values.nbytes
        return values

    def binary(self, kind: str, column: str = "") -> float:
        """Read one value. A text gives 0, and joins the texts of its column."""
        if kind in _TEXTS:
            text = self.take(np.dtype("u1"), int(self.binary("long")) if kind == "string" else 1)
            self.texts.get(column, []).append(text.tobytes().decode("latin-1"))
            return 0.0
        return float(self.take(np.dtype(self.order + _NUMBERS[kind]), 1)[0])

    def binary_columns(self, count: int, *, by_column: bool) -> list[NDArray[np.generic]]:
        kinds = [column["type"] for column in self.entries["column"]]
        if any(kind in _TEXTS for kind in kinds):  # Such rows differ in size.
            self._expect(count * len(kinds))
            cells = [(column["type"], column["name"]) for column in self.entries["column"]]
            if by_column:
                table = np.array([[self.binary(*cell) for _ in range(count)] for cell in cells])
            else:
                table = np.array([[self.binary(*cell) for cell in cells] for _ in range(count)]).T
            columns = zip(kinds, table.reshape(len(kinds), count), strict=True)
            return [column for kind, column in columns if kind in _NUMBERS]
        types = [np.dtype(self.order + _NUMBERS[kind]) for kind in kinds]
        if by_column:
            return [self.take(each, count) for each in types]
        rows = self.take(np.dtype([(f"f{i}", each) for i, each in enumerate(types)]), count)
        return [rows[f"f{i}"] for i in range(len(types))]  # type: ignore[call-overload]


def _next_page(reader: _Reader, data: dict[str, str]) -> Page:
    numeric = [column for column in reader.entries["column"] if column["type"] in _NUMBERS]
    if not numeric:
        raise reader.error("the file has no column of numbers")
    reader.texts = {each["name"]: [] for each in reader.entries["column"] if each["type"] in _TEXTS}
    is_binary = data.get("mode", "binary") == "binary"
    count = int(reader.binary("long")) if is_binary else 0
    parameters = {}
    for entry in reader.entries["parameter"]:
        name, is_number = entry["name"], entry["type"] in _NUMBERS
        if is_binary and "fixed_value" not in entry:
            parameters[name] = reader.binary(entry["type"])
            continue
        word = entry.get("fixed_value")
        if word is None:
            word = (reader.words(f"the parameter {name}", may_be_blank=not is_number) or [""])[0]
        parameters[name] = reader.number(word) if is_number else 0.0
    if is_binary:
        arrays = reader.binary_columns(count, by_column=data.get("column_major_order", "0") != "0")
    else:
        arrays = list(np.array(reader.text_rows(data)).reshape(-1, len(numeric)).T)
    with np.errstate(invalid="ignore"):
        columns = {c["name"]: a.astype(float) for c, a in zip(numeric, arrays, strict=True)}
    units = {column["name"]: column.get("units", "") for column in numeric}
    return Page(reader.path, parameters, columns, units, reader.texts)


def read_pages(path: Path, content: bytes) -> Iterator[Page]:
    """Yield the pages of a file with this content, of which there is at least one."""
    reader = _Reader(path, content)
    data = reader.header()
    for _ in range(min(int(reader.number(data.get("additional_header_lines", "0"))), len(content))):
        next(reader.lines(), None)
    yield _next_page(reader, data)
    is_binary = data.get("mode", "binary") == "binary"
    while reader.offset < len(content) and (is_binary or _DATA.search(content, reader.offset)):
        yield _next_page(reader, data)


def read_page(path: Path, content: bytes) -> Page:
    """Return the first page of a file with this content."""
    return next(read_pages(path, content))


def write_page(first: Page, *others: Page) -> None:
    """Write pages to the path of the first. The columns order and particleID are integers."""

    def define(kind: str, name: str) -> str:
        number = "long" if name in ("order", "particleID") else "double"
        return f'&{kind} name={name}, type={number}, units="{first.units.get(name, "")}" &end'

    lines = [
        "SDDS1",
        *(define("parameter", name) for name in first.parameters),
        *(define("column", name) for name in first.columns),
        *(f"&column name={name}, type=string &end" for name in first.texts),
        "&data mode=ascii &end",
    ]
    for page in (first, *others):
        cells = [[f"{value:.17g}" for value in column] for column in page.columns.values()]
        cells += [page.texts[name] for name in first.texts]
        lines += [f"{value:.17g}" for value in page.parameters.values()]
        lines += [str(len(cells[0])), *map(" ".join, zip(*cells, strict=True))]
    first.path.write_text("\n".join(lines) + "\n")
