"""Elements that are given as maps: MALIGN, ROTATE, CENTER, MAGNIFY, EMATRIX, MATR and ILMATRIX."""

import dataclasses
import itertools

import numpy as np

from ..._particles._reference import SPEED_OF_LIGHT
from .._common._document import Description
from ._matrix_file import read_matrix
from ._settings import Parts, Settings, alignment, drift, on_slopes, without_zeros

_PATH = 4  # The index of the path length among elegant's coordinates.
_TERMS_IN_PATH = "terms in the path length other than R55=1"

Changes = dict[str, tuple[float, float]]
"""For each attribute, its value on all other turns and on the one."""


def _on_one_pass(settings: Settings, idle: Description, changes: Changes) -> Parts:
    """Return an element that does nothing, and the drives that set it on the turn ON_PASS."""
    turn, parts = int(settings["ON_PASS"]), {"": idle}
    for attribute, (rest, value) in changes.items():
        table = {turn - 1: rest, turn: value, turn + 1: rest}
        table.pop(-1, None)
        # It sets the value, so that a second place of the element does not double it.
        drive = {"__class__": "Drive", "attribute": attribute, "mode": "set", "only_excites": True}
        drive |= {"turns": [*table], "values": [*table.values()]}
        parts |= {f":drive{len(parts)}": drive} if value != rest else {}
    settings.is_off = len(parts) == 1
    return {"": drift(0)} if settings.is_off else parts


def _gain(settings: Settings) -> float:
    """Return the share of its momentum that a particle gains, for the share DE of its energy."""
    settings.is_approximate |= settings["DE"] != 0
    return settings["DE"] / settings.reference().beta0 ** 2 if settings["DE"] else 0.0


def _delay(settings: Settings) -> float:
    return settings["DT"] * SPEED_OF_LIGHT * settings.reference().beta0 if settings["DT"] else 0.0


def _step_of_delta(settings: Settings) -> float:
    """Return DP, which elegant drops beside a DE."""
    settings.ignore("DP")
    return 0.0 if settings["DE"] else settings["DP"]


def _offset_on_one_pass(settings: Settings) -> Parts:
    gain, advance = _gain(settings), settings["DZ"]
    constants = [settings[name] for name in ("DX", "DXP", "DY", "DYP")]
    constants += [advance + _delay(settings), gain + _step_of_delta(settings)]
    changes = {f"C[{i}]": (0.0, value) for i, value in enumerate(constants)}
    kick: Description = {"__class__": "SlopeTaylorMap", "C": [0.0] * 6}
    if gain or advance:
        kick["R"] = np.eye(6).tolist()
        changes[_entry("R", 5, 5)] = 1.0, 1 + gain
        changes |= {_entry("R", u, u + 1): (0.0, advance) for u in (0, 2)}
    if advance:
        kick["T"] = np.zeros((6, 6, 6)).tolist()
        changes |= {_entry("T", _PATH, u, u): (0.0, advance / 2) for u in (1, 3)}
    settings.is_approximate |= constants[_PATH] != 0  # The path is taken for the reference's speed.
    if settings["FORCE_MODIFY_MATRIX"]:
        settings.refuse("ON_PASS and FORCE_MODIFY_MATRIX")
    return _on_one_pass(settings, kick, changes)


def _entry(tensor: str, *indices: int) -> str:
    return f"{tensor}[{np.ravel_multi_index(indices, [6] * len(indices))}]"


