"""Tracks in elegant, for comparison.

elegant never sees the user's files, whose expressions and SCRIPT elements could run commands. It
is given a lattice that we write, with our own names and with numbers for all expressions.
"""

import math
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..._base._errors import Error, MissingPackageError, UnsupportedError
from ..._lattice._element import Element
from ..._particles._reference import SPEED_OF_LIGHT, Reference
from .._common._peer import Coordinates, Peer, Trace, Tracked
from ._bends import length_of_arc
from ._cavities import first_kick, takes_time_from_beam
from ._dictionary import parameters_of
from ._lattice import Imported, Stop
from ._sdds import Page, read_page, write_page
from ._settings import Settings
from ._straight_bends import exit_face
from ._waveforms import COLUMNS

_ELECTRON_MASS = (
    9.1093897e-31 * SPEED_OF_LIGHT**2 / 1.60217733e-19
)  # In eV, by elegant's constants.
_MOST_SAMPLES = 64  # Each has a file of its own.
_KEYWORDS = ("OPEN_SIDE", "INSERT_FROM", "MODE", "BODY_FOCUS_MODEL", "FRINGE_TYPE")
_PLAIN_WORD = re.compile(r"[-+]?[A-Za-z][-A-Za-z1]*")
_LEFT_OUT = ("ISR", "USE_RAD_DIST", "QEXCITATION", "CHANGE_T", "CHANGE_P0", "CSR")
_PLAIN_TYPES = {"CSRCSBEND": "CSBEND", "RFCW": "RFCA"}
_CLOCKED = ("BUMPER", "MBUMPER", "RFDF", "RAMPRF")
_OWN_LINKS = 10**8  # Our numbers for PHASE_REFERENCE begin here.


def find_elegant() -> str:
    """Return the path of the program."""
    if program := shutil.which("elegant"):
        return str(Path(program).absolute())
    raise MissingPackageError(
        "a comparison with elegant needs the program elegant on PATH; conda-forge has it"
    )


