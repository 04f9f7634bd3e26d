"""Files that go from Xsuite to sixlane and back."""

import pytest

import sixlane as sl
import xsuite_oracle as oracle
from support import assert_agree, random_coordinates, shared_file
from xsuite_oracle import xt

TOLERANCE = 1e-10


@pytest.fixture
def environment():
    env = xt.Environment()
    env.particle_ref = xt.Particles(p0c=oracle.PROTONS.p0c)
    env["k"] = 0.2
    env["gap"] = 1.5
    env["volts"] = 1e5
    env.new("qf", xt.Multipole, knl=[0, "k"])
    env.new("qd", xt.Multipole, knl=[0, "-k"], ksl=[0, "0.1 * k"])
    env.new("d", xt.Drift, length="gap")
    env.new("rf", xt.Cavity, voltage="volts", frequency=2e8)
    env.new_line(name="cell", components=["qf", "d", "qd", "d", "rf"])
    env.new_line(name="half", components=["qf", "d"])
    env["cell"].metadata["purpose"] = 'a "test"\n'
    return env


def assert_track_alike(elements, line, turns=3, tolerance=TOLERANCE, **sizes):
    ours, theirs = oracle.make_beams(elements.reference, random_coordinates(8, **sizes))
    sl.TrackJob(elements, ours).track(turns)
    assert_agree(ours, oracle.track(line, theirs, turns), tolerance)


@pytest.mark.parametrize("name", ["saved.json", "saved.json.gz"])
def test_saved_line_keeps_its_knobs_and_metadata(environment, tmp_path, name):
    environment["cell"].to_json(tmp_path / "line.json")
    elements = sl.Elements.load(tmp_path / "line.json")
    elements.save(tmp_path / name)

    line = xt.load(tmp_path / name)

    assert list(line.element_names) == ["qf", "d", "qd", "d", "rf"]
    assert line.metadata["purpose"] == 'a "test"\n'
    assert_track_alike(elements, line)
    line["k"], line["gap"] = 0.3, 2.0
    assert (line["qf"].knl[1], line["qd"].knl[1], line["d"].length) == (0.3, -0.3, 2.0)


def test_setting_an_attribute_removes_only_its_expression(environment, tmp_path):
    elements = oracle.to_sixlane(environment["cell"])
    elements["qd"].knl[1] = -0.25
    elements["d"].length = 1.25
    elements.save(tmp_path / "saved.json")

    line = xt.load(tmp_path / "saved.json")

    assert_track_alike(elements, line)
    line["k"], line["gap"], line["volts"] = 0.5, 9.0, 2e5
    assert (line["qd"].knl[1], line["d"].length) == (-0.25, 1.25)
    assert (line["qf"].knl[1], line["qd"].ksl[1], line["rf"].voltage) == (0.5, 0.05, 2e5)


def test_edited_line_loads_in_xsuite(environment, tmp_path):
    elements = oracle.to_sixlane(environment["cell"])
    elements.remove("qd")
    elements.insert("rf", sl.LimitEllipse(a=0.004, b=0.01, shift_x=1e-3), 'it\'s a "pipe"')
    elements.append(elements["qf"])
    elements.reference = sl.Reference(2e9, sl.ELECTRON_MASS, -1)
    elements.save(tmp_path / "saved.json")

    line = xt.load(tmp_path / "saved.json")

    assert list(line.element_names) == ["qf", "d", "d", 'it\'s a "pipe"', "rf", "qf"]
    particle = line.particle_ref
    assert (particle.p0c[0], particle.mass0, particle.q0) == (2e9, sl.ELECTRON_MASS, -1)
    assert_track_alike(elements, line)


def test_one_line_of_an_environment(environment, tmp_path):
    environment.to_json(tmp_path / "env.json")
    with pytest.raises(sl.Error, match=r"cell.*half"):
        sl.Elements.load(tmp_path / "env.json")

    half = sl.Elements.load(tmp_path / "env.json", line="half")
    half.append(sl.Marker(), "end")
    half.save(tmp_path / "saved.json")

    saved = xt.load(tmp_path / "saved.json")
    assert list(saved["half"].element_names) == ["qf", "d", "end"]
    assert list(saved["cell"].element_names) == ["qf", "d", "qd", "d", "rf"]
    assert_track_alike(half, saved["half"])


def test_shift_in_one_plane_loads_in_xsuite(tmp_path):
    elements = sl.Elements([sl.XYShift(dx=1e-3), sl.XYShift(dy=2e-3)], oracle.PROTONS)
    elements.save(tmp_path / "saved.json")
    assert_track_alike(elements, xt.load(tmp_path / "saved.json"))


def test_saved_lhc_loads_in_xsuite(tmp_path):
    elements = sl.Elements.load(shared_file("lattices/lhc_errors.json.gz"))
    elements.save(tmp_path / "saved.json")
    sizes = {"x": 2e-4, "px": 2e-6, "y": 2e-4, "py": 2e-6, "delta": 1e-4}
    assert_track_alike(elements, xt.load(tmp_path / "saved.json"), 1, 1e-9, **sizes)
