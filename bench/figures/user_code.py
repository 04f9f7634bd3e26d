"""The cost of a user's own code. user_code.c makes the calls, so that Python is not timed."""

import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from .cells import common, format_table, trimmed
from .plan import Plan
from .results import Measurements, Row, Rows

METHOD = """Sextupoles are replaced by `UserElement`s that give the same kick: a C function on the
CPU, and OpenCL source on a GPU. Each time is the best of several runs."""

_CPU_PARTICLES, _GPU_PARTICLES = 1024, 1_100_000
_TURNS = 50
_SOURCE = Path(__file__).with_suffix(".c")
_INCLUDE = Path(__file__).parents[2] / "include"


def _loaded_library() -> Path:
    """Return the library that the other sections time."""
    mappings = Path("/proc/self/maps").read_text().splitlines()
    return next(Path(line.split(maxsplit=5)[5]) for line in mappings if "/libsixlane.so" in line)


def _measure(plan: Plan, device: str) -> Row:
    hardware = plan.describe(device)  # This also loads the library.
    lattice, library = plan.choose("hllhc14"), _loaded_library()
    (count,) = plan.counts(_GPU_PARTICLES if device == plan.gpu else _CPU_PARTICLES)
    turns = min(_TURNS, plan.most_turns)
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/user_code"
        build = [os.environ.get("CC", "gcc"), "-O3", "-march=native", f"-I{_INCLUDE}", str(_SOURCE)]
        build += [str(library), f"-Wl,-rpath,{library.parent}", "-o", program]
        subprocess.run(build, check=True)
        command = [program, str(plan.lattices[lattice]), device, str(count), str(turns)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return {"hardware": hardware, "lattice": lattice, "particles": count, **json.loads(printed)}


def rows(plan: Plan) -> Measurements:
    """Give a row for one core, and one for the GPU."""
    return ((name, partial(_measure, plan, device)) for name, device in plan.devices().items())


def _short_call(row: Row) -> str:
    call = row["short_call"]
    return (
        f"From C, a call that tracks {call['particles']} particles through {call['elements']} "
        f"elements takes {trimmed(call['seconds'] / 1e-6)} µs on {row['hardware']}."
    )


def table(rows: Rows) -> str:
    """Return the section's table, and the time of a short call."""
    turns = format_table(
        f"The extra time for a turn of `{common(rows, 'lattice')}`:",
        ["Device", "One replaced", f"All {common(rows, 'sextupoles')} replaced"],
        (
            [
                row["hardware"],
                *(
                    f"{row['seconds'][replaced] / row['seconds']['none'] - 1:+.0%}"
                    for replaced in ("one", "all")
                ),
            ]
            for row in rows.values()
        ),
    )
    return "\n\n".join([turns, *(_short_call(row) for row in rows.values() if "short_call" in row)])
