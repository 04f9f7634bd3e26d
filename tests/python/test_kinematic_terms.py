"""Drifts and straight magnets whose model is open have the fourth order in the momenta."""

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


@pytest.mark.parametrize("named", [{"model": "mat-kick-mat"}, {"discretisation": "xsuite"}])
def test_a_named_discretisation_stays_paraxial(named):
    start = (1e-2, 2e-2, -1e-2, 1e-2)
    ours = tracked(sl.Quadrupole(length=1, k1=0.5, **named), start)
    assert ours == pytest.approx(integrated(start, 1, 0.5, exact=False), abs=1e-14)


SPACES = {
    "Drift": {},
    "Device": {},
    "Cavity": {},
    "CrabCavity": {},
    "Quadrupole": {"num_multipole_kicks": 3},
    "Sextupole": {"num_multipole_kicks": 3},
    "Octupole": {"num_multipole_kicks": 3},
    "Multipole": {"num_multipole_kicks": 3, "isthick": True},
}
LENS, HALF_CELL, CELLS = 0.55, 2.0, 3


def thin_ring(kind, **named):
    ring = sl.Elements(reference=REFERENCE)
    for sign in (1, -1) * CELLS:
        space = getattr(sl, kind)(length=HALF_CELL, **SPACES[kind] | named)
        ring.extend([sl.Multipole(knl=[0, sign * LENS]), space])
    return ring


def detuning_of(ring):
    form = ring.taylor_map(3, method="4d").normal_form()
    return np.array([form[name] for name in DETUNING])


def kinematic_detuning():
    """The mean of (px^2 + py^2)^2 / 8 over the phases. In a FODO cell, gamma is a constant."""
    sine = LENS * HALF_CELL / 2
    gamma = LENS / np.sqrt(1 - sine**2)
    return np.array([3 / 8, 1 / 4, 3 / 8]) * gamma**2 * 2 * CELLS * HALF_CELL / (2 * np.pi)


@pytest.mark.parametrize("kind", SPACES)
@pytest.mark.parametrize("style", [None, "thick", "teapot"])
def test_a_linear_ring_has_its_kinematic_detuning(tmp_path, kind, style):
    ring = thin_ring(kind)
    if style:
        ring.slice(2, style=style)
    ring.save(tmp_path / "ring.json")
    for line in ring, sl.Elements.load(tmp_path / "ring.json"):
        assert detuning_of(line) == pytest.approx(kinematic_detuning(), rel=1e-12)


@pytest.mark.parametrize("kind", SPACES)
@pytest.mark.parametrize("style", [None, "teapot"])
def test_xsuite_reads_the_exact_model(tmp_path, kind, style):
    xt = pytest.importorskip("xtrack")
    line = sl.Elements([getattr(sl, kind)(length=1, **SPACES[kind])], REFERENCE)
    if style:
        line.slice(2, style=style)
    line.save(tmp_path / "line.json")
    theirs = xt.load(tmp_path / "line.json")
    particles = xt.Particles(p0c=1e9, px=0.6)
    theirs.track(particles)
    assert particles.x[0] == pytest.approx(0.75, abs=1e-14)


@pytest.mark.parametrize("kind", SPACES)
def test_a_file_of_xsuite_that_names_no_model_is_paraxial(tmp_path, kind):
    described = {"__class__": kind, "length": 1, **SPACES[kind]}
    path = tmp_path / "line.json"
    path.write_text(json.dumps({"elements": {"e": described}, "element_names": ["e"]}))
    loaded = sl.Elements.load(path)
    loaded.save(path)
    for element in loaded[0], sl.Elements.load(path)[0]:
        assert tracked(element, (0, 0.6, 0, 0)) == pytest.approx([0.6, 0.6, 0, 0], abs=1e-15)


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


@pytest.mark.parametrize("kicks", [0, 40])
def test_a_ring_that_is_built_here_agrees_with_ptc(madx, kicks):
    madx.input("""beam, particle=proton, pc=1; d: drift, l=0.7; b: sbend, l=1, angle=pi/5;
        qf: quadrupole, l=0.3, k1=1.9; qd: quadrupole, l=0.3, k1=-1.6; rf: rfcavity, l=0.5;
        ring: line=(5*(qf, d, b, qd, rf, b)); use, sequence=ring;""")

    def built(drift, cavity, quadrupole):
        ring = sl.Elements(reference=REFERENCE)
        for _ in range(5):
            for k1, space in (
                (1.9, sl.Drift(length=0.7, **drift)),
                (-1.6, sl.Cavity(length=0.5, **cavity)),
            ):
                magnet = sl.Quadrupole(length=0.3, k1=k1, num_multipole_kicks=kicks, **quadrupole)
                ring.extend([magnet, space, sl.Bend(length=1, angle=np.pi / 5)])
        return values_of(ring)

    ours, theirs = built({}, {}, {}), values_of_ptc(madx)
    paraxial = built({"model": "expanded"}, {"model": "adaptive"}, {"model": "mat-kick-mat"})
    assert (abs(ours - theirs) < 1e-3 * abs(paraxial - theirs)).all(), (ours, theirs, paraxial)


def test_compare_allows_for_the_paraxial_quadrupoles_of_track(command):
    pytest.importorskip("cpymad")
    Path("ring.madx").write_text("""beam, particle=proton, pc=1; d: drift, l=0.4;
        qf: quadrupole, l=0.4, k1=5; qd: quadrupole, l=0.4, k1=-4.7;
        cell: line=(qf, d, qd, d); ring: line=(12*cell); use, sequence=ring;""")
    result = json.loads(command("compare", "ring.madx", "--json", "--turns", 20))
    assert "(TRACK; both with paraxial quadrupoles)" in result["peer"]
    assert max(result["differences"].values()) < 1e-9
