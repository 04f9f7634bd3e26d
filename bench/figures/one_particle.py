"""A single particle, as in a search for the closed orbit, against Xsuite."""

from functools import partial

from .cells import common, format_table, speed_up, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import core_job, interleave, on_one_core, paced_job

METHOD = """A single particle, as in a search for the closed orbit, gains little from vector
instructions."""

_TURN_BY_TURN = {"one": True, "many": False}


def _measure(plan: Plan, lattice: str) -> Row:
    xsuite = plan.xsuite["cpu"][lattice]
    peer = xsuite.release()
    job = core_job(plan.load(lattice), 1, "cpu")
    seconds = {}
    with on_one_core(xsuite.pid):
        for turns, apart in _TURN_BY_TURN.items():
            runs = {
                "xsuite": xsuite.paced(1, plan.seconds / 2, turn_by_turn=apart),
                "sixlane": paced_job(job, plan.seconds / 2, turn_by_turn=apart),
            }
            seconds[turns] = interleave(runs, plan.repeats)
    return {"hardware": plan.hardware("cpu"), "peer": peer, "seconds": seconds}


def rows(plan: Plan) -> Measurements:
    """Give a row for each lattice."""
    return ((lattice, partial(_measure, plan, lattice)) for lattice in plan.lattices)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Microseconds per turn, called from Python on {common(rows, 'hardware')}, against "
        f"{common(rows, 'peer')}:",
        ["Lattice", "Turns in a call", "Xsuite", "sixlane", "Times faster"],
        (
            [
                f"`{lattice}`",
                turns,
                typical(seconds["xsuite"], 1e-6),
                typical(seconds["sixlane"], 1e-6),
                speed_up(seconds["xsuite"], seconds["sixlane"]),
            ]
            for lattice, row in rows.items()
            for turns, seconds in row["seconds"].items()
        ),
    )
