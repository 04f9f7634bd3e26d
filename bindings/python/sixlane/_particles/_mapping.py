"""All the fields of a particle set at once, for a limited time."""

import ctypes
from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import DTypeLike, NDArray

from .._base._errors import ArgumentError, NotFoundError
from .._ffi import _abi
from .._ffi._constants import SXL_READ, SXL_WRITE
from .._ffi._handle import Handle, borrow_array
from ._checked_array import CheckedArray


class _MappingState:
    """Whether a set is still mapped. The arrays refer to this, which avoids a reference cycle."""

    def __init__(self, *, writable: bool) -> None:
        self.writable = writable
        self.ended = False

    def check(self, writing: bool) -> None:
        if self.ended:
            raise ArgumentError("the particle set has been unmapped; copy what you need to keep")
        if writing and not self.writable:
            raise ArgumentError("the particle set is mapped only for reading")


class MappedFields(Mapping[str, NDArray[Any]]):
    """The stored fields of a mapped set, by name: `fields["x"]`."""

    __slots__ = ("_arrays", "_particles", "_state")

    def __init__(
        self, particles: Handle, dtypes: Mapping[str, DTypeLike], *, writable: bool
    ) -> None:
        """Map a set. Mappings come from `Particles.mapped`, not from users."""
        shape = (_abi.sxl_particles_count(particles),)
        addresses = (ctypes.c_void_p * len(dtypes))()
        access = SXL_WRITE if writable else SXL_READ
        _abi.sxl_particles_map(particles, access, len(addresses), addresses)
        self._particles = particles
        self._state = _MappingState(writable=writable)
        self._arrays = {
            field: CheckedArray.over(
                borrow_array(particles, address, shape, dtype, writable=writable), self._state.check
            )
            for (field, dtype), address in zip(dtypes.items(), addresses, strict=True)
        }

    def _unmap(self) -> None:
        self._state.ended = True
        for array in self._arrays.values():
            array.flags.writeable = False
        _abi.sxl_particles_unmap(self._particles)

    def __getitem__(self, field: str) -> NDArray[Any]:
        self._state.check(writing=False)
        if field not in self._arrays:
            raise NotFoundError(f"no stored field {field!r}; there are {', '.join(self)}")
        return self._arrays[field]

    def __setitem__(self, field: str, values: Any) -> None:
        self[field][...] = values

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)
