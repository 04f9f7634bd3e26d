"""Dipoles: SBEN and RBEN, for which we choose the steps, and CSBEND, which names its own."""

import math

from .._common._document import Description
from ._magnets import CONVERGED, slices_by_either_name, slicing, take_matrix
from ._multipole_files import Strengths
from ._probe import correction, orbit_behind
from ._segments import read_configuration
from ._settings import Parts, Settings, alignment, factorial, radiation, without_zeros

SECTOR_BENDS = ("SBEN", "RBEN", "CSBEND", "CSRCSBEND")
_LARGEST_RADIUS = 1e6  # Beyond it, elegant takes a bend for straight.
_ENDS = ("entry", "exit")


def length_of_arc(settings: Settings) -> float:
    """Return the length of any element along the orbit. An RBEN's L is its chord."""
    if settings.kind == "LGBEND":
        configuration = read_configuration(settings)
        return math.fsum([*configuration.drifts, *(each.arc for each in configuration.segments)])
    half = settings["ANGLE"] / 2 if settings.kind == "RBEN" else 0.0
    return settings["L"] * (half / math.sin(half) if half else 1.0)


def angle_of(settings: Settings) -> float:
    """Return the angle by which any element turns the orbit."""
    if settings.kind == "LGBEND":
        return sum(each.angle for each in read_configuration(settings).segments)
    return settings["ANGLE"] if settings.kind in (*SECTOR_BENDS, "CCBEND") else 0.0


def _gradients(settings: Settings, curvature: float) -> list[complex]:
    """Return kn + i ks for the orders from 1, before the errors of strength."""
    orders = range(1, 9)
    by_name = {name: [settings[f"{name}{n}"] for n in orders] for name in "KBFG"}
    terms = [complex(b * curvature) for b in by_name["B"]] if settings["USE_BN"] else None
    terms = terms or [complex(k) for k in by_name["K"]]
    if (radius := settings["XREFERENCE"]) > 0:
        for n, normal, skew in zip(orders, by_name["F"], by_name["G"], strict=True):
            terms[n - 1] += curvature * complex(normal, -skew) * factorial(n) / radius**n
    return terms


def _canonical_edge(settings: Settings, side: int) -> str:
    effects, is_linear = settings[f"EDGE{side}_EFFECTS"], settings["EDGE_ORDER"] <= 1
    if effects == 1:
        return "slopes" if is_linear else "slopes-second-order"
    if effects == 3 or (effects == 2 and is_linear and not settings["HGAP"]):
        return "chromatic"
    if effects not in (2, 4):
        settings.refuse(f"EDGE{side}_EFFECTS={effects:g}")
        return "chromatic"
    settings.is_approximate = True
    settings.remarks.append(
        "a fringe with EDGE1_EFFECTS or EDGE2_EFFECTS of 2 or 4 is tracked by sixlane's own map, "
        "which leaves out Hwang's shift of the orbit"
    )
    return "chromatic" if effects == 2 and is_linear else "dipole-only"


def _edge(settings: Settings, end: int, field: float) -> tuple[Description, float]:
    """Return the attributes of the entrance, 0, or the exit, 1, and the k2l of its curved face."""
    side = 2 - end if settings.is_reflected else 1 + end
    is_canonical, prefix = "CSBEND" in settings.kind, f"edge_{_ENDS[end]}"
    face = settings[f"E{side}"] + (settings["ANGLE"] / 2 if settings.kind == "RBEN" else 0)
    fint, pole, gap = settings["FINT"], settings[f"H{side}"], settings["HGAP"]
    if is_canonical and settings[f"FINT{side}"] >= 0:
        fint = settings[f"FINT{side}"]
    settings.ignore(*(f"FRINGE{side}K{n}" for n in range(7)), "EDGE_ORDER")
    if not (settings[f"EDGE{side}_EFFECTS"] and settings.has_edges[end] and field):
        return {f"{prefix}_active": 0}, 0.0
    if is_canonical:
        model = _canonical_edge(settings, side)
    elif settings["EDGE_ORDER"] == 1:
        model = "chromatic"
    else:  # The two agree to the second order, but for the effect of the gap.
        model = "second-order" if gap and fint else "full"
    edge = without_zeros(angle=face, hgap=gap, fint=fint if gap else 0) | {"model": model}
    sextupole = 0.0 if model in ("slopes", "chromatic") else -field * pole / math.cos(face) ** 3
    return {f"{prefix}_{name}": value for name, value in edge.items()}, sextupole


def _canonical_body(settings: Settings) -> Description:
    settings.ignore("XSTEERING", "YSTEERING", "KICK_LIMIT_SCALING", "FSE_CORRECTION")
    settings.is_approximate |= settings["EXPANSION_ORDER"] != 0
    if 0 < settings["EXPANSION_ORDER"] < 4:
        settings.refuse("an EXPANSION_ORDER below 4")
    body = slicing(settings, slices_by_either_name(settings)) | radiation(settings)
    if settings["EXPAND_HAMILTONIAN"]:
        settings.refuse("EXPAND_HAMILTONIAN")
    return body | {"model": "rot-kick-rot-curved-field"}


