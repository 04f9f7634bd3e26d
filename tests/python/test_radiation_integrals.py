"""The radiation integrals: against closed forms, the equilibrium of the maps, and peers."""

import json
import math

import numpy as np
import pytest

import sixlane as sl
from electron_ring import make_ring, radiation_integrals
from machines import at_ring, load_madx
from support import output_of, run_command, shared_file

ELECTRONS = sl.Reference(1e9, sl.ELECTRON_MASS, -1)
CELLS = 8


def light_source(bend=sl.Bend, **attributes):
    """Return a ring of combined-function bends, whose RF hardly couples the planes."""
    ring = sl.Elements(reference=ELECTRONS)
    size = {"length_straight" if bend is sl.RBend else "length": 2.0}
    for cell in range(CELLS):
        ring.append(sl.Quadrupole(length=0.3, k1=2.3), f"q{cell}")
        ring.append(sl.Drift(length=1.0))
        ring.append(bend(**size, angle=2 * math.pi / CELLS, k1=-0.33, **attributes), f"b{cell}")
        ring.append(sl.Drift(length=1.0))
    ring.append(sl.Cavity(voltage=1e5, harmonic=1, lag=180), "cavity")
    return ring


def assert_is_equilibrium(ring, tolerance, modes="x"):
    ours = ring.twiss(radiation_integrals=True)
    ring.configure_radiation("mean")
    ring.taper()
    theirs = ring.twiss("6d", radiation_integrals=True)
    # An orbit of another length makes the RF hold the beam off momentum.
    ours = theirs if modes == "xy" else ours
    names = ["energy_loss", "partition_number_x", "partition_number_y", "partition_number_zeta"]
    for name in (*names, *(f"eq_gemitt_{mode}" for mode in modes)):
        assert ours[f"rad_int_{name}"] == pytest.approx(theirs[name], rel=tolerance), name
    assert ours.rad_int_sigma_delta == pytest.approx(theirs.eq_sigma_delta, rel=tolerance)
    assert ours.rad_int_damping_constant_x_s * theirs.damping_time_x == pytest.approx(1, tolerance)
    assert ours.rad_int_sigma_zeta == pytest.approx(theirs.eq_sigma_zeta, rel=5e-3)
    assert ours.rad_int_bucket_height == pytest.approx(theirs.bucket_height, rel=5e-3)
    assert ours.rad_int_qs == pytest.approx(theirs.qs, rel=5e-3)
    assert ours.sigma_x == pytest.approx(theirs.sigma_x, rel=5e-3)


def test_a_weak_focusing_ring_has_its_closed_form():
    radius, index = 2.0, 0.6
    bend = sl.Bend(length=2 * math.pi * radius, angle=2 * math.pi, k1=-index / radius**2)
    bend.model, bend.num_multipole_kicks = "mat-kick-mat", 1
    twiss = sl.Elements([bend], ELECTRONS).twiss(radiation_integrals=True)
    dispersion = radius / (1 - index)
    expected = {
        "i1x": 2 * math.pi * dispersion,
        "i2": 2 * math.pi / radius,
        "i3": 2 * math.pi / radius**2,
        "i4x": 2 * math.pi * dispersion * (1 - 2 * index) / radius**2,
        "i5x": 2 * math.pi * dispersion**2 * math.sqrt(1 - index) / radius**3,
        "partition_number_x": index / (1 - index),
    }
    assert {name: twiss[f"rad_int_{name}"] for name in expected} == pytest.approx(expected, 1e-10)
    assert "rad_int_sigma_zeta" not in twiss


def test_a_ring_of_sectors_has_the_integrals_of_its_matrices():
    ring, expected = make_ring(1e9, 5.0, "mean"), radiation_integrals(1e9, 5.0)
    twiss = ring.twiss(radiation_integrals=True)
    assert twiss.rad_int_energy_loss == pytest.approx(expected["energy_loss"], rel=1e-6)
    assert twiss.rad_int_eq_gemitt_x == pytest.approx(expected["eq_gemitt_x"], rel=1e-5)
    assert twiss.rad_int_sigma_delta == pytest.approx(expected["energy_spread"], rel=1e-6)
    assert twiss.rad_int_i1x / twiss.length == pytest.approx(twiss.momentum_compaction_factor, 1e-8)


