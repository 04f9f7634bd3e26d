"""A full disk, or a kill while writing, never damages an existing file."""

import shutil

import pytest

import sixlane as sl
from cut_writes import WRITERS
from support import output_of, run_main


def test_no_writer_damages_the_old_file(tmp_path):
    assert set(output_of(run_main("cut_writes", cwd=tmp_path)).split()) == set(WRITERS)


def test_a_stream_takes_its_room_before_it_replaces_the_old_file(ring, beam, tmp_path):
    ring.append(sl.Monitor(samples=10, rolling=True))
    job, path = sl.TrackJob(ring, beam), tmp_path / "records.h5"
    path.write_text("old")
    with pytest.raises(sl.FileError, match=r"more than its disk has free|File too large"):
        sl.RecordStream(job, path, until=shutil.disk_usage(tmp_path).total // len(beam) // 8)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    with sl.RecordStream(job, path, until=1000):
        assert 512 * path.stat().st_blocks >= path.stat().st_size > 2_000_000
