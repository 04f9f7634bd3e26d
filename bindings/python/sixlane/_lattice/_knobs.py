"""The knobs of a line."""

from collections.abc import Iterator, MutableMapping

from numpy.typing import ArrayLike

from .._base._errors import ArgumentError, NotFoundError
from .._base._public import public
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._function import checked_real
from .._ffi._handle import Handle
from .._ffi._idle_knobs import NEW_KNOBS
from .._ffi._table import Table

_KNOWN = "known knobs"


@public
class Knobs(MutableMapping[str, float]):
    """The knobs of a line, by name, as `Elements.vars` gives them.

    Assigning a number or an expression, such as "kqf0 + trim", changes all that follows from the
    knob, and makes the knob if it is new. A key may also name a number of an element, such as
    "qf.k1" or "mq.knl[1]"; those are not listed. One that is assigned to may be a family's, or a
    pattern, and a value such as "+= 1e-5" acts on what is there.

    If a new knob still drives nothing when the line is used, and its name is near another, a
    warning says so.
    """

    __slots__ = ("_handle",)
    _handle: Handle

    def __init__(self) -> None:
        raise TypeError("a line's knobs are its attribute `vars`")

    @classmethod
    def _of(cls, handle: Handle) -> "Knobs":
        knobs = cls.__new__(cls)
        knobs._handle = handle
        return knobs

    def __getitem__(self, name: str) -> float:
        value: float = _abi.sxl_elements_get_knob(self._handle, name)
        return value

    def __setitem__(self, name: str, value: float | str) -> None:
        text = value if isinstance(value, str) else repr(checked_real(name, value))
        if text in ("nan", "inf", "-inf"):
            raise ArgumentError(f"knob {name!r}: its value must be finite, not {text}")
        known = self._handle.kept.get(_KNOWN)
        if known is None:
            known = self._handle.kept[_KNOWN] = set(self)
        _abi.sxl_elements_define_knob(self._handle, name, text)
        if name not in known and not isinstance(value, str):
            self._handle.kept.setdefault(NEW_KNOBS, set()).add(name)
        known.add(name)

    def __delitem__(self, name: str) -> None:
        _abi.sxl_elements_remove_knob(self._handle, name)

    def __contains__(self, name: object) -> bool:
        try:
            return isinstance(name, str) and self[name] is not None
        except (NotFoundError, ArgumentError):
            return False

    def __iter__(self) -> Iterator[str]:
        names: list[str] = self.table().name.tolist()
        return iter(names)

    def __len__(self) -> int:
        return len(self.table().name)

    def set(self, name: str, value: float | str) -> None:
        """Assign as `vars[name] = value` does, but raise NotFoundError for an unknown name."""
        if isinstance(value, str):
            _abi.sxl_elements_set_expression(self._handle, name, value)
        else:
            _abi.sxl_elements_set_knob(self._handle, name, checked_real(name, value))

    def expression(self, name: str) -> str | None:
        """Return the expression of a knob or of an element's number, or None if it has none."""
        return (
            str(Table(_abi.sxl_elements_describe_knobs(self._handle, name)).expression[0]) or None
        )

    def table(self) -> Table:
        """List the knobs: `name`, `value`, `expression`, and the count of their `readers`."""
        return Table(_abi.sxl_elements_describe_knobs(self._handle, None))

    def drives(self, name: str) -> Table:
        """List all that follows from a knob, as `table` does, and each one's `derivative` by it."""
        return Table(_abi.sxl_elements_trace_knob(self._handle, name))

    def define_function(self, name: str, x: ArrayLike, y: ArrayLike) -> None:
        """Define a function for expressions: linear between the points, and constant beyond."""
        xs, ys = as_reals("x", x), as_reals("y", y)
        if xs.ndim != 1 or xs.shape != ys.shape or not xs.size:
            raise ArgumentError(f"function {name!r}: x and y must be lists of one length, not 0")
        xs, ys = xs.ravel(), ys.ravel()  # A column of a table is not contiguous.
        _abi.sxl_elements_define_function(
            self._handle, name, xs.size, real_pointer(xs), real_pointer(ys)
        )

    def __repr__(self) -> str:
        return f"<sixlane.Knobs: {len(self)} knobs>"
