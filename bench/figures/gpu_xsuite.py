"""Each lattice on the GPU, against Xsuite with CuPy."""

from functools import partial

from .cells import common, format_table, speed_up, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import core_job, interleave, paced_job

METHOD = """Xsuite's line has been through `optimize_for_tracking()`. sixlane's own times are
[above](#gpu)."""

_PARTICLES = (270_000, 20_480)
_MOST_PAIRS = 3  # One of Xsuite's turns can take seconds.


def _measure(plan: Plan, lattice: str) -> Row:
    xsuite = plan.xsuite["cupy"][lattice]
    peer = xsuite.release()
    line = plan.load(lattice)
    seconds = {}
    for count in plan.counts(*_PARTICLES):
        runs = {
            "xsuite": xsuite.paced(count, plan.seconds),
            "sixlane": paced_job(core_job(line, count, plan.gpu), plan.seconds),
        }
        seconds[f"{count:,}"] = interleave(runs, min(plan.repeats, _MOST_PAIRS))
    return {"hardware": plan.hardware(plan.gpu), "peer": peer, "seconds": seconds}


def rows(plan: Plan) -> Measurements:
    """Give a row for each lattice, once none of Xsuite's set-ups is using the GPU."""
    processes = plan.xsuite["cupy"].values()
    for process in processes:
        process.begin_building()
    for process in processes:
        process.wait()
    return ((lattice, partial(_measure, plan, lattice)) for lattice in plan.lattices)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Nanoseconds per particle per turn on {common(rows, 'hardware')}, against "
        f"{common(rows, 'peer')} with CuPy:",
        ["Lattice", "Particles", "Xsuite", "Times faster"],
        (
            [
                f"`{lattice}`",
                count,
                typical(seconds["xsuite"], 1e-9),
                speed_up(seconds["xsuite"], seconds["sixlane"]),
            ]
            for lattice, row in rows.items()
            for count, seconds in row["seconds"].items()
        ),
    )
