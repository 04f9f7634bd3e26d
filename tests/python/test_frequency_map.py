"""Frequency maps against nafflib, and their command."""

import numpy as np
import pytest

import sixlane as sl
from sixlane._plots._resonances import resonances
from support import EXAMPLE_RING, output_of, read_csv, run_command

NEMITT = {"nemitt_x": 2e-6, "nemitt_y": 1e-6}


def tracked_modes(ring, result, method):
    """Gives the normalised coordinates of the study's grid, as [coordinate, particle, turn]."""
    optics = ring.twiss(method=method)
    sigmas = np.zeros((6, result.x.size * result.y.size))
    sigmas[0], sigmas[2] = (grid.ravel() for grid in np.meshgrid(result.x, result.y))
    beam = sl.Particles(ring.reference, count=sigmas.shape[1])
    optics.denormalize(beam, sigmas, **NEMITT)
    job = sl.TrackJob(ring, beam, freeze_longitudinal=method == "4d")
    turns = []
    for _ in range(result.turns):
        job.track(1, progress=False)
        modes = optics.normalize(beam, **NEMITT)
        # Like the study, nafflib is to see no phase that the chromaticity ties to zeta.
        cycles = beam.zeta / (optics.slip_factor * optics.length) * (method == "6d")
        for row, chromaticity in ((0, optics.dqx), (2, optics.dqy)):
            wave = (modes[row] - 1j * modes[row + 1]) * np.exp(2j * np.pi * chromaticity * cycles)
            modes[row : row + 2] = wave.real, -wave.imag
        turns.append(modes)
    return np.stack(turns, axis=-1)


@pytest.mark.parametrize(("method", "window_order"), [("4d", 2), ("6d", 3)])
def test_tunes_agree_with_nafflib(ring, method, window_order, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # Compiling takes longer than the analysis.
    nafflib = pytest.importorskip("nafflib")
    ring["bf.3"].ksl = [1e-4, 1e-3]  # A vertical orbit, and coupling.
    grid = {"x_max": 10, "y_max": 10, "x_steps": 4, "y_steps": 4, "turns": 2000, **NEMITT}
    study = sl.Study("fma", ring, freeze_longitudinal=method == "4d", **grid)
    study["window_order"] = window_order
    result = study.run()
    modes = tracked_modes(ring, result, method)

    regular = np.flatnonzero(result.diffusion < -7)
    assert len(regular) >= 8
    assert np.ptp(result.qx.ravel()[regular]) > 1e-5
    for name in ("qx", "qy", "qx_late", "qy_late"):
        row = 0 if "x" in name else 2
        half = slice(1000, None) if "late" in name else slice(1000)
        theirs = [
            nafflib.tune(*modes[row : row + 2, particle, half], window_order=window_order)
            for particle in regular
        ]
        difference = result[name].ravel()[regular] - theirs
        assert np.abs(difference - difference.round()).max() < 1e-8


def test_each_resonance_is_found_once_and_crosses_the_window():
    lines = list(resonances((4.24, 4.35), (3.2, 3.3), 4))
    found = sorted((line.m, line.n, line.p) for line in lines)
    assert found == [
        (0, 4, 13),
        (1, -1, 1),
        (1, 3, 14),
        (2, 2, 15),
        (3, 0, 13),
        (3, 1, 16),
        (4, 0, 17),
    ]
    for line in lines:
        for end in (line.start, line.end):
            assert line.m * end.real + line.n * end.imag == pytest.approx(line.p)
            assert 4.24 - 1e-12 < end.real < 4.35 + 1e-12
            assert 3.2 - 1e-12 < end.imag < 3.3 + 1e-12
    assert {"$Q_x-Q_y=1$", "$4Q_y=13$"} < {line.equation() for line in lines}


def test_the_command_writes_the_table_and_the_plot(ring, tmp_path):
    grid = (
        "--nemitt",
        2e-6,
        1e-6,
        "--x-range",
        0,
        30,
        "--y-range",
        0,
        10,
        "--steps",
        5,
        3,
        "--turns",
        200,
    )
    summary = output_of(run_command("fma", EXAMPLE_RING, *grid, "-o", tmp_path / "map.csv"))
    study = sl.Study("fma", ring, x_max=30, y_max=10, x_steps=5, y_steps=3, turns=200, **NEMITT)
    result = study.run()
    assert result.summary() in summary
    assert 0 < np.isnan(result.qx).sum() < 15
    table = read_csv(tmp_path / "map.csv")
    np.testing.assert_array_equal(table["qy"], result.qy.ravel())
    assert table["x"][:2].tolist() == [3, 9]
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_a_map_of_one_lost_particle_can_be_told_and_drawn(ring):
    result = sl.Study("fma", ring, x_max=1, y_max=1, x_steps=1, y_steps=1, turns=32).run()
    assert "lost       1" in result.summary()
    low, high = result.plot().axes[1].get_xlim()
    assert low < result.linear_qx[0] < high


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("fma", {"x_max": 0.02, "y_max": 0.01, "x_steps": 5, "y_steps": 3}),
        ("fma", {"x_max": 0.02, "y_max": 0.01, "x_steps": 5, "y_steps": 3, "fli": 1}),
        ("acceptance", {"points": 3}),
    ],
)
def test_a_study_that_is_stopped_again_and_again_ends_the_same(ring, tmp_path, kind, options):
    study = sl.Study(kind, ring, turns=40, **options)
    controller = sl.Controller("cpu", launch_seconds=1e-6)
    stops = []

    def stop_often(done, _total, _alive):
        if len(stops) < 5 and done > max(stops, default=0):
            stops.append(done)
            raise InterruptedError

    for _ in range(5):
        with pytest.raises(InterruptedError):
            study.run(controller, checkpoint=tmp_path / "saved", progress=stop_often)
    resumed = study.run(checkpoint=tmp_path / "saved").flat()
    for name, values in study.run().flat().items():
        np.testing.assert_array_equal(resumed[name], values)