class ElegantPeer(Peer):
    """The elements of an imported line, with or without their mean radiation."""

    most_particles = 256

    def __init__(self, imported: Imported, *, radiates: bool) -> None:
        for settings in (stop.settings for stop in imported.stops):
            if settings.is_random or settings.kind == "RAMPP":
                what = "random multipoles" if settings.is_random else "a ramp of the momentum"
                raise UnsupportedError(
                    f"{settings.definition.place}: {settings.definition.name} has {what}, which "
                    "elegant cannot be given as it is here"
                )
        self._program, self._imported, self._radiates = find_elegant(), imported, radiates
        self._reference = imported.elements.reference
        self._places = np.cumsum([0, *(len(stop.names) for stop in imported.stops)])
        self._overhead = 0.0
        self._banner = ""
        self._overhead = self.track(np.zeros((6, 1)), 1).seconds
        release = re.search(r"This is elegant ([\w.]+)", self._banner)
        self.name = f"elegant {release[1]}" if release else "elegant"
        # elegant rounds x in a CSBEND to a share of the bending radius, at every step.
        has_bends = any("CSBEND" in stop.settings.kind for stop in imported.stops)
        self.tolerance = 1e-6 if has_bends else 1e-8
        if any(stop.settings.is_approximate for stop in imported.stops):
            self.name += ", with its matrices of the second order"
            self.tolerance, self.scale = 1e-5, 0.1
        acting = {stop.settings.kind for stop in imported.stops if not stop.settings.is_off}
        if acting & {"CCBEND", "LGBEND"}:
            self.name += ", and the whole path behind its straight dipoles"
            self.tolerance = max(self.tolerance, 1e-6)  # That path is added to the second order.
        if acting & {"BUMPER", "MBUMPER"}:
            self.tolerance = 1e-4  # Our waveform is constant within each of its samples.
        if "WIGGLER" in acting:
            self.tolerance = 1e-3  # elegant's matrix has the same focusing for every momentum.
        if radiates:
            self.name += ", and the mean radiation in both"
            self.tolerance = 1e-2  # elegant's loss lags by a share of a slice.

    def known_difference(self, element: Element) -> str | None:
        """Name the limit of the maps beside a cavity."""
        cavities = (stop for stop in self._imported.stops if stop.settings.kind in ("RFCA", "RFCW"))
        if not any(
            element.name in stop.names and ":exit" in str(element.name) for stop in cavities
        ):
            return None
        return (
            "we follow a cavity's focusing, and elegant's matrix for one without N_KICKS, only to "
            "the first order in zeta and delta"
        )

    def _definition(self, stop: Stop, reference: Reference, folder: Path, number: int) -> str:
        settings = stop.settings.stand_in or stop.settings
        kind = _PLAIN_TYPES.get(settings.kind, settings.kind)
        if kind in ("MARK", "WATCH") or (kind == "ENERGY" and not settings["MATCH_PARTICLES"]):
            return "MARK"
        if (settings.is_off and kind not in ("MAXAMP", "APCONTOUR")) or (
            kind == "SREFFECTS" and not self._radiates
        ):
            return f"EDRIFT,L={length_of_arc(settings)!r}"
        known = parameters_of(kind)
        values = {
            name: f"{value:.17g}"
            for name, value in settings.definition.values.items()
            if name in known and name not in _LEFT_OUT and not isinstance(value, str)
        }
        words = {name: settings.text(name) for name in _KEYWORDS if name in known}
        values |= {name: f'"{word}"' for name, word in words.items() if _PLAIN_WORD.fullmatch(word)}
        for name, pages in settings.tables.items():
            values[name] = f'"table{number}{name}"'
            path = folder / values[name].strip('"')
            write_page(*(_with_plain_names(page, path) for page in pages))
            if name.endswith("WAVEFORM"):
                values[name] = f'"{path.name}={"+".join(COLUMNS)}"'
        if kind == "APCONTOUR":
            values |= {"XCOLUMN": '"x"', "YCOLUMN": '"y"', "RESOLUTION": "1e-6"}
        if kind in _CLOCKED:
            values["PHASE_REFERENCE"] = str(_link(settings, number))
        if kind == "MODRF":  # It has no T_REFERENCE, so its phase makes up for the time of light.
            late = _fiducial(stop, reference) - _time_of_light(stop)
            values["PHASE"] = repr(settings["PHASE"] - 360 * settings["FREQ"] * late)
            values["FIDUCIAL"] = '"light"'
        if "SYNCH_RAD" in known:
            has_loss = settings["SYNCH_RAD"] or settings["USE_RAD_DIST"]
            values["SYNCH_RAD"] = "1" if has_loss and self._radiates else "0"
        if kind == "SREFFECTS":
            values["QEXCITATION"] = "0"
        if kind == "RFCA":
            values |= _timing(settings, stop.delay, reference.beta0)
        if kind == "OCTU":
            values["ORDER"] = "3"
        return ",".join([kind, *(f"{name}={value}" for name, value in values.items())])

    def _lattice(self, folder: Path, samples: Sequence[int]) -> str:
        """Return the file, which has a WATCH before each of the stops in `samples`."""
        names: dict[object, str] = {}
        lines, members, reference = [], [], self._reference
        for index, stop in enumerate(self._imported.stops):
            if index in samples:
                lines.append(f'W{index}: WATCH,FILENAME="sample{index}",MODE="coordinates"')
                members.append(f"W{index}")
            settings = stop.settings
            is_local = settings.kind in ("RFCA", "RFCW") or settings.depends_on_place
            key = index if is_local else settings.definition
            if settings.kind in _CLOCKED and not settings.is_off:
                lines.append(f"T{index}: {_clock(stop, reference, index)}")
                members.append(f"T{index}")
            if key not in names:
                names[key] = f"E{index}"
                lines.append(f"E{index}: {self._definition(stop, reference, folder, index)}")
            members.append("-" * settings.is_reflected + names[key])
            if settings.kind in ("CCBEND", "LGBEND") and not settings.is_off:
                lines.append(f"F{index}: {_missing_path(settings)}")
                members.append(f"F{index}")
            if stop.reference is not None and stop.reference != reference:
                reference = stop.reference
                lines.append(f"P{index}: ENERGY,CENTRAL_MOMENTUM={_momentum(reference)!r}")
                members.append(f"P{index}")
        lines.append('LAST: WATCH,FILENAME="last",MODE="coordinates",START_PASS={last}')
        return "\n".join([*lines, "WHOLE: LINE=(" + ",&\n".join([*members, "LAST"]) + ")\n"])

    def _commands(self, turns: int) -> str:
        reference = self._reference
        has_lumps = any(stop.settings.kind == "SREFFECTS" for stop in self._imported.stops)
        commands = [
            f"change_particle name=custom, mass_ratio={reference.mass0 / _ELECTRON_MASS!r}, "
            f"charge_ratio={abs(reference.q0)!r}",
            f"run_setup lattice=line.lte, use_beamline=WHOLE, p_central={_momentum(reference)!r}, "
            "default_order=2, tracking_updates=0",
            *(["twiss_output radiation_integrals=1"] if has_lumps and self._radiates else []),
            f"run_control n_passes={turns}",
            "sdds_beam input=start",
            "track",
        ]
        return "".join(f"&{command} &end\n" for command in commands)

    def _write_particles(self, path: Path, start: Coordinates) -> None:
        x, px, y, py, zeta, delta = start
        forward = np.sqrt((1 + delta) ** 2 - px**2 - py**2)
        columns = {"x": x, "xp": px / forward, "y": y, "yp": py / forward}
        columns["t"] = -zeta / (self._reference.beta0 * SPEED_OF_LIGHT)
        columns["p"] = _momentum(self._reference) * (1 + delta)
        columns["particleID"] = 1.0 + np.arange(len(x))
        write_page(Page(path, {}, columns, {"x": "m", "y": "m", "t": "s", "p": "m$be$nc"}))

    def _read_particles(self, path: Path, count: int, stop: int, turn: int) -> Coordinates:
        """Return those in a WATCH file, which were on their way into a stop."""
        coordinates = np.full((6, count), np.nan)
        if not path.exists() or (content := path.read_bytes()).rstrip().endswith(b"&end"):
            return coordinates  # All were lost before they got there.
        stops = self._imported.stops
        reference = (stops[stop - 1].reference if stop else None) or self._reference
        delay = turn * self._imported.delay
        delay += stops[stop].delay if stop < len(stops) else self._imported.delay
        page = read_page(path, content)
        x, xp, y, yp, t, p = (page.column(name) for name in ("x", "xp", "y", "yp", "t", "p"))
        momentum = p / _momentum(reference)
        forward = momentum / np.sqrt(1 + xp**2 + yp**2)
        zeta = reference.beta0 * (delay - SPEED_OF_LIGHT * t)
        values = x, xp * forward, y, yp * forward, zeta, momentum - 1
        coordinates[:, page.column("particleID").astype(int) - 1] = values
        return coordinates

    def _run(
        self, start: Coordinates, turns: int, samples: Sequence[int]
    ) -> tuple[list[Coordinates], float]:
        """Return the particles at the samples and at the end, and the time that elegant took."""
        with tempfile.TemporaryDirectory(prefix="sixlane-") as name:
            folder = Path(name)
            lattice = self._lattice(folder, samples).replace("{last}", str(turns - 1))
            (folder / "line.lte").write_text(lattice)
            (folder / "run.ele").write_text(self._commands(turns))
            (folder / "definitions").write_text("3.141592653589793 sto pi pop\n")
            self._write_particles(folder / "start", start)
            environment = os.environ | {"RPN_DEFNS": str(folder / "definitions")}
            environment.pop("ELEGANT_CONFIGURATION", None)
            began = time.perf_counter()
            run = subprocess.run(
                [self._program, "run.ele"],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                check=False,
            )
            seconds, self._banner = time.perf_counter() - began, run.stdout
            if run.returncode != 0:
                last = " ".join(run.stdout.splitlines()[-3:])
                raise Error(f"elegant ended with the status {run.returncode}: {last}")
            count, end = start.shape[1], len(self._imported.stops)
            found = [self._read_particles(folder / f"sample{i}", count, i, 0) for i in samples]
            return [*found, self._read_particles(folder / "last", count, end, turns - 1)], seconds

    def track(self, start: Coordinates, turns: int) -> Tracked:
        """Track for whole turns. The time leaves out that of starting the program."""
        (end,), seconds = self._run(start, turns, ())
        return Tracked(end, max(seconds - self._overhead, 1e-6))

    def _sample(self, start: Coordinates, first: int, last: int) -> Trace:
        """Sample before some of the stops after `first`, up to `last`."""
        count = min(last - first, _MOST_SAMPLES)
        stops = np.linspace(first, last, count + 1)[1:].round().astype(int).tolist()
        found, _ = self._run(start, 1, [stop for stop in stops if stop < len(self._places) - 1])
        return Trace(self._places[stops], np.array(found[: len(stops)]))

    def trace(self, start: Coordinates) -> Trace:
        """Sample along the whole line."""
        return self._sample(start, 0, len(self._imported.stops))

    def trace_between(self, start: Coordinates, begin: int, end: int) -> Trace | None:
        """Sample more closely."""
        first, last = np.searchsorted(self._places, [begin, end]).tolist()
        return self._sample(start, first, last) if last - first > 1 else None


