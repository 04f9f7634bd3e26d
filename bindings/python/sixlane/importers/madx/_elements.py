"""Our element for each of MAD-X's types, without its tilt, misalignment and aperture."""

import cmath
import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .._common._document import Description
from ._node import Node

_MEGA = 1e6

# MAD-X names no steps for a thick magnet, so the library chooses them.
_CONVERGED = {"discretisation": "converged"}
_EXACT_DRIFTS = {"model": "drift-kick-drift-exact"}


@dataclass(frozen=True)
class Machine:
    """What an element's map takes from outside it.

    Attributes:
        charge: That of the reference particle.
        thin_focusing: Whether a thin dipole focuses, as MAD-X's option thin_foc says.
        radiates: Whether the beam radiates.
        share: The line's length over that of the sequence, to which harmonic numbers refer.
    """

    charge: float
    thin_focusing: bool
    radiates: bool
    share: float


def _sum(*terms: Iterable[float]) -> list[float]:
    """Add lists of strengths, and trim the zeros at the end."""
    total = [float(sum(each)) for each in itertools.zip_longest(*terms, fillvalue=0.0)]
    return total[: max(np.flatnonzero(total), default=-1) + 1]


def _strengths(node: Node, knl: Iterable[float] = (), ksl: Iterable[float] = ()) -> Description:
    normal, skew = node.field_errors()
    return {"knl": _sum(knl, normal), "ksl": _sum(ksl, skew)}


def _fields(strengths: Description) -> list[complex]:
    pairs = itertools.zip_longest(strengths["knl"], strengths["ksl"], fillvalue=0.0)
    return [complex(*pair) for pair in pairs]


def _rolled(fields: list[complex], roll: float) -> Description:
    """Return a roll, and the strengths with which a magnet so rolled has these fields."""
    turned = [field * cmath.rect(1, (order + 1) * roll) for order, field in enumerate(fields)]
    return {"rot_s_rad": roll, "knl": _sum(np.real(turned)), "ksl": _sum(np.imag(turned))}


def _free_space(node: Node, _machine: Machine) -> Description:
    node.ignore("tilt", "field_errors")
    drift = {"__class__": "Drift", "length": node.length, "model": "exact"}
    return drift if node.length else {"__class__": "Marker"}


def _bend(node: Node, machine: Machine) -> Description:
    length, angle, k0 = node.length, node["angle"], node["k0"]
    if length == 0:
        if angle or k0:
            node.refuse(f"{node.type} of no length")
        node.ignore_all()
        return _free_space(node, machine)
    bend = {"__class__": "Bend", "length": length, "angle": angle, **_strengths(node)}
    bend |= {"k1": node["k1"], "k2": node["k2"], **_CONVERGED}
    if k0:
        bend["k0"] = k0
    wedge = angle / 2 if node.type == "rbend" else 0.0
    fint, fintx = node["fint"], node["fintx"]
    for side, face, integral, killed in (
        ("entry", node["e1"], fint, node["kill_ent_fringe"]),
        ("exit", node["e2"], fint if fintx < 0 else fintx, node["kill_exi_fringe"]),
    ):
        bend |= {
            f"edge_{side}_model": "suppressed" if killed else "full",
            f"edge_{side}_angle": face + wedge,
            f"edge_{side}_fint": integral,
            f"edge_{side}_hgap": node["hgap"],
        }
    return bend


def _quadrupole(node: Node, _machine: Machine) -> Description:
    length, errors = node.length, _fields(_strengths(node))
    gradient = complex(node["k1"], node["k1s"])
    if length == 0:  # MAD-X then gives it no map.
        return {"__class__": "Marker"}
    # Only k1 has an exact map, so the errors of the gradient join it, and a roll makes it normal.
    if len(errors) > 1:
        gradient, errors[1] = gradient + errors[1] / length, 0j
    k1, roll = gradient.real, 0.0
    if gradient.imag:
        k1, roll = abs(gradient), -cmath.phase(gradient) / 2
    quadrupole = {"__class__": "Quadrupole", "length": length, "k1": k1, **_CONVERGED}
    return quadrupole | _rolled(errors, roll)


