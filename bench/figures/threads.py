"""The gain from more threads, on one job."""

from functools import partial
from statistics import median

import sixlane as sl

from .cells import common, format_table, ratios, set_name
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import core_job, interleave, paced_job

_PARTICLES_PER_CORE = 2048


def _measure(plan: Plan, device: str) -> Row:
    line = plan.load(plan.first_lattice)
    cores = int(sl.Controller(device).devices.compute_units[0])
    (count,) = plan.counts(_PARTICLES_PER_CORE * cores)
    runs = {
        str(threads): paced_job(core_job(line, count, device, threads), 1.5 * plan.seconds)
        for threads in sorted({2**power for power in range(cores.bit_length())} | {cores})
    }
    return {
        "hardware": plan.hardware(device),
        "lattice": plan.first_lattice,
        "particles": f"{count:,}",
        "seconds": interleave(runs, plan.repeats),
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each instruction set."""
    return ((device, partial(_measure, plan, device)) for device in instruction_sets())


def _cell(row: Row, threads: str) -> str:
    if threads not in row["seconds"]:
        return ""
    gain = median(ratios(row["seconds"]["1"], row["seconds"][threads]))
    return f"{gain:.2f} ({gain / int(threads):.0%})"


def table(rows: Rows) -> str:
    """Return the section's table."""
    counts = sorted({each for row in rows.values() for each in row["seconds"]} - {"1"}, key=int)
    return format_table(
        f"Times faster than one thread, and the efficiency, for {common(rows, 'particles')} "
        f"particles in `{common(rows, 'lattice')}` on {common(rows, 'hardware')}:",
        ["Vectors", *(f"{each} threads" for each in counts)],
        (
            [set_name(device), *(_cell(row, threads) for threads in counts)]
            for device, row in rows.items()
        ),
    )
