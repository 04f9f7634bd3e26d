"""Describes one pyAT element. As in AT, its PassMethod alone says which attributes count."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..._base._errors import ArgumentError
from ..._particles._reference import ELECTRON_MASS, SPEED_OF_LIGHT, Reference
from .._common._document import Description, Refusals

_MISALIGNMENT = ("T1", "R1", "R2", "T2")
_SURROUNDINGS = (*_MISALIGNMENT, "RApertures", "EApertures")
_STEERING = (*_SURROUNDINGS, "FieldScaling", "KickAngle")
_THIN = (*_STEERING, "PolynomB", "PolynomA", "MaxOrder")
_THICK = (*_THIN, "NumIntSteps")
_FACES = ("BendingAngle", "EntranceAngle", "ExitAngle")
_GAP = ("FullGap", "FringeInt1", "FringeInt2")
_BEND_FRINGES = ("FringeBendEntrance", "FringeBendExit")
_HARD_FRINGES = ("FringeQuadEntrance", "FringeQuadExit")
_SOFT_FRINGES = (*_HARD_FRINGES, "fringeIntM0", "fringeIntP0")
_EXACT_BEND = (*_THICK, *_FACES, *_BEND_FRINGES, *_HARD_FRINGES, "gK")
_CHORD = ("X0ref", "RefDZ")

# What each pass method of an ATElement reads.
_READS = {
    "IdentityPass": _SURROUNDINGS,
    "DriftPass": _SURROUNDINGS,
    "ExactDriftPass": _SURROUNDINGS,
    "CorrectorPass": _STEERING,
    "ThinMPolePass": (*_THIN, "BendingAngle"),
    "Matrix66Pass": (*_MISALIGNMENT, "M66"),
    "MatrixTijkPass": (*_MISALIGNMENT, "M66", "Tijk"),
    "StrMPoleSymplectic4Pass": (*_THICK, *_SOFT_FRINGES),
    "BndMPoleSymplectic4Pass": (*_THICK, *_FACES, *_GAP, *_BEND_FRINGES, *_SOFT_FRINGES),
    "BndMPoleSymplectic4E2Pass": (*_THICK, *_FACES, *_GAP, "H1", "H2"),
    "BndStrMPoleSymplectic4Pass": (*_THICK, *_FACES, *_GAP, *_CHORD),
    "QuadLinearPass": (*_MISALIGNMENT, "PolynomB"),
    "BendLinearPass": (*_MISALIGNMENT, "PolynomB", *_FACES, *_GAP, "ByError"),
    "SolenoidLinearPass": (*_MISALIGNMENT, "K"),
    "WiggLinearPass": (*_MISALIGNMENT, "InvRho", "KxKz"),
    "ExactMultipolePass": (*_THICK, *_HARD_FRINGES),
    "ExactSectorBendPass": _EXACT_BEND,
    "ExactRectBendPass": (*_EXACT_BEND, *_CHORD),
    "ExactRectangularBendPass": (*_EXACT_BEND, *_CHORD),
}

# The pass methods that radiate: the method of an ATElement, and its radiation_flag.
_RADIATING = {
    f"{stem}{kind}Pass": (f"{stem}Pass", flag)
    for kind, flag, stems in (
        ("Rad", 1, "StrMPoleSymplectic4 BndMPoleSymplectic4 BndMPoleSymplectic4E2"),
        ("Rad", 1, "ExactMultipole ExactSectorBend ExactRectBend ExactRectangularBend"),
        ("Quant", 2, "StrMPoleSymplectic4 BndMPoleSymplectic4"),
    )
    for stem in stems.split()
}
_ARRAYS = {*_SURROUNDINGS, "KickAngle", "PolynomB", "PolynomA", "fringeIntM0", "fringeIntP0"}
_ARRAYS |= {"M66", "Tijk"}
_NEUTRAL = {"T1": 0, "T2": 0, "R1": np.eye(6), "R2": np.eye(6), "M66": np.eye(6)}

# These divide by 1 + delta as it was before T1 and R1.
_KEEP_OUTER_MOMENTUM = (
    "CorrectorPass",
    "StrMPoleSymplectic4Pass",
    "BndMPoleSymplectic4Pass",
    "SolenoidLinearPass",
)
_DELTA = 4

_PLAIN_TYPES = {"IdentityPass": "Marker", "DriftPass": "Drift", "ExactDriftPass": "DriftExact"}

# Up to this Lorentz factor, pyAT's loss is under 1e-12 in a metre at a curvature of 1 / m.
_NEGLIGIBLE_LOSS_GAMMA = 8


class Surroundings(NamedTuple):
    """What an element's description takes from its lattice.

    Attributes:
        charge: The magnitude of the particle's charge.
        energy: The lattice's energy.
        retuning: The factor on the frequencies of cavities.
        loss_factor: The factor on the loss of an EnergyLossRadPass.
    """

    charge: float
    energy: float
    retuning: float
    loss_factor: float


def _length(element: Any) -> float:
    return float(getattr(element, "Length", 0))


def _at_element(method: str, length: float, **attributes: Any) -> Description:
    return {"__class__": "ATElement", "PassMethod": method, "length": length, **attributes}


def _read(element: Any, method: str, **spellings: str) -> Description:
    """Return the attributes that the pass method reads, less the maps that do nothing."""
    attributes: Description = {}
    for name in _READS[method]:
        if (given := getattr(element, spellings.get(name, name), None)) is None:
            continue
        value = np.asarray(given, dtype=float)
        if name == "RApertures":  # A side that is left open is infinite in pyAT.
            value = value.clip(-np.finfo(float).max, np.finfo(float).max)
        if name not in _NEUTRAL or (value != _NEUTRAL[name]).any():
            attributes[name] = value if name in _ARRAYS else value.item()
    if method in ("QuadLinearPass", "BendLinearPass") and "PolynomB" not in attributes:
        attributes["PolynomB"] = [0, float(getattr(element, "K", 0))]
    if method == "SolenoidLinearPass" and not attributes.get("K"):
        return {}  # AT skips its misalignment too.
    return attributes


def _changes_delta_on_entry(attributes: Description) -> bool:
    shifted = "T1" in attributes and attributes["T1"].flat[_DELTA] != 0
    return shifted or ("R1" in attributes and (attributes["R1"] != np.eye(6))[_DELTA].any())


def _magnet(element: Any, method: str, refusals: Refusals) -> Description:
    attributes, length = _read(element, method), _length(element)
    if method in _KEEP_OUTER_MOMENTUM and _changes_delta_on_entry(attributes):
        refusals.add(f"a T1 or R1 that changes delta, with {method}", str(element.FamName))
    if method == "ThinMPolePass" and attributes.get("BendingAngle"):
        refusals.add(f"a BendingAngle, with {method}", str(element.FamName))
    plain = None if attributes else _PLAIN_TYPES.get(method)
    if plain == "Marker" and length == 0:
        return {"__class__": plain}
    if plain not in (None, "Marker"):
        return {"__class__": plain, "length": length}
    return _at_element(method, length, **attributes)


def _cavity(element: Any, surroundings: Surroundings) -> Description:
    # pyAT's Voltage is the energy that the particle gains, whatever its charge.
    voltage, frequency = float(element.Voltage) / surroundings.charge, float(element.Frequency)
    time_lag, phase_lag = (float(getattr(element, name, 0)) for name in ("TimeLag", "PhaseLag"))
    frequency, time_lag = frequency * surroundings.retuning, time_lag / surroundings.retuning
    if element.PassMethod == "RFCavityPass":
        wave = {"Voltage": voltage, "Frequency": frequency}
        wave |= {"TimeLag": time_lag, "PhaseLag": phase_lag}
        return {"__class__": "ATCavity", "length": _length(element), **wave}
    phase = math.pi - phase_lag - math.tau * frequency * time_lag / SPEED_OF_LIGHT
    wave = {"voltage": voltage, "frequency": frequency, "phase": phase}
    return {"__class__": "Cavity", "length": _length(element), **wave}


def _rectangle(element: Any) -> Description:
    min_x, max_x, min_y, max_y = np.ravel(element.Limits).tolist()
    limits = {"min_x": min_x, "max_x": max_x, "min_y": min_y, "max_y": max_y}
    return {"__class__": "LimitRect", **limits}


def _ellipse(element: Any) -> Description:
    a, b = np.abs(np.ravel(element.Axes)).tolist()
    return {"__class__": "LimitEllipse", "a": a, "b": b}


def _longitudinal_limit(element: Any) -> Description:
    min_delta, max_delta, min_ct, max_ct = np.ravel(element.Limits).tolist()
    limits = {"min_pzeta": min_delta, "max_pzeta": max_delta}
    return {"__class__": "LongitudinalLimitRect", "min_zeta": -max_ct, "max_zeta": -min_ct} | limits


def _momentum_change(element: Any) -> Description:
    ratio = 1 / float(element.FieldScaling)
    matrix, offset = np.diag([1, ratio, 1, ratio, ratio, 1]), np.eye(6)[_DELTA] * (ratio - 1)
    return _at_element("Matrix66Pass", 0, M66=matrix, T2=offset)


def _radiating_magnet(element: Any, method: str, refusals: Refusals) -> Description:
    plain, flag = _RADIATING[method]
    return _magnet(element, plain, refusals) | {"radiation_flag": flag}


def _damped_matrix(element: Any) -> Description:
    matrix = "M66Rad" if hasattr(element, "M66Rad") else "M66"
    attributes = _read(element, "Matrix66Pass", M66=matrix, T1="T1Rad", T2="T2Rad")
    return _at_element("Matrix66Pass", _length(element), **attributes)


def _energy_loss(element: Any, surroundings: Surroundings) -> Description:
    loss = float(element.EnergyLoss) * surroundings.loss_factor
    if hasattr(element, "Energy"):  # No other pass method prefers it to the lattice's.
        loss *= surroundings.energy / float(element.Energy)
    return _at_element("EnergyLossPass", _length(element), EnergyLoss=loss)


def _simple_radiation(element: Any) -> Description:
    dispersion = np.eye(6)
    names = ("dispx", "dispxp", "dispy", "dispyp")
    dispersion[:_DELTA, _DELTA] = [float(getattr(element, name, 0)) for name in names]
    matrix = dispersion @ np.diag(element.damp_mat_diag) @ (2 * np.eye(6) - dispersion)
    loss = float(element.U0)
    return _at_element("SimpleRadiationPass", _length(element), EnergyLoss=loss, M66=matrix)


def _diffusion(element: Any) -> Description:
    matrix = np.asarray(element.Lmatp, dtype=float)
    return _at_element("QuantDiffPass", _length(element), Lmatp=matrix)


def _simple_diffusion(element: Any) -> Description:
    squares = {
        1: (element.emitx / element.betax, element.taux),
        3: (element.emity / element.betay, element.tauy),
        _DELTA: (element.espread**2, element.tauz),
    }
    matrix = np.zeros((6, 6))
    for axis, (square, turns) in squares.items():
        matrix[axis, axis] = 2 * math.sqrt(float(square) / float(turns)) if square else 0
    return _at_element("QuantDiffPass", _length(element), Lmatp=matrix)


_LUMPS = {
    "Matrix66RadPass": _damped_matrix,
    "SimpleRadiationRadPass": _simple_radiation,
    "QuantDiffPass": _diffusion,
    "SimpleQuantDiffPass": _simple_diffusion,
}
_THIN_ONLY = {
    "AperturePass": _rectangle,
    "EAperturePass": _ellipse,
    "LongtAperturePass": _longitudinal_limit,
    "ChangePRefPass": _momentum_change,
}
_LOSS = "EnergyLossRadPass"
_CAVITIES = ("RFCavityPass", "CavityPass")


def radiates(element: Any) -> bool:
    """Return whether the element needs the line to radiate."""
    return element.PassMethod in (*_RADIATING, *_LUMPS, _LOSS)


def radiates_wrongly(element: Any, reference: Reference) -> bool:
    """Return whether pyAT's loss in the element is off by more than rounding, for this particle."""
    method = str(element.PassMethod)
    is_electron = abs(reference.q0) == 1 and math.isclose(
        reference.mass0, ELECTRON_MASS, rel_tol=1e-6
    )
    # These take the electron's mass too.
    mass = ELECTRON_MASS if method.endswith(("E2RadPass", "QuantPass")) else reference.mass0
    is_negligible = reference.energy0 < _NEGLIGIBLE_LOSS_GAMMA * mass
    return method in _RADIATING and not (is_electron or is_negligible)


