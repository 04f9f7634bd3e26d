"""Particles in NumPy's and openPMD's formats, streamed records, and data frames."""

import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
from support import COORDINATES, assert_same_bits, random_beam

h5py = pytest.importorskip("h5py")

CHARGE = 1.602176634e-19
LIGHT = 299792458.0

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture(scope="module")
def beamphysics():
    return pytest.importorskip("beamphysics")


@pytest.mark.parametrize("name", ["beam.csv", "beam.npy", "beam.npz", "beam.h5", "BEAM.HDF5"])
def test_every_format_keeps_every_bit(name, ring, beam):
    beam.x[3], beam.px[4], beam.state[4] = 0.5, np.nan, -3
    beam.charge_ratio[5:8], beam.mass_ratio[7], beam.lineage[8] = [0, -1, 2], 4, 2**62 + 1
    sl.TrackJob(ring, beam).track(2)
    for each in (beam, sl.Particles(ring.reference, 0)):
        each.save(name)
        assert_same_bits(sl.Particles.load(name, ring.reference), each)
    assert [path.name for path in Path().iterdir()] == [name]


def test_numpy_files_of_some_fields(ring):
    np.savez("in.npz", x=[1e-3, 2e-3], delta=1e-4)
    np.save("in.npy", np.array([(1e-3, 1e-4), (2e-3, 1e-4)], dtype=[("x", "f8"), ("delta", ">f8")]))
    for name in ("in.npz", "in.npy"):
        expected = sl.Particles(ring.reference, x=[1e-3, 2e-3], delta=1e-4)
        assert_same_bits(sl.Particles.load(name, ring.reference), expected)


def test_bad_files_are_named(ring, beam, monkeypatch):
    def refused(error, name, text, reference=ring.reference):
        with pytest.raises(error, match=f"{name}: .*{text}"):
            sl.Particles.load(name, reference)

    for name in ("a.npy", "a.npz", "a.h5"):
        refused(sl.FileError, name, "No such file")
        beam.save(name)
        Path(name).write_bytes(Path(name).read_bytes()[:900])
        refused(sl.FormatError, name, "damaged")
        with pytest.raises(sl.FileError, match=f"no/{name}"):
            beam.save(f"no/{name}")
    np.save("plain.npy", np.zeros((6, 3)))
    refused(sl.FormatError, "plain.npy", "no named fields")
    np.savez("objects.npz", x=np.array([print]))
    refused(sl.FormatError, "objects.npz", "damaged")
    np.savez("spin.npz", spin=[1.0])
    refused(sl.NotFoundError, "spin.npz", "'spin'")
    beam.save("a.npz")
    refused(sl.ArgumentError, "a.npz", "mass0", sl.Reference(1e9, sl.ELECTRON_MASS))
    h5py.File("empty.h5", "w").close()
    refused(sl.FormatError, "empty.h5", "not an openPMD file")
    refused(sl.ArgumentError, "a.h5.gz", "gzipped")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(sl.MissingPackageError, match=r"sixlane\[hdf5\]"):
        beam.save("a.h5")


@pytest.mark.parametrize(
    ("species", "reference"),
    [("proton", sl.Reference(1e9)), ("electron", sl.Reference(2e6, sl.ELECTRON_MASS, -1))],
)
def test_beamphysics_reads_our_file_and_we_read_its_changes(beamphysics, species, reference):
    beam = random_beam(reference, 20)
    beam.weight, beam.state[1], beam.particle_id = np.arange(1, 21) * 1e6, 0, np.arange(20) + 7
    beam.save("ours.h5")
    theirs = beamphysics.ParticleGroup("ours.h5")
    assert (theirs.species, theirs.n_alive, theirs.id[0]) == (species, 19, 7)
    assert theirs.charge == pytest.approx(210e6 * CHARGE, rel=1e-12, abs=0)
    np.testing.assert_allclose(theirs.energy, beam.energy, rtol=1e-8)
    # Bmad's z is beta / beta0 times zeta, and its other coordinates are ours.
    bmad = theirs.to_bmad(p0c=reference.p0c, tref=0)
    for name, ours in dict(beam.to_dict(), z=beam.zeta * beam.rvv, pz=beam.delta).items():
        if name in ("x", "px", "y", "py", "z", "pz"):
            np.testing.assert_allclose(bmad[name], ours, rtol=1e-8, err_msg=name)

    theirs.write("theirs.h5", t_offset=1e-6)
    with h5py.File("ours.h5", "r+") as file:
        file[f"particles/{species}/position/y"][0] = 0.25
    assert sl.Particles.load("ours.h5", reference).y[0] == 0.25
    back = sl.Particles.load("theirs.h5", reference)
    for name in (*COORDINATES, "weight", "mass_ratio", "charge_ratio", "state", "particle_id"):
        np.testing.assert_allclose(back[name], beam[name], rtol=1e-12, atol=1e-15, err_msg=name)


