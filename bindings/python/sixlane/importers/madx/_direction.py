"""What a beam with bv = -1 makes of each type of element.

MAD-X takes such a beam through the sequence in its usual order, with the magnetic fields and the
RF's time reversed. Tilts, misalignments, apertures and the types not named here stay as they are.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ._deferred import is_zero
from ._expansion import Place

_FIELDS = "k0 k0s k1 k1s k2 k2s k3 k3s knl ksl"
_NEGATED = {
    **dict.fromkeys(("sbend", "rbend", "multipole"), f"angle {_FIELDS}"),
    **dict.fromkeys(("quadrupole", "sextupole", "octupole"), _FIELDS),
    **dict.fromkeys(("hkicker", "vkicker", "kicker", "tkicker"), "kick hkick vkick chkick cvkick"),
    **dict.fromkeys(("xrotation", "yrotation"), "angle"),
    "solenoid": f"ks ksi {_FIELDS}",
    "dipedge": "h e1",
    "rfcavity": "lag lagtap",
    "crabcavity": "lag lagf",
    "rfmultipole": "lag pnl psl",
}


def _negated(value: Any) -> Any:
    return [-each for each in value] if isinstance(value, list) else -value


def reversed_values(kind: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the attributes with which a beam with bv = 1 would be tracked alike."""
    names = _NEGATED.get(kind, "").split()
    turned = {name: _negated(value) if name in names else value for name, value in values.items()}
    # TWISS keeps the faces' focusing as it is written, unless k0 gives the field a sign of its own.
    if kind in ("sbend", "rbend"):
        sign = 1.0 - 2.0 * is_zero(values["k0"])
        turned |= {face: sign * values[face] for face in ("e1", "e2")}
    if kind == "rfcavity":
        turned["lag"] += 0.5  # The voltage changes its sign too.
    return turned


def is_reversed(places: Iterable[Place], beam: Any) -> bool:
    """Return whether USE found bv = -1. A later BEAM changes no node, so a bend decides."""
    for raw, _, turn in places:
        if turn and raw.base_type == "multipole":  # SURVEY gives the size of its angle, times bv.
            return bool(turn < 0)
        if turn and raw.base_type in ("sbend", "rbend"):
            return bool(turn * raw.data["angle"].value < 0)
    return beam is not None and beam.bv < 0
