"""Imports a live Xsuite line, and follows its changes."""

from collections.abc import Sequence
from typing import Any

from ..._base._errors import StructureError
from ..._base._public import public
from ..._ffi import _abi
from ..._lattice._element import Element
from ..._lattice._elements import Elements
from .._common._document import Description, build_line
from .._common._importer import pick
from ._describe import (
    describe_elements,
    describe_settings,
    fingerprint_elements,
    presets_of,
)
from ._field_maps import copy_potentials, is_map
from ._knobs import Knobs, describe_knobs, repeat_own_changes

_ORIGIN = "the Xsuite line"


@public
class XsuiteElements(Elements):
    """A line that `from_xsuite` imported, and that can take up changes to the Xsuite line."""

    __slots__ = ("_elements", "_imported", "_knobs", "_line", "_names", "_prints", "_settings")

    def __init__(self, line: Any) -> None:
        self._line = line
        self._settings = describe_settings(line)
        self._names = tuple(line.element_names)
        self._prints = fingerprint_elements(line)
        self._elements = describe_elements(line, self._prints)
        self._knobs = self._describe_knobs()
        self._imported = _build(self._settings, self._knobs, self._elements, self._names)
        self._handle = self._imported.copy()._handle
        copy_potentials(line, self, self._prints)
        self._renew_scattering(self._elements)

    def _renew_scattering(self, elements: dict[str, Description]) -> None:
        for name, element in elements.items():
            if element["__class__"] == "IntrabeamScattering" and element["scale_strength"]:
                self.take_optics(name, method="4d")

    def _describe_knobs(self) -> Knobs:
        return describe_knobs(self._line, self._prints)

    @classmethod
    def _adopt(cls, pointer: object) -> Elements:
        return Elements._adopt(pointer)  # A copy follows no line.

    def refresh(self) -> list[str]:
        """Take up the Xsuite line's present values, and return the names of the changed elements.

        Tracking then gives the bits of a fresh import, but for the knobs and attributes that were
        changed here and not in Xsuite. After an error, nothing has changed.

        Raises:
            StructureError: Elements were added, removed, reordered or replaced by other types.
        """
        settings = describe_settings(self._line)
        prints = fingerprint_elements(self._line)
        if tuple(self._line.element_names) != self._names:
            raise _structure_error("its list of elements")
        knobs = self._describe_knobs()
        if _timing(settings, knobs) != _timing(self._settings, self._knobs):
            raise _structure_error("enable_time_dependent_vars, or its energy program")
        if "particle_ref" in self._settings and "particle_ref" not in settings:
            raise _structure_error("whether it has a reference particle")
        if presets_of(settings) != presets_of(self._settings):
            raise _structure_error("its twiss_default, or the species of its reference")
        touched = [name for name, known in self._prints.items() if prints.get(name) != known]
        for name in touched:
            if name not in prints or not prints[name].is_like(self._prints[name]):
                raise _structure_error(f"the type or parent of {name!r}")

        reread = describe_elements(self._line, {name: prints[name] for name in touched})
        elements = self._elements | reread
        changed = [
            name
            for name in touched
            if elements[name] != self._elements[name] or is_map(self._line, name)
        ]
        if changed or settings != self._settings or knobs != self._knobs:
            self._apply(settings, knobs, elements, changed)
            copy_potentials(self._line, self, changed)
            self._renew_scattering(elements)
        self._settings, self._knobs, self._elements, self._prints = (
            settings,
            knobs,
            elements,
            prints,
        )
        return changed

    def _sample(
        self, settings: Description, elements: dict[str, Description], changed: list[str]
    ) -> Elements:
        """Have the reader check and interpret the changed elements alone."""
        # A switch such as radiation bears on every element.
        checked = changed if settings["config"] == self._settings["config"] else list(elements)
        # A cavity with a harmonic number needs a ring of some length.
        needed = {"": {"__class__": "Drift", "length": 1.0}}
        for each in checked:
            name: str | None = each
            while name is not None:
                needed[name] = elements[name]
                name = self._prints[name].parent
        return _build(settings, Knobs({}, {}), needed, [*checked, ""])

    def _apply(
        self,
        settings: Description,
        knobs: Knobs,
        elements: dict[str, Description],
        changed: list[str],
    ) -> None:
        numbers: list[str] = []
        if has_knobs := knobs != self._knobs or bool(knobs.settings.get("_var_manager")):
            imported = _build(settings, knobs, elements, self._names)
            sample = imported.copy()
            numbers = repeat_own_changes(self, self._imported, sample)
            self._imported = imported
            # The values that come now need no evaluation.
            _abi.sxl_elements_copy_knobs(self._handle, Elements()._handle)
        else:
            sample = self._sample(settings, elements, changed)
        for each in changed:
            old, new = self._elements[each], elements[each]
            keys = [key for key in old | new if old.get(key) != new.get(key)]
            _copy_values(sample[each], self[each], keys)
        for number in numbers:
            self.vars[number] = sample.vars[number]
        if has_knobs:
            _abi.sxl_elements_copy_knobs(self._handle, sample._handle)
        if settings != self._settings:
            self.global_limit, self.exact_drifts = sample.global_limit, sample.exact_drifts
            self.radiation = sample.radiation
            self.freeze_zeta, self.freeze_energy = sample.freeze_zeta, sample.freeze_energy
            if sample.has_reference:
                self.reference = sample.reference


class TrackedElements(XsuiteElements):
    """The line of an XsuiteTracker. Nobody turns its knobs, so it needs only those of the time."""

    __slots__ = ()

    def _describe_knobs(self) -> Knobs:
        return super()._describe_knobs() if self._line.enable_time_dependent_vars else Knobs({}, {})


def _build(
    settings: Description, knobs: Knobs, elements: dict[str, Description], names: Sequence[str]
) -> Elements:
    return build_line(_ORIGIN, settings | knobs.settings, elements | knobs.elements, names)


def _timing(settings: Description, knobs: Knobs) -> tuple[Any, ...]:
    is_on = settings["_extra_config"].get("enable_time_dependent_vars")
    return bool(is_on), knobs.elements.get("energy_program")


def _structure_error(what: str) -> StructureError:
    return StructureError(f"{_ORIGIN} has changed in {what}; import it again with from_xsuite()")


def _copy_values(original: Element, target: Element, keys: list[str]) -> None:
    """Copy the attributes that these keys of a description stand for."""
    attributes = target._attributes
    if not set(keys) <= set(attributes):  # Another spelling, such as a_squ for a.
        keys = list(attributes)
    if "k0_from_h" in attributes:
        keys = [*keys, "k0", "k0_from_h"]  # Setting k0 clears the flag, and the flag hides k0.
    for key in keys:
        value = getattr(original, key)
        if attributes[key].kind != "name" or value:
            setattr(target, key, value)


def line_of(line: Any, sequence: str | None = None) -> Any:
    """Return an `xtrack.Line`, or the line `sequence` of an `xtrack.Environment`."""
    if hasattr(line, "element_names"):
        if sequence is not None:
            raise TypeError("sequence picks a line of an Environment, but this is a single line")
        return line
    if hasattr(line, "lines"):
        return line.lines[pick(sequence, list(line.lines.keys()), "line")]
    raise TypeError(f"expected an xtrack.Line or Environment, not {line!r:.60}")


def from_xsuite(line: Any, *, sequence: str | None = None) -> XsuiteElements:
    """Import an `xtrack.Line` with its knobs, or the line `sequence` of an `xtrack.Environment`."""
    return XsuiteElements(line_of(line, sequence))
