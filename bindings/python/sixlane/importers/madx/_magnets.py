"""MAD-X's magnets."""

import itertools
import math
from collections.abc import Iterable

from .._common._document import Description
from ._deferred import (
    Number,
    call,
    can_be_set,
    first_set,
    hypot,
    is_below,
    is_nonzero,
    is_zero,
    quotient,
    sign,
)
from ._node import Node
from ._parts import EXACT_DRIFTS, Converter, Machine, Part, drive, free_space

# MAD-X names no steps for a thick magnet, so the library chooses them.
_CONVERGED = {"discretisation": "converged"}


def _sum(*terms: Iterable[Number]) -> list[Number]:
    """Add lists of strengths, and trim the zeros at the end."""
    total = [sum(each, 0.0) for each in itertools.zip_longest(*terms, fillvalue=0.0)]
    while total and not can_be_set(total[-1]):
        total.pop()
    return total


def _strengths(node: Node, knl: Iterable[Number] = (), ksl: Iterable[Number] = ()) -> Description:
    """Return these integrated strengths, with the node's errors."""
    normal, skew = node.field_errors()
    return {"knl": _sum(knl, normal), "ksl": _sum(ksl, skew)}


def _further_strengths(
    node: Node, normal: Iterable[Number] = (), skew: Iterable[Number] = ()
) -> Description:
    """Return a thick magnet's knl, ksl and errors, with these strengths for each metre."""
    knl, ksl = ([node.length * each for each in strengths] for strengths in (normal, skew))
    return _strengths(node, _sum(knl, node["knl"]), _sum(ksl, node["ksl"]))


def _fields(strengths: Description) -> list[tuple[Number, Number]]:
    """Return the normal and the skew strength of each order."""
    return list(itertools.zip_longest(strengths["knl"], strengths["ksl"], fillvalue=0.0))


def _rolled(fields: list[tuple[Number, Number]], roll: Number) -> Description:
    """Return a roll, and the strengths with which a magnet so rolled has these fields."""
    knl, ksl = [], []
    for order, (normal, skew) in enumerate(fields, start=1):
        cos, sin = call("cos", order * roll), call("sin", order * roll)
        knl.append(normal * cos - skew * sin)
        ksl.append(normal * sin + skew * cos)
    return {"rot_s_rad": roll, "knl": _sum(knl), "ksl": _sum(ksl)}


def _tapering(node: Node, *, as_taper: bool) -> tuple[Number, Description]:
    """Return ktap, as a factor on the strengths or as the element's own taper.

    The second suits a beam that radiates, since tapering the line again then replaces it.
    """
    return (1.0, {"delta_taper": node["ktap"]}) if as_taper else (1.0 + node["ktap"], {})


def _thin(strengths: Description, suffix: str) -> list[Part]:
    is_set = strengths["knl"] or strengths["ksl"]
    return [Part({"__class__": "Multipole", **strengths}, suffix)] if is_set else []


def static_errors(node: Node) -> list[Part]:
    """Return the field errors of a thin element that has no place for them."""
    return _thin(_strengths(node), ":multipoles")


def _without_length(node: Node, machine: Machine) -> list[Part]:
    """MAD-X gives no map to a thick magnet of no length, so only knl and ksl are left."""
    strengths = {"knl": _sum(node["knl"]), "ksl": _sum(node["ksl"])}
    node.ignore_all()
    return _thin(strengths, "") or free_space(node, machine)


def _curved_face(field: Number, face: Number, curvature: Number, side: str) -> list[Part]:
    """A face takes the length curvature x^2 / (2 cos^3 face) off the field (Brown, SLAC-75)."""
    k2l = -field * curvature / call("cos", face) ** 3
    sextupole = {"__class__": "Multipole", "knl": [0.0, 0.0, k2l]}
    return [Part(sextupole, f":{side}_face", float(side == "exit"))] if can_be_set(k2l) else []


