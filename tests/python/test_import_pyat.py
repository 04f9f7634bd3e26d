"""pyAT's lattices, tracked here and in pyAT."""

import json
import sys

import numpy as np
import pytest

import sixlane as sl
from pyat_oracle import (
    LARGE,
    MACHINES,
    SMALL,
    assert_tracks_alike,
    at,
    element,
    lattice,
    shipped,
    track,
    track_in_pyat,
    vectors,
)
from sixlane._ffi import _abi
from sixlane.importers import _comparison
from support import assert_same_bits, read_csv

pytestmark = pytest.mark.filterwarnings("ignore:.*pyAT warns of", "ignore::at.AtWarning")

SHIPPED = sorted(each.name for each in MACHINES.iterdir() if each.name.endswith((".m", ".mat")))
UNREADABLE = "errnoclass.mat"

SYMPLECTIC_FORM = np.kron(np.eye(3), [[0, 1], [-1, 0]])


# ---- The rings that come with pyAT ---------------------------------------------------------------


@pytest.mark.parametrize("name", [name for name in SHIPPED if name != UNREADABLE])
def test_shipped_rings_agree_after_one_turn(name):
    assert_tracks_alike(shipped(name), vectors(SMALL), 1e-8)


def test_the_ring_that_pyat_cannot_read_agrees_without_its_stale_gradients(tmp_path):
    with pytest.raises(sl.FormatError, match=r"pyAT cannot load .*QF1J: Conflicting"):
        sl.from_pyat(MACHINES / UNREADABLE)

    matlab = pytest.importorskip("scipy.io")
    (cells,) = (v for k, v in matlab.loadmat(str(MACHINES / UNREADABLE)).items() if k[0] != "_")
    for index, cell in np.ndenumerate(cells):
        cells[index] = {key: cell[key][0, 0] for key in cell.dtype.names if key != "K"}
    matlab.savemat(tmp_path / "mended.mat", {"RING": cells}, long_field_names=True)
    assert_tracks_alike(at.load_lattice(tmp_path / "mended.mat"), vectors(SMALL), 1e-8)


def test_a_ring_with_its_cavities_off_keeps_delta():
    ring, start = shipped("thomx.m").disable_6d(copy=True), vectors(SMALL)
    assert_tracks_alike(ring, start, 1e-9, turns=10)
    np.testing.assert_array_equal(track(sl.from_pyat(ring), start, 10).delta, start[4])


@pytest.mark.parametrize("name", ["hmba.mat", "thomx.m", "dba.mat"])
def test_optics_are_pyats(name):
    ring = shipped(name).disable_6d(copy=True)
    ours = sl.from_pyat(ring, periods=1).twiss()
    _, _, theirs = ring.get_optics(refpts=range(len(ring) + 1))
    np.testing.assert_allclose([ours.qx, ours.qy], theirs.mu[-1] / (2 * np.pi), atol=1e-7)
    np.testing.assert_allclose(np.c_[ours.betx, ours.bety], theirs.beta, rtol=1e-6)
    assert ours.momentum_compaction_factor == pytest.approx(ring.get_mcf(), rel=1e-5)


# ---- Random elements -----------------------------------------------------------------------------


def draw_misalignment(random):
    """Shifts and rolls, which have ops of their own, or any rigid motion, or none."""
    moved = at.Drift("moved", 1.0)
    names = [(), ("dx", "dy", "tilt"), ("dx", "dy", "dz", "tilt", "pitch", "yaw")]
    moved.transform(**{name: random.uniform(-2e-3, 2e-3) for name in names[random.integers(3)]})
    return {name: getattr(moved, name, None) for name in ("T1", "R1", "R2", "T2")}


