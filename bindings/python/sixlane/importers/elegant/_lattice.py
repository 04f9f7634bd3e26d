"""Turns the elements of a beamline into a line of ours."""

import contextlib
import functools
import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._base._errors import Error
from ..._lattice._elements import Elements
from ..._particles._reference import Reference
from .._common._document import Description, Refusals, build_line, describe_reference
from . import _cavities, _kickers, _lumped_radiation, _ramps
from ._beamlines import Occurrence
from ._bends import SECTOR_BENDS, angle_of, length_of_arc
from ._definitions import Definition
from ._elements import describe
from ._families import StrengthKnobs
from ._insertion_devices import radiation_of_kick_map
from ._maps import change_on_first_pass
from ._settings import Parts, Settings, Surroundings, drift
from ._source import Place, Source
from ._waveforms import read_ramp

# elegant tests the beam pipe inside these.
_WALLED = ("CSBEND", "CSRCSBEND", "KQUAD", "KQUSE", "KSEXT", "KOCT", "DQCOR")
_CANONICAL = (*_WALLED, "MULT", "FMULT")
_CAVITIES = ("RFCA", "RFCW", "RAMPRF", "MODRF")
_TIMED: dict[str, Callable[[Settings, _cavities.Timing], Parts]] = {
    "RFCA": _cavities.cavity,
    "RFCW": _cavities.cavity,
    "ENERGY": _cavities.reference_change,
    "RAMPRF": _ramps.ramped_cavity,
    "MODRF": _ramps.modulated_cavity,
    "RAMPP": _ramps.momentum_ramp,
    "BUMPER": _kickers.pulsed_magnet,
    "MBUMPER": _kickers.pulsed_magnet,
    "RFDF": _kickers.deflector,
}
_LONGEST = 1e100  # In metres. No sum of lengths below it can overflow.
_MOVING_THE_BEAM = ("MALIGN", "ROTATE", "EMATRIX", "MATR", "MAGNIFY", "CENTER")


class Stop(NamedTuple):
    """One of elegant's elements in the line.

    Attributes:
        settings: Its parameters.
        names: Our elements for it, in their order.
        position: The s of its entrance.
        delay: The time that the reference takes to reach it, times c.
        reference: The reference particle behind it.
    """

    settings: Settings
    names: list[str]
    position: float
    delay: float
    reference: Reference | None


@dataclass(frozen=True)
class Imported:
    """A line, with what each of its stretches came from, and the reference's time for it all."""

    elements: Elements
    stops: list[Stop]
    delay: float


def _joined_bends(occurrences: list[Occurrence]) -> set[int]:
    """Find the bends that follow another of the same name, with only marks between them.

    elegant takes such a row for one magnet, and gives it no inner edges. Each index is that of a
    bend with no entrance, and each negative one that of a bend with no exit, less the count.
    """
    joined, last = set(), None
    for index, (definition, _) in enumerate(occurrences):
        if definition.kind in ("MARK", "WATCH"):
            continue
        if (
            definition.kind in SECTOR_BENDS
            and last is not None
            and occurrences[last][0] is definition
        ):
            joined |= {index, last - len(occurrences)}
        last = index
    return joined


def _acts_on_first_pass(settings: Settings) -> bool:
    return settings.kind in ("MALIGN", "ROTATE") and settings["ON_PASS"] == 0