def _momentum(reference: Reference) -> float:
    return reference.p0c / reference.mass0


def _timing(settings: Settings, delay: float, beta: float) -> dict[str, str]:
    """Phase a cavity on the reference particle, where elegant would take the sample's mean."""
    if takes_time_from_beam(settings):
        return {
            "T_REFERENCE": repr(
                (delay + settings.lateness + first_kick(settings) / beta) / SPEED_OF_LIGHT
            )
        }
    return {"FIDUCIAL": '"light"'} if settings["T_REFERENCE"] == -1 else {}


def _link(settings: Settings, number: int) -> int:
    return int(settings["PHASE_REFERENCE"]) or _OWN_LINKS + number


def _time_of_light(stop: Stop) -> float:
    return (stop.position + stop.settings["L"] / 2) / SPEED_OF_LIGHT


def _fiducial(stop: Stop, reference: Reference) -> float:
    """Return the time that an element without T_REFERENCE counts its phase or waveform from."""
    settings = stop.settings
    if not settings.is_known("FIDUCIAL"):
        return settings.fiducial
    if "LIGHT" in settings.text("FIDUCIAL").upper():
        return _time_of_light(stop)
    return (stop.delay + settings.lateness + settings["L"] / (2 * reference.beta0)) / SPEED_OF_LIGHT


