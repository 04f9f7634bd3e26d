"""Particles in openPMD's extension BeamPhysics, in HDF5.

The standard has absolute momenta and times, and no turns, so a conversion loses information.
Our files therefore also hold the stored fields, which are read if the standard records match them.
"""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base._errors import ArgumentError, FormatError, UnsupportedError
from .._ffi import _library
from .._ffi._arrays import as_integers, as_reals
from .._ffi._constants import SXL_STATE_ALIVE, SXL_STATE_APERTURE, SXL_STATE_BACKWARD
from .._io import _files, _hdf5
from ._reference import ELECTRON_MASS, PROTON_MASS, SPEED_OF_LIGHT, Reference

Fields = dict[str, NDArray[Any]]

SAME_MASS = 1e-6
"""Codes differ by less than this in the masses that they give one species."""

# A mass that was typed with three digits is still that species, and the next isotope is not.
_SAME_SPECIES = 1e-3

# This is beyond the momentum acceptance of nearly every ring.
_MOST_MEDIAN_DELTA = 0.1

_CHARGE = 1.602_176_634e-19
_MUON_MASS = 105_658_375.5
_OUR_GROUP = "sixlane"
_OTHER = "other"

# Mass in eV, and charge.
_SPECIES = {
    "electron": (ELECTRON_MASS, -1),
    "positron": (ELECTRON_MASS, 1),
    "proton": (PROTON_MASS, 1),
    "anti-proton": (PROTON_MASS, -1),
    "muon": (_MUON_MASS, -1),
    "antimuon": (_MUON_MASS, 1),
    "H-": (PROTON_MASS + 2 * ELECTRON_MASS, -1),
    "H2+": (2 * PROTON_MASS + ELECTRON_MASS, 1),
    "photon": (0.0, 0),
}


class _Unit(NamedTuple):
    symbol: str
    in_si: float
    powers: tuple[int, int, int, int]  # Of length, mass, time and current.


_NUMBER = _Unit("1", 1.0, (0, 0, 0, 0))
_UNITS = {
    "position": _Unit("m", 1.0, (1, 0, 0, 0)),
    "momentum": _Unit("eV/c", _CHARGE / SPEED_OF_LIGHT, (1, 1, -1, 0)),
    "time": _Unit("s", 1.0, (0, 0, 1, 0)),
    "weight": _Unit("C", 1.0, (0, 0, 1, 1)),
    "mass": _Unit("eV/c^2", _CHARGE / SPEED_OF_LIGHT**2, (0, 1, 0, 0)),
    "charge": _Unit("e", _CHARGE, (0, 0, 1, 1)),
}


def _unit_of(component: str) -> _Unit:
    return _UNITS.get(component.partition("/")[0], _NUMBER)


def _momentum_scale(p0c: Any, mass_ratio: NDArray[Any]) -> Any:
    return p0c * np.where(mass_ratio == 0, 1.0, mass_ratio)


# ---- Writing ----


def _to_standard(fields: Fields, reference: Reference) -> Fields:
    p0c, px, py, state = (fields[name] for name in ("p0c", "px", "py", "state"))
    scale = _momentum_scale(p0c, fields["mass_ratio"])
    charge = reference.q0 * fields["charge_ratio"]
    with np.errstate(all="ignore"):  # A lost particle's coordinates may be anything.
        pz = np.sqrt((1 + fields["delta"]) ** 2 - px**2 - py**2)
        return {
            "position/x": fields["x"],
            "position/y": fields["y"],
            "position/z": np.zeros_like(p0c),
            "momentum/x": px * scale,
            "momentum/y": py * scale,
            "momentum/z": np.where(state == SXL_STATE_BACKWARD, -pz, pz) * scale,
            "time": -fields["zeta"] * np.hypot(p0c, reference.mass0) / (p0c * SPEED_OF_LIGHT),
            "weight": fields["weight"] * np.abs(charge) * _CHARGE,
            # In openPMD, the status 0 means not yet emitted.
            "particleStatus": np.where(state > 0, 1, state - 1),
            "id": fields["particle_id"],
            "mass": reference.mass0 * fields["mass_ratio"],
            "charge": charge,
        }


