"""Xsuite as the oracle. Importing this skips the tests where it is absent.

All here runs on Xsuite's prebuilt kernels: it needs no compiler, and takes no time to build.
"""

import dataclasses
import json

import numpy as np
import pytest

import sixlane as sl
from support import COORDINATES, STATE_FIELDS, random_coordinates

xt = pytest.importorskip("xtrack")
xo = pytest.importorskip("xobjects")

LEAD_MASS = 193.687e9
PROTONS = sl.Reference(p0c=26e9)

# For each kind of beam: its reference, and what sets its particles apart from that.
SPECIES = {
    "protons": (PROTONS, {}),
    "slow protons": (sl.Reference.from_kinetic_energy(5e6), {}),
    "electrons": (sl.Reference(p0c=3e9, mass0=sl.ELECTRON_MASS, q0=-1), {}),
    "lead ions": (sl.Reference(p0c=82 * 17e9, mass0=LEAD_MASS, q0=82), {}),
    "mixed ions": (
        sl.Reference(p0c=54 * 1e9, mass0=LEAD_MASS, q0=54),
        {"mass_ratio": [1, 207 / 208, 1, 0.5], "charge_ratio": [1, 1, 53 / 54, 0.51]},
    ),
}


# These leave any ring at once, so they suit only single elements.
STRAYS = {"strays": (PROTONS, {"mass_ratio": [0.5, 1, 4], "charge_ratio": [-1, 1, 2]})}


def make_line(elements, reference=PROTONS):
    """Return an Xsuite line of a list of elements, or of a dictionary of them by name."""
    line = xt.Line(
        elements=elements, element_names=list(elements) if isinstance(elements, dict) else None
    )
    line.particle_ref = xt.Particles(**dataclasses.asdict(reference))
    return line


def to_sixlane(line):
    """Return an Xsuite line as sixlane reads it from Xsuite's own JSON."""
    return sl.Elements.parse(json.dumps(line.to_dict(), cls=xo.JEncoder))


def species_fields(species, count, **sizes):
    """Return the reference and fields of `count` random particles of SPECIES or STRAYS."""
    reference, ratios = (SPECIES | STRAYS)[species]
    ratios = {name: np.resize(values, count) for name, values in ratios.items()}
    return reference, random_coordinates(count, **sizes) | ratios


def make_beams(reference, fields):
    """Return the same particles for sixlane and for Xsuite."""
    theirs = xt.Particles(**dataclasses.asdict(reference), **fields)
    return sl.Particles(reference, **fields), theirs


def results(particles):
    """Return the coordinates and STATE_FIELDS of Xsuite's particles, in their input order."""
    order = np.argsort(particles.particle_id)
    return {name: np.array(getattr(particles, name))[order] for name in COORDINATES + STATE_FIELDS}


def track(line, particles, turns=1):
    """Track in Xsuite, and return the `results`."""
    line.track(particles, num_turns=turns)
    return results(particles)


def track_4d(line, particles, turns=1):
    """As `track`, putting zeta and delta back after each element. No particle may be lost.

    Xsuite's own freeze_longitudinal has no prebuilt kernel.
    """
    zeta, delta = particles.zeta.copy(), particles.delta.copy()
    for _ in range(turns):
        for index in range(len(line.element_names)):
            line.track(particles, ele_start=index, num_elements=1)
            particles.zeta, particles.delta = zeta, delta
    assert (particles.state > 0).all()
    return results(particles)


def track_both(line, reference, fields, turns=1, device="cpu"):
    """Track the same particles through an Xsuite line in both codes; return ours and theirs."""
    ours, theirs = make_beams(reference, fields)
    sl.TrackJob(to_sixlane(line), ours, device).track(turns)
    return ours, track(line, theirs, turns)
