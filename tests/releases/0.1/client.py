"""Usage: client.py FOLDER. Prints rows of `stored` values, and of `tracked` ones, as JSON."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

import sixlane as sl

PHASE_SPACE = ("x", "px", "y", "py", "zeta", "delta")
FATE = ("state", "at_turn", "at_element")

# These draw random numbers, need FFTW, or run code that a file does not hold.
NOT_TRACKED = ("Foil", "Decay", "SpaceCharge3D", "UserElement", "Callback")


def show(name, values):
    print(name, json.dumps(values, default=lambda array: array.tolist()))


def show_each(prefix, columns, names):
    for name in names:
        show(f"{prefix}/{name}", columns[name])


def show_ring(folder):
    ring = sl.Elements.load(folder / "ring.json")
    ring.insert(0, sl.Multipole(knl=[0, 0.01]), "lens")
    beam = sl.Particles.load(folder / "particles.csv", ring.reference)
    show_each("stored/particles", beam, beam.to_dict())
    sl.TrackJob(ring, beam, device="cpu").track(turns=20, progress=False)
    show_each("tracked/ring", beam, PHASE_SPACE + FATE)
    show("tracked/ring/qx", [ring.twiss().qx])


def show_every_element(folder):
    line = sl.Elements.load(folder / "every_element.json")
    show("stored/line", [line.reference.p0c, line.reference.mass0, line.global_limit])
    for element in line:
        show(f"stored/line/{element.name}", [type(element).__name__, element.to_dict()])
    for name in NOT_TRACKED:
        line.remove(name)
    beam = sl.Particles.load(folder / "particles.csv", line.reference)
    sl.TrackJob(line, beam).track(2, progress=False)
    show_each("tracked/line", beam, (*PHASE_SPACE, "p0c", *FATE))


def show_job(folder):
    job = sl.TrackJob.load(folder / "job.checkpoint")
    show("stored/job", [job.note, job.seed, job.elements["gap"].to_dict()])
    show_each("stored/job/census", job.census(1), ("born", "alive", "finished", "queued"))
    for stage in ("stored", "tracked"):
        show_each(f"{stage}/job", job.particle_sets[0], PHASE_SPACE + FATE)
        show_each(f"{stage}/job/few", job.record("few"), ("x", "at_turn", "state"))
        show_each(f"{stage}/job/all", job.record("all"), ("mean", "count"))
        job.finish(4, progress=False)
    show_each("tracked/job/finished", job.finished(1), ("particle_id", "x", "state"))
    show("tracked/job/histogram", job.histogram(1).counts)


def study_of(folder):
    ring = sl.Elements.load(folder / "ring.json")
    return sl.Study("da", ring, r_max=0.02, steps=8, angles=3, turns=50)


def show_study(folder):
    """Only its own release resumes a study. Any other must say so, and leave the file alone."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(shutil.copy(folder / "study.checkpoint", scratch))
        try:
            result = study_of(folder).run(checkpoint=path, progress=False)
        except sl.UnsupportedError as error:
            if "the release" not in str(error):
                raise
            assert path.read_bytes() == (folder / "study.checkpoint").read_bytes()
            result = study_of(folder).run(progress=False)
    show("tracked/study/survived", np.ravel(result.survived))


def main(folder):
    for part in (show_ring, show_every_element, show_job, show_study):
        part(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
