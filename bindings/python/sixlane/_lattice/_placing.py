"""Puts elements into a buffer: free ones, its own, and those of other lines."""

import contextlib
import itertools
from collections.abc import Sequence
from typing import Any

from .._base._errors import Error
from .._ffi import _abi
from .._ffi._handle import Handle
from .._ffi._table import Table
from ._element import Element, is_defined, set_expression
from ._element_classes import element_at, element_named


class Placer:
    """The state of one call that adds to a buffer. It copies another line's element only once."""

    def __init__(self, buffer: Handle) -> None:
        self._buffer = buffer
        self._copies: dict[tuple[Handle, str], Element] = {}
        self._settles_clashes = False
        self._placed: set[str] | None = None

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

    def extend(self, elements: Sequence[Element]) -> None:
        """Append all the elements or none, as `Elements.extend` describes."""
        # A Drive names its targets in a text, which would not follow them to other names.
        self._settles_clashes = not any(getattr(each, "_type", "") == "Drive" for each in elements)
        first = end = _abi.sxl_elements_count(self._buffer)
        try:
            for element in elements:
                clashes = self._clashes(element) and self._has_place(element._address[1])
                placed = self.insert(end, self._counterpart(element) if clashes else element)
                end += 1
                if self._placed is not None:
                    self._placed.add(placed._address[1])
        except BaseException:
            if end > first:
                _abi.sxl_elements_remove(self._buffer, first, end)
            raise

    def _clashes(self, element: Element) -> bool:
        """Return whether the element is of another line, and its name is taken here."""
        return (
            self._settles_clashes
            and isinstance(element, Element)
            and not element._free
            and element._address[0] is not self._buffer
            and element._address not in self._copies
            and is_defined(self._buffer, element._address[1])
        )

    def _has_place(self, name: str) -> bool:
        if self._placed is None:
            self._placed = set(Table(_abi.sxl_elements_describe(self._buffer)).name.tolist())
        return name in self._placed

    def _counterpart(self, element: Element) -> Element:
        """Return the member of its family here that equals it, or else define a new member."""
        source, name = element._address
        attributes = element._values()
        self._bring_named(element, attributes)
        expressions = _expressions_of(source, name)
        for own in itertools.chain([name], (f"{name}:{n}" for n in itertools.count(2))):
            if not is_defined(self._buffer, own):
                break
            ours = element_named(self._buffer, own)
            if (type(ours), ours._values()) == (type(element), attributes) and (
                not expressions or _expressions_of(self._buffer, own) == expressions
            ):
                return self._copies.setdefault(element._address, ours)
        made = self.define(element, own)
        for member, (expression, value) in expressions.items():
            with contextlib.suppress(Error):  # This line may lack the knob.
                set_expression(made, member, expression)
                if _abi.sxl_elements_get_knob(self._buffer, f"{own}->{member}") != value:
                    _abi.sxl_elements_set_knob(self._buffer, f"{own}->{member}", value)
        return made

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
        """Copy a slice's parent, or a shared table, and put its name here into `attributes`."""
        source = element._address[0]
        for name, attribute in element._attributes.items():
            target = getattr(element, name) if attribute.kind == "name" else None
            if not target or source is self._buffer:
                continue
            named = element_named(source, target)
            if self._clashes(named):
                self._counterpart(named)
            elif named._address not in self._copies and not is_defined(self._buffer, target):
                self.define(named)
            attributes[name] = self._copies.get(named._address, named).name


def _expressions_of(buffer: Handle, name: str) -> dict[str, tuple[str, float]]:
    """Return the expression and the value of each number of an element that has one."""
    rows = Table(_abi.sxl_elements_describe_knobs(buffer, f"{name}->")).rows()
    return {row["name"].rpartition(".")[2]: (row["expression"], row["value"]) for row in rows}


def _name_for(element: object, name: str | None) -> str | None:
    if not isinstance(element, Element):
        raise TypeError(f"expected an element, such as sixlane.Drift(length=1), not {element!r}")
    return element.name if name is None else name
