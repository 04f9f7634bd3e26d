"""Each attribute of each of MAD-X's types, and each setting, acts as it does there or is refused.

TWISS and TRACK disagree about some attributes, so a change may follow either.
"""

import contextlib

import numpy as np
import pytest

import sixlane as sl
from madx_oracle import MADX_COORDINATES, PROTONS, follow, fresh_madx, track_in_madx
from support import ROOT

START = np.array([1e-3, 2e-4, -2e-3, 3e-4, 1e-2, 1e-4])
RF = "volt=0.1, lag=0.1, freq=400"
BEND = "l=1, angle=0.1, e1=0.02, e2=0.03, fint=0.4, hgap=0.02"

# The element that each attribute is changed on. A type that is not listed has only a length.
BASES = {
    "sbend": BEND,
    "rbend": BEND,
    "dipedge": "h=0.1, e1=0.1, fint=0.4, hgap=0.02",
    "quadrupole": "l=1, k1=0.3",
    "sextupole": "l=1, k2=2",
    "octupole": "l=0.1, k3=1000",
    "multipole": "knl={0, 0.1, 2}, lrad=0.5",
    "solenoid": "l=1, ks=0.3",
    "hkicker": "l=1, kick=1e-4",
    "vkicker": "l=1, kick=1e-4",
    "kicker": "l=1, hkick=1e-4",
    "tkicker": "l=1, vkick=1e-4",
    "rfcavity": f"l=1, {RF}",
    "crabcavity": f"{RF}, lagf=0.1, rv3=9, rv4=9",
    "rfmultipole": f"{RF}, knl={{1e-4, 0.01}}, ksl={{1e-4}}",
    "nllens": "knll=1e-5, cnll=0.01",
    "beambeam": "npart=1e11, sigx=1e-3, sigy=2e-3",
    "elseparator": "l=1, ex=0.1",
    "wire": "current={100}, xma={0.01}, yma={0.002}, l_phy={1}, l_int={2}",
    **dict.fromkeys(("hacdipole", "vacdipole"), "volt=1e-3, freq=0.3, ramp3=9, ramp4=9"),
    **dict.fromkeys(("xrotation", "yrotation", "srotation"), "angle=0.01"),
    **dict.fromkeys(("marker", "translation", "changeref", "changerefp0", "sixmarker"), "l=0"),
    "thinwire": "l=0",
}
QUICK = ("sbend", "quadrupole", "rfcavity")
OTHERS = "drift matrix twcavity instrument placeholder collimator ecollimator "
OTHERS += "rcollimator monitor hmonitor vmonitor slmonitor blmonitor imonitor"
TYPES = [*BASES, *OTHERS.split()]

# They place the element, name files, or are apertures, which test_import_madx.py holds to TRACK.
NOT_SWEPT = ("at", "from", "aper", "lfile", "tfile", "xsize", "ysize")

# Neither TWISS nor TRACK reads these. test_import_madx_fields.py holds them to other witnesses.
THICK = ("knl", "ksl")
BEYOND_MADX = {
    **dict.fromkeys(("sbend", "rbend"), (*THICK, "k0s", "k1s", "k2s", "k3", "k3s")),
    **dict.fromkeys(("sextupole", "octupole", "solenoid"), THICK),
    "quadrupole": (*THICK, "k0"),
    "dipedge": ("he",),
    **dict.fromkeys(("beambeam", "changeref", "changerefp0", "sixmarker", "thinwire"), ("l",)),
    **dict.fromkeys(("hacdipole", "vacdipole"), ("l",)),
}


def changed_value(parameter):
    value = parameter.value
    if isinstance(value, bool):
        return "false" if value else "true"
    if isinstance(value, list):
        return "{0.001, 0.02}"
    if isinstance(value, str):
        return "word"
    return 3 if isinstance(value, int) else 0.3 if "fint" in parameter.name else 0.003


