"""A small ring with knobs, monitors and correctors; and the same ring for MAD-X."""

import math

import sixlane as sl

CELLS = 8
ANGLE = math.pi / CELLS
KNOBS = {"kqf": 0.52, "kqd": -0.54, "ksf": 0.05, "ksd": -0.1}
HALF_CELLS = [f"{family}{cell}" for cell in range(CELLS) for family in "fd"]


def knob_ring():
    ring = sl.Elements(reference=sl.Reference(p0c=450e9))
    for knob, value in KNOBS.items():
        ring.vars[knob] = value
    for half in HALF_CELLS:
        ring.append(sl.Marker(), f"bpm{half}")
        ring.append(sl.Quadrupole(length=0.5), f"q{half}").k1 = f"kq{half[0]}"
        ring.append(sl.Multipole(knl=[0, 0, 0]), f"s{half}").knl[2] = f"ks{half[0]}"
        ring.append(sl.Multipole(), f"c{half}")
        ring.append(sl.Drift(length=1.0), f"gap{half}")
        ring.append(sl.Bend(length=2.0, angle=ANGLE), f"b{half}")
        ring.append(sl.Drift(length=1.5), f"end{half}")
    return ring


def use_in_madx(madx, ring):
    """Give MAD-X the ring, with the strengths that it has now."""
    madx.input("beam, particle=proton, pc=450;")
    for half in HALF_CELLS:
        quadrupole, corrector = ring[f"q{half}"], ring[f"c{half}"]
        kicks = [[*strengths, 0.0][0] for strengths in (corrector.knl, corrector.ksl)]
        madx.input(
            f"bpm{half}: marker; q{half}: quadrupole, l={quadrupole.length}, k1={quadrupole.k1};"
            f"s{half}: multipole, knl={{0, 0, {ring[f's{half}'].knl[2]}}};"
            f"c{half}: kicker, hkick={-kicks[0]}, vkick={kicks[1]};"
            f"gap{half}: drift, l={ring[f'gap{half}'].length};"
            f"b{half}: sbend, l=2, angle={ANGLE}; end{half}: drift, l=1.5;"
        )
    madx.input(f"ring: line=({', '.join(element.name for element in ring)}); use, sequence=ring;")


def at_exit(table, column, name):
    """Return a value of MAD-X's table, whose rows are the elements' exits."""
    return table[column][list(table.name).index(f"{name}:1")]
