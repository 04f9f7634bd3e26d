"""Whole studies of a line and its variants."""

import os
from collections.abc import Iterable

from .._base._errors import ArgumentError
from .._base._public import public
from .._base._type_checks import expect, one_or_several
from .._beams._source import Source, id_range
from .._devices._controller import Controller, as_controller
from .._ffi import _abi
from .._ffi._deferred_errors import DeferredErrors
from .._ffi._function import checked_real
from .._ffi._handle import Handle, Uncopyable
from .._ffi._idle_knobs import warn_of_idle_knobs
from .._lattice._elements import Elements
from .._lattice._model import describe_model
from .._particles._particles import Particles
from .._tracking._progress import ProgressCallback, StudyBar, reporting
from ._dynamic_aperture import DynamicAperture
from ._frequency_map import FrequencyMap
from ._instability import Instability
from ._loss_map import LossMap
from ._momentum_acceptance import MomentumAcceptance
from ._result import StudyResult

_RESULTS: dict[str, type[StudyResult]] = {
    "da": DynamicAperture,
    "fma": FrequencyMap,
    "acceptance": MomentumAcceptance,
    "lossmap": LossMap,
    "instability": Instability,
}


@public
class Study(Uncopyable):
    """Tracks independent particles in pieces, and gives one table that can draw itself.

    Args:
        kind: What to find out, such as "da" for the dynamic aperture.
        lines: A line, or several variants of it, such as error seeds.
        **options: `turns`, and the others of docs/reference/studies.md. They can be read and
            changed later as `study["turns"]`.
    """

    __slots__ = ("_handle", "_kind", "_lines")

    def __init__(self, kind: str, lines: Elements | Iterable[Elements], **options: float) -> None:
        given = one_or_several(Elements, lines)
        if not given:
            raise ArgumentError("a study needs at least one line")
        warn_of_idle_knobs(given[0]._handle)
        pointer = _abi.sxl_study_create(kind, given[0]._handle)
        self._handle = Handle(pointer, _abi.sxl_study_release)
        self._kind = kind
        self._lines = given[:1]  # They hold the functions of their elements.
        for variant in given[1:]:
            self.add_variant(variant)
        for name, value in options.items():
            self[name] = value

    def __getitem__(self, option: str) -> float:
        value: float = _abi.sxl_study_get_option(self._handle, option)
        return value

    def __setitem__(self, option: str, value: float) -> None:
        _abi.sxl_study_set_option(self._handle, option, checked_real(option, value))

    __iter__ = None  # Indexing is by name, which Python would otherwise try with integers.

    def add_variant(self, elements: Elements) -> int:
        """Add another version of the line, and return its number. It is read at each run."""
        variant: int = _abi.sxl_study_add_variant(self._handle, expect(Elements, elements)._handle)
        self._lines.append(elements)
        return variant

    def set_beam(self, beam: Particles | Source, ids: int | range | None = None) -> None:
        """Give a loss map or an instability its beam, as it is now: a set, or a source's primaries.

        `ids` is their number, from id 0 on, or a range of ids.
        """
        if isinstance(beam, Source) and ids is not None:
            _abi.sxl_study_set_source(self._handle, beam._handle, *id_range(ids))
        elif isinstance(beam, Particles) and ids is None:
            _abi.sxl_study_set_particles(self._handle, beam._handle)
        else:
            raise TypeError("expected a sixlane.Particles, or a sixlane.Source and ids")

    def run(
        self,
        device: str | Controller = "cpu",
        *,
        checkpoint: str | os.PathLike[str] | None = None,
        progress: bool | ProgressCallback = True,
    ) -> StudyResult:
        """Run the study. Ctrl-C, or an exception in `progress`, stops it and is raised.

        Args:
            device: A Controller, or a string that selects a device.
            checkpoint: A file that the run resumes from, if it exists. It is saved at intervals,
                when the run is stopped, and at its end.
            progress: As for `TrackJob.track`. A function receives the turns that all particles
                together have gone, an estimate of their final number, and those being tracked.
        """
        controller = as_controller(device)
        path = None if checkpoint is None else os.fsencode(checkpoint)
        with (
            DeferredErrors() as errors,
            reporting(progress, errors, StudyBar) as callback,
            controller._chaining_sum_failure(),
        ):
            table = _abi.sxl_study_run(self._handle, controller._handle, path, callback, None)
            result = _RESULTS[self._kind](table, "")
        in_4d, undamped = bool(self["freeze_longitudinal"]), not result.get("is_damped", True)
        result._model = describe_model(self._lines[0], in_4d=in_4d, undamped=undamped)
        return result

    def __repr__(self) -> str:
        return f"<sixlane.Study: {self._kind}, {len(self._lines)} lines, {self['turns']:.0f} turns>"
