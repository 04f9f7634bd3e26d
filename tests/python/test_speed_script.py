"""The script of the page on speed runs, and makes its tables from the results that it has saved."""

import json
import re
import shutil
import sys

import pytest

from support import EXAMPLE_RING, ROOT, run

BRIEFLY = ["--repeats", 1, "--seconds", 0.002, "--most-particles", 40]


def speed(folder, *arguments):
    script = ROOT / "bench/speed.py"
    return run(sys.executable, script, "--results", folder / "speed.json", *arguments)


def sections_of(page):
    return dict(re.findall(r"<!-- table: (\S+) -->(.*?)<!-- end -->", page.read_text(), re.DOTALL))


def test_runs_add_up_and_fill_the_page(tmp_path):
    pytest.importorskip("matplotlib")
    page = tmp_path / "speed.md"
    shutil.copy(ROOT / "docs/reference/speed.md", page)
    before = sections_of(page)
    measured = ["threads", "start-up", "throughput", "growth"]
    first = speed(tmp_path, EXAMPLE_RING, *BRIEFLY, "--only", *measured[:2])
    assert first.returncode == 0, first.stderr
    second = speed(tmp_path, EXAMPLE_RING, *BRIEFLY, "--only", *measured[2:], "--page", page)
    assert second.returncode == 0, second.stderr
    after = sections_of(page)
    assert {name for name in before if after[name] != before[name]} == set(measured)
    assert "| Elements | 243 | 2,430 | 243 |" in after["growth"]
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")


def test_against_xsuite_and_the_floor(tmp_path):
    pytest.importorskip("xtrack")
    result = speed(tmp_path, EXAMPLE_RING, *BRIEFLY, "--prebuilt", "--only", "one-core")
    assert result.returncode == 0, result.stderr
    assert re.search(r"^\| `ring` \| .* \| \d+% \|$", result.stdout, re.MULTILINE)


def test_a_row_that_fails_costs_no_other(tmp_path):
    (folder := tmp_path / "lattices").mkdir()
    (folder / "broken.json").write_text("{")
    shutil.copy(EXAMPLE_RING, folder / "ring.json")
    result = speed(tmp_path, folder, *BRIEFLY, "--only", "start-up")
    assert result.returncode == 1
    assert "rows are missing from start-up" in result.stderr
    assert list(json.loads((tmp_path / "speed.json").read_bytes())["start-up"]) == ["ring"]


def test_tables_follow_from_the_saved_times(tmp_path):
    row = {"hardware": "Abacus", "peer": "Xtrack", "particles": 8, "instructions": 1000}
    row["fma_rates"] = {"cpu:avx2": 1e9}
    row["seconds"] = {"xsuite": [10e-6, 80e-6, 24e-6], "cpu:avx2": [2e-6, 4e-6, 8e-6]}
    (tmp_path / "speed.json").write_text(json.dumps({"one-core": {"ring": row}}))
    output = speed(tmp_path).stdout
    assert "one core of Abacus" in output
    assert "| `ring` | AVX2 | 24.0 | 4.00 | 5.0 (3.0 to 20.0) | 1.00 | 25% |" in output
