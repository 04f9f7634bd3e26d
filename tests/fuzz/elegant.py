"""Fuzzes the readers of elegant's files by mutating seeds. `./dev fuzz` calls it.

    elegant.py [SECONDS [READER...]]    600 s for each of lte, sdds, matrix and segments

An input must give a line that can be tracked, or one of our errors with the file's name, and do so
quickly. With 0 seconds, only the seeds and a few fixed mutations run. Findings stay in
build/fuzz/findings, under the working folder.
"""

import contextlib
import random
import re
import signal
import struct
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import sixlane as sl
from sixlane.importers.elegant._dictionary import TYPES, parameters_of

PATIENCE = 60  # In seconds. The longest line that is allowed takes about half of that.
LEAST_RUNS = 150
LONGEST_TRACKED = 1000

MAGNETS = b"""! A comment
% 0.25 sto half pi 8 / sto bend
#include: "part.lte"
"Q:f": KQUAD,L="half 2 *",K1=1.2,N_KICKS=8,TILT=0.1,SYSTEMATIC_MULTIPOLES="table.sdds"
Q2: "Q:f",K1=-1.2,MALIGN_METHOD=2,YAW=1e-3
B: CSBEND,L=1,ANGLE="bend",E1=0.05,K2=1,HGAP=0.02,EDGE_ORDER=2,H1=1, &
  REFERENCE_CORRECTION=1,SYNCH_RAD=1
R: RBEN,L=1,ANGLE=-0.1,K1=0.1,ETILT=1e-3
S: SEXT,L=0.1,K2=3
M: MULT,ORDER=3,KNL=2
ARC: LINE=(D,"Q:f",B,R,2*(S,M),Q2)
RING: LINE=(ARC,2*D,-ARC)
USE,RING
"""
OTHERS = b"""TITLE
words
C: RFCA,L=0.3,VOLT=1e6,PHASE=170,FREQ=5e8,N_KICKS=2,PHASE_REFERENCE=1
A: MAXAMP,X_MAX=0.03,Y_MAX=0.01,ELLIPTICAL=1,OPEN_SIDE="+x"
E: ECOL,L=0.1,X_MAX=0.02,Y_MAX=0.02,EXPONENT=4
P: SCRAPER,POSITION=0.01,INSERT_FROM="x"
O: MALIGN,DX=1e-3,DP=1e-3,DE=1e-4
X: EMATRIX,R11=1,R22=1,R33=1,R44=1,R55=1,R66=1,T211=0.1
K: KICKER,L=0.1,HKICK=1e-4
W: CWIGGLER,L=0.2,PERIODS=2,B_MAX=1,SINUSOIDAL=1
G: WIGGLER,L=1,POLES=5,K=2
N: ENERGY,CENTRAL_MOMENTUM=2000
F: RFCA,L=1,VOLT=1e7,PHASE=80,CHANGE_P0=1,END1_FOCUS=1,END2_FOCUS=1,BODY_FOCUS_MODEL=SRS
T: TAPERAPE,L=1,ASTART=0.02,AEND=0.01,BSTART=0.01,BEND=0.01
U: CLEAN,MODE=absvalue,XLIMIT=0.1,DELTALIMIT=0.1
I: MALIGN,DX=1e-3,ON_PASS=0
Q: KQUAD,L=1,K1=1,EDGE1_EFFECTS=1,I1P=1e-4,I2M=1e-5
J: ILMATRIX,L=9,NUX=0.2,NUY=0.3,BETAX=9,BETAY=4,NUX3M=1,ALPHAC2=1
Z: BGGEXP,L=1,STRENGTH=0
L: LINE=(C,A,E,P,O,X,K,W,G,N,F,T,U,I,Q,J,Z)
RETURN
"""
RING = b"""Q: QUAD,L=0.3,K1=1
B: SBEN,L=1,ANGLE="pi 2 /",K1=-0.9
S: SREFFECTS,PREF=2000,DDELTAREF=-1e-4,EXREF=1e-8,SDELTAREF=1e-3
L: LINE=(4*(Q,B),S)
"""
USER = b"""U: UKICKMAP,L=1,INPUT_FILE="table.sdds",N_KICKS=2
Q: KQUAD,L=1,K1=1,SYSTEMATIC_MULTIPOLES="table.sdds"
M: MATR,FILENAME="matrix.txt"
G: LGBEND,CONFIGURATION="segments.sdds",N_SLICES=1
F: KSEXT,L=0.2,K2=3,FSE=1e-3,EDGE_MULTIPOLES="table.sdds"
A: F,DX=1e-3
P: QUAD,L=1,K1=1,FFRINGE=0.2
B: P
C: B,TILT=0.1
L: LINE=(U,Q,M,-G,A,B,-C)
"""
STRAIGHT = b"""C: CCBEND,L=1,ANGLE=0.1,K1=0.3,K2=1,YAW=0.01,HGAP=0.02,FINT1=0.5,FSE=1e-3
S: CCBEND,L=1,ANGLE=-0.1,FRINGEMODEL=1,FRINGE1I1=1e-4,EDGE_MULTIPOLES="table.sdds",DX=1e-3
G: LGBEND,CONFIGURATION="segments.sdds",EYAW=1e-3
Q: QUAD,L=1,K1=1,FFRINGE=0.2
H: CLEAN,XPLIMIT=3,TLIMIT=4
M: CENTER,DELTA=1
R: RFCA,L=1,VOLT=1e7,PHASE=60,N_KICKS=10,BODY_FOCUS_MODEL=TW1
E: ENERGY,MATCH_BEAMLINE=1
L: LINE=(C,-S,G,Q,H,M,R,E)
"""
TIMED = b"""B: BUMPER,L=0.5,ANGLE=1e-3,WAVEFORM="table.sdds=y+normal",FIRE_ON_PASS=1
F: RFDF,L=0.01,VOLTAGE=1e5,START_PASS=1,B2=1
M: MODRF,VOLT=1e6,AMMAG=0.1,AMFREQ=1e3
A: APCONTOUR,L=0.1,FILENAME="table.sdds",XCOLUMN="x",YCOLUMN="y",STICKY=1
C: DQCOR,L=0.2,K1=0.1,J1=0.1,HKICK=1e-4,QUADRUPOLE_RANDOM_MULTIPOLES="table.sdds"
Q: QUAD,L=1,K1=1,ORDER=1
U: UKICKMAP,L=1,INPUT_FILE="table.sdds",PERIODS=4,KREF=1,SYNCH_RAD=1,ISR=1
L: LINE=(B,F,M,A,C,Q,U)
"""
RAMP = b"""P: RAMPP,WAVEFORM="table.sdds=y+order"
D: DRIF,L=1e4
R: RAMPRF,L=1,VOLT=1e6,VOLT_WAVEFORM="table.sdds=y+order"
L: LINE=(P,D,R)
"""
SEGMENTS = b"""SDDS1
&column name=ParameterName, type=string &end
&column name=ParameterValue, type=double &end
&data mode=ascii, no_row_counts=1 &end
LONGIT_L 0.5
ANGLE 0.02
ENTRY_X 0
ENTRY_ANGLE 0.02
EXIT_X 0.005
EXIT_ANGLE 0
FRINGE1I1 1e-4
PREDRIFT 0.1

LONGIT_L 0.5
ANGLE 0.02
K1 0.1
EXIT_X 0
EXIT_ANGLE -0.02
"""
# A pattern that backtracks would take too long over these.
BLANKS = b'#_include_:_"part.lte"\nL_:_LINE_=_(2_*_D_)\nUSE_,_L'.replace(b"_", b" " * 20_000)
MATRIX = b"a title\nC: 0 0 0 0 0 0\n" + b"".join(
    b"R%d:%b 1%b\n" % (i + 1, b" 0" * i, b" 0" * (5 - i)) for i in range(6)
)
HEADER = b"""SDDS1
&description text="a table, of kicks" &end
&parameter name=referenceRadius, type=double, units=m &end
&parameter name=maker, type=string &end
&parameter name=n, type=long, fixed_value=2 &end
&column name=order, type=long &end
""" + b"".join(
    b'&column name=%b, type=double, units="%b" &end\n'
    % (name, b"(T*m)$a2$n" if b"F" in name else b"m")
    for name in (b"x", b"y", b"xpFactor", b"ypFactor", b"normal", b"skew")
)
ROWS = [(3, x, y, x, -y, 1e-3, 0) for y in (-0.1, 0.1) for x in (-0.1, 0.1)]
TEXT = "".join(" ".join(map(str, row)) + "\n" for row in ROWS).encode()
TABLES = [
    HEADER + b"&data mode=ascii &end\n! page\n0.01\nus\n4\n" + TEXT,
    HEADER + b"&data mode=ascii, no_row_counts=1, lines_per_row=2 &end\n0.01\nus\n" + TEXT,
    HEADER
    + b"&data mode=binary &end\n"
    + struct.pack("<idi2s", 4, 0.01, 2, b"us")
    + b"".join(struct.pack("<i6d", *row) for row in ROWS),
]
# For each reader, the file that is mutated, and its seeds.
READERS = {
    "lte": ("main.lte", [MAGNETS, OTHERS, RING, USER, STRAIGHT, TIMED, RAMP, BLANKS]),
    "sdds": ("table.sdds", TABLES),
    "matrix": ("matrix.txt", [MATRIX]),
    "segments": ("segments.sdds", [SEGMENTS]),
}

