"""MAD-X's variables and deferred expressions, as the knobs of a line."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from .._common._document import Description
from ._deferred import Deferred, Number, Source, is_nonzero, value_of
from ._formulas import evaluate, names_in, truncated
from ._variables import read_variables

_KNOB = re.compile(r"vars\['([^']*)'\]")
_CONSTANT = 0  # cpymad's var_type.
_SWITCH = "sixlane_lenses_on"
_LONGEST = 8000  # An attribute may hold an expression several times, within the library's limit.


def expressions_of(parameter: Any) -> list[str]:
    """Return those of one of cpymad's Parameters, which may be an array."""
    texts = parameter.expr
    return [each for each in texts if each] if isinstance(texts, list) else [texts] * bool(texts)


def _knob(name: str) -> str:
    return f"vars[{name!r}]"


class Knobs:
    """The variables of a MAD-X instance, and the attributes that expressions read.

    Args:
        madx: The instance.
        nodes: What cpymad knows of the line's nodes.
        left_out: Variables that must not be read.

    Attributes:
        fixed: The expressions that no knob may change, each with what it stands for.
    """

    def __init__(self, madx: Any, nodes: Iterable[Any], left_out: Collection[str] = ()) -> None:
        self._madx, self._parameters = madx, read_variables(madx, left_out)
        self.fixed: dict[str, str] = {}
        self._fixed_texts: set[str] = set()
        self._source = Source("", self.fixed)
        self._evaluated: dict[str, Number | None] = {}
        self._attributes: dict[str, Number] = {}
        self._read_keys: dict[str, set[str]] = {}
        self._values: dict[str, Number] = {}
        parameters = (each for node in nodes for each in node.data.values() if each.expr)
        for text in {text: None for each in parameters for text in expressions_of(each)}:
            self._evaluate(text)
        for name, parameter in self._parameters.items():
            if math.isfinite(parameter.value):
                self._define(name, parameter)

    def _define(self, name: str, parameter: Any) -> None:
        self._values[name] = self._number(parameter.value, parameter.expr, name)
        if parameter.var_type == _CONSTANT:
            self.fixed[_knob(name)] = f"the constant {name}"

    def _look_up(self, name: str) -> Number:
        if "->" in name:
            return self._attribute(name)
        if name not in self._parameters:
            self._values[name] = 0.0
            return Deferred(0.0, _knob(name), self._source)
        parameter = self._parameters[name]
        if not math.isfinite(parameter.value):
            raise ValueError(name)
        if parameter.var_type == _CONSTANT:
            return float(parameter.value)
        return Deferred(float(parameter.value), _knob(name), self._source)

    def _attribute(self, name: str) -> Number:
        """Return `element->attribute`. One that is a strength has a knob of that name."""
        if name not in self._attributes:
            self._attributes[name] = value = float(self._madx._libmadx.eval(name))
            owner, _, key = name.partition("->")
            element = self._madx.elements.get(owner)
            parameter = element and element.cmdpar.get(key)
            if parameter and isinstance(parameter.value, float):
                if key == "l" and element.base_type.name == "rbend":
                    self.fix(element.cmdpar["angle"], f"the length of {owner}")
                number = self._number(value, parameter.expr, name)
                if key != "l":
                    self._values[name], number = number, Deferred(value, _knob(name), self._source)
                    self._read_keys.setdefault(owner, set()).add(key)
                self._attributes[name] = number
        return self._attributes[name]

    def _evaluate(self, text: str) -> Number | None:
        if text not in self._evaluated:
            self._evaluated[text] = evaluate(text, self._look_up)
        return self._evaluated[text]

    def _number(self, value: float, text: str | None, subject: str) -> Number:
        """Return MAD-X's value, with its expression if ours gives the same."""
        if not text:
            return value
        number = self._evaluate(text)
        if number is not None and isinstance(value, int):
            number = truncated(number)
        if number is None or not math.isclose(value_of(number), value, rel_tol=1e-9):
            self._fix_names(text, f"{subject} := {text}")
            return value
        if not isinstance(number, Deferred):
            return value
        if len(number.text) > _LONGEST and subject not in self._parameters:
            name = f"{len(self._values)}:{subject}"
            self._values[name], number = number, Deferred(value, _knob(name), self._source)
        return number.standing_for(value, Source(subject, self.fixed))

    def _fix_names(self, text: str, subject: str) -> None:
        if text in self._fixed_texts:
            return
        self._fixed_texts.add(text)
        for name in names_in(text):
            is_known = name in self._parameters and math.isfinite(self._parameters[name].value)
            if (is_known or "->" in name) and isinstance(knob := self._look_up(name), Deferred):
                self.fixed.setdefault(knob.text, subject)

    def fix(self, parameter: Any, subject: str) -> None:
        """Note that no knob may change one of cpymad's Parameters."""
        for text in expressions_of(parameter):
            self._fix_names(text, subject)

    def fix_while_on(self, strengths: Iterable[Number], subjects: Mapping[str, str]) -> None:
        """Note that no knob may change some expressions, except while all the strengths are 0."""
        flags = [is_nonzero(strength) for strength in strengths]
        switch: Number = 1.0
        if all(isinstance(flag, Deferred) for flag in flags):
            count = sum({getattr(flag, "text", ""): flag for flag in flags}.values(), 0.0)
            if isinstance(count, Deferred) and len(count.text) < _LONGEST:
                self._values[_SWITCH] = count
                switch = is_nonzero(Deferred(count.value, _knob(_SWITCH), self._source))
        for text, subject in subjects.items():
            for name in _KNOB.findall(text):
                value = value_of(self._values[name])
                change = switch * (Deferred(value, _knob(name), self._source) - value)
                self.fixed.setdefault(getattr(change, "text", ""), subject)

    def of_element(self, element: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of an element's attributes that may follow a knob."""
        read = self._read_keys.get(element, ())
        return {
            key: self._of_attribute(element, key, parameter)
            for key, parameter in parameters.items()
            if (parameter.expr and any(parameter.expr)) or key in read
        }

    def _of_attribute(self, element: str, key: str, parameter: Any) -> Any:
        value, texts = parameter.value, parameter.expr
        subject = f"{key} of {element}"
        if isinstance(value, list):
            return [self._number(*each, subject) for each in zip(value, texts, strict=True)]
        if (name := f"{element}->{key}") in self._values and value == value_of(self._values[name]):
            return Deferred(value, _knob(name), Source(subject, self.fixed))
        return self._number(value, texts, subject)

    def describe(self, targets: Mapping[str, str]) -> Description:
        """Return the settings that give a line these knobs, and its attributes' expressions."""
        values, targets = dict(self._values), dict(targets)
        # Where one of our attributes is MAD-X's, its readers follow it, and no knob stands between.
        aliases = {_knob(name): name for name in values if "->" in name}
        renamed = {}
        for target, text in list(targets.items()):
            name = aliases.get(text, "")
            if name in values and target.startswith(f"element_refs[{name.partition('->')[0]!r}]"):
                renamed[text], number = target, values.pop(name)
                del targets[target]
                targets |= {target: number.text} if isinstance(number, Deferred) else {}

        def spelled(text: str) -> str:
            return _KNOB.sub(lambda knob: renamed.get(knob[0], knob[0]), text) if renamed else text

        own = {
            _knob(name): each.text for name, each in values.items() if isinstance(each, Deferred)
        }
        return {
            "_var_management_data": {
                "var_values": {name: float(value_of(each)) for name, each in values.items()},
                "functions": {"_funcs": {}},
            },
            "_var_manager": [[target, spelled(text)] for target, text in (own | targets).items()],
            "_var_fixed": [[spelled(text), subject] for text, subject in self.fixed.items()],
            "_var_ignore_case": True,
        }
