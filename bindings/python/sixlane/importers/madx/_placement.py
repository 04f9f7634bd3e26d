"""Gives a node's elements its tilt and its misalignment, and adds its apertures."""

from .._common._document import Description
from ._alignment import Misalignment
from ._aperture_files import ApertureFiles
from ._apertures import convert_aperture
from ._deferred import can_be_set
from ._elements import convert_element
from ._node import Node
from ._parts import Machine, Part

# Moving a change of frame as a rigid body changes nothing.
_UNMOVED = ("Drift", "Marker", "Drive", "Rotation", "Translation")
_MAGNETS = ("Bend", "Quadrupole", "Sextupole", "Octupole", "Multipole", "UniformSolenoid")


def _placed(part: Part, tilt: float, misalignment: Misalignment) -> dict[str, Description]:
    body = part.description
    if body["__class__"] in _UNMOVED:
        return {part.suffix: body}
    body = body | {"rot_s_rad": body.get("rot_s_rad", 0.0) + tilt}
    if not (any(misalignment) and can_be_set(body.get("hxl"))):
        return {part.suffix: misalignment.attributes() | body}
    # A Multipole's own attributes would turn the design orbit along with its field.
    back = misalignment.undone_after_thin_bend(body["hxl"], body["rot_s_rad"])
    suffixes = (":shift", ":turn", "", ":shift_back", ":turn_back")
    return dict(zip(suffixes, (*misalignment.frames(), body, *back.frames()), strict=True))


def convert_node(node: Node, machine: Machine, files: ApertureFiles) -> dict[str, Description]:
    """Return the elements that stand for a node, in order, by what their names add to its own."""
    tilt = node.get("tilt")
    angle = node["angle"] if node.type in ("sbend", "rbend") else 0.0

    def misalignment_at(fraction: float) -> Misalignment:
        return node.misalignment.further_along(fraction * node.length, fraction * angle, tilt)

    aperture = convert_aperture(node, files)
    elements = {":aperture": aperture.placed(node.misalignment)} if aperture else {}
    for part in convert_element(node, machine):
        elements |= _placed(part, tilt, misalignment_at(part.start))
    if aperture and node.length:
        elements[":exit_aperture"] = aperture.placed(misalignment_at(1.0))
        if elements[""]["__class__"] in _MAGNETS:
            elements[""] = elements[""] | {"aperture_along": True}
    return elements
