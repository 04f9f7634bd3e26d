"""Confines the process of MAD-X, which runs this module, to reading files and computing.

The kernel enforces a list of the system calls that are allowed. Those that name a file go to a
listener, which sixlane's own process answers. Starting a program or a connection ends the process.
"""

import ctypes
import errno
import os
import resource
import socket

FILE_CALLS = ("open", "openat", "unlink", "unlinkat", "rename", "renameat", "renameat2")
WRITING_FLAGS = (os.O_WRONLY, os.O_RDWR, os.O_CREAT, os.O_TRUNC)

_FATAL_CALLS = ("execve", "execveat", "fork", "vfork", "socket")
_HARMLESS_CALLS = """
    read readv pread64 write writev pwrite64 lseek ftruncate fsync close dup dup2 dup3 fcntl sendmsg
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir umask poll ppoll select pselect6
    brk mmap mremap munmap mprotect madvise futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom getrlimit
    sched_getaffinity sched_yield exit exit_group
"""

# From <seccomp.h> and <sched.h>.
_KILL, _NOTIFY, _ALLOW, _FAIL = 0x80000000, 0x7FC00000, 0x7FFF0000, 0x00050000
_IS_EQUAL, _IS_MASKED_EQUAL = 4, 7
_CLONE_THREAD = 0x10000
_LEVEL_WITH_LISTENER = 6


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


def _library() -> ctypes.CDLL:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    return library


def number_of(call: str) -> int:
    """Return the number of a system call here, which is negative if there is no such call."""
    return int(_library().seccomp_syscall_resolve_name(call.encode()))


class _Filter:
    """A set of rules, under which any other call fails as if the kernel lacked it."""

    def __init__(self) -> None:
        self.library = _library()
        self.context = ctypes.c_void_p(self.library.seccomp_init(_FAIL | errno.ENOSYS))
        for call in _HARMLESS_CALLS.split():
            self.add(_ALLOW, call)
        for call in _FATAL_CALLS:
            self.add(_KILL, call)
        self.add(_ALLOW, "clone", _Comparison(0, _IS_MASKED_EQUAL, _CLONE_THREAD, _CLONE_THREAD))
        self.add(_KILL, "clone", _Comparison(0, _IS_MASKED_EQUAL, _CLONE_THREAD, 0))
        self.add(_ALLOW, "tgkill", _Comparison(0, _IS_EQUAL, os.getpid(), 0))
        self.add(_ALLOW, "prlimit64", _Comparison(2, _IS_EQUAL, 0, 0))  # It only reads a limit.

    def add(self, action: int, call: str, *conditions: _Comparison) -> None:
        if (number := number_of(call)) >= 0:
            array = (_Comparison * len(conditions))(*conditions)
            arguments = (self.context, ctypes.c_uint32(action), number, len(array), array)
            _check(self.library.seccomp_rule_add_array(*arguments))

    def load(self) -> None:
        _check(self.library.seccomp_load(self.context))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(-result, os.strerror(-result))


def _confine_with_listener(channel: socket.socket) -> None:
    rules = _Filter()
    if rules.library.seccomp_api_get() < _LEVEL_WITH_LISTENER:
        raise OSError(errno.ENOSYS, "the kernel has no listeners")
    for call in FILE_CALLS:
        rules.add(_NOTIFY, call)
    with open("/proc/self/mem", "rb") as memory:  # noqa: PTH123 (it is no ordinary file)
        rules.load()
        listener = rules.library.seccomp_notify_fd(rules.context)
        socket.send_fds(channel, [b"."], [listener, memory.fileno()])
    os.close(listener)


def _confine_to_reading() -> None:
    rules = _Filter()
    for call, index in (("open", 1), ("openat", 2)):
        rules.add(_ALLOW, call, _Comparison(index, _IS_MASKED_EQUAL, sum(WRITING_FLAGS), 0))
        for flag in WRITING_FLAGS:
            rules.add(_KILL, call, _Comparison(index, _IS_MASKED_EQUAL, flag, flag))
    for call in FILE_CALLS[2:]:
        rules.add(_KILL, call)
    rules.load()


def confine(wants_listener: bool) -> bool:
    """Confine this process for good, or raise OSError. Return whether it has a listener.

    The listener and this process's memory are sent through the standard input, which is a socket.
    Without a listener, any attempt to write a file ends the process.
    """
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would be a file of the user's.
    with socket.socket(fileno=os.dup(0)) as channel, open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
        try:
            if wants_listener:
                _confine_with_listener(channel)
                return True
        except OSError:
            pass  # Linux before 5.9 has no listeners, and a container may use the only one.
        _confine_to_reading()
    return False
