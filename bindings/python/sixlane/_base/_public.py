"""Gives classes the module under which users know them."""

from typing import TypeVar

_Class = TypeVar("_Class", bound=type)


def public(cls: _Class) -> _Class:
    """Make a class's module `sixlane`, so that pickles and tracebacks name no private module."""
    cls.__module__ = "sixlane"
    return cls
