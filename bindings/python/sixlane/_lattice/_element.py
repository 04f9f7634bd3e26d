"""Elements, whose classes are made from the C library's table of types."""

import functools
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._base._errors import NotFoundError
from .._base._public import public
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._function import checked_real, checked_text
from .._ffi._handle import Handle
from .._ffi._table import Table
from ._attribute_array import AttributeArray

_EXACT_DRIFTS = ("exact", "drift-kick-drift-exact")
_HAS_LENGTH = "has length"  # In the `kept` of a free element's buffer, once that is set.
_NUMBER_KINDS = {"real": float, "integer": int, "flag": bool}

_Class = TypeVar("_Class", bound="type[Element]")


def element_types() -> Table:
    """List the types of element, with the columns `name` and `summary`."""
    return Table(_abi.sxl_types_list())


@functools.cache
def type_summaries() -> dict[str, str]:
    """Return the summary of each type, by its name."""
    return {row["name"]: row["summary"] for row in element_types().rows()}


@dataclass(frozen=True)
class _Attribute:
    """One attribute of a type, and the C calls that reach it."""

    name: str
    kind: str
    default: object
    doc: str
    is_alias: bool

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "_Attribute":
        kind, doc = row["kind"], row["summary"].rstrip(".")
        default: object
        if kind in _NUMBER_KINDS:
            default = _NUMBER_KINDS[kind](row["default"])
        elif kind == "array":
            default = ()
        else:
            default = row["choices"].partition(",")[0]
        if row["unit"]:
            doc += f" [{row['unit']}]"
        if row["choices"]:
            doc += f"; one of {row['choices'].replace(',', ', ')}"
        return cls(row["name"], kind, default, f"{doc}.", bool(row["alias_of"]))

    def get(self, element: "Element") -> Any:
        if self.kind == "array":
            read = functools.partial(self._get_array, element)
            return AttributeArray.attached(read, functools.partial(self._write, element), self.name)
        if self.kind in _NUMBER_KINDS:
            number = _abi.sxl_elements_get_number(*element._address, self.name)
            return _NUMBER_KINDS[self.kind](number)
        return _abi.sxl_elements_get_text(*element._address, self.name)

    def _get_array(self, element: "Element") -> NDArray[np.float64]:
        target = (*element._address, self.name)
        values = np.zeros(_abi.sxl_elements_get_array(*target, 0, None))
        _abi.sxl_elements_get_array(*target, values.size, real_pointer(values))
        return values

    def _write(self, element: "Element", values: Any, entries: Sequence[int]) -> None:
        """Set some entries to those of `values`, or to one expression. Others keep theirs."""
        if isinstance(values, str):
            for entry in entries:
                set_expression(element, f"{self.name}[{entry}]", values)
            return
        buffer, name = element._address
        others = {member for member in _following(element) if member.startswith(self.name + "[")}
        if not others or not others - {f"{self.name}[{entry}]" for entry in entries}:
            self.set(element, values)
            return
        for entry in entries:
            _abi.sxl_elements_set_knob(buffer, f"{name}->{self.name}[{entry}]", values[entry])

    def set(self, element: "Element", value: Any) -> None:
        target = (*element._address, self.name)
        if self.kind == "real" and isinstance(value, str):
            set_expression(element, self.name, value)
        elif self.kind == "array":
            # The C library keeps every array flat, in C order.
            values = as_reals(self.name, value).ravel()
            _abi.sxl_elements_set_array(*target, values.size, real_pointer(values))
        elif self.kind in _NUMBER_KINDS:
            _abi.sxl_elements_set_number(*target, checked_real(self.name, value))
            if element._free and self.name == "length":
                element._address[0].kept[_HAS_LENGTH] = True
        else:
            text = checked_text(self.name, value)
            buffer = element._address[0]
            if self.kind == "name" and element._free and not is_defined(buffer, value):
                # A placeholder has the name until the element joins a line, which must have it.
                _abi.sxl_elements_define(buffer, "Marker", value)
            _abi.sxl_elements_set_text(*target, text)


def set_expression(element: "Element", member: str, expression: str) -> None:
    """Let a number of an element, such as "k1" or "knl[1]", follow an expression."""
    if element._free:
        raise TypeError(
            f"{member} must be a real number, not {expression!r}; only an element of a line can "
            "follow an expression"
        )
    buffer, name = element._address
    _abi.sxl_elements_set_expression(buffer, f"{name}->{member}", expression)


def _following(element: "Element") -> list[str]:
    """Return an element's numbers that follow expressions, such as "k1" or "knl[1]"."""
    if element._free:
        return []
    buffer, name = element._address
    table = Table(_abi.sxl_elements_describe_knobs(buffer, f"{name}->"))
    return [each[len(name) :].lstrip(".->") for each in table.name.tolist()]


def is_defined(buffer: Handle, name: str) -> bool:
    """Return whether a buffer has an element of that name, with a place or without."""
    try:
        _abi.sxl_elements_get_type(buffer, name)
    except NotFoundError:
        return False
    return True