def test_a_snapshot_in_time_is_brought_to_one_plane(beamphysics):
    reference = sl.Reference(2e6, sl.ELECTRON_MASS, -1)
    data = {"x": 0.0, "px": [1e4, -2e4], "y": 0.0, "py": 3e3, "z": [0.9, 1.1], "pz": [2e6, 2.1e6]}
    data |= {"t": 0.0, "weight": 1e-12, "status": 1, "species": "electron"}
    theirs = beamphysics.ParticleGroup(data=data)
    theirs.write("snapshot.h5")
    ours = sl.Particles.load("snapshot.h5", reference)
    theirs.drift_to_z()
    np.testing.assert_allclose([ours.x, ours.y], [theirs.x, theirs.y], rtol=1e-12)
    np.testing.assert_allclose(ours.zeta, -reference.beta0 * LIGHT * theirs.t, rtol=1e-8)


def watched(ring, samples, *, rolling):
    line = ring.copy()
    shared = {"samples": samples, "rolling": rolling}
    line.insert(0, sl.Monitor(name="a/b", **shared))
    line.append(sl.Monitor(name="some", start=3, stride=4, first_id=2, id_count=60, **shared))
    line.append(sl.Monitor(name="sizes", stride=2, moments=True, **shared))
    line.append(sl.ParticlesMonitor(name="window", stop_at_turn=5, part_id_end=4))
    line.append(sl.Multipole(name="push"))
    line.append(sl.Drive(targets="push", attribute="knl[0]", values=np.linspace(0, 8e-3, 40)))
    beam = random_beam(ring.reference, 30, y=2e-3, py=3e-4)
    beam.at_turn[5] = 9
    return sl.TrackJob(line, beam)


def test_streamed_records_equal_whole_ones(ring):
    whole = watched(ring, 41, rolling=False)
    whole.track_until(41)
    assert len(set(whole.particle_sets[0].at_turn)) > 3

    def interrupt(done, turns, _alive):
        assert turns == 41
        if done > 10:
            raise KeyboardInterrupt

    job = watched(ring, 3, rolling=True)
    with sl.RecordStream(job, "records.h5", 41) as stream:
        with pytest.raises(KeyboardInterrupt):
            stream.track(progress=interrupt)
        stream.flush()
        job.save("job")
        stream.track()
    with sl.RecordStream(sl.TrackJob.load("job"), "records.h5", 41, resume=True) as stream:
        stream.track()
    with h5py.File("records.h5") as file:
        assert file["turns_written"][()] == 41
        for name, rows in {"a/b": 41, "some": 10, "sizes": 21, "window": 5}.items():
            for column, values in whole.record(name).items():
                expected = values if column == "particle_id" else values[:rows]
                found = file["monitors"][name.replace("/", "%2F")][column]
                np.testing.assert_array_equal(found, expected, err_msg=f"{name} {column}")
    with pytest.raises(sl.ArgumentError, match="another end"):
        sl.RecordStream(job, "records.h5", 42, resume=True)
    with pytest.raises(sl.ArgumentError, match=r"no monitor.*append\(sl\.Monitor"):
        sl.RecordStream(sl.TrackJob(ring, job.particle_sets), "other.h5", 1)
    with pytest.raises(sl.UnsupportedError, match="slots"):
        sl.RecordStream(sl.TrackJob(job.elements, sl.Particles.slots(ring.reference, 1)), "b.h5", 1)


def test_streaming_takes_little_memory(ring):
    line = sl.Elements([sl.Monitor(samples=10, rolling=True)])
    job = sl.TrackJob(line, sl.Particles(ring.reference, 500))
    with sl.RecordStream(job, "records.h5", 300) as stream:
        tracemalloc.start()
        stream.track()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < Path("records.h5").stat().st_size / 10


def test_data_frames(ring):
    pytest.importorskip("pandas")
    job = watched(ring, 3, rolling=False)
    job.track(3)
    beam = job.particle_sets[0]
    data_frame = beam.to_pandas()
    assert (data_frame.x.tolist(), data_frame.attrs["q0"]) == (beam.x.tolist(), 1)

    samples = job.record("a/b").to_pandas().set_index(["sample", "particle_id"])
    assert samples.x[2, 7] == job.record("a/b").x[2, 7]
    assert (
        job.record("sizes").to_pandas().covariance_2_3[1] == job.record("sizes").covariance[1, 2, 3]
    )
    assert job.trace(1, 3).to_pandas().at_element.tolist() == [1] * 30 + [2] * 30 + [3] * 30
    assert job.profile().to_pandas().launches.tolist() == [job.profile().launches]

    twiss = ring.twiss()
    data_frame = twiss.to_pandas()
    assert (data_frame.name.iloc[-1], data_frame.W_matrix_0_1[4]) == (
        "_end_point",
        twiss.W_matrix[4, 0, 1],
    )
    assert (data_frame.attrs["qx"], data_frame.attrs["R_matrix"]) == (
        twiss.qx,
        twiss.R_matrix.tolist(),
    )

    lines = sl.PointCharges([0, 0, 0], 1).trace_lines([[0.5, 0, 0], [0, 0.9, 0]], [-1] * 3, [1] * 3)
    assert lines.to_pandas().query("line == 1").points_1.tolist() == lines.paths()[1][:, 1].tolist()
    result = sl.Study("da", ring, turns=1, r_max=0.01).run()
    assert list(result.to_pandas()) == list(result.flat())
