"""Every command, with no options but the beam's, on every real machine. `./dev slow` runs these.

Each answer is held against the machine's own code: its optics, or its tracking of the particles
that the answer speaks of. $SIXLANE_TEST_DEVICE makes the studies run on a GPU.
"""

import contextlib
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from elegant_oracle import find_elegant
from machines import MADX_MACHINES, MADX_TUNES, madx_words
from sixlane.commands import _lattice, _parser, main
from support import COORDINATES, read_csv, shared_file

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

XSUITE = ("hllhc14", "hllhc14_beambeam", "lep", "lhc_errors", "sps_spacecharge")
DIAMOND = ("diamond_DIAD.mat", "diamond_I04.mat")
# The line, its momentum, and the tunes that elegant gives.
ELEGANT = {
    "par": ("PAR", 450e6, (2.177000, 1.211450)),
    "aps": ("RING", 7e9, (36.203944, 19.271796)),
}
PYAT = (
    "australian_synchrotron.m",
    "dba.mat",
    "err.mat",
    "esrf.m",
    "hmba.mat",
    "soleil.m",
    "thomx.m",
)
MACHINES = (*MADX_MACHINES, *XSUITE, "lep_spin", *DIAMOND, *PYAT, *ELEGANT)
RINGS = [name for name in MACHINES if name != "ti2"]

DEVICE = ["--device", os.environ.get("SIXLANE_TEST_DEVICE", "cpu")]
PEER_TURNS = 20


def words_of(name):
    if name in MADX_MACHINES:
        pytest.importorskip("cpymad")
        return madx_words(name)
    if name in XSUITE:
        return [shared_file(f"lattices/{name}.json.gz")]
    if name == "lep_spin":
        return [shared_file("xsuite/lep_spin.json.gz")]
    if name in ELEGANT:
        sequence, p0c, _ = ELEGANT[name]
        return [shared_file(f"elegant/{name}.lte"), "--sequence", sequence, "--p0c", p0c]
    from pyat_oracle import MACHINES as FOLDER  # noqa: PLC0415 (it skips the test without pyAT)

    return [shared_file(f"pyat/{name}") if name in DIAMOND else FOLDER / name]


def known_tunes(name):
    """Return the tunes in 4-D, and how well they are known."""
    if name in MADX_TUNES:
        return MADX_TUNES[name], 1e-5
    if name in ELEGANT:
        return ELEGANT[name][2], 1e-5
    if name == "lep_spin":
        twiss = pytest.importorskip("xtrack").load(words_of(name)[0]).twiss(method="4d")
        return (twiss.qx, twiss.qy), 1e-5
    if name in ("hllhc14_beambeam", "sps_spacecharge"):
        xt = pytest.importorskip("xtrack")
        line, reference = xt.load(words_of(name)[0]), sl.Elements.load(words_of(name)[0]).reference
        twiss = line.twiss(method="4d", particle_ref=xt.Particles(**vars(reference)))
        return (twiss.qx, twiss.qy), 1e-4  # Its probes are not small beside a lens's beam.
    if name in XSUITE:
        known = json.loads(shared_file(f"reference/{name}.twiss4d.json").read_text())
        return (known["qx"], known["qy"]), 1e-5
    from pyat_oracle import at  # noqa: PLC0415 (as above)

    ring = at.load_lattice(str(words_of(name)[0])).disable_6d(copy=True)
    return ring.get_tune(get_integer=True)[:2], 1e-5


@pytest.fixture
def peer_on_path(name, monkeypatch):
    if name in ELEGANT:
        monkeypatch.setenv("PATH", str(find_elegant().parent), prepend=os.pathsep)


@contextlib.contextmanager
def line_and_witness(name, *flags):
    """Give our line, and a function that says which of some particles another code keeps.

    MAD-X tracks thick magnets only slowly, so for its lattices that code is Xsuite. Xsuite
    takes a model from the file alone.
    """
    words = [*words_of(name), *flags]
    if name in (*MADX_MACHINES, "lhc_errors") or (name == "lep_spin" and flags):
        _lattice.open_lattice(parse(words)).save("saved.json")
        words = ["saved.json"]
    with _lattice.open_importer(parse(words)) as importer:
        peer = importer.peer()

        def survive(start):
            return np.isfinite(peer.track(np.array(start), PEER_TURNS).coordinates).all(axis=0)

        importer.elements.converged_optics = False
        yield importer.elements, survive


