"""RF cavities. A particle gains VOLT sin(PHASE) when it arrives at the fiducial time."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ..._particles._reference import SPEED_OF_LIGHT, Reference
from .._common._document import Description
from ._cavity_focusing import LARGEST_STEP, Focusing, Passage, has_own_kicks
from ._maps import change_on_first_pass
from ._momentum_ramp import Ramp
from ._settings import Parts, Settings, drift, on_slopes, without_zeros
from ._waveforms import drive

# In cycles a turn. A cavity this close to a harmonic is taken to be on it.
_NEGLIGIBLE_SLIP = 1e-10
_MOST_KICKS = 1000
_FAR_TURNS = 1e10
_HIGHEST_ENERGY = 1e100  # In eV. Its square must not overflow.
# In cycles. A particle that slips less against the wave, along a cavity, keeps its phase.
_NEGLIGIBLE_OUTRUN = 2e-6
_NEGLIGIBLE_DELAY = 1e-10  # In metres.
_WAKE_FILES = {"ZWAKE": "ZWAKEFILE", "TRWAKE": "TRWAKEFILE"}


@dataclass
class Timing:
    """What the cavities of a line share.

    Attributes:
        length: That of the line.
        is_periodic: Whether the reference momentum stays the same, so that turns may follow.
        is_ring: Whether, besides, its bends close a circle.
        fiducials: For each PHASE_REFERENCE, the cycles of its first cavity at the fiducial time.
        firings: For each PHASE_REFERENCE of kickers, the time that their waveforms count from.
        energy: That of the particle that began as the reference, once anything has changed it.
        lateness: The time by which that particle follows the reference, times c.
    """

    length: float
    is_periodic: bool
    is_ring: bool
    fiducials: dict[float, float] = field(default_factory=dict)
    firings: dict[float, float] = field(default_factory=dict)
    energy: float | None = None
    lateness: float = 0.0

    def lateness_after(self, length: float, reference: Reference) -> float:
        """Return what that would be after a straight stretch."""
        if self.energy is None:
            return self.lateness
        own = Reference.from_energy(self.energy, reference.mass0, reference.q0)
        return self.lateness + length * (1 / own.beta0 - 1 / reference.beta0)


def slips(per_metre: float, timing: Timing) -> bool:
    """Return whether a wave with so many cycles a metre has another phase on each turn."""
    return (
        timing.is_periodic and abs(math.remainder(per_metre * timing.length, 1)) > _NEGLIGIBLE_SLIP
    )


def takes_time_from_beam(settings: Settings) -> bool:
    """Return whether elegant phases a cavity on the beam, as we do on the reference particle."""
    return settings["T_REFERENCE"] == -1 and "LIGHT" not in settings.text("FIDUCIAL").upper()


def first_kick(settings: Settings) -> float:
    """Return the distance from the entrance to the place that the fiducial time is for."""
    return settings["L"] / (2 * (settings["N_KICKS"] if has_own_kicks(settings) else 1))


def _lag(settings: Settings, timing: Timing, beta: float) -> float:
    """Return the phase that the reference meets, in degrees."""
    place, half = settings.surroundings, first_kick(settings)
    arrival = place.delay + half / beta
    if settings["T_REFERENCE"] != -1:
        settings.ignore("FIDUCIAL")
        fiducial = settings["T_REFERENCE"] * SPEED_OF_LIGHT
    else:
        beam = arrival + settings.lateness
        fiducial = beam if takes_time_from_beam(settings) else place.position + half
    per_metre = settings["FREQ"] / SPEED_OF_LIGHT
    cycles = per_metre * fiducial
    if link := settings["PHASE_REFERENCE"]:
        cycles = timing.fiducials.setdefault(link, cycles)
    return settings["PHASE"] + 360 * math.remainder(per_metre * arrival - cycles, 1)


def _check_wakes(settings: Settings) -> None:
    has_wakes = any(
        settings[switch] and (settings.text(name) or settings.text("WAKEFILE"))
        for switch, name in _WAKE_FILES.items()
    )
    if settings.surroundings.has_charge and (has_wakes or settings["LSC"]):
        settings.refuse("wakes or LSC")
        settings.is_off = False
    for name in ("Q", "LINEARIZE", "LOCK_PHASE"):
        if settings[name]:
            settings.refuse(name)
    settings.ignore_others()


def _pieces(cavity: Description, lags: list[float]) -> Parts:
    """Return a cavity as a piece for each kick."""
    whole = {name: cavity[name] for name in cavity.keys() - {"num_kicks", "integrator"}}
    shares = without_zeros(voltage=cavity["voltage"], length=cavity.get("length", 0.0))
    piece = dict(sorted(whole.items())) | {name: each / len(lags) for name, each in shares.items()}
    return {f":part{i + 1}" if i else "": piece | {"lag": lag} for i, lag in enumerate(lags)}


def _running_on(cavity: Description, lags: list[float], start: float, per_metre: float) -> Parts:
    """Return a cavity whose phase slips from turn to turn."""
    step = cavity.get("length", 0.0) / len(lags)
    cycles = (math.remainder(per_metre * (start + (i + 0.5) * step), 1) for i in range(len(lags)))
    lags = [lag - 360 * each for lag, each in zip(lags, cycles, strict=True)]
    return _pieces(cavity | {"absolute_time": True}, lags)


def _slip_in_ramp(settings: Settings, ramp: Ramp) -> Description:
    """Return the drive that gives a fixed frequency its phase, as the turns get shorter."""
    here = settings.surroundings
    cycles = settings["FREQ"] * ramp.arrivals(
        here.position + settings["L"] / 2, settings.reference()
    )
    a_turn = settings["FREQ"] * here.length * ramp.slowness[-1]
    cycles -= round(a_turn) * ramp.turns
    last = cycles[-1] + (a_turn - round(a_turn)) * _FAR_TURNS
    turns = np.r_[ramp.turns, ramp.turns[-1] + _FAR_TURNS]
    return drive("lag", "add", turns, 360 * np.r_[cycles, last])


def _kicks(settings: Settings, reference: Reference, energy: float, gain: float) -> int:
    """Return how many we take. Without N_KICKS, elegant solves the motion at one phase."""
    if not settings["L"]:
        return 1
    if settings["N_KICKS"] > _MOST_KICKS:
        raise settings.error(f"N_KICKS is {settings['N_KICKS']:g}, but must be at most 1,000")
    if has_own_kicks(settings):
        return int(settings["N_KICKS"])
    settings.is_approximate = True
    ends = (_accelerated(settings, reference, each) for each in (energy, energy + gain))
    slowness = max(abs(1 / each.beta0 - 1 / reference.beta0) for each in ends)
    if slowness * abs(settings["FREQ"] * settings["L"]) > _NEGLIGIBLE_OUTRUN * SPEED_OF_LIGHT:
        return 1  # Further kicks would meet a particle that has slipped in phase.
    return min(max(math.ceil(abs(gain) / (LARGEST_STEP * reference.p0c)), 1), _MOST_KICKS)


def _accelerated(settings: Settings, reference: Reference, energy: float) -> Reference:
    if energy <= reference.mass0:
        raise settings.error("it stops the reference particle")
    if not energy < _HIGHEST_ENERGY:
        raise settings.error("its parameters are out of range")
    return Reference.from_energy(energy, reference.mass0, reference.q0)


def _lags(settings: Settings, lag: float, kicks: int, beta: float) -> list[float]:
    """Return the lag of each kick. elegant's wave stands, or travels at the speed of light."""
    lead = 1 / beta - (0 if settings["STANDING_WAVE"] else 1)
    outrun = settings["FREQ"] * settings["L"] / SPEED_OF_LIGHT * lead * has_own_kicks(settings)
    if abs(outrun) <= _NEGLIGIBLE_OUTRUN:
        settings.is_approximate |= kicks > 1
        return [lag + 180 * outrun * (1 - 1 / kicks)] * kicks
    return [lag + 360 * outrun * index / kicks for index in range(kicks)]


