"""Beams without noise, and what theory says of their wakes. All is in SI units."""

import numpy as np
from scipy import constants, integrate, special

import sixlane as sl

PROTONS = sl.Reference(p0c=26e9)
ELECTRONS = sl.Reference(p0c=3e9, mass0=sl.ELECTRON_MASS, q0=-1)
VACUUM_IMPEDANCE = constants.mu_0 * constants.c


def quiet_gaussian(count):
    return special.ndtri((np.arange(count) + 0.5) / count)


def quiet_bunch(reference, sigma, intensity=1e11, count=20_000, **fields):
    zeta = sigma * quiet_gaussian(count) + fields.pop("zeta", 0)
    return sl.Particles(reference, zeta=zeta, weight=intensity / count, **fields)


def tracked(elements, beam, turns=1, **options):
    job = sl.TrackJob(sl.Elements(elements), beam, **options)
    job.track(turns, progress=False)
    return job


def kick_per_field(reference):
    """Return the change of px for a wake of 1 V/C from one particle."""
    return reference.q0**2 * constants.e / (reference.p0c * reference.beta0)


def resonator_impedance(r, q, f_r, *, transverse=False):
    def impedance(f):
        return r / (1 + 1j * q * (f / f_r - f_r / f)) * (f_r / f if transverse else 1)

    return impedance


def wall_impedance(radius, resistivity, length, *, transverse=False):
    def impedance(f):
        skin_depth = np.sqrt(resistivity / (np.pi * np.abs(f) * constants.mu_0))
        along = length * resistivity / (2 * np.pi * radius * skin_depth) * (1 + 1j * np.sign(f))
        return along * constants.c / (np.pi * f * radius**2) if transverse else along

    return impedance


def gaussian_factor(part, duration):
    """Return the loss factor of Re Z, or the kick factor of Im Z, for a Gaussian bunch."""

    def integrand(root):  # The substitution takes away a wall's singularity.
        f = root**2 / (2 * np.pi * duration)
        return 2 * root * part(f) * np.exp(-(root**4))

    return integrate.quad(integrand, 0, 3, limit=500)[0] / (np.pi * duration)


def resonator_wake(r, q, f_r, t, *, transverse=False):
    omega = 2 * np.pi * f_r
    pole = omega * (-0.5 / q + 1j * np.sqrt(1 - 0.25 / q**2))
    residue = -1j * omega / pole.imag if transverse else 1 - 1j * pole.real / pole.imag
    return np.where(t < 0, 0, omega * r / q * (residue * np.exp(pole * np.abs(t))).real)


def growth_rate(amplitudes):
    """Return the slope of the logarithm, for each turn."""
    turns = np.arange(len(amplitudes))
    window = np.sin(np.pi * (turns + 0.5) / len(turns)) ** 2  # It suppresses a beat.
    return np.polyfit(turns, np.log(np.abs(amplitudes)), 1, w=window)[0]


def haissinski_profile(zeta, sigma, strength, wake):
    """Solve rho = exp(-zeta^2 / (2 sigma^2) - strength * potential) on an even grid, by iteration.

    `wake` takes the distance behind the source. The potential rises towards the tail.
    """
    step = zeta[1] - zeta[0]
    behind = zeta[None, :] - zeta[:, None]
    matrix = np.where(behind > 0, wake(behind), 0) + 0.5 * wake(0.0) * np.eye(len(zeta))
    density = np.exp(-0.5 * (zeta / sigma) ** 2)
    for _ in range(300):
        density /= density.sum() * step
        potential = -integrate.cumulative_trapezoid(matrix @ density * step, zeta, initial=0)
        exponent = -0.5 * (zeta / sigma) ** 2 - strength * potential
        fresh = np.exp(exponent - exponent.max())
        density = 0.8 * density + 0.2 * fresh / (fresh.sum() * step)
    return density
