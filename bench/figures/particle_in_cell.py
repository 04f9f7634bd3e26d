"""A particle-in-cell kick, against that of Xfields."""

from functools import partial
from statistics import median
from typing import Any

import numpy as np

import sixlane as sl

from .cells import common, format_table, ratios, trimmed
from .plan import Plan
from .results import Measurements, Row, Rows
from .timing import interleave, paced, stopwatch

METHOD = """Both codes kick the same Gaussian bunch on the same grid and device. sixlane's time is
for a whole turn of a line that holds only the kick. On a GPU, Xfields uses CuPy."""

_SOLVERS = ("FFTSolver3D", "FFTSolver2p5D")
_PARTICLES = 1_000_000
_NODES = (128, 128, 64)
_SIGMAS = {"x": 3e-3, "y": 2e-3, "zeta": 0.3}
_INTENSITY = 1e11
# Xfields has no field at the outermost nodes, so the bunch keeps clear of them.
_GRID_EDGE, _BUNCH_EDGE = 6.0, 5.0  # In sigmas.
_TOLERANCE = 1e-6  # Of the largest kick.


def _gaussian_bunch(count: int) -> dict[str, Any]:
    """Return the fields of a bunch that has no momenta."""
    random = np.random.default_rng(1)
    bunch = {
        name: sigma * random.standard_normal(count).clip(-_BUNCH_EDGE, _BUNCH_EDGE)
        for name, sigma in _SIGMAS.items()
    }
    return bunch | {"weight": np.full(count, _INTENSITY / count)}


def _attributes(solver: str) -> dict[str, Any]:
    attributes: dict[str, Any] = {"length": 1.0, "solver": solver}
    for axis, nodes, sigma in zip("xyz", _NODES, _SIGMAS.values(), strict=True):
        edge = _GRID_EDGE * sigma
        attributes |= {f"n{axis}": nodes, f"{axis}_range": (-edge, edge)}
    return attributes


def _measure(plan: Plan, device: str, solver: str) -> Row:
    # The other sections run without these.
    import xfields as xf  # noqa: PLC0415
    import xobjects as xo  # noqa: PLC0415
    import xtrack as xt  # noqa: PLC0415

    (count,) = plan.counts(_PARTICLES)
    bunch, reference = _gaussian_bunch(count), sl.Reference(p0c=26e9)
    ours = sl.Particles(reference, **bunch)
    line = sl.Elements([sl.SpaceCharge3D(**_attributes(solver))], reference=reference)
    job = sl.TrackJob(line, ours, device, threads=1)

    context = xo.ContextCupy() if job.controller.devices.kind[0] == "gpu" else xo.ContextCpu()
    species = {"p0c": reference.p0c, "mass0": reference.mass0, "q0": reference.q0}
    theirs = xt.Particles(_context=context, **species, **bunch)
    gamma0 = np.hypot(reference.p0c, reference.mass0) / reference.mass0
    rest_frame = {"gamma0": gamma0} if solver == "FFTSolver3D" else {}
    element = xf.SpaceCharge3D(_context=context, **_attributes(solver), **rest_frame)

    def kick_in_xfields(kicks: int) -> None:
        for _ in range(kicks):
            element.track(theirs)
        context.synchronize()

    job.track(1)
    kick_in_xfields(1)
    for name in "px", "py", "delta":
        expected = context.nparray_from_context_array(getattr(theirs, name))
        if np.abs(ours.read(name) - expected).max() > _TOLERANCE * np.abs(expected).max():
            raise RuntimeError(f"the two codes' kicks differ in {name}")

    runs = {
        "xfields": paced(lambda kicks: stopwatch(lambda: kick_in_xfields(kicks)), 1, plan.seconds),
        "sixlane": paced(lambda kicks: stopwatch(lambda: job.track(kicks)), 1, plan.seconds),
    }
    seconds = interleave(runs, plan.repeats)
    return {
        "hardware": plan.describe(device),
        "peer": f"Xfields {xf.__version__}",
        "solver": solver,
        "particles": count,
        "nodes": " \N{MULTIPLICATION SIGN} ".join(map(str, _NODES)),
        "seconds": {code: median(times) for code, times in seconds.items()},
        "speed_up": median(ratios(seconds["xfields"], seconds["sixlane"])),
    }


def rows(plan: Plan) -> Measurements:
    """Give a row for each solver, on one core and on the GPU."""
    for name, device in plan.devices().items():
        for solver in _SOLVERS:
            yield f"{name} {solver}", partial(_measure, plan, device, solver)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        f"Milliseconds a kick, for {common(rows, 'particles')} particles on "
        f"{common(rows, 'nodes')} nodes, against {common(rows, 'peer')}:",
        ["Device", "`solver`", "Xfields", "sixlane", "Times faster"],
        (
            [
                row["hardware"],
                f"`{row['solver']}`",
                *(trimmed(row["seconds"][code] / 1e-3) for code in ("xfields", "sixlane")),
                f"{row['speed_up']:.1f}",
            ]
            for row in rows.values()
        ),
    )
