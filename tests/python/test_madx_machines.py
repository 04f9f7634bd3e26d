"""Every MAD-X machine of the folder `shared` loads, and has the values that its README gives."""

import numpy as np
import pytest

import sixlane as sl
from machines import MADX_MACHINES, MADX_TUNES, load_madx, madx_paths
from support import shared_file

pytest.importorskip("cpymad")
pytestmark = pytest.mark.filterwarnings("ignore:MAD-X warns")

CHROMATICITIES = {"ps": (1.0068, 3.4604), "sls": (1.0003, 1.0002)}
LARGE = ("fcc_ee", "lhc")


def test_every_folder_is_listed():
    listed = {machine.folder or name for name, machine in MADX_MACHINES.items()}
    assert {path.name for path in shared_file("madx").iterdir()} == listed


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in LARGE)) for name in MADX_TUNES]
)
def test_ring(name):
    twiss = load_madx(name).twiss("4d")
    # The README gives FCC-ee's tunes to two decimals.
    tolerance = 6e-3 if name == "fcc_ee" else 1e-5
    assert (twiss.qx, twiss.qy) == pytest.approx(MADX_TUNES[name], abs=tolerance)
    if name in CHROMATICITIES:
        assert (twiss.dqx, twiss.dqy) == pytest.approx(CHROMATICITIES[name], abs=0.01)


def test_transfer_line():
    line = load_madx("ti2")
    beam = sl.Particles(line.reference, x=[1e-7, 0], px=[0, 1e-8], y=[1e-7, 0], py=[0, 1e-8])
    sl.TrackJob(line, beam).track()
    for end, beta, alpha, known in (
        (beam.x, 27.779, 0.636, 55.118197),
        (beam.y, 120.399, -2.706, 71.805598),
    ):
        r11, r12 = end / [1e-7, 1e-8]
        assert ((r11 * beta - r12 * alpha) ** 2 + r12**2) / beta == pytest.approx(known, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lhc", "lhcb2", "fcc_ee", "hllhc"])
def test_large_ring_has_the_optics_of_twiss(madx, name):
    machine = MADX_MACHINES[name]
    for path in madx_paths(name):
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            madx.call(str(file))
    if machine.p0c:
        madx.beam(
            sequence=machine.sequence,
            mass=machine.mass0 / 1e9,
            charge=1,
            pc=machine.p0c / 1e9,
            particle="other",
            bv=-1 if name == "lhcb2" else 1,
        )
    madx.input(
        f"on_x1 = {150 * machine.sequence.startswith('lhc')}; use, sequence={machine.sequence}"
    )
    ours, theirs = sl.from_madx(madx).twiss("4d"), madx.twiss()
    summary = theirs.summary
    assert (ours.qx, ours.qy) == pytest.approx((summary.q1, summary.q2), abs=1e-5)
    assert (ours.dqx, ours.dqy) == pytest.approx((summary.dq1, summary.dq2), abs=0.01)
    assert np.abs(ours.y).max() == pytest.approx(np.abs(theirs.y).max(), abs=1e-7)
