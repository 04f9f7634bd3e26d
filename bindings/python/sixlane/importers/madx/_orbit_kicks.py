"""Takes the kick on the orbit off wires and beam-beam lenses, as MAD-X does without bborbit."""

import cmath
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import NoSolutionError
from ..._lattice._elements import Elements
from ..._particles._particles import Particles
from ..._tracking._job import TrackJob
from .._common._document import Description

LENSES = ("Wire", "BeamBeamBiGaussian2D")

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


def without_orbit_kicks(
    elements: Mapping[str, Description], names: Sequence[str], build: Builder
) -> dict[str, Description]:
    """Return the lenses, each of which has one place, such that they leave the orbit alone."""
    places = [index for index, name in enumerate(names) if elements[name]["__class__"] in LENSES]
    if not places:
        return {}
    left_out = (*LENSES, "Limit")
    bare = {
        name: {"__class__": "Marker"} if each["__class__"].startswith(left_out) else each
        for name, each in elements.items()
    }
    orbit = _orbit(build(bare, names))
    lenses = {}
    for place in places:
        lens = elements[names[place]]
        x, y = orbit[place].tolist()
        kick = _kick(lens, x, y, build)
        lenses[names[place]] = lens | {"post_subtract_px": kick.real, "post_subtract_py": kick.imag}
    return lenses