class Witness:
    """Runs one element after another through MAD-X, which some of them stop."""

    def __init__(self, folder, stack):
        self._folder, self._stack, self._count = folder, stack, 0
        self.madx = stack.enter_context(fresh_madx(folder))

    def _use(self, element, settings):
        name = f"e{self._count}"
        self._count += 1
        self.madx.input(f"""option, -info, -twiss_print, -warn, bborbit; beam, {PROTONS};
            {settings}; {name}: {element}; d: drift, l=1; s{name}: line=(d, {name}, d);
            use, sequence=s{name}""")

    def _twiss(self):
        table = self.madx.twiss(betx=1, bety=1, **dict(zip(MADX_COORDINATES, START, strict=True)))
        return np.array([table[name][-1] for name in MADX_COORDINATES])

    def _track(self):
        return track_in_madx(self.madx, [START])[1][:, 0]

    def _ours(self):
        try:
            return follow(sl.from_madx(self.madx), START)[:, 0]
        except (sl.UnsupportedError, sl.FormatError) as error:
            return str(error)

    def results(self, element, settings="", *, tracks=True):
        """Return ours, that of TWISS and that of TRACK. Each is None where MAD-X fails."""
        found = []
        for method in (self._ours, self._twiss, *([self._track] if tracks else [])):
            try:
                if not found or found[-1] is None:
                    self._use(element, settings)
                found.append(method())
            except (RuntimeError, EOFError, OSError, IndexError):
                found.append(None)
                self.madx = self._stack.enter_context(fresh_madx(self._folder))
            if isinstance(found[0], str) or found[0] is None:
                break
        return found


def disagreement(before, after, *names):
    """Return what is wrong with a change of the results, if anything."""
    if isinstance(after[0], str):
        return None if any(name in after[0] for name in names) else after[0]
    pairs = zip(before[1:], after[1:], strict=False)
    theirs = [new - old for old, new in pairs if old is not None and new is not None]
    if not theirs:
        return None
    ours = after[0] - before[0]
    # The floor is that of the terms of third order, which TWISS leaves out.
    if any(np.abs(ours - each).max() <= 0.02 * np.abs(each).max() + 2e-9 for each in theirs):
        return None
    return f"ours changes by {ours}, and MAD-X's by {theirs}"


@pytest.fixture
def witness(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Witness(tmp_path, stack)


def test_every_type_is_swept(madx):
    assert set(madx.base_types) == set(TYPES)


@pytest.mark.filterwarnings("ignore:.*MAD-X skips the length")
@pytest.mark.parametrize(
    "kind",
    [each if each in QUICK else pytest.param(each, marks=pytest.mark.slow) for each in TYPES],
)
def test_each_attribute(witness, kind):
    base = f"{kind}, {BASES.get(kind, 'l=1')}"
    parameters = dict(witness.madx.base_types[kind].cmdpar)
    before = witness.results(base)
    manual = (ROOT / "docs/reference/madx.md").read_text()
    refused = manual.partition("## What is refused")[2].partition("\n## ")[0]
    faults, unanswered = {}, []
    for name, parameter in parameters.items():
        if not name.startswith(NOT_SWEPT) and (name[:2] != "tm" or name == "tm111"):
            element = f"{base}, {name}={changed_value(parameter)}"
            after = witness.results(element, tracks=before[2] is not None)
            faults[name] = disagreement(before, after, name, kind)
            if isinstance(after[0], str) and f"{name} of {kind}" in after[0]:
                is_listed = f"`{name}`" in refused or kind == "beambeam"
                faults[name] = None if is_listed else "the manual does not say that it is refused"
            if name in BEYOND_MADX.get(kind, ()):
                faults[name] = "it does nothing" if np.array_equal(after[0], before[0]) else None
            if not isinstance(after[0], str) and all(each is None for each in after[1:]):
                unanswered.append(name)
    assert len(faults) > 8
    assert unanswered == (["l"] if kind == "marker" else [])  # A marker with a length stops MAD-X.
    assert not "\n".join(f"{name}: {fault}" for name, fault in faults.items() if fault)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["beam", "option"])
def test_each_setting(tmp_path, madx, command):
    element = "line=(b, m, c)"
    parts = f"""b: rbend, {BEND}, k0=0.1, k1=0.1; m: multipole, knl={{0.01, 0.2}}, lrad=1;
        c: rfcavity, {RF}; beam, particle=electron, energy=2"""
    skipped = ("sequence", "particle", "reset", "tell", "debug", "trace", "verbose", "threader")
    skipped += ("thin_cf",)  # It changes only terms of higher order, as its own test shows.
    results = {}
    for name, parameter in [("", None), *madx.command[command].cmdpar.items()]:
        if name not in skipped:
            value = name and changed_value(parameter)
            value = -1 if name == "bv" else 3 if name in ("energy", "gamma") else value
            with contextlib.ExitStack() as stack:
                setting = f"{command}, {name}={value}" if name else ""
                results[name] = Witness(tmp_path, stack).results(element, f"{parts}; {setting}")
    faults = {name: disagreement(results[""], after, name) for name, after in results.items()}
    assert not "\n".join(f"{name}: {fault}" for name, fault in faults.items() if fault)
