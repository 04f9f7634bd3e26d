"""Whatever worked with a release still works: its names, its files and its programs."""

import functools
import json

import numpy as np
import pytest

import sixlane as sl
import surface
from every_element import every_element
from languages import compile_program, run_julia
from make_release import REFERENCE, RELEASES
from support import ROOT, output_of, run_command, run_python

# Of the largest value in a row. The optics come from finite differences.
ROUNDING = 1e-9


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def now():
    return surface.current()


def test_no_name_or_default_has_changed_but_for_corrections(release, now):
    breaks = surface.breaks(surface.from_text((release / "surface.txt").read_text()), now)
    lists = (ROOT / "tests/corrections" / release.name).glob("*.txt")
    rows = [row for path in lists for row in path.read_text().splitlines()]
    assert breaks == sorted(row for row in rows if row and not row.startswith("#"))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("SXL_ERROR_BUSY=8", "SXL_ERROR_BUSY=11", "constants lacks SXL_ERROR_BUSY=8"),
        ("element Elens:", "element ElectronLens:", "element Elens is gone"),
        ("Drift: length=0.0[m]", "Drift: length=0.0[mm]", "element Drift lacks length=0.0[m]"),
        ("global_limit=1.0", "global_limit=2.0", "options of elements lacks global_limit=1.0"),
        ("track(): 0:turns turns=1", "track(): turns=1", "python TrackJob.track() lacks 0:turns"),
        ("command info:", "command info: needs:-x", "command info now has needs:-x"),
        ("element Marker:", "element Kicker: kick=0.0\nelement Marker: colour=text", None),
        ("track_until(): 0:turn needs:turn", "track_until(): 0:turn turn=1", None),
    ],
)
def test_only_additions_pass(now, old, new, complaint):
    text = surface.as_text(now)
    assert text.count(old) == 1
    changed = surface.from_text(text.replace(old, new))
    assert surface.breaks(now, changed) == ([complaint] if complaint else [])


def test_a_shortened_flag_is_refused():
    result = run_command("--vers")
    assert (result.returncode, "unrecognized" in result.stderr) == (2, True)


def test_the_next_fixture_will_have_every_type():
    assert len(every_element(REFERENCE)) == len(sl.element_types().name)


def rows_of(text):
    return {
        name: json.loads(values)
        for name, values in (row.split(" ", 1) for row in text.splitlines())
    }


def assert_as_released(release, printed, names=None):
    expected, actual = rows_of((release / "expected.txt").read_text()), rows_of(printed)
    for name in names or expected:
        if name.startswith("stored/") or np.asarray(expected[name]).dtype.kind == "i":
            np.testing.assert_equal(actual[name], expected[name], err_msg=name)
        else:
            limit = ROUNDING * np.nanmax(np.abs(expected[name]))
            np.testing.assert_allclose(actual[name], expected[name], 0, limit, err_msg=name)


def test_its_files_and_its_python_client(release):
    printed = output_of(run_python((release / "client.py").read_text(), release))
    assert_as_released(release, printed)


@pytest.mark.parametrize("client", ["client.c", "client.f90", "client.jl"])
def test_its_other_clients(release, client, tmp_path):
    if client.endswith(".jl"):
        program = functools.partial(run_julia, release / client)
    else:
        program = compile_program(release / client, tmp_path)
    names = [
        "stored/particles/x",
        "tracked/ring/x",
        "tracked/ring/qx",
        "stored/job/x",
        "tracked/job/x",
    ]
    assert_as_released(release, output_of(program(cwd=release)), names)
