"""Taylor maps of rings and ranges."""

import contextlib
import ctypes
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError, NotFoundError
from .._base._public import public
from .._ffi import _abi
from .._ffi._arrays import as_integers, as_reals, real_pointer
from .._ffi._deferred_errors import DeferredErrors
from .._ffi._function import checked_real
from .._ffi._handle import Handle
from .._ffi._table import Table
from .._io import _files
from .._optics._initial_values import INITIAL_VALUES
from .._optics._request import optics_of
from .._particles._particles import Particles
from ._normal_form import NormalForm, normal_form_of

COORDINATES = ("x", "px", "y", "py", "zeta", "pzeta")
_ORBIT_KEYWORDS = (
    *("method", "delta0", "zeta0", "co_guess", "turn", "num_turns", "reverse", "only_orbit"),
    *("start", "end", "init", "init_at"),
)
_COLUMN_WIDTH = 14

Report = Callable[[int, int, int], object]


@contextlib.contextmanager
def interruptible(report: Report | None = None) -> Iterator[object]:
    """Yield a progress callback that calls any `report`, and lets Ctrl-C cancel the C call."""
    with DeferredErrors() as errors:

        def between_steps(_user: object, done: int, total: int, alive: int) -> bool:
            if report is not None and not errors.failed:
                errors.call(report, done, total, alive)
            return errors.failed

        yield _abi.sxl_progress_callback(between_steps)


def compute_map(
    line: Handle,
    order: int,
    knobs: str | Sequence[str],
    knob_order: int,
    report: Report | None = None,
    /,
    **orbit: Any,
) -> "TaylorMap":
    """Return the map for the arguments of `Elements.taylor_map`. `report` gets the rows done."""
    for name in orbit:
        if name not in _ORBIT_KEYWORDS and name not in INITIAL_VALUES:
            raise TypeError(f"taylor_map() got an unexpected keyword argument {name!r}")
    if any(orbit.get(name) is not None for name in INITIAL_VALUES):
        orbit["only_orbit"] = True
    optics = optics_of(line, **orbit)
    listed = knobs if isinstance(knobs, str) else ",".join(knobs)
    with interruptible(report) as progress:
        return TaylorMap(
            _abi.sxl_taylor_map_compute(optics, order, listed, knob_order, progress, None)
        )