@contextlib.contextmanager
def _in_range(settings: Settings) -> Iterator[None]:
    """Blame an element for any arithmetic that fails."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            yield
    except (ArithmeticError, ValueError) as error:
        if isinstance(error, Error):
            raise
        raise settings.error("its parameters are out of range") from None


def _length(settings: Settings) -> float:
    with _in_range(settings):
        length = length_of_arc(settings)
    if not abs(length) < _LONGEST:
        raise settings.error(f"its length is {length:g} m, which is out of range")
    return length


class _Builder:
    """Describes the elements in turn, and gives each distinct one a name."""

    def __init__(self, occurrences: list[Occurrence], source: Source, reference: Reference | None):
        self._occurrences, self._reference = occurrences, reference
        self._counts = Counter(definition for definition, _ in occurrences)
        self._taken = {definition.name for definition in self._counts}
        self._variants: dict[tuple[str, str], str] = {}
        self._places: dict[str, Place] = {}
        self._numbers: Counter[str] = Counter()
        self._surroundings = Surroundings(source, reference, has_charge=False)
        plain = [Settings(definition, self._surroundings) for definition in self._counts]
        self._surroundings.has_charge = any(
            each.kind == "CHARGE" and (each["TOTAL"] or each["PER_PARTICLE"]) for each in plain
        )
        self._lengths = {each.definition: _length(each) for each in plain}
        changers = [each for each in plain if each.kind in ("RFCA", "RFCW", "ENERGY")]
        turn = sum(angle_of(each) * self._counts[each.definition] for each in plain)
        self._is_ring = math.isclose(abs(turn), math.tau, rel_tol=1e-3)
        is_off_momentum = any(each["CHANGE_P0"] for each in changers) and any(
            change_on_first_pass(each)[1] for each in plain
        )
        # A ring keeps its reference, so that its turns stay alike.
        self._is_recentred = is_off_momentum and self._is_ring
        is_periodic = not any(
            _cavities.changes_reference(each, is_off_momentum=is_off_momentum and not self._is_ring)
            for each in changers
        )
        length = math.fsum(self._lengths[each] * count for each, count in self._counts.items())
        self._timing = _cavities.Timing(length, is_periodic, is_periodic and self._is_ring)
        self._surroundings.length = length
        ramps = [i for i, (definition, _) in enumerate(occurrences) if definition.kind == "RAMPP"]
        if len(ramps) == 1 and is_periodic:
            position = math.fsum(self._lengths[each] for each, _ in occurrences[: ramps[0]])
            ramp = Settings(occurrences[ramps[0]][0], self._surroundings)
            with _in_range(ramp):
                self._surroundings.ramp = read_ramp(ramp, position, length)
        self.elements: dict[str, Description] = {}
        self.refusals = Refusals()
        self.remarks: dict[str, dict[str, None]] = {}

    def _name(self, definition: Definition, suffix: str, element: Description) -> str:
        """Return the element's own name, or that with a number for one that differs by place."""
        wanted = definition.name + suffix
        if (name := self._variants.get((wanted, repr(element)))) is None:
            name = wanted
            while name in self.elements or (name != definition.name and name in self._taken):
                self._numbers[wanted] += 1
                name = f"{wanted}:{self._numbers[wanted] + 1}"
            self._variants[wanted, repr(element)] = name
            self.elements[name], self._places[name] = element, definition.place
        return name

    def add(self, settings: Settings, describer: Callable[[Settings], Parts]) -> list[str]:
        """Describe an element, and return the names of its parts."""
        definition = settings.definition
        with _in_range(settings):
            parts = describer(settings)
        for what in settings.refusals():
            self.refusals.add(what, f"{definition.name} ({definition.place})")
        for remark in settings.remarks:
            self.remarks.setdefault(remark, {})[definition.name] = None
        names: dict[str, str] = {}
        for suffix, part in parts.items():
            target = {}
            if part["__class__"] == "Drive":
                target["targets"] = ",".join(names[each] for each in part.get("targets", [""]))
            names[suffix] = self._name(definition, suffix, part | target)
        return list(names.values())

    def _describe(self, settings: Settings) -> Parts:
        if self._is_recentred and settings["CHANGE_P0"] and self._timing.is_periodic:
            settings.refuse(
                "CHANGE_P0, in a ring with a step of the momentum such as a MALIGN's DP"
            )
        if self._is_ring and settings.kind in ("CCBEND", "LGBEND"):
            settings.remarks.append(
                "our emittance and partition numbers count the faces of straight poles, which "
                "elegant's twiss_output leaves out"
            )
        if settings.kind in _TIMED:
            return _TIMED[settings.kind](settings, self._timing)
        if settings.kind == "SREFFECTS":  # It needs the optics, and so is described last.
            settings.is_off = _lumped_radiation.is_idle(settings)
            settings.ignore_others()
            return {"" if settings.is_off else ":place": drift(0)}
        return describe(settings)

    def stops(self) -> list[Stop]:
        """Describe all elements."""
        here, joined, stops = self._surroundings, _joined_bends(self._occurrences), []
        known: dict[object, tuple[Settings, list[str]]] = {}
        for index, (definition, is_reflected) in enumerate(self._occurrences):
            edges = index not in joined, index - len(self._occurrences) not in joined
            before, delay = here.reference, here.delay
            key = definition, is_reflected, edges, before
            is_timed = definition.kind in (*_CAVITIES, "ENERGY")
            if key not in known or is_timed or known[key][0].depends_on_place:
                settings = Settings(definition, here, is_reflected=is_reflected, has_edges=edges)
                known[key] = settings, self.add(settings, self._describe)
            stops.append(Stop(*known[key], here.position, delay, here.reference))
            length = self._lengths[definition]
            here.position += length
            if before is not None:
                here.delay += length / before.beta0
                if definition.kind in _MOVING_THE_BEAM and not self._timing.is_ring:
                    _cavities.follow_map(known[key][0], self._timing)
                is_followed = definition.kind in _CAVITIES and not known[key][0].is_off
                self._timing.lateness = self._timing.lateness_after(
                    length * (not is_followed), before
                )
        return stops

    def _walls(self, stop: Stop) -> list[str] | None:
        """Return the apertures that hold from an element on, or None if it leaves them alone."""
        settings = stop.settings
        if settings.kind == "APCONTOUR" and not (settings["STICKY"] or settings["CANCEL"]):
            return None
        walls = [
            name for name in stop.names if self.elements[name]["__class__"].startswith("Limit")
        ]
        return walls[: len(walls) // 2] if settings["L"] else walls

    def with_beam_pipe(self, stops: list[Stop], kind: str) -> list[Stop]:
        """Put the last pipe of a type behind each element that moves particles. A ring's wraps."""
        found = {i: self._walls(stop) for i, stop in enumerate(stops) if stop.settings.kind == kind}
        pipes = {index: walls for index, walls in found.items() if walls is not None}
        pipe, lined = pipes[max(pipes)] if pipes and self._is_ring else [], []
        for index, stop in enumerate(stops):
            settings, names = stop.settings, stop.names
            moves = settings.kind in _MOVING_THE_BEAM and not settings.is_off
            if index in pipes:
                pipe = pipes[index]
                if settings["HOLD_OFF"] and pipe:
                    names = self.add(settings, lambda each: {":body": drift(each["L"])})
            elif moves or self._lengths[settings.definition]:
                names = names + pipe
            lined.append(stop._replace(names=names))
        return lined

    def check_recirculation(self, stops: list[Stop]) -> None:
        """Refuse a line whose turns leave out its first part."""
        last = max((i for i, s in enumerate(stops) if s.settings.kind == "RECIRC"), default=0)
        before = (stop.settings for stop in stops[:last] if stop.settings.kind != "MAXAMP")
        repeated = (each for each in before if not _acts_on_first_pass(each))
        if any(not each.is_off or self._lengths[each.definition] for each in repeated):
            definition = stops[last].settings.definition
            what = "RECIRC behind other elements (pick the line that follows it)"
            self.refusals.add(what, f"{definition.name} ({definition.place})")

    def build(self, origin: str, stops: list[Stop], knobs: Description | None = None) -> Elements:
        """Return the line, unless anything was refused."""
        self.refusals.raise_if_any(origin)
        names = [name for stop in stops for name in stop.names]
        elements = {name: self.elements[name] for name in dict.fromkeys(names)}
        elements.update(self._surroundings.shared.values())
        try:
            line = build_line(
                origin, describe_reference(self._reference) | (knobs or {}), elements, names
            )
        except Error as error:
            cause = str(error).removeprefix(f"{origin}: ")
            named = re.search(r"element '(.*?)' \(", cause)
            place = self._places.get(named[1], origin) if named else origin
            raise type(error)(f"{place}: {cause}") from None
        line.radiation = any(
            each.keys() & {"radiation_flag", "EnergyLoss", "Lmatp"} for each in elements.values()
        )
        line.converged_optics = any(stop.settings.kind in _CANONICAL for stop in stops)
        return line

    def _radiating(self, stop: Stop) -> Stop:
        """Give a kick map the radiation that counts for SREFFECTS, whatever its SYNCH_RAD."""
        if stop.settings.kind != "UKICKMAP" or stop.settings.is_off:
            return stop
        lumps = radiation_of_kick_map(
            stop.settings, is_random=True, heavier=_lumped_radiation.HEAVIER
        )
        names = [self._name(stop.settings.definition, *lump) for lump in lumps.items()]
        return stop._replace(names=stop.names[:1] + names)

    def with_lumps(self, origin: str, stops: list[Stop]) -> list[Stop]:
        """Describe each SREFFECTS that acts."""
        filled, place, optics = [], 0, None
        for stop in stops:
            names = stop.names
            if stop.settings.kind == "SREFFECTS" and not stop.settings.is_off:
                optics = optics or _lumped_radiation.Ring(
                    self.build(origin, stops),
                    lambda: self.build(origin, [*map(self._radiating, stops)]),
                )
                names = self.add(stop.settings, functools.partial(optics.describe, place=place))
            filled.append(stop._replace(names=names))
            place += len(stop.names)
        return filled

    @property
    def delay(self) -> float:
        """The reference's time so far, times c."""
        return self._surroundings.delay


def _extend_beam_pipe(
    line: Elements, stops: list[Stop], elements: Mapping[str, Description]
) -> None:
    """Let the pipe hold along each magnet that has one behind it at all its places."""
    in_pipe: dict[str, bool] = {}
    for stop in stops:
        if stop.settings.kind in _WALLED and stop.settings["L"]:
            has_pipe = elements[stop.names[-1]]["__class__"].startswith("Limit")
            for name in stop.names:
                if "num_multipole_kicks" in elements[name]:
                    in_pipe[name] = has_pipe and in_pipe.get(name, True)
    for name in filter(in_pipe.get, in_pipe):
        line[name].aperture_along = True


def import_lattice(
    origin: str, occurrences: list[Occurrence], source: Source, reference: Reference | None
) -> Imported:
    """Return the line. Errors name the `origin`."""
    builder = _Builder(occurrences, source, reference)
    stops = builder.with_beam_pipe(builder.with_beam_pipe(builder.stops(), "APCONTOUR"), "MAXAMP")
    builder.check_recirculation(stops)
    stops = builder.with_lumps(origin, stops)
    builder.refusals.raise_if_any(origin)
    knobs = StrengthKnobs({stop.settings: stop.names for stop in stops}.items(), builder.elements)
    line = builder.build(origin, stops, knobs.described())
    knobs.connect(line)
    _extend_beam_pipe(line, stops, builder.elements)
    for remark, names in builder.remarks.items():
        others = f" and {len(names) - 1} more" if len(names) > 1 else ""
        warnings.warn(f"{origin}: {remark}: {next(iter(names))}{others}", stacklevel=4)
    return Imported(line, stops, builder.delay)
