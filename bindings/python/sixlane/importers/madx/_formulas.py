"""Reads one of MAD-X's expressions, in the form in which MAD-X keeps it."""

import re
from collections.abc import Callable

from ._deferred import FUNCTIONS, Deferred, Number, call, is_below, quotient, value_of

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_NAME = r"[a-z_](?:[\w.$%]|->)*"
_TOKEN = re.compile(f"(?P<number>{_NUMBER})|(?P<name>{_NAME})|(?P<other>.)")


def _tokens(text: str) -> list[tuple[str | None, str]]:
    return [(each.lastgroup, each[0]) for each in _TOKEN.finditer("".join(text.lower().split()))]


def names_in(text: str) -> list[str]:
    """Return the variables, functions and attributes (`mq->l`) that an expression names."""
    return [token for kind, token in _tokens(text) if kind == "name"]


def truncated(number: Number) -> Number:
    """Return the whole part of a number."""
    floor = call("floor", number)
    return floor + is_below(number, 0.0) * (call("ceil", number) - floor)


class _Reader:
    def __init__(self, text: str, look_up: Callable[[str], Number]) -> None:
        self._rest, self._look_up = [(None, ""), *reversed(_tokens(text))], look_up

    def _take(self, *symbols: str) -> str | None:
        return self._rest.pop()[1] if self._rest[-1][1] in symbols else None

    def sum_until(self, end: str) -> Number:
        total = -self._product() if self._take("+", "-") == "-" else self._product()
        while symbol := self._take("+", "-"):
            total = total + self._product() if symbol == "+" else total - self._product()
        if self._take(end) is None:
            raise ValueError(self._rest[-1][1])
        return total

    def _product(self) -> Number:
        product = self._power()
        while symbol := self._take("*", "/"):
            factor = self._power()
            if symbol == "*":
                product *= factor
            else:
                # MAD-X takes x / 0 for 0. Where a knob makes a new 0, an error serves users better.
                product = product / factor if value_of(factor) else quotient(product, factor)
        return product

    def _power(self) -> Number:
        base = self._atom()
        while self._take("^"):  # Unlike Python's, MAD-X's powers group from the left.
            base **= self._atom()
        return base

    def _atom(self) -> Number:
        if self._take("("):
            return self.sum_until(")")
        kind, token = self._rest.pop()
        if kind == "number":
            return float(token)
        if kind != "name":
            raise ValueError(token)
        if not self._take("("):
            return self._look_up(token)
        argument = self.sum_until(")")
        if token == "frac":  # Xsuite's is never negative.
            return argument - truncated(argument)
        if token == "exist" and not isinstance(argument, Deferred):  # MAD-X has put in 0 or 1.
            return argument
        if token not in FUNCTIONS:
            raise ValueError(token)
        return call(token, argument)


def evaluate(text: str, look_up: Callable[[str], Number]) -> Number | None:
    """Return an expression's value, or None if it has none, is random or reads a table."""
    try:
        number = _Reader(text, look_up).sum_until("")
    except (ValueError, ArithmeticError, TypeError, RecursionError):
        return None
    return None if isinstance(value_of(number), complex) else number
