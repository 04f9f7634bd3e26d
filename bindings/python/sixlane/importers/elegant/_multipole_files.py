"""Integrated multipoles, and the files that give them as fractions of a magnet's main field."""

import itertools
import math
import random

import numpy as np
from numpy.typing import NDArray

from .._common._document import Description
from ._settings import Settings, factorial

HIGHEST_ORDER = 100
_PLANES = ("NORMAL", "SKEW")
_CUTOFF = 2.0  # Of random errors, in sigmas.


class Strengths:
    """Integrated multipoles, whose `terms` are knl + i ksl by order."""

    def __init__(self) -> None:
        self.terms: dict[int, complex] = {}

    def __bool__(self) -> bool:
        return bool(self.terms)

    def add(self, order: int, normal: float, skew: float = 0.0) -> None:
        """Add to one order."""
        if normal or skew:
            self.terms[order] = self.terms.get(order, 0) + complex(normal, skew)

    def described(self, normal: str = "knl", skew: str = "ksl") -> Description:
        """Return the attributes that hold them."""
        terms = [self.terms.get(order, 0j) for order in range(max(self.terms, default=-1) + 1)]
        return {normal: [z.real for z in terms], skew: [z.imag for z in terms]} if terms else {}


def _draw(generator: random.Random) -> float:
    """Return a Gaussian number within the cutoff. By rejection, it is the same on every host."""
    while True:
        value = generator.uniform(-_CUTOFF, _CUTOFF)
        if generator.random() < math.exp(-(value**2) / 2):
            return value


def _drawn(settings: Settings, count: int) -> NDArray[np.float64]:
    """Return the factors on normal and skew errors, which depend on the name and its repeat."""
    name, draws = settings.definition.name, settings.surroundings.draws
    draws[name] += 1
    generator = random.Random(f"{name}#{draws[name]}")
    settings.is_random = settings.depends_on_place = True
    settings.remarks.append(
        "random multipoles are drawn once, by the import, and are not the ones that elegant draws"
    )
    return np.array([[_draw(generator) for _ in range(count)] for _ in _PLANES])


def add_from_file(
    settings: Settings, name: str, strengths: Strengths, order: int, main: float
) -> None:
    """Add the errors in the file `name`, for a main field of this order and strength."""
    is_limited = settings.is_known("MAX_NORMAL_ORDER")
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

    # A CCBEND takes the strength of its own REFERENCE_ORDER for that of the file's.
    if (own := page.parameters.get("referenceOrder", -1.0)) >= 0 and own != order:
        if settings.kind != "CCBEND" or own not in range(HIGHEST_ORDER):
            raise settings.error(f"{page.path} has the referenceOrder {own:g}, and not {order}")
        order = int(own)

    def is_kept(n: int, plane: int) -> bool:
        return not is_limited or (n >= least[plane] and (most[plane] < 0 or n <= most[plane]))

    errors = np.array([page.column("normal", "an"), page.column("skew", "bn")])
    columns = orders, *(errors * _drawn(settings, len(orders)) if "RANDOM" in name else errors)
    for n, normal, skew in zip(*(column.tolist() for column in columns), strict=True):
        scale = main * factorial(n) / factorial(order) / radius ** (n - order)
        strengths.add(int(n), scale * normal * is_kept(n, 0), -scale * skew * is_kept(n, 1))


def factor_on(settings: Settings, name: str) -> float:
    """Return the factor on the errors in a file, which is 1 for a type that has none."""
    factor = f"{name.removesuffix('S')}_FACTOR"
    return settings[factor] if settings.is_known(factor) else 1.0


def add_body_errors(
    settings: Settings, strengths: Strengths, order: int, main: float, prefix: str = ""
) -> None:
    """Add the systematic and the random errors of a main field."""
    for name in (f"{prefix}SYSTEMATIC_MULTIPOLES", f"{prefix}RANDOM_MULTIPOLES"):
        add_from_file(settings, name, strengths, order, main * factor_on(settings, name))


def add_steering(
    settings: Settings, strengths: Strengths, *kicks: complex, name: str = "STEERING_MULTIPOLES"
) -> None:
    """Add the errors of correctors. Each is a horizontal one, rolled to give its kick x + i y."""
    errors = Strengths()
    add_from_file(settings, name, errors, 0, factor_on(settings, name) * any(kicks))
    for (order, error), kick in itertools.product(errors.terms.items(), filter(None, kicks)):
        term = -error.real * abs(kick) * (abs(kick) / kick) ** (order + 1)
        strengths.add(order, term.real, term.imag)


def ignore_idle_random_errors(settings: Settings) -> None:
    """Accept a corrector's random errors, which are not imported, if they do not act."""
    if settings.is_given("RANDOM_MULTIPOLE_FACTOR") and not settings["RANDOM_MULTIPOLE_FACTOR"]:
        settings.ignore("RANDOM_MULTIPOLES")
    settings.ignore("RANDOM_MULTIPOLE_FACTOR")
