"""Reversed and cycled lines."""

import numpy as np
import pytest

import sixlane as sl
from geometry_lines import BACKWARDS, START, assert_near, fodo, follow, line_of, random_line
from machines import at_ring
from random_elements import KINDS

MAPS = ("FirstOrderTaylorMap", "SecondOrderTaylorMap", "LineSegmentMap")
# The hard edge at an exit undoes that at an entrance only to the first order in the field.
FRINGED = dict.fromkeys(("Bend", "RBend", "Magnet", "DipoleEdge", "MagnetEdge"), 1e-11)
FRINGED["MultipoleEdge"] = 1e-9


def retraced(line, start=START):
    end = follow(line, start)
    return BACKWARDS * follow(line.reversed(retrace=True), BACKWARDS * end)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in MAPS])
def test_a_particle_retraces_its_path_through_every_element(kind):
    worst = 0
    for seed in range(12):
        line = random_line([kind], seed)
        worst = max(worst, np.abs(retraced(line) - START).max())
        assert_near(follow(line.reversed().reversed()), follow(line), 1e-15)
    assert worst < FRINGED.get(kind, 1e-13)


@pytest.mark.parametrize("style", ["thick", "teapot", "teapot_all"])
def test_a_particle_retraces_its_path_through_slices(style):
    for seed in range(8):
        line = random_line(["Bend", "Quadrupole", "Cavity", "RBend", "UniformSolenoid"], seed)
        for bend in line.select(type="R?Bend"):
            bend.edge_entry_model = bend.edge_exit_model = "linear"
        line[1].edge_entry_active = line[1].edge_exit_active = False
        line.cut([0.1, 1.7])
        line.slice(3, style=style)
        assert_near(retraced(line), START, 1e-13)


def test_a_particle_retraces_its_path_through_other_elements():
    harmonics = {"by_harmonics": [1, 0, 1, 1, 0.3, 0.1, 0, 3, 3, 1], "rigidity": 7}
    for element in (
        sl.Wiggler(length=1, period=0.25, peak_field=1, **harmonics),
        sl.ThinSolenoid(ksi=0.3, ks=0.2),
        sl.DipoleFringe(k=0.2),
        sl.ElectrostaticSeparator(length=1, ex_l=1e6),
        sl.Solenoid(ks=0.3, length=1, knl=[0, 0.1], num_multipole_kicks=2, mult_rot_x_rad=0.01),
        sl.Cavity(length=1, voltage=1e6, frequency=3e8, lag=20, absolute_time=True),
        sl.ReferenceEnergyChange(p0c=2.1e9),
        sl.ATCavity(length=1, Voltage=1e6, Frequency=3e8, TimeLag=0.1, PhaseLag=0.2),
    ):
        line = line_of(sl.Drift(length=1.3), element, sl.Quadrupole(length=1, k1=0.1))
        assert np.abs(retraced(line) - START).max() < 1e-13, element


@pytest.mark.parametrize(
    "method",
    [
        *("StrMPoleSymplectic4", "BndMPoleSymplectic4", "BendLinear", "QuadLinear"),
        *("ExactMultipole", "ExactSectorBend", "ExactRectangularBend", "ExactRectBend"),
        *("BndMPoleSymplectic4E2", "BndStrMPoleSymplectic4", "SolenoidLinear", "Corrector"),
    ],
)
def test_a_particle_retraces_its_path_through_pyats_elements(method):
    magnet = sl.ATElement(PassMethod=f"{method}Pass", length=1)
    values = {"angle": 0.1, "EntranceAngle": 0.02, "ExitAngle": 0.08, "k1": 0.3, "k2": 2, "ks": 0.4}
    values |= {"FullGap": 0.03, "FringeInt1": 0.5, "FringeQuadExit": 1, "KickAngle": [1e-4, 2e-4]}
    values |= {"H1": 0.1, "shift_x": 1e-3, "shift_s": 1e-2, "rot_x_rad": 1e-3, "rot_s_rad": 0.2}
    for name, value in values.items():
        try:
            setattr(magnet, name, value)
        except sl.ArgumentError as error:
            assert "no effect" in str(error)  # noqa: PT017
    errors = np.abs(retraced(line_of(magnet)) - START)
    if method == "BendLinear":  # Its path length is not symplectic.
        errors[4] = 0
    assert errors.max() < (3e-11 if "Bend" in method or "E2" in method else 1e-13)


