"""What the user is told of a name or a column that is not there."""

import json

import numpy as np
import pytest

import sixlane as sl
from electron_ring import make_ring
from geometry_lines import fodo, line_of
from support import EXAMPLE_RING, output_of, run_command


@pytest.mark.parametrize(
    ("column", "options", "advice"),
    [
        ("q1", {}, "it is qx here"),
        ("DQ2", {}, "it is dqy here"),
        ("Qx", {}, "did you mean 'qx'\\?"),
        ("btex", {}, "did you mean .*'betx'"),
        ("I5", {}, "radiation_integrals gives it as rad_int_i5x"),
        ("rad_int_i2", {}, "needs the option radiation_integrals"),
        ("eq_gemitt_x", {}, "gives rad_int_eq_gemitt_x"),
        ("sigma_x", {"nemitt_y": 1e-6, "sigma_delta": 1e-3}, "needs nemitt_x"),
        ("sigma_py", {"nemitt_x": 1e-6, "at_s": [1]}, "needs nemitt_y"),
        ("sigma_x", {"reverse": True}, "needs nemitt_x"),
        ("sigma_zeta", {"sigma_delta": 1e-3}, "needs 6-D"),
        ("betx", {"only_orbit": True}, "only_orbit leaves out"),
    ],
)
def test_a_column_that_the_optics_lack(ring, column, options, advice):
    twiss = ring.twiss(**options)
    assert twiss.get(column) is None
    with pytest.raises(sl.NotFoundError, match=advice):
        twiss[column]


def test_near_names_of_elements():
    ring = fodo()
    ring.extend([sl.Marker(name="BPM:1"), sl.Marker(name="BPM:2")])
    for call, message in [
        (lambda: ring["MQ.F"], "did you mean 'mq.f'"),
        (lambda: ring.find("bpm"), "did you mean 'BPM'\\?"),
        (lambda: ring.twiss().at("mqf"), "did you mean 'mq.f'"),
        (lambda: ring.twiss().at("BPM"), "the first of that family is 'BPM:1'"),
        (lambda: ring.response("betx@mqd", "mq.f.k1"), "did you mean 'mq.d'"),
        (lambda: ring.select(type="Monitor"), "position monitor .* Marker"),
    ]:
        with pytest.raises(sl.NotFoundError, match=message):
            call()


def test_a_size_that_the_other_plane_would_decide_is_not_zero():
    line = line_of(sl.Drift(length=1), sl.SRotation(angle=90), sl.Drift(length=1))
    sizes = line.twiss(betx=1, bety=1, gemitt_x=1e-6).sigma_x
    assert sizes[0] == 1e-3
    assert np.isnan(sizes[-1])


def electrons():
    ring = make_ring(1e9, 5.0, "mean")
    ring.configure_radiation(None)
    return ring


def test_electrons_have_their_natural_emittance_where_none_is_given():
    ring = electrons()
    natural = ring.twiss(radiation_integrals=True)
    twiss = ring.twiss(gemitt_y=1e-11)
    square = (
        natural.rad_int_eq_gemitt_x * twiss.betx + (natural.rad_int_sigma_delta * twiss.dx) ** 2
    )
    np.testing.assert_allclose(twiss.sigma_x**2, square, rtol=1e-6)
    np.testing.assert_allclose(twiss.sigma_y**2, 1e-11 * twiss.bety, rtol=1e-12)


def summary_of(*words):
    rows = (row.split("  ", 1) for row in output_of(run_command("twiss", *words)).splitlines())
    return {row[0]: row[-1].split() for row in rows}


def test_the_command_prints_the_radiation_integrals(tmp_path):
    ring = electrons()
    ring.save(tmp_path / "ring.json")
    summary = summary_of(tmp_path / "ring.json")
    printed = [float(value[0]) for name, value in summary.items() if "Radiation integral" in name]
    twiss = ring.twiss(radiation_integrals=True)
    names = ("i1x", "i2", "i3", "i4x", "i5x")
    assert printed == pytest.approx([twiss[f"rad_int_{name}"] for name in names], rel=1e-8)
    assert printed[1] == pytest.approx(2 * np.pi / 5.0, rel=1e-8)


def test_the_command_prints_the_betas_of_madx_if_they_differ(ring, tmp_path):
    plain = summary_of(EXAMPLE_RING, "--nemitt-y", "1e-6")
    assert not any("Edwards" in name for name in plain)
    assert plain["Beam size at the start [m]"][:2] == ["not", "given"]
    ring["qf.1"].rot_s_rad = 0.02
    ring.save(tmp_path / "ring.json")
    printed = summary_of(tmp_path / "ring.json")["Edwards-Teng beta there [m] (MAD-X's BETX)"]
    assert float(printed[0]) == pytest.approx(ring.twiss().betx_edw_teng[0], rel=1e-8)


def test_the_command_matches_a_beams_size():
    words = ("--vary", "qf.1.knl[1]", "--target", "sigma_x@#s+=1e-6", "--nemitt-x", "1e-6")
    result = json.loads(output_of(run_command("match", EXAMPLE_RING, *words, "--json")))
    assert result["trials"] > 0
    assert result["targets"][0]["met"]


@pytest.mark.parametrize(
    ("element", "cause"),
    [
        (sl.ATElement(PassMethod="DriftPass"), "ATElement"),
        (sl.Bend(length=1, angle=0.1, edge_exit_model="chromatic"), "edge model 'chromatic'"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_saving_what_xsuite_cannot_read_warns_once(element, cause, tmp_path):
    line = fodo()
    line.save(tmp_path / "line.json")
    line.append(element)
    line.slice(2)
    line.save(tmp_path / "line.sxl")
    with pytest.warns(UserWarning, match=f"Xsuite cannot open this file.*{cause}"):
        line.save(tmp_path / "line.json")
    line.save(tmp_path / "line.json")


@pytest.mark.filterwarnings("error")
def test_saving_what_xsuite_reads_is_silent(tmp_path):
    for elements in ([], [sl.SimpleThinBend()]):
        line_of(*elements).save(tmp_path / "line.json")
        assert len(sl.Elements.load(tmp_path / "line.json")) == len(elements)
