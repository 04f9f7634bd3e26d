"""Takes the random kicks out of a lattice, since no two codes draw the same numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..._lattice._element import Element
from ..._lattice._elements import Elements

REMARK = ", both without random kicks"
"""What follows the name of a peer that has lost some."""

_MEAN, _PHOTONS = 1, (2, 3)  # Values of radiation_flag.
_WHITE_NOISE = 1  # A Mode of a variable multipole.


def _quiet_values(element: Any, *, radiates: bool) -> dict[str, Any]:
    """Return the attributes to change. Ours have the names that Xsuite and pyAT give them."""
    method = str(getattr(element, "PassMethod", ""))
    if radiates and getattr(element, "radiation_flag", 0) in _PHOTONS:
        return {"radiation_flag": _MEAN}
    if method.endswith("QuantPass"):
        return {"PassMethod": method.removesuffix("QuantPass") + "RadPass"}
    if method.endswith("QuantDiffPass"):
        return {"PassMethod": "IdentityPass"}
    names = ("uncorrelated_gauss_noise", "correlated_gauss_noise")
    if method == "CrabCavityPass":
        names = ("SigPhi", "SigVV")
    elif method == "VariableThinMPolePass" and element.Mode == _WHITE_NOISE:
        names = ("AmplitudeA", "AmplitudeB")
    values = {name: getattr(element, name, 0) for name in names}
    return {name: 0 * value for name, value in values.items() if np.any(value)}


def remove_from_elements(elements: Iterable[Any], *, radiates: bool) -> bool:
    """Change elements of ours, of Xsuite or of pyAT. Return whether any had random kicks.

    Args:
        elements: The elements, whose photons become the mean loss.
        radiates: Whether their line lets a `radiation_flag` act.
    """
    found = False
    for element in elements:
        for name, value in _quiet_values(element, radiates=radiates).items():
            setattr(element, name, value)
            found = True
    return found


def _with_parents(line: Elements) -> Iterable[Element]:
    names = set(line.describe().name.tolist())
    pending = list(names)
    while pending:
        element = line[pending.pop()]
        yield element
        if (parent := getattr(element, "parent_name", None)) and parent not in names:
            names.add(parent)
            pending.append(parent)


def remove_from_line(line: Elements) -> bool:
    """Do the same for our line, with the parents of its slices."""
    return remove_from_elements(_with_parents(line), radiates=line.radiation)
