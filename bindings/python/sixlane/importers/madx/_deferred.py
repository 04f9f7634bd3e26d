"""A number that carries the expression which gives it, through the importer's arithmetic.

An expression is text in Xsuite's syntax. Code that looks at the value, as `if`, `float` and NumPy
do, makes a choice that no expression records. The number then notes what must stay as it is, and
the library refuses a knob's change that would alter it. To choose for every value, use the
functions of this module.
"""

import math
import operator
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray


class _Binding(IntEnum):
    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    ATOM = 5


class Source(NamedTuple):
    """Where a number comes from.

    Attributes:
        subject: Words for it, such as "k1 of mq".
        fixed: The expressions that must keep their values, each with its subject.
    """

    subject: str
    fixed: dict[str, str]


class Deferred:
    """A value, and its expression."""

    __slots__ = ("binding", "source", "text", "value")
    __array_ufunc__ = None  # NumPy's numbers then leave their arithmetic to ours.
    __hash__ = None  # type: ignore[assignment]

    def __init__(
        self, value: float, text: str, source: Source, binding: _Binding = _Binding.ATOM
    ) -> None:
        self.value, self.text, self.source, self.binding = value, text, source, binding

    def standing_for(self, value: float, source: Source) -> "Deferred":
        """Return the same expression, with the value that MAD-X itself found."""
        return Deferred(value, self.text, source, self.binding)

    def __float__(self) -> float:
        self.source.fixed.setdefault(self.text, self.source.subject)
        return float(self.value)

    def __int__(self) -> int:
        return int(float(self))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(float(self), dtype=dtype)

    def __bool__(self) -> bool:
        return bool(float(is_nonzero(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deferred | float | int) and not self - other

    def __lt__(self, other: "Number") -> bool:
        return bool(float(is_below(self, other)))

    def __gt__(self, other: "Number") -> bool:
        return bool(float(is_below(other, self)))

    def __le__(self, other: "Number") -> bool:
        return not self > other

    def __ge__(self, other: "Number") -> bool:
        return not self < other

    def __neg__(self) -> "Deferred":
        return Deferred(
            -self.value, f"-{_operand(self, _Binding.ATOM)}", self.source, _Binding.SIGN
        )

    def __abs__(self) -> "Number":
        return call("abs", self)

    def __add__(self, other: "Number") -> "Number":
        return _combine(self, "+", other)

    def __radd__(self, other: "Number") -> "Number":
        return _combine(other, "+", self)

    def __sub__(self, other: "Number") -> "Number":
        return _combine(self, "-", other)

    def __rsub__(self, other: "Number") -> "Number":
        return _combine(other, "-", self)

    def __mul__(self, other: "Number") -> "Number":
        return _combine(self, "*", other)

    def __rmul__(self, other: "Number") -> "Number":
        return _combine(other, "*", self)

    def __truediv__(self, other: "Number") -> "Number":
        return _combine(self, "/", other)

    def __rtruediv__(self, other: "Number") -> "Number":
        return _combine(other, "/", self)

    def __pow__(self, other: "Number") -> "Number":
        return _combine(self, "**", other)

    def __rpow__(self, other: "Number") -> "Number":
        return _combine(other, "**", self)


Number: TypeAlias = float | Deferred

# The operation, how it binds, and how its left and right operands must.
_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], _Binding, _Binding, _Binding]] = {
    "+": (operator.add, _Binding.SUM, _Binding.SUM, _Binding.PRODUCT),
    "-": (operator.sub, _Binding.SUM, _Binding.SUM, _Binding.PRODUCT),
    "*": (operator.mul, _Binding.PRODUCT, _Binding.PRODUCT, _Binding.POWER),
    "/": (operator.truediv, _Binding.PRODUCT, _Binding.PRODUCT, _Binding.POWER),
    "**": (operator.pow, _Binding.POWER, _Binding.ATOM, _Binding.ATOM),
}

# These have the same names and meanings in MAD-X and in Xsuite.
_OF_MATH = "sqrt log log10 exp sin cos tan asin acos atan sinh cosh tanh erf erfc floor ceil"
FUNCTIONS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in _OF_MATH.split()},
    "abs": abs,
    "round": round,
    "sinc": lambda x: math.sin(x) / x if x else 1.0,
}


