"""Lines of elements."""

import builtins
import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NoReturn, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike

from .._base._errors import NotFoundError
from .._base._public import public
from .._base._type_checks import expect
from .._ffi import _abi
from .._ffi._arrays import as_reals, real_pointer
from .._ffi._function import checked_real
from .._ffi._handle import Handle
from .._ffi._option import Option
from .._ffi._table import Table
from .._io import _files
from .._matching._match import Match, MatchResult
from .._matching._notation import Names, Targets, Variables
from .._matching._response import compute_orbit_response, compute_response
from .._optics._request import Init, optics_of
from .._optics._twiss import Method, Twiss
from .._particles._reference import Reference, unpack
from .._taylor._map import TaylorMap, compute_map
from .._taylor._normal_form import SEXTUPOLE_TERMS, DrivingTerms, driving_terms_of
from ._element import Element
from ._element_classes import element_at, element_named
from ._knobs import Knobs
from ._placing import Placer
from ._selection import Selection, Style, slice_elements
from ._survey import Survey
from ._unreadable import warn_if_unreadable
from ._user_code import copy_user_code, give_user_code, note_loaded, take_user_code

Place = SupportsIndex | str
"""An index into a line, negative from its end, or an element's name for its first place."""


@public
class Elements:
    """A line of named elements, indexed by place or by name.

    One element may stand at several places, and a change to it shows at all of them. Jobs take up
    changes at the start of their next track call.

    Args:
        elements: The first elements, added as by `extend`.
        reference: The line's reference particle.
    """

    __slots__ = ("__weakref__", "_handle")
    _option_calls = (_abi.sxl_elements_get_option, _abi.sxl_elements_set_option)

    global_limit = Option(float, "The |x| or |y| past which a particle is lost, in metres.")
    exact_drifts = Option(bool, "Makes every Drift exact, whatever its model.")
    radiation = Option(bool, "Lets elements radiate by their radiation_flag, and applies tapers.")
    speed_of_light = Option(bool, "Moves every particle at that speed, as pyAT does.")
    converged_optics = Option(bool, "Gives twiss() converged steps in place of the magnets' own.")
    freeze_zeta = Option(bool, "Keeps zeta at its value, and leaves only the 4-D optics.")
    freeze_energy = Option(bool, "Keeps delta at its value, and leaves only the 4-D optics.")
    freeze_time = Option(bool, "Makes t_turn_s a plain knob, which does not follow the turn.")
    trust_source = Option(bool, "Lets UserElements run source code that came from a file.")
    ignore_unsupported = Option(bool, "Goes on without the file's settings that we refuse.")

    def __init__(
        self, elements: Iterable[Element] = (), reference: Reference | None = None
    ) -> None:
        self._handle = Handle(_abi.sxl_elements_create(), _abi.sxl_elements_release)
        if reference is not None:
            self.reference = reference
        self.extend(elements)

    @classmethod
    def _adopt(cls, pointer: object) -> "Elements":
        elements = cls.__new__(cls)
        elements._handle = Handle(pointer, _abi.sxl_elements_release)
        return elements

    @classmethod
    def _adopt_loaded(cls, pointer: object) -> "Elements":
        elements = cls._adopt(pointer)
        note_loaded(elements._handle)
        return elements

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, line: str | None = None) -> "Elements":
        """Read Xsuite's JSON, plain or gzipped. `line` picks one line of an Environment."""
        return cls._adopt_loaded(_abi.sxl_elements_load(os.fsencode(path), line))

    @classmethod
    def parse(cls, json: str, *, line: str | None = None) -> "Elements":
        """Read Xsuite's JSON from a string. `line` picks one line of an Environment."""
        return cls._adopt_loaded(_abi.sxl_elements_parse(json, line))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write Xsuite's JSON, gzipped if `path` ends in ".gz".

        It holds the knobs, and all else that a loaded file held. If Xsuite cannot open it, a
        warning says so, once for each line.
        """
        self._write(path)
        warn_if_unreadable(self._handle, os.fsdecode(path))

    def _write(self, path: str | os.PathLike[str]) -> None:
        """Save a file that only sixlane is to read."""
        _abi.sxl_elements_save(self._handle, os.fsencode(path))

    def copy(self) -> "Elements":
        """Return an independent copy."""
        return self._adopt_copy(_abi.sxl_elements_copy(self._handle))

    def _adopt_copy(self, pointer: object) -> "Elements":
        copy = self._adopt(pointer)
        copy_user_code(self._handle, copy._handle)
        return copy

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> "Elements":
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        saved = _files.bytes_of(self.save, ".sxl")
        return Elements._restore, (saved, self.trust_source, take_user_code(self))

    @classmethod
    def _restore(cls, saved: bytes, trust_source: bool, user_code: dict[str, object]) -> "Elements":
        line = _files.from_bytes(cls.load, saved, ".sxl")
        line.trust_source = trust_source
        give_user_code(line, user_code)
        return line

    @property
    def reference(self) -> Reference:
        """The line's reference particle. Raises NotFoundError where it has none."""
        return Reference(*_abi.sxl_elements_get_reference(self._handle))

    @reference.setter
    def reference(self, reference: Reference) -> None:
        _abi.sxl_elements_set_reference(self._handle, *unpack(reference))

    @property
    def has_reference(self) -> bool:
        """Whether the line has a reference particle."""
        try:
            _abi.sxl_elements_get_reference(self._handle)
        except NotFoundError:
            return False
        return True

    @property
    def vars(self) -> Knobs:
        """The line's knobs: `ring.vars["kqf"] = 0.0117`, or `= "kqf0 + trim"`."""
        return Knobs._of(self._handle)

    def describe(self) -> Table:
        """List the places: `name`, `type`, `kind`, `family`, `s` at the entrance, and `length`."""
        return Table(_abi.sxl_elements_describe(self._handle))

    def summarize(self) -> Table:
        """Compile the line, and return its `length`, `segments`, `ops`, `bytes`, `instructions`."""
        return Table(_abi.sxl_elements_summarize(self._handle))

    def check(self) -> Table:
        """Look at the step counts, the RF and the apertures: `topic`, `verdict` and `finding`."""
        return Table(_abi.sxl_elements_check(self._handle))

    def twiss(
        self,
        method: Method | None = None,
        *,
        delta0: float | None = None,
        zeta0: float | None = None,
        co_guess: Mapping[str, float] | None = None,
        turn: int = 0,
        num_turns: int | None = None,
        reverse: bool | None = None,
        start: Place | None = None,
        end: Place | None = None,
        init: Init | None = None,
        init_at: Place | None = None,
        at_s: ArrayLike | None = None,
        only_orbit: bool = False,
        radiation_integrals: bool = False,
        **values: float | None,
    ) -> Twiss:
        """Compute the periodic optics, or those of an open line from initial values.

        Raises NoSolutionError where no closed orbit is stable.
        An argument that is left out takes its value from an Xsuite line's `twiss_default`.

        Args:
            method: "4d" for a coasting beam, which is a ring's default, or "6d" with the RF acting,
                which is an open line's.
            delta0: In 4-D, the momentum offset; 0 by default.
            zeta0: In 4-D, zeta at the start of the line; 0 by default.
            co_guess: Coordinates, by name, from which to search for the closed orbit.
            turn: The turn whose driven values and reference momentum hold.
            num_turns: The turns after which the orbit closes, as in an island. The rows and the
                tunes are those of all of them.
            reverse: Gives the table against the beam's direction, as is usual for a second beam.
            start: The first element of a range, by name or index.
            end: Its last element, which may lie across the end of a ring.
            init: Initial values: a row such as `other.at("ip1")`, or a table, whose row at
                `init_at` is taken.
            init_at: The element at whose entrance the initial values hold; `start` by default.
                "_end_point" is the exit of the range.
            at_s: Positions, inside thick elements too, which take the place of the usual rows.
            only_orbit: Gives only the orbit and `R_matrix`, also of an unstable fixed point.
            radiation_integrals: Adds them, and the beam that they give, as `rad_int_i2` and so on.
            **values: Initial values, such as `betx`, `bety`, `alfx`, `dx`, `x` and `delta`; and
                `nemitt_x`, `nemitt_y`, `gemitt_x`, `gemitt_y` or `sigma_delta`, for beam sizes.
                A `population` adds intrabeam scattering, with `sigma_zeta`, `coasting`,
                `coulomb_log`, `steady_state` and `coupled_share`.
        """
        optics = optics_of(
            self._handle,
            method,
            delta0=delta0,
            zeta0=zeta0,
            co_guess=co_guess,
            start=start,
            end=end,
            init=init,
            init_at=init_at,
            turn=turn,
            num_turns=num_turns,
            reverse=reverse,
            at_s=at_s,
            only_orbit=only_orbit,
            radiation_integrals=radiation_integrals,
            **values,
        )
        return Twiss(_abi.sxl_optics_compute(optics))

    def taylor_map(
        self,
        order: int,
        knobs: str | Sequence[str] = (),
        *,
        knob_order: int = 1,
        method: Method | None = None,
        **orbit: Any,
    ) -> TaylorMap:
        """Compute the Taylor map of the line or a range, about the closed orbit or a given point.

        Args:
            order: The highest degree in the coordinates.
            knobs: Up to 100 knobs or attributes, such as "ko" or "qf.k1", as further variables.
                Families and patterns are as in `match`.
            knob_order: The highest degree in those.
            method: As for `twiss`: "4d" is a ring's default, and "6d" that about a given point.
            **orbit: The keywords of `twiss` that choose the range and the orbit, such as `start`,
                `end` and `delta0`. Any of `x`, `px`, `y`, `py`, `zeta` and `delta` gives a point
                at the start, in place of the closed orbit.
        """
        return compute_map(self._handle, order, knobs, knob_order, method=method, **orbit)

    def driving_terms(
        self, names: str | Sequence[str] = SEXTUPOLE_TERMS, **orbit: Any
    ) -> DrivingTerms:
        """Compute resonance driving terms at the entrance of each element of a ring.

        Args:
            names: Terms such as "f4000" and "h20001".
            **orbit: The keywords of `twiss` that choose the closed orbit, such as `delta0`.
        """
        return driving_terms_of(self._handle, names, **orbit)

    def survey(
        self,
        *,
        X0: float = 0.0,  # noqa: N803 (these are Xsuite's names)
        Y0: float = 0.0,  # noqa: N803
        Z0: float = 0.0,  # noqa: N803
        theta0: float = 0.0,
        phi0: float = 0.0,
        psi0: float = 0.0,
        element0: Place = 0,
    ) -> Survey:
        """Compute the geometry, from the position and the angles at the entrance of `element0`."""
        place = self._resolve(element0, allow_end=True)
        return Survey(_abi.sxl_elements_survey(self._handle, place, X0, Y0, Z0, theta0, phi0, psi0))

    def cycled(self, start: Place) -> "Elements":
        """Return a copy of the ring that starts at another element."""
        return self._adopt_copy(_abi.sxl_elements_cycle(self._handle, self._resolve(start)))

    def reversed(self, *, retrace: bool = False) -> "Elements":
        """Return the mirror image: the elements in the opposite order, with their ends exchanged.

        With `retrace`, solenoids and RF are reversed too, so that a particle whose px, py and zeta
        are negated goes back along its path.
        """
        return self._adopt_copy(_abi.sxl_elements_reverse(self._handle, bool(retrace)))

    def cut(self, s: ArrayLike) -> None:
        """Make thick slices, so that an element begins or ends at each of the positions `s`."""
        positions = np.ascontiguousarray(as_reals("s", s)).ravel()
        _abi.sxl_elements_cut(self._handle, positions.size, real_pointer(positions))

    def slice(
        self,
        count: int | None = None,
        *,
        max_length: float | None = None,
        style: Style = "thick",
    ) -> None:
        """Replace all elements that can be sliced by slices, which follow them.

        `select(...).slice(...)` takes only some.

        Args:
            count: The slices of each element.
            max_length: An element gets more slices, if they would be longer than this.
            style: "thick"; "teapot" for thin kicks between drifts, in all but bends; or
                "teapot_all", whose thin bends have the wrong chromaticity in a small ring.
        """
        slice_elements(self._handle, None, count, max_length, style)

    def select(
        self,
        name: str | None = None,
        *,
        type: str | None = None,
        family: str | None = None,
    ) -> Selection:
        """Return the elements that match all the patterns, which are regular expressions.

        Each must match the whole word, in either case. Raises NotFoundError if no element does.
        """
        return Selection(
            self._handle, Table(_abi.sxl_elements_select(self._handle, name, type, family))
        )

    def match(self, vary: Variables, targets: Targets, **options: Any) -> MatchResult:
        """Change knobs or attributes until the optics meet the targets; see `Match`.

        Otherwise it raises NoSolutionError, and the line is as it was.
        """
        return Match(self, vary, targets, **options).solve()

    def match_knob(
        self,
        knob_name: str,
        vary: Variables,
        targets: Targets,
        *,
        knob_value_start: float = 0.0,
        knob_value_end: float = 1.0,
        **options: Any,
    ) -> MatchResult:
        """Make a knob at whose start the line is as it is, and at whose end it is matched."""
        match = Match(self, vary, targets, **options)
        return match.make_knob(knob_name, knob_value_start, knob_value_end)

    def response(self, values: Names, parameters: Names, **optics: Any) -> Table:
        """Differentiate values, such as "qx" or "betx@bpm.*", by knobs or attributes.

        The table's `name` and `parameter` label the rows and the columns of its `matrix`. Further
        keywords are those of `twiss`.
        """
        return compute_response(optics_of(self._handle, **optics), values, parameters)

    def orbit_response(
        self,
        monitors: Names | Selection,
        horizontal: Names | Selection = (),
        vertical: Names | Selection = (),
        **optics: Any,
    ) -> Table:
        """Return the `response` of the orbit at monitors to the kicks of correctors, in m/rad.

        Each is a name, a family, a pattern, a list of them, or a selection. Each corrector has its
        own column, and the horizontal plane comes first.
        """
        handle = optics_of(self._handle, **optics)
        given = (monitors, horizontal, vertical)
        names = (each.names if isinstance(each, Selection) else each for each in given)
        return compute_orbit_response(handle, *names)

    def configure_radiation(self, model: Literal["mean", "quantum"] | None) -> None:
        """Make every magnet radiate: the mean loss, or random photons. None switches it off."""
        _abi.sxl_elements_configure_radiation(self._handle, "none" if model is None else model)

    def taper(self) -> None:
        """Match a radiating ring's magnets, and its cavities' phases, to the energy at each."""
        _abi.sxl_elements_taper(self._handle)

    def set_model(self, part: str, value: str) -> None:
        """Set "rf", "radiation" or "taper", to a value of the command's flag of that name.

        The radiation can also be "natural", as the command `acceptance` has it by default.
        """
        _abi.sxl_elements_set_model(self._handle, part, value)

    def get_model(self, part: str) -> str:
        """Name the state of "rf", "radiation" or "taper"."""
        value: str = _abi.sxl_elements_get_model(self._handle, part)
        return value

    def find(self, name: str, begin: int = 0) -> int:
        """Return the first place of `name` at or after `begin`, or raise NotFoundError.

        A name that no element has stands for its family.
        """
        index: int = _abi.sxl_elements_find(self._handle, name, begin)
        return index

    def family(self, name: str) -> list[Element]:
        """Return each element of the line that is named NAME, NAME:1, NAME:2 and so on, once.

        Raises NotFoundError if there is none.
        """
        places = self.describe()
        members = dict.fromkeys(places.name[places.family == name].tolist())
        if not members:
            raise NotFoundError(f"the line has no family {name!r}")
        return [element_named(self._handle, member) for member in members]

    def _named(self, name: str) -> Element:
        try:
            return element_named(self._handle, name)
        except NotFoundError as error:
            self.find(name)  # If no family has the name either, this suggests near ones.
            raise NotFoundError(f"{error}, but family({name!r}) lists some") from None

    def _resolve(self, place: Place, *, allow_end: bool = False, search_from: int = 0) -> int:
        if isinstance(place, str):
            return self.find(place, search_from)
        index, count = operator.index(place), len(self)
        if not -count <= index < count + allow_end:
            raise IndexError(f"index {index} is outside a line of {count} elements")
        return index + count if index < 0 else index

    def insert(self, place: Place, element: Element, name: str | None = None) -> Element:
        """Put an element before `place`, and return it as it stands in the line.

        A free element joins the line, so that later changes to it show there. One of this line
        takes one more place, unless `name` is new. Any other is copied, with any parent or table
        that it names and this line lacks. The name is `name`, or else the element's own, or else
        made up from its type.
        """
        return Placer(self._handle).insert(self._resolve(place, allow_end=True), element, name)

    def append(self, element: Element, name: str | None = None) -> Element:
        """Put an element at the end, as `insert` does."""
        return self.insert(len(self), element, name)

    def insert_at(self, s: float, element: Element, name: str | None = None) -> Element:
        """Put an element with its centre at `s`, cutting what is there, and return it.

        No other element moves: one that has a length takes that of the drifts, and must meet
        nothing else. The element and its name are as for `insert`.
        """
        return Placer(self._handle).insert_at(checked_real("s", s), element, name)

    def define(self, element: Element, name: str | None = None) -> Element:
        """Add an element without giving it a place, such as a table that others name.

        As with `insert`, a free element joins the line, and any other is copied.
        """
        return Placer(self._handle).define(element, name)

    def load_kick_map(self, path: str | os.PathLike[str], name: str) -> Element:
        """Define a KickMapTable from a text file in Radia's format, and return it."""
        _abi.sxl_elements_load_kick_map(self._handle, os.fsencode(path), name)
        return element_named(self._handle, name)

    def place_space_charge(
        self, model: str, count: int, *, nemitt_x: float, nemitt_y: float, sigma_delta: float = 0.0
    ) -> list[Element]:
        """Spread copies of a SpaceChargeBiGaussian or a SpaceCharge3D evenly around a ring.

        Their lengths, centres and sizes come from the present optics. Drifts are cut as needed.
        A grid without an `x_range` or a `y_range` gets one of six sigmas. Returns the copies.

        Args:
            model: The name of an element that gives the intensity and the profile; see `define`.
            count: The number of kicks, which are named MODEL.0, MODEL.1 and so on.
            nemitt_x: The normalised horizontal emittance, in metres.
            nemitt_y: The normalised vertical emittance.
            sigma_delta: The r.m.s. spread of delta.
        """
        _abi.sxl_elements_place_space_charge(
            self._handle, model, count, nemitt_x, nemitt_y, sigma_delta
        )
        return [self[f"{model}.{number}"] for number in range(count)]

    def take_optics(
        self,
        name: str,
        ring: "Elements | None" = None,
        *,
        method: Method | None = None,
        start: Place | None = None,
        turn: int = 0,
    ) -> None:
        """Give an IntrabeamScattering or a LineSegmentMap a ring's optics, as they are now.

        Args:
            name: The element's name in this line.
            ring: The ring that it stands for; this line by default.
            method: "4d" leaves the RF and the radiation out of a map.
            start: The place of the ring at which a map's turn starts.
            turn: The turn whose optics hold, in a ring that changes.
        """
        ring = self if ring is None else expect(Elements, ring)
        optics = optics_of(ring._handle, method, start=start, turn=turn)
        _abi.sxl_elements_take_optics(self._handle, name, optics)

    def one_turn_map(
        self, method: Method | None = None, *, start: Place | None = None, turn: int = 0
    ) -> "Elements":
        """Return a line of one LineSegmentMap, "one_turn", which has this ring's linear optics.

        It has the ring's RF and radiation too, unless `method` is "4d".
        """
        line = Elements(reference=self.reference)
        _abi.sxl_elements_append(line._handle, "LineSegmentMap", "one_turn")
        line.take_optics("one_turn", self, method=method, start=start, turn=turn)
        return line

    def extend(self, elements: Iterable[Element]) -> None:
        """Append all of the elements, or none. One that is repeated is copied at most once.

        Another line's element may have a name that is taken here, as in `extend(line.reversed())`.
        If the two are equal, this line's takes the place. Otherwise the copy joins its family, as
        NAME:2, and follows those of its knobs that have the same values here.
        """
        Placer(self._handle).extend(list(elements))  # The iterable may be this line itself.

    def remove(self, place: Place | builtins.slice) -> None:
        """Take one place, or a slice of places, out of the line. Their elements stay defined."""
        if not isinstance(place, slice):
            index = self._resolve(place)
            place = slice(index, index + 1)
        places = range(len(self))[place]
        if places.step != 1:
            for index in sorted(places, reverse=True):
                self.remove(index)
        elif places:
            _abi.sxl_elements_remove(self._handle, places.start, places.stop)

    __delitem__ = remove

    def __setitem__(self, place: NoReturn, element: NoReturn) -> NoReturn:
        raise TypeError("set the element's attributes, or remove() it and insert() another")

    def __len__(self) -> int:
        count: int = _abi.sxl_elements_count(self._handle)
        return count

    @overload
    def __getitem__(self, place: Place) -> Element: ...
    @overload
    def __getitem__(self, place: builtins.slice) -> list[Element]: ...
    def __getitem__(self, place: Place | builtins.slice) -> Element | list[Element]:
        if isinstance(place, slice):
            return [element_at(self._handle, index) for index in range(len(self))[place]]
        if isinstance(place, str):
            return self._named(place)
        return element_at(self._handle, self._resolve(place))

    def __iter__(self) -> Iterator[Element]:
        index = 0
        while index < len(self):
            yield element_at(self._handle, index)
            index += 1

    def __contains__(self, item: object) -> bool:
        name = item.name if isinstance(item, Element) else item
        if not isinstance(name, str):
            return False
        try:
            found = self[self.find(name)]
            return found.name == name and item in (name, found)
        except NotFoundError:
            return False

    def __repr__(self) -> str:
        return f"<sixlane.Elements: {len(self)} places>"
