"""An element's parameters as the import reads them, and what it knows of the line around it."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..._base._errors import ArgumentError, Error
from ..._particles._reference import SPEED_OF_LIGHT, Reference
from .._common._document import Description
from ._definitions import Definition
from ._dictionary import parameters_of
from ._momentum_ramp import Ramp
from ._rotations import angles_of, turned_axes
from ._sdds import Page, read_pages
from ._source import Source

NO_MOMENTUM = (
    "an .lte file names no momentum, so give --p0c (p0c=) in eV, which is 1e6 times the "
    "p_central_mev of your .ele file"
)

EXCITATION = 4
"""The radiation_flag of photons whose mean loss is given back."""

Parts = dict[str, Description]
"""The elements that one of elegant's becomes, by the suffixes of their names."""


@dataclass
class Surroundings:
    """The state of the import at one place of the line.

    Attributes:
        source: Reads the files that elements name.
        reference: The reference particle here.
        has_charge: Whether a CHARGE element lets collective elements act.
        length: That of the line.
        ramp: The course of the reference momentum, if the line has a RAMPP.
        position: The s of the entrance.
        delay: The time that the reference takes to get there, times c.
        pages: The tables that have been read.
        shared: The tables of kick maps, each with its name.
        draws: How often random multipoles have been drawn for each name.
    """

    source: Source
    reference: Reference | None
    has_charge: bool
    length: float = 0.0
    ramp: Ramp | None = None
    position: float = 0.0
    delay: float = 0.0
    pages: dict[tuple[Path, int], list[Page]] = field(default_factory=dict)
    shared: dict[object, tuple[str, Description]] = field(default_factory=dict)
    draws: Counter[str] = field(default_factory=Counter)


class Settings:
    """Notes which parameters are read, so that any other that is set can be refused.

    Attributes:
        kind: The element's type.
        is_reflected: Whether its line is reflected.
        has_edges: Whether the entrance and the exit are its own, and not inside one split bend.
        is_off: Set if it has no field, so that no parameter matters.
        is_approximate: Set if elegant's map is a truncation of ours, or another model of the same.
        remarks: What the user must be told.
        tables: The files that it has read, by parameter.
        stand_in: An element with the same map and no file, which a comparison gives to elegant.
        lateness: For a cavity, the time by which the beam follows the reference, times c.
        fiducial: For a kicker or a deflector, the time at which the beam first meets its field.
        depends_on_place: Set if each of its places needs a description of its own.
        is_random: Set if we have drawn some of its strengths.
    """

    def __init__(
        self,
        definition: Definition,
        surroundings: Surroundings,
        *,
        is_reflected: bool = False,
        has_edges: tuple[bool, bool] = (True, True),
    ) -> None:
        self.definition, self.surroundings = definition, surroundings
        self.kind, self.is_reflected, self.has_edges = definition.kind, is_reflected, has_edges
        self.is_off = self.is_approximate = False
        self.remarks: list[str] = []
        self.tables: dict[str, list[Page]] = {}
        self.stand_in: Settings | None = None
        self.lateness = self.fiducial = 0.0
        self.depends_on_place = self.is_random = False
        self._known = parameters_of(self.kind)
        self._read: set[str] = set()
        self._refused: list[str] = []

    def _get(self, name: str) -> Any:
        self._read.add(name)
        default = self._known[name].default if name in self._known else None
        return self.definition.values.get(name, default)

    def __getitem__(self, name: str) -> float:
        """Return a number. It is 0 if the type has no such parameter."""
        value = self._get(name) or 0.0
        if isinstance(value, str):
            raise self.error(f"{name} is no number")
        return float(value)

    def text(self, name: str) -> str:
        """Return a string, which is empty if it is not set."""
        return str(self._get(name) or "").strip()

    def is_known(self, name: str) -> bool:
        """Return whether the type has a parameter."""
        return name in self._known

    def is_given(self, name: str) -> bool:
        """Return whether the file sets a parameter."""
        return name in self.definition.values

    def with_values(self, **values: float) -> "Settings":
        """Return the same element with some other values."""
        definition = replace(self.definition, values=self.definition.values | values)
        return Settings(definition, self.surroundings, is_reflected=self.is_reflected)

    def ignore(self, *names: str) -> None:
        """Accept any value of parameters that do not act."""
        self._read.update(names)

    def ignore_others(self) -> None:
        """Accept any value of any parameter."""
        self._read.update(self.definition.values)

    def refuse(self, what: str) -> None:
        """Note something that acts, and that we cannot honour."""
        self._refused.append(what)

    def refusals(self) -> list[str]:
        """Return what has been refused, and the parameters that are set but were not read."""
        unread = (
            name
            for name, value in self.definition.values.items()
            if name not in self._read and name in self._known and value != self._known[name].default
        )
        found = [] if self.is_off else [*self._refused, *unread]
        return [f"{self.kind} with {what}" if what else self.kind for what in found]

    def error(self, cause: str) -> Error:
        """Return the error to raise for a fault of this element."""
        return self.definition.place.error(f"{self.definition.name}: {cause}")

    def reference(self) -> Reference:
        """Return the reference particle, which this element cannot do without."""
        if self.surroundings.reference is None:
            name = self.definition.name
            cause = f"{name} needs the reference momentum, but {NO_MOMENTUM}"
            raise ArgumentError(f"{self.definition.place}: {cause}")
        return self.surroundings.reference

    def rigidity(self) -> float:
        """Return the magnitude of the reference's rigidity, in T m."""
        if self.surroundings.ramp is not None:
            self.refuse("a field in tesla, and a RAMPP in the line")
        return self.reference().p0c / (abs(self.reference().q0) * SPEED_OF_LIGHT)

    def period(self) -> float:
        """Return the time that the reference takes for the line, at its speed here."""
        return self.surroundings.length / (self.reference().beta0 * SPEED_OF_LIGHT)

    def pages(self, name: str, most: int, file: str = "") -> list[Page]:
        """Return the first pages of the SDDS file that a parameter names, as `file`."""
        source, known = self.surroundings.source, self.surroundings.pages
        path = source.find(file or self.text(name), self.definition.place)
        if (path, most) not in known:
            known[path, most] = list(itertools.islice(read_pages(path, source.read(path)), most))
        self.tables[name] = known[path, most]
        return self.tables[name]

    def table(self, name: str) -> Page:
        """Return the first page alone."""
        return self.pages(name, 1)[0]

    def share(self, table: Description) -> str:
        """Define the table of a kick map, once for each file and scale, and return its name."""
        key = self.table("INPUT_FILE").path, self["XY_FACTOR"], self.kind
        return self.surroundings.shared.setdefault(key, (f"{self.definition.name}#table", table))[0]


