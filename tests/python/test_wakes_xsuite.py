"""Wakes and dampers against Xwakes and Xfields."""

import numpy as np
import pytest

import sixlane as sl
from support import random_coordinates
from wake_theory import growth_rate, resonator_wake
from xsuite_oracle import PROTONS, SPECIES, make_line, xt

xw = pytest.importorskip("xwakes")
xf = pytest.importorskip("xfields")

KINDS = ["longitudinal", "constant_x", "constant_y"]
KINDS += [f"{order}polar_{plane}" for order in ("di", "quadru") for plane in ("x", "y", "xy", "yx")]
BROAD = {"r": 1e4, "q": 1, "f_r": 1e9}
WALL = {"radius": 0.02, "resistivity": 1.7e-8, "length": 100}
SLICES = {"zeta_range": (-0.11, 0.12), "num_slices": 37}
TRAIN = {"bunch_spacing_zeta": 0.75, "filled_slots": [0, 1, 4, 5], "circumference": 6.3}
TIME = np.linspace(0, 1e-6, 30_001)
TABLE = {"time": TIME} | {
    kind: resonator_wake(1e4 * (1 + n), 50, 1e8 * (2 + n), TIME, transverse=n > 0)
    for n, kind in enumerate(KINDS)
}


def assert_kicks_alike(theirs, ours, reference=PROTONS, slots=(0,), turns=1):
    """Give both lines the same new particles on each turn, and compare the kicks."""
    count = 800
    beam = sl.Particles(reference, count)
    job = sl.TrackJob(ours, beam)
    for turn in range(turns):
        fields = random_coordinates(count, turn, px=0, py=0, delta=0)
        fields["zeta"] -= TRAIN["bunch_spacing_zeta"] * np.resize(slots, count)
        fields["weight"] = np.linspace(1e8, 2e8, count)
        peer = xt.Particles(p0c=reference.p0c, mass0=reference.mass0, q0=reference.q0, **fields)
        theirs.track(peer)
        for name, values in fields.items():
            beam[name] = values
        job.track(1)
        assert np.any([peer.px, peer.py, peer.delta])
        for name in "px", "py", "delta":
            expected = getattr(peer, name)
            np.testing.assert_allclose(beam[name], expected, 0, 1e-10 * np.abs(expected).max())


@pytest.mark.parametrize("kind", KINDS)
def test_each_term_of_a_resonator_and_of_a_table_kicks_as_in_xwakes(kind):
    for name, arguments in (
        ("WakeResonator", {"kind": kind, **BROAD}),
        ("WakeFromTable", {"table": TABLE, "columns": [kind]}),
    ):
        theirs = getattr(xw, name)(**arguments)
        theirs.configure_for_tracking(**SLICES)
        assert_kicks_alike(theirs, sl.Elements([getattr(sl, name)(**arguments, **SLICES)]))


WAKES = {
    "WakeResonator": lambda: xw.WakeResonator(
        kind=xw.Yokoya("flat_horizontal"), r=1e7, q=300, f_r=1e9
    ),
    "WakeThickResistiveWall": lambda: xw.WakeThickResistiveWall(
        kind={"longitudinal": 1e-3, "dipolar_y": 2}, **WALL
    ),
    "WakeFromTable": lambda: xw.WakeFromTable(TABLE),
    "Wake": lambda: (
        xw.WakeResonator(kind="longitudinal", r=1e5, q=100, f_r=7e8)
        + xw.WakeResonator(kind="longitudinal", r=1e3, q=0.3, f_r=2e8)
        + xw.WakeThickResistiveWall(kind="dipolar_x", **WALL)
        + xw.WakeFromTable(TABLE, columns=["dipolar_xy", "quadrupolar_y"])
    ),
}


@pytest.mark.parametrize("name", WAKES)
@pytest.mark.parametrize(
    ("species", "bunches"),
    [
        ("lead ions", {}),
        ("electrons", {"num_turns": 3, "circumference": 6.3}),
        ("protons", TRAIN),
        ("protons", TRAIN | {"num_turns": 3}),
    ],
)
def test_an_imported_wake_kicks_as_in_xwakes(name, species, bunches):
    wake, reference = WAKES[name](), SPECIES[species][0]
    wake.configure_for_tracking(**SLICES, **bunches)
    ours = sl.from_xsuite(make_line({"wake": wake}, reference))
    assert type(ours["wake"]).__name__ == name
    assert_kicks_alike(wake, ours, reference, bunches.get("filled_slots", [0]), turns=5)


