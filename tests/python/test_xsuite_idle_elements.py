"""An element of a class that we lack is refused only while it acts."""

import numpy as np
import pytest

import sixlane as sl
from support import random_coordinates
from xsuite_oracle import xt

xf = pytest.importorskip("xfields")

PROTONS = sl.Reference(p0c=4e9)
START = random_coordinates(4, x=0.01, y=0.01, px=3e-3, py=3e-3, delta=0.02)


def electron_lens():
    grid = {"x_range": (-1, 1), "y_range": (-1, 1), "nx": 5, "ny": 5, "rho": np.ones((5, 5))}
    return xf.ElectronLensInterpolated(length=1, current=0, voltage=1e3, **grid)


def rigid_bunches():
    other = xt.Particles(p0c=4e9, x=[1e-3], weight=1e11)
    sizes = {"other_beam_sigma_x": 1e-3, "other_beam_sigma_y": 2e-3}
    return xf.BeamBeamBiGaussianRigidBunch2D(
        scale_strength=0, other_beam_q0=1, other_particles=other, **sizes
    )


# Each element, the length that it takes up, and what switches it on.
IDLE = {
    "touschek": (xf.TouschekMarker, 0, None),
    "no field": (lambda: xt.BFieldExpansion(length=1.5), 1.5, "k1s"),
    "no scale": (lambda: xt.BFieldExpansion(length=1.5, k1=0.2, kscale=0), 1.5, "kscale"),
}


def track(line):
    beam = sl.Particles(PROTONS, **START)
    sl.TrackJob(line, beam).track()
    return np.array([beam[name] for name in START])


def line_of(element):
    line = xt.Line(elements={"e": element, "d": xt.DriftExact(length=1)}, element_names=["e", "d"])
    line.particle_ref = xt.Particles(p0c=PROTONS.p0c)
    return line


@pytest.mark.parametrize("kind", IDLE)
def test_it_is_a_drift_until_it_is_switched_on(kind, tmp_path):
    make, length, switch = IDLE[kind]
    line = line_of(make())
    live = sl.from_xsuite(line)
    line.to_json(tmp_path / "theirs.json")
    sl.Elements.load(tmp_path / "theirs.json").save(tmp_path / "ours.json")
    assert type(line.get("e")).__name__ in (tmp_path / "ours.json").read_text()
    wanted = track(sl.Elements([sl.DriftExact(length=1 + length)]))
    for ours in live, sl.Elements.load(tmp_path / "ours.json"):
        np.testing.assert_allclose(track(ours), wanted, rtol=0, atol=1e-15)
    if switch:
        setattr(line["e"], switch, 0.5)
        with pytest.raises(sl.UnsupportedError, match=type(line.get("e")).__name__):
            live.refresh()


def test_a_curved_expansion_is_no_drift():
    with pytest.raises(sl.UnsupportedError, match="BFieldExpansion"):
        sl.from_xsuite(line_of(xt.BFieldExpansion(length=1, h=0.1)))


def test_a_knob_cannot_switch_one_on_in_silence():
    line = line_of(xt.BFieldExpansion(length=1, k1=0.2))
    line["on"] = 0
    line["e"].kscale = "on"
    ours = sl.from_xsuite(line)
    with pytest.raises(sl.UnsupportedError, match="kscale"):
        ours.vars["on"] = 1


def test_a_damper_without_gain_is_a_marker():
    damper = xf.TransverseDamper(0, 0, (-1, 1), 3, circumference=1, bunch_spacing_zeta=1)
    assert isinstance(sl.from_xsuite(line_of(damper))["e"], sl.Marker)


@pytest.mark.parametrize(
    ("make", "switch_on"),
    [
        (electron_lens, lambda lens: setattr(lens, "current", 0.5)),
        (rigid_bunches, lambda lens: setattr(lens, "scale_strength", 0.5)),
    ],
)
def test_what_xsuite_cannot_save_is_a_marker_in_a_live_line(make, switch_on):
    line = line_of(make())
    live = sl.from_xsuite(line)
    assert isinstance(live["e"], sl.Marker)
    switch_on(line.get("e"))
    with pytest.raises(sl.UnsupportedError, match=type(line.get("e")).__name__):
        live.refresh()