@public
class Element:
    """An element, free or in a line. Each type has a subclass, such as `sixlane.Drift`.

    The values live in the C library, which checks each as it is set. A free element stands alone
    in a buffer of its own until it joins a line.
    """

    __slots__ = ("_address", "_free", "_name")
    _type: ClassVar[str]
    _attributes: ClassVar[dict[str, _Attribute]]
    _extras: ClassVar[tuple[str, ...]] = ()  # Attributes that only Python has.

    def __init__(self, *, name: str | None = None, **attributes: Any) -> None:
        if type(self) is Element:
            raise TypeError("Element is abstract; sixlane.element_types() lists its subclasses")
        buffer = Handle(_abi.sxl_elements_create(), _abi.sxl_elements_release)
        key = self._type if name is None else name
        _abi.sxl_elements_define(buffer, self._type, key)
        self._address = buffer, key
        self._name = name
        self._free = True
        for attribute, value in sorted(attributes.items(), key=lambda item: self._rank(item[0])):
            if attribute not in self._attributes and attribute not in self._extras:
                known = ", ".join([*self._attributes, *self._extras]) or "none"
                raise TypeError(f"{self._type} has no attribute {attribute!r}; it has {known}")
            setattr(self, attribute, value)

    @classmethod
    def _rank(cls, name: str) -> int:
        """Order the setting of attributes, so that each follows those that say what it means."""
        if name in cls._attributes and cls._attributes[name].is_alias:
            return 2 if name == "angle" else 3
        return 0 if name == "PassMethod" else 1

    def _join(self, buffer: Handle, name: str) -> None:
        self._address = buffer, name
        self._name = name
        self._free = False

    @property
    def name(self) -> str | None:
        """The element's name. Only a free element may lack one."""
        return self._name

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes that differ from their defaults, as plain Python values.

        For a magnet that came from Xsuite, the defaults are Xsuite's. The model of a drift or a
        thick cavity is given unless it is "adaptive", as Xsuite's files give it.
        """
        values = self._changed()
        if "model" in self._attributes and self._attributes["model"].default in _EXACT_DRIFTS:
            if values.keys() & {"length", "parent_name"}:
                values["model"] = self.model
            if values.get("model") == "adaptive":
                del values["model"]
        if values.pop("discretisation", None) == "xsuite":
            for name in self._attributes.keys() & {"edge_entry_model", "edge_exit_model"}:
                values[name] = getattr(self, name)
                if values[name] == "linear":
                    del values[name]
        return {name: values[name] for name in self._attributes if name in values}

    def _changed(self) -> dict[str, Any]:
        changed = {}
        for name, attribute in self._attributes.items():
            if attribute.is_alias:
                continue
            value = attribute.get(self)
            if attribute.kind == "array":
                if value.size:
                    changed[name] = value.tolist()
            elif value != attribute.default:
                changed[name] = value
        if "k0" in changed and self._attributes["k0_from_h"].get(self):
            del changed["k0"]  # k0 follows the curvature, and setting it in a copy would end that.
        if "K" in changed and changed.get("PassMethod") != "SolenoidLinearPass":
            del changed["K"]  # It is another name for PolynomB[1].
        if self._type == "KickMap" and "length" not in changed and self._overrides_table():
            changed["length"] = 0.0
        return changed

    def _overrides_table(self) -> bool:
        """Return whether a KickMap's length of 0 was given, where its default is the table's."""
        buffer, table = self._address[0], self._attributes["table"].get(self)
        if self._free:
            return _HAS_LENGTH in buffer.kept
        is_table = table and _abi.sxl_elements_get_type(buffer, table) == "KickMapTable"
        return bool(is_table and _abi.sxl_elements_get_number(buffer, table, "length"))

    def _values(self) -> dict[str, Any]:
        """Return the attributes from which a copy is made."""
        return self._changed()

    def __reduce__(self) -> tuple[object, ...]:
        # Copies and pickles are free elements.
        return functools.partial(type(self), name=self.name, **self._values()), ()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Element):
            return NotImplemented
        return self._address == other._address

    def __repr__(self) -> str:
        named = {} if self.name is None else {"name": self.name}
        values = named | self.to_dict()
        return f"{self._type}({', '.join(f'{key}={value!r}' for key, value in values.items())})"

    if TYPE_CHECKING:  # Each subclass has properties that no type checker can see.

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def described(cls: _Class) -> _Class:
    """Make `cls` the class of the type of its name, with a documented property per attribute."""
    type_name = cls.__name__
    rows = Table(_abi.sxl_types_describe(type_name)).rows()
    attributes = {row["name"]: _Attribute.from_row(row) for row in rows}
    doc = [type_summaries()[type_name], ""]
    if cls.__doc__:
        doc += [inspect.cleandoc(cls.__doc__), ""]
    doc += ["Args:", "    name: The element's name in its line."]
    doc += [f"    {each.name}: {each.doc}" for each in attributes.values()]
    doc += [f"    {name}: {getattr(cls, name).__doc__}" for name in cls._extras]
    defaults = {"name": None} | {each.name: each.default for each in attributes.values()}
    defaults |= dict.fromkeys(cls._extras)
    keyword = inspect.Parameter.KEYWORD_ONLY
    namespace = {
        **{each.name: property(each.get, each.set, doc=each.doc) for each in attributes.values()},
        "__doc__": "\n".join(doc),
        "__module__": "sixlane",
        "__signature__": inspect.Signature(
            [inspect.Parameter(name, keyword, default=value) for name, value in defaults.items()]
        ),
        "_attributes": attributes,
        "_type": type_name,
    }
    for name, value in namespace.items():
        setattr(cls, name, value)
    return cls
