"""A line's model: whether it has RF, radiates, is tapered, and moves at the speed of light."""

import contextlib
import dataclasses
import enum
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._element import Element
    from ._elements import Elements

_MEAN, _PHOTONS, _OF_PARENT = 1, 2, 10  # Values of radiation_flag.
_HEAVIEST_RADIATOR = 1e6  # In eV.
_TINY_MASS = 1.0  # In eV. A lighter reference stands for an electron at the speed of light.

_VOLTAGES = {
    "Cavity": "voltage",
    "RFMultipole": "voltage",
    "ATCavity": "Voltage",
    "LineSegmentMap": "voltage_rf",
}
_FREQUENCIES = ("frequency", "harmonic", "Frequency", "frequency_rf")
_TAPERS = ("delta_taper", "phase_taper", "lag_taper")
_DAMPING = ("uncorrelated_rad_damping", "correlated_rad_damping")
_NOISE = ("uncorrelated_gauss_noise", "correlated_gauss_noise")
_AT_LOSSES = ("EnergyLossPass", "SimpleRadiationPass")
_AT_DIFFUSION = "QuantDiffPass"


class Cavities(enum.Enum):
    """The state of a lattice's RF. Only pyAT's lattices have cavities that are merely off."""

    ABSENT = "the lattice has no cavity"
    NO_VOLTAGE = "the lattice's cavities have no voltage"
    NO_FREQUENCY = "the lattice's cavities have no frequency"
    OFF = "the lattice's cavities are off"
    ON = "the lattice's cavities are on"


@dataclasses.dataclass(frozen=True)
class Model:
    """What is asked of a line. None keeps what the line has.

    Attributes:
        rf: Whether the cavities accelerate.
        radiation: "on" is the line's own radiation, or the mean loss if it has none.
        taper: Whether the magnets follow the energy of a radiating ring.
        speed_of_light: The line's option of that name.
    """

    rf: bool | None = None
    radiation: Literal["on", "mean", "quantum", "off"] | None = None
    taper: bool | None = None
    speed_of_light: bool | None = None

    @property
    def radiates(self) -> bool:
        """Whether radiation is asked for."""
        return self.radiation not in (None, "off")

    @property
    def keeps_rf_and_radiation(self) -> bool:
        """Whether nothing is asked of the RF, the radiation or the taper."""
        return self.rf is None and self.radiation is None and self.taper is None

    def completed(self, default: "Model", cavities: Cavities) -> "Model":
        """Add what this model implies.

        A lattice whose cavities are off has no model of its own to keep, so it gets `default`
        unless anything else is asked for.
        """
        if self.taper and (self.rf is False or self.radiation == "off"):
            lacking = "--rf" if self.rf is False else "--radiation"
            raise ArgumentError(f"--taper needs RF and radiation, but {lacking} is off")
        if cavities is Cavities.OFF and self.keeps_rf_and_radiation:
            return dataclasses.replace(default, speed_of_light=self.speed_of_light)
        radiation = self.radiation or ("on" if self.taper else None)
        rf, radiates = self.rf, radiation not in (None, "off")
        if rf is None and cavities is Cavities.OFF:
            rf = radiates or default.rf
        elif rf is None and radiates and cavities not in (Cavities.ABSENT, Cavities.ON):
            raise ArgumentError(
                f"a ring that radiates needs its RF, but {cavities.value}; --rf off does without it"
            )
        return Model(rf, radiation, self.taper, self.speed_of_light)


AS_IN_FILE = Model()


def _members(line: "Elements", *attributes: str) -> Iterator["Element"]:
    """Yield once each element with one of the attributes that has a place, or a child with one."""
    from ._element import element_class  # noqa: PLC0415 (it imports NumPy)

    places = line.describe()
    pending = dict(zip(places.name.tolist(), places.type.tolist(), strict=True))
    seen = set(pending)
    while pending:
        name, kind = pending.popitem()
        known = element_class(kind)._attributes
        if "parent_name" in known and (parent := line[name].parent_name) not in seen:
            seen.add(parent)
            if parent:
                pending[parent] = line[parent]._type
        if any(attribute in known for attribute in attributes):
            yield line[name]


def _is_set(element: "Element", *attributes: str) -> bool:
    """Return whether the element has one of the attributes, with a value that is not 0."""
    values = (getattr(element, name) for name in attributes if name in element._attributes)
    return any(value.any() if hasattr(value, "any") else value for value in values)


def _clear(element: "Element", *attributes: str) -> bool:
    """Set those of the attributes to 0 that the element has. Return whether any was not."""
    names = [name for name in attributes if _is_set(element, name)]
    for name in names:
        setattr(element, name, 0 * getattr(element, name) + 0)
    return bool(names)