def draw_attributes(random):
    """All that any pass method reads, so that each must also ignore the right ones."""

    def some(size, count=None):
        return random.uniform(-size, size, count) * (random.random(count) < 0.75)

    scales = np.array([0.01, 1.5, 10.0, 100.0, 1000.0])
    attributes = {
        "PolynomB": some(scales, 5),
        "PolynomA": some(0.2 * scales, 5),
        "MaxOrder": int(random.integers(5)),
        "NumIntSteps": int(random.integers(1, 7)),
        "KickAngle": some(5e-3, 2),
        "FieldScaling": 1 + some(0.05),
        "BendingAngle": random.choice([-1, 1]) * random.uniform(0.05, 0.4),
        "FullGap": abs(some(0.05)),
        "gK": abs(some(0.03)),
        "fringeIntM0": some(1e-2, 5),
        "fringeIntP0": some(1e-2, 5),
        "M66": np.asfortranarray(np.eye(6) + some(0.1, (6, 6))),
        "Tijk": np.asfortranarray(some(0.5, (6, 6, 6))),
        "RApertures": np.array([-0.9, 0.8, -0.7, 0.9]),
        "EApertures": np.array([0.9, 0.8]),
    }
    sizes = {"EntranceAngle": 0.2, "ExitAngle": 0.2, "FringeInt1": 0.7, "FringeInt2": 0.7}
    sizes |= {"H1": 0.5, "H2": 0.5, "X0ref": 5e-3, "RefDZ": 1e-3, "ByError": 1e-2, "K": 1.0}
    sizes |= {"InvRho": 0.7, "KxKz": 0.5, "TimeLag": 0.3, "PhaseLag": 3.0, "Voltage": 1e7}
    attributes |= {name: float(some(size)) for name, size in sizes.items()}
    attributes["Frequency"] = random.uniform(1e8, 1e9)
    for side in ("Entrance", "Exit"):
        attributes[f"FringeBend{side}"] = int(random.integers(4))
        attributes[f"FringeQuad{side}"] = int(random.integers(3))
    attributes |= draw_misalignment(random)
    return {name: value for name, value in attributes.items() if value is not None}


THIN = ["IdentityPass", "ThinMPolePass", "ChangePRefPass"]
THIN_OR_THICK = ["CorrectorPass", "RFCavityPass", "CavityPass", "Matrix66Pass", "MatrixTijkPass"]
EXACT = ["ExactDriftPass", "ExactMultipolePass", "ExactSectorBendPass"]
EXACT += ["ExactRectBendPass", "ExactRectangularBendPass"]
LUMPED = ["DeltaQPass", "DeltaQRadPass", "Matrix66RadPass"]
METHODS = [
    *THIN,
    *THIN_OR_THICK,
    *EXACT,
    "DriftPass",
    "StrMPoleSymplectic4Pass",
    "BndMPoleSymplectic4Pass",
    "BndMPoleSymplectic4E2Pass",
    "BndStrMPoleSymplectic4Pass",
    "QuadLinearPass",
    "BendLinearPass",
    "SolenoidLinearPass",
    "WiggLinearPass",
    "QuadLinearFPass",
    "CrabCavityPass",
    "VariableThinMPolePass",
    *LUMPED,
]


def draw_lumped(random):
    """The series are longer than each MaxOrder, since pyAT reads one term past it."""
    attributes = {"ChromX": random.uniform(-3, 3, 4), "ChromY": random.uniform(-3, 3, 4)}
    attributes |= {"Alphac": random.uniform(-1, 1, 4), "Detuning": random.uniform(-50, 50, 3)}
    attributes |= {name: int(random.integers(3)) for name in ("Chrom_MaxOrder", "Alphac_MaxOrder")}
    for end in ("", "Rad"):
        attributes |= {f"Beta{end}": random.uniform(1, 9, 2), f"Alpha{end}": random.normal(size=2)}
        attributes[f"Dispersion{end}"] = random.uniform(-0.2, 0.2, 4)
    attributes |= {name: random.uniform(-1e-4, 1e-4, 6) for name in ("T1Rad", "T2Rad")}
    return attributes | {"M66Rad": np.asfortranarray(np.eye(6) + random.normal(0, 0.01, (6, 6)))}


