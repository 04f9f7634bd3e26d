"""Cavities and momenta that change from turn to turn: RAMPRF, MODRF and RAMPP."""

import math
from dataclasses import replace

import numpy as np

from ..._particles._reference import SPEED_OF_LIGHT
from ._cavities import Timing, cavity
from ._settings import Parts, Settings, drift
from ._waveforms import drive, on_turns, read_waveform

_SHARED = ("L", "FREQ", "PHASE_REFERENCE", "FIDUCIAL")
_FAINT = 1e-30  # In volts. A cavity that starts without voltage still needs its phase.


def _as_on_first_turn(settings: Settings, timing: Timing, factor: float, phase: float) -> Parts:
    """Return a cavity of one kick, with its nominal voltage and phase for drives to change."""
    settings.ignore(*_SHARED)
    values = {name: value for name, value in settings.definition.values.items() if name in _SHARED}
    values |= {"VOLT": settings["VOLT"] * factor or _FAINT, "PHASE": settings["PHASE"] + phase}
    definition = replace(settings.definition, kind="RFCA", values=values | {"N_KICKS": 1})
    plain = Settings(definition, settings.surroundings)
    parts = cavity(plain, timing)
    settings.lateness, settings.depends_on_place = plain.lateness, True
    parts[""] |= {"voltage": settings["VOLT"], "lag": parts[""]["lag"] - phase}
    return parts


def _following_the_reference(
    settings: Settings, timing: Timing, start: float, factor: float
) -> Parts:
    """Return a RAMPRF whose phase counts from the reference's entrance on every turn."""
    phases, factors = (read_waveform(settings, f"{name}_WAVEFORM") for name in ("PHASE", "FREQ"))
    settings.ignore("PHASE_REFERENCE", "FIDUCIAL")
    here, frequency, half = settings.surroundings, settings["FREQ"], settings["L"] / 2
    turns, shares = on_turns(settings, factors, start)
    slowness = np.full(len(turns), 1 / (settings.reference().beta0 * SPEED_OF_LIGHT))
    if here.ramp is not None:
        behind = turns - (here.position < here.ramp.position)
        slowness = np.interp(behind, here.ramp.turns, here.ramp.slowness, left=slowness[0])
    transit = 360 * frequency * shares * half * slowness
    # This follows the particle that began as the reference, for later cavities.
    time = (here.delay + half / settings.reference().beta0) / SPEED_OF_LIGHT
    values = {"VOLT": settings["VOLT"] * factor, "FREQ": frequency * shares[0], "N_KICKS": 1}
    values |= {"PHASE": settings["PHASE"] + phases.at(start) + transit[0], "T_REFERENCE": time}
    plain = replace(settings.definition, kind="RFCA", values=values | {"L": settings["L"]})
    cavity(Settings(plain, here), timing)
    described = {"__class__": "Cavity", "voltage": settings["VOLT"], "frequency": frequency}
    described |= {"lag": settings["PHASE"], "length": 2 * half, "model": "drift-kick-drift-exact"}
    return {
        "": described,
        ":frequency": drive("frequency", "relative", turns, shares - 1),
        ":phase": drive("lag", "add", *on_turns(settings, phases, start)),
    } | ({":transit": drive("lag", "add", turns, transit)} if half else {})


def ramped_cavity(settings: Settings, timing: Timing) -> Parts:
    """Describe a RAMPRF, which reads its waveforms at the reference's time."""
    settings.is_off = not settings["VOLT"]
    if settings.is_off:
        return {"": drift(settings["L"])}
    settings.depends_on_place = True
    start = settings.surroundings.position / (settings.reference().beta0 * SPEED_OF_LIGHT)
    turns, factors = on_turns(settings, read_waveform(settings, "VOLT_WAVEFORM"), start)
    if settings.text("PHASE_WAVEFORM") or settings.text("FREQ_WAVEFORM"):
        parts = _following_the_reference(settings, timing, start, float(factors[0]))
    else:
        parts = _as_on_first_turn(settings, timing, float(factors[0]), 0.0)
    return parts | {":voltage": drive("voltage", "relative", turns, factors - 1)}


def modulated_cavity(settings: Settings, timing: Timing) -> Parts:
    """Describe a MODRF, whose modulation follows the reference's time."""
    settings.is_off = not settings["VOLT"]
    if settings.is_off:
        return {"": drift(settings["L"])}
    if settings["PHASE_REFERENCE"]:  # elegant then counts its time from another origin.
        settings.refuse("PHASE_REFERENCE")
    if settings.surroundings.ramp is not None:
        settings.refuse("a RAMPP in the line")
    settings.ignore("RECORD")
    settings.is_approximate = True
    start = -settings["L"] / (2 * settings.reference().beta0 * SPEED_OF_LIGHT)
    if settings["START_TIME"] > 0:
        settings.refuse("START_TIME")
    start -= settings["START_TIME"]
    drives, first = Parts(), {}
    for stem, attribute, mode in (("AM", "voltage", "relative"), ("PM", "lag", "add")):
        size, offset, frequency = (settings[stem + name] for name in ("MAG", "OFFSET", "FREQ"))
        phase = math.radians(settings[f"{stem}PHASE"]) + math.tau * frequency * start
        first[stem] = offset + size * math.sin(phase)
        settings.ignore(*(() if size else (f"{stem}DECAY",)))
        if size or offset:
            wave = {"amplitudes": [size], "tunes": [frequency * settings.period()]}
            steady = drive(attribute, mode, np.zeros(1), np.array([offset]))
            drives[f":{stem.lower()}"] = steady | wave | {"phases": [phase]}
    return _as_on_first_turn(settings, timing, 1 + first["AM"], first["PM"]) | drives


def momentum_ramp(settings: Settings, _timing: Timing) -> Parts:
    """Describe a RAMPP, whose turns the line has already worked out."""
    ramp = settings.surroundings.ramp
    if ramp is None:
        settings.refuse("another element that changes the reference momentum")
        return {"": drift(0)}
    settings.ignore("WAVEFORM")
    change = {"__class__": "ReferenceEnergyChange", "p0c": settings.reference().p0c}
    return {"": change, ":drive": drive("p0c", "set", ramp.turns, ramp.momenta)}
