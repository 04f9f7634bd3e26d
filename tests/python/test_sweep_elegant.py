"""Each parameter of elegant's elements changes our result as it changes theirs, or is refused."""

import fnmatch
import re
import warnings

import numpy as np
import pytest

import sixlane as sl
from elegant_oracle import (
    difference,
    length_of,
    load,
    run_elegant,
    sample,
    track_here,
    track_there,
    write_tables,
)
from sixlane.importers.elegant._dictionary import TYPES, parameters_of
from sixlane.importers.elegant._idle import CONDITIONS
from support import ROOT

BEND = "L=1,ANGLE=0.1,K1=0.3,E1=0.1,E2=0.05,HGAP=0.02"
IDENTITY = ",".join(f"R{i}{i}=1" for i in range(1, 7))

# For each type, parameters that switch it on, and how well the codes then agree.
BASES = {
    "DRIF": ("L=2", 1e-9),
    "EDRIFT": ("L=2", 1e-9),
    **dict.fromkeys(("MONI", "HMON", "VMON"), ("L=0.1", 1e-9)),
    "MARK": ("DX=0", 1e-9),
    "QUAD": ("L=0.5,K1=1", 2e-5),
    "SEXT": ("L=0.2,K2=20", 2e-5),
    "OCTU": ("L=0.2,K3=1e4", 3e-5),
    "SBEN": (BEND, 2e-5),
    "RBEN": (BEND, 2e-5),
    "SOLE": ("L=1,KS=0.5", 2e-5),
    "KQUAD": ('L=0.5,K1=2,SYSTEMATIC_MULTIPOLES="errors.sdds"', 1e-9),
    "KSEXT": ('L=0.2,K2=50,SYSTEMATIC_MULTIPOLES="errors.sdds"', 1e-9),
    "KOCT": ("L=0.2,K3=5e4", 1e-9),
    "KQUSE": ("L=0.3,K1=1,K2=40", 1e-9),
    "MULT": ("L=0.3,KNL=0.5", 1e-9),
    "FMULT": ('L=0.3,FILENAME="strengths.sdds"', 1e-9),
    "DQCOR": ("L=0.3,K1=0.5,J1=0.3,HKICK=1e-4,VKICK=-2e-4", 1e-9),
    "CSBEND": (f"{BEND},XREFERENCE=0.02", 1e-9),
    "CSRCSBEND": (f"{BEND},BINS=20,CSR=0", 1e-9),
    # elegant's path is short behind these; test_straight_bends.py holds them closer.
    "CCBEND": ("L=1,ANGLE=0.02,K1=0.3,HGAP=0.02,SYSTEMATIC_MULTIPOLE_FACTOR=1e-3", 1e-6),
    "LGBEND": ('CONFIGURATION="segments.sdds"', 3e-6),
    "HKICK": ("L=0.2,KICK=2e-4", 2e-5),
    "VKICK": ("KICK=2e-4", 2e-5),
    "KICKER": ("L=0.2,HKICK=1e-4,VKICK=2e-4", 2e-5),
    "EHKICK": ("KICK=2e-4", 2e-5),
    "EVKICK": ("L=0.2,KICK=2e-4", 2e-5),
    "EKICKER": ("L=0.2,HKICK=1e-4,VKICK=2e-4", 2e-5),
    "RFCA": ("VOLT=1e6,PHASE=150", 1e-9),
    "RFCW": ("L=0.3,CELL_LENGTH=0.1,VOLT=1e6,PHASE=150,N_KICKS=1", 1e-7),
    "RAMPRF": ('L=0.3,VOLT=1e6,PHASE=150,VOLT_WAVEFORM="waves.sdds=t+rise"', 1e-9),
    "MODRF": ("START_TIME=-1e-9,VOLT=1e6,PHASE=150,AMMAG=0.1,AMPHASE=30,PMMAG=3,PMPHASE=50", 1e-7),
    "RFDF": ("L=0.05,VOLTAGE=1e4,PHASE=70", 1e-5),
    "BUMPER": ('L=0.5,ANGLE=1e-4,WAVEFORM="waves.sdds=t+pulse"', 2e-5),
    "MBUMPER": ('L=0.5,STRENGTH=0.1,ORDER=1,WAVEFORM="waves.sdds=t+pulse"', 2e-5),
    "APCONTOUR": ('FILENAME="contour.sdds",XCOLUMN="u",YCOLUMN="v",RESOLUTION=1e-6', 1e-9),
    "RCOL": ("X_MAX=1.5e-3,Y_MAX=1e-3", 1e-9),
    "ECOL": ("X_MAX=1.5e-3,Y_MAX=1e-3", 1e-9),
    "SCRAPER": ('POSITION=5e-4,INSERT_FROM="+x"', 1e-9),
    "TAPERAPC": ("L=1,RSTART=2e-3,REND=1.5e-3", 1e-9),
    "TAPERAPE": ("L=1,ASTART=2e-3,AEND=1.5e-3,BSTART=2e-3,BEND=1.5e-3", 1e-9),
    "TAPERAPR": ("L=1,XSTART=2e-3,XEND=1.5e-3,YSTART=1e-3,YEND=2e-3", 1e-9),
    "CLEAN": ("MODE=absvalue,XLIMIT=1e-3,DELTALIMIT=1.5e-3", 1e-9),
    "PFILTER": ("DELTALIMIT=1e-3", 1e-9),
    "CENTER": ("Y=0", 1e-9),
    "MAGNIFY": ("MX=1.5", 1e-9),
    "ILMATRIX": ("L=9,NUX=0.21,NUY=0.37,BETAX=9,BETAY=4,ETAX=0.2,CROSS_RESONANCE=1", 1e-8),
    "MATR": ('L=0.5,FILENAME="matrix.txt"', 1e-9),
    "MALIGN": ("DX=1e-4,DYP=1e-5", 1e-9),
    "ROTATE": ("TILT=0.3", 1e-9),
    "EMATRIX": (f"{IDENTITY},R21=0.1,ORDER=2", 1e-9),
    "WIGGLER": ("L=1,B=0.5,POLES=4", 2e-4),
    "CWIGGLER": ("L=0.4,B_MAX=1,PERIODS=4,SINUSOIDAL=1,FORCE_MATCHED=0", 1e-6),
    "UKICKMAP": ('L=1,INPUT_FILE="undulator.sdds",PERIODS=4,N_KICKS=2', 1e-6),
    "GKICKMAP": ('L=1,INPUT_FILE="kicks.sdds"', 1e-6),
}

