"""Track particles from a file through a lattice, and write them out."""

import argparse
import sys

import sixlane as sl

from . import _lattice, _options
from ._output import counted, is_standard_output, require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--particles",
        required=True,
        metavar="IN.csv",
        help="the particles, under a header that names any of their fields",
    )
    parser.add_argument(
        "--turns", required=True, type=_options.count_from(0), metavar="N", help="turns to track"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT.csv", help="where to write the particles"
    )
    parser.add_argument("--profile", action="store_true", help="print where the time went")
    _lattice.add_arguments(parser)
    _options.add_job_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Track and write the particles. On Ctrl-C, write them as they stand."""
    require_writable(arguments.output)
    line = _lattice.open_lattice(arguments)
    job = _options.make_job(arguments, line)
    beam = sl.Particles.load(arguments.particles, line.reference)
    job.add_particles(beam)
    try:
        job.track(arguments.turns)
    except KeyboardInterrupt:
        beam.save(arguments.output)
        turn = beam.read("at_turn").max(initial=0)
        raise KeyboardInterrupt(
            f"interrupted at turn {turn}; wrote the particles as they stand to {arguments.output}"
        ) from None
    beam.save(arguments.output)

    output_is_taken = is_standard_output(arguments.output)
    if not output_is_taken:
        alive = int((beam.read("state") > 0).sum())
        print(
            f"Tracked {counted(len(beam), 'particle')} for {counted(arguments.turns, 'turn')} "
            f"on {job.controller.devices.id[0]}: {alive:,} alive, {len(beam) - alive:,} lost"
        )
    if arguments.profile:
        print(job.profile(), file=sys.stderr if output_is_taken else sys.stdout)
