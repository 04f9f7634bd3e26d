"""Each lattice on one core, against Xsuite and against the floor."""

from functools import partial

from . import floor
from .cells import common, digits, format_table, set_name, speed_up, typical
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import core_job, interleave, on_one_core, paced_job

METHOD = """Both codes run on the same core. Xsuite's line has been through
`optimize_for_tracking()`, and has scalar code compiled for it. The [floor](#the-floor) is the least
time that the hardware allows."""

_PARTICLES = 288  # A core tracks 24 at a time with AVX2, and 32 with AVX-512.


def _measure(plan: Plan, lattice: str) -> Row:
    xsuite = plan.xsuite["cpu"][lattice]
    peer = xsuite.release()
    line = plan.load(lattice)
    (count,) = plan.counts(_PARTICLES)
    devices = instruction_sets()
    with on_one_core(xsuite.pid):
        runs = {each: paced_job(core_job(line, count, each, 1), plan.seconds) for each in devices}
        seconds = interleave({"xsuite": xsuite.paced(count, plan.seconds), **runs}, plan.repeats)
        fma_rates = {device: floor.best_rate(plan, device) for device in devices}
    return {
        "hardware": plan.hardware("cpu"),
        "peer": peer,
        "particles": count,
        "instructions": int(line.summarize().instructions),
        "fma_rates": fma_rates,
        "seconds": seconds,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each lattice."""
    return ((lattice, partial(_measure, plan, lattice)) for lattice in plan.lattices)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Microseconds per particle per turn, for {common(rows, 'particles')} particles on one "
        f"core of {common(rows, 'hardware')}, against {common(rows, 'peer')}:",
        ["Lattice", "Vectors", "Xsuite", "sixlane", "Times faster", "Floor", "Floor over time"],
        (
            [
                f"`{lattice}`",
                set_name(device),
                typical(row["seconds"]["xsuite"], 1e-6),
                typical(row["seconds"][device], 1e-6),
                speed_up(row["seconds"]["xsuite"], row["seconds"][device]),
                digits(row["instructions"] / rate / 1e-6),
                floor.fraction_of_floor(row["instructions"], rate, row["seconds"][device]),
            ]
            for lattice, row in rows.items()
            for device, rate in row["fma_rates"].items()
        ),
    )
