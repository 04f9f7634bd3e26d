"""Writes Python's forms of targets and variables in the notation that the library reads."""

from collections.abc import Iterable, Iterator, Mapping

from .._base._errors import ArgumentError
from .._ffi._function import checked_real, checked_text

Names = str | Iterable[str]
Limits = tuple[float | None, float | None]
Variables = Names | Mapping[str, Limits | str | None]
"""Texts; or names, each with its lower and upper bound, or with settings such as "min=0"."""
Targets = Names | Mapping[str, float | Limits | str]
"""Texts; or values, each with a goal, a lower and an upper limit, or a text such as "<200"."""


def listed(noun: str, names: Names) -> list[str]:
    """Return the texts that an argument stands for: itself, or its items."""
    texts = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return [checked_text(noun, text).decode() for text in texts]


def _limits(name: str, limits: object, marks: tuple[str, str]) -> list[str]:
    pair = list(limits) if isinstance(limits, Iterable) else []
    if len(pair) != len(marks):
        raise ArgumentError(f"{name} has {limits!r}, but limits are a pair, with None for no limit")
    given = [(mark, limit) for mark, limit in zip(marks, pair, strict=True) if limit is not None]
    return [f"{mark}{checked_real(name, limit)!r}" for mark, limit in given]


def variable_texts(vary: Variables) -> Iterator[str]:
    """Yield the text of each variable."""
    for name in listed("a variable", vary):
        settings = vary[name] if isinstance(vary, Mapping) else None
        if settings is None:
            yield name
        elif isinstance(settings, str):
            yield f"{name},{settings}"
        else:
            yield ",".join([name, *_limits(name, settings, ("min=", "max="))])


def _goals(name: str, goal: object) -> list[str]:
    if isinstance(goal, str):
        return [goal if goal.lstrip().startswith(("=", "<", ">", "+=", "-=")) else f"={goal}"]
    if not isinstance(goal, Iterable) or getattr(goal, "shape", None) == ():
        return [f"={checked_real(name, goal)!r}"]
    if limits := _limits(name, goal, (">", "<")):
        return limits
    raise ArgumentError(f"the target {name} has no limit")


def target_texts(targets: Targets) -> Iterator[str]:
    """Yield the text of each target."""
    for name in listed("a target", targets):
        goals = _goals(name, targets[name]) if isinstance(targets, Mapping) else [""]
        yield from (f"{name} {goal}".rstrip() for goal in goals)
