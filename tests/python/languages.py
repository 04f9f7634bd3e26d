"""Runs programs in other languages against the library that the Python tests have loaded."""

import functools
import os
import shutil

import pytest

from sixlane import _library
from support import ROOT, run

LIBRARY = _library.load()._name
OLDEST_JULIA = "1.12"


def run_julia(*arguments, **options):
    """Run Julia with the checkout's package, or skip the test where there is no Julia."""
    command, environment = _julia()
    return run(*command, *arguments, env=environment, **options)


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
