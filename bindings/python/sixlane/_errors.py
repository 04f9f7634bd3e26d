"""One exception class for each status of the C library."""

from . import _constants


class Error(Exception):
    """The base of sixlane's exceptions. Python's own, such as TypeError, keep their usual roles."""


class ArgumentError(Error, ValueError):
    """A value is out of range, or of the wrong kind."""


class NotFoundError(Error, KeyError):
    """There is no device, element, type, attribute, field or column of that name."""

    def __str__(self) -> str:
        # KeyError would put the whole message in quotes.
        return Exception.__str__(self)


class OutOfMemoryError(Error, MemoryError):
    """The host or the device is out of memory."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class FormatError(Error, ValueError):
    """A file's content is damaged or invalid."""


class UnsupportedError(Error, NotImplementedError):
    """The input is valid, but sixlane cannot honour it."""


class DeviceError(Error, RuntimeError):
    """A device or its driver failed."""


class BusyError(Error, RuntimeError):
    """The object is being tracked, or a rule for sharing its memory forbids this now."""


class CancelledError(Error, RuntimeError):
    """Tracking stopped early, on request, at the end of a turn."""


class NoSolutionError(Error, ArithmeticError):
    """The ring has no closed orbit, or is unstable about it."""


class LibraryError(Error, ImportError):
    """The C library is missing, or does not match this package."""


class MissingPackageError(Error, ImportError):
    """An optional package is not installed."""


class StructureError(Error, RuntimeError):
    """An imported line's original has changed in more than its values."""


ERROR_OF_STATUS: dict[int, type[Error]] = {
    _constants.SXL_ERROR_ARGUMENT: ArgumentError,
    _constants.SXL_ERROR_NOT_FOUND: NotFoundError,
    _constants.SXL_ERROR_MEMORY: OutOfMemoryError,
    _constants.SXL_ERROR_FILE: FileError,
    _constants.SXL_ERROR_FORMAT: FormatError,
    _constants.SXL_ERROR_UNSUPPORTED: UnsupportedError,
    _constants.SXL_ERROR_DEVICE: DeviceError,
    _constants.SXL_ERROR_BUSY: BusyError,
    _constants.SXL_CANCELLED: CancelledError,
    _constants.SXL_ERROR_NO_SOLUTION: NoSolutionError,
}
