"""Varies knobs and attributes until the optics meet targets."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError
from .._base._public import public
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._deferred_errors import DeferredErrors
from .._ffi._function import Function
from .._ffi._handle import Handle, Uncopyable
from .._ffi._option import Option
from .._ffi._table import Table
from .._optics._request import optics_of
from ._notation import Targets, Variables, target_texts, variable_texts

_TARGET_COLUMNS = ("target", "reached", "goal", "tolerance", "residual", "met")


class Line(Protocol):
    """A sixlane.Elements."""

    _handle: Handle


Lines = Line | Mapping[str, Line | tuple[Line, Mapping[str, Any]]]


@public
class MatchResult(Table):
    """What a match returns. It prints as a table of the targets and one of the variables."""

    __slots__ = ()

    @property
    def knobs(self) -> dict[str, float]:
        """The matched value of each variable."""
        return dict(zip(self.variable.tolist(), self.value.tolist(), strict=True))

    def _data_frame_columns(self) -> dict[str, Any]:
        return {name: self[name] for name in _TARGET_COLUMNS}

    def __repr__(self) -> str:
        return str(self.report[0]).rstrip()


@public
class Match(Uncopyable):
    """Variables and targets, in one line or several. Each call starts from the lines as they are.

    Args:
        lines: A line; or lines by name, each alone or paired with its own keywords of `twiss`. A
            variable is one number in all that have it. A target such as "b2:qx" is for one line,
            and any other for each.
        vary: Knobs and attributes, such as `["kqf", "qd.k1"]`, or with bounds, `{"kqf": (0, 1)}`.
        targets: Such as `{"qx": 62.28, "betx@a/b": (None, 200)}`, or `["qx=62.28,tol=1e-6"]`.
        best_fit: The option of that name.
        max_trials: Likewise.
        **optics: Keywords of `Elements.twiss`, for every line.
    """

    __slots__ = ("_handle",)
    _option_calls = (_abi.sxl_match_get_option, _abi.sxl_match_set_option)

    best_fit = Option(bool, "Accepts the least squares, where the targets cannot all be met.")
    max_trials = Option(int, "The most trial values of the variables.")

    def __init__(
        self,
        lines: Lines,
        vary: Variables,
        targets: Targets,
        *,
        best_fit: bool = False,
        max_trials: int | None = None,
        **optics: Any,
    ) -> None:
        self._handle = Handle(_abi.sxl_match_create(), _abi.sxl_match_release)
        self.best_fit = best_fit
        if max_trials is not None:
            self.max_trials = max_trials
        for name, given in (lines if isinstance(lines, Mapping) else {"": lines}).items():
            line, own = given if isinstance(given, tuple) else (given, {})
            if not (hasattr(line, "twiss") and hasattr(line, "_handle")):
                raise TypeError(f"expected a sixlane.Elements, or such by name, not {given!r:.60}")
            self._handle.kept[name] = line
            _abi.sxl_match_add_line(
                self._handle, optics_of(line._handle, **optics | dict(own)), name
            )
        for text in variable_texts(vary):
            _abi.sxl_match_add_variable(self._handle, text)
        for text in target_texts(targets):
            _abi.sxl_match_add_target(self._handle, text)

    def _search(self, function: Function, *arguments: object) -> MatchResult:
        # Python's signal handlers run only in the callback.
        with DeferredErrors() as errors:
            callback = _abi.sxl_progress_callback(lambda *_: errors.failed)
            return MatchResult(function(self._handle, *arguments, callback, None))

    def solve(self) -> MatchResult:
        """Change the lines so that they meet the targets.

        Otherwise it raises NoSolutionError. Then, and after Ctrl-C, the lines are as they were.
        """
        return self._search(_abi.sxl_match_solve)

    def make_knob(self, name: str, start: float = 0.0, end: float = 1.0) -> MatchResult:
        """As `solve`, but put the change into a new knob, in which the variables are linear.

        The knob is left at `start`, where the lines are as they were. At `end` they are matched.
        """
        return self._search(_abi.sxl_match_make_knob, name, start, end)

    @staticmethod
    def _counted(values: ArrayLike) -> tuple[int, object]:
        array = np.ascontiguousarray(as_reals("values", values))
        if array.ndim != 1 or array.size == 0:
            raise ArgumentError(f"values has the shape {array.shape}, not one for each variable")
        return array.size, real_pointer(array)

    def evaluate(self, values: ArrayLike | None = None, *, jacobian: bool = False) -> Table:
        """Tabulate the variables and the targets, now or at `values`, and change nothing.

        Its `start`, `minimum` and `maximum` are what another solver needs to begin.
        """
        counted = (0, None) if values is None else self._counted(values)
        return Table(_abi.sxl_match_evaluate(self._handle, *counted, jacobian))

    def residuals(self, values: ArrayLike | None = None) -> NDArray[np.float64]:
        """Return each miss times its weight, in tolerances, for these values of the variables."""
        return np.array(self.evaluate(values).residual)

    def jacobian(self, values: ArrayLike | None = None) -> NDArray[np.float64]:
        """Return the residuals' exact derivatives, with a column for each variable."""
        return np.array(self.evaluate(values, jacobian=True).jacobian)

    def apply(self, values: ArrayLike) -> None:
        """Give the variables these values. As with `solve`, they keep their expressions."""
        _abi.sxl_match_apply(self._handle, *self._counted(values))
