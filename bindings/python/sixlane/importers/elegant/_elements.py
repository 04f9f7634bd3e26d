"""Says which function describes each type."""

from collections.abc import Callable

from . import _apertures, _bends, _insertion_devices, _magnets, _maps, _straight_bends
from ._first_order import cut_to_first_order, linear_drift
from ._idle import COLLECTIVE, is_idle
from ._settings import Parts, Settings, drift

# These only observe the beam, or tell other elements and commands about it.
_PASSIVE = (
    *("DRIF", "EDRIFT", "MARK", "MONI", "HMON", "VMON", "WATCH", "HISTOGRAM", "MHISTOGRAM"),
    *("SLICE", "CHARGE", "FLOOR", "TRCOUNT", "RECIRC", "TFBPICKUP", "CPICKUP", "TSCATTER"),
)
_MATRIX_MAGNETS = ("QUAD", "SEXT", "OCTU", "SBEN", "RBEN", "SOLE")


def _passive(settings: Settings) -> Parts:
    settings.is_off = not (settings["ORDER"] == 1 and settings["L"])
    settings.ignore_others()
    return {"": (drift if settings.is_off else linear_drift)(settings["L"])}


def _unsupported(settings: Settings) -> Parts:
    settings.is_off = is_idle(settings)
    if settings.kind == "HKPOLY" and settings.is_off and settings["L"]:
        settings.remarks.append("an HKPOLY without terms is a drift here, and no map in elegant")
    settings.refuse("a CHARGE in the line" if settings.kind in COLLECTIVE else "")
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
    **dict.fromkeys(("TAPERAPC", "TAPERAPE", "TAPERAPR"), _apertures.taper),
    "CSRCSBEND": _bends.bend_with_csr,
    "CCBEND": _straight_bends.cartesian_bend,
    "LGBEND": _straight_bends.segmented_bend,
    "MULT": _magnets.single_multipole,
    "FMULT": _magnets.multipoles_from_file,
    "DQCOR": _magnets.combined_corrector,
    "SOLE": _magnets.solenoid,
    "WIGGLER": _insertion_devices.wiggler,
    "CWIGGLER": _insertion_devices.canonical_wiggler,
    "UKICKMAP": _insertion_devices.kick_map,
    "GKICKMAP": _insertion_devices.kick_map,
    "MAXAMP": _apertures.beam_pipe,
    "APCONTOUR": _apertures.contour,
    "SCRAPER": _apertures.scraper,
    "CLEAN": _apertures.cut,
    "PFILTER": _apertures.momentum_filter,
    "CENTER": _maps.centring,
    "MAGNIFY": _maps.magnification,
    "MALIGN": _maps.offset,
    "ROTATE": _maps.rotation,
    "EMATRIX": _maps.matrix,
    "ILMATRIX": _maps.ring_segment,
    "MATR": _maps.matrix_from_file,
}


def describe(settings: Settings) -> Parts:
    """Return the elements that track alike, for a type that needs neither time nor optics."""
    parts = _DESCRIBERS.get(settings.kind, _unsupported)(settings)
    is_linear = settings.kind in _MATRIX_MAGNETS and settings["ORDER"] == 1 and settings["L"]
    return cut_to_first_order(settings, parts) if is_linear else parts
