"""Studies that must answer the question with no option."""

import concurrent.futures

import numpy as np
import pytest

import sixlane as sl
from machines import at_ring, load_madx

PROTONS = sl.Reference(p0c=1e9)


def run(kind, line, **options):
    return sl.Study(kind, line, **options).run(progress=False)


@pytest.mark.parametrize("radius", [3e-4, 0.02, 0.5])
def test_grids_find_their_range(radius):
    turn = sl.LineSegmentMap(qx=0.31, qy=0.2201)
    line = sl.Elements([turn, sl.LimitEllipse(a=radius, b=radius)], reference=PROTONS)
    da = run("da", line)
    assert radius < da.radius[-1] < 1.5 * radius
    np.testing.assert_allclose(da.minimum[-1], radius, rtol=0.03)
    fma = run("fma", line, turns=64)
    assert radius < fma.x[-1] < 1.5 * radius
    assert radius < fma.y[-1] < 1.5 * radius


def test_emittances_are_geometric_or_normalised(ring):
    factor = ring.reference.p0c / ring.reference.mass0
    geometric = run("da", ring, gemitt_x=2e-6, gemitt_y=1e-6, turns=20)
    normalised = run("da", ring, nemitt_x=2e-6 * factor, nemitt_y=1e-6 * factor, turns=20)
    np.testing.assert_allclose(geometric.aperture, normalised.aperture)
    assert normalised.gemitt_y == pytest.approx(1e-6)


def test_an_electron_ring_is_measured_in_its_own_sigmas():
    ring = at_ring("hmba.mat")
    da = run("da", sl.from_pyat(ring), turns=30, angles=1, angle_max=0.2, steps=40)
    assert da.gemitt_x == pytest.approx(ring.radiation_parameters().emittances[0], rel=0.01)
    assert da.nemitt_x == pytest.approx(1.544e-6, rel=0.01)
    assert da.minimum[-1, 0] == pytest.approx(360, rel=0.1)


def test_a_frequency_map_of_a_radiating_ring_is_not_damped():
    fma = run(
        "fma", sl.from_pyat(at_ring(None, in_6d=True)), x_max=2e-3, y_max=1e-3, x_steps=2, y_steps=2
    )
    assert fma.diffusion.max() < -8
    assert "RF on, no radiation" in fma.summary()


def highest_line(line, x, y, delta=0.0, turns=1000):
    """Return the fraction of the tune at which a plain transform of x peaks."""
    line = line.copy()
    line.append(sl.Monitor(samples=turns), "monitor")
    job = sl.TrackJob(line, sl.Particles(line.reference, x=[x], y=[y], delta=[delta]))
    job.track(turns, progress=False)
    signal = (job.record("monitor").x - 1j * job.record("monitor").px).ravel()
    return np.abs(np.fft.fft((signal - signal.mean()) * np.hanning(turns))).argmax() / turns


def test_a_line_that_the_other_plane_drives_is_no_tune(device):
    half = sl.LineSegmentMap(qx=0.6605 / 2, qy=0.72 / 2)
    line = sl.Elements([half, sl.Multipole(knl=[0, 0, 2]), half], PROTONS)
    fma = sl.Study("fma", line, x_min=-1e-3, x_max=1e-3, y_max=0.06, x_steps=40, y_steps=1)
    result = fma.run(device, progress=False)
    plain = np.array([highest_line(line, x, 0.03) for x in result.x])
    assert (np.abs(plain - 0.56) < 0.005).any()
    np.testing.assert_allclose(result.qx, 0.6605, atol=2e-3)


def test_a_particle_in_a_resonance_keeps_its_tune():
    """On Qx = 2 Qy the tune is a line that y drives too."""
    turn = sl.LineSegmentMap(qx=0.43, qy=0.22, det_xx=100, det_xy=100)
    line = sl.Elements([turn, sl.Multipole(knl=[0, 0, 0.5])], PROTONS)
    result = run(
        "fma", line, x_min=2e-3, x_max=8e-3, y_min=0.012, y_max=0.015, x_steps=12, y_steps=12
    )
    plain = [[highest_line(line, x, y) for x in result.x] for y in result.y]
    assert (np.abs(result.qx - 2 * result.qy) < 5e-4).any()
    np.testing.assert_allclose(result.qx[0], plain, atol=1e-3)


