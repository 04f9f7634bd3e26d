"""elegant's kickers, deflectors and ramps, against elegant over several turns."""

import json
import os

import numpy as np
import pytest

import sixlane as sl
from elegant_oracle import (
    REFERENCE,
    SPEED_OF_LIGHT,
    difference,
    find_elegant,
    length_of,
    load,
    sample,
    track_here,
    track_there,
    write_tables,
)

PULSE = 'WAVEFORM="waves.sdds=t+pulse"'
RISE = 'VOLT_WAVEFORM="waves.sdds=t+rise"'
FOLLOWING = f'{RISE},PHASE_WAVEFORM="waves.sdds=t+phase",FREQ_WAVEFORM="waves.sdds=t+drift"'
DEFLECTOR = "RFDF,VOLTAGE=1e5,FREQUENCY=5.001e8,PHASE=70,MAGNETIC_DEFLECTION=1"


def cell(element, members="D,E,D,Q", more=""):
    """Return a line of about 40 ns, whose turns repeat."""
    return f"E: {element}\nD: EDRIFT,L=5\nQ: KQUAD,L=0.2,K1=0.1\n{more}\nL: LINE=({members})\n"


def miss(folder, text, turns, start=None):
    write_tables(folder)
    line, start = load(folder, text), sample() if start is None else start
    (theirs,) = track_there(folder, [text], start, [length_of(line)], turns)
    return difference(track_here(line, start, turns), theirs)


@pytest.mark.parametrize(
    ("text", "tolerance"),
    [
        (cell(f"BUMPER,L=0.5,ANGLE=1e-3,{PULSE},TILT=0.3"), 1e-4),
        (cell(f"BUMPER,ANGLE=1e-3,{PULSE},FIRE_ON_PASS=2,TIME_OFFSET=-9e-8"), 1e-4),
        (cell(f"BUMPER,ANGLE=1e-3,{PULSE},PERIODIC=1,FIRE_ON_PASS=1,TIME_OFFSET=-1.1e-7"), 1e-4),
        (cell(f"BUMPER,L=0.5,ANGLE=1e-3,{PULSE},PHASE_REFERENCE=2", "E,D,E,D,Q"), 1e-4),
        (cell(f"BUMPER,L=0.5,ANGLE=1e-3,{PULSE},B2=300,N_KICKS=200", "E,D,E,D,Q"), 1e-4),
        (cell(f"MBUMPER,L=0.5,STRENGTH=0.2,ORDER=1,{PULSE},N_KICKS=20"), 2e-4),
        (cell(f"MBUMPER,L=0.5,STRENGTH=2,ORDER=2,{PULSE},DX=1e-3,FIRE_ON_PASS=1,N_KICKS=40"), 3e-4),
        (cell(f"{DEFLECTOR},L=0.3,TILT=0.4,B2=1e3"), 1e-5),
        (cell(f"{DEFLECTOR},L=0.2,STANDING_WAVE=1,START_PASS=1,END_PASS=3"), 1e-5),
        (cell(f"{DEFLECTOR},PHASE_REFERENCE=1,DRIFT_MATRIX=1", "E,D,E,D,Q"), 1e-5),
        (cell(f'{DEFLECTOR},VOLTAGE_WAVEFORM="waves.sdds=t+pulse"'), 1e-5),
        (cell(f"RAMPRF,L=0.4,VOLT=1e6,PHASE=150,FIDUCIAL=light,{RISE}"), 1e-8),
        (cell(f"RAMPRF,L=0.4,VOLT=1e6,PHASE=150,{FOLLOWING}"), 1e-8),
        (cell("MODRF,L=0.4,VOLT=1e6,PHASE=150,AMMAG=0.2,AMFREQ=1e6,AMOFFSET=0.1"), 1e-5),
        (cell("MODRF,VOLT=1e6,PHASE=150,PMMAG=5,PMFREQ=1e5,PMPHASE=20,PMOFFSET=2"), 2e-5),
    ],
    ids=lambda value: value.splitlines()[0] if isinstance(value, str) else "",
)
def test_it_follows_time_as_in_elegant(text, tolerance, tmp_path):
    # elegant's path in a BUMPER lacks the vertical slope, which a long bunch makes up for.
    start = sample(zeta=0.1) if "E: BUMPER" in text else sample()
    assert miss(tmp_path, text, 7, start) < tolerance


def test_a_kicker_gives_each_bunch_its_own_kick(tmp_path):
    text = cell(f"BUMPER,ANGLE=2e-3,{PULSE}")
    assert miss(tmp_path, text, 2, sample(20, zeta=15.0)) < 1e-4
    line = load(tmp_path, text)
    assert np.ptp(track_here(line, sample(20, zeta=15.0, x=0.0, px=0.0))[1]) > 4e-4


