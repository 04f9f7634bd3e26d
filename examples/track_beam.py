"""Tracks a wide beam round the example ring, and shows its sizes and where it is lost."""

import time
from collections import Counter
from pathlib import Path

import numpy as np

import sixlane as sl

PARTICLES = 20_000
TURNS = 1_000
SAMPLE_EVERY = 200
EMITTANCE = 1.5e-5
BUNCH_LENGTH = 0.5


def print_record(moments: sl.Table) -> None:
    """Print the number and sizes of the live particles at each sample."""
    print("  turn    alive   rms x [mm]   rms y [mm]   rms zeta [m]")
    for turn, alive, covariance in zip(
        moments.at_turn, moments.count, moments.covariance, strict=True
    ):
        x, _, y, _, zeta, _ = np.sqrt(np.diag(covariance))
        print(f"{turn:6} {alive:8,} {x * 1e3:12.2f} {y * 1e3:12.2f} {zeta:14.3f}")


def print_losses(ring: sl.Elements, beam: sl.Particles) -> None:
    """Print the elements that stopped the most particles."""
    places = beam.at_element[beam.state <= 0]
    worst = Counter(ring.describe().name[places]).most_common(3)
    print(f"Lost {places.size:,}, most at " + ", ".join(f"{name} ({n:,})" for name, n in worst))


def main() -> None:
    """Run the example."""
    ring = sl.Elements.load(Path(__file__).with_name("ring.json"))
    print(f"Ring: {len(ring)} elements, {ring.summarize().length:g} m, protons of 1 GeV\n")
    monitor = sl.Monitor(stride=SAMPLE_EVERY, samples=TURNS // SAMPLE_EVERY, moments=True)
    ring.insert("start", monitor, "sizes")

    source = sl.Source(
        "gaussian", ring, nemitt_x=EMITTANCE, nemitt_y=EMITTANCE, sigma_zeta=BUNCH_LENGTH
    )
    beam = source.generate(PARTICLES)
    job = sl.TrackJob(ring, beam, device="cpu")
    start = time.perf_counter()
    job.track(turns=TURNS)
    seconds = time.perf_counter() - start

    print_record(job.record("sizes"))
    print()
    print_losses(ring, beam)
    print(
        f"Tracked {PARTICLES:,} particles for {TURNS:,} turns in {seconds:.2f} s "
        f"on {job.controller.devices.id[0]}"
    )


if __name__ == "__main__":
    main()
