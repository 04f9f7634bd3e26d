"""Compute a ring's amplitude detuning and resonance driving terms, from its Taylor map."""

import argparse
import json
import warnings
from pathlib import Path
from typing import Any

import sixlane as sl
from sixlane._lattice._model import describe_model

from . import _lattice, _optics, _options, _outputs
from ._printing import print_columns

_LEADING = 6  # The terms that are printed of each degree.
_MOST_DEGREE = 6
_PLOTTED_DEGREE = 4
_ROUNDING = 1e-9  # A term is taken for 0 below this, in the units of its group or of the largest.
_MOST_RESONANCES = 12
_DETUNING_ORDER = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    _lattice.add_arguments(parser)
    _optics.add_arguments(parser, needs_ring=True)
    parser.add_argument(
        "--order",
        type=_options.count_from(1),
        default=3,
        metavar="N",
        help="the map's order (default: 3, the least that gives the amplitude detuning)",
    )
    parser.add_argument(
        "--terms",
        nargs="+",
        metavar="NAME",
        help="the driving terms to give, such as f3000 and h20001 (default: the leading ones)",
    )
    parser.add_argument("--json", action="store_true", help="print the values as JSON")
    parser.add_argument(
        "--plot",
        type=_outputs.output_of(_outputs.PICTURE),
        metavar="FILE",
        help="draw the driving terms along the ring, as .png, .pdf or .svg",
    )


def _leading_terms(form: "sl.NormalForm") -> list[str]:
    """Return the digits of the largest terms of each degree, and of the first chromatic ones."""
    import numpy as np  # noqa: PLC0415 (the commands start without it)

    powers = form.term_powers
    transverse, longitudinal = powers[:, :4], powers[:, 4:].sum(axis=1)
    # Of a term and its conjugate, the usual one has the larger digits.
    is_usual = np.array([row > [row[i] for i in (1, 0, 3, 2)] for row in transverse.tolist()], bool)
    sizes, drives = abs(form.f_series[:, 0]), abs(form.h_series[:, 0])

    def largest(rows: Any, moduli: Any) -> Any:
        rows = rows[np.argsort(-moduli[rows], kind="stable")]
        return rows[moduli[rows] > _ROUNDING * moduli[rows].max(initial=1)]

    groups = [(3, 0), *([(2, 1), (1, 2)] if form.method == "4d" else [])]
    terms = []
    for degree, delta in (*groups, *((degree, 0) for degree in range(4, _MOST_DEGREE + 1))):
        rows = np.flatnonzero(
            is_usual & (transverse.sum(axis=1) == degree) & (longitudinal == delta)
        )
        # The terms that a resonance makes infinite come first, and h tells how large they are.
        is_resonant = np.isnan(sizes[rows])
        kept = [*largest(rows[is_resonant], drives), *largest(rows[~is_resonant], sizes)][:_LEADING]
        terms += ["".join(map(str, [*transverse[row], delta])) for row in kept]
    return terms


def _name(family: str, digits: str) -> str:
    return family + (digits[:4] if family == "f" and digits[4:] == "0" else digits)


def _chosen_terms(form: "sl.NormalForm", names: list[str]) -> list[str]:
    words = [word for name in names for word in name.lower().replace(",", " ").split()]
    for word in words:
        if word[0] not in "fh" or not word[1:].isdecimal() or len(word[1:]) not in (4, 5, 6):
            raise sl.ArgumentError(
                f"--terms has {word!r}, which is no term such as f3000 or h20001"
            )
        if form.get("h" + word[1:]) is None:  # Unlike f, h is finite on a resonance.
            form.coefficient(word)
    return words


def _values(form: "sl.NormalForm", twiss: "sl.Twiss", digits: list[str]) -> dict[str, Any]:
    def starting(*prefixes: str) -> dict[str, float | None]:
        return {name: form[name] for name in form.value_name.tolist() if name.startswith(prefixes)}

    terms = {
        name: form.get(name) for each in digits for name in (_name("f", each), _name("h", each))
    }
    resonances = zip(form.resonance.tolist(), form.resonance_distance.tolist(), strict=True)
    return {
        "method": form.method,
        "order": form.order,
        **starting("q"),
        # The optics only count the whole turns, since they may take finer steps than the map.
        **{name: form[name] + round(twiss[name] - form[name]) for name in ("qx", "qy")},
        "detuning": dict.fromkeys(("det_xx", "det_xy", "det_yy")) | starting("det_"),
        "chromaticity": starting("dq", "dd"),
        "momentum_compaction": starting("momentum_compaction"),
        "driving_terms": {
            name: None if value is None else [value.real, value.imag]
            for name, value in terms.items()
        },
        "resonances": dict(resonances),
    }


def _derivative(letters: str) -> str:
    """Write the letters after det_x as a derivative, with its unit."""
    names = {"x": "Jx", "y": "Jy", "z": "Jz", "d": "delta"}
    by = " ".join(
        f"d{name}" + (f"^{letters.count(letter)}" if letters.count(letter) > 1 else "")
        for letter, name in names.items()
        if letter in letters
    )
    actions = len(letters) - letters.count("d")
    unit = {0: "", 1: " [1/m]"}.get(actions, f" [1/m^{actions}]")
    return f"d{f'^{len(letters)}' if len(letters) > 1 else ''}Q/{by}{unit}"


