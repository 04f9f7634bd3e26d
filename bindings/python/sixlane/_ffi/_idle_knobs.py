"""The warning for a knob that an assignment has made, and that may be a misspelt one."""

import contextlib
import difflib
import warnings

from .._base._errors import NotFoundError
from . import _abi
from ._handle import Handle
from ._table import Table

NEW_KNOBS = "new knobs"
"""The key, in a line's `kept`, of the knobs that were made since the line was last used."""


def warn_of_idle_knobs(line: Handle) -> None:
    """Warn once of each new knob that drives nothing, if it looks like a misspelling."""
    if not (new := line.kept.pop(NEW_KNOBS, None)):
        return
    knobs = Table(_abi.sxl_elements_describe_knobs(line, None))
    idle = new.intersection(knobs.name[knobs.readers == 0].tolist())
    active = {name.lower(): name for name in knobs.name[knobs.readers > 0].tolist()} if idle else {}
    for name in sorted(idle)[:10]:
        if hint := _hint(line, name, active):
            warnings.warn(f"the new knob {name!r} drives nothing; {hint}", stacklevel=4)


def _hint(line: Handle, name: str, active: dict[str, str]) -> str | None:
    element, _, attribute = name.rpartition(".")
    # The first finds a family too, and the second an element with no place.
    for find, *arguments in ((_abi.sxl_elements_find, 0), (_abi.sxl_elements_get_type,)):
        with contextlib.suppress(NotFoundError):
            find(line, element, *arguments)
            return f"{element!r} has no attribute {attribute!r}"
    near = difflib.get_close_matches(name.lower(), active, n=1, cutoff=0.65)
    return f"did you mean {active[near[0]]!r}?" if near else None
