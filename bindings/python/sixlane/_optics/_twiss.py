"""The periodic, linear optics of a ring."""

import itertools
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError, NotFoundError
from .._base._public import public
from .._base._type_checks import expect
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._function import checked_real
from .._ffi._handle import Handle
from .._ffi._table import Table
from .._particles._particles import Particles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Method = Literal["4d", "6d"]

_COORDINATES = ("x", "px", "y", "py", "zeta", "delta")


@public
class Twiss(Table):
    """What `Elements.twiss` returns: a table with Xsuite's names, such as `qx` and `betx`.

    There is a row for the entrance of each element, and a last one for the end of the line.
    """

    __slots__ = ("_places", "_rows")

    def __init__(self, pointer: object) -> None:
        super().__init__(pointer)
        self._places: dict[str, int] = {}
        self._rows: list[tuple[str, NDArray[Any]]] = []

    def at(self, place: int | str) -> dict[str, Any]:
        """Return one row, by its index or by the first place of an element's name."""
        if not self._rows:
            self._places = dict(reversed(list(zip(self.name.tolist(), itertools.count()))))
            self._rows = [(name, self[name]) for name in self._row_names()]
        if isinstance(place, str):
            if place not in self._places:
                raise NotFoundError(f"the line has no element {place!r}")
            place = self._places[place]
        return {
            name: values.item(place) if values.ndim == 1 else values[place]
            for name, values in self._rows
        }

    def _row_names(self) -> list[str]:
        # The one-turn matrix is the only array that has no rows.
        return [name for name in self if self._columns[name].shape and name != "R_matrix"]

    def _data_frame_columns(self) -> dict[str, Any]:
        return {name: self[name] for name in self._row_names()}

    def summary(self) -> dict[str, float]:
        """Return the values that belong to the whole ring."""
        return {name: self[name] for name in self if not self._columns[name].shape}

    def _emittances(self, x: float, y: float, zeta: float | None) -> object:
        given = {"x": x, "y": y, "zeta": self.beta0 * self.gamma0 if zeta is None else zeta}
        emittances = [checked_real(f"nemitt_{plane}", value) for plane, value in given.items()]
        return real_pointer(np.array(emittances))

    def normalize(
        self,
        particles: Particles,
        *,
        nemitt_x: float,
        nemitt_y: float,
        nemitt_zeta: float | None = None,
    ) -> NDArray[np.float64]:
        """Return the particles' coordinates in sigmas of the three modes, of shape (6, count).

        Each is taken at its own `at_element`, and a lost one gives NaN. The emittances are
        normalised ones, in metres. The third defaults to a geometric emittance of 1 m, so that in
        4-D the last two rows are plain offsets of zeta and pzeta.
        """
        values = np.empty((len(_COORDINATES), len(expect(Particles, particles))))
        emittances = self._emittances(nemitt_x, nemitt_y, nemitt_zeta)
        _abi.sxl_particles_normalize(
            particles._handle, self._handle, emittances, len(particles), real_pointer(values)
        )
        return values

    def denormalize(
        self,
        particles: Particles,
        normalized: ArrayLike,
        *,
        nemitt_x: float,
        nemitt_y: float,
        nemitt_zeta: float | None = None,
    ) -> None:
        """Set the live particles' coordinates, as the reverse of `normalize`."""
        values = np.ascontiguousarray(as_reals("normalized", normalized))
        if values.shape != (len(_COORDINATES), len(expect(Particles, particles))):
            raise ArgumentError(
                f"normalized has the shape {values.shape}, "
                f"but must be ({len(_COORDINATES)}, {len(particles)})"
            )
        emittances = self._emittances(nemitt_x, nemitt_y, nemitt_zeta)
        _abi.sxl_particles_denormalize(
            particles._handle, self._handle, emittances, len(particles), real_pointer(values)
        )

    def save_tfs(self, path: str | os.PathLike[str]) -> None:
        """Write all but the matrices in MAD-X's TFS format, gzipped if `path` ends in ".gz"."""
        _abi.sxl_table_save_tfs(self._handle, os.fsencode(path), "TWISS")

    def plot(self, *, title: str = "") -> "Figure":
        """Draw beta, dispersion and the orbit. It needs Matplotlib, from the extra `plot`."""
        from .._plots._optics import draw  # noqa: PLC0415 (it loads Matplotlib)

        return draw(self, title)

    def __repr__(self) -> str:
        return f"<sixlane.Twiss: {len(self.s)} rows, qx={self.qx:.6f}, qy={self.qy:.6f}>"


def make_optics(line: Handle, method: Method | None, **options: float | None) -> Handle:
    """Return the C object that computes a line's optics. What is None keeps its default."""
    if method not in ("4d", "6d", None):
        raise ArgumentError(f"method is {method!r}, but must be '4d' or '6d'")
    optics = Handle(_abi.sxl_optics_create(line), _abi.sxl_optics_release)
    options["synchrotron_motion"] = None if method is None else method == "6d"
    for name, value in options.items():
        if value is not None:
            _abi.sxl_optics_set_option(optics, name, checked_real(name, value))
    return optics


def compute_twiss(
    optics: Handle,
    method: Method | None,
    held: Mapping[str, float | None],
    guess: Mapping[str, float] | None,
) -> Twiss:
    """Implement `Elements.twiss`. `held` has the zeta and delta that 4-D optics keep, if given."""
    start = {name: value for name, value in held.items() if value is not None}
    if method == "6d" and start:
        raise ArgumentError(f"{next(iter(start))}0 is for the method 4d; in 6d the RF decides it")
    if start:
        _abi.sxl_optics_set_option(optics, "synchrotron_motion", 0)
    in_6d = _abi.sxl_optics_get_option(optics, "synchrotron_motion")
    searched = [name for name in _COORDINATES if in_6d or name not in held]
    for name in guess or {}:
        if name not in searched:
            raise ArgumentError(f"co_guess has {name!r}, but may have only {', '.join(searched)}")

    for name, value in {**start, **(guess or {})}.items():
        _abi.sxl_optics_set_option(optics, name, checked_real(name, value))
    return Twiss(_abi.sxl_optics_compute(optics))
