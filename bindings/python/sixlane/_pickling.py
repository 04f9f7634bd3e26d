"""Lines as bytes, for `pickle`. A checkpoint holds all of a line, which Xsuite's JSON does not."""

from typing import Any

from . import _files
from ._elements import Elements
from ._job import TrackJob
from ._user_elements import give_user_code, take_user_code


def reduce_line(line: Elements) -> tuple[object, ...]:
    """Return what `__reduce__` gives for a line."""
    saved = _files.bytes_of(TrackJob(line).save)
    return restore_line, (saved, line.trust_source, take_user_code(line))


def restore_line(saved: bytes, trust_source: bool, user_code: dict[str, Any]) -> Elements:
    """Make a pickled line again."""
    line = _files.from_bytes(TrackJob.load, saved).elements
    line.trust_source = trust_source
    give_user_code(line, user_code)
    return line
