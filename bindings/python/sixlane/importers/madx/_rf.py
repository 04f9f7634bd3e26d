"""MAD-X's cavities and AC dipoles. Their ramps count the turns from 1, and ours from 0."""

import itertools
import math

from ._deferred import Number, can_be_set, first_set, is_nonzero, is_zero
from ._magnets import static_errors
from ._node import Node
from ._parts import EXACT_DRIFTS, MEGA, Converter, Machine, Part, centred, drive, free_space

_SPEED_OF_LIGHT = 299792458.0
# A flat top of this many turns is how a job tells TRACK that a crab cavity is simply on.
_ENDLESS = 1e9
_VOLTAGE_STAGES = ("rv1", "rv2", "rv3", "rv4")


def _voltage(node: Node, machine: Machine) -> Number:
    """MAD-X's is the energy that the reference particle gains, whatever its charge."""
    volt: Number = node["volt"]
    return volt * MEGA / abs(machine.charge)


def _frequency(node: Node, machine: Machine) -> Number:
    """Only a Cavity keeps a harmonic number, so for the other types it becomes a frequency."""
    frequency: Number = node["freq"] * MEGA
    harmonic = node["harmon"]
    if not (machine.length and can_be_set(is_zero(frequency) * harmonic)):
        return frequency
    speed = _SPEED_OF_LIGHT * machine.beta0(node, f"harmon of {node.type}")
    return first_set(frequency, harmonic * speed / machine.length)


def _cavity(node: Node, machine: Machine) -> list[Part]:
    cavity = {"__class__": "Cavity", "voltage": _voltage(node, machine), "length": node.length}
    phase, taper = math.tau * node["lag"], math.tau * node["lagtap"]
    cavity |= (
        {"phase": phase, "phase_taper": taper} if machine.radiates else {"phase": phase + taper}
    )
    if node["fringe"] > 0:
        node.refuse("fringe of rfcavity")
    if node.length:
        cavity |= EXACT_DRIFTS
    node.ignore("field_errors")
    # TWISS writes the frequency of a harmonic into the element, where it can go stale.
    frequency, harmonic = node["freq"] * MEGA, node["harmon"] * machine.share
    return [Part(cavity | {"harmonic": harmonic, "frequency": is_zero(harmonic) * frequency})]


def _corners(node: Node, *durations: str) -> list[float]:
    """Return the turns on which the stages of a ramp end."""
    turns = [int(node[each]) for each in durations]
    if min(turns) < 0:
        node.refuse(f"a negative {' or '.join(durations)} of {node.type}")
    return [end - 1.0 for end in itertools.accumulate(map(abs, turns))]


def has_ramp(node: Node) -> bool:
    """Return whether a crab cavity has a ramp of its voltage, without which TRACK leaves it off."""
    return any(int(node[stage]) for stage in _VOLTAGE_STAGES)


def _voltage_ramp(node: Node) -> list[Part]:
    turns = _corners(node, *_VOLTAGE_STAGES)
    is_always_on = turns[1] <= 0 and turns[2] + 1 >= _ENDLESS
    if is_always_on or not has_ramp(node):
        return []
    values = [-1.0, 0.0, 0.0, -1.0]
    return [drive(":ramp", "crab_voltage", mode="relative", turns=turns, values=values)]


def _phase_ramp(node: Node) -> list[Part]:
    """TRACK holds the phase at lag, and then takes it from 0 to lagf."""
    start, end = _corners(node, "rph1", "rph2")
    lag, final = node["lag"], node["lagf"]
    # Without a ramp, only TWISS tracks the cavity, at the phase lag.
    if end < 0 and not (can_be_set(final) and can_be_set(final - lag) and has_ramp(node)):
        return []
    is_taken = is_nonzero(final) if end < 0 else 1.0
    values = [0.0, -math.tau * lag, is_taken * math.tau * (final - lag)]
    return [drive(":phase_ramp", "phase", turns=[start, start, end], values=values)]


def _crab_cavity(node: Node, machine: Machine) -> list[Part]:
    cavity = {"__class__": "CrabCavity", "crab_voltage": _voltage(node, machine)}
    cavity |= {"phase": math.tau * node["lag"], "frequency": _frequency(node, machine)}
    if node.length:
        cavity |= {"length": node.length, **EXACT_DRIFTS}
    return [Part(cavity), *_voltage_ramp(node), *_phase_ramp(node)]


def _rf_multipole(node: Node, machine: Machine) -> list[Part]:
    multipole = {
        "__class__": "RFMultipole",
        "voltage": _voltage(node, machine),
        "frequency": _frequency(node, machine),
        "phase": math.tau * node["lag"],
        "knl": node["knl"],
        "ksl": node["ksl"],
        "phase_n": [math.tau * lag for lag in node["pnl"]],
        "phase_s": [math.tau * lag for lag in node["psl"]],
    }
    return [Part(multipole), *static_errors(node)]


def _ac_dipole(node: Node, machine: Machine) -> list[Part]:
    node.ignore("harmon", "field_errors")
    if not can_be_set(node["volt"]):
        return free_space(node, machine)
    dipole = {
        "__class__": "ACDipole",
        "plane": node.type[0],
        "volt": node["volt"],
        "freq": node["freq"],
        "lag": node["lag"] + node["freq"],
        "ramp": [int(node[f"ramp{corner}"]) - 1 for corner in range(1, 5)],
    }
    return centred(node, [Part(dipole)])


CONVERTERS: dict[str, Converter] = {
    "rfcavity": _cavity,
    "crabcavity": _crab_cavity,
    "rfmultipole": _rf_multipole,
    **dict.fromkeys(("hacdipole", "vacdipole"), _ac_dipole),
}
