"""The LATTICE argument: every command opens it here."""

import argparse
import contextlib
import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sixlane as sl
from sixlane._lattice._model import AS_IN_FILE, Model, describe_model

from . import _outputs
from ._options import count_from

if TYPE_CHECKING:
    from sixlane.importers import Importer

__all__ = [
    "Model",
    "add_arguments",
    "add_paths",
    "asked_model",
    "describe",
    "open_importer",
    "open_lattice",
    "open_to_save",
    "spell_out",
]

# The flags that may stand bare, which means "on", and what each of their values stands for.
_SWITCH = {"on": True, "off": False}
_FLAGS: dict[str, dict[str, Any]] = {
    "--rf": _SWITCH,
    "--radiation": {name: name for name in ("on", "mean", "quantum", "off")},
    "--taper": _SWITCH,
}
_SPEEDS = {"light": True, "true": False}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add LATTICE, and the options that say how to read it."""
    parser.add_argument(
        "lattice",
        nargs="+",
        action=_Lattice,
        metavar="LATTICE",
        help="Xsuite's JSON, plain or gzipped; MAD-X files in order, or a folder of them; "
        "a pyAT file; or elegant's .lte",
    )
    group = parser.add_argument_group("lattice")
    group.add_argument("--sequence", metavar="NAME", help="the line to use, of several in the file")
    group.add_argument(
        "--set",
        dest="settings",
        action="append",
        type=_setting,
        default=[],
        metavar="NAME=VALUE",
        help="give a knob, or ELEMENT.ATTRIBUTE, a value or an expression; also a family or a "
        "pattern, with += or *= too, and several in a row",
    )
    group.add_argument(
        "--trust-source",
        action="store_true",
        help="let the files start programs, write files and run code",
    )
    group.add_argument(
        "--ignore-unsupported",
        action="store_true",
        help="go on without the settings of an Xsuite line that are refused by name",
    )
    group.add_argument(
        "--p0c", type=float, metavar="EV", help="reference momentum (default: the file's)"
    )
    group.add_argument(
        "--mass0",
        type=float,
        metavar="EV",
        help="reference mass (default: the file's, an electron's for elegant, or else a proton's)",
    )
    group.add_argument(
        "--q0", type=float, metavar="CHARGE", help="reference charge (default: the file's, or 1)"
    )
    group.add_argument(
        "--periods",
        type=count_from(1),
        metavar="N",
        help="cells of a pyAT lattice in a turn (default: its periodicity, so the whole ring)",
    )
    group = parser.add_argument_group("model", "What is left out stays as the file has it.")
    for flag, meaning in (
        ("--rf", "whether the cavities accelerate; bare, they do"),
        ("--radiation", "bare, the file's own or else the mean loss; it brings the RF with it"),
        ("--taper", "match the magnets to the energy at each; it brings radiation with it"),
    ):
        group.add_argument(flag, nargs="?", const="on", choices=_FLAGS[flag], help=meaning)
    group.add_argument(
        "--speed", choices=_SPEEDS, help="that of light, as in pyAT, or each particle's true one"
    )


def _setting(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    name = name.removesuffix(":").strip()  # MAD-X writes an expression after :=
    if not name or not value.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE, such as kqf=0.0117")
    if name[-1] in "+-*/" and name[:-1].strip() and not name.endswith((".*", ".+")):
        return name[:-1].strip(), f"{name[-1]}={value}"
    return name, value


def spell_out(words: Sequence[str]) -> list[str]:
    """Write --rf as --rf=on and repeat --set, where argparse would take a path as their value."""
    spelt = list(words)
    is_setting = False
    for index, (word, following) in enumerate(itertools.pairwise(words)):
        if word == "--":
            break
        if word in _FLAGS and following not in _FLAGS[word] and _is_path(following):
            spelt[index] = f"{word}=on"
        is_setting |= word.startswith("--set=") or (index > 0 and words[index - 1] == "--set")
        is_setting &= "=" in following and following[0] != "-" and not os.path.lexists(following)
        if is_setting:
            spelt[index + 1] = f"--set={following}"
    return spelt


def _is_path(word: str) -> bool:
    return "." in word or os.sep in word or os.path.lexists(word)


def add_paths(arguments: argparse.Namespace, words: Sequence[str]) -> bool:
    """Add the words that follow a flag to LATTICE, if they all name files. Say if they do."""
    if not (hasattr(arguments, "lattice_paths") and all(map(os.path.lexists, words))):
        return False
    arguments.lattice = " ".join([arguments.lattice, *words])
    arguments.lattice_paths += map(Path, words)
    return True


class _Lattice(argparse.Action):
    """Sets `lattice_paths`, `lattice_files`, and `lattice` as one name for reports."""

    def __call__(
        self,
        _parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        _option: str | None = None,
    ) -> None:
        namespace.lattice = " ".join(values)
        namespace.lattice_paths = [Path(value) for value in values]
        namespace.lattice_files = list(map(_outputs.input_of(_outputs.LATTICE), values))


def asked_model(arguments: argparse.Namespace) -> Model:
    """Return what the flags ask for."""
    values = (meanings.get(getattr(arguments, flag[2:])) for flag, meanings in _FLAGS.items())
    return Model(*values, speed_of_light=_SPEEDS.get(arguments.speed))  # type: ignore[misc]


def _open(arguments: argparse.Namespace, default: Model, *, need_reference: bool) -> "Importer":
    from sixlane import importers  # noqa: PLC0415 (it imports NumPy)

    model = asked_model(arguments)
    if getattr(arguments, "freeze_longitudinal", False):
        if model.rf or model.radiates or model.taper:
            flag = "--rf" if model.rf else "--radiation" if model.radiates else "--taper"
            raise sl.ArgumentError(f"{flag} cannot act with --4d, which holds delta fixed")
        default = AS_IN_FILE
    importer = importers.open_importer(
        arguments.lattice_paths,
        arguments.sequence,
        importers.ReferenceOptions(arguments.p0c, arguments.mass0, arguments.q0),
        periods=arguments.periods,
        model=model,
        default=default,
        trust_source=arguments.trust_source,
        ignore_unsupported=arguments.ignore_unsupported,
        settings=arguments.settings,
    )
    with contextlib.ExitStack() as on_failure:
        on_failure.enter_context(importer)
        # Only the importer knows which further files were read, and in which format.
        kind = (
            _outputs.LATTICE if isinstance(importer, importers.XsuiteImporter) else _outputs.OTHER
        )
        paths = (*arguments.lattice_paths, *importer.files)
        _outputs.protect(arguments, map(_outputs.input_of(kind), paths))
        if need_reference and not importer.elements.has_reference:
            raise sl.ArgumentError(
                f"{arguments.lattice} has no reference particle: {importer.advice_on_reference}"
            )
        on_failure.pop_all()
    return importer


def open_importer(arguments: argparse.Namespace) -> "Importer":
    """Return the lattice that the arguments name, to be tracked in its own code too."""
    importer = _open(arguments, AS_IN_FILE, need_reference=True)
    if importer.knob_settings and not importer.peer_takes_settings:
        with importer:
            raise sl.UnsupportedError(
                f"the code that {arguments.lattice} is written for cannot be given --set; "
                "set the value in the file"
            )
    if importer.is_edited and not importer.peer_takes_edits:
        with importer:
            raise sl.UnsupportedError(
                f"the code that {arguments.lattice} is written for cannot be given this model "
                f"({describe_model(importer.elements)}); set the model in the file"
            )
    return importer


def open_to_save(arguments: argparse.Namespace) -> "Importer":
    """Return the lattice that the arguments name, which needs no reference particle."""
    return _open(arguments, AS_IN_FILE, need_reference=False)


def open_lattice(
    arguments: argparse.Namespace, *, need_reference: bool = True, default: Model = AS_IN_FILE
) -> "sl.Elements":
    """Return the line that the arguments name, with the reference and the model that they give.

    Args:
        arguments: Those of `add_arguments`.
        need_reference: A line without a reference particle is an error.
        default: The command's own model, for a pyAT lattice whose cavities are off.
    """
    with _open(arguments, default, need_reference=need_reference) as importer:
        return importer.elements


def describe(arguments: argparse.Namespace, line: "sl.Elements") -> str:
    """Describe the model that the command uses, for its summary and its plot."""
    frozen = getattr(arguments, "freeze_longitudinal", False)
    return describe_model(line, in_4d=frozen)
