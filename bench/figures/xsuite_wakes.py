"""Xwakes' side of the sections on wakes. It runs in a process of its own."""

import os
from typing import Any

from .xsuite_kicks import time_line

_loaded: dict[str, Any] = {}


def load(context: str, optics: dict[str, Any], wake: dict[str, Any], start: dict[str, Any]) -> str:
    """Prepare a linear map, a resonator and a beam. Return the release of Xwakes."""
    os.environ |= {"XSUITE_ALLOW_KERNEL_COMPILATION": "1", "TQDM_DISABLE": "1"}
    import xobjects as xo  # noqa: PLC0415 (only this process needs Xsuite)
    import xtrack as xt  # noqa: PLC0415
    import xwakes as xw  # noqa: PLC0415

    device = xo.ContextCupy() if context == "cupy" else xo.ContextCpu()
    slices = {name: wake.pop(name) for name in ("zeta_range", "num_slices")}
    resonator = xw.WakeResonator(**wake)
    resonator.configure_for_tracking(**slices, _context=device)
    line = xt.Line(elements=[xt.LineSegmentMap(**optics), resonator])
    line.build_tracker(_context=device)
    _loaded.update(line=line, beam=xt.Particles(_context=device, **start))
    time_turns(context, 1)  # Whatever it compiles on first use.
    return f"Xwakes {xw.__version__}"


def time_turns(context: str, turns: int) -> float:
    """Return the seconds for what was loaded."""
    return time_line(_loaded["line"], _loaded["beam"], context, turns)
