"""The 4-D optics after a change of a knob, against Xsuite."""

import itertools
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import sixlane as sl

from .cells import common, format_table, speed_up, typical
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import Run, interleave, on_one_core, stopwatch
from .xsuite_process import XsuiteProcess

METHOD = """A knob is defined that scales every focusing quadrupole. A run changes it, calls `twiss`
in 4-D with its defaults, and reads the tunes, the chromaticities, the orbit, beta, the phases and
the dispersion. Both codes run on the same core, from the same file. Xsuite computes all its columns
at once, and sixlane some when they are first read, so the last two columns are for a run that also
reads every other column of numbers."""

KNOB = "bench_trim"
READ = ("qx", "qy", "dqx", "dqy", "s", "x", "y", "betx", "bety", "mux", "muy", "dx", "dy")
_LATTICES = ("hllhc14", "lep")


def retuning(line: Any, columns: Callable[[Any], Iterable[str]] = lambda _: READ) -> Run:
    """Return a run for a line of either code, which has the knob. It gives seconds."""
    values = itertools.cycle((1e-6, 2e-6, 3e-6))

    def retune() -> None:
        line.vars[KNOB] = next(values)
        twiss = line.twiss(method="4d")
        for name in columns(twiss):
            _ = twiss[name]

    retune()
    return partial(stopwatch, retune)


def _add_knob(line: sl.Elements) -> int:
    """Make every focusing quadrupole follow the knob, and return their number."""
    line.vars[KNOB] = 0.0
    count = 0
    for element in {element.name: element for element in line}.values():
        if isinstance(element, sl.Quadrupole) and element.k1 > 0:
            element.k1 = f"{element.k1!r} * (1 + {KNOB})"
            count += 1
        elif isinstance(element, sl.Multipole) and len(element.knl) > 1 and element.knl[1] > 0:
            element.knl[1] = f"{float(element.knl[1])!r} * (1 + {KNOB})"
            count += 1
    return count


def _all_numbers(twiss: "sl.Twiss") -> list[str]:
    return [name for name in twiss if name not in ("name", "type")]


def _measure(plan: Plan, lattice: str) -> Row:
    line = plan.load(lattice)
    magnets = _add_knob(line)
    with tempfile.TemporaryDirectory() as folder:
        line.save(Path(folder, "line.json"))
        with XsuiteProcess(Path(folder, "line.json"), "optics", 0.0) as xsuite:
            xsuite.begin_building(prebuilt=True)
            peer = xsuite.release()
            with on_one_core(xsuite.pid):
                runs = {"xsuite": xsuite.timed("retune"), "sixlane": retuning(line)}
                runs["all_columns"] = retuning(line, _all_numbers)
                seconds = interleave(runs, plan.repeats)
    return {
        "hardware": plan.hardware("cpu"),
        "peer": peer,
        "rows": len(line) + 1,
        "magnets": magnets,
        "seconds": seconds,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each of the page's lattices, or else for the first."""
    lattices = [name for name in _LATTICES if name in plan.lattices] or [plan.first_lattice]
    return ((lattice, partial(_measure, plan, lattice)) for lattice in lattices)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Milliseconds on one core of {common(rows, 'hardware')}, against {common(rows, 'peer')}:",
        [
            *("Lattice", "Rows", "Magnets changed", "Xsuite", "sixlane", "Times faster"),
            *("With all columns", "Times faster"),
        ],
        (
            [
                f"`{lattice}`",
                f"{row['rows']:,}",
                f"{row['magnets']:,}",
                typical(row["seconds"]["xsuite"], 1e-3),
                typical(row["seconds"]["sixlane"], 1e-3),
                speed_up(row["seconds"]["xsuite"], row["seconds"]["sixlane"]),
                typical(row["seconds"]["all_columns"], 1e-3),
                speed_up(row["seconds"]["xsuite"], row["seconds"]["all_columns"]),
            ]
            for lattice, row in rows.items()
        ),
    )
