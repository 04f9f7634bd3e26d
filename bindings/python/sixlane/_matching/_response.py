"""Response matrices."""

from .._base._errors import ArgumentError
from .._ffi import _abi
from .._ffi._handle import Handle
from .._ffi._table import Table
from ._notation import Names, listed


def compute_response(optics: Handle, values: Names, parameters: Names) -> Table:
    """Implement `Elements.response`."""
    lists = listed("a value", values), listed("a parameter", parameters)
    return Table(_abi.sxl_optics_compute_response(optics, *map(",".join, lists)))


def compute_orbit_response(
    optics: Handle, monitors: Names, horizontal: Names, vertical: Names
) -> Table:
    """Implement `Elements.orbit_response`."""
    places = listed("a monitor", monitors)
    planes = {("x", "hkick"): horizontal, ("y", "vkick"): vertical}
    values, kicks = [], []
    for (coordinate, kick), names in planes.items():
        if correctors := listed("a corrector", names):
            values += [f"{coordinate}@{place}" for place in places]
            kicks += [f"{corrector}.{kick}" for corrector in correctors]
    if not (values and kicks):
        raise ArgumentError(
            "an orbit response needs monitors, and horizontal or vertical correctors"
        )
    return compute_response(optics, values, kicks)
