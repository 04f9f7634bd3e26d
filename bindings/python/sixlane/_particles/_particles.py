"""Particle sets."""

import contextlib
import ctypes
import enum
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._data_frames import data_frame
from .._base._errors import ArgumentError, BusyError, NotFoundError
from .._base._public import public
from .._devices._foreign_array import copy_to_host, is_on_cuda
from .._ffi import _abi, _constants
from .._ffi._arrays import as_integers, as_numbers, as_reals, real_pointer
from .._ffi._constants import SXL_READ, SXL_WRITE
from .._ffi._handle import Handle, borrow_array, when_collected
from .._ffi._option import Option
from .._ffi._table import Table
from .._io import _files
from ._checked_array import CheckedArray
from ._formats import check_columns, format_of
from ._mapping import MappedFields
from ._reference import Reference, unpack
from ._wrapping import Wrappable

_VIEWS = {
    "real": (_abi.sxl_particles_view_reals, np.float64),
    "integer": (_abi.sxl_particles_view_integers, np.int64),
}

# The fields in which True and False can be meant as 1 and 0.
_SELECTORS = ("state", "weight", "variant")


@public
class State(enum.IntEnum):
    """Values of the field `state`. Any positive value is alive."""

    ALIVE = _constants.SXL_STATE_ALIVE
    APERTURE = _constants.SXL_STATE_APERTURE
    GLOBAL_LIMIT = _constants.SXL_STATE_GLOBAL_LIMIT
    LONGITUDINAL_LIMIT = _constants.SXL_STATE_LONGITUDINAL_LIMIT
    UNPHYSICAL = _constants.SXL_STATE_UNPHYSICAL
    OUTSIDE_MAP = _constants.SXL_STATE_OUTSIDE_MAP
    DECAYED = _constants.SXL_STATE_DECAYED
    STRIPPED = _constants.SXL_STATE_STRIPPED
    MASSLESS = _constants.SXL_STATE_MASSLESS
    BACKWARD = _constants.SXL_STATE_BACKWARD
    EMITTING = _constants.SXL_STATE_EMITTING
    ABSENT = _constants.SXL_STATE_ABSENT


def particle_fields() -> Table:
    """List the fields of a particle, with the columns `name`, `unit`, `summary` and `kind`."""
    return Table(_abi.sxl_fields_list())


@functools.cache
def _kinds() -> dict[str, str]:
    return {row["name"]: row["kind"] for row in particle_fields().rows()}


def _stored_fields() -> list[str]:
    return [field for field, kind in _kinds().items() if kind in _VIEWS]


def _kind(field: str) -> str:
    if not isinstance(field, str):
        raise TypeError(
            f"a set is indexed by the name of a field, not by {field!r:.60}; "
            "to pick particles, index the field, as in beam.x[alive]"
        )
    if field not in _kinds():
        raise NotFoundError(f"particles have no field {field!r}; they have {', '.join(_kinds())}")
    return _kinds()[field]


def stored_dtype(field: str) -> type[np.float64 | np.int64]:
    """Return the type of a field's values, or raise an error if it is not a stored field."""
    kind = _kind(field)
    if kind not in _VIEWS:
        stored = ", ".join(_stored_fields())
        raise ArgumentError(
            f"{field} is derived, and cannot be set or shared; the stored fields are {stored}"
        )
    return np.float64 if kind == "real" else np.int64


def _from_cuda(field: str, array: Any) -> Any:
    copy = copy_to_host(array)
    if copy is not None:
        return copy
    # The reference is arbitrary, since this set is only read.
    return Particles.wrap(Reference(1.0), **{field: array}).read(field)


def _convert(field: str, values: ArrayLike) -> NDArray[Any]:
    convert = as_reals if stored_dtype(field) is np.float64 else as_integers
    numbers = as_numbers(field, _from_cuda(field, values) if is_on_cuda(values) else values)
    if numbers.dtype.kind == "b" and field not in _SELECTORS:
        raise ArgumentError(f"{field} must hold numbers, not True or False")
    return convert(field, numbers)


def _refuse_writing(field: str, writing: bool) -> None:
    if writing:
        raise BusyError(
            f"this is a read-only copy of {field}, made while the field had a writable view on "
            "the device; write through that view, or let it go"
        )


class _View:
    """One view of a field, which ends when this object dies. It keeps the set alive until then."""

    def __init__(self, particles: Handle, field: str, access: int) -> None:
        begin, self.dtype = _VIEWS[_kind(field)]
        self.pointer = begin(particles, field, access)
        when_collected(self, _abi.sxl_particles_end_view, particles, field, access)


