"""Reads the variables of a MAD-X instance, and leaves it as it was."""

import contextlib
import graphlib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..._base._errors import FormatError
from ._formulas import names_in

OWN_PREFIX = "sixlane_"
_HIDDEN_PREFIXES = (OWN_PREFIX, "__")  # MAD-X keeps the arguments of table() in the second kind.


@contextlib.contextmanager
def _other_random_numbers(madx: Any) -> Iterator[None]:
    """Reading `x := ranf()` draws a number, which the job's own generator must not miss."""
    kind, stream = madx.options.rand, madx.options.randid
    madx._libmadx.input(f"option, rand={'best' if kind == 'default' else 'default'}")
    try:
        yield
    finally:
        if madx:
            madx._libmadx.input(f"option, rand={kind}, randid={stream}")


def circular(definitions: Mapping[str, str]) -> set[str]:
    """Return the variables whose definitions never end. Reading one would stop MAD-X."""
    sorter = graphlib.TopologicalSorter({key: names_in(text) for key, text in definitions.items()})
    with contextlib.suppress(graphlib.CycleError):
        sorter.prepare()
    left = set(definitions)
    while ready := sorter.get_ready():
        sorter.done(*ready)
        left.difference_update(ready)
    return left


def read_variables(madx: Any, left_out: Collection[str]) -> dict[str, Any]:
    """Return cpymad's Parameter for each variable that holds a number."""
    library, variables = madx._libmadx, {}
    with _other_random_numbers(madx):
        for name in library.get_globals():
            if name not in left_out and not name.startswith(_HIDDEN_PREFIXES):
                try:
                    variables[name] = library.get_var(name)
                except (RuntimeError, EOFError):
                    raise FormatError(
                        f"MAD-X stopped as it evaluated {name}, whose definition may be circular"
                    ) from None
    return {name: each for name, each in variables.items() if not isinstance(each.value, str)}
