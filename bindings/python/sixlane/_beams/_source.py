"""Sources of primaries."""

from typing import SupportsIndex

from .._base._errors import ArgumentError
from .._base._public import public
from .._devices._controller import Controller, as_controller
from .._ffi import _abi
from .._ffi._function import checked_real
from .._ffi._handle import Handle, Uncopyable
from .._lattice._elements import Elements, Place
from .._optics._request import optics_of
from .._optics._twiss import Method
from .._particles._particles import Particles
from .._particles._reference import Reference, unpack
from ._shapes import Shape


@public
class Source(Uncopyable):
    """Describes a beam, each particle of which is a pure function of the seed and its id.

    Args:
        shape: The transverse distribution.
        about: A ring, to whose closed orbit and optics the beam is matched; or only a reference
            particle, for a beam with the optics that the options state.
        at: The place of the ring at which the beam starts; its first by default.
        method: "6d" centres the bunch at the synchronous point, and matches it to the RF bucket if
            it has one of `sigma_zeta` and `sigma_delta`. It is the default in a ring with RF.
        turn: The turn whose optics hold, in a ring that changes.
        **options: `nemitt_x`, `nemitt_y`, `sigma_zeta`, `sigma_delta`, `seed`, and the others of
            docs/reference/sources.md. They can be read and changed later as `source["seed"]`.
    """

    __slots__ = ("_handle", "_shape")

    def __init__(
        self,
        shape: Shape,
        about: Elements | Reference,
        *,
        at: Place | None = None,
        method: Method | None = None,
        turn: int = 0,
        **options: float,
    ) -> None:
        reference = about.reference if isinstance(about, Elements) else about
        pointer = _abi.sxl_source_create(shape, *unpack(reference))
        self._handle = Handle(pointer, _abi.sxl_source_release)
        self._shape = shape
        if isinstance(about, Elements):
            for name, value in options.items():  # The match to a ring's wakes depends on them.
                self[name] = value
            bunched = options.get("sigma_zeta") and not options.get("sigma_delta")
            optics = optics_of(about._handle, method or ("6d" if bunched else None), turn=turn)
            _abi.sxl_source_match(self._handle, optics, about._resolve(at or 0, allow_end=True))
        elif (at, method, turn) != (None, None, 0):
            raise ArgumentError("at, method and turn are for a source that is matched to a ring")
        for name, value in options.items():
            self[name] = value

    def __getitem__(self, option: str) -> float:
        value: float = _abi.sxl_source_get_option(self._handle, option)
        return value

    def __setitem__(self, option: str, value: float) -> None:
        _abi.sxl_source_set_option(self._handle, option, checked_real(option, value))

    __iter__ = None  # Indexing is by name, which Python would otherwise try with integers.

    def generate(self, ids: int | range, device: str | Controller = "cpu") -> Particles:
        """Make the primaries with a range of ids, or that many from 0, on a device.

        With the Controller of the job that will track them, they stay on its device.
        """
        controller = as_controller(device)
        made = _abi.sxl_source_generate(self._handle, controller._handle, *id_range(ids))
        return Particles._adopt(made)

    def __repr__(self) -> str:
        return f"<sixlane.Source: {self._shape}, seed {self['seed']:.0f}>"


def id_range(ids: int | range) -> tuple[int, int]:
    """Return the first id, and the one after the last."""
    if not isinstance(ids, range):
        if not isinstance(ids, SupportsIndex):
            raise TypeError(f"ids must be an integer or a range, not {ids!r:.60}")
        return 0, ids
    if ids.step != 1:
        raise ArgumentError(f"the ids must be consecutive, but are {ids!r}")
    return ids.start, ids.stop