@public
class Particles:
    """A set of particles, whose fields are attributes: `beam.x`, or `beam["x"]`.

    A stored field is a writable NumPy view, in input order, which stays current for as long as it
    lives. A derived field is a read-only copy. `sixlane.particle_fields()` lists both kinds. Touch
    no view while the set is being tracked.

    Args:
        reference: The reference particle, usually that of the line.
        count: The number of particles. By default, it follows from the fields, or is 1.
        **fields: Values of stored fields. They are broadcast together, and then flattened. The
            other fields are those of a live particle on the reference orbit. They are copied, also
            from a GPU; `wrap` shares them instead.
    """

    __slots__ = ("__weakref__", "_handle", "_has_slots")
    _handle: Handle
    _has_slots: bool
    _option_calls = (_abi.sxl_particles_get_option, _abi.sxl_particles_set_option)

    explicit_copies = Option(bool, "Leaves it to `push` and `collect` to keep host views current.")

    def __init__(self, reference: Reference, count: int | None = None, **fields: ArrayLike) -> None:
        arrays = {field: _convert(field, values) for field, values in fields.items()}
        try:
            shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError:
            shapes = ", ".join(f"{field} {array.shape}" for field, array in arrays.items())
            raise ArgumentError(f"the fields' shapes do not broadcast together: {shapes}") from None
        size = math.prod(shape) if count is None else count
        pointer = _abi.sxl_particles_create(size, *unpack(reference))
        self._own(pointer)
        for field, array in arrays.items():
            self[field] = np.broadcast_to(array, shape).reshape(-1)

    def _own(self, pointer: object, *, has_slots: bool = False) -> None:
        self._handle = Handle(pointer, _abi.sxl_particles_release)
        self._has_slots = has_slots

    @classmethod
    def _adopt(cls, pointer: object, *, has_slots: bool = False) -> "Particles":
        particles = cls.__new__(cls)
        particles._own(pointer, has_slots=has_slots)
        return particles

    @classmethod
    def wrap(cls, reference: Reference, **fields: Any) -> "Particles":
        """Return a set whose fields are the given arrays themselves, which it keeps alive.

        Each is writable, contiguous, of float64 or int64 as its field is, and of the same length.
        NumPy's counts as a writable host view; `sixlane.aligned_array` makes ones that devices
        share. One on a CUDA device, such as CuPy's or PyTorch's, counts as a writable view there.
        """
        if not fields:
            raise TypeError("give at least one array to wrap, such as x=array")
        arrays = {
            name: Wrappable(name, array, stored_dtype(name)) for name, array in fields.items()
        }
        if len({array.size for array in arrays.values()}) > 1:
            lengths = ", ".join(f"{field} {array.size}" for field, array in arrays.items())
            raise ArgumentError(f"the arrays differ in length: {lengths}")
        particles = cls(reference, next(iter(arrays.values())).size)
        for array in arrays.values():
            array.wrap_in(particles._handle)
        return particles

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], reference: Reference, *, any_beam: bool = False
    ) -> "Particles":
        """Read any stored fields from a file, in the format that its suffix names.

        That is NumPy's for ".npy" and ".npz", openPMD-beamphysics for ".h5" and ".hdf5", and else
        comma-separated values or Xsuite's JSON, plain or gzipped. An openPMD file must hold a beam
        of the reference's species and of about its momentum, unless `any_beam` is set.
        """
        numbers = unpack(reference)
        if (form := format_of(path)) is None:
            return cls._adopt(_abi.sxl_particles_load(os.fsencode(path), *numbers))
        file = Path(os.fsdecode(path))
        with _files.reading(file, form.name):
            fields = form.read(file, reference, any_beam)
            check_columns(fields)
            return cls(reference, None, **fields)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the stored fields so that they read back exactly, in a format as for `load`."""
        if (form := format_of(path)) is None:
            _abi.sxl_particles_save(self._handle, os.fsencode(path))
            return
        with _files.replacing(Path(os.fsdecode(path))) as part:
            form.write(part, self.to_dict(), self._species())

    def _species(self) -> Reference:
        # The momentum is arbitrary, since each particle has its own p0c.
        return Reference(self.mass0, self.mass0, self.q0)

    def copy(self) -> "Particles":
        """Return an independent copy."""
        return self._adopt(_abi.sxl_particles_copy(self._handle), has_slots=self._has_slots)

    @classmethod
    def slots(cls, start: "Reference | Particles", capacity: int) -> "Particles":
        """Return a set of slots, in which tracks come and go: empty, or with a copy of some first.

        Only such a set takes `TrackJob.inject`, and elements that make secondaries.
        """
        first = start if isinstance(start, Particles) else cls(start, 0)
        return cls._adopt(_abi.sxl_particles_create_slots(first._handle, capacity), has_slots=True)

    def __reduce__(self) -> tuple[object, ...]:
        make = functools.partial(Particles, self._species(), len(self), **self.to_dict())
        return (Particles.slots, (make(), len(self))) if self._has_slots else (make, ())

    @property
    def mass0(self) -> float:
        """The mass of the reference particle, in eV."""
        return float(_abi.sxl_particles_get_species(self._handle)[0])

    @property
    def q0(self) -> float:
        """The charge of the reference particle, in elementary charges."""
        return float(_abi.sxl_particles_get_species(self._handle)[1])

    def _view(self, field: str, access: int) -> NDArray[Any]:
        view = _View(self._handle, field, access)
        writable = access == SXL_WRITE
        return borrow_array(view, view.pointer, (len(self),), view.dtype, writable=writable)

    def read(self, field: str) -> NDArray[Any]:
        """Return a copy of a field. Unlike a view, it causes no later copy to a GPU."""
        if _kind(field) in _VIEWS:
            return self._view(field, SXL_READ).copy()
        values = np.empty(len(self))
        _abi.sxl_particles_derive(self._handle, field, values.size, real_pointer(values))
        return values

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Return a copy of each stored field, by name."""
        return {field: self.read(field) for field in _stored_fields()}

    def to_pandas(self) -> Any:
        """Return the stored fields as a `pandas.DataFrame`, with `mass0` and `q0` as `attrs`."""
        return data_frame(self.to_dict(), {"mass0": self.mass0, "q0": self.q0})

    def addresses(self) -> dict[str, int]:
        """Return the host address of each stored field, which holds for as long as the set lives.

        Use the memory only while the set is `mapped`, or while the field has a writable view.
        """
        views = {field: _View(self._handle, field, SXL_READ) for field in _stored_fields()}
        return {field: ctypes.addressof(view.pointer.contents) for field, view in views.items()}

    @contextlib.contextmanager
    def mapped(self, *, writable: bool = True) -> Iterator[MappedFields]:
        """Map every stored field for a `with` block, during which the set cannot be tracked.

        Nothing is copied, unless the set is on a device with memory of its own.
        """
        dtypes = {field: stored_dtype(field) for field in _stored_fields()}
        fields = MappedFields(self._handle, dtypes, writable=writable)
        try:
            yield fields
        finally:
            fields._unmap()

    def push(self, field: str | None = None) -> None:
        """Send what was written on the host to the device: one field, or all that have a view."""
        _abi.sxl_particles_push(self._handle, field)

    def collect(self, field: str | None = None) -> None:
        """Bring one field, or all, up to date on the host."""
        _abi.sxl_particles_collect(self._handle, field)

    def __getitem__(self, field: str) -> NDArray[Any]:
        stored = _kind(field) in _VIEWS
        if stored:
            # If a device has a writable view, the host gets a read-only copy instead.
            with contextlib.suppress(BusyError):
                return self._view(field, SXL_WRITE)
        values = self.read(field)
        values.flags.writeable = False
        if stored:
            return CheckedArray.over(values, functools.partial(_refuse_writing, field))
        return values

    def __setitem__(self, field: str, values: ArrayLike) -> None:
        array = _convert(field, values)
        if array.shape not in ((), (1,), (len(self),)):
            raise ArgumentError(f"{field} has the shape {array.shape}, for {len(self)} particles")
        view = self._view(field, SXL_WRITE)
        view[:] = array
        if self.explicit_copies:  # The view ends here, so a later push() would leave the field out.
            self.push(field)

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    def __setattr__(self, name: str, values: Any) -> None:
        if name.startswith("_") or hasattr(type(self), name):
            super().__setattr__(name, values)
            return
        try:
            self[name] = values
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    __iter__ = None  # Indexing is by field, which Python would otherwise try with integers.

    def __len__(self) -> int:
        count: int = _abi.sxl_particles_count(self._handle)
        return count

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_kinds()]

    def __repr__(self) -> str:
        return f"<sixlane.Particles: {len(self)} of mass0={self.mass0!r}, q0={self.q0!r}>"
