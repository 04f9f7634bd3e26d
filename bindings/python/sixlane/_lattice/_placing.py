"""Puts elements into a buffer: free ones, its own, and those of other lines."""

from typing import Any

from .._ffi import _abi
from .._ffi._handle import Handle
from ._element import Element, is_defined
from ._element_classes import element_at, element_named


class Placer:
    """The state of one call that adds to a buffer. It copies another line's element only once."""

    def __init__(self, buffer: Handle) -> None:
        self._buffer = buffer
        self._copies: dict[tuple[Handle, str], Element] = {}

    def define(self, element: Element, name: str | None = None) -> Element:
        """Add an element that has no place, as `Elements.define` describes."""
        name = _name_for(element, name)
        if name is None:
            raise TypeError("an element without a place needs a name")
        attributes = element._values()
        _abi.sxl_elements_define(self._buffer, element._type, name)
        return self._fill(element_named(self._buffer, name), element, attributes)

    def insert(self, index: int, element: Element, name: str | None = None) -> Element:
        """Put an element before `index`, as `Elements.insert` describes."""
        name = _name_for(element, name)
        element = self._copies.get(element._address, element)
        if element._address == (self._buffer, name):
            _abi.sxl_elements_repeat(self._buffer, index, name)
            return element

        attributes = element._values()
        _abi.sxl_elements_insert(self._buffer, index, element._type, name)
        try:
            return self._fill(element_at(self._buffer, index), element, attributes)
        except BaseException:
            _abi.sxl_elements_remove(self._buffer, index, index + 1)
            raise

    def insert_at(self, s: float, element: Element, name: str | None = None) -> Element:
        """Put an element at a position, as `Elements.insert_at` describes."""
        # It gets its name and its attributes at the end of the line, which changes no position.
        end = _abi.sxl_elements_count(self._buffer)
        name = _name_for(element, name)
        before = element._address, element._name, element._free
        placed = self.insert(end, element, name)
        _abi.sxl_elements_remove(self._buffer, end, end + 1)
        try:
            _abi.sxl_elements_place_at(self._buffer, s, placed.name)
        except BaseException:
            element._address, element._name, element._free = before
            raise
        return placed

    def _fill(self, made: Element, element: Element, attributes: dict[str, Any]) -> Element:
        if not element._free:
            self._copies[element._address] = made
            self._bring_named(element, attributes)
        for attribute, value in attributes.items():
            setattr(made, attribute, value)
        if element._address[0] is self._buffer:
            _abi.sxl_elements_copy_expressions(*made._address, element._address[1])
        if not element._free:
            return made
        element._join(*made._address)
        return element

    def _bring_named(self, element: Element, attributes: dict[str, Any]) -> None:
        """Copy a slice's parent, or a shared table, unless the buffer has one of that name."""
        for name, attribute in element._attributes.items():
            target = attributes.get(name) if attribute.kind == "name" else None
            if target is not None and not is_defined(self._buffer, target):
                self.define(element_named(element._address[0], target))


def _name_for(element: object, name: str | None) -> str | None:
    if not isinstance(element, Element):
        raise TypeError(f"expected an element, such as sixlane.Drift(length=1), not {element!r}")
    return element.name if name is None else name
