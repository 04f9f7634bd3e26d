"""What the README and the manual refer to exists: pages, headings, names and flags."""

import argparse
import re

import pytest

import sixlane as sl
from manual import PAGES, name_of, prose_of
from sixlane import commands
from support import ROOT

DOCS = ROOT / "docs"
HEADER = (ROOT / "include/sixlane.h").read_text()


def links_of(page):
    return re.findall(r"\]\((?!\w+:)([^)\s]*)\)", prose_of(page))


def anchors_of(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_broken(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return not target.exists() or (bool(anchor) and anchor not in anchors_of(target))


def broken_links(page):
    return [link for link in links_of(page) if is_broken(page, link)]


def mentions(pattern):
    """Return each match of a pattern in the pages, with the name of one page that has it."""
    return {word: name_of(page) for page in PAGES for word in re.findall(pattern, page.read_text())}


def flags_by_command():
    actions = commands._parser()._actions
    (parsers,) = (each.choices for each in actions if isinstance(each, argparse._SubParsersAction))
    return {name: set(parser._option_string_actions) for name, parser in parsers.items()}


def test_links_lead_to_files_and_headings():
    assert {name_of(page): broken for page in PAGES if (broken := broken_links(page))} == {}


def test_broken_links_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# It's `one`\n\n[a](#its-one) [b](page.md#its-one) [c](gone.md) [d](#comment)\n"
        "```sh\n# comment\n```\n"
    )
    assert broken_links(page) == ["gone.md", "#comment"]


def test_the_index_lists_every_page():
    pages = {str(page.relative_to(DOCS)) for page in DOCS.rglob("*.md")} - {"README.md"}
    assert {link.partition("#")[0] for link in links_of(DOCS / "README.md")} == pages


def test_the_guide_to_the_header_lists_its_sections_in_order():
    table = (DOCS / "reference/c.md").read_text().partition("## The sections of the header")[2]
    rows = re.findall(r"^\| ([^|]+) \|", table.partition("\n## ")[0], re.MULTILINE)
    assert rows[1:] == re.findall(r"^/\* ---- (.+?) -", HEADER, re.MULTILINE)


def test_c_names_exist():
    sources = [
        *ROOT.glob("lib/**/*.h"),
        *ROOT.glob("kernels/**/*.h"),
        *ROOT.glob("bindings/fortran/*.f90"),
    ]
    known = set(re.findall(r"\w+", HEADER + "".join(path.read_text() for path in sources)))
    names = mentions(r"\b(?:sxl|SXL)_\w*[^\W_]\b")
    assert {name: page for name, page in names.items() if name not in known} == {}


def test_python_names_exist():
    names = mentions(r"\bsl\.(\w+)")
    assert {name: page for name, page in names.items() if not hasattr(sl, name)} == {}


def test_paths_exist():
    paths = mentions(r"`((?:lib|kernels|tests|bindings|bench|examples|include)/[\w./-]*)")
    assert {path: page for path, page in paths.items() if not (ROOT / path).exists()} == {}


@pytest.mark.parametrize(("command", "flags"), flags_by_command().items(), ids=flags_by_command())
def test_the_synopsis_of_each_command(command, flags):
    page = (DOCS / "reference/commands.md").read_text()
    lines = re.findall(rf"^sixlane {command}\b.*", page, re.MULTILINE)
    assert lines
    assert set(re.findall(r"(?<![\w-])--?\w[\w-]*", " ".join(lines))) <= flags
