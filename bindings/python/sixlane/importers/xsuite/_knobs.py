"""Reads the knobs of a live Xsuite line, and keeps those that were turned here over a refresh."""

import numbers
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..._base._errors import NotFoundError
from ..._lattice._elements import Elements
from .._common._document import Description
from ._describe import describe_element

_ELEMENT = re.compile(r"element_refs\['([^']*)'\]")
_PROGRAM = "energy_program"


class Knobs(NamedTuple):
    """A line's knobs, as Xsuite's JSON holds them.

    Attributes:
        settings: The variables, functions and expressions.
        elements: Those outside the line that the expressions need.
    """

    settings: Description
    elements: dict[str, Description]


def _knots(curve: Any) -> Description:
    return {"x": np.asarray(curve.x).tolist(), "y": np.asarray(curve.y).tolist()}


def _needed(pairs: list[tuple[str, str]], names: Collection[str]) -> tuple[list[Any], set[str]]:
    """Return the expressions, less those that only other lines use, and the other elements read."""
    by_element = defaultdict(list)
    for pair in pairs:
        by_element[(match := _ELEMENT.match(pair[0])) and match[1]].append(pair)
    owners = [owner for owner in by_element if owner is None or owner in names]
    kept: list[tuple[str, str]] = []
    outside: set[str] = set()
    while owners:
        for pair in by_element[owners.pop()]:
            kept.append(pair)
            if read := {name for name in _ELEMENT.findall(pair[1]) if name not in names} - outside:
                outside |= read
                owners += sorted(read)
    order = {pair: index for index, pair in enumerate(pairs)}
    return sorted(kept, key=order.__getitem__), outside


def describe_knobs(line: Any, names: Collection[str]) -> Knobs:
    """Return the knobs of a line whose elements, with their parents, have these names."""
    management = line.env._var_management
    if management is None:  # Optimising a line removes its knobs.
        return Knobs({}, {})
    elements = {}
    if line.enable_time_dependent_vars and line.energy_program is not None:
        curve = _knots(line.energy_program.p0c_interpolator)
        elements[_PROGRAM] = {"__class__": "EnergyProgram", "p0c_interpolator": curve}
    pairs, outside = _needed(management["manager"].dump(), {*names, *elements})
    for name in sorted(outside & line._element_dict.keys()):
        elements[name] = describe_element(line._element_dict[name])
    values = {
        name: int(value) if isinstance(value, numbers.Integral) else float(value)
        for name, value in management["data"]["var_values"].items()
        if _is_number(value)
    }
    # The library refuses to turn a knob that reaches any other function.
    functions = {
        name: {"__class__": "FunctionPieceWiseLinear", **_knots(function)}
        for name, function in management["data"]["functions"]._funcs.items()
        if type(function).__name__ == "FunctionPieceWiseLinear"
    }
    data = {"var_values": values, "functions": {"_funcs": functions}}
    return Knobs({"_var_manager": pairs, "_var_management_data": data}, elements)


def _is_number(value: object) -> bool:
    array = np.asarray(value) if isinstance(value, numbers.Real | np.generic | np.ndarray) else None
    return array is not None and not array.ndim and array.dtype.kind in "bif" and np.isfinite(array)


def _definition(line: Elements, name: str) -> str | float | None:
    try:
        return line.vars.expression(name) or line.vars[name]
    except NotFoundError:
        return None


def _rows(line: Elements) -> dict[str, tuple[Any, ...]]:
    table = line.vars.table()
    columns = (table[key].tolist() for key in ("name", "value", "expression", "readers"))
    return {row[0]: row for row in zip(*columns, strict=True)}


def _touched(line: Elements, imported: Elements) -> Iterator[str]:
    """Yield the knobs that differ from those imported, and all that they drive."""
    old = _rows(imported)
    for name, row in _rows(line).items():
        if row != old.get(name):
            yield name
            for each in (line, imported) if name in old else (line,):
                yield from each.vars.drives(name).name.tolist()


def repeat_own_changes(line: Elements, imported: Elements, fresh: Elements) -> list[str]:
    """Change a fresh import's knobs as `line` has those of the last, unless Xsuite's changed too.

    Returns:
        The elements' numbers that `line` must then take from `fresh`.
    """
    names = list(dict.fromkeys(_touched(line, imported)))
    changes = {}
    for name in names:
        ours, old = _definition(line, name), _definition(imported, name)
        if ours is not None and ours != old and old == _definition(fresh, name):
            changes[name] = ours
    for name in changes:  # An expression may read a knob that comes later.
        fresh.vars[name] = line.vars[name]
    for name, definition in changes.items():
        fresh.vars[name] = definition
    knobs = {*line.vars, *imported.vars}
    return [
        name for name in names if name not in knobs and name in line.vars and name in fresh.vars
    ]
