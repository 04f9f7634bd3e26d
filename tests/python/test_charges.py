"""Point charges from Python, and the command that draws their lines."""

from pathlib import Path

import numpy as np
import pytest
from scipy import constants

import sixlane as sl
from sixlane.commands import main

COULOMB = constants.e / (4 * np.pi * constants.epsilon_0)
DIPOLE = "charge,x,y\n1,-1,0\n-1,1,0\n"


def test_field_and_potential():
    charges = sl.PointCharges([[0, 0, 0], [0, 0, 7]], 2, softening=12)
    result = charges.field_at([0, 0, 16])
    assert result.potential == pytest.approx([2 * COULOMB * (1 / 20 + 1 / 15)], rel=1e-8, abs=0)
    along_z = 2 * COULOMB * (16 / 20**3 + 9 / 15**3)
    np.testing.assert_allclose(result.field, [[0, 0, along_z]], rtol=1e-8)
    assert charges.field_at([]).field.shape == (0, 3)


def test_paths_of_one_charge_are_rays():
    charge = sl.PointCharges([0, 0, 0], -1, backward=True)
    lines = charge.trace_lines([[0.1, 0.2, 0], [0, 0, -1]], -2, [2, 4, 2])
    assert lines.end.tolist() == ["boundary", "boundary"]
    ends = [path[-1] for path in lines.paths()]
    np.testing.assert_allclose(ends, [[2, 4, 0], [0, 0, -2]], atol=1e-13)
    assert charge.trace_lines([], -1, 1).paths() == []


def test_wrong_shapes_are_refused():
    with pytest.raises(sl.ArgumentError, match=r"positions has the shape \(3, 2\)"):
        sl.PointCharges(np.zeros((3, 2)), 1)
    with pytest.raises(sl.ArgumentError, match="for 2 positions"):
        sl.PointCharges(np.zeros((2, 3)), [1, 2, 3])
    with pytest.raises(sl.ArgumentError, match="low and high"):
        sl.PointCharges([0, 0, 0], 1).trace_lines([1, 0, 0], [0, 0], 2)


@pytest.fixture
def draw(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options):
        Path("charges.csv").write_text(table)
        return main(["fieldlines", "charges.csv", "-o", "lines.svg", *options])

    return run


def test_command_draws_each_line_of_a_dipole_once(draw, capsys):
    # Of 8 lines from the positive charge, the 4 that set out towards the other stay in the box.
    assert draw(DIPOLE, "--lines", "16") == 0
    assert capsys.readouterr().out == "Drew 12 lines, ending: 8 at the boundary, 4 at a charge\n"
    assert "<svg" in Path("lines.svg").read_text()


def test_command_refuses_a_table_of_over_128_mebibytes(draw, capsys):
    with Path("seeds.csv").open("wb") as file:
        file.truncate(2**27 + 1)
    assert draw(DIPOLE, "--seeds", "seeds.csv") == 1
    assert f"more than {2**27} bytes" in capsys.readouterr().err


def test_command_traces_given_seeds_both_ways(draw, capsys):
    Path("seeds.csv").write_text("x,y,z\n0,0.5,0.5\n")
    assert draw(DIPOLE, "--seeds", "seeds.csv", "--view", "3d") == 0
    assert capsys.readouterr().out == "Drew 2 lines, ending: 2 at a charge\n"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("", [], "the header must be x,y,z,charge"),
        ("x,y,charge\n0,0,1\n\n1,2\n", [], "line 4: it has fewer values"),
        ("x,y,charge\n0,0,0\n", [], "holds no charge"),
        ("x,y,charge\n0,nan,1\n", [], "line 2: y is not finite"),
        (DIPOLE, ["--max-angle", "0"], "max_angle is 0"),
        (DIPOLE, ["--lines", "1e9"], "at most 100000"),
        (DIPOLE, ["--seeds", "/dev/zero"], "holds a zero byte"),
        (DIPOLE, ["--box", *"556666"], "bounds in z"),
        (DIPOLE, ["--box", *"555666"], "the box holds no seed"),
    ],
)
def test_command_names_bad_input(draw, capsys, table, options, message):
    assert draw(table, *options) == 1
    assert message in capsys.readouterr().err
    assert not Path("lines.svg").exists()