def _non_linear_magnet(name: str, strength: str) -> "Converter":
    def convert(node: Node, _machine: Machine) -> Description:
        magnet = {"__class__": name, "length": node.length, **_CONVERGED, **_EXACT_DRIFTS}
        # It makes the second-order map exact, as in MAD-X, however weak the magnet is.
        magnet["integrator"] = "yoshida-4"
        magnet |= _strengths(node) | {
            strength: node[strength],
            f"{strength}s": node[f"{strength}s"],
        }
        return magnet if node.length else {"__class__": "Marker"}

    return convert


def _multipole(node: Node, machine: Machine) -> Description:
    knl, ksl = node["knl"], node["ksl"]
    # The design dipole turns the reference, unless an angle says otherwise.
    horizontal, vertical = node["angle"] or sum(knl[:1]), sum(ksl[:1])
    if machine.radiates and node["lrad"] and not machine.thin_focusing:
        node.refuse("lrad of a multipole that radiates, without the option thin_foc")
    length = node["lrad"] if machine.thin_focusing else 0.0
    multipole = {"__class__": "Multipole", "hxl": horizontal, "length": length}
    multipole |= _strengths(node, knl, ksl)
    if vertical and horizontal:
        node.refuse("multipole that bends in both planes (give one angle and a tilt)")
    elif vertical:
        multipole |= {"hxl": vertical, **_rolled(_fields(multipole), -math.pi / 2)}
    return multipole


def _kicker(node: Node, machine: Machine) -> Description:
    # CORRECT leaves its kicks with the node.
    horizontal, vertical = node.raw.chkick, node.raw.cvkick
    if node.type == "hkicker":
        horizontal += node["kick"]
    elif node.type == "vkicker":
        vertical += node["kick"]
    else:
        horizontal, vertical = horizontal + node["hkick"], vertical + node["vkick"]
    # Its errors add to its kicks, so the normal one has the opposite sign to a multipole's.
    normal, skew = node.field_errors()
    if normal[1:].any() or skew[1:].any():
        node.refuse(f"field errors of {node.type}, beyond the dipole")
    knl, ksl = _sum([-horizontal], -normal[:1]), _sum([vertical], skew[:1])
    kicker: Description = {"__class__": "Multipole", "knl": knl, "ksl": ksl}
    if node.length:
        kicker |= {"length": node.length, "isthick": True, **_EXACT_DRIFTS}
    elif machine.radiates:
        kicker["length"] = node["lrad"]
    return kicker


def _dipole_edge(node: Node, _machine: Machine) -> Description:
    node.ignore("entrance", "field_errors")  # The linear map is the same at both ends.
    faces = {attribute: node[attribute] for attribute in ("e1", "hgap", "fint")}
    return {"__class__": "DipoleEdge", "k": node["h"], **faces}


def _solenoid(node: Node, machine: Machine) -> Description:
    length, ks, ksi = node.length, node["ks"], node["ksi"]
    if length:
        solenoid = {"__class__": "UniformSolenoid", "length": length, "ks": ks, **_CONVERGED}
        return solenoid | _strengths(node)
    if ksi:
        node.refuse("thin solenoid (select it with thick=true for makethin)")
    return _free_space(node, machine)


def _voltage(node: Node, machine: Machine) -> float:
    """MAD-X's is the energy that the reference particle gains, whatever its charge."""
    return float(node["volt"] * _MEGA / abs(machine.charge or 1.0))


def _frequency(node: Node) -> float:
    """MAD-X turns a harmonic number into a frequency only for an rfcavity."""
    if node["freq"]:
        node.ignore("harmon")
    return float(node["freq"] * _MEGA)


def _cavity(node: Node, machine: Machine) -> Description:
    cavity = {"__class__": "Cavity", "voltage": _voltage(node, machine)}
    cavity |= {"phase": math.tau * node["lag"], "length": node.length}
    if node["fringe"] > 0:
        node.refuse("fringe of rfcavity")
    if node.length:
        cavity |= _EXACT_DRIFTS
    # TWISS writes the frequency of a harmonic into the element, where it can go stale.
    frequency, harmonic = node["freq"] * _MEGA, node["harmon"] * machine.share
    return cavity | ({"harmonic": harmonic} if harmonic else {"frequency": frequency})


