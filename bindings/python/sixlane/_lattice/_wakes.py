"""Lets wakes and dampers take their attributes in the forms that Xwakes does."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._base._errors import ArgumentError
from .._ffi import _abi
from .._ffi._arrays import as_reals
from .._ffi._function import checked_real
from .._ffi._table import Table
from ._element import Element

_PATTERNS = ("filling_pattern", "filling_scheme")
_PLANES = ("x", "y", "xy", "yx")
_OLDER_NAMES = {
    f"{older}_{plane}": f"{name}_{plane}"
    for older, name in (("dipole", "dipolar"), ("quadrupole", "quadrupolar"))
    for plane in _PLANES
}
_TERMS = ("longitudinal", "constant_x", "constant_y", *_OLDER_NAMES.values())
_COLUMNS = (*_TERMS, *_OLDER_NAMES)


def _spell_kinds(kinds: Any) -> Any:
    """Return a list of terms, or their factors by name, as the C library's text."""
    if hasattr(kinds, "keys"):
        names = kinds.keys()
        return ",".join(f"{name}={checked_real(name, kinds[name])!r}" for name in names)
    if isinstance(kinds, Iterable) and not isinstance(kinds, str | bytes):
        return ",".join(map(str, kinds))
    return kinds


def _slots_of(name: str, pattern: Any) -> Any:
    filled = as_reals(name, np.asarray(pattern) + 0)
    if filled.ndim != 1 or not np.isin(filled, (0, 1)).all() or not filled.any():
        raise ArgumentError(f"{name} must have a 0 or a 1 for each slot, and at least one 1")
    return np.flatnonzero(filled)


class BunchedElement(Element):
    """`kind` may be a list or a dictionary, and a `filling_pattern` may give `filled_slots`."""

    __slots__ = ()

    def __init__(self, *, name: str | None = None, **attributes: Any) -> None:
        given = [key for key in (*_PATTERNS, "filled_slots") if key in attributes]
        if len(given) > 1:
            raise TypeError(f"give only one of {' and '.join(given)}")
        patterns = {key: attributes.pop(key) for key in _PATTERNS if key in attributes}
        super().__init__(name=name, **attributes)
        self.configure_for_tracking(**patterns)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PATTERNS:
            name, value = "filled_slots", _slots_of(name, value)
        object.__setattr__(self, name, _spell_kinds(value) if name.endswith("kind") else value)

    def configure_for_tracking(self, **attributes: Any) -> None:
        """Set attributes, as Xwakes' method does. Tracking needs no such call."""
        for name, value in attributes.items():
            if value is not None:
                setattr(self, name, value)


def _read_table(path: str | os.PathLike[str], columns: Sequence[str] | None) -> dict[str, Any]:
    if columns is None:
        names, optional = ("time", *_COLUMNS), _COLUMNS
    elif "time" in columns:
        names, optional = tuple(columns), ("header",)
    else:
        names, optional = ("time", *_COLUMNS), tuple(set(_COLUMNS) - set(columns))
    table = Table(_abi.sxl_table_load_csv(os.fsencode(path), ",".join(names), ",".join(optional)))
    return {name: table[name] for name in names if columns is not None or table[name].any()}


class TabulatedWake(BunchedElement):
    """The first argument may be a table: a dictionary, a data frame or the path of a file.

    `columns` chooses among its columns. If it includes "time", it names all of a file's in order,
    and the file then needs no header, as in HEADTAIL's form.
    """

    __slots__ = ()

    def __init__(
        self, table: Any = None, columns: Sequence[str] | None = None, **attributes: Any
    ) -> None:
        if isinstance(columns, str) or (table is None and columns is not None):
            raise TypeError("columns must be a list of the names of a table's columns")
        for name in columns or ():
            if name != "time" and name not in _COLUMNS:
                raise ArgumentError(f"there is no column {name!r}; they are {', '.join(_TERMS)}")
        if isinstance(table, str | os.PathLike):
            table = _read_table(table, columns)
        if table is not None:
            present = list(table.keys())
            for name in dict.fromkeys(["time", *(present if columns is None else columns)]):
                if name not in present:
                    raise ArgumentError(f"the table has no column {name!r}")
                if (key := _OLDER_NAMES.get(name, name)) in attributes:
                    raise ArgumentError(f"{key} is given twice")
                attributes[key] = np.asarray(table[name])
        super().__init__(**attributes)


BASES: dict[str, type[Element]] = {
    **dict.fromkeys(("Wake", "WakeFromTable"), TabulatedWake),
    **dict.fromkeys(("WakeResonator", "WakeThickResistiveWall"), BunchedElement),
    **dict.fromkeys(("WakeFromImpedance", "BeamLoading", "TransverseDamper"), BunchedElement),
}
"""The class from which each of these types derives."""
