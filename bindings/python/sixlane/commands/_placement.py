"""Gives each rank its own GPU, and its part of the cores that it shares with others."""

import argparse
import os
import re
from collections.abc import Sequence, Set

import sixlane as sl

from . import _ranks

_NUMBERED = re.compile(r"opencl:\d+\.\d+|cuda:\d+")


def divide_cores(allowed: Sequence[Set[int]]) -> list[int]:
    """Return how many cores each rank of a host gets, given those that each may run on."""
    counts = [0] * len(allowed)
    for core in sorted(set().union(*allowed)):
        candidates = [rank for rank, cores in enumerate(allowed) if core in cores]
        counts[min(candidates, key=counts.__getitem__)] += 1
    return [max(count, 1) for count in counts]


def pick_gpu(selection: str, gpus: dict[str, str], local_rank: int) -> str:
    """Return the device for the host's rank number `local_rank`. `gpus` describes each, by id.

    The ranks take turns among the GPUs that `selection` could mean. Any other is left as it is.
    """
    kind, _, text = selection.strip().partition(":")
    if kind not in ("gpu", "opencl", "cuda") or _NUMBERED.fullmatch(selection.strip()):
        return selection
    if kind == "gpu":  # One card may be listed by both back ends.
        kind = "opencl" if any(id_.startswith("opencl") for id_ in gpus) else "cuda"
    fitting = [
        id_ for id_, about in gpus.items() if id_.startswith(kind) and text.lower() in about.lower()
    ]
    return fitting[local_rank % len(fitting)] if fitting else selection


def _usable_gpus() -> dict[str, str]:
    table = sl.devices()
    rows = zip(table.id, table.kind, table.problem, table.name, table.platform, strict=True)
    return {
        str(id_): f"{name}\n{platform}"
        for id_, kind, problem, name, platform in rows
        if kind == "gpu" and not problem
    }


def _allowed_cores() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def open_controller(arguments: argparse.Namespace) -> "sl.Controller":
    """Return the controller of --device and --threads, joined to those of any other ranks."""
    if _ranks.size() == 1:
        return sl.Controller(arguments.device, threads=arguments.threads)
    import socket  # noqa: PLC0415 (slow to import)

    places = _ranks.exchange((socket.gethostname(), _allowed_cores()))
    host = places[_ranks.rank()][0]
    neighbours = {rank: cores for rank, (name, cores) in enumerate(places) if name == host}
    local_rank = list(neighbours).index(_ranks.rank())
    parts = arguments.device.split(",")
    # Listing the devices starts the GPUs' drivers, which a run on the CPU does not need.
    gpus = {} if all(part.strip().startswith("cpu") for part in parts) else _usable_gpus()
    controller = sl.Controller(
        ",".join(pick_gpu(part, gpus, local_rank) for part in parts),
        threads=arguments.threads or divide_cores(list(neighbours.values()))[local_rank],
    )
    controller.join(_ranks.communicator())
    return controller