def _bend(node: Node, machine: Machine) -> list[Part]:
    length, angle = node.length, node["angle"]
    if length == 0:
        if angle:
            node.refuse(f"{node.type} of no length")
        return _without_length(node, machine)
    # ktap leaves a bend's gradient alone, which the element's own taper would not.
    has_gradient = can_be_set([node["k1"], node["k2"]])
    scale, taper = _tapering(node, as_taper=machine.radiates and not has_gradient)
    k0 = scale * first_set(node["k0"], angle / length)
    bend = {"__class__": "Bend", "length": length, "angle": angle, **_CONVERGED, **taper}
    bend |= {"k1": node["k1"], "k2": node["k2"]}
    skew = [node[f"k{order}s"] for order in range(4)]
    bend |= _further_strengths(node, [0.0, 0.0, 0.0, node["k3"]], skew)
    if can_be_set([node["k0"], scale - 1]):
        bend["k0"] = k0
    wedge = angle / 2 if node.type == "rbend" else 0.0
    fint, fintx = node["fint"], node["fintx"]
    fintx = is_below(fintx, 0.0) * fint + (1.0 - is_below(fintx, 0.0)) * fintx
    faces = {}
    for side, face, curvature, integral, killed in (
        ("entry", node["e1"], node["h1"], fint, node["kill_ent_fringe"]),
        ("exit", node["e2"], node["h2"], fintx, node["kill_exi_fringe"]),
    ):
        bend |= {
            f"edge_{side}_model": "suppressed" if killed else "full",
            f"edge_{side}_angle": face + wedge,
            f"edge_{side}_fint": integral,
            f"edge_{side}_hgap": node["hgap"],
        }
        faces[side] = [] if killed else _curved_face(k0, face + wedge, curvature, side)
    return [*faces["entry"], Part(bend), *faces["exit"]]


def _dipole_edge(node: Node, _machine: Machine) -> list[Part]:
    node.ignore("field_errors")
    faces = {attribute: node[attribute] for attribute in ("e1", "hgap", "fint")}
    edge = Part({"__class__": "DipoleEdge", "k": node["h"], **faces})
    # The linear map is the same at both ends.
    side = "entry" if node["entrance"] else "exit"
    return [edge, *_curved_face(node["h"], node["e1"], node["he"], side)]


def _ignore_dipole_fringe(node: Node) -> None:
    """These act only on a dipole field, and only in PTC."""
    node.ignore("fint", "fintx", "hgap")


def _quadrupole(node: Node, machine: Machine) -> list[Part]:
    length = node.length
    if length == 0:
        return _without_length(node, machine)
    _ignore_dipole_fringe(node)
    scale, taper = _tapering(node, as_taper=machine.radiates)
    quadrupole = {"__class__": "Quadrupole", "length": length, **_CONVERGED, **taper}
    quadrupole |= {each: scale * node[each] for each in ("k1", "k1s")}
    return [Part(quadrupole | _further_strengths(node, [node["k0"]]))]


def _non_linear_magnet(name: str, strength: str) -> Converter:
    def convert(node: Node, machine: Machine) -> list[Part]:
        if node.length == 0:
            return _without_length(node, machine)
        _ignore_dipole_fringe(node)
        scale, taper = _tapering(node, as_taper=machine.radiates)
        magnet = {"__class__": name, "length": node.length, **_CONVERGED, **EXACT_DRIFTS, **taper}
        # It makes the second-order map exact, as in MAD-X, however weak the magnet is.
        magnet["integrator"] = "yoshida-4"
        magnet |= {each: scale * node[each] for each in (strength, f"{strength}s")}
        return [Part(magnet | _further_strengths(node))]

    return convert


def _plane_of_bend(horizontal: Number, vertical: Number) -> tuple[Number, Number]:
    """Return the roll of the frame in which a thin dipole bends horizontally, and its angle."""
    if not can_be_set(horizontal):
        return -math.pi / 2, vertical
    roll = -call("atan", quotient(vertical, horizontal))
    roll -= math.pi / 2 * is_zero(horizontal) * is_nonzero(vertical)
    return roll, sign(first_set(horizontal, vertical)) * hypot(horizontal, vertical)


