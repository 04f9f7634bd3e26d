"""The example programs and the benchmarks run."""

import re
import sys

import pytest

import sixlane as sl
from support import EXAMPLE_RING, ROOT, output_of, run


def test_example_ring_is_what_its_script_makes(ring, tmp_path):
    output_of(run(sys.executable, ROOT / "examples/make_ring.py", tmp_path / "ring.json"))
    made = sl.Elements.load(tmp_path / "ring.json")
    assert list(map(repr, made)) == list(map(repr, ring))
    assert made.reference == ring.reference


def test_the_tracking_example_loses_part_of_its_beam():
    output = output_of(run(sys.executable, ROOT / "examples/track_beam.py"))
    lost = int(re.search(r"Lost ([\d,]+), most at collimator", output)[1].replace(",", ""))
    assert 0 < lost < 10_000


def test_benchmark_of_sixlane_alone():
    options = ["--repeats", 1, "--seconds", 0.01, "--only", "speed", "threads", "start-up"]
    output = output_of(run(sys.executable, ROOT / "bench/measure.py", EXAMPLE_RING, *options))
    assert len(re.findall(r"^\|---", output, re.MULTILINE)) == 3
    assert len(re.findall(r"^\| `ring` \| \d", output, re.MULTILINE)) >= 3


def test_benchmark_against_xsuite():
    pytest.importorskip("xtrack")
    options = ["--pairs", 1, "--seconds", 0.01, "--count", 16, "--devices", "cpu:portable"]
    result = run(sys.executable, ROOT / "bench/compare_xsuite.py", EXAMPLE_RING, *options)
    assert result.returncode == 0, result.stderr
    assert re.search(r"^\| `ring` \| `cpu:portable` \| \d", result.stdout, re.MULTILINE)


def test_the_page_of_elements_is_current():
    page = output_of(run(sys.executable, ROOT / "docs/list_elements.py"))
    assert page == (ROOT / "docs/elements.md").read_text()
