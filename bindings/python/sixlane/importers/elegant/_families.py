"""Makes a knob of each strength that magnets copy from another definition."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..._base._errors import Error
from ..._lattice._elements import Elements
from .._common._document import Description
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


def add_family_knobs(
    line: Elements, magnets: Iterable[Magnet], elements: Mapping[str, Description]
) -> None:
    """Let A and B follow the knob Q.K1, where the file has "A: Q" and "B: Q"."""
    families: dict[tuple[str, str], list[Magnet]] = defaultdict(list)
    for settings, names in magnets:
        if (key := _STRENGTHS.get(settings.kind, "")) in settings.definition.origins:
            families[settings.definition.origins[key], key].append((settings, names))
    for (origin, key), members in families.items():
        # Where Q is in the line itself, Q.K1 would be taken for the strength of Q alone.
        if origin in elements or not _KNOB_NAME.fullmatch(origin):
            continue
        # After any change of the knob, the line must be the one that a new import would give.
        followers = [_factors(member, elements) for member in members]
        if all(followers):
            line.vars[f"{origin}.{key}"] = members[0][0][key]
            for factors in filter(None, followers):
                _follow(line, f"{origin}.{key}", factors)
