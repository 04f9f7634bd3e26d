"""Describes one pyAT element. As in AT, its PassMethod alone says which attributes count."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..._base._errors import ArgumentError
from ..._particles._reference import ELECTRON_MASS, SPEED_OF_LIGHT, Reference
from .._common._document import Description, Refusals
from ._attributes import attributes_by_method, changes_on_entry, length_of, read
from ._files import import_pyat
from ._insertion_devices import KICK_MAP, WIGGLERS, describe_kick_map, describe_wiggler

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

# These divide by 1 + delta as it was before T1 and R1.
_KEEP_OUTER_MOMENTUM = (
    "CorrectorPass",
    "StrMPoleSymplectic4Pass",
    "BndMPoleSymplectic4Pass",
    "SolenoidLinearPass",
)
_DELTA, _CT = 4, 5
_SINE, _BY_TIME = 0, 3  # Two of the Modes of a variable multipole.

# pyAT sizes a monitor for each call, but ours has a size of its own.
_MONITORED_TURNS = 10_000

_PLAIN_TYPES = {"IdentityPass": "Marker", "DriftPass": "Drift", "ExactDriftPass": "DriftExact"}

# Up to this Lorentz factor, pyAT's loss is under 1e-12 in a metre at a curvature of 1 / m.
_NEGLIGIBLE_LOSS_GAMMA = 8


class Surroundings(NamedTuple):
    """What an element's description takes from its lattice.

    Attributes:
        charge: The magnitude of the particle's charge.
        energy: The lattice's energy.
        rigidity: That of its particle at that energy, in T m.
        retuning: The factor on the frequencies of cavities.
        loss_factor: The factor on the loss of an EnergyLossRadPass.
        periods: The number of times that the line repeats the lattice.
        has_current: Whether its beam has a current, without which wakes do nothing.
    """

    charge: float
    energy: float
    rigidity: float
    retuning: float
    loss_factor: float
    periods: int
    has_current: bool


def _at_element(method: str, length: float, **attributes: Any) -> Description:
    return {"__class__": "ATElement", "PassMethod": method, "length": length, **attributes}


def _magnet(element: Any, method: str, refusals: Refusals) -> Description:
    attributes, length = read(element, method), length_of(element)
    if method in _KEEP_OUTER_MOMENTUM and changes_on_entry(attributes, _DELTA):
        refusals.add(f"a T1 or R1 that changes delta, with {method}", str(element.FamName))
    if method == "ThinMPolePass" and float(getattr(element, "BendingAngle", 0)):
        refusals.add(f"a BendingAngle, with {method}", str(element.FamName))
    plain = None if attributes else _PLAIN_TYPES.get(method)
    if plain == "Marker" and length == 0:
        return {"__class__": plain}
    if plain not in (None, "Marker"):
        return {"__class__": plain, "length": length}
    return _at_element(method, length, **attributes)


def _cavity(element: Any, method: str, surroundings: Surroundings) -> Description:
    # pyAT's Voltage is the energy that the particle gains, whatever its charge.
    voltage, frequency = float(element.Voltage) / surroundings.charge, float(element.Frequency)
    time_lag, phase_lag = (float(getattr(element, name, 0)) for name in ("TimeLag", "PhaseLag"))
    frequency, time_lag = frequency * surroundings.retuning, time_lag / surroundings.retuning
    if method == "RFCavityPass":
        wave = {"Voltage": voltage, "Frequency": frequency}
        wave |= {"TimeLag": time_lag, "PhaseLag": phase_lag}
        return {"__class__": "ATCavity", "length": length_of(element), **wave}
    phase = math.pi - phase_lag - math.tau * frequency * time_lag / SPEED_OF_LIGHT
    wave = {"voltage": voltage, "frequency": frequency, "phase": phase}
    return {"__class__": "Cavity", "length": length_of(element), **wave}


def _is_idle_cavity(element: Any) -> bool:
    is_cavity = isinstance(element, import_pyat().RFCavity)
    return is_cavity and element.PassMethod in ("IdentityPass", "DriftPass")


def skips_its_length(element: Any) -> bool:
    """Return whether it is a cavity that is off, and that has a length but is no drift."""
    is_identity = element.PassMethod == "IdentityPass"
    return is_identity and _is_idle_cavity(element) and length_of(element) != 0


def _idle_cavity(element: Any, surroundings: Surroundings) -> Description:
    cavity = _cavity(element, "RFCavityPass", surroundings) | {"active": False}
    cavity |= read(element, str(element.PassMethod))
    if skips_its_length(element):  # Ours is a drift, and its R2 acts only while it is off.
        back = np.eye(6)
        back[0, 1] = back[2, 3] = -length_of(element)
        cavity["R2"] = np.reshape(cavity.get("R2", np.eye(6)), (6, 6)) @ back
    return cavity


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
    damped = read(element, "Matrix66Pass", M66=matrix, T1="T1Rad", T2="T2Rad")
    plain = read(element, "Matrix66Pass")
    if plain.keys() == damped.keys() and all(np.array_equal(plain[k], damped[k]) for k in plain):
        return _at_element("Matrix66Pass", length_of(element), **plain)
    return _at_element("Matrix66RadPass", length_of(element), **read(element, "Matrix66RadPass"))


def _detuning(element: Any, surroundings: Surroundings) -> Description:
    method = str(element.PassMethod)
    attributes = read(element, method)
    # pyAT's own constructor asks for one term more than it gives, which we take for 0.
    for name in ("ChromX", "ChromY"):
        attributes[name] = np.ravel(getattr(element, name))[: int(element.Chrom_MaxOrder) + 1]
    if "Alphac" in attributes:
        terms = int(getattr(element, "Alphac_MaxOrder", 1)) + 1
        attributes["Alphac"] = attributes["Alphac"].ravel()[:terms] / surroundings.periods
    return _at_element(method, length_of(element), **attributes)


def _crab_cavity(element: Any, surroundings: Surroundings) -> Description:
    wave = read(element, "CrabCavityPass")
    wave["Voltages"] = np.asarray(element.Voltages, dtype=float) / surroundings.charge
    wave["Frequency"] = float(element.Frequency) * surroundings.retuning
    wave["TimeLag"] = wave.get("TimeLag", 0) / surroundings.retuning
    return _at_element("CrabCavityPass", length_of(element), **wave)


def _variable_multipole(element: Any, refusals: Refusals) -> Description:
    method, mode = "VariableThinMPolePass", int(element.Mode)
    tables = {f"Func{part}": f"Finterpolate{part}" for part in "AB" if mode == _BY_TIME}
    attributes = read(element, method, **tables)
    for part in "AB":
        samples = int(getattr(element, f"NSamples{part}", 1))
        counts = {"Amplitude": int(element.MaxOrder) + 1, "Func": samples, "Tinterpolate": samples}
        for stem, count in counts.items():
            if stem + part in attributes:
                attributes[stem + part] = attributes[stem + part].ravel()[:count]
    # pyAT reads the time of arrival before it displaces the particle.
    powered = any(np.any(attributes.get(f"Amplitude{part}")) for part in "AB")
    if powered and mode in (_SINE, _BY_TIME) and changes_on_entry(attributes, _CT):
        refusals.add(f"a T1 or R1 that changes ct, with {method}", str(element.FamName))
    return _at_element(method, length_of(element), **attributes)


def _beam_monitor(_element: Any) -> Description:
    return {"__class__": "Monitor", "moments": 1, "samples": _MONITORED_TURNS}


def _slice_monitor(element: Any) -> Description:
    start, end = int(element._startturn), int(element._endturn)
    return {"__class__": "Monitor", "moments": 1, "start": start, "samples": end - start}


def _energy_loss(element: Any, surroundings: Surroundings) -> Description:
    loss = float(element.EnergyLoss) * surroundings.loss_factor
    if hasattr(element, "Energy"):  # No other pass method prefers it to the lattice's.
        loss *= surroundings.energy / float(element.Energy)
    return _at_element("EnergyLossPass", length_of(element), EnergyLoss=loss)


def _simple_radiation(element: Any) -> Description:
    dispersion = np.eye(6)
    names = ("dispx", "dispxp", "dispy", "dispyp")
    dispersion[:_DELTA, _DELTA] = [float(getattr(element, name, 0)) for name in names]
    matrix = dispersion @ np.diag(element.damp_mat_diag) @ (2 * np.eye(6) - dispersion)
    loss = float(element.U0)
    return _at_element("SimpleRadiationPass", length_of(element), EnergyLoss=loss, M66=matrix)


def _diffusion(element: Any) -> Description:
    matrix = np.asarray(element.Lmatp, dtype=float)
    return _at_element("QuantDiffPass", length_of(element), Lmatp=matrix)


def _simple_diffusion(element: Any) -> Description:
    squares = {
        1: (element.emitx / element.betax, element.taux),
        3: (element.emity / element.betay, element.tauy),
        _DELTA: (element.espread**2, element.tauz),
    }
    matrix = np.zeros((6, 6))
    for axis, (square, turns) in squares.items():
        matrix[axis, axis] = 2 * math.sqrt(float(square) / float(turns)) if square else 0
    return _at_element("QuantDiffPass", length_of(element), Lmatp=matrix)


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
    "BeamMomentsPass": _beam_monitor,
    "SliceMomentsPass": _slice_monitor,
}
_LOSS = "EnergyLossRadPass"
_DETUNING = ("DeltaQPass", "DeltaQRadPass")
_CAVITIES = ("RFCavityPass", "CavityPass")


def radiates(element: Any) -> bool:
    """Return whether the element needs the line to radiate."""
    return element.PassMethod in (*_RADIATING, *_LUMPS, "DeltaQRadPass", _LOSS) or bool(
        WIGGLERS.get(element.PassMethod)
    )


def _is_electron(reference: Reference) -> bool:
    return abs(reference.q0) == 1 and math.isclose(reference.mass0, ELECTRON_MASS, rel_tol=1e-6)


def wiggles_wrongly(element: Any, reference: Reference) -> bool:
    """Return whether the element is a powered wiggler, and the particle no electron."""
    is_powered = element.PassMethod in WIGGLERS and bool(element.Bmax)
    return is_powered and not _is_electron(reference)


def radiates_wrongly(element: Any, reference: Reference) -> bool:
    """Return whether pyAT's loss in the element is off by more than rounding, for this particle."""
    method = str(element.PassMethod)
    # These take the electron's mass too.
    mass = ELECTRON_MASS if method.endswith(("E2RadPass", "QuantPass")) else reference.mass0
    is_negligible = reference.energy0 < _NEGLIGIBLE_LOSS_GAMMA * mass
    return method in _RADIATING and not (_is_electron(reference) or is_negligible)


