"""Lists what users rely on by name, beside the functions that lib/sixlane.abi checks.

A surface gives each subject, such as an element type or a method, a set of facts, which are words:

    length=0.0[m]     a name, with its default and unit       model|exact    one of its choices
    2:device          the position of an argument or field    needs:turns    it must be given
    --nemitt/2        the values that a flag takes            x=real/2       a column, and its rank
"""

import argparse
import dataclasses
import enum
import inspect
import re
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sixlane as sl
from bindings.generate.header import parse
from sixlane import commands
from sixlane._ffi import _abi
from support import EXAMPLE_RING, ROOT

NEEDS = "needs:"
PROTOCOLS = r"__(call|len|iter|contains|[gs]etitem|delitem|enter|array)__"


def current():
    """Return the surface of this checkout."""
    parts = (constants, elements, fields, options, columns, python, command, julia, fortran)
    return {
        subject: list(dict.fromkeys("".join(fact.split()) for fact in facts))
        for part in parts
        for subject, facts in part()
    }


def breaks(released, now):
    """Return each way in which the surface `now` fails a user of `released`."""
    found = [f"{subject} is gone" for subject in released if subject not in now]
    for subject in released.keys() & now.keys():
        for fact in set(released[subject]) ^ set(now[subject]):
            # A demand is the one kind of fact that may go, and may not come.
            if fact.startswith(NEEDS) == (fact in now[subject]):
                found.append(f"{subject} {'now has' if fact in now[subject] else 'lacks'} {fact}")
    return sorted(found)


def as_text(surface):
    style = {"subsequent_indent": "    ", "break_long_words": False, "break_on_hyphens": False}
    rows = (" ".join([f"{subject}:", *facts]) for subject, facts in surface.items())
    return "".join(textwrap.fill(row, 100, **style) + "\n" for row in rows)


def from_text(text):
    rows = (row.partition(":") for row in text.replace("\n ", " ").splitlines())
    return {subject: facts.split() for subject, _, facts in rows}


# ---- The library ----


def constants():
    header = parse((ROOT / "include/sixlane.h").read_text())
    yield "constants", [f"{name}={value}" for name, value in header.constants.items()]


def unit_of(row):
    return f"[{row['unit']}]" if row["unit"] else ""


def attribute_facts(row):
    name, kind = row["name"], row["kind"]
    choices = row["choices"].split(",") if kind == "choice" else []
    types = {"real": float, "integer": int, "flag": bool}
    default = types[kind](row["default"]) if kind in types else (*choices, kind)[0]
    return [f"{name}={default}{unit_of(row)}", *(f"{name}|{choice}" for choice in choices[1:])]


def elements():
    for name in sl.element_types().name:
        rows = sl.Table(_abi.sxl_types_describe(name)).rows()
        yield f"element {name}", [fact for row in rows for fact in attribute_facts(row)]


def fields():
    rows = sl.particle_fields().rows()
    stored = [row["name"] for row in rows if row["kind"] != "derived"]
    yield "fields", [f"{row['name']}={row['kind']}{unit_of(row)}" for row in rows]
    yield "order of stored fields", [f"{row}:{name}" for row, name in enumerate(stored)]


def offered(call, *arguments):
    """Return the names that a call lists as it refuses one."""
    try:
        call(*arguments)
    except sl.NotFoundError as error:
        return str(error).rpartition(" are ")[2].split(", ")
    raise AssertionError(f"{arguments} were not refused")


def options_of(kind, handle):
    get = getattr(_abi, f"sxl_{kind}_get_option")
    return [f"{name}={get(handle, name)}" for name in offered(get, handle, "?")]


def options():
    line = sl.Elements(reference=sl.Reference(1e9))
    owners = {
        "controller": sl.Controller(),
        "elements": line,
        "particles": sl.Particles(line.reference),
        "job": sl.TrackJob(line),
        "source": sl.Source("gaussian", line.reference),
        "charges": sl.PointCharges(np.zeros((1, 3)), [1]),
    }
    for kind, owner in owners.items():
        yield f"options of {kind}", options_of(kind, owner._handle)
    optics = _abi.sxl_optics_create(line._handle)
    yield "options of optics", options_of("optics", optics)
    _abi.sxl_optics_release(optics)
    yield "shapes of source", offered(sl.Source, "?", line.reference)
    for kind in offered(sl.Study, "?", line):
        yield f"options of study {kind}", options_of("study", sl.Study(kind, line)._handle)


def tables_of_a_job(ring):
    line = sl.Elements([sl.Monitor(), sl.Monitor(moments=True)], ring.reference)
    beam = sl.Particles(line.reference)
    job = sl.TrackJob(line, beam)
    job.trace(finish_turn=True)
    yield from {"trace": job.last_trace(), "record": job.record(0)}.items()
    yield from {"moments": job.record(1), "profile": job.profile()}.items()
    with TemporaryDirectory() as folder:
        job.save(path := Path(folder, "job"))
        loaded, contents = _abi.sxl_job_load(job.controller._handle, bytes(path))
    _abi.sxl_job_release(loaded)
    yield "checkpoint", sl.Table(contents)
    job = sl.TrackJob(line, sl.Particles.slots(beam, 1))
    job.add_histogram_axis("x", 0, 1, 1)
    yield from {"census": job.census(), "histogram": job.histogram()}.items()


