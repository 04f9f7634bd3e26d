"""What the benchmarks have in common: naming the machine and lattices, and Markdown tables."""

import platform
from collections.abc import Sequence
from pathlib import Path

import sixlane as sl


def processor_name() -> str:
    """Return the name of the host's processor."""
    return str(sl.Controller("cpu").devices.name[0]) or platform.machine()


def device_name(selection: str) -> str:
    """Return the id and name of each device that a string selects."""
    devices = sl.Controller(selection).devices.rows()
    return " and ".join(f"{device['id']} ({device['name']})" for device in devices)


def lattice_name(path: Path) -> str:
    """Return a file's name without its suffixes."""
    return path.name.removesuffix(".gz").removesuffix(".json")


def print_header(title: str, columns: Sequence[str]) -> None:
    """Begin a table. Its rows follow as they are measured."""
    print(f"\n{title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))


def print_row(*cells: str) -> None:
    """Print one row of a table."""
    print("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |", flush=True)
