"""Lowers the driving terms of pyAT's lattice hmba by its sextupoles, at fixed chromaticity.

It prints the terms and the dynamic aperture before and after. Given the name of a picture, it also
draws the two apertures there.
"""

import sys
from importlib import resources

import numpy as np
from matplotlib.figure import Figure

import sixlane as sl

CELLS = 32
TURNS = 32
SEXTUPOLES = ("SD1A", "SF2A", "SD1B", "SD1D", "SF2E", "SD1E")
TERMS = ("f3000", "f2100", "f1020", "f1011", "f1002")


def assess(cell: sl.Elements) -> tuple[dict[str, float], sl.Table]:
    """Return the ring's figures of merit, and its dynamic aperture."""
    form = cell.taylor_map(order=3).normal_form()
    # A ring of equal cells has the f of one cell, and the sum of their tunes.
    terms = {f"|{name}| [m^-1/2]": abs(form[name]) for name in TERMS}
    study = sl.Study(
        "da", cell, turns=CELLS * TURNS, r_max=0.014, steps=56, angles=12, angle_max=np.pi
    )
    aperture = study.run()
    return {
        **terms,
        "Root of their squares": float(np.linalg.norm(list(terms.values()))),
        **{name: CELLS * form[name] for name in ("dqx", "dqy")},
        **{f"{name} [1/mm]": CELLS * form[name] / 1e3 for name in ("det_xx", "det_xy", "det_yy")},
        "Mean aperture [mm]": 1e3 * aperture.aperture[0, -1].mean(),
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
    before, old_aperture = assess(cell)

    # Six sextupoles cannot cancel ten parts, so this is a best fit. The chromaticities keep their
    # tight default tolerance, and so hardly give way.
    targets = {"dqx": "+=0", "dqy": "+=0"}
    targets |= {f"{name}_{part}": "0,tol=1" for name in TERMS for part in ("re", "im")}
    cell.match([f"{name}.PolynomB[2]" for name in SEXTUPOLES], targets, best_fit=True)
    after, new_aperture = assess(cell)

    print(f"{'':24}{'before':>10}{'after':>10}")
    for name, value in before.items():
        print(f"{name:24}{value:10.4f}{after[name]:10.4f}")
    if len(sys.argv) > 1:
        draw({"before": old_aperture, "after": new_aperture}, sys.argv[1])


if __name__ == "__main__":
    main()
