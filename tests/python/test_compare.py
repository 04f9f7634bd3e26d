"""`sixlane compare`, which must name a difference that is planted, and no other."""

import functools
import json
import sys
from pathlib import Path

import pytest

import sixlane as sl
from machines import madx_words
from sixlane import importers
from sixlane._lattice import _unreadable
from sixlane.importers import _comparison
from support import EXAMPLE_RING, run_command, shared_file

THIN = """
beam, particle=proton, pc=2;
qf: multipole, knl={0, 0.2}, aperture={0.02}; qd: multipole, knl={0, -0.2};
s: sequence, l=20;
  qf, at=1; rf: rfcavity, at=3, volt=0.001, harmon=2; qd, at=6; qf, at=11;
  ms: multipole, at=13, knl={0, 0, 1}; last: qd, at=16;
endsequence;
"""
THICK = THIN.replace("ms: multipole, at=13, knl={0, 0, 1}", "ms: sextupole, at=13, l=1, k2=1")


@pytest.fixture(autouse=True)
def short_timings(workspace, monkeypatch):
    monkeypatch.setattr(_comparison, "_TIMING_SECONDS", 1e-3)


@pytest.fixture(params=["Xtrack", "TRACK)", "TWISS,"])
def lattice(request):
    """A file, and a word from the name of the peer that tracks it."""
    pytest.importorskip("cpymad")
    Path("ring.madx").write_text(THICK if request.param == "TWISS," else THIN)
    if request.param != "Xtrack":
        return "ring.madx", request.param
    pytest.importorskip("xtrack")
    sl.from_madx("ring.madx").save("ring.json")
    return "ring.json", request.param


@pytest.fixture
def compare(command):
    return functools.partial(command, "compare")


@pytest.fixture
def plant(monkeypatch):
    """Changes sixlane's copy of the lattice, and not that of its own code."""
    open_importer = importers.open_importer

    def change(name, **attributes):
        def open_changed(*arguments, **options):
            importer = open_importer(*arguments, **options)
            for attribute, value in attributes.items():
                setattr(importer.elements[name], attribute, value)
            return importer

        monkeypatch.setattr(importers, "open_importer", open_changed)

    return change


def test_same_lattice_agrees(compare, lattice):
    path, peer = lattice
    files = set(Path().iterdir())
    result = json.loads(compare(path, "--json", "--turns", 3))
    assert peer in result["peer"]
    assert result["first_difference"] is None
    assert result["survivors"] == result["count"] >= 8
    assert len(result["differences"]) == 6
    # TWISS lacks the sextupole's third-order terms, of about 1e-11 in a px of 1e-5.
    assert max(result["differences"].values()) < (1e-5 if peer == "TWISS," else 1e-10)
    ours, theirs = result["seconds_per_particle_turn"], result["peer_seconds_per_particle_turn"]
    assert result["speed_ratio"] == theirs / ours > 0
    assert set(Path().iterdir()) == files


def test_what_twiss_leaves_out_is_named(compare):
    pytest.importorskip("cpymad")
    Path("ring.madx").write_text(
        THICK.replace("last: qd, at=16", "last: sbend, at=16, l=1, angle=0.1")
        + "use, sequence=s; select, flag=error, class=sbend;"
        + "efcomp, order=0, radius=0.017, dksr={0, 1e-3};"
    )
    assert "skew field errors (dks, dksr)" in compare("ring.madx", status=3)


def test_planted_difference_is_named(compare, lattice, plant):
    path, _ = lattice
    plant("last", knl=[0, -0.2002])
    result = json.loads(compare(path, "--json", status=3))
    first = result["first_difference"]
    assert (first["name"], first["type"], first["s"]) == ("last", "Multipole", 16)
    assert first["coordinate"] in ("px", "py")
    assert result["tolerance"] < first["size"] < 1e-2
    assert max(result["differences"].values()) > result["tolerance"]
    assert "last (Multipole)" in compare(path, status=3)
    assert "none beyond the tolerance of 0.1" in compare(path, "--tolerance", 0.1)


@pytest.mark.parametrize("cell", [0, 137, 299])
def test_difference_is_found_between_the_samples_of_a_long_line(compare, plant, cell):
    pytest.importorskip("cpymad")
    kicks = "".join(f"k{index}: hkicker, at={index};" for index in range(300))
    Path("long.madx").write_text(f"beam; s: sequence, l=300; {kicks} endsequence;")
    plant(f"k{cell}", knl=[1e-8])
    result = json.loads(compare("long.madx", "--json", status=3))
    assert result["first_difference"]["name"] == f"k{cell}"


@pytest.mark.parametrize("lattice", ["Xtrack"], indirect=True)
def test_difference_that_grows_over_the_turns_sets_the_status(compare, lattice, plant):
    plant("last", knl=[0, -0.2002])
    report = compare(lattice[0], "--tolerance", 0.01, "--turns", 200, status=3)
    assert "none beyond the tolerance of 0.01, on the first turn" in report


def test_loss_in_one_code_is_named(compare, lattice, plant):
    plant("qf:aperture", a=2e-6)
    result = json.loads(compare(lattice[0], "--json", status=3))
    assert result["lost_in_one"] > 0
    first = result["first_difference"]
    assert (first["name"].partition(":")[0], first["s"], first["coordinate"]) == ("qf", 1, "state")


@pytest.mark.parametrize("lattice", ["Xtrack", "TRACK)"], indirect=True)
def test_particles_that_both_codes_lose(compare, lattice):
    Path("some.csv").write_text("x,y,zeta\n0.03,0,0\n0.001,0.001,0.1\n0.015,0.001,0\n")
    result = json.loads(compare(lattice[0], "--json", "--particles", "some.csv"))
    assert (result["count"], result["lost_in_one"], result["first_difference"]) == (3, 0, None)
    assert 0 < result["survivors"] < 3
    Path("none.csv").write_text("x\n0.03\n")
    assert compare(lattice[0], "--particles", "none.csv").count("unknown") == 2