NUMBERS = b"0 -1 1 2 3 6 0.5 -0.5 1e-320 1e-12 1e9 1e30 -1e300 1e308 99999 nan".split()
WORDS = [
    *rb'& ! % " ( ) - * , : = ; #include: main.lte LINE=( USE, sto pop &end string \ '.split(),
    *(b"\n", b"\r", b"\0", b"\xff\xfe", b"column_major_order=1", b"!# big-endian\n"),
]
SETTINGS = sorted({name.encode() for kind in TYPES for name in parameters_of(kind)})


def mutate(content, seeds, chance):
    """Return the content after a few changes, most of which keep its syntax."""
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(content) + 1)
        end, choice = min(at + chance.choice([0, 1, 4, 40]), len(content)), chance.randrange(9)
        numbers = list(re.finditer(rb"(?<![\w.])-?\d[\d.e-]*", content))
        kinds = list(re.finditer(rb": (\w+)(,.*)?", content))
        if choice < 2 and numbers:
            (at, end), new = chance.choice(numbers).span(), chance.choice(NUMBERS)
        elif choice < 4 and kinds:
            match = chance.choice(kinds)
            known = [name.encode() for name in parameters_of(match[1].decode())] or SETTINGS
            at = end = match.end(1) if match[0].endswith(b"&") else match.end()
            new = b",%b=%b" % (chance.choice(known), chance.choice(NUMBERS))
        elif choice == 4 and kinds:
            (at, end), new = chance.choice(kinds).span(1), chance.choice(TYPES).encode()
        elif choice == 5:
            other = chance.choice(seeds)
            start = chance.randrange(len(other))
            new = other[start : start + chance.randrange(80)]
        elif choice == 6:
            new = chance.choice([b" ", b'\\"', content[at : at + 1]]) * 20_000
        else:
            new = chance.choice([chance.choice(WORDS), chance.randbytes(1), b""])
        content = content[:at] + new + content[end:]
    return content


