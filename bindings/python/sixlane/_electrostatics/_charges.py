"""Point charges: their exact field, and its lines."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError
from .._base._public import public
from .._devices._controller import Controller, as_controller
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._handle import Handle, Uncopyable
from .._ffi._option import Option
from .._ffi._table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AXES = 3


def _points(name: str, values: ArrayLike) -> NDArray[np.float64]:
    array = as_reals(name, values)
    if array.shape != (0,) and (array.ndim not in (1, 2) or array.shape[-1] != _AXES):
        raise ArgumentError(f"{name} has the shape {array.shape}, but must be (count, 3) or (3,)")
    return np.ascontiguousarray(array.reshape(-1, _AXES))


def _middle(path: NDArray[np.float64]) -> int:
    """Return the point that is half-way along a line."""
    lengths = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
    return int(np.abs(lengths - lengths[-1] / 2).argmin())


@public
class FieldLines(Table):
    """What `PointCharges.trace_lines` returns.

    Line i has the rows `first[i]` to `first[i + 1]` of `points`. Its `end` is "charge",
    "boundary", "null" or "max_points", and `charge` is the index of the one that it met, or -1.
    """

    __slots__ = ()

    def paths(self) -> list[NDArray[np.float64]]:
        """Return each line's points, of the shape (count, 3)."""
        return np.split(self.points, self.first[1:])[:-1]

    def _data_frame_columns(self) -> dict[str, Any]:
        line = np.repeat(np.arange(len(self.end)), np.diff(self.first))
        return {
            "line": line,
            "points": self.points,
            "end": self.end[line],
            "charge": self.charge[line],
        }


@public
class PointCharges(Uncopyable):
    """Charges at rest in free space, held on the devices of a controller.

    Args:
        positions: In metres, of the shape (count, 3).
        charges: In elementary charges: one for all, or one each.
        device: A string such as "cpu" or "gpu", or a `Controller`.
        **options: First values for `softening` and the other options.
    """

    __slots__ = ("_charges", "_controller", "_handle", "_positions")
    _option_calls = (_abi.sxl_charges_get_option, _abi.sxl_charges_set_option)

    softening = Option(float, "A length whose square is added to that of each distance.")
    single_precision = Option(bool, "Sums in single precision, whose bits depend on the device.")
    block_size = Option(int, "Threads of a GPU's work-group, and charges in a tile; 0 is 128.")
    vector_width = Option(int, "Places for each OpenCL work-item; 0 follows the device.")
    backward = Option(bool, "Traces lines against the field.")
    charge_radius = Option(float, "Lines end this near a charge; 0 is 1e-4 of the box's diagonal.")
    max_angle = Option(float, "The most that a line turns in one step, in radians.")
    max_step = Option(float, "The longest step; 0 is 1% of the box's diagonal.")
    max_points = Option(int, "The most points that a line has.")

    def __init__(
        self,
        positions: ArrayLike,
        charges: ArrayLike,
        device: str | Controller = "cpu",
        **options: float,
    ) -> None:
        self._positions = _points("positions", positions).copy()
        count = len(self._positions)
        values = as_reals("charges", charges)
        if values.shape not in ((), (count,)):
            raise ArgumentError(f"charges has the shape {values.shape}, for {count} positions")
        self._charges = np.full(count, values)
        self._positions.flags.writeable = self._charges.flags.writeable = False
        self._controller = as_controller(device)
        arrays = real_pointer(self._positions), real_pointer(self._charges)
        pointer = _abi.sxl_charges_create(self._controller._handle, count, *arrays)
        self._handle = Handle(pointer, _abi.sxl_charges_release)
        for name, value in options.items():
            _abi.sxl_charges_set_option(self._handle, name, value)

    @property
    def positions(self) -> NDArray[np.float64]:
        """The positions, which never change."""
        return self._positions

    @property
    def charges(self) -> NDArray[np.float64]:
        """The charges, which never change."""
        return self._charges

    def field_at(self, places: ArrayLike) -> Table:
        """Return the columns `field` (count, 3), in V/m, and `potential` (count), in V."""
        points = _points("places", places)
        return Table(
            _abi.sxl_charges_compute_field(self._handle, len(points), real_pointer(points))
        )

    def trace_lines(self, seeds: ArrayLike, low: ArrayLike, high: ArrayLike) -> FieldLines:
        """Trace a field line from each seed, in the box with the corners `low` and `high`."""
        points = _points("seeds", seeds)
        corners = [as_reals("low", low), as_reals("high", high)]
        if any(corner.shape not in ((), (_AXES,)) for corner in corners):
            raise ArgumentError("low and high must each be one number, or x, y and z")
        bounds = np.array([np.full(_AXES, corner) for corner in corners])
        arrays = real_pointer(points), real_pointer(bounds)
        return FieldLines(_abi.sxl_charges_trace_lines(self._handle, len(points), *arrays))

    def plot(
        self, paths: Iterable[ArrayLike] = (), *, view: str = "xy", title: str = ""
    ) -> "Figure":
        """Draw the charges and `FieldLines.paths()`, in the view "xy", "xz", "yz" or "3d".

        It needs Matplotlib, from the extra `plot`.
        """
        from .._plots._charges import draw  # noqa: PLC0415 (it loads Matplotlib)

        lines, arrows = [_points("a path", path) for path in paths], None
        if view != "3d":
            middles = _points("paths", [line[_middle(line)] for line in lines if len(line) > 1])
            arrows = middles, self.field_at(middles).field
        return draw(self._positions, self._charges, lines, arrows, view, title)

    def __len__(self) -> int:
        return len(self._charges)

    def __repr__(self) -> str:
        return f"<sixlane.PointCharges: {len(self)} on {','.join(self._controller.devices.id)}>"
