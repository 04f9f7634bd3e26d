"""Describes pyAT's wakes and its cavities with beam loading.

pyAT moves its slices to the particles' centroids on every turn, so its Nslice is no discretisation
that we could keep. Our own slices converge to the same kicks.
"""

from typing import Any

import numpy as np

from ..._base._errors import ArgumentError
from ..._particles._reference import SPEED_OF_LIGHT
from .._common._document import Description, Refusals
from ._attributes import length_of
from ._elements import Surroundings

_LOADING = "BeamLoadingCavityPass"
_ACTIVE, _PASSIVE = 1, 2  # Two of the values of CavityMode.
_PROPORTIONAL = 1  # Of FeedbackMode.

# Our column for each of pyAT's, and its entry of NormFact. The transverse ones change their sign.
_COLUMNS = {
    "Z": ("longitudinal", 2),
    "DX": ("dipolar_x", 0),
    "DY": ("dipolar_y", 1),
    "QX": ("quadrupolar_x", 0),
    "QY": ("quadrupolar_y", 1),
    "CX": ("constant_x", 0),
    "CY": ("constant_y", 1),
}


def acts_collectively(element: Any, ring: Any) -> bool:
    """Return whether `describe_collective` is for this element."""
    method = element.PassMethod
    return bool(method == _LOADING or (method == "WakeFieldPass" and ring.beam_current))


def _bunches(element: Any, ring: Any) -> Description:
    description: Description = {"circumference": float(ring.circumference), "needs_weights": 1}
    if ring.nbunch > 1:
        spacing = float(ring.bunch_spos[-1] / ring.bunch_list[-1])
        description |= {"bunch_spacing_zeta": spacing, "filled_slots": ring.bunch_list}
        description |= {"interleaved": 1, "circumference": spacing * len(ring.fillpattern)}
    if hasattr(element, "ZCuts"):
        description["zeta_range"] = -np.asarray(element.ZCuts, dtype=float)[::-1]
    return description


def _strength(element: Any, ring: Any, surroundings: Surroundings) -> float:
    """Return the factor on the wake. pyAT fixes its own as the element is made."""
    now = -ring.circumference / (SPEED_OF_LIGHT * ring.energy * ring.beta**3)
    return float(element._wakefact / now) / surroundings.charge


def _wake(element: Any, ring: Any, surroundings: Surroundings) -> Description:
    speed = SPEED_OF_LIGHT * float(ring.beta) if surroundings.retuning != 1 else SPEED_OF_LIGHT
    description = {"__class__": "WakeFromTable", "units": "SI", **_bunches(element, ring)}
    description |= {"time": np.ravel(element._wakeT) / speed, "num_turns": int(element._nturns)}
    for theirs, (ours, entry) in _COLUMNS.items():
        if (values := getattr(element, f"_wake{theirs}", None)) is not None:
            factor = _strength(element, ring, surroundings) * float(element.NormFact[entry])
            description[ours] = np.ravel(values) * (factor if theirs == "Z" else -factor)
    return description


def _unsupported_loop(element: Any) -> str:
    if element._cavitymode not in (_ACTIVE, _PASSIVE):
        return "a passive cavity that is tuned for a set voltage"
    if element._cavitymode == _ACTIVE and element._fbmode != _PROPORTIONAL:
        return "a cavity's proportional-integral feedback"
    if element._cavitymode == _ACTIVE and (np.ptp(element.Gain) or element.delay != 1):
        return "a cavity's feedback with a delay, or with two different gains"
    return ""


def _loaded_cavity(
    name: str, element: Any, ring: Any, surroundings: Surroundings
) -> dict[str, Description]:
    is_active = element._cavitymode == _ACTIVE
    frequency = float(element.Frequency) * surroundings.retuning
    cavity = {
        "__class__": "ATCavity",
        "length": length_of(element),
        "Voltage": float(element.Vcav[0]) / surroundings.charge if is_active else 0.0,
        "Frequency": frequency,
        "TimeLag": float(getattr(element, "TimeLag", 0)) / surroundings.retuning,
    }
    if not ring.beam_current:
        return {name: cavity}
    loading = {
        "__class__": "BeamLoading",
        "r": float(element.Rshunt * element.NormFact) * _strength(element, ring, surroundings),
        "q": float(element.Qfactor),
        "f_r": float(element.ResFrequency) * surroundings.retuning,
        "frequency": frequency,
        "active": int(is_active),
        "gain": 0.0 if getattr(element, "OpenLoop", 0) else float(element.Gain[0]),
    }
    return {name: cavity, f"{name}:loading": loading | _bunches(element, ring)}


def describe_collective(
    name: str, element: Any, ring: Any, surroundings: Surroundings, refusals: Refusals
) -> dict[str, Description]:
    """Return the elements that stand for this one, in their order."""
    method = str(element.PassMethod)
    try:
        if method != _LOADING:
            if length_of(element):
                refusals.add(f"a Length, with {method}", str(element.FamName))
            return {name: _wake(element, ring, surroundings)}
        if ring.beam_current and (loop := _unsupported_loop(element)):
            refusals.add(loop, str(element.FamName))
        return _loaded_cavity(name, element, ring, surroundings)
    except (AttributeError, TypeError, ValueError, IndexError) as error:
        raise ArgumentError(f"element {element.FamName!r} ({method}): {error}") from None
