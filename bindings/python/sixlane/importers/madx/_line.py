"""Collects the elements that stand for the nodes, and the expressions of their attributes."""

from collections import Counter
from collections.abc import Collection

from .._common._document import Description
from ._deferred import Deferred, deferred_in, value_of

# These have other defaults than 0.
_KEPT_AT_ZERO = ("other_beam_beta0",)


def _split(full: Description) -> tuple[Description, dict[str, Deferred]]:
    """Return the values, without zeros and empty lists, and the entries that follow knobs."""
    values: Description = {}
    deferred: dict[str, Deferred] = {}
    for key, value in full.items():
        if isinstance(value, Deferred | list):
            entries = {key + index: entry for index, entry in deferred_in(value)}
            deferred |= entries
            if entries or value:
                values[key] = value_of(value)
        elif value != 0 or key in _KEPT_AT_ZERO:
            values[key] = value
    return values, deferred


def _texts(deferred: dict[str, Deferred]) -> dict[str, str]:
    return {attribute: number.text for attribute, number in deferred.items()}


class Line:
    """The elements found so far, and their places.

    Args:
        unshared: The classes that need an element for each of their places.

    Attributes:
        elements: Their descriptions, with the present values.
        deferred: For each element, what follows knobs, under names such as "k1" and "knl[2]".
        names: The element at each place.
    """

    def __init__(self, unshared: Collection[str]) -> None:
        self.elements: dict[str, Description] = {}
        self.deferred: dict[str, dict[str, Deferred]] = {}
        self.names: list[str] = []
        self._unshared = unshared
        # MAD-X's count repeats in copies of a sequence.
        self._occurrences: Counter[str] = Counter()

    def add(self, name: str, parts: dict[str, Description]) -> None:
        """Append the elements that stand for a node."""
        self._occurrences[name] += 1
        keys: dict[str, str] = {}
        for suffix, full in parts.items():
            key, (description, deferred) = name + suffix, _split(full)
            if description["__class__"] == "Drive":
                key, description["targets"] = keys[""] + suffix, keys[""]
                if key in self.elements:  # A second place would make it act twice.
                    continue
            # One element may have other errors at each of its places.
            elif key in self.elements and (
                self.elements[key] != description
                or _texts(self.deferred[key]) != _texts(deferred)
                or description["__class__"] in self._unshared
            ):
                key = f"{name}:{self._occurrences[name]}{suffix}"
            keys[suffix], self.elements[key], self.deferred[key] = key, description, deferred
            self.names.append(key)

    def expressions(self) -> dict[str, str]:
        """Return the expression of each attribute that has one, under Xsuite's name for it."""
        return {
            f"element_refs[{name!r}].{attribute}": text
            for name, deferred in self.deferred.items()
            for attribute, text in _texts(deferred).items()
        }
