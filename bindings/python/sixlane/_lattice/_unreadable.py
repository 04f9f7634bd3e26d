"""Finds what keeps Xsuite from opening the JSON that we save."""

import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._elements import Elements

_OUR_TYPES = {
    *("ATCavity", "ATElement", "Decay", "Drive", "ElectrostaticSeparator", "Foil", "KickMap"),
    *("KickMapTable", "SlopeTaylorMap", "SpaceChargeDirect", "UserElement"),
    *("CartesianBend", "Centring", "HaloCut", "SlopeCoordinates", "Wiggler"),
}
# Xsuite has these, but reads them from no file.
_LIVE_TYPES = {"ElectronCloud", "SpaceCharge3D", "TriCubicInterpolatedFieldMap"}
_OUR_EDGES = {"second-order", "chromatic", "slopes", "slopes-second-order"}
_TOLD = "told that Xsuite cannot read it"


def _edges_in(line: "Elements", types: set[str]) -> set[str]:
    if not any(each.endswith("Bend") for each in types - {"CartesianBend"}):
        return set()
    bends = line.select(type="Bend|RBend")
    names = bends._table.name[bends._table.type != "ATElement"].tolist()
    sides = ("edge_entry_model", "edge_exit_model")
    return _OUR_EDGES & {getattr(line[name], side) for name in names for side in sides}


def unreadable_in(line: "Elements") -> list[str]:
    """Name each kind of element in the line that Xsuite cannot read."""
    places = line.describe()
    types = set(places.type.tolist())
    found = {each.removeprefix("ThickSlice") for each in types} & (_OUR_TYPES | _LIVE_TYPES)
    found |= {f"edge model {model!r}" for model in _edges_in(line, types)}
    for name in set(places.name[places.type == "SpaceChargeBiGaussian"].tolist()):
        if (profile := getattr(line[name], "profile", None)) in ("coasting", "tabulated"):
            found.add(f"SpaceChargeBiGaussian with a {profile} profile")
    for name in set(places.name[places.type == "BeamBeamBiGaussian2D"].tolist()):
        if getattr(line[name], "other_beam_Sigma_13", 0):
            found.add("tilted BeamBeamBiGaussian2D")
    if any(line[name].ksi for name in places.name[places.type == "ThinSolenoid"].tolist()):
        found.add("ThinSolenoid")
    return sorted(found)


def warn_if_unreadable(line: "Elements", path: str) -> None:
    """Say that Xsuite cannot open a file of this line, unless that has been said."""
    if path.lower().endswith(".sxl") or _TOLD in line._handle.kept:
        return
    if found := unreadable_in(line):
        line._handle.kept[_TOLD] = True
        warnings.warn(
            f"Xsuite cannot open this file, since it does not read its {', '.join(found)}",
            stacklevel=3,
        )
