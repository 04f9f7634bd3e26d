"""Describes the elements whose memory fills as Xsuite tracks: monitors, and collective kicks.

Their to_dict() fails, or holds all that they have recorded. Only their settings are read.
"""

from collections.abc import Callable
from typing import Any

from .._common._document import Description
from ._wakes import describe_damper, describe_wake, is_wake

_WINDOW = ("start_at_turn", "stop_at_turn")
_TIMED = (*_WINDOW, "particle_id_start", "num_particles", "frev", "sampling_frequency")
_BY_ID = (*_WINDOW, "part_id_start", "part_id_end")

_PLAIN_SETTINGS = {
    "BeamPositionMonitor": _TIMED,
    "BeamSizeMonitor": _TIMED,
    "BeamProfileMonitor": (*_TIMED, "nx", "x_min", "dx", "ny", "y_min", "dy"),
    "BeamStatsMonitor": (),
    "LastTurnsMonitor": ("n_last_turns", "every_n_turns", "particle_id_start", "num_particles"),
    "MultiElementMonitor": _BY_ID,
    "ParticlesMonitor": (*_BY_ID, "n_repetitions", "repetition_period", "ebe_mode"),
    "SpaceCharge3D": ("length", "apply_z_kick"),
}

# We lack these, and their to_dict() fails or does not say whether they are on.
_ACTS: dict[str, Callable[[Any], object]] = {
    "BeamBeamBiGaussianRigidBunch2D": lambda lens: lens.scale_strength,
    "ElectronLensInterpolated": lambda lens: lens.current,
}

# Ours needs none of their settings: it measures the beam on every turn, in slices of its own.
_SCATTERING_KICKS = ("IBSAnalyticalKick", "IBSKineticKick")


def _describe_grid(kick: Any) -> Description:
    """Return the grid and the solver. The reader refuses a field that does not follow the beam."""
    grid = kick.fieldmap
    description: Description = {}
    for axis in "xyz":
        nodes = getattr(grid, f"{axis}_grid")
        description[f"n{axis}"] = len(nodes)
        description[f"{axis}_range"] = [float(nodes[0]), float(nodes[-1])]
    if not kick.update_on_track:
        return description if kick.length == 0 else description | {"fieldmap": "fixed"}
    description["solver"] = type(grid.solver).__name__
    if description["solver"] == "FFTSolver3D":
        description["gamma0"] = float(grid.scale_coordinates_in_solver[2])
    return description


def describe_settings_only(element: Any) -> Description | None:
    """Describe such an element, or return None for any other."""
    kind = type(element).__name__
    if kind == "TransverseDamper":
        return describe_damper(element)
    if is_wake(element):
        return describe_wake(element)
    if kind in _ACTS:
        return {"__class__": kind if _ACTS[kind](element) else "Marker"}
    if kind in _SCATTERING_KICKS:
        return {"__class__": "IntrabeamScattering", "scale_strength": element._scale_strength}
    if kind not in _PLAIN_SETTINGS:
        return None
    description: Description = {"__class__": kind}
    for name in _PLAIN_SETTINGS[kind]:
        description[name] = getattr(element, name).item()
    for name in element._fields:
        if name.startswith(("shift_", "rot_")) and getattr(element, name) != 0:
            description[name] = float(getattr(element, name))
    if kind == "SpaceCharge3D":
        description |= _describe_grid(element)
    elif kind == "BeamStatsMonitor":
        description |= element.to_dict()
    elif kind == "MultiElementMonitor":
        description["at_element_mapping"] = element.at_element_mapping.tolist()
        description["obs_names"] = [str(name) for name in element.obs_names]
    return description
