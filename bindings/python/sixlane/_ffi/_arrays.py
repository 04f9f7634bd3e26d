"""Converts users' values to the C library's types of array, refusing any that would change."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError


def check_plain(name: str, values: object) -> None:
    """Refuse a mask or a unit, which NumPy would drop without warning."""
    if isinstance(values, list | tuple):
        if any(issubclass(kind, np.ndarray | list | tuple) for kind in set(map(type, values))):
            for row in values:
                check_plain(name, row)
    elif isinstance(values, np.ndarray) and type(values) is not np.ndarray:
        if np.ma.is_masked(values):
            raise ArgumentError(f"{name} has masked entries; leave them out, or fill them")
        if (unit := getattr(values, "unit", getattr(values, "units", None))) is not None:
            raise ArgumentError(f"{name} has the unit {unit}; give plain numbers, in our units")


def as_numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    """Return `values` as an array of their own type, which must be of real numbers."""
    check_plain(name, values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise ArgumentError(f"{name} has rows of different lengths") from None
    # Python's integers become objects beyond 64 bits.
    if array.dtype.kind not in "biuf":
        raise ArgumentError(
            f"{name} must hold real numbers that fit in 64 bits, not {values!r:.60}"
        )
    return array


def as_reals(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Return `values` as doubles."""
    return as_type(name, values, np.dtype(np.float64))


def as_integers(name: str, values: ArrayLike) -> NDArray[np.int64]:
    """Return `values` as 64-bit integers, which each must equal exactly."""
    array = as_numbers(name, values)
    with np.errstate(invalid="ignore"):
        integers = array.astype(np.int64, copy=False)
    changed = array[integers != array]
    if changed.size:
        raise ArgumentError(f"{name} must hold integers that fit in 64 bits, not {changed[0]}")
    if array.dtype.kind == "f":
        rounded = array[np.abs(array) >= 2.0 ** (np.finfo(array.dtype).nmant + 1)]
        if rounded.size:
            raise ArgumentError(
                f"{name} holds {rounded[0]}, which {array.dtype} may have rounded; give integers"
            )
    return integers


def as_type(name: str, values: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return `values` in any type of number. A real may be rounded, but not to infinity."""
    array = as_numbers(name, values)
    if dtype.kind == "u" and array.dtype.kind == "f" and isinstance(values, list | tuple):
        # NumPy rounds to reals a list whose integers lie on both sides of 2**63.
        items = np.asarray(values, dtype=object)
        if all(isinstance(item, int) and item >= 0 for item in items.flat):
            array = items.astype(np.uint64)
    if array.dtype == dtype:
        return array
    with np.errstate(invalid="ignore", over="ignore"):
        converted = array.astype(dtype)
    kept = np.isinf(converted) == np.isinf(array) if dtype.kind == "f" else converted == array
    if not kept.all():
        raise ArgumentError(f"{name} holds {array[~kept][0]}, which does not fit in {dtype}")
    return converted


def real_pointer(array: NDArray[np.float64]) -> object:
    """Return a pointer to a contiguous array, which keeps the array alive."""
    return array.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
