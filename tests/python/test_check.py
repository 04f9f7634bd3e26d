"""sixlane check: each finding, on a lattice that has the fault and on one that has not."""

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING


def verdict(line, topic):
    (row,) = (row for row in line.check().rows() if row["topic"] == topic)
    return row["verdict"], row["finding"]


def electron_ring(energy=1e9, **steps):
    bend = sl.Bend(length=1, angle=np.pi / 8, k1=-0.6, **steps)
    cell = [sl.Quadrupole(length=0.3, k1=2.0), sl.Drift(length=0.5), bend, sl.Drift(length=0.5)]
    line = sl.Elements(cell * 16, sl.Reference(p0c=energy, mass0=sl.ELECTRON_MASS))
    line.append(sl.Cavity(voltage=1e5, harmonic=40, lag=180), "rf")
    return line


@pytest.mark.parametrize(("kicks", "expected"), [(0, "ok"), (2, "warning"), (3000, "ok")])
def test_step_counts(kicks, expected):
    line = electron_ring(num_multipole_kicks=kicks, integrator="uniform" if kicks else "adaptive")
    assert verdict(line, "steps")[0] == expected
    assert (abs(line.twiss().qx - electron_ring().twiss().qx) < 1e-6) == (expected == "ok")


def test_the_frequency(ring):
    assert verdict(ring, "rf_frequency") == ("ok", "17488406 Hz is on the harmonic 8")
    ring["rf"].frequency += 1000
    ring["rf"].absolute_time = True
    outcome, finding = verdict(ring, "rf_frequency")
    assert (outcome, "1000 Hz off" in finding) == ("warning", True)
    assert float(finding.split()[-1]) == pytest.approx(ring.twiss("6d").delta[0], rel=0.01)


def test_the_phase(ring):
    assert verdict(ring, "rf_phase")[0] == "ok"
    ring["rf"].lag = 180
    outcome, finding = verdict(ring, "rf_phase")
    assert (outcome, "below transition" in finding) == ("warning", True)


@pytest.mark.parametrize("radiation", [None, "mean"])
def test_the_voltage(radiation):
    for energy, expected in ((1e9, "ok"), (1.5e9, "warning")):
        line = electron_ring(energy)
        line.configure_radiation(radiation)
        outcome, finding = verdict(line, "rf_voltage")
        assert outcome == expected
        loss = 88463 * (energy / 1e9) ** 4 * np.pi / 8
        assert float(finding.split()[-4]) == pytest.approx(loss, rel=1e-3)


def test_apertures():
    pipe = sl.LimitEllipse(a=0.03, b=0.02)
    line = sl.Elements([pipe], sl.Reference(p0c=1e9))
    for name in ("q1", "q2", "q3"):
        line.append(sl.Quadrupole(length=1, k1=0.1), name)
    line.append(pipe)
    assert verdict(line, "apertures") == ("warning", "1 of 3 magnets have no aperture: q2")
    assert verdict(line, "optics")[0] == "skipped"
    line.insert(2, pipe)
    assert verdict(line, "apertures")[0] == "ok"


def test_the_command(command):
    lines = command("check", EXAMPLE_RING).splitlines()
    assert [line.split("  ")[0] for line in lines] == [
        *("Optics", "Steps", "RF frequency", "RF phase", "RF voltage", "Apertures"),
        "Model: RF on, no radiation",
    ]
