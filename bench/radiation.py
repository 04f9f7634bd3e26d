"""Times a ring with each model of radiation, and compares its radiating optics with Xsuite's.

The ring's cavities share --voltage equally, if it is given: LEP's file has them off. Each model's
bits on the device are checked against the CPU's, and a lost particle ends the benchmark.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import sixlane as sl
from report import device_name, lattice_name, print_header, print_row
from sixlane._tracking._timing import core_beam, time_job

PLANES = ("x", "y", "zeta")


def compare_optics(ring: sl.Elements) -> None:
    """Print the equilibrium as both codes find it."""
    import xtrack as xt  # noqa: PLC0415 (it takes seconds to load)

    with tempfile.TemporaryDirectory() as folder:
        ring.save(path := Path(folder) / "ring.json")
        line = xt.load(path)
    ours = ring.twiss("6d")
    theirs = line.twiss(radiation_analysis=True, radiation_method="full")
    rows = {"energy_loss": theirs.energy_loss}
    for plane, rate in zip(PLANES, theirs.damping_constants_s, strict=True):
        rows[f"damping_time_{plane}"] = 1 / rate
    rows |= {name: theirs[name] for name in ("eq_gemitt_x", "eq_gemitt_zeta")}
    print_header(f"Against Xtrack {xt.__version__}", ("Value", "sixlane", "Xsuite", "Ratio - 1"))
    for name, value in rows.items():
        print_row(name, f"{ours[name]:.10g}", f"{value:.10g}", f"{ours[name] / value - 1:.1e}")


def has_the_bits_of_the_cpu(ring: sl.Elements, device: str) -> bool:
    """Track a few particles for two turns on both."""
    beams = [core_beam(ring.reference, 64) for _ in range(2)]
    for beam, where in zip(beams, (device, "cpu"), strict=True):
        sl.TrackJob(ring, beam, where).track(2, progress=False)
    ours, theirs = (beam.to_dict() for beam in beams)
    return all(np.array_equal(ours[field], theirs[field]) for field in ours)


def time_models(ring: sl.Elements, title: str, device: str, count: int) -> None:
    """Print the cost of each model, in the tapered ring."""
    ring.taper()
    print_header(title, ("Radiation", "ns per particle per turn", "The CPU's bits"))
    for model in (None, "mean", "quantum"):
        ring.configure_radiation(model)
        timing = time_job(sl.TrackJob(ring, core_beam(ring.reference, count), device), seconds=1.0)
        if timing.survivors < count:
            raise SystemExit("particles were lost, so the time does not count")
        same = "yes" if has_the_bits_of_the_cpu(ring, device) else "NO"
        print_row(model or "none", f"{1e9 * timing.seconds_per_particle_turn:.4g}", same)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattice", type=Path)
    parser.add_argument("--voltage", type=float, help="of all cavities together, in volts")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--count", type=int, help="particles (default: 2^18 on a GPU, or else 64)")
    parser.add_argument("--xsuite", action="store_true", help="also compare the optics")
    arguments = parser.parse_args()
    ring = sl.Elements.load(arguments.lattice)
    cavities = [each for each in ring if isinstance(each, sl.Cavity)]
    for cavity in cavities if arguments.voltage else ():
        cavity.voltage = arguments.voltage / len(cavities)
    ring.configure_radiation("mean")
    if arguments.xsuite:
        compare_optics(ring)
    is_gpu = sl.Controller(arguments.device).devices.kind[0] == "gpu"
    count = arguments.count or (2**18 if is_gpu else 64)
    title = f"{lattice_name(arguments.lattice)}, {count} particles, {device_name(arguments.device)}"
    time_models(ring, title, arguments.device, count)


if __name__ == "__main__":
    main()
