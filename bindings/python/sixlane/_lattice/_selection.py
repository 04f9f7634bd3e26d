"""Elements that are read and set together."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from .._base._errors import ArgumentError, NotFoundError
from .._base._public import public
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._handle import Handle
from .._ffi._table import Table
from ._attribute_array import AttributeArray
from ._element import Element
from ._element_classes import element_named
from ._knobs import Knobs

Style = Literal["thick", "teapot", "teapot_all"]

_MOST_SHOWN = 5


class _Values(AttributeArray):
    """One number of each selected element, on which `+=` and its like also take an expression."""

    is_assigned = False

    def _apply(self, sign: str, operand: Any, operation: np.ufunc) -> Any:
        if not isinstance(operand, str) or self._access is None:
            return operation(self, operand, out=(self,))
        read, write, name = self._access
        write(f"{sign}= {operand}", range(len(self)))
        # Python assigns the result to the attribute once more, which must keep the expressions.
        result = _Values.attached(read, write, name)
        result.is_assigned = True
        return result

    def __iadd__(self, operand: Any) -> Any:  # type: ignore[misc]
        return self._apply("+", operand, np.add)

    def __isub__(self, operand: Any) -> Any:  # type: ignore[misc]
        return self._apply("-", operand, np.subtract)

    def __imul__(self, operand: Any) -> Any:  # type: ignore[misc]
        return self._apply("*", operand, np.multiply)

    def __itruediv__(self, operand: Any) -> Any:  # type: ignore[misc]
        return self._apply("/", operand, np.true_divide)


@public
class Selection:
    """What `Elements.select` returns: distinct elements, in the order of the line.

    An attribute, such as `k1`, reads as an array with a value for each element. It is set for all
    of them or for none, from one value or expression, or from one for each. `+= "trim"` adds an
    expression to what each has. An entry of an array is an item, as in `selection["knl[1]"]`.
    Iterating gives the elements.
    """

    __slots__ = ("_line", "_table")
    _line: Handle
    _table: Table

    def __init__(self, line: Handle, table: Table) -> None:
        """Selections come from `Elements.select`, not from users."""
        object.__setattr__(self, "_line", line)
        object.__setattr__(self, "_table", table)

    @property
    def names(self) -> list[str]:
        """The names of the elements."""
        names: list[str] = self._table.name.tolist()
        return names

    def slice(
        self, count: int | None = None, *, max_length: float | None = None, style: Style = "thick"
    ) -> None:
        """Slice these elements, as `Elements.slice` does. One that cannot be is an error."""
        slice_elements(self._line, self._table._handle, count, max_length, style)

    def _read(self, attribute: str) -> NDArray[np.float64]:
        values = np.empty(len(self))
        target = (self._line, self._table._handle, attribute)
        _abi.sxl_elements_get_selected(*target, values.size, real_pointer(values))
        return values

    def _write(
        self, attribute: str, values: NDArray[np.float64] | str, rows: Sequence[int]
    ) -> None:
        """Set only some rows, so that the others keep their expressions."""
        if len(set(rows)) == len(self):
            self[attribute] = values
            return
        if len(rows) > 1:  # A trial on a copy keeps a refusal from leaving some rows set.
            trial = Handle(_abi.sxl_elements_copy(self._line), _abi.sxl_elements_release)
            Selection(trial, self._table)[attribute] = values
        for row in rows:
            name, type_name = self._table.name.item(row), self._table.type.item(row)
            alone = Table(_abi.sxl_elements_select(self._line, name, type_name, None))
            Selection(self._line, alone)[attribute] = (
                values if isinstance(values, str) else values[row]
            )

    def _write_each(self, attribute: str, values: Sequence[float | str]) -> None:
        if len(values) != len(self):
            raise ArgumentError(f"{attribute} has {len(values)} values, but needs {len(self)}")
        # A trial on a copy keeps a refusal from leaving some elements set.
        trial = Handle(_abi.sxl_elements_copy(self._line), _abi.sxl_elements_release)
        for line in (trial, self._line):
            for name, value in zip(self.names, values, strict=True):
                Knobs._of(line).set(f"{name}->{attribute}", value)

    @overload
    def __getitem__(self, key: int) -> Element: ...
    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    def __getitem__(self, key: int | str) -> Element | NDArray[Any]:
        if not isinstance(key, str):
            return element_named(self._line, self._table.name.item(key))
        first = self[0]._attributes.get(key)
        if first is not None and first.kind in ("choice", "name", "text"):
            texts = np.array([_abi.sxl_elements_get_text(self._line, n, key) for n in self.names])
            texts.flags.writeable = False
            return texts
        return _Values.attached(lambda: self._read(key), functools.partial(self._write, key), key)

    def __setitem__(self, attribute: str, value: Any) -> None:
        target = (self._line, self._table._handle, attribute)
        if isinstance(value, str):
            _abi.sxl_elements_set_selected_text(*target, value)
            return
        if isinstance(value, _Values) and value.is_assigned:
            value.is_assigned = False
            if np.array_equal(value, self._read(attribute)):
                return
        if isinstance(value, np.ndarray) and value.dtype.kind == "U":
            value = value.ravel().tolist()
        if isinstance(value, list | tuple) and any(isinstance(each, str) for each in value):
            self._write_each(attribute, value)
            return
        values = as_reals(attribute, value)
        if values.shape not in ((), (len(self),)):
            raise ArgumentError(
                f"{attribute} has the shape {values.shape}, but needs one value or {len(self)}"
            )
        values = np.ascontiguousarray(values)
        _abi.sxl_elements_set_selected(*target, values.size, real_pointer(values))

    def __getattr__(self, attribute: str) -> NDArray[Any]:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        try:
            return self[attribute]
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    def __setattr__(self, attribute: str, value: Any) -> None:
        try:
            self[attribute] = value
        except NotFoundError as error:
            if isinstance(value, str):  # It may be a knob that is unknown.
                raise
            raise AttributeError(str(error)) from None

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError("a selection belongs to its line: copy that, and select again")

    def __len__(self) -> int:
        return len(self._table.place)

    def __iter__(self) -> Iterator[Element]:
        return (element_named(self._line, name) for name in self.names)

    def __repr__(self) -> str:
        names = self.names
        shown = ", ".join(names[:_MOST_SHOWN]) + ", ..." * (len(names) > _MOST_SHOWN)
        return f"<sixlane.Selection of {len(names)}: {shown}>"


def slice_elements(
    line: Handle, selection: Handle | None, count: int | None, max_length: float | None, style: str
) -> None:
    """Implement `slice`, of a line or of a selection."""
    if count is None and max_length is None:
        raise TypeError("slice() needs a count or a max_length")
    limit = math.inf if max_length is None else max_length
    _abi.sxl_elements_slice(line, selection, style, 1 if count is None else count, limit)
