"""Writes the Julia package's constants and ccall wrappers."""

from .header import NOTICE, Function, Header, Parameter, Type

_SCALARS = {"void": "Cvoid", "int32_t": "Int32", "int64_t": "Int64", "double": "Float64"}
_KEYWORDS = frozenset({"begin", "end", "export", "function", "global", "let", "local", "module"})


def emit(header: Header) -> dict[str, str]:
    """Return the text of each file, by its path from the project's root."""
    blocks = [
        f"# {NOTICE}",
        "\n".join(f"abstract type {handle} end" for handle in header.handles),
        "\n".join(f"const {name} = Int32({value})" for name, value in header.constants.items()),
        *(_callback(header, callback) for callback in header.callbacks.values()),
        *(_function(header, function) for function in header.functions.values()),
    ]
    return {"bindings/julia/src/abi.jl": "\n\n".join(blocks) + "\n"}


def _callback(header: Header, callback: Function) -> str:
    types = "".join(f"        {_type(header, each.type)},\n" for each in callback.parameters)
    return (
        f"macro {callback.name}(f)\n"
        f"    return c_function(\n        f,\n        {_type(header, callback.result)},\n"
        f"{types}    )\nend"
    )


def _function(header: Header, function: Function) -> str:
    names = ", ".join(_name(each) for each in function.parameters)
    arguments = "".join(
        f"        {_name(each)}::{_type(header, each.type)},\n" for each in function.parameters
    )
    call = f"@ccall gc_safe = true library.{function.name}("
    call += f"\n{arguments}    )" if arguments else ")"
    call += f"::{_type(header, function.result)}"
    body = f"status = {call}\n    return check(status)" if function.returns_status else call
    return f"function {function.name}({names})\n    {body}\nend"


def _name(parameter: Parameter) -> str:
    return f"{parameter.name}_" if parameter.name in _KEYWORDS else parameter.name


def _type(header: Header, type_: Type) -> str:
    if type_.pointers == 0:
        return (
            "Ptr{Cvoid}" if type_.base in header.callbacks else _SCALARS.get(type_.base, type_.base)
        )
    if (type_.base, type_.pointers) == ("char", 1):
        return "Cstring"
    return f"Ptr{{{_type(header, Type(type_.base, type_.pointers - 1))}}}"
