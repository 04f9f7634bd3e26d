"""Users' kernels."""

import contextlib
import ctypes
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base._errors import ArgumentError, BusyError, NotFoundError
from .._base._public import public
from .._devices._resource import Resource
from .._ffi import _abi
from .._ffi._arrays import as_type
from .._ffi._handle import Handle
from .._ffi._table import Table
from .._particles._particles import Particles
from ._buffer import DTYPES, Buffer, as_shape

_NUMBERS = re.compile(rf"({'|'.join(DTYPES)})(2|3|4|8|16)?")


@public
@dataclass(frozen=True)
class LocalMemory:
    """The argument for a `local` pointer: so many bytes for each work-group."""

    nbytes: int


def _extents(name: str, sizes: int | Sequence[int]) -> tuple[int, object]:
    array = as_type(name, as_shape(sizes), np.dtype(np.int64))
    return array.size, array.ctypes.data_as(ctypes.POINTER(ctypes.c_int64))


def _set_bytes(kernel: Handle, name: str, data: bytes) -> None:
    _abi.sxl_kernel_set_bytes(kernel, name, len(data), data)


def _set_field(kernel: Handle, name: str, particles: Particles, field: object) -> None:
    _abi.sxl_kernel_set_field(kernel, name, particles._handle, field)
    kernel.kept[name] = particles._handle  # It holds the arrays that the set wraps.


def _set_value(kernel: Handle, name: str, type_name: str, value: Any) -> None:
    numbers = _NUMBERS.fullmatch(type_name)
    if isinstance(value, bytes):
        _set_bytes(kernel, name, value)
    elif numbers and numbers[2]:
        vector = as_type(name, value, DTYPES[numbers[1]])
        if vector.shape != (int(numbers[2]),):
            raise ArgumentError(f"{name} is {type_name}, but its value has shape {vector.shape}")
        padding = bytes(vector.itemsize if vector.size == 3 else 0)
        _set_bytes(kernel, name, vector.tobytes() + padding)
    elif not numbers and not type_name.endswith("*") and isinstance(value, np.number | np.void):
        _set_bytes(kernel, name, value.tobytes())
    elif isinstance(value, int | np.integer | np.bool_):
        if type_name == "ulong" and int(value) >= 1 << 63:
            _set_bytes(kernel, name, as_type(name, value, DTYPES["ulong"]).tobytes())
        elif not -(1 << 63) <= int(value) < 1 << 63:
            raise ArgumentError(f"{name} is {type_name}, and cannot take the integer {value}")
        else:
            _abi.sxl_kernel_set_integer(kernel, name, int(value))
    elif isinstance(value, float | np.floating):
        _abi.sxl_kernel_set_real(kernel, name, value)
    else:
        hint = "; pass a sixlane.Buffer, or (particles, field)" if type_name.endswith("*") else ""
        raise TypeError(f"{name} is {type_name}, and cannot take {type(value).__name__}{hint}")


@public
class Kernel(Resource):
    """A kernel of a program, with arguments of its own: `kernel(grid, *arguments, **arguments)`.

    An argument holds until it is set again, and is kept alive. It is one of:

    - a number, or a sequence of numbers for a vector type;
    - a `Buffer`, or a `LocalMemory`;
    - `(particles, field)`, or `particles` alone for the field that has the parameter's name;
    - a NumPy scalar or `bytes`, for a struct or a typedef.
    """

    __slots__ = ("_calling", "_name", "_types")

    def __init__(self, program: Resource, name: str) -> None:
        pointer = _abi.sxl_kernel_create(program._handle, name)
        self._own(program.controller, pointer, _abi.sxl_kernel_release)
        self._name = name
        self._types = {row["name"]: row["type"] for row in self.parameters.rows()}
        self._calling = threading.Lock()

    @property
    def name(self) -> str:
        """Its name in the source code."""
        return self._name

    @property
    def parameters(self) -> Table:
        """Its parameters in order, with the columns `name`, `type`, `space` and `read_only`."""
        return Table(_abi.sxl_kernel_describe(self._handle))

    def profile(self) -> Table:
        """Return its launches, its time compiling and running, and the copies that it caused."""
        return Table(_abi.sxl_kernel_get_profile(self._handle))

    def _work_group(self) -> tuple[tuple[int, ...], int, int]:
        sizes = (ctypes.c_int64 * 3)()
        largest, multiple = _abi.sxl_kernel_get_work_group(self._handle, sizes)
        return tuple(sizes), largest, multiple

    @property
    def work_group(self) -> tuple[int, ...] | None:
        """The three sizes of a work-group, or None if the driver chooses. Set one to three."""
        sizes = self._work_group()[0]
        return sizes if any(sizes) else None

    @work_group.setter
    def work_group(self, sizes: int | Sequence[int] | None) -> None:
        extents = _extents("work_group", () if sizes is None else sizes)
        with self._exclusive() as handle:
            _abi.sxl_kernel_set_work_group(handle, *extents)

    @property
    def largest_work_group(self) -> int:
        """The most items that a work-group may have."""
        return self._work_group()[1]

    @property
    def work_group_multiple(self) -> int:
        """The kernel runs best with work-groups of a multiple of this."""
        return self._work_group()[2]

    @contextlib.contextmanager
    def _exclusive(self) -> Iterator[Handle]:
        # The library locks each call, but setting the arguments and launching are several calls.
        if not self._calling.acquire(blocking=False):
            raise BusyError("the kernel is in use on another thread")
        try:
            yield self._handle
        finally:
            self._calling.release()

    def _bind(self, by_position: Sequence[object], by_name: dict[str, object]) -> dict[str, object]:
        if len(by_position) > len(self._types):
            raise TypeError(
                f"{self._summary()} takes {len(self._types)} arguments, not {len(by_position)}"
            )
        bound = dict(zip(self._types, by_position, strict=False))
        for name in by_name:
            if name in bound:
                raise TypeError(f"{self._summary()} got two values for {name}")
            if name not in self._types:
                raise NotFoundError(f"{self._summary()} has no parameter {name!r}")
        return bound | by_name

    def _set(self, handle: Handle, arguments: dict[str, object]) -> None:
        for name, value in arguments.items():
            match value:
                case Buffer():
                    _abi.sxl_kernel_set_buffer(handle, name, value._handle)
                case LocalMemory():
                    _abi.sxl_kernel_set_local(handle, name, value.nbytes)
                case Particles():
                    _set_field(handle, name, value, name)
                case (Particles() as particles, field):
                    _set_field(handle, name, particles, field)
                case _:
                    _set_value(handle, name, self._types[name], value)

    def set(self, /, *by_position: object, **by_name: object) -> None:
        """Set any of the arguments."""
        with self._exclusive() as handle:
            self._set(handle, self._bind(by_position, by_name))

    def __call__(
        self, grid: int | Sequence[int], /, *by_position: object, **by_name: object
    ) -> None:
        """Set any of the arguments, and run on a grid of one to three sizes until it is done."""
        extents = _extents("grid", grid)
        with self._exclusive() as handle:
            self._set(handle, self._bind(by_position, by_name))
            _abi.sxl_kernel_launch(handle, *extents)

    def _summary(self) -> str:
        parameters = ", ".join(f"{type_name} {name}" for name, type_name in self._types.items())
        return f"{self._name}({parameters})"
