"""Runs programs in other languages against the library that the Python tests have loaded."""

import functools
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from sixlane._ffi import _library
from support import ROOT, output_of, run

LIBRARY = _library.load()._name
PREFIX = ROOT / "build/prefix"
OLDEST_JULIA = "1.12"

# For each language: its compiler, and its package of pkg-config.
COMPILERS = {
    ".c": (["cc", "-std=c11", "-Wall", "-Werror"], "sixlane"),
    ".f90": (["gfortran", "-std=f2008", "-fcheck=all"], "sixlane-fortran"),
}


def run_julia(*arguments, variables=None, **options):
    """Run Julia with the checkout's package, or skip the test where there is no Julia."""
    command, environment = _julia()
    return run(*command, *arguments, env=environment | (variables or {}), **options)


@functools.cache
def _julia():
    julia = shutil.which(ROOT / "build/julia/bin/julia") or shutil.which("julia")
    if not julia or run(julia, "-e", f'exit(VERSION < v"{OLDEST_JULIA}")').returncode != 0:
        pytest.skip(f"there is no Julia {OLDEST_JULIA} or later; `./dev test` installs it")
    # Nearly all that the tests run is run once, so compiling it well would only cost time.
    command = [julia, "--startup-file=no", "-O0", "--compile=min", "--depwarn=error"]
    environment = os.environ | {
        "SIXLANE_LIBRARY": LIBRARY,
        "JULIA_PROJECT": str(ROOT / "bindings/julia"),
        "JULIA_DEPOT_PATH": f"{ROOT / 'build/cache/julia'}{os.pathsep}",
    }
    # The first use compiles the package, and says so.
    compiled = run(*command, "-e", "using Sixlane", env=environment)
    assert compiled.returncode == 0, compiled.stderr
    assert "WARNING" not in compiled.stderr
    return command, environment


def installed_environment(package="sixlane"):
    """Return an environment in which pkg-config and the loader find the installed `package`."""
    if not (PREFIX / f"lib/pkgconfig/{package}.pc").exists():
        pytest.skip(f"{package} is not in build/prefix; `./dev test` installs it there")
    folders = {
        "PATH": Path(sys.executable).parent,
        "PKG_CONFIG_PATH": PREFIX / "lib/pkgconfig",
        "LD_LIBRARY_PATH": PREFIX / "lib",
    }
    return os.environ | {
        name: os.pathsep.join(filter(None, [str(folder), os.environ.get(name)]))
        for name, folder in folders.items()
    }


def compile_program(path, folder, *libraries):
    """Build a C or Fortran program as a user would, and return a function that runs it."""
    compiler, package = COMPILERS[path.suffix]
    environment = installed_environment(package)
    flags = output_of(run("pkg-config", "--cflags", "--libs", package, env=environment))
    program = folder / path.stem
    output_of(
        run(*compiler, path, *libraries, *shlex.split(flags), "-lm", "-o", program, cwd=folder)
    )
    return functools.partial(run, program, env=environment)