def value_of(number: Any) -> Any:
    """Return the present value of a number, or those of a list, and note nothing."""
    if isinstance(number, list):
        return [value_of(each) for each in number]
    return number.value if isinstance(number, Deferred) else number


def deferred_in(value: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[str, Deferred]]:
    """Yield each entry of an attribute that follows a knob, with the text of its index."""
    if isinstance(value, Deferred):
        yield f"[{index[0] if len(index) == 1 else index}]" if index else "", value
    elif isinstance(value, list):
        for position, entry in enumerate(value):
            yield from deferred_in(entry, (*index, position))


def _operand(number: Number, least: _Binding) -> str:
    if isinstance(number, Deferred):
        return number.text if number.binding >= least else f"({number.text})"
    return repr(float(number)) if math.copysign(1, number) > 0 else f"({float(number)!r})"


def _is(number: Number, constant: float) -> bool:
    return not isinstance(number, Deferred) and number == constant


def _source(*numbers: Number) -> Source:
    return next(each.source for each in numbers if isinstance(each, Deferred))


def _combine(left: Any, symbol: str, right: Any) -> Number:
    """The value is that of plain numbers, and the expression is shortened where it can be."""
    operation, binding, left_least, right_least = _OPERATORS[symbol]
    if not all(isinstance(each, Deferred | float | int) for each in (left, right)):
        plain = (float(each) if isinstance(each, Deferred) else each for each in (left, right))
        return cast(Number, operation(*plain))
    value: float = operation(value_of(left), value_of(right))
    texts = _operand(left, left_least), _operand(right, right_least)
    is_product = symbol in ("*", "/")
    if (is_product and (_is(left, 0) or _is(right, 0))) or (symbol == "-" and len({*texts}) == 1):
        return value
    result = Deferred(value, f" {symbol} ".join(texts), _source(left, right), binding)
    shortest = result
    if _is(right, 0 if symbol in ("+", "-") else 1):
        shortest = left
    elif symbol in ("+", "*") and _is(left, symbol == "*"):
        shortest = right
    elif (symbol == "-" and _is(left, 0)) or (symbol == "*" and _is(left, -1)):
        shortest = -right
    return shortest.standing_for(value, result.source)


def call(function: str, number: Number) -> Number:
    """Apply one of FUNCTIONS."""
    value = float(FUNCTIONS[function](value_of(number)))
    if isinstance(number, Deferred):
        return Deferred(value, f"f.{function}({number.text})", number.source)
    return value


def _compare(left: Number, symbol: str, right: Number, *, holds: bool) -> Number:
    if not (isinstance(left, Deferred) or isinstance(right, Deferred)):
        return float(holds)
    text = f"({_operand(left, _Binding.SUM)} {symbol} {_operand(right, _Binding.SUM)})"
    return Deferred(float(holds), text, _source(left, right))


def is_below(left: Number, right: Number) -> Number:
    """Return 1 where left < right, and otherwise 0."""
    return _compare(left, "<", right, holds=value_of(left) < value_of(right))


def is_nonzero(number: Number) -> Number:
    """Return 0 where the number is 0, and otherwise 1."""
    return is_below(0.0, abs(number))


def is_zero(number: Number) -> Number:
    """Return 1 where the number is 0, and otherwise 0."""
    return _compare(abs(number), "<=", 0.0, holds=value_of(number) == 0)


def can_be_set(number: Any) -> bool:
    """Return whether a number, or any of a list, is other than 0 or follows a knob."""
    if isinstance(number, list):
        return any(map(can_be_set, number))
    return isinstance(number, Deferred) or bool(number)


def first_set(first: Number, second: Number) -> Number:
    """Return `first or second`."""
    if isinstance(first, Deferred):
        return first + is_zero(first) * second
    return first or second


def quotient(dividend: Number, divisor: Number) -> Number:
    """Return the quotient, or 0 where the divisor is 0."""
    return is_nonzero(divisor) * dividend / first_set(divisor, 1.0)


def sign(number: Number) -> Number:
    """Return -1 for a negative number, and otherwise 1."""
    return 1.0 - 2.0 * is_below(number, 0.0)


def hypot(x: Number, y: Number) -> Number:
    """Return the length of a vector, with the value that `math.hypot` gives."""
    value, length = math.hypot(value_of(x), value_of(y)), call("sqrt", x * x + y * y)
    return length.standing_for(value, length.source) if isinstance(length, Deferred) else value
