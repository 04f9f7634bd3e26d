"""pyAT's wakes and beam loading, imported and compared."""

import numpy as np
import pytest
from scipy import constants

import sixlane as sl
from pyat_oracle import at
from wake_theory import quiet_gaussian

pytestmark = pytest.mark.filterwarnings("ignore:Setting Cavity Voltage")

ENERGY, CIRCUMFERENCE, HARMONIC, VOLTAGE, LOSS = 3e9, 60.0, 100, 2e6, 5e5
RF = HARMONIC * constants.c / CIRCUMFERENCE


def small_ring(current, slots, **radiation):
    ring = at.simple_ring(ENERGY, CIRCUMFERENCE, HARMONIC, 0.2, 0.3, VOLTAGE, 2e-3, **radiation)
    ring.set_fillpattern(np.bincount(slots, minlength=HARMONIC).astype(float))
    ring.beam_current = current
    return ring


def bunches(ring, each, sigma=0.01):
    vectors = np.zeros((6, each * ring.nbunch), order="F")
    vectors[5] = np.repeat(sigma * quiet_gaussian(each), ring.nbunch)
    return vectors


def track_here(ring, vectors, turns):
    line = sl.from_pyat(ring)
    beam = sl.particles_from_pyat(line.reference, vectors, ring)
    job = sl.TrackJob(line, beam)
    job.track(turns, progress=False)
    return job, beam


@pytest.mark.parametrize(("slots", "turns"), [([0], 1), ([3, 4, 4, 50], 3)])
@pytest.mark.parametrize(("part", "row"), [("Z", 4), ("DX", 1), ("DY", 3), ("QX", 1), ("CY", 3)])
def test_a_wake_kicks_as_in_pyat(part, row, slots, turns):
    ring = small_ring(0.02, slots)
    distance = at.collective.Wake.build_srange(0.0, 0.3, 1e-4, 3e-3, CIRCUMFERENCE, 200.0)
    values = at.collective.long_resonator_wf(distance, 1e9, 400.0, 1e6, 1.0)
    wake = at.collective.Wake(distance)
    wake.add(at.collective.WakeType.TABLE, at.collective.WakeComponent[part], distance, values)
    element = at.collective.WakeElement("wake", ring, wake, Nturns=turns, Nslice=200)
    element.NormFact = [0.5, 2, 0.1]
    ring.insert(0, element)
    vectors = bunches(ring, 4000)
    vectors[0], vectors[2] = 1e-3, -2e-3
    for each in ring[1:]:
        each.PassMethod = "DriftPass" if each.Length else "IdentityPass"
    _, beam = track_here(ring, vectors, 4)
    ring.track(vectors, 4, refpts=None, in_place=True)
    ours, theirs = (
        each[row].reshape(40, 100, -1) for each in (sl.particles_to_pyat(beam), vectors)
    )
    limit = 0.01 * np.abs(theirs).max()
    assert limit > 0
    np.testing.assert_allclose(ours.mean(axis=1), theirs.mean(axis=1), rtol=0, atol=limit)


def loaded_ring(detuning, **options):
    radiation = {"U0": LOSS, "tauz": 100, "espread": 1e-3, "taux": 100, "tauy": 100}
    ring = small_ring(0.3, range(0, HARMONIC, 10), **radiation)
    ring.set_cavity_phase()
    ring.append(at.RFCavity("harmonic", 0, 0, 3 * RF, 3 * HARMONIC, ENERGY))
    main, harmonic = ring.get_uint32_index(at.RFCavity)
    passive = at.collective.CavityMode.PASSIVE
    at.collective.add_beamloading(ring, 3e4, 6e6, 2.0, cavpts=[main], Gain=[0.01, 0.01], **options)
    at.collective.add_beamloading(
        ring, 1e4, 5e6, 0.0, cavpts=[harmonic], cavitymode=passive, detune=detuning, TunerGain=0
    )
    return ring


def test_a_loaded_harmonic_cavity_lengthens_the_bunches_as_in_pyat():
    ring = loaded_ring(4e5)
    vectors = bunches(ring, 400, 0.008)
    job, beam = track_here(ring, vectors, 1500)
    ring.track(vectors, 1500, refpts=None, in_place=True)
    shapes = []
    for _ in range(20):
        job.track(50)
        ring.track(vectors, 50, refpts=None, in_place=True, keep_counter=True)
        shapes.append([[ct.std(), ct.mean()] for ct in (-beam.zeta, vectors[5])])
    ours, theirs = np.mean(shapes, axis=0)
    print("length and centre:", ours, theirs)
    sine = np.sqrt(1 - (LOSS / VOLTAGE) ** 2)
    qs = np.sqrt(HARMONIC * 2e-3 * VOLTAGE * sine / (2 * np.pi * ENERGY))
    assert theirs[0] > 1.5 * 2e-3 * CIRCUMFERENCE * 1e-3 / (2 * np.pi * qs)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=0.03 * theirs[0])


def test_what_cannot_be_right_is_refused():
    with pytest.raises(sl.UnsupportedError, match="feedback with a delay"):
        sl.from_pyat(loaded_ring(4e5, delay=3))
    ring = loaded_ring(4e5)
    line = sl.from_pyat(ring)
    beam = sl.particles_from_pyat(line.reference, bunches(ring, 10))
    with pytest.raises(sl.ArgumentError, match="no current"):
        sl.TrackJob(line, beam).track(1)
    ring.beam_current = 0
    assert not [each for each in sl.from_pyat(ring) if isinstance(each, sl.BeamLoading)]
