"""Dipoles with straight poles: CCBEND, and LGBEND, which is a row of such segments."""

import math

import numpy as np
from numpy.typing import NDArray

from .._common._document import Description
from ._magnets import slices_by_either_name
from ._multipole_files import Strengths, add_body_errors, add_from_file, factor_on
from ._probe import correction, orbit_behind
from ._rotations import S, X, Y, angles_of, turn, turned_axes
from ._segments import INTEGRALS, Segment, read_configuration, reversed_integrals
from ._settings import Parts, Settings, drift, radiation, without_zeros

_ENDS = ("entry", "exit")
_STRENGTHS = [f"K{order}" for order in range(1, 9)]
_PATH, _ORBIT = 1, 2  # The bits of REFERENCE_CORRECTION.
_WALL_COLUMNS = ("Center", "HalfAperture")
_SAME_PLACE = 1e-9  # In metres.
_PROBE_STEP, _CLOSED, _MOST_ITERATIONS = 1e-6, 1e-14, 12


def _steps(settings: Settings, slices: float) -> Description:
    order = settings["INTEGRATION_ORDER"]
    if order not in (2, 4, 6) or slices < 1:
        raise settings.error("it needs a slice, and an INTEGRATION_ORDER of 2, 4 or 6")
    settings.ignore("VERBOSE", "CENTROID_OUTPUT_FILE")
    steps = {"num_slices": int(slices), "integrator_order": int(order)}
    return steps | {"edge_order": int(min(max(settings["EDGE_ORDER"], 1), 3))} | radiation(settings)


def _integrals(settings: Settings, end: str, integrals: list[float], angle: float) -> Description:
    """Return the attribute for one fringe. elegant's K4 takes its sign from the bend."""
    if not integrals[INTEGRALS.index("I1")]:
        settings.is_approximate = True
        settings.remarks.append(
            "a fringe whose I1 is 0 keeps its vertical focusing, which elegant then loses to "
            "rounding"
        )
    signs = [math.copysign(1, angle) if name == "K4" else 1 for name in INTEGRALS]
    return {f"edge_{end}_integrals": np.multiply(signs, integrals).tolist()}


def _alignment(
    settings: Settings, angle: float, heading: float, entrance: tuple[float, float]
) -> Description:
    """Return the move of a rigid body, as seen from where the orbit enters one part of it.

    elegant moves it along the axes of its poles. `heading` is the orbit's angle to them, and
    `entrance` is its x and s from the point that the body turns about.
    """
    sign, tilt = math.copysign(1, angle), turn(X, Y, settings["TILT"])
    has_turns = settings.kind == "LGBEND" or settings["MALIGN_METHOD"] != 0
    yaw, pitch = (sign * settings[name] * has_turns for name in ("EYAW", "EPITCH"))
    along = settings["DZ"] * (-1 if settings.is_reflected else 1)
    shift = tilt.T @ [settings["DX"], settings["DY"], along]
    if not (yaw or pitch or settings["ETILT"] or shift.any()):
        return without_zeros(rot_s_rad=settings["TILT"])
    settings.is_approximate |= bool(yaw or pitch or settings["ETILT"])
    if settings.kind == "CCBEND" and not (yaw or pitch or shift.any()):
        settings.remarks.append(
            "a CCBEND with ETILT and no shift is rolled as a whole, where elegant rolls only the "
            "beam at its exit"
        )
    change = turned_axes(pitch, yaw, settings["ETILT"]) - np.eye(3)
    frame = tilt @ turn(S, X, heading).T
    x, y, s = (frame @ (shift + change @ [entrance[0], 0, entrance[1]])).tolist()
    angles = angles_of(np.eye(3) + frame @ change @ frame.T)
    return without_zeros(shift_x=x, shift_y=y, shift_s=s, rot_s_rad=settings["TILT"], **angles)


def _fringes(settings: Settings) -> Description:
    model, fringes = settings["FRINGEMODEL"], Description()
    if model not in (-1, 0, 1):
        raise settings.error(f"FRINGEMODEL is {model:g}, but must be -1, 0 or 1")
    for end, side in zip(_ENDS, "21" if settings.is_reflected else "12", strict=True):
        integrals = [settings[f"FRINGE{side}{name}"] for name in INTEGRALS]
        gap = {f"edge_{end}_hgap": settings["HGAP"], f"edge_{end}_fint": settings[f"FINT{side}"]}
        if model == 1:
            integrals = reversed_integrals(integrals) if settings.is_reflected else integrals
            fringes |= _integrals(settings, end, integrals, settings["ANGLE"])
        elif model == 0 and settings["EDGE_ORDER"] > 0:
            fringes |= {"edge_model": "slopes"} | without_zeros(**gap)
        else:
            fringes[f"edge_{end}_active"] = 0
    return fringes


