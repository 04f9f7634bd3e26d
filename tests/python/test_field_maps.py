"""Electron clouds, from Python and imported from Xfields."""

import numpy as np
import pytest

import sixlane as sl
from support import COORDINATES


@pytest.fixture
def line():
    xf, xt = pytest.importorskip("xfields"), pytest.importorskip("xtrack")
    grid = {
        "x_grid": np.linspace(0, 0.01, 5),
        "y_grid": np.linspace(-0.01, 0.01, 6),
        "z_grid": np.linspace(-0.3, 0.3, 4),
    }
    # The flag skips the build of kernels that a filled map never uses.
    table = xf.TriCubicInterpolatedFieldMap(**grid, mirror_x=1, _prebuilding_kernels=True)
    table._phi_taylor[:] = np.random.default_rng(1).normal(0, 1e-7, 8 * 5 * 6 * 4)
    shared = {"fieldmap": table, "_buffer": table._buffer}
    shifts = {"x_shift": 1e-3, "y_shift": -2e-3, "zeta_shift": 0.01}
    kicks = {"dipolar_px_kick": 1e-6, "dipolar_py_kick": 2e-6, "dipolar_pzeta_kick": 3e-6}
    elements = {
        "first": xf.ElectronCloud(length=2, **shifts, **kicks, **shared),
        "drift": xt.Drift(length=1),
        "second": xf.ElectronCloud(length=-1e-9, **shared),
    }
    line = xt.Line(elements=elements, element_names=list(elements))
    line.particle_ref = xt.Particles(p0c=2e9)
    line.build_tracker(_buffer=table._buffer)
    return line


def assert_tracks_alike(line, ours):
    sizes = np.array([[0.011, 1e-4, 0.01, 1e-4, 0.3, 1e-3]]).T
    values = sizes * np.random.default_rng(2).uniform(-1, 1, (6, 300))
    start = dict(zip(COORDINATES, values, strict=True))
    beam = sl.Particles(ours.reference, **start)
    sl.TrackJob(ours, beam).track(progress=False)
    theirs = pytest.importorskip("xtrack").Particles(p0c=2e9, **start)
    line.track(theirs)
    theirs.sort(interleave_lost_particles=True)
    np.testing.assert_array_equal(beam.state, theirs.state)
    np.testing.assert_array_equal(beam.at_element, theirs.at_element)
    assert set(beam.state) == {sl.State.ALIVE, sl.State.OUTSIDE_MAP}
    alive = theirs.state > 0
    for name in COORDINATES:
        expected = getattr(theirs, name)[alive]
        np.testing.assert_allclose(beam.read(name)[alive], expected, rtol=0, atol=1e-15)


def test_clouds_share_their_map_and_follow_its_changes(line):
    ours = sl.from_xsuite(line)
    assert ours["first"].fieldmap == ours["second"].fieldmap == "first::fieldmap"
    assert_tracks_alike(line, ours)

    line["first"].fieldmap._phi_taylor[::8] *= 2
    line["second"].length = 0.5
    assert sorted(ours.refresh()) == ["first::fieldmap", "second"]
    assert_tracks_alike(line, ours)
    assert ours.refresh() == []

    line["first"].fieldmap._phi_taylor[3] = np.nan
    with pytest.raises(sl.ArgumentError, match="field map of 'first' is not finite"):
        ours.refresh()


def test_a_map_shifts_the_tune_as_a_quadrupole_does(ring):
    _, y, x = np.mgrid[-1:1:2j, -0.01:0.01:5j, 0:0.01:4j]
    grid = {"nx": 4, "ny": 5, "nz": 2, "dx": 0.01 / 3, "dy": 0.005, "dz": 2, "mirror_x": True}
    table = sl.TriCubicInterpolatedFieldMap(phi=(x**2 - y**2) / 2, y_min=-0.01, z_min=-1, **grid)
    magnetic = ring.copy()
    magnetic.append(sl.Multipole(knl=[0, 0.01]))
    ring.define(table, "map")
    ring.append(sl.ElectronCloud(fieldmap="map", length=0.01))
    ours, expected = ring.twiss(), magnetic.twiss()
    assert (ours.qx, ours.qy) == pytest.approx((expected.qx, expected.qy), abs=1e-9)
