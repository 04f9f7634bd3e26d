"""What the commands of all studies share: options, progress, the table and the plot."""

import argparse
import contextlib
import csv
import functools
import gzip
import importlib.util
import io
import re
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import sixlane as sl
from sixlane._io._streams import is_stream
from sixlane._lattice._model import AS_IN_FILE, Model

from . import _checkpoint, _driver, _lattice, _options, _outputs, _placement, _ranks

_MEBIBYTE = 2**20


def add_arguments(parser: argparse.ArgumentParser, kind: str, *, variants: bool = True) -> None:
    """Add the arguments of every study."""
    parser.add_argument(
        "--turns", type=_options.count_from(1), metavar="N", help="turns to track each particle for"
    )
    if variants:
        parser.add_argument(
            "--variants",
            nargs="+",
            default=[],
            type=_outputs.input_of(_outputs.LATTICE),
            metavar="FILE",
            help="further versions of the lattice, such as error seeds, one in each file or folder",
        )
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        default=f"{kind}.csv",
        type=_outputs.output_of(_outputs.TABLE),
        metavar="OUT.csv",
        help="where to write the table (default: %(default)s)",
    )
    picture = group.add_mutually_exclusive_group()
    picture.add_argument(
        "--plot",
        type=_outputs.output_of(_outputs.PICTURE),
        metavar="FILE",
        help="where to draw it (default: beside the table, as .png)",
    )
    picture.add_argument("--no-plot", action="store_true", help="draw nothing")
    group = _checkpoint.add_arguments(parser)
    group.add_argument(
        "--memory", type=float, metavar="MIB", help="the budget of one piece (default: 1024)"
    )
    _lattice.add_arguments(parser)
    _options.add_job_arguments(parser)


def add_amplitude_arguments(group: "argparse._ArgumentGroup") -> None:
    """Add the options of a study that starts particles about the closed orbit."""
    emittances = group.add_mutually_exclusive_group()
    for flag, meaning in (
        ("--nemitt", "normalised emittances in m, for amplitudes in sigmas"),
        (
            "--gemitt",
            "geometric ones (default: an electron ring's own; or metres, as for a given range)",
        ),
    ):
        emittances.add_argument(flag, type=float, nargs=2, metavar=("EX", "EY"), help=meaning)
    group.add_argument("--delta", type=float, metavar="D", help="momentum offset (default: 0)")
    add_aperture_argument(group)


def add_aperture_argument(group: "argparse._ArgumentGroup") -> None:
    """Add the option of a study that looks for the limits of stable motion."""
    group.add_argument(
        "--ignore-apertures", action="store_true", help="lose particles only at the global limit"
    )


def amplitude_options(arguments: argparse.Namespace) -> dict[str, float | None]:
    """Return the study's options for the flags of `add_amplitude_arguments`."""
    options = {name: getattr(arguments, name) for name in ("delta", "ignore_apertures")}
    for name in ("nemitt", "gemitt"):
        options[f"{name}_x"], options[f"{name}_y"] = pair = getattr(arguments, name) or (None, None)
        if 0 in pair:  # The study would take the sigmas for metres.
            raise sl.ArgumentError(
                f"--{name} must be positive; leave it out for amplitudes in metres"
            )
    return options


def _choose_plot(arguments: argparse.Namespace) -> None:
    """Give the plot its default place, and raise now if it could not be drawn after a long run."""
    if arguments.no_plot:
        return
    if importlib.util.find_spec("matplotlib") is None:
        raise sl.MissingPackageError(
            "the plot needs the package matplotlib; install it with: "
            "pip install 'sixlane[plot]', or give --no-plot"
        )
    if arguments.plot is None:
        table = Path(arguments.output.removesuffix(".gz"))
        beside = Path(arguments.command) if is_stream(Path(arguments.output)) else table
        arguments.plot = _outputs.output_of(_outputs.PICTURE)(beside.with_suffix(".png"))
        _outputs.check(arguments)


