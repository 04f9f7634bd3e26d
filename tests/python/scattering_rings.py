"""Rings and beams for intrabeam scattering, and Bjorken and Mtingwa's integral as they wrote it."""

import numpy as np

import sixlane as sl

LIGHT_SPEED = 299792458.0
COULOMB = 1.43996454784e-9  # e / (4 pi epsilon_0), in V m.
MODES = ("x", "y", "zeta")
CELLS = 16
SLOW_PROTONS = sl.Reference(p0c=1e9)
FAST_PROTONS = sl.Reference(p0c=30e9)
LEAD = sl.Reference(p0c=54 * 0.35e9, mass0=193.687e9, q0=54)
ELECTRONS = sl.Reference(p0c=0.5e9, mass0=sl.ELECTRON_MASS, q0=-1)


def fodo_ring(reference, *, voltage=0.0, bump=0.0, skew=0.0):
    """Return a ring of thick magnets whose transition is at a gamma of 4.

    `bump` bends each cell up and down again, and `skew` couples the planes.
    """
    elements = []
    for _ in range(CELLS):
        for k1, sign in ((0.99, 1), (-0.9, -1)):
            elements += [sl.Quadrupole(length=0.4, k1=k1, k1s=skew), sl.Drift(length=0.3)]
            elements += [sl.Bend(length=2.4, angle=np.pi / CELLS), sl.Drift(length=0.3)]
            if bump:
                elements += [sl.Bend(length=0.3, angle=sign * bump, rot_s_rad=np.pi / 2)]
            elements += [sl.Drift(length=0.3 if bump else 0.6)]
    ring = sl.Elements(elements, reference)
    if voltage:
        is_above = ring.twiss().slip_factor > 0
        ring.append(sl.Cavity(voltage=voltage, harmonic=20, lag=180 * is_above))
    return ring


def sizes_of(ring, **changes):
    """Return the keywords of a bunch, with emittances that are geometric."""
    bunch = {"gemitt_x": 2e-7, "gemitt_y": 1e-7, "sigma_delta": 3e-4, "sigma_zeta": 0.3}
    return {"population": 1e11 / ring.reference.q0**2} | bunch | changes


def rates_of(table, prefix="ibs_"):
    return np.array([table[f"{prefix}amplitude_rate_{mode}"] for mode in MODES])


def integrated_rates(ring, bunch, coulomb_log, points):
    """Return the amplitudes' rates, by quadrature over lambda at equal distances along the ring."""
    twiss = ring.twiss(at_s=(np.arange(points) + 0.5) * ring.twiss().length / points)
    variances = np.array([bunch["gemitt_x"], bunch["gemitt_y"], bunch["sigma_delta"] ** 2])
    rows = np.linalg.inv(twiss.W_matrix)[:, :, 1::2] * [1, 1, twiss.gamma0]
    rows[:, 4], rows[:, 5] = 0, [0, 0, twiss.gamma0]
    rows = rows.reshape(points, 3, 2, 3)
    parts = np.einsum("smri,smrj,m->smij", rows, rows, 1 / variances)
    whole = parts.sum(axis=1)
    eigenvalues, step = np.linalg.eigvalsh(whole), 0.7
    sums = np.zeros(3)
    for value in np.exp(np.arange(np.log(eigenvalues.min()) - 12, np.log(whole.max()) + 16, step)):
        shifted = whole + value * np.eye(3)
        inverse = np.linalg.inv(shifted)
        traces = np.einsum("smii,sjj->sm", parts, inverse)
        traces -= 3 * np.einsum("smij,sji->sm", parts, inverse)
        sums += step * value**1.5 * (traces.T / np.sqrt(np.linalg.det(shifted))).mean(axis=1)
    radius = COULOMB * twiss.q0**2 / twiss.mass0
    volume = variances[0] * variances[1] * bunch["sigma_delta"] * bunch["sigma_zeta"]
    scale = radius**2 * LIGHT_SPEED * bunch["population"] * coulomb_log
    return scale * sums / (16 * np.pi * twiss.beta0**3 * twiss.gamma0**4 * volume)
