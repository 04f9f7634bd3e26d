"""The script of the page on speed runs, and writes the page from the results that it has saved."""

import importlib.util
import json
import re
import shutil
import sys

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, ROOT, run, shared_file

PAGE = ROOT / "docs/reference/speed.md"
RESULTS = PAGE.with_suffix(".json")
BRIEFLY = ["--repeats", 1, "--seconds", 0.002, "--most-particles", 40, "--most-turns", 20]


def speed(folder, *arguments):
    script = ROOT / "bench/speed.py"
    return run(sys.executable, script, "--results", folder / "speed.json", *arguments, cwd=folder)


def measure(folder, *sections, options=()):
    """Return the page, and all the results that the folder then holds."""
    result = speed(folder, EXAMPLE_RING, *BRIEFLY, *options, "--only", *sections)
    assert result.returncode == 0, result.stderr
    return result.stdout, json.loads((folder / "speed.json").read_bytes())


def sections_of(text):
    return {part.partition("\n")[0]: part for part in text.split("\n## ")}


def test_the_page_is_what_the_script_writes(tmp_path):
    shutil.copy(RESULTS, tmp_path)
    assert speed(tmp_path).stdout == PAGE.read_text()


def test_the_readme_gives_the_figures_of_the_page():
    results = json.loads(RESULTS.read_bytes())
    readme = " ".join((ROOT / "README.md").read_text().split())

    def gain(seconds, peer, ours):
        return round(np.median(np.divide(seconds[peer], seconds[ours])))

    for lattice, row in results["one-core"].items():
        gains = [gain(row["seconds"], "xsuite", device) for device in ("cpu:avx2", "cpu:avx512")]
        on_gpu = results["gpu-xsuite"][lattice]["seconds"].values()
        gains += [gain(seconds, "xsuite", "sixlane") for seconds in on_gpu]
        assert f"| {' | '.join(map(str, gains))} |" in readme
    assert f"{1e9 * np.median(results['gpu']['hllhc14']['seconds']['1,100,000']):.1f} ns" in readme
    alone = [
        gain(row["seconds"]["many"], "xsuite", "sixlane")
        for row in results["one-particle"].values()
    ]
    over_pyat = [
        gain(row["seconds"], "pyat", device)
        for row in results["pyat"].values()
        for device in ("cpu:avx2", "cpu:avx512")
    ]
    for gains in alone, over_pyat:
        assert f"{min(gains)} to {max(gains)} times" in readme


def test_runs_add_up_and_change_only_their_sections(tmp_path):
    pytest.importorskip("matplotlib")
    shutil.copy(RESULTS, tmp_path)
    page = tmp_path / "speed.md"
    measure(tmp_path, "threads", "start-up")
    measure(tmp_path, "throughput", "growth", options=["--page", page])
    before, after = sections_of(PAGE.read_text()), sections_of(page.read_text())
    changed = {"Threads", "Start-up", "The number of particles", "Ten times the work"}
    assert {name for name in before if after[name] != before[name]} == changed
    assert "| Elements | 243 | 2,430 | 243 |" in after["Ten times the work"]
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "section",
    [
        "ensemble",
        "ripple",
        "radiation",
        "direct-sum",
        "primaries",
        "user-code",
        "scaling",
        "tangents",
        "trains",
    ],
)
def test_a_section_names_its_hardware_and_release(tmp_path, section):
    if section == "scaling":
        pytest.importorskip("h5py")
    page, results = measure(tmp_path, section, options=["--cpu-name", "Abacus", "--gpu", "cpu"])
    for row in results[section].values():
        assert row["hardware"].startswith("Abacus")
        assert row["release"] == sl.version()
    assert "Abacus" in page
    assert f"sixlane {sl.version()}. To measure: `--only {section}`" in page


def test_the_dynamic_aperture_is_xsuites(tmp_path):
    pytest.importorskip("xtrack")
    _, results = measure(tmp_path, "aperture", options=["--most-particles", 400])
    row = results["aperture"]["cpu"]
    assert row["apertures"]["sixlane"] == row["apertures"]["xsuite"]
    assert max(row["apertures"]["sixlane"]) < row["steps"]


def test_against_xsuite_and_the_floor(tmp_path):
    pytest.importorskip("xtrack")
    result = speed(tmp_path, EXAMPLE_RING, *BRIEFLY, "--prebuilt", "--only", "one-core")
    assert result.returncode == 0, result.stderr
    assert re.search(r"^\| `ring` \| .* \| \d+% \|$", result.stdout, re.MULTILINE)


def test_a_light_source_against_pyat(tmp_path):
    pytest.importorskip("at")
    result = speed(tmp_path, "--light-source", shared_file("pyat/diamond_I04.mat"), *BRIEFLY)
    assert result.returncode == 0, result.stderr
    assert "| `diamond_I04.mat` |" in sections_of(result.stdout)["Insertion devices, against pyAT"]
    assert "| `diamond_I04.mat` | pyAT " in sections_of(result.stdout)["Radiation, against pyAT"]


def test_impactx_tracks_the_same_cells(tmp_path):
    if importlib.util.find_spec("impactx") is None:
        pytest.skip("ImpactX is not installed")
    result = speed(tmp_path, *BRIEFLY, "--only", "impactx")
    assert result.returncode == 0, result.stderr
    rows = json.loads((tmp_path / "speed.json").read_bytes())["impactx"].values()
    assert [row["difference"] < 1e-10 for row in rows] == [True] * 4


@pytest.mark.slow
def test_matching_against_xsuite(tmp_path):
    pytest.importorskip("xtrack")
    result = speed(tmp_path, "--lhc", shared_file("madx/lhc"), *BRIEFLY)
    assert result.returncode == 0, result.stderr
    assert "| `lhcb1` |" in sections_of(result.stdout)["Matching"]


@pytest.mark.slow
def test_adaptive_kicks_against_xsuite(tmp_path):
    pytest.importorskip("xfields")
    result = speed(tmp_path, "--psb", shared_file("madx/psb"), *BRIEFLY)
    assert result.returncode == 0, result.stderr
    assert "| 40 | Xtrack " in sections_of(result.stdout)["Adaptive space charge"]
    assert "| 40 |" in sections_of(result.stdout)["Threads, with collective kicks"]


def test_a_row_that_fails_costs_no_other(tmp_path):
    (folder := tmp_path / "lattices").mkdir()
    (folder / "broken.json").write_text("{")
    shutil.copy(EXAMPLE_RING, folder / "ring.json")
    result = speed(tmp_path, folder, *BRIEFLY, "--only", "start-up")
    assert result.returncode == 1
    assert "rows are missing from start-up" in result.stderr
    assert list(json.loads((tmp_path / "speed.json").read_bytes())["start-up"]) == ["ring"]


def test_tables_follow_from_the_saved_times(tmp_path):
    row = {"release": "0.1.0", "hardware": "Abacus", "peer": "Xtrack"}
    row |= {"particles": 8, "instructions": 1000}
    row["fma_rates"] = {"cpu:avx2": 1e9}
    row["seconds"] = {"xsuite": [10e-6, 80e-6, 24e-6], "cpu:avx2": [2e-6, 4e-6, 8e-6]}
    (tmp_path / "speed.json").write_text(json.dumps({"one-core": {"ring": row}}))
    output = speed(tmp_path).stdout
    assert "one core of Abacus" in output
    assert "| `ring` | AVX2 | 24.0 | 4.00 | 5.0 (3.0 to 20.0) | 1.00 | 25% |" in output
