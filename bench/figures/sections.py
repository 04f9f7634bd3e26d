"""The sections, in the order of the page."""

from collections.abc import Callable
from dataclasses import dataclass

from . import (
    adaptive_kicks,
    aperture,
    direct_sum,
    ensemble,
    floor,
    fodo_cells,
    gpu,
    gpu_kicks,
    gpu_xsuite,
    growth,
    insertion_devices,
    matching,
    one_core,
    one_particle,
    optics,
    particle_in_cell,
    primaries,
    pyat,
    radiation,
    radiation_pyat,
    ripple,
    scaling,
    start_up,
    tangents,
    taylor_maps,
    threads,
    throughput,
    user_code,
    wakes,
)
from .plan import Plan
from .results import Measurements, Rows


@dataclass(frozen=True)
class Section:
    """How to measure some rows, and how to show them."""

    heading: str
    method: str
    rows: Callable[[Plan], Measurements]
    table: Callable[[Rows], str]
    needs_gpu: bool = False
    times_host: bool = True  # Such a section must wait until Xsuite has compiled.
    xsuite: str = ""  # The context that it needs Xsuite in.


SECTIONS = {
    "one-core": Section(
        "One core, against Xsuite", one_core.METHOD, one_core.rows, one_core.table, xsuite="cpu"
    ),
    "one-particle": Section(
        "One particle", one_particle.METHOD, one_particle.rows, one_particle.table, xsuite="cpu"
    ),
    "optics": Section("Optics, against Xsuite", optics.METHOD, optics.rows, optics.table),
    "taylor-maps": Section("Taylor maps", taylor_maps.METHOD, taylor_maps.rows, taylor_maps.table),
    "tangents": Section("Tangents of tracking", tangents.METHOD, tangents.rows, tangents.table),
    "gpu": Section("GPU", gpu.METHOD, gpu.rows, gpu.table, needs_gpu=True, times_host=False),
    "gpu-xsuite": Section(
        "GPU, against Xsuite",
        gpu_xsuite.METHOD,
        gpu_xsuite.rows,
        gpu_xsuite.table,
        needs_gpu=True,
        times_host=False,
        xsuite="cupy",
    ),
    "floor": Section("The floor", floor.METHOD, floor.rows, floor.table),
    "impactx": Section("Against ImpactX", fodo_cells.METHOD, fodo_cells.rows, fodo_cells.table),
    "pyat": Section("Against pyAT", pyat.METHOD, pyat.rows, pyat.table),
    "insertion-devices": Section(
        "Insertion devices, against pyAT",
        insertion_devices.METHOD,
        insertion_devices.rows,
        pyat.table,
    ),
    "throughput": Section("The number of particles", "", throughput.cpu_rows, throughput.table),
    "gpu-throughput": Section(
        "", "", throughput.gpu_rows, throughput.table, needs_gpu=True, times_host=False
    ),
    "threads": Section("Threads", "", threads.rows, threads.table),
    "threads-kicks": Section(
        "Threads, with collective kicks",
        threads.KICKS_METHOD,
        threads.kick_rows,
        threads.kicks_table,
    ),
    "start-up": Section("Start-up", start_up.METHOD, start_up.rows, start_up.table),
    "matching": Section("Matching", matching.METHOD, matching.rows, matching.table),
    "aperture": Section("Dynamic aperture", aperture.METHOD, aperture.rows, aperture.table),
    "ensemble": Section("Ensembles", ensemble.METHOD, ensemble.rows, ensemble.table),
    "ripple": Section("Time dependence", ripple.METHOD, ripple.rows, ripple.table),
    "radiation": Section("Radiation", radiation.METHOD, radiation.rows, radiation.table),
    "radiation-pyat": Section(
        "Radiation, against pyAT", radiation_pyat.METHOD, radiation_pyat.rows, radiation_pyat.table
    ),
    "adaptive-kicks": Section(
        "Adaptive space charge", adaptive_kicks.METHOD, adaptive_kicks.rows, adaptive_kicks.table
    ),
    "gpu-kicks": Section(
        "Adaptive space charge on the GPU",
        gpu_kicks.METHOD,
        gpu_kicks.rows,
        gpu_kicks.table,
        needs_gpu=True,
    ),
    "particle-in-cell": Section(
        "Particle-in-cell", particle_in_cell.METHOD, particle_in_cell.rows, particle_in_cell.table
    ),
    "wakes": Section("Wakes", wakes.METHOD, wakes.cpu_rows, wakes.table),
    "gpu-wakes": Section("Wakes on the GPU", "", wakes.gpu_rows, wakes.table, needs_gpu=True),
    "trains": Section("Bunch trains", wakes.TRAIN_METHOD, wakes.train_rows, wakes.train_table),
    "direct-sum": Section("Point charges", direct_sum.METHOD, direct_sum.rows, direct_sum.table),
    "primaries": Section("Primaries", "", primaries.rows, primaries.table, needs_gpu=True),
    "user-code": Section("Users' elements", user_code.METHOD, user_code.rows, user_code.table),
    "growth": Section("Ten times the work", growth.METHOD, growth.rows, growth.table),
    "scaling": Section(
        "Look-ups, injection, records and files", scaling.METHOD, scaling.rows, scaling.table
    ),
}