def tables_of_studies(ring):
    sizes = {"nemitt_x": 1e-6, "nemitt_y": 1e-6}
    bunch = {"population": 1, "gemitt_x": 1e-6, "gemitt_y": 1e-6, "sigma_zeta": 1}
    studies = {
        "da": {"r_max": 1, "steps": 1, "angles": 1, **sizes},
        "fma": {"x_max": 1, "y_max": 1, "x_steps": 1, "y_steps": 1, **sizes},
        "acceptance": {"points": 2, "steps": 2, "rounds": 1, "sigma_delta": 1e-3, **bunch},
        "lossmap": {},
    }
    for kind, settings in studies.items():
        study = sl.Study(kind, ring, turns=64, **settings)
        if kind == "lossmap":
            study.set_beam(sl.Particles(ring.reference))
        yield f"study {kind}", study.run(progress=False)


def tables():
    """Yield one of each table that needs neither OpenCL nor the Poisson solver."""
    ring = sl.Elements.load(EXAMPLE_RING)
    yield from {"devices": sl.Controller().devices, "types": sl.element_types()}.items()
    yield "attributes", sl.Table(_abi.sxl_types_describe("Drift"))
    yield from {"fields": sl.particle_fields(), "places": ring.describe()}.items()
    yield from {"summary": ring.summarize(), "optics": ring.twiss()}.items()
    yield from tables_of_a_job(ring)
    yield from tables_of_studies(ring)
    charges, seed = sl.PointCharges(np.zeros((1, 3)), [1]), np.ones((1, 3))
    yield "field", charges.field_at(seed)
    yield "field lines", charges.trace_lines(seed, [-2] * 3, [2] * 3)
    ring.configure_radiation("mean")
    yield "radiating optics", ring.twiss("6d")


def columns():
    kinds = {"f": "real", "i": "integer", "U": "text"}
    for name, table in tables():
        arrays = {column: np.asarray(values) for column, values in table.items()}
        facts = [f"{key}={kinds[each.dtype.kind]}/{each.ndim}" for key, each in arrays.items()]
        yield f"columns of {name}", facts


# ---- The bindings and the command ----


def signature_facts(function):
    given = inspect.signature(function).parameters.values()
    for position, each in enumerate(each for each in given if each.name != "self"):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield "*" if each.kind == each.VAR_POSITIONAL else "**"
            continue
        if each.kind != each.KEYWORD_ONLY:
            yield f"{position}:{each.name}"
        elif each.default is each.empty:
            yield each.name
        default = getattr(each.default, "__name__", None) or repr(each.default)
        yield NEEDS + each.name if each.default is each.empty else f"{each.name}={default}"


def class_facts(name, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("sixlane")]
    bases = [base for base in cls.__mro__[1:-1] if base not in ours or base.__name__ in sl.__all__]
    facts = [
        f"is:{base.__name__}" for base in bases if base.__module__ == "builtins" or base in ours
    ]
    if issubclass(cls, enum.Enum):
        yield name, facts + [f"{member.name}={member.value}" for member in cls]
        return
    members = {key for base in ours for key in vars(base) if re.match(f"[a-z]|{PROTOCOLS}", key)}
    if dataclasses.is_dataclass(cls):
        members |= {field.name for field in dataclasses.fields(cls)}
    values = {key: getattr(cls, key, None) for key in sorted(members)}
    settable = [f"{key}=" for key, value in values.items() if getattr(value, "fset", None)]
    yield name, [*facts, *values, *settable]
    if ours and not issubclass(cls, sl.Table | Exception):  # Only the library makes those.
        yield f"{name}()", signature_facts(cls)
    for key, value in values.items():
        if inspect.isroutine(value) and callable(value) and re.match("[a-z]|__call__", key):
            yield f"{name}.{key}()", signature_facts(value)


def python():
    yield "python", sl.__all__
    for name in sl.__all__:
        value = getattr(sl, name)
        if inspect.isclass(value):
            yield from class_facts(f"python {name}", value)
        elif callable(value):
            yield f"python {name}()", signature_facts(value)


def flag_facts(action):
    name = (action.option_strings or [action.metavar or action.dest])[-1]
    yield from action.option_strings[:-1]
    yield (
        name if action.nargs == 0 else f"{name}={'' if action.default is None else action.default}"
    )
    if action.nargs:
        yield f"{name}/{action.nargs}"
    yield from (f"{name}|{choice}" for choice in action.choices or ())
    if action.required:
        yield NEEDS + name


def command():
    parser = commands._parser()
    (subparsers,) = (
        each for each in parser._actions if isinstance(each, argparse._SubParsersAction)
    )
    for name, each in {"sixlane": parser, **subparsers.choices}.items():
        actions = [action for action in each._actions if action.dest not in ("help", "command")]
        yield f"command {name}", [fact for action in actions for fact in flag_facts(action)]


def names_after(keyword, code):
    lists = re.findall(rf"^ *{keyword} (\w[^#=\n]*)", code, re.MULTILINE)
    return [name.strip() for each in lists for name in each.split(",")]


def julia():
    code = "".join(path.read_text() for path in sorted(ROOT.glob("bindings/julia/src/*.jl")))
    for keyword in ("export", "public"):
        yield f"julia {keyword}", sorted(names_after(keyword, code))


def fortran():
    folder = ROOT / "bindings/fortran"
    names = []
    uses = re.findall(r"use (\w+)(?:, only: (.*))?", (folder / "sixlane.f90").read_text())
    for module, only in uses:
        code = (folder / f"{module}.f90").read_text().replace("&\n", "")
        names += only.split(", ") if only else names_after("public ::", code)
        for name, body in re.findall(r"(?s)\n  type[^\n]* :: (sxl_\w+)\n(.*?)end type", code):
            yield f"fortran {name}", names_after(r"(?:procedure|generic|.*deferred) ::", body)
    yield "fortran", names
