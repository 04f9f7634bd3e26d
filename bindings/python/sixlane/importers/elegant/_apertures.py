"""Collimators, scrapers, tapers, cuts and the beam pipe."""

import math

import numpy as np

from ..._particles._reference import SPEED_OF_LIGHT
from .._common._document import Description
from ._sdds import Page
from ._settings import Parts, Settings, alignment, drift, on_slopes, without_zeros

_OPEN = 1e3  # A limit beyond any particle, in metres.
_SIDES = {"+X": "max_x", "-X": "min_x", "+Y": "max_y", "-Y": "min_y"}
_DIRECTIONS = ("+X", "+Y", "-X", "-Y")
_VERTICES = 256
_MOST_CONTOURS = 100
_COORDINATES = {"X": "x", "XP": "px", "Y": "y", "YP": "py", "T": "zeta", "DELTA": "delta"}
_HALF_WIDTHS = {"TAPERAPC": "RR", "TAPERAPE": "AB", "TAPERAPR": "XY"}


def _side_named(settings: Settings, name: str) -> str:
    side = settings.text(name).upper().replace("H", "X").replace("V", "Y")
    if side and side not in (*_SIDES, "X", "Y"):
        raise settings.error(f"{name} is {settings.text(name)!r}, but must be +x, -x, +y or -y")
    return side


def _superellipse(a: float, b: float, exponents: tuple[float, float], side: str) -> Description:
    angles = np.linspace(0, 2 * np.pi, _VERTICES, endpoint=False)
    circle = np.round([np.cos(angles), np.sin(angles)], 15)
    outline = np.sign(circle) * np.abs(circle) ** (2 / np.array(exponents)[:, None]) * [[a], [b]]
    if side:
        axis, sign = "XY".index(side[1]), 1 if side[0] == "+" else -1
        beyond = sign * outline[axis] > 0
        outline[axis, beyond] = sign * _OPEN
    return {"__class__": "LimitPolygon", "x_vertices": outline[0].tolist()} | {
        "y_vertices": outline[1].tolist()
    }


def _opening(settings: Settings, *, is_round: bool) -> Description | None:
    """Return the aperture with the half-widths X_MAX and Y_MAX, of which 0 is no limit."""
    a, b, side = settings["X_MAX"], settings["Y_MAX"], _side_named(settings, "OPEN_SIDE")
    exponents = settings["EXPONENT"], settings["YEXPONENT"] or settings["EXPONENT"]
    settings.is_off = a <= 0 and b <= 0
    if settings.is_off:
        return None
    side = f"+{side}" if len(side) == 1 else side
    limits = ({"min_x": -a, "max_x": a} if a > 0 else {}) | (
        {"min_y": -b, "max_y": b} if b > 0 else {}
    )
    if not is_round or a <= 0 or b <= 0:
        limits.pop(_SIDES.get(side, ""), None)
        return {"__class__": "LimitRect"} | limits
    if any(exponent < 2 or exponent % 2 for exponent in exponents):
        raise settings.error("EXPONENT and YEXPONENT must be even, and at least 2")
    if exponents != (2, 2):
        return _superellipse(a, b, exponents, side)
    if not side:
        return {"__class__": "LimitEllipse", "a": a, "b": b}
    limits[_SIDES[side]] = _OPEN if side[0] == "+" else -_OPEN
    return {"__class__": "LimitRacetrack", "a": a, "b": b} | limits


def _at_both_ends(settings: Settings, aperture: Description | None) -> Parts:
    length = settings["L"]
    if aperture is None:
        return {"": drift(length)}
    aperture = aperture | without_zeros(shift_x=settings["DX"], shift_y=settings["DY"])
    return {"": aperture} | ({":body": drift(length), ":exit": aperture} if length else {})


def collimator(settings: Settings) -> Parts:
    """Describe an RCOL or an ECOL."""
    return _at_both_ends(settings, _opening(settings, is_round=settings.kind == "ECOL"))


def beam_pipe(settings: Settings) -> Parts:
    """Describe a MAXAMP, at its own place."""
    return {"": _opening(settings, is_round=bool(settings["ELLIPTICAL"])) or drift(0)}


