"""SREFFECTS, which gives the radiation of a whole turn at one place."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._base._errors import NoSolutionError
from ..._lattice._element_classes import element_class
from ..._lattice._elements import Elements
from ..._optics._twiss import Twiss
from ..._particles._reference import Reference
from .._common._document import Description
from ._settings import Parts, Settings

_DELTA = 4  # The elements that hold the maps have AT's order: x, px, y, py, delta and ct.
_NEGLIGIBLE_DISPERSION = 1e-9
_LEAST_CUTOFF = 5  # In sigmas. Ours has none, and this one changes a variance by 2e-5.
HEAVIER = 100.0
# The cavity covers any loss, at a tune so low that it hardly couples to the other modes.
_RF_GAIN, _SYNCHROTRON_TUNE = 1e-3, 1e-3


class Equilibrium(NamedTuple):
    """What radiation does in a turn. Each triple is for x, y and delta."""

    loss: float  # The change of delta, which is negative.
    partitions: tuple[float, float, float]
    variances: tuple[float, float, float]  # Two emittances, and the square of the energy spread.


def is_idle(settings: Settings) -> bool:
    """Return whether the element has nothing to do."""
    effects = settings["DAMPING"] or settings["QEXCITATION"] or settings["LOSSES"]
    return not (
        effects and settings["FRACTION"] and (settings["DDELTAREF"] or not settings["PREF"])
    )


def _stated(settings: Settings) -> Equilibrium:
    """Scale the element's own values from PREF to the reference's momentum."""
    ratio = settings.reference().gamma0 / math.hypot(settings["PREF"], 1)
    if settings["DDELTAREF"] > 0 or (settings["EYREF"] and settings["COUPLING"]):
        raise settings.error("DDELTAREF must be negative, and EYREF cannot stand beside COUPLING")
    squares = settings["EXREF"], settings["EYREF"], settings["SDELTAREF"] ** 2
    x, y, delta = (ratio**2 * square for square in squares)
    partitions = settings["JX"], settings["JY"], settings["JDELTA"]
    return Equilibrium(settings["DDELTAREF"] * ratio**3, partitions, (x, y, delta))


def _of_the_magnets(ring: Elements, slip_factor: float) -> Equilibrium:
    """Find the equilibrium that the magnets would give with no sawtooth in the energy.

    At the same speed, a heavier particle has the same optics, and its relative loss and variances
    are smaller by the ratio of the masses. A cavity of our own gives the third mode.
    """
    own = ring.reference
    heavy = ring.reference = Reference(HEAVIER * own.p0c, HEAVIER * own.mass0, own.q0)
    if ring.get_model("rf") == "on":
        ring.set_model("rf", "off")
    voltage, lag = _RF_GAIN * heavy.p0c / abs(heavy.q0), 180 * (slip_factor > 0)
    harmonic = math.tau * _SYNCHROTRON_TUNE**2 / abs(slip_factor * _RF_GAIN)
    ring.append(element_class("Cavity")(voltage=voltage, harmonic=harmonic, lag=lag))
    ring.configure_radiation("mean")
    optics = ring.twiss("6d")
    return Equilibrium(
        -HEAVIER * optics.energy_loss / (heavy.p0c * heavy.beta0),
        (optics.partition_number_x, optics.partition_number_y, optics.partition_number_zeta),
        (HEAVIER * optics.eq_gemitt_x, 0.0, HEAVIER * optics.eq_sigma_delta**2),
    )


def _at_element(method: str, **attributes: object) -> Description:
    return {"__class__": "ATElement", "PassMethod": method, **attributes}


class Ring:
    """A line that does not hold its SREFFECTS yet, and what they need of its optics.

    `radiating` gives the same line with the radiation of its kick maps, for a HEAVIER particle.
    """

    def __init__(self, line: Elements, radiating: Callable[[], Elements]) -> None:
        self._line, self._radiating = line, radiating

    @functools.cached_property
    def _optics(self) -> Twiss:
        return self._line.twiss("4d")

    @functools.cached_property
    def _equilibrium(self) -> Equilibrium:
        return _of_the_magnets(self._radiating(), self._optics.slip_factor)

    def describe(self, settings: Settings, place: int) -> Parts:
        """Describe the element at a place of the line."""
        settings.is_approximate = True
        settings.reference()
        if settings.surroundings.ramp is not None:
            settings.refuse("a RAMPP in the line")
        if settings["CUTOFF"] < _LEAST_CUTOFF and settings["QEXCITATION"]:
            settings.refuse(f"a CUTOFF below {_LEAST_CUTOFF}")
        try:
            equilibrium = _stated(settings) if settings["PREF"] else self._equilibrium
            return _lump(settings, equilibrium, self._optics.at(place))
        except NoSolutionError as error:
            where = f"{settings.definition.place}: {settings.definition.name}"
            raise NoSolutionError(f"{where} needs the ring's optics, but {error}") from None


def _lump(settings: Settings, equilibrium: Equilibrium, optics: dict[str, Any]) -> Parts:
    reference, (loss, partitions, variances) = settings.reference(), equilibrium
    if coupling := settings["COUPLING"]:
        emittance = variances[0] / (1 + coupling * partitions[1] / partitions[0])
        variances = emittance, coupling * emittance, variances[2]

    fraction, rates = settings["FRACTION"], loss * np.array(partitions)
    # A slope keeps its value as the energy falls, so that much damping of px goes with the loss.
    transverse = (rates[:2] - loss) * bool(settings["DAMPING"]) + loss * bool(settings["LOSSES"])
    factor_x, factor_y = 1 + fraction * transverse
    factor_delta = 1 + fraction * rates[2] * bool(settings["DAMPING"])
    sizes = np.array(variances) / [optics["betx"], optics["bety"], 1]
    squares = fraction * (1 - (1 + rates) ** 2) * sizes * bool(settings["QEXCITATION"])
    if not ((squares >= 0).all() and factor_delta > 0):
        raise settings.error("its partition numbers or emittances give no equilibrium")
    noise_x, noise_y, noise_delta = np.sqrt(squares).tolist()

    dispersion = np.zeros((6, 6))
    dispersion[:_DELTA, _DELTA] = [optics[name] for name in ("dx", "dpx", "dy", "dpy")]
    dispersion[np.abs(dispersion) < _NEGLIGIBLE_DISPERSION] = 0
    damping = np.diag([1, factor_x, 1, factor_y, factor_delta, 1])
    if not settings["INCLUDE_OFFSETS"]:
        damping += (np.eye(6) - damping) @ dispersion
        dispersion[:] = 0
    energy = -fraction * loss * bool(settings["LOSSES"]) * reference.p0c * reference.beta0
    parts = {
        "": _at_element(
            "SimpleRadiationPass", EnergyLoss=energy / factor_delta, M66=damping.tolist()
        )
    }
    if squares.any():
        noise = np.diag([0, noise_x, 0, noise_y, noise_delta, 0])
        parts[":excitation"] = _at_element("QuantDiffPass", Lmatp=noise.tolist())
    if not dispersion.any():
        return parts
    # Between these two, positions are measured from the orbit of the particle's momentum.
    entry, leaving = (
        _at_element("Matrix66Pass", M66=(np.eye(6) + sign * dispersion).tolist())
        for sign in (-1, 1)
    )
    return {":entry": entry} | parts | {":exit": leaving}
