"""Turns the keywords of `Elements.twiss` into the C object that computes the optics."""

import operator
from collections.abc import Mapping
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .._base._errors import ArgumentError, NotFoundError
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._function import checked_real
from .._ffi._handle import Handle
from .._ffi._idle_knobs import warn_of_idle_knobs
from ._initial_values import COORDINATES, INITIAL_VALUES, LATTICE_FUNCTIONS
from ._twiss import Method, Row, Twiss

Place = SupportsIndex | str
Init = Twiss | Mapping[str, Any] | Literal["periodic"]

_OPTIONS = (
    *("turn", "num_turns", "reverse", "only_orbit", "radiation_integrals"),
    *("nemitt_x", "nemitt_y", "gemitt_x", "gemitt_y", "sigma_delta"),
    *("population", "sigma_zeta", "coasting", "coulomb_log", "steady_state", "coupled_share"),
)


def _set(optics: Handle, options: Mapping[str, float | None]) -> None:
    for name, value in options.items():
        if value is not None:
            _abi.sxl_optics_set_option(optics, name, checked_real(name, value))


def _place_of(line: Handle, keyword: str, place: Place, search_from: int) -> int:
    """Find a name at or after `search_from`, or else before it."""
    count: int = _abi.sxl_elements_count(line)
    if isinstance(place, str):
        if place == "_end_point":
            return count
        try:
            found: int = _abi.sxl_elements_find(line, place, search_from)
        except NotFoundError:
            found = _abi.sxl_elements_find(line, place, 0)
        return found
    index = operator.index(place)
    if not -count <= index <= count:
        raise IndexError(f"{keyword} is {index}, which is outside a line of {count} elements")
    return index + count if index < 0 else index


def _set_places(optics: Handle, line: Handle, given: Mapping[str, Place | None]) -> dict[str, int]:
    places: dict[str, int] = {}
    for keyword, place in given.items():
        if place is not None:
            places[keyword] = _place_of(line, keyword, place, places.get("start", 0))
    _set(optics, places)
    return places


def _row_in(table: Twiss, given: Place | None, place: int | None) -> int:
    """Return the row of another table at the place where its values are to hold."""
    if isinstance(given, str):
        return table._index_of(given)
    if place is None:
        return 0
    if "place" not in table:
        last = len(table.s) - 1
        return last - 1 - place if "reverse" in table and place < last else place
    rows = (table.place == place).nonzero()[0]
    if not rows.size:
        raise ArgumentError(f"init has no row at index {place}")
    return int(rows[0])


def _start_from_row(optics: Handle, row: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that remain to be set as options."""
    if not isinstance(row, Row):
        # A whole row has other columns too, and anything else is a misspelling.
        unknown = [name for name in row if name not in INITIAL_VALUES and "s" not in row]
        if unknown:
            raise ArgumentError(
                f"init has {unknown[0]!r}, but may have only {', '.join(INITIAL_VALUES)}"
            )
        if "betx" not in row or "bety" not in row:
            raise ArgumentError("an open line needs both betx and bety, but init lacks one")
        return {name: row[name] for name in INITIAL_VALUES if name in row}
    _abi.sxl_optics_set_initial(optics, row.table._handle, row.index)
    stored = row.table.at(row.index)
    return {name: row[name] for name in INITIAL_VALUES if row.get(name, 0) != stored.get(name, 0)}


def _set_search(
    optics: Handle, held: Mapping[str, float | None], guess: Mapping[str, float]
) -> None:
    in_6d = _abi.sxl_optics_get_option(optics, "synchrotron_motion")
    searched = [name for name in COORDINATES if in_6d or name not in held]
    for name in guess:
        if name not in searched:
            raise ArgumentError(f"co_guess has {name!r}, but may have only {', '.join(searched)}")
    for name, value in guess.items():
        _abi.sxl_optics_set_option(optics, name, checked_real(name, value))


def _set_method(optics: Handle, method: Method | None, held: Mapping[str, float | None]) -> None:
    """`held` has the zeta and the delta that 4-D optics keep, if they are given."""
    if method not in ("4d", "6d", None):
        raise ArgumentError(f"method is {method!r}, but must be '4d' or '6d'")
    given = [name for name, value in held.items() if value is not None]
    if method == "6d" and given:
        raise ArgumentError(f"{given[0]}0 is for the method 4d; in 6d the RF decides it")
    _set(optics, {"synchrotron_motion": method == "6d" if method or given else None, **held})


def _set_positions(optics: Handle, at_s: ArrayLike) -> None:
    positions = np.ascontiguousarray(as_reals("at_s", at_s))
    if positions.ndim > 1 or not positions.size:
        raise ArgumentError(f"at_s has the shape {positions.shape}, but must list some positions")
    _abi.sxl_optics_set_positions(optics, positions.size, real_pointer(positions))


def optics_of(
    line: Handle,
    method: Method | None = None,
    *,
    delta0: float | None = None,
    zeta0: float | None = None,
    co_guess: Mapping[str, float] | None = None,
    start: Place | None = None,
    end: Place | None = None,
    init: Init | None = None,
    init_at: Place | None = None,
    at_s: ArrayLike | None = None,
    **values: float | None,
) -> Handle:
    """Return the C object for the keywords of `Elements.twiss`. What is None keeps its default."""
    for name in values:
        if name not in _OPTIONS and name not in INITIAL_VALUES:
            raise TypeError(f"twiss() got an unexpected keyword argument {name!r}")
    warn_of_idle_knobs(line)
    optics = Handle(_abi.sxl_optics_create(line), _abi.sxl_optics_release)
    held = {"zeta": zeta0, "delta": delta0}
    _set_method(optics, method, held)
    places = _set_places(optics, line, {"start": start, "end": end, "init_at": init_at})
    initial = [name for name in INITIAL_VALUES if values.get(name) is not None]
    if isinstance(init, Twiss):
        place = places.get("init_at", places.get("start"))
        row = _row_in(init, start if init_at is None else init_at, place)
        _abi.sxl_optics_set_initial(optics, init._handle, row)
    elif isinstance(init, Mapping):
        _set(optics, _start_from_row(optics, init))
    elif init not in (None, "periodic") or (init and initial):
        raise ArgumentError("init must be a table, a row, or 'periodic' with no initial values")
    elif initial and not set(initial) & set(LATTICE_FUNCTIONS):
        if not values.get("only_orbit"):
            raise ArgumentError(
                f"{initial[0]} is an initial value of an open line, which also needs betx and "
                "bety; a closed orbit takes co_guess, delta0 and zeta0"
            )
        _set(optics, {"betx": 1, "bety": 1})
    if co_guess and (initial or isinstance(init, Mapping)):
        raise ArgumentError("co_guess is for a closed orbit, but initial values are given")
    _set_search(optics, held, co_guess or {})
    _set(optics, values)
    if at_s is not None:
        _set_positions(optics, at_s)
    return optics
