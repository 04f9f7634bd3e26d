"""Space charge and beam-beam, against Xfields: its files, its live lines, and our files in it."""

import json

import numpy as np
import pytest

import sixlane as sl
import xsuite_oracle as oracle
from support import assert_agree, assert_same_bits, random_coordinates
from xsuite_oracle import xo, xt

xf = pytest.importorskip("xfields")

TOLERANCE = 1e-10
SLICES = "slices_other_beam_"


def space_charge(profile=None, **attributes):
    profile = {"number_of_particles": 1e11, "sigma_z": 0.05} | (profile or {})
    return xf.SpaceChargeBiGaussian(
        longitudinal_profile=xf.LongitudinalProfileQGaussian(**profile),
        **{"length": 20.0, "sigma_x": 3e-3, "sigma_y": 2e-3} | attributes,
    )


def lens(**attributes):
    return xf.BeamBeamBiGaussian2D(
        **{"other_beam_q0": -1, "other_beam_num_particles": 1e12}
        | {"other_beam_Sigma_11": 4e-6, "other_beam_Sigma_33": 9e-6}
        | attributes
    )


def collision_attributes(count=5, **attributes):
    random = np.random.default_rng(count)
    sizes = np.array([3e-3, 2e-2, 2e-3, 1e-2])
    covariances = [np.cov(sizes[:, None] * random.normal(size=(4, 12))) for _ in range(count)]
    slices = {
        f"Sigma_{i + 1}{j + 1}": np.array([each[i, j] for each in covariances])
        for i in range(4)
        for j in range(i, 4)
    }
    for name in ("x", "px", "y", "py", "pzeta"):
        slices[f"{name}_center"] = random.uniform(-1e-3, 1e-3, count)
    slices["zeta_center"] = np.linspace(0.1, -0.1, count)
    slices["num_particles"] = random.uniform(0, 1e13 / count, count) * (np.arange(count) != 1)
    shifts = {
        f"{kind}_{name}": random.uniform(-1e-4, 1e-4)
        for kind in ("ref_shift", "other_beam_shift", "post_subtract")
        for name in ("x", "px", "y", "py", "zeta", "pzeta")
    }
    return (
        {SLICES + name: values for name, values in slices.items()}
        | {"other_beam_q0": 1, "phi": 0.02, "alpha": 2.0, "scale_strength": 0.7}
        | shifts
        | attributes
    )


def collision(count=5, **attributes):
    return xf.BeamBeamBiGaussian3D(**collision_attributes(count, **attributes))


ELEMENTS = {
    "gaussian bunch": lambda: space_charge({"z0": 0.02, "z_min": -0.05}, mean_x=1e-3),
    "parabolic bunch": lambda: space_charge({"q_parameter": 0, "sigma_z": 0.03}, sigma_y=5e-3),
    "heavy tails": lambda: space_charge({"q_parameter": 1.3, "z_max": 0.0}, sigma_y=3e-3),
    "q taken for 1": lambda: space_charge({"q_parameter": 1.01, "q_tol": 0.1}),
    "sizes taken for equal": lambda: space_charge(sigma_y=2.9e-3, min_sigma_diff=2e-4),
    "lens": lambda: lens(other_beam_beta0=0.9, other_beam_shift_x=0.02, post_subtract_px=1e-6),
    "rolled lens": lambda: lens(scale_strength=0.4, ref_shift_y=1e-3, rot_s_rad=0.3),
    "lens with no charge": lambda: lens(other_beam_q0=0, post_subtract_py=1e-6),
    "collision": collision,
    "collision of many slices": lambda: collision(150),
}


def assert_tracks_like(ours, line, species="protons"):
    reference, fields = oracle.species_fields(species, 50)
    beam, theirs = oracle.make_beams(reference, fields)
    sl.TrackJob(ours, beam).track(1)
    assert_agree(beam.to_dict(), oracle.track(line, theirs), TOLERANCE)
    assert not np.allclose(beam.py, fields["py"], rtol=0, atol=1e-8)


@pytest.mark.parametrize("species", ["protons", "lead ions"])
@pytest.mark.parametrize("name", ELEMENTS)
def test_files_and_live_lines_agree_with_xfields(name, species):
    line = oracle.make_line([xt.Drift(length=3), ELEMENTS[name]()])
    assert_tracks_like(oracle.to_sixlane(line), line, species)
    assert_tracks_like(sl.from_xsuite(line), line, species)


