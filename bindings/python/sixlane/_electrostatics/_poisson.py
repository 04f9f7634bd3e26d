"""The Poisson solver of particle-in-cell, by itself."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base._errors import ArgumentError
from .._base._public import public
from .._devices._controller import Controller, as_controller
from .._devices._resource import Resource
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._table import Table

_AXES = 3


@public
class GridField(NamedTuple):
    """The potential in V and the field in V/m, each indexed as the charges were."""

    potential: NDArray[np.float64]
    ex: NDArray[np.float64]
    ey: NDArray[np.float64]
    ez: NDArray[np.float64]


@public
class PoissonSolver(Resource):
    """Finds the field of charges at rest on a grid of `shape` (nx, ny, nz), with open boundaries.

    With `dimensions=2`, each plane of z is solved by itself, as if its charges were endless lines.
    """

    __slots__ = ("_shape",)

    def __init__(
        self,
        shape: Sequence[int],
        device: Controller | str = "cpu",
        *,
        dimensions: Literal[2, 3] = 3,
    ) -> None:
        self._shape = tuple(shape)
        if len(self._shape) != _AXES:
            raise ArgumentError(f"shape is {self._shape}, but must be (nx, ny, nz)")
        controller = as_controller(device)
        pointer = _abi.sxl_poisson_create(controller._handle, dimensions, *self._shape)
        self._own(controller, pointer, _abi.sxl_poisson_release)

    def solve(self, charges: ArrayLike, spacing: ArrayLike) -> GridField:
        """Solve for `charges[ix, iy, iz]`, in elementary charges, on cells of (dx, dy, dz) metres.

        Each charge is spread evenly over the cell about its node.
        """
        grid = as_reals("charges", charges)
        if grid.shape != self._shape:
            raise ArgumentError(f"charges has the shape {grid.shape}, but must be {self._shape}")
        cell = as_reals("spacing", spacing)
        if cell.shape != (_AXES,):
            raise ArgumentError(f"spacing is {spacing!r:.60}, but must be (dx, dy, dz)")
        values = real_pointer(np.ascontiguousarray(grid.T))
        table = Table(_abi.sxl_poisson_solve(self._handle, *cell.tolist(), grid.size, values))
        return GridField(*(table[name].T for name in GridField._fields))

    def _summary(self) -> str:
        return " x ".join(map(str, self._shape))
