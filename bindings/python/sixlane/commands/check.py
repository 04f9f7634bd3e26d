"""Look at a lattice's step counts, its RF and its apertures, as a careful colleague would."""

import argparse

from . import _lattice
from ._printing import print_columns

_TOPICS = {"rf_frequency": "RF frequency", "rf_phase": "RF phase", "rf_voltage": "RF voltage"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Print the row of each topic that `Elements.check` returns."""
    line = _lattice.open_lattice(arguments, default=_lattice.Model(rf=True))
    print_columns(
        [
            (_TOPICS.get(row["topic"], row["topic"].capitalize()), row["verdict"], row["finding"])
            for row in line.check().rows()
        ]
    )
    print(f"Model: {_lattice.describe(arguments, line)}")