def _name_species(mass: NDArray[Any], charge: NDArray[Any]) -> NDArray[Any]:
    names = np.full(mass.shape, _OTHER, dtype=object)
    for name, (known_mass, known_charge) in _SPECIES.items():
        names[np.isclose(mass, known_mass, rtol=SAME_MASS, atol=0) & (charge == known_charge)] = (
            name
        )
    return names


def _by_species(fields: Fields, reference: Reference) -> Iterator[tuple[str, Fields]]:
    records = _to_standard(fields, reference)
    names = _name_species(records["mass"], records["charge"])
    own = _name_species(np.array([reference.mass0]), np.array([reference.q0]))
    for name in sorted(set(names if names.size else own)):
        left_out = () if name == _OTHER else ("mass", "charge")
        chosen = names == name
        yield name, {key: records[key][chosen] for key in records if key not in left_out}


def _write_species(group: Any, name: str, records: Fields) -> None:
    group.attrs["speciesType"] = np.bytes_(name)
    group.attrs["numParticles"] = records["id"].size
    group.attrs["totalCharge"] = records["weight"].sum()
    group.attrs["chargeLive"] = records["weight"][records["particleStatus"] == 1].sum()
    group.attrs["chargeUnitSI"] = 1.0
    for component, values in records.items():
        unit = _unit_of(component)
        dataset = group.create_dataset(component, data=values)
        dataset.attrs["unitSI"] = unit.in_si
        dataset.attrs["unitSymbol"] = np.bytes_(unit.symbol)
        dataset.attrs["unitDimension"] = np.array([*unit.powers, 0, 0, 0], dtype=float)


def write(path: Path, fields: Fields, reference: Reference) -> None:
    """Write the particles as they cross the plane z = 0, with a group for each species."""
    header = {
        "openPMD": "2.0.0",
        "openPMDextension": "BeamPhysics;SpeciesType",
        "dataType": "openPMD",
        "basePath": "/",
        "particlesPath": "particles",
        "software": "sixlane",
        "softwareVersion": _library.version(),
    }
    with _hdf5.new_file(path) as file:
        file.attrs.update({key: np.bytes_(text) for key, text in header.items()})
        for name, records in _by_species(fields, reference):
            _write_species(file.create_group(f"particles/{name}"), name, records)
        ours = file.create_group(_OUR_GROUP)
        ours.attrs.update(mass0=reference.mass0, q0=reference.q0)
        ours.update(fields)


# ---- Reading ----


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _species_groups(file: Any) -> list[Any]:
    if "basePath" not in file.attrs or "particlesPath" not in file.attrs:
        raise FormatError("it is not an openPMD file of particles: it has no particlesPath")
    head, numbered, tail = _text(file.attrs["basePath"]).partition("%T")
    iterations = list(file[head]) if numbered else [""]
    if len(iterations) != 1:
        raise UnsupportedError(f"it has {len(iterations)} iterations, but a set is read from one")
    group = file[f"{head}{iterations[0]}{tail}/{_text(file.attrs['particlesPath'])}"]
    return [group] if "position" in group else list(group.values())


def _unit_factor(node: Any, name: str, unit: _Unit) -> float:
    """Return the factor that converts a component to our unit."""
    # The standard puts the dimension on the record, and BeamPhysics on each of its components.
    holder = node.parent if "/" in name and "unitDimension" not in node.attrs else node
    expected = [*unit.powers, 0, 0, 0]
    powers = np.asarray(holder.attrs.get("unitDimension", expected)).tolist()
    if powers != expected:
        raise FormatError(f"{name} has the unitDimension {powers}, not that of {unit.symbol}")
    in_si = as_reals(f"the unitSI of {name}", node.attrs.get("unitSI", 1.0)).item()
    if not 0 < in_si < np.inf:
        raise FormatError(f"the unitSI of {name} is {in_si}, but must be positive")
    return float(in_si / unit.in_si)


