"""The file of raw results."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import sixlane as sl

Row = dict[str, Any]
"""One measurement, with the name of its hardware. Times are in seconds."""

Rows = dict[str, Row]
Measurements = Iterator[tuple[str, Callable[[], Row]]]
"""The name of each row of a section, and the function that measures it."""


class Results:
    """Rows by section and name. A row that is measured again replaces the older one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.sections: dict[str, Rows] = json.loads(path.read_bytes()) if path.exists() else {}

    def add(self, section: str, name: str, row: Row) -> None:
        """Keep a row, and save the file at once, so that a run that is cut short loses nothing."""
        self.sections.setdefault(section, {})[name] = {"release": sl.version(), **row}
        partial = self._path.with_name(f"{self._path.name}.part")
        partial.write_text(json.dumps(self.sections, indent=1) + "\n")
        partial.replace(self._path)