def offset(settings: Settings) -> Parts:
    """Describe a MALIGN, which moves the beam."""
    settings.ignore("FORCE_MODIFY_MATRIX", "FLOOR", "EXCLUDE_ORBIT")
    if settings["ON_PASS"] >= 0:
        return _offset_on_one_pass(settings)
    constants = [0.0, settings["DXP"], 0.0, settings["DYP"], 0.0, _step_of_delta(settings)]
    parts: Parts = {}
    # A survey follows a Translation, and not a Misalignment.
    kind, prefix = ("Translation", "shift_") if settings["FLOOR"] else ("Misalignment", "d")
    moves = {"x": -settings["DX"], "y": -settings["DY"], "s": settings["DZ"]}
    if shifts := without_zeros(**{prefix + axis: move for axis, move in moves.items()}):
        parts[":shift"] = {"__class__": kind} | shifts
    if any(constants):
        parts[":kick"] = {"__class__": "SlopeTaylorMap", "C": constants}
    if share := _gain(settings):
        parts[":gain"] = {"__class__": "SlopeTaylorMap", "C": [0.0] * 5 + [share]}
        parts[":gain"]["R"] = np.diag([1, 1, 1, 1, 1, 1 + share]).tolist()
    if distance := _delay(settings):
        parts[":delay"] = {"__class__": "TimeDelay", "shift_zeta": distance}
    settings.is_off = not parts
    return parts if len(parts) > 1 else {"": next(iter(parts.values()), drift(0))}


def change_on_first_pass(settings: Settings) -> tuple[float, float, float]:
    """Return the factor on delta, the step of delta, and the delay times c, on the axis."""
    settings = settings.stand_in or settings
    if settings.kind == "MALIGN" and settings["ON_PASS"] <= 0:
        gain = _gain(settings)
        return 1 + gain, gain + _step_of_delta(settings), settings["DT"] * SPEED_OF_LIGHT
    if settings.kind == "EMATRIX":
        return settings["R66"], settings["C6"], 0.0
    if settings.kind == "MAGNIFY":
        return settings["MDP"], 0.0, 0.0
    return float(not (settings.kind == "CENTER" and settings["DELTA"])), 0.0, 0.0


def rotation(settings: Settings) -> Parts:
    """Describe a ROTATE."""
    settings.ignore("EXCLUDE_OPTICS")
    settings.is_off = not settings["TILT"]
    kind, name = ("Misalignment", "psi") if settings["EXCLUDE_FLOOR"] else ("Rotation", "rot_s_rad")
    if settings["ON_PASS"] >= 0:
        changes = {"rot_s_rad": (0.0, settings["TILT"])}
        return _on_one_pass(settings, {"__class__": "Rotation"}, changes)
    return {"": {"__class__": kind, name: settings["TILT"]}}


def centring(settings: Settings) -> Parts:
    """Describe a CENTER."""
    names = {"X": "x", "XP": "px", "Y": "y", "YP": "py", "DELTA": "delta"}
    centres = {f"centres_{ours}": bool(settings[name]) for name, ours in names.items()}
    settings.is_off = not (any(centres.values()) or settings["S"] or settings["T"])
    if settings["S"] or settings["T"]:  # These take off the whole time since the start.
        settings.refuse("S or T")
    return {"": drift(0)} if settings.is_off else on_slopes({"__class__": "Centring"} | centres)


def magnification(settings: Settings) -> Parts:
    """Describe a MAGNIFY, unless it scales the path, which in elegant is the whole one."""
    factors = [*(settings[name] for name in ("MX", "MXP", "MY", "MYP")), 1.0, settings["MDP"]]
    settings.is_off = {*factors, settings.definition.values.get("MS", 1.0)} == {1.0}
    scaling = {"__class__": "SlopeTaylorMap", "R": np.diag(factors).tolist()}
    return {"": drift(0) if settings.is_off else scaling}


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
    if settings["ANGLE"]:  # elegant reads it only for its floor coordinates.
        settings.remarks.append("an EMATRIX is straight in a survey, whatever its ANGLE")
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
    parts = on_slopes(segment | alignment(settings))
    if curvature := settings["ALPHAC2"] * settings["L"]:
        tensor = np.zeros((6, 6, 6))
        tensor[_PATH, 5, 5] = curvature
        parts[":compaction"] = {"__class__": "SlopeTaylorMap", "T": tensor.tolist()}
    return parts
