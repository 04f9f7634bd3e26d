"""A knob on any attribute of any of MAD-X's types acts as a new import does, or cannot be changed.

The witness is the import of plain numbers, which test_sweep_madx.py holds to MAD-X.
"""

import itertools

import numpy as np
import pytest

import sixlane as sl
from madx_oracle import PROTONS, assert_same_attributes
from test_sweep_madx import BASES, TYPES, changed_value

QUICK = ("multipole", "beambeam")
START = {"x": 1e-3, "px": 2e-4, "y": -2e-3, "py": 3e-4, "zeta": 1e-2, "delta": 1e-4}
NOT_SWEPT = ("at", "l", "dx", "dy", "ds", "dtheta", "dphi", "dpsi", "aper_vx", "aper_vy")
NOT_SWEPT += ("cnll",)  # A lens that is on cannot have its default.

BEND = "k0 k0s k1 k1s k2 k2s k3 k3s knl ksl e1 e2 h1 h2 fint fintx hgap tilt ktap"
KICKER = "tilt sinpeak sintune sinphase"
# Each of these must follow its knob, from 0 and to 0. Any other may refuse.
FOLLOWED = {
    "sbend": f"angle {BEND}",
    "rbend": BEND,
    "dipedge": "h e1 he fint hgap tilt",
    "quadrupole": "k0 k1 k1s knl ksl tilt ktap",
    "sextupole": "k2 k2s knl ksl tilt ktap",
    "octupole": "k3 k3s knl ksl tilt ktap",
    "multipole": "angle knl ksl lrad tilt ktap",
    "solenoid": "ks ksi knl ksl",
    **dict.fromkeys(("hkicker", "vkicker"), f"kick {KICKER}"),
    "kicker": f"hkick vkick {KICKER}",
    "tkicker": "hkick vkick tilt",
    "rfcavity": "volt lag lagtap freq harmon",
    "crabcavity": "volt lag lagf freq harmon tilt",
    "rfmultipole": "volt lag freq harmon knl ksl pnl psl tilt",
    "nllens": "knll",
    "beambeam": "charge npart xma yma",
    "elseparator": "ex ey tilt",
    "wire": "current xma yma",
    "matrix": "kick1 rm11 rm21 tm111",
    **dict.fromkeys(("hacdipole", "vacdipole"), "volt freq lag"),
    **dict.fromkeys(("xrotation", "yrotation", "srotation"), "angle"),
    "translation": "dx dy ds",
}
SINE = "sinkick=1, sinpeak=1e-5, sintune=0.1"
OWN_BASES = {kind: f"{BASES[kind]}, {SINE}" for kind in FOLLOWED if "sinpeak" in FOLLOWED[kind]}
OWN_BASES["rfcavity"] = "l=1, volt=0.1, lag=0.1, freq=400, harmon=0"


class Row:
    """A LINE with an element for each attribute, and a knob for each."""

    def __init__(self, madx, kind, base):
        self.madx, self.base, self.count = madx, f"{kind}, {base}", 0
        self.parameters = madx.base_types[kind].cmdpar

    def set_in_madx(self, values):
        self.madx.input("".join(f"knob_{key} = {value!r};" for key, value in values.items()))

    def load(self, values, *, deferred):
        self.count += 1
        self.set_in_madx(values)
        names, text = [], "edge: marker; gap: drift, l=1;"
        for key in values:
            knob = f"knob_{key}"
            value = (
                f"{{{knob}, 20*{knob}}}" if isinstance(self.parameters[key].value, list) else knob
            )
            names.append(f"e{self.count}_{key}")
            # Defining a thick solenoid drops an expression for ks that is 0, so this comes later.
            text += f"{names[-1]}: {self.base};"
            text += f"{names[-1]}, {key}{':=' if deferred else '='}{value};"
        places = "".join(f"{name}, edge, " for name in names)
        line = f"s{self.count}"
        self.madx.input(f"{text} {line}: line=(gap, edge, {places}gap); use, sequence={line}")
        return sl.from_madx(self.madx, sequence=line)


