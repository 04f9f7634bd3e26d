"""IntrabeamScattering in tracking."""

import numpy as np
import pytest

import sixlane as sl
from scattering_rings import ELECTRONS, FAST_PROTONS, LEAD, SLOW_PROTONS, fodo_ring, rates_of
from support import assert_same_bits

COUNT = 60_000
BUCKET = 128 / 20
EMITTANCES = {"gemitt_x": 2e-7, "gemitt_y": 1e-7}


def with_kick(ring, **attributes):
    """Return the ring's one-turn map, and the ring's scattering."""
    line = ring.one_turn_map()
    line.append(sl.IntrabeamScattering(**attributes), "ibs")
    line.take_optics("ibs", ring)
    return line


def beam_in(line, population, count=COUNT, emittances=EMITTANCES, **options):
    scale = line.reference.beta0 * line.reference.gamma0
    normalized = {f"n{name[1:]}": scale * value for name, value in emittances.items()}
    return sl.Source("gaussian", line, weight=population / count, **normalized, **options).generate(
        count
    )


def sizes_in(line, beam):
    twiss = line.twiss()
    unit = twiss.beta0 * twiss.gamma0
    variances = twiss.normalize(beam, nemitt_x=unit, nemitt_y=unit).var(axis=1)
    return np.array([variances[:2].mean(), variances[2:4].mean(), beam.delta.var()])


def variance_in_buckets(beam):
    return ((beam.zeta + BUCKET / 2) % BUCKET).var()


def predicted(ring, start, seconds, population, sigma_zeta):
    """Integrate the rates by the midpoint rule. A `sigma_zeta` of None is a coasting beam."""

    def slope(variances):
        length = sigma_zeta and sigma_zeta * np.sqrt(variances[2] / start[2])
        sizes = dict(
            zip(("gemitt_x", "gemitt_y", "sigma_delta"), variances ** [1, 1, 0.5], strict=True)
        )
        return 2 * rates_of(
            ring.twiss(population=population, sigma_zeta=length, coasting=not length, **sizes)
        )

    variances, step = start, seconds / 10
    for _ in range(10):
        variances = variances * np.exp(
            step * slope(variances * np.exp(step / 2 * slope(variances)))
        )
    return variances


def assert_growth(ring, line, beam, population, sigma_zeta, turns=100):
    """Track for the time in which the fastest variance would double, at its first rate."""
    start, length = sizes_in(line, beam), variance_in_buckets(beam)
    fastest = np.abs(np.log(predicted(ring, start, 1e-6, population, sigma_zeta) / start)).max()
    seconds = 1e-6 / fastest
    line["ibs"].scale_strength = seconds / (turns * ring.twiss().t_rev0)
    sl.TrackJob(line, beam).track(turns, progress=False)
    tracked = np.log(sizes_in(line, beam) / start)
    if sigma_zeta:
        # The RF has not yet shared the last kicks out, so only the emittance has their effect.
        tracked[2] = (tracked[2] + np.log(variance_in_buckets(beam) / length)) / 2
    expected = np.log(predicted(ring, start, seconds, population, sigma_zeta) / start)
    # Diffusion renews up to half a variance, which leaves a noise of 1 / sqrt(count) in a sample.
    np.testing.assert_allclose(tracked, expected, rtol=0.02, atol=3 / np.sqrt(len(beam)))
    return expected


@pytest.mark.parametrize(
    ("reference", "voltage", "sigma_delta", "signs"),
    [
        (FAST_PROTONS, 5e7, 2e-4, (1, -1, 1)),
        (SLOW_PROTONS, 3e5, 6e-4, (1, 1, -1)),
        (LEAD, 3e3, 4e-5, (-1, 1, 1)),
    ],
    ids=["above", "below", "lead"],
)
def test_a_bunch_grows_and_cools_at_the_rates(reference, voltage, sigma_delta, signs):
    ring = fodo_ring(reference, voltage=voltage)
    line = with_kick(ring)
    beam = beam_in(line, 1e9, sigma_delta=sigma_delta)
    expected = assert_growth(ring, line, beam, 1e9, beam.zeta.std())
    assert tuple(np.sign(expected)) == signs


def test_a_coasting_beam_that_winds_around_the_ring():
    ring = fodo_ring(SLOW_PROTONS)
    line = with_kick(ring)
    beam = beam_in(line, 1e12, sigma_delta=1e-4, length=5 * ring.twiss().length)
    assert_growth(ring, line, beam, 1e12, None)


def test_each_bunch_of_a_train_scatters_by_itself():
    ring = fodo_ring(FAST_PROTONS, voltage=5e7)
    line = with_kick(ring)
    sigma_zeta = beam_in(line, 1, sigma_delta=2e-4).zeta.std()
    beam = beam_in(line, 12e9, sigma_delta=2e-4, bunches=12, bunches_per_train=3, train_gap=2)
    assert_growth(ring, line, beam, 1e9, sigma_zeta)


