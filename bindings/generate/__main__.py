"""Rewrites the generated files. Run `python3 -m bindings.generate` from the project's root."""

import argparse
import sys
from pathlib import Path

from . import emit_ctypes, emit_fortran, emit_julia
from .header import HeaderError, parse

EMITTERS = (emit_ctypes.emit, emit_fortran.emit, emit_julia.emit)


def main() -> int:
    """Bring the generated files up to date, or with --check only name those that are not."""
    parser = argparse.ArgumentParser(prog="python3 -m bindings.generate", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    check = parser.parse_args().check

    root = Path(__file__).resolve().parents[2]
    try:
        header = parse((root / "include/sixlane.h").read_text(encoding="utf-8"))
    except HeaderError as error:
        print(f"include/sixlane.h: {error}", file=sys.stderr)
        return 1

    status = 0
    for emit in EMITTERS:
        for name, text in emit(header).items():
            path = root / name
            if path.exists() and path.read_text(encoding="utf-8") == text:
                continue
            if check:
                print(f"{name} is stale: run `{parser.prog}`", file=sys.stderr)
                status = 1
            else:
                path.write_text(text, encoding="utf-8")
                print(f"wrote {name}")
    return status


if __name__ == "__main__":
    sys.exit(main())
