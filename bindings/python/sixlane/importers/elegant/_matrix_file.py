"""Reads the file of a MATR, as the parameters of an EMATRIX."""

import itertools
import math
from pathlib import Path

from ._rpn import NUMBER
from ._source import Place, shortened


def read_matrix(path: Path, content: bytes, order: int) -> dict[str, float | str]:
    """Return the terms of the first matrix, which begins at the row `C:`, up to an order."""
    axes = range(1, 7)
    rows = [("C", 6), *((f"R{i}", 6) for i in axes)]
    rows += [(f"T{i}{j}", j) for i in axes for j in axes] if order > 1 else []
    text = content.decode("utf-8-sig", errors="replace")
    filled = ((n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip())
    lines = itertools.dropwhile(lambda each: not each[1].startswith("C:"), filled)
    terms: dict[str, float | str] = {}
    number = 1
    for label, count in rows:
        number, line = next(lines, (number, ""))
        found, _, rest = line.partition(":")
        words = rest.replace(",", " ").split()
        if found.strip().upper() != label or len(words) != count:
            what = shortened(line) if line else "no more rows"
            raise Place(path, number).error(
                f"expected {label}: and {count} numbers, but found {what}"
            )
        for index, word in enumerate(words, 1):
            if not (NUMBER.fullmatch(word) and math.isfinite(float(word))):
                raise Place(path, number).error(f"{shortened(word)} is no finite number")
            terms[f"{label}{index}"] = float(word)
    return terms
