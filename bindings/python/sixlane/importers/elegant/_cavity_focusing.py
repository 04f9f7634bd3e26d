"""The radial focusing of a cavity, as maps of the slopes before and behind it.

Each is linear in the transverse coordinates, with coefficients that depend on the particle's energy
and phase. It is expanded to the first order in those two, about the particle that was the reference
at the start of the line.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._particles._reference import SPEED_OF_LIGHT, Reference
from .._common._document import Description
from ._settings import Parts, Settings, without_zeros

# Where elegant solves the motion, one of our kicks adds at most this share of the momentum.
LARGEST_STEP = 2e-3
_STEP = 1e-5  # Of the derivatives, as a share of the momentum or in radians.
_NEGLIGIBLE_GAIN = 1e-8
_PATH, _DELTA = 4, 5
_FOCUSES = "a cavity's focusing is linear in zeta here, and holds only near the reference's phase"
_SOLVED = "a cavity without N_KICKS follows elegant's matrix only near the reference's phase"

Matrix = NDArray[np.float64]


def _body_model(settings: Settings) -> str:
    """Return SRS, of Rosenzweig and Serafini; TW1, for a travelling wave; or nothing."""
    model = settings.text("BODY_FOCUS_MODEL").upper()
    if model not in ("", "NONE", "SRS", "TW1"):
        raise settings.error("BODY_FOCUS_MODEL must be none, SRS or TW1")
    if model == "SRS" and (settings["N_KICKS"] > 1 or not settings["L"]):
        settings.refuse("BODY_FOCUS_MODEL=SRS, and no length or N_KICKS above 1")
    if model == "TW1" and settings["L"] and (settings["STANDING_WAVE"] or settings["N_KICKS"] < 1):
        raise settings.error("BODY_FOCUS_MODEL=TW1 needs N_KICKS, and no STANDING_WAVE")
    return model if model != "NONE" and settings["L"] else ""


def has_own_kicks(settings: Settings) -> bool:
    """Return whether elegant tracks a cavity in kicks, and does not solve the motion."""
    return settings["N_KICKS"] > 0 and _body_model(settings) != "SRS"


class Passage(NamedTuple):
    """That of the particle which the maps are expanded about.

    Attributes:
        start: Its energy at the entrance.
        end: That at the exit.
        phases: The phase at each of our kicks, in radians.
        lateness: Its time behind a particle that keeps the reference's speed, times c.
        delay: The part of that by which elegant's matrix takes longer than our kicks.
    """

    start: float
    end: float
    phases: list[float]
    lateness: float
    delay: float


@dataclass(frozen=True)
class Focusing:
    """That of one cavity. A `shift` is a change of all its phases.

    Attributes:
        settings: Its parameters.
        reference: The reference particle before it.
        passage: What the maps are expanded about.
    """

    settings: Settings
    reference: Reference
    passage: Passage

    @property
    def _peak(self) -> float:
        return abs(self.reference.q0) * self.settings["VOLT"]

    def _momentum(self, energy: float) -> float:
        return math.sqrt(energy**2 - self.reference.mass0**2)

    def _end(self, energy: float, shift: float, sign: int) -> Matrix:
        """Return the lens of an end, whose radial impulse is half of the gradient times x."""
        phase = self.passage.phases[0 if sign < 0 else -1] + shift
        strength = self._peak * math.sin(phase) / (2 * energy * self.settings["L"])
        return np.array([[1, 0], [sign * strength, 1]])

    def _kicked(self, energy: float, shift: float, *, focuses: bool) -> Matrix:
        """Return the motion through the kicks, given the energy behind them."""
        phases = self.passage.phases
        half_step = np.array([[1, self.settings["L"] / (2 * len(phases))], [0, 1]])
        wave_number = math.tau * self.settings["FREQ"] / SPEED_OF_LIGHT
        peak, matrix = self._peak / len(phases), np.eye(2)
        for phase in reversed(phases):
            after = self._momentum(energy)
            energy -= peak * math.sin(phase + shift)
            before = self._momentum(energy)
            # In a travelling wave, the magnetic force cancels all but 1 - beta of the electric one.
            impulse = (
                focuses * peak * wave_number * math.cos(phase + shift) * (energy / before - 1) / 2
            )
            matrix = matrix @ half_step @ [[1, 0], [impulse / after, before / after]] @ half_step
        return matrix

    def _solved(self, energy: float, shift: float) -> Matrix:
        """Return the motion in a standing wave, or else in a uniform field."""
        length, gain = self.settings["L"], self._peak * math.sin(self.passage.phases[0] + shift)
        start = energy - gain
        if _body_model(self.settings) != "SRS":
            growth = self._momentum(energy) / self._momentum(start)
            return np.array([[1, length * _log_over(growth - 1)], [0, 1 / growth]])
        wave_number = self._peak / (math.sqrt(8) * length)  # Times the energy.
        advance = wave_number * length / start * _log_over(gain / start)
        cos, sin = math.cos(advance), math.sin(advance)
        first, second = sin * start / wave_number, -sin * wave_number / energy
        return np.array([[cos, first], [second, cos * start / energy]])

    def _body(self, energy: float, shift: float) -> Matrix:
        """Return what takes the motion through our kicks to elegant's."""
        if has_own_kicks(self.settings):
            wanted = self._kicked(energy, shift, focuses=True)
        else:
            wanted = self._solved(energy, shift)
        ours = self._kicked(energy, shift, focuses=False)
        return np.asarray(wanted @ np.linalg.inv(ours), dtype=np.float64)

    def _has_body(self) -> bool:
        gain = abs(self.passage.end / self.passage.start - 1)
        is_coarse = not has_own_kicks(self.settings) and len(self.passage.phases) == 1
        is_coarse &= gain > 2 * LARGEST_STEP and self.settings["L"] != 0
        return is_coarse or _body_model(self.settings) != ""

    def _focuses(self) -> bool:
        return bool(
            self.settings["END1_FOCUS"] or self.settings["END2_FOCUS"] or _body_model(self.settings)
        )

    def _path(self, energy: float, shift: float) -> float:
        """Return the path at the final speed that elegant's matrix adds to that of one kick."""
        start = energy - self._peak * math.sin(self.passage.phases[0] + shift)
        speeds = [self._momentum(each) / each for each in (start, energy)]
        return self.settings["L"] / 2 * (speeds[1] / speeds[0] - 1)

    def _timed(self, described: Description, reference: Reference) -> Description:
        """Add how that path depends on the energy and the phase. Its constant is the `delay`."""
        energy, linear = self.passage.end, np.array(described["R"])
        momentum = self._momentum(energy)
        speed, step = momentum / energy, _STEP * momentum**2 / energy

        # The delay is the same time for all, so its path goes with the speed.
        def change(rise: float, shift: float) -> float:
            own = self._momentum(energy + rise) / (energy + rise)
            return self._path(energy + rise, shift) - own * self.passage.delay

        by_delta = (change(step, 0) - change(-step, 0)) * reference.p0c / (2 * _STEP * momentum)
        by_path = (change(0, _STEP) - change(0, -_STEP)) * math.pi * self.settings["FREQ"]
        linear[_PATH, _PATH] += by_path / (_STEP * SPEED_OF_LIGHT * speed)
        linear[_PATH, _DELTA] += by_delta
        constant = np.zeros(6)
        constant[_PATH] = -by_delta * (momentum / reference.p0c - 1)
        return described | {"R": linear.tolist(), "C": constant.tolist()}

    def _expanded(
        self, matrix: Callable[[float, float], Matrix], energy: float, reference: Reference
    ) -> Description:
        momentum = self._momentum(energy)
        step = _STEP * momentum**2 / energy
        by_delta = matrix(energy + step, 0.0) - matrix(energy - step, 0.0)
        by_delta *= reference.p0c / (2 * _STEP * momentum)
        by_path = matrix(energy, _STEP) - matrix(energy, -_STEP)
        by_path *= math.pi * self.settings["FREQ"] * energy / (_STEP * SPEED_OF_LIGHT * momentum)
        linear, tensor = np.eye(6), np.zeros((6, 6, 6))
        for plane in (slice(0, 2), slice(2, 4)):
            linear[plane, plane] = matrix(energy, 0.0)
            linear[plane, plane] -= by_delta * (momentum / reference.p0c - 1)
            tensor[plane, _PATH, plane], tensor[plane, _DELTA, plane] = by_path, by_delta
        self.settings.is_approximate = True
        self.settings.remarks.append(_FOCUSES if self._focuses() else _SOLVED)
        shifts = without_zeros(shift_x=self.settings["DX"], shift_y=self.settings["DY"])
        return {"__class__": "SlopeTaylorMap", "R": linear.tolist(), "T": tensor.tolist()} | shifts

    def entrance(self) -> Parts:
        """Return the map before the cavity, if it has one."""
        if not (self.settings["END1_FOCUS"] and self.settings["L"]):
            return {}
        lens = self._expanded(
            functools.partial(self._end, sign=-1), self.passage.start, self.reference
        )
        return {":entry": lens}

    def around(self, change: Parts) -> Parts:
        """Return a change of the reference, between two maps that cancel in 6-D.

        In 4-D it is that change which damps the slopes. The maps move it back to the place where
        it does so as the kicks do.
        """
        (_, reach), (_, damping) = self._kicked(self.passage.end, 0.0, focuses=False)
        if not self.settings["L"] or abs(1 - damping) < _NEGLIGIBLE_GAIN:
            return change
        step = np.zeros((6, 6))
        step[0, 1] = step[2, 3] = (self.settings["L"] - reach) / (1 - damping)
        back, forth = (
            {"__class__": "SlopeTaylorMap", "R": (np.eye(6) + sign * step).tolist()}
            for sign in (-1, 1)
        )
        return {":back": back, **change, ":forth": forth}

    def exit(self, reference: Reference) -> Parts:
        """Return the map behind the cavity, where the reference may be another."""
        has_end = self.settings["END2_FOCUS"] and self.settings["L"]
        has_body = self._has_body()
        if not (has_end or has_body):
            return {}

        def matrix(energy: float, shift: float) -> Matrix:
            end = self._end(energy, shift, 1 if has_end else 0)
            return end @ self._body(energy, shift) if has_body else end

        described = self._expanded(matrix, self.passage.end, reference)
        is_one_kick = self.passage.delay != 0 and len(self.passage.phases) == 1
        return {":exit": self._timed(described, reference) if is_one_kick else described}


def _log_over(share: float) -> float:
    """Return log(1 + u) / u."""
    return math.log1p(share) / share if share else 1.0
