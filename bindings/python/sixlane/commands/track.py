"""Track particles from a file, or a described beam, through a lattice, and write them out."""

import argparse
import sys

import sixlane as sl

from . import _beam, _lattice, _options
from ._output import counted, is_standard_output, require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--turns", required=True, type=_options.count_from(0), metavar="N", help="turns to track"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT.csv", help="where to write the particles"
    )
    parser.add_argument(
        "--capacity",
        type=_options.count_from(1),
        metavar="SLOTS",
        help="stream the particles and their secondaries through this many slots",
    )
    parser.add_argument("--profile", action="store_true", help="print where the time went")
    _beam.add_arguments(parser)
    _lattice.add_arguments(parser)
    _options.add_job_arguments(parser)


def _track_set(
    arguments: argparse.Namespace, job: "sl.TrackJob", source: "sl.Source | None"
) -> "sl.Particles":
    if source is None:
        beam = sl.Particles.load(arguments.particles, job.elements.reference)
    else:
        beam = source.generate(arguments.count, job.controller)
    job.add_particles(beam)
    try:
        job.track(arguments.turns)
    except KeyboardInterrupt:
        beam.save(arguments.output)
        turn = beam.read("at_turn").max(initial=0)
        raise KeyboardInterrupt(
            f"interrupted at turn {turn}; wrote the particles as they stand to {arguments.output}"
        ) from None
    return beam


def _stream(
    arguments: argparse.Namespace, job: "sl.TrackJob", source: "sl.Source | None"
) -> "sl.Particles":
    reference = job.elements.reference
    start = sl.Particles.load(arguments.particles, reference) if source is None else reference
    job.add_particles(sl.Particles.slots(start, arguments.capacity))
    if source is not None:
        job.inject(source, arguments.count)
    try:
        job.finish(arguments.turns)
    except KeyboardInterrupt:
        job.finished().save(arguments.output)
        raise KeyboardInterrupt(
            f"interrupted; wrote the tracks that had finished to {arguments.output}"
        ) from None
    return job.finished()


def run(arguments: argparse.Namespace) -> None:
    """Track and write the particles. On Ctrl-C, write them as they stand, or those finished."""
    require_writable(arguments.output)
    line = _lattice.open_lattice(arguments)
    job = _options.make_job(arguments, line)
    source = _beam.describe_source(arguments, line)
    if arguments.capacity is None:
        beam = _track_set(arguments, job, source)
    else:
        beam = _stream(arguments, job, source)
    beam.save(arguments.output)

    output_is_taken = is_standard_output(arguments.output)
    if not output_is_taken:
        alive = int((beam.read("state") > 0).sum())
        print(
            f"Tracked {counted(len(beam), 'particle')} for {counted(arguments.turns, 'turn')} "
            f"on {','.join(job.controller.devices.id)}: {alive:,} alive, {len(beam) - alive:,} lost"
        )
    if arguments.profile:
        print(job.profile(), file=sys.stderr if output_is_taken else sys.stdout)