def draw_signals(random):
    attributes = {"Mode": int(random.choice([0, 2, 3])), "Periodic": int(random.integers(2))}
    attributes |= {"Sinmin": random.uniform(-1.2, 0), "Sinmax": random.uniform(0, 1.2)}
    attributes["Ramps"] = np.sort(random.integers(-2, 9, 4)) - np.array([3.0, 0, 0, 0])
    for part in "AB":
        attributes[f"Amplitude{part}"] = random.uniform(-1, 1, 5) * [1e-4, 1e-2, 1, 10, 100]
        attributes[f"Frequency{part}"] = random.uniform(1e7, 1e9)
        attributes[f"Phase{part}"] = random.uniform(-3, 3)
        attributes[f"NSamples{part}"] = 4
        attributes[f"Func{part}"], attributes[f"Finterpolate{part}"] = random.normal(size=(2, 5))
        attributes[f"Tinterpolate{part}"] = np.cumsum(random.uniform(1e-10, 3e-9, 5)) - 1e-9
    moved = at.Marker("moved")
    moved.transform(**dict(zip(("dx", "dy", "tilt"), random.normal(0, 1e-3, 3), strict=True)))
    return attributes | {name: getattr(moved, name) for name in ("T1", "R1", "R2", "T2")}


OWN_DRAWS = {
    "QuadLinearFPass": lambda random: {
        name: float(random.choice([0, 1, 1]) * random.uniform(0, 1e-2)) for name in ("I1a", "I1b")
    },
    "CrabCavityPass": lambda random: {"Voltages": random.uniform(-1e6, 1e6, 2)},
    "VariableThinMPolePass": draw_signals,
    **dict.fromkeys(LUMPED, draw_lumped),
}


def draw_element(random, method, **overrides):
    attributes = draw_attributes(random) | OWN_DRAWS.get(method, lambda _: {})(random) | overrides
    thin = method in THIN or (method in THIN_OR_THICK and random.random() < 0.5)
    if method == "ThinMPolePass":
        del attributes["BendingAngle"]
    length = 0.0 if thin else random.uniform(0.3, 1.0)
    return element(method, length, method, **attributes)


def draw_lattice(seed):
    random = np.random.default_rng(seed)
    weak = {
        "PolynomB": np.array([1e-3, 0.1, 1, 10, 10]),
        "PolynomA": np.array([1e-3, 0.02, 1, 1, 1]),
    }
    # BndStrMPoleSymplectic4Pass keeps the orbit only if its faces are parallel.
    weak |= {"BendingAngle": 0.1, "EntranceAngle": 0.05, "ExitAngle": 0.05}
    weak["FieldScaling"] = random.uniform(0.998, 1.002)
    weak["M66"] = np.asfortranarray(np.eye(6) + random.uniform(-0.01, 0.01, (6, 6)))
    return lattice(*(draw_element(random, str(m), **weak) for m in random.permutation(METHODS)))


def test_every_pass_method_of_the_library_is_drawn():
    attributes = sl.Table(_abi.sxl_types_describe("ATElement"))
    (row,) = (row for row in attributes.rows() if row["name"] == "PassMethod")
    radiating = {"QuantDiffPass", "SimpleRadiationPass", "EnergyLossPass"}  # test_radiation_pyat.py
    assert set(row["choices"].split(",")) - radiating < set(METHODS)


@pytest.mark.parametrize("method", METHODS)
def test_random_elements_agree(method):
    random = np.random.default_rng(METHODS.index(method))
    for seed in range(40):
        ring = lattice(draw_element(random, method), at.Drift("d", 0.5))
        assert_tracks_alike(ring, vectors(LARGE, 8, seed), 1e-11)


@pytest.mark.parametrize("seed", range(4))
def test_random_lattices_agree_and_survive_saving(seed, tmp_path):
    ring, start = draw_lattice(seed), vectors(SMALL)
    line = sl.from_pyat(ring)
    assert_tracks_alike(ring, start, 1e-10, line=line)
    line.copy().save(tmp_path / "line.json")
    assert_same_bits(track(sl.Elements.load(tmp_path / "line.json"), start), track(line, start))


