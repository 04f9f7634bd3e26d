"""Writes what a match changed as statements of MAD-X."""

import contextlib
import re
from collections.abc import Iterator

import sixlane as sl

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.]{0,44}")
_ATTRIBUTE = re.compile(r".*(?:\.|->)(\w+(?:\[\d+\])?)", re.DOTALL)
_STRENGTHS = {
    "Quadrupole": ("k1", "k1s"),
    "Sextupole": ("k2", "k2s"),
    "Octupole": ("k3", "k3s"),
    "Bend": ("k1", "k2"),
}


def _refusal(name: str, reason: str) -> Exception:
    return sl.ArgumentError(
        f"cannot write {name!r} for MAD-X, since {reason}; vary a knob, or write OUT.json"
    )


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise _refusal(name, "MAD-X allows no such name")
    return name


def _is_changed(before: "sl.Elements", line: "sl.Elements", name: str) -> bool:
    """Return whether a number has changed of itself, and not only with a knob that it follows."""
    expression = line.vars.expression(name)
    if name not in before.vars or before.vars.expression(name) != expression:
        return True
    return expression is None and before.vars[name] != line.vars[name]


def _is_knob(name: str, knobs: list[str]) -> bool:
    with contextlib.suppress(re.error):
        if any(re.fullmatch(name, knob, re.IGNORECASE) for knob in knobs):
            return True
    return name in knobs


def _changes(
    before: "sl.Elements", line: "sl.Elements", variable: str, knob: str | None
) -> Iterator[tuple[str, float, float]]:
    """Yield each element whose attribute a variable changed, with its start and its slope."""
    parsed = _ATTRIBUTE.fullmatch(variable)
    attribute = parsed[1].lower() if parsed else ""
    if not any(attribute in strengths for strengths in _STRENGTHS.values()):
        raise _refusal(variable, "only knobs, and k1 to k3 of thick magnets, are the same there")
    for name in dict.fromkeys(line.select(".*").names):
        key = f"{name}->{attribute}"
        if key not in line.vars or not _is_changed(before, line, key):
            continue
        if attribute not in _STRENGTHS.get(type(line[name]).__name__, ()):
            raise _refusal(key, "MAD-X has no such attribute")
        if line[name].rot_s_rad and isinstance(line[name], sl.Quadrupole):
            raise _refusal(key, "a rolled quadrupole may have its gradient in k1s there")
        yield f"{_checked(name)}, {attribute}", *_value_and_slope(line, key, knob)


def _value_and_slope(line: "sl.Elements", name: str, knob: str | None) -> tuple[float, float]:
    value = line.vars[name]
    if knob is None:
        return value, 0.0
    line.vars[knob] = 1.0
    slope = line.vars[name] - value
    line.vars[knob] = 0.0
    return value, slope


def statements(
    before: "sl.Elements", line: "sl.Elements", names: list[str], knob: str | None
) -> str:
    """Return the changed knobs, and attributes in `names`. They follow `knob`, if there is one.

    Raises:
        ArgumentError: If MAD-X cannot hold a name, or has no such attribute.
    """

    def assignment(target: str, value: float, slope: float, form: str = "{}") -> str:
        if knob is None:
            return f"{target} = {form.format(repr(value))};"
        return f"{target} := {form.format(f'{value!r} {slope:+} * {knob}')};"

    knobs = [name for name in line.vars if name != knob]
    lines = dict.fromkeys([] if knob is None else [f"{_checked(knob)} = 0;"])
    for name in knobs:
        if _is_changed(before, line, name):
            lines[assignment(_checked(name), *_value_and_slope(line, name, knob))] = None
    for variable in (name for name in names if not _is_knob(name, knobs)):
        for target, value, slope in _changes(before, line, variable, knob):
            # The import gave the strength the sign of bv, and a straight magnet its ktap.
            name = target.partition(",")[0]
            is_tapered = not isinstance(line[name], sl.Bend) and not line[name].delta_taper
            form = "beam->bv * ({})" + (f" / (1 + {name}->ktap)" if is_tapered else "")
            lines[assignment(target, value, slope, form)] = None
    return "\n".join(["! Matched by sixlane. Call this file after USE.", *lines, ""])
