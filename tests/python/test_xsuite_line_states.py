"""Xsuite lines with frozen variables, after tracking along a ramp, and with particle-in-cell."""

import json
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
import xsuite_oracle as oracle
from support import COORDINATES, EXAMPLE_RING, assert_same_bits, random_coordinates
from xsuite_oracle import xt

pytestmark = pytest.mark.usefixtures("workspace")

LOADERS = pytest.mark.parametrize("load", [sl.from_xsuite, oracle.to_sixlane])
ENERGY = xt.Particles.part_energy_varnames()
FROZEN = {"zeta": ["zeta"], "delta": ENERGY, "zeta delta": ["zeta", *ENERGY]}


@pytest.fixture
def line():
    elements = [
        xt.Quadrupole(length=0.5, k1=0.1),
        xt.Cavity(voltage=5e6, frequency=4e8, phase=0.5),
        xt.Bend(length=2, angle=0.1),
        xt.CrabCavity(crab_voltage=1e6, frequency=4e8),
        xt.ZetaShift(dzeta=1e-3),
        xt.Drift(length=3),
    ]
    return oracle.make_line(elements, sl.Reference(p0c=2e9))


def tracked(ring, start, device="cpu", **options):
    beam = sl.Particles(ring.reference, **start)
    sl.TrackJob(ring, beam, device, **options).track(2)
    return beam


@LOADERS
@pytest.mark.parametrize("held", FROZEN)
def test_frozen_coordinates_act_but_do_not_change(line, load, held, device):
    start = random_coordinates(8, x=1e-3, px=1e-4)
    theirs = xt.Particles(p0c=2e9, **start)
    # Xsuite has no prebuilt kernel with frozen variables, so they are put back after each element.
    for index in [*range(len(line.element_names))] * 2:
        line.track(theirs, ele_start=index, num_elements=1)
        for name in held.split():
            setattr(theirs, name, start[name])
    line.freeze_vars(FROZEN[held])
    ours = tracked(load(line), start, device)
    for name in COORDINATES:
        np.testing.assert_allclose(ours[name], getattr(theirs, name), rtol=1e-9, atol=1e-14)
        assert (ours[name] == start[name]).all() == (name in held.split())


def test_freezing_both_is_tracking_in_4d_and_can_be_undone(line):
    start = random_coordinates(8)
    ring = sl.from_xsuite(line)
    free, in_4d = tracked(ring, start), tracked(ring, start, freeze_longitudinal=True)
    for state, expected in ((True, in_4d), (False, free)):
        line.freeze_longitudinal(state)
        ring.refresh()
        assert_same_bits(tracked(ring, start), expected)


@pytest.mark.parametrize("held", FROZEN)
def test_frozen_variables_are_saved(ring, held):
    ring.freeze_zeta, ring.freeze_energy = flags = ("zeta" in held, "delta" in held)
    for name in ("ring.json", "ring.sxl"):
        ring.save(name)
        again = sl.Elements.load(name)
        assert (again.freeze_zeta, again.freeze_energy) == flags
    config = xt.load("ring.json").config
    assert {key for key in config if "FREEZE" in key} == {f"FREEZE_VAR_{v}" for v in FROZEN[held]}
    again = sl.Elements.load("ring.json")
    again.freeze_zeta = again.freeze_energy = False
    again.save("ring.json")
    assert "FREEZE" not in Path("ring.json").read_text()


@pytest.mark.parametrize("held", FROZEN)
def test_optics_and_studies_of_a_frozen_ring_are_in_4d(ring, held, command):
    free = ring.twiss()
    grid = {"turns": 20, "nemitt_x": 1e-6, "nemitt_y": 1e-6, "angles": 2}
    in_4d = sl.Study("da", ring, freeze_longitudinal=True, **grid).run()
    ring.freeze_zeta, ring.freeze_energy = "zeta" in held, "delta" in held
    frozen = ring.twiss()
    for name in ("qx", "qy", "dqx", "betx", "dx", "slip_factor"):
        np.testing.assert_allclose(frozen[name], free[name], rtol=1e-12)
    with pytest.raises(sl.Error, match="no synchrotron motion, since its option freeze_"):
        ring.twiss("6d")
    result = sl.Study("da", ring, **grid).run()
    assert not result.synchrotron_motion
    if held == "zeta delta":
        for name in set(result) - {"freeze_longitudinal"}:
            np.testing.assert_array_equal(result[name], in_4d[name], name)
    ring.save("ring.json")
    assert "the longitudinal motion is frozen" in command("check", "ring.json")


@LOADERS
@pytest.mark.parametrize("names", [["x", "px"], ["delta", "zeta"]], ids=str)
def test_other_frozen_variables_are_refused_by_name(line, load, names):
    line.freeze_vars(names)
    with pytest.raises(sl.UnsupportedError, match=f"FREEZE_VAR_{names[0]}"):
        load(line)
    line.unfreeze_vars(names)
    assert not load(line).freeze_energy