def _remedy(element: Any) -> str:
    """Return advice, if the element is importable without its radiation or collective effect."""
    switch = getattr(element, "set_longt_motion", None)
    quiet = switch and switch(False, new_pass="auto", copy=True)
    if quiet and quiet.PassMethod in (*_READS, *_CAVITIES):
        return " (ring.disable_6d(cavity_pass=None) switches it off, and keeps the RF)"
    return ""


def describe(element: Any, surroundings: Surroundings, refusals: Refusals) -> Description:
    """Return the element that tracks alike."""
    method = str(element.PassMethod)
    try:
        if method in _READS:
            return _magnet(element, method, refusals)
        if method in _RADIATING:
            return _radiating_magnet(element, method, refusals)
        if method in _LUMPS:
            return _LUMPS[method](element)
        if method == _LOSS:
            return _energy_loss(element, surroundings)
        if method in _CAVITIES:
            return _cavity(element, surroundings)
        if method in _THIN_ONLY and _length(element) == 0:
            return _THIN_ONLY[method](element)
    except (AttributeError, TypeError, ValueError, ZeroDivisionError) as error:
        raise ArgumentError(f"element {element.FamName!r} ({method}): {error}") from None
    what = f"a Length, with {method}" if method in _THIN_ONLY else method + _remedy(element)
    refusals.add(what, str(element.FamName))
    return {}