# ---- RF ------------------------------------------------------------------------------------------


def _targets(drive: "Element") -> list[str]:
    return [name.strip() for name in drive.targets.split(",")]


def _voltage_drives(line: "Elements", cavities: list["Element"]) -> Iterator["Element"]:
    """Yield the drives that give the cavities a voltage, even where their own is 0."""
    names = {cavity.name for cavity in cavities}
    for drive in _members(line, "targets"):
        acts = drive.mode != "relative" and (drive.weights.size == 0 or drive.weights.any())
        attribute = drive.attribute.partition("[")[0]
        if acts and attribute in _VOLTAGES.values() and names.intersection(_targets(drive)):
            yield drive


def _cavities(line: "Elements") -> list["Element"]:
    found = (each for each in _members(line, *_VOLTAGES.values()) if each._type in _VOLTAGES)
    # The other two types are often there for their transverse maps alone.
    return [each for each in found if each._type.endswith("Cavity") or _is_powered(each)]


def _has_fixed_tune(element: "Element") -> bool:
    return _is_set(element, "qs") and element.longitudinal_mode in ("adaptive", "linear_fixed_qs")


def _is_powered(cavity: "Element") -> bool:
    if cavity._type == "LineSegmentMap" and cavity.longitudinal_mode == "frozen":
        return False
    return _has_fixed_tune(cavity) or _is_set(cavity, *_VOLTAGES.values())


def state_of_rf(line: "Elements") -> Cavities:
    """Return whether the line has RF, or why it has none."""
    cavities = _cavities(line)
    driven = {name for drive in _voltage_drives(line, cavities) for name in _targets(drive)}
    powered = [each for each in cavities if _is_powered(each) or each.name in driven]
    if any(_has_fixed_tune(each) or _is_set(each, *_FREQUENCIES) for each in powered):
        return Cavities.ON
    return (
        Cavities.NO_FREQUENCY if powered else Cavities.NO_VOLTAGE if cavities else Cavities.ABSENT
    )


def _switch_rf_off(line: "Elements") -> bool:
    cavities, changed = _cavities(line), False
    for drive in _voltage_drives(line, cavities):
        drive.weights, changed = [0.0] * len(_targets(drive)), True
    for cavity in cavities:
        if _has_fixed_tune(cavity):
            cavity.longitudinal_mode, changed = "frozen", True
        if cavity._type == "LineSegmentMap" and cavity.longitudinal_mode == "linear_fixed_rf":
            cavity.longitudinal_mode = "nonlinear"  # It goes on slipping, with no voltage.
        changed |= _clear(cavity, *_VOLTAGES.values())
    return changed


# ---- Radiation -----------------------------------------------------------------------------------


def _is_magnet(element: "Element") -> bool:
    """Return whether an element that has a radiation_flag can radiate by it."""
    if element._type != "ATElement":
        return True
    method = element.PassMethod
    return "Symplectic4" in method or (method.startswith("Exact") and "Drift" not in method)


def _radiation_of(element: "Element", *, switched_on: bool) -> int:
    """Return the radiation_flag that stands for what the element does."""
    if element._type == "LineSegmentMap":
        return _PHOTONS if _is_set(element, *_NOISE) else _MEAN * _is_set(element, *_DAMPING)
    if not switched_on:
        return 0
    if not _is_magnet(element):
        return _PHOTONS if element.PassMethod == _AT_DIFFUSION else element.PassMethod in _AT_LOSSES
    flag: int = element.radiation_flag
    return 0 if flag == _OF_PARENT else min(flag, _PHOTONS)


def _radiation(line: "Elements") -> int:
    """Return 0, _MEAN, or _PHOTONS if anything excites the beam."""
    on = line.radiation
    elements = _members(line, *_DAMPING, *(["radiation_flag"] if on else []))
    return max((_radiation_of(each, switched_on=on) for each in elements), default=0)


def _switch_radiation_off(line: "Elements") -> bool:
    changed = [_clear(each, *_DAMPING, *_NOISE) for each in _members(line, *_DAMPING)]
    changed.append(line.radiation)
    line.configure_radiation(None)
    return any(changed)