def test_comparing_a_frozen_line_asks_for_xsuites_compiler(ring, command):
    ring.freeze_energy = True
    ring.save("ring.json")
    with xt.settings.override(allow_kernel_compilation=False):
        assert "XSUITE_ALLOW_KERNEL_COMPILATION=1" in command("compare", "ring.json", status=1)


@pytest.mark.slow
@pytest.mark.parametrize("held", FROZEN)
def test_xsuites_own_frozen_kernel_agrees(line, held):
    line.freeze_vars(FROZEN[held])
    with xt.settings.override(allow_kernel_compilation=True):
        ours, theirs = oracle.track_both(line, sl.Reference(2e9), random_coordinates(8), turns=3)
    for name in COORDINATES:
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-9, atol=1e-14)


def test_an_older_file_freezes_ptau():
    saved = json.loads(EXAMPLE_RING.read_text())
    saved["config"] = {f"FREEZE_VAR_{name}": True for name in ("ptau", "delta", "rpp", "rvv")}
    assert sl.Elements.parse(json.dumps(saved)).freeze_energy


def test_a_frozen_line_cannot_radiate_or_join_a_free_one(line):
    free, frozen = sl.from_xsuite(line), sl.from_xsuite(line)
    frozen.freeze_energy = True
    with pytest.raises(sl.ArgumentError, match="freeze_energy differs"):
        sl.TrackJob(free).add_variant(frozen)
    frozen.configure_radiation("mean")
    with pytest.raises(sl.UnsupportedError, match=r"is to radiate, but .* freeze_energy"):
        sl.TrackJob(frozen)


@LOADERS
def test_a_ramped_line_imports_as_before_once_xsuite_has_tracked_it(line, load):
    line.energy_program = xt.EnergyProgram(t_s=np.array([0, 1e-5]), p0c=np.array([2e9, 2.1e9]))
    line.enable_time_dependent_vars = True
    before, live = load(line), sl.from_xsuite(line)
    line.track(xt.Particles(p0c=2e9), num_turns=5)
    assert line.particle_ref.p0c[0] > 2e9
    after = load(line)
    assert after.reference == before.reference
    start = random_coordinates(4)
    assert_same_bits(tracked(after, start), tracked(before, start))
    assert live.refresh() == []
    assert live.reference == before.reference


def line_with_grids(solver):
    xf = pytest.importorskip("xfields")
    profile = xf.LongitudinalProfileQGaussian(number_of_particles=1e11, sigma_z=0.1)
    kicks = [
        xf.SpaceChargeBiGaussian(length=2, sigma_x=x, sigma_y=1e-3, longitudinal_profile=profile)
        for x in (1e-3, 2e-3)
    ]
    line = oracle.make_line({"a": kicks[0], "d": xt.Drift(length=1), "b": kicks[1]})
    xf.replace_spacecharge_with_PIC(line, 6, 6, 32, 24, 12, 4, 3, (-0.6, 0.6), solver=solver)
    return line


@pytest.mark.parametrize("solver", ["FFTSolver2p5D", "FFTSolver2p5DAveraged", "FFTSolver3D"])
@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("opencl", marks=pytest.mark.slow)], indirect=True
)
def test_a_line_with_particle_in_cell(solver, device):
    line = line_with_grids(solver)
    ring = sl.from_xsuite(line)
    assert ring["a"].x_range[1] < ring["b"].x_range[1]
    random = np.random.default_rng(1)
    start = {name: random.normal(0, 1e-3, 2000) for name in ("x", "y")}
    start |= {"zeta": random.normal(0, 0.1, 2000), "weight": 5e7}
    ours, theirs = oracle.make_beams(ring.reference, start)
    sl.TrackJob(ring, ours, device).track()
    expected = oracle.track(line, theirs)
    for name in ("px", "py"):
        assert np.abs(ours[name] - expected[name]).max() < 1e-7 * np.abs(expected[name]).max()
    assert ring.refresh() == []
    line.get("b").length = 3
    assert ring.refresh() == ["b"]
    ring.save("ring.json")
    assert sl.Elements.load("ring.json")["b"].x_range[1] == line.get("b").fieldmap.x_grid[-1]


def test_a_grid_with_a_fixed_field_is_refused_unless_it_is_off():
    line = line_with_grids("FFTSolver2p5D")
    line.get("a").update_on_track = False
    with pytest.raises(sl.UnsupportedError, match="fieldmap, in 'a'"):
        sl.from_xsuite(line)
    line.get("a").length = 0
    assert sl.from_xsuite(line)["a"].length == 0
