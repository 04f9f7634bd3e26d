"""Normal forms against PTC's and pyAT's, and against tracked tunes on real machines."""

import math

import numpy as np
import pytest

import sixlane as sl
from machines import MADX_MACHINES, at_ring, load_madx, madx_paths
from normal_forms import DETUNING, tracked_detuning
from support import shared_file

pytestmark = pytest.mark.filterwarnings("ignore:the normal form has small denominators")

COUPLED_CELLS = """
    beam, particle=proton, pc=3;
    qf: quadrupole, l=0.5, k1=0.73; qd: quadrupole, l=0.5, k1=-0.67, tilt=0.01;
    b: sbend, l=2, angle=pi/6, e1=0.1; s: sextupole, l=0.3, k2=0.8; o: octupole, l=0.2, k3=9;
    v: vkicker, kick=2e-4; d: drift, l=0.2;
    cell: line=(qf, d, s, b, d, qd, d, o, b, d); ring: line=(v, 6*cell);
"""


def define(madx, name):
    """Give MAD-X the ring without its RF, and return its sequence."""
    if name == "cells":
        madx.input(COUPLED_CELLS)
        return "ring"
    if name == "lep":
        line = pytest.importorskip("xtrack").load(shared_file("lattices/lep.json.gz"))
        madx.input(line.to_madx_sequence("lep"))
        sequence, p0c = "lep", line.particle_ref.p0c[0]
    else:
        (file,) = madx_paths(name)[0].iterdir()
        madx.call(str(file))
        sequence, p0c = MADX_MACHINES[name][:2]
    if p0c:
        madx.beam(particle="positron", pc=p0c / 1e9)
    changes = []
    for element in map(madx.elements.get, set(madx.sequence[sequence].element_names())):
        if "volt" in element:
            changes.append(f"{element.name}, volt=0;")
        if element.base_type.name not in ("sbend", "rbend"):
            continue
        # Our bends have the fringes of their multipoles, and PTC's at most that of the gradient.
        changes.append(f"{element.name}, k2=0;")
        # The codes differ where that fringe meets a rotated face.
        if element.k1:
            changes.append(f"{element.name}, fringe=3, e1=0, e2=0;")
    madx.input("\n".join(changes))
    return sequence


def with_steps_of_ptc(line):
    """Give each magnet one step of PTC's model 1 and method 6."""
    for element in line:
        is_bend = isinstance(element, sl.Bend | sl.RBend)
        if is_bend or isinstance(element, sl.Quadrupole | sl.Sextupole | sl.Octupole):
            element.model = "rot-kick-rot-curved-field" if is_bend else "drift-kick-drift-exact"
            element.integrator, element.num_multipole_kicks = "yoshida-6", 7
    return line


def normal_form_of_ptc(madx):
    """Return PTC's results under our names. It differentiates by 2 J, and its terms lack a 1/n!."""
    madx.input("""
        ptc_create_universe, sector_nmul=8, sector_nmul_max=8;
        ptc_create_layout, model=1, method=6, nst=1, exact, time=false;
        select_ptc_normal, dq1=1, dq2=1; select_ptc_normal, dq1=2, dq2=2;
        select_ptc_normal, dq1=3, dq2=3; select_ptc_normal, anhx=1,0,0, anhy=0,1,0;
        select_ptc_normal, anhx=0,1,0; select_ptc_normal, anhx=1,0,1, anhy=0,1,1;
        select_ptc_normal, gnfu=3,0,0; select_ptc_normal, gnfu=4,0,0;
        ptc_normal, closed_orbit, normal, icase=5, no=4; ptc_end;
    """)
    table, results = madx.table.normal_results, {}
    orders = np.array([table[f"order{i}"] for i in (1, 2, 3, 4)], dtype=int).T.tolist()
    for name, powers, value in zip(table.name, orders, table.value, strict=True):
        if name in ("gnfc", "gnfs"):
            term = "f" + "".join(map(str, powers))
            part = value / math.prod(map(math.factorial, powers))
            results[term] = results.get(term, 0) + (part if name == "gnfc" else 1j * part)
        elif name.startswith("anh"):
            letters = "".join(letter * power for letter, power in zip("xyd", powers, strict=False))
            results[f"det_{name[3]}{letters}"] = 2 * value
        elif name.startswith("dq"):
            results["d" * powers[0] + {"dq1": "qx", "dq2": "qy"}[name]] = value
    return results


@pytest.mark.parametrize(
    "name",
    ["cells", *(pytest.param(name, marks=pytest.mark.slow) for name in ("lep", "hllhc", "sls"))],
)
def test_agrees_with_ptc(madx, name):
    madx.use(sequence=define(madx, name))
    line = with_steps_of_ptc(sl.from_madx(madx))
    form, theirs = line.taylor_map(4, method="4d").normal_form(), normal_form_of_ptc(madx)
    assert len(theirs) == 24
    misses = {key: abs(form[key] / value - 1) for key, value in theirs.items()}
    worst = max(misses, key=misses.get)
    print(f"{name}: {worst} differs most, by {misses[worst]:.1e}")
    assert misses[worst] < 1e-6, misses


def test_terms_along_the_ring_are_the_negatives_of_pyat_s():
    """PyAT sums over the magnets, which is exact for thin sextupoles on the axis."""
    at = pytest.importorskip("at")
    elements = []
    for i, (k1, b3) in enumerate(((0.7, 3), (-0.75, -4), (0.74, 2), (-0.68, 5))):
        sextupole = at.Sextupole(f"s{i}", 1e-10, b3 / 1e-10)
        elements += [at.Marker(f"m{i}"), at.Quadrupole(f"q{i}", 0.4, k1), at.Drift("a", 1)]
        elements += [sextupole, at.Drift("b", 2)]
    # PyAT counts phases from the middle of a row's element, so the rows are markers.
    ring, rows = at.Lattice(elements, energy=3e9, periodicity=1), [0, 5, 15]
    kinds = [at.RDTType.GEOMETRIC1, at.RDTType.GEOMETRIC2]
    theirs = ring.get_rdts(rows, kinds, second_order=True)[2]
    names = [name for name in theirs.dtype.names if name.startswith("h")]
    ours = sl.from_pyat(ring).driving_terms(names)
    assert len(names) == 16
    for name in names:
        np.testing.assert_allclose(ours[name][rows], -theirs[name], rtol=1e-6, err_msg=name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "action"), [("lep", 1e-9), ("hllhc14", 1e-10), ("sls", 1e-10), ("hmba", 1e-10)]
)
def test_real_machine_has_the_detuning_of_tracking_and_the_chromaticity_of_twiss(name, action):
    if name == "hmba":
        ring = sl.from_pyat(at_ring("hmba.mat"))
    elif name == "sls":
        pytest.importorskip("cpymad")
        ring = load_madx(name)
    else:
        ring = sl.Elements.load(shared_file(f"lattices/{name}.json.gz"))
        ring.set_model("rf", "off")
    form, twiss = ring.taylor_map(3, method="4d").normal_form(), ring.twiss("4d")
    for key in ("dqx", "dqy", "ddqx", "ddqy"):
        assert form[key] == pytest.approx(twiss[key], rel=1e-7)
    assert form.momentum_compaction_1 == pytest.approx(twiss.momentum_compaction_factor, rel=1e-7)
    misses = abs(tracked_detuning(ring, action) / [form[key] for key in DETUNING] - 1)
    print(f"{name}: tracking differs by {misses.max():.1e}")
    assert misses.max() < 1e-2
