"""What one run of the benchmark measures, and on what."""

import errno
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import sixlane as sl

from .cells import set_name
from .xsuite_process import XsuiteProcess


@dataclass(frozen=True)
class Plan:
    """The options of a run, and Xsuite's processes by context and lattice."""

    lattices: dict[str, Path]
    cpu_name: str
    gpu: str
    repeats: int
    seconds: float
    most_particles: int
    most_turns: int
    light_source: Path | None = None
    lhc: Path | None = None
    psb: Path | None = None
    xsuite: dict[str, dict[str, XsuiteProcess]] = field(default_factory=dict)

    @property
    def first_lattice(self) -> str:
        """The one for sections that take only one."""
        return next(iter(self.lattices))

    def choose(self, preferred: str) -> str:
        """Return the lattice that suits a section if it was given, or else the first."""
        return preferred if preferred in self.lattices else self.first_lattice

    def devices(self) -> dict[str, str]:
        """Return the fastest instruction set, and the GPU if there is one, by their rows' names."""
        cpu = instruction_sets()[-1]
        return {cpu: cpu} | ({"gpu": self.gpu} if self.gpu else {})

    def hardware(self, device: str) -> str:
        """Return the name of a device's model."""
        if self.cpu_name and device.startswith("cpu"):
            return self.cpu_name
        return str(sl.Controller(device).devices.name[0])

    def describe(self, device: str) -> str:
        """Return the same, and for one core of the CPU its instruction set too."""
        core = "" if device == self.gpu else f", one core, {set_name(device)}"
        return self.hardware(device) + core

    def load(self, lattice: str) -> sl.Elements:
        """Return the line of that name."""
        return sl.Elements.load(self.lattices[lattice])

    def counts(self, *wanted: int) -> list[int]:
        """Return numbers of particles, within the limit and without repeats."""
        return list(dict.fromkeys(min(count, self.most_particles) for count in wanted))


def _lattice_name(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".json")


def find_lattices(paths: Sequence[Path]) -> dict[str, Path]:
    """Return the files by name. A folder stands for its line files."""
    files = []
    for path in paths:
        found = [*path.glob("*.json"), *path.glob("*.json.gz")] if path.is_dir() else [path]
        if not found or not path.exists():
            raise FileNotFoundError(errno.ENOENT, "no line file is there", str(path))
        files += sorted(found, key=_lattice_name)
    return {_lattice_name(file): file.resolve() for file in files}


def _usable_devices() -> list[dict[str, str]]:
    return [device for device in sl.devices().rows() if not device["problem"]]


def first_gpu() -> str:
    """Return its id, or "" if there is none."""
    return next((device["id"] for device in _usable_devices() if device["kind"] == "gpu"), "")


def instruction_sets() -> list[str]:
    """Return the ids of the host's vector instruction sets, slowest first, or the portable one."""
    ids = [device["id"] for device in _usable_devices() if device["id"].startswith("cpu:")]
    return ids[-2::-1] or ids
