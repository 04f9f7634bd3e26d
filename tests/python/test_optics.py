"""The optics in Python and on the command line. tests/optics.c has the closed forms."""

import json
import math
from urllib.parse import unquote

import numpy as np
import pytest

import sixlane as sl
from support import (
    COORDINATES,
    EXAMPLE_RING,
    output_of,
    random_beam,
    run_command,
    run_python,
    shared_file,
)

EMITTANCES = {"nemitt_x": 2e-6, "nemitt_y": 3e-6, "nemitt_zeta": 0.05}


# ---- Real machines


@pytest.mark.parametrize("name", ["hllhc14", "lhc_errors", "lep"])
def test_real_machines_agree_with_their_references(name):
    expected = json.loads(shared_file(f"reference/{name}.twiss4d.json").read_text())
    lattice = shared_file(f"lattices/{name}.json.gz")
    actual = json.loads(output_of(run_command("twiss", lattice, "--json")))
    limits = {
        ("qx", "qy", "length"): {"abs": 1e-6},
        ("dqx", "dqy"): {"abs": 1e-2},
        ("betx", "bety", "momentum_compaction_factor"): {"rel": 1e-5},
        ("alfx", "alfy"): {"abs": 1e-4},
        ("dx", "dy"): {"abs": 1e-5},
        ("x", "px", "y", "py"): {"abs": 1e-11},
    }
    assert {key for keys in limits for key in keys} == set(expected)
    for keys, limit in limits.items():
        for key in keys:
            assert actual[key] == pytest.approx(expected[key], **limit), key


# ---- Xsuite

# In 4-D, Xsuite scales and turns the last two columns of W as if they were a mode.
COMPARABLE_AXES = {"4d": 4, "6d": 6}


@pytest.fixture(scope="module")
def oracle():
    return pytest.importorskip("xsuite_oracle")


def rough_ring(oracle, reference):
    """Thick cells with orbit errors, sextupoles, skew fields, a solenoid and two kinds of RF."""
    xt = oracle.xt
    random = np.random.default_rng(3)
    elements = []
    for half_cell in range(16):
        k1 = (0.82, -0.77)[half_cell % 2]
        shift_x, shift_y, roll = random.uniform(-1, 1, 3) * (2e-4, 2e-4, 2e-2)
        elements += [
            xt.Quadrupole(length=0.5, k1=k1, shift_x=shift_x, shift_y=shift_y, rot_s_rad=roll),
            xt.Sextupole(length=0.2, k2=k1),
            xt.Drift(length=0.6),
            xt.Bend(length=1.5, angle=math.pi / 8, edge_entry_angle=0.1, edge_exit_angle=0.1),
            xt.Drift(length=0.7),
        ]
    phase = 0.1 if reference.gamma0 < 2 else math.pi - 0.1
    elements += [
        xt.UniformSolenoid(length=0.2, ks=0.1),
        xt.Cavity(voltage=1e-4 * reference.p0c * reference.beta0, frequency=3e7, phase=phase),
        xt.RFMultipole(frequency=3e8 * reference.beta0, knl=[1e-4], phase_n=[math.pi / 2]),
    ]
    return oracle.make_line(elements, reference)


def their_twiss(line, **options):
    # Xsuite's differences are of second order, so its steps must be smaller than by default.
    steps = {"dx": 1e-7, "dpx": 1e-8, "dy": 1e-7, "dpy": 1e-8, "dzeta": 1e-5, "ddelta": 1e-7}
    # Otherwise its search in 4-D lets zeta wander.
    held = {"zeta0": 0.0} if options["method"] == "4d" else {}
    # Its probes along the line shrink with the emittance, until rounding shows in fast beams.
    return line.twiss(**held, **options, steps_R_matrix=steps, gemitt_x=1e-8, gemitt_y=1e-8)


def assert_columns_agree(ours, theirs, names, tolerance):
    for name in names:
        limit = tolerance * np.abs(theirs[name]).max()
        np.testing.assert_allclose(ours[name], theirs[name], rtol=0, atol=limit, err_msg=name)


