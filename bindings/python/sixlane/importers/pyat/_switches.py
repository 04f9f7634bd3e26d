"""Switches a pyAT lattice's RF and radiation, with pyAT's own calls."""

from typing import Any

from ..._lattice._model import Cavities, Model
from ._elements import radiates
from ._files import import_pyat

_LEFT_ALONE = {"cavity_pass": None, "collective_pass": None}


def _cavities(ring: Any) -> list[Any]:
    kind = import_pyat().RFCavity
    return [each for each in ring if isinstance(each, kind) or _is_on(each)]


def _is_on(cavity: Any) -> bool:
    method = str(cavity.PassMethod)
    return method.endswith("CavityPass") and method != "CrabCavityPass"


def state_of_rf(ring: Any) -> Cavities:
    """Return whether the lattice has RF, or why it has none."""
    cavities = _cavities(ring)
    powered = [each for each in cavities if getattr(each, "Voltage", 0)]
    if working := [each for each in powered if getattr(each, "Frequency", 0)]:
        return Cavities.ON if any(map(_is_on, working)) else Cavities.OFF
    return (
        Cavities.NO_FREQUENCY if powered else Cavities.NO_VOLTAGE if cavities else Cavities.ABSENT
    )


def switch(ring: Any, model: Model) -> None:
    """Change the lattice's pass methods, as far towards a completed model as pyAT has them."""
    for cavity in _cavities(ring):
        if model.rf not in (None, _is_on(cavity)) and hasattr(cavity, "set_longt_motion"):
            cavity.set_longt_motion(model.rf, new_pass="auto")
    if model.radiation == "off":
        ring.disable_6d(**_LEFT_ALONE)
    elif model.radiates and not (model.radiation == "on" and any(map(radiates, ring))):
        ring.enable_6d(**_LEFT_ALONE)
    if model.radiation == "mean":
        at = import_pyat()
        ring.disable_6d(at.QuantumDiffusion, at.SimpleQuantDiff)