def _alignment(settings: Settings, length: float, angle: float) -> Description:
    """Return the moves of a rigid body, which elegant only approximates."""
    moved, tilt = alignment(settings), settings["TILT"]
    roll = settings["ETILT"] * (1 if settings["MALIGN_METHOD"] else settings["ETILT_SIGN"])
    settings.ignore("ETILT_SIGN")
    yaw, pitch = moved.get("rot_y_rad", 0.0), moved.get("rot_x_rad", 0.0)
    if tilt and (yaw or pitch):
        settings.refuse("a TILT, and EPITCH or EYAW")
    if "rot_shift_anchor" in moved and angle:  # elegant turns it about the middle of its chord.
        sagitta = length / angle * (1 - math.cos(angle / 2))
        moved["shift_y"] = settings["DY"] + sagitta * roll * math.cos(tilt)
        moved["shift_x"] = settings["DX"] - sagitta * roll * math.sin(tilt)
        moved["shift_s"] = settings["DZ"] - sagitta * yaw
    is_shifted = any(moved.get(f"shift_{axis}") for axis in "xys")
    settings.is_approximate |= bool(roll or (is_shifted and tilt))
    return moved | without_zeros(rot_s_rad_no_frame=roll + moved.get("rot_s_rad_no_frame", 0.0))


def _orbit_correction(settings: Settings, bend: Description) -> Description:
    """Return the map that takes the integrator's error off the orbit of a bend without errors."""
    kept = (
        "__class__",
        "length",
        "angle",
        "k1",
        "k2",
        "model",
        "integrator",
        "num_multipole_kicks",
    )
    ideal = {name: value for name, value in bend.items() if name in kept} | {"k0_from_h": True}
    ideal |= {name: value for name, value in bend.items() if name.startswith("edge_exit")}
    roll = without_zeros(rot_s_rad=bend.get("rot_s_rad", 0.0))
    orbit = orbit_behind(settings, {"": ideal})
    return correction(orbit) | (roll if orbit[:4].any() else {})


def _face(bend: Description, k2l: float, end: int) -> Description:
    """Return the thin sextupole of a curved face, which moves with its bend."""
    roll, angle = bend.get("rot_s_rad", 0.0), end * bend["angle"]
    shift_x, shift_y, shift_s = (bend.get(f"shift_{axis}", 0.0) for axis in "xys")
    outward = shift_x * math.cos(roll) + shift_y * math.sin(roll)
    gain = outward * (math.cos(angle) - 1) + shift_s * math.sin(angle)
    moved = without_zeros(
        shift_x=shift_x + gain * math.cos(roll),
        shift_y=shift_y + gain * math.sin(roll),
        rot_s_rad=roll + bend.get("rot_s_rad_no_frame", 0.0),
    )
    return {"__class__": "Multipole", "knl": [0.0, 0.0, k2l]} | moved


def bend(settings: Settings) -> Parts:
    """Describe a dipole of any type."""
    length, angle = length_of_arc(settings), settings["ANGLE"]
    if angle and not length:
        raise settings.error("it has an ANGLE, but no length")
    if abs(length) > _LARGEST_RADIUS * abs(angle):
        angle = 0.0
    curvature, scale = angle / length if angle else 0.0, 1 + settings["FSE"]
    dipole = scale + settings["FSE_DIPOLE"]
    k1, k2, *higher = _gradients(settings, curvature)
    k1, k2 = k1 * (scale + settings["FSE_QUADRUPOLE"]), k2 * scale
    strengths = Strengths()
    strengths.add(0, -settings["XKICK"] * dipole, settings["YKICK"] * dipole)
    strengths.add(1, 0, k1.imag * length)
    strengths.add(2, 0, k2.imag * length)
    for order, term in enumerate(higher, start=3):
        strengths.add(order, term.real * dipole * length, term.imag * dipole * length)
    settings.is_off = not (angle or k1 or k2 or strengths)

    magnet: Description = {"__class__": "Bend", "length": length, "angle": angle}
    magnet |= {"k0_from_h": True} if dipole == 1 else {"k0": curvature * dipole, "k0_from_h": False}
    magnet |= without_zeros(k1=k1.real, k2=k2.real) | strengths.described()
    magnet |= _alignment(settings, length, angle)
    # elegant's skew dipole lacks the term that Maxwell's equations add in a curved frame.
    settings.is_approximate |= settings["YKICK"] != 0
    if "CSBEND" in settings.kind:
        magnet |= _canonical_body(settings)
    else:
        take_matrix(settings)
        settings.ignore(*(() if settings["HGAP"] else ("TRANSPORT",)))
        magnet |= CONVERGED
    faces: list[Parts] = [{}, {}]
    for end in (0, 1):
        edge, k2l = _edge(settings, end, curvature * dipole)
        magnet |= edge
        if k2l:
            settings.is_approximate = True
            faces[end] = {f":{_ENDS[end]}_face": _face(magnet, k2l, end)}
    if settings["REFERENCE_CORRECTION"] and angle:
        settings.is_approximate = True
        faces[1][":correction"] = _orbit_correction(settings, magnet)
    return faces[0] | {"": magnet} | faces[1]


def bend_with_csr(settings: Settings) -> Parts:
    """Describe a CSRCSBEND, as long as it has no coherent radiation."""
    if settings["CSR"] and settings.surroundings.has_charge:
        settings.refuse("CSR (CSR=0 switches it off)")
    for name, default in (("NONLINEAR", 1), ("LINEARIZE", 0)):
        if settings[name] != default:
            settings.refuse(name)
    settings.ignore_others()
    return bend(settings)
