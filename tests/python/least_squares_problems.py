"""Standard problems of least squares (Moré, Garbow and Hillstrom, 1981), most with bounds added."""

from typing import NamedTuple

import numpy as np

INF = np.inf


class Problem(NamedTuple):
    """Residuals as expressions in a, b, c..., which Python and the knobs read alike."""

    residuals: list[str]
    start: list[float]
    lower: list[float] | float = -INF
    upper: list[float] | float = INF

    @property
    def names(self):
        return list("abcdefgh"[: len(self.start)])

    @property
    def bounds(self):
        return [np.broadcast_to(each, len(self.start)) for each in (self.lower, self.upper)]

    def __call__(self, x):
        scope = dict(zip(self.names, x, strict=True), exp=np.exp, sqrt=np.sqrt, cos=np.cos)
        return np.array([eval(each, scope) for each in self.residuals])


_ROSENBROCK = ["10 * (b - a**2)", "1 - a"]
_POWELL = ["a + 10 * b", "sqrt(5) * (c - d)", "(b - 2 * c)**2", "sqrt(10) * (a - d)**2"]
_WOOD = [
    *_ROSENBROCK,
    "sqrt(90) * (d - c**2)",
    "1 - c",
    "sqrt(10) * (b + d - 2)",
    "(b - d) / sqrt(10)",
]
_BEALE = [f"{y} - a * (1 - b**{i})" for i, y in enumerate((1.5, 2.25, 2.625), 1)]
_BOX = [
    f"exp(-{t} * a) - exp(-{t} * b) - c * (exp(-{t}) - exp(-10 * {t}))"
    for t in (i / 10 for i in range(1, 11))
]
_JENNRICH = [f"{2 + 2 * i} - exp({i} * a) - exp({i} * b)" for i in range(1, 11)]
_BROWN_DENNIS = [
    f"(a + {t} * b - exp({t}))**2 + (c + d * {np.sin(t)} - cos({t}))**2"
    for t in (i / 5 for i in range(1, 21))
]

PROBLEMS = {
    "rosenbrock": Problem(_ROSENBROCK, [-1.2, 1]),
    "rosenbrock_above": Problem(_ROSENBROCK, [2, 2], [-INF, 1.5]),
    "rosenbrock_in_box": Problem(_ROSENBROCK, [-1.2, 1], [-50, 0], [0.5, 100]),
    "freudenstein_roth": Problem(
        ["a - 13 + ((5 - b) * b - 2) * b", "a - 29 + ((b + 1) * b - 14) * b"], [0.5, -2]
    ),
    "powell_badly_scaled": Problem(["1e4 * a * b - 1", "exp(-a) + exp(-b) - 1.0001"], [0, 1]),
    "powell_badly_scaled_in_box": Problem(
        ["1e4 * a * b - 1", "exp(-a) + exp(-b) - 1.0001"], [0, 1], [0, 1], [1, 9]
    ),
    "brown_badly_scaled": Problem(["a - 1e6", "b - 2e-6", "a * b - 2"], [1, 1]),
    "brown_badly_scaled_in_box": Problem(
        ["a - 1e6", "b - 2e-6", "a * b - 2"], [1, 1], [0, 3e-5], [1e6, 100]
    ),
    "beale_in_box": Problem(_BEALE, [1, 1], [0.6, 0.6], [10, 100]),
    "jennrich_sampson": Problem(_JENNRICH, [0.3, 0.4]),
    "box_in_box": Problem(_BOX, [0, 7.5, 20], [0, 5, 0], [2, 9.5, 20]),
    "powell_singular": Problem(_POWELL, [3, -1, 0, 1]),
    "powell_singular_in_box": Problem(_POWELL, [3, -1, 0, 1], [0.1, -20, -1, -1], [100, 20, 1, 50]),
    "wood": Problem(_WOOD, [-3, -1, -3, -1]),
    "wood_in_box": Problem(_WOOD, [-3, -1, -3, -1], -100, [0, 10, 100, 100]),
    "brown_dennis_in_box": Problem(
        _BROWN_DENNIS, [25, 5, -5, -1], [-10, 0, -100, -20], [100, 15, 0, 0.2]
    ),
}
