"""Normal forms of one-turn maps, and driving terms along a ring."""

import re
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError, NotFoundError
from .._base._public import public
from .._ffi import _abi
from .._ffi._arrays import as_reals
from .._ffi._handle import Handle
from .._ffi._table import Table, _Column
from .._optics._request import optics_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEXTUPOLE_TERMS = ("f3000", "f2100", "f1020", "f1011", "f1002")

_TERM = re.compile(r"[fh][0-9]{4,6}")
_VALUE = re.compile(r"det_[xyz][xyzd]+|d+q[xy]|qs|(momentum_compaction|slip_factor)_[0-9]+")
_ORBIT_KEYWORDS = ("method", "delta0", "zeta0", "co_guess", "turn", "num_turns", "start", "end")
_WARNED_DISTANCE = 1e-3
_MOST_WARNED = 4
_TableT = TypeVar("_TableT", bound=Table)


def least_order(name: str) -> int | None:
    """Return the order of the map that a value or a driving term needs, if the name is one."""
    if _TERM.fullmatch(name):
        return sum(map(int, name[1:])) - 1
    if not _VALUE.fullmatch(name):
        return None
    if name.startswith("det_"):
        return 1 + sum(1 if letter == "d" else 2 for letter in name[5:])
    return int(name.rpartition("_")[2]) if "_" in name else 1 + name.count("d")


def _await_table(compute: Callable[[], "_TableT"]) -> "_TableT":
    """Compute in another thread, since Python sees Ctrl-C only outside a C call."""
    result: Future[_TableT] = Future()

    def run() -> None:
        try:
            result.set_result(compute())
        except Exception as error:  # noqa: BLE001 (the caller raises it)
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result.result()


class _ComplexTable(Table):
    """A table whose driving terms are complex arrays, without the last axis of two parts."""

    __slots__ = ()

    def _array(self, name: str, column: _Column) -> NDArray[Any]:
        array = super()._array(name, column)
        is_complex = _TERM.fullmatch(name) or name in ("f_series", "h_series")
        return array.view(np.complex128)[..., 0] if is_complex else array

    def _warn_of_resonances(self) -> None:
        near = [
            f"{name} (by {distance:.2g})"
            for name, distance in zip(self.resonance, self.resonance_distance, strict=True)
            if distance < _WARNED_DISTANCE
        ]
        if near:
            more = f", and {len(near) - _MOST_WARNED} more" if len(near) > _MOST_WARNED else ""
            warnings.warn(
                "the normal form has small denominators, so it holds only at small amplitudes: "
                f"the fractional tunes miss {', '.join(near[:_MOST_WARNED])}{more}",
                RuntimeWarning,
                stacklevel=4,
            )


