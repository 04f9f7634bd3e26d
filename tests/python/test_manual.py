"""Every block of code in the README and the manual runs, and so does every example program."""

import os
import re
import shutil

import pytest

from manual import (
    PAGES,
    SCAFFOLDS,
    SUFFIXES,
    find_blocks,
    name_of,
    run_blocks,
    run_source,
    scaffold_of,
)
from support import ROOT

CODE = [(page, language) for page in PAGES for language in find_blocks(page)]


@pytest.mark.parametrize(
    ("page", "language"), CODE, ids=[f"{name_of(page)}-{language}" for page, language in CODE]
)
def test_code_in_the_manual(page, language, tmp_path, request):
    def stand_in(device):
        if device[0] == "opencl":
            return request.getfixturevalue("opencl")
        return os.environ.get("SIXLANE_TEST_DEVICE", "cpu")

    # The host may have no GPU, and a device changes no bit.
    devices = r"""(?<=["'])(gpu|opencl)(?=["'])|(?<=--device )(gpu|opencl)(?!\S)"""
    blocks = [re.sub(devices, stand_in, block) for block in find_blocks(page)[language]]
    if any('"cuda"' in block for block in blocks):
        request.getfixturevalue("cuda")
        pytest.importorskip("cupy")
    run_blocks(page, language, blocks, tmp_path)


def test_every_scaffold_has_its_blocks():
    used = {scaffold_of(page, language) for page, language in CODE}
    assert set(SCAFFOLDS.rglob("*.in")) <= used


def test_example_programs_that_no_other_test_names(tmp_path):
    tests = [path for path in (ROOT / "tests").rglob("*") if path.suffix in (".py", ".sh", ".am")]
    named = "".join(path.read_text() for path in tests)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for source in sorted((tmp_path / "examples").iterdir()):
        if source.suffix in SUFFIXES.values() and source.name not in named:
            run_source(source, tmp_path)


def test_blocks_are_found_in_every_form(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "Title\n\n    indented\n\n```\nplain\n```\n- item\n  ~~~julia\n  listed\n  ~~~\n"
        "```python\nif a:\n\n    b\n```\n```text\nno code\n```\n```text\n$ typed\noutput\n```\n"
        "```math\nx^2\n```\n```mermaid\nflowchart\n```\n"
    )
    assert find_blocks(page) == {
        "sh": ["indented\n", "plain\n", "typed\n"],
        "julia": ["listed\n"],
        "python": ["if a:\n\n    b\n"],
    }


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "1 / 0\n"),
        ("julia", "exit(1)\n"),
        ("c", "int main(void) { return 1; }\n"),
        ("c", "void never_called(void) {}\n"),
        ("fortran", "program p\nerror stop\nend program\n"),
        ("sh", "false\ntrue\n"),
        ("sh", "./dev dance\n"),
        ("sh", "python bench/speed.py LATTICE --dance\n"),
        ("rust", "fn main() {}\n"),
    ],
)
def test_a_block_that_fails_or_cannot_run_is_noticed(language, code, tmp_path):
    with pytest.raises(AssertionError):
        run_blocks(tmp_path / "page.md", language, [code], tmp_path)