def _multipole(node: Node, machine: Machine) -> list[Part]:
    knl, ksl = node["knl"], node["ksl"]
    # The design dipole turns the reference, unless an angle says otherwise.
    horizontal, vertical = first_set(node["angle"], sum(knl[:1])), sum(ksl[:1])
    if machine.radiates and not machine.thin_focusing and node["lrad"]:
        node.refuse("lrad of a multipole that radiates, without the option thin_foc")
    length = node["lrad"] if machine.thin_focusing else 0.0
    scale, taper = _tapering(node, as_taper=machine.radiates)
    multipole = {"__class__": "Multipole", "hxl": horizontal, "length": length, **taper}
    multipole |= _strengths(node, (scale * each for each in knl), (scale * each for each in ksl))
    if can_be_set(vertical):
        roll, multipole["hxl"] = _plane_of_bend(horizontal, vertical)
        multipole |= _rolled(_fields(multipole), roll)
    return [Part(multipole)]


def _sinusoidal_kicks(node: Node) -> list[Part]:
    if not node.get("sinkick"):
        node.ignore("sinpeak", "sintune", "sinphase")
        return []
    peak, tune = node["sinpeak"], node["sintune"]
    # TRACK counts the turns from 1.
    wave = {"tunes": [tune], "phases": [node["sinphase"] + math.tau * tune]}
    in_x = drive(":sine_x", "knl[0]", amplitudes=[-peak], **wave)
    in_y = drive(":sine_y", "ksl[0]", amplitudes=[peak], **wave)
    drives = {"hkicker": [in_x], "vkicker": [in_y]}.get(node.type, [in_x, in_y])
    return drives if can_be_set(peak) else []


def _kicker(node: Node, machine: Machine) -> list[Part]:
    # CORRECT leaves its kicks in chkick and cvkick.
    horizontal, vertical = node["chkick"], node["cvkick"]
    if node.type == "hkicker":
        horizontal += first_set(node["kick"], node["hkick"])
    elif node.type == "vkicker":
        vertical += first_set(node["kick"], node["vkick"])
    else:
        horizontal, vertical = horizontal + node["hkick"], vertical + node["vkick"]
    # A dipole error adds to its kick, so the normal one has the opposite sign to a multipole's.
    normal, skew = node.field_errors()
    normal[:1] = [-each for each in normal[:1]]
    knl, ksl = _sum([-horizontal], normal), _sum([vertical], skew)
    kicker: Description = {"__class__": "Multipole", "knl": knl, "ksl": ksl}
    if node.length:
        kicker |= {"length": node.length, "isthick": True, **EXACT_DRIFTS}
        kicker |= _CONVERGED if knl[1:] or ksl[1:] else {}
    elif machine.radiates:
        kicker["length"] = node["lrad"]
    return [Part(kicker), *_sinusoidal_kicks(node)]


def _yaw_of_solenoid(node: Node) -> Description:
    """Return the turn by xtilt, about the point that lies rot_start before the entrance."""
    angle, start = node["xtilt"], node["rot_start"]
    if not can_be_set(angle):
        return {}
    if (any(node.misalignment) or node.is_reversed) and not node.is_off():
        node.refuse("xtilt, and a misalignment or bv=-1")
    return {"rot_y_rad": angle, "rot_shift_anchor": -start}


def _solenoid(node: Node, machine: Machine) -> list[Part]:
    length, ks, ksi = node.length, node["ks"], node["ksi"]
    _ignore_dipole_fringe(node)
    strengths = _further_strengths(node)
    if length:
        solenoid = {"__class__": "UniformSolenoid", "length": length, **_CONVERGED}
        solenoid |= _yaw_of_solenoid(node)
        return [Part(solenoid | {"ks": first_set(ks, ksi / length)} | strengths)]
    if not can_be_set(ksi):
        return _thin(strengths, "") or free_space(node, machine)
    lens = {
        "__class__": "ThinSolenoid",
        "ksi": ksi,
        "ks": quotient(ksi, node["lrad"]) + is_zero(node["lrad"]) * ks,
    }
    return [Part(lens), *_thin(strengths, ":multipoles")]


CONVERTERS: dict[str, Converter] = {
    **dict.fromkeys(("sbend", "rbend"), _bend),
    **dict.fromkeys(("hkicker", "vkicker", "kicker", "tkicker"), _kicker),
    "dipedge": _dipole_edge,
    "quadrupole": _quadrupole,
    "sextupole": _non_linear_magnet("Sextupole", "k2"),
    "octupole": _non_linear_magnet("Octupole", "k3"),
    "multipole": _multipole,
    "solenoid": _solenoid,
}
