"""Polygons that stand for apertures, as arrays of complex vertices x + iy."""

import numpy as np
from numpy.typing import NDArray

Outline = NDArray[np.complex128]

# A chord then lies within 3e-7 of the radius from its arc.
_ARC = np.exp(0.5j * np.pi * np.linspace(0, 1, 1025))
_NEAREST = 1e-9  # In metres. A side that passes nearer to the origin goes through it.


def _cross(a: Outline, b: Outline) -> NDArray[np.float64]:
    return (a.conj() * b).imag


def arc(a: float, b: float) -> Outline:
    """Return the first quadrant of an ellipse with these semi-axes."""
    return np.asarray(a * _ARC.real + 1j * b * _ARC.imag)


def _distinct(outline: Outline) -> Outline:
    return np.asarray(outline[outline != np.roll(outline, 1)])


def mirrored(quadrant: Outline) -> Outline:
    """Return the whole of a symmetric outline, given its first quadrant from x to y."""
    half = np.concatenate([quadrant, -quadrant[::-1].conj()])
    return _distinct(np.concatenate([half, -half]))


def clipped(outline: Outline, normal: complex, offset: float) -> Outline:
    """Return the part of a convex outline whose projection on `normal` is at most `offset`."""
    excess = (outline * normal.conjugate()).real - offset
    following, next_excess = np.roll(outline, -1), np.roll(excess, -1)
    crosses = excess * next_excess < 0
    part = np.divide(excess, excess - next_excess, out=np.zeros_like(excess), where=crosses)
    candidates = np.stack([outline, outline + part * (following - outline)], axis=1)
    return np.asarray(candidates[np.stack([excess <= 0, crosses], axis=1)])


def contains(outline: Outline, points: Outline) -> bool:
    """Return whether an outline winds round each of the points."""
    seen = outline - points[:, None]
    angles = np.angle(np.roll(seen, -1, axis=1) * seen.conj())
    return bool((np.abs(angles.sum(axis=1)) > np.pi).all())


def is_star(outline: Outline) -> bool:
    """Return whether every ray from the origin crosses the outline once."""
    outline = _distinct(outline)
    following = np.roll(outline, -1)
    if (np.abs(_cross(outline, following)) < _NEAREST * np.abs(following - outline)).any():
        return False
    angles = np.angle(following * outline.conj())
    return bool(((angles > 0).all() or (angles < 0).all()) and abs(angles.sum()) < 3 * np.pi)


def _inverse_radii(outline: Outline, directions: Outline) -> NDArray[np.float64]:
    outline = _distinct(outline)
    outline = outline[np.argsort(np.angle(outline))]
    index = np.searchsorted(np.angle(outline), np.angle(directions))
    before, after = outline[index - 1], outline[index % outline.size]
    return _cross(directions, after - before) / _cross(before, after)


def union(first: Outline, second: Outline) -> Outline:
    """Return the outline of the union of two star-shaped polygons."""
    rays = np.exp(1j * np.unique(np.angle(np.concatenate([first, second]))))
    one, other = _inverse_radii(first, rays), _inverse_radii(second, rays)
    # Between two rays both outlines are straight, so each inverse radius is linear there.
    gap, next_gap = one - other, np.roll(one - other, -1)
    crosses = gap * next_gap < 0
    part = np.divide(gap, gap - next_gap, out=np.zeros_like(gap), where=crosses)
    crossing = (rays + part * (np.roll(rays, -1) - rays)) / (one + part * (np.roll(one, -1) - one))
    candidates = np.stack([rays / np.minimum(one, other), crossing], axis=1)
    return np.asarray(candidates[np.stack([np.ones_like(crosses), crosses], axis=1)])
