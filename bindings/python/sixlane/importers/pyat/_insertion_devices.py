"""Describes pyAT's wigglers and kick maps, as the elements of our own that track alike."""

import math
from typing import Any

import numpy as np

from ..._lattice._element_classes import element_class
from .._common._document import Description, Refusals
from ._attributes import MISALIGNMENT, length_of, read

WIGGLERS = {"GWigSymplecticPass": 0, "GWigSymplecticRadPass": 1}
"""The radiation_flag of each pass method."""

KICK_MAP = "IdTablePass"

_ALIGNMENT = ("shift_x", "shift_y", "shift_s", "rot_x_rad", "rot_y_rad", "rot_s_rad")
_KICKS = ("xkick", "ykick", "xkick1", "ykick1")


def _alignment(element: Any, refusals: Refusals) -> Description:
    """Return the displacement that T1, R1, R2 and T2 stand for."""
    maps = {key: value for key, value in read(element, "DriftPass").items() if key in MISALIGNMENT}
    moved = element_class("ATElement")(PassMethod="DriftPass", length=length_of(element), **maps)
    values = {name: getattr(moved, name) for name in _ALIGNMENT}
    if any(map(math.isnan, values.values())):
        what = f"a T1, R1, R2 and T2 that are no rigid displacement, with {element.PassMethod}"
        refusals.add(what, str(element.FamName))
    return {name: value for name, value in values.items() if value}


def _harmonics(element: Any, name: str, count: str) -> Any:
    """Return a row for each harmonic, less the number that pyAT begins it with."""
    return np.reshape(getattr(element, name), (6, -1), order="F")[1:, : getattr(element, count)].T


def describe_wiggler(element: Any, rigidity: float, refusals: Refusals) -> Description:
    """Return the Wiggler. pyAT bends a particle of either charge as a positive one."""
    by, bx = _harmonics(element, "By", "NHharm"), _harmonics(element, "Bx", "NVharm")
    field = float(element.Bmax) if by.size or bx.size else 0.0
    if field and not int(element.Nstep) > 0:
        raise ValueError(f"Nstep is {element.Nstep}, but must be positive")
    description = {"__class__": "Wiggler", "length": length_of(element), "peak_field": field}
    description |= {"period": float(element.Lw), "by_harmonics": by, "bx_harmonics": bx}
    description |= {"steps_per_period": int(element.Nstep), "integrator_order": int(element.Nmeth)}
    description |= {"pyat_radiation": 1, "radiation_flag": WIGGLERS[element.PassMethod]}
    description["rigidity"] = rigidity
    return description | _alignment(element, refusals)


def describe_kick_map(element: Any, refusals: Refusals) -> Description:
    """Return the KickMap, with the description of its table in place of that table's name."""
    x, y = (np.ravel(nodes).astype(float) for nodes in (element.xtable, element.ytable))
    table: Description = {"__class__": "KickMapTable", "x": x, "y": y}
    for name in _KICKS:
        kicks = getattr(element, name) if name in _KICKS[:2] else getattr(element, name, ())
        kicks = np.asarray(kicks, dtype=float)
        if kicks.size and kicks.shape != (y.size, x.size):
            raise ValueError(f"{name} has the shape {kicks.shape}, not {(y.size, x.size)}")
        if kicks.any():
            table[name] = kicks
    if not int(element.Nslice) > 0:
        raise ValueError(f"Nslice is {element.Nslice}, but must be positive")
    description = {"__class__": "KickMap", "length": length_of(element), "table": table}
    description |= {"rigidity": 1.0, "num_slices": int(element.Nslice)}
    return description | _alignment(element, refusals)


def name_tables(elements: dict[str, Description]) -> None:
    """Define the tables that kick maps hold as elements of their own, and equal ones once."""
    names: dict[tuple[Any, ...], str] = {}
    for name, description in list(elements.items()):
        if description["__class__"] != "KickMap":
            continue
        table = description["table"]
        contents = tuple((key, np.asarray(value).tobytes()) for key, value in table.items())
        if contents not in names:
            names[contents] = f"{name}.table"
            while names[contents] in elements:
                names[contents] += "_"
            elements[names[contents]] = table
        description["table"] = names[contents]
