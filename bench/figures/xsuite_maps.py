"""The peers' side of the comparison of Taylor maps. It runs in a process of its own."""

from pathlib import Path

import xtrack as xt

from .taylor_maps import cpu_seconds
from .xsuite_line import load_in_folder

_TIME_IN_MADNG = """
local start = os.clock()
local _, flow = MAD.track {{sequence = ring, mapdef = {order}, save = false}}
assert(flow.npar == 1, "the map was lost")
py:send(os.clock() - start)
"""


class XsuiteMaps:
    """One line in Xsuite, and in the MAD-NG that Xsuite starts."""

    def __init__(self, lattice: Path, folder: str) -> None:
        self._line, reference = load_in_folder(lattice, folder)
        self._species = {name: getattr(reference, name) for name in ("p0c", "mass0", "q0")}
        self._line.particle_ref = xt.Particles(**self._species)

    def build(self, _context: str, prebuilt: bool) -> str:
        """Make a first map in each code, and return their releases."""
        self._line.build_tracker(use_prebuilt_kernels=prebuilt)
        self._madng = self._line.to_madng(sequence_name="ring")
        self.time_xsuite(1)
        self.time_madng(1)
        release = self._madng.send("py:send(MAD.env.version)").recv()
        return f"Xtrack {xt.__version__} and MAD-NG {release}"

    def time_xsuite(self, order: int) -> float:
        """Return the CPU time of one map."""
        identity = xt.tpsa.ParticlesTpsa(order=order, **self._species)
        return cpu_seconds(lambda: self._line.track(identity))

    def time_madng(self, order: int) -> float:
        """Return the CPU time of one map, by MAD-NG's own clock."""
        return float(self._madng.send(_TIME_IN_MADNG.format(order=order)).recv())