def _passage(settings: Settings, energy: float, lags: list[float]) -> Passage:
    """Follow the particle that arrives with this energy, through kicks with these lags."""
    reference, step = settings.reference(), settings["L"] / len(lags)
    gain = abs(reference.q0) * settings["VOLT"] / len(lags)
    # The beam's lateness is that at elegant's first kick.
    slowness = 1 / _accelerated(settings, reference, energy).beta0 - 1 / reference.beta0
    lateness = settings.lateness + slowness * (step / 2 - first_kick(settings))
    unchanged = settings.lateness + slowness * settings["L"] / 2
    phases, end = [], energy
    for index, lag in enumerate(lags):
        phases.append(math.radians(lag) + math.tau * settings["FREQ"] * lateness / SPEED_OF_LIGHT)
        end += gain * math.sin(phases[-1])
        slowness = 1 / _accelerated(settings, reference, end).beta0 - 1 / reference.beta0
        lateness += slowness * step * (1 if index + 1 < len(lags) else 0.5)
    # elegant's matrix takes a particle through the whole length at the speed that it came with.
    delay = 0.0 if has_own_kicks(settings) else unchanged - lateness
    delay = delay if abs(delay) > _NEGLIGIBLE_DELAY else 0.0
    return Passage(energy, end, phases, lateness + delay, delay)


def _follow_beam(settings: Settings, timing: Timing, energy: float, suffix: str) -> Parts:
    """Give the reference the energy and the time of the particle that began as it."""
    here, before = settings.surroundings, settings.reference()
    delay = {"__class__": "TimeDelay", "shift_zeta": -timing.lateness * before.beta0}
    parts = {":delay": delay} if timing.lateness else {}
    here.reference = after = _accelerated(settings, before, energy)
    here.delay += timing.lateness
    timing.lateness = 0.0
    return parts | {suffix: {"__class__": "ReferenceEnergyChange", "p0c": after.p0c}}


