"""Straight magnets and correctors."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from .._common._document import Description
from ._multipole_files import (
    HIGHEST_ORDER,
    Strengths,
    add_body_errors,
    add_from_file,
    add_steering,
    factor_on,
    ignore_idle_random_errors,
)
from ._quadrupole_fringes import INTEGRALS, soft_fringe
from ._settings import Parts, Settings, alignment, drift, factorial, radiation, without_zeros

CONVERGED: Description = {"discretisation": "converged"}
_EXACT_DRIFTS: Description = {"model": "drift-kick-drift-exact"}
# For each INTEGRATION_ORDER, the integrator and the kicks of one slice.
_INTEGRATORS = {2: ("uniform", 1), 4: ("yoshida-4", 3), 6: ("yoshida-6", 7)}
_FIXED_ORDERS = {"MULT": 2, "FMULT": 4}
_ROUNDING = 1e-14
# For a field that rises linearly, these uniform quarters are two steps of the fourth order.
_RAMP_SHARES = (1 / 12, 5 / 12, 7 / 12, 11 / 12)
_TYPES = {1: "Quadrupole", 2: "Sextupole", 3: "Octupole"}
_ORDERS = {"QUAD": 1, "SEXT": 2, "OCTU": 3, "KQUAD": 1, "KQUSE": 1, "KSEXT": 2, "KOCT": 3}


def slicing(settings: Settings, slices: float) -> Description:
    """Return the integrator for so many of elegant's slices."""
    settings.ignore("SQRT_ORDER", "TRACKING_MATRIX", "MATRIX_ORDER")
    order = _FIXED_ORDERS.get(settings.kind) or int(settings["INTEGRATION_ORDER"])
    if settings.is_off:
        order, slices = order if order in _INTEGRATORS else 2, max(slices, 1)
    if order not in _INTEGRATORS or slices < 1:
        raise settings.error("it needs a slice, and an INTEGRATION_ORDER of 2, 4 or 6")
    integrator, kicks = _INTEGRATORS[order]
    steps: Description = {"integrator": integrator, "num_multipole_kicks": kicks * int(slices)}
    if settings["EXPAND_HAMILTONIAN"]:
        settings.is_approximate = True
        return steps | {"model": "drift-kick-drift-expanded"}
    return steps | _EXACT_DRIFTS


def slices_by_either_name(settings: Settings) -> float:
    """Return the slices of a type for which N_KICKS is another name of N_SLICES."""
    settings.ignore("N_KICKS", "N_SLICES")
    given = [name for name in settings.definition.values if name in ("N_KICKS", "N_SLICES")]
    return settings[given[-1] if given else "N_SLICES"]


def take_matrix(settings: Settings) -> None:
    """Accept an element for which elegant has a matrix."""
    settings.is_approximate |= not settings.is_off
    settings.ignore("ORDER")


def _steering(settings: Settings) -> tuple[float, float]:
    settings.ignore("HSTEERING", "VSTEERING", "STEERING")
    return settings["HKICK"] * settings["HCALIBRATION"], settings["VKICK"] * settings[
        "VCALIBRATION"
    ]


def _spread(focusing: float) -> float:
    """Return the factor by which elegant spreads a QUAD's kick along it, given k1 L^2."""
    half_phase = cmath.sqrt(focusing) / 2
    return (half_phase / cmath.tan(half_phase)).real if focusing else 1.0


def _pole_field(settings: Settings, order: int, name: str) -> float:
    return factorial(order) * settings[name] / settings["BORE"] ** order / settings.rigidity()


def _fringes(settings: Settings) -> Description:
    """Return the hard edges of a quadrupole, which are of the third order."""
    levels = [settings[f"EDGE{side}_EFFECTS"] for side in (1, 2)]
    if settings.kind == "QUAD":
        active = [level > 0 and settings["ORDER"] >= 3 for level in levels]
    else:
        settings.ignore("EDGE1_LINEAR", "EDGE2_LINEAR")
        factors = [settings[f"EDGE{side}_NONLINEAR_FACTOR"] for side in (1, 2)]
        levels = levels[::-1] if settings.is_reflected else levels
        active = [level > 1 and factor != 0 for level, factor in zip(levels, factors, strict=True)]
        if any(on and factor != 1 for on, factor in zip(active, factors, strict=True)):
            settings.refuse("EDGE1_NONLINEAR_FACTOR or EDGE2_NONLINEAR_FACTOR")
    settings.is_approximate |= any(active)
    return without_zeros(edge_entry_active=int(active[0]), edge_exit_active=int(active[1]))


