"""Writes the fixtures of this release to tests/releases/MAJOR.MINOR. See docs/internals/abi.md."""

import argparse
import contextlib
import runpy
import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))

import sixlane as sl
import surface
from every_element import every_element
from support import ROOT, random_beam

RELEASES = ROOT / "tests/releases"
REFERENCE = sl.Reference(2e9)


def small_ring():
    """Return a ring whose aperture is set by a sextupole, and cuts off some of the beam."""
    elements = [
        sl.Multipole(name="focus", knl=[0, 0.25, 2]),
        sl.Drift(name="out", length=4),
        sl.Quadrupole(name="defocus", length=0.5, k1=-0.45),
        sl.Drift(name="back", length=3.5),
        sl.LimitEllipse(name="pipe", a=0.015, b=0.012),
    ]
    return sl.Elements(elements, REFERENCE)


def small_job():
    """Return a job with a loss, two kinds of record, a queue and a histogram."""
    elements = [
        sl.Monitor(name="few", samples=2, rolling=True, id_count=3),
        sl.Monitor(name="all", samples=4, moments=True),
        sl.Drift(name="gap", length=2, model="exact"),
        sl.Multipole(name="lens", knl=[0, 0.25]),
    ]
    line = sl.Elements(elements, REFERENCE)
    beam = sl.Particles(line.reference, x=[1e-3, 2.0])
    job = sl.TrackJob(line, [beam, sl.Particles.slots(beam, 4)])
    job.seed = 5
    job.inject(sl.Source("kv", line.reference, px=1e-4), range(2, 4), turn=3, particles=1)
    job.add_histogram_axis("state", -1.5, 1.5, 3, particles=1)
    job.track(2)
    return job


def save_unfinished(study, path):
    def stop(turns_done, _turns, _alive):
        if turns_done > 0:
            raise InterruptedError

    path.unlink(missing_ok=True)
    with contextlib.suppress(InterruptedError):
        study.run(sl.Controller(launch_seconds=0), checkpoint=path, progress=stop)


def write_fixtures(folder):
    client = runpy.run_path(str(folder / "client.py"))
    shutil.copy(ROOT / "include/sixlane.h", folder)
    (folder / "surface.txt").write_text(surface.as_text(surface.current()))
    every_element(REFERENCE).save(folder / "every_element.json")
    small_ring().save(folder / "ring.json")
    beam = random_beam(REFERENCE, 8)
    beam.weight[:] = 1e8
    beam.save(folder / "particles.csv")
    small_job().save(folder / "job.checkpoint", note="first")
    save_unfinished(client["study_of"](folder), folder / "study.checkpoint")
    with (folder / "expected.txt").open("w") as file, contextlib.redirect_stdout(file):
        client["main"](folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--again", action="store_true", help="replace those of an unreleased version"
    )
    again = parser.parse_args().again
    folder = RELEASES / sl.version().rpartition(".")[0]
    if not folder.exists():
        latest = max(RELEASES.iterdir(), key=lambda path: tuple(map(int, path.name.split("."))))
        folder.mkdir()
        for client in latest.glob("client.*"):
            shutil.copy(client, folder)
    elif not again:
        parser.error(f"{folder} exists, and the fixtures of a release never change")
    write_fixtures(folder)
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
