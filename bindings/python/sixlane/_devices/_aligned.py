"""Arrays that devices can share with the host."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._base._errors import ArgumentError
from .._ffi import _abi
from .._ffi._handle import Handle, borrow_array


def aligned_array(count: int, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Return `count` zeros, aligned so that any device that can share host memory shares them."""
    count, item = operator.index(count), np.dtype(dtype)
    if count < 0:
        raise ArgumentError(f"the count {count} is negative")
    if item.kind not in "biufc":
        raise ArgumentError(f"an aligned array holds numbers, not {item}")
    address = _abi.sxl_array_allocate(count * item.itemsize)
    owner = Handle(address, _abi.sxl_array_free)
    array = borrow_array(owner, address, (count,), item, writable=True)
    array.fill(0)
    return array
