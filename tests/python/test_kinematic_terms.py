"""Straight magnets whose model is open have the fourth order in the momenta."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import sixlane as sl
from machines import MADX_MACHINES, load_madx, madx_paths
from normal_forms import DETUNING

pytestmark = pytest.mark.filterwarnings("ignore:the normal form has small denominators")

REFERENCE = sl.Reference(1e9)


def integrated(start, length, k1, *, exact=True):
    def motion(_, state):
        x, px, y, py = state
        pz = np.sqrt(1 - px**2 - py**2) if exact else 1
        return [px / pz, -k1 * x, py / pz, k1 * y]

    return solve_ivp(motion, (0, length), start, "DOP853", rtol=1e-13, atol=1e-16).y[:, -1]


def tracked(magnet, start):
    particles = sl.Particles(REFERENCE, **dict(zip(("x", "px", "y", "py"), start, strict=True)))
    sl.TrackJob(sl.Elements([magnet], REFERENCE), particles).track(1)
    return np.array([particles.x[0], particles.px[0], particles.y[0], particles.py[0]])


@pytest.mark.parametrize("integrator", ["adaptive", "uniform", "teapot", "yoshida-4", "yoshida-8"])
@pytest.mark.parametrize("k1", [0, 1e-5, 1e-3, 0.05, 0.2, -0.5, 2, 9])
@pytest.mark.parametrize("middle", [(0, 3e-3, 0, -2e-3), (5e-3, 0, 3e-3, 0)])
def test_a_quadrupole_follows_its_equations_of_motion(middle, k1, integrator):
    """The second ray reverses its slope in the middle, which is the hardest case."""
    start = integrated(middle, -0.5, k1)
    exact, paraxial = (integrated(start, 1, k1, exact=each) for each in (True, False))
    ours = tracked(sl.Quadrupole(length=1, k1=k1, integrator=integrator), start)
    assert abs(ours - exact).max() <= 5e-3 * abs(paraxial - exact).max() + 1e-16


@pytest.mark.parametrize(
    "magnet",
    [sl.Sextupole(length=1), sl.Octupole(length=1), sl.Multipole(length=1, isthick=True)],
    ids=lambda magnet: type(magnet).__name__,
)
def test_a_magnet_with_no_field_is_an_exact_drift(magnet):
    assert tracked(magnet, (0, 0.6, 0, 0)) == pytest.approx([0.75, 0.6, 0, 0], abs=1e-15)


@pytest.mark.parametrize(
    "named", [{"model": "mat-kick-mat"}, {"discretisation": "xsuite"}, {"num_multipole_kicks": 3}]
)
def test_a_named_discretisation_stays_paraxial(named):
    start = (1e-2, 2e-2, -1e-2, 1e-2)
    ours = tracked(sl.Quadrupole(length=1, k1=0.5, **named), start)
    assert ours == pytest.approx(integrated(start, 1, 0.5, exact=False), abs=1e-14)


def values_of(ring):
    twiss, form = ring.twiss(), ring.taylor_map(4, method="4d").normal_form()
    return np.array([twiss.ddqx, twiss.ddqy, *(form[name] for name in DETUNING)])


def with_quadrupoles(ring, model, kicks):
    changed = ring.copy()
    for element in changed:
        if isinstance(element, sl.Quadrupole):
            element.model, element.integrator = model, "yoshida-6"
            element.num_multipole_kicks = kicks
    return changed


@pytest.mark.parametrize("name", ["pimms", "psb", "elena"])
def test_the_term_has_converged_in_a_small_ring(name):
    pytest.importorskip("cpymad")
    ring = load_madx(name)
    exact = values_of(with_quadrupoles(ring, "drift-kick-drift-exact", 280))
    paraxial = values_of(with_quadrupoles(ring, "mat-kick-mat", 7))
    assert (abs(values_of(ring) - exact) < 1e-3 * abs(paraxial - exact)).all()


def values_of_ptc(madx):
    madx.input("""
        ptc_create_universe; ptc_create_layout, model=1, method=6, nst=20, exact, time=false;
        select_ptc_normal, dq1=2, dq2=2; select_ptc_normal, anhx=1,0,0, anhy=0,1,0;
        select_ptc_normal, anhx=0,1,0; ptc_normal, closed_orbit, normal, icase=5, no=4; ptc_end;
    """)
    table = madx.table.normal_results
    found = dict(zip(zip(table.name, table.order1, strict=True), table.value, strict=True))
    # PTC differentiates by 2 J.
    detuning = [2 * found[key] for key in (("anhx", 1), ("anhx", 0), ("anhy", 0))]
    return np.array([found["dq1", 2], found["dq2", 2], *detuning])


@pytest.mark.parametrize("name", ["pimms", "psb", "elena"])
def test_a_small_ring_agrees_with_ptc(madx, name):
    machine = MADX_MACHINES[name]
    for path in sorted(madx_paths(name)[0].iterdir(), key=lambda file: file.suffix != ".seq"):
        if path.suffix != ".csv":
            madx.call(str(path))
    if machine.p0c:
        madx.beam(particle="proton", pc=machine.p0c / 1e9)
    madx.use(machine.sequence)
    # The codes differ in the soft fringes of bends, which test_convergence.py settles.
    for element in madx.sequence[machine.sequence].expanded_elements:
        if element.base_type.name in ("sbend", "rbend"):
            madx.input(f"{element.name}, hgap=0;")
    madx.use(machine.sequence)
    ring = sl.from_madx(madx)
    ours, theirs = values_of(ring), values_of_ptc(madx)
    paraxial = values_of(with_quadrupoles(ring, "mat-kick-mat", 7))
    assert (abs(ours - theirs) < 1e-3 * abs(paraxial - theirs)).all(), (ours, theirs, paraxial)


def test_compare_allows_for_the_paraxial_quadrupoles_of_track(command):
    pytest.importorskip("cpymad")
    Path("ring.madx").write_text("""beam, particle=proton, pc=1; d: drift, l=0.4;
        qf: quadrupole, l=0.4, k1=5; qd: quadrupole, l=0.4, k1=-4.7;
        cell: line=(qf, d, qd, d); ring: line=(12*cell); use, sequence=ring;""")
    result = json.loads(command("compare", "ring.madx", "--json", "--turns", 20))
    assert "(TRACK; both with paraxial quadrupoles)" in result["peer"]
    assert max(result["differences"].values()) < 1e-9
