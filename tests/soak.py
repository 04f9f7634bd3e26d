"""Track a linear ring for a million turns, and check the memory and the invariant on the way.

    soak.py [DEVICE...]    cpu and opencl by default

Rounding makes each particle's invariant wander, by the root of the number of turns. A map that is
not symplectic makes all of them drift one way, in proportion to it.
"""

import sys
from pathlib import Path

import numpy as np

import sixlane as sl

CALLS, TURNS_PER_CALL = 1000, 1000
PARTICLES, CELLS = 64, 5
GAP, STRENGTHS = 2.0, (0.47, -0.43)

# Ten times the wandering of one rounding in each of a turn's 20 maps.
MOST_WANDERING = 10 * np.finfo(float).eps * np.sqrt(4 * CELLS * CALLS * TURNS_PER_CALL)
# A leak of 300 bytes in each call would show.
MOST_GROWTH = 256 * 1024


def make_ring():
    cell = [
        element
        for k in STRENGTHS
        for element in ((sl.Multipole, {"knl": [0, k]}), (sl.Drift, {"length": GAP}))
    ]
    elements = [kind(**attributes) for kind, attributes in cell * CELLS]
    elements.append(sl.Monitor(name="last", samples=10, rolling=True))
    elements.append(sl.Monitor(name="sizes", samples=10, stride=500, rolling=True, moments=True))
    return sl.Elements(elements, sl.Reference(2e9))


def invariants(beam):
    """Return Courant and Snyder's in each plane, from a cell's matrix in long double."""
    planes = []
    for sign, position, momentum in ((1, "x", "px"), (-1, "y", "py")):
        matrix = np.eye(2, dtype=np.longdouble)
        for k in STRENGTHS:
            matrix = np.array([[1, GAP], [0, 1]]) @ (np.array([[1, 0], [-sign * k, 1]]) @ matrix)
        (a, b), (c, d) = matrix
        u, pu = (beam.read(name).astype(np.longdouble) for name in (position, momentum))
        planes.append(b * pu * pu + (a - d) * u * pu - c * u * u)
    return np.concatenate(planes)


def resident_bytes():
    (line,) = (x for x in Path("/proc/self/status").read_text().splitlines() if "VmRSS" in x)
    return 1024 * int(line.split()[1])


def soak(device):
    """Print the figures, and return whether they pass."""
    ring = make_ring()
    start = np.random.default_rng(1).normal(0, 1e-3, (4, PARTICLES))
    beam = sl.Particles(ring.reference, x=start[0], px=start[1], y=start[2], py=start[3])
    job = sl.TrackJob(ring, beam, device)
    first = invariants(beam)
    memory, wandering = np.zeros(CALLS, int), 0.0
    for call in range(CALLS):
        job.track(TURNS_PER_CALL)
        job.record("last")
        job.record("sizes")
        change = (invariants(beam) / first - 1).astype(float)
        wandering = np.maximum(wandering, np.abs(change).max())
        memory[call] = resident_bytes()
    settled = memory[CALLS // 10]
    growth = memory[CALLS // 10 :].max() - settled
    drift, error = change.mean(), change.std() / np.sqrt(change.size)
    print(
        f"{device}: {beam.at_turn.min()} turns; the invariant changed by at most {wandering:.1e}, "
        f"and in the mean by {drift:.1e} +- {error:.1e}; after the first tenth, "
        f"{settled / 2**20:.1f} MiB of memory grew by {growth // 1024} KiB"
    )
    all_arrived = (beam.at_turn == CALLS * TURNS_PER_CALL).all()
    return (
        all_arrived
        and wandering < MOST_WANDERING
        and abs(drift) < 4 * error
        and growth <= MOST_GROWTH
    )


if __name__ == "__main__":
    failed = [device for device in sys.argv[1:] or ["cpu", "opencl"] if not soak(device)]
    sys.exit(f"the soak failed on {', '.join(failed)}" if failed else 0)
