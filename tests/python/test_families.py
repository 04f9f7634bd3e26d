"""Families and patterns, which are set, read and varied as one."""

import json

import numpy as np
import pytest

import sixlane as sl
from geometry_lines import assert_near, fodo, follow, line_of
from support import output_of, run_command

CELLS = 6


def ring_of(first="QF:1"):
    """A ring whose magnets are named as pyAT's are, or with a `first` of "QF" as MAD-X's."""
    ring = line_of()
    for cell in range(1, CELLS + 1):
        ring.append(sl.Marker(), f"BPM:{cell}")
        ring.append(
            sl.Quadrupole(length=0.4, k1=0.9 + 1e-3 * cell), f"QF:{cell}".replace("QF:1", first)
        )
        ring.append(sl.Multipole(), f"CH:{cell}")
        ring.append(sl.Bend(length=3, angle=2 * np.pi / CELLS), f"B:{cell}")
        ring.append(sl.Quadrupole(length=0.4, k1=-0.9), f"QD:{cell}")
        ring.append(sl.Drift(length=2), f"D:{cell}")
    return ring


def strengths(ring, family="QF"):
    return np.array([magnet.k1 for magnet in ring.family(family)])


@pytest.mark.parametrize("first", ["QF:1", "QF"])
@pytest.mark.parametrize("name", ["QF.k1", "qf.K1", "Q[F].*.k1"])
def test_all_members_are_set(first, name):
    ring = ring_of(first)
    before = strengths(ring)
    ring.vars[name] = "*= 2"
    assert strengths(ring).tolist() == (2 * before).tolist()
    ring.vars["trim"] = 0
    ring.vars[name] = "-= trim / 2"
    ring.vars["trim"] = 1
    assert strengths(ring).tolist() == (2 * before - 0.5).tolist()
    ring.vars.set(name, 0.25)
    ring.vars[name] += 0.5
    ring.vars["trim"] = 2
    assert set(strengths(ring)) == {0.75}
    assert set(strengths(ring, "QD")) == {-0.9}
    assert list(ring.vars) == ["trim"]


def test_the_member_with_the_familys_name_can_be_set_alone():
    ring = ring_of("QF")
    others = strengths(ring)[1:].tolist()
    ring["QF"].k1 = "0.25"
    ring.vars["QF->k1"] = "+= 0.25"
    assert strengths(ring).tolist() == [0.5, *others]
    ring["QF"].k1 = 0.9
    assert ring.response("qx", "QF->k1").matrix < 0.2 * ring.response("qx", "QF.k1").matrix


def test_members_that_differ_have_no_one_value():
    ring = ring_of()
    with pytest.raises(sl.NotFoundError, match=r"QF\.k1' has no one value"):
        ring.vars["QF.k1"] += 1e-3
    with pytest.raises(sl.NotFoundError, match=r"'QD' is a family.*'QD:1'"):
        ring.vars["k"] = "2 * QD.k1"


def test_a_relative_change_keeps_the_expression_whole():
    ring = fodo()
    ring.vars.update(a=1, b=2, c="a + b")
    ring.vars["c"] = "*= a + 2"
    assert ring.vars["c"] == 9
    with pytest.raises(sl.ArgumentError, match="character"):
        ring.vars["c"] = "*= 1) + (1"
    with pytest.raises(sl.NotFoundError, match="no knob 'new'"):
        ring.vars["new"] = "+= 1"
    ring.vars["[ab]"] = "+= 1"
    assert dict(ring.vars) == {"a": 2, "b": 3, "c": 20}


def test_nothing_is_changed_twice():
    ring = fodo()
    ring.vars["ratio"] = "-mq.f.k1"
    ring["mq.d"].k1 = "ratio"
    with pytest.raises(sl.ArgumentError, match=r"mq\.d\.k1.*would change twice"):
        ring.vars["mq.*.k1"] = "*= 2"
    assert ring.select("mq.*").k1.tolist() == [0.9, -0.9]


def test_a_refusal_sets_no_member():
    ring = ring_of()
    before = strengths(ring).tolist()
    with pytest.raises(sl.ArgumentError, match=r"QF:4\.k1.*circular"):
        ring.vars["QF.k1"] = "2 * QF:4.k1"
    assert strengths(ring).tolist() == before
    assert ring.vars.expression("QF:1.k1") is None


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("QF.k7", "'QF:1'.*no attribute 'k7'"),
        ("Q.*.k7", "'QF:1'.*no attribute 'k7'"),
        ("Z.*.k1", "matches no knob"),
        ("QFF.k1", "did you mean the element 'QF'"),
        ("Q..k1", "no element 'Q.'"),
    ],
)
def test_a_slip_is_explained(name, message):
    with pytest.raises(sl.NotFoundError, match=message):
        ring_of().vars.set(name, 1)


def test_a_misspelt_attribute_that_makes_a_knob_is_noticed():
    ring = ring_of()
    ring.vars["QF.kl"] = 1
    with pytest.warns(UserWarning, match="'QF' has no attribute 'kl'"):
        ring.twiss()


