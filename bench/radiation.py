"""Compares the equilibrium of a radiating ring with Xsuite's, and prints a Markdown table."""

import argparse
import tempfile
from pathlib import Path

import xtrack as xt

import sixlane as sl
from figures.cells import format_table
from figures.radiation import radiating


def xsuite_equilibrium(ring: sl.Elements) -> dict[str, float]:
    """Return Xsuite's values, under sixlane's names."""
    with tempfile.TemporaryDirectory() as folder:
        ring.save(path := Path(folder) / "ring.json")
        line = xt.load(path)
    twiss = line.twiss(radiation_analysis=True, radiation_method="full")
    values = {"energy_loss": twiss.energy_loss}
    for plane, rate in zip(("x", "y", "zeta"), twiss.damping_constants_s, strict=True):
        values[f"damping_time_{plane}"] = 1 / rate
    return values | {name: twiss[name] for name in ("eq_gemitt_x", "eq_gemitt_zeta")}


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattice", type=Path)
    ring = radiating(sl.Elements.load(parser.parse_args().lattice))
    ours = ring.twiss("6d")
    rows = (
        [name, f"{ours[name]:.10g}", f"{value:.10g}", f"{ours[name] / value - 1:.1e}"]
        for name, value in xsuite_equilibrium(ring).items()
    )
    columns = ["Value", "sixlane", "Xsuite", "Ratio - 1"]
    print(format_table(f"Against Xtrack {xt.__version__}:", columns, rows))


if __name__ == "__main__":
    main()
