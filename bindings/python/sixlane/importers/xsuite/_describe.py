"""Reads the elements and settings of a live Xsuite line, with no loss."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..._base._errors import NotFoundError, UnsupportedError
from ..._lattice._element import type_summaries
from ..._particles._reference import Reference
from .._common._document import Description, describe_reference
from ._field_maps import MapNames, describe_cloud, describe_map, is_cloud, is_map
from ._settings_only import describe_settings_only

# These say nothing of tracking, lie outside an element's memory, and need not fit in JSON.
_LABELS = ("extra", "prototype", "name_associated_aperture", "installed_pipe_name")

# to_dict() leaves out a 0 in these, though it is not their default.
_NOT_ZERO = ("other_beam_beta0", "min_sigma_diff", "threshold_singular", "damping_factors")

# What follows a tracked beam. It lies outside an element's memory, and to_dict() leaves it out.
_UPDATES = tuple(f"update_{name}_on_track" for name in ("mean_x", "mean_y", "sigma_x", "sigma_y"))


class Fingerprint(NamedTuple):
    """All that an element's description depends on, in a form that is quick to compare."""

    kind: type
    parent: str | None
    memory: bytes | None
    updates: tuple[str, ...]

    def is_like(self, other: "Fingerprint") -> bool:
        """Return whether the two differ at most in their values."""
        return (self.kind, self.parent) == (other.kind, other.parent)


def _updates(element: Any) -> tuple[str, ...]:
    """Return flags for what follows the beam. The reader refuses all but update_on_track."""
    state = vars(element)
    raised = tuple(name for name in (*_UPDATES, "config_for_update") if state.get(name))
    return ("update_on_track",) if raised == _UPDATES else raised


def _fingerprint(element: Any) -> Fingerprint:
    if settings := describe_settings_only(element):
        return Fingerprint(type(element), None, repr(settings).encode(), updates=())
    # The memory shows every change, whether a knob or an assignment made it.
    state = vars(element)
    data = state.get("_xobject")
    memory = None if data is None else bytes(data._buffer.to_bytearray(data._offset, data._size))
    return Fingerprint(type(element), state.get("parent_name"), memory, _updates(element))


def fingerprint_elements(line: Any) -> dict[str, Fingerprint]:
    """Return a fingerprint for each element of a line, and for their parents."""
    elements = line._element_dict
    prints: dict[str, Fingerprint] = {}
    maps = MapNames(line)
    for name in line.element_names:
        while name is not None and name not in prints:
            if name not in elements:
                raise NotFoundError(f"element {name!r} is used, but not defined")
            prints[name] = _fingerprint(elements[name])
            if is_cloud(elements[name]):
                map_name, digest = maps.identify(name)
                prints[name] = prints[name]._replace(parent=map_name)
                prints[map_name] = Fingerprint(MapNames, None, digest, updates=())
            name = prints[name].parent  # noqa: PLW2901 (it walks up to the first ancestor)
    return prints


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def describe_element(element: Any) -> Description:
    """Return what the element's to_dict() does, with the small values that it leaves out."""
    class_only = {"__class__": type(element).__name__}
    if not hasattr(element, "_xobject"):  # A replica, or a user's class for the reader to refuse.
        parent = getattr(element, "parent_name", None)
        if parent is not None:
            return class_only | {"parent_name": parent}
        if class_only["__class__"] in type_summaries():  # It must not pass for the type of ours.
            return {"__class__": f"{type(element).__module__}.{type(element).__name__}"}
        return class_only
    if getattr(element._xobject, "_tpsa_enabled", 0):
        return class_only | {"tpsa_enabled": 1}

    description: Description = element.to_dict()
    for label in _LABELS:
        description.pop(label, None)
    for field in set(element._fields) - {*description, *getattr(element, "_skip_in_to_dict", ())}:
        value = getattr(element, field)
        if isinstance(value, np.ndarray | float) and (np.any(value) or field in _NOT_ZERO):
            description[field] = value
    if description["__class__"] == "LineSegmentMap":  # Its mode does not follow later changes.
        description["longitudinal_mode_flag"] = element.longitudinal_mode_flag
    if description["__class__"] == "SplineBoris":
        description |= {field: getattr(element, field) for field in ("bs", "bx", "by")}
    if description["__class__"] == "XYShift":  # Xtrack holds NaN for a shift that was not given.
        description = {key: 0.0 if _is_nan(value) else value for key, value in description.items()}
    description |= dict.fromkeys(_updates(element), 1)
    # Arrays may be views of the element's memory.
    return {key: np.asarray(value).tolist() for key, value in description.items()}


