"""Tracks in Xsuite, for comparison."""

import gzip
import io
import json
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..._base._errors import FormatError, UnsupportedError
from ..._base._optional import require
from ..._lattice._elements import Elements
from .._common import _random_kicks
from .._common._importer import pick
from .._common._peer import COORDINATES, Coordinates, Peer, Trace, Tracked

_GZIP_MAGIC = b"\x1f\x8b"
_REJECTIONS = (
    *(ValueError, TypeError, KeyError, NameError, AttributeError),
    *(AssertionError, NotImplementedError),
)


@contextmanager
def _quietly() -> Iterator[None]:
    """Suppress Xsuite's progress bars, and its warnings about older spellings."""
    sink = io.StringIO()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@contextmanager
def _explaining_compilation() -> Iterator[None]:
    """Leave it to the user to let Xsuite start a compiler, as frozen variables need."""
    try:
        yield
    except Exception as error:
        if type(error).__name__ != "PrebuiltKernelNotFoundError":
            raise
        raise UnsupportedError(
            "Xsuite has no prebuilt kernel for this line's settings; set "
            "XSUITE_ALLOW_KERNEL_COMPILATION=1 to let it compile one"
        ) from None


def _without_code(saved: dict[str, Any]) -> dict[str, Any]:
    """Leave out the knobs' expressions, which Xsuite runs as Python, and any text for its compiler.

    The values that the expressions gave are saved with the elements.
    """
    if "_var_manager" in saved:
        saved["_var_manager"] = []
    if isinstance(saved.get("config"), dict):
        macros = saved["config"].items()
        saved["config"] = {
            name: value
            for name, value in macros
            if name.isidentifier() and isinstance(value, int | float | None)
        }
    return saved


def _entrances(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """Return where each of our places begins in Xsuite's line, and where the line ends.

    A file that we saved has further places, for those terms of a magnet's faces that Xsuite lacks.
    """
    entrances, index = [], 0
    for name in ours:
        while theirs[index] != name and ":exit_" in theirs[index]:
            index += 1
        entrances.append(index)
        index = theirs.index(name, index) + 1
    return [*entrances, len(theirs)]


def _adopt_saved_kicks(ours: Elements, theirs: Mapping[str, Any]) -> None:
    """Give a quadrupole the kicks of its file, where Xsuite needs them for a further gradient."""
    for name, saved in theirs.items():
        if type(saved).__name__ != "Quadrupole" or f"{name}->k1s" not in ours.vars:
            continue
        magnet = ours[name]
        if magnet.discretisation == "converged" and not magnet.num_multipole_kicks:
            arrays = (magnet.knl, magnet.ksl, magnet.knl_rel, magnet.ksl_rel)
            if magnet.k1s or any(each[1:2].any() for each in arrays):
                magnet.integrator = saved.integrator
                magnet.num_multipole_kicks = saved.num_multipole_kicks


class XsuitePeer(Peer):
    """One line of a JSON file, as Xsuite itself reads it, but without any random kicks."""

    tolerance = 1e-8
    most_particles = 256

    def __init__(
        self, path: Path, sequence: str | None, ours: Elements, *, is_random: bool = False
    ) -> None:
        self._xtrack = require("xtrack", "xsuite", "comparing with Xsuite")
        self._reference = reference = ours.reference
        self.name = f"Xtrack {self._xtrack.__version__}"
        try:
            with _quietly(), _explaining_compilation():
                self._line = self._load(path, sequence)
                if is_random:
                    elements = self._line.element_dict.values()
                    _random_kicks.remove_from_elements(elements, radiates=ours.radiation)
                    self.name += _random_kicks.REMARK
                self._line.particle_ref = self._xtrack.Particles(**vars(reference))
                self._line.build_tracker()
        except _REJECTIONS as error:
            raise FormatError(f"Xsuite cannot load {path}: {error!r}") from None
        _adopt_saved_kicks(ours, self._line.element_dict)
        self._entrances = _entrances(ours.describe().name.tolist(), self._line.element_names)

    def _load(self, path: Path, sequence: str | None) -> Any:
        content = path.read_bytes()
        text = gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content
        saved = json.loads(text, object_hook=_without_code)
        saved = saved.get("line", saved)
        if "lines" not in saved:
            return self._xtrack.Line.from_dict(saved)
        return self._xtrack.Environment.from_dict(saved)[pick(sequence, saved["lines"], "line")]

    def _particles(self, start: Coordinates) -> Any:
        coordinates = dict(zip(COORDINATES, start, strict=True))
        return self._xtrack.Particles(**vars(self._reference), **coordinates)

    def track(self, start: Coordinates, turns: int) -> Tracked:
        """Track for whole turns."""
        particles = self._particles(start)
        with _quietly(), _explaining_compilation():
            began = time.perf_counter()
            self._line.track(particles, num_turns=turns)
            seconds = time.perf_counter() - began
        return Tracked(_coordinates(particles)[:, np.argsort(particles.particle_id)], seconds)

    def trace(self, start: Coordinates) -> Trace:
        """Sample at every element."""
        with _quietly(), _explaining_compilation():
            self._line.track(self._particles(start), turn_by_turn_monitor="ONE_TURN_EBE")
        samples = _coordinates(self._line.record_last_track).transpose(2, 0, 1)
        return Trace(np.arange(len(self._entrances)), samples[self._entrances])

    def optimize(self) -> None:
        """Call optimize_for_tracking(), and load the kernel."""
        # It cannot merge some repeated elements, and leaves a line that tracks as before.
        with _quietly(), suppress(ValueError):
            self._line.optimize_for_tracking(compile=False, verbose=False)
        self.track(np.zeros((len(COORDINATES), 1)), 1)


def _coordinates(holder: Any) -> Coordinates:
    values = np.array([getattr(holder, name) for name in COORDINATES])
    return np.where(np.asarray(holder.state) > 0, values, np.nan)
