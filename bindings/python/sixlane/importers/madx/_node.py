"""One place in a MAD-X sequence."""

from collections.abc import Iterator, Mapping
from typing import Any

from .._common._document import Refusals
from ._alignment import Misalignment
from ._deferred import can_be_set, value_of
from ._direction import reversed_values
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
# A type that has some of these does nothing while they are all 0.
_MAGNETIC = "angle k0 k0s k1 k1s k2 k2s k3 k3s knl ksl ks ksi h kick hkick vkick sinpeak knll"
_STRENGTHS = frozenset(f"{_MAGNETIC} volt ex ey ex_l ey_l current ilnorm".split())


class Node:
    """An element, with the errors that it has at this place.

    It notes which attributes are read, so that any other that is set can be refused.

    Args:
        place: One node of an expanded sequence.
        defaults: The attributes of its base type.
        refusals: Where to note what is not supported.
        deferred: Those of its attributes that follow knobs.
        is_reversed: Whether the beam has bv = -1. Attributes and errors are given as it sees them.

    Attributes:
        raw: What cpymad knows of the node.
        name: The element's name.
        type: Its base type.
        length: Its length when the sequence was used. A bend's is that of the arc.
        misalignment: The sum of its permanent misalignment and of its error.
    """

    def __init__(
        self,
        place: Place,
        defaults: Mapping[str, Any],
        refusals: Refusals,
        deferred: Mapping[str, Any],
        *,
        is_reversed: bool,
    ) -> None:
        self.raw = element = place.raw
        self.name: str = element.name
        self.type: str = element.base_type
        self.length: float = element.length
        self.misalignment = place.misalignment.with_errors(element.align_errors)
        self._values = {key: parameter.value for key, parameter in element.data.items()}
        self._values |= {**deferred, "chkick": element.chkick, "cvkick": element.cvkick}
        if is_reversed:
            self._values = reversed_values(self.type, self._values)
        self.is_reversed = is_reversed
        self._defaults = defaults
        self._refusals = refusals
        self._deferred = deferred.keys()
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

    def field_errors(self) -> tuple[list[float], list[float]]:
        """Return the normal and the skew errors, as integrated strengths."""
        self._unread.discard("field_errors")
        normal, skew = self.raw.field_errors or ((), ())
        sign = -1.0 if self.is_reversed and self.type != "rfmultipole" else 1.0
        return [sign * each for each in normal], [sign * each for each in skew]

    def is_off(self) -> bool:
        """Return whether its type has strengths, and all of them and its errors stay 0."""
        values = [self._values[name] for name in _STRENGTHS & self._values.keys()]
        if not values or self.type == "beambeam":  # Its angle is that of the crossing.
            return False
        values += [self.raw.chkick, self.raw.cvkick, *map(list, self.raw.field_errors or ())]
        return not can_be_set(values)

    def drop_expressions(self) -> None:
        """Give plain numbers from now on, for a reader whose choices no knob need respect."""
        self._values |= {key: value_of(self._values[key]) for key in self._deferred}

    def refuse_nothing(self) -> None:
        """Declare that nothing about it matters from now on."""
        self._refusals = Refusals()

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
