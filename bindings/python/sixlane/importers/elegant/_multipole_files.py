"""Integrated multipoles, and the files that give them as fractions of a magnet's main field."""

import numpy as np

from .._common._document import Description
from ._settings import Settings, factorial

HIGHEST_ORDER = 100
_PLANES = ("NORMAL", "SKEW")


class Strengths:
    """Integrated multipoles, as knl + i ksl."""

    def __init__(self) -> None:
        self._terms: dict[int, complex] = {}

    def __bool__(self) -> bool:
        return bool(self._terms)

    def add(self, order: int, normal: float, skew: float = 0.0) -> None:
        """Add to one order."""
        if normal or skew:
            self._terms[order] = self._terms.get(order, 0) + complex(normal, skew)

    def described(self, normal: str = "knl", skew: str = "ksl") -> Description:
        """Return the attributes that hold them."""
        terms = [self._terms.get(order, 0j) for order in range(max(self._terms, default=-1) + 1)]
        return {normal: [z.real for z in terms], skew: [z.imag for z in terms]} if terms else {}


def add_from_file(
    settings: Settings, name: str, strengths: Strengths, order: int, main: float
) -> None:
    """Add the errors in the file `name`, for a main field of this order and strength."""
    is_limited = name == "SYSTEMATIC_MULTIPOLES" and settings.kind != "KOCT"
    least = [settings[f"MIN_{plane}_ORDER"] for plane in _PLANES]
    most = [settings[f"MAX_{plane}_ORDER"] for plane in _PLANES]
    if not (settings.text(name) and main):
        return
    page = settings.table(name)
    radius, orders = page.parameters.get("referenceRadius", 0.0), page.column("order")
    if not (radius > 0 and np.isin(orders, range(HIGHEST_ORDER)).all()):
        raise settings.error(
            f"{page.path} needs a positive referenceRadius, and orders below {HIGHEST_ORDER}"
        )

    def is_kept(n: int, plane: int) -> bool:
        return not is_limited or (n >= least[plane] and (most[plane] < 0 or n <= most[plane]))

    columns = orders, page.column("normal", "an"), page.column("skew", "bn")
    for n, normal, skew in zip(*(column.tolist() for column in columns), strict=True):
        scale = main * factorial(n) / factorial(order) / radius ** (n - order)
        strengths.add(int(n), scale * normal * is_kept(n, 0), -scale * skew * is_kept(n, 1))


def systematic_factor(settings: Settings) -> float:
    """Return the factor on the systematic errors."""
    return settings["SYSTEMATIC_MULTIPOLE_FACTOR"] if settings.kind != "KOCT" else 1.0


def ignore_idle_files(settings: Settings, *, steers: bool) -> None:
    """Accept the files of errors that are not imported, where they do not act."""
    for stem, acts in (("RANDOM", True), ("STEERING", steers)):
        name, factor = f"{stem}_MULTIPOLES", f"{stem}_MULTIPOLE_FACTOR"
        if not acts or (settings.is_given(factor) and not settings[factor]):
            settings.ignore(name)
        settings.ignore(factor)
