"""Makes a knob of each magnet's strength, and of each that magnets copy from a definition."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..._base._errors import Error
from ..._lattice._elements import Elements
from .._common._document import Description
from ._definitions import Definition
from ._elements import describe
from ._settings import Parts, Settings

_STRENGTHS = {"QUAD": "K1", "KQUAD": "K1", "SEXT": "K2", "KSEXT": "K2", "OCTU": "K3", "KOCT": "K3"}
_KNOB_NAME = re.compile(r"[A-Za-z_][\w.$:]{0,250}", re.ASCII)
_ROUNDING = 1e-12

Magnet = tuple[Settings, Sequence[str]]
"""One of elegant's elements, and the names of its parts in the line."""

Factors = dict[tuple[str, str, int | None], float]
"""What multiplies a knob, by the element, the attribute and any index."""


def _entries(parts: Iterable[Description]) -> Iterator[tuple[tuple[int, str, int | None], object]]:
    for number, part in enumerate(parts):
        for attribute, value in part.items():
            for index, entry in (
                enumerate(value) if attribute in ("knl", "ksl") else [(None, value)]
            ):
                yield (number, attribute, index), entry


def _with_strength(settings: Settings, value: float) -> Parts | None:
    """Return the parts that an import with another strength would give, if it gave any."""
    changed = settings.with_values(**{_STRENGTHS[settings.kind]: value})
    try:
        parts = describe(changed)
    except (Error, ArithmeticError, ValueError):
        return None
    return None if changed.refusals() else parts


def _factors(magnet: Magnet, elements: Mapping[str, Description]) -> Factors | None:
    """Return them if each number of the magnet is either fixed or a multiple of its strength."""
    settings, names = magnet
    first, second = _with_strength(settings, 1.0), _with_strength(settings, -2.0)
    if first is None or second is None or not len(first) == len(second) <= len(names):
        return None
    own = (elements[name] for name in names[: len(first)])  # Any others are the beam pipe.
    now, unit, other = (dict(_entries(each)) for each in (own, first.values(), second.values()))
    if not now.keys() == unit.keys() == other.keys():
        return None
    factors, strength = Factors(), settings[_STRENGTHS[settings.kind]]
    for (number, attribute, index), factor in unit.items():
        pairs = (now[number, attribute, index], strength), (other[number, attribute, index], -2)
        if all(value == factor for value, _ in pairs):
            continue
        if not isinstance(factor, float) or not all(
            isinstance(value, float) and math.isclose(value, factor * times, rel_tol=_ROUNDING)
            for value, times in pairs
        ):
            return None
        factors[names[number], attribute, index] = factor
    return factors or None


def _follow(line: Elements, knob: str, factors: Factors) -> None:
    for (name, attribute, index), factor in factors.items():
        expression = knob if factor == 1 else f"{factor!r} * {knob}"
        if index is None:
            setattr(line[name], attribute, expression)
        else:
            getattr(line[name], attribute)[index] = expression


class StrengthKnobs:
    """The knobs of a line: Q.K1 for a magnet Q, and for a definition that A and B copy."""

    def __init__(self, magnets: Iterable[Magnet], elements: Mapping[str, Description]) -> None:
        variants: dict[Definition, list[Magnet]] = defaultdict(list)
        for magnet in magnets:
            if magnet[0].kind in _STRENGTHS:
                variants[magnet[0].definition].append(magnet)
        self._values: dict[str, float] = {}
        self._followers: list[tuple[str, Factors]] = []
        self._copies: dict[str, str] = {}
        broken: set[str] = set()
        for definition, members in variants.items():
            key = _STRENGTHS[definition.kind]
            origin = definition.origins.get(key, definition.name)
            # Where Q is in the line itself, Q.K1 is the strength of Q alone.
            is_family = origin not in elements and _KNOB_NAME.fullmatch(origin)
            own, family = f"{definition.name}.{key}", f"{origin}.{key}"
            # After any change of a knob, the line must be the one that a new import would give.
            factors = [_factors(member, elements) for member in members]
            if not all(factors):
                broken.add(family)
                continue
            if _KNOB_NAME.fullmatch(definition.name):
                self._values[own] = members[0][0][key]
                self._copies |= {own: family} if is_family else {}
            elif is_family:
                own = family
            else:
                continue
            self._values |= {family: members[0][0][key]} if is_family else {}
            self._followers += [(own, each) for each in filter(None, factors)]
        for family in broken:
            if family.rpartition(".")[0] not in elements:
                self._values.pop(family, None)

    def described(self) -> Description:
        """Return the knobs for a line's document. Capitals then never stand for an attribute."""
        data = {"var_values": self._values, "functions": {"_funcs": {}}}
        return {"_var_management_data": data, "_var_manager": [], "_var_match_case": True}

    def connect(self, line: Elements) -> None:
        """Let the magnets of a line so described follow its knobs."""
        for own, family in self._copies.items():
            if family in self._values:
                line.vars.set(own, family)
        for knob, factors in self._followers:
            if knob in self._values:
                _follow(line, knob, factors)