@pytest.mark.parametrize("species", ["protons", "slow protons", "electrons"])
@pytest.mark.parametrize(
    "options", [{"method": "4d"}, {"method": "4d", "delta0": 2e-3}, {"method": "6d"}], ids=str
)
def test_every_column_agrees_with_xsuite(oracle, species, options):
    line = rough_ring(oracle, oracle.SPECIES[species][0])
    ours, theirs = oracle.to_sixlane(line).twiss(**options), their_twiss(line, **options)
    assert ours.name.tolist() == list(theirs.name)
    assert ours.bety1.max() > 0.01 * ours.betx.max()

    ours_only = {"turn", "name", "type", "length", "local_p0c", "mass0", "q0", "bucket_height"}
    ours_only |= {name for name in ours if name.endswith(("_inside", "_max"))}
    ours_only |= {"angle", "k1l", "k2l", "k3l", "k1sl", "ksi", "voltage"}
    # Xsuite's second derivatives are differences of differences, which need wider steps.
    wide = line.twiss(
        **options, **{"zeta0": 0.0} if options["method"] == "4d" else {}, delta_chrom=3e-4
    )
    chromatic = {name for name in ours if name.startswith(("dd", "dmu")) or "chrom" in name}
    assert_columns_agree(ours, wide, chromatic - {"ddqx", "ddqy"}, 3e-3)
    assert (ours.ddqx, ours.ddqy) == pytest.approx((wide.ddqx, wide.ddqy), abs=0.05)
    ours_only |= chromatic
    coarse = {"dqx", "dqy"}
    columns = COMPARABLE_AXES[options["method"]]
    assert_columns_agree(ours, theirs, set(ours) - ours_only - coarse - {"W_matrix"}, 1e-6)
    assert_columns_agree(ours, theirs, coarse, 1e-4)
    np.testing.assert_allclose(
        ours.W_matrix[:, :columns, :columns],
        theirs.W_matrix[:, :columns, :columns],
        rtol=1e-5,
        atol=1e-6,
    )


@pytest.mark.parametrize(("method", "place"), [("4d", 0), ("6d", 0), ("6d", 33)])
def test_normalized_coordinates_agree_with_xsuite(oracle, method, place):
    reference, fields = oracle.species_fields("slow protons", 10)
    line = rough_ring(oracle, reference)
    ours, theirs = oracle.make_beams(reference, fields | {"at_element": place})
    expected = their_twiss(line, method=method).get_normalized_coordinates(theirs, **EMITTANCES)
    actual = oracle.to_sixlane(line).twiss(method).normalize(ours, **EMITTANCES)
    names = [f"{name}_norm" for name in ("x", "px", "y", "py", "zeta", "pzeta")]
    columns = dict(zip(names, actual, strict=True))
    assert_columns_agree(columns, expected, names[: COMPARABLE_AXES[method]], 1e-6)


# ---- Python


def test_rows_are_found_by_name_or_index(ring):
    twiss = ring.twiss()
    row = twiss.at("qd.1")
    assert (row["type"], row["s"], row["betx"]) == ("Multipole", 5, twiss.betx[ring.find("qd.1")])
    assert row["W_matrix"][0, 0] ** 2 == pytest.approx(row["betx"], rel=1e-15)
    assert twiss.at(-1)["mux"] == twiss.summary()["qx"]
    with pytest.raises(sl.NotFoundError, match="no element 'absent'"):
        twiss.at("absent")


@pytest.mark.parametrize("method", ["4d", "6d"])
def test_denormalizing_undoes_normalizing(ring, device, method):
    twiss = ring.twiss(method)
    beam = random_beam(ring.reference, 9, y=1e-3, py=1e-4)
    job = sl.TrackJob(ring, beam, device)
    job.track(2)
    normalized = twiss.normalize(beam, **EMITTANCES)
    expected = beam.copy()
    twiss.denormalize(beam, np.zeros((6, 9)), **EMITTANCES)
    job.track(1)
    assert not beam.read("x").any()
    twiss.denormalize(beam, normalized, **EMITTANCES)
    for name in COORDINATES:
        np.testing.assert_allclose(beam[name], expected[name], rtol=0, atol=1e-16)


def test_a_guess_picks_the_bucket(ring):
    spacing = ring.summarize().length / 8
    assert ring.twiss("6d", co_guess={"zeta": 1.1 * spacing}).zeta[0] == pytest.approx(spacing)
    assert ring.twiss(zeta0=0.25).zeta[0] == 0.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "5d"}, "'5d'"),
        ({"method": "6d", "delta0": 1e-3}, "delta0 is for the method 4d"),
        ({"delta0": math.nan}, "delta is NaN"),
        ({"co_guess": {"delta": 1e-3}}, "only x, px, y, py$"),
    ],
)
def test_bad_options_are_refused(ring, options, message):
    with pytest.raises(sl.ArgumentError, match=message):
        ring.twiss(**options)


def test_normalized_coordinates_need_their_shape(ring, beam):
    with pytest.raises(sl.ArgumentError, match=r"must be \(6, 37\)"):
        ring.twiss().denormalize(beam, np.zeros((37, 6)), **EMITTANCES)