def drift(length: float) -> Description:
    """Return a stretch without fields."""
    return {"__class__": "DriftExact", "length": length} if length else {"__class__": "Marker"}


def on_slopes(element: Description) -> Parts:
    """Return an element that acts on the slopes, where by itself it would act on px and py."""
    change = {"__class__": "SlopeCoordinates"}
    return {":entry": change, "": element, ":exit": change | {"is_exit": True}}


def without_zeros(**attributes: float) -> Description:
    """Return those of the attributes that are not 0."""
    return {name: value for name, value in attributes.items() if value}


def alignment(settings: Settings) -> Description:
    """Return the shifts and rotations of an element."""
    moved = without_zeros(
        shift_x=settings["DX"],
        shift_y=settings["DY"],
        shift_s=settings["DZ"],
        rot_s_rad=settings["TILT"],
    )
    method = settings["MALIGN_METHOD"]
    if not method:  # Only the later methods have a pitch and a yaw.
        settings.ignore(*(("PITCH", "YAW", "EPITCH", "EYAW") if settings.kind != "EMATRIX" else ()))
        return moved
    pitch, yaw = settings["PITCH"] + settings["EPITCH"], settings["YAW"] + settings["EYAW"]
    settings.is_approximate |= bool(moved or pitch or yaw)
    anchor = settings["L"] / 2 if method in (2, 4) else 0
    return moved | without_zeros(rot_shift_anchor=anchor, **angles_of(turned_axes(pitch, yaw)))


def radiation(settings: Settings) -> Description:
    """Return a magnet's model of radiation."""
    settings.ignore("ISR1PART", "SR_IN_ORDINARY_MATRIX", "PHOTON_OUTPUT_FILE")
    settings.ignore("PHOTON_LOW_ENERGY_CUTOFF", "ADD_OPENING_ANGLE")
    has_photons = settings["USE_RAD_DIST"]
    if has_photons and settings["ADD_OPENING_ANGLE"]:
        settings.remarks.append("photons have no opening angle here, whatever ADD_OPENING_ANGLE is")
    if not (settings["SYNCH_RAD"] or has_photons):
        return {"radiation_flag": EXCITATION} if settings["ISR"] else {}
    return {"radiation_flag": 2 if settings["ISR"] or has_photons else 1}


def factorial(order: float) -> float:
    """Return the factorial of a whole number."""
    return float(math.factorial(int(order)))
