"""A MAD-X aperture holds along its magnet. The witness is that magnet in many slices."""

import numpy as np
import pytest

import sixlane as sl
from support import COORDINATES

pytest.importorskip("cpymad")

SLICES = 200
UNSEEN = 2e-5  # The manual's bound, in metres.
SHAPES = {
    "ellipse": "apertype=ellipse, aperture={{{x}, {y}}}",
    "rectangle": "apertype=rectangle, aperture={{{x}, {y}}}",
    "rectellipse": "apertype=rectellipse, aperture={{{x}, {y}, {x}, {x}}}",
    "racetrack": "apertype=racetrack, aperture={{{x}, {y}, 0.01, 0.01}}",
    "octagon": "apertype=octagon, aperture={{{x}, {y}, 0.3, 0.9}}",
    "moved": "apertype=rectangle, aperture={{{x}, {y}}}, aper_offset={{0.002, -0.001}}",
    "rolled": "apertype=ellipse, aperture={{{x}, {y}}}, aper_tilt=0.4",
}
# A strength in braces is shared among the slices.
MAGNETS = {
    "quadrupole": "quadrupole, k1=0.1",
    "strong": "quadrupole, k1=-0.9",
    "skew": "quadrupole, k1s=0.1, tilt=0.2",
    "sextupole": "sextupole, k2=8",
    "bend": "sbend, angle=0.1*{share}",
    "combined": "sbend, angle=0.02*{share}, k1=0.08",
    "kicker": "hkicker, kick=0.006*{share}",
    "solenoid": "solenoid, ks=0.7",
}


def build(madx, magnet, shape, *, slices=1, inset=0.0):
    aperture = SHAPES[shape].format(x=0.03 - inset, y=0.02 - inset)
    element = MAGNETS[magnet].format(share=1 / slices)
    madx.input(f"""
        e: {element}, l={2 / slices}, {aperture};
        cell: line=({slices}*e);
        beam, particle=proton, pc=10; use, sequence=cell;
    """)
    return sl.from_madx(madx)


def track(line, count=12000, at_turn=0, device="cpu"):
    random = np.random.default_rng(1)
    sizes = {"x": 0.03, "px": 0.008, "y": 0.02, "py": 0.008, "delta": 0.09}
    start = {name: random.uniform(-size, size, count) for name, size in sizes.items()}
    beam = sl.Particles(line.reference, **start, at_turn=at_turn)
    sl.TrackJob(line, beam, device).track()
    return beam


def survivors(line):
    return track(line).state > 0


def at_ends_only(line):
    for element in line:
        if element.name == "e":
            element.aperture_along = False
    return line


@pytest.mark.parametrize(
    ("magnet", "shape"),
    [(magnet, "ellipse") for magnet in MAGNETS]
    + [("quadrupole", shape) for shape in SHAPES if shape != "ellipse"]
    + [("skew", "rectangle"), ("bend", "rectangle")],
)
def test_losses_are_those_of_the_sliced_magnet(madx, magnet, shape):
    inside = survivors(at_ends_only(build(madx, magnet, shape, slices=SLICES, inset=UNSEEN)))
    near = survivors(at_ends_only(build(madx, magnet, shape, slices=SLICES, inset=-UNSEEN)))
    line = build(madx, magnet, shape)
    kept = survivors(line)
    assert not (kept & ~near).any()
    assert not (inside & ~kept).any()
    assert (survivors(at_ends_only(line)) & ~near).sum() >= 5


@pytest.mark.parametrize("magnet", ["quadrupole", "sextupole", "bend", "combined", "kicker"])
def test_survivors_keep_their_bits(madx, magnet):
    line = build(madx, magnet, "ellipse")
    walled, plain = track(line), track(at_ends_only(line))
    kept = walled.state > 0
    for name in COORDINATES:
        np.testing.assert_array_equal(walled[name][kept], plain[name][kept])
    within = ~kept & (plain.state > 0)
    assert {line[int(place)].name for place in walled.at_element[within]} == {"e"}
    assert not walled.state[within].any()