def test_bits_are_equal_on_every_back_end(opencl):
    line, start = sl.from_pyat(draw_lattice(0)), vectors(SMALL, 67)
    expected = track(line, start, device="cpu:portable")
    assert (expected.state > 0).all()
    usable = [row["id"] for row in sl.devices().rows() if not row["problem"]]
    for device in (opencl, *(name for name in usable if name.startswith("cpu"))):
        assert_same_bits(track(line, start, device=device), expected)


def symplectic_error(ring):
    """From derivatives of the fourth order, at a point far from the axis."""
    step, line = 2e-4, sl.from_pyat(ring)

    def difference(size):
        ends = (track(line, vectors(LARGE, 1) + sign * size * np.eye(6)) for sign in (1, -1))
        return np.subtract(*map(sl.particles_to_pyat, ends)) / (2 * size)

    jacobian = (4 * difference(step) - difference(2 * step)) / 3
    return np.abs(jacobian.T @ SYMPLECTIC_FORM @ jacobian - SYMPLECTIC_FORM).max()


HARD_EDGED = {"FringeQuadEntrance": 0, "FringeQuadExit": 0}
HARD_EDGED |= {"FringeBendEntrance": 0, "FringeBendExit": 0}
SYMPLECTIC = {
    **{method: {} for method in (*EXACT, "DriftPass", "CorrectorPass", "SolenoidLinearPass")},
    "RFCavityPass": {"Frequency": 1e8},
    "ThinMPolePass": {},
    "VariableThinMPolePass": {"Mode": 2},
    "StrMPoleSymplectic4Pass": HARD_EDGED,
    "BndMPoleSymplectic4Pass": HARD_EDGED,
    "BndStrMPoleSymplectic4Pass": {"FullGap": 0.0},
    "QuadLinearPass": {"PolynomB": np.array([0, 1.3])},
    "BendLinearPass": {"PolynomB": np.zeros(2), "FullGap": 0.0, "ByError": 0.0},
}


@pytest.mark.parametrize("method", SYMPLECTIC)
def test_maps_are_symplectic_where_ats_model_is(method):
    random = np.random.default_rng(1)
    for _ in range(5):
        assert symplectic_error(lattice(draw_element(random, method, **SYMPLECTIC[method]))) < 1e-9


def test_the_path_through_a_defocusing_linear_quadrupole_is_not_symplectic_as_in_at():
    assert symplectic_error(lattice(at.Quadrupole("q", 1, -1, PassMethod="QuadLinearPass"))) > 1e-4


@pytest.mark.parametrize(
    "method",
    [m for m in METHODS if m.startswith(("Str", "Bnd", "Exact"))]
    + [m for m in METHODS if "Linear" in m],
)
def test_magnets_see_only_the_rigidity(method):
    aligned = {"R1": np.eye(6), "R2": np.eye(6), "FringeQuadEntrance": 1, "FringeQuadExit": 1}
    line = sl.from_pyat(lattice(draw_element(np.random.default_rng(2), method, **aligned)))
    beam = sl.Particles(
        line.reference, x=5e-3, y=-4e-3, charge_ratio=[0.9, 1], delta=[0, 1 / 0.9 - 1]
    )
    sl.TrackJob(line, beam, "cpu").track(1, progress=False)
    np.testing.assert_allclose([beam.x[0], beam.y[0]], [beam.x[1], beam.y[1]], rtol=0, atol=1e-15)


CORNERS = {
    "no steps": at.Dipole("b", 2, 1.7, PassMethod="ExactSectorBendPass", NumIntSteps=0),
    "no steps, straight": at.Dipole("b", 1, 0.2, PassMethod="ExactRectBendPass", NumIntSteps=0),
    "too weak to bend": at.Dipole(
        "b", 1, 1e-7, 0.3, PassMethod="ExactSectorBendPass", EntranceAngle=0.01
    ),
    "no angle": at.Dipole("b", 1, 0, 0.3, PassMethod="BndMPoleSymplectic4E2Pass"),
    "no field": at.Dipole("b", 1, 0.3, PassMethod="BndMPoleSymplectic4E2Pass"),
    "a fringe alone": at.Quadrupole("q", 0, 5.0, FringeQuadEntrance=1),
    "K alone": element("QuadLinearPass", 0.5, K=1.5),
    "a length not drifted": element("IdentityPass", 0.5),
    "an offset in delta": at.Drift("d", 1, T1=np.full(6, 1e-3), T2=np.full(6, -2e-3)),
    "a scaled offset in delta": at.Quadrupole("q", 1, 1, T2=np.full(6, 1e-3), FieldScaling=1.1),
}


