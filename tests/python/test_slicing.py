"""Slices, cuts, and elements that are placed by their position."""

import numpy as np
import pytest

import sixlane as sl
from geometry_lines import START, assert_near, fodo, follow, frames, line_of, random_line
from machines import at_ring
from random_elements import MODELS
from support import COORDINATES


def names_of(line):
    return line.describe().name.tolist()


@pytest.mark.parametrize("kind", MODELS)
def test_thick_slices_track_as_their_parent(kind):
    for seed in range(10):
        kicks = "num_kicks" if "Cavity" in kind else "num_multipole_kicks"
        line = random_line([kind], seed, integrator="uniform", **{kicks: 8})
        before, survey = follow(line), line.survey()
        line.slice(2)
        line.cut(survey.s[-1] / 4)
        assert len(line) >= 3
        assert_near(follow(line), before, 1e-14)
        assert_near(frames(line.survey(), -1), frames(survey, -1), 1e-14)


@pytest.mark.parametrize(
    "element",
    [
        sl.Quadrupole(length=1, k1=0.5, shift_x=1e-3, rot_y_rad=1e-3, edge_entry_active=True),
        sl.Bend(length=1, angle=0.2, k1=0.1, shift_x=1e-3, shift_s=1e-3, edge_exit_angle=0.1),
        sl.RBend(length_straight=1, angle=0.2, rbend_model="straight-body", rot_s_rad=0.3),
    ],
    ids=lambda element: type(element).__name__,
)
def test_thin_slices_converge_to_their_parent(element):
    whole = line_of(element)
    whole[0].model = "drift-kick-drift-exact"
    whole[0].num_multipole_kicks = 700
    whole[0].integrator = "yoshida-6"
    whole.exact_drifts = True
    errors = []
    for count in (8, 32):
        line = whole.copy()
        line.slice(count, style="teapot_all")
        errors.append(np.abs(follow(line) - follow(whole)).max())
    assert errors[1] < min(errors[0] / 12, 1e-5)


def test_the_teapot_gives_the_focusing_of_a_thick_lens():
    line = line_of(sl.Quadrupole(name="q", length=1, k1=0.01))
    line.slice(2, style="teapot")
    kicks = ["drift_q..0", "q..0", "drift_q..1", "q..1", "drift_q..2"]
    assert names_of(line) == ["q..entry_map", *kicks, "q..exit_map"]
    assert_near(follow(line, np.c_[[1e-3, 0, 0, 0, 0, 0]])[1], -1e-4 * np.sin(0.1), 1e-11)


def test_the_teapot_keeps_the_chromaticity_of_a_small_ring():
    ring = fodo()
    chromaticities = {}
    for style in ("teapot", "teapot_all"):
        sliced = ring.copy()
        sliced.slice(32, style=style)
        assert ("ThinSliceBend" in sliced.describe().type) == (style == "teapot_all")
        assert "ThinSliceQuadrupole" in sliced.describe().type
        chromaticities[style] = np.array([sliced.twiss().dqx, sliced.twiss().dqy])
    whole = [ring.twiss().dqx, ring.twiss().dqy]
    assert_near(chromaticities["teapot"], whole, 1e-4)
    assert abs(chromaticities["teapot_all"] - whole).max() > 0.1


def test_slices_follow_their_parent():
    ring, sliced = fodo(), fodo()
    sliced.slice(max_length=0.3)
    assert sliced.describe().length.max() <= 0.3
    for line in (ring, sliced):
        line["mq.f"].k1 = 0.95
        line["mb"].shift_y = 1e-4
    assert_near(follow(sliced), follow(ring), 1e-9)
    assert sliced.cycled("mq.d")[0].name == "mq.d..entry_map"


@pytest.mark.parametrize("style", ["thick", "teapot", "teapot_all"])
def test_slices_radiate_as_their_parent(style):
    bend = sl.Bend(length=2, angle=0.1, edge_entry_angle=0.05, k0=0.05)
    line = sl.Elements([bend], reference=sl.Reference(5e9, sl.ELECTRON_MASS))
    line.configure_radiation("mean")
    bend.delta_taper = 1e-3
    before = follow(line)
    line.slice(32, style=style)
    after = follow(line)
    np.testing.assert_allclose(after[5] - START[5], before[5] - START[5], rtol=2e-4)
    assert_near(after[1], before[1], 1e-6)


@pytest.mark.parametrize("radiates", [False, True])
def test_a_ring_from_pyat_is_sliced(radiates):
    ring = sl.from_pyat(at_ring("hmba.mat", in_6d=radiates), periods=1)
    ring["QF1A"].shift_x = 1e-5
    start, places = START / 10, len(ring)
    before = follow(ring, start)
    ring.slice(2)
    assert len(ring) > 2 * places
    assert_near(follow(ring, start), before, 1e-14)


@pytest.mark.parametrize("style", ["thick", "teapot", "teapot_all"])
def test_xsuite_tracks_what_is_saved(style, tmp_path):
    from xsuite_oracle import track, xt  # noqa: PLC0415

    ring = fodo()
    ring["mq.d"].shift_x = ring["mb"].shift_x = 1e-4
    ring["mb"].k1 = 0.01
    ring.insert_at(2.0, sl.Marker(), "inside")
    ring.slice(4, style=style)
    ring = ring.cycled("inside").reversed()
    ring.save(tmp_path / "ring.json")
    theirs = xt.load(tmp_path / "ring.json")
    end = track(theirs, xt.Particles(p0c=2e9, **dict(zip(COORDINATES, START, strict=True))))
    assert_near([end[name] for name in COORDINATES], follow(ring), 1e-11)


def test_an_element_is_placed_by_its_centre():
    ring = fodo()
    before, length = follow(ring), ring.survey().s[-1]
    for s in (0.1, 0.4, 1.1, 2.0, 2.5, length):
        marker = ring.insert_at(s, sl.Marker())
        assert_near(ring.describe().s[ring.find(marker.name)], s, 1e-12)
    ring.insert_at(0.85, sl.Quadrupole(length=0.2), "new")
    assert_near([ring.survey().at("new")["s"], ring.survey().s[-1]], [0.75, length], 1e-12)
    assert_near(follow(ring), before, 1e-9)


def test_a_failure_changes_nothing():
    ring = fodo()
    ring.append(sl.Magnet(name="odd", length=1))
    names, spare = names_of(ring), sl.Sextupole(name="new", length=0.4)
    with pytest.raises(sl.UnsupportedError, match="'odd'"):
        ring.cut([0.1, ring.survey().s[-1] - 0.5])
    with pytest.raises(sl.UnsupportedError, match="'odd'"):
        ring.select("odd|mb").slice(2)
    with pytest.raises(sl.ArgumentError, match="overlap 'mb'"):
        ring.insert_at(1.0, spare)
    with pytest.raises(sl.ArgumentError, match="outside the line"):
        ring.cut([0.1, -1])
    with pytest.raises(sl.UnsupportedError, match="at most"):
        ring.slice(max_length=1e-12)
    with pytest.raises(sl.ArgumentError, match="thick, teapot"):
        ring.slice(2, style="thin")
    assert names_of(ring) == names
    with pytest.raises(sl.NotFoundError):
        ring["mq.f..0"]
    assert ring.insert_at(0.85, spare) == ring["new"]
