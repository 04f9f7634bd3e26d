"""Tracks the reference particle through described elements, for what elegant finds that way."""

import numpy as np
from numpy.typing import NDArray

from ..._base._errors import Error
from ..._particles._particles import Particles
from ..._particles._reference import Reference
from ..._tracking._job import TrackJob
from .._common._document import build_line, describe_reference
from ._settings import Parts, Settings

_REFERENCE = Reference(p0c=1e15)  # Any will do, since the strengths are normalised.


def orbit_behind(settings: Settings, parts: Parts) -> NDArray[np.float64]:
    """Return x, px, y, py and zeta of the particle that enters on the axis."""
    elements = {settings.definition.name + suffix: part for suffix, part in parts.items()}
    origin = str(settings.definition.place)
    line = build_line(origin, describe_reference(_REFERENCE), elements, list(elements))
    probe = Particles(_REFERENCE)
    try:
        TrackJob(line, probe, device="cpu").track(1, progress=False)
    except Error as error:
        raise type(error)(f"{origin}: {error}") from None
    if probe.state[0] <= 0:
        raise settings.error("the reference particle is lost in it")
    return np.array([probe.read(name)[0] for name in ("x", "px", "y", "py", "zeta")])


def correction(orbit: NDArray[np.float64]) -> dict[str, object]:
    """Return the map that takes this orbit off."""
    x, px, y, py, zeta = orbit.tolist()
    return {"__class__": "SlopeTaylorMap", "C": [-x, -px, -y, -py, zeta, 0.0]}
