"""The warning for a knob that an assignment has made, and that may be a misspelt one."""

import difflib
import warnings

from . import _abi
from ._handle import Handle
from ._table import Table

NEW_KNOBS = "new knobs"
"""The key, in a line's `kept`, of the knobs that were made since the line was last used."""


def warn_of_idle_knobs(line: Handle) -> None:
    """Warn once of each new knob that drives nothing, if its name is near that of one that does."""
    if not (new := line.kept.pop(NEW_KNOBS, None)):
        return
    knobs = Table(_abi.sxl_elements_describe_knobs(line, None))
    idle = new.intersection(knobs.name[knobs.readers == 0].tolist())
    active = {name.lower(): name for name in knobs.name[knobs.readers > 0].tolist()} if idle else {}
    for name in sorted(idle)[:10]:
        for near in difflib.get_close_matches(name.lower(), active, n=1, cutoff=0.65):
            warnings.warn(
                f"the new knob {name!r} drives nothing; did you mean {active[near]!r}?",
                stacklevel=4,
            )