@pytest.mark.parametrize("name", CORNERS)
def test_corner_cases_agree(name):
    ring = lattice(CORNERS[name], at.Drift("d", 0.25))
    assert_tracks_alike(ring, vectors(LARGE), 1e-11)
    assert sl.from_pyat(ring).describe().length.sum() == ring.circumference


# ---- RF and losses -------------------------------------------------------------------------------


def test_a_cavity_that_skips_its_length_can_be_switched_on():
    cavity = at.RFCavity("rf", 0.5, 1e6, 299792458.0, 1, 1e9, PassMethod="IdentityPass")
    ring = lattice(cavity, at.Drift("d", 0.5))
    with pytest.warns(UserWarning, match="Length and IdentityPass"):
        line = sl.from_pyat(ring)
    assert_tracks_alike(ring, 1e-4 * vectors(SMALL), 1e-6, line=line)
    line["rf"].active, cavity.PassMethod = True, "RFCavityPass"
    assert_tracks_alike(ring, vectors(SMALL), 1e-11, line=line)


def test_rf_off_its_harmonic_agrees_however_the_run_is_cut():
    ring, start = shipped("esrf.m").deepcopy(), vectors(SMALL, 4)
    ring.set_rf_frequency(ring.get_rf_frequency() + 300)
    line = sl.from_pyat(ring)
    assert_tracks_alike(ring, start, 1e-8, turns=30, line=line)

    beam = sl.particles_from_pyat(line.reference, start)
    job = sl.TrackJob(line, beam, "cpu")
    for _ in range(30):
        job.track(1, progress=False)
    assert_same_bits(beam, track(line, start, 30))

    imported_on_harmonic = sl.from_pyat(shipped("esrf.m"))
    for cavity in imported_on_harmonic:
        if isinstance(cavity, sl.ATCavity):
            cavity.Frequency = ring.get_rf_frequency()
    assert_same_bits(beam, track(imported_on_harmonic, start, 30))


def test_an_aperture_may_be_open_in_one_plane():
    ring = lattice(at.Drift("d", 1, RApertures=[-5e-3, 5e-3, -np.inf, np.inf]))
    alive = np.isfinite(track_in_pyat(ring, vectors(LARGE))[0])
    assert 0 < alive.sum() < len(alive)
    assert (track(sl.from_pyat(ring), vectors(LARGE)).state > 0).tolist() == alive.tolist()


def ion_ring():
    ion = at.Particle("ion", rest_energy=4e9, charge=2)
    cavity = at.RFCavity("rf", 0.5, 1e6, 1e7, 1, 5e9)
    return lattice(cavity, at.Drift("d", 9.5), energy=5e9, particle=ion)


@pytest.mark.filterwarnings("ignore:.*speed of light")
def test_an_ion_moves_at_the_speed_of_light_as_in_pyat():
    line = sl.from_pyat(ion_ring())
    assert (line.reference, line.speed_of_light) == (sl.Reference(3e9, 4e9, 2), True)
    assert_tracks_alike(ion_ring(), vectors(LARGE), 1e-13, turns=5, line=line)


def test_an_ion_can_move_at_its_true_speed(command):
    ion_ring().disable_6d(copy=True).save("ring.repr")
    command("convert", "ring.repr", "--mass0", 3e9, "--speed", "true", "-o", "out.json")
    line = sl.Elements.load("out.json")
    assert line.reference == sl.Reference(4e9, 3e9, 2)
    slowness = 0.8 / (4.04 / np.hypot(4.04, 3))
    assert track(line, [0, 0, 0, 0, 0.01, 0]).zeta[0] == pytest.approx(10 * (1 - slowness))


