"""Track the same particles here and in the code that a lattice came from."""

import argparse
import dataclasses
import json
from typing import TYPE_CHECKING, Any

import sixlane as sl
from sixlane._base._format import counted, format_seconds

from . import _lattice, _options, _outputs
from ._printing import print_columns

if TYPE_CHECKING:
    from sixlane.importers._common._peer import Coordinates

_DIFFERENT = 3  # The statuses 1 and 2 are those of errors.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument(
        "--particles",
        type=_outputs.input_of(_outputs.PARTICLES),
        metavar="IN.csv",
        help="the particles (default: some near the axis)",
    )
    parser.add_argument(
        "--turns",
        type=_options.count_from(1),
        default=1,
        metavar="N",
        help="turns after which to compare (default: 1)",
    )
    parser.add_argument(
        "--tolerance",
        type=_options.non_negative,
        metavar="R",
        help="the relative difference to report an element for (default: one that suits the code)",
    )
    parser.add_argument(
        "--device", default="cpu", metavar="D", help="where sixlane tracks (default: one CPU core)"
    )
    parser.add_argument(
        "--threads",
        type=_options.count_from(0),
        default=1,
        metavar="T",
        help="sixlane's CPU threads (default: 1, as the other code has)",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    _lattice.add_arguments(parser)


def _read_particles(path: str, reference: "sl.Reference") -> "Coordinates":
    from sixlane.importers._comparison import coordinates_of  # noqa: PLC0415 (it imports NumPy)

    fields = sl.Particles.load(path, reference).to_dict()
    if fields["x"].size == 0:
        raise sl.ArgumentError(f"{path} holds no particles")
    ordinary = sl.Particles(reference)
    for field in ("p0c", "mass_ratio", "charge_ratio", "state", "at_turn", "at_element"):
        if (fields[field] != ordinary.read(field)).any():
            raise sl.ArgumentError(
                f"{path} sets {field}, but compare takes only live particles of the reference "
                "species, at the start of the first turn"
            )
    return coordinates_of(fields)


def _measure(arguments: argparse.Namespace) -> dict[str, Any]:
    from sixlane.importers import _comparison  # noqa: PLC0415 (it imports NumPy)

    controller = sl.Controller(arguments.device, threads=arguments.threads)
    with _lattice.open_importer(arguments) as importer:
        line = importer.elements
        given = arguments.particles and _read_particles(arguments.particles, line.reference)
        peer = importer.peer()
        start = given if arguments.particles else _comparison.sample_particles(line, peer.scale)
        tolerance = peer.tolerance if arguments.tolerance is None else arguments.tolerance
        comparison = _comparison.compare(line, peer, start, arguments.turns, tolerance, controller)
        times = _comparison.time_both(line, peer, start, controller)
        first = comparison.first_difference
        cause = first and peer.known_difference(line[first.index])
    ours, theirs = times or (None, None)
    return {
        "lattice": arguments.lattice,
        "peer": peer.name,
        "device": ",".join(controller.devices.id),
        "turns": arguments.turns,
        "tolerance": tolerance,
        **dataclasses.asdict(comparison),
        "likely_cause": cause,
        "seconds_per_particle_turn": ours,
        "peer_seconds_per_particle_turn": theirs,
        "speed_ratio": times and times[1] / times[0],
    }


def _describe_agreement(result: dict[str, Any]) -> list[tuple[str, str]]:
    differences = result["differences"]
    if not differences:
        return [("Agreement", "unknown, as no particle survives in both codes")]
    largest = f"{max(differences.values()):.1e} after {counted(result['turns'], 'turn')}"
    return [
        ("Agreement", f"{largest}, relative to each coordinate's largest magnitude"),
        ("", ", ".join(f"{name} {size:.1e}" for name, size in differences.items())),
    ]


def _describe_speed(result: dict[str, Any], threads: int) -> list[tuple[str, str]]:
    if result["speed_ratio"] is None:
        return [("Speed ratio", "unknown, as the particles do not survive the turns of a timing")]
    ours = format_seconds(result["seconds_per_particle_turn"])
    theirs = format_seconds(result["peer_seconds_per_particle_turn"])
    where = "on that device against one core"
    if result["device"].startswith("cpu"):
        cores = f"{threads} threads" if threads else "all cores"
        where = "on one core each" if threads == 1 else f"on {cores} against one"
    return [
        ("Speed ratio", f"{result['speed_ratio']:,.1f}, {where}, set-up excluded"),
        ("", f"{ours} per particle per turn here, {theirs} there"),
    ]


def _describe_first_difference(result: dict[str, Any]) -> list[tuple[str, str]]:
    first, limit = result["first_difference"], f"the tolerance of {result['tolerance']:g}"
    if first is None:
        return [("First difference", f"none beyond {limit}, on the first turn")]
    place = f"{first['name']} ({first['type']}), element {first['index']} at s = {first['s']:g} m"
    if first["size"] is None:
        detail = "only one of the codes loses a particle there"
    else:
        detail = f"{first['coordinate']} differs by {first['size']:.1e}, beyond {limit}"
    cause = [("Likely cause", result["likely_cause"])] if result["likely_cause"] else []
    return [("First difference", place), ("", detail), *cause]


def _print_report(result: dict[str, Any], threads: int) -> None:
    survival = f"{result['survivors']:,} survive in both codes and {result['lost_in_one']:,} in one"
    print_columns(
        [
            ("Codes", f"sixlane {sl.version()} on {result['device']}, and {result['peer']}"),
            ("Particles", f"{result['count']:,}, of which {survival}"),
            *_describe_agreement(result),
            *_describe_speed(result, threads),
            *_describe_first_difference(result),
        ]
    )


def _differs(result: dict[str, Any]) -> bool:
    return (
        result["first_difference"] is not None
        or result["lost_in_one"] > 0
        or any(size > result["tolerance"] for size in result["differences"].values())
    )


def run(arguments: argparse.Namespace) -> int:
    """Compare, and print the agreement, the speed ratio and the first element that differs."""
    result = _measure(arguments)
    if arguments.json:
        print(json.dumps(result, indent=2))
    else:
        _print_report(result, arguments.threads)
    return _DIFFERENT if _differs(result) else 0
