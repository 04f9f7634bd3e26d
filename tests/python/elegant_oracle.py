"""Runs elegant on the very text that we import, apart from the peer of `sixlane compare`."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from sixlane.importers.elegant._sdds import Page, read_page, write_page
from support import COORDINATES, ROOT, random_coordinates, run

P0C = 1e9
SPEED_OF_LIGHT = 299792458.0
# The electron's mass by elegant's own constants.
REFERENCE = sl.Reference(P0C, 9.1093897e-31 * SPEED_OF_LIGHT**2 / 1.60217733e-19, -1)
MOMENTUM = P0C / REFERENCE.mass0


def find_elegant():
    """Return the program, or skip the test."""
    program = shutil.which(ROOT / "build/elegant/bin/elegant") or shutil.which("elegant")
    return Path(program or pytest.skip("there is no elegant; `./dev test` installs it"))


def sample(count=6, **sizes):
    """Return coordinates whose mean is 0, so that elegant phases its cavities on the reference."""
    sizes = {"x": 2e-3, "px": 3e-4, "y": 2e-3, "py": 3e-4, "zeta": 1e-2, "delta": 2e-3} | sizes
    half = np.array(list(random_coordinates(count // 2, **sizes).values()))
    return np.hstack([half, -half])


def as_lattice(text):
    """Complete one element, given without a name, to a lattice."""
    return text if "line" in text.lower().replace("linear", "") else f"E: {text}\nL: LINE=(E)\n"


def load(folder, text, **options):
    (folder / "ours.lte").write_text(as_lattice(text))
    return sl.from_elegant(folder / "ours.lte", reference=REFERENCE, **options)


def track_here(line, start, turns=1):
    """Return the coordinates, which are NaN for a lost particle."""
    beam = sl.Particles(line.reference, **dict(zip(COORDINATES, start, strict=True)))
    sl.TrackJob(line, beam, device="cpu").track(turns, progress=False)
    return np.where(beam.state > 0, [beam.read(name) for name in COORDINATES], np.nan)


def jacobian(line, start, step=1e-6):
    """Return that of the map at a point. At the speed of light, delta is conjugate to zeta."""
    steps = step * np.hstack([np.eye(6), -np.eye(6)])
    ends = track_here(line, start[:, None] + steps)
    return (ends[:, :6] - ends[:, 6:]) / (2 * step)


def run_elegant(folder, commands):
    (folder / "definitions").write_text("3.141592653589793 sto pi pop\n")
    (folder / "run.ele").write_text("".join(f"&{command} &end\n" for command in commands))
    result = run(find_elegant(), "run.ele", cwd=folder, env={"RPN_DEFNS": "definitions"})
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    return result.stdout


def page_of(path):
    return read_page(path, path.read_bytes())


def track_there(folder, texts, start, lengths, turns=1, first=()):
    """Track through each of some lattices, in one run. `first` are commands before each."""
    x, px, y, py, zeta, delta = start
    forward = np.sqrt((1 + delta) ** 2 - px**2 - py**2)
    speed = REFERENCE.beta0 * SPEED_OF_LIGHT
    columns = {"x": x, "xp": px / forward, "y": y, "yp": py / forward, "t": -zeta / speed}
    columns |= {"p": MOMENTUM * (1 + delta), "particleID": 1 + np.arange(len(x))}
    write_page(Page(folder / "start", {}, columns, {"x": "m", "y": "m", "t": "s", "p": "m$be$nc"}))
    commands = ["change_particle name=custom, mass_ratio=1, charge_ratio=1"]
    for number, text in enumerate(texts):
        (folder / f"{number}.lte").write_text(as_lattice(text))
        setup = f"run_setup lattice={number}.lte, p_central={MOMENTUM!r}, output={number}.out"
        commands += [f"{setup}, default_order=3", *first, f"run_control n_passes={turns}"]
        commands += ["sdds_beam input=start", "track"]
    run_elegant(folder, commands)

    ends = np.full((len(texts), *start.shape), np.nan)
    for number, (end, length) in enumerate(zip(ends, lengths, strict=True)):
        page = page_of(folder / f"{number}.out")
        x, xp, y, yp, t, p, ids = (page.column(name) for name in columns)
        momentum = p / page.parameters["pCentral"]
        forward = momentum / np.sqrt(1 + xp**2 + yp**2)
        zeta = turns * length - speed * t
        end[:, ids.astype(int) - 1] = x, xp * forward, y, yp * forward, zeta, momentum - 1
    return ends


def length_of(line):
    return sum(getattr(element, "length", 0) * getattr(element, "isthick", 1) for element in line)


def difference(ours, theirs):
    """Return the largest difference, over the size of its coordinate. Losses must be the same."""
    np.testing.assert_array_equal(np.isnan(ours), np.isnan(theirs))
    ours, theirs = np.nan_to_num(ours), np.nan_to_num(theirs)
    return float((np.abs(ours - theirs).max(axis=1) / np.abs(theirs).max(axis=1)).max())


def compare(folder, text, start=None, turns=1, first=()):
    """Return the difference between the two codes."""
    start, line = sample() if start is None else start, load(folder, text)
    (theirs,) = track_there(folder, [text], start, [length_of(line)], turns, first)
    return difference(track_here(line, start, turns), theirs)


def write_kick_map(path, unit="(T*m)$a2$n"):
    names = "xpFactor", "ypFactor"
    x, y = np.meshgrid(np.linspace(-0.01, 0.01, 9), np.linspace(-0.005, 0.005, 7))
    kicks = {names[0]: 0.02 * x + 30 * x**3 + x * y, names[1]: -0.1 * y - 2 * x * y}
    columns = {name: values.ravel() for name, values in ({"x": x, "y": y} | kicks).items()}
    write_page(Page(path, {}, columns, {"x": "m", "y": "m"} | dict.fromkeys(names, unit)))


def write_tables(folder):
    """Write the files that the tests' elements name."""
    write_kick_map(folder / "undulator.sdds")
    write_kick_map(folder / "kicks.sdds", unit="")
    linear = np.eye(6) + np.diag([0.5, 0, 0.4, 0, 0.01], 1) + np.diag([-0.1, 0, 0.2, 0, 0], -1)
    rows = {"C": [1e-4, 0, 0, 0, 0.5, 0]} | {f"R{i + 1}": linear[i] for i in range(6)}
    for i, j in np.ndindex(6, 6):
        rows[f"T{i + 1}{j + 1}"] = [0.1 * (i - j + k) * (4 not in (j, k)) for k in range(j + 1)]
    lines = (f"{label}: {' '.join(map(str, row))}\n" for label, row in rows.items())
    (folder / "matrix.txt").write_text("a title\n" + "".join(lines))
    errors = {"order": [3, 5], "normal": [2e-2, -0.1], "skew": [1e-2, 0.3]}
    write_page(
        Page(folder / "errors.sdds", {"referenceRadius": 0.01}, errors, {"referenceRadius": "m"})
    )
    even = errors | {"order": [2, 4]}
    write_page(
        Page(folder / "even.sdds", {"referenceRadius": 0.01}, even, {"referenceRadius": "m"})
    )
    for name, (kx, ky) in (("by.sdds", (0.75, 1.25)), ("bx.sdds", (1.25, 0.75))):
        terms = {"Cmn": [0.9, 0.1], "KxOverKw": [kx, 3 * kx], "KyOverKw": [ky, 3 * ky]}
        write_page(Page(folder / name, {}, terms | {"KzOverKw": [1, 3], "Phase": [0, 0]}, {}))
    waves = {"t": [-4e-8, 5e-8, 1e-7, 1.7e-7], "pulse": [0, 1, 0.8, 0], "rise": [0.2, 0.5, 1, 1.1]}
    waves |= {"phase": [0, 3, 10, -5], "drift": [1, 1, 1.001, 1.01]}
    write_page(Page(folder / "waves.sdds", {}, waves, {}))
    strengths = {"order": [0, 1, 3], "KnL": [1e-4, 0.2, 3e3], "JnL": [2e-4, -0.1, 1e3]}
    write_page(Page(folder / "strengths.sdds", {}, strengths, {}))
    outline = 1e-3 * np.array([[-1.5, 1.8, 1, 0.2, -1, -1.5], [-1, -1.4, 1.5, 0.4, 1.2, -1]])
    pages = [
        Page(folder / name, {}, dict(zip("uv", points, strict=True)), {"u": "m", "v": "m"})
        for name, points in (("contour.sdds", outline), ("contours.sdds", -outline))
    ]
    write_page(pages[0])
    write_page(*pages[::-1])
    write_configuration(folder / "segments.sdds")


