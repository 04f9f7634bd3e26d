"""A ring of thin lenses and sector bends, and its radiation integrals (Helm et al., PAC 1973)."""

import numpy as np

import sixlane as sl

ELECTRON_RADIUS = 2.8179403205e-15
COMPTON_LENGTH = 3.8615926744e-13
CELLS = 12


def in_all_modes(emittance):
    return dict.fromkeys(("nemitt_x", "nemitt_y", "nemitt_zeta"), emittance)


def cell_of(radius):
    """Return the parts of one cell, each as its length, its curvature and its lens."""
    bend, gap = (np.pi / CELLS * radius, 1 / radius, 0), (0.1 * radius, 0, 0)
    return [part for lens in (2.95, -2.6) for part in ((0, 0, lens / radius), gap, bend, gap)]


def make_ring(energy, radius, model, slices=4, **attributes):
    """Return the tapered ring, with a voltage of three times its loss."""
    voltage = 3 * radiation_integrals(energy, radius)["energy_loss"]
    elements = [sl.Cavity(voltage=voltage, harmonic=1, lag=180)]
    body = {"model": "mat-kick-mat", "integrator": "uniform", "num_multipole_kicks": slices}
    for length, curvature, lens in CELLS * cell_of(radius):
        if curvature:
            elements.append(sl.Bend(length=length, angle=length * curvature, **body | attributes))
        else:
            elements.append(sl.Multipole(knl=[0, lens]) if lens else sl.Drift(length=length))
    ring = sl.Elements(elements, sl.Reference(energy, sl.ELECTRON_MASS, -1))
    ring.configure_radiation(model)
    ring.taper()
    return ring


def _matrix(length, curvature, lens):
    """Return the map of x, x' and delta."""
    if not curvature:
        return np.array([[1, length, 0], [-lens, 1, 0], [0, 0, 1]])
    cos, sin = np.cos(length * curvature), np.sin(length * curvature)
    top = [cos, sin / curvature, (1 - cos) / curvature]
    return np.array([top, [-curvature * sin, cos, sin], [0, 0, 1]])


def radiation_integrals(energy, radius):
    """Return what they give, under the names of the optics, with damping times in turns."""
    pieces = 200
    steps = [(s / pieces, h, k / pieces) for s, h, k in cell_of(radius) for _ in range(pieces)]
    turn = np.eye(3)
    for step in steps:
        turn = _matrix(*step) @ turn
    dispersion = np.append(np.linalg.solve(np.eye(2) - turn[:2, :2], turn[:2, 2]), 1)
    (a, b), (c, d) = turn[:2, :2]
    twiss = np.array([[b, (d - a) / 2], [(d - a) / 2, -c]]) / np.sqrt(1 - (a + d) ** 2 / 4)
    i4 = i5 = 0
    for length, curvature, lens in steps:
        middle = (_matrix(length / 2, curvature, lens) @ dispersion)[:2]
        matrix = _matrix(length, curvature, lens)
        dispersion, twiss = matrix @ dispersion, matrix[:2, :2] @ twiss @ matrix[:2, :2].T
        i4 += CELLS * length * curvature**3 * middle[0]
        invariant = dispersion[:2] @ np.linalg.solve(twiss, dispersion[:2])
        i5 += CELLS * length * curvature**3 * invariant

    i2, gamma = 2 * np.pi / radius, energy / sl.ELECTRON_MASS
    loss = 2 / 3 * ELECTRON_RADIUS * gamma**3 * i2
    partitions = np.array([1 - i4 / i2, 1, 2 + i4 / i2])
    excitation = 55 / (32 * np.sqrt(3)) * COMPTON_LENGTH * gamma**2
    return {
        "energy_loss": loss * energy,
        "partition_numbers": partitions,
        "damping_turns": 2 / (partitions * loss),
        "eq_gemitt_x": excitation * i5 / (partitions[0] * i2),
        "energy_spread": np.sqrt(excitation / (radius * partitions[2])),
    }


def _actions(twiss, beam):
    normalized = twiss.normalize(beam, **in_all_modes(twiss.beta0 * twiss.gamma0))
    return (normalized.reshape(3, 2, -1) ** 2).sum(axis=1) / 2


def track_damping(ring, turns, device="cpu"):
    """Return each mode's damping time in turns, from particles that start in it."""
    twiss, beam = ring.twiss("6d"), sl.Particles(ring.reference, 3)
    twiss.denormalize(beam, np.eye(6)[:, ::2], **in_all_modes(1e-12 * twiss.gamma0))
    before = _actions(twiss, beam).diagonal()
    sl.TrackJob(ring, beam, device).track(turns, progress=False)
    return 2 * turns / np.log(before / _actions(twiss, beam).diagonal())


def track_equilibrium(ring, count, stride, samples, device="cpu"):
    """Return the horizontal emittance and energy spread of a beam that starts as a point.

    They are averaged over samples `stride` turns apart, after six strides.
    """
    twiss, beam = ring.twiss("6d"), sl.Particles(ring.reference, count)
    twiss.denormalize(beam, np.zeros((6, count)), **in_all_modes(1))
    job = sl.TrackJob(ring, beam, device)
    job.track(5 * stride, progress=False)
    sums = np.zeros(2)
    for _ in range(samples):
        job.track(stride, progress=False)
        sums += _actions(twiss, beam)[0].mean(), beam.read("delta").var()
    return sums[0] / samples, np.sqrt(sums[1] / samples)
