"""What the command's flags ask of a line's model, and the words that its summaries use."""

import dataclasses
import enum
from typing import TYPE_CHECKING, Literal

from .._base._errors import ArgumentError

if TYPE_CHECKING:
    from ._elements import Elements

_TINY_MASS = 1.0  # In eV. A lighter reference stands for an electron at the speed of light.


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


def state_of_rf(line: "Elements") -> Cavities:
    """Return whether the line has RF, or why it has none."""
    return Cavities[line.get_model("rf").upper()]


def apply_model(line: "Elements", model: Model) -> bool:
    """Give the line a completed model, or raise an error. Return whether that changed it."""
    if model == AS_IN_FILE:
        return False
    if line.freeze_energy and (model.rf or model.radiates or model.taper):
        flag = "--rf" if model.rf else "--radiation" if model.radiates else "--taper"
        raise ArgumentError(f"{flag} cannot act, since the lattice freezes the energy")
    before = describe_model(line)
    if model.speed_of_light is not None:
        line.speed_of_light = model.speed_of_light
    if model.taper and not line.has_reference:
        raise ArgumentError("--taper needs a reference particle: give --p0c and --mass0")
    for part, value in (("rf", model.rf), ("radiation", model.radiation), ("taper", model.taper)):
        try:
            if value is not None:
                line.set_model(part, value if isinstance(value, str) else ("off", "on")[value])
        except ArgumentError as error:
            raise ArgumentError(f"--{part}: {error}") from None
    return bool(model.taper) or describe_model(line) != before


def describe_model(line: "Elements", *, in_4d: bool = False, undamped: bool = False) -> str:
    """Describe a line's model in a few words, such as "RF on, mean radiation, not tapered".

    Args:
        line: The line, which is only read from.
        in_4d: It is used in 4-D, where neither RF nor radiation acts.
        undamped: It is used without its radiation.
    """
    in_4d = in_4d or (line.freeze_zeta and line.freeze_energy)
    radiation = "off" if in_4d or undamped else line.get_model("radiation")
    words = ["4-D"] if in_4d else []
    words.append("RF on" if not in_4d and state_of_rf(line) is Cavities.ON else "no RF")
    if radiation == "off":
        words.append("no radiation")
    else:
        words.append(f"{radiation} radiation")
        words.append("tapered" if line.get_model("taper") == "on" else "not tapered")
    if not in_4d and (line.freeze_zeta or line.freeze_energy):
        words.append("zeta frozen" if line.freeze_zeta else "energy frozen")
    if line.speed_of_light or (line.has_reference and line.reference.mass0 < _TINY_MASS):
        words.append("at the speed of light")
    return ", ".join(words)