INTEGRALS = {"K0": 2e-5, "I0": 3e-3, "K2": 4e-4, "I1": 2e-4, "K4": 1e-4, "K5": 3e-3, "K6": 0.2}
INTEGRALS |= {"K7": 1e-4}


def write_configuration(path, angles=(0.03, 0.02, 0.01)):
    """Write that of an LGBEND whose orbit is nearly a row of circles."""
    heading, offset, pages = 0.6 * sum(angles), -2e-3, []
    for number, angle in enumerate(angles):
        depth = 0.3 + 0.1 * number
        values = {"LONGIT_L": depth, "ANGLE": angle, "K1": 0.05 - 0.04 * number, "K2": 2.0}
        for side, factor in ((1, 1.0), (2, -0.3 - number / 5))[number > 0 :]:
            values |= {f"FRINGE{side}{name}": factor * value for name, value in INTEGRALS.items()}
        if number == 0:
            values |= {"ENTRY_X": offset, "ENTRY_ANGLE": heading, "PREDRIFT": 0.05}
        offset, heading = offset + depth * np.tan(heading - angle / 2), heading - angle
        values |= {"EXIT_X": offset, "EXIT_ANGLE": heading}
        values |= {"POSTDRIFT": 0.02} if number == len(angles) - 1 else {}
        columns = {"ParameterValue": list(values.values())}
        pages.append(Page(path, {}, columns, {}, {"ParameterName": list(values)}))
    write_page(*pages)