def _polygon(settings: Settings, page: Page) -> Description:
    x, y = (page.column(axis) * settings[f"{axis.upper()}FACTOR"] for axis in "xy")
    if len(x) < 3 or not np.isfinite([x, y]).all():
        raise settings.error(f"each page of {page.path} needs three or more finite points")
    points = np.transpose([x, y])
    points = points[:-1] if (points[0] == points[-1]).all() else points
    if settings["INVERT"]:  # The outline becomes a hole, joined to a far square by a slit.
        sense = math.copysign(1, np.sum(x * np.roll(y, -1) - y * np.roll(x, -1)))
        square = _OPEN * np.array([(1, 1), (sense, -sense), (-1, -1), (-sense, sense), (1, 1)])
        points = np.vstack([points, points[:1], square])
    vertices = {"x_vertices": points[:, 0].tolist(), "y_vertices": points[:, 1].tolist()}
    return {"__class__": "LimitPolygon"} | vertices | alignment(settings)


def contour(settings: Settings) -> Parts:
    """Describe an APCONTOUR. A particle must be inside the outline on each page of its file."""
    settings.ignore("RESOLUTION", "STICKY", "HOLD_OFF")
    settings.is_off = bool(settings["CANCEL"] or (settings["HOLD_OFF"] and not settings["STICKY"]))
    if settings.is_off:
        return {"": drift(settings["L"])}
    if not all(map(settings.text, ("FILENAME", "XCOLUMN", "YCOLUMN"))):
        raise settings.error("it needs a FILENAME, an XCOLUMN and a YCOLUMN")
    pages = settings.pages("FILENAME", _MOST_CONTOURS + 1)
    if len(pages) > _MOST_CONTOURS:
        raise settings.error(f"its file may have at most {_MOST_CONTOURS} pages")
    if "Logic" in pages[0].parameters or (len(pages) > 1 and settings["INVERT"]):
        settings.refuse("Logic, or INVERT and several pages")
    columns = [
        {u: page.column(settings.text(f"{u.upper()}COLUMN")) for u in "xy"} for page in pages
    ]
    pages = [Page(pages[0].path, {}, each, {"x": "m", "y": "m"}) for each in columns]
    settings.tables["FILENAME"] = pages
    walls = {f":page{i + 1}" if i else "": _polygon(settings, p) for i, p in enumerate(pages)}
    if not settings["L"]:
        return walls
    return walls | {":body": drift(settings["L"])} | {f"{k}:exit": v for k, v in walls.items()}


def _end_of_taper(settings: Settings, end: str) -> Description:
    stems = _HALF_WIDTHS[settings.kind]
    a, b = (settings[stem + end] for stem in stems)
    has_walls = [min(settings[f"{stem}START"], settings[f"{stem}END"]) > 0 for stem in stems]
    if settings.kind == "TAPERAPR":
        settings.is_off = not any(has_walls)
        limits = {"min_x": -a, "max_x": a} if has_walls[0] else {}
        limits |= {"min_y": -b, "max_y": b} if has_walls[1] else {}
        return {"__class__": "LimitRect"} | limits
    if not all(has_walls):
        raise settings.error("its half-widths must be positive at both ends")
    exponents = (settings["XEXPONENT"], settings["YEXPONENT"]) if stems == "AB" else (2, 2)
    if any(exponent < 2 or exponent % 2 for exponent in exponents):
        raise settings.error("XEXPONENT and YEXPONENT must be even, and at least 2")
    if a != b or exponents != (2, 2):
        settings.remarks.append(
            "a TAPERAPE has the shape that elegant's manual gives it, where elegant's own wall "
            "lies further out between the axes"
        )
    if exponents != (2, 2):
        return _superellipse(a, b, exponents, "")
    return {"__class__": "LimitEllipse", "a": a, "b": b}


