"""Other packages' arrays on a CUDA device, by DLPack or the CUDA Array Interface."""

from typing import Any, NamedTuple

import numpy as np

from .._base._errors import ArgumentError
from . import _dlpack

# Every producer takes this stream. We wait for the whole device, and so for it too.
_DEFAULT_STREAM = 1


class Layout(NamedTuple):
    """Where an array lies. Its memory is valid while `owner` lives."""

    owner: object
    address: int
    type_name: str
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # In bytes; None if it has no gaps.
    writable: bool


def is_on_cuda(array: Any) -> bool:
    """Return whether this is an array in a CUDA device's memory."""
    if hasattr(array, "__dlpack_device__") and not isinstance(array, np.ndarray):
        return array.__dlpack_device__()[0] in (_dlpack.CUDA, _dlpack.CUDA_MANAGED)
    return hasattr(array, "__cuda_array_interface__")


def layout_on_cuda(name: str, array: Any) -> Layout:
    """Describe an array for which `is_on_cuda` holds."""
    if hasattr(array, "__dlpack__"):
        try:
            return _from_dlpack(array)
        except BufferError as error:
            # PyTorch exports a tensor by DLPack only from its current device.
            if getattr(array, "requires_grad", False) or not hasattr(
                array, "__cuda_array_interface__"
            ):
                raise ArgumentError(f"{name} cannot be shared: {error}") from error
    return _from_interface(name, array)


def _from_dlpack(array: Any) -> Layout:
    try:
        capsule = array.__dlpack__(stream=_DEFAULT_STREAM, max_version=(1, 0), copy=False)
    except TypeError:  # The producer is older than DLPack 1.
        capsule = array.__dlpack__(stream=_DEFAULT_STREAM)
    tensor, writable = _dlpack.open_capsule(capsule)
    size = tensor.type_bits * tensor.type_lanes // 8
    strides = tuple(size * s for s in tensor.strides[: tensor.ndim]) if tensor.strides else None
    address = (tensor.data or 0) + tensor.byte_offset
    # The capsule stays unused, so its own destructor lets the memory go.
    shape = tuple(tensor.shape[: tensor.ndim])
    return Layout(capsule, address, tensor.type_name(), shape, strides, writable)


def _from_interface(name: str, array: Any) -> Layout:
    interface = array.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise ArgumentError(f"{name} has masked entries; leave them out, or fill them")
    address, read_only = interface["data"]
    type_name = str(np.dtype(interface["typestr"]))
    shape = tuple(interface["shape"])
    return Layout(array, address, type_name, shape, interface.get("strides"), not read_only)


def copy_to_host(array: Any) -> Any | None:
    """Copy an array by its package's own method: CuPy's, PyTorch's or Numba's. Else return None."""
    for method in ("get", "cpu", "copy_to_host"):
        if hasattr(array, method):
            return getattr(array, method)()
    return None
