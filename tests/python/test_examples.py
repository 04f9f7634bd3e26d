"""The example programs run."""

import re
import sys

import pytest

import sixlane as sl
from support import ROOT, output_of, run


def test_example_ring_is_what_its_script_makes(ring, tmp_path):
    output_of(run(sys.executable, ROOT / "examples/make_ring.py", tmp_path / "ring.json"))
    made = sl.Elements.load(tmp_path / "ring.json")
    assert list(map(repr, made)) == list(map(repr, ring))
    assert made.reference == ring.reference


def test_the_tracking_example_loses_part_of_its_beam():
    output = output_of(run(sys.executable, ROOT / "examples/track_beam.py"))
    lost = int(re.search(r"Lost ([\d,]+), most at collimator", output)[1].replace(",", ""))
    assert 0 < lost < 10_000


def test_the_page_of_elements_is_current():
    page = output_of(run(sys.executable, ROOT / "docs/list_elements.py"))
    assert page == (ROOT / "docs/reference/elements.md").read_text()


def test_a_robust_loss_of_scipy_ignores_a_wrong_monitor():
    output = output_of(run(sys.executable, ROOT / "examples/match_scipy.py"))
    before, linear, robust = map(float, re.findall(r"([\d.]+) um", output))
    assert 10 * robust < min(before, linear)


def test_sextupoles_lower_the_driving_terms_at_fixed_chromaticity(tmp_path):
    pytest.importorskip("at")
    picture = tmp_path / "aperture.png"
    output = output_of(run(sys.executable, ROOT / "examples/match_sextupoles.py", picture))
    rows = {row[:24].strip(): [*map(float, row[24:].split())] for row in output.splitlines()[1:]}
    for name in ("Third-order terms [%]", "Fourth-order terms [%]", "det_xy [1/mm]"):
        before, after = rows[name]
        assert abs(after) < 0.8 * abs(before), name
    assert rows["dqx"] == [5.7341, 5.7341]
    assert rows["dqy"] == [3.9176, 3.9176]
    assert rows["Mean aperture [mm]"] == pytest.approx([7.9, 8.3], abs=0.2)
    assert picture.stat().st_size > 0