def _clock(stop: Stop, reference: Reference, number: int) -> str:
    """Return a cavity too weak to act, which hands the next element the reference's time.

    A link holds the phase -2 pi f t, which a kicker takes for a time.
    """
    settings, time = stop.settings, _fiducial(stop, reference)
    frequency = settings["FREQ"] or settings["FREQUENCY"]
    if "BUMPER" in settings.kind:
        frequency, time = 1e9, -time / (math.tau * 1e9)
    timing = f"FREQ={frequency!r},T_REFERENCE={time!r},PHASE_REFERENCE={_link(settings, number)}"
    return f"RFCA,VOLT=1e-30,{timing}"


def _missing_path(settings: Settings) -> str:
    """Return a map for what elegant leaves out of the path behind a straight dipole's face.

    It takes the advance along the poles, x sin(e), for the path to the reference's plane.
    """
    angle, behind = exit_face(settings)
    tangent = math.tan(angle)
    first, second = tangent - math.sin(angle), -(tangent**2)
    terms = {"R51": first, "R52": -behind * first, "T521": second, "T522": -behind * second}
    terms |= {f"R{i}{i}": 1.0 for i in "123456"} | {"TILT": settings["TILT"], "ORDER": 2}
    return ",".join(["EMATRIX", *(f"{name}={value!r}" for name, value in terms.items())])


def _with_plain_names(page: Page, path: Path) -> Page:
    """Return a table for another path, with no name or unit that could mean more than itself."""
    parameters = {name: value for name, value in page.parameters.items() if name.isidentifier()}
    columns = {name: value for name, value in page.columns.items() if name.isidentifier()}
    units = {name: unit for name, unit in page.units.items() if re.fullmatch(r"[\w()*$]*", unit)}
    texts = {name: words for name, words in page.texts.items() if all(map(str.isidentifier, words))}
    texts = {name: words for name, words in texts.items() if name.isidentifier()}
    return Page(path, parameters, columns, units | {"referenceRadius": "m"}, texts)
