"""What the converters of all of MAD-X's types are given, and what they return."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..._particles._reference import Reference
from .._common._document import Description
from ._node import Node

MEGA = 1e6
EXACT_DRIFTS = {"model": "drift-kick-drift-exact"}


@dataclass(frozen=True)
class Machine:
    """What an element's map takes from outside it.

    Attributes:
        reference: The reference particle, if there is one.
        thin_focusing: Whether a thin dipole focuses, as MAD-X's option thin_foc says.
        radiates: Whether the beam radiates.
        length: That of the sequence, to which harmonic numbers refer.
        share: The line's length over that of the sequence.
        particles: The number in a bunch.
        ultra_relativistic: Whether beam-beam lenses take both beams to move as fast as light.
        lenses_follow_beam: Whether TRACK takes the sizes of beam-beam lenses from its particles.
    """

    reference: Reference | None
    thin_focusing: bool
    radiates: bool
    length: float
    share: float
    particles: float
    ultra_relativistic: bool
    lenses_follow_beam: bool

    @property
    def charge(self) -> float:
        """The charge of the reference particle, as a divisor."""
        return (self.reference.q0 if self.reference else 1.0) or 1.0

    def beta0(self, node: Node, what: str) -> float:
        """Return the reference's speed over that of light, or refuse `what`, which needs it."""
        if self.reference is None:
            node.refuse(f"{what}, without a beam (give one, or --p0c)")
        return self.reference.beta0 if self.reference else 1.0


class Part(NamedTuple):
    """One of the elements that stand for a node.

    Attributes:
        description: The element, without the node's tilt and misalignment.
        suffix: What its name adds to that of the node.
        start: The fraction of the node's length that lies before it.
    """

    description: Description
    suffix: str = ""
    start: float = 0.0


Converter = Callable[[Node, Machine], list[Part]]


def _drift(length: float) -> Description:
    return {"__class__": "Drift", "length": length, "model": "exact"}


def free_space(node: Node, _machine: Machine) -> list[Part]:
    """Return a drift of the node's length, or a marker."""
    node.ignore("tilt", "field_errors")
    return [Part(_drift(node.length) if node.length else {"__class__": "Marker"})]


def centred(node: Node, kicks: list[Part]) -> list[Part]:
    """Put thin parts in the middle of the node's length."""
    if not node.length:
        return kicks
    half = _drift(node.length / 2)
    middle = [kick._replace(start=0.5) for kick in kicks]
    return [Part(half, ":entry_drift"), *middle, Part(half, ":exit_drift", 0.5)]


def drive(suffix: str, attribute: str, **signal: object) -> Part:
    """Return a Drive of the part that has the node's own name."""
    return Part({"__class__": "Drive", "attribute": attribute, **signal}, suffix)
