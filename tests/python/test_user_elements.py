"""Elements that run users' source code, C functions and Python callbacks."""

import copy
import ctypes
import gc
import pickle
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import sixlane as sl
from support import ROOT, assert_agree, output_of, run, run_command

SEXTUPOLE = "px -= chi * k2l * (x * x - y * y) / 2;\npy += chi * k2l * x * y;"

SEXTUPOLE_IN_C = """
#include <sixlane.h>
void sextupole(void *user, int64_t count, double **v, const double *constants,
               int64_t parameter_count, const double *k2l,
               int64_t table_count, const double *table) {
  for (int64_t i = 0; i < count; ++i) {
    const double x = v[SXL_VARIABLE_X][i], y = v[SXL_VARIABLE_Y][i];
    v[SXL_VARIABLE_PX][i] -= v[SXL_VARIABLE_CHI][i] * *k2l * (x * x - y * y) / 2;
    v[SXL_VARIABLE_PY][i] += v[SXL_VARIABLE_CHI][i] * *k2l * x * y;
  }
}
"""


@pytest.fixture(scope="module")
def sextupole(tmp_path_factory):
    library = tmp_path_factory.mktemp("function") / "sextupole.so"
    flags = ["-shared", "-fPIC", f"-I{ROOT / 'include'}", "-o", library]
    output_of(run("cc", *flags, "-xc", "-", input=SEXTUPOLE_IN_C))
    return ctypes.CDLL(str(library)).sextupole


def kick_of(line, reference, device="cpu"):
    """Return the px that a line gives to a particle at x = 0.5."""
    beam = sl.Particles(reference, x=0.5)
    sl.TrackJob(line, beam, device).track()
    return beam.px[0]


def test_restated_sextupoles_agree_with_ours(device, ring, beam, sextupole):
    code = {"function": sextupole} if device == "cpu" else {"source": SEXTUPOLE}
    restated = sl.Elements(
        sl.UserElement(parameters={"k2l": each.knl[2]}, **code)
        if each.name.startswith(("sf.", "sd."))
        else each
        for each in ring
    )
    assert list(restated.describe().type).count("UserElement") == 24
    expected = beam.copy()
    sl.TrackJob(ring, expected, device).track(10)
    sl.TrackJob(restated, beam, device).track(10)
    assert_agree(beam, expected, 1e-12)


def test_example(opencl):
    output = output_of(run(sys.executable, ROOT / "examples/user_element.py", opencl))
    assert output.count("the centre is at") == 4


def test_parameters_are_attributes(device, ring, sextupole):
    element = sl.UserElement(source=SEXTUPOLE, function=sextupole, parameters={"a": 1, "k2l": 2})
    element.parameters = {"k2l": 2, "spare": 3}
    line = sl.Elements([element])
    assert kick_of(line, ring.reference, device) == -0.25
    line[0].k2l *= 2
    assert (element.k2l, element.parameters.tolist()) == (4, [4, 3])
    assert kick_of(line, ring.reference, device) == -0.5
    with pytest.raises(AttributeError, match="k3l"):
        element.k3l = 1
    with pytest.raises(AttributeError, match="'a'"):
        _ = element.a


@pytest.mark.parametrize("parameters", [{"x": 1}, {"function": 1}, {"a b": 1}, {"b": np.nan}])
def test_bad_parameters_change_nothing(parameters):
    element = sl.UserElement(parameters={"a": 2})
    with pytest.raises(sl.ArgumentError):
        element.parameters = parameters
    assert element.to_dict() == {"parameter_names": "a", "parameters": [2]}


def test_table_and_losses(opencl, ring):
    source = "px += table[table_count - 1];\nif (x > 0.1) state = -7;"
    beam = sl.Particles(ring.reference, x=[0, 0.2])
    sl.TrackJob(
        sl.Elements([sl.UserElement(source=source, table=[1, 0.125])]), beam, opencl
    ).track()
    assert (beam.px[0], beam.state.tolist()) == (0.125, [1, -7])


def test_bad_source_names_the_element_and_the_line(opencl, ring):
    line = sl.Elements([sl.UserElement(name="lens", source="px += x;\npy += missing;")])
    # NVIDIA's compiler, which calls every source <kernel>, counts lines in its own way.
    with pytest.raises(sl.Error, match=r"(?s)of lens: .*(lens[:(]2|<kernel>).*missing"):
        kick_of(line, ring.reference, opencl)


