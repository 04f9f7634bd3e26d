"""The arithmetic of elegant's RPN calculator. It has no loops, files or commands."""

import math
import operator
import re
from collections.abc import Callable

from ..._particles._reference import ELECTRON_MASS, SPEED_OF_LIGHT
from ._source import Place, shortened

DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?")
NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")

_UNARY: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    **{name: getattr(math, name) for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
    **{name: getattr(math, name) for name in ("sqrt", "exp", "floor", "ceil")},
    "dsin": lambda x: math.sin(math.radians(x)),
    "dcos": lambda x: math.cos(math.radians(x)),
    "dtan": lambda x: math.tan(math.radians(x)),
    "dasin": lambda x: math.degrees(math.asin(x)),
    "dacos": lambda x: math.degrees(math.acos(x)),
    "datan": lambda x: math.degrees(math.atan(x)),
    "rtod": math.degrees,
    "dtor": math.radians,
    "sqr": lambda x: x * x,
    "rec": lambda x: 1 / x,
    "chs": operator.neg,
    "abs": abs,
    "int": math.trunc,
    "ln": math.log,
    "log": math.log10,
}
_BINARY: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "pow": math.pow,
    "mod": math.fmod,
    "hypot": math.hypot,
    "atan2": lambda x, y: math.atan2(y, x),
    "max2": max,
    "min2": min,
}
_CONSTANTS = {
    "pi": math.pi,
    "c_mks": SPEED_OF_LIGHT,
    "e_mks": 1.602176634e-19,
    "me_mks": 9.1093837015e-31,
    "re_mks": 2.8179403262e-15,
    "mev": ELECTRON_MASS / 1e6,
}


class Calculator:
    """Keeps the variables that a lattice has stored so far."""

    def __init__(self) -> None:
        self._variables = dict(_CONSTANTS)

    def _apply(self, word: str, stack: list[float]) -> None:
        if NUMBER.fullmatch(word):
            stack.append(float(word))
        elif word in self._variables:
            stack.append(self._variables[word])
        elif word in _UNARY:
            stack.append(float(_UNARY[word](stack.pop())))
        elif word in _BINARY:
            last = stack.pop()
            stack.append(_BINARY[word](stack.pop(), last))
        elif word == "swap":
            stack[-1], stack[-2] = stack[-2], stack[-1]
        elif word == "=":
            stack.append(stack[-1])
        elif word == "pop":
            stack.pop()
        elif word == "cle":
            stack.clear()
        else:
            raise KeyError(word)
        if stack and not math.isfinite(stack[-1]):
            raise OverflowError

    def run(self, text: str, place: Place) -> list[float]:
        """Carry out a calculation, and return the numbers that it leaves."""
        stack: list[float] = []
        words = iter(text.split())
        for word in words:
            name = next(words, "") if word == "sto" else None
            if name is not None and not name[:1].isalpha():
                raise place.error(f"in {shortened(text)}, sto lacks a name")
            try:
                if name is None:
                    self._apply(word, stack)
                else:
                    self._variables[name] = stack[-1]
            except KeyError:
                cause = "is neither a stored variable nor an arithmetic function"
                if DECIMAL_COMMA.fullmatch(word):
                    cause = "has a decimal comma; write a point"
                elif any(sign in word for sign in "+-*/^()"):
                    cause += '; an expression is in RPN, with blanks, as in "2 0.5 *"'
            except IndexError:
                cause = 'lacks an operand; an expression is in RPN, as in "1 2 +"'
            except (ArithmeticError, ValueError):
                cause = "gives no finite number"
            else:
                continue
            raise place.error(f"in {shortened(text)}, {shortened(word)} {cause}")
        return stack

    def value(self, text: str, place: Place) -> float:
        """Return the value of an expression."""
        stack = self.run(text, place)
        if len(stack) != 1:
            raise place.error(f"{shortened(text)} leaves {len(stack)} numbers, but must leave one")
        return stack[0]
