"""Makes a knob of each strength that magnets copy from another definition."""

import re
from collections.abc import Iterable, Mapping

from ..._lattice._elements import Elements
from .._common._document import Description
from ._definitions import Definition

_STRENGTHS = {"K1": "Quadrupole", "K2": "Sextupole", "K3": "Octupole"}
_KNOB_NAME = re.compile(r"[A-Za-z_][\w.$:]{0,250}", re.ASCII)


def add_family_knobs(
    line: Elements, definitions: Iterable[Definition], elements: Mapping[str, Description]
) -> None:
    """Let the k1 of A and B follow the knob Q.K1, where the file has "A: Q" and "B: Q"."""
    families: dict[tuple[str, str], list[Definition]] = {}
    for definition in definitions:
        for key in _STRENGTHS:
            if key in definition.origins:
                families.setdefault((definition.origins[key], key), []).append(definition)
    for (origin, key), members in families.items():
        value, attribute = members[0].values[key], key.lower()
        # A knob must reach the whole field of every member, and must not hide an element's number.
        is_plain = all(
            (element := elements.get(member.name, {})).get("__class__") == _STRENGTHS[key]
            and element.get(attribute, 0) == value
            and f"{member.name}:2" not in elements
            for member in members
        )
        if is_plain and origin not in elements and _KNOB_NAME.fullmatch(origin):
            line.vars[f"{origin}.{key}"] = value
            for member in members:
                setattr(line[member.name], attribute, f"{origin}.{key}")
