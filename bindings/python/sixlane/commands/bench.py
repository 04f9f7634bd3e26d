"""Measure the time to track one particle for one turn of a lattice."""

import argparse
import json
from typing import Any

import sixlane as sl
from sixlane._base._format import counted, format_seconds

from . import _lattice, _options
from ._printing import print_columns

_DEFAULT_COUNT_ON_CPU = 8192
_DEFAULT_COUNT_ELSEWHERE = 2**20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--count",
        type=_options.count_from(1),
        metavar="N",
        help=f"particles (default: {_DEFAULT_COUNT_ON_CPU} on a CPU, "
        f"{_DEFAULT_COUNT_ELSEWHERE} on a GPU)",
    )
    parser.add_argument(
        "--turns",
        type=_options.count_from(1),
        metavar="N",
        help="turns to time (default: enough for about a second)",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--profile", action="store_true", help="print where the time went")
    _lattice.add_arguments(parser)
    _options.add_job_arguments(parser)


def _threads_of(device: dict[str, Any], controller: "sl.Controller") -> int:
    """Return 0 for an OpenCL or CUDA device, whose driver chooses its own threads."""
    return (controller.threads or device["compute_units"]) if device["id"].startswith("cpu") else 0


def _describe(device: dict[str, Any], threads: int) -> str:
    units = (threads, "thread") if threads else (device["compute_units"], "compute unit")
    return f"{device['id']}, {device['name']}, {counted(*units)}"


def run(arguments: argparse.Namespace) -> None:
    """Time the tracking, and print the result."""
    from sixlane._tracking import _timing  # noqa: PLC0415 (it imports NumPy)

    line = _lattice.open_lattice(arguments)
    job = _options.make_job(arguments, line)
    devices = job.controller.devices.rows()
    on_cpu = all(device["kind"] == "cpu" for device in devices)
    count = arguments.count or (_DEFAULT_COUNT_ON_CPU if on_cpu else _DEFAULT_COUNT_ELSEWHERE)
    job.add_particles(_timing.surviving_beam(line, count))
    timing = _timing.time_job(job, arguments.turns)

    threads = [_threads_of(device, job.controller) for device in devices]
    if arguments.json:
        result = {
            "lattice": arguments.lattice,
            "model": _lattice.describe(arguments, line),
            "device": ",".join(device["id"] for device in devices),
            "device_name": ", ".join(device["name"] for device in devices),
            "threads": sum(threads) or None,
            "count": count,
            "survivors": timing.survivors,
            "turns": timing.turns,
            "seconds": timing.seconds,
            "seconds_per_particle_turn": timing.seconds_per_particle_turn,
        }
        if arguments.profile:
            result["profile"] = dict(job.profile())
        print(json.dumps(result, indent=2))
        return
    print_columns(
        [
            *(("Device", text) for text in map(_describe, devices, threads)),
            ("Model", _lattice.describe(arguments, line)),
            ("Particles", f"{count:,}, of which {timing.survivors:,} survived"),
            ("Turns", f"{timing.turns:,} in {format_seconds(timing.seconds)}, set-up excluded"),
            ("Time", f"{format_seconds(timing.seconds_per_particle_turn)} per particle per turn"),
        ]
    )
    if arguments.profile:
        print(f"\nThe whole run, set-up included:\n{job.profile()}")
