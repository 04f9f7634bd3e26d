"""The momentum acceptance and the Touschek lifetime against pyAT, and their command."""

import csv
from importlib.resources import files

import numpy as np
import pytest

import sixlane as sl
from support import EXAMPLE_RING, output_of, run_command

CURRENT = 2e-3
GEMITT_Y = 1e-11


@pytest.fixture(scope="module")
def hmba():
    at = pytest.importorskip("at")
    cell = at.load_lattice(str(files("machine_data") / "hmba.mat"))
    cell.enable_6d()
    cell.set_rf_frequency()
    cell.set_cavity_phase()
    return cell


def study_of(cell, **options):
    population = CURRENT / cell.revolution_frequency / 1.602176634e-19
    line = sl.from_pyat(cell, periods=1)
    return sl.Study("acceptance", line, population=population, gemitt_y=GEMITT_Y, **options)


def scan_in_pyat(cell, place, deltas, turns):
    """Return the last of the deltas before the first that pyAT's tracking loses."""
    particles = np.asfortranarray(
        np.repeat(cell.find_orbit(refpts=place)[1].T, len(deltas), axis=1)
    )
    particles[[0, 2]] += 1e-9
    particles[4] += deltas
    cell.track(particles, refpts=None, start_elem=place, in_place=True)
    cell.track(particles, refpts=None, nturns=turns, in_place=True)
    return deltas[np.isfinite(particles).all(axis=0).cumprod().sum() - 1]


def test_the_acceptance_agrees_with_pyat(hmba):
    # Both scan the same grid, since pyAT's bisection can step over a band of losses.
    ours = study_of(hmba, turns=60, points=8, steps=50, rounds=1, offset=1e-9, delta_max=0.1).run()
    assert np.ptp(ours.positive) > 0.01
    for sign, limits in ((-1, ours.negative[0]), (1, ours.positive[0])):
        grid = sign * 2e-3 * np.arange(1, 51)
        theirs = [scan_in_pyat(hmba, int(place), grid, 60) for place in ours.at_element]
        np.testing.assert_allclose(limits, theirs, rtol=1e-12)


def test_the_lifetime_and_the_equilibrium_agree_with_pyat(hmba):
    # pyAT takes one sample of each element, so it needs them short.
    whole = study_of(hmba, turns=1, delta_max=0.02).run()
    hmba = hmba.slice(size=0.05)
    lifetime = study_of(hmba, turns=1, delta_max=0.02, points=0).run().lifetime[0]
    assert whole.lifetime[0] == pytest.approx(lifetime, rel=1e-3)
    ours = study_of(hmba, turns=50, steps=12, points=0).run()
    limits = np.stack([ours.negative[0], ours.positive[0]], axis=1)
    given = {"momap": limits, "refpts": ours.at_element.astype(np.uint32)}
    lifetime, _, _ = hmba.get_lifetime(GEMITT_Y, CURRENT, **given)
    assert ours.lifetime[0] == pytest.approx(lifetime, rel=1e-3)

    sizes = {"emitx": ours.gemitt_x[0], "sigs": ours.sigma_zeta[0], "sigp": ours.sigma_delta[0]}
    rates, _, _ = hmba.get_scattering_rate(GEMITT_Y, CURRENT, interpolate=False, **given, **sizes)
    np.testing.assert_allclose(ours.loss_rate[0] * ours.population, rates, rtol=1e-3)


def test_the_command_writes_the_table_and_the_plot(ring, tmp_path):
    options = {"points": 5, "turns": 50, "population": 1e11, "gemitt_x": 1e-6, "gemitt_y": 1e-6}
    options |= {"sigma_zeta": 1, "sigma_delta": 1e-3}
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    table = tmp_path / "limits.csv"
    summary = output_of(run_command("acceptance", EXAMPLE_RING, *words, "-o", table))
    result = sl.Study("acceptance", ring, **options).run()
    assert result.summary() in summary
    assert "Touschek lifetime" in summary
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [float(row["negative"]) for row in rows] == result.negative[0].tolist()
    assert [row["name"] for row in rows] == [ring[int(row["at_element"])].name for row in rows]
    assert table.with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_a_search_that_ends_too_early_says_so(ring):
    result = sl.Study("acceptance", [ring, ring], points=2, turns=5, delta_max=1e-5).run()
    assert "In 8 of 8 searches nothing was lost" in result.summary()
    assert "lifetime" not in result.flat()
    assert len(result.plot().axes) == 1
