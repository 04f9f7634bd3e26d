"""An imported magnet under Xsuite's names: its strengths, alignment, family and kind."""

import copy

import numpy as np
import pytest

import sixlane as sl
from pyat_oracle import SMALL, assert_tracks_alike, at, lattice, shipped, small_ring, track, vectors
from support import assert_same_bits

pytestmark = pytest.mark.filterwarnings("ignore:.*pyAT warns of", "ignore::at.AtWarning")

MAPS = ("T1", "R1", "R2", "T2")
MOVE = {"shift_x": 2e-4, "shift_y": -1e-4, "shift_s": 3e-4, "rot_x_rad": 1e-4, "rot_y_rad": -2e-4}


def imported(element):
    return sl.from_pyat(lattice(element))


def assert_same_motion(ours, native, tolerance):
    lines = ours, sl.Elements([native], ours.reference)
    lines[1].speed_of_light = True
    ends = [sl.particles_to_pyat(track(line, vectors(SMALL))) for line in lines]
    np.testing.assert_allclose(*ends, rtol=0, atol=tolerance)


def test_strengths_read_as_pyat_has_them():
    magnet = imported(at.Multipole("m", 0.5, [0, 0.1, 0.2, 0.3], [0.01, 1, 2, 3]))[0]
    assert (magnet.k0, magnet.k1, magnet.k2, magnet.k3) == (0.01, 1, 4, 18)
    assert (magnet.k1s, magnet.k2s, magnet.k3s) == pytest.approx((0.1, 0.4, 1.8))
    magnet.MaxOrder = 1
    assert (magnet.k1, magnet.k2) == (1, 0)
    bend = imported(at.Dipole("b", 2, 0.1, -0.3, EntranceAngle=0.02))[0]
    assert (bend.angle, bend.k0, bend.k1, bend.edge_entry_angle) == (0.1, 0.05, -0.3, 0.02)


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("k1", 0.4, sl.Quadrupole),
        ("k1s", 0.4, sl.Quadrupole),
        ("k2", 30, sl.Sextupole),
        ("k2s", 30, sl.Sextupole),
        ("k3", 6e4, sl.Octupole),
        ("k3s", 6e4, sl.Octupole),
    ],
)
def test_a_strength_means_what_it_does_in_our_own_magnets(name, value, kind):
    line = imported(at.Quadrupole("q", 0.3, 0, NumIntSteps=40))
    setattr(line[0], name, value)
    assert getattr(line[0], name) == value
    steps = {"num_multipole_kicks": 120, "integrator": "yoshida-4"}
    assert_same_motion(line, kind(length=0.3, **steps, **{name: value}), 1e-13)


@pytest.mark.parametrize(
    ("thin", "knl"),
    [
        (at.ThinMultipole("m", [0], [0], KickAngle=[1e-4, 2e-4]), [1e-3, 0.1, 5, 600]),
        (at.Corrector("c", 0, [1e-4, 2e-4]), [1e-3]),
    ],
)
def test_a_thin_magnet_has_integrated_strengths(thin, knl):
    line = imported(thin)
    assert (list(line[0].knl), list(line[0].ksl)) == ([-1e-4], [2e-4])
    line[0].knl = knl
    line[0].ksl[0] = 3e-4
    assert_same_motion(line, sl.Multipole(knl=knl, ksl=[3e-4]), 1e-16)
    with pytest.raises(sl.ArgumentError, match=r"k1 would have no effect.*take knl"):
        line[0].k1 = 0.1


@pytest.mark.parametrize("mode", ["add", "relative", "set"])
def test_a_strength_can_be_driven(mode):
    driven, fixed = (imported(at.Sextupole("s", 0.3, 10)) for _ in range(2))
    driven.append(sl.Drive(targets="s", attribute="k2", mode=mode, values=[0.5]))
    fixed["s"].k2 = {"add": 20.5, "relative": 30, "set": 0.5}[mode]
    ends = [sl.particles_to_pyat(track(line, vectors(SMALL))) for line in (driven, fixed)]
    np.testing.assert_allclose(*ends, rtol=1e-13)


def magnets():
    return at.Quadrupole("q", 0.5, 1.2), at.Dipole("b", 1.5, -0.3, 0.2)


@pytest.mark.parametrize("index", range(2))
def test_shifts_and_rotations_give_pyats_matrices(index):
    theirs, line = magnets()[index], imported(magnets()[index])
    # pyAT turns about the axes in another order, so one rotation is compared at a time.
    roll = "rot_s_rad_no_frame" if index else "rot_s_rad"
    for name, turn in (("rot_x_rad", "pitch"), ("rot_y_rad", "yaw"), (roll, "tilt")):
        angles = {"pitch": 0, "yaw": 0, "tilt": 0, turn: -0.01 if turn == "pitch" else 0.01}
        theirs.transform(2e-3, -1e-3, 3e-3, **angles, reference=at.ReferencePoint.ENTRANCE)
        wanted = {"shift_x": 2e-3, "shift_y": -1e-3, "shift_s": 3e-3}
        wanted |= {"rot_x_rad": 0, "rot_y_rad": 0, roll: 0, name: 0.01}
        read = imported(theirs)[0]
        assert {key: getattr(read, key) for key in wanted} == pytest.approx(wanted, abs=1e-14)
        for key, value in wanted.items():
            setattr(line[0], key, value)
        for key in MAPS:
            expected = np.ravel(getattr(theirs, key))
            np.testing.assert_allclose(getattr(line[0], key), expected, rtol=0, atol=1e-14)


