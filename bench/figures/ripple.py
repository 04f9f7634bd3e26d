"""The cost of time dependence: ripple on every quadrupole of a lattice."""

from functools import partial
from statistics import median

import sixlane as sl

from .cells import common, format_table, ratios
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import core_job, interleave, paced_job

METHOD = "A `Drive` puts three sinusoids and noise on the strength of every quadrupole."

_CPU_PARTICLES, _GPU_PARTICLES = (1024, 32), (1_000_000, 20_480)


def _add_ripple(line: sl.Elements) -> int:
    """Drive each quadrupole with three mains harmonics and noise; return how many there are."""
    targets: dict[str, dict[str, None]] = {"knl[1]": {}, "k1": {}}
    for element in line:
        values = element.to_dict()
        if values.get("k1"):
            targets["k1"][str(element.name)] = None
        elif any(values.get("knl", [])[1:2]):
            targets["knl[1]"][str(element.name)] = None
    for attribute, names in targets.items():
        if names:
            drive = sl.Drive(targets=",".join(names), attribute=attribute, mode="relative")
            drive.amplitudes, drive.tunes = [1e-6, 5e-7, 2e-7], [0.00445, 0.0267, 0.0534]
            drive.noise = 1e-8
            line.append(drive)
    return sum(map(len, targets.values()))


def _measure(plan: Plan, device: str) -> Row:
    lattice = plan.choose("hllhc14")
    lines = {"steady": plan.load(lattice), "ripple": plan.load(lattice)}
    quadrupoles = _add_ripple(lines["ripple"])
    extra_time = {}
    for count in plan.counts(*(_GPU_PARTICLES if device == plan.gpu else _CPU_PARTICLES)):
        jobs = {name: core_job(line, count, device, 1) for name, line in lines.items()}
        runs = {name: paced_job(job, plan.seconds) for name, job in jobs.items()}
        seconds = interleave(runs, plan.repeats)
        extra_time[f"{count:,}"] = median(ratios(seconds["ripple"], seconds["steady"])) - 1
    return {
        "hardware": plan.describe(device),
        "lattice": lattice,
        "quadrupoles": quadrupoles,
        "extra_time": extra_time,
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each instruction set, and one for the GPU."""
    devices = {device: device for device in instruction_sets()} | plan.devices()
    return ((name, partial(_measure, plan, device)) for name, device in devices.items())


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"The extra time for the {common(rows, 'quadrupoles')} quadrupoles of "
        f"`{common(rows, 'lattice')}`:",
        ["Device", "Particles", "Extra time"],
        (
            [row["hardware"], count, f"{extra:+.0%}"]
            for row in rows.values()
            for count, extra in row["extra_time"].items()
        ),
    )
