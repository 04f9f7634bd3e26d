"""What the mean loss costs in a light source, in pyAT and here."""

import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

from . import pyat
from .cells import common, format_table, slow_downs
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import interleave, on_one_core

METHOD = """The ring is the pyAT file that `--light-source` names, with drifts in place of its
wigglers. It is tracked after pyAT's `disable_6d()`, and after its `enable_6d()`, which switches on
the cavities and the mean loss in dipoles and quadrupoles. Both codes run on the same core."""


def _measure(plan: Plan, path: Path) -> Row:
    with warnings.catch_warnings(action="ignore"):
        plain = pyat.without_wigglers(path)
        radiating = plain.deepcopy()
        pyat.let_radiate(radiating)
    (count,) = plan.counts(pyat.PARTICLES)
    with on_one_core():
        without, within = (pyat.runs_of(plan, ring, count) for ring in (plain, radiating))
        seconds = {
            code: interleave({"none": without[code], "mean": within[code]}, plan.repeats)
            for code in without
        }
    return {
        "hardware": plan.hardware("cpu"),
        "peer": f"pyAT {version('accelerator-toolbox')}",
        "particles": count,
        "seconds": seconds,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row if there is a ring."""
    if path := plan.light_source:
        yield f"`{path.name}`", partial(_measure, plan, path)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Microseconds per particle per turn, for {common(rows, 'particles')} particles on one "
        f"core of {common(rows, 'hardware')}:",
        ["Lattice", "Code", "No radiation", "Mean loss", "Times slower"],
        slow_downs(rows, "pyat", "none", "mean"),
    )