def test_a_displacement_means_what_it_does_in_our_own_magnets():
    move = MOVE | {"rot_s_rad": 0.7, "rot_s_rad_no_frame": 2e-4}
    line = imported(at.Dipole("b", 1.5, 0.3, PassMethod="ExactSectorBendPass"))
    for name, value in move.items():
        setattr(line[0], name, value)
    assert {name: getattr(line[0], name) for name in move} == pytest.approx(move, abs=1e-14)
    # AT's matrices leave out the terms of the second order in the coordinates.
    assert_same_motion(line, sl.Bend(length=1.5, angle=0.3, **move), 2e-9)


def test_a_shift_and_a_roll_are_plain_vectors_and_matrices():
    line = imported(magnets()[0])
    line[0].shift_x = 1e-4
    assert line[0].to_dict().keys() & set(MAPS) == {"T1", "T2"}
    assert (line[0].T1[0], line[0].T2[0], line[0].shift_x) == (-1e-4, 1e-4, 1e-4)
    line[0].rot_s_rad = 0.3
    theirs = magnets()[0]
    theirs.transform(dx=1e-4, tilt=0.3)
    assert_tracks_alike(lattice(theirs), vectors(SMALL), 1e-13, line=line)
    with pytest.raises(sl.ArgumentError, match="only one roll"):
        line[0].rot_s_rad_no_frame = 0.1


def test_a_bend_that_is_shifted_by_opposite_vectors_has_that_shift():
    shift = np.array([1e-4, 0, 2e-4, 0, 0, 0])
    bend = imported(at.Dipole("b", 1.5, 0.3, T1=-shift, T2=shift))[0]
    assert (bend.shift_x, bend.shift_y, bend.rot_s_rad) == (1e-4, 2e-4, 0)


def test_other_matrices_are_no_displacement():
    magnet = imported(at.Quadrupole("q", 1, 1, T1=[0, 1e-3, 0, 0, 0, 0]))[0]
    assert np.isnan(magnet.shift_x)
    with pytest.raises(sl.UnsupportedError, match="not those of a rigid displacement"):
        magnet.shift_x = 1e-4


def test_copies_and_files_hold_only_ats_attributes(tmp_path):
    made = sl.ATElement(**MOVE, k1=0.3, angle=0.1, length=1, PassMethod="BndMPoleSymplectic4Pass")
    assert made.to_dict().keys() == {"PassMethod", "length", "BendingAngle", "PolynomB", *MAPS}
    assert copy.copy(made).to_dict() == made.to_dict()
    line = sl.Elements([made], sl.Reference(3e9))
    line.save(tmp_path / "line.json")
    saved = sl.Elements.load(tmp_path / "line.json")
    assert saved[0].rot_y_rad == pytest.approx(MOVE["rot_y_rad"])
    assert_same_bits(track(saved, vectors(SMALL)), track(line, vectors(SMALL)))
    text = (tmp_path / "line.json").read_text().replace('"BendingAngle"', '"angle"')
    with pytest.raises(sl.FormatError, match="a file must give BendingAngle, and not angle"):
        sl.Elements.parse(text)


def test_a_family_is_found_and_changed_together():
    ring = shipped("hmba.mat").disable_6d(copy=True).deepcopy()
    line, places = sl.from_pyat(ring, periods=1), ring.get_uint32_index("QF1*")
    names = {ring[place].FamName for place in places}
    for name in names:
        for magnet in line.family(name):
            magnet.k1 *= 1.01
    for place in places:
        ring[place].K *= 1.01
    assert_tracks_alike(ring, vectors(SMALL), 1e-11, line=line)
    assert line.describe().family.tolist() == [each.FamName for each in ring]


def test_a_familys_name_finds_its_places():
    line = sl.from_pyat(
        lattice(*(at.Drift(name, 1) for name in ("d", "d2", "d", "d:x"))), periods=2
    )
    assert [each.name for each in line.family("d")] == ["d:1", "d:2"]
    assert [line.find("d", begin) for begin in (0, 1, 3)] == [0, 2, 4]
    assert "d" not in line
    with pytest.raises(sl.NotFoundError, match=r"family\('d'\)"):
        line["d"]
    with pytest.raises(sl.NotFoundError, match="no place at or after"):
        line.find("d", 7)
    with pytest.raises(sl.NotFoundError, match="no family 'q'"):
        line.family("q")


@pytest.mark.parametrize("name", ["hmba.mat", "thomx.m", "esrf.m"])
def test_kinds_are_pyats_classes(name):
    ring = shipped(name)
    kinds = sl.from_pyat(ring, periods=1).describe().kind
    for theirs, kind in (
        (at.Quadrupole, "Quadrupole"),
        (at.Sextupole, "Sextupole"),
        (at.Dipole, "Bend"),
    ):
        assert set(kinds[ring.get_uint32_index(theirs)]) == {kind}


def test_a_loss_map_names_the_kind():
    pytest.importorskip("matplotlib")
    ring = small_ring()
    ring[1].RApertures = [-1e-4, 1e-4, -1, 1]
    line = sl.from_pyat(ring)
    study = sl.Study("lossmap", line, turns=1)
    study.set_beam(sl.particles_from_pyat(line.reference, vectors(SMALL)))
    result = study.run("cpu")
    legend = result.plot().axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["Quadrupole"]
