"""Find where along the ring a beam is lost, by weight."""

import argparse

import sixlane as sl

from . import _beam, _study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _beam.add_arguments(parser)
    _study.add_arguments(parser, "lossmap", variants=False)


def run(arguments: argparse.Namespace) -> None:
    """Run the study, and write its table and its plot."""
    lines = _study.open_lines(arguments, _beam.default_model(arguments))
    study = _study.make_study(arguments, lines)
    source = _beam.describe_source(arguments, lines[0])
    if source is None:
        study.set_beam(sl.Particles.load(arguments.particles, lines[0].reference))
    else:
        study.set_beam(source, arguments.count)
    _study.run_and_report(arguments, study)
