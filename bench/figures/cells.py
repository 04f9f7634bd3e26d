"""How results are written in Markdown tables."""

import math
from collections.abc import Iterable, Sequence
from statistics import median

from .results import Rows

_SET_NAMES = {"cpu:avx2": "AVX2", "cpu:avx512": "AVX-512", "cpu:neon": "NEON"}


def _line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def format_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table under its title."""
    return "\n".join([title, "", _line(columns), "|" + "---|" * len(columns), *map(_line, rows)])


def set_name(device: str) -> str:
    """Return the usual name of a device's instruction set."""
    return _SET_NAMES.get(device, f"`{device}`")


def common(rows: Rows, key: str) -> str:
    """Return what the rows have for a key: one value, unless they come from different runs."""
    values = dict.fromkeys(row[key] for row in rows.values())
    return " and ".join(f"{value:,}" if isinstance(value, int) else value for value in values)


def digits(value: float) -> str:
    """Return a positive number to three significant digits, or whole if it has more."""
    return f"{value:,.{max(2 - math.floor(math.log10(value)), 0)}f}"


def trimmed(value: float) -> str:
    """Return the same without zeros at the end, which a stored result may not have measured."""
    text = digits(value)
    return text.rstrip("0").rstrip(".") if "." in text else text


def typical(seconds: Sequence[float], unit: float) -> str:
    """Return the median of some times, in a unit such as 1e-6."""
    return digits(median(seconds) / unit)


def ratios(slower: Sequence[float], faster: Sequence[float]) -> list[float]:
    """Return the ratio within each pair of runs."""
    return [slow / fast for slow, fast in zip(slower, faster, strict=True)]


def speed_up(slower: Sequence[float], faster: Sequence[float]) -> str:
    """Return the median of the pairs' ratios, and their range."""
    each = ratios(slower, faster)
    return f"{median(each):.1f} ({min(each):.1f} to {max(each):.1f})"


def slow_downs(rows: Rows, peer: str, without: str, with_effect: str) -> list[list[str]]:
    """Return each code's microseconds without an effect and with it, and their ratio."""
    return [
        [
            name,
            row["peer"] if code == peer else f"sixlane, {set_name(code)}",
            typical(seconds[without], 1e-6),
            typical(seconds[with_effect], 1e-6),
            speed_up(seconds[with_effect], seconds[without]),
        ]
        for name, row in rows.items()
        for code, seconds in row["seconds"].items()
    ]
