"""The options that say which optics a command means."""

import argparse
import contextlib
import math
from collections.abc import Iterator
from typing import Any

import sixlane as sl
from sixlane._optics._initial_values import INITIAL_VALUES

from . import _lattice, _options

_OPEN_LINE = "give initial values, such as betx and bety"
_EMITTANCES = {
    "nemitt_x": "a normalised emittance in metres, for the beam's sizes",
    "nemitt_y": "the same in y",
    "gemitt_x": "a geometric emittance, in its place",
    "gemitt_y": "the same in y",
    "sigma_delta": "the rms spread of delta, for those too",
}


def _initial_values(text: str) -> list[tuple[str, float]]:
    values = []
    for word in filter(None, (word.strip() for word in text.split(","))):
        name, _, number = (part.strip() for part in word.partition("="))
        if name.lower() not in INITIAL_VALUES:
            raise argparse.ArgumentTypeError(
                f"{word!r} is not NAME=VALUE, with one of {', '.join(INITIAL_VALUES)}"
            )
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise argparse.ArgumentTypeError(f"{word!r} does not give {name} a finite number")
        values.append((name.lower(), value))
    return values


def add_arguments(parser: argparse.ArgumentParser, *, needs_ring: bool = False) -> None:
    """Add the method, the range and the initial values, which the help omits for a ring."""
    group = parser.add_argument_group("optics")
    group.add_argument(
        "--method",
        choices=("4d", "6d"),
        help="4d for a coasting beam, or 6d with RF (default: 4d, unless the line is open or the "
        "model asks for RF)",
    )
    group.add_argument("--delta", type=float, help="the momentum offset, for 4d (default: 0)")
    group.add_argument(
        "--turn",
        type=_options.count_from(0),
        metavar="N",
        default=0,
        help="the turn whose driven values hold (default: 0)",
    )
    group.add_argument(
        "--init",
        type=_initial_values,
        nargs="+",
        action="extend",
        metavar="NAME=VALUE",
        help=argparse.SUPPRESS
        if needs_ring
        else "initial values of an open line: betx and bety, and any of alfx, dx, x and so on",
    )
    for flag, meaning in (
        ("--start", "the first element of a range, by name or index"),
        ("--end", "its last element, which may lie across the end of a ring"),
        ("--init-at", "where the initial values hold (default: the start); or _end_point"),
    ):
        is_hidden = needs_ring and flag == "--init-at"
        group.add_argument(
            flag, metavar="ELEMENT", help=argparse.SUPPRESS if is_hidden else meaning
        )


def add_emittances(parser: argparse.ArgumentParser) -> None:
    """Add what the beam's sizes need."""
    for name, meaning in _EMITTANCES.items():
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=_options.non_negative, metavar="VALUE", help=meaning)


def emittances(arguments: argparse.Namespace) -> dict[str, float | None]:
    """Return the keywords of `twiss` that those flags give."""
    return {name: getattr(arguments, name) for name in _EMITTANCES}


def _place(line: "sl.Elements", word: str | None) -> int | str | None:
    if word is not None and word.removeprefix("-").isdecimal() and word not in line:
        if not -len(line) <= int(word) <= len(line):
            raise sl.ArgumentError(f"index {word} is outside a line of {len(line)} elements")
        return int(word)
    return word


def open_line(arguments: argparse.Namespace) -> tuple["sl.Elements", dict[str, Any]]:
    """Return the lattice with the model that the optics need, and the keywords of its `twiss`."""
    if arguments.method == "6d" and arguments.delta is not None:
        raise sl.ArgumentError("--delta is for --method 4d; in 6d the RF decides it")
    initial: dict[str, float] = {}
    for name, value in (pair for word in arguments.init or () for pair in word):
        if initial.setdefault(name, value) != value:
            raise sl.ArgumentError(f"--init gives {name} two values")
    if (arguments.init or arguments.init_at) and not {"betx", "bety"} <= set(initial):
        raise sl.ArgumentError("an open line needs both betx and bety, from --init")
    asked = _lattice.asked_model(arguments)
    method = arguments.method
    if asked.rf or asked.radiates or asked.taper:
        if method == "4d" or arguments.delta is not None:
            raise sl.ArgumentError("RF and radiation do not act in the optics of a coasting beam")
        method = "6d"
    needs_rf = method == "6d" and not initial
    line = _lattice.open_lattice(arguments, default=_lattice.Model(rf=needs_rf or None))
    places = {name: _place(line, getattr(arguments, name)) for name in ("start", "end", "init_at")}
    options = {"method": method, "delta0": arguments.delta, "turn": arguments.turn}
    return line, options | places | initial


@contextlib.contextmanager
def pointing_to_init(
    advice: str = "give its initial values, as in --init betx=10 bety=10",
) -> Iterator[None]:
    """Name the flag, or give other advice, where the library advises initial values."""
    try:
        yield
    except sl.NoSolutionError as error:
        raise sl.NoSolutionError(str(error).replace(_OPEN_LINE, advice)) from None
