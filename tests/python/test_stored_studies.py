"""A study's checkpoint, and a file of records, open in every later release."""

import shutil
import threading
import zlib
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from stored_studies import (
    ANSWERS,
    FOLDER,
    MADX,
    OF_MADX,
    madx_words,
    recorded_job,
    study_of,
    words_of,
)
from support import ENDLESS_TURNS, read_csv

pytestmark = pytest.mark.usefixtures("workspace")


def copy_of(name):
    return Path(shutil.copy(FOLDER / name, name))


@pytest.mark.parametrize("state", ["begun", "done"])
@pytest.mark.parametrize("kind", ANSWERS)
def test_a_checkpoint_of_the_first_release(kind, state):
    path, reports = copy_of(f"{kind}-{state}"), []
    for _ in range(2):
        result = study_of(kind).run(
            checkpoint=path, progress=lambda *report: reports.append(report)
        )
        with np.load(FOLDER / "answers.npz") as answers:
            expected = {name: answers[f"{kind}_{name}"] for name in ANSWERS[kind]}
        if (kind, state) == ("fma", "begun"):  # The tunes are found by today's better analysis.
            expected["qx"] = study_of(kind).run(progress=False).qx
        for name, values in expected.items():
            np.testing.assert_allclose(result[name], values, rtol=1e-12)
        assert f"Computed by sixlane 0.1.0, then {sl.version()}" in result.summary()
    assert (path.read_bytes() == (FOLDER / path).read_bytes()) == (state == "done")
    assert any(alive for *_, alive in reports) == (state == "begun")


def assert_table_is_that_of_the_first_release(kind):
    ours, theirs = read_csv(f"{kind}.csv"), read_csv(FOLDER / f"{kind}.csv")
    for name in theirs.dtype.names:
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-12)


@pytest.mark.parametrize("kind", ["da", "fma"])
def test_a_command_of_the_first_release_keeps_its_default_grid(kind, command):
    command(*words_of(kind, copy_of(f"{kind}-command")))
    assert_table_is_that_of_the_first_release(kind)
    other = [*words_of(kind, f"{kind}-command"), "--nemitt", 1e-6, 2e-6]
    assert "other inputs" in command(*other, status=1)


def test_a_beam_that_the_first_release_matched_must_be_confirmed(command):
    path = copy_of("lossmap-command")
    words = words_of("lossmap", path)
    for others in ([], ["--nemitt", 1e-6, 2e-6]):
        assert "--same-lattice" in command(*words, *others, status=1)
    assert "other inputs" in command(*words, "--same-lattice", "--count", 10, status=1)
    assert path.read_bytes() == (FOLDER / path).read_bytes()
    command(*words, "--same-lattice")
    assert_table_is_that_of_the_first_release("lossmap")


@pytest.mark.parametrize("kind", OF_MADX)
def test_a_run_whose_lattice_or_model_is_made_otherwise_today(kind, command):
    pytest.importorskip("cpymad")
    Path("ring.madx").write_text(MADX)
    copy_of("converted.json")
    copy_of(f"madx-{kind}")
    words = [*madx_words(kind), "-o", "out.csv"]
    for _ in range(2 if kind != "acceptance" else 0):
        assert "--same-lattice" in command(*words, status=1)
        command(*words, "--same-lattice")
    if kind == "acceptance":
        assert "no radiation" in command(*words)
    assert Path("out.csv").read_text() == (FOLDER / f"madx-{kind}.csv").read_text()


def test_only_another_release_can_have_imported_otherwise(ring):
    options = {"r_max": 0.01, "turns": 1, "same_lattice": 1}
    sl.Study("da", ring, **options).run(checkpoint="study", progress=False)
    ring.append(sl.Marker())
    with pytest.raises(sl.UnsupportedError, match="other inputs"):
        sl.Study("da", ring, **options).run(checkpoint="study", progress=False)


