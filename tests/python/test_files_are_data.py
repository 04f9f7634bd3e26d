"""Opening a lattice starts no program and changes no file, unless the lattice is trusted."""

import json
import os
import warnings
from pathlib import Path

import pytest

import sixlane as sl
from support import EXAMPLE_RING

pytestmark = pytest.mark.usefixtures("workspace")

RING = """beam, particle=proton, pc=2; kf = 0.3; kd = -0.3;
    qf: multipole, knl:={0, kf}; qd: multipole, knl:={0, kd};
    ring: sequence, l=8; qf, at=0; qd, at=4; endsequence; use, sequence=ring;
"""


@pytest.fixture
def job():
    """Writes a MAD-X job that begins with the ring."""
    pytest.importorskip("cpymad")

    def write(text):
        Path("job.madx").write_text(RING + text)
        return "job.madx"

    return write


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


PROGRAMS = [
    'system, "touch ran";',
    'm(x): macro = { x, "touch ran"; }; exec, m(system);',
    'assign, echo="more.madx"; print, text="system, \'touch ran\';"; assign, echo=terminal;'
    'call, file="more.madx";',
]


@pytest.mark.parametrize("text", PROGRAMS)
def test_a_program_starts_only_if_the_job_is_trusted(job, command, text):
    assert "--trust-source" in command("info", job(text), status=1)
    assert not Path("ran").exists()
    command("info", "job.madx", "--trust-source")
    assert Path("ran").exists()


WRITES = [
    'save, sequence=ring, file="{}";',
    'twiss, file="{}";',
    'twiss; write, table=twiss, file="{}";',
    'assign, echo="{}"; value, kf; assign, echo=terminal;',
    'removefile, file="{}";',
    'renamefile, file="{}", to="moved";',
    'copyfile, file="job.madx", to="{}", append;',
    'track, onetable, dump, file="{}"; start, x=1e-3; run, turns=2; endtrack;',
    'ptc_create_universe; ptc_create_layout; ptc_twiss, closed_orbit, file="{}"; ptc_end;',
    'twiss; plot, table=twiss, haxis=s, vaxis=betx, file="{}";',
]


@pytest.mark.parametrize("name", ["kept", "./out/../kept", "link", "{cwd}/kept", "out/new"])
def test_no_file_of_the_user_changes(job, name):
    Path("kept").write_text("mine")
    Path("link").symlink_to("kept")
    Path("out").mkdir()
    path = job("".join(WRITES).replace("{}", name.format(cwd=Path.cwd())))
    before = contents()
    with warnings.catch_warnings(action="ignore"):
        assert sl.from_madx(path)["qf"].knl[1] == 0.3
    assert contents() == before


def test_a_trusted_job_writes_its_files(job):
    sl.from_madx(job('twiss, file="optics.tfs";'), trust_source=True)
    assert "BETX" in Path("optics.tfs").read_text()


@pytest.mark.parametrize("stale", ["", "kf = 0.1;", "\ufeffkf = 0.1 ! old"])
def test_a_job_reads_back_what_it_has_written(job, stale):
    Path("out").mkdir()
    if stale:
        Path("out/matched.str").write_text(stale)
    path = job("""match, sequence=ring; vary, name=kf; vary, name=kd; global, q1=0.21, q2=0.17;
        lmdif, tolerance=1e-24; endmatch; set, format="22.16g";
        assign, echo="first.str"; value, kf, kd; assign, echo=terminal;
        renamefile, file="first.str", to="out/matched.str"; kf = 0; kd = 0;
        chdir, dir="out"; call, file="matched.str"; chdir, dir="..";
        twiss, file="t.tfs"; readtable, file="t.tfs", table=back; kf = kf * table(back, qd, s) / 4;
    """)
    twiss = sl.from_madx(path).twiss()
    assert (twiss.qx, twiss.qy) == pytest.approx((0.21, 0.17), abs=1e-9)


def test_a_rewritten_file_takes_the_place_of_our_mended_copy(job):
    Path("k.str").write_text("\ufeffkf = 0.1")
    path = job("""kf = 0.25; assign, echo="k.str", truncate; value, kf; assign, echo=terminal;
        call, file="k.str";""")
    assert sl.from_madx(path)["qf"].knl[1] == 0.25