def test_the_mirror_image_of_a_ring_has_its_optics_backwards():
    ring = fodo()
    twiss, mirrored = ring.twiss(), ring.reversed().twiss()
    assert_near(mirrored.betx[::-1], twiss.betx, 1e-7)
    assert_near(mirrored.alfy[::-1], -twiss.alfy, 1e-7)
    assert_near(mirrored.dx[::-1], twiss.dx, 1e-7)


def test_the_mirror_image_is_that_of_pyat():
    from pyat_oracle import SMALL, assert_tracks_alike, vectors  # noqa: PLC0415

    ring = at_ring("hmba.mat")
    mirrored = sl.from_pyat(ring, periods=1).reversed()
    assert_tracks_alike(ring.reverse(copy=True), vectors(SMALL), 1e-11, line=mirrored)


def test_the_mirror_image_is_that_of_elegant(tmp_path):
    from elegant_oracle import load  # noqa: PLC0415

    text = """B: CSBEND, L=1, ANGLE=0.2, E1=0.15, E2=0.01, K1=0.1, HGAP=0.02
        S: SOLE, L=1, KS=0.3
        R: RFCA, L=0.5, VOLT=1e6, PHASE=120, FREQ=5e8
        A: LINE=(B, S, R)
        M: LINE=(-A)\n"""
    mirrored = load(tmp_path, text, sequence="A").reversed()
    assert_near(follow(mirrored), follow(load(tmp_path, text, sequence="M")), 1e-15)


@pytest.mark.parametrize("fit", ["sagitta", "exit", "none"])
def test_a_particle_retraces_its_path_through_straight_poles(fit):
    bend = sl.CartesianBend(length=1, angle=0.1, k1=0.5, k2=5, fit_offset=fit, entry_offset=1e-3)
    bend.entry_incidence, bend.exit_incidence, bend.rot_y_rad = 0.03, -0.03, 1e-3
    bend.edge_entry_integrals = [2e-5, 3e-3, 4e-4, 2e-4, 1e-4, 3e-3, 0.2, 1e-4]
    bend.edge_exit_integrals, bend.edge_exit_knl = [1e-5, 1e-3], [0, 0.01, 0.3]
    bend.edge_entry_neighbour, bend.edge_order = [0.02, 0.1], 1
    line = line_of(bend)
    assert np.abs(retraced(line) - START).max() < 1e-12
    assert_near(follow(line.reversed().reversed()), follow(line), 1e-13)


def test_the_mirror_image_keeps_maps_on_slopes_and_cuts(tmp_path):
    from elegant_oracle import load, sample, track_here  # noqa: PLC0415

    text = """B: CCBEND, L=1, ANGLE=0.1, K1=0.5, FINT1=0.5, HGAP=0.02, FSE=1e-3
        C: CENTER, Y=0
        H: CLEAN, XPLIMIT=1.2
        A: LINE=(B, C, H)
        M: LINE=(-A)\n"""
    ours = track_here(load(tmp_path, text, sequence="A").reversed(), sample(40))
    expected = track_here(load(tmp_path, text, sequence="M"), sample(40))
    assert 0 < np.isnan(expected[0]).sum() < 40
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-12)
    with pytest.raises(sl.UnsupportedError, match=r"'C' \(Centring\)"):
        load(tmp_path, text, sequence="A").reversed(retrace=True)


def test_what_cannot_be_reversed_is_refused_by_name():
    for kind in (*MAPS, "UserElement", "BeamBeamBiGaussian3D"):
        with pytest.raises(sl.UnsupportedError, match=rf"'odd' \({kind}\)"):
            line_of(getattr(sl, kind)(name="odd")).reversed()
    with pytest.raises(sl.UnsupportedError, match="'foil'"):
        line_of(sl.Foil(name="foil")).reversed(retrace=True)
    drive = sl.Drive(name="shake", targets="q", attribute="rot_x_rad", values=[0, 1e-3])
    with pytest.raises(sl.UnsupportedError, match=r"'q'.*rot_x_rad.*'shake'"):
        line_of(sl.Quadrupole(name="q", length=1), drive).reversed()
    with pytest.raises(sl.UnsupportedError, match=r"'q'.*taper"):
        line_of(sl.Quadrupole(name="q", length=1, delta_taper=1e-3)).reversed()