def test_an_element_with_no_code_for_the_device(device, ring, sextupole):
    code = {"source": "px += x;"} if device == "cpu" else {"function": sextupole}
    with pytest.raises(sl.Error, match="'lens'"):
        kick_of(sl.Elements([sl.UserElement(name="lens", **code)]), ring.reference, device)


@pytest.mark.parametrize("form", ["address", "cffi", "object with an address"])
def test_forms_of_function(ring, sextupole, form):
    function = ctypes.cast(sextupole, ctypes.c_void_p).value
    if form == "cffi":
        function = pytest.importorskip("cffi").FFI().cast("void (*)(void)", function)
    elif form != "address":
        function = SimpleNamespace(address=function)
    line = sl.Elements([sl.UserElement(function=function, parameters=[2])])
    assert kick_of(line, ring.reference) == -0.25


def test_what_is_no_function_is_refused(sextupole):
    with pytest.raises(TypeError, match=r"sixlane\.Callback"):
        sl.UserElement(function=print)
    with pytest.raises(sl.ArgumentError, match="address 0"):
        sl.UserElement(function=0)
    with pytest.raises(TypeError, match="callable"):
        sl.Callback(3)
    with pytest.raises(TypeError, match="pickled"):
        pickle.dumps(sl.UserElement(function=sextupole))


COPIES = {
    "line": lambda line: line.copy(),
    "joined": sl.Elements,
    "element": lambda line: sl.Elements([copy.copy(line[0])]),
    "deep": lambda line: sl.Elements([copy.deepcopy(line[0])]),
}


@pytest.mark.parametrize("duplicate", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("kind", ["UserElement", "Callback"])
def test_copies_keep_the_function_alive(ring, kind, duplicate):
    def in_block(_user, count, variables, *_):
        for i in range(count):
            variables[1][i] += 0.25

    def on_set(particles, _turn):
        particles.px += 0.25

    function = sl.ElementFunction(in_block) if kind == "UserElement" else on_set
    watch = weakref.ref(in_block if kind == "UserElement" else on_set)
    original = sl.Elements([getattr(sl, kind)(function=function)])
    line = duplicate(original)
    original[0].function = None
    del in_block, on_set, function, original
    gc.collect()
    assert kick_of(line, ring.reference) == 0.25
    del line
    gc.collect()
    assert watch() is None


def test_callbacks_get_the_jobs_own_sets(device, ring, beam):
    sets, calls = [beam, beam.copy()], []
    expected = beam.copy()

    def kick(particles, turn):
        calls.append((turn, [each is particles for each in sets].index(True)))
        particles.px += 1e-4

    plain = sl.TrackJob(ring.copy(), expected)
    for turn in range(6):
        plain.track_range(end="qd.6")
        expected.px += 1e-4 * (turn in (1, 4))
        plain.track_range(finish_turn=True)
    ring.insert("qd.6", sl.Callback(kick, start=1, stride=3))
    sl.TrackJob(ring, sets, device).track(6)
    assert sorted(calls) == [(1, 0), (1, 1), (4, 0), (4, 1)]
    for each in sets:
        assert_agree(each, expected, 1e-12)


@pytest.mark.parametrize("track", [lambda job: job.track(5), lambda job: job.track_range()])
def test_an_exception_in_a_callback_stops_tracking(ring, beam, track):
    ring.insert(4, sl.Callback(lambda *_: 1 / 0))
    job = sl.TrackJob(ring, beam)
    with pytest.raises(ZeroDivisionError):
        track(job)
    assert (set(beam.at_turn), set(beam.at_element)) == ({0}, {5})
    ring[4].function = lambda *_: True  # What it returns means nothing.
    job.track(2)
    assert set(beam.at_turn) == {2}


def test_source_from_a_file_needs_trust(opencl, ring, tmp_path):
    element = sl.UserElement(source=SEXTUPOLE, parameters={"k2l": 2})
    sl.Elements([element], ring.reference).save(tmp_path / "line.json")
    line = sl.Elements.load(tmp_path / "line.json")
    for duplicate in (lambda same: same, *COPIES.values()):
        with pytest.raises(sl.UnsupportedError, match="trust_source"):
            kick_of(duplicate(line), ring.reference, opencl)
    line.trust_source = True
    assert kick_of(line, ring.reference, opencl) == -0.25
    assert sl.Elements(line)[0].source == SEXTUPOLE

    command = ["bench", tmp_path / "line.json", "--device", opencl, "--count=4", "--turns=1"]
    assert "trust_source" in run_command(*command).stderr
    assert "4 survived" in output_of(run_command(*command, "--trust-source"))
