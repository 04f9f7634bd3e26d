"""The options that say which particles to track: those of a file, or a described beam."""

import argparse
from typing import TYPE_CHECKING, get_args

import sixlane as sl
from sixlane._beams._shapes import Shape
from sixlane._lattice._model import Model

from . import _options, _outputs

if TYPE_CHECKING:
    from sixlane._optics._twiss import Method

_BEAM_ONLY = ("count", "nemitt", "sigma_zeta", "sigma_delta", "beam_option")


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name, float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    group = parser.add_argument_group("particles")
    kind = group.add_mutually_exclusive_group(required=True)
    kind.add_argument(
        "--particles",
        type=_outputs.input_of(_outputs.PARTICLES),
        metavar="IN.csv",
        help="the particles, under a header that names any of their fields; or .npy, .npz, .h5",
    )
    kind.add_argument("--beam", choices=get_args(Shape), help="a beam that is matched to the ring")
    group.add_argument("--count", type=_options.count_from(0), metavar="N", help="its particles")
    group.add_argument(
        "--nemitt",
        type=float,
        nargs=2,
        metavar=("EX", "EY"),
        help="its normalised emittances, in m",
    )
    group.add_argument(
        "--sigma-zeta", type=float, metavar="M", help="its rms length; alone, it fits the RF bucket"
    )
    group.add_argument(
        "--sigma-delta", type=float, metavar="D", help="its rms momentum spread; likewise"
    )
    group.add_argument(
        "--beam-option",
        type=_setting,
        action="append",
        metavar="NAME=VALUE",
        help="any other option of a source, such as x_min=5; with betx or bety, it is not matched",
    )


def default_model(arguments: argparse.Namespace) -> Model:
    """Return what a lattice with no model of its own needs for the beam."""
    return Model(rf=bool(arguments.sigma_zeta) != bool(arguments.sigma_delta) or None)


def describe_source(arguments: argparse.Namespace, line: "sl.Elements") -> "sl.Source | None":
    """Return the source that the options describe, or None if they name a file."""
    if arguments.beam is None:
        for name in _BEAM_ONLY:
            if getattr(arguments, name) is not None:
                raise sl.ArgumentError(f"--{name.replace('_', '-')} goes with --beam")
        return None
    if missing := [f"--{name}" for name in ("count", "nemitt") if getattr(arguments, name) is None]:
        raise sl.ArgumentError(f"--beam needs {' and '.join(missing)}")
    options = {
        "seed": arguments.seed,
        "nemitt_x": arguments.nemitt[0],
        "nemitt_y": arguments.nemitt[1],
        "sigma_zeta": arguments.sigma_zeta or 0.0,
        "sigma_delta": arguments.sigma_delta or 0.0,
        **dict(arguments.beam_option or ()),
    }
    if "betx" in options or "bety" in options:
        source = sl.Source(arguments.beam, line.reference)
    else:
        place = options.pop("at_element", 0.0)
        if not (place.is_integer() and 0 <= place <= len(line)):
            raise sl.ArgumentError(
                f"at_element is {place:g}, but must be a whole number from 0 to {len(line)}"
            )
        # These two sizes decide whether the beam is matched to the RF bucket.
        sizes = {name: options[name] for name in ("sigma_zeta", "sigma_delta")}
        is_bunch = sizes["sigma_zeta"] and not sizes["sigma_delta"]
        method: Method | None = "4d" if arguments.freeze_longitudinal and not is_bunch else None
        source = sl.Source(arguments.beam, line, at=int(place), method=method, **sizes)
    for name, value in options.items():
        source[name] = value
    return source
