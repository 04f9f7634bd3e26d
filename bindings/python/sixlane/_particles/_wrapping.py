"""Makes users' arrays, on the host or on a CUDA device, the fields of a set."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._base._errors import ArgumentError
from .._devices import _nvrtc
from .._devices._foreign_array import Layout, is_on_cuda, layout_on_cuda
from .._ffi import _abi
from .._ffi._arrays import check_plain
from .._ffi._handle import Handle


def _layout_on_host(field: str, array: object) -> Layout:
    if not isinstance(array, np.ndarray):
        raise TypeError(
            f"{field} must be a NumPy array, or one on a CUDA device, to be wrapped, "
            f"not {type(array).__name__}"
        )
    check_plain(field, array)
    address, writable = array.ctypes.data, array.flags.writeable
    return Layout(array, address, str(array.dtype), array.shape, array.strides, writable)


class Wrappable:
    """An array that is fit to be a field whose values have the type `dtype`."""

    def __init__(self, field: str, array: Any, dtype: DTypeLike) -> None:
        self._field = field
        self._is_on_cuda = is_on_cuda(array)
        layout = (layout_on_cuda if self._is_on_cuda else _layout_on_host)(field, array)
        wanted = np.dtype(dtype)
        if layout.type_name != wanted.name:
            raise ArgumentError(f"{field} must hold {wanted} to be wrapped, not {layout.type_name}")
        if len(layout.shape) != 1:
            raise ArgumentError(f"{field} must have one dimension, not the shape {layout.shape}")
        self.size = layout.shape[0]
        if self.size > 1 and layout.strides and layout.strides[0] != wanted.itemsize:
            stride = layout.strides[0]
            raise ArgumentError(f"{field} must be contiguous, but has the stride {stride}")
        if not layout.writable:
            raise ArgumentError(f"{field} is read-only, so it cannot be wrapped")
        self._layout = layout

    def wrap_in(self, particles: Handle) -> None:
        """Make it the field of a new set of its size, which keeps its memory alive."""
        particles.kept[self._field] = self._layout.owner
        if not self._is_on_cuda:
            _abi.sxl_particles_wrap(particles, self._field, self._layout.address)
        elif self.size > 0:
            _nvrtc.load()
            _abi.sxl_particles_wrap_device(particles, self._field, self._layout.address)