def _read(group: Any, component: str, name: str | None = None) -> NDArray[Any]:
    """Return a record's component in our unit; or, given its `name`, an offset to it."""
    name, unit = name or component, _unit_of(component)
    if name not in group:
        raise FormatError(f"its particles have no {name}")
    node, count = group[name], np.asarray(group.attrs["numParticles"]).item()
    is_constant = "value" in node.attrs
    values = np.asarray(node.attrs["value"] if is_constant else node[()])
    shape = np.ravel(node.attrs.get("shape", count) if is_constant else values.shape).tolist()
    if shape != [count]:
        raise FormatError(f"{name} has the shape {tuple(shape)}, but numParticles is {count}")
    if values.dtype.kind == "b" and name != "particleStatus":
        raise FormatError(f"{name} must hold numbers, not True or False")
    values = np.broadcast_to(values, count)
    if unit is _NUMBER:
        return as_integers(name, values)
    # In a narrower type, the square of a momentum would overflow or vanish.
    return as_reals(name, values) * _unit_factor(node, name, unit)


def _read_species(group: Any) -> Fields:
    records = {}
    for record, axis in itertools.product(("position", "momentum"), "xyz"):
        component, offset = f"{record}/{axis}", f"{record}Offset/{axis}"
        records[component] = _read(group, component)
        if offset in group:
            records[component] += _read(group, component, offset)
    records["time"] = _read(group, "time")
    count = records["time"].size
    has_offset = "timeOffset" in group
    records["timeOffset"] = _read(group, "time", "timeOffset") if has_offset else np.zeros(count)
    name = _text(group.attrs.get("speciesType", _OTHER))
    if name not in _SPECIES and not ("mass" in group and "charge" in group):
        raise UnsupportedError(
            f"its species {name!r} has no records mass and charge, and is none of "
            + ", ".join(_SPECIES)
        )
    if "weighting" in group and "weight" not in group:
        raise UnsupportedError("its particles have a weighting, but BeamPhysics has weight, in C")
    mass, charge = _SPECIES.get(name, (None, None))
    for key, default in {"particleStatus": 1, "mass": mass, "charge": charge}.items():
        records[key] = _read(group, key) if key in group else np.full(count, default)
    if "weight" in group:
        records["weight"] = _read(group, "weight")
    elif "totalCharge" in group.attrs:
        total = group.attrs["totalCharge"] * group.attrs.get("chargeUnitSI", 1.0)
        records["weight"] = np.full(count, total / max(count, 1))
    else:
        records["weight"] = records["charge"] * _CHARGE
    return records | ({"id": _read(group, "id")} if "id" in group else {})


def _from_standard(records: Fields, reference: Reference) -> Fields:
    mass, charge, status = records["mass"], records["charge"], records["particleStatus"]
    if reference.q0 == 0 and charge.any():
        raise UnsupportedError("its particles are charged, but the reference has no charge")
    px, py, pz = (records[f"momentum/{axis}"] for axis in "xyz")
    state = np.where(status == 1, SXL_STATE_ALIVE, SXL_STATE_APERTURE)
    state[(status == 1) & (pz <= 0)] = SXL_STATE_BACKWARD
    mass_ratio = mass / reference.mass0
    mass_ratio[np.abs(mass_ratio - 1) < SAME_MASS] = 1
    scale = _momentum_scale(reference.p0c, mass_ratio)
    momentum = np.sqrt(px**2 + py**2 + pz**2)

    # A snapshot in time is brought to one plane, in free flight.
    z, alive = records["position/z"], state > 0
    flight = np.zeros(z.shape)
    if alive.any() and np.ptp(z[alive]) > 0:
        flight[alive] = (z[alive].mean() - z[alive]) / pz[alive]
    # timeOffset is the reference particle's time. A lost particle keeps that of its loss.
    offset = records["timeOffset"]
    time = records["time"] + (offset - (offset[alive] if alive.any() else offset)[:1])
    ct = time * SPEED_OF_LIGHT + flight * np.hypot(momentum, mass)

    weight = np.ones(z.shape)
    np.divide(np.abs(records["weight"]), np.abs(charge) * _CHARGE, out=weight, where=charge != 0)
    return {
        "x": records["position/x"] + flight * px,
        "px": px / scale,
        "y": records["position/y"] + flight * py,
        "py": py / scale,
        "zeta": -reference.beta0 * ct,
        "delta": momentum / scale - 1,
        "mass_ratio": mass_ratio,
        "charge_ratio": charge / (reference.q0 or 1),
        "weight": weight,
        "state": state,
        **({"particle_id": records["id"]} if "id" in records else {}),
    }


