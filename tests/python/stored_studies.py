"""Small studies and a recorded job, and the files that release 0.1 made of them.

`PYTHONPATH=RELEASE/bindings/python python tests/python/stored_studies.py` writes those files.
"""

import contextlib
import shutil
from pathlib import Path

import numpy as np

import sixlane as sl
from sixlane.commands import main

FOLDER = Path(__file__).parent / "data/checkpoints-0.1"
RING = Path(__file__).parents[1] / "releases/0.1/ring.json"
EXAMPLE = Path(__file__).parents[2] / "examples/ring.json"

# The columns that hold each study's answer.
ANSWERS = {
    "da": ["survived", "radius"],
    "fma": ["survived", "qx"],
    "acceptance": ["at_element", "negative", "positive"],
    "lossmap": ["weight"],
}
# These left their grids, and the matching of the beam, to the defaults of the command.
COMMANDS = {
    "da": ["--angles", 2, "--steps", 5],
    "fma": ["--steps", 2, 2],
    "lossmap": ["--beam", "halo", "--count", 9, "--beam-option", "x_max=30"],
}

# Release 0.1 imported these magnets with other steps, and gave an electron ring no radiation.
MADX = """beam, particle=electron, pc=1; b: sbend, l=1, angle=pi/8;
    f: quadrupole, l=0.2, k1=2.5; d: quadrupole, l=0.2, k1=-2.5; o: drift, l=0.3;
    rf: rfcavity, volt=1, harmon=20, lag=0.5; cell: line=(f, o, b, o, d, o, b, o);
    ring: line=(rf, 8*cell); use, sequence=ring;"""
OF_MADX = {
    "track": "track ring.madx --beam kv --count 2 --nemitt 1e-6 1e-6",
    "da": "da ring.madx --r-max 2 --angles 2 --steps 4 --no-plot",
    "acceptance": "acceptance converted.json --points 2 --steps 4 --delta-max 0.2 --no-plot",
}


def madx_words(kind):
    return [*OF_MADX[kind].split(), "--turns", "9", "--checkpoint", f"madx-{kind}"]


def study_of(kind):
    ring = sl.Elements.load(EXAMPLE)
    options = {
        "da": {"r_max": 0.06, "steps": 4, "angles": 2},
        "fma": {"x_max": 0.03, "y_max": 0.01, "x_steps": 2, "y_steps": 2},
        "acceptance": {"points": 3, "steps": 4, "freeze_longitudinal": 1},
        "lossmap": {},
    }[kind]
    study = sl.Study(kind, ring, turns=40, **options)
    if kind == "lossmap":
        source = sl.Source("gaussian", ring.reference, nemitt_x=5e-5, nemitt_y=5e-5, betx=9, bety=9)
        study.set_beam(source, 12)
    return study


def words_of(kind, checkpoint):
    common = ["--nemitt", 1e-6, 1e-6, "--turns", 40, "--no-plot", "--checkpoint", checkpoint]
    return list(map(str, [kind, EXAMPLE, *COMMANDS[kind], *common]))


def recorded_job():
    ring = sl.Elements.load(RING)
    ring.append(sl.Monitor(name="rolling", samples=2, rolling=True))
    return sl.TrackJob(ring, sl.Particles(ring.reference, x=[1e-4, 2e-4]))


class _StopError(Exception):
    pass


def _stop_after(turns):
    def progress(done, *_):
        if done >= turns:
            raise _StopError

    return progress


def write_files():
    answers = {}
    for kind, columns in ANSWERS.items():
        unfinished, finished = (FOLDER / f"{kind}-{state}" for state in ("begun", "done"))
        with contextlib.suppress(_StopError):
            controller = sl.Controller(launch_seconds=0)
            study_of(kind).run(controller, checkpoint=unfinished, progress=_stop_after(30))
        result = study_of(kind).run(checkpoint=shutil.copy(unfinished, finished), progress=False)
        answers |= {f"{kind}_{name}": result[name] for name in columns}
    np.savez_compressed(FOLDER / "answers.npz", **answers)
    for kind in COMMANDS:
        main([*words_of(kind, FOLDER / f"{kind}-command"), "-o", str(FOLDER / f"{kind}.csv")])
    with contextlib.chdir(FOLDER):
        Path("ring.madx").write_text(MADX)
        main(["convert", "ring.madx", "-o", "converted.json"])
        for kind in OF_MADX:
            main([*madx_words(kind), "-o", f"madx-{kind}.csv"])
        Path("ring.madx").unlink()
    job = recorded_job()
    with sl.RecordStream(job, FOLDER / "records.h5", 6) as stream:
        with contextlib.suppress(_StopError):
            stream.track(progress=_stop_after(3))
        stream.flush()
        job.save(FOLDER / "recorded-job")


if __name__ == "__main__":
    write_files()