def parse(words):
    return _parser().parse_args(["info", *map(str, words)])


def tracked_line(words):
    """Return the line, with the optics of the very maps that it tracks with."""
    line = _lattice.open_lattice(parse(words))
    line.converged_optics = False
    return line


def number_after(label, text):
    return float(re.search(rf"{label}\s+([-+.\de]+)", text)[1])


@pytest.mark.parametrize("name", RINGS)
def test_twiss_info_check_and_convert(name, command):
    tunes, tolerance = known_tunes(name)
    twiss = json.loads(command("twiss", *words_of(name), "--json"))
    assert (twiss["qx"], twiss["qy"]) == pytest.approx(tunes, abs=tolerance)
    assert number_after("Length", command("info", *words_of(name))) == pytest.approx(
        twiss["length"]
    )
    # `check` judges the steps that are tracked, which for elegant's rings are not the optics'.
    tracked = tracked_line(words_of(name)).twiss("4d").qx if name in ELEGANT else tunes[0]
    assert number_after("tunes", command("check", *words_of(name))) == pytest.approx(
        tracked, abs=tolerance
    )
    command("convert", *words_of(name), "-o", "saved.json")
    assert json.loads(command("twiss", "saved.json", "--json"))["qy"] == pytest.approx(
        tunes[1], abs=tolerance
    )


@pytest.mark.parametrize("name", MACHINES)
@pytest.mark.usefixtures("peer_on_path")
def test_compare_and_bench(name, command):
    # Xtrack 0.119.2 reads the shifts that this file leaves out as NaN.
    command("compare", *words_of(name), status=3 if name == "lhc_errors" else 0)
    timing = json.loads(command("bench", *words_of(name), "--json"))
    assert timing["survivors"] > 0.9 * timing["count"] or name not in RINGS


@pytest.mark.parametrize("name", RINGS)
def test_track_and_lossmap(name, command):
    """A beam that is far smaller than any aperture loses nothing, and keeps its emittance."""
    # The photons that APS's file asks for would outweigh so small a beam.
    words = [*words_of(name), *["--radiation", "mean"] * (name == "aps")]
    line = tracked_line(words)
    nemitt = 1e-13 * line.reference.p0c / line.reference.mass0
    beam = ["--beam", "kv", "--count", 64, "--nemitt", nemitt, nemitt]
    command("lossmap", *words, *beam)
    assert len(Path("lossmap.csv").read_text().splitlines()) == 1
    command("track", *words, *beam, "--turns", 1, "-o", "end.csv")
    method = "6d" if "RF on" in command("info", *words_of(name)) else "4d"
    twiss = line.twiss(method)
    end = sl.Particles.load("end.csv", line.reference)
    sigmas = twiss.normalize(end, nemitt_x=nemitt, nemitt_y=nemitt)
    np.testing.assert_allclose((sigmas[:4] ** 2).sum(axis=0), 4, rtol=0.1)


def test_a_transfer_line(command):
    optics = [
        f"--beam-option={each}"
        for each in ("betx=27.779", "bety=120.399", "alfx=0.636", "alfy=-2.706")
    ]
    beam = ["--beam", "kv", "--count", 20000, "--nemitt", 1e-7, 1e-7, *optics]
    assert "1 turn" in command("lossmap", *words_of("ti2"), *beam)
    command("track", *words_of("ti2"), *beam, "--turns", 1, "-o", "end.csv")
    emittance = 1e-7 * sl.PROTON_MASS / 450e9
    assert read_csv("end.csv")["x"].var() / emittance == pytest.approx(55.118197, rel=0.03)
    assert re.search(r"Optics +skipped", command("check", *words_of("ti2")))