def _crab_cavity(node: Node, machine: Machine) -> Description:
    cavity = {"__class__": "CrabCavity", "crab_voltage": _voltage(node, machine)}
    cavity |= {"phase": math.tau * node["lag"], "frequency": _frequency(node)}
    if node.length:
        cavity |= {"length": node.length, **_EXACT_DRIFTS}
    return cavity


def _rf_multipole(node: Node, machine: Machine) -> Description:
    return {
        "__class__": "RFMultipole",
        "voltage": _voltage(node, machine),
        "frequency": _frequency(node),
        "phase": math.tau * node["lag"],
        "knl": node["knl"],
        "ksl": node["ksl"],
        "phase_n": [math.tau * lag for lag in node["pnl"]],
        "phase_s": [math.tau * lag for lag in node["psl"]],
    }


def _matrix(node: Node, _machine: Machine) -> Description:
    node.ignore("field_errors")
    indices = range(1, 7)
    return {
        "__class__": "FirstOrderTaylorMap",
        "length": node.length,
        "m0": [node[f"kick{row}"] for row in indices],
        "m1": [[node[f"rm{row}{column}"] for column in indices] for row in indices],
    }


def _non_linear_lens(node: Node, _machine: Machine) -> Description:
    return {"__class__": "NonLinearLens", "knll": node["knll"], "cnll": node["cnll"]}


def _rotation(attribute: str) -> "Converter":
    return lambda node, _machine: {"__class__": "Rotation", attribute: node["angle"]}


def _translation(node: Node, _machine: Machine) -> Description:
    return {"__class__": "Translation"} | {f"shift_{axis}": node[f"d{axis}"] for axis in "xys"}


def _only_when_off(*strengths: str) -> "Converter":
    def convert(node: Node, machine: Machine) -> Description:
        if any(np.any(node[strength]) for strength in strengths):
            node.refuse(f"{node.type} that is switched on")
        node.ignore_all()
        return _free_space(node, machine)

    return convert


Converter = Callable[[Node, Machine], Description]

_PASSIVE = (
    "drift marker placeholder instrument monitor hmonitor vmonitor slmonitor blmonitor imonitor "
    "rcollimator ecollimator collimator changeref changerefp0 sixmarker"
)
_THIN_ONLY = "beambeam changeref changerefp0 hacdipole vacdipole sixmarker thinwire"
_CONVERTERS: dict[str, Converter] = {
    **dict.fromkeys(_PASSIVE.split(), _free_space),
    **dict.fromkeys(("sbend", "rbend"), _bend),
    **dict.fromkeys(("hkicker", "vkicker", "kicker", "tkicker"), _kicker),
    **dict.fromkeys(("twcavity", "hacdipole", "vacdipole"), _only_when_off("volt")),
    "quadrupole": _quadrupole,
    "sextupole": _non_linear_magnet("Sextupole", "k2"),
    "octupole": _non_linear_magnet("Octupole", "k3"),
    "multipole": _multipole,
    "dipedge": _dipole_edge,
    "solenoid": _solenoid,
    "rfcavity": _cavity,
    "crabcavity": _crab_cavity,
    "rfmultipole": _rf_multipole,
    "matrix": _matrix,
    "nllens": _non_linear_lens,
    "xrotation": _rotation("rot_x_rad"),
    "yrotation": _rotation("rot_y_rad"),
    "srotation": _rotation("rot_s_rad"),
    "translation": _translation,
    "beambeam": _only_when_off("charge"),
    "elseparator": _only_when_off("ex", "ey", "ex_l", "ey_l"),
    "wire": _only_when_off("current"),
    "thinwire": _only_when_off("ilnorm"),
}


def convert_element(node: Node, machine: Machine) -> Description:
    """Return the element that stands for a node."""
    if node.type not in _CONVERTERS:
        node.refuse(f"the type {node.type}")
        node.ignore_all()
    if node.length and node.type in _THIN_ONLY.split():
        node.refuse(f"a length of {node.type}, which MAD-X counts in s but does not track")
    return _CONVERTERS.get(node.type, _free_space)(node, machine)
