"""Lists and selects devices."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base._errors import DeviceError
from .._base._optional import require
from .._base._public import public
from .._ffi import _abi
from .._ffi._handle import Handle, Uncopyable, borrow_array, when_collected
from .._ffi._option import Option
from .._ffi._table import Table
from . import _nvrtc, _pyopencl


def devices() -> Table:
    """List every device, a row each.

    The columns are `id` (the string that selects it), `kind`, `name`, `platform`, `version`,
    `compute_units`, `memory` in bytes, and `problem`: why it cannot be used, or "".
    """
    _nvrtc.load()
    return Table(_abi.sxl_devices_list())


@public
class Controller(Uncopyable):
    """The devices to work on, and options for them that change no bit of any result.

    Args:
        device: A string such as "cpu", "cpu:avx2", "gpu", "cuda:1" or "opencl:nvidia";
            or several, joined by commas.
        on_error: Receives each message that an OpenCL driver reports, and the report that one of
            several devices has failed, which is otherwise a RuntimeWarning. It may be called on
            any thread, and must not call sixlane.
        **options: First values for `threads` and the other options.
    """

    __slots__ = ("__weakref__", "_handle", "_queue", "_ranks", "_sum_failures")
    _option_calls = (_abi.sxl_controller_get_option, _abi.sxl_controller_set_option)

    threads = Option(int, "CPU threads; 0 is one for each CPU that the process may use.")
    launch_seconds = Option(float, "The time that a launch aims at, and so the delay of Ctrl-C.")
    particles_per_thread = Option(int, "1 to 4 (on a CPU, 4 is several vectors); 0 is automatic.")
    emulate_gpu = Option(bool, "Drives an OpenCL CPU as a discrete GPU; set it before tracking.")

    def __init__(
        self,
        device: str = "cpu",
        *,
        on_error: Callable[[str], object] | None = None,
        **options: float,
    ) -> None:
        _nvrtc.load_for(device)
        self._own(_abi.sxl_controller_create(device), options)
        if on_error is None and "," in device:
            on_error = _warn
        if on_error is not None:
            callback = _abi.sxl_error_callback(
                lambda _user, message: on_error(message.decode(errors="replace"))
            )
            when_collected(self, _remove_error_callback, self._handle, callback)
            _abi.sxl_controller_set_error_callback(self._handle, callback, None)

    def _own(self, pointer: object, options: dict[str, float]) -> None:
        self._handle = Handle(pointer, _abi.sxl_controller_release)
        self._queue: Any = None
        self._ranks = 1
        self._sum_failures: list[BaseException] = []
        for name, value in options.items():
            _abi.sxl_controller_set_option(self._handle, name, value)

    @classmethod
    def from_pyopencl(cls, queue: Any, **options: float) -> "Controller":
        """Return a controller that works through an in-order `pyopencl.CommandQueue`."""
        controller = cls.__new__(cls)
        controller._own(_pyopencl.adopt_queue(queue), options)
        return controller

    def pyopencl_queue(self) -> Any:
        """Return the `pyopencl.CommandQueue` of our one OpenCL device.

        Work put on it needs no other synchronisation with tracking.
        """
        if self._queue is None:
            self._queue = _pyopencl.queue_of(self._handle)
        return self._queue

    def set_ranks(self, rank: int, size: int, add: Callable[[NDArray[np.int64]], object]) -> None:
        """Make this controller number `rank` of `size`, so that its work spans them all.

        `add(values)` replaces each value by its sum over the ranks, and must not keep the array.
        """
        failures = self._sum_failures

        def sum_over_ranks(_user: object, count: int, values: object) -> bool:
            try:
                add(borrow_array(None, values, (count,), np.int64, writable=True))
            except BaseException as failure:  # noqa: BLE001 (it is the cause of the call's error)
                failures.append(failure)
                return True
            return False

        callback = _abi.sxl_sum_callback(sum_over_ranks)
        _abi.sxl_controller_set_ranks(self._handle, rank, size, callback, None)
        self._handle.kept["sum"] = callback
        self._ranks = size

    def join(self, communicator: Any) -> None:
        """Call `set_ranks` for the ranks of an mpi4py communicator."""
        mpi = require("mpi4py.MPI", "mpi", "running over MPI")
        self.set_ranks(
            communicator.rank,
            communicator.size,
            lambda values: communicator.Allreduce(mpi.IN_PLACE, values, mpi.SUM),
        )

    @contextlib.contextmanager
    def _chaining_sum_failure(self) -> Iterator[None]:
        """If the sum over ranks raised an exception, make it the cause of the DeviceError."""
        try:
            yield
        except DeviceError as error:
            if self._sum_failures:
                failure = self._sum_failures.pop()
                raise DeviceError(f"{error}: {failure!r}") from failure
            raise

    @property
    def devices(self) -> Table:
        """The selected devices, with the columns of `sixlane.devices()`."""
        return Table(_abi.sxl_controller_describe(self._handle))

    def __repr__(self) -> str:
        return f"sixlane.Controller({','.join(self.devices.id)!r})"


def as_controller(device: str | Controller, threads: int | None = None) -> Controller:
    """Return the controller that an argument `device` stands for, with `threads` if given."""
    controller = Controller(device) if isinstance(device, str) else device
    if not isinstance(controller, Controller):
        raise TypeError(
            "expected a string such as 'cpu', 'cuda:0' or 'cpu,gpu', "
            f"or a sixlane.Controller, not {device!r:.60}"
        )
    if threads is not None:
        controller.threads = threads
    return controller


def _warn(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=1)


def _remove_error_callback(controller: Handle, _kept_alive: object) -> None:
    # The C controller may outlive the Python one, and must not call what has been freed.
    _abi.sxl_controller_set_error_callback(controller, _abi.sxl_error_callback(), None)