def taper(settings: Settings) -> Parts:
    """Describe a TAPERAPC, a TAPERAPE or a TAPERAPR, by the apertures at its ends."""
    settings.ignore("RESOLUTION")
    if settings["L"] <= 0:
        settings.refuse("no length")
    ends = ("END", "START") if settings.is_reflected else ("START", "END")
    first, last = (_end_of_taper(settings, end) | alignment(settings) for end in ends)
    if settings.is_off:
        return {"": drift(settings["L"])}
    return {"": first, ":body": drift(settings["L"]), ":exit": last}


def _halo_cut(settings: Settings, limits: dict[str, float], *, in_sigmas: bool) -> Parts:
    if "T" in limits and not in_sigmas:
        limits["T"] *= settings.reference().beta0 * SPEED_OF_LIGHT
    bounds = {f"{_COORDINATES[name]}_limit": limit for name, limit in limits.items()}
    halo = {"__class__": "HaloCut", "in_sigmas": in_sigmas} | bounds
    return on_slopes(halo) if limits.keys() & {"XP", "YP"} else {"": halo}


def cut(settings: Settings) -> Parts:
    """Describe a CLEAN."""
    limits = {name: settings[f"{name}LIMIT"] for name in _COORDINATES}
    limits = {name: limit for name, limit in limits.items() if limit > 0}
    settings.is_off = not limits
    word = settings.text("MODE").lower()
    modes = [mode for mode in ("stdeviation", "absdeviation", "absvalue") if mode.startswith(word)]
    if settings.is_off:
        return {"": drift(0)}
    if not modes:
        raise settings.error("MODE must be stdeviation, absdeviation or absvalue")
    if modes[0] != "absvalue":
        return _halo_cut(settings, limits, in_sigmas=modes[0] == "stdeviation")
    for name in sorted(limits.keys() & {"XP", "YP", "T"}):
        settings.refuse(f"absvalue and {name}LIMIT")
    box: Description = {}
    for name in sorted(limits.keys() & {"X", "Y"}):
        box |= {f"min_{name.lower()}": -limits[name], f"max_{name.lower()}": limits[name]}
    parts = {"": {"__class__": "LimitRect"} | box if box else drift(0)}
    if limit := limits.get("DELTA"):
        parts[":momentum" if box else ""] = _momentum_window(settings, limit)
    return parts


def _momentum_window(settings: Settings, limit: float) -> Description:
    reference = settings.reference()
    least, most = (
        (math.hypot(reference.p0c * share, reference.mass0) - reference.energy0)
        / (reference.beta0 * reference.p0c)
        for share in (max(1 - limit, 0), 1 + limit)
    )
    return {"__class__": "LongitudinalLimitRect", "min_pzeta": least, "max_pzeta": most}


def momentum_filter(settings: Settings) -> Parts:
    """Describe a PFILTER with a DELTALIMIT."""
    limit, is_centred = settings["DELTALIMIT"], settings["BEAMCENTERED"]
    settings.ignore("FIXPLIMITS", "BINS")
    if limit <= 0:
        if limit == 0:
            settings.refuse("DELTALIMIT=0")
        fractions = [settings.definition.values.get(f"{end}FRACTION") for end in ("LOWER", "UPPER")]
        settings.is_off = limit < 0 and not any(fractions)
        return {"": drift(0)}
    if is_centred:
        return _halo_cut(settings, {"DELTA": limit}, in_sigmas=False)
    return {"": _momentum_window(settings, limit)}


def scraper(settings: Settings) -> Parts:
    """Describe a SCRAPER that stops whatever hits it."""
    side, position = _side_named(settings, "INSERT_FROM"), settings["POSITION"]
    if (direction := settings["DIRECTION"]) in range(len(_DIRECTIONS)) and not side:
        side = _DIRECTIONS[int(direction)]
    settings.is_off = not side
    if settings.is_off:
        return {"": drift(settings["L"])}
    if settings["L"] and (settings["XO"] or settings["Z"]):
        settings.refuse("a material (XO or Z)")
    settings.ignore_others()
    if side in _SIDES:
        limits = {_SIDES[side]: position}
    else:
        limits = {_SIDES[f"+{side}"]: abs(position), _SIDES[f"-{side}"]: -abs(position)}
    return _at_both_ends(settings, {"__class__": "LimitRect"} | limits)