def open_lines(arguments: argparse.Namespace, default: Model = AS_IN_FILE) -> list["sl.Elements"]:
    """Choose the plot, and return the lattice and its variants, as `open_lattice` does."""
    _checkpoint.check_options(arguments)
    _choose_plot(arguments)
    variants = [
        argparse.Namespace(**vars(arguments) | {"lattice": name, "lattice_paths": [Path(name)]})
        for name in getattr(arguments, "variants", ())
    ]
    return [_lattice.open_lattice(each, default=default) for each in (arguments, *variants)]


def make_study(
    arguments: argparse.Namespace, lines: list["sl.Elements"], **options: float | None
) -> "sl.Study":
    """Return the command's study. An option that is None keeps its default."""
    shared = ("turns", "seed", "freeze_longitudinal", "checkpoint_seconds", "same_lattice")
    options |= {name: getattr(arguments, name, None) for name in shared}
    options["memory"] = None if arguments.memory is None else arguments.memory * _MEBIBYTE // 1
    given = {name: value for name, value in options.items() if value is not None}
    return sl.Study(arguments.command, lines, **given)


def _title(arguments: argparse.Namespace) -> str:
    name = " ".join(path.name for path in arguments.lattice_paths)
    others = len(getattr(arguments, "variants", ()))
    return f"{name} and {others} more" if others else name


def _as_cell(value: object) -> object:
    """Put a quote before a text that a spreadsheet might take for a formula."""
    is_risky = isinstance(value, str) and re.match(r"[-=+@'\s]", value)
    return f"'{value}" if is_risky else value


def _write_table(columns: Mapping[str, Any], name: str) -> None:
    text = io.StringIO()
    text.write(",".join(columns) + "\n")
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    cells = (map(_as_cell, values.tolist()) for values in columns.values())
    writer.writerows(zip(*cells, strict=True))
    content = text.getvalue().encode()
    with _outputs.opened(name) as file:
        file.write(gzip.compress(content, mtime=0) if name.endswith(".gz") else content)


@contextlib.contextmanager
def _loading_matplotlib(*, wanted: bool) -> Iterator[None]:
    """Load Matplotlib and its fonts in a thread, since that takes as long as a short study."""

    def load() -> None:
        with contextlib.suppress(ImportError):  # Drawing reports the missing package.
            figure = importlib.import_module("matplotlib.figure").Figure(figsize=(1, 1))
            figure.subplots().set_xscale("log")
            figure.draw_without_rendering()

    loader = threading.Thread(target=load if wanted else None)
    loader.start()
    try:
        yield
    finally:
        loader.join()


def run_and_report(
    arguments: argparse.Namespace,
    study: "sl.Study",
    describe: Callable[[Any], str] = lambda result: result.summary(),
    **drawing: Any,
) -> None:
    """Run a study, print what `describe` makes of its result, and write its table and its plot."""
    from sixlane._tracking._progress import StudyBar, StudyLog, shown  # noqa: PLC0415 (it is slow)

    plot = arguments.plot
    controller = _placement.open_controller(arguments)
    is_logged = sys.stderr is not None and not sys.stderr.isatty()
    with (
        _driver.driving(arguments) as driver,
        _loading_matplotlib(wanted=plot is not None and _ranks.rank() == 0),
        shown(StudyLog(sys.stderr) if is_logged else True, StudyBar) as report,
    ):
        advance = functools.partial(study.run, controller, checkpoint=arguments.checkpoint)
        result = driver.run(advance, report)
    if _ranks.rank() > 0:
        return
    _write_table(result.flat(), arguments.output)
    console = sys.stderr if _outputs.is_standard_output(arguments.output) else sys.stdout
    print(describe(result), file=console)
    if plot is not None:
        _outputs.save_figure(result.plot(title=_title(arguments), **drawing), plot)
    if not getattr(arguments, "json", False):
        print(f"Wrote {arguments.output}" + (f" and {plot}" if plot else ""), file=console)
