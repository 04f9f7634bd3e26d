"""Elements that are given as maps: MALIGN, ROTATE, EMATRIX, MATR, ILMATRIX and ENERGY."""

import dataclasses
import itertools
import math

import numpy as np

from ..._particles._reference import SPEED_OF_LIGHT
from .._common._document import Description
from ._matrix_file import read_matrix
from ._settings import Parts, Settings, alignment, drift, without_zeros

_PATH = 4  # The index of the path length among elegant's coordinates.
_TERMS_IN_PATH = "terms in the path length other than R55=1"


def _on_one_pass(settings: Settings, element: Description, changes: dict[str, float]) -> Parts:
    """Return an element that does nothing, and the drives that set it on the turn ON_PASS."""
    turn, parts = int(settings["ON_PASS"]), {"": element}
    for attribute, value in without_zeros(**changes).items():
        table = {turn - 1: 0.0, turn: value, turn + 1: 0.0}
        table.pop(-1, None)
        # It sets the value, so that a second place of the element does not double it.
        drive = {"__class__": "Drive", "attribute": attribute, "mode": "set", "only_excites": True}
        parts[f":drive{len(parts)}"] = drive | {"turns": [*table], "values": [*table.values()]}
    settings.is_off = len(parts) == 1
    return {"": drift(0)} if settings.is_off else parts


def _offset_on_one_pass(settings: Settings) -> Parts:
    names = {"DX": 0, "DXP": 1, "DY": 2, "DYP": 3, "DP": 5}
    changes = {f"C[{index}]": settings[name] for name, index in names.items()}
    parts = _on_one_pass(settings, {"__class__": "SlopeTaylorMap", "C": [0.0] * 6}, changes)
    for name in ("DZ", "DT", "DE", "FORCE_MODIFY_MATRIX"):
        if settings[name]:
            settings.refuse(f"ON_PASS and {name}")
            settings.is_off &= name == "FORCE_MODIFY_MATRIX"
    return parts


def offset(settings: Settings) -> Parts:
    """Describe a MALIGN, which moves the beam."""
    settings.ignore("FORCE_MODIFY_MATRIX", "FLOOR", "EXCLUDE_ORBIT")
    if settings["ON_PASS"] >= 0:
        return _offset_on_one_pass(settings)
    shifts = without_zeros(shift_x=-settings["DX"], shift_y=-settings["DY"])
    constants = [0.0, settings["DXP"], 0.0, settings["DYP"], 0.0, settings["DP"]]
    parts: Parts = {}
    if advance := settings["DZ"]:
        parts[":advance"] = {"__class__": "Translation", "shift_s": advance}
    if shifts:
        parts[":shift"] = {"__class__": "Translation"} | shifts
    if any(constants):
        parts[":kick"] = {"__class__": "SlopeTaylorMap", "C": constants}
    if settings["DE"]:  # Each particle's energy grows by this share of itself.
        settings.is_approximate = True
        share = settings["DE"] / settings.reference().beta0 ** 2
        parts[":gain"] = {"__class__": "SlopeTaylorMap", "C": [0.0] * 5 + [share]}
        parts[":gain"]["R"] = np.diag([1, 1, 1, 1, 1, 1 + share]).tolist()
    if delay := settings["DT"]:
        distance = delay * SPEED_OF_LIGHT * settings.reference().beta0
        parts[":delay"] = {"__class__": "TimeDelay", "shift_zeta": distance}
    settings.is_off = not parts
    return parts if len(parts) > 1 else {"": next(iter(parts.values()), drift(0))}


def rotation(settings: Settings) -> Parts:
    """Describe a ROTATE."""
    settings.ignore("EXCLUDE_FLOOR", "EXCLUDE_OPTICS")
    if settings["ON_PASS"] >= 0:
        return _on_one_pass(settings, {"__class__": "Rotation"}, {"rot_s_rad": settings["TILT"]})
    settings.is_off = not settings["TILT"]
    return {"": {"__class__": "Rotation", "rot_s_rad": settings["TILT"]}}


