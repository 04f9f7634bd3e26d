"""Shares particle memory on a CUDA device, by DLPack and the CUDA Array Interface."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._base._errors import UnsupportedError
from .._ffi import _abi
from .._ffi._constants import SXL_DEVICE_READ, SXL_DEVICE_WRITE
from .._ffi._handle import Handle, Uncopyable, borrow_array, when_collected
from . import _dlpack
from ._controller import Controller


class CudaArray(Uncopyable):
    """One view of a field on a CUDA device. It ends when this and all arrays over it are gone.

    Our work on the field has always finished when the user's code runs, so no stream need wait.
    """

    def __init__(
        self,
        particles: Handle,
        controller: Controller,
        field: str,
        dtype: DTypeLike,
        *,
        writable: bool,
    ) -> None:
        selection = ",".join(controller.devices.id)
        number = selection.removeprefix("cuda:")
        if not number.isdigit():
            raise UnsupportedError(
                f"this needs a job on one CUDA device, not on {selection}; "
                "make the job with device='cuda'"
            )
        access = SXL_DEVICE_WRITE if writable else SXL_DEVICE_READ
        memory, offset = _abi.sxl_particles_view_device(
            particles, controller._handle, field, access
        )
        when_collected(self, _abi.sxl_particles_end_view, particles, field, access)
        self._field = field
        self._device = int(number)
        self.address: int = memory + offset
        self.shape: tuple[int] = (_abi.sxl_particles_count(particles),)
        self.dtype = np.dtype(dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # PyTorch refuses an array that is marked read-only.
        return {
            "version": 3,
            "data": (self.address if self.shape[0] > 0 else 0, False),
            "shape": self.shape,
            "strides": None,
            "typestr": self.dtype.str,
            "stream": None,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CUDA, self._device

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError(f"{self!r} is shared only in place; take it, and then copy it")
        # A capsule's deleter may run on any thread and at exit, so it must be C. NumPy supplies one
        # that keeps `self` alive, and reads no item of the array.
        capsule = borrow_array(
            self, self.address, self.shape, self.dtype, writable=True
        ).__dlpack__()
        head, _ = _dlpack.open_capsule(capsule)
        head.data = self.__cuda_array_interface__["data"][0]
        head.device_type, head.device_id = self.__dlpack_device__()
        return capsule

    def __repr__(self) -> str:
        return f"<{self.shape[0]} values of {self._field} on cuda:{self._device}>"