TESTED_IN_LINES = ("MAXAMP", "SREFFECTS", "CHARGE", "ENERGY", "RAMPP")

# The value to try, by a pattern for the name. Any other gets 2e-3 more than it had, or 1 more.
VALUES = {
    r"K[0-8]|KS|J1|H[12]|B[1-8]|[FG][1-8]|T\d\d\d": 0.5,
    r"[HVXY]?KICK|D[XY]P?|C[1-4]|POSITION": 2e-4,
    r"L|LEFFECTIVE|LERAD|TILT|FINT[12]?|E[12]|.*CALIBRATION|.*FACTOR|BORE|K": 0.4,
    r"INTEGRATION_ORDER": 2,
    r"N_KICKS|N_SLICES|EXPANSION_ORDER": 5,
    r"M.._.*_ORDER": 4,
    r"Y?EXPONENT|PERIODS|POLES|STEPS_PER_PERIOD": 6,
    r"DT|T_REFERENCE|TIME_OFFSET": 1e-11,
    r"FREQ|FREQUENCY": 3e8,
    r"OPEN_SIDE|INSERT_FROM": '"-y"',
    r"FIDUCIAL": '"light"',
    r"BODY_FOCUS_MODEL": '"SRS"',
    r"FRINGE_TYPE": '"inset"',
    r"(STEERING|DIPOLE_SYSTEMATIC)_MULTIPOLES": '"even.sdds"',
    r".*(SYSTEMATIC|EDGE\d?)_MULTIPOLES": '"errors.sdds"',
}

# elegant rejects these as they are tried here, or answers at random.
LEFT_OUT = {
    "QUAD": "LEFFECTIVE",
    # elegant drops a fringe with no I1, and rolls only the exit for an ETILT alone.
    "CCBEND": "FRINGEMODEL ETILT USE_RAD_DIST",
    "LGBEND": "USE_RAD_DIST",
    "CSBEND": "USE_RAD_DIST",
    "CSRCSBEND": "CSR IGF",
    "DQCOR": "HCALIBRATION VCALIBRATION",  # elegant applies each twice.
    "MBUMPER": "ORDER",
    "RFCW": "LSC",
    "TAPERAPE": "ASTART AEND BSTART BEND XEXPONENT YEXPONENT",  # Its wall is no ellipse.
    "CWIGGLER": "BX_MAX BY_MAX SINUSOIDAL DX DY DZ",  # It does not undo a shift at the exit.
    "UKICKMAP": "SYNCH_RAD",
}