@public
class NormalForm(_ComplexTable):
    """The normal form of a one-turn map. `TaylorMap.normal_form` makes one.

    It has the fractional tunes, values such as `det_xx`, `dqx` and `momentum_compaction_2`, and
    complex driving terms such as `f3000` and `h21000`. What the map does not fix is not there.
    """

    __slots__ = ("_knobs",)

    def __init__(self, pointer: object, knobs: Mapping[str, float]) -> None:
        """Take over a reference to a C table. Normal forms come from the library."""
        super().__init__(pointer)
        self._knobs = dict(knobs)

    def _further_arguments(self) -> tuple[object, ...]:
        return (self._knobs,)

    def __getitem__(self, name: str) -> Any:
        if name not in self and (_TERM.fullmatch(name) or _VALUE.fullmatch(name)):
            return self.coefficient(name)
        return super().__getitem__(name)

    @property
    def method(self) -> str:
        """The model: "4d" with delta as a parameter, or "6d" with three actions."""
        return "6d" if "qs" in self else "4d"

    @property
    def _actions(self) -> tuple[str, ...]:
        return "jx", "jy", "jz" if self.method == "6d" else "delta"

    def _term(self, name: str) -> NDArray[Any]:
        """Return the series in the knobs of a driving term, in a list that may be empty."""
        powers = [int(digit) for digit in name[1:]]
        if len(powers) != self.term_powers.shape[1] and not any(powers[4:]):
            powers = [*powers[:4], 0, 0][: self.term_powers.shape[1]]
        rows = [row == powers for row in self.term_powers.tolist()]
        return np.asarray(self[f"{name[0]}_series"][rows])

    def _series(self, name: str, powers: dict[str, int]) -> NDArray[Any]:
        """As `_term`, for any name. It takes the powers of the actions out of `powers`."""
        if _TERM.fullmatch(name):
            return self._term(name)
        if name in ("qx", "qy", "qs", "period", "path") and f"{name}_series" in self:
            wanted = [powers.pop(action, 0) for action in self._actions]
            return np.asarray(self[f"{name}_series"][(self.action_powers == wanted).all(axis=1)])
        return np.asarray(self.value_series[self.value_name == name])

    def coefficient(
        self, name: str, powers: Mapping[str, int] | None = None, /, **named: int
    ) -> float | complex:
        """Return a Taylor coefficient, as in `coefficient("qx", jx=1, delta=2)`.

        Args:
            name: A tune, "period" or "path", which are series in jx, jy, and delta or jz, and in
                the knobs. Or a value or a driving term, which is a series in the knobs.
            powers: Powers by name, for a knob such as "qf.k1".
            **named: More powers. The others are 0.
        """
        asked = {**(powers or {}), **named}
        rest = dict(asked)
        series = self._series(name, rest)
        unknown = [variable for variable in rest if variable not in self._knobs]
        if unknown and series.size:
            raise NotFoundError(
                f"{name} is no series in {unknown[0]!r} here; the tunes are series in "
                f"{', '.join((*self._actions, *self._knobs))}, and other values only in the knobs"
            )
        wanted = [rest.get(knob, 0) for knob in self._knobs]
        found = series[:, (self.knob_powers == wanted).all(axis=1)]
        if not found.size or np.isnan(found).any():
            term = f"the term {asked} of {name}" if asked else name
            raise NotFoundError(f"this normal form does not have {term}: {self._limits(name)}")
        value: float | complex = found.item()
        return value

    def _limits(self, name: str) -> str:
        needed = least_order(name) or 0
        if _TERM.fullmatch(name) and needed <= 1:
            return (
                "driving terms are of the third order and above, such as f3000 and h20001, "
                "since the linear optics and the coupling are part of the modes"
            )
        if needed > self.order:
            return f"it needs the order {needed}, but its map has the order {self.order}"
        limits = [f"its map has the order {self.order}"]
        if self._knobs:
            limits.append(f"and the knob order {self.knob_powers.sum(axis=1).max()}")
        if (np.isnan(self.qx_series).any(axis=1) & ~np.isnan(self.qx_series[:, 0])).any():
            limits.append(
                "and in a map that was loaded, composed or inverted, a knob that moves the orbit "
                "needs one more order for each of its powers"
            )
        if self.method == "6d":
            limits.append("and series in delta need the method '4d'")
        exact = self.resonance[self.resonance_distance < 1e-9]
        return ", ".join(limits) + (f"; and the tunes lie on {exact[0]}" if exact.size else "")

    def tunes(
        self, *, knobs: Mapping[str, ArrayLike] | None = None, **actions: ArrayLike
    ) -> tuple[NDArray[np.float64], ...]:
        """Return the fractional tune of each mode, from all the terms that the map fixes.

        It is an error to give a variable by which the map does not even fix the tunes' slope, or
        a knob whose effect on one of the terms in use is left out.

        Args:
            knobs: New values of some knobs.
            **actions: jx and jy in metres; and jz in 6-D, or in 4-D delta itself, which is
                `delta0` unless it is given.
        """
        for given, known in ((actions, self._actions), (knobs or {}, tuple(self._knobs))):
            for name in given:
                if name not in known:
                    raise ArgumentError(f"{name!r} is not one of {', '.join(known) or 'no knobs'}")
        origin = {name: self.delta0 if name == "delta" else 0.0 for name in self._actions}
        values = [
            as_reals(name, changed.get(name, at)) - at
            for changed, about in ((actions, origin), (knobs or {}, self._knobs))
            for name, at in about.items()
        ]
        modes = [name for name in ("qx", "qy", "qs") if name in self]
        for variable, offsets in zip((*self._actions, *self._knobs), values, strict=True):
            for name in modes if offsets.any() else ():
                self.coefficient(name, {variable: 1})
        variables = np.stack(np.broadcast_arrays(*values), axis=-1)[..., None, :]
        in_actions = (variables[..., :3] ** self.action_powers).prod(axis=-1)
        in_knobs = (variables[..., 3:] ** self.knob_powers).prod(axis=-1)
        for name in modes:
            self._check_knob_terms(name, in_actions, in_knobs)
        return tuple(
            ((in_actions @ np.nan_to_num(self[f"{name}_series"])) * in_knobs).sum(axis=-1)
            for name in modes
        )

    def _check_knob_terms(
        self, name: str, in_actions: NDArray[np.float64], in_knobs: NDArray[np.float64]
    ) -> None:
        """Raise if a tune has a term that is in use, but not how a knob in use changes it."""
        is_missing = np.isnan(self[f"{name}_series"])
        for row, column in np.argwhere(is_missing & ~is_missing[:, :1]):
            if (in_actions[..., row] * in_knobs[..., column]).any():
                powers = [*self.action_powers[row].tolist(), *self.knob_powers[column].tolist()]
                named = zip((*self._actions, *self._knobs), powers, strict=True)
                self.coefficient(name, {variable: power for variable, power in named if power})

    def __repr__(self) -> str:
        names = (name for name in ("qx", "qy", "qs", "det_xx", "det_xy", "det_yy") if name in self)
        values = ", ".join(f"{name}={self[name]:.9g}" for name in names)
        return f"<sixlane.NormalForm: {self.method}, order {self.order}, {values}>"


