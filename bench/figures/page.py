"""Writes the page on speed, and its plot, from the results."""

import textwrap
from pathlib import Path

from . import throughput
from .cells import common
from .results import Rows
from .sections import SECTIONS

_WIDTH = 120

_INTRODUCTION = """# Speed

One script can measure every figure here. It keeps them in `speed.json`, and writes this page:

    python bench/speed.py LATTICES \\
        --results docs/reference/speed.json --page docs/reference/speed.md

`LATTICES` is a list of lattice files, or a folder of them. With none, the script only writes the
page. `--only SECTION` measures one section, and keeps the results of the others. It needs an idle
machine, `gcc`, Matplotlib and h5py; the comparisons need Xsuite, CuPy, pyAT and ImpactX. To time
your own lattice, use `sixlane bench`.

| Lattice, from the test data of Xsuite and SixTrackLib | Machine |
|---|---|
| `hllhc14` | The HL-LHC, in thin elements |
| `hllhc14_beambeam` | The same, with 4-D and 6-D beam-beam lenses |
| `lep` | LEP, with thick magnets |
| `lhc_errors` | The LHC, with field errors |
| `sps_spacecharge` | The SPS, with frozen space charge and apertures |

Unless a section says otherwise, a time is the median of a few runs and leaves out set-up, and no
particle is lost. Two things that are compared are run in turn; their ratio is the median over the
pairs of runs, and a range in brackets spans all the pairs."""


def _curves(results: dict[str, Rows]) -> Rows:
    return results.get("throughput", {}) | results.get("gpu-throughput", {})


def _wrap(paragraph: str) -> str:
    if paragraph.startswith(("|", "```", "    ")):
        return paragraph
    words = " ".join(paragraph.split())
    return textwrap.fill(words, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _section_text(name: str, rows: Rows, picture: str) -> str:
    section = SECTIONS[name]
    parts = [f"## {section.heading}", section.method, section.table(rows)]
    if name == "throughput":
        parts.append(f"![Throughput against the number of particles]({picture})")
        name += " gpu-throughput"
    origin = f"These are for sixlane {common(rows, 'release')}"
    if any("copied_from" in row for row in rows):
        origin += ", in part as measured by that version's own benchmarks"
    parts.append(f"{origin}. To measure: `--only {name}`.")
    return "\n\n".join(filter(None, parts))


def text(results: dict[str, Rows], picture: str) -> str:
    """Return the page, with each section that has results. The curves share one section."""
    shown = results | {"throughput": _curves(results), "gpu-throughput": {}}
    sections = [_section_text(name, shown[name], picture) for name in SECTIONS if shown.get(name)]
    paragraphs = "\n\n".join([_INTRODUCTION, *sections]).split("\n\n")
    return "\n\n".join(map(_wrap, paragraphs)) + "\n"


def write(page: Path, results: dict[str, Rows]) -> None:
    """Write the page, and the plot beside it."""
    picture = page.with_suffix(".png")
    if curves := _curves(results):
        throughput.plot(curves, picture)
    page.write_text(text(results, picture.name))