# With these set, the maps are only alike to this much.
LOOSER = {"EXPAND_HAMILTONIAN": 2e-6, "SYNCH_RAD": 2e-5}


UNLISTED = {"KSBEND", "SCMULT"}  # elegant knows these, but leaves them out of its dictionary.


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    """The parameters of every type as elegant lists them, each with its type and default."""
    folder = tmp_path_factory.mktemp("dictionary")
    run_elegant(folder, ["print_dictionary filename=types, SDDS_form=1"])
    pages = (folder / "types").read_text().split("!***** element type ")[1:]
    row = re.compile(r'^"(\w+)" ".*?" "(\w+)"\s+(\S+)', re.MULTILINE)
    return {page.split(":")[0]: {name: rest for name, *rest in row.findall(page)} for page in pages}


def test_our_dictionary_is_elegants(dictionary):
    assert set(TYPES) == set(dictionary) | UNLISTED
    assert {kind for kind in TYPES if parameters_of(kind)} == {*BASES, *TESTED_IN_LINES}
    for kind in filter(parameters_of, TYPES):
        for name, (form, text) in dictionary[kind].items():
            default, is_integer = parameters_of(kind)[name]
            assert is_integer == (form in ("long", "short")), (kind, name)
            bare = text.strip('"').replace("NULL", "")
            assert default == (bare if isinstance(default, str) else float(bare)), (kind, name)


def changes_of(kind, names):
    """Yield each parameter with another value. Most strings name outputs, and are left alone."""
    base = dict(setting.split("=", 1) for setting in BASES[kind][0].split(","))
    for name in names:
        default, is_integer = parameters_of(kind)[name]
        chosen = (value for pattern, value in VALUES.items() if re.fullmatch(pattern, name))
        # ISR is random, so test_elegant_tracking.py compares its moments.
        if name in LEFT_OUT.get(kind, "").split() or re.fullmatch(r"T[2-5]\d\d|ISR", name):
            continue
        if (value := next(chosen, None)) is not None:
            yield name, value
        elif is_integer:
            yield name, 0 if int(base.get(name, default)) == 1 else int(base.get(name, default)) + 1
        elif not isinstance(default, str):
            yield name, float(base.get(name, default)) + 2e-3


def is_listed_as_refused(kind, name):
    section = (ROOT / "docs/reference/elegant.md").read_text().partition("### What is refused")[2]
    rows = re.findall(r"^\| (.*?) \| (.*) \|$", section.partition("\n## ")[0], re.MULTILINE)
    texts = (text for kinds, text in rows if kinds == "Any" or f"`{kind}`" in kinds)
    return any(fnmatch.fnmatch(name, word) for word in re.findall("`(.*?)`", " ".join(texts)))


@pytest.mark.parametrize("kind", BASES)
def test_each_parameter_acts_alike_or_is_refused(kind, dictionary, tmp_path):
    write_tables(tmp_path)
    base, tolerance = BASES[kind]
    start = sample(60 if re.match("[RE]COL|SCRAPER|TAPER|CLEAN|PFILTER|APCONTOUR", kind) else 6)
    lines = {f"{kind},{base}": load(tmp_path, f"{kind},{base}")}
    for name, value in changes_of(kind, dictionary[kind]):
        text = f"{kind},{base},{name}={value}"
        try:
            with warnings.catch_warnings(record=True):
                lines[text] = load(tmp_path, text)
        except sl.UnsupportedError as error:
            assert name in str(error) or "path length" in str(error)  # noqa: PT017 (either may be)
            assert is_listed_as_refused(kind, name), name
    theirs = track_there(tmp_path, lines, start, map(length_of, lines.values()))
    misses = {}
    for (text, line), expected in zip(lines.items(), theirs, strict=True):
        error = difference(track_here(line, start), expected)
        moves = np.nan_to_num(np.abs(expected - theirs[0]))
        change = (moves / np.abs(start).max(axis=1)[:, None]).max()
        # Where the maps are not the same, the change of the parameter must still be.
        if error > tolerance + LOOSER.get(re.findall(r"(\w+)=", text)[-1], 0) + 0.02 * change:
            misses[text.split(",")[-1]] = f"{error:.1e} of {change:.1e}"
    assert not misses, str(misses)


@pytest.mark.parametrize("kind", sorted({*TYPES} - {*BASES, *TESTED_IN_LINES, *UNLISTED}))
def test_any_other_type_is_refused_or_leaves_the_beam_alone(kind, dictionary, tmp_path):
    text = f"{kind},L=0.5" if "L" in dictionary[kind] else kind
    try:
        with warnings.catch_warnings(record=True):
            line = load(tmp_path, text)
    except sl.UnsupportedError as error:
        assert kind in str(error)  # noqa: PT017 (either may be)
    else:
        assert [type(each).__name__ for each in line] in (["DriftExact"], ["Marker"])
        assert length_of(line) == (0.5 if "L" in dictionary[kind] else 0)


