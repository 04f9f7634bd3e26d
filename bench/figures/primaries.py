"""Making primaries on the GPU, streaming them through slots, and a beam that is mostly lost."""

import time
from functools import partial
from statistics import median

import numpy as np

import sixlane as sl

from .cells import common, format_table, trimmed
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import stopwatch

_GENERATED, _STREAMED, _SLOTS, _TRACKED = 10**8, 10**9, 10**6, 10**7
_TURNS = 100
_LOST = 0.9
_MOST_RUNS = 3
_BUNCH_LENGTH = 0.076


def _time_generation(plan: Plan, source: sl.Source, count: int) -> float:
    """Return the median seconds of a call, which allocates its particles."""
    controller = sl.Controller(plan.gpu)
    source.generate(1000, controller)
    seconds = []
    for _ in range(min(plan.repeats, _MOST_RUNS)):
        start = time.perf_counter()
        beam = source.generate(count, controller)
        seconds.append(time.perf_counter() - start)
        del beam  # Two beams might not fit, and freeing one is no part of the time.
    return median(seconds)


def _time_stream(plan: Plan, reference: sl.Reference, count: int, slots: int) -> float:
    """Return the seconds that `count` primaries take through a collimator and into a histogram."""
    line = sl.Elements([sl.Drift(length=10), sl.LimitEllipse(a=1e-3, b=1e-3), sl.Drift(length=1)])
    job = sl.TrackJob(line, sl.Particles.slots(reference, slots), plan.gpu)
    job.keep_finished = False
    job.add_histogram_axis("x", -5e-3, 5e-3, 100)
    job.inject(sl.Source("gaussian", reference, nemitt_x=2.5e-5, nemitt_y=2.5e-5), count)
    seconds = stopwatch(lambda: job.finish(1))
    histogram = job.histogram()
    if histogram.counts.sum() + histogram.outside != count:
        raise RuntimeError("the histogram does not hold every primary")
    return seconds


def _time_losses(
    plan: Plan, ring: sl.Elements, beam: sl.Particles, lost: float, turns: int
) -> list[float]:
    """Return the seconds of a run on whose first turn a random part is lost, and of the next."""
    beam = beam.copy()
    beam.x[np.random.default_rng(1).random(len(beam)) < lost] = 2 * ring.global_limit
    job = sl.TrackJob(ring, beam, plan.gpu)
    job.track_range(0, 0)  # This builds the kernel, and moves the beam to the device.
    return [stopwatch(lambda: job.track(turns)) for _ in range(2)]


def _measure(plan: Plan) -> Row:
    lattice = plan.choose("hllhc14")
    ring = plan.load(lattice)
    generated, streamed, slots, tracked = (
        min(count, plan.most_particles) for count in (_GENERATED, _STREAMED, _SLOTS, _TRACKED)
    )
    turns = min(_TURNS, plan.most_turns)
    transverse, matched = (
        sl.Source("gaussian", ring, sigma_zeta=length, nemitt_x=2.5e-6, nemitt_y=2.5e-6)
        for length in (0.0, _BUNCH_LENGTH)
    )
    seconds = {
        "transverse": _time_generation(plan, transverse, generated),
        "matched": _time_generation(plan, matched, generated),
        "stream": _time_stream(plan, ring.reference, streamed, slots),
    }
    beam = matched.generate(tracked, plan.gpu)
    full, thinned = (_time_losses(plan, ring, beam, lost, turns) for lost in (0, _LOST))
    return {
        "hardware": plan.hardware(plan.gpu),
        "lattice": lattice,
        "generated": generated,
        "streamed": streamed,
        "slots": slots,
        "tracked": tracked,
        "turns": turns,
        "lost": _LOST,
        "seconds": seconds,
        "time_with_losses": thinned[0] / full[0],
        "time_after_losses": thinned[1] / full[1],
    }


def rows(plan: Plan) -> Measurements:
    """Give the GPU's row."""
    yield "gpu", partial(_measure, plan)


def table(rows: Rows) -> str:
    """Return the section's table."""
    row = rows["gpu"]
    seconds = {case: f"{trimmed(value)} s" for case, value in row["seconds"].items()}
    return format_table(
        f"For `{common(rows, 'lattice')}` on {common(rows, 'hardware')}; all but the first two "
        "are single runs:",
        ["Task", "Time"],
        [
            [f"Making {row['generated']:,} Gaussian primaries in 4-D", seconds["transverse"]],
            ["The same, matched to the RF bucket", seconds["matched"]],
            [
                f"Passing {row['streamed']:,} primaries through {row['slots']:,} slots, a "
                "collimator and a histogram",
                seconds["stream"],
            ],
            [
                f"{row['turns']:,} turns of {row['tracked']:,} particles, of which a random "
                f"{row['lost']:.0%} are already lost",
                f"{row['time_after_losses']:.1%} of the full beam's",
            ],
            [
                "The same, if they are lost on the first of those turns",
                f"{row['time_with_losses']:.1%} of the full beam's",
            ],
        ],
    )
