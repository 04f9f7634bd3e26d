"""The interface of an importer, and its options for the reference particle."""

import contextlib
import dataclasses
from abc import abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..._base._errors import ArgumentError, NotFoundError
from ..._lattice._elements import Elements
from ..._particles._reference import Reference
from ._peer import Peer

HOW_TO_PICK = "with sequence= (--sequence)"


@dataclass(frozen=True)
class ReferenceOptions:
    """What the user says of the reference particle. It takes the place of what the lattice says."""

    p0c: float | None = None
    mass0: float | None = None
    q0: float | None = None

    def apply(self, own: Reference | None) -> Reference | None:
        """Return the reference particle to use, given the lattice's own."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        if not given:
            return own
        if own is None and self.p0c is None:
            raise ArgumentError("the lattice has no reference particle: give --p0c too")
        reference = Reference(**given) if own is None else dataclasses.replace(own, **given)
        return Elements(reference=reference).reference  # The C library checks its values.


class Importer(contextlib.AbstractContextManager["Importer"]):
    """Loads a lattice from another code's files. Leaving its context ends that code's process.

    Args:
        paths: The files, in the order in which to read them.
        sequence: The name of one lattice, of several.
        options: Changes to the reference particle.
        trust_source: Whether code in the files may run as it would in their own program.

    Attributes:
        elements: The lattice, in our elements.
        files: Any that were read besides `paths`.
        is_edited: Whether a command's options have changed the model of `elements`.
        peer_takes_edits: Whether `peer` then tracks the changed lattice.
        knob_settings: What `--set` has changed in `elements`: names, and values or expressions.
        peer_takes_settings: Whether `peer` then tracks with those.
        advice_on_reference: What to tell the user of a lattice with no reference particle.
    """

    elements: Elements
    files: Sequence[Path] = ()
    is_edited = False
    peer_takes_edits = False
    knob_settings: Sequence[tuple[str, str]] = ()
    peer_takes_settings = False
    advice_on_reference = "give --p0c, with --mass0 and --q0 unless it is a proton"

    @abstractmethod
    def __init__(
        self,
        paths: Sequence[Path],
        sequence: str | None,
        options: ReferenceOptions,
        *,
        trust_source: bool = False,
    ) -> None: ...

    @staticmethod
    @abstractmethod
    def recognises(path: Path) -> bool:
        """Return whether a file is written for this code, without importing the code."""

    @abstractmethod
    def peer(self) -> Peer:
        """Set up the lattice for tracking in its own code. It must have a reference particle."""

    def __exit__(self, *_exception: object) -> None:
        pass


def pick(name: str | None, names: Collection[str], noun: str) -> str:
    """Return `name` if it is one of `names`, or the only one if it is None."""
    known = ", ".join(names) or "none"
    if name is None:
        if len(names) != 1:
            raise ArgumentError(
                f"there are {len(names)} {noun}s, so one must be picked, {HOW_TO_PICK}: {known}"
            )
        return next(iter(names))
    if name not in names:
        raise NotFoundError(f"there is no {noun} {name!r}; the {noun}s are: {known}")
    return name
