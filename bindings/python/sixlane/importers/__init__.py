"""Lattices from other codes.

Each code has one subpackage, with a subclass of `Importer`. It imports that code's package
only when it is needed.
"""

import contextlib
import warnings
from collections.abc import Sequence
from pathlib import Path

from .._base._errors import ArgumentError
from .._lattice._elements import Elements
from .._lattice._model import AS_IN_FILE, Model, apply_model, state_of_rf
from ._common._importer import Importer, ReferenceOptions
from ._foreign import refuse_foreign
from .elegant import ElegantImporter
from .madx import MadxImporter
from .pyat import PyatImporter
from .xsuite import XsuiteImporter

__all__ = ["Importer", "ReferenceOptions", "XsuiteImporter", "open_importer"]

# Files that none of these recognises are taken for Xsuite's JSON, which is also our own format.
_IMPORTERS: tuple[type[Importer], ...] = (PyatImporter, ElegantImporter, MadxImporter)


def _warn_of_idle(line: Elements, names: Sequence[str]) -> None:
    """Warn of each of these knobs from which no element's number follows."""
    knobs = {name.lower() for name in line.vars} if names else set()
    for name in dict.fromkeys(names):
        if name.lower() in knobs and name in line.vars:
            reached = line.vars.drives(name).name.tolist()
            # The other lines of an Environment have numbers that this line cannot read.
            if all(each.lower() in knobs or each not in line.vars for each in reached):
                warnings.warn(f"the knob {name!r} drives no element of this line", stacklevel=3)


def open_importer(
    paths: Sequence[Path],
    sequence: str | None,
    options: ReferenceOptions,
    *,
    periods: int | None = None,
    model: Model = AS_IN_FILE,
    default: Model = AS_IN_FILE,
    trust_source: bool = False,
    ignore_unsupported: bool = False,
    settings: Sequence[tuple[str, str]] = (),
) -> Importer:
    """Load the lattice in some files, with the importer of the code that they are written for.

    Args:
        paths: The files, in the order in which to read them.
        sequence: The name of one lattice, of several.
        options: Changes to the reference particle.
        periods: The number of cells of a pyAT lattice, in place of its periodicity.
        model: What the user asks for. It is an error if the lattice cannot have it.
        default: What holds for a lattice whose cavities are off, unless the user asks.
        trust_source: Whether code in the files may run.
        ignore_unsupported: The line's option of that name.
        settings: Knobs or numbers of elements, each with its value or expression, in order.
    """
    for path in paths:
        refuse_foreign(path, is_elegant=ElegantImporter.recognises(path))
    recognised = (each for each in _IMPORTERS if any(map(each.recognises, paths)))
    kind = next(recognised, XsuiteImporter)
    importer: Importer
    if kind is PyatImporter:
        importer = PyatImporter(
            paths, sequence, options, periods, model, default, trust_source=trust_source
        )
    elif periods is not None:
        raise ArgumentError("--periods is for pyAT's files, since only they have a periodicity")
    elif kind is ElegantImporter:
        importer = ElegantImporter(paths, sequence, options, settings=settings)
        settings = importer.other_settings
    else:
        importer = kind(paths, sequence, options, trust_source=trust_source)
    with contextlib.ExitStack() as on_failure:
        line = on_failure.enter_context(importer).elements
        line.ignore_unsupported = ignore_unsupported
        for name, value in settings:
            line.vars.set(name, value)
        _warn_of_idle(line, [name for name, _ in settings])
        importer.knob_settings = settings
        if isinstance(importer, PyatImporter):
            model = importer.model
        elif (model, default) != (AS_IN_FILE, AS_IN_FILE):
            model = model.completed(default, state_of_rf(line))
        importer.is_edited = apply_model(line, model)
        on_failure.pop_all()
    return importer
