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
_COORDINATES = ("x", "px", "y", "py", "zeta", "delta")


def _track(settings: Settings, parts: Parts, start: NDArray[np.float64]) -> NDArray[np.float64]:
    elements = {settings.definition.name + suffix: part for suffix, part in parts.items()}
    origin = str(settings.definition.place)
    line = build_line(origin, describe_reference(_REFERENCE), elements, list(elements))
    probe = Particles(_REFERENCE, **dict(zip(_COORDINATES, start, strict=True)))
    try:
        TrackJob(line, probe, device="cpu").track(1, progress=False)
    except Error as error:
        raise type(error)(f"{origin}: {error}") from None
    if (probe.state <= 0).any():
        raise settings.error("the reference particle is lost in it")
    return np.array([probe.read(name) for name in _COORDINATES])


def orbit_behind(settings: Settings, parts: Parts) -> NDArray[np.float64]:
    """Return x, px, y, py and zeta of the particle that enters on the axis."""
    return _track(settings, parts, np.zeros((6, 1)))[:5, 0]


def slopes_behind(
    settings: Settings, parts: Parts, start: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Track columns of elegant's coordinates: x, its slope, y, its slope, the path and delta."""
    change = {"__class__": "SlopeCoordinates"}
    whole = {":to_momenta": change | {"is_exit": True}} | parts | {":to_slopes": change}
    signs = np.array([[1], [1], [1], [1], [-1], [1]])
    return np.asarray(signs * _track(settings, whole, signs * start))


def correction(orbit: NDArray[np.float64]) -> dict[str, object]:
    """Return the map that takes this orbit off."""
    x, px, y, py, zeta = orbit.tolist()
    if not orbit[:4].any():  # Unlike a map, this lets the line be reversed.
        return {"__class__": "TimeDelay", "shift_zeta": zeta}
    return {"__class__": "SlopeTaylorMap", "C": [-x, -px, -y, -py, zeta, 0.0]}
