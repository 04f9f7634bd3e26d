"""Elements that deflect as a function of time: BUMPER, MBUMPER and RFDF."""

import math

import numpy as np

from ..._particles._reference import SPEED_OF_LIGHT
from .._common._document import Description
from ._cavities import Timing, slips
from ._momentum_ramp import Reals
from ._multipole_files import HIGHEST_ORDER
from ._settings import Parts, Settings, alignment, drift
from ._waveforms import Waveform, drive, on_turns, read_waveform

_LARGEST_STEP = 4e-5  # From one sample to the next, as a share of the waveform's peak.
_MOST_SAMPLES = 2**16
_FOR_EVER = 10**15  # Samples.
_GAUSS = (0.5 - math.sqrt(3) / 6, 0.5 + math.sqrt(3) / 6)
_FOCUSING_STEP = 0.05  # The phase advance for which two kicks stand in for a quadrupole.
_MOST_STEPS = 8
_MOST_KICKS = 1001
_KICKS_A_WAVELENGTH, _KICKS_IF_SHORT, _KICKS_OF_TRAVELLING_WAVE = 100, 11, 51


def _between_drifts(length: float, kicks: list[tuple[float, Description]]) -> Parts:
    """Return thin kicks at their distances from the entrance."""
    parts, reached = Parts(), 0.0
    for index, (place, kick) in enumerate(kicks):
        if place != reached:
            parts[f":drift{index + 1}"] = drift(place - reached)
        parts[f":part{index + 1}" if index else ""], reached = kick, place
    return parts | ({":exit": drift(length - reached)} if length else {})


def _time_of_firing(settings: Settings, timing: Timing, turn: float) -> float:
    """Return the waveform's time when the reference enters on the turn that it fires."""
    arrival = settings.surroundings.delay / SPEED_OF_LIGHT + turn * settings.period()
    settings.fiducial = arrival + timing.lateness / SPEED_OF_LIGHT
    fiducial = settings.fiducial
    if link := settings["PHASE_REFERENCE"]:
        fiducial = timing.firings.setdefault(link, fiducial)
        if fiducial > settings.fiducial:
            settings.refuse("a PHASE_REFERENCE that an earlier element sets on a later pass")
    return arrival - fiducial - settings["TIME_OFFSET"]


def _samples(settings: Settings, waveform: Waveform, firing: float) -> tuple[float, float, Reals]:
    """Return the waveform's time where the samples begin, their step, and their values."""
    period, (begin, end) = settings.period(), waveform.times[[0, -1]].tolist()
    # Before the turn that it fires, it is off whatever its waveform.
    start = max(begin, firing - period / 2) if settings["FIRE_ON_PASS"] > 0 and period else begin
    intervals, rises = np.diff(waveform.times), np.abs(np.diff(waveform.values))
    rate = (rises[intervals > 0] / intervals[intervals > 0]).max()
    wanted = rate * (end - begin) / (_LARGEST_STEP * np.abs(waveform.values).max())
    count = (
        _MOST_SAMPLES
        if (intervals == 0).any()
        else min(max(wanted, 1 / _LARGEST_STEP), _MOST_SAMPLES)
    )
    if settings["PERIODIC"]:
        step = (end - begin) / math.ceil(count)
        middles = start - begin + step * (np.arange(math.ceil(count)) + 0.5)
        return start, step, waveform.at(begin + middles % (end - begin))
    # The reference arrives in the middle of a sample, on every turn that has one of its own.
    step = (end - begin) / count
    step = period / math.ceil(period / step) if period > step else step
    first, last = math.ceil((start - firing) / step), math.floor((end - firing) / step)
    middles = firing + step * np.arange(first, last + 1)
    return firing + step * (first - 0.5), step, waveform.at(middles)


def _places(length: float, knl: list[float]) -> list[float]:
    """Return where the kicks stand. One is enough for a uniform field."""
    if not (length and any(knl[1:])):
        return [length / 2]
    steps = min(max(math.ceil(math.sqrt(abs(knl[1] * length)) / _FOCUSING_STEP), 2), _MOST_STEPS)
    return [length * (step + share) / steps for step in range(steps) for share in _GAUSS]


def _strengths(settings: Settings) -> list[float]:
    if settings.kind == "BUMPER":
        has_sextupole = settings["B2"] and settings["N_KICKS"] > 0 and settings["L"]
        settings.ignore("N_KICKS")
        angle = settings["ANGLE"]
        return [-angle, 0.0, -2 * angle * settings["B2"]] if has_sextupole else [-angle]
    order, strength = settings["ORDER"], settings["STRENGTH"] * settings["L"]
    if strength and not 1 <= order < HIGHEST_ORDER:
        raise settings.error(f"ORDER is {order:g}, but must be from 1 to {HIGHEST_ORDER - 1}")
    settings.ignore("N_KICKS")
    return [0.0] * int(order) + [strength] if strength else []