def test_a_kick_inside_a_coupled_ring():
    ring = fodo_ring(FAST_PROTONS, bump=0.1, skew=0.01)
    line = ring.copy()
    line.append(sl.IntrabeamScattering(), "ibs")
    line.take_optics("ibs")
    small = {"gemitt_x": 2e-8, "gemitt_y": 1e-8}
    beam = beam_in(line, 1e12, 20_000, small, sigma_delta=1e-4, length=ring.twiss().length)
    assert_growth(ring, line, beam, 1e12, None, turns=30)


def test_radiation_and_the_kick_reach_the_steady_state():
    ring = fodo_ring(ELECTRONS, voltage=2e5, bump=0.02)
    ring.configure_radiation("mean")
    natural = ring.twiss("6d", population=1e10)
    steady = ring.twiss("6d", population=1e10, steady_state=True)
    line = with_kick(ring)
    # Damping, excitation and scattering are made faster alike, to some 300 turns.
    factor = natural.damping_time_x / natural.t_rev0 / 300
    turn = line["one_turn"]
    kept = np.reshape(turn.damping_factors, (6, 6)).diagonal()
    louder = np.sqrt((1 - kept ** (2 * factor)) / np.maximum(1 - kept**2, 1e-300))
    turn.damping_factors = np.diag(kept**factor)
    turn.gauss_noise_matrix = np.reshape(turn.gauss_noise_matrix, (6, 6)) * louder
    line["ibs"].scale_strength = factor
    start = {"gemitt_x": natural.ibs_gemitt_x, "gemitt_y": natural.ibs_gemitt_y}
    beam = beam_in(line, 1e10, 10_000, start, sigma_delta=natural.ibs_sigma_delta)
    job = sl.TrackJob(line, beam)
    job.track(1000, progress=False)
    for name in ("gemitt_x", "gemitt_y", "sigma_delta"):
        assert job.record("ibs")[name] == pytest.approx(steady[f"ibs_{name}"], 0.03)
    assert steady.ibs_sigma_delta > 1.3 * natural.ibs_sigma_delta


def test_the_record_has_the_rates_and_follows_new_optics():
    ring = fodo_ring(FAST_PROTONS, voltage=5e7)
    line = with_kick(ring)
    beam = beam_in(line, 1e11, sigma_delta=2e-4)
    job = sl.TrackJob(line, beam)
    for each in (ring, fodo_ring(FAST_PROTONS, bump=0.1)):
        line.take_optics("ibs", each)
        job.track(progress=False)
        record = job.record("ibs")
        sizes = {name: record[name] for name in ("gemitt_x", "gemitt_y", "sigma_delta")}
        twiss = each.twiss(population=1e11, sigma_zeta=beam.zeta.std(), **sizes)
        np.testing.assert_allclose(rates_of(record, ""), rates_of(twiss), rtol=0.01)
        assert record.coulomb_log == pytest.approx(twiss.ibs_coulomb_log, 1e-3)


def test_a_saved_line_keeps_its_bits(tmp_path):
    line = with_kick(fodo_ring(FAST_PROTONS, voltage=5e7), scale_strength=1e6)
    with pytest.warns(UserWarning, match="IntrabeamScattering"):
        line.save(tmp_path / "line.json")
    beams = [beam_in(line, 1e11, 500, sigma_delta=2e-4) for _ in range(2)]
    sl.TrackJob(line, beams[0]).track(3)
    sl.TrackJob(sl.Elements.load(tmp_path / "line.json"), beams[1]).track(3)
    assert_same_bits(*beams)


@pytest.mark.parametrize("kind", ["analytical", "kinetic"])
def test_xsuites_kicks_import(kind, tmp_path):
    xt, xf = pytest.importorskip("xtrack"), pytest.importorskip("xfields")
    ring = fodo_ring(FAST_PROTONS, voltage=5e7)
    ring.save(tmp_path / "ring.json")
    theirs = xt.load(tmp_path / "ring.json")
    kick = xf.IBSKineticKick(50) if kind == "kinetic" else xf.IBSAnalyticalKick("nagaitsev", 50)
    theirs.insert("ibs", obj=kick, at=0)
    line = sl.from_xsuite(theirs)
    assert line["ibs"].scale_strength == 0
    theirs.xfields.ibs_configure(update_every=10)
    assert line.refresh() == ["ibs"]
    beams = [beam_in(ring, 1e11, 5000, sigma_delta=2e-4) for _ in range(2)]
    jobs = [sl.TrackJob(*pair) for pair in zip((line, sl.from_xsuite(theirs)), beams, strict=True)]
    for job in jobs:
        job.track()
    assert_same_bits(*beams)
    rates = ring.twiss(population=1e11, sigma_delta=2e-4, **EMITTANCES)
    np.testing.assert_allclose(rates_of(jobs[0].record("ibs"), ""), rates_of(rates), rtol=0.1)
