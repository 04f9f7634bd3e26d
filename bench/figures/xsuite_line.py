"""Xsuite's side of a comparison. It runs in a process of its own, which holds one line."""

import functools
import json
import os
import sys
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import xobjects as xo
import xtrack as xt

import sixlane as sl
from sixlane._tracking._timing import core_beam

from .timing import LostParticlesError, time_calls

_COORDINATES = ("x", "px", "y", "py", "zeta", "delta")


def load_in_folder(lattice: Path, folder: str) -> tuple[Any, sl.Reference]:
    """Move this process to an empty folder, and return Xsuite's line and its reference particle."""
    os.chdir(folder)  # Xsuite compiles here, and would be misled by a pyproject.toml.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    warnings.simplefilter("ignore", FutureWarning)
    # Xsuite reads the file as sixlane saves it, since it takes an omitted shift for NaN.
    ours = sl.Elements.load(lattice)
    ours.save("line.json")
    saved = json.loads(Path("line.json").read_bytes())
    return xt.Line.from_dict(saved.get("line", saved), verbose=False), ours.reference


class XsuiteLine:
    """A line that has been through optimize_for_tracking(), and its beams."""

    def __init__(self, lattice: Path, folder: str) -> None:
        line, self._reference = load_in_folder(lattice, folder)
        self._line = line
        self._species = {name: getattr(self._reference, name) for name in ("p0c", "mass0", "q0")}
        self._beams: dict[int, Any] = {}
        line.particle_ref = xt.Particles(**self._species)
        # Left to itself, the optimiser would compile a kernel for the CPU, whatever the context.
        without_kernel = functools.partial(xt.Line.build_tracker, line, compile=False)
        without_kernel()
        with mock.patch.object(line, "build_tracker", without_kernel):
            line.optimize_for_tracking(compile=False, verbose=False)
        line.discard_tracker()

    def build(self, context: str, prebuilt: bool) -> str:
        """Make the tracker for "cpu" or "cupy", with its kernel, and return Xtrack's release."""
        self._context = xo.ContextCupy() if context == "cupy" else xo.ContextCpu()
        self._line.build_tracker(_context=self._context, use_prebuilt_kernels=prebuilt)
        self.time(1, 1, False)  # Whatever else it compiles on first use.
        return f"Xtrack {xt.__version__}" + " (prebuilt)" * prebuilt

    def time(self, count: int, turns: int, turn_by_turn: bool) -> float:
        """Return the seconds for a beam of `count` particles."""
        if count not in self._beams:
            start = core_beam(self._reference, count)
            coordinates = {name: start.read(name) for name in _COORDINATES}
            self._beams[count] = xt.Particles(
                _context=self._context, **self._species, **coordinates
            )
        beam = self._beams[count]

        def track(turns: int) -> None:
            self._line.track(beam, num_turns=turns)
            self._context.synchronize()

        elapsed = time_calls(track, turns, turn_by_turn=turn_by_turn)
        if (self._context.nparray_from_context_array(beam.state) <= 0).any():
            raise LostParticlesError("Xsuite")
        return elapsed