def use(folder):
    """Import and track. Return whether there was a line, and raise whatever is a finding."""
    try:
        line = sl.from_elegant(folder / "main.lte", p0c=1e9)
    except sl.Error as error:
        if str(folder) not in str(error):
            raise
        return False
    if len(line) <= LONGEST_TRACKED:
        with contextlib.suppress(sl.Error):
            sl.TrackJob(line, sl.Particles(line.reference, x=1e-4), "cpu").track(1, progress=False)
    return True


def fuzz(reader, seconds, folder):
    """Fuzz one reader, and return the number of findings."""
    name, seeds = READERS[reader]
    for file, content in {
        "main.lte": USER,
        "part.lte": b"D: DRIF,L=1",
        "table.sdds": TABLES[0],
        "matrix.txt": MATRIX,
        "segments.sdds": SEGMENTS,
    }.items():
        (folder / file).write_bytes(content)
    chance, corpus = random.Random(time.time() if seconds else 0), list(seeds)
    runs, findings, end = 0, set(), time.monotonic() + seconds
    while runs < LEAST_RUNS or time.monotonic() < end:
        is_seed = runs < len(seeds)
        parents = chance.choice([seeds, corpus])
        content = seeds[runs] if is_seed else mutate(chance.choice(parents), seeds, chance)
        (folder / name).write_bytes(content)
        runs += 1
        signal.alarm(PATIENCE)
        try:
            began = time.monotonic()
            loads = use(folder)
            assert loads or not is_seed, "a seed is refused"
            if loads and time.monotonic() - began < 0.2:
                corpus = [*corpus[-500:], content]
        except Exception as error:  # noqa: BLE001 (any is a finding)
            place = traceback.extract_tb(error.__traceback__)[-1][:2]
            if place not in findings:
                findings.add(place)
                kept = Path("build/fuzz/findings", reader, f"{runs}-{name}")
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.write_bytes(content)
                print(f"{kept}:\n{traceback.format_exc(-3)}")
        finally:
            signal.alarm(0)
    print(f"{reader}: {runs} runs, {len(findings)} findings")
    return len(findings)


def give_up(_signal, _frame):
    raise RuntimeError(f"the input took more than {PATIENCE} s")


def main(seconds="600", *readers):
    signal.signal(signal.SIGALRM, give_up)
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory(prefix="sixlane-") as folder:
        counts = [fuzz(reader, float(seconds), Path(folder)) for reader in readers or READERS]
    sys.exit(any(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
