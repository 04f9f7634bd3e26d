"""Users' OpenCL programs."""

import math
import os
from collections.abc import Mapping

import numpy as np

from .._base._errors import ArgumentError
from .._base._public import public
from .._devices._controller import Controller, as_controller
from .._devices._resource import Resource
from .._ffi import _abi
from .._ffi._table import Table
from ._kernel import Kernel

Defines = Mapping[str, str | float]


def _macro_body(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | np.integer | np.bool_):
        return str(int(value))
    if not isinstance(value, float | np.floating):
        raise TypeError(f"the define {name} must be a string or a number, not {value!r:.60}")
    if not math.isfinite(value):
        raise ArgumentError(f"the define {name} is {value}; write 'INFINITY' or 'NAN' as a string")
    return repr(float(value))


@public
class Program(Resource):
    """OpenCL C, built for one device. If it does not compile, the ArgumentError holds the log.

    Args:
        device: A Controller, or a string that selects an OpenCL device. Particles stay on the
            device between a job and a kernel only if the two share a Controller.
        source: The program's source code.
        defines: Macros by name. A value is a number or one line of text, and never an option.
        options: Options for the compiler, such as "-cl-mad-enable".
    """

    __slots__ = ("_from_source",)

    def __init__(
        self,
        device: str | Controller,
        source: str,
        *,
        defines: Defines | None = None,
        options: str = "",
    ) -> None:
        self._create(device, source, defines, options)
        _abi.sxl_program_build(self._handle)
        self._from_source = True

    @classmethod
    def load(
        cls,
        device: str | Controller,
        path: str | os.PathLike[str],
        source: str | None = None,
        *,
        defines: Defines | None = None,
        options: str = "",
    ) -> "Program":
        """Take a binary that `save` wrote. It holds code, so load only what you trust.

        Given `source`, a file that is missing, damaged, stale or for another device or driver is
        passed over, and the source code is built: then `from_source` is true, and `log` says why.
        """
        program = cls.__new__(cls)
        program._create(device, source, defines, options)
        program._from_source = bool(_abi.sxl_program_load(program._handle, os.fsencode(path)))
        return program

    def _create(
        self, device: str | Controller, source: str | None, defines: Defines | None, options: str
    ) -> None:
        controller = as_controller(device)
        pointer = _abi.sxl_program_create(controller._handle, source, options)
        self._own(controller, pointer, _abi.sxl_program_release)
        for name, value in (defines or {}).items():
            _abi.sxl_program_define(self._handle, name, _macro_body(name, value))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the binary, gzipped for a ".gz" path."""
        _abi.sxl_program_save(self._handle, os.fsencode(path))

    @property
    def from_source(self) -> bool:
        """Whether it was built from source code, and not taken from a saved binary."""
        return self._from_source

    @property
    def log(self) -> str:
        """What the compiler said."""
        handle = self._handle  # It owns the text.
        return str(_abi.sxl_program_get_log(handle))

    @property
    def kernel_names(self) -> list[str]:
        """The names of its kernels."""
        return [str(name) for name in Table(_abi.sxl_program_describe(self._handle)).name]

    def kernel(self, name: str) -> Kernel:
        """Return a new kernel, with no argument set."""
        return Kernel(self, name)

    def _summary(self) -> str:
        return ", ".join(self.kernel_names) or "no kernels"
