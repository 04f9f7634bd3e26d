"""Checkpoints: their format as the manual gives it, trust, and the command that is killed."""

import json
import random
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import pytest

import sixlane as sl
from make_release import RELEASES, small_job
from sixlane.commands import main
from support import COMMAND, ENDLESS_TURNS, PATIENCE, assert_same_bits

SIGNATURE = b"\x89SXL\r\n\x1a\n"
REAL, INTEGER, TEXT = 1, 2, 3
ASIDE = 1
FIRST_RELEASE = RELEASES / "0.1/job.checkpoint"

pytestmark = pytest.mark.usefixtures("workspace")


def padded(data):
    return data + bytes(-len(data) % 8)


def take_apart(data):
    """Return the type, the flags and the bytes of each section."""
    sections, at = {}, 16
    while (head := struct.unpack_from("<4q", data, at))[0]:
        name = data[at + 32 : at + 32 + head[0]]
        at += 32 + len(padded(name))
        values = data[at : at + head[3] * (1 if head[1] == TEXT else 8)]
        at += len(padded(values))
        sections[name.decode()] = (head[1], head[2], values)
    return sections


def sealed(body):
    return body + struct.pack("<q", zlib.crc32(body))


def put_together(sections, version=1):
    parts = [SIGNATURE, struct.pack("<q", version)]
    for name, (kind, flags, values) in sections.items():
        count = len(values) // (1 if kind == TEXT else 8)
        parts += [struct.pack("<4q", len(name), kind, flags, count), padded(name.encode())]
        parts.append(padded(values))
    return sealed(b"".join(parts) + bytes(32))


def load(data):
    Path("job").write_bytes(data)
    return sl.TrackJob.load("job")


def test_the_format_is_as_documented():
    job = small_job()
    job.save("job")
    data = Path("job").read_bytes()
    sections = take_apart(data)
    assert put_together(sections) == data
    assert sections["set.0/particles/x"] == (
        REAL,
        0,
        job.particle_sets[0].x.astype("<f8").tobytes(),
    )
    assert [path.name for path in Path().iterdir()] == ["job"]


def test_older_and_newer_files():
    sections = take_apart(FIRST_RELEASE.read_bytes())
    older = {
        name: value
        for name, value in sections.items()
        if not name.endswith(("variant", "options/seed")) or "injection" in name
    }
    assert load(put_together(older)).seed == 0
    assert load(put_together(sections | {"weather": (TEXT, ASIDE, b"fine")})).seed == 5
    with pytest.raises(
        sl.UnsupportedError, match=r"'set\.0/particles/spin'; sixlane 0\.1\.0 wrote"
    ):
        load(put_together(sections | {"set.0/particles/spin": (REAL, 0, bytes(16))}))
    with pytest.raises(sl.UnsupportedError, match=r"version 2.*newer"):
        load(put_together(sections, version=2))
    with pytest.raises(sl.FormatError, match="of a study, not of a job"):
        load(put_together(sections | {"kind": (TEXT, 0, b"study")}))


def test_a_damaged_or_cut_file_is_refused():
    data = FIRST_RELEASE.read_bytes()
    for at in [*range(8), *range(16, len(data), 211), len(data) - 1]:
        with pytest.raises(sl.FormatError, match="job: it is"):
            load(data[:at])
        with pytest.raises(sl.FormatError, match=r"checksum|not a checkpoint"):
            load(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])


