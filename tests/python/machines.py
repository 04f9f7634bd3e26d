"""The real machines of the folder `shared`, and how a user names each to a command."""

from typing import NamedTuple

import sixlane as sl
from support import shared_file


class MadxMachine(NamedTuple):
    """A folder of MAD-X's files, and its beam."""

    sequence: str
    p0c: float | None = None  # None where the files have a beam.
    mass0: float = sl.PROTON_MASS
    q0: float = 1
    files: tuple[str, ...] = ("",)
    folder: str | None = None  # None where it has the machine's name.


LHC_FILES = ("lhc.seq", "injection_optics.madx")
MADX_MACHINES = {
    "elena": MadxMachine("elena"),
    "fcc_ee": MadxMachine("fccee_p_ring", 182.5e9, sl.ELECTRON_MASS),
    "hllhc": MadxMachine("lhcb1"),
    "lhc": MadxMachine("lhcb1", 450e9, files=LHC_FILES),
    "lhcb2": MadxMachine("lhcb2", 450e9, files=LHC_FILES, folder="lhc"),
    "pimms": MadxMachine("pimms", 0.64e9),
    "ps": MadxMachine("ps", 14e9),
    "psb": MadxMachine("psb1", 0.5708e9),
    "sls": MadxMachine("ring", 2.7e9, sl.ELECTRON_MASS, -1),
    "sps": MadxMachine("sps", 26e9),
    "ti2": MadxMachine("ti2", 450e9),
}

# From MAD-X's TWISS, as the folder's README gives them.
MADX_TUNES = {
    "elena": (2.3616898, 1.3899257),
    "fcc_ee": (398.15, 398.19),
    "hllhc": (62.2988134, 60.3222995),  # PTC's in 4-D, where the README's are in 6-D.
    "lhc": (62.31, 60.32),
    "lhcb2": (62.31, 60.32),
    "pimms": (1.6395175, 1.7201281),
    "ps": (6.2552724, 6.2982543),
    "psb": (4.40, 4.45),
    "sls": (39.3699982, 15.2199999),
    "sps": (20.13, 20.18),
}


def madx_paths(name):
    machine = MADX_MACHINES[name]
    return [shared_file(f"madx/{machine.folder or name}/{file}") for file in machine.files]


def madx_words(name):
    """Return the words that give a command the machine."""
    machine = MADX_MACHINES[name]
    beam = ["--p0c", machine.p0c, "--mass0", machine.mass0, "--q0", machine.q0]
    return [*madx_paths(name), "--sequence", machine.sequence, *(beam if machine.p0c else [])]


def load_madx(name):
    machine = MADX_MACHINES[name]
    reference = machine.p0c and sl.Reference(machine.p0c, machine.mass0, machine.q0)
    return sl.from_madx(*madx_paths(name), sequence=machine.sequence, reference=reference)


def at_ring(name, *, in_6d=False):
    from pyat_oracle import shipped, small_ring  # noqa: PLC0415 (it skips the test without pyAT)

    ring = shipped(name).deepcopy() if name else small_ring()
    return ring.enable_6d(copy=True) if in_6d else ring
