"""Trace and draw the electric field lines of point charges."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import sixlane as sl
from sixlane._base._format import counted

from . import _outputs
from ._options import add_device_arguments, count_from

if TYPE_CHECKING:
    from ._point_charges import Points

_OPTIONS = {
    "softening": "a length whose square is added to that of each distance (default: 0)",
    "charge_radius": "lines end this near a charge (default: 1e-4 of the box's diagonal)",
    "max_angle": "the most that a line turns in a step, in radians (default: 0.05)",
    "max_step": "the longest step (default: 0.01 of the box's diagonal)",
    "max_points": "the most points of a line (default: 10000)",
    "block_size": "threads of a GPU's work-group (default: 128)",
    "vector_width": "lines for each OpenCL work-item (default: the device's own)",
}
_ENDS = {
    "charge": "at a charge",
    "boundary": "at the boundary",
    "null": "where the field vanishes",
    "max_points": "at --max-points",
}

# The distance of made-up seeds from their charge, as a fraction of the box's longest side.
_SEED_RADIUS = 1e-3
_MOST_LINES = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "charges",
        type=_outputs.input_of(_outputs.OTHER),
        metavar="CHARGES.csv",
        help="a table of x, y, z (optional) and charge, in metres and elementary charges",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=_outputs.output_of(_outputs.PICTURE),
        metavar="FILE",
        help="the picture: .png, .pdf or .svg",
    )
    parser.add_argument(
        "--view", choices=("xy", "xz", "yz", "3d"), default="xy", help="the plane (default: xy)"
    )
    parser.add_argument(
        "--box",
        type=float,
        nargs=6,
        metavar=("X0", "Y0", "Z0", "X1", "Y1", "Z1"),
        help="the corners of the boundary (default: well around the charges and seeds)",
    )
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument(
        "--lines",
        type=count_from(1),
        default=64,
        metavar="N",
        help="seeds to share out among the charges, by their size (default: 64)",
    )
    seeds.add_argument(
        "--seeds",
        type=_outputs.input_of(_outputs.OTHER),
        metavar="SEEDS.csv",
        help="a table of x, y and z, to trace from both ways",
    )
    group = parser.add_argument_group("tracing")
    add_device_arguments(group)
    group.add_argument("--single-precision", action="store_true", help="sum in single precision")
    for name, summary in _OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="V", help=summary)


def _trace(
    charges: "sl.PointCharges", seeds: "Points", box: "tuple[Points, Points]", *, backward: bool
) -> "list[tuple[Points, str]]":
    charges.backward = backward
    lines = charges.trace_lines(seeds, *box)
    return list(zip(lines.paths(), lines.end.tolist(), strict=True))


def run(arguments: argparse.Namespace) -> None:
    """Trace the lines, draw them, and say how they ended."""
    import numpy as np  # noqa: PLC0415 (every command loads this module, and NumPy is slow)

    from ._point_charges import box_around, read_points, seeds_around  # noqa: PLC0415

    if arguments.lines > _MOST_LINES:
        raise sl.ArgumentError(f"--lines is {arguments.lines}, but must be at most {_MOST_LINES}")
    table = read_points(arguments.charges, "charge")
    if not table[:, 3].any():
        raise sl.ArgumentError(f"{arguments.charges} holds no charge")
    given = {name: getattr(arguments, name) for name in (*_OPTIONS, "single_precision")}
    options = {name: value for name, value in given.items() if value is not None}
    controller = sl.Controller(arguments.device, threads=arguments.threads)
    charges = sl.PointCharges(table[:, :3], table[:, 3], controller, **options)

    seeds = table[:0, :3] if arguments.seeds is None else read_points(arguments.seeds)
    low, high = box_around(np.concatenate([charges.positions, seeds[np.isfinite(seeds).all(1)]]))
    if arguments.box is not None:
        low, high = np.reshape(arguments.box, (2, 3))
    starts = [seeds, seeds]
    if arguments.seeds is None:
        radius = max(_SEED_RADIUS * (high - low).max(), charges.softening)
        around = seeds_around(charges, arguments.lines, radius, arguments.view)
        starts = [each[((low <= each) & (each <= high)).all(axis=1)] for each in around]
    lines = _trace(charges, starts[0], (low, high), backward=False)
    # A line that joins two charges has been traced from the positive one.
    lines += [
        (path, end)
        for path, end in _trace(charges, starts[1], (low, high), backward=True)
        if end != "charge" or arguments.seeds is not None
    ]
    if not lines:
        raise sl.ArgumentError("there is no line to draw: the box holds no seed")

    paths, ends = zip(*lines, strict=True)
    title = Path(arguments.charges).name
    _outputs.save_figure(charges.plot(paths, view=arguments.view, title=title), arguments.output)
    if not _outputs.is_standard_output(arguments.output):
        tally = ", ".join(f"{count} {_ENDS[end]}" for end, count in Counter(ends).most_common())
        print(f"Drew {counted(len(lines), 'line')}, ending: {tally}")