def _check_beam(fields: Fields, reference: Reference) -> None:
    """Refuse a beam that was evidently made for another ring. Some of it may be other species."""
    advice = "if that is meant, load it in Python with any_beam=True"
    mass_ratio, charge_ratio = fields["mass_ratio"], fields["charge_ratio"]
    own = np.abs(mass_ratio - 1) < _SAME_SPECIES
    own &= np.isclose(charge_ratio * reference.q0, reference.q0, rtol=_SAME_SPECIES, atol=0)
    if own.size and not own.any():
        theirs = _describe_species(mass_ratio[0] * reference.mass0, charge_ratio[0] * reference.q0)
        ours = _describe_species(reference.mass0, reference.q0)
        raise ArgumentError(f"its species is {theirs}, but the reference's is {ours}; {advice}")
    deltas = fields["delta"][own & (fields["state"] > 0) & np.isfinite(fields["delta"])]
    if deltas.size and abs(middle := np.median(deltas)) > _MOST_MEDIAN_DELTA:
        raise ArgumentError(
            f"its median momentum is {(1 + middle) * reference.p0c:.6g} eV/c, "
            f"but the reference's p0c is {reference.p0c:.6g} eV; {advice}"
        )


def _describe_species(mass: float, charge: float) -> str:
    name = _name_species(np.array([mass]), np.array([charge]))[0]
    return f"of the mass {mass:.9g} eV and the charge {charge:g}" if name == _OTHER else str(name)


def _own_fields(file: Any, species: list[Fields], reference: Reference) -> Fields | None:
    """Return the stored fields, if we wrote the file and no other code has changed it since."""
    ours = file.get(_OUR_GROUP)
    if ours is None or (ours.attrs["mass0"], ours.attrs["q0"]) != (reference.mass0, reference.q0):
        return None
    fields = {name: dataset[()] for name, dataset in ours.items()}
    expected = [records for _, records in _by_species(fields, reference)]
    if [each["id"].size for each in expected] != [each["time"].size for each in species]:
        return None
    agree = all(
        key in found and np.allclose(found[key], values, rtol=1e-15, atol=0, equal_nan=True)
        for records, found in zip(expected, species, strict=True)
        for key, values in records.items()
    )
    return fields if agree else None


def _unpacked_bytes(file: Any) -> int:
    """Return the size of the arrays, of which constant and unwritten ones take no disk space."""
    counts = (np.asarray(group.attrs["numParticles"]).item() for group in _species_groups(file))
    sizes = [8 * abs(int(count)) for count in counts]
    file.visititems(lambda _name, node: sizes.append(getattr(node, "nbytes", 0)))
    return sum(sizes)


def is_ours(path: Path) -> bool:
    """Return whether sixlane wrote the file."""
    with _files.reading(path, "openPMD in HDF5"), _hdf5.h5py().File(path, "r") as file:
        return "sixlane" in file


def read(path: Path, reference: Reference, any_beam: bool) -> Fields:
    """Return the fields of all the particles in a file of one iteration."""
    with _hdf5.h5py().File(path, "r") as file:
        _files.check_expansion(path, _unpacked_bytes(file))
        species = [_read_species(group) for group in _species_groups(file)]
        if not species:
            raise FormatError("it holds no species")
        if (fields := _own_fields(file, species, reference)) is not None:
            return fields
    shared = [key for key in species[0] if all(key in each for each in species)]
    records = {key: np.concatenate([each[key] for each in species]) for key in shared}
    fields = _from_standard(records, reference)
    if not any_beam:
        _check_beam(fields, reference)
    return fields
