"""Ties the lifetime of C objects, and of arrays over their memory, to Python's."""

import ctypes
import weakref
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray


def when_collected(owner: object, action: Callable[..., object], *arguments: object) -> None:
    """Call `action` once `owner` is gone, but not at exit, when other threads may still use it."""
    finalizer = weakref.finalize(owner, action, *arguments)
    finalizer.atexit = False


class Handle:
    """One reference to a C object. ctypes takes it in place of the pointer.

    `kept` holds the Python objects that the C object points to, which must outlast it.
    """

    __slots__ = ("__weakref__", "_as_parameter_", "kept")

    def __init__(self, pointer: object, release: Callable[[object], object]) -> None:
        self._as_parameter_ = pointer
        self.kept: dict[Any, Any] = {}
        when_collected(self, release, pointer)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "this object lives in the C library, and cannot be pickled; save it instead"
        )


class Uncopyable:
    """Refuses `copy` and `pickle`, which would otherwise give a second name for one C object."""

    __slots__ = ()

    def __reduce_ex__(self, _protocol: object) -> NoReturn:
        name = type(self).__name__
        raise TypeError(f"a {name} cannot be copied or pickled; make another from its arguments")


class _ArrayBase:
    """The base of an array over C memory: NumPy keeps it alive, and it keeps the owner alive."""

    def __init__(self, owner: object, interface: dict[str, object]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def borrow_array(
    owner: object, pointer: Any, shape: tuple[int, ...], dtype: DTypeLike, *, writable: bool
) -> NDArray[Any]:
    """Return an array over the memory at `pointer`, which is valid while `owner` lives."""
    if 0 in shape:  # The pointer may then be NULL, which NumPy refuses.
        empty = np.empty(shape, dtype)
        empty.flags.writeable = writable
        return empty
    address = pointer if isinstance(pointer, int) else ctypes.addressof(pointer.contents)
    interface = {
        "version": 3,
        "data": (address, not writable),
        "shape": shape,
        "typestr": np.dtype(dtype).str,
    }
    return np.asarray(_ArrayBase(owner, interface))