def _describe_named(line: Any, name: str, parent: str | None) -> Description:
    if is_map(line, name):
        return describe_map(line, name)
    element = line._element_dict[name]
    if settings := describe_settings_only(element):
        return settings
    return describe_cloud(element, parent) if is_cloud(element) else describe_element(element)


def describe_elements(line: Any, prints: Mapping[str, Fingerprint]) -> dict[str, Description]:
    """Describe some of a line's elements. That is slow, so equal ones are read only once."""
    examples = {fingerprint: name for name, fingerprint in prints.items()}
    described = {key: _describe_named(line, name, key.parent) for key, name in examples.items()}
    return {name: described[fingerprint] for name, fingerprint in prints.items()}


def describe_settings(line: Any) -> Description:
    """Return the line's switches and its reference particle."""
    if line.mode == "compose":
        raise UnsupportedError("the Xsuite line is still being composed; call its end_compose()")
    flags = {} if line.tracker is None else line.tracker.track_flags.flags
    if flags and line.tracker._sync_time_controller is None:
        # Each track call of Xsuite's sets this one anew, if the line follows an energy program.
        flags = flags | {"XS_FLAG_USE_TIME_BASED_ZETA_UPDATE": False}
    if raised := [flag for flag, on in flags.items() if on]:
        raise UnsupportedError(f"Xsuite's track flags are not supported: {', '.join(raised)}")

    switches: Description = {
        key: on for key, on in line._extra_config.items() if isinstance(on, int)
    }
    if interval := line.dt_update_time_dependent_vars:
        switches["dt_update_time_dependent_vars"] = interval
    if defaults := line.twiss_default:
        switches["twiss_default"] = {key: _plain(value) for key, value in defaults.items()}
    settings: Description = {"config": dict(line.config.data), "_extra_config": switches}
    if (particle := line.particle_ref) is not None:
        reference = Reference(float(particle.p0c[0]), float(particle.mass0), float(particle.q0))
        settings |= describe_reference(_at_start_of_program(line, reference))
        ratios = {name: float(getattr(particle, name)[0]) for name in ("chi", "charge_ratio")}
        settings["particle_ref"] |= {name: ratio for name, ratio in ratios.items() if ratio != 1}
    return settings


def _at_start_of_program(line: Any, reference: Reference) -> Reference:
    """Undo the change that Xsuite's tracking makes to the reference of a ramped line."""
    if line.energy_program is None or not line.enable_time_dependent_vars:
        return reference
    first, now = (float(line.energy_program.get_p0c_at_t_s(time)) for time in (0, line["t_turn_s"]))
    has_moved = now != first and math.isclose(reference.p0c, now, rel_tol=1e-12)
    return Reference(first, reference.mass0, reference.q0) if has_moved else reference


def _plain(value: Any) -> Any:
    """Return a default of the optics as JSON can hold it. An object gives only its type."""
    if hasattr(value, "px"):
        value = {name: getattr(value, name) for name in ("x", "px", "y", "py", "zeta", "delta")}
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else type(value).__name__


def presets_of(settings: Description) -> tuple[Any, ...]:
    """Return the settings that a line takes only as it is read."""
    particle = settings.get("particle_ref", {})
    ratios = (particle.get(name) for name in ("chi", "charge_ratio"))
    return (settings["_extra_config"].get("twiss_default"), *ratios)
