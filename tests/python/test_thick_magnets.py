"""Thick magnets against closed forms, and in the limits where formulas like to divide by zero."""

import itertools

import numpy as np
import pytest

import sixlane as sl
from random_elements import CURVED_MODELS, STRAIGHT_MODELS
from support import COORDINATES, random_coordinates

PROTONS = sl.Reference(p0c=2e9)
START = random_coordinates(12, px=0.05, py=0.05, delta=0.1)
NO_EDGES = {"edge_entry_active": False, "edge_exit_active": False}


def through(*elements, **start):
    beam = sl.Particles(PROTONS, **(START | start))
    sl.TrackJob(sl.Elements(elements), beam).track(1)
    assert (beam.state == 1).all()
    return np.array([beam.read(name) for name in COORDINATES])


def start_in_long_double():
    """Return the starting coordinates, with the momentum and the reference's speed over its own."""
    x, px, y, py, zeta, delta = (START[name].astype(np.longdouble) for name in COORDINATES)
    momentum = 1 + delta
    mass = np.longdouble(PROTONS.mass0) / np.longdouble(PROTONS.p0c)
    return x, px, y, py, zeta, momentum, np.hypot(momentum, mass) / (momentum * np.hypot(1, mass))


def assert_close(actual, expected, tolerance=5e-15):
    np.testing.assert_allclose(actual, np.array(expected, float), rtol=0, atol=tolerance)


@pytest.mark.parametrize("angle", [0.3, -1.2, np.pi])
def test_a_sector_bend_follows_a_circle(angle):
    length, k0 = 0.8, np.longdouble(1.02 * angle / 0.8)
    x, px, y, py, zeta, momentum, slowness = start_in_long_double()
    radius = length / np.longdouble(angle)
    planar = np.sqrt(momentum**2 - py**2)
    heading = np.arcsin(px / planar)
    # The centre of the particle's circle, seen from that of the reference, in the exit frame.
    centre = radius + x - planar / k0 * np.exp(1j * heading)
    centre *= np.exp(1j * np.longdouble(angle))
    exit_heading = np.arcsin(-centre.imag * k0 / planar)
    turned = (angle + heading - exit_heading) / k0
    expected = [
        centre.real + planar / k0 * np.cos(exit_heading) - radius,
        planar * np.sin(exit_heading),
        y + py * turned,
        py,
        zeta + length - slowness * momentum * turned,
        momentum - 1,
    ]
    bend = sl.Bend(length=length, angle=angle, k0=float(k0), **NO_EDGES)
    assert_close(through(bend), expected)


@pytest.mark.parametrize("k1", [0.3, -0.3, 40.0])
def test_a_paraxial_quadrupole_is_a_harmonic_oscillator(k1):
    length = 0.4
    x, px, y, py, _, momentum, _ = start_in_long_double()
    expected = []
    for position, slope, focusing in ((x, px, k1), (y, py, -k1)):
        wavenumber = np.sqrt(focusing / momentum + 0j)
        cos, sin = np.cos(wavenumber * length), np.sin(wavenumber * length)
        expected.append((position * cos + slope / momentum * sin / wavenumber).real)
        expected.append((slope * cos - position * momentum * wavenumber * sin).real)
    assert_close(through(sl.Quadrupole(length=length, k1=k1, model="mat-kick-mat"))[:4], expected)


@pytest.mark.parametrize("ks", [0.5, -30.0])
def test_a_solenoid_follows_a_helix(ks):
    length = 1.3
    x, px, y, py, zeta, momentum, slowness = start_in_long_double()
    position = x + 1j * y
    kinetic = px + 1j * py - 0.5j * ks * position
    forward = np.sqrt(momentum**2 - np.abs(kinetic) ** 2)
    turned = kinetic * np.exp(-1j * ks * length / forward)
    position += 1j * (turned - kinetic) / ks
    canonical = turned + 0.5j * ks * position
    zeta += length * (1 - slowness * momentum / forward)
    expected = [position.real, canonical.real, position.imag, canonical.imag, zeta, momentum - 1]
    assert_close(through(sl.UniformSolenoid(length=length, ks=ks)), expected)


