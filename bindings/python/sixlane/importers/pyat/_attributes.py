"""Copies a pyAT element's attributes. The C library says which of them a pass method reads."""

import functools
from typing import Any

import numpy as np

from ..._ffi import _abi
from ..._ffi._table import Table
from .._common._document import Description

MISALIGNMENT = ("T1", "R1", "R2", "T2")
_APERTURES = ("RApertures", "EApertures")
_OUR_OWN = ("PassMethod", "length", "seed", "radiation_flag", "delta_taper")

# These are imported under other pass methods, whose attributes are computed.
_LUMPS = ("EnergyLossPass", "SimpleRadiationPass", "QuantDiffPass")

# A study's checkpoint knows its line by a digest, which depends on the order of the attributes.
_ORDER = (
    *MISALIGNMENT,
    *_APERTURES,
    *("FieldScaling", "KickAngle", "PolynomB", "PolynomA", "MaxOrder", "NumIntSteps"),
    *("BendingAngle", "EntranceAngle", "ExitAngle", "FullGap", "FringeInt1", "FringeInt2"),
    *("FringeBendEntrance", "FringeBendExit", "FringeQuadEntrance", "FringeQuadExit"),
)

# That digest includes this attribute too, although it has no effect.
_IDLE = ("BndMPoleSymplectic4E2Pass", "PolynomA")

_NEUTRAL = {"T1": 0, "T2": 0, "R1": np.eye(6), "R2": np.eye(6), "M66": np.eye(6)}


def _is_copied(method: str, row: dict[str, Any]) -> bool:
    name = row["name"]
    # pyAT passes over the apertures of its linear elements, though an ATElement can have them.
    is_open = name in _APERTURES and ("Linear" in method or "Matrix" in method)
    is_read = method in row["pass_methods"].split(",") or (method, name) == _IDLE
    return is_read and not (is_open or row["alias_of"] or name in _OUR_OWN)


@functools.cache
def attributes_by_method() -> dict[str, dict[str, bool]]:
    """Return the names that each of pyAT's pass methods reads, and whether each is an array."""
    rows = list(Table(_abi.sxl_types_describe("ATElement")).rows())
    (methods,) = (row["choices"].split(",") for row in rows if row["name"] == "PassMethod")
    rows.sort(key=lambda row: _ORDER.index(row["name"]) if row["name"] in _ORDER else len(_ORDER))
    return {
        method: {row["name"]: row["kind"] == "array" for row in rows if _is_copied(method, row)}
        for method in methods
        if method not in _LUMPS
    }


def read(element: Any, method: str, **spellings: str) -> Description:
    """Return the attributes that the pass method reads, less the maps that do nothing."""
    attributes: Description = {}
    for name, is_array in attributes_by_method()[method].items():
        if (given := getattr(element, spellings.get(name, name), None)) is None:
            continue
        value = np.asarray(given, dtype=float)
        if name == "RApertures":  # A side that is left open is infinite in pyAT.
            value = value.clip(-np.finfo(float).max, np.finfo(float).max)
        if name not in _NEUTRAL or (value != _NEUTRAL[name]).any():
            attributes[name] = value if is_array else value.item()
    if method.startswith(("QuadLinear", "BendLinear")) and "PolynomB" not in attributes:
        attributes["PolynomB"] = [0, float(getattr(element, "K", 0))]
    if method == "SolenoidLinearPass" and not attributes.get("K"):
        return {}  # AT skips its misalignment too.
    return attributes


def changes_on_entry(attributes: Description, coordinate: int) -> bool:
    """Return whether T1 or R1 changes the coordinate with this index."""
    shifted = "T1" in attributes and attributes["T1"].flat[coordinate] != 0
    return shifted or ("R1" in attributes and (attributes["R1"] != np.eye(6))[coordinate].any())


def length_of(element: Any) -> float:
    """Return the element's length, which it need not have."""
    return float(getattr(element, "Length", 0))