def _multipoles(settings: Settings, chord: float) -> Description:
    """Return the orders above the sextupole, and the errors in files."""
    body, described = Strengths(), Description()
    for order in range(3, 9):
        body.add(order, settings[f"K{order}"])
    order = int(settings["REFERENCE_ORDER"])
    if order not in (0, 1, 2):
        raise settings.error(f"REFERENCE_ORDER is {order:g}, but must be 0, 1 or 2")
    main = settings[f"K{order}"] if order else settings["ANGLE"] / settings["L"]
    # elegant rolls a bend with a negative angle over, and then negates the odd orders.
    main *= -1 if settings["ANGLE"] < 0 and order == 1 else 1
    add_body_errors(settings, body, order, main)
    main *= factor_on(settings, "SYSTEMATIC_MULTIPOLES")
    settings.ignore("EDGE_MULTIPOLES")
    for end, side in zip(_ENDS, "21" if settings.is_reflected else "12", strict=True):
        edge, own = Strengths(), f"EDGE{side}_MULTIPOLES"
        name = own if settings.text(own) else "EDGE_MULTIPOLES"
        add_from_file(settings, name, edge, order, main * chord)
        described |= edge.described(f"edge_{end}_knl", f"edge_{end}_ksl")
    settings.is_approximate |= bool(settings.tables)  # elegant's fit does not scale them.
    return described | body.described("kn", "ks")


def cartesian_bend(settings: Settings) -> Parts:
    """Describe a CCBEND."""
    length, angle = settings["L"], settings["ANGLE"]
    settings.is_off = not any(settings[name] for name in ("ANGLE", "XKICK", *_STRENGTHS))
    if settings.is_off:
        return {"": drift(length)}
    if not (angle and length > 0):
        raise settings.error("it needs an ANGLE and a length")
    chord = 2 * length / angle * math.sin(angle / 2)
    yaw = -settings["YAW"] if settings.is_reflected else settings["YAW"]
    centring = "sagitta" if settings["FRINGEMODEL"] == 0 else "exit"
    fits = settings["OPTIMIZE_FSE"] or settings["OPTIMIZE_DX"]
    corrections = int(settings["REFERENCE_CORRECTION"]) if fits else 0
    settings.ignore("OPTIMIZE_DX", "OPTIMIZE_FSE_ONCE", "OPTIMIZE_DX_ONCE", "DX_DY_SIGN")
    settings.ignore("REFERENCE_CORRECTION")
    # Without that fit, elegant leaves a share of the offset in the orbit.
    settings.is_approximate |= centring == "exit" and not settings["OPTIMIZE_DX"]
    bend: Description = {"__class__": "CartesianBend", "length": length, "angle": angle}
    bend |= without_zeros(k1=settings["K1"], k2=settings["K2"])
    bend |= without_zeros(entry_incidence=-yaw, exit_incidence=yaw)
    bend |= {
        "fit_strength": bool(settings["OPTIMIZE_FSE"]),
        "fit_keeps_multipoles": bool(settings["COMPENSATE_KN"]),
        "fit_offset": centring if settings["OPTIMIZE_DX"] else "none",
        "fit_path": bool(corrections & _PATH),
    }
    bend |= _steps(settings, slices_by_either_name(settings))
    bend |= _fringes(settings) | _multipoles(settings, chord)
    pivot = chord / 2 if settings["MALIGN_METHOD"] in (2, 4) else 0.0
    errors = _alignment(settings, angle, angle / 2 - yaw, (0.0, -pivot))
    errors |= without_zeros(
        field_error=settings["FSE"],
        dipole_error=settings["FSE_DIPOLE"],
        gradient_error=settings["FSE_QUADRUPOLE"],
    )
    errors |= {"knl": [-settings["XKICK"]]} if settings["XKICK"] else {}
    parts = {"": bend | errors}
    # This also checks that the fit succeeds, while the element's line in the file is known.
    orbit = orbit_behind(settings, parts)
    # elegant's correction is that of the magnet with its errors.
    if corrections & _ORBIT or (corrections & _PATH and errors.keys() - {"rot_s_rad"}):
        kept = [bool(corrections & _ORBIT)] * 4 + [bool(corrections & _PATH)]
        parts[":correction"] = correction(orbit * kept)
    return parts


def _row(settings: Settings, segments: list[Segment], fitted: NDArray[np.float64]) -> Parts:
    """Describe the segments, of which the first and the last are stronger by `fitted`."""
    changes = np.zeros(len(segments))
    changes[0], changes[-1] = fitted
    errors = settings["FSE"] + changes
    scales = 1 / (1 + changes) if settings["COMPENSATE_KN"] else np.ones(len(segments))
    gradients = [each.k1 for each in segments] * scales
    parts: Parts = {}
    for index, each in enumerate(segments):
        bend: Description = {"__class__": "CartesianBend", "length": each.arc, "angle": each.angle}
        bend |= {"body_length": each.depth, "fit_strength": False, "fit_offset": "none"}
        bend |= without_zeros(
            k1=float(gradients[index]),
            k2=float(each.k2 * scales[index]),
            field_error=float(errors[index]),
            entry_incidence=each.headings[0] - each.angle / 2,
            exit_incidence=-each.headings[1] - each.angle / 2,
            entry_offset=each.offsets[0],
            exit_offset=each.offsets[1],
        )
        for end, integrals, other in zip(_ENDS, each.fringes, (index - 1, index + 1), strict=True):
            if integrals is None:
                bend[f"edge_{end}_active"] = 0
                continue
            bend |= _integrals(settings, end, integrals, each.angle)
            if 0 <= other < len(segments):
                gradient = float(gradients[other] * (1 + errors[other]))
                bend[f"edge_{end}_neighbour"] = [segments[other].curvature, gradient]
        parts[f":part{index + 1}" if index else ""] = bend | _steps(settings, settings["N_SLICES"])
    return parts