@pytest.mark.parametrize("magnet", ["strong", "solenoid"])
def test_the_way_back_undoes_the_tests(madx, magnet):
    line = build(madx, magnet, "ellipse")
    walled, plain = track(line), track(at_ends_only(line))
    kept = walled.state > 0
    for name in COORDINATES:
        np.testing.assert_allclose(walled[name][kept], plain[name][kept], rtol=0, atol=1e-15)


@pytest.mark.parametrize(("count", "style"), [(3, "thick"), (60, "teapot")])
def test_slices_keep_the_wall(madx, count, style):
    inside = survivors(build(madx, "quadrupole", "moved", inset=UNSEEN))
    near = survivors(build(madx, "quadrupole", "moved", inset=-UNSEEN))
    line = build(madx, "quadrupole", "moved")
    line.slice(count, style=style)
    kept = survivors(line)
    assert not (kept & ~near).any()
    assert not (inside & ~kept).any()


def test_a_reversed_line_keeps_the_wall(madx):
    build(madx, "quadrupole", "moved")
    madx.input("select, flag=error, full; ealign, dx=2e-3, dtheta=1e-3, dpsi=0.2;")
    line = sl.from_madx(madx)
    back = line.reversed(retrace=True)
    kept, plain = survivors(line), track(at_ends_only(line))
    ends = plain.state > 0
    signs = dict(zip(COORDINATES, (1, -1, 1, -1, -1, 1), strict=True))
    beam = sl.Particles(line.reference, **{name: signs[name] * plain[name][ends] for name in signs})
    sl.TrackJob(back, beam).track()
    assert (~kept[ends]).sum() > 20
    np.testing.assert_array_equal(beam.state > 0, kept[ends])


def test_wall_moves_with_a_misaligned_magnet(madx):
    aligned = build(madx, "quadrupole", "rectangle")
    madx.input("""select, flag=error, full;
        ealign, dx=2e-3, dy=-1e-3, dtheta=1e-3, dphi=-2e-3, dpsi=0.2;""")
    moved = sl.from_madx(madx)
    frames = [
        sl.Translation(shift_x=2e-3, shift_y=-1e-3),
        sl.Rotation(rot_y_rad=1e-3, rot_x_rad=2e-3, rot_s_rad=0.2),
    ]
    for frame in reversed(frames):
        aligned.insert(0, frame)
    np.testing.assert_array_equal(survivors(moved), survivors(aligned))
    assert survivors(moved).sum() < survivors(at_ends_only(moved)).sum() - 20


@pytest.mark.parametrize("name", ["line.json", "line.sxl"])
def test_wall_is_saved(madx, workspace, name):
    line = build(madx, "quadrupole", "ellipse")
    line.save(name)
    again = sl.Elements.load(name)
    np.testing.assert_array_equal(survivors(again), survivors(line))
    at_ends_only(again).save(name)
    assert not sl.Elements.load(name)["e"].aperture_along


ENDS = ("e:aperture", "e:exit_aperture")
# The magnet, its driven parts, their attribute, and its values on three turns.
DRIVEN = [
    ("quadrupole", ["e"], "k1", [0.0, 0.1, -0.9]),
    ("quadrupole", ["e"], "k1s", [0.2, 0.0, -0.1]),
    ("sextupole", ["e"], "k2", [0.0, 8.0, 1.0]),
    ("bend", ["e"], "k0", [0.05, 0.046, 0.053]),
    ("kicker", ["e"], "knl[0]", [0.0, 0.006, -0.003]),
    ("solenoid", ["e"], "ks", [0.0, 0.7, -0.3]),
    ("quadrupole", ["e"], "shift_x", [0.0, 2e-3, -1e-3]),
    ("quadrupole", ["e", *ENDS], "shift_x", [0.0, 2e-3, -1e-3]),
    ("quadrupole", ENDS, "shift_y", [0.0, 2e-3, -1e-3]),
    ("quadrupole", ENDS[1:], "shift_x", [0.0, 2e-3, -1e-3]),
    ("quadrupole", ["e"], "rot_s_rad", [0.0, 0.3, -0.1]),
]


