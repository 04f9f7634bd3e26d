"""The converter of each of MAD-X's types, and those of its maps and changes of frame."""

import itertools

import numpy as np

from . import _lenses, _magnets, _rf
from ._node import Node
from ._parts import Converter, Machine, Part, free_space

_INDICES = range(1, 7)


def _matrix(node: Node, machine: Machine) -> list[Part]:
    node.ignore("field_errors")
    constant, linear, quadratic = (
        np.reshape(
            [node[name + "".join(map(str, at))] for at in itertools.product(_INDICES, repeat=rank)],
            (len(_INDICES),) * rank,
        )
        for rank, name in enumerate(("kick", "rm", "tm"), start=1)
    )
    if not quadratic.any():
        terms = {"__class__": "FirstOrderTaylorMap", "m0": constant.tolist(), "m1": linear.tolist()}
        return [Part(terms | {"length": node.length})]
    # The quadratic map is in zeta = beta0 t and pzeta = pt / beta0.
    beta0 = machine.beta0(node, "second-order terms of matrix")
    scale = np.array([1, 1, 1, 1, beta0, 1 / beta0])
    terms = {
        "__class__": "SecondOrderTaylorMap",
        "k": (scale * constant).tolist(),
        "R": (linear * np.divide.outer(scale, scale)).tolist(),
        "T": (quadratic * np.divide.outer(scale, np.outer(scale, scale))).tolist(),
    }
    return [Part(terms | {"length": node.length})]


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


_PASSIVE = (
    "drift marker placeholder instrument monitor hmonitor vmonitor slmonitor blmonitor imonitor "
    "rcollimator ecollimator changeref changerefp0 sixmarker"
)
_CONVERTERS: dict[str, Converter] = {
    **dict.fromkeys(_PASSIVE.split(), free_space),
    **dict.fromkeys(("twcavity", "thinwire"), _only_when_off),
    **_magnets.CONVERTERS,
    **_rf.CONVERTERS,
    **_lenses.CONVERTERS,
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
