"""Measures the figures of docs/reference/speed.md, and writes that page and its plot.

Each row goes into the file of results as soon as it is measured, beside those of earlier runs. With
no lattice, nothing is measured, and the page is made from that file. A section that takes one
lattice takes the one that the page names if it is given, and otherwise the first.
"""

import argparse
import contextlib
import os
import sys
import time
import traceback
from pathlib import Path

# Before NumPy loads: its idle threads would spin beside the timed ones.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sixlane as sl
from figures import page
from figures.plan import Plan, find_lattices, first_gpu
from figures.results import Results
from figures.sections import SECTIONS
from figures.xsuite_process import XsuiteProcess

_OWN_FILES = {
    "insertion-devices": "--light-source",
    "radiation-pyat": "--light-source",
    "matching": "--lhc",
    "adaptive-kicks": "--psb",
    "threads-kicks": "--psb",
}


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "lattices", nargs="*", type=Path, metavar="LATTICE", help="a line file, or a folder of them"
    )
    add("--only", nargs="+", choices=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    add("--light-source", type=Path, metavar="RING.mat", help="a ring in pyAT's format")
    add("--lhc", type=Path, metavar="FOLDER", help="of the LHC's MAD-X files, for matching")
    add("--psb", type=Path, metavar="FOLDER", help="of the PS Booster's, for adaptive kicks")
    add("--results", type=Path, default=Path("speed.json"), help="default: speed.json")
    add("--page", type=Path, help="where to write the page and its plot (default: print the page)")
    add("--cpu-name", default="", metavar="NAME", help="for the page, if the CPU hides its model")
    add("--gpu", metavar="DEVICE", help="default: the first GPU, if there is one")
    add("--repeats", type=int, default=5, help="runs for each figure (default: 5)")
    add("--seconds", type=float, default=0.2, help="length of a run (default: 0.2)")
    add("--most-particles", type=int, default=10**9, help="a limit, for a quick trial")
    add("--most-turns", type=int, default=10**9, help="the same, where a section fixes the turns")
    add(
        "--patience", type=float, default=170, help="seconds for Xsuite's GPU set-up (default: 170)"
    )
    add("--prebuilt", action="store_true", help="take Xsuite's general CPU kernel; compile none")
    arguments = parser.parse_args()
    given = {
        "--light-source": arguments.light_source,
        "--lhc": arguments.lhc,
        "--psb": arguments.psb,
    }
    for name in arguments.only or ():
        if (option := _OWN_FILES.get(name)) and not given[option]:
            parser.error(f"{name} needs {option}")
        if not arguments.lattices and name not in (*_OWN_FILES, "impactx"):
            parser.error(f"{name} needs a lattice")
    if not arguments.lattices and not arguments.only:
        arguments.only = [name for name, option in _OWN_FILES.items() if given[option]]
    return arguments


def start_xsuite(
    plan: Plan, contexts: set[str], arguments: argparse.Namespace, cleanup: contextlib.ExitStack
) -> None:
    """Let Xsuite prepare all the lines at once, for it takes minutes over each."""
    for context in sorted(contexts):
        plan.xsuite[context] = {}
        for name, path in plan.lattices.items():
            process = cleanup.enter_context(XsuiteProcess(path, context, arguments.patience))
            plan.xsuite[context][name] = process
            # Its copies to a GPU would disturb our runs there, so that part waits for its section.
            if context == "cpu":
                process.begin_building(prebuilt=arguments.prebuilt)


def run_section(name: str, plan: Plan, results: Results) -> bool:
    """Measure a section, and return whether all went well. A failure costs only its own rows."""
    section = SECTIONS[name]
    if section.times_host:
        for processes in plan.xsuite.values():
            for process in processes.values():
                process.wait()
    succeeded = True
    for row, measure in section.rows(plan):
        try:
            results.add(name, row, measure())
        except Exception:  # noqa: BLE001 (a peer may raise anything)
            print(f"{name}, {row}: {traceback.format_exc()}", file=sys.stderr)
            succeeded = False
    return succeeded


def measure(arguments: argparse.Namespace, results: Results) -> list[str]:
    """Run the chosen sections, and return the names of those that failed."""
    plan = Plan(
        find_lattices(arguments.lattices),
        arguments.cpu_name,
        arguments.gpu or first_gpu(),
        arguments.repeats,
        arguments.seconds,
        arguments.most_particles,
        arguments.most_turns,
        arguments.light_source,
        arguments.lhc,
        arguments.psb,
    )
    possible = [name for name, section in SECTIONS.items() if plan.gpu or not section.needs_gpu]
    if lacking := set(arguments.only or ()) - set(possible):
        raise SystemExit(f"there is no GPU for {', '.join(sorted(lacking))}")
    names = [name for name in possible if name in (arguments.only or possible)]
    # The GPU is timed while Xsuite compiles, so the sections that need not wait for it go first.
    names.sort(key=lambda name: (SECTIONS[name].times_host, bool(SECTIONS[name].xsuite)))
    failed = []
    start = time.monotonic()
    with contextlib.ExitStack() as cleanup:
        start_xsuite(plan, {SECTIONS[name].xsuite for name in names} - {""}, arguments, cleanup)
        for name in names:
            if not run_section(name, plan, results):
                failed.append(name)
            print(f"{name}: ended after {time.monotonic() - start:.0f} s", file=sys.stderr)
    return failed


def main() -> None:
    """Measure, and write the page."""
    arguments = parse_arguments()
    results = Results(arguments.results)
    failed = measure(arguments, results) if arguments.lattices or arguments.only else []
    if not results.sections:
        raise SystemExit(f"{arguments.results} holds no results")
    if arguments.page:
        page.write(arguments.page, results.sections)
    else:
        print(page.text(results.sections, "speed.png"), end="", flush=True)
    if failed:
        raise SystemExit(f"rows are missing from {', '.join(failed)}")


if __name__ == "__main__":
    try:
        main()
    except (sl.Error, OSError) as error:
        raise SystemExit(str(error)) from None
