"""The real machines in ../shared, against Xsuite's stored results."""

import pytest

from support import assert_agree, output_of, read_csv, run_command, shared_file

# For each lattice, the tolerance after each number of turns.
TOLERANCES = {
    "hllhc14": {1: 1e-9, 100: 1e-7},
    "lhc_errors": {1: 1e-9, 100: 1e-7},
    "lep": {1: 1e-8, 100: 1e-7},
    "sps_spacecharge": {1: 1e-8, 100: 1e-6},
    "hllhc14_beambeam": {1: 1e-8, 100: 1e-6},
}


def track(lattice, turns, device, output):
    result = run_command(
        *("track", shared_file(f"lattices/{lattice}.json.gz")),
        *("--particles", shared_file(f"reference/{lattice}.in.csv")),
        *("--turns", turns, "--device", device, "-o", output),
    )
    assert "32 alive" in output_of(result)
    return output


@pytest.mark.parametrize("turns", [1, 100])
@pytest.mark.parametrize("lattice", TOLERANCES)
def test_agrees_with_the_reference(lattice, turns, tmp_path):
    actual = read_csv(track(lattice, turns, "cpu", tmp_path / "out.csv"))
    expected = read_csv(shared_file(f"reference/{lattice}.turn{turns}.csv"))
    assert_agree(actual, expected, TOLERANCES[lattice][turns])


# LEP's kernel is slow to build, and the tests of thick magnets compare the bits of its ops.
@pytest.mark.parametrize("lattice", [name for name in TOLERANCES if name != "lep"])
def test_cpu_and_opencl_write_the_same_file(lattice, opencl, tmp_path):
    on_cpu = track(lattice, 100, "cpu", tmp_path / "cpu.csv")
    on_opencl = track(lattice, 100, opencl, tmp_path / "opencl.csv")
    assert on_opencl.read_text() == on_cpu.read_text()
