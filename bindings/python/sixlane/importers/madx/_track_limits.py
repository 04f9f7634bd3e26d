"""The elements that MAD-X's TRACK stops at, or tracks otherwise than its TWISS."""

from ._node import Node
from ._rf import has_ramp

_ONLY_THIN = (
    "sextupole",
    "octupole",
    "elseparator",
    "collimator",
    "wire",
    "twcavity",
    "crabcavity",
)
_BLIND_TO_BV = ("sbend", "rbend", "quadrupole", "dipedge")


def _is_odd_crab_cavity(node: Node) -> bool:
    """TRACK leaves it off without a ramp, has lagf for its phase, and gets bv = -1 wrong."""
    has_phase = node["rph1"] or node["rph2"] or node["lagf"] or not node["lag"]
    return node.is_reversed or not (has_ramp(node) and has_phase)


def is_beyond_track(node: Node) -> bool:
    """Return whether TWISS is the better witness for a line with this node."""
    if node.length and node.type in _ONLY_THIN:
        return True
    if node.type == "matrix":
        return any(each.value for key, each in node.raw.data.items() if key.startswith("tm"))
    if node.type == "crabcavity":
        return bool(node["volt"]) and _is_odd_crab_cavity(node)
    if node.type == "multipole":
        return bool(node["ktap"])
    if node.is_reversed and node.type == "rfcavity":
        return bool(node["volt"] and (node["lag"] + node["lagtap"]) % 0.5)
    is_curved = node.type in ("sbend", "rbend") and (node["h1"] or node["h2"])
    return bool(is_curved) or (node.is_reversed and node.type in _BLIND_TO_BV)
