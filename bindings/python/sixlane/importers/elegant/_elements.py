"""Says which function describes each type, and when a type that we lack is switched off."""

from collections.abc import Callable

from . import _apertures, _bends, _insertion_devices, _magnets, _maps
from ._settings import Parts, Settings, drift

# These only observe the beam, or tell other elements and commands about it.
_PASSIVE = (
    *("DRIF", "EDRIFT", "MARK", "MONI", "HMON", "VMON", "WATCH", "HISTOGRAM", "MHISTOGRAM"),
    *("SLICE", "CHARGE", "FLOOR", "TRCOUNT", "RECIRC", "TFBPICKUP", "CPICKUP", "TSCATTER"),
)

# These act only on a beam with a charge. Each is off if its switch, if it has one, is 0.
_COLLECTIVE = {
    **dict.fromkeys(
        ["WAKE", "TRWAKE", "CWAKE", "LRWAKE", "ZLONGIT", "ZTRANSVERSE", "IMPEDANCE"], "FACTOR"
    ),
    **dict.fromkeys(["FRFMODE", "IBSCATTER"], "FACTOR"),
    **dict.fromkeys(["RFMODE", "TRFMODE", "FTRFMODE", "CORGPIPE", "CORGPLATES", "IONEFFECTS"], ""),
    "CSRDRIFT": "CSR",
    "LSCDRIFT": "LSC",
}
# A collective element acts without a CHARGE if it has any of these.
_OWN_SOURCES = ("CHARGE", "INITIALV", "DRIVEFREQUENCY")

# These are off unless one of their strengths is set.
_STRENGTHS = {
    **dict.fromkeys(("RFDF", "RFTM110", "RMDF", "TWPL"), "VOLTAGE"),
    **dict.fromkeys(("MODRF", "RAMPRF"), "VOLT"),
    "BEAMBEAM": "CHARGE",
    "BUMPER": "ANGLE DEFLECTIONMAP",
    "CCBEND": "ANGLE K1 K2 K3 K4 K5 K6 K7 K8 XKICK YKICK",
    "DQCOR": "K1 J1 HKICK VKICK",
    "GFWIGGLER": "BMAX",
    "KPOLY": "COEFFICIENT",
    "LSRMDLTR": "BU",
    "MATTER": "L LEFFECTIVE",
    "MBUMPER": "STRENGTH",
    "SCATTER": "X XP Y YP DP",
    "STRAY": "LBX LBY GBX GBY GBZ",
    "TFBDRIVER": "STRENGTH",
}
# These are off if that factor is given as 0.
_FACTORS = ("FMULT", "KPOLY", "SHRFDF", "DSCATTER")


def _passive(settings: Settings) -> Parts:
    settings.is_off = not (settings["ORDER"] == 1 and settings["L"])
    settings.refuse("ORDER=1")
    return {"": drift(settings["L"])}


def _is_off(settings: Settings) -> bool:
    values = {name.replace("_", ""): value for name, value in settings.definition.values.items()}
    if settings.kind in _COLLECTIVE:
        has_source = settings.surroundings.has_charge or any(map(values.get, _OWN_SOURCES))
        is_switched_off = values.get(_COLLECTIVE[settings.kind]) == 0 and not values.get("LSCBINS")
        return is_switched_off or not has_source
    if settings.kind in _FACTORS and values.get("FACTOR") == 0:
        return True
    if settings.kind in _STRENGTHS:
        # A name that we do not know may be an abbreviation of a strength.
        strengths = _STRENGTHS[settings.kind].split()
        is_set = (
            name for name, value in values.items() if value and (name != "L" or "L" in strengths)
        )
        return not any(strength.startswith(name) for name in is_set for strength in strengths)
    return settings.kind == "TWISS" and bool(values.get("DISABLE"))


def _unsupported(settings: Settings) -> Parts:
    settings.is_off = _is_off(settings)
    settings.refuse("a CHARGE in the line" if settings.kind in _COLLECTIVE else "")
    return {"": drift(settings["L"])}


_DESCRIBERS: dict[str, Callable[[Settings], Parts]] = {
    **dict.fromkeys(_PASSIVE, _passive),
    **dict.fromkeys(
        ["QUAD", "SEXT", "OCTU", "KQUAD", "KSEXT", "KOCT", "KQUSE"], _magnets.multipole_magnet
    ),
    **dict.fromkeys(
        ["HKICK", "VKICK", "KICKER", "EHKICK", "EVKICK", "EKICKER"], _magnets.corrector
    ),
    **dict.fromkeys(("SBEN", "RBEN", "CSBEND"), _bends.bend),
    **dict.fromkeys(("RCOL", "ECOL"), _apertures.collimator),
    "CSRCSBEND": _bends.bend_with_csr,
    "MULT": _magnets.single_multipole,
    "SOLE": _magnets.solenoid,
    "WIGGLER": _insertion_devices.wiggler,
    "CWIGGLER": _insertion_devices.canonical_wiggler,
    "UKICKMAP": _insertion_devices.kick_map,
    "GKICKMAP": _insertion_devices.kick_map,
    "MAXAMP": _apertures.beam_pipe,
    "SCRAPER": _apertures.scraper,
    "MALIGN": _maps.offset,
    "ROTATE": _maps.rotation,
    "EMATRIX": _maps.matrix,
    "ENERGY": _maps.reference_change,
}


def describe(settings: Settings) -> Parts:
    """Return the elements that track alike, for any type but cavities and SREFFECTS."""
    return _DESCRIBERS.get(settings.kind, _unsupported)(settings)