@public
class DrivingTerms(_ComplexTable):
    """Complex driving terms along a ring, by `name` and `s`, from `Elements.driving_terms`."""

    __slots__ = ()

    def _data_frame_columns(self) -> dict[str, Any]:
        rows = (name for name in self if not name.startswith("resonance") and np.ndim(self[name]))
        return {name: self[name] for name in rows}

    def plot(self, title: str = "") -> "Figure":
        """Draw the moduli against s, in a figure that `savefig` saves. It needs matplotlib."""
        from .._plots import _driving_terms  # noqa: PLC0415 (matplotlib is optional)

        return _driving_terms.draw(self, title)


def normal_form_of(taylor_map: Handle, knobs: Mapping[str, float]) -> NormalForm:
    """Return the result of `TaylorMap.normal_form`."""
    form = _await_table(
        lambda: NormalForm(_abi.sxl_taylor_map_compute_normal_form(taylor_map), knobs)
    )
    form._warn_of_resonances()
    return form


def driving_terms_of(line: Handle, names: str | Sequence[str], **orbit: Any) -> DrivingTerms:
    """Return the result of `Elements.driving_terms`."""
    for name in orbit:
        if name not in _ORBIT_KEYWORDS:
            raise TypeError(f"driving_terms() got an unexpected keyword argument {name!r}")
    listed = names if isinstance(names, str) else ",".join(names)
    optics = optics_of(line, reverse=False, **orbit)
    terms = _await_table(
        lambda: DrivingTerms(_abi.sxl_optics_compute_driving_terms(optics, listed))
    )
    if any(not name.startswith("h") for name in listed.replace(",", " ").split()):
        terms._warn_of_resonances()
    return terms
