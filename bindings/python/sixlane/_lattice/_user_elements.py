"""The two types of element that run users' code."""

import _ctypes
import ctypes
import importlib
from collections.abc import Mapping
from typing import Any, ClassVar

from .._base._errors import ArgumentError, UnsupportedError
from .._ffi import _abi
from .._ffi._function import checked_real
from ._callbacks import HostCallback, run_callback
from ._element import Element, described, set_expression

ElementFunction = _abi.sxl_element_function
"""The ctypes prototype of a UserElement's function."""

# Keys of a buffer's `kept`, beside those of the functions.
HAS_CALLBACKS = "has callbacks"
OWN_SOURCE_CODE = "own source code"  # After loading: the elements whose source code was set since.


class KeptFunction:
    """One element's function. A track call may be using it, so it lasts as long as the buffer."""

    def __init__(self) -> None:
        self.function: Any = None
        self.code: dict[int, object] = {}


class _FunctionElement(Element):
    """An element with a function, which its buffer keeps alive."""

    __slots__ = ()
    _extras: ClassVar[tuple[str, ...]] = ("function",)

    def _bind(self, kept: KeptFunction, function: Any) -> None:
        raise NotImplementedError

    @property
    def function(self) -> Any:
        """The element's function, or None. Files do not hold it."""
        buffer, name = self._address
        kept = buffer.kept.get((self._type, name))
        return None if kept is None else kept.function

    @function.setter
    def function(self, function: Any) -> None:
        buffer, name = self._address
        kept = buffer.kept.setdefault((self._type, name), KeptFunction())
        self._bind(kept, function)
        kept.function = function

    def _values(self) -> dict[str, Any]:
        return super()._values() | {"function": self.function}

    def __copy__(self) -> Element:
        return type(self)(name=self.name, **self._values())

    def __deepcopy__(self, _memo: object) -> Element:
        return self.__copy__()


def _address_of(function: Any) -> int:
    if isinstance(function, _ctypes.CFuncPtr | ctypes.c_void_p):
        address = ctypes.cast(function, ctypes.c_void_p).value or 0
    elif type(function).__module__ == "_cffi_backend":
        address = int(importlib.import_module("_cffi_backend").FFI().cast("uintptr_t", function))
    else:
        address = getattr(function, "address", function)  # That of numba's cfunc.
    if not isinstance(address, int) or isinstance(address, bool):
        raise TypeError(
            f"function must be a C function pointer, from ctypes, cffi or numba.cfunc, or its "
            f"address, not {function!r}; for Python code, use sixlane.Callback"
        )
    if not 0 < address < 1 << 8 * ctypes.sizeof(ctypes.c_void_p):
        raise ArgumentError(f"function has the address {address}, where no function can be")
    return address


@described
class UserElement(_FunctionElement):
    """`parameters` may be a dictionary, whose names then become attributes.

    `function` is a C function pointer of the type `sixlane.ElementFunction`, for the CPU back end.
    """

    __slots__ = ()
    parameter_names: str

    def _bind(self, kept: KeptFunction, function: Any) -> None:
        address = 0 if function is None else _address_of(function)
        kept.code[id(function)] = function
        _abi.sxl_elements_set_function(*self._address, ElementFunction(address), None)

    def _parameter_names(self) -> list[str]:
        return self.parameter_names.replace(",", " ").split()

    def _set_parameters(self, parameters: Mapping[str, float]) -> None:
        for name in parameters:
            if not isinstance(name, str) or not name.isidentifier():
                raise ArgumentError(f"the parameter's name {name!r} is not an identifier")
            if hasattr(type(self), name):
                raise ArgumentError(f"the parameter's name {name!r} is taken")
        values = [checked_real(name, value) for name, value in parameters.items()]
        old_names = self.parameter_names
        self.parameter_names = ",".join(parameters)
        try:
            self.parameters = values
        except ArgumentError:
            self.parameter_names = old_names
            raise

    def _values(self) -> dict[str, Any]:
        # Source code that is set counts as the user's own, so a copy would bypass trust_source.
        buffer, name = self._address
        own_code = buffer.kept.get(OWN_SOURCE_CODE)
        from_file = own_code is not None and name not in own_code and self.source
        if from_file and not _abi.sxl_elements_get_option(buffer, "trust_source"):
            raise UnsupportedError(
                f"element {name!r} (UserElement): its source is code from a file; to copy it, "
                "set its line's trust_source, if you trust the file"
            )
        return super()._values()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._parameter_names():
            raise AttributeError(f"UserElement has no attribute or parameter {name!r}")
        return _abi.sxl_elements_get_number(*self._address, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "parameters" and isinstance(value, Mapping):
            self._set_parameters(value)
        elif hasattr(type(self), name) or name not in self._parameter_names():
            super().__setattr__(name, value)
        elif isinstance(value, str):
            set_expression(self, name, value)
        else:
            _abi.sxl_elements_set_number(*self._address, name, checked_real(name, value))
        if name == "source":
            buffer, key = self._address
            buffer.kept.get(OWN_SOURCE_CODE, set()).add(key)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._parameter_names()]

    def __reduce__(self) -> tuple[object, ...]:
        if self.function is not None:
            raise TypeError("a UserElement that has a C function cannot be pickled")
        return super().__reduce__()


@described
class Callback(_FunctionElement):
    """It calls `function(particles, turn)` when a set stands just behind it.

    An exception in the function stops tracking there, and the track call raises it.
    """

    __slots__ = ()

    def __init__(
        self, function: HostCallback | None = None, *, name: str | None = None, **attributes: Any
    ) -> None:
        super().__init__(name=name, function=function, **attributes)

    def _bind(self, kept: KeptFunction, function: Any) -> None:
        if function is None:
            _abi.sxl_elements_set_callback(*self._address, _abi.sxl_element_callback(), None)
            return
        if not callable(function):
            raise TypeError(f"function must be callable with (particles, turn), not {function!r}")

        def call(_user: object, particles: object, turn: int) -> bool:
            current = kept.function
            return current is not None and run_callback(current, particles, turn)

        entry = kept.code.setdefault(0, _abi.sxl_element_callback(call))
        self._address[0].kept[HAS_CALLBACKS] = True
        _abi.sxl_elements_set_callback(*self._address, entry, None)
