"""Passes a line to the C library's reader, the one place that knows Xsuite's spellings."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ..._base._errors import Error, UnsupportedError
from ..._lattice._elements import Elements
from ..._particles._reference import Reference

Description = dict[str, Any]
"""An element, or the settings of a line, as Xsuite's JSON holds them."""

_READERS_PREFIX = "the lattice's text: "


def describe_reference(reference: Reference | None) -> Description:
    """Return the settings that give a line its reference particle."""
    return {} if reference is None else {"particle_ref": dict(vars(reference))}


def build_line(
    origin: str, settings: Description, elements: Mapping[str, Description], names: Sequence[str]
) -> Elements:
    """Return the line so described. Its errors name the `origin`."""
    document = {"__class__": "Line", **settings, "elements": elements, "element_names": names}
    try:
        return Elements.parse(json.dumps(document, default=lambda numbers: numbers.tolist()))
    except Error as error:
        raise type(error)(f"{origin}: {str(error).removeprefix(_READERS_PREFIX)}") from None


class Refusals:
    """Collects all that cannot be imported, so that one error lists it."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = defaultdict(dict)

    def __bool__(self) -> bool:
        return bool(self._names)

    def add(self, what: str, name: str) -> None:
        """Note that the element `name` has something unsupported."""
        self._names[what][name] = None

    def raise_if_any(self, origin: str) -> None:
        """Raise UnsupportedError if anything was noted."""
        if self._names:
            items = (f"\n  {what}: {', '.join(names)}" for what, names in self._names.items())
            raise UnsupportedError(
                f"{origin}: these affect tracking, and are not supported:{''.join(items)}"
            )
