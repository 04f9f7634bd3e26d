"""Reads the configuration of an LGBEND, which has a page for each segment."""

import math
from dataclasses import dataclass

from ..._base._errors import FormatError
from ._sdds import Page
from ._settings import Settings
from ._source import shortened

INTEGRALS = ("K0", "I0", "K2", "I1", "K4", "K5", "K6", "K7")
_ODD_INTEGRALS = ("K0", "I1", "K5")  # These change their sign with the direction of travel.
_NEEDED = ("LONGIT_L", "ANGLE", "EXIT_X", "EXIT_ANGLE")
_KNOWN = (
    *(*_NEEDED, "ENTRY_X", "ENTRY_ANGLE", "K1", "K2", "PREDRIFT", "POSTDRIFT"),
    *(f"FRINGE{side}{name}" for side in "12" for name in INTEGRALS),
    *(f"{axis}{point}" for axis in "XZ" for point in ("Entry", "Vertex", "Exit")),
)
_MOST_SEGMENTS = 100


def reversed_integrals(integrals: list[float]) -> list[float]:
    """Return those of a fringe that is crossed the other way."""
    pairs = zip(INTEGRALS, integrals, strict=True)
    return [-value if name in _ODD_INTEGRALS else value for name, value in pairs]


@dataclass(frozen=True)
class Segment:
    """A stretch of uniform field. Each pair is for its entrance and its exit.

    Attributes:
        depth: The length between its faces.
        headings: The angles of the orbit to the axis of the magnet.
        offsets: The distances of the orbit from that axis.
        fringes: The integrals; None for a face whose fringe belongs to the neighbour.
    """

    depth: float
    angle: float
    k1: float
    k2: float
    headings: tuple[float, float]
    offsets: tuple[float, float]
    fringes: tuple[list[float] | None, list[float] | None]

    @property
    def curvature(self) -> float:
        """That of the circle with its angle."""
        return (math.sin(self.headings[0]) + math.sin(self.angle - self.headings[0])) / self.depth

    @property
    def arc(self) -> float:
        """The length of that circle."""
        return (
            self.angle / self.curvature if self.angle else self.depth / math.cos(self.headings[0])
        )


@dataclass(frozen=True)
class Configuration:
    """The segments, and the drifts before and behind them."""

    segments: list[Segment]
    drifts: tuple[float, float]

    def reflected(self) -> "Configuration":
        """Return the magnet as a particle from the other side meets it."""
        heading, segments = -self.segments[-1].headings[1], []
        for each in reversed(self.segments):
            last, first = (fringe and reversed_integrals(fringe) for fringe in each.fringes)
            ends = (heading, heading - each.angle), each.offsets[::-1], (first, last)
            segments.append(Segment(each.depth, each.angle, each.k1, each.k2, *ends))
            heading -= each.angle
        return Configuration(segments, self.drifts[::-1])


def _values(page: Page, number: int) -> dict[str, float]:
    if "ParameterName" not in page.texts:
        raise FormatError(f"{page.path}: it has no column of strings named ParameterName")
    values = dict(
        zip(page.texts["ParameterName"], page.column("ParameterValue").tolist(), strict=True)
    )
    where = f"{page.path}, page {number}"
    for name, value in values.items():
        if name not in _KNOWN or (number > 1 and name.startswith("FRINGE1")):
            raise FormatError(f"{where}: {shortened(name)} is no parameter of this segment")
        if not math.isfinite(value):
            raise FormatError(f"{where}: {name} is no finite number")
    for name in (*_NEEDED, *(("ENTRY_X", "ENTRY_ANGLE") if number == 1 else ())):
        if name not in values:
            raise FormatError(f"{where}: {name} is missing")
    if values["LONGIT_L"] <= 0:
        raise FormatError(f"{where}: LONGIT_L must be positive")
    return values


def read_configuration(settings: Settings) -> Configuration:
    """Return that of an LGBEND, in the direction of its line."""
    if not settings.text("CONFIGURATION"):
        raise settings.error("it needs a CONFIGURATION")
    pages = settings.pages("CONFIGURATION", _MOST_SEGMENTS + 1)
    if len(pages) > _MOST_SEGMENTS:
        raise FormatError(f"{pages[0].path}: it has more than {_MOST_SEGMENTS} segments")
    segments: list[Segment] = []
    drifts = {"PREDRIFT": 0.0, "POSTDRIFT": 0.0}
    for number, page in enumerate(pages, 1):
        values = _values(page, number)
        drifts = {name: values.get(name, length) for name, length in drifts.items()}
        first, last = ([values.get(f"FRINGE{i}{name}", 0.0) for name in INTEGRALS] for i in "12")
        heading = segments[-1].headings[1] if segments else values["ENTRY_ANGLE"]
        offset = segments[-1].offsets[1] if segments else values["ENTRY_X"]
        segment = Segment(
            values["LONGIT_L"],
            values["ANGLE"],
            values.get("K1", 0.0),
            values.get("K2", 0.0),
            (heading, values["EXIT_ANGLE"]),
            (offset, values["EXIT_X"]),
            (None if segments else first, last),
        )
        if not max(map(abs, (heading, segment.angle - heading, values["EXIT_ANGLE"]))) < 1 or (
            segment.angle and not segment.curvature
        ):
            raise FormatError(f"{page.path}, page {number}: its angles are out of range")
        segments.append(segment)
    whole = Configuration(segments, (drifts["PREDRIFT"], drifts["POSTDRIFT"]))
    return whole.reflected() if settings.is_reflected else whole
