"""Xsuite's side of the comparison of the optics. It runs in a process of its own."""

from pathlib import Path

import xtrack as xt

from .optics import retuning
from .xsuite_line import load_in_folder


class XsuiteOptics:
    """A line with all its elements and knobs."""

    def __init__(self, lattice: Path, folder: str) -> None:
        self._line, reference = load_in_folder(lattice, folder)
        species = {name: getattr(reference, name) for name in ("p0c", "mass0", "q0")}
        self._line.particle_ref = xt.Particles(**species)

    def build(self, _context: str, prebuilt: bool) -> str:
        """Make the tracker, compute the optics once, and return Xtrack's release."""
        self._line.build_tracker(use_prebuilt_kernels=prebuilt)
        self.retune = retuning(self._line)
        return f"Xtrack {xt.__version__}" + " (prebuilt)" * prebuilt
