"""Jobs' profiles."""

import json

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, output_of, run_command


def test_profile_adds_up_until_it_is_cleared(device, ring, beam):
    job = sl.TrackJob(ring, beam, device)
    job.track(2)
    first = job.profile()
    assert min(first.launches, first.run_seconds, first.lower_seconds, first.instructions) > 0
    assert first.instructions_per_second == pytest.approx(first.instructions / first.run_seconds)
    job.track(4)
    assert job.profile().instructions == pytest.approx(3 * first.instructions)
    job.clear_profile()
    assert not any(job.profile().values())


def test_profile_counts_the_bytes_of_a_field(opencl, ring):
    beam = sl.Particles(ring.reference, 256)
    job = sl.TrackJob(ring, beam, sl.Controller(opencl, emulate_gpu=True))
    job.track()
    job.clear_profile()
    beam.read("x")
    profile = job.profile()
    assert (profile.particle_bytes_to_host, profile.particle_bytes_to_device) == (2048, 0)
    assert "of which particles 2.0 KiB" in str(profile)


def test_track_prints_the_profile(tmp_path):
    (tmp_path / "in.csv").write_text("x\n0.001\n")
    command = ["track", EXAMPLE_RING, "--particles", tmp_path / "in.csv", "--turns=2", "--profile"]
    assert "fp64 rate" in output_of(run_command(*command, "-o", tmp_path / "out.csv"))
    piped = run_command(*command, "-o", "/dev/stdout")
    assert "fp64 rate" in piped.stderr
    assert len(piped.stdout.splitlines()) == 2


def test_bench_prints_the_profile():
    command = ["bench", EXAMPLE_RING, "--count=8", "--turns=2", "--profile"]
    assert "fp64 rate" in output_of(run_command(*command))
    assert json.loads(output_of(run_command(*command, "--json")))["profile"]["launches"] >= 2


def test_optional_fields_take_no_memory_until_they_are_used(opencl, tmp_path):
    """Only the arrays that a set has are copied to a device with memory of its own."""
    device, count = sl.Controller(opencl, emulate_gpu=True), 1000
    line = sl.Elements([sl.Drift(length=1)], reference=sl.Reference(1e9))

    def arrays_of(job):
        job.track(1)
        return job.profile().particle_bytes_to_device / (8 * count)

    beam = sl.Particles(line.reference, x=np.zeros(count))
    beam.save(tmp_path / "beam.csv")
    sl.TrackJob(line, beam, device).save(tmp_path / "job")
    assert arrays_of(sl.TrackJob(line, beam, device)) == 14
    assert arrays_of(sl.TrackJob.load(tmp_path / "job", device)) == 14
    loaded = sl.Particles.load(tmp_path / "beam.csv", line.reference)
    assert arrays_of(sl.TrackJob(line, loaded, device)) == 14

    sl.Particles(line.reference, lineage=np.arange(count)).save(tmp_path / "beam.csv")
    loaded = sl.Particles.load(tmp_path / "beam.csv", line.reference)
    assert arrays_of(sl.TrackJob(line, loaded, device)) == 15
    assert loaded.lineage.tolist() == list(range(count))