def test_a_tracker_keeps_the_memory_between_calls_and_follows_a_change():
    fields = random_coordinates(500, delta=1e-4, zeta=0.05) | {"weight": 1e8}
    beams = []
    for is_ours in False, True:
        wake = xw.WakeResonator(kind=["longitudinal", "dipolar_x"], r=1e6, q=300, f_r=1e9)
        wake.configure_for_tracking(**SLICES, num_turns=4, circumference=6.3)
        optics = xt.LineSegmentMap(length=6.3, qx=0.3, qy=0.2, qs=0.01, bets=100)
        line = make_line([optics, wake, xt.LimitRect(max_y=4.8e-3)])
        tracker = sl.XsuiteTracker(line) if is_ours else line
        beams.append(xt.Particles(p0c=PROTONS.p0c, _capacity=520, **fields))
        for tune in 0.3, 0.3, 0.31:
            line[0].qx = tune
            tracker.track(beams[-1], num_turns=2)
        beams[-1].sort(interleave_lost_particles=True)
    assert (beams[0].state == 0).sum() > 5
    for name in "px", "delta", "at_turn", "state":
        np.testing.assert_allclose(*(getattr(each, name) for each in beams), rtol=0, atol=1e-13)


def test_the_chambers_have_the_factors_of_xwakes():
    for shape in "circular", "flat_horizontal", "flat_vertical":
        theirs = xw.WakeResonator(kind=xw.Yokoya(shape), **BROAD)
        theirs.configure_for_tracking(**SLICES)
        assert_kicks_alike(theirs, sl.Elements([sl.WakeResonator(kind=shape, **BROAD, **SLICES)]))


def test_an_imported_damper_kicks_as_in_xfields():
    damper = xf.TransverseDamper(0.1, 0.3, **SLICES, **TRAIN | {"filled_slots": [0, 1, 2]})
    fields = random_coordinates(300)
    fields["zeta"] -= 0.75 * (np.arange(300) % 3)
    beam, peer = sl.Particles(PROTONS, **fields), xt.Particles(p0c=PROTONS.p0c, **fields)
    sl.TrackJob(sl.from_xsuite(make_line({"damper": damper})), beam).track(1)
    damper.track(peer)
    assert np.abs(peer.px - fields["px"]).min() > 1e-8
    np.testing.assert_allclose([beam.px, beam.py], [peer.px, peer.py], rtol=0, atol=1e-16)


def test_a_wake_that_cannot_be_imported_says_why():
    wake = xw.WakeResonator(plane="x", source_exponents=(2, 0), test_exponents=(0, 0), **BROAD)
    with pytest.raises(sl.UnsupportedError, match="configure_for_tracking"):
        sl.from_xsuite(make_line({"wake": wake}))
    wake.configure_for_tracking(**SLICES)
    with pytest.raises(sl.UnsupportedError, match=r"exponents \(2, 0, 0, 0\)"):
        sl.from_xsuite(make_line({"wake": wake}))


