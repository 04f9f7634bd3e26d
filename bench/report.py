"""What the benchmarks have in common: naming the machine and lattices, and Markdown tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import sixlane as sl


def device_name(selection: str) -> str:
    """Return the id and name of each device that a string selects."""
    devices = sl.Controller(selection).devices.rows()
    return " and ".join(f"{device['id']} ({device['name']})" for device in devices)


def lattice_name(path: Path) -> str:
    """Return a file's name without its suffixes."""
    return path.name.removesuffix(".gz").removesuffix(".json")


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def format_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]] = ()) -> str:
    """Return a table under its title."""
    return "\n".join([title, "", _row(columns), "|" + "---|" * len(columns), *map(_row, rows)])


def print_header(title: str, columns: Sequence[str]) -> None:
    """Begin a table. Its rows follow as they are measured."""
    print(f"\n{format_table(title, columns)}")


def print_row(*cells: str) -> None:
    """Print one row of a table."""
    print(_row(cells), flush=True)
