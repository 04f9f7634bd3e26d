"""MAD-X's wires, beam-beam lenses, separators and non-linear lenses."""

import itertools

from ._deferred import can_be_set, first_set
from ._node import Node
from ._parts import MEGA, Converter, Machine, Part, centred, free_space

_GAUSSIAN = 1


def _wire(node: Node, machine: Machine) -> list[Part]:
    """A collimator may hold wires too."""
    node.ignore("closed_orbit", "field_errors")  # MAD-X goes by the option bborbit alone.
    columns = (node[name] for name in ("current", "xma", "yma", "l_phy", "l_int"))
    wires: list[Part] = []
    rows = itertools.zip_longest(*columns, fillvalue=0.0)
    for number, (current, x, y, physical, integrated) in enumerate(rows, start=1):
        if can_be_set(current):
            # MAD-X's kick is that of a unit charge, whatever the beam's.
            wire = {"__class__": "Wire", "current": current / machine.charge, "xma": x, "yma": y}
            wire |= {"L_phy": physical, "L_int": integrated}
            wires.append(Part(wire, f":wire{number}" if wires else ""))
    return centred(node, wires) if wires else free_space(node, machine)


def _beam_beam(node: Node, machine: Machine) -> list[Part]:
    particles = first_set(node["npart"], machine.particles)
    # TWISS gives no kick to a lens that has no size.
    if not (can_be_set(node["charge"] * particles) and node["sigx"] and node["sigy"]):
        node.ignore_all()
        return free_space(node, machine)
    node.ignore("width", "field_errors")
    if node["bbshape"] != _GAUSSIAN:
        node.refuse("bbshape of beambeam, other than the Gaussian")
    if machine.lenses_follow_beam:
        node.refuse("beambeam, with the option bb_sxy_update")
    beta, direction = machine.beta0(node, "beambeam"), node["bbdir"]
    speed = beta if direction < 0 or machine.ultra_relativistic else 0.0
    # Our lens opposes the beam or is at rest. The other forces are multiples of those two.
    if machine.ultra_relativistic:
        particles *= 2 * beta**2 / (1 + beta**2)
    elif direction > 0:
        particles *= 1 - beta**2
    lens = {
        "__class__": "BeamBeamBiGaussian2D",
        "other_beam_q0": node["charge"],
        "other_beam_beta0": speed,
        "other_beam_num_particles": particles,
        "other_beam_Sigma_11": node["sigx"] ** 2,
        "other_beam_Sigma_33": node["sigy"] ** 2,
        "other_beam_shift_x": node["xma"],
        "other_beam_shift_y": node["yma"],
    }
    return centred(node, [Part(lens)])


def _separator(node: Node, machine: Machine) -> list[Part]:
    node.ignore("ex", "ey", "ex_l", "ey_l", "field_errors")
    fields = {
        f"{name}_l": MEGA * (node[name] * node.length if node.length else node[f"{name}_l"])
        for name in ("ex", "ey")
    }
    if not can_be_set(list(fields.values())):
        return free_space(node, machine)
    return [Part({"__class__": "ElectrostaticSeparator", "length": node.length, **fields})]


def _non_linear_lens(node: Node, _machine: Machine) -> list[Part]:
    return [Part({"__class__": "NonLinearLens", "knll": node["knll"], "cnll": node["cnll"]})]


CONVERTERS: dict[str, Converter] = {
    **dict.fromkeys(("wire", "collimator"), _wire),
    "beambeam": _beam_beam,
    "elseparator": _separator,
    "nllens": _non_linear_lens,
}
