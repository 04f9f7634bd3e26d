"""Finds the blocks of code in a page of Markdown, and runs them.

A page's blocks in one language run in order, as one program, in a folder that holds a copy of
`examples`. Where they take something for granted, such as the reader's own lattice, the file
`scaffolds/FOLDER/PAGE.SUFFIX.in` supplies it: the blocks go in place of its line `@EXAMPLES@`.
"""

import functools
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

from languages import compile_program, installed_environment, run_julia
from support import MPI_ENVIRONMENT, ROOT, output_of, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SCAFFOLDS = Path(__file__).with_name("scaffolds")
SUFFIXES = {"python": ".py", "julia": ".jl", "c": ".c", "fortran": ".f90", "sh": ".sh"}

_BLOCK = re.compile(
    r"^ *(?P<fence>```+|~~~+)(?P<label>[^\n]*)\n(?P<fenced>.*?)^ *(?P=fence) *$"
    r"|(?<=\n\n)(?P<indented>(?:(?: {4}|\t)[^\n]*\n)+)",
    re.DOTALL | re.MULTILINE,
)
_WHOLE_PROGRAM = re.compile(r"^int main\(|^program .*^end program", re.DOTALL | re.MULTILINE)
_OPTION = re.compile(r"--[\w-]+")
_PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)

# These make what the tests run on, so CI runs them around the tests, not within them.
_BUILDING = re.compile(r"^(\./dev|autoreconf) .*\n", re.MULTILINE)

# The packages that tests/python/requirements.txt leaves out for some releases of Python.
_MISSING_PEER = re.compile(r"No module named '(xtrack|cpymad|at)'")


def name_of(page):
    """Return a page's path within the checkout, since two folders may use one file name."""
    return str(page.relative_to(ROOT))


def scaffold_of(page, language):
    """Return the path of the program around a page's blocks, which need not exist."""
    return SCAFFOLDS / page.parent.name / f"{page.stem}{SUFFIXES.get(language)}.in"


def find_blocks(page):
    """Return the blocks of code by language. Plain text, formulas and diagrams are not code."""
    blocks = {}
    for match in _BLOCK.finditer(page.read_text()):
        code = textwrap.dedent(match["fenced"] or match["indented"] or "")
        language = (match["label"] or "").strip() or "sh"
        if language in ("sh", "console", "text") and _PROMPT.search(code):
            language, code = "sh", "".join(_PROMPT.findall(code))
        if language not in ("text", "math", "mermaid"):
            blocks.setdefault(language, []).append(code)
    return blocks


def prose_of(page):
    """Return a page without its blocks of code."""
    return _BLOCK.sub("", page.read_text())


def run_blocks(page, language, blocks, folder):
    """Run a page's blocks in one language, and fail if any does."""
    assert language in SUFFIXES, f"no way to run {language}; label the block `text` if not code"
    suffix = SUFFIXES[language]
    shutil.copytree(ROOT / "examples", folder / "examples")
    if language == "sh":
        (folder / "build").mkdir()
        (folder / "build/venv").symlink_to(sys.prefix)
        blocks = [_commands_to_run(block) for block in blocks]

    programs = [block for block in blocks if _WHOLE_PROGRAM.search(block)]
    if parts := [block for block in blocks if block not in programs]:
        scaffold = scaffold_of(page, language)
        text = scaffold.read_text() if scaffold.exists() else "@EXAMPLES@\n"
        before, after = text.split("@EXAMPLES@\n")
        programs.append("\n".join([before, *parts, after]))
    for number, program in enumerate(programs):
        source = folder / f"manual_{number}{suffix}"
        source.write_text(program)
        run_source(source, folder)


def run_source(source, folder):
    """Run a file of any language with no arguments, and fail unless it ends without complaint."""
    if source.suffix == ".py":
        # NVIDIA's compiler remarks on any kernel that it has not cached, and pyopencl then warns.
        result = run(sys.executable, "-Wignore:Non-empty compiler output", source, cwd=folder)
    elif source.suffix == ".jl":
        result = run_julia(source, cwd=folder)
    elif source.suffix == ".sh":
        environment = installed_environment() | MPI_ENVIRONMENT
        result = run("bash", "-euo", "pipefail", source, cwd=folder, env=environment)
        if result.returncode == 0:
            return  # Commands report on standard error.
    else:
        result = compile_program(source, folder)(cwd=folder)
    if missing := _MISSING_PEER.search(result.stderr):
        pytest.skip(missing[0])
    output_of(result)


def _commands_to_run(block):
    for command in re.findall(r"\./dev (\w+)", block):
        assert f"\n{command})\n" in (ROOT / "dev").read_text(), f"./dev has no command {command}"
    if "bench/" not in block:
        return _BUILDING.sub("", block)
    # A recipe for a measurement needs its hardware and minutes of time, so it is only checked.
    for name, arguments in re.findall(r"(bench/[\w.]+)(.*)", block.replace("\\\n", "")):
        assert (ROOT / name).exists(), f"there is no {name}"
        if name.endswith(".py"):
            assert set(_OPTION.findall(arguments)) <= _options_of(name)
    return ""


@functools.cache
def _options_of(script):
    return set(_OPTION.findall(output_of(run(sys.executable, ROOT / script, "--help"))))
