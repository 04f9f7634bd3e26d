"""Imports a live Xsuite line, and follows its changes."""

from collections.abc import Iterable
from typing import Any

from ..._elements import Elements
from ..._errors import StructureError
from .._document import Description, build_line
from .._source import pick
from ._describe import describe_element, describe_settings, fingerprint_elements

_ORIGIN = "the Xsuite line"


class XsuiteElements(Elements):
    """A line that `from_xsuite` imported, and that can take up changes to the Xsuite line."""

    __slots__ = ("_line", "_names", "_prints", "_settings")

    def __init__(self, line: Any) -> None:
        self._line = line
        self._settings = describe_settings(line)
        self._names = tuple(line.element_names)
        self._prints = fingerprint_elements(line)
        elements = self._describe(self._prints)
        self._handle = build_line(_ORIGIN, self._settings, elements, self._names)._handle

    @classmethod
    def _adopt(cls, pointer: object) -> Elements:
        return Elements._adopt(pointer)  # A copy follows no line.

    def refresh(self) -> list[str]:
        """Take up the Xsuite line's present values, and return the names of the changed elements.

        Tracking then gives the bits of a fresh import. After an error, nothing has changed.

        Raises:
            StructureError: Elements were added, removed, reordered or replaced by other types.
        """
        settings = describe_settings(self._line)
        prints = fingerprint_elements(self._line)
        if tuple(self._line.element_names) != self._names:
            raise _structure_error("its list of elements")
        if "particle_ref" in self._settings and "particle_ref" not in settings:
            raise _structure_error("whether it has a reference particle")
        touched = [name for name, known in self._prints.items() if prints.get(name) != known]
        for name in touched:
            if name not in prints or prints[name][:2] != self._prints[name][:2]:
                raise _structure_error(f"the type or parent of {name!r}")
        if not touched and settings == self._settings:
            return []

        sample = self._import_only(touched, settings)
        changed = [name for name in touched if _copy_values(sample, self, name)]
        if settings != self._settings:
            self.global_limit, self.exact_drifts = sample.global_limit, sample.exact_drifts
            if sample.has_reference:
                self.reference = sample.reference
        self._settings, self._prints = settings, prints
        return changed

    def _describe(self, names: Iterable[str]) -> dict[str, Description]:
        return {name: describe_element(self._line._element_dict[name]) for name in names}

    def _import_only(self, names: list[str], settings: Description) -> Elements:
        """Return a line of these elements alone, which the reader has checked as it would all."""
        if settings["config"] != self._settings["config"]:
            names = list(self._prints)  # A switch such as radiation bears on every element.
        needed = set()
        for each in names:
            name: str | None = each
            while name is not None:
                needed.add(name)
                name = self._prints[name][1]
        # A cavity with a harmonic number needs a ring of some length.
        elements = self._describe(needed) | {"": {"__class__": "Drift", "length": 1.0}}
        return build_line(_ORIGIN, settings, elements, [*names, ""])


def _structure_error(what: str) -> StructureError:
    return StructureError(f"{_ORIGIN} has changed in {what}; import it again with from_xsuite()")


def _copy_values(source: Elements, target: Elements, name: str) -> bool:
    """Give an element the values of its namesake, and return whether any differed."""
    element, new = target[name], source[name].to_dict()

    def set_those_that_differ() -> bool:
        old = element.to_dict()
        for key, attribute in element._attributes.items():
            if old.get(key) != new.get(key):
                attribute.set(element, new.get(key, attribute.default))
        return old != new

    changed = set_those_that_differ()
    if changed:
        set_those_that_differ()  # Setting one attribute can change another, as k0 does k0_from_h.
    return changed


def from_xsuite(line: Any, sequence: str | None = None) -> XsuiteElements:
    """Import an `xtrack.Line`, or the line `sequence` of an `xtrack.Environment`."""
    if hasattr(line, "element_names"):
        if sequence is not None:
            raise TypeError("sequence picks a line of an Environment, but this is a single line")
        return XsuiteElements(line)
    if hasattr(line, "lines"):
        return XsuiteElements(line.lines[pick(sequence, list(line.lines.keys()), "line")])
    raise TypeError(f"expected an xtrack.Line or Environment, not {line!r:.60}")
