"""The cost of each model of synchrotron radiation."""

from functools import partial
from statistics import median

import numpy as np

import sixlane as sl

from .cells import common, format_table
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import core_job, paced_job

METHOD = "The ring is tapered, and its cavities are on."

_LEP_VOLTAGE = 4.8e8
_CPU_PARTICLES, _GPU_PARTICLES = 64, 2**18
_CHECKED_PARTICLES = 64


def radiating(ring: sl.Elements) -> sl.Elements:
    """Switch on the mean loss, and the cavities if all are off, as they are in LEP's file."""
    cavities = [element for element in ring if isinstance(element, sl.Cavity)]
    if not any(cavity.voltage for cavity in cavities):
        for cavity in cavities:
            cavity.voltage = _LEP_VOLTAGE / len(cavities)
    ring.configure_radiation("mean")
    return ring


def _check_bits(ring: sl.Elements, device: str) -> None:
    jobs = [core_job(ring, _CHECKED_PARTICLES, each) for each in (device, "cpu")]
    for job in jobs:
        job.track(2)
    actual, expected = (job.particle_sets[0].to_dict() for job in jobs)
    if not all(np.array_equal(actual[field], expected[field]) for field in expected):
        raise RuntimeError("the device did not give the CPU's bits")


def _measure(plan: Plan, device: str) -> Row:
    lattice = plan.choose("lep")
    ring = radiating(plan.load(lattice))
    ring.taper()
    (count,) = plan.counts(_GPU_PARTICLES if device == plan.gpu else _CPU_PARTICLES)
    seconds = {}
    for model in None, "mean", "quantum":
        ring.configure_radiation(model)
        _check_bits(ring, device)
        run = paced_job(core_job(ring, count, device, 1), plan.seconds)
        seconds[model or "none"] = median(run() for _ in range(plan.repeats))
    return {
        "hardware": plan.describe(device),
        "lattice": lattice,
        "particles": count,
        "seconds": seconds,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for one core, and one for the GPU."""
    return ((name, partial(_measure, plan, device)) for name, device in plan.devices().items())


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"The time for a turn of `{common(rows, 'lattice')}`, over that without radiation:",
        ["Device", "Particles", "Mean loss", "Photons"],
        (
            [
                row["hardware"],
                f"{row['particles']:,}",
                *(
                    f"{row['seconds'][model] / row['seconds']['none']:.1f}"
                    for model in ("mean", "quantum")
                ),
            ]
            for row in rows.values()
        ),
    )
