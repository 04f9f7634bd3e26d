"""Describes the wakes of Xwakes and the damper of Xfields, with Xsuite's own discretisation."""

from collections import defaultdict
from typing import Any

import numpy as np

from ..._base._errors import UnsupportedError
from .._common._document import Description

# Our name for a component's plane, and its exponents of the source's and the particle's x and y.
_KINDS = {
    ("z", 0, 0, 0, 0): "longitudinal",
    ("x", 0, 0, 0, 0): "constant_x",
    ("y", 0, 0, 0, 0): "constant_y",
    ("x", 1, 0, 0, 0): "dipolar_x",
    ("y", 0, 1, 0, 0): "dipolar_y",
    ("x", 0, 1, 0, 0): "dipolar_xy",
    ("y", 1, 0, 0, 0): "dipolar_yx",
    ("x", 0, 0, 1, 0): "quadrupolar_x",
    ("y", 0, 0, 0, 1): "quadrupolar_y",
    ("x", 0, 0, 0, 1): "quadrupolar_xy",
    ("y", 0, 0, 1, 0): "quadrupolar_yx",
}
_WALL_SAMPLE = 0.01  # Xwakes samples a wall's own slice at this part of its length.


def _refuse(what: str) -> UnsupportedError:
    return UnsupportedError(f"the Xsuite line has a wake or a damper with {what}")


def is_wake(element: Any) -> bool:
    """Return whether the element is one of Xwakes', or the tracker inside such a one."""
    is_tracker = type(element).__name__ == "WakeTracker"
    return is_tracker or (hasattr(element, "components") and hasattr(element, "slicer"))


def _describe_bunches(slicer: Any) -> Description:
    description: Description = {"zeta_range": [float(end) for end in slicer.zeta_range]}
    slots = np.asarray(slicer.filled_slots)
    if not np.array_equal(slicer.bunch_selection, np.arange(slots.size)):
        raise _refuse("a bunch_selection; here every rank may hold any of the bunches")
    if slots.any():
        description["bunch_spacing_zeta"] = float(slicer.bunch_spacing_zeta)
        description["filled_slots"] = slots.tolist()
    return description


def _kind_of(component: Any) -> str:
    key = (component.plane, *component.source_exponents, *component.test_exponents)
    if key not in _KINDS:
        raise _refuse(f"a term in {key[0]} of the exponents {key[1:]}, which is not supported")
    return _KINDS[key]


def _add_table(table: dict[str, Any], component: Any) -> None:
    if component.method != "interpolated" or component.interpolation_times is None:
        raise _refuse("a table that is not one of interpolated times, which is not supported")
    times = np.asarray(component.interpolation_times, dtype=float)
    if not np.array_equal(table.setdefault("time", times), times):
        raise _refuse("tables of different times; give each its own element")
    kind = _kind_of(component)
    table[kind] = table.get(kind, 0.0) + np.asarray(component.wake_samples, dtype=float)


def _describe_terms(components: list[Any]) -> Description:
    rows: dict[str, list[Any]] = defaultdict(list)
    table: dict[str, Any] = {}
    for each in components:
        name = type(each).__name__
        if name == "ComponentFromArrays":
            _add_table(table, each)
            continue
        if name == "ComponentResonator":
            stem, numbers = "resonator", {"r": each.r, "q": each.q, "f_r": each.f_r}
        elif name == "ComponentClassicThickWall" and each.zero_rel_tol == _WALL_SAMPLE:
            resistivity = each.resistivity if each.layer is None else each.layer.dc_resistivity
            stem = "wall"
            numbers = {"radius": each.radius, "resistivity": resistivity, "length": each.length}
        else:
            raise _refuse(f"a {name} that is not supported; tabulate it for a WakeFromTable")
        rows[f"{stem}_kind"].append(f"{_kind_of(each)}={float(each.factor)!r}")
        for key, number in numbers.items():
            rows[f"{stem}_{key}"].append(float(number))

    terms: Description = {
        key: ",".join(values) if key.endswith("kind") else values for key, values in rows.items()
    }
    terms |= {key: values.tolist() for key, values in table.items()}
    stems = {key.partition("_")[0] for key in rows}
    if not stems:
        return {"__class__": "WakeFromTable", "units": "SI", **terms}
    are_alike = all(len(set(values)) == 1 for key, values in rows.items() if "kind" not in key)
    if table or len(stems) > 1 or not are_alike:
        return {"__class__": "Wake", "units": "SI", **terms}
    return {
        "__class__": "WakeResonator" if stems == {"resonator"} else "WakeThickResistiveWall",
        **{key.partition("_")[2]: v if "kind" in key else v[0] for key, v in terms.items()},
    }


def describe_wake(element: Any) -> Description:
    """Return the simplest of our types that holds all the wake's components."""
    tracker = element
    if type(element).__name__ != "WakeTracker":
        tracker = getattr(element, "_wake_tracker", None)
    if tracker is None:
        raise _refuse("no slices; call its configure_for_tracking() first")
    if tracker.fake_coupled_bunch_phases:
        raise _refuse("a fake coupled-bunch mode, which is not supported")
    return {
        **_describe_terms(tracker.components),
        **_describe_bunches(tracker.slicer),
        "num_slices": int(tracker.num_slices),
        "num_turns": int(tracker.num_turns),
        "circumference": float(tracker.circumference or 0),
        "method": "sampled",
    }


def describe_damper(damper: Any) -> Description:
    """Return the damper, or a marker if it has no gain."""
    if not any(damper.gains.values()):
        return {"__class__": "Marker"}
    gains = {"gain_x": float(damper.gains["px"]), "gain_y": float(damper.gains["py"])}
    return {"__class__": "TransverseDamper", **gains, **_describe_bunches(damper.slicer)}
