"""Draws driving terms along a ring."""

import re
from typing import TYPE_CHECKING

import numpy as np

from .._base._errors import ArgumentError
from .._base._optional import require
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure
else:
    Figure = require("matplotlib.figure", "plot", "a plot").Figure

_TERM = re.compile(r"([fh])([0-9]{4,6})(?:_re|_im|_abs)?")
_DENSE = 2000  # A curve of more points is drawn more finely.


def _panels(terms: Table) -> dict[tuple[str, int, int], list[str]]:
    """Group the terms that have one unit: by family, degree in the amplitudes and in delta."""
    panels: dict[tuple[str, int, int], list[str]] = {}
    for name in terms:
        if match := _TERM.fullmatch(name):
            powers = [int(digit) for digit in match[2]]
            delta = powers.pop() if len(powers) % 2 else 0
            panels.setdefault((match[1], sum(powers), delta), []).append(name)
    return panels


def _label(family: str, degree: int, delta: int) -> str:
    power = f"{2 - degree}/2" if degree % 2 else f"{1 - degree // 2}"
    unit = "" if power == "0" else f" [m$^{{{power}}}$]"
    return f"{'Chromatic' if delta else 'Geometric'} ${family}${unit}"


def draw(terms: Table, title: str) -> Figure:
    """Return a figure that belongs to no window: save it with `savefig`."""
    groups = _panels(terms)
    if not groups:
        raise ArgumentError("the table has no driving term to draw")
    figure = Figure(figsize=(10, 2.4 * len(groups) + 1), layout="constrained")
    panels = figure.subplots(len(groups), sharex=True, squeeze=False)[:, 0]
    width = 1 if len(terms.s) < _DENSE else 0.6
    for panel, (group, names) in zip(panels, groups.items(), strict=True):
        for name in names:
            is_complex = np.iscomplexobj(terms[name])
            values = abs(terms[name]) if is_complex else terms[name]
            panel.plot(terms.s, values, label=f"|{name}|" if is_complex else name, linewidth=width)
        if not any(name.endswith(("_re", "_im")) for name in names):
            panel.set_ylim(bottom=0)
        panel.set_ylabel(_label(*group))
        panel.margins(x=0)
        panel.grid(alpha=0.3)
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    panels[-1].set_xlabel("s [m]")
    figure.align_ylabels(panels)
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