def pulsed_magnet(settings: Settings, timing: Timing) -> Parts:
    """Describe a BUMPER or an MBUMPER, whose kick follows each particle's time of arrival."""
    here, length, knl = settings.surroundings, settings["L"], _strengths(settings)
    waveform = read_waveform(settings, "WAVEFORM") if any(knl) else None
    if waveform is None or not waveform.values.any():
        settings.is_off = True
        return {"": drift(length)}
    if here.ramp is not None:
        settings.refuse("a RAMPP in the line")
    settings.is_approximate = settings.depends_on_place = True
    turn, speed = max(settings["FIRE_ON_PASS"], 0), settings.reference().beta0 * SPEED_OF_LIGHT
    firing = _time_of_firing(settings, timing, turn)
    start, step, samples = _samples(settings, waveform, firing)
    if settings.kind == "BUMPER" and length:
        samples = np.sin(samples * knl[0]) / knl[0]
    places = _places(length, knl)
    exciter: Description = {"__class__": "Exciter", "knl": [k / len(places) for k in knl]}
    exciter |= {"samples": samples.tolist(), "sampling_frequency": 1 / step, "absolute_time": True}
    exciter |= alignment(settings) | ({"nduration": _FOR_EVER} if settings["PERIODIC"] else {})
    kicks = []
    for place in places:
        # An Exciter begins to play at the time start_turn / frev.
        begins = (here.position + place) / speed + turn * settings.period() + start - firing
        clock = (
            {"start_turn": int(math.copysign(1, begins)), "frev": 1 / abs(begins)} if begins else {}
        )
        kicks.append((place, exciter | clock))
    return _between_drifts(length, kicks)


def _kicks_of_deflector(settings: Settings) -> int:
    kicks = settings["N_KICKS"]
    if kicks <= 0:
        wavelengths = settings["L"] * abs(settings["FREQUENCY"]) / SPEED_OF_LIGHT
        kicks = int(_KICKS_A_WAVELENGTH * wavelengths) or _KICKS_IF_SHORT
        if not settings["STANDING_WAVE"]:  # The phase hardly changes, so that fewer converge.
            kicks = min(kicks, _KICKS_OF_TRAVELLING_WAVE)
    if kicks > _MOST_KICKS:
        raise settings.error(f"it has {kicks:g} kicks, but N_KICKS must be at most {_MOST_KICKS:,}")
    return int(kicks) | 1 if settings["L"] else 1


def _envelope(settings: Settings, first: float) -> tuple[Reals, Reals] | None:
    """Return the factor on an RFDF's voltage against the turn, if it has one."""
    last = settings["END_PASS"]
    settings.ignore("ALIGN_WAVEFORMS")
    if settings.text("VOLTAGE_WAVEFORM"):
        if first > 0 or last >= 0:
            settings.refuse("VOLTAGE_WAVEFORM, and START_PASS or END_PASS")
        start = 0.0 if settings["ALIGN_WAVEFORMS"] else settings.fiducial
        return on_turns(settings, read_waveform(settings, "VOLTAGE_WAVEFORM"), start)
    settings.ignore("VOLTAGE_PERIODIC")
    if 0 <= last < first:
        return np.zeros(1), np.zeros(1)
    table = ({first - 1: 0.0} if first > 0 else {}) | {first: 1.0}
    table |= {last: 1.0, last + 1: 0.0} if last >= 0 else {}
    return (np.array([*table]), np.array([*table.values()])) if len(table) > 1 else None


def deflector(settings: Settings, timing: Timing) -> Parts:
    """Describe an RFDF, which kicks by VOLTAGE cos(PHASE) when the reference enters."""
    here, length, frequency = settings.surroundings, settings["L"], settings["FREQUENCY"]
    voltage = settings["VOLTAGE"] * (1 + settings["FSE"])
    settings.is_off = not voltage
    if settings.is_off:
        return {"": drift(length)}
    if here.ramp is not None:
        settings.refuse("a RAMPP in the line")
    settings.is_approximate = settings.depends_on_place = True
    settings.ignore("MAGNETIC_DEFLECTION")
    reference, count = settings.reference(), _kicks_of_deflector(settings)
    first, per_metre = max(settings["START_PASS"], 0), frequency / SPEED_OF_LIGHT
    arrival = here.delay + first * here.length / reference.beta0
    settings.fiducial = (arrival + timing.lateness) / SPEED_OF_LIGHT
    fiducial = frequency * settings.fiducial
    if link := settings["PHASE_REFERENCE"]:
        fiducial = timing.fiducials.setdefault(link, fiducial)
    cycles = per_metre * here.delay - fiducial + frequency * settings["TIME_OFFSET"]

    angle = abs(reference.q0) * voltage / (reference.p0c * count)
    knl = [-angle, 0.0, -angle * settings["B2"]] if settings["B2"] else [-angle]
    runs_on = slips(per_metre / reference.beta0, timing)
    wave: Description = {"__class__": "RFMultipole", "frequency": frequency} | alignment(settings)
    wave["knl"] = [0.0] * len(knl) if settings["DRIFT_MATRIX"] else knl
    wave |= {"absolute_time": True} if runs_on else {}
    kicks = []
    for place in (length * (index + 0.5) / count for index in range(count)):
        lead = place / reference.beta0 - (length / 2 if settings["STANDING_WAVE"] else place)
        lead -= (here.position + place) / reference.beta0 * runs_on
        phase = settings["PHASE"] + 360 * math.remainder(cycles + per_metre * lead, 1)
        kicks.append((place, wave | {"pn": [phase] * len(knl)}))
    parts = _between_drifts(length, kicks)

    targets = {"targets": [suffix for suffix, part in parts.items() if "pn" in part]}
    envelope = _envelope(settings, first)
    for order in np.flatnonzero(knl).tolist():
        if settings["DRIFT_MATRIX"]:  # The optics leave out the drive, and so see a drift.
            turns, factors = envelope or (np.zeros(1), np.ones(1))
            signal = drive(f"knl[{order}]", "set", turns, knl[order] * factors)
            parts[f":drive{order}"] = signal | targets | {"only_excites": True}
        elif envelope:
            signal = drive(f"knl[{order}]", "relative", envelope[0], envelope[1] - 1)
            parts[f":drive{order}"] = signal | targets
    return parts
