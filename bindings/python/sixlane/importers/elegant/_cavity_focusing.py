"""The radial focusing of a cavity, as maps of the slopes before and behind it.

Each is linear in the transverse coordinates, with coefficients that depend on the particle's energy
and phase. It is expanded to the first order in those two, about the particle that was the reference
at the start of the line.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._particles._reference import SPEED_OF_LIGHT, Reference
from .._common._document import Description
from ._settings import Parts, Settings, without_zeros

_STEP = 1e-5  # Of the derivatives, as a share of the momentum or in radians.
_PATH, _DELTA = 4, 5

Matrix = NDArray[np.float64]


def has_standing_wave_body(settings: Settings) -> bool:
    """Return whether the body focuses, by the model of Rosenzweig and Serafini."""
    model = settings.text("BODY_FOCUS_MODEL").upper()
    is_known = model == "SRS" and settings["N_KICKS"] <= 1 and settings["L"] != 0
    if not is_known and model not in ("", "NONE"):
        settings.refuse("BODY_FOCUS_MODEL other than SRS in one step of some length")
    return is_known


@dataclass(frozen=True)
class Focusing:
    """That of one cavity.

    Attributes:
        settings: Its parameters.
        reference: The reference particle before it.
        energy: The energy before it that the maps are expanded about.
        phase: The phase that they are expanded about, in radians.
    """

    settings: Settings
    reference: Reference
    energy: float
    phase: float

    @property
    def _peak(self) -> float:
        return abs(self.reference.q0) * self.settings["VOLT"]

    def _momentum(self, energy: float) -> float:
        return math.sqrt(energy**2 - self.reference.mass0**2)

    def _end(self, energy: float, phase: float, sign: int) -> Matrix:
        """Return the lens of an end, whose radial impulse is half of the gradient times x."""
        strength = self._peak * math.sin(phase) / (2 * energy * self.settings["L"])
        return np.array([[1, 0], [sign * strength, 1]])

    def _body(self, energy: float, phase: float) -> Matrix:
        """Return what takes the motion in a uniform field to that in a standing wave."""
        length, gain = self.settings["L"], self._peak * math.sin(phase)
        start = energy - gain
        wave_number = self._peak / (math.sqrt(8) * length)  # Times the energy.
        advance = wave_number * length / start * _log_over(gain / start)
        cos, sin = math.cos(advance), math.sin(advance)
        wave = [
            [cos, sin * start / wave_number],
            [-sin * wave_number / energy, cos * start / energy],
        ]
        growth = self._momentum(energy) / self._momentum(start)
        uniform = [[1, length * _log_over(growth - 1)], [0, 1 / growth]]
        return np.asarray(wave @ np.linalg.inv(uniform), dtype=np.float64)

    def _expanded(
        self, matrix: Callable[[float, float], Matrix], energy: float, reference: Reference
    ) -> Description:
        momentum = self._momentum(energy)
        step = _STEP * momentum**2 / energy
        by_delta = matrix(energy + step, self.phase) - matrix(energy - step, self.phase)
        by_delta *= reference.p0c / (2 * _STEP * momentum)
        by_path = matrix(energy, self.phase + _STEP) - matrix(energy, self.phase - _STEP)
        by_path *= math.pi * self.settings["FREQ"] * energy / (_STEP * SPEED_OF_LIGHT * momentum)
        linear, tensor = np.eye(6), np.zeros((6, 6, 6))
        for plane in (slice(0, 2), slice(2, 4)):
            linear[plane, plane] = matrix(energy, self.phase)
            linear[plane, plane] -= by_delta * (momentum / reference.p0c - 1)
            tensor[plane, _PATH, plane], tensor[plane, _DELTA, plane] = by_path, by_delta
        self.settings.is_approximate = True
        self.settings.remarks.append(
            "a cavity's focusing is linear in zeta here, and holds only near the reference's phase"
        )
        shifts = without_zeros(shift_x=self.settings["DX"], shift_y=self.settings["DY"])
        return {"__class__": "SlopeTaylorMap", "R": linear.tolist(), "T": tensor.tolist()} | shifts

    def entrance(self) -> Parts:
        """Return the map before the cavity, if it has one."""
        if not (self.settings["END1_FOCUS"] and self.settings["L"]):
            return {}
        lens = self._expanded(functools.partial(self._end, sign=-1), self.energy, self.reference)
        return {":entry": lens}

    def exit(self, reference: Reference) -> Parts:
        """Return the map behind the cavity, where the reference may be another."""
        has_end = self.settings["END2_FOCUS"] and self.settings["L"]
        has_body = has_standing_wave_body(self.settings)
        if not (has_end or has_body):
            return {}

        def matrix(energy: float, phase: float) -> Matrix:
            end = self._end(energy, phase, 1 if has_end else 0)
            return end @ self._body(energy, phase) if has_body else end

        energy = self.energy + self._peak * math.sin(self.phase)
        return {":exit": self._expanded(matrix, energy, reference)}


def _log_over(share: float) -> float:
    """Return log(1 + u) / u."""
    return math.log1p(share) / share if share else 1.0