def test_particles_are_lost_at_the_same_elements():
    limits = {"RApertures": [-9e-3, 8e-3, -8.5e-3, 9.5e-3], "EApertures": [1.2e-2, 1e-2]}
    ring = lattice(
        at.Aperture("rectangle", [-9.5e-3, 9.7e-3, -9.8e-3, 9.6e-3]),
        element("EAperturePass", Axes=np.array([1.3e-2, 1.1e-2])),
        element("LongtAperturePass", Limits=np.array([-2.5e-2, 2.8e-2, -3e-2, 4.5e-2])),
        at.Marker("marker", T1=[1e-3, 0, 0, 0, 0, 0], RApertures=[-8e-3, 1, -1, 1]),
        at.Quadrupole("q", 0.5, 1.0, T1=[0, 0, 1e-3, 0, 0, 0], **limits),
        at.Dipole(
            "b",
            0.5,
            0.6,
            EntranceAngle=0.3,
            ExitAngle=0.3,
            PassMethod="ExactRectBendPass",
            **limits,
        ),
        at.Drift("d", 0.5, **limits),
    )
    start = vectors(LARGE, 1000)
    losses = ring.track(start, losses=True)[2]["loss_map"]
    beam = track(sl.from_pyat(ring), start)
    lost = losses["islost"]
    assert set(losses["elem"][lost]) == set(range(len(ring)))
    np.testing.assert_array_equal(beam.state <= 0, lost)
    np.testing.assert_array_equal(beam.at_element[lost], losses["elem"][lost])
    np.testing.assert_allclose(sl.particles_to_pyat(beam), track_in_pyat(ring, start), atol=1e-14)


def test_optics_pass_an_elements_own_apertures_by():
    ring = shipped("hmba.mat").deepcopy()
    tune = sl.from_pyat(ring).twiss().qx
    ring[5].RApertures = [1e-3, 2e-3, 1e-3, 2e-3]
    assert sl.from_pyat(ring).twiss().qx == pytest.approx(tune, abs=1e-12)


def test_coordinates_convert_both_ways():
    reference = sl.Reference(1e9)
    beam = sl.particles_from_pyat(
        reference, [[1, np.nan], [2, 0], [3, 0], [4, 0], [0.5, 0], [6, 0]]
    )
    fields = ("x", "px", "y", "py", "zeta", "delta")
    assert [beam[field][0] for field in fields] == [1, 2, 3, 4, -6, 0.5]
    assert beam.state.tolist() == [sl.State.ALIVE, sl.State.APERTURE]
    back = sl.particles_to_pyat(beam)
    np.testing.assert_array_equal(back.T, [[1, 2, 3, 4, 0.5, 6], [np.nan, 0, 0, 0, 0, 0]])
    assert back.flags.f_contiguous
    assert len(sl.particles_from_pyat(reference, np.zeros(6))) == 1
    with pytest.raises(sl.ArgumentError, match=r"shape \(4, 6\)"):
        sl.particles_from_pyat(reference, np.zeros((4, 6)))


# ---- Names and refusals --------------------------------------------------------------------------


def test_only_places_that_hold_one_object_share_an_element():
    shared = at.Drift("d", 1)
    others = [at.Drift(name, 1) for name in ("d", "d:1", "", "a'\"b")]
    line = sl.from_pyat(lattice(shared, *others, shared))
    assert [each.name for each in line] == ["d:2", "d:3", "d:1", "unnamed", "a'\"b", "d:2"]


def test_one_error_lists_all_that_is_refused():
    ring = shipped("hmba.mat").enable_6d(copy=True)
    ring.append(element("pyDriftPass", 1.0, "scripted"))
    ring.append(at.Quadrupole("pushed", 1, 1, T1=[0, 0, 0, 0, 1e-3, 0]))
    ring.append(element("AperturePass", 1.0, "long", Limits=np.array([-1, 1, -1, 1.0])))
    ring.append(at.ThinMultipole("bent", [0], [0], BendingAngle=0.1))
    with pytest.raises(sl.UnsupportedError) as refusal:
        sl.from_pyat(ring)
    rows = dict(row.strip().rsplit(": ", 1) for row in str(refusal.value).splitlines()[1:])
    assert rows == {
        "pyDriftPass": "scripted",
        "a T1 or R1 that changes delta, with StrMPoleSymplectic4Pass": "pushed",
        "a Length, with AperturePass": "long",
        "a BendingAngle, with ThinMPolePass": "bent",
    }


