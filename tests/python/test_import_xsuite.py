"""Live Xsuite lines: importing them, and taking up their changes."""

import numpy as np
import pytest

import sixlane as sl
from random_elements import KINDS, Maker
from support import assert_agree, assert_same_bits, random_beam, random_coordinates
from xsuite_oracle import PROTONS, make_beams, make_line, track, xt


def make_environment():
    env = xt.Environment()
    env.particle_ref = xt.Particles(**vars(PROTONS))
    env.vars.update({"kq": 0.3, "ks": 0.0, "bend": 0.05, "volt": 1e5})
    env.new("qf", xt.Quadrupole, length=0.5, k1="kq")
    env.new("qd", xt.Quadrupole, length=0.5, k1="-kq", shift_x=1e-4)
    env.new("mb", xt.Bend, length=2, angle="bend", edge_entry_angle=0.02)
    env.new("mr", xt.RBend, length_straight=2, angle="bend")
    env.new("ms", xt.Multipole, knl=[0, 0, "ks"])
    env.new("rf", xt.Cavity, voltage="volt", harmonic=20, phase=0.3)
    env.new("gap", xt.Drift, length=1)
    env.new("qf.twin", "qf", mode="replica")
    env.new("pipe", xt.LimitEllipse, a=0.1, b=0.08)
    cell = ["qf", "gap", "mb", "ms", "qd", "gap", "mr", "qf.twin", "rf", "pipe"]
    env.new_line(name="ring", components=cell)
    env.new_line(name="stub", components=["gap", "qd"])
    return env


def slice_line(line, mode):
    line.slice_thick_elements([xt.Strategy(None), *(
        xt.Strategy(xt.Teapot(3, mode=mode), element_type=kind)
        for kind in (xt.Quadrupole, xt.Bend, xt.RBend)
    )])  # fmt: skip


def make_ring(form):
    line = make_environment()["ring"]
    if form != "whole":
        slice_line(line, "thick" if form == "thick slices" else "thin")
    if form == "optimised":
        line.build_tracker()
        line.optimize_for_tracking(compile=False, verbose=False)
    return line


def tracked(elements):
    beam = random_beam(elements.reference, 16)
    sl.TrackJob(elements, beam).track(2)
    assert (beam.state > 0).all()
    return beam


@pytest.mark.parametrize("form", ["whole", "thin slices", "thick slices", "optimised"])
def test_live_line_tracks_as_in_xsuite(form):
    line = make_ring(form)
    ring = sl.from_xsuite(line)
    assert ring.describe().name.tolist() == list(line.element_names)
    assert ring.reference == PROTONS
    ours, theirs = make_beams(PROTONS, random_coordinates(16))
    sl.TrackJob(ring, ours).track(2)
    assert_agree(ours, track(line, theirs, 2), 1e-10)


def test_line_of_an_environment():
    env = make_environment()
    assert sl.from_xsuite(env, sequence="stub").describe().name.tolist() == ["gap", "qd"]
    with pytest.raises(sl.ArgumentError, match="ring, stub"):
        sl.from_xsuite(env)
    with pytest.raises(sl.NotFoundError, match=r"'arc'.*ring, stub"):
        sl.from_xsuite(env, sequence="arc")
    with pytest.raises(TypeError, match="Line or Environment"):
        sl.from_xsuite("ring.json")


def test_values_that_xsuite_rounds_away_are_kept():
    line = make_line(
        {
            "kick": xt.Multipole(knl=[3e-17], ksl=[0, 2e-17], hxl=1e-17),
            "quad": xt.Quadrupole(length=1, knl=[1e-17], ksl_rel=[4e-17]),
            "edge": xt.DipoleEdge(k=5e-17, e1=0.1, shift_x=1e-3),
        }
    )
    assert "knl" not in line.to_dict()["elements"]["kick"]
    ring = sl.from_xsuite(line)
    assert (ring["kick"].knl[0], ring["kick"].ksl[1], ring["kick"].hxl) == (3e-17, 2e-17, 1e-17)
    assert (ring["quad"].knl[0], ring["quad"].ksl_rel[0]) == (1e-17, 4e-17)
    assert (ring["edge"].k, ring["edge"].shift_x) == (5e-17, 1e-3)


def test_all_that_is_unsupported_is_named():
    class Wake:
        def track(self, particles):
            pass

    line = make_line({"wake": Wake(), "cooler": xt.ElectronCooler(current=1.0)})
    with pytest.raises(sl.UnsupportedError, match=r"(?s)Wake.*'wake'.*ElectronCooler.*'cooler'"):
        sl.from_xsuite(line)


def test_switches_that_change_tracking_are_refused():
    line = make_ring("whole")
    line.build_tracker()
    line.tracker.track_flags.XS_FLAG_KILL_CAVITY_KICK = True
    with pytest.raises(sl.UnsupportedError, match="KILL_CAVITY_KICK"):
        sl.from_xsuite(line)
    line.discard_tracker()
    line.enable_time_dependent_vars, line.dt_update_time_dependent_vars = True, 1e-3
    line["kq"] = "0.3 + t_turn_s"
    with pytest.raises(sl.UnsupportedError, match="dt_update_time_dependent_vars"):
        sl.from_xsuite(line)


def test_saved_import_goes_back_to_xsuite(tmp_path):
    line = make_ring("thin slices")
    ring = sl.from_xsuite(line)
    line["kq"], line["bend"] = 0.25, 0.04
    ring.refresh()
    ring.save(tmp_path / "ring.json")
    assert_same_bits(tracked(sl.Elements.load(tmp_path / "ring.json")), tracked(ring))
    _, theirs = make_beams(PROTONS, random_coordinates(16))
    assert_agree(tracked(ring), track(xt.load(tmp_path / "ring.json"), theirs, 2), 1e-10)


