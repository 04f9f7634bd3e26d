"""Answers the file calls of a confined MAD-X, so that what it writes goes to a scratch folder.

MAD-X sees its own changes, under the names that it gave, and otherwise the user's files. This
process opens nothing for writing outside the scratch folder, so no name or link can lead out of it.
"""

import contextlib
import errno
import fcntl
import os
import select
import shutil
import struct
import threading
from pathlib import Path

from . import _seccomp

# From <linux/seccomp.h> and <fcntl.h>.
_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_REQUEST, _RESPONSE, _ADDITION = map(struct.Struct, ("=QIIiIQ6Q", "=QqiI", "=QIIII"))
_CONTINUE = 1
_WORKING_DIRECTORY = -100 & 0xFFFFFFFF
_LONGEST_PATH = 4096


def _failure(code: int) -> OSError:
    return OSError(code, os.strerror(code))


class Overlay:
    """The files as one MAD-X sees them.

    Args:
        folder: An empty folder for what it writes.
        originals: For each copy that we give it to read, the file that the copy stands for.

    Attributes:
        read: The user's files that it has opened.
    """

    def __init__(self, folder: Path, originals: dict[str, Path]) -> None:
        self._folder, self._originals = folder, originals
        self._changed: dict[Path, Path] = {}  # A removed file maps to a path that does not exist.
        self.read: set[Path] = set()

    def _own(self, path: Path, *, keeps_content: bool) -> Path:
        if path not in self._changed:
            if path.is_dir() or not path.parent.is_dir():
                raise _failure(errno.EISDIR if path.is_dir() else errno.ENOENT)
            own = self._folder / str(len(self._changed))
            if path.is_file() and keeps_content:
                shutil.copyfile(path, own)
            elif path.exists():
                own.touch()
            self._changed[path] = own
        return self._changed[path]

    def open(self, path: Path, flags: int) -> int | None:
        """Return a descriptor of the scratch file, or None if the user's own is to be read."""
        if flags & sum(_seccomp.WRITING_FLAGS):
            return os.open(self._own(path, keeps_content=not flags & os.O_TRUNC), flags, 0o600)
        # A job may have rewritten a file since we copied it.
        original = Path(os.path.realpath(self._originals.get(str(path), path)))
        if original in self._changed:
            return os.open(self._changed[original], flags)
        self.read.add(original)
        return None

    def remove(self, path: Path) -> None:
        """Let a file seem to be gone."""
        self._own(path, keeps_content=False).unlink()

    def rename(self, old: Path, new: Path) -> None:
        """Let a file seem to have another name."""
        self._own(old, keeps_content=True).replace(self._own(new, keeps_content=False))


class Listener(contextlib.AbstractContextManager["Listener"]):
    """A thread that passes a process's file calls to an overlay. It owns both descriptors."""

    def __init__(self, overlay: Overlay, listener: int, memory: int) -> None:
        self._overlay, self._listener, self._memory = overlay, listener, memory
        self._calls = {_seccomp.number_of(call): call for call in _seccomp.FILE_CALLS}
        self._stop_seen, self._stop = os.pipe()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __exit__(self, *_exception: object) -> None:
        os.write(self._stop, b".")
        self._thread.join()
        for descriptor in (self._stop, self._stop_seen, self._memory):
            os.close(descriptor)

    def _serve(self) -> None:
        waiting = select.poll()
        for descriptor in (self._listener, self._stop_seen):
            waiting.register(descriptor, select.POLLIN)
        try:
            while waiting.poll() == [(self._listener, select.POLLIN)]:
                with contextlib.suppress(OSError):  # A signal may have ended the call meanwhile.
                    self._answer_next()
        finally:
            os.close(self._listener)  # Further calls then fail, and do not wait.

    def _answer_next(self) -> None:
        request = bytearray(_REQUEST.size)
        fcntl.ioctl(self._listener, _RECEIVE, request)
        request_id, process, _, number, _, _, *arguments = _REQUEST.unpack(request)
        try:
            result = self._perform(request_id, process, self._calls[number], arguments)
            response = (0, 0, _CONTINUE) if result is None else (result, 0, 0)
        except OSError as error:
            response = (0, -(error.errno or errno.EIO), 0)
        fcntl.ioctl(self._listener, _SEND, _RESPONSE.pack(request_id, *response))

    def _path(self, process: int, folder: int, address: int) -> Path:
        name = os.fsdecode(os.pread(self._memory, _LONGEST_PATH, address).partition(b"\0")[0])
        folder &= 0xFFFFFFFF
        start = "cwd" if folder == _WORKING_DIRECTORY else f"fd/{folder}"
        return Path(os.path.realpath(Path(f"/proc/{process}/{start}", name)))

    def _perform(
        self, request_id: int, process: int, call: str, arguments: list[int]
    ) -> int | None:
        """Return the call's result, or None if the kernel is to go on with it."""
        if call == "rename":
            arguments = [_WORKING_DIRECTORY, arguments[0], _WORKING_DIRECTORY, arguments[1]]
        elif call in ("open", "unlink"):
            arguments = [_WORKING_DIRECTORY, *arguments]
        path = self._path(process, *arguments[:2])
        if call.startswith("rename"):
            self._overlay.rename(path, self._path(process, *arguments[2:4]))
        elif call.startswith("unlink"):
            self._overlay.remove(path)
        else:
            descriptor = self._overlay.open(path, arguments[2] & 0x7FFFFFFF)
            return None if descriptor is None else self._add_descriptor(request_id, descriptor)
        return 0

    def _add_descriptor(self, request_id: int, descriptor: int) -> int:
        try:
            addition = bytearray(_ADDITION.pack(request_id, 0, descriptor, 0, 0))
            return int(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, addition))
        finally:
            os.close(descriptor)
