"""What one run of the benchmark measures, and on what."""

import errno
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import sixlane as sl
from report import lattice_name

from .xsuite_process import XsuiteProcess


@dataclass(frozen=True)
class Plan:
    """The options of a run, and Xsuite's processes by context and lattice."""

    lattices: dict[str, Path]
    gpu: str
    repeats: int
    seconds: float
    most_particles: int
    xsuite: dict[str, dict[str, XsuiteProcess]] = field(default_factory=dict)

    @property
    def first_lattice(self) -> str:
        """The one for sections that take only one."""
        return next(iter(self.lattices))

    def load(self, lattice: str) -> sl.Elements:
        """Return the line of that name."""
        return sl.Elements.load(self.lattices[lattice])

    def counts(self, *wanted: int) -> list[int]:
        """Return numbers of particles, within the limit and without repeats."""
        return list(dict.fromkeys(min(count, self.most_particles) for count in wanted))


def find_lattices(paths: Sequence[Path]) -> dict[str, Path]:
    """Return the files by name. A folder stands for its line files."""
    files = []
    for path in paths:
        found = [*path.glob("*.json"), *path.glob("*.json.gz")] if path.is_dir() else [path]
        if not found or not path.exists():
            raise FileNotFoundError(errno.ENOENT, "no line file is there", str(path))
        files += sorted(found, key=lattice_name)
    return {lattice_name(file): file.resolve() for file in files}


def _usable_devices() -> list[dict[str, str]]:
    return [device for device in sl.devices().rows() if not device["problem"]]


def first_gpu() -> str:
    """Return its id, or "" if there is none."""
    return next((device["id"] for device in _usable_devices() if device["kind"] == "gpu"), "")


def instruction_sets() -> list[str]:
    """Return the ids of the host's vector instruction sets, slowest first, or the portable one."""
    ids = [device["id"] for device in _usable_devices() if device["id"].startswith("cpu:")]
    return ids[-2::-1] or ids