def test_without_a_listener_a_job_can_only_read(job, monkeypatch):
    from sixlane.importers.madx import _process  # noqa: PLC0415 (after the fixture's skip)

    start = _process.start_confined
    monkeypatch.setattr(_process, "start_confined", lambda *given: start(*given[:3], None))
    assert len(sl.from_madx(job("twiss;"))) > 2
    for text in (PROGRAMS[0], WRITES[0].format("new"), WRITES[4].format("job.madx")):
        with pytest.raises(sl.UnsupportedError, match=r"write a file.*--trust-source"):
            sl.from_madx(job(text))
        assert os.listdir() == ["job.madx"]  # noqa: PTH208 (names are compared)


def test_a_module_beside_the_lattice_is_not_imported(job):
    for name in ("logging", "numpy", "minrpc", "resource"):
        Path(f"{name}.py").write_text(f"open({str(Path('ran').absolute())!r}, 'w')")
    sl.from_madx(job(""))
    assert not Path("ran").exists()


def test_the_warnings_of_madx_reach_the_user(job):
    with pytest.warns(UserWarning, match=r"MAD-X warns:\n.*absent"):
        sl.from_madx(job('removefile, file="absent";'))
    with warnings.catch_warnings(action="error"):
        sl.from_madx(job(""))


def test_many_warnings_of_one_kind_hide_no_other(job):
    names = [f"m{letter}" for letter in "bcdefghijklmnopq"]
    places = "".join(f"{name}: marker, at={index};" for index, name in enumerate(names))
    twice = "".join(f"{name}: sequence, l=20; {places} endsequence;" for name in ("one", "two"))
    with pytest.warns(UserWarning, match="MAD-X warns") as caught:
        sl.from_madx(job(f'{twice} removefile, file="absent";'), sequence="one")
    _, rare, common = str(caught[0].message).splitlines()
    assert "absent" in rare
    assert common.endswith("re-definition ignored: mb (and 15 more of this kind)")


CODE = "open('ran','w')"
HEAD = "function ring=cell()\nring={...\n"
PYAT_FILES = {
    "length.m": f"{HEAD}atdrift('D',{CODE} and 1,'Energy',1e9);...\n}};",
    "name.m": f"{HEAD}atdrift('D',1,'Energy',1e9,[{CODE}][0].name,2);...\n}};",
    "struct.m": f"{HEAD}atdrift('D',1,'Energy',1e9,'S',struct('a',__doc__.strip));...\n}};",
    "choice.m": f"{HEAD}atdrift('D',1,'Energy',1e9,struct(1) if not {CODE} else ('a'),1);\n}};",
    "head.repr": f"{{'energy': {CODE} and 1e9}}\nDrift('D', 1.0)\n",
    "keyword.repr": f"{{'energy': 1e9}}\nDrift('D', 1.0, a={CODE}.name)\n",
    "format.repr": f"{{'energy': 1e9}}\nDrift(f\"{{{CODE}}}\", 1.0)\n",
    "numpy.repr": "{'energy': 1e9}\nDrift('D', np.savetxt('ran', [1]) or 1.0)\n",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PYAT_FILES)
def test_code_in_a_file_of_pyat_needs_trust(command, name):
    pytest.importorskip("at")
    Path(name).write_text(PYAT_FILES[name])
    assert "--trust-source" in command("info", name, status=1)
    assert not Path("ran").exists()
    if name != "struct.m":
        sl.from_pyat(name, trust_source=True)
        assert Path("ran").exists()


def test_comparing_runs_no_expression_of_xsuite(command):
    pytest.importorskip("xtrack")
    saved = json.loads(EXAMPLE_RING.read_text())
    saved["_var_management_data"] = {"var_values": {"a": 1.0}}
    saved["_var_manager"] = [["vars['a']", f"{CODE} and vars['a']"]]
    Path("ring.json").write_text(json.dumps(saved))
    command("compare", "ring.json")
    assert not Path("ran").exists()


def test_a_job_that_ends_in_stop_can_be_compared(job, command):
    command("compare", job("twiss; Stop; ! The end.\n"))
    assert "take out its STOP" in command("compare", job("stop; kf = 0;"), status=1)