def test_xfields_reads_what_we_save(tmp_path):
    ours = oracle.to_sixlane(oracle.make_line({name: make() for name, make in ELEMENTS.items()}))
    ours["parabolic bunch"].sigma_z = 0.04
    ours["heavy tails"].q_parameter = 0.6
    ours["gaussian bunch"].sigma_x = 1e-3
    ours["lens"].other_beam_Sigma_11 = 1e-5
    ours["collision"].phi = -0.01
    ours.append(sl.BeamBeamBiGaussian3D(**collision_attributes(3)))
    ours.append(
        sl.SpaceChargeBiGaussian(
            length=9, number_of_particles=1e11, sigma_x=1e-3, sigma_y=1e-3, sigma_z=0.1
        )
    )
    ours.save(tmp_path / "line.json")
    assert_tracks_like(ours, xt.load(tmp_path / "line.json"))


def test_slices_are_boosted_as_in_xfields():
    ours = sl.Elements([sl.BeamBeamBiGaussian3D(**collision_attributes())])
    assert_tracks_like(ours, oracle.make_line([collision()]))


def test_a_live_line_is_followed():
    line = oracle.make_line({"sc": space_charge(), "bb": lens(), "hirata": collision()})
    ours = sl.from_xsuite(line)
    line.get("sc").longitudinal_profile.sigma_z = 0.08
    line.get("bb").other_beam_beta0 = 0.0
    line.get("hirata").slices_other_beam_num_particles[0] = 0
    assert ours.refresh() == ["sc", "bb", "hirata"]
    assert_tracks_like(ours, line)


def test_a_kick_follows_the_beam_as_in_xfields():
    line = oracle.make_line([space_charge(update_on_track=True)])
    fields = random_coordinates(200) | {"weight": np.linspace(1e8, 1e9, 200)}
    ours, theirs = oracle.make_beams(oracle.PROTONS, fields)
    sl.TrackJob(sl.from_xsuite(line), ours, "cpu").track(1)
    line.elements[0].track(theirs)
    for name in ("px", "py"):
        kick = getattr(theirs, name) - fields[name]
        assert kick.any()
        limit = TOLERANCE * np.abs(kick).max()
        np.testing.assert_allclose(ours.read(name) - fields[name], kick, rtol=0, atol=limit)


def test_what_is_unsupported_is_refused_by_name():
    line = oracle.make_line(
        {
            "longitudinal": space_charge(z_kick_num_integ_per_sigma=5),
            "plain": space_charge(),
            "partly": space_charge(update_on_track=["sigma_y"]),
            "scattering": collision(flag_bhabha=1),
            "counting": collision(flag_luminosity=1),
            "strong": lens(config_for_update=xf.ConfigForUpdateBeamBeamBiGaussian2D()),
        }
    )
    with pytest.raises(sl.UnsupportedError) as raised:
        sl.from_xsuite(line)
    for word in ("z_kick_num", "flag_bhabha", "flag_luminosity", "config_for_update", "strong"):
        assert word in str(raised.value)
    assert "update_sigma_y_on_track" in str(raised.value)
    assert "plain" not in str(raised.value)

    saved = json.dumps(oracle.make_line([space_charge()]).to_dict(), cls=xo.JEncoder)
    for old, new in [("LongitudinalProfileQGaussian", "Triangle"), ("_updatable", "tilt")]:
        with pytest.raises(sl.UnsupportedError, match=new):
            sl.Elements.parse(saved.replace(old, new))


def test_kicks_share_a_table_that_changes_between_turns(ring):
    table = ring.define(sl.LineDensity(zeta=[-1, 0, 1], density=[0, 1, 0]), "shape")
    model = sl.SpaceChargeBiGaussian(
        number_of_particles=1e9, profile="tabulated", density_name="shape"
    )
    ring.define(model, "sc")
    bare = ring.twiss().qy
    kicks = ring.place_space_charge("sc", 30, nemitt_x=2e-6, nemitt_y=1e-6, sigma_delta=1e-3)
    assert sum(kick.length for kick in kicks) == pytest.approx(ring.summarize()["length"])
    shift = ring.twiss().qy - bare

    beam = sl.Particles(ring.reference, **random_coordinates(9, y=2e-3, py=3e-4))
    job = sl.TrackJob(ring, beam)
    job.track(2)
    table.density = [0, 0.5, 0]
    assert shift < 0
    assert ring.twiss().qy - bare == pytest.approx(shift / 2, rel=0.02)
    expected = beam.copy()
    job.track(2)
    sl.TrackJob(ring.copy(), expected).track(2)
    assert_same_bits(beam, expected)


def test_a_name_is_looked_for_when_its_element_joins_a_line(ring):
    count = len(ring)
    with pytest.raises(sl.NotFoundError, match="'absent'"):
        ring.append(sl.SpaceChargeBiGaussian(density_name="absent"))
    assert len(ring) == count
    with pytest.raises(TypeError, match="needs a name"):
        ring.define(sl.LineDensity())
