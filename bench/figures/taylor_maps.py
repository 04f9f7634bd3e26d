"""The one-turn Taylor map, against Xsuite and MAD-NG."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import sixlane as sl

from .cells import common, format_table, speed_up, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import interleave, on_one_core
from .xsuite_process import XsuiteProcess

METHOD = """A run expands one turn in six coordinates about the origin, in a line that is loaded and
compiled. The figures are CPU time, on the same core. Orders from 6 on run once. RF multipoles are
taken out for all three, since Xsuite's maps pass over them. MAD-NG reads the line as Xsuite exports
it, and has its own default integrator; it needs `bench/requirements.txt`."""

_LATTICES = ("hllhc14", "lep")
_ORDERS = range(2, 9)
_SLOW_ORDER = 6
_PEERS = ("xsuite", "madng")


def cpu_seconds(action: Callable[[], object]) -> float:
    """Return the CPU time that an action takes."""
    start = time.process_time()
    action()
    return time.process_time() - start


def _measure(plan: Plan, lattice: str) -> Row:
    line = plan.load(lattice)
    for name in {str(each.name) for each in line if isinstance(each, sl.RFMultipole)}:
        del line[name]
    line.taylor_map(1, x=0)
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        line.save(Path(folder, "line.json"))
        with XsuiteProcess(Path(folder, "line.json"), "maps", 0.0) as peers, on_one_core(peers.pid):
            peers.begin_building(prebuilt=True)  # MAD-NG starts now, and so on this core.
            releases = peers.release()
            for order in _ORDERS:
                runs = {name: peers.timed(f"time_{name}", order) for name in _PEERS}
                runs["sixlane"] = partial(cpu_seconds, partial(line.taylor_map, order, x=0))
                seconds[str(order)] = interleave(runs, plan.repeats if order < _SLOW_ORDER else 1)
    return {"hardware": plan.hardware("cpu"), "peer": releases, "seconds": seconds}


def rows(plan: Plan) -> Measurements:
    """Give a row for each of the page's lattices, or else for the first."""
    lattices = [name for name in _LATTICES if name in plan.lattices] or [plan.first_lattice]
    return ((lattice, partial(_measure, plan, lattice)) for lattice in lattices)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Milliseconds on one core of {common(rows, 'hardware')}, against {common(rows, 'peer')}:",
        ["Lattice", "Order", "Xsuite", "MAD-NG", "sixlane", "Times Xsuite", "Times MAD-NG"],
        (
            [
                f"`{lattice}`",
                order,
                *(typical(seconds[name], 1e-3) for name in (*_PEERS, "sixlane")),
                *(speed_up(seconds[name], seconds["sixlane"]) for name in _PEERS),
            ]
            for lattice, row in rows.items()
            for order, seconds in row["seconds"].items()
        ),
    )