def test_the_plot_shows_a_waist_inside_a_drift():
    pytest.importorskip("matplotlib")
    lens = np.eye(6)
    lens[1, 0] = lens[3, 2] = -3.0
    cell = [sl.Drift(length=1.0), sl.SecondOrderTaylorMap(R=lens.ravel())]
    twiss = sl.Elements(cell, sl.Reference(p0c=1e9)).twiss()
    s, beta = twiss.plot().axes[0].lines[0].get_data()
    assert (s[beta.argmin()], beta.min()) == pytest.approx((0.5, math.sqrt(3) / 6))


# ---- TFS


def test_madx_reads_the_tfs_file(ring, tmp_path):
    madx = pytest.importorskip("cpymad.madx")
    names = [
        "=1+1",
        "a,b",
        "a b",
        'q"1',
        "it's",
        "@x",
        "50%20",
        "two\nlines",
        "1e5",
        "stop;",
        "*",
        "a\\",
        "é",
    ]
    for place, name in enumerate(names):
        ring.insert(5 * place, sl.Marker(), name)
    twiss = ring.twiss("6d")
    twiss.save_tfs(tmp_path / "ring.tfs")
    assert '"%3D1+1"' in (tmp_path / "ring.tfs").read_text()
    with madx.Madx(stdout=False) as instance:
        instance.chdir(str(tmp_path))
        instance.input('readtable, file="ring.tfs", table=optics;')
        table = instance.table.optics
        assert [unquote(name) for name in table.name] == [name.lower() for name in twiss.name]
        assert dict(table.summary) == twiss.summary()
        assert set(table) == {name for name, value in twiss.at(0).items() if np.ndim(value) == 0}
        for name in set(table) - {"name", "type"}:
            np.testing.assert_array_equal(table[name], twiss[name], err_msg=name)


# ---- The command


def test_the_command_prints_json(ring):
    for arguments, twiss in [
        ([], ring.twiss("4d")),
        (["--method", "6d"], ring.twiss("6d")),
        (["--delta", "0.001"], ring.twiss(delta0=1e-3)),
    ]:
        printed = json.loads(output_of(run_command("twiss", EXAMPLE_RING, "--json", *arguments)))
        assert printed.items() >= twiss.summary().items()
        assert (printed["betx"], printed["x"]) == (twiss.betx[0], twiss.x[0])
        assert printed["R_matrix"] == twiss.R_matrix.tolist()


def test_the_command_prints_a_table_and_writes_tfs(ring, tmp_path):
    twiss = ring.twiss(radiation_integrals=True)
    twiss.save_tfs(tmp_path / "expected.tfs")
    output = output_of(run_command("twiss", EXAMPLE_RING, "--table", "-o", tmp_path / "out.tfs"))
    rows = {words[0]: words[1:] for words in map(str.split, output.splitlines()) if words}
    assert list(map(float, rows["Tune"])) == pytest.approx([twiss.qx, twiss.qy], rel=1e-8)
    row = twiss.at("qd.3")
    assert list(map(float, rows["qd.3"])) == pytest.approx([row[name] for name in rows["name"]])
    assert (tmp_path / "out.tfs").read_bytes() == (tmp_path / "expected.tfs").read_bytes()


def test_the_command_draws(ring, tmp_path):
    pytest.importorskip("matplotlib")
    # Matplotlib would read this name as a formula, and fail.
    lattice = tmp_path / r"$\nosuch$.json"
    ring.save(lattice)
    assert run_command("twiss", lattice, "--plot", tmp_path / "optics.png").returncode == 0
    assert (tmp_path / "optics.png").read_bytes().startswith(b"\x89PNG")
    refused = run_command("twiss", lattice, "--plot", tmp_path / "optics.doc")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "suffix .png" in refused.stderr


def test_the_command_says_how_to_get_matplotlib(tmp_path):
    script = (
        "import sys; sys.modules['matplotlib'] = None\n"
        "from sixlane.commands import main; sys.exit(main(sys.argv[1:]))"
    )
    result = run_python(script, "twiss", EXAMPLE_RING, "--plot", tmp_path / "optics.png")
    assert result.returncode == 1
    assert result.stderr.startswith("sixlane: a plot needs the package matplotlib (")
    assert result.stderr.endswith("; install it with: pip install 'sixlane[plot]'\n")


def test_an_unstable_ring_is_one_message(ring, tmp_path):
    for cell in range(1, 13):
        ring[f"qd.{cell}"].knl[1] = 0.0
    with pytest.raises(sl.NoSolutionError, match="unstable in the vertical plane") as raised:
        ring.twiss()
    ring.save(tmp_path / "ring.json")
    result = run_command("twiss", tmp_path / "ring.json", "-o", tmp_path / "out.tfs")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"sixlane: {raised.value}\n"
    assert not (tmp_path / "out.tfs").exists()