@pytest.fixture
def study(workspace, capfd):
    """Runs a study's command, which logs its progress as errors are, and gives its summary."""

    def run(kind, name):
        assert main([kind, *map(str, words_of(name)), *DEVICE]) == 0
        summary = capfd.readouterr().out
        print(name, summary)
        return summary

    return run


def about_the_orbit(line, summary, x, y):
    """Return the coordinates of the particles at a study's amplitudes."""
    twiss = line.twiss("6d" if "6-D" in summary else "4d")
    beam = sl.Particles(line.reference, len(x))
    if "gemitt_x" in summary:
        # The summary's four digits would move a chaotic particle to another final state.
        exact = sl.Study("da", line, turns=1, angles=1, steps=1).run(progress=False)
        assert exact.gemitt_x == pytest.approx(number_after("gemitt_x", summary), rel=1e-3)
        sizes = {name: exact[name] for name in ("nemitt_x", "nemitt_y")}
        twiss.denormalize(beam, [x, 0 * x, y, 0 * x, 0 * x, 0 * x], **sizes)
    else:
        for field in COORDINATES:
            beam[field] = twiss[field][0] + {"x": x, "y": y}.get(field, 0 * x)
    return [beam[field].copy() for field in COORDINATES]


@pytest.mark.parametrize("name", RINGS)
@pytest.mark.usefixtures("peer_on_path")
def test_da(name, study):
    summary = study("da", name)
    table = read_csv("da.csv")
    early, final = (table[table["turns"] == turns][::2] for turns in (PEER_TURNS, 1000))
    step = np.diff(np.unique(table["minimum"])).min()
    assert np.median(final["minimum"]) >= 15 * step
    with line_and_witness(name) as (line, survive):

        def start_at(radius):
            x, y = radius * np.cos(final["angle"]), radius * np.sin(final["angle"])
            return about_the_orbit(line, summary, x, y)

        assert survive(start_at(0.8 * final["minimum"])).mean() > 0.9
        assert survive(start_at(early["minimum"] + step)).mean() < 0.5
        # Particles may survive beyond the first loss, as they do in FCC-ee, but then in both codes.
        beyond = start_at(1.1 * early["minimum"] + step)
        ours = sl.Particles(line.reference, **dict(zip(COORDINATES, beyond, strict=True)))
        sl.TrackJob(line, ours).track(PEER_TURNS, progress=False)
        assert (survive(beyond) == (ours.state > 0)).mean() > 0.8


@pytest.mark.parametrize("name", RINGS)
def test_fma(name, study):
    study("fma", name)
    table = read_csv("fma.csv")
    assert 0.05 < np.isfinite(table["qx"]).mean() < 1
    tunes, _ = known_tunes(name)
    assert (table["qx"][0], table["qy"][0]) == pytest.approx(tunes, abs=0.01)


@pytest.mark.parametrize("name", RINGS)
@pytest.mark.usefixtures("peer_on_path")
def test_acceptance(name, study):
    summary = study("acceptance", name)
    first = np.genfromtxt("acceptance.csv", delimiter=",", names=True, usecols=range(6), ndmin=1)[0]
    assert min(first["positive"], -first["negative"]) > 10 * number_after("steps of", summary) / 100
    flags = (
        ["--taper"] if ", tapered" in summary else ["--radiation"] * ("mean radiation" in summary)
    )
    with line_and_witness(name, *flags) as (line, survive):
        twiss = line.twiss("6d" if "6-D" in summary else "4d")
        place, deltas = (
            int(first["at_element"]),
            0.8 * np.array([first["negative"], first["positive"]]),
        )
        start = {field: np.full(2, twiss[field][place]) for field in COORDINATES}
        beam = sl.Particles(line.reference, **start, at_element=place)
        beam.delta[:] += deltas
        sl.TrackJob(line, beam).track_until(1, progress=False)
        assert survive([beam[field].copy() for field in COORDINATES]).all()
        if "6-D" in summary:
            assert first["positive"] < 1.5 * twiss.bucket_height
