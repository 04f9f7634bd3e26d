"""Takes the kick on the orbit off wires and beam-beam lenses, as MAD-X does without bborbit."""

import cmath
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import NoSolutionError
from ..._lattice._elements import Elements
from ..._particles._particles import Particles
from ..._tracking._job import TrackJob
from .._common._document import Description
from ._deferred import Deferred, Number
from ._knobs import Knobs
from ._line import Line

_STRENGTHS = {
    "Wire": ("current",),
    "BeamBeamBiGaussian2D": ("other_beam_q0", "other_beam_num_particles"),
}
LENSES = tuple(_STRENGTHS)
_OFFSETS = ("shift_x", "shift_y", "rot_x_rad", "rot_y_rad")
_WITHOUT_KICK_ON_AXIS = re.compile(r"k[123]s?|ksi?|k[ns]l\[[1-9]\d*\]|edge_\w+|rot_s_rad")
_NO_ORBIT = 1e-13  # Bends leave this much by rounding, in metres.

Builder = Callable[[Mapping[str, Description], Sequence[str]], Elements]


def _orbit(line: Elements) -> NDArray[np.float64]:
    """Return x and y at each entrance: on the closed orbit, or if there is none, from the axis."""
    try:
        twiss = line.twiss("4d")
        return np.transpose([twiss.x, twiss.y])
    except NoSolutionError:
        trace = TrackJob(line, Particles(line.reference, 1), "cpu").trace(0)
        return np.hstack([trace["x"], trace["y"]])


def _kick(lens: Description, x: float, y: float, build: Builder) -> complex:
    """Return px + i py of a lens's kick, in the lens's own frame."""
    line = build({"lens": lens}, ["lens"])
    probe = Particles(line.reference, x=x, y=y)
    TrackJob(line, probe, "cpu").track(progress=False)
    return complex(probe.px[0], probe.py[0]) * cmath.rect(1, -lens.get("rot_s_rad_no_frame", 0.0))


def _strength(line: Line, name: str) -> Number:
    """Return what the kick of a lens is proportional to."""
    lens: Description = {**line.elements[name], **line.deferred[name]}
    strength: Number = math.prod(lens.get(key, 0.0) for key in _STRENGTHS[lens["__class__"]])
    return strength


def _subtract(line: Line, name: str, x: float, y: float, build: Builder) -> None:
    lens, strength = line.elements[name], _strength(line, name)
    kick = _kick(lens, x, y, build)
    line.elements[name] = lens | {"post_subtract_px": kick.real, "post_subtract_py": kick.imag}
    if isinstance(strength, Deferred):
        unit = _kick(lens | dict.fromkeys(_STRENGTHS[lens["__class__"]], 1.0), x, y, build)
        kicks = {"post_subtract_px": strength * unit.real, "post_subtract_py": strength * unit.imag}
        line.deferred[name] |= {key: k for key, k in kicks.items() if isinstance(k, Deferred)}


def _bearing_on_kicks(line: Line, *, is_on_axis: bool) -> Iterator[tuple[str, str]]:
    """Yield the expressions, but for the lenses' strengths, that the kicks may depend on."""
    for name, deferred in line.deferred.items():
        element = line.elements[name]
        kind, own = element["__class__"], _STRENGTHS.get(element["__class__"], ())
        if kind.startswith(("Limit", "Cavity")):
            continue
        is_centred = is_on_axis and not own and not any(map(element.get, _OFFSETS))
        for key, number in deferred.items():
            if key not in own and not (is_centred and _WITHOUT_KICK_ON_AXIS.fullmatch(key)):
                yield number.text, f"the lenses' kicks on the orbit, through {key} of {name}"


def subtract_orbit_kicks(line: Line, knobs: Knobs, build: Builder) -> None:
    """Make the lenses, each of which has one place, leave the orbit alone.

    What a lens subtracts follows its strength. No knob may move the orbit while a lens is on.
    """
    lenses = {
        place: name
        for place, name in enumerate(line.names)
        if line.elements[name]["__class__"] in LENSES
    }
    if not lenses:
        return
    left_out = (*LENSES, "Limit")
    bare = {
        name: {"__class__": "Marker"} if each["__class__"].startswith(left_out) else each
        for name, each in line.elements.items()
    }
    orbit = _orbit(build(bare, line.names))
    bearing = _bearing_on_kicks(line, is_on_axis=bool(np.abs(orbit).max() < _NO_ORBIT))
    knobs.fix_while_on(
        [_strength(line, name) for name in lenses.values()],
        {text: f"{subject} (MAD-X's option bborbit keeps them)" for text, subject in bearing},
    )
    for place, name in lenses.items():
        x, y = orbit[place].tolist()
        _subtract(line, name, x, y, build)