def fix_field_and_change_angle(line):
    line["bend"] = 0.03
    line.get("mb").k0 = line.get("mb").h


CHANGES = {
    "knob": (lambda line: line.vars.update({"kq": 0.2}), {"qf", "qd"}),
    "from zero": (lambda line: line.vars.update({"ks": 2.0}), {"ms"}),
    "to zero": (lambda line: line.vars.update({"volt": 0.0}), {"rf"}),
    "harmonic cavity": (lambda line: line.vars.update({"volt": 2e5}), {"rf"}),
    "geometry": (lambda line: line.vars.update({"bend": 0.03}), {"mb", "mr"}),
    "own dipole field": (lambda line: setattr(line.get("mb"), "k0", 0.0251), {"mb"}),
    "fixed dipole field": (fix_field_and_change_angle, {"mb", "mr"}),
    "skewed rbend": (lambda line: setattr(line.get("mr"), "rbend_angle_diff", 0.02), {"mr"}),
    "no dipole field": (lambda line: setattr(line.get("mb"), "k0", 0.0), {"mb"}),
    "array entry": (lambda line: line.get("ms").ksl.__setitem__(1, 0.01), {"ms"}),
    "misalignment": (lambda line: setattr(line.get("qd"), "shift_x", 0.0), {"qd"}),
    "reference": (lambda line: setattr(line.particle_ref, "p0c", 2e9), set()),
    "switch": (lambda line: line.config.update({"XTRACK_USE_EXACT_DRIFTS": True}), set()),
}


@pytest.mark.parametrize("form", ["whole", "thin slices"])
@pytest.mark.parametrize("change", CHANGES)
def test_refresh_gives_the_bits_of_a_fresh_import(form, change):
    line = make_ring(form)
    line.config.XTRACK_GLOBAL_XY_LIMIT = 10.0
    line.get("pipe").set_half_axes(10, 10)
    ring = sl.from_xsuite(line)
    before = tracked(ring)
    apply, names = CHANGES[change]
    apply(line)
    assert set(ring.refresh()) == names
    after = tracked(ring)
    assert_same_bits(after, tracked(sl.from_xsuite(line)))
    assert not np.array_equal(after.x, before.x)


@pytest.mark.parametrize("kind", KINDS)
def test_every_type_is_imported_and_refreshed(kind):
    first, *others = Maker(0).variants(kind)[:5]
    line = make_line({"e": getattr(xt, kind)(**first)})
    ring = sl.from_xsuite(line)
    for attributes in others:
        line._element_dict["e"] = getattr(xt, kind)(**attributes)
        ring.refresh()
        assert ring["e"].to_dict() == sl.from_xsuite(line)["e"].to_dict()
    ours, theirs = make_beams(PROTONS, random_coordinates(4))
    sl.TrackJob(ring, ours).track()
    assert_agree(ours, track(line, theirs), 1e-9)


def test_refresh_converts_only_what_changed(monkeypatch):
    line = make_ring("whole")
    ring = sl.from_xsuite(line)
    line.build_tracker()  # This moves every element in memory.
    assert ring.refresh() == []
    line["ks"] = 1.0
    for untouched in (xt.Quadrupole, xt.Bend, xt.Drift):
        monkeypatch.setattr(untouched, "to_dict", None)
    assert ring.refresh() == ["ms"]
    assert ring.refresh() == []


def test_running_job_takes_up_a_refresh():
    line = make_line({"kick": xt.Multipole(knl=[1e-3])})
    ring = sl.from_xsuite(line)
    beam = sl.Particles(PROTONS)
    job = sl.TrackJob(ring, beam)
    job.track()
    line.get("kick").knl[0] = 2e-3
    ring.refresh()
    job.track()
    assert beam.px[0] == -3e-3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda line: line.append("end", xt.Marker()), "list of elements"),
        (lambda line: line._element_dict.update(ms=xt.Marker()), "type or parent of 'ms'"),
        (lambda line: setattr(line.get("qf.twin"), "parent_name", "qd"), "parent of 'qf.twin'"),
    ],
)
def test_change_of_structure_is_an_error_that_changes_nothing(change, words):
    line = make_ring("whole")
    ring = sl.from_xsuite(line)
    before = tracked(ring)
    line["kq"] = 0.1
    change(line)
    with pytest.raises(sl.StructureError, match=words):
        ring.refresh()
    assert_same_bits(tracked(ring), before)


def test_bad_value_changes_nothing():
    line = make_ring("whole")
    ring = sl.from_xsuite(line)
    line["kq"], line["volt"] = 0.1, np.nan
    with pytest.raises(sl.FormatError, match=r"rf.*voltage"):
        ring.refresh()
    assert ring["qf"].k1 == 0.3
    line["volt"] = 1e5
    assert ring.refresh() == ["qf", "qd"]


def test_copy_is_a_plain_line():
    assert type(sl.from_xsuite(make_ring("whole")).copy()) is sl.Elements


@pytest.mark.filterwarnings("ignore:XYShift is deprecated")
def test_a_shift_that_was_not_given_is_zero():
    line = xt.Line(elements={"shift": xt.XYShift(dx=1e-3)}, element_names=["shift"])
    shift = sl.from_xsuite(line)["shift"]
    assert (shift.dx, shift.dy) == (1e-3, 0)