def _set_radiation(line: "Elements", model: Literal["mean", "quantum"]) -> None:
    elements = list(_members(line, "radiation_flag", *_DAMPING))
    from_at = [each for each in elements if each._type == "ATElement"]
    lumps = [each for each in from_at if each.PassMethod == _AT_DIFFUSION]
    # A lump of diffusion stands for the photons of the magnets, which must not count twice.
    flag = _PHOTONS if model == "quantum" and not lumps else _MEAN
    if from_at and _radiation(line):
        # pyAT chooses which of its magnets radiate.
        for each in filter(_is_magnet, from_at):
            each.radiation_flag = each.radiation_flag and flag
    else:
        line.configure_radiation("quantum" if flag == _PHOTONS else "mean")
    if model == "mean":
        for each in elements:
            _clear(each, *_NOISE)
        for lump in lumps:
            lump.PassMethod = "IdentityPass"
    if not _radiation(line):
        raise ArgumentError("--radiation: the lattice has no magnet that can radiate")
    if model == "quantum" and _radiation(line) != _PHOTONS:
        raise ArgumentError("--radiation quantum: the lattice has only lumps of mean loss")


def _separate_magnets(line: "Elements") -> bool:
    """Give each place of a repeated magnet a copy. Return whether there was one to give."""
    from ._element import is_defined  # noqa: PLC0415 (it imports NumPy)

    driven = {name for drive in _members(line, "targets") for name in _targets(drive)}
    counts: Counter[str] = Counter()
    for place, element in enumerate(list(line)):
        magnet = element
        while magnet._type == "Replica":
            magnet = line[magnet.parent_name]
        name = str(magnet.name)
        if "delta_taper" in magnet._attributes and name not in driven:
            counts[name] += 1
            if counts[name] > 1:
                while is_defined(line._handle, f"{name}:{counts[name]}"):
                    counts[name] += 1
                line.insert(place, magnet, f"{name}:{counts[name]}")
                line.remove(place + 1)
    return any(count > 1 for count in counts.values())


def _taper(line: "Elements") -> None:
    try:
        line.taper()
    except ArgumentError:
        if not _separate_magnets(line):
            raise
        line.taper()


def _is_tapered(line: "Elements") -> bool:
    return line.radiation and any(_is_set(each, "delta_taper") for each in _members(line, *_TAPERS))


# ---- The whole model -----------------------------------------------------------------------------


def set_model(line: "Elements", model: Model) -> bool:
    """Give the line a completed model, or raise an error. Return whether that changed it."""
    changed = model.speed_of_light not in (None, line.speed_of_light)
    if changed:
        line.speed_of_light = bool(model.speed_of_light)
    if (model.rf or model.taper) and (cavities := state_of_rf(line)) is not Cavities.ON:
        raise ArgumentError(f"{'--taper needs RF' if model.taper else '--rf'}: {cavities.value}")
    if model.rf is False:
        changed |= _switch_rf_off(line)
    if model.radiation == "off":
        changed |= _switch_radiation_off(line)
    elif model.radiates:
        before = _radiation(line)
        if not (before and model.radiation == "on"):
            _set_radiation(line, "quantum" if model.radiation == "quantum" else "mean")
        changed |= _radiation(line) != before
    if model.taper:
        if not line.has_reference:
            raise ArgumentError("--taper needs a reference particle: give --p0c and --mass0")
        _taper(line)
        return True
    if model.taper is False:
        cleared = [_clear(each, *_TAPERS) for each in _members(line, *_TAPERS)]
        changed |= line.radiation and any(cleared)
    return changed


def let_electrons_radiate(line: "Elements") -> None:
    """Give an electron ring with RF its mean loss, which takes much of the bucket's height."""
    if (
        line.reference.mass0 < _HEAVIEST_RADIATOR
        and state_of_rf(line) is Cavities.ON
        and not _radiation(line)
    ):
        with contextlib.suppress(ArgumentError):  # It has no magnet that can radiate.
            _set_radiation(line, "mean")
        # pyAT's rings are tracked as they stand; the largest of the others cannot be.
        if _radiation(line) and not line.speed_of_light:
            _taper(line)


def describe_model(line: "Elements", *, in_4d: bool = False, undamped: bool = False) -> str:
    """Describe a line's model in a few words, such as "RF on, mean radiation, not tapered".

    Args:
        line: The line, which is only read from.
        in_4d: It is used in 4-D, where neither RF nor radiation acts.
        undamped: It is used without its radiation.
    """
    radiation = 0 if in_4d or undamped else _radiation(line)
    words = ["4-D"] if in_4d else []
    words.append("RF on" if not in_4d and state_of_rf(line) is Cavities.ON else "no RF")
    words.append(f"{('no', 'mean', 'quantum')[radiation]} radiation")
    if radiation:
        words.append("tapered" if _is_tapered(line) else "not tapered")
    if line.speed_of_light or (line.has_reference and line.reference.mass0 < _TINY_MASS):
        words.append("at the speed of light")
    return ", ".join(words)