# How to switch off each type that is not off by default, or that has more to go wrong.
SWITCHED_OFF = {
    **dict.fromkeys(("BGGEXP", "BMXYZ", "BOFFAXE"), "STRENGTH=0"),
    **dict.fromkeys(("BRAT", "DSCATTER", "FMULT", "FTABLE", "MAPSOLENOID"), "FACTOR=0"),
    **dict.fromkeys(("CENTER", "REMCOR"), "X=0,XP=0,Y=0,YP=0"),
    **dict.fromkeys(("KQUAD", "KSEXT", "KOCT", "KQUSE", "MULT", "CSBEND"), "N_SLICES=0,N_KICKS=0"),
    "APCONTOUR": "CANCEL=1",
    "GKICKMAP": "FACTOR=0",
    "UKICKMAP": "FIELD_FACTOR=0",
    "MRFDF": "A1=1e6,FACTOR=0",
    "SAMPLE": "FRACTION=1",
    "SREFFECTS": "DAMPING=0,QEXCITATION=0,LOSSES=0",
    "TWISS": "DISABLE=1",
    "EMATRIX": f"{IDENTITY},R12=0.5,R34=0.5,C5=0.5",
}
# No parameter switches these off.
NEVER_OFF = "ALPH BEDGE BRANCH ILMATRIX LGBEND MATR MATTER PEPPOT POLAR POLYSERIES RAMPP"
NEVER_OFF += " REFLECT SCRIPT TAPERAPC TAPERAPE"
# Without more settings, elegant stops at these, loses the beam in them, or does not move it.
NO_ORACLE = (
    "APCONTOUR BEAMBEAM BMAPXY BMXYZ BOFFAXE BRAT BUMPER CCBEND CKICKER CORGPIPE CORGPLATES "
    "CPICKUP CWAKE CWIGGLER "
    "DSCATTER FMULT FRFMODE FTABLE FTRFMODE GFWIGGLER GKICKMAP HISTOGRAM HKPOLY "
    "IBSCATTER IMPEDANCE IONEFFECTS LRWAKE LSCDRIFT LSRMDLTR MAPSOLENOID MBUMPER MHISTOGRAM "
    "NIBEND NISEPT RFCW RFMODE RFTMEZ0 SHRFDF SLICE SREFFECTS TFBDRIVER TFBPICKUP TRFMODE "
    "TRWAKE TUBEND TWMTA UKICKMAP WAKE WATCH WIGGLER ZLONGIT ZTRANSVERSE "
)


def switched_off(kind, dictionary):
    settings = [kind, "L=0.5" * ("L" in dictionary[kind]), SWITCHED_OFF.get(kind)]
    return ",".join(filter(None, settings))


@pytest.mark.filterwarnings("ignore:.*HKPOLY")
def test_an_element_that_is_switched_off_is_a_drift(dictionary, tmp_path):
    kinds, start = sorted({*TYPES} - {*NEVER_OFF.split(), *UNLISTED}), sample()
    lines = {kind: load(tmp_path, switched_off(kind, dictionary)) for kind in kinds}
    ours = {kind: track_here(line, start) for kind, line in lines.items()}
    drifts = {size: track_here(load(tmp_path, f"EDRIFT,L={size}"), start) for size in (0, 0.5)}
    for kind in kinds:
        assert difference(ours[kind], drifts[0.5 * ("L" in dictionary[kind])]) < 1e-5, kind
    kinds = [kind for kind in kinds if kind not in NO_ORACLE.split()]
    texts = [re.sub(r",N_\w+=0", "", switched_off(kind, dictionary)) for kind in kinds]
    theirs = track_there(tmp_path, texts, start, [length_of(lines[kind]) for kind in kinds])
    for kind, expected in zip(kinds, theirs, strict=True):
        assert difference(ours[kind], expected) < 1e-5, kind


def test_the_conditions_of_being_off_have_elegants_names_and_defaults(dictionary):
    for kind, conditions in CONDITIONS.items():
        for name, must_be_given, value in re.findall(r"(\w+)(!?)=?(\S*)", conditions):
            default = dictionary[kind][name][1].strip('"').replace("NULL", "")
            assert (float(default or 0) != float(value or 0)) == bool(must_be_given), (kind, name)