def test_a_selection_takes_expressions():
    ring = ring_of()
    chosen, before = ring.select("QF"), strengths(ring)
    ring.vars.update(a=0, b=0)
    chosen.k1 += "a"
    chosen.k1 *= "1 + b"
    chosen["knl[2]"] = ["a", "b", 3, "a * b", 0, 0]
    ring.vars.update(a=0.5, b=1)
    assert chosen.k1.tolist() == ((before + 0.5) * 2).tolist()
    assert chosen["knl[2]"].tolist() == [0.5, 1, 3, 0.5, 0, 0]
    with pytest.raises(sl.NotFoundError, match="no knob 'none'"):
        chosen["knl[2]"] = np.array(["b"] * (CELLS - 1) + ["none"])
    assert chosen["knl[2]"][0] == 0.5


@pytest.mark.parametrize("first", ["QF:1", "QF"])
def test_a_family_is_one_variable(first):
    ring, by_knobs = ring_of(first), ring_of(first)
    by_knobs.vars.update(f=0, d=0)
    by_knobs.vars.update({"QF.k1": "+= f", "QD.k1": "+= d"})
    values = ["qx", "qy", "betx@BPM"]
    response = ring.response(values, ["QF.k1", "QD.k1"])
    assert response.parameter.tolist() == ["QF.k1", "QD.k1"]
    assert_near(response.matrix, by_knobs.response(values, ["f", "d"]).matrix, 1e-11)

    targets = {"qx": "+=0.02", "qy": "+=0.01"}
    result = ring.match(["QF.k1", "QD.k1"], targets)
    by_knobs.match(["f", "d"], targets)
    assert by_knobs.vars["f"] > 1e-3
    assert_near(strengths(ring), strengths(by_knobs), 1e-8)
    assert result.knobs["QF.k1"] == pytest.approx(strengths(ring).mean(), abs=1e-14)


def test_a_knob_is_matched_from_families():
    ring = ring_of()
    before, tune = strengths(ring).tolist(), ring.twiss().qx
    ring.match_knob("dqx", ["QF.k1", "QD.k1"], {"qx": "+=0.01", "qy": "+=0"})
    assert strengths(ring).tolist() == before
    ring.vars["dqx"] = 1
    assert ring.twiss().qx == pytest.approx(tune + 0.01, abs=1e-9)


def test_each_corrector_of_a_family_has_its_own_column():
    ring = ring_of()
    twiss, response = ring.twiss(), ring.orbit_response("BPM", "CH")
    beta, phase = ([twiss[name][first:-1:6] for first in (0, 2)] for name in ("betx", "mux"))
    advance = 2 * np.pi * abs(np.subtract.outer(*phase))
    expected = np.sqrt(np.outer(*beta)) * np.cos(advance - np.pi * twiss.qx)
    assert_near(response.matrix, expected / (2 * np.sin(np.pi * twiss.qx)), 1e-10)
    selected = ring.orbit_response(ring.select("BPM"), ring.select(type="Multipole"))
    assert selected.matrix.tolist() == response.matrix.tolist()
    headed = ring_of("QF")
    assert headed.orbit_response("BPM", headed.select(family="QF")).matrix.shape == (CELLS, CELLS)


def test_a_magnet_from_pyat_that_has_no_kick_angle_gets_one():
    magnet = sl.ATElement(name="S", PassMethod="StrMPoleSymplectic4Pass", length=0.1)
    line = line_of(magnet)
    line.vars["S.KickAngle[0]"] = 1e-4
    assert magnet.KickAngle.tolist() == [1e-4, 0]
    assert follow(line, np.zeros((6, 1)))[1] == pytest.approx(1e-4, rel=1e-7)


def test_the_command_sets_several_in_a_row(tmp_path):
    ring = ring_of()
    ring.vars.update(idle=0, chain="idle", used=0)
    ring["D:1"].length = "2 + used"
    ring.save(path := tmp_path / "ring.json")
    settings = ("QF.k1*=1.01", "qd.k1 += -0.01", "used=0.1", "idle=1")
    result = run_command("twiss", "--set", *settings, path, "--json")
    assert result.stderr == "sixlane: warning: the knob 'idle' drives no element of this line\n"
    ring.select("QF").k1 *= 1.01
    ring.select("QD").k1 -= 0.01
    ring.vars["used"] = 0.1
    assert json.loads(result.stdout)["qx"] == ring.twiss().qx
    words = ("match", path, "--vary", "QF.k1", "--target", "qx+=0.01", "--json")
    assert list(json.loads(output_of(run_command(*words)))["knobs"]) == ["QF.k1"]


def test_a_knob_of_another_line_is_noticed(tmp_path):
    xt = pytest.importorskip("xtrack")
    environment = xt.Environment()
    for name in "ab":
        environment[f"k{name}"] = 0.1
        environment.new(f"q{name}", xt.Quadrupole, length=1, k1=f"k{name}")
        environment.new_line(name=name, components=[f"q{name}"])
    environment.to_json(path := str(tmp_path / "lines.json"))
    result = run_command("survey", path, "--sequence", "a", "--set", "ka=1", "kb=1")
    assert result.stderr == "sixlane: warning: the knob 'kb' drives no element of this line\n"