def _fit_ends(settings: Settings, segments: list[Segment]) -> NDArray[np.float64]:
    """Return the changes of the first and the last segment that bring the orbit onto the axis."""
    ideal = settings.with_values(FSE=0.0)

    def miss(fitted: NDArray[np.float64]) -> NDArray[np.float64]:
        return orbit_behind(ideal, _row(ideal, segments, fitted))[:2]

    if len(segments) < 2:
        settings.refuse("one segment, unless OPTIMIZE_FSE=0")
        return np.zeros(2)
    fitted = np.zeros(2)
    for _ in range(_MOST_ITERATIONS):
        if np.abs(here := miss(fitted)).max() < _CLOSED:
            return fitted
        slopes = np.transpose([miss(fitted + step) - here for step in _PROBE_STEP * np.eye(2)])
        fitted -= _PROBE_STEP * np.linalg.lstsq(slopes, here)[0]
    raise settings.error("no strengths of its outer segments bring the orbit onto the axis")


def _wall(settings: Settings, depth: float, offset: float, heading: float) -> Description | None:
    """Return the rectangle of APERTURE_DATA at a face, as the orbit sees it."""
    page = settings.table("APERTURE_DATA")
    places = page.column("z")
    if len(places) < 2 or not (np.diff(places) >= 0).all():
        raise settings.error(f"{page.path} needs two or more rows, with rising z")
    if not places[0] - _SAME_PLACE <= depth <= places[-1] + _SAME_PLACE:
        return None
    wall: Description = {"__class__": "LimitRect"}
    for u, origin, scale in (("x", offset, math.cos(heading)), ("y", 0.0, 1.0)):
        centre, half = (np.interp(depth, places, page.column(u + name)) for name in _WALL_COLUMNS)
        wall[f"min_{u}"] = float(centre - half - origin) * scale
        wall[f"max_{u}"] = float(centre + half - origin) * scale
    return wall


def _with_walls(settings: Settings, parts: Parts, segments: list[Segment], before: float) -> Parts:
    """Put the chamber of APERTURE_DATA at each face of the segments."""
    if settings["TILT"] or any(each.angle < 0 for each in segments):
        settings.refuse("APERTURE_DATA, and a TILT or a negative angle")
    depths = np.cumsum([0, *(each.depth for each in segments)]).tolist()
    faces = [(each.offsets[0], each.headings[0]) for each in segments]
    faces.append((segments[-1].offsets[1], segments[-1].headings[1]))
    bodies, walled = list(parts.items()), Parts()
    for index, (depth, (offset, heading)) in enumerate(zip(depths, faces, strict=True)):
        if wall := _wall(settings, depth + before * math.cos(faces[0][1]), offset, heading):
            place = offset, depth - depths[-1] / 2
            walled[f":wall{index + 1}"] = wall | _alignment(settings, 1.0, heading, place)
        walled |= bodies[index : index + 1]
    return walled


def segmented_bend(settings: Settings) -> Parts:
    """Describe an LGBEND."""
    configuration = read_configuration(settings)
    segments, (before, behind) = configuration.segments, configuration.drifts
    settings.ignore("L")
    if any(each.angle < 0 for each in segments):
        settings.is_approximate = True
        settings.remarks.append(
            "a segment of an LGBEND with a negative angle is the mirror image of a positive one, "
            "which in elegant it is not"
        )
    fitted = _fit_ends(settings, segments) if settings["OPTIMIZE_FSE"] else np.zeros(2)
    parts = _row(settings, segments, fitted)
    position = -sum(each.depth for each in segments) / 2
    for part, each in zip(parts.values(), segments, strict=True):
        entrance = each.offsets[0], position
        part.update(_alignment(settings, segments[0].angle, each.headings[0], entrance))
        position += each.depth
    if settings.text("APERTURE_DATA"):
        parts = _with_walls(settings, parts, segments, before)
    parts = ({":entry": drift(before)} if before else {}) | parts
    return parts | ({":exit": drift(behind)} if behind else {})


def exit_face(settings: Settings) -> tuple[float, float]:
    """Return the orbit's angle to the normal of the last face, and the drift behind that face."""
    if settings.kind == "CCBEND":
        return settings["ANGLE"] / 2 + settings["YAW"] * (-1 if settings.is_reflected else 1), 0.0
    configuration = read_configuration(settings)
    return -configuration.segments[-1].headings[1], configuration.drifts[1]
