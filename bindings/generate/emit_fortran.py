"""Writes the Fortran binding's constants and bind(C) interfaces."""

import textwrap

from .header import Function, Header, Parameter, Type

_NOTICE = "! Generated from include/sixlane.h by `python3 -m bindings.generate`; do not edit."
_WIDTH = 100
_NUMBERS = {
    "int32_t": "integer(c_int32_t)",
    "int64_t": "integer(c_int64_t)",
    "double": "real(c_double)",
}
_POINTER = "type(c_ptr)"

# C spells an array and a single result alike, and Fortran does not. A pointer to const numbers is
# an array, and so are the parameters of these names and depths.
_ARRAYS = {("shape", 1), ("sizes", 1), ("values", 1), ("addresses", 2), ("variables", 2)}
_ARRAYS |= {("images", 1)}

# Fortran 2008 cannot pass NULL for a string, so those that may be NULL are passed by address.
_NULLABLE_STRINGS = {
    "sxl_elements_describe_knobs": {"name"},
    "sxl_elements_append": {"name"},
    "sxl_elements_insert": {"name"},
    "sxl_elements_load": {"line"},
    "sxl_elements_parse": {"line"},
    "sxl_elements_select": {"name", "type", "family"},
    "sxl_job_save": {"note"},
    "sxl_particles_collect": {"field"},
    "sxl_particles_push": {"field"},
    "sxl_program_create": {"source", "options"},
    "sxl_study_run": {"checkpoint"},
}


def emit(header: Header) -> dict[str, str]:
    """Return the text of each file, by its path from the project's root."""
    return {
        "bindings/fortran/sixlane_constants.f90": _constants(header),
        "bindings/fortran/sixlane_c.f90": _interfaces(header),
    }


def _constants(header: Header) -> str:
    body = [f"integer, parameter :: {name} = {value}" for name, value in header.constants.items()]
    return _module("sixlane_constants", "The constants of the C library.", ["implicit none"], body)


def _interfaces(header: Header) -> str:
    body = ["abstract interface"]
    for callback in header.callbacks.values():
        body += _indent(_interface(header, callback))
    body[-1:] = ["end interface", "", "interface"]
    for function in header.functions.values():
        body += _indent(_interface(header, function))
    body[-1:] = ["end interface"]
    preamble = ["use, intrinsic :: iso_c_binding", "use sixlane_constants", "implicit none"]
    return _module("sixlane_c", "The functions of the C library, as they are.", preamble, body)


def _module(name: str, summary: str, preamble: list[str], body: list[str]) -> str:
    lines = [f"! {summary}", _NOTICE, f"module {name}", *_indent([*preamble, "", *body])]
    return "\n".join([*(part for line in lines for part in _fold(line)), f"end module {name}\n"])


def _indent(lines: list[str]) -> list[str]:
    return [line and f"  {line}" for line in lines]


def _fold(line: str) -> list[str]:
    margin = " " * (len(line) - len(line.lstrip()) + 4)
    parts = textwrap.wrap(line, _WIDTH - len(" &"), subsequent_indent=margin) or [""]
    return [f"{part} &" for part in parts[:-1]] + parts[-1:]


def _interface(header: Header, function: Function) -> list[str]:
    names = [_name(function, parameter) for parameter in function.parameters]
    body = ["import"]
    for name, parameter in zip(names, function.parameters, strict=True):
        body.append(_declaration(header, function, parameter).format(name))
    kind = "subroutine" if function.result == Type("void") else "function"
    if kind == "function":
        body.append(f"{_value(header, function.result)} :: {function.name}")
    prefix = "pure " if function.name.startswith("sxl_math_") else ""
    opening = f"{prefix}{kind} {function.name}({', '.join(names)}) bind(C)"
    return [opening, *_indent(body), f"end {kind}", ""]


def _name(function: Function, parameter: Parameter) -> str:
    # A type may override a binding only with a procedure whose arguments have the same names.
    own = parameter.type.pointers == 1 and function.name.startswith(f"{parameter.type.base}_")
    return "self" if own and parameter is function.parameters[0] else parameter.name


def _declaration(header: Header, function: Function, parameter: Parameter) -> str:
    type_ = parameter.type
    nullable = parameter.name in _NULLABLE_STRINGS.get(function.name, ())
    if type_ == Type("char", 1, const=True) and not nullable:
        return "character(kind=c_char), intent(in) :: {}(*)"
    if type_.pointers == 0 or (type_.pointers == 1 and type_.base not in _NUMBERS):
        return f"{_value(header, type_)}, value :: {{}}"
    target = _value(header, Type(type_.base, type_.pointers - 1))
    if type_.pointers == 1 and type_.const:
        return f"{target}, intent(in) :: {{}}(*)"
    # A call that fails leaves its results as they were, which intent(out) would not promise.
    extent = "(*)" if (parameter.name, type_.pointers) in _ARRAYS else ""
    return f"{target}, intent(inout) :: {{}}{extent}"


def _value(header: Header, type_: Type) -> str:
    if type_.pointers > 0:
        return _POINTER
    return "type(c_funptr)" if type_.base in header.callbacks else _NUMBERS[type_.base]
