"""Checks the classes of arguments, so that a mistake is a TypeError and not an AttributeError."""

from collections.abc import Iterable
from typing import TypeVar

_Object = TypeVar("_Object")


def expect(kind: type[_Object], value: object) -> _Object:
    """Return `value`, which must be an instance of one of the package's classes."""
    if not isinstance(value, kind):
        raise TypeError(f"expected a sixlane.{kind.__name__}, not {value!r:.60}")
    return value


def one_or_several(kind: type[_Object], values: object) -> list[_Object]:
    """Return the instances of a class that an argument stands for: itself, or its items."""
    if isinstance(values, (kind, str)) or not isinstance(values, Iterable):
        return [expect(kind, values)]
    return [expect(kind, value) for value in values]
