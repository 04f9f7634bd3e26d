"""Makes tables and the plot from results, and puts the tables in a page."""

import re
from pathlib import Path

from . import throughput
from .results import Rows
from .sections import SECTIONS

_PLACE = re.compile(r"^<!-- table: ([\w-]+) -->\n.*?^<!-- end -->$", re.DOTALL | re.MULTILINE)


def _curves(sections: dict[str, Rows]) -> Rows:
    return sections.get("throughput", {}) | sections.get("gpu-throughput", {})


def make_tables(sections: dict[str, Rows]) -> dict[str, str]:
    """Return a table for each section that has results. The curves share one."""
    shown = sections | {"throughput": _curves(sections), "gpu-throughput": {}}
    return {name: each.table(shown[name]) for name, each in SECTIONS.items() if shown.get(name)}


def update(page: Path, sections: dict[str, Rows]) -> None:
    """Put each table between `<!-- table: SECTION -->` and `<!-- end -->`. The others stay."""
    tables = make_tables(sections)
    if curves := _curves(sections):
        throughput.plot(curves, picture := page.with_suffix(".png"))
        tables["throughput"] += f"\n\n![Throughput against the number of particles]({picture.name})"

    def replace(place: re.Match[str]) -> str:
        name = place[1]
        if name not in tables:
            return place[0]
        return f"<!-- table: {name} -->\n\n{tables[name]}\n\n<!-- end -->"

    page.write_text(_PLACE.sub(replace, page.read_text()))
