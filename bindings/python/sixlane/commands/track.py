"""Track particles from a file, or a described beam, through a lattice, and write them out."""

import argparse
import contextlib
import functools
import sys
from collections.abc import Callable
from pathlib import Path

import sixlane as sl
from sixlane._base._format import counted

from . import (
    _beam,
    _checkpoint,
    _driver,
    _job_checkpoint,
    _lattice,
    _options,
    _outputs,
    _ranks,
    _shares,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--turns", required=True, type=_options.count_from(0), metavar="N", help="turns to track"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=_outputs.output_of(_outputs.PARTICLES),
        metavar="OUT.csv",
        help="where to write the particles; also .npy, .npz, or .h5 for openPMD",
    )
    parser.add_argument(
        "--records",
        type=_outputs.output_of(_outputs.RECORDS),
        metavar="FILE.h5",
        help="where to stream what the line's monitors record",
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
    _checkpoint.add_arguments(parser)


def _add_beam(arguments: argparse.Namespace, job: "sl.TrackJob") -> None:
    source = _beam.describe_source(arguments, job.elements)
    if source is None:
        beam = _shares.own_share(sl.Particles.load(arguments.particles, job.elements.reference))
    elif arguments.capacity is None:
        beam = source.generate(_ranks.share(arguments.count), job.controller)
    else:
        beam = sl.Particles(job.elements.reference, 0)
    if arguments.capacity is None:
        job.add_particles(beam)
        return
    job.add_particles(sl.Particles.slots(beam, arguments.capacity))
    if source is not None:
        job.inject(source, _ranks.share(arguments.count))


def _last_turn(arguments: argparse.Namespace, beam: "sl.Particles") -> int:
    """Return the turn on which the run ends, for the calls that take it in place of a count."""
    own = beam.read("at_turn")[beam.read("state") > 0]
    extremes = _ranks.exchange([int(own.min()), int(own.max())] if own.size else [])
    turns = {turn for each in extremes for turn in each}
    if len(turns) > 1:
        raise sl.ArgumentError(
            "--capacity, --checkpoint and --records need the live particles to start on one "
            f"turn, but their at_turn runs from {min(turns)} to {max(turns)}"
        )
    return int(max(turns, default=0) + arguments.turns)


def _outcome(arguments: argparse.Namespace, job: "sl.TrackJob") -> "sl.Particles | None":
    """Return the particles to write, which rank 0 alone gets."""
    if arguments.capacity is None:
        return _shares.join(job.particle_sets[0], by_id=False)
    return _shares.join(job.finished(), by_id=True)


def _save_interrupted(arguments: argparse.Namespace, job: "sl.TrackJob") -> str | None:
    """Write the particles as they stand, unless some would be lost. Rank 0 gets a report."""
    queued, beam = 0, job.particle_sets[0]
    if arguments.capacity is not None:
        queued = sum(_ranks.exchange(job.census().queued))
        beam = _shares.with_unfinished(job.finished(), beam)
    whole = _shares.join(beam, by_id=arguments.capacity is not None)
    if whole is None:
        return None
    if queued and Path(arguments.output).is_file():
        return (
            f"interrupted; {arguments.output} is left as it was, since {counted(queued, 'track')} "
            "had no slot yet; --checkpoint would keep them"
        )
    whole.save(arguments.output)
    turn = whole.read("at_turn").max(initial=0)
    report = f"interrupted at turn {turn}; wrote the particles as they stand to {arguments.output}"
    return report + (f", but for {queued:,} that had no slot yet" if queued else "")


def _track_unsaved(arguments: argparse.Namespace, job: "sl.TrackJob") -> None:
    try:
        if arguments.records is not None:
            until = _last_turn(arguments, job.particle_sets[0])
            with sl.RecordStream(job, arguments.records, until) as stream:
                stream.track()
        elif arguments.capacity is None:
            job.track(arguments.turns)
        else:
            job.finish(_last_turn(arguments, job.particle_sets[0]))
    except (KeyboardInterrupt, sl.CancelledError):  # The second is another rank's Ctrl-C.
        if (report := _save_interrupted(arguments, job)) is None:
            raise
        raise KeyboardInterrupt(report) from None


def _track_saved(
    arguments: argparse.Namespace, job: "sl.TrackJob", driver: _driver.Driver
) -> "sl.TrackJob":
    """Return the job that has finished, which is another if the run was resumed."""
    from sixlane._tracking._progress import shown  # noqa: PLC0415 (it loads the library)

    until = _last_turn(arguments, job.particle_sets[0])
    note = _job_checkpoint.describe_inputs(arguments, job.particle_sets[0])
    files = _job_checkpoint.JobFiles(
        arguments.checkpoint, note, same_lattice=arguments.same_lattice
    )
    saved = files.load(job)
    job = job if saved is None else saved
    advance: Callable[..., None]
    advance = functools.partial(
        job.track_until if arguments.capacity is None else job.finish, until
    )
    stream = None
    if arguments.records is not None:
        stream = sl.RecordStream(job, arguments.records, until, resume=saved is not None)
        advance = stream.track

    def save() -> None:
        if stream is not None:
            stream.flush()
        files.save(job)

    with stream or contextlib.nullcontext(), shown(progress=True) as bar:

        def report(done: int, turns: int, alive: int) -> None:
            # Each track call counts from its own start, and the bar from that of the whole run.
            if bar is not None:
                bar(arguments.turns - (turns - done), arguments.turns, alive)

        driver.run(advance, report, save)
    return job


def run(arguments: argparse.Namespace) -> None:
    """Track and write the particles. On Ctrl-C, save the job, or else write them as they stand."""
    from sixlane._particles._formats import format_of  # noqa: PLC0415 (it imports NumPy)

    if arguments.records is not None:
        _ranks.refuse("--records")
    _checkpoint.check_options(arguments)
    format_of(arguments.output)
    line = _lattice.open_lattice(arguments, default=_beam.default_model(arguments))
    job = _options.make_job(arguments, line)
    _add_beam(arguments, job)
    if arguments.checkpoint is None:
        _track_unsaved(arguments, job)
    else:
        with _driver.driving(arguments) as driver:
            job = _track_saved(arguments, job, driver)
    beam = _outcome(arguments, job)
    if beam is None:
        return
    beam.save(arguments.output)

    output_is_taken = _outputs.is_standard_output(arguments.output)
    if not output_is_taken:
        alive = int((beam.read("state") > 0).sum())
        print(
            f"Tracked {counted(len(beam), 'particle')} for {counted(arguments.turns, 'turn')} "
            f"on {','.join(job.controller.devices.id)}: {alive:,} alive, {len(beam) - alive:,} lost"
        )
        print(f"Model: {_lattice.describe(arguments, job.elements)}")
    if arguments.profile:
        print(job.profile(), file=sys.stderr if output_is_taken else sys.stdout)
