"""Applies a wake with NumPy between the two halves of each turn, in the tracker's own memory."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np

import sixlane as sl

MIDDLE = "qd.6"
# A damped resonator: a particle at x kicks one that is d behind it by
# STRENGTH * x * sin(WAVE_NUMBER * d) * exp(-DAMPING * d) / count.
STRENGTH = 0.01
WAVE_NUMBER = 3.0
DAMPING = 0.5
TOLERANCE = 1e-10


def parse_arguments(description: str | None, device: str) -> argparse.Namespace:
    """Return the command line's options."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("device", nargs="?", default=device, help=f"default: {device}")
    parser.add_argument("--emulate-gpu", action="store_true", help="keep separate device copies")
    parser.add_argument("--count", type=int, default=1000, help="particles")
    parser.add_argument("--turns", type=int, default=20)
    return parser.parse_args()


def make_job(controller: sl.Controller, count: int) -> sl.TrackJob:
    """Return a job for a bunch that is off the axis of the example ring."""
    ring = sl.Elements.load(Path(__file__).with_name("ring.json"))
    x, y, zeta = np.random.default_rng(1).normal(size=(3, count))
    beam = sl.Particles(ring.reference, x=2e-3 + 1e-3 * x, y=1e-3 * y, zeta=0.5 * zeta)
    return sl.TrackJob(ring, beam, controller)


def track_with(job: sl.TrackJob, kick: Callable[[], object], turns: int) -> None:
    """Track with a kick in the middle of each turn. The profile leaves out the first turn."""
    for turn in range(turns):
        job.track_range(end=MIDDLE)
        kick()
        job.track_range(finish_turn=True)
        if turn == 0:
            job.clear_profile()


def track_with_numpy(job: sl.TrackJob, turns: int) -> None:
    """Track with the wake applied by NumPy."""
    (beam,) = job.particle_sets

    def kick() -> None:
        with beam.mapped() as fields:
            alive = fields["state"] > 0
            x, zeta = fields["x"][alive], fields["zeta"][alive]
            behind = np.maximum(zeta - zeta[:, np.newaxis], 0)
            wake = np.sin(WAVE_NUMBER * behind) * np.exp(-DAMPING * behind)
            fields["px"][alive] += STRENGTH / len(beam) * (wake @ x)

    track_with(job, kick, turns)


def report(job: sl.TrackJob, turns: int) -> None:
    """Print the profile, and check the result against the NumPy loop on the CPU."""
    profile = job.profile()
    moved = profile.particle_bytes_to_device + profile.particle_bytes_to_host
    print(f"On {job.controller.devices.name[0]}, after the first turn:\n{profile}")
    print(f"Particle bytes moved: {moved}")

    (beam,) = job.particle_sets
    expected, unkicked = (make_job(sl.Controller("cpu"), len(beam)) for _ in range(2))
    track_with_numpy(expected, turns)
    unkicked.track(turns)
    error, effect = (difference(beam, other.particle_sets[0]) for other in (expected, unkicked))
    print(f"Difference from a run with no wake: {effect:.1e}")
    print(f"Difference from NumPy on the CPU: {error:.1e}")
    if not error < TOLERANCE:
        raise SystemExit("the results differ")


def difference(first: sl.Particles, second: sl.Particles) -> float:
    """Return the largest difference in a coordinate, relative to that coordinate's size."""
    fields = ("x", "px", "y", "py", "zeta", "delta")
    ours, theirs = (np.array([beam.read(field) for field in fields]) for beam in (first, second))
    return float((np.abs(ours - theirs).max(axis=1) / np.abs(theirs).max(axis=1)).max())


def main() -> None:
    """Run the example."""
    arguments = parse_arguments(__doc__, "cpu")
    controller = sl.Controller(arguments.device, emulate_gpu=arguments.emulate_gpu)
    job = make_job(controller, arguments.count)
    addresses = job.addresses()
    track_with_numpy(job, arguments.turns)
    report(job, arguments.turns)
    with job.particle_sets[0].mapped() as fields:
        if {name: array.ctypes.data for name, array in fields.items()} != addresses:
            raise SystemExit("NumPy's arrays are not at the particles' addresses")
    print("NumPy's arrays are at the particles' addresses")


if __name__ == "__main__":
    main()
