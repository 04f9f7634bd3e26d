"""Arrays on an OpenCL device."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._base._errors import ArgumentError
from .._base._public import public
from .._base._type_checks import expect
from .._devices._controller import Controller
from .._devices._resource import Resource
from .._ffi import _abi
from .._ffi._arrays import as_type, check_plain
from .._ffi._table import Table

DTYPES: dict[str, np.dtype[Any]] = {
    "char": np.dtype(np.int8),
    "uchar": np.dtype(np.uint8),
    "short": np.dtype(np.int16),
    "ushort": np.dtype(np.uint16),
    "int": np.dtype(np.int32),
    "uint": np.dtype(np.uint32),
    "long": np.dtype(np.int64),
    "ulong": np.dtype(np.uint64),
    "half": np.dtype(np.float16),
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
}


def as_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    """Return one size, or several, as a tuple."""
    sizes: Any = shape if np.iterable(shape) else [shape]
    return tuple(map(operator.index, sizes))


def _opencl_type(dtype: np.dtype[Any]) -> str:
    for name, known in DTYPES.items():
        if known == dtype.newbyteorder("="):
            return name
    raise ArgumentError(f"a buffer holds integers or reals of up to 64 bits, not {dtype}")


@public
class Buffer(Resource):
    """An array of numbers on an OpenCL device, in C order. Ranges count its items as if flat.

    Args:
        controller: The controller of the kernels that will use it.
        values: Its first contents, which give it its shape.
        dtype: Its type, by default that of `values`.
    """

    __slots__ = ("_shape",)

    def __init__(
        self, controller: Controller, values: ArrayLike, dtype: DTypeLike | None = None
    ) -> None:
        check_plain("values", values)
        array = np.asarray(values) if dtype is None else as_type("values", values, np.dtype(dtype))
        self._create(controller, array.shape, array.dtype)
        self.write(array)

    @classmethod
    def zeros(
        cls, controller: Controller, shape: int | Sequence[int], dtype: DTypeLike = np.float64
    ) -> "Buffer":
        """Return a buffer of zeros, with no copy from the host."""
        buffer = cls.__new__(cls)
        buffer._create(controller, as_shape(shape), np.dtype(dtype))
        return buffer

    def _create(self, controller: Controller, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        expect(Controller, controller)
        if any(size < 0 for size in shape):
            raise ArgumentError(f"the shape {shape} has a negative size")
        pointer = _abi.sxl_buffer_create(controller._handle, _opencl_type(dtype), math.prod(shape))
        self._own(controller, pointer, _abi.sxl_buffer_release)
        self._shape = shape

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape that it was made with."""
        return self._shape

    @property
    def size(self) -> int:
        """The number of items."""
        return math.prod(self._shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of its items."""
        return DTYPES[_abi.sxl_buffer_identify(self._handle)[0]]

    @property
    def int_ptr(self) -> int:
        """Its `cl_mem`, borrowed, for `pyopencl.Buffer.from_int_ptr`."""
        return int(_abi.sxl_buffer_get_opencl(self._handle))

    def profile(self) -> Table:
        """Return the time and bytes of its writes and reads, as `Kernel.profile` names them."""
        return Table(_abi.sxl_buffer_get_profile(self._handle))

    def write(self, values: ArrayLike, begin: int = 0) -> None:
        """Copy `values` to the device, from the item `begin` on."""
        array = np.ascontiguousarray(as_type("values", values, self.dtype))
        _abi.sxl_buffer_write(self._handle, begin, begin + array.size, array.ctypes)

    def read(self, begin: int = 0, end: int | None = None) -> NDArray[Any]:
        """Return a copy of the whole in its shape, or a flat one of the items [begin, end)."""
        stop = self._end(end)
        array = np.empty(min(max(stop - begin, 0), self.size), self.dtype)
        _abi.sxl_buffer_read(self._handle, begin, stop, array.ctypes)
        return array.reshape(self._shape) if begin == 0 and end is None else array

    def fill(self, value: float, begin: int = 0, end: int | None = None) -> None:
        """Set the items [begin, end) to one value."""
        number = as_type("value", value, self.dtype)
        if number.ndim != 0:
            raise ArgumentError(f"value must be one number, but has the shape {number.shape}")
        _abi.sxl_buffer_fill(self._handle, begin, self._end(end), number.ctypes)

    def copy_to(
        self, target: "Buffer", begin: int = 0, end: int | None = None, *, at: int = 0
    ) -> None:
        """Copy the items [begin, end) to `target`, from its item `at` on, within the device."""
        expect(Buffer, target)
        _abi.sxl_buffer_copy(self._handle, begin, self._end(end), target._handle, at)

    def _end(self, end: int | None) -> int:
        return self.size if end is None else end

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("a buffer is on its device, and can only be copied")
        return np.asarray(self.read(), dtype)

    def _summary(self) -> str:
        return f"{self.dtype}{list(self._shape)}"