def _alignment_at(settings: Settings, place: float) -> Description:
    """Return the move of a part that begins so far along its magnet."""
    moved = alignment(settings)
    if "rot_x_rad" in moved or "rot_y_rad" in moved:
        moved["rot_shift_anchor"] = moved.get("rot_shift_anchor", 0.0) - place
    return moved


def _fringe_type(settings: Settings) -> str:
    word = settings.text("FRINGE_TYPE").lower()
    found = [name for name in ("inset", "fixed-strength", "integrals") if name.startswith(word)]
    if not found:
        raise settings.error("FRINGE_TYPE must be inset, fixed-strength or integrals")
    return found[0]


def _soft_fringes(settings: Settings, k1: float) -> tuple[Parts, Parts]:
    """Return the maps before and behind a quadrupole that has fringe integrals."""
    ends: tuple[Parts, Parts] = {}, {}
    integrals = [settings[name] for name in INTEGRALS]
    is_matrix = settings.kind == "QUAD"
    if not (k1 and any(integrals)) or (is_matrix and _fringe_type(settings) != "integrals"):
        return ends
    sides = (2, 1) if settings.is_reflected and not is_matrix else (1, 2)
    for end, side, suffix in zip(ends, sides, (":entry_fringe", ":exit_fringe"), strict=True):
        if settings[f"EDGE{side}_EFFECTS"] > 0 and (is_matrix or settings[f"EDGE{side}_LINEAR"]):
            moved = _alignment_at(settings, 0 if end is ends[0] else settings["L"])
            end[suffix] = soft_fringe(settings, k1, is_entrance=end is ends[0]) | moved
    return ends


def _with_ramps(settings: Settings, magnet: Description) -> Parts:
    """Return a QUAD, whose gradient may rise and fall linearly over the share FFRINGE."""
    length, kind = settings["L"], _fringe_type(settings)
    ramp = length * settings["FFRINGE"] / 2
    if not (ramp and "k1" in magnet) or kind == "integrals":
        return {"": magnet}
    core = length - (2 if kind == "inset" else 1) * ramp
    if core < 0 or ramp < 0 or settings["LEFFECTIVE"] > 0:
        raise settings.error("FFRINGE must leave it a core, and cannot stand beside LEFFECTIVE")
    quarter = {"__class__": "Quadrupole", "length": ramp / 4} | CONVERGED
    rising = [quarter | {"k1": magnet["k1"] * share} for share in _RAMP_SHARES]
    parts: Parts = {f":rise{i + 1}": piece for i, piece in enumerate(rising)}
    parts[""] = magnet | {"length": core, "edge_entry_active": 0, "edge_exit_active": 0}
    parts |= {f":fall{i + 1}": piece for i, piece in enumerate(reversed(rising))}
    place = (length - core) / 2 - ramp
    for suffix, part in parts.items():
        parts[suffix] = part | _alignment_at(settings, place)
        place += part["length"]
    return parts


