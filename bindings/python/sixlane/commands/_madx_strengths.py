"""Writes what a match changed as statements of MAD-X."""

import contextlib
import re
from collections.abc import Iterator

import sixlane as sl

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.]{0,44}")
_ATTRIBUTE = re.compile(r".*(?:\.|->)(\w+(?:\[\d+\])?)", re.DOTALL)
_OCCURRENCE = re.compile(r":\d+\Z")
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


def _elements_of_madx(line: "sl.Elements") -> dict[str, list[str]]:
    """Return the names that each of MAD-X's elements has here, where its errors differ by place."""
    members: dict[str, list[str]] = {}
    for name in dict.fromkeys(line.select(".*").names):
        members.setdefault(_OCCURRENCE.sub("", name), []).append(name)
    return members


def _changes(
    before: "sl.Elements", line: "sl.Elements", variable: str, knob: str | None
) -> Iterator[tuple[str, "sl.Element", float, float]]:
    """Yield each attribute that a variable changed, with its magnet, its start and its slope."""
    parsed = _ATTRIBUTE.fullmatch(variable)
    attribute = parsed[1].lower() if parsed else ""
    if not any(attribute in strengths for strengths in _STRENGTHS.values()):
        raise _refusal(variable, "only knobs, and k1 to k3 of thick magnets, are the same there")
    knobs = set(line.vars)
    for name, members in _elements_of_madx(line).items():
        # The import makes such a knob if expressions read the attribute, in other units than ours.
        has_knob = f"{name}->{attribute}" in knobs
        keys = [f"{member}{'.' if has_knob else '->'}{attribute}" for member in members]
        keys = [key for key in keys if key in line.vars]
        if not any(_is_changed(before, line, key) for key in keys):
            continue
        changed = f"{name}.{attribute}"
        if has_knob:
            raise _refusal(changed, f"others follow it there, as they do {name}->{attribute} here")
        if attribute not in _STRENGTHS.get(type(line[members[0]]).__name__, ()):
            raise _refusal(changed, "MAD-X has no such attribute")
        values = {_value_and_slope(line, key, knob) for key in keys}
        if len(values) > 1:
            raise _refusal(changed, f"all places of {name} have one {attribute} there")
        yield f"{_checked(name)}, {attribute}", line[members[0]], *values.pop()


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
            target = "->".join(map(_checked, name.split("->", 1)))
            lines[assignment(target, *_value_and_slope(line, name, knob))] = None
    for variable in (name for name in names if not _is_knob(name, knobs)):
        for target, magnet, value, slope in _changes(before, line, variable, knob):
            # The import gave the strength the sign of bv, and a straight magnet its ktap.
            name = target.partition(",")[0]
            is_tapered = not isinstance(magnet, sl.Bend) and not magnet.delta_taper
            form = "beam->bv * ({})" + (f" / (1 + {name}->ktap)" if is_tapered else "")
            lines[assignment(target, value, slope, form)] = None
    return "\n".join(["! Matched by sixlane. Call this file after USE.", *lines, ""])
