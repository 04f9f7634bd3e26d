"""Losses, random numbers and moments that must not depend on how a job is put together."""

import numpy as np
import pytest

import sixlane as sl

PROTONS = sl.Reference(p0c=1e9)


def kick(angle):
    return sl.Multipole(knl=[-angle])


def drifts(length, count):
    return [sl.Drift(length=length / count) for _ in range(count)]


def bump(deflector):
    return [deflector(0.15), *drifts(10, 4), deflector(-0.3), *drifts(10, 4), deflector(0.15)]


# In each, a particle with this px goes out to 1.5 m and comes back; and it is first outside here.
EXCURSIONS = {
    "angle": (0.15, lambda: [*drifts(10, 1), kick(-0.3), *drifts(10, 1), kick(0.15)], 0),
    "bump": (0, lambda: bump(kick), 3),
    "bends": (0, lambda: bump(lambda angle: sl.Bend(length=0.01, k0=-100 * angle)), 3),
    "turns": (0, lambda: bump(lambda angle: sl.YRotation(angle=np.degrees(angle))), 3),
    "curves": (0, lambda: bump(lambda angle: sl.Multipole(knl=[0], hxl=angle)), 3),
    "lens": (0.15, lambda: [*drifts(10, 2), sl.Multipole(knl=[0, 0.2]), *drifts(10, 2)], 1),
    "shift": (0, lambda: [sl.XYShift(dy=1.5), *drifts(1, 1), sl.XYShift(dy=-1.5)], 1),
}


@pytest.mark.parametrize("name", EXCURSIONS)
@pytest.mark.parametrize(("padding", "limit"), [(0, 1.0), (2000, 1.0), (500, 1.1)])
@pytest.mark.parametrize("mode", ["track", "trace", "monitor"])
def test_an_excursion_has_one_fate(name, padding, limit, mode):
    px, make, place = EXCURSIONS[name]
    elements = make()
    if mode == "monitor":
        elements.insert(place + 1, sl.Monitor(samples=1))
    cell = [sl.Drift(length=1e-4), sl.Multipole(knl=[0, 1e-9])]
    line = sl.Elements(elements + cell * padding, reference=PROTONS)
    line.global_limit = limit
    beam = sl.Particles(PROTONS, px=[px])
    job = sl.TrackJob(line, beam, device="cpu")
    job.trace() if mode == "trace" else job.track(turns=1, progress=False)
    assert (beam.state[0], beam.at_element[0]) == (-1, place)


def test_two_sets_have_independent_random_numbers():
    line = sl.Elements([sl.Foil(areal_density=1e-3)], reference=PROTONS)
    sets = [sl.Particles(PROTONS, x=np.zeros(4000)) for _ in range(3)]
    job = sl.TrackJob(line, sets[0], device="cpu")
    for beam in sets[1:]:
        job.add_particles(beam)
    job.track(turns=1, progress=False)
    correlations = np.corrcoef([beam.px for beam in sets])
    assert np.abs(correlations - np.eye(3)).max() < 4 / np.sqrt(4000)


@pytest.mark.parametrize(("seed", "correlation"), [(0, 0), (7, 1)])
def test_drives_share_their_noise_only_by_a_seed(seed, correlation):
    turns = 2000
    line = sl.Elements(reference=PROTONS)
    line.append(sl.Multipole(knl=[0], ksl=[0]), name="kick")
    line.append(sl.Monitor(samples=turns), name="monitor")
    for attribute in ("knl", "ksl"):
        line.append(
            sl.Drive(targets="kick", attribute=f"{attribute}[0]", mode="add", noise=1e-6, seed=seed)
        )
    job = sl.TrackJob(line, sl.Particles(PROTONS, x=[0.0]), device="cpu")
    job.track(turns=turns, progress=False)
    record = job.record("monitor")
    kicks = np.diff([record.px.ravel(), record.py.ravel()])
    assert abs(np.corrcoef(kicks)[0, 1]) == pytest.approx(correlation, abs=4 / np.sqrt(turns))


def staggered_job(**monitor):
    line = sl.Elements([sl.Monitor(moments=True, **monitor)], reference=PROTONS)
    x, y = np.random.default_rng(0).normal(size=(2, 30)) * 1e-3
    turns = np.repeat([0, 5, 10], 10)
    beam = sl.Particles(PROTONS, x=x + 1e-3 * turns, y=y, at_turn=turns, weight=1.0 + turns)
    return sl.TrackJob(line, beam, device="cpu"), beam


@pytest.mark.parametrize("monitor", [{"samples": 15}, {"samples": 5, "rolling": True}])
def test_moments_are_of_all_that_passed(monitor, tmp_path):
    job, _ = staggered_job(**monitor)
    job.track(turns=5, progress=False)
    job.save(tmp_path / "job")
    job = sl.TrackJob.load(tmp_path / "job", device="cpu")
    job.track_until(15, progress=False)
    at_once, _ = staggered_job(**monitor)
    at_once.track_until(15, progress=False)
    ours, expected = job.record(0), at_once.record(0)
    assert ours.count.tolist() == expected.count.tolist()
    assert ours.count[-1] == 30
    for column in ("weight", "mean", "covariance"):
        np.testing.assert_allclose(ours[column], expected[column], rtol=1e-13, atol=1e-20)


def test_particles_that_are_put_back_start_new_samples():
    job, beam = staggered_job(samples=15)
    for _ in range(2):
        beam.at_turn[:] = np.repeat([0, 5, 10], 10)
        job.track(turns=5, progress=False)
    assert job.record(0).count.tolist() == [10] * 15


def test_tracks_that_are_injected_later_add_to_the_moments():
    line = sl.Elements([sl.Monitor(moments=True, samples=10)], reference=PROTONS)
    job = sl.TrackJob(line, sl.Particles.slots(PROTONS, 20), device="cpu")
    for ids in (range(10), range(10, 13)):
        job.inject(sl.Source("gaussian", PROTONS), ids)
        job.track(5, progress=False)
    assert job.record(0).count.tolist() == [13] * 10
