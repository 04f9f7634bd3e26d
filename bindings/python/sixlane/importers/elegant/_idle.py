"""Says when an element of a type that we lack is switched off, so that it is a drift."""

import re

from ._settings import Settings


def _numbered(stems: str, digits: str, count: int = 1) -> str:
    names = list(stems)
    for _ in range(count):
        names = [name + digit for name in names for digit in digits]
    return " ".join(names)


# These act only on a beam with a charge, or with one of their own sources.
COLLECTIVE = (
    *("WAKE", "TRWAKE", "CWAKE", "LRWAKE", "ZLONGIT", "ZTRANSVERSE", "IMPEDANCE", "IBSCATTER"),
    *("RFMODE", "TRFMODE", "FRFMODE", "FTRFMODE", "CORGPIPE", "CORGPLATES", "IONEFFECTS"),
    *("CSRDRIFT", "LSCDRIFT"),
)
_NO_OWN_SOURCE = "CHARGE INITIAL_V DRIVE_FREQUENCY"

# An element is off if it meets one of the conditions between the bars. Each parameter of a
# condition must be 0, or what follows its =. One with a ! has another default, and must be given.
CONDITIONS = {
    **dict.fromkeys(("WAKE", "CWAKE", "LRWAKE", "ZLONGIT", "IMPEDANCE", "IBSCATTER"), "FACTOR!"),
    **dict.fromkeys(("TRWAKE", "ZTRANSVERSE"), "FACTOR! | XFACTOR! YFACTOR!"),
    **dict.fromkeys(("RFTM110", "RMDF"), "VOLTAGE"),
    **dict.fromkeys(("CEPL", "TWPL"), "VOLTAGE STATIC_VOLTAGE X_MAX Y_MAX"),
    **dict.fromkeys(("BMAPXY", "CKICKER", "TFBDRIVER"), "STRENGTH"),
    **dict.fromkeys(("NIBEND", "TUBEND"), "ANGLE"),
    **dict.fromkeys(("TWISS", "IONEFFECTS"), "DISABLE!=1"),
    "BEAMBEAM": "CHARGE",
    "BGGEXP": "STRENGTH! BX BY IS_BEND",
    "BMXYZ": "STRENGTH! BXINSIDE BYINSIDE BZINSIDE APCONTOUR",
    "BOFFAXE": "STRENGTH! BX BY",
    "BRAT": "FACTOR! ANGLE DELTA_BY_INSIDE",
    "CSRDRIFT": "CSR! LSC_BINS",
    "DSCATTER": "FACTOR! | PROBABILITY!",
    "EMITTANCE": "EMITX=-1 EMITY=-1 EMITNX=-1 EMITNY=-1",
    "FRFMODE": "FACTOR!",
    "FTABLE": "FACTOR! ANGLE",
    "FTRFMODE": "XFACTOR! YFACTOR!",
    "GFWIGGLER": "B_MAX",
    "HKPOLY": f"{_numbered('KD', '0123456', 2)} {_numbered('E', '0123456', 3)}",
    "KPOLY": "COEFFICIENT | FACTOR!",
    "LMIRROR": "RX RY THETA",
    "LSCDRIFT": "LSC!",
    "LSRMDLTR": "BU",
    "LTHINLENS": "FX FY",
    "MAPSOLENOID": "FACTOR! BXUNIFORM BYUNIFORM",
    "MATTER": "L LEFFECTIVE",
    "MRFDF": f"FACTOR! | {_numbered('AB', '12345')}",
    "NISEPT": "ANGLE B1",
    "QUFRINGE": "K1",
    "REMCOR": "X! XP! Y! YP!",
    "RFMODE": "RA RS INITIAL_V DRIVE_FREQUENCY",
    "RFTMEZ0": "EZ_PEAK BX_STRAY BY_STRAY SOLENOID_FILE"
    " | EZ_PEAK BX_STRAY BY_STRAY SOLENOID_FACTOR!",
    "RIMULT": "FACTOR=1",
    "SAMPLE": "FRACTION=1 INTERVAL=1",
    "SCATTER": "X XP Y YP DP | PROBABILITY!",
    "SHRFDF": f"FACTOR! | {_numbered('V', '0123456789')}",
    "SPEEDBUMP": "INSERT_FROM",
    "STRAY": "LBX LBY GBX GBY GBZ",
    "TMCF": "ER BPHI EZ X_MAX Y_MAX",
    "TRFMODE": "RA RS | XFACTOR! YFACTOR!",
    "TWLA": "EZ B_SOLENOID X_MAX Y_MAX",
    "TWMTA": "EZ BSOL X_MAX Y_MAX",
}


def _meets(settings: Settings, condition: str) -> bool:
    terms = re.findall(r"(\w+)(!?)=?(\S*)", condition.replace("_", ""))
    whole = {"L", *(name for name, _, _ in terms)}
    given = {name.replace("_", ""): value for name, value in settings.definition.values.items()}
    for name, must_be_given, wanted in terms:
        # We do not know all names of these types, so any other may be an abbreviation.
        values = [
            value
            for word, value in given.items()
            if word == name or (word not in whole and name.startswith(word))
        ]
        if any((value or 0) != float(wanted or 0) for value in values):
            return False
        if must_be_given and not values:
            return False
    return True


def is_idle(settings: Settings) -> bool:
    """Return whether an element that we do not import leaves the beam alone."""
    conditions = CONDITIONS[settings.kind].split("|") if settings.kind in CONDITIONS else []
    if settings.kind in COLLECTIVE and not settings.surroundings.has_charge:
        conditions.append(_NO_OWN_SOURCE)
    return any(_meets(settings, condition) for condition in conditions)
