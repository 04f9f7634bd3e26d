"""Each lattice on the GPU, against the floor."""

from functools import partial

from . import floor
from .cells import common, digits, format_table, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import core_job, paced_job

METHOD = """Each time is of a job that has run before. The job is that fast from its first turn
on, since it builds one kernel, [before that turn](#start-up)."""

_PARTICLES = (1_100_000, 270_000, 20_480, 2_048)


def _measure(plan: Plan, lattice: str) -> Row:
    line = plan.load(lattice)
    seconds = {}
    for count in plan.counts(*_PARTICLES):
        run = paced_job(core_job(line, count, plan.gpu), plan.seconds)
        seconds[f"{count:,}"] = [run() for _ in range(plan.repeats)]
    return {
        "hardware": plan.hardware(plan.gpu),
        "instructions": int(line.summarize().instructions),
        "fma_rate": floor.best_rate(plan, plan.gpu),
        "seconds": seconds,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each lattice."""
    return ((lattice, partial(_measure, plan, lattice)) for lattice in plan.lattices)


def _cell(row: Row, count: str) -> str:
    if (seconds := row["seconds"].get(count)) is None:
        return ""
    fraction = floor.fraction_of_floor(row["instructions"], row["fma_rate"], seconds)
    return f"{typical(seconds, 1e-9)} ({fraction})"


def table(rows: Rows) -> str:
    """Return the section's table."""
    counts = dict.fromkeys(count for row in rows.values() for count in row["seconds"])
    return format_table(
        f"Nanoseconds per particle per turn on {common(rows, 'hardware')}, and in brackets the "
        "floor over that time:",
        ["Lattice", "Instructions", "Floor", *(f"{count} particles" for count in counts)],
        (
            [
                f"`{lattice}`",
                f"{row['instructions']:,}",
                digits(row["instructions"] / row["fma_rate"] / 1e-9),
                *(_cell(row, count) for count in counts),
            ]
            for lattice, row in rows.items()
        ),
    )