def multipole_magnet(settings: Settings) -> Parts:
    """Describe a quadrupole, a sextupole or an octupole, of either family."""
    order, is_canonical = _ORDERS[settings.kind], settings.kind.startswith("K")
    length = settings["LEFFECTIVE"] if settings["LEFFECTIVE"] > 0 else settings["L"]
    main = settings[f"K{order}"]
    settings.ignore("B")
    if settings["BORE"]:
        main = _pole_field(settings, order, "B")
    nominal = main  # elegant's fringes leave out the error of the strength.
    main *= 1 + settings["FSE"] + settings["FSE1"]
    main *= not 0 < settings["ORDER"] < order  # A matrix of a lower order leaves this field out.
    strengths, at_ends, (kick_x, kick_y) = Strengths(), Strengths(), _steering(settings)
    if settings.kind == "QUAD":
        kick_x, kick_y = kick_x * _spread(main * length**2), kick_y * _spread(-main * length**2)
    strengths.add(0, -kick_x, kick_y)
    if order == 2:
        # FSE acts on the gradients of a SEXT, and not on those of a KSEXT.
        reach = length * (1 if is_canonical else 1 + settings["FSE"])
        strengths.add(1, settings["K1"] * reach, -settings["J1"] * reach)
    if settings.kind == "KQUSE":
        strengths.add(2, settings["K2"] * (1 + settings["FSE2"]) * length)
    settings.is_off = not (main * length or strengths)
    magnet = {"__class__": _TYPES[order], "length": length, f"k{order}": main}
    if is_canonical:
        add_body_errors(settings, strengths, order, main * length)
        systematic = main * length * factor_on(settings, "SYSTEMATIC_MULTIPOLES")
        add_from_file(settings, "EDGE_MULTIPOLES", at_ends, order, systematic)
        add_steering(settings, strengths, kick_x, 1j * kick_y)
        if (kicks := settings["N_KICKS"]) > 0:
            settings.ignore("N_SLICES")
            stages = settings["INTEGRATION_ORDER"]
            slices = math.ceil(kicks / stages) if stages > 2 else kicks
        else:
            slices = settings["N_SLICES"]
        magnet |= slicing(settings, slices) | radiation(settings)
    else:
        take_matrix(settings)
        magnet |= CONVERGED | (_EXACT_DRIFTS if order > 1 else {})
    magnet |= strengths.described() | alignment(settings)
    if settings.kind in ("QUAD", "KQUAD"):
        magnet |= _fringes(settings)
    if length == 0 and strengths:
        thin = ("knl", "ksl", "shift_x", "shift_y", "shift_s", "rot_s_rad")
        magnet = {"__class__": "Multipole"} | {key: magnet[key] for key in thin if key in magnet}
    parts: Parts = _with_ramps(settings, magnet) if settings.kind == "QUAD" else {"": magnet}
    if at_ends:
        lens: Description = {"__class__": "Multipole"} | at_ends.described()
        first, last = (lens | _alignment_at(settings, place) for place in (0, length))
        parts = {":entry_multipoles": first} | parts | {":exit_multipoles": last}
    before, behind = _soft_fringes(settings, (nominal if is_canonical else main) * bool(length))
    parts = before | parts | behind
    covered = math.fsum(part.get("length", 0.0) for part in parts.values())
    if abs(rest := (settings["L"] - covered) / 2) <= _ROUNDING * abs(covered):
        return parts
    if length != settings["L"] and any(key in magnet for key in ("rot_x_rad", "rot_y_rad")):
        settings.refuse("LEFFECTIVE, and PITCH or YAW")
    return {":entry": drift(rest)} | parts | {":exit": drift(rest)}


def single_multipole(settings: Settings) -> Parts:
    """Describe a MULT."""
    order, strength = settings["ORDER"], settings["KNL"]
    if not 0 <= order < HIGHEST_ORDER:
        raise settings.error(f"ORDER is {order:g}, but must be from 0 to {HIGHEST_ORDER - 1}")
    settings.ignore("BTIPL")
    if settings["BORE"]:
        strength = _pole_field(settings, int(order), "BTIPL")
    magnet = {"__class__": "Multipole", "knl": [0.0] * int(order) + [strength * settings["FACTOR"]]}
    settings.is_off = not strength * settings["FACTOR"]
    steps = slicing(settings, slices_by_either_name(settings)) | radiation(settings)
    thick = {"length": settings["L"], "isthick": True} | steps if settings["L"] else {}
    return {"": magnet | thick | alignment(settings)}


def _sliced_multipole(settings: Settings, strengths: Strengths, slices: float) -> Parts:
    settings.is_off = not strengths
    magnet: Description = {"__class__": "Multipole", "knl": [0.0]} | strengths.described()
    steps = slicing(settings, slices) | radiation(settings)
    thick = {"length": settings["L"], "isthick": True} | steps if settings["L"] else {}
    return {"": magnet | thick | alignment(settings)}


