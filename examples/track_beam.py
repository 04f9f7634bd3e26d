"""Tracks a wide beam round the example ring, and shows its sizes and where it is lost."""

import time
from collections import Counter
from pathlib import Path

import numpy as np

import sixlane as sl

PARTICLES = 20_000
TURNS = 1_000
SAMPLE_EVERY = 200
EMITTANCE = 8e-6
BUNCH_LENGTH = 0.5
MOMENTUM_SPREAD = 1e-3
# Beta and alpha at the start of the ring.
OPTICS = {"x": (16.66, -2.49), "y": (2.67, 0.40)}


def matched_beam(reference: sl.Reference) -> sl.Particles:
    """Return a Gaussian bunch whose shape repeats from turn to turn."""
    random = np.random.default_rng(1)
    beam = sl.Particles(reference, count=PARTICLES)
    for plane, (beta, alpha) in OPTICS.items():
        position, slope = random.normal(0, np.sqrt(EMITTANCE), (2, PARTICLES))
        beam[plane] = position * np.sqrt(beta)
        beam[f"p{plane}"] = (slope - alpha * position) / np.sqrt(beta)
    beam.zeta = random.normal(0, BUNCH_LENGTH, PARTICLES)
    beam.delta = random.normal(0, MOMENTUM_SPREAD, PARTICLES)
    return beam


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

    beam = matched_beam(ring.reference)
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
