"""The sections, in the order in which they run."""

from collections.abc import Callable
from dataclasses import dataclass

from . import (
    floor,
    gpu,
    gpu_xsuite,
    growth,
    one_core,
    one_particle,
    pyat,
    start_up,
    threads,
    throughput,
)
from .plan import Plan
from .results import Measurements, Rows


@dataclass(frozen=True)
class Section:
    """How to measure some rows, and how to show them."""

    rows: Callable[[Plan], Measurements]
    table: Callable[[Rows], str]
    needs_gpu: bool = False
    xsuite: str = ""  # The context that it needs Xsuite in.

    @property
    def needs_quiet(self) -> bool:
        """Whether it times the host, and so must wait until Xsuite has compiled."""
        return not self.needs_gpu


SECTIONS = {
    "gpu": Section(gpu.rows, gpu.table, needs_gpu=True),
    "gpu-throughput": Section(throughput.gpu_rows, throughput.table, needs_gpu=True),
    "gpu-xsuite": Section(gpu_xsuite.rows, gpu_xsuite.table, needs_gpu=True, xsuite="cupy"),
    "one-core": Section(one_core.rows, one_core.table, xsuite="cpu"),
    "one-particle": Section(one_particle.rows, one_particle.table, xsuite="cpu"),
    "pyat": Section(pyat.rows, pyat.table),
    "threads": Section(threads.rows, threads.table),
    "start-up": Section(start_up.rows, start_up.table),
    "throughput": Section(throughput.cpu_rows, throughput.table),
    "growth": Section(growth.rows, growth.table),
    "floor": Section(floor.rows, floor.table),
}
