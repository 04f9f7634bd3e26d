"""Throughput against the number of particles."""

import time
from functools import partial
from pathlib import Path
from statistics import median

import sixlane as sl

from .cells import common, format_table
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import core_job, paced_job

_COUNTS = [round(10 ** (power / 2)) for power in range(15)]
_LONGEST_TURN = 2.5  # A curve ends before one turn would take more seconds than this.


def _measure(plan: Plan, device: str, threads: int) -> Row:
    line = plan.load(plan.first_lattice)
    seconds: dict[str, list[float]] = {}
    latest = 0.0
    for count in plan.counts(*_COUNTS):
        if threads == 1 and latest * count > _LONGEST_TURN:
            break
        run = paced_job(core_job(line, count, device, threads), plan.seconds / 4)
        deadline = time.monotonic() + plan.seconds
        times = seconds[str(count)] = [run()]
        while len(times) < plan.repeats and time.monotonic() < deadline:
            times.append(run())
        latest = median(times)
    return {"hardware": plan.hardware(device), "lattice": plan.first_lattice, "seconds": seconds}


def cpu_rows(plan: Plan) -> Measurements:
    """Give a curve for one core, and one for all."""
    cores = int(sl.Controller("cpu").devices.compute_units[0])
    yield "1 core", partial(_measure, plan, "cpu", 1)
    if cores > 1:
        yield f"{cores} cores", partial(_measure, plan, "cpu", cores)


def gpu_rows(plan: Plan) -> Measurements:
    """Give the GPU's curve."""
    yield "GPU", partial(_measure, plan, plan.gpu, 0)


def _rates(row: Row) -> dict[int, float]:
    return {int(count): 1 / median(times) for count, times in row["seconds"].items()}


def table(rows: Rows) -> str:
    """Return where each curve has risen half way."""
    cells = []
    for name, row in rows.items():
        rates = _rates(row)
        best = max(rates.values())
        half_way = min(count for count, rate in rates.items() if rate >= best / 2)
        cells.append([f"{name}: {row['hardware']}", f"{half_way:,}"])
    return format_table(
        f"The particles that a device needs for half of its best speed in "
        f"`{common(rows, 'lattice')}`:",
        ["Device", "Particles"],
        cells,
    )


def plot(rows: Rows, path: Path) -> None:
    """Save the curves as a small picture."""
    from matplotlib.figure import Figure  # noqa: PLC0415 (the tables need no Matplotlib)

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, row in rows.items():
        rates = _rates(row)
        axes.loglog(list(rates), list(rates.values()), ".-", label=f"{name}: {row['hardware']}")
    axes.set(xlabel="Particles", ylabel="Particle turns a second", title=common(rows, "lattice"))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small", loc="lower right")
    figure.savefig(path, dpi=90, metadata={"Software": None})