def assign(line, names, attribute, value):
    for name in names:
        if attribute == "knl[0]":
            line[name].knl[0] = value
        else:
            setattr(line[name], attribute, value)
    return line


@pytest.mark.parametrize("by", ["drive", "knob"])
@pytest.mark.parametrize(("magnet", "names", "attribute", "values"), DRIVEN)
def test_a_driven_magnet_has_the_wall_of_each_turn(madx, magnet, names, attribute, values, by):
    wide, narrow = (build(madx, magnet, "ellipse", inset=each) for each in (-UNSEEN, UNSEEN))
    line, plain = build(madx, magnet, "ellipse"), at_ends_only(build(madx, magnet, "ellipse"))
    if by == "drive":
        targets = ",".join(names)
        line.append(sl.Drive(targets=targets, attribute=attribute, mode="set", values=values))
    else:
        period = 2 / (line.reference.beta0 * 299792458)
        line.vars.define_function("course", period * np.arange(3), values)
        assign(line, names, attribute, "course(t_turn_s)")
    seen = 0
    for turn, value in enumerate(values):
        near, inside, ends = (
            survivors(assign(each, names, attribute, value)) for each in (wide, narrow, plain)
        )
        kept = track(line, at_turn=turn).state > 0
        assert not (kept & ~near).any()
        assert not (inside & ~kept).any()
        seen += (ends & ~near).sum()
    assert seen >= 5


def test_survivors_of_a_driven_magnet_keep_their_bits(madx, device):
    line = build(madx, "quadrupole", "ellipse")
    line.append(sl.Drive(targets="e", attribute="k1", amplitudes=[0.01], tunes=[0.1]))
    walled = track(line, at_turn=2, device=device)
    plain = track(at_ends_only(line), at_turn=2)
    kept = walled.state > 0
    assert (~kept & (plain.state > 0)).sum() >= 5
    for name in COORDINATES:
        np.testing.assert_array_equal(walled[name][kept], plain[name][kept])


@pytest.mark.parametrize(("count", "style"), [(3, "thick"), (60, "teapot")])
def test_driven_slices_keep_the_wall(madx, count, style):
    inside = survivors(build(madx, "quadrupole", "moved", inset=UNSEEN))
    near = survivors(build(madx, "quadrupole", "moved", inset=-UNSEEN))
    line = assign(build(madx, "quadrupole", "moved"), ["e"], "k1", 0.0)
    line.slice(count, style=style)
    line.append(sl.Drive(targets="e", attribute="k1", values=[0.0, 0.1]))
    kept = track(line, at_turn=1).state > 0
    assert not (kept & ~near).any()
    assert not (inside & ~kept).any()


def test_a_wall_of_driven_apertures_follows_edits(madx):
    """The particle rises from 28 mm to 29.5 mm, and the apertures are 1 mm lower."""
    line = at_ends_only(build(madx, "quadrupole", "ellipse"))
    line.append(sl.Drive(targets=",".join(ENDS), attribute="shift_x", values=[-1e-3]))
    job = sl.TrackJob(line, beam := sl.Particles(line.reference, 1))
    for has_wall in False, True, False:
        line["e"].aperture_along = has_wall
        beam.x[:], beam.px[:], beam.state[:], beam.at_element[:] = 0.028, 0.0029, 1, 0
        job.track()
        assert (beam.state[0] > 0) != has_wall


def test_wall_follows_edits(madx):
    """The particle rises from 28 mm to 29.5 mm and falls again."""
    line = build(madx, "quadrupole", "ellipse")
    job = sl.TrackJob(line, beam := sl.Particles(line.reference, 1))

    def survives():
        beam.x[:], beam.px[:], beam.state[:], beam.at_element[:] = 0.028, 0.0029, 1, 0
        job.track()
        return beam.state[0] > 0

    for size, expected in (0.03, True), (0.029, False), (0.0296, True), (0.029, False):
        line["e:aperture"].a = line["e:exit_aperture"].a = size
        assert survives() == expected
    line.remove(line.find("e:exit_aperture"))
    assert survives()
