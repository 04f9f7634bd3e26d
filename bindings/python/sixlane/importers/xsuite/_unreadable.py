"""Finds what keeps Xsuite from opening the JSON that we save."""

from ..._lattice._elements import Elements

_OUR_TYPES = {
    *("ATCavity", "ATElement", "Decay", "Drive", "ElectrostaticSeparator", "Foil", "KickMap"),
    *("KickMapTable", "SlopeTaylorMap", "SpaceChargeDirect", "UserElement"),
    *("CartesianBend", "Centring", "HaloCut", "SlopeCoordinates", "Wiggler"),
}
# Xsuite has these, but reads them from no file.
_LIVE_TYPES = {"ElectronCloud", "SpaceCharge3D", "TriCubicInterpolatedFieldMap"}


def unreadable_in(line: Elements) -> list[str]:
    """Name each kind of element in the line that Xsuite cannot read."""
    places = line.describe()
    found = set(places.type.tolist()) & (_OUR_TYPES | _LIVE_TYPES)
    for name in set(places.name[places.type == "SpaceChargeBiGaussian"].tolist()):
        if (profile := getattr(line[name], "profile", None)) in ("coasting", "tabulated"):
            found.add(f"SpaceChargeBiGaussian with a {profile} profile")
    for name in set(places.name[places.type == "BeamBeamBiGaussian2D"].tolist()):
        if getattr(line[name], "other_beam_Sigma_13", 0):
            found.add("tilted BeamBeamBiGaussian2D")
    if any(line[name].ksi for name in places.name[places.type == "ThinSolenoid"].tolist()):
        found.add("ThinSolenoid")
    return sorted(found)
