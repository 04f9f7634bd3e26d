"""Finds what keeps Xsuite from opening the JSON that we save."""

import warnings
from collections.abc import Iterator

from .._ffi import _abi
from .._ffi._handle import Handle
from .._ffi._table import Table
from ._element_classes import element_named
from ._wakes import BASES

_OUR_TYPES = {
    *("ATCavity", "ATElement", "Decay", "Drive", "ElectrostaticSeparator", "Foil", "KickMap"),
    *("KickMapTable", "SlopeTaylorMap", "SpaceChargeDirect", "UserElement"),
    "IntrabeamScattering",
    *("CartesianBend", "Centring", "HaloCut", "SlopeCoordinates", "Wiggler"),
}
# Xsuite has these, but reads them from no file.
_LIVE_TYPES = {"ElectronCloud", "SpaceCharge3D", "TriCubicInterpolatedFieldMap"}
_LIVE_TYPES |= {"TransverseDamper"}
_OUR_TYPES |= BASES.keys() - _LIVE_TYPES
_OUR_EDGES = {"second-order", "chromatic", "slopes", "slopes-second-order"}
_MAGNETS = {"Bend", "RBend", "Quadrupole", "Sextupole", "Octupole", "Multipole", "Magnet"}
_OUR_RADIATION = 4
_TOLD = "told that Xsuite cannot read it"


def _obstacles_in(line: Handle, name: str, kind: str) -> Iterator[str]:
    if kind in _OUR_TYPES or kind in _LIVE_TYPES:
        yield kind
    elif kind in ("Bend", "RBend"):
        for side in ("edge_entry_model", "edge_exit_model"):
            if (model := _abi.sxl_elements_get_text(line, name, side)) in _OUR_EDGES:
                yield f"edge model {model!r}"
    elif kind == "SpaceChargeBiGaussian":
        if (profile := element_named(line, name).profile) in ("coasting", "tabulated"):
            yield f"{kind} with a {profile} profile"
    elif kind == "BeamBeamBiGaussian2D" and element_named(line, name).other_beam_Sigma_13:
        yield f"tilted {kind}"
    elif kind == "ThinSolenoid" and element_named(line, name).ksi:
        yield kind


def unreadable_in(line: Handle) -> list[str]:
    """Name each kind of element in the line that Xsuite cannot read."""
    if not _abi.sxl_elements_count(line):
        return []
    # A selection gives the parents of slices and replicas.
    table = Table(_abi.sxl_elements_select(line, None, None, None))
    rows = list(zip(table.name.tolist(), table.type.tolist(), strict=True))
    found = {each for name, kind in rows for each in _obstacles_in(line, name, kind)}
    if _abi.sxl_elements_get_option(line, "radiation") and any(
        _abi.sxl_elements_get_number(line, name, "radiation_flag") == _OUR_RADIATION
        for name, kind in rows
        if kind in _MAGNETS
    ):
        found.add(f"radiation_flag {_OUR_RADIATION}")
    return sorted(found)


def warn_if_unreadable(line: Handle, path: str) -> None:
    """Say that Xsuite cannot open a file of this line, unless that has been said."""
    if path.lower().endswith(".sxl") or _TOLD in line.kept:
        return
    if found := unreadable_in(line):
        line.kept[_TOLD] = True
        warnings.warn(
            f"Xsuite cannot open this file, since it does not read its {', '.join(found)}",
            stacklevel=3,
        )
