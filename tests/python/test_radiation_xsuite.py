"""Synchrotron radiation, against Xsuite."""

import numpy as np
import pytest

import sixlane as sl
from electron_ring import make_ring
from support import assert_agree, assert_same_bits, random_beam, shared_file
from xsuite_oracle import SPECIES, make_beams, make_line, species_fields, to_sixlane, track, xt

ELECTRONS = sl.Reference(p0c=20e9, mass0=sl.ELECTRON_MASS, q0=-1)
ERRORS = {"knl": [1e-3, 0.02, 1], "ksl": [2e-3, 0.01], "knl_rel": [1e-3, 0.1]}
# The faces are square, since Xsuite leaves out what a turned one adds to the path in the field.
BEND = {"angle": 0.1, "k1": 0.1, "edge_exit_model": "full", **ERRORS}


def magnets():
    return {
        "bend": xt.Bend(length=2, **BEND),
        "plain bend": xt.Bend(length=2, angle=0.1, model="bend-kick-bend"),
        "matrix bend": xt.Bend(length=2, model="mat-kick-mat", integrator="teapot", **BEND),
        "rbend": xt.RBend(length_straight=2, rbend_model="straight-body", rot_s_rad=0.3, **BEND),
        "quadrupole": xt.Quadrupole(length=1, k1=0.5, k1s=0.1, shift_x=0.02, edge_exit_active=1),
        "sextupole": xt.Sextupole(length=1, k2=50, num_multipole_kicks=4, **ERRORS),
        "octupole": xt.Octupole(length=1, k3=1e4, integrator="yoshida-4", shift_y=0.01),
        "thin": xt.Multipole(knl=[0.1, 0.2], hxl=0.1, length=2),
        "thick": xt.Multipole(knl=[0.01, 0.2], length=1, isthick=True),
        "solenoid": xt.UniformSolenoid(length=1, ks=1, x0=0.01, num_multipole_kicks=3),
        "magnet": xt.Magnet(length=2, angle=0.1, k0s=0.02, k1s=0.1, k3=100, ksl=[0, 0, 1]),
        "ramp": xt.VariableSolenoid(length=1, ks_profile=[0.5, 2], x0=0.01, y0=-0.02),
        "reversal": xt.VariableSolenoid(length=0.3, ks_profile=[-2, 2], x0=0.01),
        "ramp with kicks": xt.VariableSolenoid(
            length=1, ks_profile=[2, 0], knl=[0.01, 0.1], ksl=[0.02], num_multipole_kicks=3
        ),
        "splines": xt.SplineBoris(
            bs=[0, 3, 2, 0, 1], by=[[0, 9, 1, -3, 2], [5, 0, 9, 1, 8]], ksl=[0.01], n_steps=7
        ),
    }


def assert_radiates_alike(line):
    line.configure_radiation("mean")
    for index, name in enumerate(line.element_names):
        if hasattr(line[name], "delta_taper"):
            line[name].delta_taper = 1e-3 * (1 + index % 3)
    fields = species_fields("electrons", 16)[1]
    ours, theirs = make_beams(ELECTRONS, fields)
    sl.TrackJob(sl.from_xsuite(line), ours).track()
    theirs = track(line, theirs)
    assert_agree(ours.to_dict(), theirs, 1e-8)
    # Xsuite's constants are older, by 8e-9.
    np.testing.assert_allclose(
        fields["delta"] - ours.delta, fields["delta"] - theirs["delta"], rtol=2e-8, atol=1e-15
    )


@pytest.mark.parametrize("name", magnets())
def test_a_tapered_magnet_loses_what_it_does_in_xsuite(name):
    assert_radiates_alike(make_line([magnets()[name]]))


@pytest.mark.parametrize("mode", ["thin", "thick"])
def test_slices_do_too(mode):
    elements = {name: magnets()[name] for name in ("bend", "quadrupole", "sextupole")}
    line = make_line(elements | {"edge": xt.DipoleEdge(k=0.1, fint=0.5, hgap=0.05)})
    line.slice_thick_elements([xt.Strategy(xt.Teapot(3, mode=mode))])
    assert_radiates_alike(line)


def test_a_live_line_follows_the_switch():
    line = make_line([magnets()["bend"]], SPECIES["electrons"][0])
    live = sl.from_xsuite(line)
    for model in ("quantum-kick", "mean", None):
        line.configure_radiation(model)
        live.refresh()
        beams = [random_beam(live.reference, 4) for _ in range(3)]
        sl.TrackJob(live, beams[0]).track()
        sl.TrackJob(to_sixlane(line), beams[1]).track()
        assert_same_bits(beams[0], beams[1])
        assert (beams[0].delta < beams[2].delta).all() == (model is not None)


def test_xsuite_reads_a_saved_ring_and_tapers_it_alike(tmp_path):
    ring = make_ring(3e9, 8.0, "mean", discretisation="xsuite")
    ring.save(tmp_path / "ring.json")
    line, ours = xt.load(tmp_path / "ring.json"), ring.twiss("6d")
    theirs = line.twiss(radiation_analysis=True, radiation_method="full")
    assert ours.energy_loss == pytest.approx(theirs.energy_loss, rel=1e-7)
    times = [ours[f"damping_time_{plane}"] for plane in ("x", "y", "zeta")]
    np.testing.assert_allclose(times, 1 / theirs.damping_constants_s, rtol=1e-4)

    bends = [each.name for each in ring if isinstance(each, sl.Bend)]
    for name in bends:
        line[name].delta_taper = 0
    line.compensate_radiation_energy_loss(verbose=False)
    tapers = [line[name].delta_taper for name in bends]
    # Xsuite leaves the last element out of the mean of delta, which shifts all its tapers alike.
    differences = np.subtract([ring[name].delta_taper for name in bends], tapers)
    assert np.ptp(differences) < 1e-8


def test_lep_loses_what_it_does_in_xsuite():
    """The figure is Xtrack 0.119.2's, as bench/radiation.py prints it."""
    ring = sl.Elements.load(shared_file("lattices/lep.json.gz"))
    for each in ring:
        if isinstance(each, sl.Cavity):
            each.voltage = 4e6
    ring.configure_radiation("mean")
    assert ring.twiss("6d").energy_loss == pytest.approx(126403392.4, rel=1e-7)