def through_each(line):
    """Return a particle after each element of a Row, having started before that element."""
    # A fixed skew gradient becomes a roll, and gets other steps. With fine ones, that cannot show.
    line = line.copy()
    for element in line:
        if isinstance(element, sl.Quadrupole):
            element.integrator, element.num_multipole_kicks = "yoshida-6", 280
    edges = np.flatnonzero(line.describe().name == "edge")
    ends = []
    for begin, end in itertools.pairwise(edges):
        beam = sl.Particles(line.reference, **START, at_element=begin, at_turn=1)
        sl.TrackJob(line, beam).track_range(int(begin), int(end))
        ends.append([beam.read(name)[0] for name in START])
    return np.array(ends)


def turn(row, ring, before, after):
    """Turn the knobs that can be turned, and check the line. Return their attributes."""
    for key, value in after.items():
        try:
            ring.vars[f"knob_{key}"] = value
        except sl.Error as error:
            assert f"knob_{key}" in str(error)  # noqa: PT017 (either outcome may be right)
            assert ring.vars[f"knob_{key}"] == before[key]
    values = {key: ring.vars[f"knob_{key}"] for key in before}
    row.set_in_madx(values)
    assert_same_attributes(ring, sl.from_madx(row.madx))
    plain = row.load(values, deferred=False)
    np.testing.assert_allclose(through_each(ring), through_each(plain), rtol=0, atol=1e-11)
    return [key for key in after if values[key] == after[key]]


@pytest.mark.parametrize("bv", [1, pytest.param(-1, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "kind",
    [each if each in QUICK else pytest.param(each, marks=pytest.mark.slow) for each in TYPES],
)
def test_each_attribute(madx, kind, bv):
    madx.input(f"option, -info, -warn, bborbit; beam, {PROTONS}, bv={bv}")
    row = Row(madx, kind, OWN_BASES.get(kind, BASES.get(kind, "l=1")))
    followed = FOLLOWED.get(kind, "").split()
    off, on = {}, {}
    for key, parameter in row.parameters.items():
        value = parameter.value
        is_swept = key not in NOT_SWEPT and not key.startswith(("tm", "rm"))
        if key in followed or (is_swept and not isinstance(value, str | bool)):
            off[key] = 0 if key in followed or isinstance(value, list) else value
            on[key] = 1e-3 if isinstance(value, list) else changed_value(parameter)
    on |= {key: value for key, value in {"npart": 2e11, "volt": 0.02}.items() if key in on}

    turned = turn(row, row.load(off, deferred=True), off, on)
    assert set(followed) <= set(turned)
    on = {key: on[key] for key in turned}
    assert set(followed) <= set(turn(row, row.load(on, deferred=True), on, dict.fromkeys(on, 0)))
    opposite = {key: -2 * value for key, value in on.items()}
    turn(row, row.load(on, deferred=True), on, opposite)


@pytest.mark.parametrize(
    ("kind", "base", "keys"),
    [
        ("solenoid", "lrad=0.5", "ksi knl"),
        ("multipole", "knl={0.01, 0.1}", "ksl angle"),
        ("multipole", "ksl={0.01, 0.1}", "knl angle"),
        ("quadrupole", "l=1", "k1 k1s"),
        ("quadrupole", "l=1, k1s=0.1", "k1"),
        ("quadrupole", "l=0", "knl"),
        ("sbend", "l=1, e1=0.1, h1=0.3", "k0 angle"),
        ("elseparator", "l=0", "ex_l"),
        ("collimator", "l=1, xma={0.01, 0.02}, yma={0, 0}, l_phy={1, 1}, l_int={2, 2}", "current"),
    ],
)
def test_other_forms(madx, kind, base, keys):
    madx.input(f"option, -info, -warn, bborbit; beam, {PROTONS}")
    row = Row(madx, kind, base)
    stages = [dict.fromkeys(keys.split(), value) for value in (0, 0.003, -0.002, 0)]
    for before, after in itertools.pairwise(stages):
        assert turn(row, row.load(before, deferred=True), before, after) == keys.split()
