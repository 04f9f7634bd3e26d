"""Lattices from other codes.

Each code has one module, with a subclass of `Source`. It imports that code's package only when
it is needed.
"""

from collections.abc import Sequence
from pathlib import Path

from ._source import ReferenceOptions, Source
from .madx import MadxSource
from .pyat import PyatSource
from .xsuite import XsuiteSource

__all__ = ["ReferenceOptions", "Source", "open_source"]

# Files that none of these recognises are taken for Xsuite's JSON, which is also our own format.
_SOURCES: tuple[type[Source], ...] = (PyatSource, MadxSource)


def open_source(paths: Sequence[Path], sequence: str | None, options: ReferenceOptions) -> Source:
    """Load the lattice in some files, with the importer of the code that they are written for."""
    recognised = (source for source in _SOURCES if any(map(source.recognises, paths)))
    return next(recognised, XsuiteSource)(paths, sequence, options)
