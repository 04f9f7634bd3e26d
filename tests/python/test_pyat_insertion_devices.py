"""pyAT's wigglers and kick maps, against its own tracking."""

import json

import numpy as np
import pytest

import sixlane as sl
from pyat_oracle import (
    SMALL,
    assert_tracks_alike,
    at,
    element,
    lattice,
    small_ring,
    track,
    track_in_pyat,
    vectors,
)
from sixlane.importers import _comparison
from support import assert_same_bits, shared_file

pytestmark = pytest.mark.filterwarnings("ignore:.*pyAT warns of", "ignore::at.AtWarning")

WIDE = (4e-3, 2e-4, 2e-3, 2e-4, 2e-2, 1e-2)

# A harmonic is its number, its amplitude, kx, ky, kz and its phase.
BY = np.array([[1, 1, 0.75, 1.25, 1, 0.3], [2, 0.1, 0, 3, 3, 0]]).T
BX = np.array([[1, 0.4, 1.25, 0.75, 1, 1.2]]).T


def wiggler(**attributes):
    return at.Wiggler("wiggler", 0.5, 0.125, attributes.pop("Bmax", 1.5), **attributes)


def kick_map(name="map", **attributes):
    x, y = np.array([-9e-3, -4e-3, 0, 1e-3, 8e-3]), np.linspace(-4e-3, 5e-3, 4)
    kicks = np.random.default_rng(0).normal(0, 1e-5, (4, y.size, x.size))
    names = ("xkick", "ykick", "xkick1", "ykick1")
    tables = dict(zip(names, map(np.asfortranarray, kicks), strict=True))
    tables |= {"xtable": x, "ytable": y, "Nslice": 3}
    return element("IdTablePass", 1.5, name, **tables | attributes)


def moved(device, **move):
    device.transform(**move)
    return device


DEVICES = {
    "planar": wiggler(),
    "of the second order": wiggler(Nmeth=2, Nstep=8),
    "elliptical": wiggler(By=BY, Bx=BX),
    "radiating": wiggler(PassMethod="GWigSymplecticRadPass"),
    "elliptical and radiating": wiggler(By=BY, Bx=BX, PassMethod="GWigSymplecticRadPass"),
    "shifted and rolled": moved(wiggler(), dx=1e-3, dy=-5e-4, tilt=0.2),
    "off": wiggler(Bmax=0),
    "off and radiating": wiggler(Bmax=0, PassMethod="GWigSymplecticRadPass"),
    "kick map": kick_map(),
    "moved kick map": moved(kick_map(), dx=1e-3, dy=-5e-4, tilt=0.02),
}


@pytest.mark.parametrize("name", DEVICES)
def test_a_device_tracks_as_in_pyat_and_survives_saving(name, tmp_path):
    ring, start = lattice(DEVICES[name]), vectors(WIDE)
    line = sl.from_pyat(ring)
    assert_tracks_alike(ring, start, 1e-10, line=line)
    line.save(tmp_path / "line.json")
    assert_same_bits(track(sl.Elements.load(tmp_path / "line.json"), start), track(line, start))


CHANGES = {
    "elliptical and radiating": {"Bmax": -0.7, "Lw": 0.25, "Length": 0.75, "Nstep": 7, "Nmeth": 2},
    "elliptical": {"Nmeth": 2, "NHharm": 1, "NVharm": 0, "Energy": 1e9, "RApertures": [0, 1, 0, 1]},
    "kick map": {"Nslice": 1, "Length": 0, "xtable": np.linspace(-1, 1, 5), "ykick1": None},
}


@pytest.mark.parametrize("name", CHANGES)
def test_each_attribute_acts_as_in_pyat(name):
    for attribute, value in CHANGES[name].items():
        ring = lattice(DEVICES[name].deepcopy())
        if value is None:
            delattr(ring[0], attribute)
        else:
            setattr(ring[0], attribute, value)
        assert_tracks_alike(ring, vectors(WIDE), 1e-10)


def test_a_pitched_device_differs_only_by_what_pyat_leaves_out():
    ring = lattice(moved(wiggler(), pitch=1e-4, yaw=-1e-4, dz=1e-4))
    assert_tracks_alike(ring, vectors(SMALL), 1e-6)


def test_particles_beyond_a_kick_map_are_lost_as_in_pyat():
    ring, start = lattice(kick_map()), vectors((1e-2, 1e-3, 5e-3, 1e-3, 1e-2, 1e-2), 200)
    alive = np.isfinite(track_in_pyat(ring, start)[0])
    assert 0 < alive.sum() < len(alive)
    assert (track(sl.from_pyat(ring), start).state > 0).tolist() == alive.tolist()


def test_equal_tables_are_held_once():
    other = kick_map("c", xkick=np.zeros((4, 5), order="F"))
    line = sl.from_pyat(lattice(kick_map("a"), kick_map("b"), other, at.Marker("a.table")))
    assert [line[name].table for name in "abc"] == ["a.table_", "a.table_", "c.table"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (wiggler(Nstep=0), "wiggler.*Nstep is 0"),
        (wiggler(Nmeth=3), "wiggler.*integrator_order"),
        (wiggler(T1=[0, 1e-3, 0, 0, 0, 0]), "no rigid displacement.*: wiggler"),
        (kick_map(Nslice=0), "map.*Nslice is 0"),
        (kick_map(ykick=np.ones((5, 4))), r"map.*ykick has the shape \(5, 4\)"),
        (kick_map(xtable=np.arange(5.0)[::-1]), "map.table.*x"),
    ],
)
def test_a_bad_device_is_named(bad, message):
    with pytest.raises(sl.Error, match=message):
        sl.from_pyat(lattice(bad))


def test_protons_pass_a_wiggler_with_their_own_rigidity():
    ring = lattice(wiggler(), particle="proton")
    with pytest.raises(sl.UnsupportedError, match=r"electron's charge and mass.*: wiggler"):
        sl.from_pyat(ring)
    line = sl.from_pyat(ring, speed_of_light=False)
    assert line[0].rigidity == pytest.approx(line.reference.p0c / 299_792_458)


def test_the_flags_switch_a_wigglers_radiation_in_both_codes(command, monkeypatch):
    monkeypatch.setattr(_comparison, "_TIMING_SECONDS", 1e-3)
    lattice(*small_ring(), wiggler(Bmax=0.5), energy=1e9).save("ring.mat")
    for flag, radiation in (("mean", 1), ("off", 0)):
        result = json.loads(command("compare", "ring.mat", "--radiation", flag, "--json"))
        assert result["first_difference"] is None
        command("convert", "ring.mat", "--radiation", flag, "-o", "line.json")
        assert sl.Elements.load("line.json")["wiggler"].radiation_flag == radiation


def test_diamond_tracks_as_in_pyat_with_its_wigglers_off_and_on():
    ring, start = at.load_lattice(shared_file("pyat/diamond_I04.mat")), vectors(SMALL, 4)
    assert_tracks_alike(ring, start, 1e-9)
    for each in ring.select(at.Wiggler):
        each.Bmax = 1.5
    assert_tracks_alike(ring, start, 1e-9)
    assert_tracks_alike(ring.enable_6d(at.Wiggler, at.RFCavity, copy=True), start, 1e-9)
