"""Puts the C library into a wheel, and a ready `configure` into an sdist. Hatchling calls it."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any, NoReturn

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_ROOT = Path(__file__).resolve().parents[2]
_OBJECTS = _ROOT / "build/wheel"
_LIBRARY = "libsixlane.so.0"

# Each tool, and the Debian package that has it.
_AUTOTOOLS = {"autoreconf": "autoconf", "automake": "automake", "libtoolize": "libtool"}
_BUILD_TOOLS = {"make": "make", "pkg-config": "pkg-config", "strip": "binutils"}
_CONFIGURE_NEEDS = ["build-essential", "libjson-c-dev", "zlib1g-dev", "opencl-headers"]

_AUTOTOOLS_OUTPUT = [
    "aclocal.m4",
    "build-aux/*",
    "config.h.in",
    "configure",
    "m4/libtool.m4",
    "m4/lt*.m4",
    "Makefile.in",
    "*/Makefile.in",
    "*/*/Makefile.in",
]


def _fail(problem: str, packages: list[str] | None = None) -> NoReturn:
    remedy = f"\nOn Debian or Ubuntu: sudo apt-get install {' '.join(packages)}" if packages else ""
    raise SystemExit(f"sixlane cannot be built from source: {problem}.{remedy}")


def _require(package_of_tool: dict[str, str]) -> None:
    if missing := [tool for tool in package_of_tool if shutil.which(tool) is None]:
        _fail(f"PATH has no {', '.join(missing)}", [package_of_tool[tool] for tool in missing])


def _run(*command: str, folder: Path, needs: list[str] | None = None) -> None:
    if subprocess.run(command, cwd=folder, check=False).returncode != 0:
        _fail(f"{Path(command[0]).name} failed, for the reason above", needs)


def _tools_to_generate() -> dict[str, str]:
    """Return what it takes to make `configure`: nothing in a release, which has a current one."""
    if (_ROOT / "configure").exists() and not (_ROOT / ".git").exists():
        return {}
    return _AUTOTOOLS | {"pkg-config": "pkg-config"}  # configure.ac uses its macros.


def _generate_configure() -> None:
    if _tools_to_generate():
        _run("autoreconf", "--install", folder=_ROOT)


def _build_library() -> Path:
    compiler = shlex.split(os.environ.get("CC") or "cc")[0]
    _require(_tools_to_generate() | _BUILD_TOOLS | {compiler: "build-essential"})
    _generate_configure()

    shutil.rmtree(_OBJECTS, ignore_errors=True)  # Make does not notice changed flags.
    _OBJECTS.mkdir(parents=True)
    configure = os.path.relpath(_ROOT / "configure", _OBJECTS)
    flags = shlex.split(os.environ.get("SIXLANE_CONFIGURE_FLAGS", ""))
    _run(configure, "--quiet", "FC=no", *flags, folder=_OBJECTS, needs=_CONFIGURE_NEEDS)

    # Some installers lose the files' dates, and make would then call for Autotools.
    no_autotools = [f"{tool}=:" for tool in ("ACLOCAL", "AUTOCONF", "AUTOHEADER", "AUTOMAKE")]
    jobs = len(os.sched_getaffinity(0))
    _run("make", f"--jobs={jobs}", *no_autotools, folder=_OBJECTS / "lib")
    strip = os.environ.get("STRIP") or "strip"  # A cross-compiled library needs its own.
    _run(strip, "--strip-unneeded", "-o", _LIBRARY, f"lib/.libs/{_LIBRARY}", folder=_OBJECTS)
    return _OBJECTS / _LIBRARY


class BuildHook(BuildHookInterface):  # type: ignore[misc]
    """An editable install builds nothing: it uses the library of `./dev build`."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Make what the package needs beyond the project's own files."""
        if self.target_name == "sdist":
            _require(_tools_to_generate())
            _generate_configure()
            for pattern in _AUTOTOOLS_OUTPUT:
                for path in _ROOT.glob(pattern):
                    if not path.is_relative_to(_ROOT / "build"):
                        build_data["force_include"][str(path)] = str(path.relative_to(_ROOT))
        elif version != "editable":
            build_data["force_include"][str(_build_library())] = f"sixlane/{_LIBRARY}"
            # Through ctypes, one wheel serves every version of Python.
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")
