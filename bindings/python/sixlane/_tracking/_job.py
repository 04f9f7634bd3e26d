"""Track jobs."""

import contextlib
import ctypes
import os
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from .._base._errors import ArgumentError, BusyError, NotFoundError
from .._base._public import public
from .._base._type_checks import expect, one_or_several
from .._beams._source import Source, id_range
from .._devices import _pyopencl
from .._devices._controller import Controller, as_controller
from .._devices._cuda_array import CudaArray
from .._ffi import _abi
from .._ffi._constants import SXL_OWN_ELEMENT
from .._ffi._deferred_errors import DeferredErrors
from .._ffi._function import Function
from .._ffi._handle import Handle, Uncopyable
from .._ffi._idle_knobs import warn_of_idle_knobs
from .._ffi._option import Option
from .._ffi._table import Table
from .._lattice._callbacks import track_call
from .._lattice._elements import Elements, Place
from .._lattice._user_code import may_call_python
from .._particles._particles import Particles, stored_dtype
from ._profile import Profile
from ._progress import ProgressCallback, reporting


@public
class TrackJob(Uncopyable):
    """Tracks particle sets through a line, on one device or several.

    Each particle starts from its own `at_turn` and `at_element`. On Ctrl-C, or an exception in a
    progress callback, tracking stops at the end of a turn and the exception is raised; tracking on
    from there gives the bits of an unbroken run.

    Args:
        elements: The line, or several variants of it: see `add_variant`.
        particles: One set, or several.
        device: A Controller, or a string that selects a device, such as "cpu" or "gpu".
        threads: If given, sets the controller's number of CPU threads.
        freeze_longitudinal: Whether to track in 4-D.
        seed: The seed of the elements' random numbers.
    """

    __slots__ = (
        "__weakref__",
        "_controller",
        "_handle",
        "_lines",
        "_note",
        "_release",
        "_sets",
        "_tracking",
    )
    _option_calls = (_abi.sxl_job_get_option, _abi.sxl_job_set_option)

    freeze_longitudinal = Option(bool, "Tracks in 4-D: zeta and delta act, but never change.")
    coasting = Option(bool, "Leaves out the energy kicks of RF, while zeta still slips.")
    seed = Option(int, "The seed of the elements' random numbers.")
    keep_finished = Option(bool, "Records the tracks that leave their slots.")
    host_limit = Option(int, "The bytes that a set's record and spilled queue may take.")
    run = Option(int, "Ties the job's checkpoints to its file of records; a stream sets it.")

    def __init__(
        self,
        elements: Elements | Sequence[Elements],
        particles: Particles | Iterable[Particles] = (),
        device: str | Controller = "cpu",
        *,
        threads: int | None = None,
        freeze_longitudinal: bool = False,
        seed: int = 0,
    ) -> None:
        lines = one_or_several(Elements, elements)
        if not lines:
            raise ArgumentError("a job needs at least one line")
        own = lines[0]
        controller = as_controller(device, threads)
        self._adopt(_abi.sxl_job_create(controller._handle, own._handle, None), controller)
        self._lines.append(own)
        self.freeze_longitudinal = freeze_longitudinal
        self.seed = seed
        for line in lines[1:]:
            self.add_variant(line)
        for each in one_or_several(Particles, particles):
            self.add_particles(each)

    def _adopt(self, pointer: object, controller: Controller) -> None:
        self._handle = Handle(pointer, _abi.sxl_job_release)
        self._controller = controller
        self._lines: list[Elements] = []
        self._sets: list[Particles] = []
        self._note = self._release = ""
        self._tracking = threading.Lock()

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        device: str | Controller = "cpu",
        *,
        threads: int | None = None,
    ) -> "TrackJob":
        """Make a saved job again, on any device. Tracking on gives the bits of an unbroken run.

        Its `elements`, `variants` and `particle_sets` are new objects. Give each `Callback` and
        `UserElement` its function again; source code needs its line's `trust_source`.
        """
        controller = as_controller(device, threads)
        pointer, table = _abi.sxl_job_load(controller._handle, os.fsencode(path))
        job = cls.__new__(cls)
        job._adopt(pointer, controller)
        contents = Table(table)
        job._note, job._release = str(contents.note[0]), str(contents.release[0])
        for variant in range(contents.variants):
            job._lines.append(
                Elements._adopt_loaded(_abi.sxl_job_get_elements(job._handle, variant))
            )
        for number in range(contents.sets):
            particles = _abi.sxl_job_get_particles(job._handle, number)
            job._sets.append(Particles._adopt(particles, has_slots=job._has_census(number)))
        return job

    def _has_census(self, number: int) -> bool:
        try:
            self.census(number)
        except ArgumentError:
            return False
        return True

    def save(self, path: str | os.PathLike[str], note: str = "") -> None:
        """Write a checkpoint of the whole job, with any text as its `note`.

        A failure or a crash leaves an existing file as it was.
        """
        _abi.sxl_job_save(self._handle, os.fsencode(path), note)

    @property
    def note(self) -> str:
        """The note of the checkpoint that the job was loaded from, or ""."""
        return self._note

    @property
    def controller(self) -> Controller:
        """The job's device and its options."""
        return self._controller

    @property
    def elements(self) -> Elements:
        """The job's line."""
        return self._lines[0]

    @property
    def variants(self) -> tuple[Elements, ...]:
        """The job's own line and then the added ones, in the order of their numbers."""
        return tuple(self._lines)

    @property
    def particle_sets(self) -> tuple[Particles, ...]:
        """The job's sets, in the order of their numbers."""
        return tuple(self._sets)

    def add_particles(self, particles: Particles) -> int:
        """Add a set, and return its number."""
        expect(Particles, particles)
        number: int = _abi.sxl_job_add_particles(self._handle, particles._handle)
        self._sets.append(particles)
        self._handle.kept[number] = particles._handle
        return number

    def add_variant(self, elements: Elements) -> int:
        """Add a variant of the line, such as another error seed, and return its number.

        Each particle follows the variant that its field `variant` names, where 0 is the job's own
        line, with the bits that it would have in a job of that line alone. Variants must have as
        many places as each other, and the same monitors.
        """
        number: int = _abi.sxl_job_add_variant(self._handle, expect(Elements, elements)._handle)
        self._lines.append(elements)
        return number

    def track(self, turns: int = 1, *, progress: bool | ProgressCallback = True) -> None:
        """Track each particle to the end of the line `turns` times; a turn under way is the first.

        Args:
            turns: The number of turns.
            progress: True shows a bar if the run is long and standard error is a terminal. A
                function is called as `progress(turns_done, turns, alive)` between launches, and
                once at the end.
        """
        if turns == 1 and not callable(progress):
            self._run_one_pass(_abi.sxl_job_track, turns)
        else:
            self._run(_abi.sxl_job_track, turns, progress=progress)

    def track_until(self, turn: int, *, progress: bool | ProgressCallback = True) -> None:
        """Track each particle until its `at_turn` is `turn`. Those already past it stay."""
        self._run(_abi.sxl_job_track_until, turn, progress=progress)

    def track_tangents(
        self,
        turns: int = 1,
        knobs: str | Sequence[str] = (),
        particles: Particles | int = 0,
        *,
        progress: bool | ProgressCallback = True,
    ) -> Table:
        """Track as `track` does, and differentiate where a set's particles end.

        Args:
            turns: The number of turns.
            knobs: Up to 100 knobs, or attributes such as "qf.k1".
            particles: The set, or its number.
            progress: As for `track`.

        Returns:
            The final coordinates, `state` and `at_turn`; `jacobian[particles, 6, 6]`, by the
            initial coordinates; and `knob_jacobian[particles, 6, knobs]`. Both are NaN for a lost
            particle, and may overflow on a chaotic orbit.
        """
        listed = knobs if isinstance(knobs, str) else ",".join(knobs)
        arguments = self._set_number(particles), turns, listed
        return Table(self._run(_abi.sxl_job_track_tangents, *arguments, progress=progress))

    def inject(
        self, source: Source, ids: int | range, *, turn: int = 0, particles: Particles | int = 0
    ) -> None:
        """Queue primaries for a set of slots: those with a range of ids, or that many from 0."""
        expect(Source, source)
        number = self._set_number(particles)
        _abi.sxl_job_inject(self._handle, number, source._handle, *id_range(ids), turn)

    def inject_particles(
        self,
        beam: Particles,
        *,
        first_id: int = 0,
        turn: int = 0,
        at: Place = 0,
        particles: Particles | int = 0,
    ) -> None:
        """Queue copies of a beam's live particles, such as those of a file, for a set of slots.

        They start at the place `at` on `turn`, with the ids from `first_id` on.
        """
        handle = expect(Particles, beam)._handle
        place = self.elements._resolve(at, allow_end=True)
        number = self._set_number(particles)
        _abi.sxl_job_inject_particles(self._handle, number, handle, first_id, place, turn)

    def finish(self, turn: int, *, progress: bool | ProgressCallback = True) -> None:
        """As `track_until`, but a track that reaches `turn` leaves its slot to one in the queue."""
        self._run(_abi.sxl_job_finish, turn, progress=progress)

    def census(self, particles: Particles | int = 0) -> Table:
        """Count the tracks of a set of slots: `born` = `alive` + `finished` + `queued`."""
        return Table(_abi.sxl_job_get_census(self._handle, self._set_number(particles)))

    def finished(self, particles: Particles | int = 0) -> Particles:
        """Return the tracks that have left a set's slots, in order of `particle_id`."""
        number = self._set_number(particles)
        return Particles._adopt(_abi.sxl_job_get_finished(self._handle, number))

    def add_histogram_axis(
        self, field: str, low: float, high: float, bins: int, particles: Particles | int = 0
    ) -> None:
        """Give the histogram of a set's finished tracks another axis, up to three, and empty it."""
        number = self._set_number(particles)
        _abi.sxl_job_add_histogram_axis(self._handle, number, field, low, high, bins)

    def histogram(self, particles: Particles | int = 0) -> Table:
        """Return the `counts` of a set's finished tracks in each bin, and those `outside`."""
        return Table(_abi.sxl_job_get_histogram(self._handle, self._set_number(particles)))

    def track_range(
        self, begin: Place | None = None, end: Place | None = None, *, finish_turn: bool = False
    ) -> None:
        """Track through the elements from `begin` up to, but not including, `end`.

        Args:
            begin: An index or a name, where every live particle is put. By default, each starts
                at its own `at_element`.
            end: An index, or a name for its first place from `begin` on. By default, the end.
            finish_turn: Whether the particles then go to element 0 of their next turn.
        """
        self._run_one_pass(_abi.sxl_job_track_range, *self._range(begin, end), bool(finish_turn))

    def trace(
        self, begin: Place | None = None, end: Place | None = None, *, finish_turn: bool = False
    ) -> Table:
        """Track as `track_range` does, and return the first set's `last_trace`."""
        self._run_one_pass(_abi.sxl_job_trace, *self._range(begin, end), bool(finish_turn))
        return self.last_trace()

    def last_trace(self, particles: Particles | int = 0) -> Table:
        """Return a set's coordinates at each element's entrance, and at the end, of the last trace.

        The columns are those of a monitor's record of particles, and `at_element[samples]`.
        """
        return Table(_abi.sxl_job_get_trace(self._handle, self._set_number(particles)))

    def record(self, monitor: Place, particles: Particles | int = 0) -> Table:
        """Return what the monitor of that name or index has recorded of a set so far.

        A record of particles has `particle_id[particles]` and, each `[samples, particles]`, the six
        coordinates, `p0c`, `at_turn` and `state`. A record of moments has `at_turn`, `count` and
        `weight` `[samples]`, `mean[samples, 6]` and `covariance[samples, 6, 6]`. The records of
        Xsuite's other monitors have Xsuite's names.
        """
        index = self.elements._resolve(monitor)
        return Table(_abi.sxl_job_get_record(self._handle, self._set_number(particles), index))

    def samples(
        self, monitors: Iterable[Place], turns: range, particles: Particles | int = 0
    ) -> Table:
        """Return what several equal monitors hold of a range of turns, with a row for each sample.

        The columns are those of `record`, with the rows of one monitor after another's.
        """
        if turns.step != 1:
            raise ArgumentError(f"the turns must follow each other, unlike {turns}")
        places = [
            each if type(each) is int and each >= 0 else self.elements._resolve(each)
            for each in monitors
        ]
        indices = (ctypes.c_int64 * len(places))(*places)
        number, ends = self._set_number(particles), (turns.start, turns.stop)
        return Table(_abi.sxl_job_get_samples(self._handle, number, len(places), indices, *ends))

    def clear_records(self) -> None:
        """Empty the records of all monitors, and the records and histograms of finished tracks."""
        _abi.sxl_job_clear_records(self._handle)

    def addresses(self, particles: Particles | int = 0) -> dict[str, int]:
        """Return the host address of each stored field of a set, as `Particles.addresses` does."""
        return self._set(particles).addresses()

    def pyopencl_array(
        self, field: str, particles: Particles | int = 0, *, writable: bool = True
    ) -> Any:
        """Return a stored field of a set as a `pyopencl.array.Array` on the controller's queue.

        It is the device's own memory, in input order: each track call leaves it current, and takes
        up what was written. The view ends when the array and all its slices are gone.

        Args:
            field: The field's name.
            particles: The set, or its number.
            writable: False promises not to write, which pyopencl cannot check. The field may then
                have writable views on the host too.
        """
        handles = self._set(particles)._handle, self._controller._handle
        queue = self._controller.pyopencl_queue()
        return _pyopencl.device_array(
            *handles, queue, field, stored_dtype(field), writable=writable
        )

    def cuda_array(
        self, field: str, particles: Particles | int = 0, *, writable: bool = True
    ) -> CudaArray:
        """Return a stored field of a set on a CUDA device, for CuPy's or PyTorch's `from_dlpack`.

        It also has `__cuda_array_interface__`. It is the device's own memory, in input order: each
        track call leaves it current, and takes up what was queued before it, on any stream. The
        view ends when this object and all arrays over it are gone.

        Args:
            field: The field's name.
            particles: The set, or its number.
            writable: False promises not to write, which is not checked. The field may then have
                writable views on the host too.
        """
        handle = self._set(particles)._handle
        return CudaArray(handle, self._controller, field, stored_dtype(field), writable=writable)

    def profile(self) -> Profile:
        """Return what the job has cost since it was made, or since `clear_profile`."""
        return Profile(_abi.sxl_job_get_profile(self._handle))

    def clear_profile(self) -> None:
        """Start the profile afresh."""
        _abi.sxl_job_clear_profile(self._handle)

    def cancel(self) -> None:
        """Make the track call under way raise CancelledError at the end of a turn.

        It may be called from any thread, or from a progress callback. An idle job ignores it.
        """
        _abi.sxl_job_cancel(self._handle)

    def __repr__(self) -> str:
        counts = [len(each) for each in self._sets]
        device = ",".join(self._controller.devices.id)
        return f"<sixlane.TrackJob: {len(self.elements)} places, {counts} particles, on {device}>"

    def _set_number(self, particles: Particles | int) -> int:
        if not isinstance(particles, Particles):
            return particles
        if particles not in self._sets:
            raise NotFoundError(f"{particles!r} is not one of this job's sets")
        return self._sets.index(particles)

    def _set(self, particles: Particles | int) -> Particles:
        number = self._set_number(particles)
        if not 0 <= number < len(self._sets):
            raise NotFoundError(f"there is no set {number}; the job has {len(self._sets)}")
        return self._sets[number]

    def _range(self, begin: Place | None, end: Place | None) -> tuple[int, int]:
        line = self.elements
        first = SXL_OWN_ELEMENT if begin is None else line._resolve(begin, allow_end=True)
        if end is None:
            return first, len(line)
        return first, line._resolve(end, allow_end=True, search_from=max(first, 0))

    def _begin_tracking(self) -> None:
        for line in self._lines:
            warn_of_idle_knobs(line._handle)
        # Without the lock, a second thread could replace and free the first one's callback.
        if not self._tracking.acquire(blocking=False):
            raise BusyError("the job is already tracking")

    def _run_one_pass(self, function: Function, *arguments: object) -> None:
        # One pass cannot stop early, so it skips the signal handlers, which are slow to install.
        if self._controller._ranks > 1 or any(
            may_call_python(line._handle) for line in self._lines
        ):
            self._run(function, *arguments)
            return
        self._begin_tracking()
        try:
            function(self._handle, *arguments)
        finally:
            self._tracking.release()

    def _run(
        self, function: Function, *arguments: object, progress: bool | ProgressCallback = False
    ) -> Any:
        with DeferredErrors() as errors, contextlib.ExitStack() as cleanup:
            self._begin_tracking()
            cleanup.callback(self._tracking.release)
            cleanup.enter_context(self._controller._chaining_sum_failure())
            cleanup.enter_context(track_call(self._sets, errors))
            callback = cleanup.enter_context(reporting(progress, errors))
            set_callback = _abi.sxl_job_set_progress_callback
            set_callback(self._handle, callback, None)
            cleanup.callback(set_callback, self._handle, _abi.sxl_progress_callback(), None)
            return function(self._handle, *arguments)
