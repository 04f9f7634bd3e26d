"""Optics that must be right with no option: inside magnets, in islands, and when tapered."""

import numpy as np
import pytest

import sixlane as sl
from machines import load_madx

PROTONS = sl.Reference(p0c=1e9)


def channel(turns, pieces=1):
    """A long bend that focuses in both planes, and a mismatched stretch of ring."""
    k, length = 1.0, 2 * np.pi * turns
    bend = sl.Bend(length=length / pieces, angle=length / pieces * np.sqrt(2 * k), k1=-k)
    rest = sl.LineSegmentMap(qx=0.13, qy=0.17, betx=[1.1], bety=[0.9])
    return sl.Elements([*[bend] * pieces, rest], reference=PROTONS)


@pytest.mark.parametrize("turns", [0.8, 1.1, 1.6, 3.2])
def test_one_magnet_may_hold_several_turns_of_phase(turns):
    whole, sliced = channel(turns).twiss(), channel(turns, 32).twiss()
    assert (whole.qx, whole.qy) == pytest.approx((sliced.qx, sliced.qy), abs=1e-6)
    assert whole.qx == pytest.approx(turns + 0.13, abs=0.05)


def cell(pieces):
    drift = sl.Drift(length=0.5 / pieces)
    magnets = [
        sl.Quadrupole(length=1 / pieces, k1=0.7),
        sl.Bend(length=2 / pieces, angle=0.4 / pieces, k1=-0.3),
    ]
    return sl.Elements([e for each in magnets for e in [each] * pieces + [drift] * pieces], PROTONS)


def test_optics_inside_elements_are_those_of_their_slices():
    whole, eighths, fine = (cell(pieces).twiss() for pieces in (1, 8, 400))
    for name in ("betx", "bety", "dx"):
        expected = eighths[name][:-1].reshape(-1, 8)[:, 1:]
        np.testing.assert_allclose(whole[f"{name}_inside"][:-1], expected, rtol=1e-6)
        assert whole[f"{name}_max"] == pytest.approx(fine[name].max(), rel=2e-5)
        assert whole[f"{name}_max"] > 1.01 * whole[name].max()
    drawn = whole.plot().axes[0].lines[1].get_ydata()
    assert drawn.max() == pytest.approx(fine.bety.max(), rel=0.01)


def test_the_largest_beta_of_the_psb_is_inside_a_quadrupole():
    assert load_madx("psb").twiss().bety_max == pytest.approx(17.14, abs=0.005)


def test_a_map_that_grows_is_unstable():
    growth = sl.FirstOrderTaylorMap(m1=np.diag([1.0009, 1.0009, 1, 1, 1, 1]))
    line = sl.Elements([sl.LineSegmentMap(qx=0.31, qy=0.22), growth], reference=PROTONS)
    with pytest.raises(sl.NoSolutionError, match=r"horizontal .* 1\.0009 each turn"):
        line.twiss()


def henon():
    turn = sl.LineSegmentMap(qx=0.255, qy=0.17)
    return sl.Elements([turn, sl.Multipole(knl=[0, 0, 0, -6])], reference=PROTONS)


def test_an_island_needs_its_number_of_turns():
    line = henon()
    island = line.twiss(co_guess={"x": 0.25, "px": 0.25}, num_turns=4)
    start = {"x": island.x[0], "px": island.px[0]}
    beam = sl.Particles(PROTONS, **{name: [value] for name, value in start.items()})
    job = sl.TrackJob(line, beam)
    for turn in range(1, 5):
        job.track(1, progress=False)
        assert beam.x[0] == pytest.approx(island.x[turn * len(line)], abs=1e-12)
    assert (beam.x[0], beam.px[0]) == pytest.approx((start["x"], start["px"]), abs=1e-12)
    assert abs(start["x"]) > 0.05
    with pytest.raises(sl.NoSolutionError, match="closes after 4 turns; set num_turns"):
        line.twiss(co_guess=start)
    assert line.twiss(co_guess={"x": 0.01}).x[0] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    "bend",
    [
        lambda: sl.SimpleThinBend(knl=[0.1], hxl=0.1, length=1),
        lambda: sl.Multipole(knl=[0.1], hxl=0.1, radiation_flag=1),
    ],
)
def test_a_bend_that_cannot_radiate_is_refused(bend):
    line = sl.Elements([bend()], reference=sl.Reference(p0c=3e9, mass0=sl.ELECTRON_MASS))
    job = sl.TrackJob(line, sl.Particles(line.reference, 1))
    line.radiation = True
    with pytest.raises(sl.Error, match=r"SimpleThinBend, which cannot|its length is 0"):
        job.track(1)


@pytest.mark.slow
def test_a_ring_that_loses_a_twentieth_a_turn_is_tapered():
    line = load_madx("fcc_ee")
    bare = line.twiss()
    line.configure_radiation("mean")
    line.taper()
    twiss = line.twiss("6d")
    assert np.ptp(twiss.delta) > 0.02
    assert np.abs(twiss.x).max() < 1e-5
    assert (twiss.qx, twiss.qy) == pytest.approx((bare.qx, bare.qy), abs=5e-3)


def test_a_ring_that_cannot_be_passed_untapered_is_tapered():
    cell = [sl.Quadrupole(length=0.2, k1=1.5), sl.Bend(length=2, angle=np.pi / 32)]
    cell += [sl.Quadrupole(length=0.2, k1=-1.5), sl.Sextupole(length=0.1, k2=-200)]
    cell += [sl.Bend(length=2, angle=np.pi / 32)]
    line = sl.Elements(reference=sl.Reference(p0c=25e9, mass0=sl.ELECTRON_MASS))
    for index in range(32):
        for number, element in enumerate(cell):
            line.append(type(element)(**element.to_dict()), f"e{index}.{number}")
    line.append(sl.Cavity(voltage=5e9, harmonic=2, lag=180))
    line.configure_radiation("mean")
    beam = sl.Particles(line.reference, y=[1e-7])
    sl.TrackJob(line, beam).track(1, progress=False)
    assert beam.state[0] < 0
    line.taper()
    assert np.abs(line.twiss("6d").x).max() < 1e-4


@pytest.mark.parametrize("ks", [1.3, -2.9, 4.1, 7.7, -12.4])
@pytest.mark.parametrize("from_at", [False, True])
def test_a_solenoid_has_the_tunes_of_its_slices(ks, from_at):
    def tunes(slices):
        length = 2.0 / slices
        kind, given = (
            (sl.ATElement, {"PassMethod": "SolenoidLinearPass", "K": ks})
            if from_at
            else (sl.UniformSolenoid, {"ks": ks})
        )
        arc = sl.LineSegmentMap(qx=0.13, qy=0.21, betx=[2 / abs(ks)] * 2, bety=[2.4 / abs(ks)] * 2)
        solenoid = [kind(length=length, **given) for _ in range(slices)]
        twiss = sl.Elements([arc, *solenoid], reference=sl.Reference(p0c=1e9)).twiss()
        return twiss.qx, twiss.qy

    assert tunes(1) == pytest.approx(tunes(400), abs=1e-9)
