"""Particle tracking through accelerators, on CPU vector units and OpenCL devices.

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

from ._errors import (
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
    "Buffer": "_buffer",
    "Callback": "_user_elements",
    "Controller": "_controller",
    "DynamicAperture": "_dynamic_aperture",
    "ELECTRON_MASS": "_reference",
    "Element": "_element",
    "ElementFunction": "_user_elements",
    "Elements": "_elements",
    "FieldLines": "_charges",
    "GridField": "_poisson",
    "Kernel": "_kernel",
    "LocalMemory": "_kernel",
    "FrequencyMap": "_frequency_map",
    "LossMap": "_loss_map",
    "MomentumAcceptance": "_momentum_acceptance",
    "PROTON_MASS": "_reference",
    "Particles": "_particles",
    "PointCharges": "_charges",
    "PoissonSolver": "_poisson",
    "Profile": "_profile",
    "Program": "_program",
    "RecordStream": "_record_stream",
    "Reference": "_reference",
    "Source": "_source",
    "State": "_particles",
    "Study": "_study",
    "Table": "_table",
    "TrackJob": "_job",
    "Twiss": "_optics",
    "UserElement": "_user_elements",
    "XsuiteElements": "importers.xsuite",
    "XsuiteTracker": "importers.xsuite",
    "aligned_array": "_aligned",
    "devices": "_controller",
    "element_types": "_element",
    "from_madx": "importers.madx",
    "from_pyat": "importers.pyat",
    "from_xsuite": "importers.xsuite",
    "particle_fields": "_particles",
    "particles_from_pyat": "importers.pyat",
    "particles_to_pyat": "importers.pyat",
    "version": "_library",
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
    "Kernel",
    "LibraryError",
    "LocalMemory",
    "LossMap",
    "MissingPackageError",
    "MomentumAcceptance",
    "NoSolutionError",
    "NotFoundError",
    "OutOfMemoryError",
    "Particles",
    "PointCharges",
    "PoissonSolver",
    "Profile",
    "Program",
    "RecordStream",
    "Reference",
    "Source",
    "State",
    "StructureError",
    "Study",
    "Table",
    "TrackJob",
    "Twiss",
    "UnsupportedError",
    "UserElement",
    "XsuiteElements",
    "XsuiteTracker",
    "aligned_array",
    "devices",
    "element_types",
    "from_madx",
    "from_pyat",
    "from_xsuite",
    "particle_fields",
    "particles_from_pyat",
    "particles_to_pyat",
    "version",
]

if TYPE_CHECKING:
    from ._aligned import aligned_array
    from ._buffer import Buffer
    from ._charges import FieldLines, PointCharges
    from ._controller import Controller, devices
    from ._dynamic_aperture import DynamicAperture
    from ._element import Element, element_types
    from ._elements import Elements
    from ._frequency_map import FrequencyMap
    from ._job import TrackJob
    from ._kernel import Kernel, LocalMemory
    from ._library import version
    from ._loss_map import LossMap
    from ._momentum_acceptance import MomentumAcceptance
    from ._optics import Twiss
    from ._particles import Particles, State, particle_fields
    from ._poisson import GridField, PoissonSolver
    from ._profile import Profile
    from ._program import Program
    from ._record_stream import RecordStream
    from ._reference import ELECTRON_MASS, PROTON_MASS, Reference
    from ._source import Source
    from ._study import Study
    from ._table import Table
    from ._user_elements import Callback, ElementFunction, UserElement
    from .importers.madx import from_madx
    from .importers.pyat import from_pyat, particles_from_pyat, particles_to_pyat
    from .importers.xsuite import XsuiteElements, XsuiteTracker, from_xsuite


def _element_type_names() -> list[str]:
    return list(import_module("._element", __name__).type_summaries())


def __getattr__(name: str) -> "type[Element]":
    # Annotated for the element classes, the only names that a type checker cannot see above.
    if name in _LAZY:
        value = getattr(import_module(f".{_LAZY[name]}", __name__), name)
    elif name[:1].isupper() and name in _element_type_names():
        value = import_module("._element", __name__).element_class(name)
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value
    return cast("type[Element]", value)


def __dir__() -> list[str]:
    return sorted({*__all__, *_element_type_names()})