def matrix(settings: Settings) -> Parts:
    """Describe an EMATRIX. Its ORDER cuts it off."""
    order, axes = settings["ORDER"], range(6)
    constants = [settings[f"C{i + 1}"] for i in axes]
    constants[_PATH] -= settings["L"]
    linear = np.array([[settings[f"R{i + 1}{j + 1}"] for j in axes] for i in axes])
    tensor = np.zeros((6, 6, 6))
    for i, j, k in itertools.product(axes, repeat=3):
        tensor[i, j, k] = settings[f"T{i + 1}{j + 1}{k + 1}"] if k <= j else 0
    tensor *= order != 1
    # In elegant these terms multiply the whole path since the start of the run.
    reads_path = tensor[:, _PATH].any() or tensor[:, :, _PATH].any()
    if reads_path or (linear[:, _PATH] != np.eye(6)[_PATH]).any():
        settings.refuse(_TERMS_IN_PATH)
    described = {"__class__": "SlopeTaylorMap", "length": settings["L"], "C": constants}
    described |= {"R": linear.tolist()} | ({"T": tensor.tolist()} if tensor.any() else {})
    return {"": described | alignment(settings)}


def matrix_from_file(settings: Settings) -> Parts:
    """Describe a MATR, as the EMATRIX with the terms of its file."""
    name, order, source = settings.text("FILENAME"), settings["ORDER"], settings.surroundings.source
    if not name:
        raise settings.error("it needs a FILENAME")
    if order not in (1, 2):
        settings.refuse("an ORDER other than 1 or 2")
    path = source.find(name, settings.definition.place)
    values = read_matrix(path, source.read(path), int(order)) | {"L": settings["L"], "ORDER": order}
    definition = dataclasses.replace(settings.definition, kind="EMATRIX", values=values)
    settings.stand_in = Settings(definition, settings.surroundings)
    parts = matrix(settings.stand_in)
    if settings.stand_in.refusals():
        settings.refuse(_TERMS_IN_PATH)
    return parts


def ring_segment(settings: Settings) -> Parts:
    """Describe an ILMATRIX. Its amplitudes are twice our actions."""
    if min(settings["BETAX"], settings["BETAY"]) <= 0:
        raise settings.error("it needs a positive BETAX and BETAY")
    settings.ignore("VERBOSITY")
    segment: Description = {"__class__": "LineSegmentMap", "length": settings["L"]}
    spreads_tunes = False
    for u in "xy":
        tune, plane = f"NU{u.upper()}", u.upper()
        segment |= {f"q{u}": settings[tune], f"bet{u}": [settings[f"BETA{plane}"]]}
        segment |= {f"alf{u}": [settings[f"ALPHA{plane}"]], f"d{u}": [settings[f"ETA{plane}"]]}
        segment[f"dp{u}"] = [settings[f"ETAP{plane}"]]
        shifts = {f"dq{u}": settings[f"{tune}1M"], f"ddq{u}": settings[f"{tune}2M"]}
        shifts |= {f"det_{u}{v}": 2 * settings[f"{tune}1A{v.upper()}"] for v in "xy"}
        segment |= without_zeros(**shifts)
        if cubic := settings[f"{tune}3M"]:
            segment[f"coeffs_dq{u}"] = [0.0, 0.0, 0.0, cubic / 6]
        spreads_tunes |= any([cubic, *shifts.values()])
    if not settings["CROSS_RESONANCE"] and spreads_tunes:
        settings.remarks.append(
            "an ILMATRIX keeps a particle whose tune crosses an integer or a half, as with "
            "CROSS_RESONANCE=1"
        )
    segment |= {"longitudinal_mode": "nonlinear", "momentum_compaction_factor": settings["ALPHAC"]}
    segment |= {"voltage_rf": [0.0], "frequency_rf": [0.0], "lag_rf": [0.0]}
    settings.is_approximate = True
    parts = {"": segment | alignment(settings)}
    if curvature := settings["ALPHAC2"] * settings["L"]:
        tensor = np.zeros((6, 6, 6))
        tensor[_PATH, 5, 5] = curvature
        parts[":compaction"] = {"__class__": "SlopeTaylorMap", "T": tensor.tolist()}
    return parts


def reference_change(settings: Settings) -> Parts:
    """Describe an ENERGY, whose momentum or kinetic energy is in units of the particle's mass."""
    for name in ("MATCH_BEAMLINE", "MATCH_PARTICLES"):
        if settings[name]:
            settings.refuse(name)
    momentum, kinetic = settings["CENTRAL_MOMENTUM"], settings["CENTRAL_ENERGY"]
    if not (momentum or kinetic):
        return {"": drift(0)}
    if momentum < 0 or kinetic < 0:
        raise settings.error("it leaves the reference no momentum")
    reference = settings.reference()
    p0c = reference.mass0 * (math.sqrt(kinetic * (kinetic + 2)) if kinetic else momentum)
    settings.surroundings.reference = dataclasses.replace(reference, p0c=p0c)
    return {"": {"__class__": "ReferenceEnergyChange", "p0c": p0c}}
