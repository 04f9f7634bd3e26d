"""Tables of a value against time, and the turns on which the reference meets those times."""

import re
from typing import NamedTuple

import numpy as np

from ..._particles._reference import SPEED_OF_LIGHT
from .._common._document import Description
from ._momentum_ramp import Ramp, Reals
from ._sdds import Page
from ._settings import Settings

COLUMNS = ("t", "value")
_FILE_AND_COLUMNS = re.compile(r"([^=]+)=([^+]+)\+(.+)")
_MOST_TURNS = 4_000_000
_KNOTS = 4096  # Between these, a ramp's changes of speed are taken for linear in the turn.
_MOST_ITERATIONS = 60


class Waveform(NamedTuple):
    """A value that is linear between some times, in seconds."""

    times: Reals
    values: Reals

    def at(self, times: Reals | float) -> Reals:
        """Return the values, which are constant beyond the table."""
        return np.asarray(np.interp(times, self.times, self.values))


def read_waveform(settings: Settings, name: str) -> Waveform:
    """Return the waveform that a parameter names as FILE=TIME+VALUE."""
    if not (words := _FILE_AND_COLUMNS.fullmatch(settings.text(name))):
        raise settings.error(f'{name} must name an SDDS file and two columns, as "FILE=t+value"')
    (page,) = settings.pages(name, 1, file=words[1])
    times, values = page.column(words[2]), page.column(words[3])
    is_finite = len(times) > 1 and np.isfinite([times, values]).all()
    if not (is_finite and times[-1] > times[0] and (np.diff(times) >= 0).all()):
        raise settings.error(f"{page.path} needs finite values at two or more rising times")
    columns = dict(zip(COLUMNS, (times, values), strict=True))
    settings.tables[name] = [Page(page.path, {}, columns, {})]
    return Waveform(times, values)


def read_ramp(settings: Settings, position: float, length: float) -> Ramp:
    """Follow the reference through the waveform of a RAMPP, in a line of this length."""
    first, waveform = settings.reference(), read_waveform(settings, "WAVEFORM")
    if waveform.values.min() <= 0 or length <= 0:
        raise settings.error("it needs a positive waveform, and a line with a length")
    start = position / (first.beta0 * SPEED_OF_LIGHT)
    count = max(int((waveform.times[-1] - start) * SPEED_OF_LIGHT / length), 0) + 4
    if count > _MOST_TURNS:
        raise settings.error(f"its ramp may last at most {_MOST_TURNS:,} turns")
    # Each turn's time depends only on earlier ones, so the iteration converges quickly.
    times = np.arange(count) * length / SPEED_OF_LIGHT
    for _ in range(_MOST_ITERATIONS):
        momenta = first.p0c * waveform.at(start + times)
        slowness = np.sqrt(1 + (first.mass0 / momenta) ** 2) / SPEED_OF_LIGHT
        before, times = times, length * (np.cumsum(slowness) - slowness)
        if np.array_equal(before, times):
            break
    corners = np.searchsorted(start + times, waveform.times)
    even = np.linspace(0, corners[-1], _KNOTS).astype(int)
    turns = np.unique(np.r_[0, 1, even, corners - 1, corners, corners + 1].clip(0, count - 1))
    return Ramp(position, turns.astype(float), times[turns], momenta[turns], slowness[turns])


def on_turns(settings: Settings, waveform: Waveform, start: float) -> tuple[Reals, Reals]:
    """Return a table against the turn, for an element that first reads the waveform at `start`."""
    here = settings.surroundings
    period = settings.period()
    times = np.r_[0.0, waveform.times[waveform.times > start] - start]
    values = np.r_[waveform.at(start), waveform.values[waveform.times > start]]
    if here.ramp is None:
        return times / period if period else times, values
    known = here.ramp.arrivals(here.position, settings.reference())
    beyond = np.maximum(times - known[-1], 0) / (here.length * here.ramp.slowness[-1])
    turns = np.r_[np.interp(times, known, here.ramp.turns) + beyond, here.ramp.turns]
    order = np.argsort(turns, kind="stable")
    return turns[order], np.r_[values, waveform.at(start + known)][order]


def drive(attribute: str, mode: str, turns: Reals, values: Reals) -> Description:
    """Return a Drive by a table."""
    table = {"turns": turns.tolist(), "values": values.tolist()}
    return {"__class__": "Drive", "attribute": attribute, "mode": mode} | table