@pytest.mark.slow
def test_the_threshold_of_mode_coupling_in_the_sps_is_that_of_xwakes():
    """The Q20 optics at 26 GeV/c, with the broad-band model of 7 MOhm/m at 1.3 GHz."""
    count, turns, beta, sigma = 10_000, 600, 54.5, 0.23
    optics = {"length": 6911.5, "qx": 20.13, "qy": 20.18, "qs": 0.017, "bets": 115.0}
    mode = {"kind": "dipolar_y", "r": 7e6, "q": 1, "f_r": 1.3e9}
    random = np.random.default_rng(1)
    sizes = {"y": 2e-3, "py": 2e-3 / beta, "zeta": sigma, "delta": sigma / optics["bets"]}
    fields = {name: size * random.standard_normal(count) for name, size in sizes.items()}

    def in_xwakes(weight):
        wake = xw.WakeResonator(**mode)
        wake.configure_for_tracking(zeta_range=(-1.1, 1.1), num_slices=300)
        line = make_line([xt.LineSegmentMap(betx=beta, bety=beta, **optics), wake])
        beam = xt.Particles(p0c=PROTONS.p0c, weight=weight, **fields)
        return beam, lambda: line.track(beam, num_turns=turns // 2)

    def here(weight):
        ring = sl.LineSegmentMap(betx=[beta], bety=[beta], **optics)
        line = sl.Elements([ring, sl.WakeResonator(**mode)], reference=PROTONS)
        line.global_limit = 1e9
        beam = sl.Particles(PROTONS, weight=weight, **fields)
        job = sl.TrackJob(line, beam)
        return beam, lambda: job.track(turns // 2)

    def threshold(start):
        """Bisect for the intensity at which the beam's size doubles."""
        low, high = 1e11, 7e11
        for _ in range(8):
            beam, track = start(0.5 * (low + high) / count)
            amplitudes = []
            for _ in range(2):
                track()
                amplitudes.append(np.hypot(beam.y, beta * beam.py).mean())
            is_stable = (beam.state > 0).all() and growth_rate([2.5e-3, amplitudes[1]]) < np.log(2)
            low, high = (0.5 * (low + high), high) if is_stable else (low, 0.5 * (low + high))
        return low

    ours, theirs = threshold(here), threshold(in_xwakes)
    print(f"thresholds: {ours:.4g} here, and {theirs:.4g} in Xwakes")
    assert 1.5e11 < theirs < 6e11
    assert ours == pytest.approx(theirs, rel=0.03)


@pytest.mark.slow
def test_a_study_finds_the_threshold_and_the_growth_rate_that_xwakes_has_in_the_sps():
    """Xwakes tracks the same particles on slices of its own, 3% below and above the threshold."""
    count, beta, sigma = 10_000, 54.5, 0.23
    optics = {"length": 6911.5, "qx": 20.13, "qy": 20.18, "qs": 0.017, "bets": 115.0}
    mode = {"kind": "dipolar_y", "r": 7e6, "q": 1, "f_r": 1.3e9}
    random = np.random.default_rng(1)
    sizes = {"y": 1e-6, "py": 1e-6 / beta, "zeta": sigma, "delta": sigma / optics["bets"]}
    fields = {name: size * random.standard_normal(count) for name, size in sizes.items()}
    ring = [sl.LineSegmentMap(betx=[beta], bety=[beta], **optics), sl.WakeResonator(**mode)]
    options = {"population_min": 3.6e11, "population": 6e11, "points": 7}
    study = sl.Study("instability", sl.Elements(ring, reference=PROTONS), **options)
    study.set_beam(sl.Particles(PROTONS, **fields))
    result = study.run(progress=False)

    wake = xw.WakeResonator(**mode)
    wake.configure_for_tracking(zeta_range=(-1.1, 1.1), num_slices=500)
    line = make_line([xt.LineSegmentMap(betx=beta, bety=beta, **optics), wake])

    def centroids_in_xwakes(population, turns):
        beam = xt.Particles(p0c=PROTONS.p0c, weight=population / count, **fields)
        centroids = []
        for _ in range(turns):
            line.track(beam)
            centroids.append(np.hypot(beam.y.mean(), beta * beam.py.mean()))
        return np.array(centroids)

    def gain(population):
        """Return the factor by which the second half of the run raises the centroid's peak."""
        centroids = centroids_in_xwakes(population, result.turns)
        return centroids.max() / centroids[: result.turns // 2].max()

    gains = [gain(factor * result.threshold) for factor in (0.97, 1.03)]
    rate = growth_rate(centroids_in_xwakes(6e11, 180)[90:])
    print(f"threshold {result.threshold:.4g}, gains {gains}, rates {result.growth_rate[-1]} {rate}")
    assert gains[0] < 2
    assert gains[1] > 3.5
    assert result.growth_rate[-1, 1] == pytest.approx(rate, rel=0.05)
