"""A light source with a powered wiggler and a kick map, against pyAT on one core."""

import tempfile
import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from . import pyat
from .plan import Plan
from .results import Measurements, Row

METHOD = """The ring is the pyAT file that `--light-source` names, without RF or radiation. Drifts
take the place of its own wigglers, and it gains a wiggler of 3.5 T with 24 periods, and a kick map
in 20 slices. Both codes run on the same core."""

_WIGGLER = {"length": 1.44, "wiggle_period": 0.06, "b_max": 3.5}
# The planar device of the kick map, in metres and tesla. Its field falls off as cos(_KX x).
_LENGTH, _PERIOD, _FIELD, _KX = 1.5, 0.15, 1.9, 10.0
_SLICES = 20


def _write_kick_map(path: Path) -> None:
    """Write the kicks, which are the gradient of the mean square of the field's integral in s."""
    x, y = np.linspace(-0.01, 0.01, 11), np.linspace(0.005, -0.005, 11)
    k = 2 * np.pi / _PERIOD
    ky = np.hypot(k, _KX)
    u, v = _KX * x, ky * y[:, None]
    square = (np.cos(u) * np.cosh(v)) ** 2 + (_KX / ky * np.sin(u) * np.sinh(v)) ** 2
    potential = -_LENGTH / 4 * (_FIELD / k) ** 2 * square
    rows: list[Iterable[object]] = [[_LENGTH], [x.size], [y.size]]
    for kicks in np.gradient(potential, y, x)[::-1]:
        rows += [["START"], ["", *x], *np.column_stack([y, kicks])]
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def _measure(plan: Plan, path: Path) -> Row:
    import at  # noqa: PLC0415 (the other sections run without it)

    with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
        ring = pyat.without_wigglers(path)
        _write_kick_map(table := Path(folder, "kicks.txt"))
        for device in (
            at.Wiggler("wiggler", **_WIGGLER),
            at.InsertionDeviceKickMap("map", _SLICES, str(table), ring.energy / 1e9),
        ):
            # These keep the circumference, and so the optics.
            back = at.Drift("back", -device.Length / 2)
            ring.extend([back, device, back])
    return pyat.time_both(plan, ring)


def rows(plan: Plan) -> Measurements:
    """Give a row if there is a ring."""
    if path := plan.light_source:
        yield f"`{path.name}`", partial(_measure, plan, path)
