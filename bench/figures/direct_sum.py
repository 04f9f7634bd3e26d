"""The field of point charges, summed over all pairs."""

from functools import partial
from statistics import median

import numpy as np

import sixlane as sl

from .cells import format_table, trimmed
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import stopwatch

METHOD = """The field of N charges at N places is a sum over N² pairs. The times are of whole calls,
with their copies to and from the device."""

_CPU_CHARGES, _GPU_CHARGES = 20_000, 100_000
_CHECKED_PLACES = 256
_IS_SINGLE = {"double": False, "single": True}


def _measure(plan: Plan, device: str) -> Row:
    (count,) = plan.counts(_GPU_CHARGES if device == plan.gpu else _CPU_CHARGES)
    random = np.random.default_rng(1)
    positions, places = random.normal(size=(2, count, 3))
    values = random.uniform(0.5, 1.5, count)
    expected = sl.PointCharges(positions, values).field_at(places[-_CHECKED_PLACES:]).field
    charges = sl.PointCharges(positions, values, sl.Controller(device, threads=1))
    rates = {}
    for precision, is_single in _IS_SINGLE.items():
        charges.single_precision = is_single
        field = charges.field_at(places).field  # The first call builds the kernel.
        if not is_single and not np.array_equal(field[-_CHECKED_PLACES:], expected):
            raise RuntimeError("double precision did not give the CPU's bits")
        seconds = [stopwatch(partial(charges.field_at, places)) for _ in range(plan.repeats)]
        rates[precision] = count**2 / median(seconds)
    return {"hardware": plan.describe(device), "charges": count, "pairs_per_second": rates}


def rows(plan: Plan) -> Measurements:
    """Give a row for one core, and one for the GPU."""
    return ((name, partial(_measure, plan, device)) for name, device in plan.devices().items())


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        "Pairs a nanosecond:",
        ["Device", "N", *(f"{precision.capitalize()} precision" for precision in _IS_SINGLE)],
        (
            [
                row["hardware"],
                f"{row['charges']:,}",
                *(trimmed(row["pairs_per_second"][precision] * 1e-9) for precision in _IS_SINGLE),
            ]
            for row in rows.values()
        ),
    )