def test_the_reference_gets_the_waveforms_own_value(tmp_path):
    write_tables(tmp_path)
    line = load(tmp_path, f"E: BUMPER,ANGLE=1e-3,{PULSE}\nD: EDRIFT,L=9\nL: LINE=(D,E)")
    times = np.arange(8) * 9 / (REFERENCE.beta0 * SPEED_OF_LIGHT)
    kicks = np.interp(times, [-4e-8, 5e-8, 1e-7, 1.7e-7], [0, 1, 0.8, 0])
    assert track_here(line, np.zeros((6, 1)), 8)[1, 0] == pytest.approx(1e-3 * kicks.sum(), 1e-12)


@pytest.mark.parametrize("members", ["P,D,E,D,Q", "D,E,D,P,Q"])
@pytest.mark.parametrize("cavity", ["RFCA", f"RAMPRF,{RISE}", f"RAMPRF,{FOLLOWING}"])
def test_a_ramp_of_the_momentum_is_elegants(cavity, members, tmp_path):
    write_tables(tmp_path)
    ramp = 'P: RAMPP,WAVEFORM="waves.sdds=t+drift"'
    text = cell(f"{cavity},VOLT=1e6,PHASE=150", members, ramp)
    line, start = load(tmp_path, text), sample()
    (theirs,) = track_there(tmp_path, [text], start, [length_of(line)], 9)
    ours = track_here(line, start, 9)
    assert abs(theirs[5].mean()) > 1e-3
    # The oracle's zeta is for a reference of constant speed.
    ours[4], theirs[4] = ours[4] - ours[4].mean(), theirs[4] - theirs[4].mean()
    assert difference(ours, theirs) < 1e-5


def test_a_slow_beams_ramp_keeps_its_time(tmp_path):
    (tmp_path / "ramp.sdds").write_text(
        "SDDS1\n&column name=t, type=double &end\n&column name=p, type=double &end\n"
        "&data mode=ascii &end\n2\n0 1\n1e-2 3\n"
    )
    (tmp_path / "ring.lte").write_text(
        'P: RAMPP,WAVEFORM="ramp.sdds=t+p"\nD: EDRIFT,L=100\nL: LINE=(P,D)'
    )
    proton = sl.Reference(3e8, sl.PROTON_MASS, 1)
    line = sl.from_elegant(tmp_path / "ring.lte", reference=proton)
    time = 0.0
    for _ in range(10_000):
        p0c = 3e8 * (1 + 200 * time)
        time += 100 * np.hypot(1, sl.PROTON_MASS / p0c) / SPEED_OF_LIGHT
    drive = line["P:drive"]
    assert np.interp(9999, drive.turns, drive.values) == pytest.approx(p0c, rel=1e-8)


def test_compare_phases_them_on_the_reference(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{find_elegant().parent}")
    write_tables(tmp_path)
    more = (
        f"B: BUMPER,ANGLE=1e-5,{PULSE},FIRE_ON_PASS=1\nR: RAMPRF,VOLT=1e5,PHASE=180,{RISE}\n"
        "M: MODRF,L=0.2,VOLT=1e5,PHASE=180,AMMAG=0.1,AMFREQ=1e6\nQD: KQUAD,L=0.2,K1=-0.5\n"
        'A: APCONTOUR,FILENAME="contour.sdds",XCOLUMN="u",YCOLUMN="v",XFACTOR=90,YFACTOR=90,'
        "STICKY=1\n"
        'QF: KQUAD,L=0.2,K1=0.5\nF: FMULT,L=0.1,FILENAME="strengths.sdds",FACTOR=1e-3'
    )
    deflector = "RFDF,VOLTAGE=1e3,FREQUENCY=5e8,PHASE=90,MAGNETIC_DEFLECTION=1"
    (tmp_path / "line.lte").write_text(cell(deflector, "A,QF,D,E,B,QD,D,R,M,F", more))
    words = "compare", "line.lte", "--sequence", "L", "--p0c", "1e9", "--turns", 4, "--json"
    assert json.loads(command(*words))


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("BUMPER,ANGLE=1e-3,WAVEFORM=waves.sdds", sl.FormatError, "FILE=t\\+value"),
        ('BUMPER,ANGLE=1e-3,WAVEFORM="waves.sdds=t+none"', sl.FormatError, "named none"),
        ('BUMPER,ANGLE=1e-3,WAVEFORM="waves.sdds=pulse+t"', sl.FormatError, "rising times"),
        ('RAMPP,WAVEFORM="waves.sdds=t+pulse"', sl.FormatError, "positive waveform"),
        (f"BUMPER,ANGLE=1e-3,{PULSE},DEFLECTION_MAP=a", sl.UnsupportedError, "DEFLECTION_MAP"),
        (f"{DEFLECTOR},PHASE_NOISE=1", sl.UnsupportedError, "PHASE_NOISE"),
    ],
)
def test_what_cannot_be_followed_is_named(text, error, message, tmp_path):
    write_tables(tmp_path)
    with pytest.raises(error, match=message):
        load(tmp_path, cell(text))
