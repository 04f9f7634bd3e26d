"""Xsuite's side of the sections on adaptive kicks. It runs in a process of its own."""

import os
import time
from functools import cache
from pathlib import Path
from typing import Any

import sixlane as sl

from .timing import LostParticlesError

_FIELDS = ("x", "px", "y", "py", "zeta", "delta", "weight")


def describe(beam: sl.Particles) -> dict[str, Any]:
    """Return the arguments from which Xsuite makes the same beam."""
    species = {"p0c": float(beam.read("p0c")[0]), "mass0": beam.mass0, "q0": beam.q0}
    return species | {field: beam.read(field) for field in _FIELDS}


@cache
def _line(path: Path, context: str, adaptive: bool) -> Any:
    os.environ |= {"XSUITE_ALLOW_KERNEL_COMPILATION": "1", "TQDM_DISABLE": "1"}
    import xobjects as xo  # noqa: PLC0415 (only this process needs Xsuite)

    from .xsuite_line import load_in_folder  # noqa: PLC0415

    line, _ = load_in_folder(path, str(path.parent))
    device = xo.ContextCupy() if context == "cupy" else xo.ContextCpu()
    for element in line.element_dict.values():
        if type(element).__name__ == "SpaceChargeBiGaussian":
            element.move(_context=device)  # The tracker leaves collective elements where they are.
            for moment in "mean_x", "mean_y", "sigma_x", "sigma_y":
                setattr(element, f"update_{moment}_on_track", adaptive)
    line.build_tracker(_context=device)
    if line.iscollective != adaptive:
        raise RuntimeError("Xsuite's kicks are not in the mode that was asked for")
    return line


_beams: dict[tuple[Path, bool, int], Any] = {}


def load(path: Path, context: str, adaptive: bool, start: dict[str, Any]) -> str:
    """Prepare a line whose kicks were saved frozen, and a beam. Return Xtrack's release."""
    line = _line(path, context, adaptive)
    import xtrack as xt  # noqa: PLC0415 (as above)

    key = (path, adaptive, len(start["x"]))
    _beams[key] = xt.Particles(_context=line._context, **start)
    time_turns(path, context, adaptive, key[2], 1)  # Whatever it compiles on first use.
    return f"Xtrack {xt.__version__}"


def time_turns(path: Path, context: str, adaptive: bool, count: int, turns: int) -> float:
    """Return the seconds for what was loaded."""
    return time_line(_line(path, context, adaptive), _beams[path, adaptive, count], context, turns)


def time_line(line: Any, beam: Any, context: str, turns: int) -> float:
    """Return the seconds for some turns: of the CPU on a core, and of the clock on a GPU."""
    clock = time.perf_counter if context == "cupy" else time.process_time
    start = clock()
    line.track(beam, num_turns=turns)
    line._context.synchronize()
    seconds = clock() - start
    if (beam.state <= 0).any():
        raise LostParticlesError("Xsuite")
    return seconds
