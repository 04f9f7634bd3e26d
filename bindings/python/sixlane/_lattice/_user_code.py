"""Keeps track of the users' functions and source code in a line, as it is copied or pickled."""

from typing import Any

from .._ffi._handle import Handle
from ._element import is_defined
from ._element_classes import element_named
from ._user_elements import HAS_CALLBACKS, OWN_SOURCE_CODE, Callback, KeptFunction, UserElement


def note_loaded(buffer: Handle) -> None:
    """Note that the source code in a buffer came from a file."""
    buffer.kept[OWN_SOURCE_CODE] = set()


def may_call_python(buffer: Handle) -> bool:
    """Return whether a buffer has ever had a callback."""
    return HAS_CALLBACKS in buffer.kept


def copy_user_code(original: Handle, copy: Handle) -> None:
    """Give a new copy of a buffer the functions, and the record of whose source code it has."""
    for key, kept in list(original.kept.items()):
        if key == OWN_SOURCE_CODE:
            copy.kept[key] = set(kept)
        elif isinstance(kept, KeptFunction):
            type_name, name = key
            # The name may since have gone to another type.
            if is_defined(copy, name) and (element := element_named(copy, name))._type == type_name:
                element.function = kept.function


def take_user_code(line: Any) -> dict[str, Any]:
    """Return each element's callback or user's own source code, which a checkpoint lacks."""
    own_code, code = line._handle.kept.get(OWN_SOURCE_CODE), {}
    places = line.describe()
    for name, kind in dict(zip(places.name.tolist(), places.type.tolist(), strict=True)).items():
        if kind not in ("Callback", "UserElement", "Replica"):
            continue
        element, seen = line[name], {None, ""}
        while element._type == "Replica" and element.parent_name not in seen:
            seen.add(element.parent_name)
            element = line[element.parent_name]
        if isinstance(element, Callback):
            code[str(element.name)] = element.function
        elif isinstance(element, UserElement):
            if element.function is not None:
                raise TypeError(f"element {name!r} has a C function, which cannot be pickled")
            if own_code is None or element.name in own_code:
                code[str(element.name)] = element.source
    return code


def give_user_code(line: Any, code: dict[str, Any]) -> None:
    """Put back what `take_user_code` returned."""
    for name, value in code.items():
        setattr(line[name], "source" if isinstance(value, str) else "function", value)
