"""Calls a C function with checked arguments, and turns its status into an exception."""

import ctypes
import functools
import operator
from collections.abc import Callable
from typing import Any, Final

from .._base._errors import (
    ArgumentError,
    BusyError,
    CancelledError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    LibraryError,
    NoSolutionError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
)
from . import _constants, _library

ERROR_OF_STATUS: dict[int, type[Error]] = {
    _constants.SXL_ERROR_ARGUMENT: ArgumentError,
    _constants.SXL_ERROR_NOT_FOUND: NotFoundError,
    _constants.SXL_ERROR_MEMORY: OutOfMemoryError,
    _constants.SXL_ERROR_FILE: FileError,
    _constants.SXL_ERROR_FORMAT: FormatError,
    _constants.SXL_ERROR_UNSUPPORTED: UnsupportedError,
    _constants.SXL_ERROR_DEVICE: DeviceError,
    _constants.SXL_ERROR_BUSY: BusyError,
    _constants.SXL_CANCELLED: CancelledError,
    _constants.SXL_ERROR_NO_SOLUTION: NoSolutionError,
}

STATUS: Final = object()
"""Stands for the result type of a function that can fail."""


def _is_masked(value: Any) -> bool:
    # This avoids np.ma.is_masked(), since NumPy is slow to import.
    return getattr(value, "size", 0) == 1 and bool(getattr(value, "recordmask", False))


def _checked_integer(bits: int, name: str, value: Any) -> int:
    if _is_masked(value):
        raise ArgumentError(f"{name} is masked")
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        raise ArgumentError(f"{name} is {number}, which does not fit in {bits} bits")
    return number


def checked_real(name: str, value: Any) -> float:
    """Return `value` as a double, or raise an error that gives its name."""
    kind = getattr(getattr(value, "dtype", None), "kind", "f")
    if not hasattr(type(value), "__float__") or isinstance(value, complex) or kind not in "biuf":
        raise TypeError(f"{name} must be a real number, not {value!r}")
    if _is_masked(value):
        raise ArgumentError(f"{name} is masked")
    try:
        return float(value)
    except OverflowError:
        raise ArgumentError(f"{name} is too large for a double") from None


def checked_text(name: str, value: Any) -> bytes:
    """Return `value` as a C string, or raise an error that gives its name."""
    if not isinstance(value, str | bytes):
        raise TypeError(f"{name} must be a string, not {value!r}")
    try:
        encoded = value.encode() if isinstance(value, str) else value
    except UnicodeEncodeError:
        raise ArgumentError(f"{name} {value!r} is not valid Unicode") from None
    if b"\0" in encoded:
        raise ArgumentError(f"{name} {value!r} holds a NUL character")
    return encoded


# Left to itself, ctypes wraps large integers and cuts strings at a NUL, both in silence.
_CONVERTERS: dict[type, Callable[[str, Any], Any]] = {
    ctypes.c_int32: functools.partial(_checked_integer, 32),
    ctypes.c_int64: functools.partial(_checked_integer, 64),
    ctypes.c_double: checked_real,
    ctypes.c_char_p: lambda name, value: None if value is None else checked_text(name, value),
}


def _to_python(value: Any) -> Any:
    value = getattr(value, "value", value)
    return value.decode(errors="replace") if isinstance(value, bytes) else value


class Function:
    """A function of the C library, which is looked up at its first call.

    Trailing pointer arguments that the caller leaves out are results. They are allocated here and
    returned: one as it is, several as a tuple.
    """

    def __init__(self, name: str, result: Any, *parameters: tuple[str, Any]) -> None:
        self._name = name
        self._result = result
        self._parameters = parameters
        self._converters = [
            (place, name, _CONVERTERS[ctype])
            for place, (name, ctype) in enumerate(parameters)
            if ctype in _CONVERTERS
        ]

    @functools.cached_property
    def _symbol(self) -> Callable[..., Any]:
        try:
            symbol = _library.load()[self._name]
        except AttributeError:
            raise LibraryError(f"the C library lacks {self._name}: it is too old") from None
        symbol.restype = ctypes.c_int32 if self._result is STATUS else self._result
        symbol.argtypes = [ctype for _, ctype in self._parameters]
        return symbol

    def __call__(self, *arguments: object) -> Any:
        inputs = list(arguments)
        for place, name, convert in self._converters:
            if place < len(inputs):
                inputs[place] = convert(name, inputs[place])
        outputs = [pointer._type_() for _, pointer in self._parameters[len(inputs) :]]

        result = self._symbol(*inputs, *map(ctypes.byref, outputs))
        if self._result is not STATUS:
            return _to_python(result)
        if result != _constants.SXL_OK:
            raise ERROR_OF_STATUS.get(result, Error)(_library.error_message())
        if len(outputs) == 1:
            return _to_python(outputs[0])
        return tuple(map(_to_python, outputs)) if outputs else None
