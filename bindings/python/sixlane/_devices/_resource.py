"""C objects that hold memory on a device, which users may free before they are collected."""

from collections.abc import Callable
from typing import TypeVar

from .._base._errors import ArgumentError
from .._ffi._handle import Handle, Uncopyable
from ._controller import Controller

_Self = TypeVar("_Self", bound="Resource")


class Resource(Uncopyable):
    """An object that is released when collected, by `release()`, or at the end of a `with`."""

    __slots__ = ("__weakref__", "_controller", "_reference")

    def _own(
        self, controller: Controller, pointer: object, release: Callable[[object], object]
    ) -> None:
        self._controller = controller
        self._reference: Handle | None = Handle(pointer, release)

    @property
    def _handle(self) -> Handle:
        if (handle := self._reference) is None:
            raise ArgumentError(f"this {type(self).__name__} has been released")
        return handle

    @property
    def controller(self) -> Controller:
        """The controller of the device that it is on."""
        return self._controller

    def release(self) -> None:
        """Free the object. Any further use is an error, but what depends on it stays valid."""
        # A call under way on another thread holds the handle, and so ends safely.
        self._reference = None

    def __enter__(self: _Self) -> _Self:
        _ = self._handle
        return self

    def __exit__(self, *_exception: object) -> None:
        self.release()

    def _summary(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        summary = "released" if self._reference is None else self._summary()
        return f"<sixlane.{type(self).__name__}: {summary}>"
