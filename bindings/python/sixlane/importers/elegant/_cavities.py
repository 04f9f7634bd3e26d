"""RF cavities. A particle gains VOLT sin(PHASE) when it arrives at the fiducial time."""

import math
from dataclasses import dataclass, field

from ..._particles._reference import SPEED_OF_LIGHT, Reference
from .._common._document import Description
from ._cavity_focusing import Focusing, has_standing_wave_body
from ._settings import Parts, Settings, without_zeros

# In cycles a turn. A cavity this close to a harmonic is taken to be on it.
_NEGLIGIBLE_SLIP = 1e-10
# Where elegant solves the motion, a kick adds at most this share of the momentum.
_LARGEST_STEP, _MOST_KICKS = 2e-3, 1000
_LARGEST_OUTRUN = 1e-3  # In cycles.
_WAKE_FILES = {"ZWAKE": "ZWAKEFILE", "TRWAKE": "TRWAKEFILE"}


@dataclass
class Timing:
    """What the cavities of a line share.

    Attributes:
        length: That of the line.
        is_periodic: Whether the reference momentum stays the same, so that turns may follow.
        fiducials: For each PHASE_REFERENCE, the cycles of its first cavity at the fiducial time.
        energy: That of the particle that began as the reference, once it has met a cavity.
    """

    length: float
    is_periodic: bool
    fiducials: dict[float, float] = field(default_factory=dict)
    energy: float | None = None


def takes_time_from_beam(settings: Settings) -> bool:
    """Return whether elegant phases a cavity on the beam, as we do on the reference particle."""
    return settings["T_REFERENCE"] == -1 and "LIGHT" not in settings.text("FIDUCIAL").upper()


def first_kick(settings: Settings) -> float:
    """Return the distance from the entrance to the place that the fiducial time is for."""
    return settings["L"] / (2 * max(settings["N_KICKS"], 1))


def _lag(settings: Settings, timing: Timing, beta: float) -> float:
    """Return the phase that the reference meets, in degrees."""
    place, half = settings.surroundings, first_kick(settings)
    arrival = place.delay + half / beta
    if settings["T_REFERENCE"] != -1:
        settings.ignore("FIDUCIAL")
        fiducial = settings["T_REFERENCE"] * SPEED_OF_LIGHT
    else:
        fiducial = arrival if takes_time_from_beam(settings) else place.position + half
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


def _running_on(cavity: Description, start: float, per_metre: float) -> Parts:
    """Return a cavity whose phase slips from turn to turn, as a piece for each kick."""
    kicks = cavity.pop("num_kicks", 1)
    length, parts = cavity.get("length", 0.0) / kicks, {}
    for index in range(kicks):
        cycles = math.remainder(per_metre * (start + (index + 0.5) * length), 1)
        piece = {"voltage": cavity["voltage"] / kicks, "lag": cavity["lag"] - 360 * cycles}
        piece |= without_zeros(length=length) | {"absolute_time": True}
        parts[f":part{index + 1}" if index else ""] = cavity | piece
    return parts


def cavity(settings: Settings, timing: Timing) -> Parts:
    """Describe an RFCA, or an RFCW without wakes."""
    length, frequency = settings["L"], settings["FREQ"]
    described = {"__class__": "Cavity", "frequency": frequency} | without_zeros(length=length)
    described |= {"model": "drift-kick-drift-exact"} if length else {}
    settings.is_off = not settings["VOLT"]
    settings.ignore("CHANGE_T", "DX", "DY")
    if settings["STANDING_WAVE"] and length and settings["N_KICKS"] > 1:
        settings.refuse("STANDING_WAVE and N_KICKS above 1")
    if settings.kind == "RFCW":
        _check_wakes(settings)
    if not settings["VOLT"]:
        return {"": described | {"lag": settings["PHASE"]}}

    reference = settings.reference()
    lag = _lag(settings, timing, reference.beta0)
    gain = abs(reference.q0) * settings["VOLT"] * math.sin(math.radians(lag))
    described |= {"voltage": settings["VOLT"], "lag": lag}
    energy = reference.energy0 if timing.energy is None else timing.energy
    timing.energy = energy + gain
    kicks = 0 if has_standing_wave_body(settings) else settings["N_KICKS"]
    if length and kicks <= 0:
        settings.is_approximate = True
        kicks = min(math.ceil(abs(gain) / (_LARGEST_STEP * reference.p0c)), _MOST_KICKS)
    if kicks > _MOST_KICKS:
        raise settings.error(f"N_KICKS is {kicks:g}, but must be at most {_MOST_KICKS:,}")
    if length and kicks > 1:
        # elegant's wave travels at the speed of light, and ours at that of the reference.
        settings.is_approximate = True
        outrun = frequency * length / SPEED_OF_LIGHT * (1 / reference.beta0 - 1)
        if settings["N_KICKS"] > 1 and abs(outrun) > _LARGEST_OUTRUN:
            settings.refuse("N_KICKS above 1, for a particle far slower than light")
        described |= {"integrator": "uniform", "num_kicks": int(kicks)}

    per_metre = frequency / (reference.beta0 * SPEED_OF_LIGHT)
    slips = abs(math.remainder(per_metre * timing.length, 1)) > _NEGLIGIBLE_SLIP
    parts = {"": described}
    if slips and timing.is_periodic:
        parts = _running_on(described, settings.surroundings.position, per_metre)
    if settings["CHANGE_P0"] and not timing.is_periodic:
        if reference.energy0 + gain <= reference.mass0:
            raise settings.error("it stops the reference particle")
        after = Reference.from_energy(reference.energy0 + gain, reference.mass0, reference.q0)
        settings.surroundings.reference = after
        settings.is_approximate |= length != 0
        parts[":reference"] = {"__class__": "ReferenceEnergyChange", "p0c": after.p0c}
    focusing = Focusing(settings, reference, energy, math.radians(lag))
    return focusing.entrance() | parts | focusing.exit(settings.reference())


def changes_reference(settings: Settings) -> bool:
    """Return whether an element gives the reference another momentum."""
    if settings.kind == "ENERGY":
        return bool(settings["CENTRAL_MOMENTUM"] or settings["CENTRAL_ENERGY"])
    accelerates = settings["VOLT"] and (
        settings["PHASE"] % 180 or not takes_time_from_beam(settings)
    )
    return bool(settings["CHANGE_P0"] and accelerates)
