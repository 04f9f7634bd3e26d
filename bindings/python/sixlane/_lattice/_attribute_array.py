"""The value of an element's array attribute."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._ffi._arrays import as_reals, check_plain

_Array = TypeVar("_Array", bound="AttributeArray")
_Read = Callable[[], NDArray[np.float64]]
_Write = Callable[[NDArray[np.float64] | str, Sequence[int]], None]

_WITHOUT_GAPS = ("weights", "turns", "betx", "bety")


class AttributeArray(np.ndarray[Any, np.dtype[np.float64]]):
    """A copy of an array attribute, on which `a[i] = v` and `a *= v` also change the element.

    It is otherwise read-only, as are its slices, so that no write can be lost in silence. Setting
    an entry past its end extends the attribute, with zeros between. One entry may be given an
    expression.
    """

    _access: tuple[_Read, _Write, str] | None = None

    @classmethod
    def attached(cls: type[_Array], read: _Read, write: _Write, name: str) -> _Array:
        """Return the current value of the attribute that `read` and `write` reach."""
        array = read().view(cls)
        array.flags.writeable = False
        array._access = read, write, name
        return array

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._access is None:  # This is a read-only slice, or an independent copy.
            super().__setitem__(key, value)
            return
        read, write, name = self._access
        current = read()  # Entries not named by `key` may have changed since this copy was made.
        if current.ndim == 1 and (length := _length_for(key)) > len(current):
            first = key.start or 0 if isinstance(key, slice) else key
            if first > len(current) and name in _WITHOUT_GAPS:
                raise IndexError(f"the entries that {name} lacks are not zeros, so set it whole")
            current = _extended(current, length - 1)
        is_one = isinstance(key, int | np.integer)
        entries = [range(len(current))[key]] if is_one else _entries_at(key, current.size)
        if isinstance(value, str) and is_one:
            write(value, entries)
            current = read()
        else:
            current[key] = as_reals("the value", value)
            write(current, entries)
        if self.base is not None and current.shape == self.shape:
            self.base[...] = current

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        operation = getattr(ufunc, method)
        targets = options.pop("out", ())
        if len(targets) == 1 and isinstance(target := targets[0], AttributeArray):
            check_plain("an operand", inputs)
            # The attribute may have changed since this copy was made.
            now = np.array(target) if target._access is None else target._access[0]()
            operands = (now if each is target else _plain(each) for each in inputs)
            target[...] = operation(*operands, out=now, **options)
            # Python assigns the result to the attribute once more.
            is_whole = target._access is None or now.shape == target.shape
            return target if is_whole else self.attached(*target._access)  # type: ignore[misc]
        if targets:
            options["out"] = tuple(map(_plain, targets))
        return operation(*map(_plain, inputs), **options)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _entries_at(key: Any, length: int) -> Sequence[int]:
    if isinstance(key, slice) or key is Ellipsis:
        return range(length)[slice(None) if key is Ellipsis else key]
    entries: list[int] = np.ravel(np.arange(length)[key]).tolist()
    return entries


def _length_for(key: object) -> int:
    """Return the length that an index, or the stated end of a slice, asks for."""
    if isinstance(key, slice):
        is_forward = key.step is None or key.step > 0
        return int(key.stop) if is_forward and key.stop is not None else 0
    return int(key) + 1 if isinstance(key, int | np.integer) else 0


def _extended(values: NDArray[np.float64], index: int) -> NDArray[np.float64]:
    """Return the values with zeros up to an index. The system allocates zero pages lazily."""
    try:
        longer = np.zeros(index + 1)
    except (MemoryError, ValueError):
        raise IndexError(f"the index {index} is too large for an array") from None
    longer[: len(values)] = values
    return longer


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, AttributeArray) else value