def test_a_later_release_keeps_the_primaries(ring):
    def run(line, **options):
        study = sl.Study("lossmap", ring, turns=5)
        study.set_beam(sl.Source("halo", line, nemitt_x=1e-6, x_max=30, **options), 20)
        return study.run(checkpoint="study", progress=False)

    first, other_optics = run(ring), ring.copy()
    other_optics.append(sl.Multipole(knl=[0, 1e-12]))
    with pytest.raises(sl.UnsupportedError, match="the beam"):
        run(other_optics)
    edit(Path("study"), sl.version().encode(), b"0.1.7")
    assert run(other_optics).weight.tolist() == first.weight.tolist()
    with pytest.raises(sl.UnsupportedError, match="the beam"):
        run(ring, seed=1)


@pytest.mark.parametrize("kind", ANSWERS)
def test_other_inputs_are_still_refused(kind):
    path = copy_of(f"{kind}-begun")
    longer, stronger = study_of(kind), study_of(kind)
    longer["turns"] = 41
    stronger._lines[0].append(sl.Multipole(knl=[0, 1e-5]))
    for study, difference in ((longer, "turns"), (stronger, "lattice")):
        with pytest.raises(sl.UnsupportedError, match=difference):
            study.run(checkpoint=path, progress=False)
    assert path.read_bytes() == (FOLDER / path).read_bytes()


def edit(path, old, new):
    body = path.read_bytes()[:-8]
    assert old in body
    body = body.replace(old, new)
    path.write_bytes(body + zlib.crc32(body).to_bytes(8, "little"))


def test_a_later_release_keeps_the_plan_that_another_has_chosen(ring):
    path, options = Path("study"), {"turns": 5, "angles": 2, "gemitt_x": 1e-6, "gemitt_y": 1e-6}
    first = sl.Study("da", ring, **options).run(checkpoint=path, progress=False)
    assert first.releases.tolist() == [sl.version()]
    assert "Computed by" not in first.summary()
    edit(path, sl.version().encode(), b"0.1.7")
    edit(path, np.float64(first.radius[-1]).tobytes(), np.float64(2 * first.radius[-1]).tobytes())
    later = sl.Study("da", ring, **options).run(checkpoint=path, progress=False)
    assert later.radius[-1] == 2 * first.radius[-1]
    assert later.releases.tolist() == [f"0.1.7, {sl.version()}"]
    del options["angles"]
    with pytest.raises(sl.UnsupportedError, match="angles"):
        sl.Study("da", ring, **options).run(checkpoint=path, progress=False)


def test_a_second_run_on_one_checkpoint_is_refused(ring):
    study, refusals = sl.Study("da", ring, r_max=1e-3, turns=ENDLESS_TURNS), []
    Path("link").symlink_to("study")

    def run_second():
        with pytest.raises(sl.BusyError, match="link: another run") as refusal:
            study.run(checkpoint="link", progress=False)
        refusals.append(refusal)

    def progress(*_):
        thread = threading.Thread(target=run_second)
        thread.start()
        thread.join()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study.run(checkpoint="study", progress=progress)
    assert refusals
    assert sorted(path.name for path in Path().iterdir()) == ["link", "study"]


def test_records_of_the_first_release_resume():
    h5py = pytest.importorskip("h5py")
    job = sl.TrackJob.load(FOLDER / "recorded-job")
    assert 0 < job.particle_sets[0].at_turn[0] < 6
    with sl.RecordStream(job, copy_of("records.h5"), 6, resume=True) as stream:
        stream.track(progress=False)
    with sl.RecordStream(recorded_job(), "unbroken.h5", 6) as stream:
        stream.track(progress=False)
    with h5py.File("records.h5") as resumed, h5py.File("unbroken.h5") as unbroken:
        for name, values in unbroken["monitors/rolling"].items():
            np.testing.assert_allclose(resumed["monitors/rolling"][name], values, atol=1e-15)
    with pytest.raises(sl.ArgumentError, match="another run"):
        sl.RecordStream(sl.TrackJob.load(FOLDER / "recorded-job"), "unbroken.h5", 6, resume=True)