def _print_tunes(form: "sl.NormalForm", values: dict[str, Any]) -> None:
    rows: list[tuple[str, ...]] = [
        (f"Normal form in {form.method[0]}-D, order {form.order}", " x", " y")
    ]
    rows.append(("Tune", f"{values['qx']: .9g}", f"{values['qy']: .9g}"))
    for name in values["chromaticity"]:
        if name.endswith("qx"):
            pair = (f"{form[name[:-1] + plane]: .9g}" for plane in "xy")
            rows.append((_derivative(name[:-2]), *pair))
    for name, value in values["detuning"].items():
        if name.startswith("det_x") and value is not None:
            pair = (f"{form[f'det_{plane}{name[5:]}']: .9g}" for plane in "xy")
            rows.append((_derivative(name[5:]), *pair))
    if "qs" in form:
        rows.append(("Synchrotron tune", f"{form.qs: .9g}", ""))
    for power, value in enumerate(values["momentum_compaction"].values(), 1):
        rows.append((f"Momentum compaction, delta^{power}", f"{value: .9g}", ""))
    print_columns(rows)
    if form.order < _DETUNING_ORDER:
        print(f"The amplitude detuning needs --order {_DETUNING_ORDER}.")
    elif "det_xx" not in form:
        resonance = form.resonance[form.resonance_distance.argmin()]
        print(f"The amplitude detuning is left out, since the tunes lie on {resonance}.")


def _print_terms(form: "sl.NormalForm", digits: list[str]) -> None:
    rows: list[tuple[str, ...]] = [("At the start", "Harmonic", " |f|", " |h|")]
    for each in digits:
        terms = (form.get(family + each) for family in "fh")
        sizes = (" resonant" if term is None else f"{abs(term): .6g}" for term in terms)
        pairs = zip(each[::2], each[1::2], strict=False)
        harmonic = ", ".join(str(int(first) - int(second)) for first, second in pairs)
        rows.append((f"{_name('f', each)}, {_name('h', each)}", f"({harmonic})", *sizes))
    if digits:
        print()
        print_columns(rows)


def _print_resonances(resonances: dict[str, float]) -> None:
    rows = [(name, f"{distance:.3g}") for name, distance in resonances.items()]
    if rows:
        print()
        print_columns(
            [("Small denominator, in fractional tunes", "Distance"), *rows[:_MOST_RESONANCES]]
        )
    if len(rows) > _MOST_RESONANCES:
        print(f"--json lists {len(rows) - _MOST_RESONANCES} more, of higher orders.")


def _plotted(form: "sl.NormalForm", digits: list[str]) -> list[str]:
    """Choose f for the leading terms, or h where a resonance makes that infinite."""
    low = [each for each in digits if sum(map(int, each)) <= _PLOTTED_DEGREE]
    if form.order == 1:
        raise sl.ArgumentError("--plot draws driving terms, which need --order 2 or more")
    family = "f" if all(form.get("f" + each) is not None for each in low) else "h"
    return [_name(family, each) for each in low] or ["f3000"]


def _normal_form(line: "sl.Elements", order: int, keywords: dict[str, Any]) -> "sl.NormalForm":
    from sixlane._taylor._map import compute_map  # noqa: PLC0415 (it imports NumPy)
    from sixlane._tracking._progress import MapBar, shown  # noqa: PLC0415 (it imports ctypes)

    with shown(True, MapBar) as bar:
        return compute_map(line._handle, order, (), 1, bar, **keywords, reverse=False).normal_form()


def run(arguments: argparse.Namespace) -> None:
    """Compute the normal form, draw the plot if asked, and print the rest."""
    is_taken = arguments.plot is not None and _outputs.is_standard_output(arguments.plot)
    if is_taken and arguments.json:
        raise sl.ArgumentError("--json prints to the standard output, which is taken")
    if arguments.init or arguments.init_at:
        raise sl.ArgumentError("an open line has no normal form, so --init does not apply")
    line, keywords = _optics.open_line(arguments)
    del keywords["init_at"]
    keywords["method"] = keywords["method"] or "4d"
    with _optics.pointing_to_init("it has no normal form, and `sixlane twiss` gives its optics"):
        twiss = line.twiss(**keywords, reverse=False)
    with warnings.catch_warnings():
        # The small denominators are printed below.
        warnings.filterwarnings("ignore", "the normal form has small denominators")
        form = _normal_form(line, arguments.order, keywords)
        chosen = _chosen_terms(form, arguments.terms or [])
        digits = [*dict.fromkeys(name[1:].ljust(5, "0") for name in chosen)] or _leading_terms(form)
        model = describe_model(line, in_4d=form.method == "4d")
        if line.converged_optics:
            model += ", with the steps for tracking"
        if arguments.plot is not None:
            terms = line.driving_terms(chosen or _plotted(form, digits), **keywords)
            title = f"{Path(arguments.lattice).name} ({model})"
            _outputs.save_figure(terms.plot(title=title), arguments.plot)

    values = _values(form, twiss, digits)
    if arguments.json:
        print(json.dumps(values | {"model": model}, indent=1))
    elif not is_taken:
        _print_tunes(form, values)
        _print_terms(form, digits)
        _print_resonances(values["resonances"])
        print(f"Model: {model}")
        if line.converged_optics:
            tunes = f"{twiss.qx:.9g}, {twiss.qy:.9g}"
            print(f"`sixlane twiss` takes converged steps, and gives the tunes {tunes}.")
