"""Every MAD-X machine of the folder `shared` loads, and has the values that its README gives."""

import numpy as np
import pytest

import sixlane as sl
from machines import MADX_MACHINES, MADX_TUNES, load_madx, madx_paths
from support import shared_file

pytest.importorskip("cpymad")
pytestmark = pytest.mark.filterwarnings("ignore:MAD-X warns", "ignore:.*taken with bv=-1")

CHROMATICITIES = {"ps": (1.0068, 3.4604), "sls": (1.0003, 1.0002)}
LARGE = ("fcc_ee", "hllhc", "lhc")


def test_every_folder_is_listed():
    listed = {machine.folder or name for name, machine in MADX_MACHINES.items()}
    assert {path.name for path in shared_file("madx").iterdir()} == listed


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in LARGE)) for name in MADX_TUNES]
)
def test_ring(name):
    twiss = load_madx(name).twiss("4d")
    assert (twiss.qx, twiss.qy) == pytest.approx(MADX_TUNES[name], abs=1e-5)
    if name in CHROMATICITIES:
        assert (twiss.dqx, twiss.dqy) == pytest.approx(CHROMATICITIES[name], abs=0.01)


def test_hllhc_with_the_approximations_of_twiss():
    """The README's tunes are about the orbit in 6-D, and with drifts of second order."""
    ring = load_madx("hllhc")
    for element in ring:
        if isinstance(element, sl.Drift):
            element.model = "expanded"
    twiss = ring.twiss("6d")
    assert (twiss.qx, twiss.qy) == pytest.approx((62.298170, 60.322808), abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hllhc", "fcc_ee"])
def test_large_ring_has_the_tunes_of_ptc(madx, name):
    machine = MADX_MACHINES[name]
    (file,) = madx_paths(name)[0].iterdir()
    madx.call(str(file))
    if machine.p0c:
        madx.beam(particle="positron", pc=machine.p0c / 1e9)
    for element in set(madx.sequence[machine.sequence].element_names()):
        if "volt" in madx.elements[element]:
            madx.input(f"{element}, volt=0")
    madx.use(sequence=machine.sequence)
    ours = sl.from_madx(madx).twiss("4d")
    madx.input("""
        ptc_create_universe; ptc_create_layout, model=2, method=6, nst=10, exact;
        ptc_twiss, icase=4, closed_orbit, no=1; ptc_end;
    """)
    theirs = madx.table.ptc_twiss
    assert (ours.qx, ours.qy) == pytest.approx((theirs.mu1[-1], theirs.mu2[-1]), abs=1e-7)


def test_transfer_line():
    line = load_madx("ti2")
    x, px, y, py = 1e-9 * np.eye(5)[1:]
    beam = sl.Particles(line.reference, x=x, px=px, y=y, py=py)
    sl.TrackJob(line, beam).track()
    for end, beta, alpha, known in (
        (beam.x[1:3] - beam.x[0], 27.779, 0.636, 55.118197),
        (beam.y[3:] - beam.y[0], 120.399, -2.706, 71.805598),
    ):
        r11, r12 = end / 1e-9
        assert ((r11 * beta - r12 * alpha) ** 2 + r12**2) / beta == pytest.approx(known, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lhc", "lhcb2", "hllhc"])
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
    madx.input(f"on_x1 = 150; use, sequence={machine.sequence}")
    # Without RF, the orbit of TWISS is the one in 4-D.
    for element in madx.sequence[machine.sequence].element_names():
        if element.startswith(("acsca", "acfca")) and "volt" in madx.elements[element]:
            madx.input(f"{element}, volt=0")
    ours, theirs = sl.from_madx(madx).twiss("4d"), madx.twiss(exact=True)
    assert (ours.qx, ours.qy) == pytest.approx((theirs.mux[-1], theirs.muy[-1]), abs=1e-5)
    assert np.abs(ours.y).max() == pytest.approx(np.abs(theirs.y).max(), abs=1e-7)

    def tunes_at(delta):
        table = madx.twiss(exact=True, deltap=f"{delta:.7f}")
        return np.array([table.mux[-1], table.muy[-1]])

    # The chromaticity that TWISS itself gives does not hold near the HL-LHC's coupling resonance.
    slopes = (tunes_at(1e-7) - tunes_at(-1e-7)) / 2e-7
    assert [ours.dqx, ours.dqy] == pytest.approx(slopes, rel=1e-3, abs=0.01)