def test_particles_of_another_species_are_refused(compare):
    Path("in.csv").write_text("x,charge_ratio\n0,0.5\n")
    assert "charge_ratio" in compare(EXAMPLE_RING, "--particles", "in.csv", status=1)


def test_missing_package_is_named(compare, monkeypatch):
    monkeypatch.setitem(sys.modules, "xtrack", None)
    assert "pip install 'sixlane[xsuite]'" in compare(EXAMPLE_RING, status=1)


def test_a_transfer_line_with_long_collimators_raises_no_alarm(command):
    """MAD-X's TRACK skips the length of a collimator, and so is no witness there."""
    pytest.importorskip("cpymad")
    assert "MAD-X" in command("compare", *madx_words("ti2"), status=0)


def test_a_saved_ring_with_turned_faces_means_the_same_to_xsuite(command):
    pytest.importorskip("cpymad")
    pytest.importorskip("xtrack")
    command("convert", shared_file("cases/turned_faces.madx"), "-o", "ring.json")
    assert "Xtrack" in command("compare", "ring.json", status=0)


def test_threads_are_named_in_the_speed_ratio(compare):
    pytest.importorskip("xtrack")
    assert "on one core each" in compare(EXAMPLE_RING, "--threads", 1)
    assert "on 2 threads against one" in compare(EXAMPLE_RING, "--threads", 2)


@pytest.mark.parametrize("kind", ["photons", "white noise", "crab"])
def test_random_kicks_of_pyat_are_left_out(compare, plant, kind):
    at = pytest.importorskip("at")
    amplitudes = {"AmplitudeA": [1e-5], "AmplitudeB": [1e-5, 1e-3]}
    element = {
        "photons": at.Dipole("e", 1, 0.1, PassMethod="BndMPoleSymplectic4QuantPass"),
        "white noise": at.VariableThinMultipole("e", at.ACMode.WHITENOISE, **amplitudes),
        "crab": at.CrabCavity("e", 0, [3e4, 6e4], 4e8, 1, SigPhi=0.1, SigVV=0.1),
    }[kind]
    at.Lattice([element, at.Quadrupole("q", 1, 0.1)], energy=3e9, periodicity=1).save("line.mat")
    assert "both without random kicks" in compare("line.mat")
    plant("q", k1=0.11)
    assert "q (ATElement)" in compare("line.mat", status=3)


@pytest.mark.parametrize("kind", ["quantum", "sliced", "noise"])
def test_random_kicks_of_xsuite_are_left_out(compare, kind):
    xt = pytest.importorskip("xtrack")
    rf = {"voltage_rf": 1e6, "frequency_rf": 4e8, "momentum_compaction_factor": 1e-3}
    noisy = xt.LineSegmentMap(length=100, qx=0.3, qy=0.2, **rf, gauss_noise_ampl_px=1e-6)
    line = xt.Line([noisy if kind == "noise" else xt.Bend(length=1, angle=0.01)])
    line.particle_ref = xt.Particles(p0c=2e10, mass0=sl.ELECTRON_MASS)
    if kind != "noise":
        if kind == "sliced":
            line.slice_thick_elements([xt.Strategy(xt.Teapot(2))])
        line.configure_radiation("quantum")
    line.to_json("line.json")
    assert "both without random kicks" in compare("line.json")


@pytest.mark.parametrize("name", ["saved.json", "saved.sxl"])
def test_a_file_that_xsuite_cannot_open_is_named_as_such(command, ring, name):
    assert "Xsuite" not in command("convert", EXAMPLE_RING, "-o", name)
    ring.append(sl.ATElement(PassMethod="DriftPass"))
    ring.save("ours.json")
    warning = run_command("convert", "ours.json", "-o", name).stderr
    assert ("Xsuite cannot open this file" in warning) == name.endswith(".json")
    message = command("compare", name, status=1)
    assert ("ATElement" if name.endswith(".json") else "binary format") in message
    assert "compare the original" in message


def test_xsuites_own_refusal_is_no_internal_error(compare):
    xt = pytest.importorskip("xtrack")
    xt.Line([xt.LineSegmentMap(qx=0.3, qy=0.2)]).to_json("line.json")
    assert "Xsuite cannot load line.json" in compare("line.json", "--p0c", 1e9, status=1)


def test_settings_that_xsuite_cannot_read_are_named(workspace):
    sizes = {f"other_beam_Sigma_{key}": size for key, size in ((11, 4), (13, 1), (33, 2))}
    elements = sl.SpaceChargeBiGaussian(profile="coasting"), sl.BeamBeamBiGaussian2D(**sizes)
    sl.Elements(elements).save("line.json")
    summary = run_command("convert", "line.json", "-o", "saved.json").stderr
    assert "with a coasting profile, tilted BeamBeamBiGaussian2D" in summary


def test_every_type_that_xsuite_lacks_is_known():
    packages = [pytest.importorskip(name) for name in ("xtrack", "xfields")]
    saved_as_markers = {"Callback", "LineDensity", "Monitor"}
    types = set(sl.element_types().name.tolist()) - saved_as_markers
    lacking = {name for name in types if not any(hasattr(each, name) for each in packages)}
    # Slices count as their parents, and a ThinSolenoid only while it is on.
    wholes = {name for name in lacking if "SliceATElement" not in name}
    assert wholes == _unreadable._OUR_TYPES | {"ThinSolenoid"}
