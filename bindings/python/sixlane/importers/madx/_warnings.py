"""Shortens MAD-X's warnings, which may be thousands of one kind."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..._base._format import counted

_MOST_KINDS = 12
_NAME_OR_NUMBER = re.compile(r"[\d_]|\.\w")


def _kind(text: str) -> tuple[str, ...]:
    """Return the words that are left without names and numbers."""
    words = text.split()
    if len(words) > 1 and words[-2].endswith(":"):
        del words[-1]
    return tuple(word for word in words if not _NAME_OR_NUMBER.search(word))


def summarise(texts: Iterable[str]) -> list[str]:
    """Return a line for each kind of warning, the rarest first."""
    kinds = defaultdict(list)
    for text in dict.fromkeys(texts):
        kinds[_kind(text)].append(text)
    lines = [
        f"{first} (and {len(others):,} more of this kind)" if others else first
        for first, *others in sorted(kinds.values(), key=len)
    ]
    if rest := lines[_MOST_KINDS:]:
        return [*lines[:_MOST_KINDS], f"and {counted(len(rest), 'other kind')}"]
    return lines
