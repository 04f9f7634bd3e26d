"""Results as pandas' data frames."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._optional import require


def data_frame(columns: Mapping[str, Any], rest: Mapping[str, Any]) -> Any:
    """Return a data frame of a copy of `columns`, with all else that `rest` holds in its `attrs`.

    An array with further axes becomes a column for each entry: `mean` gives `mean_0` and so on.
    """
    pandas = require("pandas", "pandas", "to_pandas()")
    flat = {
        "_".join([name, *map(str, entry)]): values[(slice(None), *entry)]
        for name, values in columns.items()
        for entry in np.ndindex(values.shape[1:])
    }
    result = pandas.DataFrame(flat, copy=True)
    # pandas compares attrs when it joins data frames, and cannot compare arrays.
    others = [name for name in rest if name not in columns]
    result.attrs = {name: np.asarray(rest[name]).tolist() for name in others}
    return result


def columns_of(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table's rows, as arrays whose first axes are of one length."""
    arrays = {name: values for name, values in table.items() if np.ndim(values) > 0}
    if not arrays:
        return {name: np.array([value]) for name, value in table.items()}
    if "particle_id" in arrays and np.ndim(table.get("x", 0)) > 1:
        return _one_row_a_sample(arrays)
    rows = len(next(iter(arrays.values())))
    return {name: values for name, values in arrays.items() if len(values) == rows}


def _one_row_a_sample(record: dict[str, Any]) -> dict[str, Any]:
    shape = record["x"].shape
    grids = {"sample": np.arange(shape[0])[:, None], **record}
    if "at_element" in grids:
        grids["at_element"] = grids["at_element"][:, None]
    return {name: np.broadcast_to(values, shape).ravel() for name, values in grids.items()}
