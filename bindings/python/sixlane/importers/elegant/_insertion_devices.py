"""Wigglers and kick maps."""

import cmath
import math

import numpy as np

from ..._base._errors import FormatError
from ..._particles._reference import ELECTRON_MASS, SPEED_OF_LIGHT
from .._common._document import Description
from ._sdds import Page
from ._settings import EXCITATION, Parts, Settings, alignment, drift, radiation

_HARMONIC = ("Cmn", "KxOverKw", "KyOverKw", "KzOverKw", "Phase")
_GAP_MODEL = ("MODEL", "JFRACTION", "C1", "C2", "C3")
_GRID_ROUNDING = 1e-9  # In metres.
_ELECTRON_RADIUS = 2.8179403205e-15  # In metres.
_HBAR_C = 1.973269804e-7  # In eV m.


def _refuse_gap(settings: Settings) -> None:
    if settings["GAP"]:
        settings.refuse("GAP (give the field)")


def wiggler(settings: Settings) -> Parts:
    """Describe a WIGGLER, whose field is a sinusoid. In elegant it is a matrix."""
    length, poles = settings["L"], settings["POLES"]
    settings.ignore("K", "B", "RADIUS", "GAP", *_GAP_MODEL)
    if not (settings["K"] or settings["B"] or settings["RADIUS"]):
        _refuse_gap(settings)
        settings.is_off = not settings["GAP"]
        return {"": drift(length)}
    if poles < 1 or length <= 0:
        raise settings.error("it needs a length and POLES")
    if settings["K"]:
        field = settings["K"] * math.pi * poles / length * ELECTRON_MASS / SPEED_OF_LIGHT
    else:
        field = settings["B"]
    strength = {"peak_field": field, "rigidity": settings.rigidity()} if field else {}
    strength = strength or {"peak_field": 1 / settings["RADIUS"], "rigidity": 1.0}
    # An odd pole is left out, which keeps the focusing and the radiation.
    period = length / max(poles // 2, 1)
    settings.is_approximate = True
    described = {"__class__": "Wiggler", "length": length, "period": period}
    # elegant's matrix leaves out the longer path, and a ring's RF is matched to that.
    slope = strength["peak_field"] / strength["rigidity"] * period / math.tau
    advance = {"__class__": "TimeDelay", "shift_zeta": -length * slope**2 / 4}
    return {"": described | strength | alignment(settings), ":path": advance}


def _harmonics(settings: Settings, name: str, peak: float) -> list[float]:
    if not peak or not settings.text(name):
        return []
    page = settings.table(name)
    rows = np.transpose([page.column(column) for column in _HARMONIC])
    return [float(value) for value in (rows * [peak, 1, 1, 1, 1]).ravel()]


def canonical_wiggler(settings: Settings) -> Parts:
    """Describe a CWIGGLER. Each harmonic has its peak field for a coefficient."""
    length, periods = settings["L"], settings["PERIODS"]
    peak_x, peak_y = (settings["B_MAX"] or settings[name] for name in ("BX_MAX", "BY_MAX"))
    settings.ignore("BX_MAX", "BY_MAX", "FIELD_OUTPUT", "VERBOSITY", "GAP", *_GAP_MODEL)
    settings.ignore("FORCE_MATCHED", "TGU_COMP_FACTOR")
    _refuse_gap(settings)
    if not (peak_x or peak_y):
        settings.is_off = not (
            settings["GAP"] or settings["BX_CONSTANT"] or settings["BY_CONSTANT"]
        )
        return {"": drift(length)}
    if periods < 1 or length <= 0:
        raise settings.error("it needs a length and PERIODS")
    if not settings["SINUSOIDAL"]:
        by, bx = _harmonics(settings, "BY_FILE", peak_y), _harmonics(settings, "BX_FILE", peak_x)
        settings.ignore("VERTICAL", "HELICAL")
    elif settings["HELICAL"]:
        by, bx = [peak_y, 0, 1, 1, 0], [peak_x, 1, 0, 1, math.pi / 2]
    else:
        by, bx = ([], [peak_x, 1, 0, 1, 0]) if settings["VERTICAL"] else ([peak_y, 0, 1, 1, 0], [])
    if not (by or bx):
        raise settings.error("it needs SINUSOIDAL=1, BY_FILE or BX_FILE")
    if settings["FORCE_MATCHED"] and any(rows and rows[4] % math.pi for rows in (by, bx)):
        settings.remarks.append(
            "a CWIGGLER keeps its whole length, where FORCE_MATCHED would take a period off a "
            "field that begins away from its peak"
        )
    settings.is_approximate = True
    described = {"__class__": "Wiggler", "length": length, "period": length / periods}
    described |= {"peak_field": 1.0, "rigidity": settings.rigidity()}
    described |= {"by_harmonics": by, "bx_harmonics": bx}
    described["steps_per_period"] = 4 * math.ceil(settings["STEPS_PER_PERIOD"] / 4)
    described["integrator_order"] = int(settings["INTEGRATION_ORDER"])
    # Unlike other elements, it is shifted along its tilted axes.
    shift = complex(settings["DX"], settings["DY"]) * cmath.exp(1j * settings["TILT"])
    moved = alignment(settings) | ({"shift_x": shift.real, "shift_y": shift.imag} if shift else {})
    described |= radiation(settings)
    if described.get("radiation_flag") == EXCITATION:
        settings.refuse("ISR but no SYNCH_RAD (set both, or neither)")
    return {"": described | moved}


def _grid(page: Page, scale: float, names: dict[str, str]) -> Description:
    """Return the table of a file whose rows run through x, and then through y."""
    x, y = page.column("x"), page.column("y")
    count = int(np.argmax(y != y[0])) if len(y) else 0
    if count < 2 or len(y) % count:
        raise FormatError(f"{page.path}: its {len(y)} rows are no grid with x running fastest")
    nodes_x, nodes_y = x[:count], y[::count]
    regular = np.tile(nodes_x, len(nodes_y)), np.repeat(nodes_y, count)
    is_right = (np.abs(x - regular[0]) < _GRID_ROUNDING) & (np.abs(y - regular[1]) < _GRID_ROUNDING)
    is_right &= np.isfinite([page.column(name) for name in names.values()]).all(axis=0)
    if not is_right.all():
        row = np.argmin(is_right) + 1
        raise FormatError(f"{page.path}: row {row} is off the grid, or has no finite kick")
    if (np.diff(nodes_x) <= 0).any() or (np.diff(nodes_y) <= 0).any():
        raise FormatError(f"{page.path}: x and y must increase from row to row")
    for name in ("x", "y"):
        if page.units[name] != "m":
            raise FormatError(f"{page.path}: {name} has the unit {page.units[name]!r}, and not m")
    table = {"__class__": "KickMapTable", "x": scale * nodes_x, "y": scale * nodes_y}
    return table | {attribute: page.column(name) for attribute, name in names.items()}


def _peak_curvature(settings: Settings) -> float:
    """Return that of the orbit in a UKICKMAP, which radiates by its K and PERIODS alone."""
    if settings["KREF"] and settings["KACTUAL"]:
        raise settings.error("it may have KREF or KACTUAL, but not both")
    strength = settings["KREF"] * settings["FIELD_FACTOR"] or settings["KACTUAL"]
    if not (strength and settings["L"] > 0):
        return 0.0
    periods = max(settings["PERIODS"], 0)
    return abs(math.tau * strength * periods / (settings["L"] * settings.reference().gamma0))


def radiation_of_kick_map(settings: Settings, *, is_random: bool, heavier: float = 1.0) -> Parts:
    """Return the loss and the excitation of a UKICKMAP, for a particle so much heavier."""
    if not (peak := _peak_curvature(settings)):
        return {}
    reference, length = settings.reference(), settings["L"]
    radius = _ELECTRON_RADIUS * reference.q0**2 * ELECTRON_MASS / reference.mass0
    second, third = length * peak**2 / 2, length * peak**3 * 4 / (3 * math.pi)
    loss = 2 / 3 * radius * reference.gamma0**3 * second * reference.energy0
    parts = {
        ":loss": {"__class__": "ATElement", "PassMethod": "EnergyLossPass", "EnergyLoss": loss}
    }
    if is_random:
        wavelength = _HBAR_C / reference.mass0
        variance = 55 / (24 * math.sqrt(3)) * radius * wavelength * reference.gamma0**5 * third
        noise = np.diag([0, 0, 0, 0, math.sqrt(variance) / heavier, 0]).tolist()
        parts[":excitation"] = {
            "__class__": "ATElement",
            "PassMethod": "QuantDiffPass",
            "Lmatp": noise,
        }
    return parts


def kick_map(settings: Settings) -> Parts:
    """Describe a UKICKMAP, whose kicks are of the second order in the field, or a GKICKMAP."""
    is_undulator = settings.kind == "UKICKMAP"
    factor = settings["FIELD_FACTOR" if is_undulator else "FACTOR"]
    settings.is_off = not factor
    if settings.is_off:
        return {"": drift(settings["L"])}
    lumps = Parts()
    if is_undulator:
        settings.ignore("PERIODS", "KREF", "KACTUAL", "ISR")
        if settings["SYNCH_RAD"] or settings["ISR"]:
            lumps = radiation_of_kick_map(settings, is_random=bool(settings["ISR"]))
        if not settings["SYNCH_RAD"]:
            lumps.pop(":loss", None)
    if settings["SINGLE_PERIOD_MAP"]:
        factor *= math.sqrt(settings["N_KICKS"])  # Each kick is that of the whole file.
    if not settings.text("INPUT_FILE") or settings["N_KICKS"] < 1:
        raise settings.error("it needs an INPUT_FILE, and N_KICKS of at least 1")
    suffix = "" if is_undulator else "1"
    names = {f"xkick{suffix}": "xpFactor", f"ykick{suffix}": "ypFactor"}
    table = _grid(settings.table("INPUT_FILE"), settings["XY_FACTOR"], names)
    units = {settings.table("INPUT_FILE").units[name] for name in names.values()}
    if units != {unit := "(T*m)$a2$n" if is_undulator else ""}:
        raise settings.error(f"the kicks in its file must have the unit {unit!r}")
    settings.is_approximate = True
    settings.ignore("YAW_END")
    if settings["YAW"]:
        settings.refuse("YAW")
    described = {"__class__": "KickMap", "length": settings["L"], "field_factor": factor}
    described |= {"table": settings.share(table), "num_slices": int(settings["N_KICKS"])}
    described["rigidity"] = settings.rigidity() if is_undulator else 1.0
    if is_undulator and (peak := _peak_curvature(settings)):
        described["period"] = settings["L"] / settings["PERIODS"]
        described["peak_field"] = peak * settings.rigidity() / factor
    return {"": described | alignment(settings)} | lumps