def test_wakes_without_a_current_are_markers():
    ring = shipped("hmba.mat").enable_6d(copy=True)
    places = np.linspace(0, 1, 9)
    ring.append(at.collective.LongResonatorElement("wake", ring, places, 1e9, 1.0, 1e3))
    wakes = {f"Wake{part}": places for part in ("T", "DX", "DY", "QX", "QY", "Z")}
    switches = {f"On_{part}": 1.0 for part in ("x", "y", "qx", "qy", "z")}
    sizes = {"Nslice": 3, "Nelem": 9, "Wakefact": 1e-9, "Normfactx": 1.0, "Normfacty": 1.0}
    table = at.Element("table", PassMethod="ImpedanceTablePass", **wakes, **switches, **sizes)
    ring.append(table)
    table.Intensity = 1e10
    with pytest.raises(sl.UnsupportedError, match=r"supported:\s+ImpedanceTablePass: table$"):
        sl.from_pyat(ring)
    table.Intensity = 0.0
    assert_tracks_alike(ring, vectors(SMALL), 1e-9)


def test_wakes_can_be_switched_off():
    ring = shipped("hmba.mat").enable_6d(copy=True)
    ring.beam_current = 0.2
    ring.append(
        at.collective.LongResonatorElement("wake", ring, np.linspace(0, 1, 9), 1e9, 1.0, 1e3)
    )
    assert isinstance(sl.from_pyat(ring)["wake"], sl.WakeFromTable)
    ring.disable_6d(cavity_pass=None)
    assert isinstance(sl.from_pyat(ring)["RFC"], sl.ATCavity)
    assert_tracks_alike(ring, vectors(SMALL), 1e-9)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (at.Dipole("bad", 0, 0.1), "the length is 0"),
        (at.Quadrupole("bad", 1, 1, NumIntSteps=0), "NumIntSteps is 0"),
        (at.Quadrupole("bad", 0, 1, KickAngle=[1e-3, 0]), "KickAngle is set"),
        (at.Drift("bad", 1, EApertures=[0, 1]), "semi-axis of 0"),
        (at.Quadrupole("bad", 1, 1, fringeIntM0=np.ones(3)), "fringeIntM0 has 3 entries"),
        (at.Dipole("bad", 1, 0.1, FringeBendExit=7), "FringeBendExit"),
        (at.Drift("bad", 1, T1=np.full(6, np.nan)), "T1"),
        (element("RFCavityPass", name="bad"), "Voltage"),
        (element("CrabCavityPass", name="bad", Frequency=1e8), "Voltages"),
        (at.DeltaQ("bad", beta=[1, -1]), "Beta must have two positive"),
        (at.VariableThinMultipole("bad", AmplitudeB=1, Ramps=[0, 5, 4, 9]), "Ramps must not"),
        (element("VariableThinMPolePass", 0, "bad", Mode=2, MaxOrder=0, AmplitudeA=[1]), "FuncA"),
    ],
)
def test_bad_elements_are_named(bad, message):
    with pytest.raises(sl.Error, match=f"'bad'.*{message}"):
        sl.from_pyat(lattice(bad))


def test_other_arguments_are_refused():
    with pytest.raises(TypeError, match=r"at\.Lattice or a path, not list"):
        sl.from_pyat([at.Drift("d", 1)])
    with pytest.raises(sl.ArgumentError, match="no sequences"):
        sl.from_pyat(lattice(), sequence="ring")


# ---- Files and commands --------------------------------------------------------------------------