def test_nonsense_under_a_right_checksum_does_no_harm():
    body = FIRST_RELEASE.read_bytes()[:-8]
    refused = 0
    places = range(16, len(body), 56)
    for at in places:
        word = struct.pack("<q", (-1, 2**40, 2**63 - 1)[at // 8 % 3])
        try:
            load(sealed(body[:at] + word + body[at + 8 :]))
        except (sl.FormatError, sl.UnsupportedError):
            refused += 1
    assert refused > len(places) / 2


def forge(path, changes):
    """Give sections other first values, under a right checksum."""
    sections = take_apart(Path(path).read_bytes())
    for name, value in changes.items():
        kind, flags, values = sections[name]
        word = struct.pack("<d" if kind == REAL else "<q", value)
        sections[name] = (kind, flags, word + values[8:])
    Path(path).write_bytes(put_together(sections))


@pytest.mark.parametrize("moments", [False, True])
def test_a_monitor_larger_than_its_record_is_refused_before_it_is_made(moments):
    line = sl.Elements([sl.Monitor(name="m", samples=2, moments=moments)], sl.Reference(2e9))
    sl.TrackJob(line, sl.Particles(line.reference, x=[0.0])).save("job")
    forge("job", {"line.0/numbers": 1e14})
    with pytest.raises(sl.FormatError, match="'m' takes 100000000000000 samples, but its record"):
        sl.TrackJob.load("job")


@pytest.mark.parametrize(
    ("section", "value", "message"),
    [
        ("set.1/slots/axis.0/bins", 10**8, "axis.0/bins' is 100000000, but must be from 1 to 4"),
        ("set.1/slots/bins", 2**63 - 1, "slots/bins' is 9223372036854775807"),
        ("set.1/slots/born", 2**63 - 1, "born' is"),
        ("set.1/slots/born", 0, "tracks, but only 0 were born"),
        ("set.1/slots/injection.0/count", 2**32, "holds or queues 42949"),
        ("set.1/slots/finished", 2**63 - 1, "finished' is"),
        ("set.0/record.0/at_turn", 1e300, "a sample's turn"),
    ],
)
def test_forged_sizes_and_counts_are_refused(section, value, message):
    small_job().save("job")
    forge("job", {section: value})
    with pytest.raises(sl.FormatError, match=message):
        sl.TrackJob.load("job")


@pytest.mark.parametrize(
    "changes", [{"bucket/left": 1.0}, {"shape": 4, "span.0/greatest": float("nan")}]
)
def test_a_forged_source_that_no_draw_satisfies_does_not_hang(changes):
    small_job().save("job")
    forge("job", {f"set.1/slots/injection.0/{name}": value for name, value in changes.items()})
    job = sl.TrackJob.load("job")
    job.finish(4)
    assert (job.finished(1).state[2:] <= 0).all()


def test_a_long_queue_of_primaries_that_are_lost_at_birth_is_worked_off_or_cancelled():
    def job_with(count):
        line = sl.Elements([sl.Drift(length=1)], sl.Reference(2e9))
        job = sl.TrackJob(line, sl.Particles.slots(sl.Particles(line.reference, x=[0.0]), 4))
        job.inject(sl.Source("gaussian", line.reference), range(1, count))
        job.save("job")
        forge("job", {"set.0/slots/injection.0/bucket/left": 1.0})
        return sl.TrackJob.load("job")

    def interrupt(_done, _turns, alive):
        if alive == 0:
            raise InterruptedError

    job = job_with(500)
    job.finish(4)
    assert len(job.finished()) == 500
    assert (job.finished().state[1:] <= 0).all()

    job = job_with(10**12)
    with pytest.raises(InterruptedError):
        job.finish(4, progress=interrupt)


def test_a_forged_track_that_waits_to_emit_is_checked_as_a_live_one():
    small_job().save("job")
    forge("job", {"set.1/particles/state": -63, "set.1/particles/at_turn": -(2**63)})
    with pytest.raises(ValueError, match="particle 0: at_turn"):
        sl.TrackJob.load("job").track(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"job/set.0/particles/at_element": 2**40}, "lost at element 1099511627776"),
        ({"job/set.0/particles/at_element": -1}, "lost at element -1"),
        ({"job/set.0/particles/weight": 1e-300}, "the weight 1e-300"),
        ({"job/set.0/particles/weight": 1e300}, "the weight 1e.300"),
        ({"words": 2**63 - 1}, "'words' is"),
        ({"turns_tracked": float("nan")}, "turns_tracked"),
    ],
)
def test_a_forged_loss_map_is_refused(ring, changes, message):
    def stop(*_):
        raise KeyboardInterrupt

    study = sl.Study("lossmap", ring, turns=50)
    study.set_beam(sl.Particles(ring.reference, x=[2.0, 0.0]))
    controller = sl.Controller("cpu", launch_seconds=0)
    with pytest.raises(KeyboardInterrupt):
        study.run(controller, checkpoint="study", progress=stop)
    forge("study", changes)
    with pytest.raises(sl.FormatError, match=message):
        study.run(checkpoint="study")


def test_source_from_a_checkpoint_needs_trust(opencl):
    line = sl.Elements([sl.UserElement(source="px += 0.25;")], sl.Reference(1e9))
    line.trust_source = True
    sl.TrackJob(line, sl.Particles(line.reference)).save("job")
    job = sl.TrackJob.load("job", opencl)
    beam = job.particle_sets[0]
    for each in (job, sl.TrackJob(job.elements.copy(), beam, opencl)):
        with pytest.raises(sl.UnsupportedError, match="trust_source"):
            each.track()
    with pytest.raises(sl.UnsupportedError, match="trust_source"):
        sl.Elements(job.elements)
    job.elements.trust_source = True
    job.track()
    assert beam.px.tolist() == [0.25]


def test_a_lines_file_and_its_energy_program_are_kept(ring, beam):
    ring.save("ring.json")
    document = json.loads(Path("ring.json").read_text())
    ramp = {"__class__": "FunctionPieceWiseLinear", "x": [0, 1], "y": [ring.reference.p0c, 3e9]}
    document["elements"]["energy_program"] = {
        "__class__": "EnergyProgram",
        "p0c_interpolator": ramp,
    }
    document |= {"mine": "kept", "_extra_config": {"enable_time_dependent_vars": True}}
    link = ["element_refs['energy_program'].t_turn_s_line", "vars['t_turn_s']"]
    document["_var_manager"] = [link]
    line = sl.Elements.parse(json.dumps(document))
    job = sl.TrackJob([line, line.copy()], beam)
    job.track(2)
    job.save("job")
    assert Path("job").read_bytes().count(b'"kept"') == 1
    loaded = sl.TrackJob.load("job")
    for each in (job, loaded):
        each.track(3)
    assert (beam.p0c > ring.reference.p0c).all()
    assert_same_bits(loaded.particle_sets[0], beam)
    loaded.variants[1].save("again.json")
    assert json.loads(Path("again.json").read_text())["mine"] == "kept"


