"""Reads a table of points, in the forms that docs/reference/files.md gives for particles.

The library's own reader makes particle sets only, and these columns are not a particle's fields.
"""

import contextlib
import csv
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import sixlane as sl
from sixlane._io._files import reading

_Lines = Iterator[tuple[int, str]]

_MOST_CHARACTERS = 2**27

_WORD = re.compile(r'[^#;,\s"]+')
_NUMBER = re.compile(r"[-+]?[\d.]+([ed][-+]?\d+)?")
# A spreadsheet's error, such as #N/A, is no comment.
_COMMENT = re.compile(r"(^|\s)(#(?![A-Z][^a-z\s]+(\s|$))|[%!]|//).*")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_PLAIN = str.maketrans("d,\N{MINUS SIGN}", "e.-")


def _find_header(lines: _Lines, columns: Sequence[str]) -> str:
    suspect, most_names = "", 0
    for number, line in lines:
        words = sorted(_WORD.findall(line.lower()))
        if sorted(columns) in (words, sorted([*words, "z"])):
            return line.lower().lstrip("# ")
        if words and "#" not in line and all(map(_NUMBER.fullmatch, words)):
            break
        names = len(set(words) & set(columns))
        if words and names >= most_names:
            suspect, most_names = f"line {number} is {line[:80]!r}, but ", names
    raise sl.FormatError(f"{suspect}the header must be {','.join(columns)}; z is optional")


def _cells(line: str, separator: str | None) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator), []) if separator else line.split()
    return [cell.strip('" \t') for cell in cells]


def _number(cell: str, line: int) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(value := float(cell.lower().translate(_PLAIN))):
            return value
    raise sl.FormatError(f"line {line}: {cell[:80]!r} is not a number")


def _check_decimal_marks(cells: Sequence[tuple[int, str]], separator: str | None) -> None:
    commas, points = ([each for each in cells if mark in each[1]] for mark in ",.")
    marked = commas or (points if separator == ";" else [])
    if (commas and points) or (marked and all(_THOUSANDS.fullmatch(cell) for _, cell in marked)):
        number, cell = marked[0]
        raise sl.FormatError(
            f"line {number}: the mark in {cell!r} may stand for decimals or for thousands; "
            "use one decimal mark throughout, and a fourth decimal"
        )


def _parse(lines: _Lines, columns: Sequence[str]) -> NDArray[np.float64]:
    header = _find_header(lines, columns)
    separator = next((mark for mark in ";," if mark in header), None)
    names = _cells(header, separator)
    rows, texts = [], []
    for number, line in lines:
        cells = _cells(_COMMENT.sub("", line), separator)
        filled = {place: cell for place, cell in enumerate(cells) if cell}
        if not filled:
            continue
        if list(filled) != [place for place, name in enumerate(names) if name]:
            raise sl.FormatError(f"line {number} does not have one value under each name")
        row = dict.fromkeys(columns, 0.0)
        for place, cell in filled.items():
            row[names[place]] = _number(cell, number)
            texts.append((number, cell))
        rows.append(list(row.values()))
    _check_decimal_marks(texts, separator)
    return np.reshape(rows, (-1, len(columns)))


def read_columns(name: str, columns: Sequence[str]) -> NDArray[np.float64]:
    """Read a table whose header names these columns, in any order. z may be left out."""
    path = Path(name)
    with reading(path, "a table in UTF-8"), path.open(encoding="utf-8-sig") as file:
        text = file.read(_MOST_CHARACTERS + 1)
        if len(text) > _MOST_CHARACTERS:
            raise sl.UnsupportedError("a table of points may have at most 128 MiB")
        return _parse(enumerate(text.split("\n"), 1), columns)