def cavity(settings: Settings, timing: Timing) -> Parts:
    """Describe an RFCA, or an RFCW without wakes."""
    length, frequency = settings["L"], settings["FREQ"]
    described = {"__class__": "Cavity", "frequency": frequency} | without_zeros(length=length)
    described |= {"model": "drift-kick-drift-exact"} if length else {}
    settings.is_off = not settings["VOLT"]
    settings.ignore("CHANGE_T", "DX", "DY", "STANDING_WAVE", "N_KICKS")
    if settings.kind == "RFCW":
        _check_wakes(settings)
    if not settings["VOLT"]:
        return {"": described | {"lag": settings["PHASE"]}}

    reference = settings.reference()
    settings.lateness = timing.lateness_after(first_kick(settings), reference)
    lag = _lag(settings, timing, reference.beta0)
    phase = math.radians(lag) + math.tau * frequency * settings.lateness / SPEED_OF_LIGHT
    gain = abs(reference.q0) * settings["VOLT"] * math.sin(phase)
    kicks = _kicks(settings, reference, timing.energy or reference.energy0, gain)
    lags = _lags(settings, lag, kicks, reference.beta0)
    passage = _passage(settings, timing.energy or reference.energy0, lags)
    if kicks > 1 and not has_own_kicks(settings):
        # The beam slips a little along our kicks, and on average must meet elegant's one phase.
        slip = math.degrees(math.fsum(passage.phases) / kicks - phase)
        lags = [each - slip for each in lags]
        passage = _passage(settings, passage.start, lags)
    # In a ring, radiation takes away what the cavities give.
    if not timing.is_ring:
        timing.energy, timing.lateness = passage.end, passage.lateness
    described |= {"voltage": settings["VOLT"], "lag": lags[0]}
    described |= {"integrator": "uniform", "num_kicks": kicks} if kicks > 1 else {}

    per_metre = frequency / (reference.beta0 * SPEED_OF_LIGHT)
    if settings.surroundings.ramp is not None:
        parts = _pieces(described, lags)
        parts[":slip"] = _slip_in_ramp(settings, settings.surroundings.ramp) | {"targets": [*parts]}
    elif slips(per_metre, timing):
        parts = _running_on(described, lags, settings.surroundings.position, per_metre)
    else:
        parts = _pieces(described, lags) if lags[-1] != lags[0] else {"": described}
    focusing = Focusing(settings, reference, passage)
    if passage.delay and length and not timing.is_ring:
        parts[":path"] = {"__class__": "TimeDelay", "shift_zeta": passage.delay * reference.beta0}
    if settings["CHANGE_P0"] and not timing.is_periodic:
        settings.is_approximate |= length != 0
        parts |= focusing.around(_follow_beam(settings, timing, passage.end, ":reference"))
    return focusing.entrance() | parts | focusing.exit(settings.reference())


def reference_change(settings: Settings, timing: Timing) -> Parts:
    """Describe an ENERGY, whose momentum or kinetic energy is in units of the particle's mass."""
    momentum, kinetic = settings["CENTRAL_MOMENTUM"], settings["CENTRAL_ENERGY"]
    follows, centres = settings["MATCH_BEAMLINE"], settings["MATCH_PARTICLES"]
    if follows and timing.energy is not None:
        return _follow_beam(settings, timing, timing.energy, "")
    if centres and not follows:
        settings.is_approximate, timing.energy = True, None
        others = {f"centres_{name}": False for name in ("x", "px", "y", "py")}
        return on_slopes({"__class__": "Centring", "centres_delta": True} | others)
    if follows or not (momentum or kinetic):
        return {"": drift(0)}
    if momentum < 0 or kinetic < 0:
        raise settings.error("it leaves the reference no momentum")
    ratio = math.sqrt(kinetic * (kinetic + 2)) if kinetic else momentum
    after = replace(settings.reference(), p0c=settings.reference().mass0 * ratio)
    settings.surroundings.reference = after
    return {"": {"__class__": "ReferenceEnergyChange", "p0c": after.p0c}}


def follow_map(settings: Settings, timing: Timing) -> None:
    """Give the particle that began as the reference the momentum and delay that a map gives it."""
    gain, step, delay = change_on_first_pass(settings)
    timing.lateness += delay
    if step or (gain != 1 and timing.energy is not None):
        reference = settings.reference()
        own = _accelerated(settings, reference, timing.energy or reference.energy0)
        if (momentum := reference.p0c * (1 + step) + gain * (own.p0c - reference.p0c)) <= 0:
            raise settings.error("it stops the reference particle")
        timing.energy = math.hypot(momentum, reference.mass0)
        _accelerated(settings, reference, timing.energy)


def changes_reference(settings: Settings, *, is_off_momentum: bool) -> bool:
    """Return whether an element gives the reference another momentum."""
    if settings.kind == "ENERGY":
        return any(
            settings[name] for name in ("CENTRAL_MOMENTUM", "CENTRAL_ENERGY", "MATCH_BEAMLINE")
        )
    accelerates = settings["VOLT"] and (
        is_off_momentum or settings["PHASE"] % 180 or not takes_time_from_beam(settings)
    )
    return bool(settings["CHANGE_P0"] and accelerates)