def multipoles_from_file(settings: Settings) -> Parts:
    """Describe an FMULT."""
    factor, strengths = settings["FACTOR"] * (1 + settings["FSE"]), Strengths()
    if factor:
        if not settings.text("FILENAME"):
            raise settings.error("it needs a FILENAME")
        page = settings.table("FILENAME")
        rows = np.transpose([page.column(name) for name in ("order", "KnL", "JnL")])
        if not np.isin(rows[:, 0], range(HIGHEST_ORDER)).all():
            raise settings.error(f"{page.path} needs whole orders below {HIGHEST_ORDER}")
        for order, normal, skew in rows.tolist():
            strengths.add(int(order), factor * normal, -factor * skew)
    settings.ignore("N_SLICES", "UNTILTED_MATRIX")
    slices = settings["N_KICKS"] if settings["N_KICKS"] > 0 else settings["N_SLICES"]
    return _sliced_multipole(settings, strengths, slices)


def combined_corrector(settings: Settings) -> Parts:
    """Describe a DQCOR, whose dipoles give the kicks in spite of its gradients."""
    length, gradient = settings["L"], complex(settings["K1"], settings["J1"])
    axis = cmath.exp(0.5j * cmath.phase(gradient))  # That of the plane which it focuses.
    kick = complex(*_steering(settings)) / axis
    if phase := math.sqrt(abs(gradient)) * length:
        kick = phase * complex(kick.real / math.sin(phase), kick.imag / math.sinh(phase))
    kick, strengths = kick * axis, Strengths()
    gradient *= length * (1 + settings["FSE"])
    strengths.add(0, -kick.real, kick.imag)
    strengths.add(1, gradient.real, -gradient.imag)
    add_body_errors(settings, strengths, 1, gradient.real, "QUADRUPOLE_")
    add_steering(
        settings, strengths, kick.real, 1j * kick.imag, name="DIPOLE_SYSTEMATIC_MULTIPOLES"
    )
    return _sliced_multipole(settings, strengths, settings["N_SLICES"])


def solenoid(settings: Settings) -> Parts:
    """Describe a SOLE."""
    strength = settings["KS"]
    if settings["B"]:
        strength = -settings["B"] / settings.rigidity()
    settings.is_off = not strength
    take_matrix(settings)
    magnet = {"__class__": "UniformSolenoid", "length": settings["L"], "ks": strength}
    return {"": magnet | alignment(settings)}


def _exit_lens(kicks: NDArray[np.float64], length: float) -> Description:
    """Return the lens of EDGE_EFFECTS, which defocuses by kick^2 / L in the plane of the kick."""
    linear, constant = np.eye(6), np.zeros(6)
    linear[1:4:2, 0:4:2] = lens = np.outer(kicks, kicks) / length
    constant[1:4:2] = -lens @ kicks * length / 2  # It is centred on the deflected orbit.
    return {"__class__": "SlopeTaylorMap", "C": constant.tolist(), "R": linear.tolist()}


def corrector(settings: Settings) -> Parts:
    """Describe a steering magnet, whose kicks are the angles by which it deflects."""
    kick_x, kick_y = _steering(settings)
    kick = settings["KICK"] * settings["CALIBRATION"]
    kick_x += kick * settings.kind.endswith("HKICK")
    kick_y += kick * settings.kind.endswith("VKICK")
    length, radiating_length = settings["L"], settings["LERAD"]
    settings.is_off = not (kick_x or kick_y)
    settings.is_approximate = not settings.is_off
    settings.ignore("ORDER", "MATRIX_ORDER")
    settings.ignore(*(() if length else ("B2", "EDGE_EFFECTS")))
    ignore_idle_random_errors(settings)
    strengths = Strengths()
    strengths.add(0, -math.sin(kick_x), math.sin(kick_y))
    add_steering(settings, strengths, complex(kick_x, kick_y))
    magnet: Description = {"__class__": "Multipole", "knl": [0.0], "ksl": [0.0]}
    magnet |= strengths.described()
    if length:
        steps = {"integrator": "yoshida-4", "num_multipole_kicks": 3}
        magnet |= {"length": length, "isthick": True} | _EXACT_DRIFTS | steps
    else:
        magnet |= without_zeros(length=radiating_length)
    if settings["SYNCH_RAD"] and (length or radiating_length):
        magnet |= radiation(settings)
    settings.ignore("ISR")
    parts = {"": magnet | alignment(settings)}
    if length and settings["EDGE_EFFECTS"] and not settings.is_off:
        parts[":exit"] = _exit_lens(np.array([kick_x, kick_y]), length) | alignment(settings)
    return parts
