"""Converts users' values to the C library's two types of array, refusing any that would change."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError


def _numbers(name: str, values: ArrayLike) -> NDArray[Any]:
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
    return _numbers(name, values).astype(np.float64, copy=False)


def as_integers(name: str, values: ArrayLike) -> NDArray[np.int64]:
    """Return `values` as 64-bit integers, which each must equal exactly."""
    array = _numbers(name, values)
    with np.errstate(invalid="ignore"):
        integers = array.astype(np.int64, copy=False)
    changed = array[integers != array]
    if changed.size:
        raise ArgumentError(f"{name} must hold integers that fit in 64 bits, not {changed[0]}")
    return integers


def real_pointer(array: NDArray[np.float64]) -> object:
    """Return a pointer to a contiguous array, which keeps the array alive."""
    return array.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
