"""Selections of elements, and knobs in lines that are cycled, reversed or sliced."""

import re

import numpy as np
import pytest

import sixlane as sl
from geometry_lines import assert_near, fodo, follow, line_of


def test_elements_are_selected_by_name_type_and_family():
    ring = fodo()
    ring.append(sl.ATElement(name="MQ.A:2", PassMethod="QuadLinearPass", length=1, k1=0.1))
    ring.append(sl.Marker(name="mqxf"))
    assert ring.select("mq.*").names == ["mq.f", "mq.d", "MQ.A:2", "mqxf"]
    assert ring.select("mq.*", type="quadrupole").k1.tolist() == [0.9, -0.9, 0.1]
    assert ring.select(type="Bend|Sextupole").names == ["ms", "mb"]
    assert ring.select(family="MQ.A").names == ["MQ.A:2"]
    assert ring.select("mq.f").names == ["mq.f"]
    with pytest.raises(sl.NotFoundError, match=r"the name 'mq\.\*' and the type 'Bend'"):
        ring.select("mq.*", type="Bend")
    ring.slice(2)
    assert [element.name for element in ring.select(r"mq\.[df].*")] == ["mq.f", "mq.d"]
    assert len(ring.select("mq.f", type="ThickSliceQuadrupole")) == 16


def test_patterns_match_as_pythons_do():
    random = np.random.default_rng(0)
    names = sorted({"".join(random.choice(list("aB1.é"), size % 5 + 1)) for size in range(300)})
    line = line_of(*(sl.Marker(name=name) for name in names))

    def pattern(depth):
        atoms = ["[a]", "(b)", ".", r"[\.]", r"\d", "[^a]", "[0-9b]", "(é)"]
        atom = (
            f"({pattern(depth - 1)})" if depth and random.random() < 0.4 else random.choice(atoms)
        )
        text = atom + random.choice(["", "", "*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}"])
        return text + (random.choice(["", "", "|"]) + pattern(depth - 1) if depth else "")

    for _ in range(400):
        text = f"^{pattern(random.integers(3))}$"
        expected = [name for name in names if re.fullmatch(text, name, re.IGNORECASE)]
        assert line.select(f"{text}|a").names == sorted({*expected, "a"}), text


def test_no_pattern_takes_exponential_time():
    line = line_of(sl.Marker(name="a" * 5000))
    for text in ("(a+)+b", "(.*){200}b", "(a|aa)*" * 200 + "b", "((((a+)+)+)*)*b"):
        with pytest.raises(sl.NotFoundError):
            line.select(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, r"\.\* stands for any text") for text in ("mq*", "mq?", "*f", "m.**")),
        *((text, "not closed") for text in ("(mq", "m[a-", "m[")),
        ("mq)", "has no"),
        (r"(m)\1", "not supported"),
        ("m{2,1}", "a count"),
        ("((m{99}){99}){99}", "longer than 10000"),
        ("(" * 1000, "nests"),
    ],
)
def test_a_bad_pattern_is_explained(text, cause):
    with pytest.raises(sl.ArgumentError, match=cause):
        fodo().select(text)


def test_selected_elements_are_set_together():
    ring = fodo()
    job = sl.TrackJob(ring, sl.Particles(ring.reference, x=[1e-3]), "cpu")
    job.track(1, progress=False)
    chosen = ring.select(type="Quadrupole")
    chosen.k1 *= 0.5
    chosen.k1[1] = -0.4
    chosen["knl[2]"] = 0.1
    chosen["knl[2]"] += [0, 0.1]
    chosen.model = "drift-kick-drift-exact"
    assert [(each.k1, each.knl[2]) for each in chosen] == [(0.45, 0.1), (-0.4, 0.2)]
    assert chosen.model.tolist() == 2 * [ring["mq.d"].model] == 2 * ["drift-kick-drift-exact"]
    ring.vars["k"] = 0.3
    chosen.k1s = "2 * k"
    ring.vars["k"] = 0.25
    assert chosen.k1s.tolist() == [0.5, 0.5]
    chosen.k1s[0] = 0.1
    ring.vars["k"] = 1
    assert chosen.k1s.tolist() == [0.1, 2]


def test_a_failure_sets_no_element():
    ring = fodo()
    ring.vars["k"] = 0.9
    ring["mq.f"].k1 = "k"
    quadrupoles, magnets = ring.select("mq.*"), ring.select("m.*")
    with pytest.raises(sl.ArgumentError, match=r"mq\.d"):
        quadrupoles.k1 = [1, np.inf]
    with pytest.raises(sl.ArgumentError, match="one value or 2"):
        quadrupoles.k1 = [1, 2, 3]
    with pytest.raises(AttributeError, match="'ms'"):
        magnets.k1 = 1
    with pytest.raises(sl.Error, match=r"mq\.d"):
        quadrupoles.k1 = "2 * mq.d->k1"
    with pytest.raises(sl.Error, match=r"'mq\.f'"):
        ring.cycled("mb").select("mb|mq.f").model = "bend-kick-bend"
    assert quadrupoles.k1.tolist() == [0.9, -0.9]
    ring.vars["k"] = 0.8
    assert ring["mq.f"].k1 == 0.8


def sliced(line, style):
    line.insert_at(0.1, sl.Marker(), "inside")
    line.slice(3, style=style)
    return line


@pytest.mark.parametrize(
    "change",
    [
        lambda line: line.cycled(12),
        lambda line: line.reversed(),
        lambda line: line.reversed(retrace=True),
        lambda line: sliced(line, "thick").reversed(),
        lambda line: sliced(line, "teapot_all"),
    ],
    ids=["cycled", "reversed", "retraced", "thick", "teapot"],
)
def test_knobs_keep_working(change, tmp_path):
    def ring(knob):
        line = fodo()
        line.append(sl.UniformSolenoid(name="sol", length=0.5))
        line.append(sl.Cavity(name="rf", voltage=1e4, frequency=1.2e7, absolute_time=True))
        line.vars["k"] = knob
        line["mq.f"].k1 = "0.9 + 0.01 * k"
        line["mq.d"].rot_y_rad = "1e-3 * k"
        line["mb"].edge_entry_angle = "0.01 * k"
        line["mb"].edge_exit_angle = "0.02 * k * k"
        line["ms"].shift_x = "mq.d->rot_y_rad + 0.1 * mb->edge_entry_angle"
        line["sol"].ks = "0.01 * k"
        line["rf"].phase = "0.1 * k"
        return line

    expected, changed = follow(change(ring(2))), change(ring(0))
    changed.save(tmp_path / "line.json")
    for line in (changed, sl.Elements.load(tmp_path / "line.json")):
        line.vars["k"] = 2
        assert_near(follow(line), expected, 1e-11)
