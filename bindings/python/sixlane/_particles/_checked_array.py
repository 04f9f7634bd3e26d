"""Arrays over memory that may be used only in some ways, or only for a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Check = Callable[[bool], None]
"""Raises an error unless the array may be read, or, given True, written."""


class CheckedArray(np.ndarray[Any, np.dtype[Any]]):
    """An array that runs a check before each use. Its slices do too, but not its copies.

    Code that takes the bare memory, such as `np.asarray`, escapes the check, so the memory must
    stay valid for as long as the array lives.
    """

    _check: Check | None = None

    @classmethod
    def over(cls, array: NDArray[Any], check: Check) -> "CheckedArray":
        """Return a checked view of `array`."""
        checked = array.view(cls)
        checked._check = check
        return checked

    def __array_finalize__(self, parent: Any) -> None:
        if isinstance(parent, CheckedArray) and parent._check is not None:
            parent._check(False)
            if np.may_share_memory(np.asarray(self), np.asarray(parent)):
                self._check = parent._check

    def __getitem__(self, key: Any) -> Any:
        _plain(self)
        return super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        _plain(self, writing=True)[key] = _plain(value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        targets = options.get("out", ())
        if targets:
            options["out"] = tuple(_plain(target, writing=True) for target in targets)
        if method == "at":
            _plain(inputs[0], writing=True)
        result = getattr(ufunc, method)(*map(_plain, inputs), **options)
        return targets[0] if len(targets) == 1 else result

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        _plain(self)
        return super().__array_function__(function, types, arguments, options)

    def __reduce__(self) -> Any:
        return _plain(self).__reduce__()

    def __repr__(self) -> str:
        return repr(_plain(self))


def _plain(value: Any, *, writing: bool = False) -> Any:
    if not isinstance(value, CheckedArray):
        return value
    if value._check is not None:
        value._check(writing)
    return np.asarray(value)
