"""Particle tracking through accelerators, on CPU vector units and GPUs.

>>> import sixlane as sl
>>> ring = sl.Elements([sl.Drift(length=2.0)], reference=sl.Reference(p0c=7e12))
>>> beam = sl.Particles(ring.reference, px=[0.0, 1e-3])
>>> sl.TrackJob(ring, beam, device="cpu").track(turns=10, progress=False)
>>> beam.x.round(6).tolist()
[0.0, 0.02]

Each type of element is a class of this module; `element_types()` lists them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from ._base._errors import (
    ArgumentError,
    BusyError,
    CancelledError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    LibraryError,
    MissingPackageError,
    NoSolutionError,
    NotFoundError,
    OutOfMemoryError,
    StructureError,
    UnsupportedError,
)

# The rest loads on first use, so that the command can handle Ctrl-C before NumPy's slow import.
_LAZY = {
    "Buffer": "_programs._buffer",
    "Callback": "_lattice._user_elements",
    "Controller": "_devices._controller",
    "DynamicAperture": "_studies._dynamic_aperture",
    "ELECTRON_MASS": "_particles._reference",
    "Element": "_lattice._element",
    "ElementFunction": "_lattice._user_elements",
    "Elements": "_lattice._elements",
    "Knobs": "_lattice._knobs",
    "FieldLines": "_electrostatics._charges",
    "GridField": "_electrostatics._poisson",
    "Kernel": "_programs._kernel",
    "LocalMemory": "_programs._kernel",
    "FrequencyMap": "_studies._frequency_map",
    "Instability": "_studies._instability",
    "LossMap": "_studies._loss_map",
    "Match": "_matching._match",
    "MatchResult": "_matching._match",
    "MomentumAcceptance": "_studies._momentum_acceptance",
    "PROTON_MASS": "_particles._reference",
    "Particles": "_particles._particles",
    "PointCharges": "_electrostatics._charges",
    "PoissonSolver": "_electrostatics._poisson",
    "Profile": "_tracking._profile",
    "Program": "_programs._program",
    "RecordStream": "_tracking._record_stream",
    "Reference": "_particles._reference",
    "Selection": "_lattice._selection",
    "Source": "_beams._source",
    "State": "_particles._particles",
    "Study": "_studies._study",
    "Survey": "_lattice._survey",
    "Table": "_ffi._table",
    "TaylorMap": "_taylor._map",
    "NormalForm": "_taylor._normal_form",
    "DrivingTerms": "_taylor._normal_form",
    "TrackJob": "_tracking._job",
    "Twiss": "_optics._twiss",
    "UserElement": "_lattice._user_elements",
    "XsuiteElements": "importers.xsuite",
    "XsuiteTracker": "importers.xsuite",
    "aligned_array": "_devices._aligned",
    "devices": "_devices._controller",
    "element_types": "_lattice._element",
    "from_elegant": "importers.elegant",
    "from_madx": "importers.madx",
    "from_pyat": "importers.pyat",
    "from_xsuite": "importers.xsuite",
    "particle_fields": "_particles._particles",
    "particles_from_pyat": "importers.pyat",
    "particles_to_pyat": "importers.pyat",
    "version": "_ffi._library",
}

__all__ = [
    "ELECTRON_MASS",
    "PROTON_MASS",
    "ArgumentError",
    "Buffer",
    "BusyError",
    "Callback",
    "CancelledError",
    "Controller",
    "DeviceError",
    "DrivingTerms",
    "DynamicAperture",
    "Element",
    "ElementFunction",
    "Elements",
    "Error",
    "FieldLines",
    "FileError",
    "FormatError",
    "FrequencyMap",
    "GridField",
    "Instability",
    "Kernel",
    "Knobs",
    "LibraryError",
    "LocalMemory",
    "LossMap",
    "Match",
    "MatchResult",
    "MissingPackageError",
    "MomentumAcceptance",
    "NoSolutionError",
    "NormalForm",
    "NotFoundError",
    "OutOfMemoryError",
    "Particles",
    "PointCharges",
    "PoissonSolver",
    "Profile",
    "Program",
    "RecordStream",
    "Reference",
    "Selection",
    "Source",
    "State",
    "StructureError",
    "Study",
    "Survey",
    "Table",
    "TaylorMap",
    "TrackJob",
    "Twiss",
    "UnsupportedError",
    "UserElement",
    "XsuiteElements",
    "XsuiteTracker",
    "aligned_array",
    "devices",
    "element_types",
    "from_elegant",
    "from_madx",
    "from_pyat",
    "from_xsuite",
    "particle_fields",
    "particles_from_pyat",
    "particles_to_pyat",
    "version",
]

if TYPE_CHECKING:
    from ._beams._source import Source
    from ._devices._aligned import aligned_array
    from ._devices._controller import Controller, devices
    from ._electrostatics._charges import FieldLines, PointCharges
    from ._electrostatics._poisson import GridField, PoissonSolver
    from ._ffi._library import version
    from ._ffi._table import Table
    from ._lattice._element import Element, element_types
    from ._lattice._elements import Elements
    from ._lattice._knobs import Knobs
    from ._lattice._selection import Selection
    from ._lattice._survey import Survey
    from ._lattice._user_elements import Callback, ElementFunction, UserElement
    from ._matching._match import Match, MatchResult
    from ._optics._twiss import Twiss
    from ._particles._particles import Particles, State, particle_fields
    from ._particles._reference import ELECTRON_MASS, PROTON_MASS, Reference
    from ._programs._buffer import Buffer
    from ._programs._kernel import Kernel, LocalMemory
    from ._programs._program import Program
    from ._studies._dynamic_aperture import DynamicAperture
    from ._studies._frequency_map import FrequencyMap
    from ._studies._instability import Instability
    from ._studies._loss_map import LossMap
    from ._studies._momentum_acceptance import MomentumAcceptance
    from ._studies._study import Study
    from ._taylor._map import TaylorMap
    from ._taylor._normal_form import DrivingTerms, NormalForm
    from ._tracking._job import TrackJob
    from ._tracking._profile import Profile
    from ._tracking._record_stream import RecordStream
    from .importers.elegant import from_elegant
    from .importers.madx import from_madx
    from .importers.pyat import from_pyat, particles_from_pyat, particles_to_pyat
    from .importers.xsuite import XsuiteElements, XsuiteTracker, from_xsuite


def _element_type_names() -> list[str]:
    return list(import_module("._lattice._element", __name__).type_summaries())


def __getattr__(name: str) -> "type[Element]":
    # Annotated for the element classes, the only names that a type checker cannot see above.
    if name in _LAZY:
        value = getattr(import_module(f".{_LAZY[name]}", __name__), name)
    elif name[:1].isupper() and name in _element_type_names():
        value = import_module("._lattice._element_classes", __name__).element_class(name)
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value
    return cast("type[Element]", value)


def __dir__() -> list[str]:
    return sorted({*__all__, *_element_type_names()})