def _is_idle_wake(element: Any, surroundings: Surroundings) -> bool:
    if element.PassMethod == "ImpedanceTablePass":
        return not float(element.Intensity) * float(element.Wakefact)
    return element.PassMethod == "WakeFieldPass" and not surroundings.has_current


def _remedy(element: Any) -> str:
    """Return advice, if the element is importable without its radiation or collective effect."""
    switch = getattr(element, "set_longt_motion", None)
    quiet = switch and switch(False, new_pass="auto", copy=True)
    if quiet and quiet.PassMethod in (*attributes_by_method(), *_CAVITIES):
        return " (ring.disable_6d(cavity_pass=None) switches it off, and keeps the RF)"
    return ""


def describe(element: Any, surroundings: Surroundings, refusals: Refusals) -> Description:
    """Return the element that tracks alike."""
    method = str(element.PassMethod)
    try:
        if method in _DETUNING:
            return _detuning(element, surroundings)
        if method == "CrabCavityPass":
            return _crab_cavity(element, surroundings)
        if method == "VariableThinMPolePass":
            return _variable_multipole(element, refusals)
        if method in WIGGLERS:
            return describe_wiggler(element, surroundings.rigidity, refusals)
        if method == KICK_MAP:
            return describe_kick_map(element, refusals)
        if method in _LUMPS:
            return _LUMPS[method](element)
        if _is_idle_cavity(element):
            return _idle_cavity(element, surroundings)
        if _is_idle_wake(element, surroundings) and length_of(element) == 0:
            return {"__class__": "Marker"}
        if method in attributes_by_method():
            return _magnet(element, method, refusals)
        if method in _RADIATING:
            return _radiating_magnet(element, method, refusals)
        if method == _LOSS:
            return _energy_loss(element, surroundings)
        if method in _CAVITIES:
            return _cavity(element, method, surroundings)
        if method in _THIN_ONLY and length_of(element) == 0:
            return _THIN_ONLY[method](element)
    except (AttributeError, TypeError, ValueError, ZeroDivisionError) as error:
        raise ArgumentError(f"element {element.FamName!r} ({method}): {error}") from None
    what = f"a Length, with {method}" if method in _THIN_ONLY else method + _remedy(element)
    refusals.add(what, str(element.FamName))
    return {}