def timed_ring():
    ring = fodo()
    wave = {"frequency": 1.234e7, "absolute_time": True}
    ring.insert(5, sl.Cavity(voltage=1e5, lag=30, **wave))
    ring.insert(40, sl.RFMultipole(voltage=1e5, knl=[1e-5], ksl=[0, 1e-3], **wave))
    ring.insert(50, sl.Cavity(voltage=1e5, harmonic=2.5, absolute_time=True))
    return ring


def test_a_cycled_ring_tracks_as_the_ring_does_from_there():
    ring, first = timed_ring(), 20
    cycled = ring.cycled(first)
    beam = sl.Particles(ring.reference, x=START[0], zeta=START[4])
    job = sl.TrackJob(ring, beam, "cpu")

    def at_first():
        job.track_range(0, first)
        found = np.array([beam.read(name) for name in ("x", "px", "y", "py", "zeta", "delta")])
        job.track_range(first, len(ring), finish_turn=True)
        return found

    start, _, _, end = (at_first() for _ in range(4))
    assert_near(follow(cycled, start, turns=3), end, 1e-12)


def test_an_exciter_is_not_moved_against_its_clock():
    exciter = sl.Exciter(name="e", knl=[1e-6], samples=[0, 1], sampling_frequency=1e9, frev=1e6)
    line = line_of(sl.Drift(length=1), exciter, sl.Drift(length=2))
    assert line.cycled(1)[0].name == "e"
    exciter.absolute_time = True
    assert line.cycled(0)[1].absolute_time
    for derive in (lambda: line.cycled(1), line.reversed):
        with pytest.raises(sl.UnsupportedError, match=r"'e'.*absolute_time"):
            derive()


def test_the_mirror_image_keeps_the_phases_of_absolute_time():
    cavity = sl.Cavity(voltage=1e6, frequency=3e8, lag=20, length=0.4, absolute_time=True)
    line = line_of(sl.Drift(length=1.3), cavity, sl.Drift(length=0.2))
    assert_near(follow(line.reversed(), 0 * START)[5], follow(line, 0 * START)[5], 1e-16)


def test_a_monitor_of_several_places_keeps_its_locations():
    monitor = sl.MultiElementMonitor(name="m", stop_at_turn=1, part_id_end=1, obs_names="a,b")
    line = line_of(monitor, sl.Drift(length=1), monitor, sl.Drift(length=2))
    monitor.at_element_mapping = [0, -1, 1, -1, -1]
    assert line.cycled(1)["m"].at_element_mapping.tolist() == [-1, 1, -1, 0, -1]
    assert line.reversed()["m"].at_element_mapping.tolist() == [-1, 1, -1, 0, -1]
    line.cut([0.5])
    assert monitor.at_element_mapping.tolist() == [0, -1, -1, 1, -1, -1]


def half_cell(knob):
    line = line_of(
        sl.Quadrupole(name="q", length=0.4),
        sl.Drift(length=1),
        sl.Bend(name="b", length=2, angle=0.3),
    )
    line.vars["k"] = knob
    line["q"].k1 = "0.5 + k"
    line["b"].k1 = "k"
    line["b"].edge_entry_angle = "0.1 * k"
    return line


@pytest.mark.parametrize("slices", [1, 2])
@pytest.mark.parametrize("knob", [0, 0.1])
def test_a_line_is_extended_by_its_mirror_image(slices, knob):
    cell, half = half_cell(knob), half_cell(0.2)
    for line in (cell, half):
        line.slice(slices)
    cell.extend(cell.reversed())
    assert cell.select(type="Quadrupole|Bend").names == ["q", "b", "b:2"]
    cell.vars["k"] = 0.2
    assert_near(follow(cell), follow(half.reversed(), follow(half)), 1e-15)


def test_lines_with_the_same_names_are_joined():
    first, second = half_cell(0.1), half_cell(0.3)
    expected = follow(second, follow(first))
    first.extend(second)
    assert_near(follow(first), expected, 1e-15)
    assert first.vars.expression("q:2.k1") is None
    first.remove(slice(None))
    first.extend(second)
    assert (first[0].name, first["q"].k1) == ("q", 0.8)


def test_a_line_is_extended_by_all_or_none():
    line = half_cell(0)
    with pytest.raises(sl.ArgumentError, match="'q' is in use"):
        line.extend([sl.Marker(), sl.Marker(name="q")])
    assert len(line) == 3
