"""One job on the CPU and a real OpenCL device, which may fail in mid-run."""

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
