"""The class of each type of element, and its instances for the elements of a buffer."""

from .._ffi import _abi
from .._ffi._handle import Handle
from ._element import Element, described
from ._user_elements import Callback, UserElement
from ._wakes import BASES

# These two have code of their own. The others are made at their first use.
_classes: dict[str, type[Element]] = {"Callback": Callback, "UserElement": UserElement}


def element_class(type_name: str) -> type[Element]:
    """Return the class of a type."""
    if type_name not in _classes:
        # With no slots, a misspelt attribute is an error.
        # Two threads may get here, and must return the same class.
        base = BASES.get(type_name, Element)
        namespace = {"__slots__": (), "__doc__": None if base is Element else base.__doc__}
        _classes.setdefault(type_name, described(type(type_name, (base,), namespace)))
    return _classes[type_name]


def element_named(buffer: Handle, name: str) -> Element:
    """Return an element of a buffer, whether it has a place or not."""
    element = object.__new__(element_class(_abi.sxl_elements_get_type(buffer, name)))
    element._join(buffer, name)
    return element


def element_at(buffer: Handle, index: int) -> Element:
    """Return the element that stands at a place of a buffer."""
    return element_named(buffer, _abi.sxl_elements_identify(buffer, index)[0])
