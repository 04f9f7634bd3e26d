"""Shares queues and particle memory with pyopencl, which is imported only when it is asked for."""

from typing import Any

from numpy.typing import DTypeLike

from .._base._optional import require
from .._ffi import _abi
from .._ffi._constants import SXL_DEVICE_READ, SXL_DEVICE_WRITE
from .._ffi._handle import Handle, when_collected


def _pyopencl(module: str = "pyopencl") -> Any:
    return require(module, "pyopencl", "sharing a queue or an array on a device")


def adopt_queue(queue: Any) -> object:
    """Return a new C controller that works through a pyopencl queue."""
    if not isinstance(queue, _pyopencl().CommandQueue):
        raise TypeError(f"expected a pyopencl.CommandQueue, not {queue!r}")
    return _abi.sxl_controller_adopt_opencl(queue.context.int_ptr, queue.int_ptr)


def queue_of(controller: Handle) -> Any:
    """Return a controller's queue as pyopencl's."""
    *_, queue = _abi.sxl_controller_get_opencl(controller)
    return _pyopencl().CommandQueue.from_int_ptr(queue)


class _DeviceView:
    """One view of a field on a device, which ends when this object dies."""

    def __init__(
        self, particles: Handle, controller: Handle, queue: Any, field: str, access: int
    ) -> None:
        self._controller = controller
        self.memory, self.offset = _abi.sxl_particles_view_device(
            particles, controller, field, access
        )
        when_collected(self, _end_view, particles, queue, field, access)


def _end_view(particles: Handle, queue: Any, field: str, access: int) -> None:
    try:
        queue.finish()  # Work in the queue may use host memory that only this view keeps alive.
    finally:
        _abi.sxl_particles_end_view(particles, field, access)


def device_array(
    particles: Handle,
    controller: Handle,
    queue: Any,
    field: str,
    dtype: DTypeLike,
    *,
    writable: bool,
) -> Any:
    """Return a field as a pyopencl array on the controller's queue."""
    access = SXL_DEVICE_WRITE if writable else SXL_DEVICE_READ
    view = _DeviceView(particles, controller, queue, field, access)
    memory = _pyopencl().Buffer.from_int_ptr(view.memory)
    memory.sixlane_view = view  # Every slice or reshaping of the array holds this same buffer.
    shape = (_abi.sxl_particles_count(particles),)
    return _pyopencl("pyopencl.array").Array(queue, shape, dtype, data=memory, offset=view.offset)