@pytest.mark.parametrize(("chromaticity", "second_order"), [(10, 0), (0, 6000)])
def test_a_sideband_is_no_tune(device, chromaticity, second_order):
    turn = sl.LineSegmentMap(
        length=100, qx=0.31, qy=0.22, dqx=chromaticity, ddqx=second_order, qs=0.01, bets=50
    )
    line, delta = sl.Elements([turn], sl.Reference(p0c=1e12)), 5e-3
    expected = 0.31 + second_order * delta**2 / 4
    assert abs(highest_line(line, 1e-3, 1e-3, delta) - expected) > 0.009
    fma = sl.Study("fma", line, x_max=2e-3, y_max=2e-3, x_steps=1, y_steps=1, delta=delta)
    assert fma.run(device, progress=False).qx[0, 0, 0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("turns", [20, 1000])
def test_the_bucket_limits_the_acceptance_without_radiation(ring, turns):
    result = run("acceptance", ring, points=2, turns=turns, ignore_apertures=1, delta_max=0.02)
    height = ring.twiss("6d").bucket_height
    np.testing.assert_allclose([-result.negative, result.positive], height, rtol=0.02)


BUNCH = {"population": 5e9, "gemitt_y": 1e-11}


def test_few_points_stand_for_a_ring_of_many_cells():
    line = sl.from_pyat(at_ring("hmba.mat", in_6d=True))
    options = {"turns": 8, "steps": 8, "rounds": 3, **BUNCH}
    every = run("acceptance", line, **options)
    assert (every.periods, len(every.s)) == (32, 105)
    line.append(sl.Multipole(knl=[0, 1e-9]))  # Now no two cells are quite alike.
    few = run("acceptance", line, points=32, **options)
    assert few.periods == 1
    assert few.lifetime[0] == pytest.approx(every.lifetime[0], rel=0.1)


def test_points_that_share_a_search_have_the_limits_of_their_own():
    line = sl.from_pyat(at_ring(None, in_6d=True))
    line["RF"].Voltage *= 10
    line.insert(0, sl.LimitEllipse(a=0.005, b=0.005))
    shared, own = (run("acceptance", lines, turns=200, points=0) for lines in (line, [line, line]))
    assert len(set(shared.positive[0])) > 1
    for side in ("negative", "positive"):
        np.testing.assert_allclose(shared[side][0], own[side][0], rtol=0.01)


def test_a_lifetime_needs_no_radiation_in_the_model():
    ring = at_ring(None, in_6d=True)
    expected = ring.envelope_parameters()
    line = sl.from_pyat(ring)
    line.radiation = False
    result = run("acceptance", line, turns=10, **BUNCH)
    assert result.gemitt_x[0] == pytest.approx(expected.emittances[0], rel=0.02)
    assert result.sigma_delta[0] == pytest.approx(expected.sigma_e, rel=0.02)
    assert result.sigma_zeta[0] == pytest.approx(expected.sigma_l, rel=0.02)


def test_a_beam_passes_a_transfer_line_once(ring):
    line = sl.Elements([sl.Drift(length=10), sl.LimitEllipse(a=0.01, b=0.01)], ring.reference)
    sizes = {"nemitt_x": 1e-7, "nemitt_y": 1e-7}
    for lattice, source, turns in (
        (line, sl.Source("gaussian", ring.reference, betx=10, bety=10, **sizes), 1),
        (ring, sl.Source("gaussian", ring.reference, betx=10, bety=10, **sizes), 100),
    ):
        study = sl.Study("lossmap", lattice)
        study.set_beam(source, 100)
        result = study.run(progress=False)
        assert (result.turns, result.lost_count) == (turns, 0)


def test_a_plot_names_its_model(ring):
    figure = run("da", ring, turns=2, steps=3).plot(title="ring")
    assert "ring (RF on, no radiation)" in figure.get_suptitle()


def test_pimms_has_no_coupling_line_in_its_footprint():
    line = load_madx("pimms")
    for name in ("se1", "sf1", "sd1"):
        line[name].k2 = 5.0
    result = run(
        "fma", line, nemitt_x=1e-6, nemitt_y=1e-6, x_max=1, y_max=10, x_steps=32, y_steps=8
    )
    np.testing.assert_allclose(result.qx, result.linear_qx[0], atol=0.01)


def search_in_pyat(place, turns=300):
    """Return the first loss on each side. pyAT's own bisection steps over bands of losses."""
    ring = at_ring("hmba.mat", in_6d=True)
    orbit = ring.find_orbit6(refpts=place)[1].T

    def survives(delta):
        particle = np.asfortranarray(orbit + np.c_[[1e-6, 0, 1e-6, 0, delta, 0]])
        ring.track(particle, refpts=None, start_elem=place, in_place=True)
        ring.track(particle, refpts=None, nturns=32 * turns, in_place=True)
        return np.isfinite(particle).all()

    limits = []
    for step in (-0.1 / 32, 0.1 / 32):
        stable = 12  # No limit of this ring is as low, and each survivor takes seconds.
        while survives((stable + 1) * step):
            stable += 1
        for part in (1 / 2, 1 / 4, 1 / 8):
            stable += part * survives((stable + part) * step)
        limits.append((stable + 1 / 16) * step)
    return limits


@pytest.mark.slow
def test_the_lifetime_of_hmba_from_sixteen_points_is_pyats():
    """The peer searches by itself, behind each bend, and sums over the slices of a cell."""
    ring = at_ring("hmba.mat", in_6d=True)
    ours = run("acceptance", sl.from_pyat(ring), turns=300, points=16, **BUNCH)
    places = np.flatnonzero([element.Length > 0 for element in ring])
    bends = np.cumsum([0] + [getattr(element, "BendingAngle", 0) != 0 for element in ring])[places]
    _, firsts, groups = np.unique(bends, return_index=True, return_inverse=True)
    with concurrent.futures.ProcessPoolExecutor() as pool:
        limits = np.array(list(pool.map(search_in_pyat, places[firsts].tolist())))[groups]
    current = BUNCH["population"] * 1.602176634e-19 * ring.revolution_frequency
    s = ring.get_s_pos(places)
    expected = []
    for lattice in (ring, ring.slice(size=0.05)):
        rows = np.flatnonzero([element.Length > 0 for element in lattice]).astype(np.uint32)
        momap = np.stack([np.interp(lattice.get_s_pos(rows), s, side) for side in limits.T], axis=1)
        expected.append(lattice.get_lifetime(1e-11, current, refpts=rows, momap=momap)[0])
    print("Hours here, in pyAT, and in pyAT with slices:", np.r_[ours.lifetime, expected] / 3600)
    assert ours.lifetime[0] == pytest.approx(expected[1], rel=0.03)


def test_a_lifetime_does_not_depend_on_how_a_drift_is_cut():
    lifetimes = []
    for pieces in (1, 50):
        line = sl.Elements(reference=sl.Reference(p0c=3e9, mass0=sl.ELECTRON_MASS))
        for element in (*[sl.Drift(length=10 / pieces)] * pieces, sl.LimitEllipse(a=1, b=1)):
            line.append(element)
        ends = {"betx": [26.0], "alfx": [-5.0, 5.0], "bety": [14.5], "alfy": [-2.5, 2.5]}
        line.append(sl.LineSegmentMap(qx=0.7, qy=0.4, **ends))
        bunch = {"gemitt_x": 1e-9, "sigma_zeta": 5e-3, "sigma_delta": 1e-3, **BUNCH}
        lifetimes.append(run("acceptance", line, turns=2, delta_max=0.02, **bunch).lifetime[0])
    assert lifetimes[0] == pytest.approx(lifetimes[1], rel=0.03)


def test_an_aperture_that_the_global_limit_sets_is_at_the_largest_beta():
    cell = [
        sl.Drift(length=1, model="expanded"),
        sl.Multipole(knl=[0, 0.71]),
        sl.Drift(length=2, model="expanded"),
    ]
    cell += [sl.Multipole(knl=[0, -0.71]), sl.Drift(length=1, model="expanded")]
    line = sl.Elements(cell * 41, PROTONS)
    twiss = line.twiss()
    da = run("da", line, angles=1, angle_max=1e-6)
    assert da.minimum[-1, 0] == pytest.approx((twiss.gamx[0] * twiss.betx_max) ** -0.5, rel=0.02)


def test_a_particle_that_radiation_does_not_lose_has_still_left_the_bucket():
    line = sl.from_pyat(at_ring(None, in_6d=True))
    line["RF"].Voltage = 1.2 * line.twiss("6d").energy_loss / 8
    result = run("acceptance", line, points=2)
    height = line.twiss("6d").bucket_height
    np.testing.assert_allclose([-result.negative, result.positive], height, rtol=0.1)


def test_a_flat_aperture_lies_within_the_grid():
    turn = sl.LineSegmentMap(qx=0.31, qy=0.2201)
    da = run("da", sl.Elements([turn, sl.LimitEllipse(a=0.03, b=0.002)], PROTONS))
    rays = da.angle[[0, -1]]
    expected = np.minimum(1 / np.hypot(np.cos(rays) / 0.03, np.sin(rays) / 0.002), 1)
    np.testing.assert_allclose(da.minimum[-1, [0, -1]], expected, rtol=0.05)


@pytest.mark.parametrize("lag", [90, 180])
def test_studies_and_sources_find_the_bucket_wherever_it_is(ring, lag):
    expected = run("da", ring, turns=50, r_max=0.03).minimum
    ring["rf"].lag = lag
    np.testing.assert_allclose(run("da", ring, turns=50, r_max=0.03).minimum, expected, atol=4e-4)
    beam = sl.Source("gaussian", ring, sigma_zeta=0.1, sigma_delta=1e-4).generate(1000)
    assert abs(beam.zeta.mean()) == pytest.approx(15 * lag / 360, abs=0.02)


def test_da_says_what_stopped_the_particles():
    turn = sl.LineSegmentMap(qx=0.31, qy=0.2201)
    slit = sl.LimitRect(min_x=-0.1, max_x=0.1, min_y=-9, max_y=9)
    ring = sl.Elements([turn, slit], sl.Reference(1e9))
    options = {"turns": 50, "r_max": 2, "steps": 40, "angles": 3, "angle_max": np.radians(106)}
    result = sl.Study("da", ring, **options).run(progress=False)
    assert "an aperture on 2 rays, the global limit on 1 ray" in result.summary()
    np.testing.assert_array_equal(result.state == 1, result.survived == 50)
    assert result.state[0, 0, 2] == 0
    assert result.state[0, 2, -1] == -1
