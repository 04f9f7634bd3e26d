"""One job on the CPU and a real OpenCL device, which may fail in mid-run."""

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, ROOT, assert_same_bits, output_of, run, run_command


def test_a_device_that_fails_changes_no_bit(opencl, tmp_path, monkeypatch):
    layer, code = tmp_path / "layer.so", ROOT / "tests/injection/layer.c"
    output_of(run("cc", "-shared", "-fPIC", "-o", layer, code))
    beam = ["--beam", "gaussian", "--count", "300", "--nemitt", "1e-4", "1e-4", "--turns", "3000"]

    def track(device):
        result = run_command("track", EXAMPLE_RING, *beam, "--device", device, "-o", tmp_path / "o")
        return result, (tmp_path / "o").read_bytes()

    alone, expected = track("cpu")
    assert " 0 lost" not in alone.stdout
    healthy, output = track(f"cpu,{opencl}")
    assert (healthy.stderr, output) == ("", expected)
    assert ",opencl:" in healthy.stdout
    monkeypatch.setenv("OPENCL_LAYERS", str(layer))
    failing, output = track(f"{opencl},cpu")
    assert (failing.returncode, output) == (0, expected)
    assert failing.stderr.startswith("sixlane: warning: opencl:")
    assert failing.stderr.count("\n") == 1
    assert "take over its share" in failing.stderr


def test_secondaries_are_born_on_every_device(opencl):
    pions = sl.Reference(p0c=1e9, mass0=139.57039e6)
    line = sl.Elements([sl.Drift(length=5), sl.Decay(length=5)] * 3)
    results = []
    for device in "cpu", f"cpu,{opencl}":
        job = sl.TrackJob(line, sl.Particles.slots(pions, 200), device)
        job.inject(sl.Source("gaussian", pions, nemitt_x=1e-6), 1000)
        job.finish(2)
        results.append(job.finished())
    assert len(results[0]) > 1500
    assert_same_bits(*results)


def history(device, seed):
    """Track, read and edit two sets at random, and return all that was read."""
    random = np.random.default_rng(seed)
    reference = sl.Reference(p0c=1e9)
    kick = sl.Multipole(knl=[0, 0.5, 3])
    cell = [sl.Drift(length=1), kick, sl.Drift(length=1), sl.Multipole(knl=[0, -0.5])]
    ends = [sl.LimitEllipse(a=0.05, b=0.05), sl.Monitor(samples=5, rolling=True)]
    line = sl.Elements([*cell, *ends], reference=reference)
    beams = [sl.Particles(reference, x=random.normal(0, 0.02, count)) for count in (900, 3)]
    job = sl.TrackJob(line, beams[0], device)
    job.add_particles(beams[1])
    views, results = {}, []
    for _ in range(80):
        beam = beams[random.integers(2)]
        some = random.random(len(beam)) < 0.3
        match random.integers(14):
            case 0:
                results.append(beam.copy())
            case 1:
                beam.y[some] = 1e-3
            case 2:
                beam.charge_ratio[some] = random.uniform(0.9, 1.1)
            case 3:
                beam.state[some] = random.integers(2)
            case 4:
                beam.at_turn[some] += 1
            case 5:
                kick.knl = [0, random.uniform(0.4, 0.6), 3]
            case 6:
                views = {} if views else {"px": beam.px}
            case 7:
                beam.explicit_copies = not views
                job.track(2)
                beam.explicit_copies = False
            case 8:
                sl.TrackJob(line, beam).track(1)
            case 9:
                job.track_range(end=random.integers(6))
            case _:
                job.track(random.integers(1, 30))
    return [*results, *beams]


@pytest.mark.parametrize("seed", range(3))
def test_no_history_of_reads_and_edits_changes_a_bit(opencl, seed):
    controller = sl.Controller(f"cpu,{opencl}", emulate_gpu=True, launch_seconds=1e-3)
    for several, alone in zip(history(controller, seed), history("cpu", seed), strict=True):
        assert_same_bits(several, alone)
