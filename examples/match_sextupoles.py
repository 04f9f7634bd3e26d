"""Lowers the driving terms and the detuning of pyAT's lattice hmba, at fixed chromaticity.

Its sextupoles and octupoles are varied, and each term is weighed by its effect at the edge of the
dynamic aperture. It prints the terms and that aperture before and after. Given the name of a
picture, it also draws the two apertures there.
"""

import sys
from importlib import resources

import numpy as np
from matplotlib.figure import Figure

import sixlane as sl

CELLS = 32
TURNS = 256
SEXTUPOLES = ("SD1A", "SF2A", "SD1B", "SD1D", "SF2E", "SD1E")
OCTUPOLES = ("OF1B", "OF1D")
THIRD_ORDER = ("f3000", "f2100", "f1020", "f1011", "f1002")
FOURTH_ORDER = ("f4000", "f3100", "f2020", "f2011", "f2002", "f1120", "f0040", "f0031")
DETUNING = ("det_xx", "det_xy", "det_yy")
X, Y = 10e-3, 5e-3  # The amplitudes at the start of the cell at which the terms are weighed, in m.


def find_weights(cell: sl.Elements) -> dict[str, float]:
    """Return what makes a term a relative distortion of the amplitude, and a detuning a phase."""
    twiss = cell.twiss("4d")
    x, y = X / np.sqrt(twiss.betx[0]), Y / np.sqrt(twiss.bety[0])
    mean_action = (x**2 + y**2) / 4
    weights = dict.fromkeys(DETUNING, 2 * np.pi * mean_action)
    for name in THIRD_ORDER + FOURTH_ORDER:
        in_x, in_y = (int(name[i]) + int(name[i + 1]) for i in (1, 3))
        weights[name] = (in_x + in_y) * x**in_x * y**in_y / (4 * mean_action)
    return weights


def assess(cell: sl.Elements, weights: dict[str, float]) -> tuple[dict[str, float], sl.Table]:
    """Return the ring's figures of merit, and its dynamic aperture."""
    # A ring of equal cells has the f of one cell, and the sum of their tunes.
    form = cell.taylor_map(order=3).normal_form()
    study = sl.Study(
        "da", cell, turns=CELLS * TURNS, r_max=0.016, steps=64, angles=13, angle_max=np.pi
    )
    aperture = study.run()

    def distortion(names: tuple[str, ...]) -> float:
        return 100 * float(np.linalg.norm([weights[name] * form[name] for name in names]))

    return {
        "Third-order terms [%]": distortion(THIRD_ORDER),
        "Fourth-order terms [%]": distortion(FOURTH_ORDER),
        **{name: CELLS * form[name] for name in ("dqx", "dqy")},
        **{f"{name} [1/mm]": CELLS * form[name] / 1e3 for name in DETUNING},
        "Mean aperture [mm]": 1e3 * aperture.aperture[0, -1].mean(),
        "Least aperture [mm]": 1e3 * aperture.aperture[0, -1].min(),
    }, aperture


def draw(apertures: dict[str, sl.Table], path: str) -> None:
    """Draw each aperture in the plane of x and y."""
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    for label, result in apertures.items():
        radius = 1e3 * result.aperture[0, -1]
        axes.plot(radius * np.cos(result.angle), radius * np.sin(result.angle), "o-", label=label)
    axes.set(xlabel="x [mm]", ylabel="y [mm]", ylim=(0, None), aspect="equal")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    """Match one cell, and compare."""
    cell = sl.from_pyat(str(resources.files("machine_data") / "hmba.mat"), periods=1)
    weights = find_weights(cell)
    before, old_aperture = assess(cell, weights)

    # Eight magnets cannot cancel so many terms, so this is a best fit. The chromaticities keep
    # their tight default tolerance, and so hardly give way.
    targets = {"dqx": "+=0", "dqy": "+=0"}
    for name, weight in weights.items():
        for part in [""] if name in DETUNING else ["_re", "_im"]:
            targets[name + part] = f"0,tol={1e-3 / weight}"
    strengths = [f"{name}.PolynomB[2]" for name in SEXTUPOLES]
    strengths += [f"{name}.PolynomB[3]" for name in OCTUPOLES]
    cell.match(strengths, targets, best_fit=True)
    after, new_aperture = assess(cell, weights)

    print(f"{'':24}{'before':>10}{'after':>10}")
    for name, value in before.items():
        print(f"{name:24}{value:10.4f}{after[name]:10.4f}")
    if len(sys.argv) > 1:
        draw({"before": old_aperture, "after": new_aperture}, sys.argv[1])


if __name__ == "__main__":
    main()