@pytest.mark.parametrize("suffix", [".mat", ".m", ".repr", ".json"])
def test_each_format_is_tracked_and_converted(suffix, command):
    path, start = f"ring{suffix}", vectors(SMALL)
    shipped("thomx.m").save(path)
    sl.particles_from_pyat(sl.from_pyat(path).reference, start).save("in.csv")
    command("convert", path, "-o", "ours.json.gz")
    for file, result in ((path, "direct.csv"), ("ours.json.gz", "converted.csv")):
        command("track", file, "--particles", "in.csv", "--turns", 3, "-o", result)
    end = read_csv("direct.csv")
    np.testing.assert_array_equal(read_csv("converted.csv"), end)
    ours = [end["x"], end["px"], end["y"], end["py"], end["delta"], -end["zeta"]]
    theirs = track_in_pyat(at.load_lattice(path), start, 3)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-13)


def test_the_other_commands_take_a_pyat_file(command):
    path, ring = MACHINES / "hmba.mat", shipped("hmba.mat")
    kinds = command("info", path)
    assert "Quadrupole" in kinds
    assert "ATElement" not in kinds
    optics = json.loads(command("twiss", path, "--json"))
    assert optics["length"] == pytest.approx(ring.circumference)
    assert json.loads(command("bench", path, "--count", 8, "--turns", 2, "--json"))


def test_compare_finds_no_difference_but_one_that_is_planted(command, monkeypatch):
    monkeypatch.setattr(_comparison, "_TIMING_SECONDS", 1e-3)
    result = json.loads(command("compare", MACHINES / "thomx.m", "--json"))
    assert (result["peer"], result["first_difference"]) == (f"pyAT {at.__version__}", None)
    assert (result["survivors"], result["lost_in_one"]) == (result["count"], 0)
    assert max(result["differences"].values()) < 1e-8
    assert result["speed_ratio"] > 0

    ring = shipped("thomx.m").deepcopy()
    place = ring.get_uint32_index(at.Quadrupole)[3]
    ring[place].PolynomB[1] *= 1.001
    monkeypatch.setattr(
        sl.importers.pyat.PyatImporter, "peer", lambda _: sl.importers.pyat.PyatPeer(ring)
    )
    result = json.loads(command("compare", MACHINES / "thomx.m", "--json", status=3))
    assert result["first_difference"]["index"] == place


def test_sequence_picks_a_variable_of_a_mat_file(command):
    matlab = pytest.importorskip("scipy.io")
    variables = {}
    for name, length in (("short", 1.0), ("long", 7.0)):
        lattice(at.Drift("d", length)).save("one.mat", use=name)
        variables[name] = matlab.loadmat("one.mat")[name]
    matlab.savemat("both.mat", variables)
    assert sl.from_pyat("both.mat", sequence="long")[0].length == 7
    assert "short, long" in command("info", "both.mat", "--sequence", "other", status=1)
    assert "short" in command("info", "both.mat", status=1)
    assert "only a .mat" in command("info", MACHINES / "thomx.m", "--sequence", "a", status=1)


@pytest.mark.parametrize("name", ["bad.mat", "bad.m", "bad.repr", "bad.json"])
def test_a_damaged_file_is_one_message(name, command, tmp_path):
    (tmp_path / name).write_text('{"atjson": 1, "elements": [')
    message = command("info", name, status=1)
    assert message.startswith("sixlane: pyAT ")
    assert name in message


def test_other_mistakes_are_one_message(command, monkeypatch):
    assert "cannot open absent.mat" in command("info", "absent.mat", status=1)
    assert "one file" in command("info", "a.mat", "b.mat", status=1)
    monkeypatch.setitem(sys.modules, "at", None)
    assert "sixlane[pyat]" in command("info", MACHINES / "hmba.mat", status=1)


def test_pyats_warnings_about_a_file_become_one(tmp_path):
    magnet = "atmultipole('m', 1, [0 0 0], [0 1 2], 'MaxOrder', 1, 'Energy', 1e9);..."
    (tmp_path / "ring.m").write_text(
        f"function ring = f()\nring = {{...\n{magnet}\n{magnet}\n}};\nend\n"
    )
    with pytest.warns(UserWarning, match="pyAT warns of .* truncated") as caught:
        sl.from_pyat(tmp_path / "ring.m")
    assert len(caught) == 1
