"""The pages for users speak the user's language, and not that of the library's machinery."""

import re
from pathlib import Path

import pytest

from manual import PAGES, name_of, prose_of

USERS_PAGES = [page for page in PAGES if page.parent.name != "internals"]

# These words name only the machinery.
MACHINERY = (
    r"lower(?:s|ed|ing)?|ops?|launch\w*|cohorts?|teams?|segments?|superinstructions?|fused"
    r"|back ends?"
)

# These words also have a meaning in physics or in another code, which only these phrases give them.
AMBIGUOUS = r"frames?|rounds?|pass(?:es)?|steps?"
FIELD_PHRASES = (
    r"(?:reference|rest|boosted) frames?|round (?:beam|lens)|pass methods?|integration steps?"
    r"|steps of Forest|fused multiply|lower triangle"
)

# The generated pages use the ambiguous words in further senses, such as a monitor's frames in
# Xsuite, so only the other words are refused there.
GENERATED = ("elements.md", "speed.md")


def machinery_in(page: Path) -> list[str]:
    """Return the words of the machinery in a page's text. Code, names and links do not count."""
    text = re.sub(r"`[^`]*`|\]\([^)]*\)|<!--.*?-->", " ", prose_of(page))
    text = re.sub(FIELD_PHRASES, " ", " ".join(text.split()), flags=re.IGNORECASE)
    words = MACHINERY if page.name in GENERATED else f"{MACHINERY}|{AMBIGUOUS}"
    return re.findall(rf"\b(?:{words})\b", text, re.IGNORECASE)


@pytest.mark.parametrize("page", USERS_PAGES, ids=name_of)
def test_a_users_page_has_no_word_of_the_machinery(page: Path) -> None:
    assert machinery_in(page) == []


def test_words_of_the_machinery_are_noticed(tmp_path: Path) -> None:
    page = tmp_path / "page.md"
    page.write_text(
        "# Ops\n\nEach launch has a frame, but `launch_seconds` and the [reference\n"
        "frame](a.md#steps) of a round beam are allowed, as are options.\n"
        "```python\nlower = 1\n```\n| A line is lowered | in one pass |\n"
    )
    assert machinery_in(page) == ["Ops", "launch", "frame", "lowered", "pass"]