@pytest.mark.parametrize(
    "magnets",
    [
        {"edge_entry_angle": 0.1, "edge_exit_angle": 0.05},
        {"bend": sl.Magnet},
        {"bend": sl.RBend, "edge_entry_angle": -0.3, "edge_exit_angle": -0.3},
    ],
    ids=["edges", "magnet", "rectangular"],
)
def test_bends_give_the_equilibrium_of_their_maps(magnets):
    assert_is_equilibrium(light_source(**magnets), 2e-3)


def test_orbits_and_coupling_give_the_equilibrium_of_the_maps():
    ring = light_source()
    ring["q1"].shift_x, ring["q2"].shift_y, ring["q3"].rot_s_rad = 8e-3, 5e-3, 0.02
    ring["q4"].rot_x_rad, ring["q5"].rot_y_rad, ring["b2"].rot_s_rad_no_frame = 0.05, 0.05, 0.01
    ring.insert("q6", sl.UniformSolenoid(length=0.3, ks=0.3, rot_y_rad=0.1))
    assert_is_equilibrium(ring, 2e-3, "xy")


def test_a_wiggler_gives_the_equilibrium_of_its_map():
    ring = light_source()
    bare = ring.twiss(radiation_integrals=True)
    ring.insert("q3", sl.Wiggler(length=0.4, period=0.1, peak_field=2.5, rigidity=3.3356))
    twiss, curvature = ring.twiss(radiation_integrals=True), 2.5 / 3.3356
    assert twiss.rad_int_i2 - bare.rad_int_i2 == pytest.approx(0.2 * curvature**2, rel=1e-4)
    third = 0.4 * 4 / (3 * math.pi) * curvature**3
    assert twiss.rad_int_i3 - bare.rad_int_i3 == pytest.approx(third, rel=1e-4)
    assert_is_equilibrium(ring, 2e-3)


def test_a_wiggler_makes_its_own_dispersion():
    wiggler = sl.Wiggler(length=0.1, period=0.1, peak_field=1.0, rigidity=10.0)
    twiss = sl.Elements([wiggler], ELECTRONS).twiss(betx=50, bety=50, radiation_integrals=True)
    wave_number = 2 * math.pi / 0.1
    expected = 4 / (15 * math.pi) * 50 * 0.1 * 0.1**5 / wave_number**2
    assert twiss.rad_int_i5x == pytest.approx(expected, rel=1e-4)
    assert "rad_int_eq_gemitt_x" not in twiss


def test_slices_and_cells_give_the_integrals_of_the_ring():
    ring = light_source(edge_entry_angle=0.1)
    whole = ring.twiss(radiation_integrals=True)
    cell = ring.twiss(start="q2", end=ring.find("q3") - 1, radiation_integrals=True)
    ring.slice(40)
    thin = ring.twiss(radiation_integrals=True)
    for name in (f"rad_int_{name}" for name in ("i1x", "i2", "i3", "i4x", "i5x")):
        assert CELLS * cell[name] == pytest.approx(whole[name], rel=1e-10)
        assert thin[name] == pytest.approx(whole[name], rel=2e-3)


@pytest.mark.parametrize("name", [None, pytest.param("hmba.mat", marks=pytest.mark.slow)])
def test_the_integrals_are_those_of_pyat(name):
    theirs = at_ring(name).disable_6d(copy=True)
    twiss = sl.from_pyat(theirs).twiss(radiation_integrals=True)
    ours = [twiss[f"rad_int_{name}"] for name in ("i1x", "i2", "i3", "i4", "i5x")]
    expected = np.array(theirs.get_radiation_integrals()) * theirs.periodicity
    np.testing.assert_allclose(ours, expected, rtol=2e-4)


