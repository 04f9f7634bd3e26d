"""Pickles, copies and arrays behave as Python's users expect."""

import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import sixlane as sl
from every_element import every_element
from support import assert_same_bits

DUPLICATES = pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]
)


def count_turn(particles, _turn):
    particles.weight[:] += 1


@DUPLICATES
def test_a_line_keeps_all_that_it_had(duplicate, ring, beam, tmp_path):
    ring.append(sl.Callback(count_turn))
    ring.append(sl.Bend(length=0.1, angle=1e-4, k1=0.01))
    ring.define(sl.Marker(), "spare")
    ring.global_limit, ring.trust_source, ring.ignore_unsupported = 0.3, True, True
    other, twin = duplicate(ring), beam.copy()
    assert (other.global_limit, other.trust_source, other.ignore_unsupported) == (0.3, True, True)
    assert other["spare"].name == "spare"
    for line, particles, name in ((ring, beam, "a"), (other, twin, "b")):
        sl.TrackJob(line, particles).track(3, progress=False)
        line.save(tmp_path / name)
    assert_same_bits(twin, beam)
    assert twin.weight[0] == 4
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    other[-1].k1 = 0
    assert ring[-1].k1 == 0.01


def test_any_element_is_pickled_even_if_its_line_cannot_be_tracked():
    line = every_element(sl.Reference(p0c=1e9))
    line.append(sl.Drive(targets="absent", attribute="k1"))
    assert list(map(repr, pickle.loads(pickle.dumps(line)))) == list(map(repr, line))


def test_a_pickle_does_not_change_whose_source_it_is(opencl, tmp_path):
    line = sl.Elements([sl.UserElement(source="px += 1e-3;")], sl.Reference(p0c=1e9))
    line.save(tmp_path / "line.json")
    own, loaded = pickle.loads(pickle.dumps([line, sl.Elements.load(tmp_path / "line.json")]))
    beam = sl.Particles(line.reference, 1)
    sl.TrackJob(own, beam, opencl).track(1)
    assert beam.px[0] == 1e-3
    with pytest.raises(sl.UnsupportedError, match="trust_source"):
        sl.TrackJob(loaded, beam, opencl).track(1)


def assert_same_table(actual, expected):
    assert (type(actual), list(actual)) == (type(expected), list(expected))
    for name, values in expected.items():
        np.testing.assert_array_equal(actual[name], values, err_msg=name, strict=True)


@DUPLICATES
@pytest.mark.parametrize("reverse", [False, True])
def test_optics_still_work(duplicate, reverse, ring, beam, tmp_path):
    twiss = ring.twiss("6d", reverse=reverse)
    other = duplicate(twiss)
    assert_same_table(other, twiss)
    sizes = {"nemitt_x": 1e-6, "nemitt_y": 1e-6}
    assert other.normalize(beam, **sizes).tolist() == twiss.normalize(beam, **sizes).tolist()
    assert other.at("collimator")["betx"] == twiss.betx[twiss.name.tolist().index("collimator")]
    other.save_tfs(tmp_path / "optics.tfs")


@DUPLICATES
@pytest.mark.parametrize("kind", ["da", "fma", "acceptance", "lossmap"])
def test_results_of_studies(duplicate, kind):
    from stored_studies import study_of  # noqa: PLC0415

    result = study_of(kind).run(progress=False)
    other = duplicate(result)
    assert_same_table(other, result)
    assert other.summary() == result.summary()


def test_a_pool_takes_lines_and_gives_optics(ring):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(sl.Elements.twiss, [ring]).qx == ring.twiss().qx


@DUPLICATES
def test_what_cannot_be_copied_says_so(duplicate, ring, beam):
    source, study = sl.Source("gaussian", ring), sl.Study("da", ring)
    charges = sl.PointCharges([[0, 0, 0]], [1])
    for each in (source, study, sl.TrackJob(ring, beam), sl.Controller(), charges):
        with pytest.raises(TypeError, match=f"{type(each).__name__} cannot be copied"):
            duplicate(each)


def test_a_column_cannot_be_changed_for_the_next_reader(ring):
    twiss = ring.twiss()
    for name in ("name", "betx"):
        assert np.shares_memory(twiss[name], twiss[name])
        with pytest.raises(ValueError, match="WRITEABLE"):
            twiss[name].flags.writeable = True


def test_an_entry_past_the_end_extends_an_array():
    magnet = sl.Multipole(knl=[0.1])
    magnet.knl[3] = 2
    magnet.ksl[np.int64(1)] = 3
    assert (magnet.knl.tolist(), magnet.ksl.tolist()) == ([0.1, 0, 0, 2], [0, 3])
    for index, error in ((171, sl.Error), (10**18, IndexError), (-5, IndexError)):
        with pytest.raises(error):
            magnet.knl[index] = 1
    assert len(magnet.knl) == 4
    kept = magnet.ksl
    magnet.ksl[3:5] = 1, 2
    kept *= 2
    assert magnet.ksl.tolist() == kept.tolist() == [0, 6, 0, 2, 4]
    with pytest.raises(IndexError, match="not zeros"):
        sl.Drive(targets="a,b,c").weights[2] = 0.5


def test_numbers_are_saved_as_printf_would(tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(size=60000) * 10.0 ** random.integers(-18, 18, 60000)
    short = [float(f"{value:.{digits % 16}e}") for digits, value in enumerate(values[:20000])]
    edges = np.r_[10.0 ** np.arange(-20, 20), 2.0 ** np.arange(-60, 60), 0, 5e-324]
    values = np.r_[values, short, edges, -edges, np.nextafter(edges, 0), np.nextafter(edges, 1e99)]
    ids = np.resize([0, -1, 2**63 - 1, -(2**63), 10], len(values))
    sl.Particles(sl.Reference(p0c=1e9), x=values, particle_id=ids).save(tmp_path / "beam.csv")

    def printed(value):
        return next(text for n in (15, 16, 17) if float(text := f"{value:.{n}g}") == value)

    rows = [row.split(",")[:2] for row in (tmp_path / "beam.csv").read_text().splitlines()[1:]]
    assert rows == [[str(each), printed(value)] for each, value in zip(ids, values, strict=True)]


def test_files_that_pack_well_are_read(tmp_path):
    marker = sl.Elements([sl.Marker(name="a_name_of_ordinary_length")])
    marker.save(tmp_path / "one.json")
    name = '"a_name_of_ordinary_length"'
    head, _, tail = (tmp_path / "one.json").read_text().rpartition(name)
    sl.Elements.parse(head + ",".join([name] * 2 * 10**6) + tail).save(tmp_path / "line.json.gz")
    assert len(sl.Elements.load(tmp_path / "line.json.gz")) == 2 * 10**6
    x, y = np.meshgrid(*[np.linspace(0, 1e-3, 1000)] * 2)
    np.savez_compressed(tmp_path / "grid.npz", x=x, y=y, px=0 * x, py=0 * x, delta=0 * x)
    assert len(sl.Particles.load(tmp_path / "grid.npz", sl.Reference(p0c=1e9))) == 10**6