# ---- The command ----

BEAM = "--beam gaussian --count 24 --nemitt 1e-5 1e-5 --beam-option betx=9 --seed 3"


def arguments(words, turns=5):
    return f"track ring.json {BEAM} --turns {turns} -o out.csv {words}".split()


@pytest.fixture
def lattice(ring):
    """A ring with noise and a monitor, in ring.json."""
    ring.append(sl.Monitor(name="bpm", samples=50, rolling=True, id_count=24))
    ring.append(sl.Multipole(name="shaker"))
    ring.append(sl.Drive(targets="shaker", attribute="knl[0]", noise=1e-5))
    ring.save("ring.json")
    return ring


def stamp():
    return Path("job").stat().st_mtime_ns if Path("job").exists() else None


def stop_after_a_save(words, number, delay=0.0):
    before, deadline = stamp(), time.monotonic() + PATIENCE
    # A test run that was started in the background passes on an ignored SIGINT.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True) as process:
        try:
            while stamp() == before and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.002)
            time.sleep(delay)
            process.send_signal(number)
            return process.wait(PATIENCE), process.stderr.read()
        finally:
            process.kill()
            signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("mode", ["--records bpm.h5", "--capacity 2"])
def test_a_run_killed_at_random_gives_the_same_output(lattice, mode):
    outputs = ["out.csv", "bpm.h5"] if "records" in mode else ["out.csv"]
    assert main(arguments(mode, 2000)) == 0
    expected = [Path(name).read_bytes() for name in outputs]
    for name in outputs:
        Path(name).unlink()

    delays = [random.uniform(0, 0.02) for _ in range(2)]
    words = arguments(f"{mode} --checkpoint job", 2000)
    endings = [
        stop_after_a_save([*words, "--checkpoint-seconds", "0"], signal.SIGKILL, delay)
        for delay in delays
    ]
    assert endings[0] == (-signal.SIGKILL, "")
    Path("job.1-0.part").touch()
    assert main([*words, "--device", "cpu:portable"]) == 0
    assert [Path(name).read_bytes() for name in outputs] == expected, delays
    assert not list(Path().glob("job.*"))


def test_signals_save_and_each_run_goes_on_from_the_last(lattice):
    lattice[-1].noise = 1e-10  # More would lose the beam, and so end the run before the signal.
    lattice.save("ring.json")
    words = arguments("--checkpoint job --checkpoint-seconds 0.1", ENDLESS_TURNS)
    turns = []
    for number in (signal.SIGTERM, signal.SIGINT):
        message = f"sixlane: stopped by {number.name}; the same command resumes from job\n"
        assert stop_after_a_save(words, number) == (128 + number, message)
        job = sl.TrackJob.load("job")
        turns.append(job.particle_sets[0].at_turn.max())
        # Only a run that resumes can carry this on.
        assert (job.particle_sets[0].weight == len(turns)).all()
        job.particle_sets[0].weight += 1
        job.save("job", job.note)
    assert 0 < turns[0] < turns[1]
    assert not Path("out.csv").exists()


def test_a_checkpoint_of_other_inputs_is_refused_and_left(lattice, beam, capsys):
    def refusal(words):
        saved = Path("job").read_bytes()
        assert main(words) == 1
        assert Path("job").read_bytes() == saved
        return capsys.readouterr().err

    assert main(arguments("--checkpoint job")) == 0
    assert "differs in --turns, --seed;" in refusal(arguments("--checkpoint job --seed 4", 6))
    assert "a file each" in refusal(arguments("--checkpoint job --records job"))
    lattice["shaker"].ksl = [1e-9]
    lattice.save("ring.json")
    assert "differs in LATTICE;" in refusal(arguments("--checkpoint job"))

    words = [
        "track",
        "ring.json",
        "--particles=in.npz",
        "--turns=2",
        "-oout.h5",
        "--checkpoint=job",
    ]
    Path("job").unlink()
    beam.save("in.npz")
    assert main(words) == main(words) == 0
    assert (sl.Particles.load("out.h5", lattice.reference).at_turn == 2).all()
    beam.x[0] += 1e-9
    beam.save("in.npz")
    assert "differs in --particles;" in refusal(words)
    small_job().save("job")
    assert "the program that wrote it" in refusal(words)
    Path("job").write_text("my thesis")
    assert "not a checkpoint" in refusal(words)
    beam.at_turn[0] = 1
    beam.save("in.npz")
    assert "on one turn" in refusal(words)
