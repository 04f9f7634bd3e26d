"""One exception class for each status of the C library."""

from ._public import public


@public
class Error(Exception):
    """The base of sixlane's exceptions. Python's own, such as TypeError, keep their usual roles."""


@public
class ArgumentError(Error, ValueError):
    """A value is out of range, or of the wrong kind."""


@public
class NotFoundError(Error, KeyError):
    """There is no device, element, type, attribute, field or column of that name."""

    def __str__(self) -> str:
        # KeyError would put the whole message in quotes.
        return Exception.__str__(self)


@public
class OutOfMemoryError(Error, MemoryError):
    """The host or the device is out of memory."""


@public
class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


@public
class FormatError(Error, ValueError):
    """A file's content is damaged or invalid."""


@public
class UnsupportedError(Error, NotImplementedError):
    """The input is valid, but sixlane cannot honour it."""


@public
class DeviceError(Error, RuntimeError):
    """A device or its driver failed."""


@public
class BusyError(Error, RuntimeError):
    """The object is being tracked, or a rule for sharing its memory forbids this now."""


@public
class CancelledError(Error, RuntimeError):
    """Tracking stopped early, on request, at the end of a turn."""


@public
class NoSolutionError(Error, ArithmeticError):
    """The ring has no closed orbit, or is unstable about it."""


@public
class LibraryError(Error, ImportError):
    """The C library is missing, or does not match this package."""


@public
class MissingPackageError(Error, ImportError):
    """An optional package is not installed."""


@public
class StructureError(Error, RuntimeError):
    """An imported line's original has changed in more than its values."""
