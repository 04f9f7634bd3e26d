"""The converter of each of MAD-X's types, and those of its maps and changes of frame."""

import math
from typing import Any

from . import _lenses, _magnets, _rf
from ._deferred import can_be_set
from ._node import Node
from ._parts import Converter, Machine, Part, free_space


def _terms(node: Node, name: str, rank: int, scale: list[float], *at: int) -> Any:
    """Return nested lists of a map's terms, for coordinates that are MAD-X's times `scale`."""
    if len(at) < rank:
        return [_terms(node, name, rank, scale, *at, index) for index in range(len(scale))]
    factor = scale[at[0]] / math.prod(scale[index] for index in at[1:])
    return node[name + "".join(str(index + 1) for index in at)] * factor


def _matrix(node: Node, machine: Machine) -> list[Part]:
    node.ignore("field_errors")
    kind, keys, scale = "FirstOrderTaylorMap", ["m0", "m1"], [1.0] * 6
    if can_be_set(_terms(node, "tm", 3, scale)):
        # The quadratic map is in zeta = beta0 t and pzeta = pt / beta0.
        beta0 = machine.beta0(node, "second-order terms of matrix")
        kind, keys, scale[4:] = "SecondOrderTaylorMap", ["k", "R", "T"], [beta0, 1 / beta0]
    names = enumerate(zip(keys, ("kick", "rm", "tm"), strict=False), start=1)
    terms = {key: _terms(node, name, rank, scale) for rank, (key, name) in names}
    return [Part({"__class__": kind, "length": node.length, **terms})]


def _rotation(attribute: str) -> Converter:
    def convert(node: Node, _machine: Machine) -> list[Part]:
        node.ignore("field_errors")
        return [Part({"__class__": "Rotation", attribute: node["angle"]})]

    return convert


def _translation(node: Node, _machine: Machine) -> list[Part]:
    node.ignore("field_errors")
    shifts = {f"shift_{axis}": node[f"d{axis}"] for axis in "xys"}
    return [Part({"__class__": "Translation", **shifts})]


def _only_when_off(node: Node, machine: Machine) -> list[Part]:
    """Neither TWISS nor TRACK has a map for these."""
    node.refuse(f"{node.type} that is switched on")
    node.ignore_all()
    return free_space(node, machine)


def _sixtrack_marker(node: Node, machine: Machine) -> list[Part]:
    """Its attributes are only written to SixTrack's files."""
    node.ignore("eltype", "attr", "f3string", "f3vector")
    return free_space(node, machine)


_PASSIVE = (
    "drift marker placeholder instrument monitor hmonitor vmonitor slmonitor blmonitor imonitor "
    "rcollimator ecollimator changeref changerefp0"
)
_CONVERTERS: dict[str, Converter] = {
    **dict.fromkeys(_PASSIVE.split(), free_space),
    **dict.fromkeys(("twcavity", "thinwire"), _only_when_off),
    **_magnets.CONVERTERS,
    **_rf.CONVERTERS,
    **_lenses.CONVERTERS,
    "sixmarker": _sixtrack_marker,
    "matrix": _matrix,
    "xrotation": _rotation("rot_x_rad"),
    "yrotation": _rotation("rot_y_rad"),
    "srotation": _rotation("rot_s_rad"),
    "translation": _translation,
}


def convert_element(node: Node, machine: Machine) -> list[Part]:
    """Return the elements that stand for a node, in order, but for its apertures."""
    if node.type not in _CONVERTERS:
        node.refuse(f"the type {node.type}")
        node.ignore_all()
    elif node.is_off():
        node.refuse_nothing()
    return _CONVERTERS.get(node.type, free_space)(node, machine)
