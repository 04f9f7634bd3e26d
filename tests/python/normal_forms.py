"""A ring with every kind of term, and detuning from tracked tunes."""

import numpy as np

import sixlane as sl

DETUNING = ("det_xx", "det_xy", "det_yy")


def coupled_ring(*, rf=False):
    """Slow protons in six cells with coupling, an orbit and knobs, so that no term vanishes."""
    ring = sl.Elements(reference=sl.Reference(3e9, sl.PROTON_MASS))
    for cell in range(6):
        for half, (k1l, k2l) in {"f": (0.36, 0.11), "d": (-0.33, -0.17)}.items():
            ring.append(
                sl.Multipole(knl=[0, k1l, k2l * (1 + cell / 3), 0], ksl=[0, 0, 0]), f"q{half}{cell}"
            )
            ring.append(sl.Drift(length=1.5), f"a{half}{cell}")
            ring.append(sl.Multipole(knl=[np.pi / 6], hxl=np.pi / 6, length=4), f"b{half}{cell}")
            ring.append(sl.Drift(length=1.5), f"c{half}{cell}")
    ring.append(sl.Cavity(voltage=2e6 if rf else 0, harmonic=12, lag=180), "rf")
    for knob, value, attribute in (
        ("kq", 0.37, "qf1.knl[1]"),
        ("kskew", 0.01, "qd2.ksl[1]"),
        ("ks", 0.3, "qf3.knl[2]"),
        ("ko", 2.0, "qd4.knl[3]"),
        ("kick", 2e-4, "qf5.ksl[0]"),
    ):
        ring.vars[knob] = value
        ring.vars[attribute] = knob
    return ring


def tracked_detuning(ring, action, method="4d", turns=1024):
    """Return det_xx, det_xy and det_yy from the mean phase advances of tracked particles.

    Each is the slope at 0 of a parabola through three actions. Four phases of each plane, a
    quarter turn apart, cancel the distortion of the actions to the first order.
    """
    twiss = ring.twiss(method)
    normalizer = twiss.W_matrix[0]
    orbit = np.array([twiss[name][0] for name in ("x", "px", "y", "py", "zeta", "delta")])
    actions = action * np.array([[1, 1], [2, 1], [3, 1], [1, 2], [1, 3], [2, 2]])
    phases = np.array([[1j**i, 1j**j] for i in range(4) for j in range(4)])
    modes = (np.sqrt(2 * actions)[:, None] * phases).reshape(-1, 2).T
    normal = np.stack([modes.real, -modes.imag], axis=1).reshape(4, -1)
    start = orbit[:, None] + normalizer[:, :4] @ normal
    names = ("x", "px", "y", "py", "zeta", "delta")
    beam = sl.Particles(ring.reference, **dict(zip(names, start, strict=True)))
    job = sl.TrackJob(ring, beam)
    points = [start]
    for _ in range(turns):
        job.track()
        points.append([beam[name].copy() for name in names])
    assert (beam.state > 0).all()
    size = 6 if method == "6d" else 4
    offsets = (np.array(points) - orbit[:, None])[:, :size]
    normal = np.linalg.inv(normalizer[:size, :size]) @ offsets
    u = normal[:, 0:4:2] - 1j * normal[:, 1:4:2]
    linear = np.exp(2j * np.pi * np.array([twiss.qx, twiss.qy]))[:, None]
    advances = np.angle(u[1:] / u[:-1] / linear) / (2 * np.pi)
    # A smooth window makes the mean converge faster than any power of the number of turns.
    time = (np.arange(turns) + 0.5) / turns
    shifts = np.average(advances, axis=0, weights=np.exp(-1 / (time * (1 - time))))
    jx, jy = actions.T / action
    system = np.column_stack([np.ones(6), jx, jy, jx**2, jx * jy, jy**2])
    slopes = np.linalg.solve(system, shifts.reshape(2, 6, -1).mean(axis=2).T) / action
    return np.array([slopes[1, 0], slopes[2, 0], slopes[2, 1]])
