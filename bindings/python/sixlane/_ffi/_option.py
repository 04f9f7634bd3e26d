"""Presents the named options of a C object as Python properties."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar, overload

from ._function import Function
from ._handle import Handle

_Value = TypeVar("_Value", bound=float)


class _HasOptions(Protocol):
    _handle: Handle

    @property
    def _option_calls(self) -> tuple[Function, Function]:
        """The C functions that get and set an option."""


class Option(Generic[_Value]):
    """The option that has the same name as the class attribute which holds this."""

    def __init__(self, kind: Callable[[float], _Value], doc: str) -> None:
        self._kind: Callable[[float], _Value] = kind
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, instance: None, owner: type) -> "Option[_Value]": ...
    @overload
    def __get__(self, instance: _HasOptions, owner: type) -> _Value: ...
    def __get__(self, instance: _HasOptions | None, owner: type) -> "Option[_Value] | _Value":
        if instance is None:
            return self
        get, _ = instance._option_calls
        return self._kind(get(instance._handle, self._name))

    def __set__(self, instance: _HasOptions, value: _Value) -> None:
        _, set_ = instance._option_calls
        set_(instance._handle, self._name, value)
