"""The time of the whole command, for one turn."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from .cells import common, format_table
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import stopwatch

METHOD = """The times include starting Python and reading the lattice. The first use of a GPU
compiles code for it, which the driver keeps for later uses. The GPU's times are single runs."""

_PARTICLES = 32
_CACHES = ("CUDA_CACHE_PATH", "POCL_CACHE_DIR", "XDG_CACHE_HOME")
_MOST_RUNS = 3
_COLUMNS = {"cpu": "CPU", "cold": "GPU, first use", "warm": "GPU, later uses"}


def _time_command(lattice: Path, device: str, folder: Path) -> float:
    particles = folder / "in.csv"
    particles.write_text("x\n" + "1e-5\n" * _PARTICLES)
    command = [sys.executable, "-m", "sixlane", "track", str(lattice), "--turns", "1"]
    command += ["--particles", str(particles), "--device", device, "-o", str(folder / "out.csv")]
    environment = os.environ | dict.fromkeys(_CACHES, str(folder))
    # An installed package has its bytecode, so a checkout may write its own.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return stopwatch(
        lambda: subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    )


def _measure(plan: Plan, lattice: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        run = partial(_time_command, plan.lattices[lattice], folder=Path(folder))
        seconds = {"cpu": [run("cpu") for _ in range(min(plan.repeats, _MOST_RUNS))]}
        if plan.gpu:
            seconds |= {cache: [run(plan.gpu)] for cache in ("cold", "warm")}
    hardware = " and ".join(map(plan.hardware, filter(None, ["cpu", plan.gpu])))
    return {"hardware": hardware, "seconds": seconds}


def rows(plan: Plan) -> Measurements:
    """Give a row for each lattice."""
    return ((lattice, partial(_measure, plan, lattice)) for lattice in plan.lattices)


def table(rows: Rows) -> str:
    """Return the section's table."""
    keys = [key for key in _COLUMNS if any(key in row["seconds"] for row in rows.values())]

    def cell(row: Row, key: str) -> str:
        return f"{median(row['seconds'][key]):.2f}" if key in row["seconds"] else ""

    return format_table(
        f"Seconds for `sixlane track`, with {_PARTICLES} particles and one turn, on "
        f"{common(rows, 'hardware')}:",
        ["Lattice", *(_COLUMNS[key] for key in keys)],
        ([f"`{lattice}`", *(cell(row, key) for key in keys)] for lattice, row in rows.items()),
    )
