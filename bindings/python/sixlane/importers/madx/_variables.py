"""Reads the variables of a MAD-X instance, and leaves it as it was."""

import contextlib
import graphlib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..._base._errors import FormatError
from ._formulas import names_in

_HIDDEN_PREFIX = "__"  # MAD-X keeps the arguments of table() under such names.


def has_stopped(madx: Any) -> bool:
    """After STOP, EXIT or QUIT, MAD-X runs only the first statement of each input."""
    table = "sixlane_stopped"
    madx._libmadx.input(f"create, table={table}, column=pi; delete, table={table};")
    if is_left := table in madx.table:
        madx._libmadx.input(f"delete, table={table};")
    return is_left


@contextlib.contextmanager
def _other_random_numbers(madx: Any) -> Iterator[None]:
    """Reading `x := ranf()` draws a number, which the job's own generator must not miss."""
    if has_stopped(madx):  # The job is over, and OPTION would now corrupt MAD-X's memory.
        yield
        return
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
            if name not in left_out and not name.startswith(_HIDDEN_PREFIX):
                try:
                    variables[name] = library.get_var(name)
                except (RuntimeError, EOFError):
                    raise FormatError(
                        f"MAD-X stopped as it evaluated {name}, whose definition may be circular"
                    ) from None
    return {name: each for name, each in variables.items() if not isinstance(each.value, str)}