@public
class TaylorMap:
    """The coordinates at the exit of a range, as power series. `Elements.taylor_map` makes one.

    The coordinates are x, px, y, py, zeta and pzeta. The series are in their offsets from `origin`,
    and in the offsets of the knobs from their values. A map never changes, and `print` lists it.
    """

    def __init__(self, pointer: object) -> None:
        """Take over a reference to a C map. Maps come from the library, not from users."""
        self._handle = Handle(pointer, _abi.sxl_taylor_map_release)

    @cached_property
    def _description(self) -> Table:
        return Table(_abi.sxl_taylor_map_describe(self._handle))

    @property
    def order(self) -> int:
        """The highest degree in the coordinates."""
        return int(self._description.order)

    @property
    def knob_order(self) -> int:
        """The highest degree in the knobs, or 0 if there are none."""
        return int(self._description.knob_order)

    @property
    def knobs(self) -> dict[str, float]:
        """The knobs, with the values about which the map is expanded."""
        table = self._description
        return dict(zip(table.knobs.tolist(), table.knob_values.tolist(), strict=True))

    @property
    def method(self) -> str:
        """The model: "4d" for a coasting beam, or "6d" with the RF acting."""
        return "6d" if self._description.synchrotron_motion else "4d"

    @property
    def origin(self) -> NDArray[np.float64]:
        """The point at the entrance about which the map is expanded."""
        return np.asarray(self._description.origin)

    @property
    def image(self) -> NDArray[np.float64]:
        """The point at the exit to which the map takes its origin."""
        return np.asarray(self._description.image)

    @property
    def R_matrix(self) -> NDArray[np.float64]:  # noqa: N802 (as in the optics)
        """The linear part."""
        return np.asarray(self._description.R_matrix)

    @property
    def length(self) -> float:
        """The length of the range, in metres."""
        return float(self._description.length)

    def coefficient(
        self,
        coordinate: str,
        powers: Sequence[int] | Mapping[str, int] | None = None,
        /,
        **named: int,
    ) -> float:
        """Return the coefficient of one monomial, as in `coefficient("px", x=2, ko=1)`.

        Args:
            coordinate: The series that holds it.
            powers: The powers of the six coordinates, and then perhaps of all knobs. Or a mapping,
                which can name a knob such as "qf.k1".
            **named: Powers by name. The others are 0.
        """
        if powers is None or isinstance(powers, Mapping):
            powers = self._powers_of({**(powers or {}), **named})
        elif named:
            raise TypeError("give the powers either as a sequence or by name")
        array = np.ascontiguousarray(as_integers("powers", powers))
        pointer = array.ctypes.data_as(ctypes.POINTER(ctypes.c_int64))
        return float(
            _abi.sxl_taylor_map_get_coefficient(self._handle, coordinate, array.size, pointer)
        )

    def _powers_of(self, named: Mapping[str, int]) -> list[int]:
        variables = [*COORDINATES, *self.knobs]
        for name in named:
            if name not in variables:
                raise NotFoundError(f"the map has no variable {name!r}, but {', '.join(variables)}")
            if variables.count(name) > 1:
                raise ArgumentError(f"{name} is also a knob, so give the powers as a sequence")
        return [named.get(name, 0) for name in variables]

    def terms(self) -> Table:
        """Return the terms that are not 0: their `powers`, and a column for each coordinate."""
        return Table(_abi.sxl_taylor_map_list_terms(self._handle))

    def _knob_arguments(self, changed: Mapping[str, float] | None) -> tuple[int, object]:
        values = self.knobs
        for name, value in (changed or {}).items():
            if name not in values:
                raise NotFoundError(f"the map has no knob {name!r}, but {list(values) or 'none'}")
            values[name] = checked_real(name, value)
        return len(values), real_pointer(np.array([*values.values()], dtype=np.float64))

    def __call__(
        self, points: ArrayLike, knobs: Mapping[str, float] | None = None
    ) -> NDArray[np.float64]:
        """Return the images of points.

        Args:
            points: The six coordinates, along the first axis.
            knobs: New values of some knobs.
        """
        array = np.array(as_reals("points", points), order="C")
        if array.shape[:1] != (len(COORDINATES),):
            raise ArgumentError(f"points has the shape {array.shape}, but its first axis must be 6")
        pointer = real_pointer(array)
        _abi.sxl_taylor_map_evaluate(
            self._handle, *self._knob_arguments(knobs), array[0].size, pointer, pointer
        )
        return array

    def track(self, particles: Particles, knobs: Mapping[str, float] | None = None) -> None:
        """Apply the map to the coordinates of the live particles, with new values of `knobs`."""
        if not isinstance(particles, Particles):
            raise TypeError(f"particles must be Particles, not {particles!r:.60}")
        _abi.sxl_taylor_map_track(self._handle, *self._knob_arguments(knobs), particles._handle)

    def __matmul__(self, first: "TaylorMap") -> "TaylorMap":
        """Return the map of `first` followed by this one, in the order of matrices."""
        if not isinstance(first, TaylorMap):
            return NotImplemented
        with interruptible() as progress:
            return TaylorMap(
                _abi.sxl_taylor_map_compose(first._handle, self._handle, progress, None)
            )

    def inverse(self) -> "TaylorMap":
        """Return the inverse, whose origin is this map's image."""
        with interruptible() as progress:
            return TaylorMap(_abi.sxl_taylor_map_invert(self._handle, progress, None))

    def normal_form(self) -> NormalForm:
        """Return the tunes as series and the driving terms, for a one-turn map.

        It warns if the tunes are within 0.001 of a resonance that the map drives.
        """
        return normal_form_of(self._handle, self.knobs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the map to a binary file. A failure leaves an existing file as it was."""
        _abi.sxl_taylor_map_save(self._handle, os.fsencode(path))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "TaylorMap":
        """Read a map that `save` wrote."""
        return TaylorMap(_abi.sxl_taylor_map_load(os.fsencode(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _files.from_bytes, (TaylorMap.load, _files.bytes_of(self.save))

    def __repr__(self) -> str:
        knobs = f", order {self.knob_order} in {', '.join(self.knobs)}" if self.knobs else ""
        return f"<sixlane.TaylorMap: {self.method}, order {self.order}{knobs}>"

    def __str__(self) -> str:
        terms, variables = self.terms(), [*COORDINATES, *self.knobs]
        lines = [repr(self), "".join(name.rjust(_COLUMN_WIDTH) for name in COORDINATES) + "  term"]
        rows = np.column_stack([terms[name] for name in COORDINATES]).tolist()
        for row, powers in zip(rows, terms.powers.tolist(), strict=True):
            cells = (f"{value:.6e}" if value else "0" for value in row)
            factors = (
                name if power == 1 else f"{name}^{power}"
                for name, power in zip(variables, powers, strict=True)
                if power
            )
            numbers = "".join(cell.rjust(_COLUMN_WIDTH) for cell in cells)
            lines.append(f"{numbers}  {' '.join(factors) or 1}")
        return "\n".join(lines)
