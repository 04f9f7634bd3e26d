"""The flags and the summary of intrabeam scattering."""

import argparse
import math
from typing import TYPE_CHECKING

from . import _options
from ._printing import print_columns

if TYPE_CHECKING:
    import sixlane as sl

_KEYWORDS = ("population", "sigma_zeta", "coasting", "steady_state", "coulomb_log", "coupled_share")


def add_refinements(group: "argparse._ArgumentGroup") -> None:
    """Add the flags that the optics and the lifetime share."""
    group.add_argument(
        "--coulomb-log",
        type=_options.non_negative,
        metavar="L",
        help="the Coulomb logarithm of the scattering (default: the beam's, as in MAD-X)",
    )
    group.add_argument(
        "--coupled-share",
        type=_options.non_negative,
        metavar="R",
        help="the part of the vertical emittance that grows with the horizontal (default: 0)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `twiss`."""
    group = parser.add_argument_group(
        "intrabeam scattering", "A size that is left out is the equilibrium of an electron ring."
    )
    group.add_argument(
        "--population",
        type=_options.non_negative,
        metavar="N",
        help="particles in a bunch; it adds the growth rates",
    )
    group.add_argument(
        "--sigma-zeta",
        type=_options.non_negative,
        metavar="M",
        help="the rms bunch length; the RF gives it or --sigma-delta from the other",
    )
    group.add_argument("--coasting", action="store_true", help="the population fills the ring")
    group.add_argument(
        "--steady-state",
        action="store_true",
        help="find the beam in which scattering and radiation balance",
    )
    add_refinements(group)


def keywords(arguments: argparse.Namespace) -> dict[str, float | None]:
    """Return the keywords of `twiss` that those flags give."""
    return {name: getattr(arguments, name) for name in _KEYWORDS}


def print_summary(twiss: "sl.Twiss", arguments: argparse.Namespace) -> None:
    """Print the rates, and the beam that they are for."""
    rates = [twiss[f"ibs_amplitude_rate_{mode}"] for mode in ("x", "y", "zeta")]
    rows = {
        "Amplitude growth rate [1/s]": rates,
        "Amplitude growth time [s]": [1 / rate if rate else math.inf for rate in rates],
        "Geometric emittance [m]": [twiss.ibs_gemitt_x, twiss.ibs_gemitt_y, None],
        "Momentum spread": [None, None, twiss.ibs_sigma_delta],
        "Bunch length [m]": [None, None, twiss.get("ibs_sigma_zeta")],
        "Coulomb logarithm": [twiss.ibs_coulomb_log, None, None],
    }
    title = "Intrabeam scattering" + (", steady state" if arguments.steady_state else "")
    print()
    print_columns(
        [
            (title, " x", " y", " longitudinal"),
            *(
                (label, *("" if value is None else f"{value: .5g}" for value in values))
                for label, values in rows.items()
                if any(value is not None for value in values)
            ),
        ]
    )
    print("Emittances grow at twice the rates of the amplitudes.")
