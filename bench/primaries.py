"""Times the making of primaries, their streaming through slots, and a beam that is mostly lost."""

import argparse
import time

import numpy as np

import sixlane as sl


def time_generation(source: sl.Source, count: int, controller: sl.Controller) -> float:
    """Return the median seconds of three calls, each of which allocates its set."""
    source.generate(1000, controller)
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        beam = source.generate(count, controller)
        seconds.append(time.perf_counter() - start)
        del beam
    return float(np.median(seconds))


def time_stream(reference: sl.Reference, count: int, controller: sl.Controller) -> float:
    """Return the seconds that `count` primaries take through a collimator, in 1e6 slots."""
    line = sl.Elements([sl.Drift(length=10), sl.LimitEllipse(a=1e-3, b=1e-3), sl.Drift(length=1)])
    job = sl.TrackJob(line, sl.Particles.slots(reference, 10**6), controller)
    job.keep_finished = False
    job.add_histogram_axis("x", -5e-3, 5e-3, 100)
    job.inject(sl.Source("gaussian", reference, nemitt_x=2.5e-5, nemitt_y=2.5e-5), count)
    start = time.perf_counter()
    job.finish(1)
    seconds = time.perf_counter() - start
    histogram = job.histogram()
    if histogram.counts.sum() + histogram.outside != count:
        raise SystemExit("the histogram does not hold every primary")
    return seconds


def time_losses(
    ring: sl.Elements, beam: sl.Particles, lost: float, turns: int, controller: sl.Controller
) -> tuple[float, float]:
    """Return the seconds of a run on whose first turn a random part is lost, and of the next."""
    beam = beam.copy()
    beam.x[np.random.default_rng(1).random(len(beam)) < lost] = 2.0
    job = sl.TrackJob(ring, beam, controller)
    job.track_range(0, 0)  # Builds the kernel, and moves the beam to the device.
    start = time.perf_counter()
    job.track(turns)
    middle = time.perf_counter()
    job.track(turns)
    first, second = middle - start, time.perf_counter() - middle
    print(f"  {(beam.read('state') > 0).mean():.1%} survive: {first:.3f} s, then {second:.3f} s")
    return first, second


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattice")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--primaries", type=float, default=1e8)
    parser.add_argument("--streamed", type=float, default=1e9)
    parser.add_argument("--particles", type=float, default=1e7)
    parser.add_argument("--turns", type=int, default=100)
    arguments = parser.parse_args()
    ring, controller = sl.Elements.load(arguments.lattice), sl.Controller(arguments.device)
    print(controller.devices.name[0])

    for name, length in ("4-D", 0.0), ("matched to the bucket", 0.076):
        source = sl.Source("gaussian", ring, sigma_zeta=length, nemitt_x=2.5e-6, nemitt_y=2.5e-6)
        seconds = time_generation(source, int(arguments.primaries), controller)
        print(f"{arguments.primaries:.0e} Gaussian primaries, {name}: {seconds:.3f} s")

    seconds = time_stream(ring.reference, int(arguments.streamed), controller)
    print(f"{arguments.streamed:.0e} primaries through 1e6 slots: {seconds:.2f} s")

    beam = source.generate(int(arguments.particles), controller)
    full, thinned = (
        time_losses(ring, beam, lost, arguments.turns, controller) for lost in (0, 0.9)
    )
    print(f"With 90% lost at random, the beam costs {thinned[1] / full[1]:.1%} of the full one")
    print(
        f"and {thinned[0] / full[0]:.1%} over the {arguments.turns} turns that begin with the loss"
    )


if __name__ == "__main__":
    main()