@pytest.mark.parametrize(
    ("file", "line", "p0c", "emittance"),
    [("par.lte", "PAR", 450e6, 336.2e-9), ("aps.lte", "RING", 7e9, 2.514e-9)],
)
def test_the_command_gives_the_emittance_of_elegant(file, line, p0c, emittance):
    words = ("twiss", shared_file(f"elegant/{file}"), "--sequence", line, "--p0c", p0c)
    printed = json.loads(output_of(run_command(*words, "--json")))
    assert printed["rad_int_eq_gemitt_x"] == pytest.approx(emittance, rel=3e-4)
    assert "Equilibrium emittance" in output_of(run_command(*words))


@pytest.mark.slow
def test_the_sls_has_the_equilibrium_of_its_maps():
    ring = load_madx("sls")
    ours = ring.twiss(radiation_integrals=True)
    ring.append(sl.Cavity(voltage=2e6, harmonic=1, lag=180))
    ring.configure_radiation("mean")
    ring.taper()
    assert ours.rad_int_eq_gemitt_x == pytest.approx(ring.twiss("6d").eq_gemitt_x, rel=2e-3)


INTEGRALS = ("i1x", "i1y", "i2", "i3", "i4x", "i4y", "i5x", "i5y")


@pytest.mark.parametrize(
    "method", ["BndMPoleSymplectic4Pass", "ExactSectorBendPass", "BendLinearPass"]
)
@pytest.mark.parametrize("alignment", [{}, {"rot_s_rad": 0.7}, {"shift_x": 3e-3, "shift_y": -2e-3}])
def test_slices_of_a_magnet_from_pyat_have_its_integrals(method, alignment):
    steps = {} if "Linear" in method else {"NumIntSteps": 120}
    faces = {"EntranceAngle": 0.1, "ExitAngle": 0.2}
    line = sl.Elements(reference=ELECTRONS)
    bend = line.append(
        sl.ATElement(PassMethod=method, length=1, BendingAngle=0.3, **steps, **faces)
    )
    for name, value in ({"k1": -0.4} | alignment).items():
        setattr(bend, name, value)

    def integrals():
        twiss = line.twiss(betx=3, bety=5, dx=0.2, dy=0.1, x=1e-3, radiation_integrals=True)
        return [twiss[f"rad_int_{name}"] for name in INTEGRALS]

    whole = integrals()
    assert whole[2] == pytest.approx(0.3**2, rel=0.02)
    line.slice(3)
    # A whole bend's shift is taken to keep its direction in the frame, which turns by the angle.
    tolerance = 1e-7 + 0.3 * alignment.get("shift_x", 0)
    assert integrals() == pytest.approx(whole, rel=tolerance, abs=1e-12)


@pytest.mark.parametrize("method", ["BndMPoleSymplectic4E2Pass", "ExactRectangularBendPass"])
def test_a_magnet_from_pyat_that_has_no_slices_has_integrals(method):
    bend = sl.ATElement(PassMethod=method, length=2, BendingAngle=0.2, NumIntSteps=20)
    twiss = sl.Elements([bend], ELECTRONS).twiss(betx=1, bety=1, radiation_integrals=True)
    assert twiss.rad_int_i2 == pytest.approx(0.02, rel=1e-9)
    assert twiss.rad_int_i1x == pytest.approx(2 - 10 * math.sin(0.2), rel=0.02)


def test_a_vertical_bend_from_pyat_has_the_integrals_of_a_horizontal_one():
    bend = sl.ATElement(PassMethod="BndMPoleSymplectic4Pass", length=2, BendingAngle=0.2)
    line = sl.Elements([bend], ELECTRONS)
    flat = line.twiss(betx=3, bety=3, radiation_integrals=True)
    bend.rot_s_rad = math.pi / 2
    rolled = line.twiss(betx=3, bety=3, radiation_integrals=True)
    for name in ("rad_int_i1", "rad_int_i4", "rad_int_i5"):
        assert rolled[f"{name}y"] == pytest.approx(flat[f"{name}x"], rel=1e-12)
        assert abs(rolled[f"{name}x"]) < 1e-15 < flat[f"{name}x"]
