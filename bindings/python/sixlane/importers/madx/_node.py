"""One place in a MAD-X sequence."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._common._document import Refusals
from ._alignment import Misalignment
from ._expansion import Place

# Attributes that neither TWISS nor TRACK uses, except on the types whose converters read them.
_BOOKKEEPING = "at from type comments slot_id assembly_id mech_sep v_pos magnet aper_tol"
_POWERING = "kmax kmin calib polarity chflag cvflag betrf pg shunt tfill"
_SLICING = "slice thick slice_straight lrad rbend_length"
_PTC = "model method nst exact frngmax n_bessel no_cavity_totalpath true_rbend"
_FRINGES = "fringe kill_ent_fringe kill_exi_fringe f1 f2"
_INERT = frozenset(f"{_BOOKKEEPING} {_POWERING} {_SLICING} {_PTC} {_FRINGES}".split())
# The node has its own copy of these, and MAD-X reads that, whatever the element says by now.
_COPIED = frozenset(("l", "chkick", "cvkick", *Misalignment._fields))


class Node:
    """An element, with the errors that it has at this place.

    It notes which attributes are read, so that any other that is set can be refused.

    Args:
        place: One node of an expanded sequence.
        defaults: The attributes of its base type.
        refusals: Where to note what is not supported.

    Attributes:
        raw: What cpymad knows of the node.
        name: The element's name.
        type: Its base type.
        length: Its length when the sequence was used. A bend's is that of the arc.
        misalignment: The sum of its permanent misalignment and of its error.
    """

    def __init__(self, place: Place, defaults: Mapping[str, Any], refusals: Refusals) -> None:
        self.raw = element = place.raw
        self.name: str = element.name
        self.type: str = element.base_type
        self.length: float = element.length
        self.misalignment = place.misalignment.with_errors(element.align_errors)
        self._values = {key: parameter.value for key, parameter in element.data.items()}
        self._defaults = defaults
        self._refusals = refusals
        self._unread = {*self._values, "field_errors", "phase_errors"} - _INERT - _COPIED

    def __getitem__(self, attribute: str) -> Any:
        self._unread.discard(attribute)
        return self._values[attribute]

    def get(self, attribute: str, default: Any = 0.0) -> Any:
        """Return an attribute, or `default` if the type lacks it."""
        return self[attribute] if attribute in self._values else default

    def ignore(self, *attributes: str) -> None:
        """Declare that attributes have no effect here."""
        self._unread -= set(attributes)

    def ignore_all(self) -> None:
        """Declare that no attribute has any effect here."""
        self._unread.clear()

    def field_errors(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the normal and the skew errors, as integrated strengths."""
        self._unread.discard("field_errors")
        normal, skew = self.raw.field_errors or ((), ())
        return np.array(normal, dtype=float), np.array(skew, dtype=float)

    def refuse(self, what: str) -> None:
        """Note something that is not supported."""
        self._refusals.add(what, self.name)

    def refuse_unread(self) -> None:
        """Refuse whatever is set, and was not read."""
        for attribute in sorted(self._unread_and_set()):
            self.refuse(f"{attribute} of {self.type}")

    def _unread_and_set(self) -> Iterator[str]:
        for attribute in self._unread:
            if attribute not in self._values:
                if any(map(any, getattr(self.raw, attribute) or ())):
                    yield attribute
                continue
            value = self._values[attribute]
            if value != self._defaults[attribute] and (not isinstance(value, list) or any(value)):
                yield attribute