@pytest.mark.parametrize(("integrator", "order"), [("uniform", 2), ("teapot", 2), ("yoshida-4", 4)])
def test_an_integrator_converges_at_its_order(integrator, order):
    def error(kicks):
        model = {"model": "drift-kick-drift-expanded", "num_multipole_kicks": kicks}
        split = sl.Quadrupole(length=1, k1=2, integrator=integrator, **model)
        return np.abs(
            through(split) - through(sl.Quadrupole(length=1, k1=2, model="mat-kick-mat"))
        ).max()

    assert np.log2(error(48) / error(96)) > order - 0.1


def vanishing_magnets():
    """Yield functions of a size that each give a magnet in which one quantity has that size."""
    for model, name in itertools.product(CURVED_MODELS, ("k0", "k1", "angle")):
        common = {"model": model, "k0": 0.05, "k1": 0.0, "angle": 0.04}
        # A bend with no curvature takes another scheme, as in Xsuite: with no field they agree.
        common |= {"k0": 0.0} if name == "angle" and ("rot" in model or model == "adaptive") else {}
        common |= {"num_multipole_kicks": 7, "edge_entry_angle": 0.1}
        yield lambda size, a=common, n=name: sl.Bend(length=1, **a | {n: size})
        yield lambda size, a=common, n=name: sl.RBend(length_straight=1, **a | {n: size})
        straight = common | {"rbend_model": "straight-body"}
        yield lambda size, a=straight, n=name: sl.RBend(length_straight=1, **a | {n: size})
    for model in CURVED_MODELS:
        yield lambda size, m=model: sl.Bend(
            length=size, angle=0.1 * size, k1=1, model=m, **NO_EDGES
        )
    for model in STRAIGHT_MODELS:
        yield lambda size, m=model: sl.Quadrupole(length=1, k1=size, model=m)
        yield lambda size, m=model: sl.Quadrupole(length=size, k1=1, model=m)
    yield lambda size: sl.UniformSolenoid(length=1, ks=size)
    yield lambda size: sl.UniformSolenoid(length=size, ks=1)
    moves = {"shift_x": 1e-3, "rot_x_rad": 1e-3, "rot_y_rad": 2e-3, "rot_shift_anchor": 0.4}
    yield lambda size: sl.Bend(length=1, angle=size, rot_s_rad=0.3, **moves)


@pytest.mark.parametrize("size", [1e-6, -1e-9, 1e-12, 1e-15, -1e-30, 1e-200])
def test_a_map_tends_to_its_limit(size):
    for make in vanishing_magnets():
        change = np.abs(through(make(size)) - through(make(0.0))).max()
        assert change < 2 * abs(size) + 1e-15, make(size)


@pytest.mark.parametrize("model", STRAIGHT_MODELS)
def test_a_thick_multipole_turns_the_reference_in_every_model(model):
    matched = sl.Multipole(length=1, knl=[0.1], hxl=0.1, isthick=True, model=model)
    assert not through(matched, **dict.fromkeys(COORDINATES, 0.0)).any()


def test_the_slices_of_a_multipole_share_its_angle():
    whole = {"length": 1, "knl": [0.1, 0.2], "hxl": 0.1, "isthick": True, "num_multipole_kicks": 3}
    line = sl.Elements([sl.Multipole(name="parent", **whole)])
    line.remove(0)
    for _ in range(3):
        line.append(sl.ThickSliceMultipole(weight=1 / 3)).parent_name = "parent"
    beam = sl.Particles(PROTONS, **START)
    sl.TrackJob(line, beam).track(1)
    expected = through(sl.Multipole(**whole))
    assert_close([beam.read(name) for name in COORDINATES], expected)


def test_a_slice_or_replica_without_a_fitting_parent_is_named():
    line = sl.Elements([sl.Quadrupole(name="q", length=1), sl.ThinSliceBend(name="s")])
    line["s"].parent_name = "q"
    with pytest.raises(sl.ArgumentError, match=r"'s' \(ThinSliceBend\): parent_name"):
        sl.TrackJob(line, sl.Particles(PROTONS, x=[0]))
    line = sl.Elements([sl.Replica(name="a"), sl.Replica(name="b")])
    line["a"].parent_name, line["b"].parent_name = "b", "a"
    with pytest.raises(sl.ArgumentError, match="circle"):
        sl.TrackJob(line, sl.Particles(PROTONS, x=[0]))
