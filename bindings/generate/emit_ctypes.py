"""Writes the Python package's constants and ctypes declarations."""

from .header import NOTICE, Function, Header, Type

_SCALARS = {
    "void": "None",
    "int32_t": "ctypes.c_int32",
    "int64_t": "ctypes.c_int64",
    "double": "ctypes.c_double",
}
_SCALAR_POINTERS = {"void": "ctypes.c_void_p", "char": "ctypes.c_char_p"}


def emit(header: Header) -> dict[str, str]:
    """Return the text of each file, by its path from the project's root."""
    return {
        "bindings/python/sixlane/_ffi/_constants.py": _constants(header),
        "bindings/python/sixlane/_ffi/_abi.py": _declarations(header),
    }


def _constants(header: Header) -> str:
    lines = [f'"""The constants of the C library.\n\n{NOTICE}\n"""', ""]
    lines += ["from typing import Final", ""]
    lines += [f"{name}: Final = {value}" for name, value in header.constants.items()]
    return "\n".join(lines) + "\n"


def _declarations(header: Header) -> str:
    lines = [f'"""The types and functions of the C library.\n\n{NOTICE}\n"""', ""]
    lines += ["import ctypes", "", "from ._function import STATUS, Function", "", ""]
    for handle in header.handles:
        lines += [f"class {handle}(ctypes.Structure):", '    """An opaque handle."""', "", ""]
    for callback in header.callbacks.values():
        types = [callback.result, *(parameter.type for parameter in callback.parameters)]
        lines += _call(callback.name, "ctypes.CFUNCTYPE", [_ctype(each) for each in types])
    for function in header.functions.values():
        lines += _call(function.name, "Function", _signature(function))
    return "\n".join(lines) + "\n"


def _signature(function: Function) -> list[str]:
    result = "STATUS" if function.returns_status else _ctype(function.result)
    parameters = [f'("{each.name}", {_ctype(each.type)})' for each in function.parameters]
    return [f'"{function.name}"', result, *parameters]


def _call(target: str, maker: str, arguments: list[str]) -> list[str]:
    return [f"{target} = {maker}(", *(f"    {argument}," for argument in arguments), ")"]


def _ctype(type_: Type) -> str:
    if type_.pointers == 0:
        return _SCALARS.get(type_.base, type_.base)
    if type_.pointers == 1 and type_.base in _SCALAR_POINTERS:
        return _SCALAR_POINTERS[type_.base]
    return f"ctypes.POINTER({_ctype(Type(type_.base, type_.pointers - 1))})"
