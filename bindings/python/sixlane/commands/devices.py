"""List the devices that can be named with --device."""

import argparse

import sixlane as sl
from sixlane._base._format import format_bytes

from ._printing import print_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing: this command has no options."""


def run(_arguments: argparse.Namespace) -> None:
    """Print a row for each device."""
    rows = [("DEVICE", "KIND", "UNITS", "MEMORY", "NAME")]
    for device in sl.devices().rows():
        name = device["name"]
        if device["id"].startswith("opencl"):
            name += f" ({device['platform']})"
        elif device["id"].startswith("cuda") and device["version"]:
            name += f" ({device['version']})"
        if device["problem"]:
            name += f"; unusable: {device['problem']}"
        units, memory = str(device["compute_units"]), format_bytes(device["memory"])
        rows.append((device["id"], device["kind"], units, memory, name))
    print_columns(rows)
